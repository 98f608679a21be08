//! `work brief`: the work as a verifier or a person needs it, from the worktree that has its edits.

use lodemap_answer::{Channel, Reply, Result};
use lodemap_briefs::Dossier;
use lodemap_ledger::Role;
use lodemap_records::work::footprint::{Whereabouts, whereabouts};

use super::read;
use crate::{Call, Context, Options, Workspace};

pub(super) fn run(cx: &Context, id: &str) -> Result<Reply> {
    with_dossier(cx, id, &|cx, dossier| {
        if cx.options.caller.given_role()? == Some(Role::Person) && cx.channel == Channel::Cli {
            dossier.suggest_decision(cx.sheet);
        } else {
            dossier.suggest_verification(cx.sheet);
        }
        dossier.reply(cx.sheet, cx.ledger)
    })
}

/// The command line goes to the worktree in which the work was claimed. A server only names it, since it is for the
/// server to say which roots a caller may ask about.
pub(super) fn with_dossier<T>(
    cx: &Context,
    id: &str,
    operation: &dyn Fn(&Context, &Dossier<'_, '_>) -> Result<T>,
) -> Result<T> {
    let work = read(cx.ledger, id)?;
    let run = |cx: &Context, whereabouts| {
        operation(cx, &Dossier::read(cx.sheet, cx.ledger, &cx.checkout()?, &work, whereabouts)?)
    };
    match whereabouts(cx.tree, &work) {
        Whereabouts::Worktree(root) if cx.channel == Channel::Cli => {
            let options = &Options { named_roots: vec![root.display().to_string()], ..cx.options.clone() };
            Call { workspace: &Workspace::open(Some(&root))?, options, ..**cx }.run(|cx| {
                cx.sheet.name_root();
                cx.sheet.waive_map_gaps();
                run(cx, whereabouts(cx.tree, &work))
            })
        }
        whereabouts => run(cx, whereabouts),
    }
}
