//! The one join: all files' wires to routes and edges.

mod procedures;
mod requests;
mod routes;
mod settings;
mod templates;
mod unknown_urls;

use std::cell::OnceCell;
use std::collections::BTreeMap;

use lodemap_model::{
    CodeHash, Confidence, EdgeKind, Flags, Link, Name, Outline, Routing, Serving, Stretch, Symbol, SymbolKey, Via,
    file_name,
};
use rustc_hash::FxHashMap;

use crate::wire::{Code, Guarding, Spot, Wire, Wired};
use routes::Declared;
use settings::Settings;

/// A key with more providers says little of any.
const MAX_PROVIDERS: usize = 50;

/// A file of the map, without what an earlier join added to it.
pub struct Mapped<'m> {
    pub path: &'m str,
    pub outline: &'m Outline,
    pub links: &'m [Link],
    pub wires: &'m [Wire],
}

/// What a file gains.
#[derive(Debug, Default)]
pub struct Additions {
    /// In the order of their lines.
    pub routes: Vec<Route>,
    /// Sorted.
    pub links: Vec<Link>,
    pub routing: Routing,
    /// What frameworks make of its symbols.
    pub flags: BTreeMap<SymbolKey, Flags>,
    /// In how many places it adds routes of which too little is known to list them.
    pub blind: u32,
    /// It requests a URL, whether or not a route answers that.
    pub has_requests: bool,
}

#[derive(Debug)]
pub struct Route {
    pub key: SymbolKey,
    /// As [`crate::RouteName`] has it.
    pub name: String,
    /// What its id has after the name, to tell it from a namesake.
    pub distinction: String,
    pub line: u32,
    pub is_test_code: bool,
    /// Of its name and its handler's code. Anchors store it, so it leaves out the guards, of which a release may see more.
    pub hash: CodeHash,
}

struct Join<'m> {
    files: &'m [Mapped<'m>],
    by_key: FxHashMap<SymbolKey, usize>,
    /// For each file, what has been looked up in it.
    indexes: Vec<FileIndex<'m>>,
    additions: BTreeMap<usize, Additions>,
}

#[derive(Clone, Default)]
struct FileIndex<'m> {
    symbols: OnceCell<FxHashMap<SymbolKey, &'m Symbol>>,
    /// By their callers and lines.
    calls: OnceCell<Vec<Link>>,
}

/// By each file's index in `files`, which are all those of the map, sorted by path.
pub fn join(files: &[Mapped<'_>]) -> BTreeMap<usize, Additions> {
    let by_key = files.iter().enumerate().map(|(index, file)| (file.outline.symbols[0].key, index)).collect();
    let mut join = Join { files, by_key, indexes: vec![FileIndex::default(); files.len()], additions: BTreeMap::new() };
    let settings = Settings::of(files);
    let table = routes::table(&join, &settings);
    for &file in table.blind.iter().filter_map(|at| join.by_key.get(&at.file)) {
        join.additions.entry(file).or_default().blind += 1;
    }
    let served = join.add_routes(&table.routes);
    join.add_router_guards();
    requests::link(&mut join, &served, &settings);
    for (index, file) in files.iter().enumerate() {
        if file.wires.iter().any(|wire| matches!(wire.link, Wired::Request(_))) {
            join.additions.entry(index).or_default().has_requests = true;
        }
    }
    join.link_keys();
    templates::link(&mut join);
    procedures::link(&mut join);
    for additions in join.additions.values_mut() {
        additions.links.sort_unstable();
        additions.links.dedup_by_key(|link| (link.from, link.to, link.kind, link.line));
    }
    join.additions
}

/// A route as a request sees it.
struct Served<'d> {
    key: SymbolKey,
    declared: &'d Declared,
    file: usize,
}

/// `None` if the route's links say it all.
fn serving(key: SymbolKey, route: &Declared, runs: &[(Code, Via)]) -> Option<Serving> {
    let stretch = |&(code, via): &(Code, Via)| {
        let is_handler = via == Via::Handler;
        let below_route = (is_handler && route.skips_decorators).then_some((route.at.line, u32::MAX));
        let (first_line, last_line) = code.lines.or(below_route)?;
        Some(Stretch { symbol: code.symbol, first_line, last_line, is_handler })
    };
    let stretches: Vec<_> = runs.iter().filter_map(stretch).collect();
    let library_guards: Vec<_> = route.guards.iter().filter_map(Guarding::library).map(str::to_owned).collect();
    let is_unmounted = route.is_unmounted;
    let is_plain = stretches.is_empty() && library_guards.is_empty() && !is_unmounted;
    (!is_plain).then_some(Serving { route: key, library_guards, stretches, is_unmounted })
}

