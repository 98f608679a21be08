//! PageRank, over the whole graph and from a few symbols.

use lodemap_model::{EdgeKind, Flags};

use crate::{CodeGraph, Edge, SymbolId};

/// The chance that a walk goes on after a step.
const ONWARD: f32 = 0.7;
/// A share of the seeds' weight below which a walk is not followed. It bounds the work, whatever the graph's size.
const NEGLIGIBLE: f32 = 2e-4;

impl CodeGraph {
    /// Personalised PageRank: for each symbol, how much of the seeds' weight arrives there after a step or more.
    ///
    /// `passage` says how readily a walk takes an edge: in its own direction, and against it.
    pub fn spread(&self, seeds: &[(SymbolId, f32)], steps: usize, passage: impl Fn(Edge) -> (f32, f32)) -> Vec<f32> {
        let mut arrived = vec![0.0; self.symbol_count()];
        let total: f32 = seeds.iter().map(|&(_, weight)| weight).sum();
        let mut frontier = seeds.to_vec();
        let mut exits = Vec::new();
        for _ in 0..steps {
            let mut next = Vec::new();
            for &(at, weight) in frontier.iter().filter(|&&(_, weight)| weight > total * NEGLIGIBLE) {
                exits.clear();
                let mut offer = |to, share| exits.extend((to != at && share > 0.0).then_some((to, share)));
                self.outgoing(at).for_each(|edge| offer(edge.to, passage(edge).0));
                self.incoming(at).for_each(|edge| offer(edge.from, passage(edge).1));
                let shares: f32 = exits.iter().map(|&(_, share)| share).sum();
                next.extend(exits.iter().map(|&(to, share)| (to, weight * ONWARD * share / shares.max(1.0))));
            }
            next.sort_by_key(|&(to, _)| to);
            let merged = next.chunk_by(|a, b| a.0 == b.0);
            frontier = merged.map(|same| (same[0].0, same.iter().map(|&(_, weight)| weight).sum())).collect();
            frontier.iter().for_each(|&(to, weight)| arrived[to.index()] += weight);
        }
        arrived
    }

    /// Each symbol's PageRank by the uses that product code makes of it from other files. An unused symbol has 1.
    pub fn centrality(&self) -> Vec<f32> {
        const DAMPING: f32 = 0.6;
        const ROUNDS: usize = 10;
        let counts = |edge: &Edge| {
            let is_use = !matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports) && edge.confidence.is_asserted();
            is_use && self.symbol(edge.to).file != edge.file && !self.symbol(edge.from).flags.has(Flags::TEST_CODE)
        };
        let mut uses: Vec<_> = self.edges().filter(counts).map(|edge| (edge.from, edge.to)).collect();
        uses.sort_unstable();
        uses.dedup();
        let mut rank = vec![1.0; self.symbol_count()];
        for _ in 0..ROUNDS {
            let mut next = vec![1.0; rank.len()];
            for of_one in uses.chunk_by(|a, b| a.0 == b.0) {
                let share = DAMPING * rank[of_one[0].0.index()] / of_one.len() as f32;
                of_one.iter().for_each(|&(_, to)| next[to.index()] += share);
            }
            rank = next;
        }
        rank
    }
}
