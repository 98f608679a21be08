//! A name to look for in text, and what is known of it that tells a use from a coincidence.

use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_index::text::tokenize;
use lodemap_languages::names;
use lodemap_model::{Flags, Language, Name, SymbolKind};

use crate::symbols::{is_unnamed, spelling_of};
use crate::{Result, Snapshot};

#[derive(Clone, Debug)]
pub struct Sought {
    /// The symbol's id.
    pub target: String,
    pub name: String,
    pub(crate) fate: Fate,
    pub kind: SymbolKind,
    pub family: Option<Language>,
    /// A member's type, a definition's module or a file's folder, in lower case.
    pub owner: String,
    pub(crate) is_member: bool,
    /// It has several words, so other text is unlikely to have it by chance.
    pub(crate) is_compound: bool,
    /// Some other symbol has the name.
    pub(crate) has_namesake: bool,
    /// It is a method that is asked about, and of which the map knows no use.
    pub(crate) is_unused: bool,
    /// The name is that of the property which a getter or a setter stands for.
    pub(crate) is_property: bool,
    /// The name is its module's, by which an importer gets it under any name.
    pub(crate) is_default_export: bool,
}

/// What a change does to a symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fate {
    /// It is removed or renamed.
    Gone,
    Moved,
    /// Its signature changes.
    Reshaped,
    /// Anything may be done to it.
    Open,
    /// It is used as before.
    Kept,
}

impl Sought {
    /// Each way to name a symbol of the snapshot.
    pub fn all(snapshot: &Snapshot, symbol: SymbolRef, fate: Fate) -> Result<Vec<Sought>> {
        Ok(Sought::all_in(snapshot.graph(), symbol, &snapshot.source(symbol.file)?, fate))
    }

    /// `symbol`, and the `text` of its file, may be of an earlier graph than `graph`.
    pub fn all_in(graph: &CodeGraph, symbol: SymbolRef, text: &str, fate: Fate) -> Vec<Sought> {
        let mut all = Vec::from_iter(Sought::new(graph, symbol, fate));
        if let Some((own, name)) = all.first().zip(property_name(symbol)) {
            all.push(Sought { is_compound: tokenize(&name).len() > 1, is_property: true, name, ..own.clone() });
        }
        if let Some(file) = symbol.parent().filter(|parent| parent.kind == SymbolKind::File)
            && let Some(language) = symbol.language()
            && names::is_default_export(language, text, symbol.name())
        {
            let by_path = |module| Sought { target: symbol.to_string(), is_default_export: true, ..module };
            all.extend(Sought::new(graph, file, fate).map(by_path));
        }
        all
    }

    /// `None` for what no other text can name.
    fn new(graph: &CodeGraph, symbol: SymbolRef, fate: Fate) -> Option<Sought> {
        let name = spelling_of(symbol);
        let is_member = matches!(symbol.kind, SymbolKind::Method | SymbolKind::Field | SymbolKind::Variant);
        let is_local = symbol.kind != SymbolKind::Field && symbol.ancestors().any(|around| around.kind.is_function());
        if is_local || names::is_never_spelt(name) || symbol.flags.has(Flags::TEST_CODE) || symbol.language().is_none()
        {
            return None;
        }
        let owner = match symbol.kind {
            SymbolKind::File => symbol.path().rsplit('/').skip(1).find(|&folder| folder != name),
            _ if is_member => symbol.qualified().split('@').next()?.rsplit('.').nth(1),
            _ => Some(lodemap_languages::module_name(symbol.path())),
        };
        Some(Sought {
            target: symbol.to_string(),
            name: name.to_owned(),
            fate,
            kind: symbol.kind,
            family: symbol.family(),
            owner: owner.unwrap_or_default().to_lowercase(),
            is_member,
            is_compound: tokenize(name).len() > 1,
            has_namesake: graph.named(Name::of(name)).any(|other| other.key != symbol.key),
            is_unused: fate == Fate::Open && symbol.kind == SymbolKind::Method && is_unnamed(graph, symbol.id),
            is_property: false,
            is_default_export: false,
        })
    }
}

impl Fate {
    /// Whether a use that stays as it is may stop working.
    pub(crate) fn may_break_uses(self) -> bool {
        matches!(self, Fate::Gone | Fate::Moved | Fate::Reshaped)
    }
}

fn property_name(symbol: SymbolRef) -> Option<String> {
    if symbol.kind != SymbolKind::Method {
        return None;
    }
    names::property_name(symbol.language()?, symbol.name())
}
