//! One request's story: who asks, what guards the route, what answers it, and which tables that comes to.

use std::collections::{BTreeSet, HashSet, VecDeque};

use lodemap_graph::{CodeGraph, Edge, Seed, SymbolId, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind, Via};

use crate::routes;
use crate::target::{Target, covered};

/// How many calls are followed from a handler, or from a client down to its requests.
const MAX_DEPTH: usize = 4;
/// What so many symbols use is a utility, and no part of any one story.
const UTILITY_USERS: usize = 25;

pub struct Flow {
    /// The requests of the product.
    pub clients: Vec<Edge>,
    pub tests: usize,
    /// The outermost are not known from the others.
    pub guards: Vec<SymbolId>,
    /// What the handler calls, each before what it calls itself.
    pub steps: Vec<Call>,
    /// Each with the first symbol that uses it.
    pub tables: Vec<(SymbolId, SymbolId)>,
}

#[derive(Clone, Copy)]
pub struct Call {
    /// From 1.
    pub depth: usize,
    pub callee: SymbolId,
    /// The first of its callers.
    pub caller: SymbolId,
    /// The call names a declaration, of which the callee is the one implementation.
    pub is_indirect: bool,
}

/// The routes whose stories a symbol is part of, the nearest first: itself, those that it requests, or those that run it.
pub fn routes_through<'g>(graph: &'g CodeGraph, symbol: SymbolRef<'g>) -> Vec<SymbolRef<'g>> {
    let starts = covered(graph, &Target::Symbol(symbol));
    let is_route = |symbol: &SymbolRef| symbol.kind == SymbolKind::Route;
    let requested = callees(graph, &starts).into_iter().map(|call| graph.symbol(call.callee));
    let requested: Vec<_> = [symbol].into_iter().chain(requested).filter(is_route).collect();
    if !requested.is_empty() {
        return if is_route(&symbol) { vec![symbol] } else { requested };
    }
    let impact = graph.impact(&starts.into_iter().map(Seed::whole).collect::<Vec<_>>());
    routes::running(graph, &impact).into_iter().map(|reached| graph.symbol(reached.id)).collect()
}

impl Flow {
    pub fn of(graph: &CodeGraph, route: SymbolRef<'_>) -> Flow {
        let mut requests: Vec<_> = graph.incoming(route.id).filter(|edge| edge.via == Via::Request).collect();
        requests.sort_by_key(|edge| (edge.confidence, edge.from, edge.line));
        requests.dedup_by_key(|edge| edge.from);
        let (tests, clients): (Vec<_>, _) =
            requests.into_iter().partition(|edge| graph.symbol(edge.from).flags.has(Flags::TEST_CODE));
        let guards: BTreeSet<_> =
            graph.outgoing(route.id).filter(|edge| edge.via == Via::Guard).map(|edge| edge.to).collect();

        let named = routes::named_handler(graph, route);
        let starts = named.map_or(vec![route.id], |handler| covered(graph, &Target::Symbol(handler)));
        let mut called = callees(graph, &starts);
        called.retain(|call| !guards.contains(&call.callee));
        let mut steps = Vec::new();
        let mut pending: Vec<_> = called.iter().rev().filter(|call| call.depth == 1).collect();
        while let Some(&step) = pending.pop() {
            steps.push(step);
            pending.extend(called.iter().rev().filter(|call| call.caller == step.callee));
        }

        let used = starts.iter().chain(steps.iter().map(|step| &step.callee)).flat_map(|&id| graph.outgoing(id));
        let types = used.filter(|edge| edge.confidence.is_asserted()).flat_map(|edge| {
            [Some(edge.to), graph.type_of_member(edge.to)].into_iter().flatten().map(move |id| (id, edge.from))
        });
        let mut seen = HashSet::new();
        let tables = types.filter(|&(id, _)| graph.symbol(id).flags.has(Flags::TABLE) && seen.insert(id)).collect();
        steps.retain(|step| !graph.symbol(step.callee).kind.is_type());
        Flow { clients, tests: tests.len(), guards: Vec::from_iter(guards), steps, tables }
    }
}

/// What some symbols call, nearest first and in the order of their lines.
fn callees(graph: &CodeGraph, starts: &[SymbolId]) -> Vec<Call> {
    let mut seen: HashSet<_> = starts.iter().copied().collect();
    let mut pending: VecDeque<_> = starts.iter().map(|&id| (0, id)).collect();
    let mut found = Vec::new();
    while let Some((depth, caller)) = pending.pop_front() {
        let is_call =
            |edge: &Edge| edge.kind == EdgeKind::Calls && edge.confidence.is_asserted() && edge.via != Via::Guard;
        let mut calls: Vec<_> = graph.outgoing(caller).filter(is_call).collect();
        calls.sort_by_key(|edge| (edge.line, edge.to));
        for edge in calls {
            let callee = implemented(graph, edge.to);
            let is_route = graph.symbol(callee).kind == SymbolKind::Route;
            if (is_route || graph.fan_in(callee) < UTILITY_USERS) && seen.insert(callee) {
                found.push(Call { depth: depth + 1, callee, caller, is_indirect: callee != edge.to });
                pending.extend((depth + 1 < MAX_DEPTH && !is_route).then_some((depth + 1, callee)));
            }
        }
    }
    found
}

/// The one implementation that the product has of a declared method, or else the method itself.
fn implemented(graph: &CodeGraph, method: SymbolId) -> SymbolId {
    if !graph.symbol(method).flags.has(Flags::DECLARATION) {
        return method;
    }
    let mut below = graph.below(method);
    below.retain(|&id| !graph.symbol(id).flags.has(Flags::TEST_CODE));
    if let [only] = below[..] { only } else { method }
}
