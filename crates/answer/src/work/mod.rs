//! What every answer about a piece of work says, the parts that several add, and the mend of each refusal.

mod checklist;
mod coverage;
pub mod effect;
mod refusal;
mod report;
mod steps;

pub use checklist::{Criteria, Steps};
pub use coverage::Coverage;
pub use refusal::refused;
pub use report::{Baseline, Report, SHOWN, page, suggest_brief, write_overlaps};
pub use steps::{enter_step, step, step_for};
