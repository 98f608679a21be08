//! Follows a task's names and places to the symbols and files that they may mean.

use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_index::text::{Format, format_of};
use lodemap_languages::folder_stems;
use lodemap_model::{Flags, Name, SymbolKind, Via, file_name};
use lodemap_wiring::{Address, RouteName};
use rustc_hash::{FxHashMap, FxHashSet};
use unicase::Ascii;

use crate::Role;
use crate::role::{owner, unit};
use crate::task::{Mention, Place, Task, Zone};

const SCRIPT: &str = "js";

/// What the task points at. Each number is a belief from 0 to 1, which namesakes share.
#[derive(Debug, Default)]
pub(crate) struct Pointers {
    /// By the zone of the mention.
    pub named: BTreeMap<SymbolId, [f32; 4]>,
    /// 1 for the innermost frame of a trace that lies in the repository, and less for each further out.
    pub frames: BTreeMap<SymbolId, f32>,
    /// Around a line that the task cites.
    pub cited: BTreeMap<SymbolId, f32>,
    pub files: BTreeMap<FileId, f32>,
    /// The lines behind `frames` and `cited`.
    pub lines: Vec<(FileId, u32)>,
    /// The task names a member of the product together with its owner, which is no chance.
    pub has_member: bool,
}

struct Finder<'a> {
    graph: &'a CodeGraph,
    roles: &'a [Role],
    /// The symbols of each name in the task, and under a module's name its files.
    by_name: FxHashMap<&'a str, Vec<SymbolRef<'a>>>,
    found: Pointers,
}

impl Pointers {
    pub(crate) fn new(graph: &CodeGraph, roles: &[Role], task: &Task) -> Pointers {
        let names = task.mentions.iter().flat_map(|mention| &mention.parts);
        let mut by_name: FxHashMap<_, _> = names.map(|name| (name.as_str(), Vec::new())).collect();
        let wanted: FxHashSet<_> = by_name.keys().map(|name| Name::of(name)).collect();
        for symbol in graph.files_and_named(|name| wanted.contains(&name)) {
            let name = if symbol.kind == SymbolKind::File { module_name(symbol.path()) } else { symbol.name() };
            if let Some(namesakes) = by_name.get_mut(name) {
                namesakes.push(symbol);
            }
        }
        let mut finder = Finder { graph, roles, by_name, found: Pointers::default() };
        let mut seen = FxHashSet::default();
        for mention in
            task.mentions.iter().filter(|mention| seen.insert((&mention.parts, mention.zone, mention.marked)))
        {
            (0..mention.parts.len()).for_each(|index| finder.follow_name(mention, index));
        }
        finder.follow_places(&task.places);
        task.urls.iter().filter_map(|url| Address::typed(url)).for_each(|url| finder.follow_url(&url));
        finder.found
    }

    /// How strongly the task points at each symbol, in all.
    pub(crate) fn strengths(&self) -> Vec<(SymbolId, f32)> {
        let named =
            self.named.iter().map(|(&symbol, [title, prose, code, _])| (symbol, 2.0 * title + prose + 0.5 * code));
        let mut strengths: BTreeMap<_, _> = named.collect();
        for (&symbol, belief) in self.frames.iter().chain(&self.cited) {
            *strengths.entry(symbol).or_default() += belief;
        }
        strengths.into_iter().filter(|&(_, strength)| strength > 0.0).collect()
    }

    /// Whether the task's own words name the symbol or one of its lines, and could hardly mean another.
    pub(crate) fn is_sure_of(&self, symbol: SymbolId) -> bool {
        let [title, prose, ..] = self.named.get(&symbol).copied().unwrap_or_default();
        title.max(prose).max(self.cited.get(&symbol).copied().unwrap_or(0.0)) > 0.85
    }
}

