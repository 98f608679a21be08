//! One value of a term. It may spell a symbol, a library's name, a route, a file or a folder.

use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_languages::names::{module_segments, segments};
use lodemap_model::{Name, OutsideUses};
use lodemap_wiring::RouteName;
use wildmatch::WildMatch;

use crate::glob::{Glob, MAX_PARTS, Progress};
use crate::{Error, Result};

/// What parts a dotted name, a path in Rust or PHP, and the path of a package.
const SEPARATORS: [char; 4] = ['.', ':', '/', '\\'];

#[derive(Debug)]
pub(crate) struct Pattern {
    pub(crate) written: String,
    name: Glob,
    /// It ends in `.*`, which takes members of members too.
    takes_rest: bool,
    /// The part before its last is a type, so a method of an unknown value may be meant.
    is_method: bool,
    route: WildMatch,
    place: Place,
}

#[derive(Debug)]
struct Place {
    path: Glob,
    /// The name after `PATH::`.
    symbol: Option<Glob>,
    /// It starts with `/` or `./`.
    is_rooted: bool,
    /// It ends with `/`.
    is_folder: bool,
    has_slash: bool,
    has_dot: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Fit {
    Certain,
    /// The method has the name, and its receiver is not known.
    Possible,
}

impl Pattern {
    pub(crate) fn new(written: &str) -> Result<Pattern> {
        let dotted = written.trim_start_matches('@').trim_end_matches(OutsideUses::RESULT).trim_end_matches('!');
        let parts: Vec<_> = parts_of(dotted).map(|part| part.trim_end_matches(OutsideUses::RESULT)).collect();
        if written.split(SEPARATORS).count() > MAX_PARTS {
            return Err(Error::invalid(format!("a name has more than {MAX_PARTS} parts"), "give its last few"));
        }
        let place = Place::new(written);
        let is_path = place.is_folder || place.is_rooted;
        Ok(Pattern {
            written: written.to_owned(),
            name: Glob::new(if is_path { &[] } else { &parts }),
            takes_rest: parts.len() > 1 && parts.ends_with(&["*"]),
            is_method: matches!(parts[..], [.., owner, method] if is_type(owner) && method != "*"),
            route: WildMatch::new(written),
            place,
        })
    }

    /// A name's last part, which is where a typing mistake is looked for.
    pub(crate) fn last_word(&self) -> &str {
        parts_of(&self.written)
            .map(|part| part.trim_matches(['*', '?', '@']))
            .filter(|part| !part.is_empty())
            .last()
            .unwrap_or_default()
    }

