//! An audit's report, the items that it hands out, and the mend of each refusal.

mod document;
mod handout;
mod passages;
mod report;

use lodemap_ledger::audit::Refusal;

pub use document::{Document, Markup};
pub use handout::Dealer;
pub use report::Report;

use crate::{Code, Error, Step};

fn step(op: &str, id: &str) -> Step {
    Step::new("audit").arg("op", op).arg("id", id)
}

fn take_up(id: &str) -> Step {
    Step::new("audit").arg("op", "start").option("from", id)
}

pub fn refused(id: &str, refusal: Refusal) -> Error {
    let error = |code, mend: &str| Error::new(code, refusal.to_string(), mend);
    match refusal {
        Refusal::Ended(_) => {
            error(Code::AuditClosed, "read it, or take it up anew").with_step(step("status", id)).with_step(take_up(id))
        }
        Refusal::OffFrontier(_) | Refusal::Recorded(_) => {
            let mend = "record an item of the frontier, which grows only where the impact is `expand`";
            error(Code::NotOnFrontier, mend).with_step(step("next", id))
        }
        Refusal::Unfinished { .. } => error(Code::FrontierNotEmpty, "go on, or give up")
            .with_step(step("next", id))
            .with_step(step("abandon", id)),
    }
}