impl Finder<'_> {
    fn follow_name(&mut self, mention: &Mention, index: usize) {
        let name = mention.parts[index].as_str();
        let before = &mention.parts[..index];
        let strength = match mention.zone {
            _ if mention.marked => 1.0,
            _ if name.starts_with(char::is_uppercase) => 0.5,
            Zone::Title => 0.25,
            _ => return,
        };
        let namesakes = &self.by_name[name];
        let fits: Vec<f32> = namesakes.iter().map(|&symbol| self.fit(symbol, before)).collect();
        let is_member = |&symbol: &SymbolRef| {
            before.last().is_some_and(|last| last == owner(symbol)) && self.roles[symbol.id.index()] == Role::Product
        };
        self.found.has_member |= namesakes.iter().any(is_member);
        let total = fits.iter().sum::<f32>().max(1.0);
        for (symbol, fit) in namesakes.iter().zip(fits) {
            let belief = match symbol.kind {
                SymbolKind::File => self.found.files.entry(symbol.file).or_default(),
                _ => &mut self.found.named.entry(unit(self.graph, symbol.id)).or_default()[mention.zone as usize],
            };
            let whole =
                if unit(self.graph, symbol.id) == symbol.id && symbol.kind != SymbolKind::File { 1.0 } else { 0.5 };
            *belief = belief.max(whole * strength * fit / total);
        }
    }

    /// How much likelier the name means this symbol than a namesake about which the task says nothing.
    fn fit(&self, symbol: SymbolRef<'_>, before: &[String]) -> f32 {
        let owner = owner(symbol);
        let in_path = |name: &&String| symbol.path().split(['/', '.']).any(|part| part == *name);
        let mut fit = 4f32.powi(before.iter().take(6).filter(in_path).count() as i32);
        if before.last().is_some_and(|last| last.eq_ignore_ascii_case(owner)) {
            fit *= 100.0;
        } else if self.by_name.contains_key(owner) {
            fit *= 8.0;
        }
        if unit(self.graph, symbol.id) != symbol.id {
            fit *= 0.3;
        }
        if self.roles[symbol.id.index()] == Role::Product { fit } else { fit * 0.05 }
    }

    /// A URL points at its handler and its page, as surely as that code's name in a title and a line of it would.
    fn follow_url(&mut self, url: &Address) {
        let graph = self.graph;
        let routes = graph.routes().filter(|route| !route.flags.has(Flags::TEST_CODE));
        let routes = url.best(routes.map(|route| (route, RouteName::of(route.name()))));
        let handlers = routes.iter().flat_map(|route| graph.outgoing(route.id)).filter(|edge| edge.via == Via::Handler);
        for handler in handlers.map(|edge| graph.symbol(edge.to)) {
            let share = 1.0 / routes.len() as f32;
            raise(&mut self.found.files, handler.file, share);
            let keyed =
                graph.outgoing(handler.id).filter(|edge| edge.via == Via::Key).map(|edge| graph.symbol(edge.to));
            for page in keyed.filter(|named| format_of(named.path()) == Some(Format::Template)) {
                raise(&mut self.found.files, page.file, share);
                raise(&mut self.found.cited, page.id, share);
            }
            if handler.kind != SymbolKind::File {
                let belief =
                    &mut self.found.named.entry(unit(self.graph, handler.id)).or_default()[Zone::Title as usize];
                *belief = belief.max(share);
                raise(&mut self.found.cited, unit(self.graph, handler.id), share);
            }
        }
    }

    fn follow_places(&mut self, places: &[Place]) {
        let mut by_name: FxHashMap<_, _> = places.iter().map(|place| (source_name(&place.path), Vec::new())).collect();
        for (id, file) in self.graph.files() {
            by_name.entry(source_name(&file.path)).and_modify(|files| files.push(id));
        }
        let mut depths = BTreeMap::<u32, f32>::new();
        for place in places {
            let files = self.files_at(place, &by_name[&source_name(&place.path)]);
            let share = 1.0 / files.len() as f32;
            for file in files {
                let symbol = self.symbol_at(file, place);
                self.found.lines.extend(place.line.map(|line| (file, line)));
                let (beliefs, belief) = match place.trace {
                    Some(trace) => {
                        let depth = depths.entry(trace).and_modify(|depth| *depth += share).or_insert(1.0);
                        (&mut self.found.frames, share / depth.sqrt())
                    }
                    None => {
                        raise(&mut self.found.files, file, share);
                        (&mut self.found.cited, share)
                    }
                };
                symbol.into_iter().for_each(|symbol| raise(beliefs, symbol, belief));
            }
        }
    }

    /// Those of the files with the place's name whose paths end most like its own.
    fn files_at(&self, place: &Place, namesakes: &[FileId]) -> Vec<FileId> {
        let spelt: Vec<&str> = place.path.rsplit('/').filter(|part| !matches!(*part, "" | "." | "..")).collect();
        let likeness = |&file: &FileId| {
            let path = &self.graph.file(file).path;
            // Windows prints a path as it was typed. Without a folder, `Node.js` is too little to mean `node.js`.
            let is_exact = *source_name(path).0 == *source_name(&place.path).0;
            if !is_exact && spelt.len() == 1 {
                return None;
            }
            let folders = path.rsplit('/').zip(&spelt).skip(1);
            let common = 1 + folders.take_while(|(ours, theirs)| is_same_folder(ours, theirs)).count();
            let defines = |name: &String| self.graph.symbols_in(file).any(|symbol| symbol.name() == name);
            let is_whole = common == spelt.len() || common == path.split('/').count() && common > 1;
            // A Go package may lie at the root, and a script runs from wherever its compiler put it.
            let may_move = !path.contains('/') || source_name(path).1 == SCRIPT;
            let fits = match &place.function {
                Some(name) => (common > 1 || may_move) && defines(name),
                None => common > 1,
            };
            let is_main = self.roles[self.graph.file_symbol(file).id.index()] != Role::Aside;
            (is_whole || fits).then_some((is_main, common, is_exact))
        };
        let best = namesakes.iter().filter_map(likeness).max();
        namesakes.iter().copied().filter(|file| best.is_some() && likeness(file) == best).collect()
    }

    /// The place's line may be of another release, so its function's name counts for more.
    fn symbol_at(&self, file: FileId, place: &Place) -> Option<SymbolId> {
        let line = place.line.unwrap_or(0);
        let named = self.graph.symbols_in(file).filter(|symbol| Some(symbol.name()) == place.function.as_deref());
        let nearest = named
            .min_by_key(|symbol| line.abs_diff(line.clamp(symbol.start_line, symbol.end_line.max(symbol.start_line))));
        let is_compiled = file_name(&place.path) != self.graph.file_symbol(file).name();
        let at_line = || Some(self.graph.symbol_at(file, place.line.filter(|_| !is_compiled)?));
        nearest.or_else(at_line).map(|symbol| unit(self.graph, symbol.id))
    }
}

