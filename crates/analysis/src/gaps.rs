//! What a result does not know.

use std::cell::RefCell;

/// Clauses such as `history was not read`, each once and in the order in which they came up.
#[derive(Debug, Default)]
pub struct Gaps(RefCell<Vec<Gap>>);

#[derive(Debug)]
struct Gap {
    clause: String,
    is_minor: bool,
}

impl Gaps {
    pub fn add(&self, gap: impl Into<String>) {
        self.push(Gap { clause: gap.into(), is_minor: false });
    }

    /// Adds one that would not alter what a reader does next, such as why a selection is wider than it need be.
    pub fn add_minor(&self, gap: impl Into<String>) {
        self.push(Gap { clause: gap.into(), is_minor: true });
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.0.borrow().iter().map(|gap| gap.clause.clone()).collect()
    }

    pub fn is_minor(&self, clause: &str) -> bool {
        self.0.borrow().iter().any(|gap| gap.is_minor && gap.clause == clause)
    }

    fn push(&self, gap: Gap) {
        let mut gaps = self.0.borrow_mut();
        if gaps.iter().all(|known| known.clause != gap.clause) {
            gaps.push(gap);
        }
    }
}
