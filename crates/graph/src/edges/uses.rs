//! The edges by the symbol that they lead to, side by side in memory, as a search of impact reads nearly all of them.

use lodemap_model::{EdgeKind, Flags};

use crate::groups::Groups;
use crate::{CodeGraph, Edge, SymbolId};

impl CodeGraph {
    /// How many symbols outside the test suite have a resolved edge to this one.
    pub fn fan_in(&self, id: SymbolId) -> usize {
        self.product_users(id).count()
    }

    /// Those symbols.
    pub(crate) fn product_users(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        let users = self.uses(id).chunk_by(|a, b| a.from == b.from);
        let users = users.filter(|edges| edges.iter().any(|edge| edge.kind != EdgeKind::Imports));
        users.map(|edges| edges[0].from).filter(|&user| !self.attributes(user).flags.has(Flags::TEST_CODE))
    }

    /// The edges that lead to a symbol, but for `contains`. Those from one symbol are together.
    pub fn uses(&self, of: SymbolId) -> &[Edge] {
        self.patched_uses(of).unwrap_or_else(|| self.base_uses(of))
    }

    /// Builds what [`CodeGraph::uses`] needs, so that a caller can have that done beside other work.
    pub fn prepare_uses(&self) {
        self.uses_index();
    }

    pub(crate) fn base_uses(&self, of: SymbolId) -> &[Edge] {
        self.uses_index().get(of.index())
    }

    /// A class's bases, or the methods that a method overrides.
    pub(crate) fn parents(&self, of: SymbolId) -> &[SymbolId] {
        let index = self.base.parents.get_or_init(|| {
            let upward = self.base_edges().iter().filter(|edge| edge.kind.is_upward());
            let pairs: Vec<_> = upward.map(|edge| (edge.from.index(), edge.to)).collect();
            Groups::reversing(self.symbol_count(), pairs.into_iter().rev())
        });
        index.get(of.index())
    }

    /// The other way round.
    pub(crate) fn heirs(&self, of: SymbolId) -> &[SymbolId] {
        let index = self.base.heirs.get_or_init(|| {
            let upward = self.base_edges().iter().filter(|edge| edge.kind.is_upward());
            let pairs: Vec<_> = upward.map(|edge| (edge.to.index(), edge.from)).collect();
            Groups::reversing(self.symbol_count(), pairs.into_iter())
        });
        index.get(of.index())
    }

    fn uses_index(&self) -> &Groups<Edge> {
        self.base.uses.get_or_init(|| {
            let uses = self.base_edges().iter().filter(|edge| edge.is_use());
            Groups::reversing(self.symbol_count(), uses.map(|&edge| (edge.to.index(), edge)))
        })
    }
}
