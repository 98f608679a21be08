//! The code that no longer fits after a diff.

use lodemap_model::BreakKind;

use super::breaks::Site;

/// A place that a compiler would refuse, or that would fail when it runs.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Broken {
    pub site: Site,
    /// In characters, from 1.
    pub column: u32,
    pub problem: BreakKind,
    /// One line that gives both sides. It quotes names and types, and never a literal.
    pub message: String,
}
