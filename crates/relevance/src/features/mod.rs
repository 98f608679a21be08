//! The measurements of a candidate that the weights apply to. `weights.txt` says what each means.

mod file;
mod path;
mod symbol;

use crate::evidence::Evidence;
use crate::query::Term;

impl Evidence<'_> {
    /// How much of what the title says is in `text`.
    fn share_of_title(&self, text: &str) -> f32 {
        let worth = |term: &Term| if term.files > 0 { term.title_weight * term.rarity } else { 0.0 };
        let all: f32 = self.query.terms.iter().map(worth).sum();
        self.query.shared_with(text).into_iter().flatten().map(worth).sum::<f32>() / all.max(f32::MIN_POSITIVE)
    }
}

/// What arrives by a walk falls off steeply with each step, so it is its logarithm that is weighed.
fn reach(arrived: f32) -> f32 {
    (arrived * 500.0).ln_1p()
}
