//! The code that a question is about, and how close a note is to it.

use std::collections::BTreeMap;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_ledger::Key;
use lodemap_model::{AnchorHash, EdgeKind};

use crate::{Checkout, Result};

/// The share of a symbol's closeness that goes to what holds it, to its folders, and to its callers and callees.
const HOLDER: f32 = 0.6;
const FOLDER: f32 = 0.45;
const NEIGHBOUR: f32 = 0.35;
/// The closeness of what lies in a target.
const INSIDE: f32 = 0.9;

/// Symbols and stored folders, each with its closeness from 0 to 1.
pub struct Near<'a, 'c> {
    pub checkout: &'a Checkout<'c>,
    symbols: BTreeMap<SymbolId, f32>,
    folders: BTreeMap<String, f32>,
}

impl<'a, 'c> Near<'a, 'c> {
    /// The symbols, and all that they lie in.
    pub fn new(checkout: &'a Checkout<'c>, symbols: impl IntoIterator<Item = (SymbolId, f32)>) -> Result<Self> {
        let mut near = Near { checkout, symbols: BTreeMap::new(), folders: BTreeMap::new() };
        for (id, closeness) in symbols {
            let graph = checkout.graph()?;
            let symbol = graph.symbol(id);
            raise(&mut near.symbols, id, closeness);
            for holder in symbol.ancestors().map(|around| around.id).chain(graph.type_of_member(id)) {
                raise(&mut near.symbols, holder, closeness * HOLDER);
            }
            near.add_folders_around(symbol.path(), closeness);
        }
        Ok(near)
    }

    /// A folder of the map, and those that it lies in.
    pub fn of_folder(checkout: &'a Checkout<'c>, folder: &str) -> Self {
        let mut near = Near { checkout, symbols: BTreeMap::new(), folders: [(checkout.stored(folder), 1.0)].into() };
        near.add_folders_around(folder, 1.0);
        near
    }

    fn add_folders_around(&mut self, path: &str, closeness: f32) {
        let path = self.checkout.stored(path);
        for folder in path.match_indices('/').map(|(at, _)| &path[..=at]).chain([""]) {
            raise(&mut self.folders, folder.into(), closeness * FOLDER);
        }
    }

    /// Stored targets, with what is in them, around them and next to them.
    pub fn of_targets(checkout: &'a Checkout<'c>, targets: &[String]) -> Result<Self> {
        let inside = checkout.covered(targets);
        let mut near = Near::new(checkout, inside.iter().map(|&id| (id, INSIDE)))?;
        for &id in &inside {
            let graph = checkout.graph()?;
            let edges = graph.incoming(id).chain(graph.outgoing(id));
            for edge in edges.filter(|edge| !matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports)) {
                raise(&mut near.symbols, edge.from, NEIGHBOUR);
                raise(&mut near.symbols, edge.to, NEIGHBOUR);
            }
        }
        for target in targets {
            match checkout.find(target) {
                Some(symbol) => raise(&mut near.symbols, symbol.id, 1.0),
                None => raise(&mut near.folders, target.clone(), 1.0),
            }
        }
        Ok(near)
    }

    /// What to look notes up by, the closest first.
    pub fn keys(&self) -> Vec<Key> {
        let of_symbol =
            |symbol: SymbolRef| Key::of_symbol(self.checkout.stored(symbol), &AnchorHash::new(symbol.hashes.whole));
        let mut keys: Vec<_> = self.folders.iter().map(|(id, &close)| (Key::Target(id.clone()), close)).collect();
        if let Ok(graph) = self.checkout.graph() {
            let symbols = self.symbols.iter();
            keys.extend(symbols.flat_map(|(&id, &close)| of_symbol(graph.symbol(id)).map(|key| (key, close))));
        }
        keys.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        keys.into_iter().map(|(key, _)| key).collect()
    }

    /// The closeness of the closest of some stored folders.
    pub(crate) fn of_folders(&self, folders: &[String]) -> f32 {
        folders.iter().filter_map(|folder| self.folders.get(folder)).copied().fold(0.0, f32::max)
    }

    /// The closeness of the closest.
    pub fn of_symbols(&self, symbols: impl IntoIterator<Item = SymbolId>) -> f32 {
        symbols.into_iter().filter_map(|id| self.symbols.get(&id)).copied().fold(0.0, f32::max)
    }
}

fn raise<K: Ord>(map: &mut BTreeMap<K, f32>, key: K, closeness: f32) {
    let known = map.entry(key).or_default();
    *known = known.max(closeness);
}
