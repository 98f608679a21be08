//! What the text of a file says of code and data that no edge leads to.

use std::collections::HashSet;

use lodemap_analysis::paths::is_template;
use lodemap_analysis::symbols::function_around;
use lodemap_graph::{CodeGraph, FileId, MAX_POSSIBLE_TARGETS, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_index::text::{TextKind, text_kind};
use lodemap_languages::{Indirections, LookedUp, is_astro, strings};
use lodemap_model::{EdgeKind, Flags, Language, Name, Span, SymbolKind};

use super::paths::{Speller, Spelt};
use super::tree::Tree;
use crate::Result;

pub(super) struct Clue {
    /// The symbol whose text has it.
    pub holder: SymbolId,
    pub sign: Sign,
}

pub(super) enum Sign {
    Spells(Spelt),
    /// A test starts a program of this family of languages.
    Launches(Language),
    /// It loads modules by their names.
    Loads,
    /// A test has a string that is this module's name.
    NamesModule(FileId),
    /// It looks functions up by their names, and has a string that is this one's or starts it.
    LooksUp(SymbolId),
}

struct Reader<'a> {
    graph: &'a CodeGraph,
    speller: Speller<'a>,
    file: SymbolRef<'a>,
    text: &'a str,
    by_start: Vec<SymbolRef<'a>>,
    /// An import runs only those parts of a file that the graph has edges to, so its string is no clue.
    imported: HashSet<FileId>,
    indirections: Indirections,
}

pub(super) fn clues(map: &Map, tree: &Tree, file: FileId) -> Result<Vec<Clue>> {
    let file = map.graph().file_symbol(file);
    if text_kind(file.path()) != Some(TextKind::Source) && !is_template(file.path()) {
        return Ok(Vec::new());
    }
    let text = map.source(file.file)?;
    Ok(Reader::new(map.graph(), tree, file, &text).clues())
}

impl<'a> Reader<'a> {
    fn new(graph: &'a CodeGraph, tree: &'a Tree, file: SymbolRef<'a>, text: &'a str) -> Reader<'a> {
        let mut by_start: Vec<_> = graph.symbols_in(file.file).collect();
        by_start.sort_by_key(|symbol| symbol.extent.start);
        let edges = by_start.iter().flat_map(|symbol| graph.outgoing(symbol.id));
        let imports = edges.filter(|edge| edge.kind == EdgeKind::Imports).map(|edge| graph.symbol(edge.to).file);
        let imported = imports.chain([file.file]).collect();
        let indirections = file.language().map(|language| Indirections::of(language, text)).unwrap_or_default();
        let speller = Speller { tree, from: file.path() };
        Reader { graph, speller, file, text, by_start, imported, indirections }
    }

    fn clues(&self) -> Vec<Clue> {
        let Indirections { launches, loads, lookups } = &self.indirections;
        let mut clues = Vec::new();
        if let Some(family) = self.file.family() {
            let tests = self.holders_of(launches).filter(|holder| is_test_code(*holder));
            clues.extend(tests.map(|test| Clue { holder: test.id, sign: Sign::Launches(family) }));
        }
        clues.extend(self.holders_of(loads).map(|loader| Clue { holder: loader.id, sign: Sign::Loads }));
        let lookers = self.holders_of(lookups).filter(|looker| looker.kind.is_function());
        let lookers: Vec<_> = lookers.map(|looker| looker.extent).collect();
        let has_clue = |string| !self.in_string(string, &lookers).is_empty();
        for string in strings(self.file.path(), self.text, has_clue) {
            clues.extend(self.in_string(string, &lookers));
        }
        clues
    }

    fn in_string(&self, span: Span, lookers: &[Span]) -> Vec<Clue> {
        let string = span.of(self.text);
        let spelt = self.speller.spelt_by(string).into_iter();
        let mut signs: Vec<_> = spelt.filter(|spelt| self.may_read(spelt, string)).map(Sign::Spells).collect();
        let modules = self.speller.tree.modules(string);
        if modules.len() <= MAX_POSSIBLE_TARGETS && !modules.is_empty() && is_test_code(self.holder(span.start)) {
            signs.extend(modules.iter().map(|&module| Sign::NamesModule(module)));
        }
        if is_astro(self.file.path()) {
            // Its imports leave the ending out.
            let imported = string.rsplit_once('/').map_or(&[][..], |(_, name)| self.speller.tree.modules(name));
            signs.extend(imported.iter().map(|&module| Sign::Spells(Spelt::Source(module))));
        }
        if lookers.iter().any(|looker| looker.range().contains(&span.range().start)) {
            signs.extend(self.looked_up(string).into_iter().map(Sign::LooksUp));
        }
        if signs.is_empty() {
            return Vec::new();
        }
        let holder = self.holder(span.start).id;
        signs.into_iter().map(|sign| Clue { holder, sign }).collect()
    }

    /// The functions that are called `string`, or whose names a string such as `visit_{kind}` starts.
    fn looked_up(&self, string: &str) -> Vec<SymbolId> {
        let is_callable = |symbol: &SymbolRef<'_>| symbol.kind.is_function() && symbol.family() == self.file.family();
        let start = match LookedUp::by(string) {
            None => return Vec::new(),
            Some(LookedUp::Name(name)) => {
                return self.graph.named(Name::of(name)).filter(is_callable).map(|function| function.id).collect();
            }
            Some(LookedUp::Prefix(start)) => start,
        };
        // The methods of subclasses elsewhere are looked up by the same code.
        let classes = self.graph.symbols_in(self.file.file).filter(|symbol| symbol.kind.is_type());
        let heirs = classes.flat_map(|class| self.graph.below(class.id)).flat_map(|heir| self.graph.members(heir));
        let near = self.graph.symbols_in(self.file.file).chain(heirs);
        near.filter(|symbol| symbol.name().starts_with(start)).filter(is_callable).map(|function| function.id).collect()
    }

    /// A bare `app.py` in a product mostly means a file of its users. A test, or code that starts programs, means its own.
    fn may_read(&self, spelt: &Spelt, string: &str) -> bool {
        let Spelt::Source(source) = *spelt else { return true };
        let launches = !self.indirections.launches.is_empty();
        let is_ours = string.contains('/') || self.file.flags.has(Flags::TEST_CODE) || launches;
        is_ours && !self.imported.contains(&source)
    }

    fn holders_of(&self, bytes: &[u32]) -> impl Iterator<Item = SymbolRef<'a>> {
        let mut seen = HashSet::new();
        bytes.iter().map(|&at| self.holder(at)).filter(move |holder| seen.insert(holder.id))
    }

    /// The symbol around a byte that evidence would be anchored to.
    fn holder(&self, at: u32) -> SymbolRef<'a> {
        let started = &self.by_start[..self.by_start.partition_point(|symbol| symbol.extent.start <= at)];
        let last = started.last().copied().unwrap_or(self.file);
        let innermost = [last].into_iter().chain(last.ancestors()).find(|symbol| at < symbol.extent.end);
        let innermost = innermost.unwrap_or(self.file);
        function_around(innermost).unwrap_or(innermost)
    }
}

/// A file's own text is its imports, which start nothing.
fn is_test_code(symbol: SymbolRef<'_>) -> bool {
    symbol.flags.has(Flags::TEST_CODE) && symbol.kind != SymbolKind::File
}
