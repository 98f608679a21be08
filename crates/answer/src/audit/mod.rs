//! An audit's report, the items that it hands out, and the mend of each refusal.

mod document;
mod handout;
mod passages;
mod report;

use lodemap_ledger::audit::{Audit, Follow, Refusal};
use lodemap_records::Checkout;
use lodemap_records::audit::asks_what_code_does;

pub use document::{Document, Markup};
pub use handout::Dealer;
pub use report::Report;

use crate::{Code, Error, Sheet, Step};

fn step(op: &str, id: &str) -> Step {
    Step::new("audit").arg("op", op).arg("id", id)
}

fn take_up(id: &str) -> Step {
    Step::new("audit").arg("op", "start").option("from", id)
}

/// Offers the callees to an audit that has just begun to follow callers, if its goal is about what the code does.
fn offer_callees(sheet: &Sheet, checkout: &Checkout<'_>, audit: &Audit) {
    let is_about_deeds = audit.terms.goal.as_deref().is_some_and(asks_what_code_does);
    let is_new = audit.terms.follow == Follow::Callers && audit.findings().next().is_none();
    if let Some(first) = audit.frontier().first().filter(|_| is_about_deeds && is_new) {
        let record = step("record", &audit.id).arg("target", checkout.shown(&first.item.symbol));
        let expand = record.option("finding", "FINDING").option("impact", "expand").option("follow", "callees");
        sheet.suggest(expand.why("goes on to what it calls, as the goal is about what it does"));
    }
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
