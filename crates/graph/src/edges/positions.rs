//! Where each symbol stands, side by side in memory. A search that read this from the outlines would mostly wait for them.

use crate::{CodeGraph, File, FileId, SymbolId};

#[derive(Clone, Copy)]
pub(crate) struct Position {
    /// A file has itself.
    parent: SymbolId,
    /// The line that holds its name.
    line: u32,
}

impl CodeGraph {
    /// As [`crate::SymbolRef::parent`], and quicker for a search that passes very many symbols.
    pub fn parent_of(&self, id: SymbolId) -> Option<SymbolId> {
        Some(self.positions()[id.index()].parent).filter(|&parent| parent != id)
    }

    /// A symbol, its parent, and so on to its file.
    pub fn outwards(&self, from: SymbolId) -> impl Iterator<Item = SymbolId> + Clone {
        std::iter::successors(Some(from), |&id| self.parent_of(id))
    }

    /// As [`crate::SymbolRef::children`]. What follows a symbol's descendants has a parent that comes before it.
    pub(crate) fn children_of(&self, id: SymbolId) -> impl Iterator<Item = SymbolId> {
        let after = (id.0 + 1..self.base.first_symbol[self.file_of(id).index() + 1]).map(SymbolId);
        let inside = after.take_while(move |&inner| self.parent_of(inner) >= Some(id));
        inside.filter(move |&inner| self.parent_of(inner) == Some(id))
    }

    pub fn file_of(&self, id: SymbolId) -> FileId {
        self.base.file_of[id.index()]
    }

    pub(crate) fn line_of(&self, id: SymbolId) -> u32 {
        self.positions()[id.index()].line
    }

    fn positions(&self) -> &[Position] {
        let of_base = self.base.positions.get_or_init(|| {
            let mut all = Vec::with_capacity(self.symbol_count());
            self.base_files().for_each(|(file, version)| all.extend(self.positions_in(file, version)));
            all
        });
        if self.patch.edited().is_empty() {
            return of_base;
        }
        self.patch.positions.get_or_init(|| {
            let mut all = of_base.clone();
            for &file in self.patch.edited() {
                let places = all[self.file_symbol(file).id.index()..].iter_mut();
                places.zip(self.positions_in(file, self.file(file))).for_each(|(old, new)| *old = new);
            }
            all
        })
    }

    fn positions_in(&self, file: FileId, version: &File) -> impl Iterator<Item = Position> {
        let first = self.base.first_symbol[file.index()];
        let symbols = version.outline.symbols.iter();
        symbols.map(move |symbol| Position { parent: SymbolId(first + symbol.parent), line: symbol.line })
    }
}
