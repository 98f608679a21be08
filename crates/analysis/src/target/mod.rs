//! From whatever a person would type to one symbol, file or folder.

mod likeness;
mod names;
mod paths;
mod urls;

use std::cmp::Reverse;
use std::path::{Path, PathBuf};

use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_index::{Map, SkipReason};
use lodemap_languages::names::{has_prototypes, heads_package};
use lodemap_model::{Flags, SymbolKey, SymbolKind};

pub use likeness::similarity;

use crate::symbols::{enclosing, holds, is_assigned};

const MAX_CANDIDATES: usize = 20;

#[derive(Clone, Debug)]
pub enum Target<'g> {
    /// A definition or a file.
    Symbol(SymbolRef<'g>),
    /// The start of the paths under it: empty for the root, else with a final `/`.
    Folder(String),
}

/// Reads targets in one map.
pub struct Targets<'g> {
    pub map: &'g Map,
    /// The folder from which a relative path may start too, if it lies in the root.
    pub current_folder: Option<PathBuf>,
}

#[derive(Debug)]
pub struct Resolved<'g> {
    pub target: Target<'g>,
    /// How many tests, fields and inner functions have the same name.
    pub passed_over: usize,
    /// The routes that answer the same URL for other methods.
    pub other_routes: Vec<SymbolRef<'g>>,
}

/// Why a text means no one thing. `text` is what was typed, made [`bare`].
#[derive(Debug, PartialEq, Eq)]
pub enum Miss {
    /// With the ids of what is spelt most alike.
    Unknown {
        text: String,
        nearest: Vec<String>,
    },
    /// With the ids of the first matches, the most used first.
    Ambiguous {
        text: String,
        matches: usize,
        are_paths: bool,
        first: Vec<String>,
    },
    NoSuchLine {
        path: String,
        line: u64,
        last_line: u32,
    },
    OutsideRoot {
        path: String,
        root: PathBuf,
    },
    /// It is on the disk. If it was not skipped, it is ignored or an empty folder.
    Unmapped {
        path: String,
        skipped: Option<SkipReason>,
    },
}

impl<'g> Targets<'g> {
    /// Resolves a name, a path, `PATH:LINE` or an id.
    pub fn resolve(&self, typed: &str) -> Result<Resolved<'g>, Miss> {
        let graph = self.map.graph();
        if let Some(id) = graph.with_key(SymbolKey::of(typed)) {
            return Ok(Resolved { target: Target::Symbol(graph.symbol(id)), passed_over: 0, other_routes: Vec::new() });
        }
        let text = bare(typed);
        let mut routes = if self.exact_place(text).is_some() { Vec::new() } else { urls::routes_at(graph, text) };
        if routes.iter().any(|route| !route.flags.has(Flags::TEST_CODE)) {
            routes.retain(|route| !route.flags.has(Flags::TEST_CODE));
        }
        if let Some(route) = urls::take_get(&mut routes) {
            return Ok(Resolved { target: Target::Symbol(route), passed_over: 0, other_routes: routes });
        }
        let found =
            if routes.is_empty() { self.matches(text)? } else { routes.into_iter().map(Target::Symbol).collect() };
        match found {
            found if found.is_empty() => Err(self.unknown(text)),
            found => choose(graph, text, found),
        }
    }

    fn matches(&self, text: &str) -> Result<Vec<Target<'g>>, Miss> {
        let graph = self.map.graph();
        if let Some(place) = self.exact_place(text) {
            return Ok(vec![place]);
        }
        let places = self.places(text);
        if places.iter().any(|place| matches!(place, Target::Symbol(_))) {
            return Ok(places);
        }
        if let Some((path, within)) = split_path(text) {
            let files: Vec<FileId> = self.places(path).iter().filter_map(Target::file).collect();
            match (line_number(within), &files[..]) {
                (_, []) => {}
                (Some(line), _) => return at_line(graph, &files, line),
                (None, _) => {
                    return Ok(names::in_files(graph, &files, within).into_iter().map(Target::Symbol).collect());
                }
            }
        }
        let named = named(self.map, text);
        Ok(if named.is_empty() { places } else { named.into_iter().map(or_package).collect() })
    }

    fn unknown(&self, text: &str) -> Miss {
        let path = split_path(text).map_or(text, |(path, _)| path);
        let routes = urls::nearest(self.map.graph(), text);
        if !routes.is_empty() && !Path::new(path).exists() {
            return Miss::Unknown { text: text.to_owned(), nearest: routes.iter().map(SymbolRef::to_string).collect() };
        }
        self.unmapped(path).unwrap_or_else(|| {
            let nearest = likeness::nearest(self.map.graph(), text).iter().map(SymbolRef::to_string).collect();
            Miss::Unknown { text: text.to_owned(), nearest }
        })
    }
}

/// A target without the quotes around it, and without the marks of a call.
pub fn bare(typed: &str) -> &str {
    typed.trim().trim_matches(['`', '"', '\'']).trim_end_matches("()").trim_end_matches('!')
}

/// The symbols that a name, which may be qualified, fits best.
pub fn named<'g>(map: &'g Map, text: &str) -> Vec<SymbolRef<'g>> {
    if text.contains(['/', '\\']) { Vec::new() } else { names::matching(map, text) }
}

/// The symbols that a target stands for: those in its text, and a type's methods wherever they are.
pub fn covered(graph: &CodeGraph, target: &Target) -> Vec<SymbolId> {
    let Target::Symbol(symbol) = target else {
        return graph.symbols().filter(|&symbol| target.holds(symbol)).map(|symbol| symbol.id).collect();
    };
    if symbol.kind.is_function() || symbol.kind == SymbolKind::Route {
        return vec![symbol.id];
    }
    let inside = graph.symbols_in(symbol.file).filter(|&inner| target.holds(inner));
    let members = graph.members(symbol.id).filter(|member| member.kind == SymbolKind::Method);
    let members = members.filter(|member| !member.flags.has(Flags::TEST_CODE));
    inside.chain(members).map(|member| member.id).collect()
}

