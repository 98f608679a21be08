//! The old side of a diff, for questions that are put to both sides.

use std::collections::HashMap;
use std::sync::Arc;

use lodemap_graph::{CodeGraph, SymbolChange};
use lodemap_index::{Earlier, Map};
use lodemap_model::SymbolKey;

use crate::{Result, Snapshot};

pub struct Past {
    pub(super) earlier: Earlier,
    /// The whole map as it was, if the diff's breaks have needed it.
    pub(super) map: Option<Arc<Map>>,
    pub(super) successors: Successors,
}

/// The new key of each symbol that a diff changes and keeps.
pub(super) struct Successors(HashMap<SymbolKey, SymbolKey>);

impl Past {
    /// `now` is the diff's new side.
    pub fn snapshot(&self, now: &Snapshot) -> Result<Snapshot> {
        let map = self.map.clone().map_or_else(|| now.map().before(&self.earlier).map(Arc::new), Ok)?;
        Ok(Snapshot::new(map))
    }

    /// The key that a symbol of the old side has now, if it is still there.
    pub fn successor(&self, key: SymbolKey) -> SymbolKey {
        self.successors.of(key)
    }
}

impl Successors {
    pub(super) fn new(old: &CodeGraph, new: &CodeGraph, changes: &[SymbolChange]) -> Successors {
        let keys = |change: &SymbolChange| Some((old.symbol(change.old?).key, new.symbol(change.new?).key));
        Successors(changes.iter().filter_map(keys).collect())
    }

    pub(super) fn of(&self, key: SymbolKey) -> SymbolKey {
        self.0.get(&key).copied().unwrap_or(key)
    }

    pub(super) fn has(&self, key: SymbolKey) -> bool {
        self.0.contains_key(&key)
    }
}
