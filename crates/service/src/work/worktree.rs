//! Going to the worktree in which work was claimed.

use lodemap_answer::{Channel, Result};
use lodemap_ledger::work::Work;
use lodemap_records::work::footprint::{Whereabouts, whereabouts};

use crate::{Call, Context, Options, Workspace};

/// From a subfolder it is one step to the top, and another to the worktree.
const MAX_STEPS: usize = 2;

/// The command line goes there. A server stays, since it is for the server to say which roots a caller may ask about.
pub(super) fn where_claimed<T>(
    cx: &Context,
    work: &Work,
    operation: impl Fn(&Context, Whereabouts) -> Result<T>,
) -> Result<T> {
    follow(cx, work, &operation, if cx.channel == Channel::Cli { MAX_STEPS } else { 0 })
}

fn follow<T>(
    cx: &Context,
    work: &Work,
    operation: &dyn Fn(&Context, Whereabouts) -> Result<T>,
    steps: usize,
) -> Result<T> {
    match whereabouts(cx.tree, work) {
        Whereabouts::Root(root) if steps > 0 => {
            let options = &Options { named_roots: vec![root.display().to_string()], ..cx.options.clone() };
            Call { workspace: &Workspace::open(Some(&root))?, options, ..**cx }.run(|cx| {
                cx.sheet.name_root();
                cx.sheet.waive_map_gaps();
                follow(cx, work, operation, steps - 1)
            })
        }
        whereabouts => operation(cx, whereabouts),
    }
}
