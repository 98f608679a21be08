//! The routes, requests and other wiring that frameworks make of code, and that no call shows.
//!
//! 1. `fold/` works out what an expression is worth: a string, a list, a function, or what a library made of them. It
//!    knows no framework.
//! 2. `known/` has one file for each framework. It is shown each call whose names lead into that framework's packages,
//!    and says what the call provides or consumes, as wires. These depend on one file and on what it reads.
//!
//! Beside these, `declared/` tells the resolver the types that a framework gives.

mod declared;
mod fold;
mod known;
mod migrations;
mod names;

pub use declared::{Declarations, Label};
pub use known::wires;
pub use migrations::is_migration;
pub use names::{Def, Meaning, Names};
