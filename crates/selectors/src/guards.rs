//! The guards that tell one route from another.

use std::collections::BTreeSet;

use lodemap_analysis::routes::named_handler;
use lodemap_analysis::symbols::short;
use lodemap_graph::{CodeGraph, Edge, SymbolId, SymbolRef};
use lodemap_model::{EdgeKind, Flags, Language, OutsideKind, OutsideUses, Via};

use crate::Scene;
use crate::named::library_guards;
use crate::pattern::parts_of;

/// What so great a share of the routes has is the application's own, and tells nothing of one.
const COMMON_PERCENT: usize = 90;

pub struct Guards<'s, 'g> {
    scene: &'s Scene<'g>,
    common: BTreeSet<&'s str>,
}

impl<'s, 'g> Guards<'s, 'g> {
    pub fn of(scene: &'s Scene<'g>) -> Guards<'s, 'g> {
        let graph = scene.graph;
        Guards { scene, common: common(scene, |route| guards(graph, route)) }
    }

    pub fn has_common(&self) -> bool {
        !self.common.is_empty()
    }

    /// By name, with its handler's decorators, and without what nearly all routes have.
    pub fn own(&self, route: SymbolRef<'_>) -> lodemap_analysis::Result<Vec<&'s str>> {
        let (graph, outside) = (self.scene.graph, self.scene.outside()?);
        let mut names = guards(graph, route);
        names.extend(decorators(graph, outside, route));
        // An annotation's constant, such as a media type, is among what it is given.
        names.retain(|name| name.contains(char::is_lowercase));
        Ok(Vec::from_iter(&names - &self.common))
    }
}

/// The guards of the workspace that nearly all routes have.
pub(crate) fn common_guards(scene: &Scene<'_>) -> BTreeSet<SymbolId> {
    common(scene, |route| own_guards(scene.graph, route).collect())
}

/// A route whose mount is not known shows none of the application's guards, and is not counted.
fn common<'g, T: Copy + Ord>(scene: &Scene<'g>, of_route: impl Fn(SymbolRef<'g>) -> BTreeSet<T>) -> BTreeSet<T> {
    let is_counted =
        |route: &SymbolRef<'_>| !route.flags.has(Flags::TEST_CODE) && !scene.steps().unmounted.contains(&route.id);
    let routes: Vec<_> = scene.graph.routes().filter(is_counted).collect();
    let mut all: Vec<_> = routes.iter().copied().flat_map(of_route).collect();
    all.sort_unstable();
    let is_common = |same: &&[T]| same.len() > 1 && 100 * same.len() > COMMON_PERCENT * routes.len();
    all.chunk_by(|a, b| a == b).filter(is_common).map(|same| same[0]).collect()
}

fn own_guards(graph: &CodeGraph, route: SymbolRef<'_>) -> impl Iterator<Item = SymbolId> {
    graph.outgoing(route.id).filter(|edge| edge.via == Via::Guard).map(|edge| edge.to)
}

fn guards<'g>(graph: &'g CodeGraph, route: SymbolRef<'_>) -> BTreeSet<&'g str> {
    let own = own_guards(graph, route).map(|guard| short(graph.symbol(guard)));
    let library = library_guards(graph, route.file).filter(|guard| guard.from == route.key);
    own.chain(library.map(|guard| last_part(guard.name))).collect()
}

/// Those of a route's handler that run for it, but for the ones that declare routes.
fn decorators<'a>(graph: &'a CodeGraph, outside: &'a [OutsideUses], route: SymbolRef<'_>) -> Vec<&'a str> {
    // An attribute of C# wraps nothing, and those that guard are among the route's own.
    let handler = named_handler(graph, route).filter(|handler| handler.language() != Some(Language::CSharp));
    let Some(function) = handler else { return Vec::new() };
    let file = graph.file(function.file);
    let serving = file.links.routing.servings.iter().find(|serving| serving.route == route.key);
    let first = serving
        .and_then(|serving| serving.stretches.iter().find(|stretch| stretch.is_handler))
        .map_or(0, |stretch| stretch.first_line);
    let routes = &file.outline.symbols[file.outline.written().len()..];
    let is_guarding =
        |line: u32| (first..function.line).contains(&line) && routes.iter().all(|route| route.line != line);

    let is_decorator =
        |edge: &Edge| edge.via == Via::Decorator || edge.kind == EdgeKind::Calls && edge.line < function.line;
    let own = graph.outgoing(function.id).filter(|edge| is_decorator(edge) && is_guarding(edge.line));
    let library = outside[function.file.index()]
        .held_by(function.key)
        .filter(|used| used.kind == OutsideKind::Decorator && is_guarding(used.line));
    own.map(|edge| short(graph.symbol(edge.to))).chain(library.map(|used| last_part(used.name))).collect()
}

fn last_part(name: &str) -> &str {
    let name = name.trim_start_matches(OutsideUses::UNKNOWN);
    parts_of(name).last().unwrap_or(name).trim_end_matches(OutsideUses::RESULT)
}
