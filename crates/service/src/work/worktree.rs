//! Going to the worktree in which work was claimed.

use lodemap_answer::{Channel, Result};
use lodemap_ledger::work::Work;
use lodemap_records::work::footprint::{Whereabouts, whereabouts};

use crate::{Call, Context, Options, Workspace};

/// The command line goes there. A server stays, since it is for the server to say which roots a caller may ask about.
pub(super) fn where_claimed<T>(
    cx: &Context,
    work: &Work,
    operation: impl Fn(&Context, Whereabouts) -> Result<T>,
) -> Result<T> {
    match whereabouts(cx.tree, work) {
        Whereabouts::Worktree(root) if cx.channel == Channel::Cli => {
            let options = &Options { named_roots: vec![root.display().to_string()], ..cx.options.clone() };
            Call { workspace: &Workspace::open(Some(&root))?, options, ..**cx }.run(|cx| {
                cx.sheet.name_root();
                cx.sheet.waive_map_gaps();
                operation(cx, whereabouts(cx.tree, work))
            })
        }
        whereabouts => operation(cx, whereabouts),
    }
}