/// Takes the one match that is a definition of the product, if the rest are minor.
fn choose<'g>(graph: &CodeGraph, text: &str, mut found: Vec<Target<'g>>) -> Result<Resolved<'g>, Miss> {
    names::tell_constructors_from_classes(text, &mut found);
    if found.iter().any(|target| !target.is_prototype() && !target.is_minor()) {
        found.retain(|target| !target.is_prototype());
    }
    found.sort_by_key(Target::is_minor);
    if found.len() == 1 || !found[0].is_minor() && found[1].is_minor() {
        return Ok(Resolved { passed_over: found.len() - 1, target: found.remove(0), other_routes: Vec::new() });
    }
    found.sort_by_cached_key(|target| match target {
        Target::Symbol(symbol) => (target.is_minor(), Reverse(graph.incoming(symbol.id).count())),
        Target::Folder(_) => (false, Reverse(0)),
    });
    Err(Miss::Ambiguous {
        text: text.to_owned(),
        matches: found.len(),
        are_paths: found[0].is_path(),
        first: found.iter().take(MAX_CANDIDATES).map(Target::to_string).collect(),
    })
}

impl Target<'_> {
    /// The whole map.
    pub const ROOT: Target<'static> = Target::Folder(String::new());

    /// Whether `symbol` is this target or lies in its text.
    pub fn holds(&self, symbol: SymbolRef<'_>) -> bool {
        match self {
            Target::Symbol(outer) => holds(*outer, symbol),
            Target::Folder(prefix) => symbol.path().starts_with(prefix),
        }
    }

    pub fn file(&self) -> Option<FileId> {
        match self {
            Target::Symbol(symbol) => Some(symbol.file),
            Target::Folder(_) => None,
        }
    }

    fn is_path(&self) -> bool {
        !matches!(self, Target::Symbol(symbol) if symbol.kind != SymbolKind::File)
    }

    fn is_prototype(&self) -> bool {
        let Target::Symbol(symbol) = self else { return false };
        symbol.flags.has(Flags::DECLARATION) && symbol.language().is_some_and(has_prototypes)
    }

    fn is_minor(&self) -> bool {
        let Target::Symbol(symbol) = self else { return false };
        let is_inner = || symbol.ancestors().any(|around| around.kind.is_function());
        !self.is_path() && (symbol.flags.has(Flags::TEST_CODE) || symbol.kind == SymbolKind::Field || is_inner())
    }
}

impl std::fmt::Display for Target<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Target::Symbol(symbol) => symbol.fmt(f),
            Target::Folder(prefix) if prefix.is_empty() => f.write_str("."),
            Target::Folder(prefix) => f.write_str(prefix),
        }
    }
}

/// Splits `PATH:LINE`, `PATH#LLINE` and `PATH::NAME`. The colon of a drive or of `file:` belongs to the path.
fn split_path(text: &str) -> Option<(&str, &str)> {
    let is_in_path = |at: usize| {
        // A URI's scheme, and then its slashes, may come first.
        let before = text[..at].trim_start_matches("file:").trim_start_matches(['/', '\\', '?']);
        (before.len() == 1 || before == "file") && text[at + 1..].starts_with(['/', '\\'])
    };
    let (at, _) = text.match_indices([':', '#']).find(|&(at, _)| !is_in_path(at))?;
    Some((&text[..at], text[at..].trim_start_matches([':', '#']))).filter(|(path, _)| path.contains(['.', '/', '\\']))
}

/// The line of `12`, `12:5`, `12-20` or `L12`.
fn line_number(text: &str) -> Option<u64> {
    text.trim_start_matches('L').split([':', '-', ' ']).next()?.parse().ok()
}

fn at_line<'g>(graph: &'g CodeGraph, files: &[FileId], line: u64) -> Result<Vec<Target<'g>>, Miss> {
    let long_enough = files.iter().filter(|&&file| (1..=graph.file_symbol(file).end_line.into()).contains(&line));
    let found: Vec<Target> = long_enough.map(|&file| Target::Symbol(on_line(graph, file, line as u32))).collect();
    if found.is_empty() {
        let file = graph.file_symbol(files[0]);
        return Err(Miss::NoSuchLine { path: file.to_string(), line, last_line: file.end_line });
    }
    Ok(found)
}

/// The lines that a target of the form `PATH:12` or `PATH:12-20` points at.
pub fn typed_lines(text: &str) -> Option<(u32, Option<u32>)> {
    let (_, lines) = split_path(text.trim().trim_matches('`'))?;
    let number = |text| line_number(text).and_then(|line| u32::try_from(line).ok());
    Some((number(lines)?, lines.split_once('-').and_then(|(_, last)| number(last))))
}

/// The first definition whose name is on the line, so that the `PATH:LINE` of an answer leads back to its symbol.
fn on_line(graph: &CodeGraph, file: FileId, line: u32) -> SymbolRef<'_> {
    let named = graph.symbols_in(file).skip(1).find(|&symbol| symbol.line == line && !is_assigned(symbol));
    named.unwrap_or_else(|| enclosing(graph, file)[line as usize])
}

/// A package's name stands for its folder, since the file that heads it seldom holds much.
fn or_package(symbol: SymbolRef<'_>) -> Target<'_> {
    if heads_package(symbol.name()) {
        Target::Folder(symbol.path().trim_end_matches(symbol.name()).to_owned())
    } else {
        Target::Symbol(symbol)
    }
}
