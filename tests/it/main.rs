//! The integration tests. They run the binary on small workspaces and compare whole answers.
//!
//! `UPDATE_EXPECT=1 cargo test` rewrites the expectations.

mod applications;
mod budget;
mod commands;
mod depth;
mod explore;
mod export;
mod faults;
mod find;
mod harness;
mod hostile;
mod hosting;
mod impact;
mod ledger;
mod limits;
mod mcp;
mod north;
mod outlines;
mod peer;
mod privacy;
mod repositories;
mod samples;
mod selectors;
mod several;
#[cfg(target_os = "linux")]
mod staleness;
mod survey;
mod swift_and_shell;
mod targets;
mod terse;
mod windows;
