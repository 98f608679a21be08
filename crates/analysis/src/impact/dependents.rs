//! The affected symbols: their order, and their summary by module.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap, HashSet};

use lodemap_graph::{CodeGraph, Impact, Reached, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind};
use serde::Serialize;

/// Modules are merged into their folders until no more than this many are left.
const MAX_MODULES: usize = 8;
/// At one depth, a file lists this many symbols before the other files have their turn.
const FILE_TURN: usize = 3;

#[derive(Debug, Serialize)]
pub struct Module {
    /// A file, or a folder with a final `/`.
    pub path: String,
    pub affected: usize,
}

/// The product before its tests, the near before the remote, then by depth, certainty and the number of users.
pub(crate) fn ranked(graph: &CodeGraph, impact: &Impact) -> Vec<Reached> {
    let only_imports = |it: &Reached| it.step.map_or(it.depth > 0, |step| step.edge.kind == EdgeKind::Imports);
    let users = impact.reached().iter().filter(|it| it.depth == 1).map(|it| graph.symbol(it.id));
    let used_in: HashSet<_> = users.filter(|it| it.kind != SymbolKind::File).map(|it| it.file).collect();
    // A file's import says nothing more than the use in it that is listed.
    let is_redundant = |it: &Reached| {
        let symbol = graph.symbol(it.id);
        symbol.kind == SymbolKind::File && only_imports(it) && used_in.contains(&symbol.file)
    };
    let mut affected: Vec<_> =
        impact.reached().iter().filter(|it| it.depth > 0 && !is_redundant(it)).copied().collect();
    affected.sort_by_cached_key(|it| {
        let is_test = graph.symbol(it.id).flags.has(Flags::TEST_CODE);
        let users = if is_test || it.is_remote() { 0 } else { graph.fan_in(it.id) };
        let is_nominal = it.step.is_some_and(|step| step.is_nominal());
        (is_test, it.is_remote(), it.depth, !it.confidence.is_asserted(), is_nominal, Reverse(users), it.id)
    });
    let ring = |it: &Reached| {
        (graph.symbol(it.id).flags.has(Flags::TEST_CODE), it.is_remote(), it.depth, it.confidence.is_asserted())
    };
    let near = affected.partition_point(|it| !ring(it).0 && !it.is_remote());
    for ring in affected[..near].chunk_by_mut(|a, b| ring(a) == ring(b)) {
        let mut listed = HashMap::<_, usize>::new();
        let turns = ring
            .iter()
            .map(|it| (*listed.entry(graph.symbol(it.id).file).and_modify(|n| *n += 1).or_default() / FILE_TURN, *it));
        let mut turns: Vec<_> = turns.collect();
        turns.sort_by_key(|&(turn, _)| turn);
        ring.iter_mut().zip(turns).for_each(|(place, (_, it))| *place = it);
    }
    affected
}

/// How many of `affected` each file holds or, if there are many files, each folder.
pub fn modules<'g>(affected: impl Iterator<Item = SymbolRef<'g>>) -> Vec<Module> {
    let mut counts = BTreeMap::<&str, usize>::new();
    affected.for_each(|symbol| *counts.entry(symbol.path()).or_default() += 1);
    for depth in (1..counts.keys().map(|path| path.split('/').count()).max().unwrap_or(0)).rev() {
        let mut merged = BTreeMap::new();
        for (path, count) in &counts {
            let folder = path.match_indices('/').nth(depth - 1).map_or(*path, |(at, _)| &path[..=at]);
            *merged.entry(folder).or_default() += count;
        }
        if counts.len() <= MAX_MODULES || merged.len() < MAX_MODULES / 2 {
            break;
        }
        counts = merged;
    }
    let mut modules: Vec<_> =
        counts.into_iter().map(|(path, affected)| Module { path: path.into(), affected }).collect();
    modules.sort_by_key(|module| Reverse(module.affected));
    modules
}
