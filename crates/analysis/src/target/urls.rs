//! A URL as a target.

use lodemap_frameworks::{Address, RouteName};
use lodemap_graph::{CodeGraph, SymbolRef};

/// The routes that a URL or a pattern means, with or without a method before it.
pub(super) fn routes_at<'g>(graph: &'g CodeGraph, typed: &str) -> Vec<SymbolRef<'g>> {
    let routes = graph.routes().map(|route| (route, RouteName::of(route.name())));
    Address::typed(typed).map(|address| address.best(routes)).unwrap_or_default()
}