pub(crate) fn raise<K: Ord>(beliefs: &mut BTreeMap<K, f32>, key: K, belief: f32) {
    let known = beliefs.entry(key).or_default();
    *known = known.max(belief);
}

/// A package's folder elsewhere may carry its version, as `tokio-1.41.1` and `cobra@v1.8.0` do.
fn is_same_folder(ours: &str, theirs: &str) -> bool {
    let is_version = |rest: &str| {
        rest.strip_prefix('-').or(rest.strip_prefix("@v")).is_some_and(|rest| rest.starts_with(char::is_numeric))
    };
    let parts = theirs.split_at_checked(ours.len());
    parts.is_some_and(|(name, rest)| name.eq_ignore_ascii_case(ours) && (rest.is_empty() || is_version(rest)))
}

/// A file's stem and ending in any letter case, where TypeScript and the JavaScript that it compiles to have the same.
fn source_name(path: &str) -> (Ascii<&str>, Ascii<&str>) {
    let (stem, ending) = file_name(path).rsplit_once('.').unwrap_or((file_name(path), ""));
    let is_script = matches!(ending, "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts");
    (Ascii::new(stem), Ascii::new(if is_script { SCRIPT } else { ending }))
}

/// The name by which code knows a file.
pub(crate) fn module_name(path: &str) -> &str {
    let mut names = path.rsplit('/').map(|name| name.split('.').next().unwrap_or(name));
    names.find(|name| !folder_stems().contains(name)).unwrap_or(path)
}
