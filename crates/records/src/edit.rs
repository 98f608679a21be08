//! One edit since a baseline.

use lodemap_graph::ChangeKind;
use lodemap_ledger::{lies_in, path_of};
use lodemap_model::AnchorHash;

/// A symbol whose tokens differ. A comment or another layout is no edit.
pub struct Edit {
    pub symbol: String,
    pub kind: ChangeKind,
    pub is_test: bool,
    /// Its id before it was renamed or moved.
    pub was: Option<String>,
    /// That of its own tokens, or of the bytes of a file that the map skips.
    pub(crate) hash: Option<AnchorHash>,
}

impl Edit {
    pub fn path(&self) -> &str {
        path_of(&self.symbol)
    }

    /// Whether it is within one of the stored targets. An edit there may also need an import in its file.
    pub fn is_within(&self, targets: &[String]) -> bool {
        let is_import = self.kind == ChangeKind::Imports;
        let was_in = |target: &str| self.was.as_ref().is_some_and(|was| lies_in(was, target));
        targets
            .iter()
            .any(|target| lies_in(&self.symbol, target) || was_in(target) || is_import && lies_in(target, &self.symbol))
    }
}
