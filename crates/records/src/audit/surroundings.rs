//! What a finding's code means beyond its own tokens and its edges: where its foreign names are imported from, and the
//! top-level code that touches its variables.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use lodemap_analysis::symbols::spelling_of;
use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_index::Map;
use lodemap_index::text::is_in_word;
use lodemap_languages::{Import, dissect};
use lodemap_model::{AnchorHash, CodeHash, EdgeKind, SymbolKey, SymbolKind};

use crate::Result;

/// The files that have been read in one revision of the map.
#[derive(Default)]
struct Read {
    files: Mutex<HashMap<FileId, Arc<Imports>>>,
}

struct Imports {
    text: String,
    /// Those that bind no name of the workspace. An edge shows where the others lead.
    foreign: Vec<Import>,
}

/// A hash for each file that has any of this. Findings store them, so what goes into one must never change.
pub(crate) fn hashes(map: &Map, code: &[SymbolRef<'_>]) -> Result<BTreeMap<FileId, AnchorHash>> {
    let graph = map.graph();
    let mut facts = BTreeMap::<FileId, BTreeSet<String>>::new();
    for symbol in code {
        let imports = imports(map, symbol.file)?;
        let words: BTreeSet<_> = symbol.extent.of(&imports.text).split(|c| !is_in_word(c)).collect();
        for import in imports.foreign.iter().filter(|import| words.contains(import.name.as_str())) {
            facts.entry(symbol.file).or_default().insert(import.origin.clone());
        }
        for file in touching(graph, *symbol) {
            facts.entry(file.file).or_default().insert(format!("{:016x}", file.hashes.own.tokens));
        }
    }
    let hash = |facts: BTreeSet<String>| CodeHash::flat(SymbolKey::of(&Vec::from_iter(facts).join("\n")).0);
    Ok(facts.into_iter().map(|(file, facts)| (file, AnchorHash::new(hash(facts)))).collect())
}

/// The files whose top-level code uses a variable, and so may change its value.
fn touching<'g>(graph: &'g CodeGraph, variable: SymbolRef<'_>) -> Vec<SymbolRef<'g>> {
    if variable.kind != SymbolKind::Constant {
        return Vec::new();
    }
    let uses = graph.incoming(variable.id).filter(|edge| edge.kind == EdgeKind::References);
    uses.map(|edge| graph.symbol(edge.from)).filter(|user| user.kind == SymbolKind::File).collect()
}

fn imports(map: &Map, file: FileId) -> Result<Arc<Imports>> {
    let read = map.derived(Read::default);
    let lock = || read.files.lock().unwrap_or_else(PoisonError::into_inner);
    if let Some(imports) = lock().get(&file) {
        return Ok(Arc::clone(imports));
    }
    let graph = map.graph();
    let text = map.source(file)?;
    let edges = graph.symbols_in(file).flat_map(|symbol| graph.outgoing(symbol.id));
    let imported = edges.filter(|edge| edge.kind == EdgeKind::Imports).map(|edge| graph.symbol(edge.to));
    let ours: BTreeSet<_> = imported.map(spelling_of).collect();
    let anatomies = dissect(&graph.file(file).path, &text, text.as_bytes()).anatomies;
    let all = anatomies.into_iter().flat_map(|anatomy| anatomy.imports);
    let foreign = all.filter(|import| !ours.contains(import.name.as_str())).collect();
    Ok(Arc::clone(lock().entry(file).or_insert(Arc::new(Imports { text, foreign }))))
}
