//! How alike two texts are, by their telling words. It knows no meanings.

use std::collections::BTreeSet;
use std::sync::LazyLock;

use lodemap_index::text::tokenize;

static FILLER: LazyLock<Vec<String>> = LazyLock::new(|| {
    tokenize("a an and the of to in on for with is it that this when should must please make add fix")
});
/// The likeness of two wordings that have the same terms, and the least at which they count as alike.
pub(super) const SAME: usize = 100;
pub(super) const ALIKE: usize = 50;
/// A text that shares only one word with another may do so by chance.
const LEAST_SHARED: usize = 2;

pub(super) struct Wording(BTreeSet<String>);

impl Wording {
    pub(super) fn of(text: &str) -> Wording {
        Wording(tokenize(text).into_iter().filter(|term| !FILLER.contains(term)).collect())
    }

    /// Dice's coefficient, from 0 to [`SAME`].
    pub(super) fn likeness(&self, other: &Wording) -> usize {
        2 * SAME * self.shared(other) / (self.0.len() + other.0.len()).max(1)
    }

    /// How much of this a text has, however much longer it is, from 0 to [`SAME`].
    pub(super) fn share_in(&self, longer: &Wording) -> usize {
        let shared = self.shared(longer);
        if shared < LEAST_SHARED.min(self.0.len()) { 0 } else { SAME * shared / self.0.len().max(1) }
    }

    fn shared(&self, other: &Wording) -> usize {
        self.0.intersection(&other.0).count()
    }
}
