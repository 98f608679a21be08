//! Which symbols stand on each side of another in the graph, and how surely.

use std::collections::{BTreeMap, HashSet};

use lodemap_graph::{CodeGraph, Edge, MAX_POSSIBLE_TARGETS, SymbolId, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind, Via};
use lodemap_relevance::Role;
use serde::Serialize;

use crate::symbols::{holds, segments};
use crate::target::Target;

/// How many calls away from a symbol its tests are looked for. `impact` goes all the way.
const TEST_DISTANCE: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Callers,
    Callees,
    Implementations,
    References,
}

/// In the order in which they are listed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Relation {
    Direct,
    /// Syntax or the test runner makes the call.
    Implicit,
    /// The edge ends at a declaration that the symbol overrides, or at another of its subtypes.
    Indirect,
    /// The symbol is passed or stored, so whatever receives it may call it.
    Value,
    /// It extends, implements or overrides the symbol.
    Subtype,
    Import,
    Possible,
}

/// One symbol on a side, with the edges that put it there, by line.
pub struct Neighbour {
    pub symbol: SymbolId,
    pub relation: Relation,
    pub edges: Vec<Edge>,
}

impl Side {
    pub fn as_str(self) -> &'static str {
        match self {
            Side::Callers => "callers",
            Side::Callees => "callees",
            Side::Implementations => "implementations",
            Side::References => "references",
        }
    }

    pub fn of(self, graph: &CodeGraph, symbol: SymbolRef) -> Vec<Neighbour> {
        match self {
            Side::Callers => group(graph, users(graph, symbol, call_relation), |edge| edge.from),
            Side::References => group(graph, users(graph, symbol, use_relation), |edge| edge.from),
            Side::Implementations => group(graph, implementations(graph, symbol.id), |edge| edge.from),
            Side::Callees => {
                let mut callees = group(graph, callees(graph, symbol), |edge| edge.to);
                callees.sort_by_key(|callee| (callee.relation, callee.edges[0].line));
                let mut seen = HashSet::new();
                callees.retain(|callee| seen.insert(callee.symbol));
                callees
            }
        }
    }
}

/// The declarations that a method overrides, or the bases and traits of a type.
pub fn bases(graph: &CodeGraph, symbol: SymbolId) -> Vec<SymbolId> {
    let mut bases: Vec<SymbolId> = graph.outgoing(symbol).filter(is_heritage).map(|edge| edge.to).collect();
    bases.sort_unstable();
    bases.dedup();
    bases
}

/// The tests that reach a symbol in a few asserted steps, and in no more than it takes to find `enough`.
///
/// The nearest come first, and among those the ones that are named after it.
pub fn tests(graph: &CodeGraph, symbol: SymbolRef, enough: usize) -> Vec<SymbolId> {
    let mut ring: Vec<SymbolId> = inside(graph, symbol).collect();
    let mut seen: HashSet<SymbolId> = ring.iter().copied().collect();
    let names: Vec<String> =
        segments(symbol.qualified()).iter().map(|name| name.to_lowercase().replace('_', "")).collect();
    let mut searched = HashSet::new();
    let mut tests = Vec::new();
    for _ in 0..TEST_DISTANCE {
        // Many overrides lead to one declaration, whose callers need to be read only once.
        let mut ends = Vec::new();
        while let Some(id) = ring.pop() {
            if searched.insert(id) {
                ends.push(id);
                ring.extend(graph.outgoing(id).filter(|edge| edge.kind == EdgeKind::Overrides).map(|edge| edge.to));
            }
        }
        let edges = ends.into_iter().flat_map(|id| graph.incoming(id)).filter(|edge| edge.confidence.is_asserted());
        ring = edges.filter(|edge| call_relation(edge).is_some()).map(|edge| edge.from).collect();
        ring.retain(|&id| seen.insert(id));
        let mut found: Vec<SymbolId> =
            ring.iter().copied().filter(|&id| graph.symbol(id).flags.has(Flags::TEST)).collect();
        found.sort_by_cached_key(|&id| {
            let test = graph.symbol(id).to_string().to_lowercase().replace('_', "");
            (names.iter().filter(|name| !test.contains(*name)).count(), id)
        });
        tests.extend(found);
        if tests.len() >= enough {
            break;
        }
    }
    tests
}

/// How many of the calls in a symbol have too many namesakes to list.
pub fn unlisted_calls(graph: &CodeGraph, symbol: SymbolRef) -> usize {
    let scope = Target::Symbol(symbol);
    let sites =
        graph.open_sites_in(symbol.file).filter(|site| site.kind.is_call() && scope.holds(graph.symbol(site.from)));
    sites.filter(|&site| graph.candidates(site).nth(MAX_POSSIBLE_TARGETS).is_some()).count()
}

/// The symbol and all in its text.
fn inside<'g>(graph: &'g CodeGraph, symbol: SymbolRef<'g>) -> impl Iterator<Item = SymbolId> {
    graph.symbols_in(symbol.file).filter(move |&inner| holds(symbol, inner)).map(|inner| inner.id)
}

