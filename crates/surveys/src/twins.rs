//! Functions that are the same but for their names, literals, comments and layout.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lodemap_analysis::Brief;
use lodemap_analysis::target::Target;
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::Shape;
use serde::Serialize;

use crate::subjects::definitions;

#[derive(Serialize)]
pub struct Twins {
    /// Not even a name or a literal differs, beyond the function's own name.
    pub identical: bool,
    pub tokens: usize,
    pub copies: Vec<Brief>,
}

/// The functions of one shape.
struct Group<'g> {
    tokens: usize,
    copies: Vec<SymbolRef<'g>>,
}

/// The most repeated code first.
pub fn twins(graph: &CodeGraph, scope: &Target) -> Vec<Twins> {
    // The twin of one definition or file may be anywhere.
    let searched = if scope.file().is_some() { &Target::ROOT } else { scope };
    let mut by_hash = BTreeMap::new();
    for function in definitions(graph, searched) {
        let Some(Shape { tokens, hash, .. }) = shape_of(graph, function) else { continue };
        by_hash.entry(hash).or_insert(Group { tokens: tokens as usize, copies: Vec::new() }).copies.push(function);
    }
    let mut groups: Vec<_> = by_hash.into_values().collect();
    groups.retain(|group| group.copies.len() > 1 && group.copies.iter().any(|&copy| scope.holds(copy)));
    groups.sort_by_key(|Group { tokens, copies }| (Reverse(tokens * (copies.len() - 1)), copies[0].id));
    groups.into_iter().map(Twins::from).collect()
}

impl From<Group<'_>> for Twins {
    fn from(Group { tokens, copies }: Group<'_>) -> Twins {
        let identical = copies.iter().all(|copy| copy.hashes.whole == copies[0].hashes.whole);
        Twins { identical, tokens, copies: copies.into_iter().map(Brief::from).collect() }
    }
}

fn shape_of(graph: &CodeGraph, symbol: SymbolRef) -> Option<Shape> {
    let shapes = &graph.file(symbol.file).outline.shapes;
    let place = shapes.binary_search_by_key(&symbol.index_in_file(), |shape| shape.symbol as usize).ok()?;
    Some(shapes[place])
}
