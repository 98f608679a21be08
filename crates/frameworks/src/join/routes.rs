//! From routers, their mounts and their endpoints to routes with whole patterns.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Mapped, Settings};
use crate::RouteName;
use crate::pattern::UNKNOWN;
use crate::wire::{Code, Covers, Guard, HOLE, Mount, Node, Spot, Wired};

/// A router is listed under no more prefixes than this, which also ends a cycle of mounts.
const MAX_PLACES: usize = 32;
const MAX_NESTING: usize = 32;

pub(super) struct Declared {
    pub(super) at: Spot,
    /// As [`RouteName`] has it.
    pub(super) name: String,
    pub(super) handler: Option<Code>,
    /// The outermost first.
    pub(super) guards: Vec<Code>,
    /// What code calls it to build its URL, with its namespaces before colons.
    pub(super) label: Option<String>,
    standing: Standing,
    origin: Node,
    is_told: bool,
}

/// How sure it is that a pattern is whole.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
enum Standing {
    #[default]
    Partial,
    Assumed,
    Whole,
}

/// A wire's file, and its place in the order in which that file's code runs.
type Turn = (usize, usize);

/// Where a router is mounted, from the root down.
#[derive(Clone, Default, PartialEq)]
struct Place {
    prefix: String,
    /// Each with the start of the whole paths that it runs for.
    guards: Vec<(String, Code)>,
    /// The paths that get only the outer prefix, and that prefix.
    bypass: Option<(Vec<String>, String)>,
    namespace: String,
    standing: Standing,
}

