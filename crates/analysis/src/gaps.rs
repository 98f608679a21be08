//! What a result does not know.

use std::cell::RefCell;

/// Clauses such as `history was not read`, each once and in the order in which they came up.
#[derive(Debug, Default)]
pub struct Gaps(RefCell<Vec<String>>);

impl Gaps {
    pub fn add(&self, gap: impl Into<String>) {
        let gap = gap.into();
        let mut gaps = self.0.borrow_mut();
        if !gaps.contains(&gap) {
            gaps.push(gap);
        }
    }

    pub fn to_vec(&self) -> Vec<String> {
        self.0.borrow().clone()
    }
}
