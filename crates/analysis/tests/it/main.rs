//! The analyses through their public interface, on maps of small folders, with no command line, ledger or store.
//!
//! `UPDATE_EXPECT=1 cargo test` rewrites the expectations.

mod broken;
mod changes;
mod harness;
mod impact;
mod properties;
mod relations;
mod search;
mod surveys;
mod targets;
