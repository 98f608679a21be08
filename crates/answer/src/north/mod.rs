//! The answer of `north` to a task: code and records that compete for one budget.

mod advice;
mod gather;
mod items;
mod portion;
mod precedent;
mod record;
mod working_set;

pub use record::Record;
pub use working_set::working_set;
