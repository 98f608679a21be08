//! What the map and the other records have to say about a piece of work.

pub mod alike;
mod content;
pub mod diff;
pub mod effects;
pub mod efforts;
pub mod footprint;
pub mod grades;
pub mod handoffs;
pub mod overlap;
pub mod packet;
pub mod playbooks;
pub mod queue;
pub mod scope;
pub mod since;
mod wording;

use std::collections::BTreeSet;

use lodemap_analysis::selection::Tests;
use lodemap_analysis::symbols::function_around;
use lodemap_graph::{CodeGraph, Dependence, Route, Seed, SymbolId, SymbolRef};
use lodemap_ledger::contract::Contract;
use lodemap_ledger::work::Work;
use lodemap_model::{EdgeKind, Flags};
use lodemap_store::{Error as StoreError, View};

use crate::{Checkout, Result, contracts};

/// What lies outside a scope, and may have to follow an edit in it.
#[derive(Default)]
pub struct LeftOut {
    /// The direct ones that are no test code, the surest first.
    pub dependents: Vec<SymbolId>,
    pub tests: Vec<SymbolId>,
}

/// What has become of the contract that binds the work.
pub fn in_force(view: &View<'_>, work: &Work) -> Result<Option<Contract>, StoreError> {
    work.contract.as_ref().map_or(Ok(None), |bound| contracts::successor(view, &bound.id))
}

pub fn left_out(checkout: &Checkout<'_>, scope: &[String]) -> Result<LeftOut> {
    let Ok(graph) = checkout.graph() else { return Ok(LeftOut::default()) };
    let inside: BTreeSet<SymbolId> = checkout.covered(scope).into_iter().collect();
    let dependents = dependents_outside(graph, &inside);

    let seeds: Vec<_> = inside.iter().map(|&id| Seed::whole(id)).collect();
    let mut tests = Tests::reaching(checkout.snapshot()?, &seeds, checkout.recorded()?)?.ranked();
    tests.retain(|id| !inside.contains(id));
    Ok(LeftOut { dependents, tests })
}

fn dependents_outside(graph: &CodeGraph, inside: &BTreeSet<SymbolId>) -> Vec<SymbolId> {
    let is_direct = |dependence: &Dependence| {
        matches!(dependence.route, Route::Edge | Route::Dispatch | Route::Name)
            && dependence.edge.kind != EdgeKind::Imports
    };
    let direct = inside.iter().flat_map(|&id| graph.dependents(id)).filter(is_direct);
    let mut by_confidence: Vec<_> = direct.map(|dependence| (dependence.confidence(), dependence.edge.from)).collect();
    by_confidence.sort();

    let is_outside = |symbol: SymbolRef<'_>| function_around(symbol).is_none_or(|around| !inside.contains(&around.id));
    let mut seen = inside.clone();
    let distinct = by_confidence.into_iter().map(|(_, id)| id).filter(|&id| seen.insert(id));
    distinct.filter(|&id| is_outside(graph.symbol(id)) && !graph.symbol(id).flags.has(Flags::TEST_CODE)).collect()
}
