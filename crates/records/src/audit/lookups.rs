//! The functions that may call another by looking its name up, which no edge shows.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::{LookedUp, lookup_words};

/// The functions that look names up, by the names and the prefixes in their strings.
#[derive(Default)]
pub(crate) struct Lookups {
    by_name: BTreeMap<String, BTreeSet<SymbolId>>,
    by_prefix: BTreeMap<String, BTreeSet<SymbolId>>,
}

impl Lookups {
    pub(crate) fn new(map: &Map) -> crate::Result<Lookups> {
        let graph = map.graph();
        let index = map.text()?;
        let languages: BTreeSet<_> = graph.files().filter_map(|(_, file)| file.outline.language).collect();
        let words = languages.into_iter().flat_map(lookup_words);
        let suspects: BTreeSet<_> = words.flat_map(|word| index.having_words(word)).collect();
        let functions: Vec<_> =
            suspects.into_iter().map(|id| graph.symbol(id)).filter(|symbol| symbol.kind.is_function()).collect();
        let mut lookups = Lookups::default();
        for of_file in functions.chunk_by(|a, b| a.file == b.file) {
            let source = map.source(of_file[0].file)?;
            of_file.iter().for_each(|&function| lookups.add(function, function.extent.of(&source)));
        }
        Ok(lookups)
    }

    /// A prefix says little, so it counts only in the function's own file, or in a class that its own inherits from.
    pub(crate) fn of(&self, graph: &CodeGraph, function: SymbolRef<'_>) -> BTreeSet<SymbolId> {
        let name = function.name();
        let bases = graph.type_of_member(function.id).map(|class| graph.above(class)).unwrap_or_default();
        let is_kin = |id: &&SymbolId| {
            graph.symbol(**id).file == function.file
                || graph.type_of_member(**id).is_some_and(|class| bases.contains(&class))
        };
        let prefixes = name.char_indices().filter_map(|(at, _)| self.by_prefix.get(&name[..at]));
        let lookers = self.by_name.get(name).into_iter().flatten().chain(prefixes.flatten().filter(is_kin));
        lookers.copied().filter(|&id| graph.symbol(id).family() == function.family()).collect()
    }

    fn add(&mut self, function: SymbolRef<'_>, text: &str) {
        let Some(language) = function.language() else { return };
        for looked_up in LookedUp::in_function(language, text) {
            let lookers = match looked_up {
                LookedUp::Name(name) => self.by_name.entry(name.into()),
                LookedUp::Prefix(prefix) => self.by_prefix.entry(prefix.into()),
            };
            lookers.or_default().insert(function.id);
        }
    }
}
