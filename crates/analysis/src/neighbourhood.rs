//! Some targets with the symbols near it in the graph.

use lodemap_graph::{CodeGraph, Edge, SymbolId};
use lodemap_model::EdgeKind;

use crate::target::Target;

/// Some symbols, and the edges that join them.
pub struct Neighbourhood {
    /// For each symbol, how far it is from the target.
    distances: Vec<Option<u32>>,
    pub edges: Vec<Edge>,
}

impl Neighbourhood {
    /// Without targets, the whole graph.
    pub fn new(graph: &CodeGraph, targets: &[Target], depth: u32) -> Neighbourhood {
        let mut edges: Vec<Edge> = graph.edges().chain(graph.possible_edges()).collect();
        if targets.is_empty() {
            return Neighbourhood { distances: vec![Some(0); graph.symbol_count()], edges };
        }
        let mut distances = vec![None; graph.symbol_count()];
        for target in targets {
            let (held, outside): (Vec<_>, _) = match target {
                // A Rust type's methods lie outside its text.
                Target::Symbol(symbol) => {
                    (graph.symbols_in(symbol.file).chain([*symbol]).collect(), Vec::from_iter(graph.members(symbol.id)))
                }
                Target::Folder(_) => (graph.symbols().collect(), Vec::new()),
            };
            let inside = held.into_iter().filter(|&symbol| target.holds(symbol));
            inside.chain(outside).for_each(|symbol| distances[symbol.id.index()] = Some(0));
        }
        for step in 0..depth {
            let uses = edges.iter().filter(|edge| edge.kind != EdgeKind::Contains);
            let ends =
                uses.flat_map(|edge| [(edge.from.index(), edge.to.index()), (edge.to.index(), edge.from.index())]);
            let reached: Vec<_> =
                ends.filter(|&(near, far)| distances[near] == Some(step) && distances[far].is_none()).collect();
            if reached.is_empty() {
                break;
            }
            reached.into_iter().for_each(|(_, far)| distances[far] = Some(step + 1));
        }
        // Edges between two of the farthest say nothing about the target.
        edges.retain(|edge| {
            let ends = distances[edge.from.index()].zip(distances[edge.to.index()]);
            ends.is_some_and(|(from, to)| from.min(to) < depth.max(1))
        });
        Neighbourhood { distances, edges }
    }

    pub fn distance(&self, symbol: SymbolId) -> Option<u32> {
        self.distances[symbol.index()]
    }
}
