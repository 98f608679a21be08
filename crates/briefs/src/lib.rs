//! The answers about a piece of work: what every one says, the parts that several add, a reviewer's brief, and the mend
//! of each refusal. Nothing here reads a request, or writes to the ledger.

mod checklist;
mod coverage;
mod delegation;
mod dossier;
pub mod effect;
mod elsewhere;
mod listing;
mod patch;
mod playbooks;
mod refusal;
mod report;
mod status;
mod steps;

pub use checklist::{Criteria, Steps};
pub use coverage::Coverage;
pub use delegation::Delegated;
pub use dossier::Dossier;
pub use elsewhere::require_here;
pub use listing::list;
pub use playbooks::Playbooks;
pub use refusal::refused;
pub use report::{Baseline, Report, SHOWN, page, write_overlaps};
pub use status::status;
pub use steps::{enter_step, step, step_for, suggest_brief};
