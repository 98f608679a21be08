//! When so much of a suite is selected that all of it should be run, and why.

use std::collections::BTreeSet;

use lodemap_graph::{CodeGraph, SymbolId};
use lodemap_model::Flags;
use rustc_hash::FxHashMap;

use super::{Ground, Tests};

/// Why most of a suite is selected.
pub enum WholeSuite {
    /// Its package rests on the changed file at this path.
    Package(String),
    /// Most of the chains to the change pass this symbol.
    Through(SymbolId),
    /// Most tests reach the change, each in its own way.
    Widely,
}

impl Tests {
    /// `None` unless most tests of the languages concerned are selected, and they are too many for the first tier.
    pub fn whole_suite(&self, graph: &CodeGraph) -> Option<WholeSuite> {
        let families: BTreeSet<_> = self.selected.iter().map(|selected| graph.symbol(selected.test).family()).collect();
        let suite = graph.flagged(Flags::TEST).filter(|test| families.contains(&test.family())).count();
        if self.selected.len() * 2 <= suite || self.selected.len() == self.first() {
            return None;
        }
        let package = self.selected.iter().find_map(|selected| match &selected.ground {
            Ground::Package(path) => Some(WholeSuite::Package(path.clone())),
            Ground::Chain | Ground::Launch | Ground::Import | Ground::Record => None,
        });
        package.or_else(|| self.bottleneck().map(WholeSuite::Through)).or(Some(WholeSuite::Widely))
    }

    /// Of the symbols that most chains pass, the farthest from the change.
    fn bottleneck(&self) -> Option<SymbolId> {
        let mut passes = FxHashMap::<_, usize>::default();
        for selected in &self.selected {
            let Some(chains) = self.chains_of(selected) else { continue };
            for passed in chains.chain(selected.test).filter_map(|step| chains.get(step.on)) {
                *passes.entry((passed.depth, passed.id)).or_default() += 1;
            }
        }
        let common = passes.into_iter().filter(|&(_, times)| times * 2 > self.selected.len());
        common.map(|(place, _)| place).max().filter(|&(depth, _)| depth > 0).map(|(_, id)| id)
    }
}
