//! The routes, requests and other wiring that frameworks make of code, and that no call shows.
//!
//! 1. `fold/` works out what an expression is worth: a string, a list, a function, or what a library made of them. It
//!    knows no framework.
//! 2. `known/` has one file for each framework. It is shown each call whose names lead into that framework's packages,
//!    and says what the call provides or consumes, as [`Wire`]s. These depend on one file and on what it reads.
//! 3. `join/` makes routes and edges of all files' wires. It knows no framework either.
//!
//! Beside these, `declared/` tells the resolver the types that a framework gives, and `mentions.rs` makes wires of what
//! a template mentions.

mod declared;
mod fold;
mod join;
mod known;
mod mentions;
mod migrations;
mod names;
mod pattern;
mod procedure;
mod template;
mod wire;

pub use declared::{Declarations, Label};
pub use join::{Additions, Mapped, Route, join};
pub use known::wires;
pub use mentions::mention_wires;
pub use migrations::is_migration;
pub use names::{Def, Meaning, Names};
pub use pattern::{Address, RouteName};
pub use wire::{Wire, Wiring};
