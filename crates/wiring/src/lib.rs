//! What code provides and consumes, as [`Wire`]s, and the routes and edges that all files' wires make together.
//!
//! It knows no framework. `mentions.rs` makes wires of what a template mentions.

mod join;
mod mentions;
pub mod pattern;
pub mod procedure;
pub mod template;
pub mod wire;

pub use join::{Additions, Mapped, Route, join};
pub use mentions::mention_wires;
pub use pattern::{Address, RouteName};
pub use wire::{Wire, Wiring};
