//! Symbols by their name, or by what they are for.

use std::collections::HashSet;

use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_model::{Flags, SymbolKind};
use lodemap_relevance::Role;
use serde::Serialize;

use super::names::{Names, folded};
use crate::Result;
use crate::symbols::{segments, typed_segments};
use crate::target::{Target, named, similarity};

/// Nearly everything shares a word with some queries, and only the best of it is a find.
const MAX_BY_PURPOSE: usize = 100;

/// Why a symbol was found, from the best reason.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Match {
    Exact,
    /// The name in another letter case, or with its words joined otherwise.
    Spelling,
    /// The name holds the query.
    Part,
    Typo,
    /// Its name, documentation and code have the query's words.
    Purpose,
}

/// The best first.
pub fn symbols<'g>(map: &'g Map, query: &str, scope: &Target) -> Result<Vec<(Match, SymbolRef<'g>)>> {
    let graph = map.graph();
    let name = query.trim_matches(['`', '"', '\'']).trim_end_matches("()");
    let (exact, names) = rayon::in_place_scope(|scope| {
        // The words are needed too: for what a name is for, or to tell that no unread file has it.
        scope.spawn(|_| _ = map.text());
        (named(map, name), graph.derived(|| Names::of(graph)))
    });
    let mut found: Vec<_> = exact.into_iter().map(|symbol| (exactness(name, symbol), symbol)).collect();
    found.extend(by_name(graph, name, |wanted| names.holding(wanted)));
    found.retain(|&(_, symbol)| scope.holds(symbol));
    if found.iter().any(|&(reason, _)| reason < Match::Typo) {
        found.retain(|&(reason, _)| reason < Match::Typo);
    } else {
        let alike = by_name(graph, name, |wanted| names.like(wanted));
        found.extend(alike.into_iter().filter(|&(_, symbol)| scope.holds(symbol)));
    }
    found.sort_by_cached_key(|&(reason, symbol)| standing(reason, symbol));
    if found.first().is_none_or(|&(reason, _)| reason > Match::Spelling) || query.contains(' ') {
        let ranked = lodemap_relevance::search(map, query)?.into_iter();
        let ranked = ranked.map(|(id, _)| graph.symbol(id)).filter(|&symbol| scope.holds(symbol));
        found.extend(ranked.take(MAX_BY_PURPOSE).map(|symbol| (Match::Purpose, symbol)));
    }
    let mut seen = HashSet::new();
    found.retain(|(_, symbol)| seen.insert(symbol.id));
    Ok(found)
}

fn exactness(query: &str, symbol: SymbolRef) -> Match {
    if typed_segments(query).last() == Some(&symbol.name()) { Match::Exact } else { Match::Spelling }
}

/// Those of the symbols that `look_up` gives for the last part of the query whose ids hold its other parts.
fn by_name<'g>(
    graph: &'g CodeGraph,
    query: &str,
    look_up: impl Fn(&str) -> Vec<SymbolId>,
) -> Vec<(Match, SymbolRef<'g>)> {
    let parts: Vec<String> = typed_segments(query).into_iter().map(folded).collect();
    let Some((wanted, owners)) = parts.split_last().filter(|(wanted, _)| !wanted.is_empty()) else { return Vec::new() };
    let judge = |symbol: SymbolRef<'g>| {
        let reason = match folded(symbol.name()) {
            name if name == *wanted => exactness(query, symbol),
            name if name.contains(wanted) => Match::Part,
            _ => Match::Typo,
        };
        let is_owner = |owner: &String| folded(&symbol.to_string()).contains(owner);
        let is_like_owner =
            |owner: &String| segments(symbol.qualified()).iter().any(|own| similarity(owner, own).is_some());
        match reason {
            _ if owners.is_empty() => Some((reason, symbol)),
            _ if owners.iter().all(is_owner) => Some((reason.max(Match::Part), symbol)),
            _ => owners.iter().all(is_like_owner).then_some((Match::Typo, symbol)),
        }
    };
    look_up(wanted).into_iter().filter_map(|id| judge(graph.symbol(id))).collect()
}

/// Fields and a function's own come after the definitions of their name in any spelling, and tests after the product.
fn standing(reason: Match, symbol: SymbolRef) -> impl Ord + use<> {
    let is_minor = matches!(symbol.kind, SymbolKind::Field | SymbolKind::Variant | SymbolKind::File)
        || symbol.ancestors().any(|around| around.kind.is_function());
    let is_aside = Role::of(symbol) != Role::Product;
    let is_private = !symbol.flags.has(Flags::PUBLIC);
    let part_of_test = is_aside && reason > Match::Spelling;
    (reason.max(Match::Spelling), part_of_test, is_minor, reason, is_aside, is_private, symbol.name().len(), symbol.id)
}
