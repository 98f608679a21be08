//! What edits inside symbols change in the indexes, so that such an edit costs its own size and not the graph's.

use std::cmp::Reverse;
use std::hash::Hash;
use std::sync::{Arc, OnceLock};

use lodemap_model::{Name, Symbol};
use rustc_hash::FxHashMap;

use super::positions::Position;
use crate::{CodeGraph, Edge, File, FileId, OpenSite, SymbolId};

/// With more edited files than this, the indexes are built anew.
const MAX_EDITED: usize = 48;

/// Whole lists, which stand in for those of the base.
type Lists<K, T> = OnceLock<FxHashMap<K, Vec<T>>>;

#[derive(Default)]
pub(crate) struct Patch {
    /// The files that differ from the base's, in order.
    edited: Vec<FileId>,
    outgoing: Lists<SymbolId, Edge>,
    holders: Lists<SymbolId, Edge>,
    uses: Lists<SymbolId, Edge>,
    open: Lists<Name, OpenSite>,
    /// Those of all symbols.
    pub(crate) positions: OnceLock<Vec<Position>>,
}

impl Patch {
    pub(crate) fn between(base: &[File], files: &[File]) -> Option<Patch> {
        let is_shared = |a: &File, b: &File| Arc::ptr_eq(&a.outline, &b.outline) && Arc::ptr_eq(&a.links, &b.links);
        let edited = base.iter().zip(files).zip(0..).filter(|((old, new), _)| !is_shared(old, new));
        let edited: Vec<_> = edited.map(|(_, at)| FileId(at)).take(MAX_EDITED + 1).collect();
        let fits = base.len() == files.len()
            && edited.len() <= MAX_EDITED
            && edited.iter().all(|file| has_same_shape(&base[file.index()], &files[file.index()]));
        fits.then(|| Patch { edited, ..Patch::default() })
    }

    pub(crate) fn edited(&self) -> &[FileId] {
        &self.edited
    }
}

/// Whether two versions of a file have the same symbols, with the same bases.
fn has_same_shape(old: &File, new: &File) -> bool {
    let shape = |symbol: &Symbol| (symbol.key, symbol.kind, symbol.flags, symbol.parent);
    let hierarchy = |file: &File| {
        let links = file.links.links.iter().filter(|link| link.kind.is_upward());
        links.map(|link| (link.from, link.to)).collect::<Vec<_>>()
    };
    let is_same = |(a, b)| shape(a) == shape(b) && old.outline.name(a) == new.outline.name(b);
    let (before, after) = (&old.outline.symbols, &new.outline.symbols);
    before.len() == after.len() && before.iter().zip(after).all(is_same) && hierarchy(old) == hierarchy(new)
}

impl CodeGraph {
    pub(crate) fn patched_outgoing(&self, from: SymbolId) -> Option<&[Edge]> {
        let make = || self.edge_lists(|edge| Some(edge.from), |id| self.base_outgoing(id));
        self.patch.outgoing.get_or_init(make).get(&from).map(Vec::as_slice)
    }

    pub(crate) fn patched_holders(&self, of: SymbolId) -> Option<&[Edge]> {
        let make = || self.edge_lists(|edge| (!edge.is_use()).then_some(edge.to), |id| self.base_holders(id));
        self.patch.holders.get_or_init(make).get(&of).map(Vec::as_slice)
    }

    pub(crate) fn patched_uses(&self, of: SymbolId) -> Option<&[Edge]> {
        let make = || self.edge_lists(|edge| edge.is_use().then_some(edge.to), |id| self.base_uses(id).iter().copied());
        self.patch.uses.get_or_init(make).get(&of).map(Vec::as_slice)
    }

    pub(crate) fn patched_open_sites(&self, name: Name) -> Option<&[OpenSite]> {
        let make = || {
            let [old, new] = self.before_and_after(|file, version| self.open_sites_of(file, version).collect());
            let base = |name| self.base_open_sites(name).iter().copied().filter(|site| !self.is_edited(site.file));
            lists(old, new, |site| Some(site.name), base, |site| site.file)
        };
        self.patch.open.get_or_init(make).get(&name).map(Vec::as_slice)
    }

    /// In the order of the base's lists.
    fn edge_lists<I: Iterator<Item = Edge>>(
        &self,
        key: fn(&Edge) -> Option<SymbolId>,
        base: impl Fn(SymbolId) -> I,
    ) -> FxHashMap<SymbolId, Vec<Edge>> {
        let [old, mut new] = self.before_and_after(|file, version| self.edges_of(file, version).collect());
        new.reverse();
        lists(old, new, key, |id| base(id).filter(|edge| !self.is_edited(edge.file)), |edge| Reverse(edge.file))
    }

    /// What the edited files hold in the base, and now.
    pub(crate) fn before_and_after<T>(&self, items: impl Fn(FileId, &File) -> Vec<T>) -> [Vec<T>; 2] {
        let all = |files: &[File]| self.patch.edited.iter().flat_map(|&id| items(id, &files[id.index()])).collect();
        [all(&self.base.files), all(&self.files)]
    }

    fn is_edited(&self, file: FileId) -> bool {
        self.patch.edited.binary_search(&file).is_ok()
    }
}

/// For each key that an old or a new item has, its items that are `kept` and the new ones, in `order`.
fn lists<K: Copy + Eq + Hash, T, I: Iterator<Item = T>, O: Ord>(
    old: Vec<T>,
    new: Vec<T>,
    key: fn(&T) -> Option<K>,
    kept: impl Fn(K) -> I,
    order: fn(&T) -> O,
) -> FxHashMap<K, Vec<T>> {
    let mut added: FxHashMap<K, Vec<T>> = old.iter().filter_map(key).map(|key| (key, Vec::new())).collect();
    for (key, item) in new.into_iter().filter_map(|item| Some((key(&item)?, item))) {
        added.entry(key).or_default().push(item);
    }
    let complete = |(key, mut list): (K, Vec<T>)| {
        list.extend(kept(key));
        list.sort_by_key(order);
        (key, list)
    };
    added.into_iter().map(complete).collect()
}