#[derive(Default)]
struct Routers<'w> {
    mounts: FxHashMap<Node, Vec<(Turn, &'w Mount)>>,
    guards: FxHashMap<Node, Vec<(Turn, &'w Guard)>>,
    roots: FxHashMap<Node, Standing>,
    places: FxHashMap<Node, Vec<Place>>,
}

/// Sorted by file and line.
pub(super) fn all(files: &[Mapped<'_>], settings: &Settings<'_>) -> Vec<Declared> {
    let wires = || {
        (0..).zip(files).flat_map(|(file, mapped)| (0..).zip(mapped.wires).map(move |(at, wire)| ((file, at), wire)))
    };
    let mut routers = Routers::default();
    let mut mounted = FxHashSet::default();
    for (turn, wire) in wires() {
        match &wire.link {
            Wired::Mount(mount) if mount.parent != mount.child && mounted.insert(mount) => {
                routers.mounts.entry(mount.child).or_default().push((turn, mount));
            }
            Wired::Guard(guard) => routers.guards.entry(guard.router).or_default().push((turn, guard)),
            &Wired::Root { router, is_assumed } => {
                routers.roots.insert(router, if is_assumed { Standing::Assumed } else { Standing::Whole });
            }
            _ => {}
        }
    }
    let mut routes = Vec::new();
    for (turn, wire) in wires() {
        let Wired::Endpoint(endpoint) = &wire.link else { continue };
        for mut place in routers.places_of(endpoint.router, 0) {
            if let Some((_, outer)) = place.bypass.take_if(|(except, _)| except.contains(&endpoint.path)) {
                place.prefix = outer;
            }
            let place = routers.below(&place, endpoint.router, turn, &endpoint.path, &endpoint.guards);
            let pattern = spelt(&settings.fill(&place.prefix), place.standing);
            let guards = place.guards.iter().filter(|(start, _)| place.prefix.starts_with(start.as_str()));
            let mut seen = FxHashSet::default();
            routes.push(Declared {
                at: wire.at,
                standing: if pattern.contains(UNKNOWN) { Standing::Partial } else { place.standing },
                name: RouteName { method: endpoint.method.as_deref(), pattern: &pattern }.to_string(),
                handler: endpoint.handler,
                guards: guards.map(|&(_, code)| code).filter(|&code| seen.insert(code)).collect(),
                label: endpoint.name.as_ref().map(|name| format!("{}{name}", place.namespace)),
                origin: wire.origin,
                is_told: wire.is_told,
            });
        }
    }
    without_repeats(routes)
}

/// A function that registers routes gives them once by itself, and again for each caller that tells it where.
fn without_repeats(mut routes: Vec<Declared>) -> Vec<Declared> {
    let mut best = FxHashMap::<(Node, Option<Spot>), (Standing, bool)>::default();
    let rank = |route: &Declared| (route.standing, route.is_told && route.standing == Standing::Partial);
    for route in &routes {
        for key in [(route.origin, None), (route.origin, Some(route.at))] {
            best.entry(key).and_modify(|best| *best = rank(route).max(*best)).or_insert(rank(route));
        }
    }
    let has_text = |route: &Declared| !RouteName::of(&route.name).pattern.chars().all(|c| c == UNKNOWN || c == '/');
    routes.retain(|route| {
        let rivals = (route.origin, route.is_told.then_some(route.at));
        rank(route) == best[&rivals] && (route.standing > Standing::Partial || has_text(route))
    });
    // Of twins, the one that knows most of its handler and its guards stays.
    routes.sort_by_cached_key(|route| {
        (route.at.file, route.at.line, route.name.clone(), route.handler.is_none(), usize::MAX - route.guards.len())
    });
    routes.dedup_by(|later, first| {
        (later.at.file, later.at.line, &later.name) == (first.at.file, first.at.line, &first.name)
            && later.handler.is_none_or(|handler| Some(handler) == first.handler)
    });
    routes
}

fn spelt(path: &str, standing: Standing) -> String {
    let path = path.strip_prefix('/').filter(|rest| rest.starts_with(HOLE)).unwrap_or(path);
    let start = if standing == Standing::Partial { UNKNOWN } else { '/' };
    let mut pattern = String::from(if path.starts_with(HOLE) { UNKNOWN } else { start });
    if !path.starts_with(HOLE) && !pattern.ends_with('/') {
        pattern.push('/');
    }
    for c in path.chars().map(|c| if c == HOLE || c.is_control() { UNKNOWN } else { c }) {
        if !(matches!(c, '/' | UNKNOWN) && pattern.ends_with(c)) {
            pattern.push(c);
        }
    }
    pattern
}

impl Routers<'_> {
    fn places_of(&mut self, router: Node, depth: usize) -> Vec<Place> {
        if let Some(places) = self.places.get(&router) {
            return places.clone();
        }
        self.places.insert(router, Vec::new());
        let mut places = Vec::new();
        for (turn, mount) in self.mounts.get(&router).filter(|_| depth < MAX_NESTING).cloned().unwrap_or_default() {
            for outer in self.places_of(mount.parent, depth + 1) {
                let mut place = self.below(&outer, mount.parent, turn, &mount.prefix, &mount.guards);
                place.bypass = (!mount.except.is_empty()).then(|| (mount.except.clone(), outer.prefix.clone()));
                place.namespace.extend(mount.namespace.iter().flat_map(|namespace| [namespace.as_str(), ":"]));
                if places.len() < MAX_PLACES && !places.contains(&place) {
                    places.push(place);
                }
            }
        }
        if places.is_empty() {
            places.push(Place { standing: self.roots.get(&router).copied().unwrap_or_default(), ..Place::default() });
        }
        self.places.insert(router, places.clone());
        places
    }

    /// The place of what is added to a router at some turn, under `path` and behind guards of its own.
    fn below(&self, outer: &Place, router: Node, turn: Turn, path: &str, own: &[Code]) -> Place {
        let covers = |(at, guard): &&(Turn, &Guard)| match guard.covers {
            // The order of two files is not known.
            _ if at.0 != turn.0 => true,
            Covers::All => true,
            Covers::Later => at.1 < turn.1,
            Covers::Earlier => at.1 > turn.1,
        };
        let mut place = outer.clone();
        let of_router = self.guards.get(&router).into_iter().flatten().filter(covers);
        place.guards.extend(of_router.map(|(_, guard)| (format!("{}{}", outer.prefix, guard.prefix), guard.code)));
        place.guards.extend(own.iter().map(|&code| (String::new(), code)));
        place.prefix.push_str(path);
        place
    }
}
