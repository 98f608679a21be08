//! From routers, their mounts and their endpoints to routes with whole patterns.

use lodemap_secrets::without_keys;
use rustc_hash::{FxHashMap, FxHashSet};

use super::{Join, Settings};
use crate::RouteName;
use crate::pattern::UNKNOWN;
use crate::wire::{Code, Covers, Guard, Guarding, HOLE, Mount, Node, Spot, Wire, Wired};

/// A router is listed under no more prefixes than this, which also ends a cycle of mounts.
const MAX_PLACES: usize = 32;
const MAX_NESTING: usize = 32;

pub(super) struct Declared {
    pub(super) at: Spot,
    /// As [`RouteName`] has it.
    pub(super) name: String,
    pub(super) handler: Option<Code>,
    pub(super) view: Option<Code>,
    /// The outermost first.
    pub(super) guards: Vec<Guarding>,
    pub(super) skips_decorators: bool,
    pub(super) ignores_case: bool,
    pub(super) is_unmounted: bool,
    /// What code calls it to build its URL, with its namespaces before colons.
    pub(super) label: Option<String>,
    /// A test declares it, or mounts it here.
    pub(super) is_test_code: bool,
    is_always_listed: bool,
    standing: Standing,
    origin: Node,
    is_told: bool,
}

#[derive(Default)]
pub(super) struct Table {
    /// Sorted by file and line.
    pub(super) routes: Vec<Declared>,
    /// Where routes are added of which too little is known to list them.
    pub(super) blind: Vec<Spot>,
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
    guards: Vec<(String, Guarding)>,
    /// The paths that get only the outer prefix, and that prefix.
    bypass: Option<(Vec<String>, String)>,
    namespace: String,
    standing: Standing,
    is_test_code: bool,
}

#[derive(Default)]
struct Routers<'w> {
    /// Each with whether a test makes it.
    mounts: FxHashMap<Node, Vec<(Turn, &'w Mount, bool)>>,
    guards: FxHashMap<Node, Vec<(Turn, &'w Guard)>>,
    roots: FxHashMap<Node, Standing>,
    places: FxHashMap<Node, Vec<Place>>,
}

pub(super) fn table(join: &Join<'_>, settings: &Settings<'_>) -> Table {
    let wires = || {
        (0..)
            .zip(join.files)
            .flat_map(|(file, mapped)| (0..).zip(mapped.wires).map(move |(at, wire)| ((file, at), wire)))
    };
    let mut routers = Routers::default();
    let (mut mounted, mut mounting) = (FxHashSet::default(), FxHashSet::default());
    for (turn, wire) in wires() {
        match &wire.link {
            Wired::Mount(mount) => {
                mounting.insert(wire.origin);
                let is_test_code = join.is_test_code(wire.at);
                if mount.parent != mount.child && mounted.insert((mount, is_test_code)) {
                    routers.mounts.entry(mount.child).or_default().push((turn, mount, is_test_code));
                }
            }
            Wired::Guard(guard) => routers.guards.entry(guard.router).or_default().push((turn, guard)),
            &Wired::Root { router, is_assumed, .. } => {
                routers.roots.insert(router, if is_assumed { Standing::Assumed } else { Standing::Whole });
            }
            _ => {}
        }
    }
    // A function that mounts what it is given is blind only until a caller tells it.
    let is_blind = |wire: &&Wire| {
        matches!(wire.link, Wired::BlindMount { .. })
            && (wire.is_told || !mounting.contains(&wire.origin))
            && !join.is_test_code(wire.at)
    };
    let blind: Vec<_> = wires().map(|(_, wire)| wire).filter(is_blind).collect();
    routers.doubt_roots(&blind, wires().map(|(_, wire)| wire));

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
            routes.push(Declared {
                at: wire.at,
                standing: if pattern.contains(UNKNOWN) { Standing::Partial } else { place.standing },
                name: RouteName { method: endpoint.method.as_deref(), pattern: &without_keys(&pattern) }.to_string(),
                handler: endpoint.handler,
                view: endpoint.view,
                guards: in_force(guards.map(|(_, guard)| guard).collect()),
                skips_decorators: endpoint.skips_decorators,
                ignores_case: endpoint.ignores_case,
                is_always_listed: endpoint.is_always_listed,
                is_unmounted: place.standing == Standing::Partial,
                label: endpoint.name.as_ref().map(|name| format!("{}{name}", place.namespace)),
                is_test_code: place.is_test_code || join.is_test_code(wire.at) || join.is_test_file(turn.0),
                origin: wire.origin,
                is_told: wire.is_told,
            });
        }
    }
    let has_text = |route: &Declared| !RouteName::of(&route.name).pattern.chars().all(|c| c == UNKNOWN || c == '/');
    let is_listed = |route: &Declared| route.standing > Standing::Partial || route.is_always_listed || has_text(route);
    let (routes, unknown): (_, Vec<_>) = without_repeats(routes).into_iter().partition(is_listed);
    let unknown = unknown.into_iter().filter(|route| !route.is_test_code).map(|route| route.at);
    Table { routes, blind: blind.iter().map(|wire| wire.at).chain(unknown).collect() }
}

