//! Where a file that is no code is named, which is all that ties it to code.

use std::collections::HashSet;

use lodemap_graph::{CodeGraph, Seed, SymbolId};
use lodemap_languages::FileSpelling;

use crate::readers::unnamed_readers;
use crate::unseen::may_use_names;
use crate::{Result, Snapshot};

/// No more files than this are looked up for one answer.
pub(crate) const MAX_FILES: usize = 200;

/// The first line of a symbol that spells a file's name, or the end of its path, or that reads it by a convention.
#[derive(Clone, Copy, Debug)]
pub struct Naming {
    pub symbol: SymbolId,
    pub line: u32,
}

impl Naming {
    /// Where the effect of a change to the file starts, unless it is named only by a template or a setting.
    pub(crate) fn seed(self, graph: &CodeGraph) -> Option<Seed> {
        (!graph.symbol(self.symbol).is_text()).then(|| Seed::user(self.symbol))
    }
}

/// Code comes before templates and settings.
pub(crate) fn naming(snapshot: &Snapshot, path: &str) -> Result<Vec<Naming>> {
    let graph = snapshot.graph();
    let spelling = FileSpelling::of(path);
    let mut found = Vec::new();
    let holders = snapshot.map().text()?.having_words(spelling.stem).into_iter().map(|id| graph.symbol(id));
    for symbol in holders.filter(|holder| may_use_names(holder.path()) && holder.path() != path) {
        let source = snapshot.source(symbol.file)?;
        let offsets = spelling.offsets_in(symbol.extent.of(&source));
        let lines = offsets.map(|at| source.line_at(symbol.extent.start + at as u32));
        let mut own = lines.filter(|&line| graph.symbol_at(symbol.file, line).id == symbol.id);
        found.extend(own.next().map(|line| Naming { symbol: symbol.id, line }));
    }
    let mut seen: HashSet<_> = found.iter().map(|naming| naming.symbol).collect();
    let is_named = seen.iter().any(|&namer| !graph.symbol(namer).is_text());
    let readers = unnamed_readers(snapshot, path, is_named)?.into_iter().filter(|reader| seen.insert(reader.id));
    found.extend(readers.map(|reader| Naming { symbol: reader.id, line: reader.line }));
    found.sort_by_key(|naming| graph.symbol(naming.symbol).is_text());
    Ok(found)
}
