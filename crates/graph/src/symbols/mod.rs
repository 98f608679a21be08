//! Looking up files and symbols.

pub(crate) mod attributes;

use std::fmt;
use std::ops::Deref;

use lodemap_model::{Language, Name, Symbol, SymbolKey, SymbolKind};
use rustc_hash::FxHashMap;

use crate::groups::ByName;
use crate::{CodeGraph, File};

/// A file's place in the order of paths. It is only valid for the graph that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct FileId(pub u32);

/// A symbol's place in the order of paths and outlines. It is only valid for the graph that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SymbolId(pub u32);

/// A symbol together with the graph that holds it. It displays as its id, `PATH::Outer.inner`.
#[derive(Clone, Copy)]
pub struct SymbolRef<'g> {
    pub id: SymbolId,
    pub file: FileId,
    graph: &'g CodeGraph,
    symbol: &'g Symbol,
}

impl FileId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl SymbolId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl CodeGraph {
    pub fn files(&self) -> impl ExactSizeIterator<Item = (FileId, &File)> + Clone {
        self.files.iter().enumerate().map(|(index, file)| (FileId(index as u32), file))
    }

    /// The files as they were when the shared indexes were built.
    pub(crate) fn base_files(&self) -> impl Iterator<Item = (FileId, &File)> {
        (0..).map(FileId).zip(self.base.files.iter())
    }

    pub fn file(&self, id: FileId) -> &File {
        &self.files[id.index()]
    }

    pub fn file_at(&self, path: &str) -> Option<FileId> {
        self.files.binary_search_by(|file| (*file.path).cmp(path)).ok().map(|index| FileId(index as u32))
    }

    pub fn symbol_count(&self) -> usize {
        self.base.file_of.len()
    }

    pub fn symbol(&self, id: SymbolId) -> SymbolRef<'_> {
        let file = self.base.file_of[id.index()];
        let symbol = &self.file(file).outline.symbols[(id.0 - self.base.first_symbol[file.index()]) as usize];
        SymbolRef { id, file, graph: self, symbol }
    }

    pub fn symbols(&self) -> impl Iterator<Item = SymbolRef<'_>> {
        self.files().flat_map(|(file, version)| self.first_symbols(file, &version.outline.symbols))
    }

    /// The file's own symbol, then the others in its text. Routes have no text, and are not among them.
    pub fn symbols_in(&self, file: FileId) -> impl DoubleEndedIterator<Item = SymbolRef<'_>> {
        self.first_symbols(file, self.file(file).outline.written())
    }

    pub fn routes(&self) -> impl Iterator<Item = SymbolRef<'_>> {
        self.files().flat_map(|(file, version)| {
            self.first_symbols(file, &version.outline.symbols).skip(version.outline.written().len())
        })
    }

    fn first_symbols<'g>(
        &'g self,
        file: FileId,
        symbols: &'g [Symbol],
    ) -> impl DoubleEndedIterator<Item = SymbolRef<'g>> {
        let first = self.base.first_symbol[file.index()];
        let symbols = symbols.iter().enumerate();
        symbols.map(move |(index, symbol)| SymbolRef { id: SymbolId(first + index as u32), file, graph: self, symbol })
    }

    pub fn file_symbol(&self, file: FileId) -> SymbolRef<'_> {
        self.symbol(SymbolId(self.base.first_symbol[file.index()]))
    }

    /// The innermost symbol that holds a line, which is the file if no other does.
    pub fn symbol_at(&self, file: FileId, line: u32) -> SymbolRef<'_> {
        let around =
            self.symbols_in(file).skip(1).filter(|symbol| (symbol.start_line..=symbol.end_line).contains(&line));
        // A field that a method assigns is only a name in that method's code.
        let around = around.filter(|symbol| {
            symbol.kind != SymbolKind::Field || !symbol.parent().is_some_and(|parent| parent.kind.is_function())
        });
        around.min_by_key(|symbol| symbol.end_line - symbol.start_line).unwrap_or(self.file_symbol(file))
    }

    pub fn with_key(&self, key: SymbolKey) -> Option<SymbolId> {
        self.by_key().get(&key).copied()
    }

    pub(crate) fn by_key(&self) -> &FxHashMap<SymbolKey, SymbolId> {
        self.base.by_key.get_or_init(|| {
            let mut by_key = FxHashMap::with_capacity_and_hasher(self.symbol_count(), Default::default());
            by_key.extend(self.symbols().map(|symbol| (symbol.key, symbol.id)));
            by_key
        })
    }

    /// The symbols, other than files, whose unqualified name is exactly `name`.
    pub fn named(&self, name: Name) -> impl Iterator<Item = SymbolRef<'_>> {
        self.ids_named(name).map(|id| self.symbol(id))
    }

    pub fn ids_named(&self, name: Name) -> impl ExactSizeIterator<Item = SymbolId> {
        let index = self.base.by_name.get_or_init(|| {
            let named = (0..).zip(self.all_attributes()).filter(|(_, attributes)| attributes.kind != SymbolKind::File);
            ByName::new(named.map(|(id, attributes)| (attributes.name, SymbolId(id))))
        });
        index.get(name).iter().copied()
    }
}

impl<'g> SymbolRef<'g> {
    pub fn path(self) -> &'g str {
        &self.graph.file(self.file).path
    }

    /// Its place in its file's outline.
    pub fn index_in_file(self) -> usize {
        (self.id.0 - self.graph.base.first_symbol[self.file.index()]) as usize
    }

    /// The unqualified name; for a file, its name without the folders.
    pub fn name(self) -> &'g str {
        self.graph.file(self.file).outline.name(self.symbol)
    }

    /// The id after `PATH::`. Empty for a file.
    pub fn qualified(self) -> &'g str {
        self.graph.file(self.file).outline.qualified(self.symbol)
    }

    pub fn language(self) -> Option<Language> {
        self.graph.file(self.file).outline.language
    }

    /// Whether only its words tell what it uses.
    pub fn is_text(self) -> bool {
        self.graph.file(self.file).outline.is_text()
    }

    pub fn family(self) -> Option<Language> {
        self.language().map(Language::family)
    }

    /// The symbol whose text holds this one. A Rust method's type is found by a `contains` edge instead.
    pub fn parent(self) -> Option<SymbolRef<'g>> {
        let first = self.graph.base.first_symbol[self.file.index()];
        (self.kind != SymbolKind::File).then(|| self.graph.symbol(SymbolId(first + self.symbol.parent)))
    }

    /// The symbols whose parent this is. An outline lists them after it, among their own descendants.
    pub fn children(self) -> impl Iterator<Item = SymbolRef<'g>> {
        let ids = self.id.0 + 1..self.graph.base.first_symbol[self.file.index() + 1];
        let inside = ids.map(move |id| self.graph.symbol(SymbolId(id)));
        let inside = inside.take_while(move |symbol| symbol.extent.start < self.extent.end);
        inside.filter(move |symbol| symbol.parent().is_some_and(|parent| parent.id == self.id))
    }

    /// The parent, its parent, and so on to the file.
    pub fn ancestors(self) -> impl Iterator<Item = SymbolRef<'g>> {
        std::iter::successors(self.parent(), |symbol| symbol.parent())
    }
}

impl Deref for SymbolRef<'_> {
    type Target = Symbol;

    fn deref(&self) -> &Symbol {
        self.symbol
    }
}

impl fmt::Display for SymbolRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind {
            SymbolKind::File => f.write_str(self.path()),
            _ => write!(f, "{}::{}", self.path(), self.qualified()),
        }
    }
}

impl fmt::Debug for SymbolRef<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