/// The edges into a symbol. A file or module stands for all that is in it, seen from outside.
fn users(graph: &CodeGraph, symbol: SymbolRef, relation: fn(&Edge) -> Option<Relation>) -> Vec<(Relation, Edge)> {
    let is_container = matches!(symbol.kind, SymbolKind::File | SymbolKind::Module);
    let ends: Vec<SymbolId> = if is_container { inside(graph, symbol).collect() } else { vec![symbol.id] };
    let edges = ends.iter().flat_map(|&end| graph.incoming(end).chain(graph.possible_incoming(end)));
    let edges = edges.filter(|edge| !is_container || ends.binary_search(&edge.from).is_err());
    let mut found: Vec<_> = edges.filter_map(|edge| Some((relation(&edge)?, edge))).collect();
    let dispatched = overridden(graph, symbol.id).into_iter().flat_map(|declared| graph.incoming(declared));
    let dispatched = dispatched.filter(|edge| edge.from != symbol.id && edge.confidence.is_asserted());
    found.extend(dispatched.filter(|edge| call_relation(edge).is_some()).map(|edge| (Relation::Indirect, edge)));
    found
}

fn callees(graph: &CodeGraph, symbol: SymbolRef) -> Vec<(Relation, Edge)> {
    let starts: Vec<SymbolId> = inside(graph, symbol).collect();
    let sites =
        graph.open_sites_in(symbol.file).filter(|site| site.kind.is_call() && starts.binary_search(&site.from).is_ok());
    let sites = sites.filter(|&site| graph.candidates(site).nth(MAX_POSSIBLE_TARGETS).is_none());
    let possible = sites.flat_map(|site| graph.candidates(site).map(move |candidate| site.edge_to(candidate.id)));
    let edges = starts.iter().flat_map(|&start| graph.outgoing(start)).chain(possible);
    let related = edges.filter_map(|edge| Some((call_relation(&edge)?, edge)));
    related.filter(|(_, edge)| edge.via != Via::Value || graph.symbol(edge.to).kind.is_function()).collect()
}

fn implementations(graph: &CodeGraph, symbol: SymbolId) -> Vec<(Relation, Edge)> {
    let edges = closure(symbol, |id| graph.incoming(id).filter(is_heritage).map(|edge| (edge.from, edge)).collect());
    edges
        .into_iter()
        .map(|edge| (if edge.to == symbol { Relation::Direct } else { Relation::Indirect }, edge))
        .collect()
}

/// All that a method overrides, at any remove.
pub(crate) fn overridden(graph: &CodeGraph, method: SymbolId) -> Vec<SymbolId> {
    let overrides = |id| graph.outgoing(id).filter(|edge| edge.kind == EdgeKind::Overrides).map(|edge| (edge.to, edge));
    closure(method, |id| overrides(id).collect()).iter().map(|edge| edge.to).collect()
}

/// The edge by which each symbol is first reached from `start`.
fn closure(start: SymbolId, steps: impl Fn(SymbolId) -> Vec<(SymbolId, Edge)>) -> Vec<Edge> {
    let mut seen = HashSet::new();
    let mut reached = steps(start);
    reached.retain(|&(id, _)| id != start && seen.insert(id));
    let mut next = 0;
    while let Some(&(id, _)) = reached.get(next) {
        reached.extend(steps(id).into_iter().filter(|&(id, _)| id != start && seen.insert(id)));
        next += 1;
    }
    reached.into_iter().map(|(_, edge)| edge).collect()
}

fn is_heritage(edge: &Edge) -> bool {
    matches!(edge.kind, EdgeKind::Inherits | EdgeKind::Implements | EdgeKind::Overrides)
}

fn call_relation(edge: &Edge) -> Option<Relation> {
    let relation = match (edge.kind, edge.via) {
        (EdgeKind::Calls, _) => Relation::Direct,
        (EdgeKind::References, Via::Value | Via::Text) => Relation::Value,
        (EdgeKind::References, Via::Direct | Via::Type | Via::Callback) => return None,
        (EdgeKind::References, _) => Relation::Implicit,
        _ => return None,
    };
    Some(if edge.confidence.is_asserted() { relation } else { Relation::Possible })
}

fn use_relation(edge: &Edge) -> Option<Relation> {
    match edge.kind {
        _ if edge.kind == EdgeKind::Contains || edge.via == Via::Callback => None,
        _ if !edge.confidence.is_asserted() => Some(Relation::Possible),
        _ if is_heritage(edge) => Some(Relation::Subtype),
        EdgeKind::Imports => Some(Relation::Import),
        _ => Some(Relation::Direct),
    }
}

/// Gathers edges by the symbol at one end, the surest first and the product before its tests. A line counts once.
fn group(graph: &CodeGraph, mut edges: Vec<(Relation, Edge)>, end: fn(&Edge) -> SymbolId) -> Vec<Neighbour> {
    // To name a base is a plain use of it too, which says less.
    let subtypes = edges.iter().filter(|(relation, _)| *relation == Relation::Subtype);
    let headers: HashSet<_> = subtypes.map(|(_, edge)| (edge.from, edge.line)).collect();
    edges.retain(|(relation, edge)| *relation != Relation::Direct || !headers.contains(&(edge.from, edge.line)));
    edges.sort_by_key(|(relation, edge)| (*relation, edge.line, edge.confidence, edge.kind, edge.via, edge.to));
    let mut seen = HashSet::new();
    let mut groups = BTreeMap::<_, Vec<Edge>>::new();
    for (relation, edge) in edges.into_iter().filter(|(_, edge)| seen.insert((end(edge), edge.file, edge.line))) {
        let is_aside = Role::of(graph.symbol(end(&edge))) != Role::Product;
        groups.entry((relation, is_aside, end(&edge), edge.file)).or_default().push(edge);
    }
    groups.into_iter().map(|((relation, _, symbol, _), edges)| Neighbour { symbol, relation, edges }).collect()
}
