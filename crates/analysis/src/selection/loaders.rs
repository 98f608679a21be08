//! The code that may run a change by importing its file under a name that cannot be worked out.

use std::collections::BTreeSet;

use lodemap_graph::{CodeGraph, Edge, FileId, Seed};
use lodemap_languages::{importers, imports_unknown_module};
use lodemap_model::{Flags, SymbolKind, Via};

use crate::{Result, Snapshot};

/// Nothing, unless a seed lies in a file that no other file of the product uses, and no string names.
pub(super) fn of(snapshot: &Snapshot, seeds: &[Seed]) -> Result<Vec<Seed>> {
    let graph = snapshot.graph();
    let files: BTreeSet<_> = seeds.iter().map(|seed| graph.symbol(seed.id).file).collect();
    let loose = files.into_iter().filter(|&file| is_loose(graph, file));
    let families: BTreeSet<_> = loose.filter_map(|file| graph.file_symbol(file).family()).collect();

    let mut loaders = BTreeSet::new();
    for family in families {
        for importer in importers(family) {
            for id in snapshot.map().text()?.having_words(&importer.replace('_', " ")) {
                let symbol = graph.symbol(id);
                let is_code = symbol.family() == Some(family) && symbol.kind.is_function();
                if is_code && imports_unknown_module(family, symbol.extent.of(&snapshot.source(symbol.file)?)) {
                    loaders.insert(id);
                }
            }
        }
    }
    Ok(loaders.into_iter().map(Seed::user).collect())
}

/// What a framework or a runner finds by its path has edges of its own.
fn is_loose(graph: &CodeGraph, file: FileId) -> bool {
    let found_otherwise = Flags::TEST_CODE | Flags::ENTRY_POINT | Flags::COMMAND;
    let is_product = |id| !graph.symbol(id).flags.has(Flags::TEST_CODE);
    graph.symbols_in(file).all(|symbol| {
        let is_from_outside = |from| graph.symbol(from).file != file || graph.symbol(from).kind == SymbolKind::Route;
        // Whoever spells the module's name tells the importer what to load.
        let leads_here = |edge: Edge| is_from_outside(edge.from) && (is_product(edge.from) || edge.via == Via::Text);
        !symbol.flags.has(found_otherwise) && !graph.incoming(symbol.id).any(leads_here)
    })
}
