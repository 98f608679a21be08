//! A target with the symbols near it in the graph.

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
    /// Without a target, the whole graph.
    pub fn new(graph: &CodeGraph, target: Option<&Target>, depth: u32) -> Neighbourhood {
        let mut edges: Vec<Edge> = graph.edges().chain(graph.possible_edges()).collect();
        let Some(target) = target else {
            return Neighbourhood { distances: vec![Some(0); graph.symbol_count()], edges };
        };
        let mut distances: Vec<_> = graph.symbols().map(|symbol| target.holds(symbol).then_some(0)).collect();
        if let Target::Symbol(symbol) = target {
            // A Rust type's methods lie outside its text.
            let members = graph.outgoing(symbol.id).filter(|edge| edge.kind == EdgeKind::Contains);
            members.for_each(|edge| distances[edge.to.index()] = Some(0));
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
