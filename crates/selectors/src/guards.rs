//! The guards that tell one route from another.

use std::collections::BTreeSet;

use lodemap_analysis::symbols::short;
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::{Flags, OutsideUses, Via};

use crate::named::library_guards;
use crate::pattern::parts_of;

/// What so great a share of the routes has is the application's own, and tells nothing of one.
const COMMON_PERCENT: usize = 90;

pub struct Guards<'g> {
    graph: &'g CodeGraph,
    common: BTreeSet<&'g str>,
}

impl<'g> Guards<'g> {
    pub fn of(graph: &'g CodeGraph) -> Guards<'g> {
        let routes: Vec<_> = graph.routes().filter(|route| !route.flags.has(Flags::TEST_CODE)).collect();
        let mut all: Vec<_> = routes.iter().flat_map(|&route| names(graph, route)).collect();
        all.sort_unstable();
        let common = all.chunk_by(|a, b| a == b).filter(|same| 100 * same.len() > COMMON_PERCENT * routes.len());
        Guards { graph, common: common.map(|same| same[0]).collect() }
    }

    /// By name, without those that nearly all routes have.
    pub fn own(&self, route: SymbolRef<'_>) -> Vec<&'g str> {
        Vec::from_iter(&names(self.graph, route) - &self.common)
    }
}

fn names<'g>(graph: &'g CodeGraph, route: SymbolRef<'_>) -> BTreeSet<&'g str> {
    let own = graph.outgoing(route.id).filter(|edge| edge.via == Via::Guard).map(|edge| short(graph.symbol(edge.to)));
    let library = library_guards(graph, route.file).filter(|guard| guard.from == route.key);
    let library = library.filter_map(|guard| parts_of(guard.name).last());
    own.chain(library.map(|name| name.trim_end_matches(OutsideUses::RESULT))).collect()
}
