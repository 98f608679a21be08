//! The state of a checkout when a record began, from which later edits are told.

use lodemap_model::AnchorHash;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Baseline {
    pub commit: Option<String>,
    /// The files that already differed from the commit.
    pub dirty: Vec<String>,
    /// The symbols that already differed, each with the hash of its own tokens, or none if it was removed.
    /// There are none at all if there was no map, or too much differed.
    pub symbols: Option<Vec<(String, Option<AnchorHash>)>>,
}

impl Baseline {
    pub fn was_dirty(&self, path: &str) -> bool {
        self.dirty.binary_search_by(|dirty| dirty.as_str().cmp(path)).is_ok()
    }
}