    /// The definitions of a file whose dotted names end so. A file's name may be left out, as a package's users do.
    pub(crate) fn definitions_in<'g>(&self, graph: &'g CodeGraph, file: FileId) -> Vec<SymbolRef<'g>> {
        let glob = &self.name;
        let mut definitions: Vec<_> = graph
            .symbols_in(file)
            .skip(1)
            .filter(|symbol| self.takes_rest || glob.may_end_with(symbol.name()))
            .collect();
        if definitions.is_empty() {
            return definitions;
        }
        let (mut in_folder, mut in_file) = (Progress::default(), Progress::default());
        for part in module_segments(&graph.file(file).path) {
            if self.takes_rest && glob.is_done(in_file) {
                break;
            }
            in_folder = in_file;
            in_file = glob.advanced(glob.started(in_file), part);
        }
        if !(self.takes_rest && glob.is_done(in_file)) {
            definitions.retain(|&symbol| self.ends_in(glob, in_file.or(in_folder), symbol));
        }
        definitions
    }

    fn ends_in(&self, glob: &Glob, mut progress: Progress, symbol: SymbolRef<'_>) -> bool {
        let mut owners = segments(symbol.qualified());
        owners.pop();
        for owner in owners {
            progress = glob.advanced(glob.started(progress), owner.split(['@', '#']).next().unwrap_or(owner));
            if self.takes_rest && glob.is_done(progress) {
                return true;
            }
        }
        glob.is_done(glob.advanced(glob.started(progress), symbol.name()))
    }

    /// A name from outside fits by its end. A package or a type also stands for its members.
    pub(crate) fn fit(&self, outside: &str) -> Option<Fit> {
        let glob = &self.name;
        let known = outside.strip_prefix(OutsideUses::UNKNOWN);
        // A method of a result is still its maker's, but one of that result's fields is anybody's.
        let is_makers = outside.split_once(OutsideUses::RESULT).is_none_or(|(_, after)| parts_of(after).count() < 2);
        let mut anywhere = Progress::default();
        let mut from_start = if known.is_none() { glob.started(anywhere) } else { anywhere };
        let (mut last, mut is_at_end) = ("", false);
        for part in parts_of(known.unwrap_or(outside)) {
            last = part.trim_end_matches(OutsideUses::RESULT);
            let advanced = glob.advanced(glob.started(anywhere), last);
            from_start = glob.advanced(from_start, last);
            is_at_end = glob.is_done(advanced);
            // What a call returns is no part of the function, nor of the package that has it.
            let is_result = last.len() < part.len();
            let is_owner = !is_result && (glob.is_done(from_start) || is_at_end && is_type(last));
            if is_makers && (is_owner || is_at_end && self.takes_rest) {
                return Some(Fit::Certain);
            }
            // So `Runtime.exec` fits `Runtime.getRuntime().exec`.
            anywhere = if is_result { advanced.or(anywhere) } else { advanced };
        }
        match is_at_end {
            true => Some(Fit::Certain),
            false => (known.is_some() && self.is_method && glob.may_end_with(last)).then_some(Fit::Possible),
        }
    }

    pub(crate) fn is_route(&self, route: SymbolRef<'_>) -> bool {
        self.route.matches(route.name()) || self.route.matches(RouteName::of(route.name()).pattern)
    }

    /// Whether a route's pattern starts with this path.
    pub(crate) fn holds_route(&self, route: SymbolRef<'_>) -> bool {
        let pattern = RouteName::of(route.name()).pattern;
        self.written.starts_with('/') && self.place.end_in(pattern, true).is_some()
    }

    pub(crate) fn is_only_below_root(&self, graph: &CodeGraph) -> bool {
        let has_files = |is_rooted| !self.place.files(graph, "", true, is_rooted).is_empty();
        let may_be_below = self.place.has_slash && !self.place.is_rooted && !self.written.starts_with('*');
        may_be_below && !has_files(true) && has_files(false)
    }

    /// The files that it names or that lie in a folder that it names, or with `PATH::NAME` some of their symbols.
    ///
    /// A path from the root hides those that only end so. `is_place` says that a bare word is a folder too.
    pub(crate) fn places<'g>(&self, graph: &'g CodeGraph, folder: &str, is_place: bool) -> Vec<SymbolRef<'g>> {
        let place = &self.place;
        let is_place = is_place || place.has_slash;
        if !is_place && !place.has_dot {
            return Vec::new();
        }
        let files = |is_rooted| place.files(graph, folder, is_place, is_rooted);
        let mut found = if self.written.starts_with('*') { Vec::new() } else { files(true) };
        if found.is_empty() && !place.is_rooted {
            found = files(false);
        }
        let Some(name) = &place.symbol else { return found.into_iter().map(|file| graph.file_symbol(file)).collect() };
        let is_named = |symbol: &SymbolRef<'_>| self.ends_in(name, Progress::default(), *symbol);
        found.into_iter().flat_map(|file| graph.symbols_in(file).skip(1)).filter(is_named).collect()
    }
}

/// Where in a path a place's match ends.
enum End {
    Folder,
    File,
}

impl Place {
    fn new(written: &str) -> Place {
        let written = written.replace('\\', "/");
        let (path, symbol) = written.split_once("::").map_or((&*written, None), |(path, symbol)| (path, Some(symbol)));
        let parts: Vec<_> = path.split('/').filter(|part| !matches!(*part, "" | ".")).collect();
        Place {
            path: Glob::new(if parts.is_empty() { &["**"] } else { &parts }),
            symbol: symbol.map(|symbol| Glob::new(&parts_of(symbol).collect::<Vec<_>>())),
            is_rooted: path.starts_with('/') || path.starts_with("./"),
            is_folder: path.ends_with('/') && !parts.is_empty(),
            has_slash: path.contains('/'),
            has_dot: path.contains('.'),
        }
    }

    fn files(&self, graph: &CodeGraph, root: &str, may_be_folder: bool, is_rooted: bool) -> Vec<FileId> {
        let is_named = |path: &str| match path.strip_prefix(root).and_then(|path| self.end_in(path, is_rooted)) {
            Some(End::Folder) => may_be_folder,
            Some(End::File) => !self.is_folder,
            None => false,
        };
        graph.files().filter(|(_, file)| is_named(&file.path)).map(|(id, _)| id).collect()
    }

    fn end_in(&self, path: &str, is_rooted: bool) -> Option<End> {
        let glob = &self.path;
        let mut progress = glob.started(Progress::default());
        let mut parts = path.trim_start_matches('/').split('/').peekable();
        while let Some(part) = parts.next() {
            progress = glob.advanced(if is_rooted { progress } else { glob.started(progress) }, part);
            if glob.is_done(progress) {
                return Some(if parts.peek().is_some() { End::Folder } else { End::File });
            }
        }
        None
    }
}

pub(crate) fn parts_of(name: &str) -> impl Iterator<Item = &str> {
    name.trim_start_matches('@').split(SEPARATORS).filter(|part| !part.is_empty())
}

fn is_type(part: &str) -> bool {
    Name::of(part).is_capitalised()
}
