//! How anything is said to the caller: budgets, paging, text, errors and next steps.
//!
//! An operation builds an [`Answer`] on a [`Sheet`], with source from its [`Quotes`]. The public modules hold the answers
//! that are long or that several operations share. Nothing here reads a request, or writes to the ledger.

pub mod audit;
mod causes;
pub mod chains;
mod channel;
pub mod check;
mod code;
pub mod commands;
pub mod contract;
pub mod coverage;
pub mod drawing;
mod error;
pub mod flow;
mod folds;
mod form;
pub mod handoff;
pub mod impact;
pub mod jumps;
pub mod known;
pub mod link;
pub mod listing;
mod masking;
pub mod matches;
pub mod north;
pub mod notes;
mod page;
pub mod path;
mod quotes;
mod reply;
pub mod rules;
mod sarif;
mod several;
mod sheet;
pub mod shown;
mod step;
pub mod survey;
mod text;
pub mod unread;

pub use lodemap_analysis::{clip, count};

pub use causes::PATCH_MEND;
pub use channel::Channel;
pub use code::Code;
pub use error::{Error, Result};
pub use form::{DEFAULT_BUDGET, Form};
pub use masking::Quotable;
pub use page::{Page, Rest, Window};
pub use quotes::{Excerpt, MAX_SUMMARY_CHARS, Quotes, with_signature};
pub use reply::{Answer, Reply};
pub use sheet::Sheet;
pub use step::{Step, status_of};
pub use text::{GuardedJson, Text, json_line};
