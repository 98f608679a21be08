//! What searches ask of each symbol that they pass, side by side in memory, so that they need not read its outline.

use lodemap_model::{Flags, Language, Name, SymbolKind};

use crate::{CodeGraph, SymbolId, SymbolRef};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Attributes {
    pub(crate) name: Name,
    pub(crate) kind: SymbolKind,
    pub(crate) flags: Flags,
    /// The kind of its parent.
    pub(crate) around: SymbolKind,
    pub(crate) family: Option<Language>,
}

impl CodeGraph {
    /// The symbols that have any of `flags`, in order.
    pub fn flagged(&self, flags: Flags) -> impl Iterator<Item = SymbolRef<'_>> {
        self.ids_flagged(flags).map(|id| self.symbol(id))
    }

    pub fn ids_flagged(&self, flags: Flags) -> impl Iterator<Item = SymbolId> {
        self.ids_where(move |attributes| attributes.flags.has(flags))
    }

    /// All files and the symbols with a wanted name, in order. It needs no index of names, which takes long to build.
    pub fn files_and_named(&self, is_wanted: impl Fn(Name) -> bool) -> impl Iterator<Item = SymbolRef<'_>> {
        let ids = self.ids_where(move |attributes| attributes.kind == SymbolKind::File || is_wanted(attributes.name));
        ids.map(|id| self.symbol(id))
    }

    /// Quicker than by the symbol, for a search that passes very many.
    pub fn kind_and_flags(&self, of: SymbolId) -> (SymbolKind, Flags) {
        let Attributes { kind, flags, .. } = self.attributes(of);
        (kind, flags)
    }

    pub(crate) fn attributes(&self, of: SymbolId) -> Attributes {
        self.all_attributes()[of.index()]
    }

    pub(crate) fn all_attributes(&self) -> &[Attributes] {
        self.base.attributes.get_or_init(|| {
            let mut all = Vec::with_capacity(self.symbol_count());
            for outline in self.base.files.iter().map(|file| &*file.outline) {
                all.extend(outline.symbols.iter().map(|symbol| Attributes {
                    name: Name::of(outline.name(symbol)),
                    kind: symbol.kind,
                    flags: symbol.flags,
                    around: outline.symbols[symbol.parent as usize].kind,
                    family: outline.language.map(Language::family),
                }));
            }
            all
        })
    }

    fn ids_where(&self, holds: impl Fn(&Attributes) -> bool) -> impl Iterator<Item = SymbolId> {
        (0..).zip(self.all_attributes()).filter(move |(_, attributes)| holds(attributes)).map(|(id, _)| SymbolId(id))
    }
}
