//! `work brief`: the work as a verifier or a person needs it, from the worktree that has its edits.

use lodemap_answer::{Channel, Reply, Result};
use lodemap_briefs::Dossier;
use lodemap_ledger::Role;
use lodemap_records::work::since::around;

use super::read;
use super::worktree::where_claimed;
use crate::Context;

pub(super) fn run(cx: &Context, id: &str) -> Result<Reply> {
    with_dossier(cx, id, |cx, dossier| {
        if cx.options.caller.given_role()? == Some(Role::Person) && cx.channel == Channel::Cli {
            dossier.suggest_decision(cx.sheet);
        } else {
            dossier.suggest_verification(cx.sheet);
        }
        dossier.reply(cx.sheet, cx.ledger)
    })
}

pub(super) fn with_dossier<T>(
    cx: &Context,
    id: &str,
    operation: impl Fn(&Context, &Dossier<'_, '_>) -> Result<T>,
) -> Result<T> {
    let work = read(cx.ledger, id)?;
    where_claimed(cx, &work, |cx, whereabouts| {
        let (checkout, beside) = around(cx.checkout()?, &work);
        operation(cx, &Dossier::read(cx.sheet, cx.ledger, &checkout, &work, whereabouts, beside)?)
    })
}
