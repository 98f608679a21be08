//! The edges by the symbol that they lead to, side by side in memory, as a search of impact reads nearly all of them.

use lodemap_model::{EdgeKind, Flags};
use rustc_hash::FxHashMap;

use crate::{CodeGraph, Edge, SymbolId};

#[derive(Debug)]
pub(crate) struct Uses {
    /// All but `contains`. The edges from one symbol to another are together.
    edges: Vec<Edge>,
    /// By symbol, where its edges start, and at the end their number.
    starts: Vec<u32>,
    /// By symbol, its bases or the methods that it overrides.
    parents: FxHashMap<SymbolId, Vec<SymbolId>>,
}

impl CodeGraph {
    /// How many symbols outside the test suite have a resolved edge to this one.
    pub fn fan_in(&self, id: SymbolId) -> usize {
        let users = self.uses(id).chunk_by(|a, b| a.from == b.from);
        let users = users.filter(|edges| edges.iter().any(|edge| edge.kind != EdgeKind::Imports));
        users.filter(|edges| !self.attributes(edges[0].from).flags.has(Flags::TEST_CODE)).count()
    }

    /// The edges that lead to a symbol, but for `contains`.
    pub fn uses(&self, of: SymbolId) -> &[Edge] {
        self.patched_uses(of).unwrap_or_else(|| self.base_uses(of))
    }

    /// Builds what [`CodeGraph::uses`] needs, so that a caller can have that done beside other work.
    pub fn prepare_uses(&self) {
        self.uses_index();
    }

    pub(crate) fn base_uses(&self, of: SymbolId) -> &[Edge] {
        let Uses { edges, starts, .. } = self.uses_index();
        &edges[starts[of.index()] as usize..starts[of.index() + 1] as usize]
    }

    pub(crate) fn parents(&self, of: SymbolId) -> &[SymbolId] {
        self.uses_index().parents.get(&of).map_or(&[], Vec::as_slice)
    }

    fn uses_index(&self) -> &Uses {
        self.base.uses.get_or_init(|| {
            // A search that only goes up needs no petgraph.
            let of_files = self.base_files().flat_map(|(file, version)| self.edges_of(file, version));
            let all = Vec::from_iter(of_files.filter(Edge::is_use));
            let all = || all.iter().copied();
            let (mut parents, mut starts) = (FxHashMap::<_, Vec<_>>::default(), vec![0; self.symbol_count() + 1]);
            for edge in all() {
                starts[edge.to.index()] += 1;
                if matches!(edge.kind, EdgeKind::Inherits | EdgeKind::Overrides) {
                    parents.entry(edge.from).or_default().push(edge.to);
                }
            }
            let mut total = 0;
            for start in &mut starts {
                total += *start;
                *start = total;
            }
            // Each range is filled from its end, which leaves `starts` at the starts.
            let mut edges = all().next().map_or_else(Vec::new, |any| vec![any; total as usize]);
            for edge in all() {
                starts[edge.to.index()] -= 1;
                edges[starts[edge.to.index()] as usize] = edge;
            }
            Uses { edges, starts, parents }
        })
    }
}
