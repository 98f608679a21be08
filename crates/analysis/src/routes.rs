//! An application's routes, and what answers each.

use lodemap_graph::{CodeGraph, Edge, Impact, Reached, SymbolRef};
use lodemap_model::{EdgeKind, Flags, SymbolKind, Via};
use lodemap_wiring::RouteName;
use serde::Serialize;

use crate::Brief;
use crate::target::Target;

#[derive(Clone, Serialize)]
pub struct Route {
    pub id: String,
    /// `None` for any.
    pub method: Option<String>,
    pub pattern: String,
    /// All of the pattern could be worked out.
    pub is_whole: bool,
    /// `None` for a library's. For a closure, the symbol around it.
    pub handler: Option<Brief>,
    /// The handler is a closure.
    pub is_inline: bool,
    /// Where it is declared.
    pub path: String,
    pub line: u32,
}

impl Route {
    pub fn of(graph: &CodeGraph, route: SymbolRef<'_>) -> Route {
        let name = RouteName::of(route.name());
        let handler = handler(graph, route);
        Route {
            id: route.to_string(),
            method: name.method.map(str::to_owned),
            pattern: name.pattern.to_owned(),
            is_whole: name.is_whole(),
            handler: handler.map(|edge| graph.symbol(edge.to).into()),
            is_inline: handler.is_some_and(|edge| edge.kind != EdgeKind::Calls),
            path: route.path().to_owned(),
            line: route.line,
        }
    }

    pub fn name(&self) -> RouteName<'_> {
        RouteName { method: self.method.as_deref(), pattern: &self.pattern }
    }
}

pub fn handler(graph: &CodeGraph, route: SymbolRef<'_>) -> Option<Edge> {
    graph.outgoing(route.id).find(|edge| edge.via == Via::Handler)
}

/// A route's function, unless it is answered by a closure, which is no symbol.
pub fn named_handler<'g>(graph: &'g CodeGraph, symbol: SymbolRef<'_>) -> Option<SymbolRef<'g>> {
    let edge =
        handler(graph, symbol).filter(|edge| symbol.kind == SymbolKind::Route && edge.kind == EdgeKind::Calls)?;
    Some(graph.symbol(edge.to))
}

/// A route lies where its handler does too.
pub fn lies_in(graph: &CodeGraph, symbol: SymbolRef<'_>, scope: &Target) -> bool {
    scope.holds(symbol) || handler(graph, symbol).is_some_and(|edge| scope.holds(graph.symbol(edge.to)))
}

/// The product's routes that run what is changed, the nearest first.
pub fn running(graph: &CodeGraph, impact: &Impact) -> Vec<Reached> {
    let runs_it = |reached: &&Reached| {
        let symbol = graph.symbol(reached.id);
        symbol.kind == SymbolKind::Route && !symbol.flags.has(Flags::TEST_CODE) && !reached.is_remote()
    };
    impact.reached().iter().filter(runs_it).copied().collect()
}

/// Those that are declared or answered in a scope, by pattern. Those of tests count only in a scope that has no others.
pub fn within<'g>(graph: &'g CodeGraph, scope: &Target) -> Vec<SymbolRef<'g>> {
    let mut routes: Vec<_> = graph.routes().filter(|&route| lies_in(graph, route, scope)).collect();
    if routes.iter().any(|route| !route.flags.has(Flags::TEST_CODE)) {
        routes.retain(|route| !route.flags.has(Flags::TEST_CODE));
    }
    routes.sort_by_key(|route| {
        let name = RouteName::of(route.name());
        (!name.is_whole(), name.pattern, name.method)
    });
    routes
}