/// Each once, and without those that are waived.
fn in_force(guards: Vec<&Guarding>) -> Vec<Guarding> {
    let waived: Vec<_> = guards
        .iter()
        .filter_map(|guard| if let Guarding::Waived(name) = guard { Some(name.as_str()) } else { None })
        .collect();
    let mut seen = FxHashSet::default();
    let holds = |guard: &&Guarding| guard.library().is_none_or(|name| !waived.contains(&name));
    guards.iter().copied().filter(holds).filter(|&guard| seen.insert(guard)).cloned().collect()
}

/// A function that registers routes gives them once by itself, and again for each caller that tells it where.
fn without_repeats(mut routes: Vec<Declared>) -> Vec<Declared> {
    let mut best = FxHashMap::<(Node, bool, Option<Spot>), (Standing, bool)>::default();
    let rank = |route: &Declared| (route.standing, route.is_told && route.standing == Standing::Partial);
    for route in &routes {
        for key in [None, Some(route.at)].map(|at| (route.origin, route.is_test_code, at)) {
            best.entry(key).and_modify(|best| *best = rank(route).max(*best)).or_insert(rank(route));
        }
    }
    routes.retain(|route| rank(route) == best[&(route.origin, route.is_test_code, route.is_told.then_some(route.at))]);
    // A caller that changes nothing of a route is not where it is declared.
    let untold = routes.iter().filter(|route| !route.is_told);
    let homes: FxHashMap<_, _> = untold.map(|route| ((route.origin, route.name.clone()), route.at)).collect();
    for route in routes.iter_mut().filter(|route| route.is_told) {
        route.at = homes.get(&(route.origin, route.name.clone())).copied().unwrap_or(route.at);
    }
    // Of twins, the one that knows most of its handler and its guards stays.
    routes.sort_by_cached_key(|route| {
        let lacks = (route.is_test_code, route.handler.is_none(), usize::MAX - route.guards.len());
        (route.at.file, route.at.line, route.name.clone(), lacks)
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
    /// A router that seems mounted nowhere may be the child that could not be worked out, and then lacks its prefix.
    fn doubt_roots<'w>(&mut self, blind: &[&Wire], wires: impl Iterator<Item = &'w Wire>) {
        let (mut packages, mut above) = (FxHashSet::default(), Vec::new());
        for wire in blind {
            let Wired::BlindMount { parent, has_prefix, kin: Some(kin) } = wire.link else { continue };
            if has_prefix || self.places_of(parent, 0).iter().any(|place| !place.prefix.is_empty()) {
                packages.insert(kin);
                above.push(parent);
            }
        }
        let mut spared = FxHashSet::default();
        while let Some(router) = above.pop() {
            if spared.insert(router) {
                above.extend(self.mounts.get(&router).into_iter().flatten().map(|(_, mount, _)| mount.parent));
            }
        }
        for wire in wires {
            if let Wired::Root { router, package: Some(package), .. } = wire.link
                && packages.contains(&package)
                && !spared.contains(&router)
            {
                self.roots.remove(&router);
            }
        }
        self.places.clear();
    }

    fn places_of(&mut self, router: Node, depth: usize) -> Vec<Place> {
        if let Some(places) = self.places.get(&router) {
            return places.clone();
        }
        self.places.insert(router, Vec::new());
        let mut places = Vec::new();
        for (turn, mount, is_test_code) in
            self.mounts.get(&router).filter(|_| depth < MAX_NESTING).cloned().unwrap_or_default()
        {
            for outer in self.places_of(mount.parent, depth + 1) {
                let mut place = self.below(&outer, mount.parent, turn, &mount.prefix, &mount.guards);
                place.is_test_code |= is_test_code;
                place.bypass = (!mount.except.is_empty()).then(|| (mount.except.clone(), outer.prefix.clone()));
                place.namespace.extend(mount.namespace.iter().flat_map(|namespace| [namespace.as_str(), ":"]));
                if places.len() < MAX_PLACES && !places.contains(&place) {
                    places.push(place);
                }
            }
        }
        if places.iter().all(|place| place.is_test_code) {
            places.push(Place { standing: self.roots.get(&router).copied().unwrap_or_default(), ..Place::default() });
        }
        self.places.insert(router, places.clone());
        places
    }

    /// The place of what is added to a router at some turn, under `path` and behind guards of its own.
    fn below(&self, outer: &Place, router: Node, turn: Turn, path: &str, own: &[Guarding]) -> Place {
        let covers = |(at, guard): &&(Turn, &Guard)| match guard.covers {
            // The order of two files is not known.
            _ if at.0 != turn.0 => true,
            Covers::All => true,
            Covers::Later => at.1 < turn.1,
            Covers::Earlier => at.1 > turn.1,
        };
        let mut place = outer.clone();
        let of_router = self.guards.get(&router).into_iter().flatten().filter(covers);
        place
            .guards
            .extend(of_router.map(|(_, guard)| (format!("{}{}", outer.prefix, guard.prefix), guard.guarding.clone())));
        place.guards.extend(own.iter().map(|guard| (String::new(), guard.clone())));
        place.prefix.push_str(path);
        place
    }
}
