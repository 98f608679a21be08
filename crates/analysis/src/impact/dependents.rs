//! The affected symbols: their order, and their summary by module.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, Impact, Reached, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};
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
pub(super) fn ranked(graph: &CodeGraph, impact: &Impact) -> Vec<Reached> {
    let only_imports =
        |reached: &Reached| reached.step.map_or(reached.depth > 0, |step| step.edge.kind == EdgeKind::Imports);
    let users = impact.reached().iter().filter(|reached| reached.depth == 1).map(|reached| graph.symbol(reached.id));
    let used_in: FxHashSet<_> = users.filter(|user| user.kind != SymbolKind::File).map(|user| user.file).collect();
    // A file's import says nothing more than the use in it that is listed.
    let is_redundant = |reached: &Reached| {
        let symbol = || graph.symbol(reached.id);
        only_imports(reached) && symbol().kind == SymbolKind::File && used_in.contains(&symbol().file)
    };
    let mut affected: Vec<_> =
        impact.reached().iter().filter(|reached| reached.depth > 0 && !is_redundant(reached)).copied().collect();
    affected.sort_by_cached_key(|reached| {
        let is_test = graph.kind_and_flags(reached.id).1.has(Flags::TEST_CODE);
        let users = if is_test || reached.is_remote() { 0 } else { graph.fan_in(reached.id) };
        let is_nominal = reached.step.is_some_and(|step| step.is_nominal());
        (
            is_test,
            reached.is_remote(),
            reached.depth,
            !reached.confidence.is_asserted(),
            is_nominal,
            Reverse(users),
            reached.id,
        )
    });
    let is_near_product =
        |reached: &Reached| !graph.symbol(reached.id).flags.has(Flags::TEST_CODE) && !reached.is_remote();
    let near = affected.partition_point(is_near_product);
    let is_same_ring =
        |a: &Reached, b: &Reached| a.depth == b.depth && a.confidence.is_asserted() == b.confidence.is_asserted();
    affected[..near].chunk_by_mut(is_same_ring).for_each(|ring| take_turns(graph, ring));
    affected
}

/// Lets each file list a few of its symbols in turn, and otherwise keeps the order.
fn take_turns(graph: &CodeGraph, ring: &mut [Reached]) {
    let mut listed = FxHashMap::<_, usize>::default();
    let mut turns = FxHashMap::default();
    for reached in ring.iter() {
        let of_file = listed.entry(graph.symbol(reached.id).file).or_default();
        turns.insert(reached.id, *of_file / FILE_TURN);
        *of_file += 1;
    }
    ring.sort_by_cached_key(|reached| turns[&reached.id]);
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
