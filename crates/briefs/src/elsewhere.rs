//! What is said of claimed work whose edits are not in this checkout.

use lodemap_answer::{Code, Error, Result};
use lodemap_records::work::footprint::Whereabouts;

/// Refuses to pass or accept what this checkout cannot show.
pub fn require_here(whereabouts: &Whereabouts) -> Result<()> {
    explained(whereabouts).map_or(Ok(()), |(cause, mend)| Err(Error::new(Code::WorkElsewhere, cause, mend)))
}

pub(crate) fn warning(whereabouts: &Whereabouts) -> Option<String> {
    explained(whereabouts).map(|(cause, mend)| format!("{cause}: {mend}"))
}

/// The cause and the mend.
fn explained(whereabouts: &Whereabouts) -> Option<(String, &'static str)> {
    match whereabouts {
        Whereabouts::Here(_) => None,
        Whereabouts::Root(root) => {
            Some((format!("the claimed edits are in {}", root.display()), "ask with that as the root"))
        }
        Whereabouts::Absent => Some((
            "none of the claimed edits is in this checkout or its worktrees".into(),
            "check out the work's branch, or send the work back",
        )),
    }
}
