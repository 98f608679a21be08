//! Where the map meets the ledger: which log is a checkout's, what its anchors mean here, and what still holds.
//!
//! An [`Access`] reads and writes the logs, and a [`Checkout`] ties what they store to the map. Nothing here knows of
//! flags, budgets or next steps.

pub mod access;
pub mod audit;
pub mod check;
mod checkout;
pub mod contracts;
pub mod coverage;
mod edit;
mod edits;
mod error;
pub mod evidence;
mod near;
pub mod notes;
pub mod settings;
mod summary;
mod track_record;
pub mod work;
mod work_tree;

pub use access::{Access, Log};
pub use checkout::{Checkout, Spot};
pub use edit::Edit;
pub use edits::{baseline, own_hash};
pub use error::{Error, Result};
pub use near::Near;
pub use summary::{By, Listed, headline, instant, new_id};
pub use track_record::TrackRecord;
pub use work_tree::WorkTree;
