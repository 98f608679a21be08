//! A map in, values out: what a target means, what a change reaches and breaks, which tests to run, and search.
//!
//! Nothing here knows of flags, budgets, the ledger or how an answer is written. Most functions take a [`Snapshot`].

mod brief;
pub mod change;
pub mod check;
mod error;
pub mod flow;
mod gaps;
pub mod history;
pub mod impact;
pub mod lacks;
mod naming;
pub mod neighbourhood;
pub mod outline;
pub mod paths;
mod readers;
pub mod relations;
pub mod routes;
pub mod search;
pub mod selection;
mod snapshot;
mod source;
pub mod symbols;
pub mod target;
pub mod unseen;
mod words;

pub use brief::Brief;
pub use error::{Error, Result};
pub use gaps::Gaps;
pub use naming::Naming;
pub use snapshot::Snapshot;
pub use source::Source;
pub use words::{ago, clip, count};
