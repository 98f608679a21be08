//! A URL as a target.

use std::cmp::Reverse;

use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::Flags;
use lodemap_wiring::{Address, RouteName};

use super::likeness::{MAX_NEAREST, similarity};

/// The routes that a URL or a pattern means, with or without a method before it.
pub(super) fn routes_at<'g>(graph: &'g CodeGraph, typed: &str) -> Vec<SymbolRef<'g>> {
    let routes = graph.routes().map(|route| (route, RouteName::of(route.name())));
    Address::typed(typed).map(|address| address.best(routes)).unwrap_or_default()
}

/// A URL without a method is read as a browser would: this takes its one route for `GET` out of the others.
pub(super) fn take_get<'g>(routes: &mut Vec<SymbolRef<'g>>) -> Option<SymbolRef<'g>> {
    let method = |route: &SymbolRef<'g>| RouteName::of(route.name()).method;
    let gets: Vec<_> = (0..routes.len()).filter(|&at| method(&routes[at]) == Some("GET")).collect();
    if let [only] = gets[..] { Some(routes.remove(only)) } else { None }
}

/// For a URL that no route answers, those that have most of its words and are nearest its length.
pub(super) fn nearest<'g>(graph: &'g CodeGraph, typed: &str) -> Vec<SymbolRef<'g>> {
    if Address::typed(typed).is_none() {
        return Vec::new();
    }
    let words: Vec<_> = typed.split('/').skip(1).filter(|word| !word.is_empty()).collect();
    let likeness = |route: &SymbolRef| {
        let own: Vec<_> = route.name().split('/').skip(1).filter(|word| !word.is_empty()).collect();
        let shared = own.iter().filter(|own| words.iter().any(|word| similarity(word, own).is_some())).count();
        (Reverse(shared), own.len().abs_diff(words.len()))
    };
    let in_product = graph.routes().filter(|route| !route.flags.has(Flags::TEST_CODE));
    let mut routes: Vec<_> = in_product.map(|route| (likeness(&route), route)).collect();
    routes.retain(|((Reverse(shared), _), _)| *shared > 0);
    routes.sort_by_key(|(likeness, _)| *likeness);
    routes.into_iter().take(MAX_NEAREST).map(|(_, route)| route).collect()
}
