//! What the map and the other records have to say about a piece of work.

use std::collections::BTreeSet;

use lodemap_analysis::selection::Tests;
use lodemap_analysis::symbols::function_around;
use lodemap_graph::{Route, Seed, SymbolId, SymbolRef};
use lodemap_ledger::contract::Contract;
use lodemap_ledger::work::Work;
use lodemap_model::{EdgeKind, Flags};
use lodemap_store::View;

use crate::{Checkout, Result, contracts};

pub mod alike;
pub mod effects;
pub mod grades;
pub mod overlap;
pub mod scope;

/// What has become of the contract that binds the work.
pub fn in_force(view: &View<'_>, work: &Work) -> Result<Option<Contract>, lodemap_store::Error> {
    work.contract.as_ref().map_or(Ok(None), |bound| contracts::successor(view, &bound.id))
}

/// The direct dependents of a scope that lie outside it, and likewise the tests that reach it.
pub fn left_out(checkout: &Checkout<'_>, scope: &[String]) -> Result<(Vec<SymbolId>, Vec<SymbolId>)> {
    let Ok(graph) = checkout.graph() else { return Ok(Default::default()) };
    let inside: BTreeSet<SymbolId> = checkout.covered(scope).into_iter().collect();
    let direct = inside.iter().flat_map(|&id| graph.dependents(id));
    let direct = direct.filter(|it| {
        matches!(it.route, Route::Edge | Route::Dispatch | Route::Name) && it.edge.kind != EdgeKind::Imports
    });
    let mut dependents: Vec<_> = direct.map(|it| (it.confidence(), it.edge.from)).collect();
    dependents.sort();
    let mut seen = inside.clone();
    let is_outside = |symbol: SymbolRef<'_>| function_around(symbol).is_none_or(|around| !inside.contains(&around.id));
    dependents.retain(|&(_, id)| {
        seen.insert(id) && is_outside(graph.symbol(id)) && !graph.symbol(id).flags.has(Flags::TEST_CODE)
    });
    let seeds: Vec<_> = inside.iter().map(|&id| Seed::whole(id)).collect();
    let tests = Tests::reaching(checkout.snapshot()?, &seeds)?.ranked.into_iter().filter(|id| !inside.contains(id));
    Ok((dependents.into_iter().map(|(_, id)| id).collect(), tests.collect()))
}