impl<'m> Join<'m> {
    fn add_routes<'d>(&mut self, declared: &'d [Declared]) -> Vec<Served<'d>> {
        let mut namesakes = FxHashMap::<(usize, &str), usize>::default();
        let mut served = Vec::new();
        for route in declared {
            let Some(&file) = self.by_key.get(&route.at.file) else { continue };
            let order = namesakes.entry((file, &route.name)).and_modify(|order| *order += 1).or_insert(1);
            let distinction = if *order == 1 { String::new() } else { format!("#{order}") };
            let key = SymbolKey::of(&format!("{}::{}{distinction}", self.files[file].path, route.name));
            let is_test_code = route.is_test_code;
            let runs = route.handler.iter().map(|&code| (code, Via::Handler));
            let runs: Vec<_> =
                runs.chain(route.guards.iter().filter_map(Guarding::own).map(|code| (code, Via::Guard))).collect();
            let mut links: Vec<_> =
                runs.iter().flat_map(|&(code, via)| self.links_to(code, key, route.at.line, via)).collect();
            links.extend(route.view.filter(|&view| route.handler != Some(view)).map(|view| Link {
                from: key,
                to: view.symbol,
                kind: EdgeKind::References,
                line: route.at.line,
                confidence: Confidence::Exact,
                via: Via::Key,
            }));
            let handler = route.handler.and_then(|code| self.symbol(code.file, code.symbol));
            let code = handler.map(|handler| handler.hashes.whole).unwrap_or_default();
            let hash = CodeHash { tokens: Name::of(&route.name).and(Name(code.tokens)).0, ..code };
            let additions = self.additions.entry(file).or_default();
            additions.links.extend(links);
            additions.routing.servings.extend(serving(key, route, &runs));
            let name = route.name.clone();
            additions.routes.push(Route { key, name, distinction, line: route.at.line, is_test_code, hash });
            served.push(Served { key, declared: route, file });
        }
        served
    }

    fn add_router_guards(&mut self) {
        for Wire { at, link, .. } in self.files.iter().flat_map(|file| file.wires) {
            let guards = match link {
                Wired::Guard(guard) => std::slice::from_ref(&guard.guarding),
                Wired::Mount(mount) if !mount.guards.is_empty() => &mount.guards,
                _ => continue,
            };
            if let Some(&file) = self.by_key.get(&at.file).filter(|_| !self.is_test_code(*at)) {
                let routing = &mut self.additions.entry(file).or_default().routing;
                routing.guards.extend(guards.iter().filter_map(Guarding::own).map(|code| code.symbol));
                routing
                    .library_guards
                    .extend(guards.iter().filter_map(Guarding::library).map(|name| (name.to_owned(), at.line)));
            }
        }
    }

    /// A closure is no symbol, so the route itself uses what the closure does, and only names the code around it.
    fn links_to(&self, code: Code, from: SymbolKey, line: u32, via: Via) -> Vec<Link> {
        let link = Link { from, to: code.symbol, kind: EdgeKind::Calls, line, confidence: Confidence::Exact, via };
        let Some(((first, last), &file)) = code.lines.zip(self.by_key.get(&code.file)) else { return vec![link] };
        let calls = self.indexes[file].calls.get_or_init(|| {
            let mut calls = self.files[file].links.to_vec();
            calls.retain(|own| own.kind == EdgeKind::Calls);
            calls.sort_by_key(|own| (own.from, own.line));
            calls
        });
        let from_first = &calls[calls.partition_point(|own| (own.from, own.line) < (code.symbol, first))..];
        let inside = from_first.iter().take_while(|own| (own.from, own.line) <= (code.symbol, last));
        let via_closure = if via == Via::Guard { via } else { Via::Direct };
        let used = inside.map(|&own| Link { from, line, via: via_closure, ..own });
        let around = (via == Via::Handler).then_some(Link { kind: EdgeKind::References, ..link });
        used.chain(around).collect()
    }

    fn link_keys(&mut self) {
        let wires = || self.files.iter().flat_map(|file| file.wires);
        let mut providers = FxHashMap::<Name, Vec<SymbolKey>>::default();
        for wire in wires() {
            if let Wired::Provides { key, symbol } = wire.link {
                providers.entry(key).or_default().push(symbol);
            }
        }
        let mut by_name = FxHashMap::<&str, Vec<usize>>::default();
        if wires().any(|wire| matches!(wire.link, Wired::Loads(_))) {
            (0..)
                .zip(self.files)
                .for_each(|(index, file)| by_name.entry(file_name(file.path)).or_default().push(index));
        }
        for Wire { at, link, .. } in wires() {
            match *link {
                Wired::Consumes { key, kind } => {
                    let found = providers.get(&key).filter(|found| found.len() <= MAX_PROVIDERS);
                    for &to in found.into_iter().flatten() {
                        self.link(*at, to, kind, Via::Key, Confidence::Inferred);
                    }
                }
                Wired::Joins { from, to, kind } => {
                    self.link(Spot { owner: from, ..*at }, to, kind, Via::Key, Confidence::Inferred);
                }
                Wired::Reads { symbol, is_required } => {
                    let via = if is_required { Via::Key } else { Via::Value };
                    self.link(*at, symbol, EdgeKind::References, via, Confidence::Inferred);
                }
                Wired::Is(flags) if let Some(&file) = self.by_key.get(&at.file) => {
                    *self.additions.entry(file).or_default().flags.entry(at.owner).or_default() |= flags;
                }
                Wired::Loads(ref ending) => {
                    let has_ending = |&&file: &&usize| {
                        self.files[file]
                            .path
                            .strip_suffix(ending)
                            .is_some_and(|rest| rest.is_empty() || rest.ends_with('/'))
                    };
                    let found = by_name.get(file_name(ending)).into_iter().flatten().filter(has_ending).copied();
                    let found = self.nearest(*at, found.collect(), |&file| file);
                    let confidence = if found.len() == 1 { Confidence::Inferred } else { Confidence::Possible };
                    for file in found.into_iter().take(MAX_PROVIDERS) {
                        self.link(
                            *at,
                            self.files[file].outline.symbols[0].key,
                            EdgeKind::References,
                            Via::Key,
                            confidence,
                        );
                    }
                }
                _ => {}
            }
        }
    }

    fn link(&mut self, at: Spot, to: SymbolKey, kind: EdgeKind, via: Via, confidence: Confidence) {
        if let Some(&file) = self.by_key.get(&at.file).filter(|_| at.owner != to) {
            let link = Link { from: at.owner, to, kind, line: at.line, confidence, via };
            self.additions.entry(file).or_default().links.push(link);
        }
    }

    /// Of several applications in one workspace, code most likely means the one whose folder it shares.
    fn nearest<T>(&self, at: Spot, mut found: Vec<T>, file_of: impl Fn(&T) -> usize) -> Vec<T> {
        let own = self.by_key.get(&at.file).map_or("", |&file| self.files[file].path);
        let shared = |item: &T| {
            let other = self.files[file_of(item)].path;
            own.split('/').zip(other.split('/')).take_while(|(own, other)| own == other).count()
        };
        let most = found.iter().map(shared).max();
        found.retain(|item| Some(shared(item)) == most);
        found
    }

    fn is_test_code(&self, at: Spot) -> bool {
        let has_flag = |symbol: &Symbol| symbol.flags.has(Flags::TEST_CODE);
        self.by_key.get(&at.file).is_some_and(|&file| self.is_test_file(file))
            || self.symbol(at.file, at.owner).is_some_and(has_flag)
    }

    fn is_test_file(&self, file: usize) -> bool {
        self.files[file].outline.symbols[0].flags.has(Flags::TEST_CODE)
    }

    fn symbol(&self, file: SymbolKey, key: SymbolKey) -> Option<&'m Symbol> {
        let &file = self.by_key.get(&file)?;
        let by_key = || self.files[file].outline.written().iter().map(|symbol| (symbol.key, symbol)).collect();
        self.indexes[file].symbols.get_or_init(by_key).get(&key).copied()
    }
}
