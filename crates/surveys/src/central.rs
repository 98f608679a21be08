//! The definitions to learn first.

use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind};
use lodemap_relevance::Role;

/// More central symbols from one file would say nothing new.
const CENTRAL_PER_FILE: usize = 2;

struct Weighed<'g> {
    symbol: SymbolRef<'g>,
    weight: f32,
}

/// Where the product's programs start, those nearest the root first.
pub fn entry_points(graph: &CodeGraph) -> Vec<SymbolRef<'_>> {
    let mut entries: Vec<_> =
        graph.flagged(Flags::ENTRY_POINT).filter(|&entry| Role::of(entry) == Role::Product).collect();
    entries.sort_by_key(|entry| entry.path().matches('/').count());
    entries
}

/// The types and free functions that the product leans on most. A type has its members' share too.
pub fn central(graph: &CodeGraph, most: usize) -> Vec<SymbolRef<'_>> {
    let centrality = graph.centrality();
    let is_major = |symbol: &SymbolRef| {
        (symbol.kind.is_type() || symbol.kind == SymbolKind::Function) && Role::of(*symbol) == Role::Product
    };
    let weight = |symbol: SymbolRef| {
        let members = graph.outgoing(symbol.id).filter(|edge| edge.kind == EdgeKind::Contains).map(|edge| edge.to);
        let parts: Vec<_> = members.chain([symbol.id]).collect();
        let rank: f32 = parts.iter().map(|part| centrality[part.index()] - 1.0).sum();
        // Small helpers and error types are used everywhere, and teach little.
        let lines: u32 =
            parts.iter().map(|&part| graph.symbol(part)).map(|part| part.end_line - part.start_line + 1).sum();
        rank * (lines as f32).sqrt()
    };
    let weighed = graph.symbols().filter(is_major).map(|symbol| Weighed { symbol, weight: weight(symbol) });
    let mut weighed: Vec<_> = weighed.filter(|candidate| candidate.weight > 0.0).collect();
    weighed.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    let mut taken = BTreeMap::<_, usize>::new();
    let has_room = |symbol: &SymbolRef| {
        let of_file = taken.entry(symbol.file).or_default();
        *of_file += 1;
        *of_file <= CENTRAL_PER_FILE
    };
    weighed.into_iter().map(|candidate| candidate.symbol).filter(has_room).take(most).collect()
}
