//! Questions about code, as short lists of terms, and the symbols that they match.
//!
//! 1. `syntax` reads a [`Selector`], whose names are the `pattern`s.
//! 2. `named` finds what each name means: symbols of the workspace, and uses of what lies outside it.
//! 3. `steps` says which edges a chain may take, and `trails` searches them from what is named.
//! 4. `terms` finds the symbols for which one term holds, `found` keeps the evidence, and `selection` joins the terms.
//!
//! [`chains`] leads from one selection to another, [`rule`] compares the two sides of a diff, and [`bearing`] picks what
//! an auditor must read of a match.

pub mod bearing;
pub mod chains;
mod error;
mod found;
mod glob;
mod guards;
mod named;
mod pattern;
mod reason;
pub mod rule;
mod scene;
mod selection;
mod steps;
mod syntax;
mod terms;
mod trails;

pub use error::{Error, Result, UnknownName};
pub use guards::Guards;
pub use reason::Reason;
pub use scene::Scene;
pub use selection::{Match, REMOTE_GAP, Selection};
pub use steps::{Hop, Sighting};
pub use syntax::Selector;
