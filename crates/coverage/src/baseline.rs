//! The code that some records are of, and how the map has drifted from it.
//!
//! A hash that a later release works out otherwise only makes a record hold less, which is safe.

use std::collections::BTreeMap;

use lodemap_analysis::Snapshot;
use lodemap_analysis::symbols::is_container;
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_languages::{body_bytes, dissect, word_offsets};
use lodemap_model::{CodeHash, EdgeKind, Flags, Span, SymbolKey, SymbolKind};
use rustc_hash::{FxHashMap, FxHashSet};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::Result;

/// Every symbol of one revision, by its id there.
#[derive(Serialize, Deserialize)]
pub(crate) struct Baseline {
    pub(crate) symbols: Vec<Print>,
    /// By the ids of their own symbols.
    files: BTreeMap<u32, String>,
}

#[derive(Serialize, Deserialize)]
pub(crate) struct Print {
    key: u64,
    name: u32,
    parent: u32,
    /// Its own code.
    own: u64,
    /// For a file or a module, that without its imports. For a function, its header with its decorators.
    outer: u64,
    /// What its names lead to, which an import can change.
    uses: u32,
    /// Whether it is a function with a line of its own to execute, and no test.
    pub(crate) is_traceable: bool,
    is_test: bool,
}

/// What has become of a baseline's symbols.
pub(crate) struct Drift {
    /// For each, the symbol that it is now.
    pub(crate) successors: Vec<Option<SymbolId>>,
    /// The symbols that are new or act otherwise.
    pub(crate) changed: Vec<SymbolId>,
    /// The functions whose header or class has changed, which can matter to a test that never executed them.
    pub(crate) reheaded: FxHashSet<SymbolId>,
    /// The paths of the files that are no longer there.
    pub(crate) gone: Vec<String>,
}

impl Baseline {
    pub(crate) fn of(snapshot: &Snapshot) -> Result<Baseline> {
        let graph = snapshot.graph();
        let mut symbols = Vec::with_capacity(graph.symbol_count());
        let mut outer = OuterHashes { snapshot, dissected: None };
        for symbol in graph.symbols() {
            let has_code =
                || Ok::<_, crate::Error>(body_bytes(&symbol, symbol.name(), &snapshot.source(symbol.file)?) > 0);
            symbols.push(Print {
                key: symbol.key.0,
                name: short_hash(symbol.name()),
                parent: symbol.parent().map_or(symbol.id, |parent| parent.id).0,
                own: packed(symbol.hashes.own),
                outer: outer.of(symbol)?,
                uses: uses(graph, symbol.id, |target| Some(target.0)),
                is_traceable: symbol.kind.is_function() && !symbol.flags.has(Flags::TEST) && has_code()?,
                is_test: symbol.flags.has(Flags::TEST),
            });
        }
        let files = graph.files().map(|(id, file)| (graph.file_symbol(id).id.0, file.path.to_string())).collect();
        Ok(Baseline { symbols, files })
    }

    /// `watched` tells the functions whose removal shows in the records of the tests that it concerns.
    pub(crate) fn drift(&self, snapshot: &Snapshot, watched: &[bool]) -> Result<Drift> {
        let graph = snapshot.graph();
        let successors = self.successors(graph);
        let predecessors = predecessors(graph, &successors);

        let mut changed = Vec::new();
        let mut reheaded = FxHashSet::default();
        let mut outer = OuterHashes { snapshot, dissected: None };
        for symbol in graph.symbols() {
            let Some(before) = predecessors[symbol.id.index()].map(|old: u32| &self.symbols[old as usize]) else {
                if !outer.only_holds_symbols(symbol)? {
                    changed.push(symbol.id);
                }
                continue;
            };
            // A route's hash is that of its handler, which answers for itself.
            let is_edited = symbol.kind != SymbolKind::Route && before.own != packed(symbol.hashes.own);
            let has_new_outside = is_edited && before.outer != outer.of(symbol)?;
            let is_rebound = || before.uses != uses(graph, symbol.id, |target| predecessors[target.index()]);
            let has_new_code = if has_imports(symbol) { has_new_outside } else { is_edited };
            // A method overrides by its name and its class.
            let is_redeclared = symbol.parent().is_some_and(|class| {
                let is_elsewhere = predecessors[class.id.index()] != Some(before.parent);
                symbol.kind == SymbolKind::Method
                    && (before.name != short_hash(symbol.name()) || is_elsewhere && class.kind.is_type())
            });
            if has_new_code || is_redeclared || is_rebound() {
                changed.push(symbol.id);
            }
            if has_new_outside || is_redeclared {
                reheaded.insert(symbol.id);
            }
        }
        // To lose a field or an override can change what a class does, though nothing named it.
        let gone = self.symbols.iter().enumerate().filter(|&(old, _)| successors[old].is_none() && !watched[old]);
        changed.extend(
            gone.filter(|(_, print)| !print.is_test).filter_map(|(_, print)| successors[print.parent as usize]),
        );
        let gone = self.files.values().filter(|path| graph.file_at(path).is_none()).cloned().collect();
        Ok(Drift { successors, changed, reheaded, gone })
    }

    /// A symbol is known by its id. Failing that, it has moved or been renamed if it alone has the same code.
    pub(crate) fn successors(&self, graph: &CodeGraph) -> Vec<Option<SymbolId>> {
        let mut successors: Vec<_> = self.symbols.iter().map(|print| graph.with_key(SymbolKey(print.key))).collect();
        let kept: FxHashSet<_> = successors.iter().flatten().copied().collect();
        let mut gone = FxHashMap::<u64, usize>::default();
        for (print, _) in self.symbols.iter().zip(&successors).filter(|(_, now)| now.is_none()) {
            *gone.entry(print.own).or_default() += 1;
        }
        let mut come = FxHashMap::<u64, Vec<SymbolId>>::default();
        // The name is all there is to a route, and nearly all there is to a field.
        let can_move = |symbol: &SymbolRef| !matches!(symbol.kind, SymbolKind::Route | SymbolKind::Field);
        for symbol in graph.symbols().filter(|symbol| !kept.contains(&symbol.id)).filter(can_move) {
            come.entry(packed(symbol.hashes.own)).or_default().push(symbol.id);
        }
        for (print, now) in self.symbols.iter().zip(&mut successors).filter(|(_, now)| now.is_none()) {
            if let (1, Some(&[only])) = (gone[&print.own], come.get(&print.own).map(Vec::as_slice)) {
                *now = Some(only);
            }
        }
        successors
    }

    /// Records that were made before some files changed cannot vouch for those.
    pub(crate) fn forget(&mut self, symbol: u32) {
        let print = &mut self.symbols[symbol as usize];
        (print.own, print.outer) = (0, 0);
    }

    /// By symbol, its file's own symbol. That is its own parent, and comes before the others.
    pub(crate) fn files(&self) -> impl Iterator<Item = u32> {
        (0..).zip(&self.symbols).scan(0, |file, (index, print)| {
            if print.parent == index {
                *file = index;
            }
            Some(*file)
        })
    }

    pub(crate) fn symbols_of_file(&self, file: u32) -> impl Iterator<Item = usize> {
        let first = file as usize;
        (first..self.symbols.len())
            .take_while(move |&index| index == first || self.symbols[index].parent as usize != index)
    }
}

/// By each symbol of the map, its index in the baseline.
pub(crate) fn predecessors(graph: &CodeGraph, successors: &[Option<SymbolId>]) -> Vec<Option<u32>> {
    let mut predecessors = vec![None; graph.symbol_count()];
    for (old, now) in (0..).zip(successors) {
        if let Some(now) = now {
            predecessors[now.index()] = Some(old);
        }
    }
    predecessors
}

/// Works out [`Print::outer`]. Symbols come file by file, so it parses each file once.
struct OuterHashes<'s> {
    snapshot: &'s Snapshot,
    dissected: Option<(&'s str, Vec<CodeHash>)>,
}

impl<'s> OuterHashes<'s> {
    /// Whether it is a file that runs nothing by itself, such as one that functions have moved to.
    fn only_holds_symbols(&mut self, symbol: SymbolRef<'s>) -> Result<bool> {
        let mut edges = self.snapshot.graph().outgoing(symbol.id);
        let is_idle = symbol.kind == SymbolKind::File
            && has_imports(symbol)
            && edges.all(|edge| matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports));
        Ok(is_idle && self.of(symbol)? == packed(dissect(symbol.path(), "", b"").anatomies[0].code))
    }

    fn of(&mut self, symbol: SymbolRef<'s>) -> Result<u64> {
        if symbol.kind.is_function() {
            let source = self.snapshot.source(symbol.file)?;
            let start = if symbol.doc.end <= symbol.signature.start { symbol.doc.end } else { 0 };
            let decorators = Span { start: start.max(symbol.extent.start), end: symbol.signature.start }.of(&source);
            // To call a generator executes none of it.
            let is_generator = word_offsets(symbol.extent.of(&source), "yield").next().is_some();
            let decorators = xxh3_64(decorators.split_whitespace().collect::<String>().as_bytes());
            return Ok(decorators ^ symbol.hashes.signature ^ u64::from(is_generator));
        }
        if !has_imports(symbol) {
            return Ok(0);
        }
        if self.dissected.as_ref().is_none_or(|(path, _)| *path != symbol.path()) {
            let source = self.snapshot.source(symbol.file)?;
            let anatomies = dissect(symbol.path(), &source, source.as_bytes()).anatomies;
            self.dissected = Some((symbol.path(), anatomies.iter().map(|anatomy| anatomy.code).collect()));
        }
        let code = self.dissected.as_ref().and_then(|(_, codes)| codes.get(symbol.index_in_file()));
        Ok(packed(*code.unwrap_or(&symbol.hashes.own)))
    }
}

fn has_imports(symbol: SymbolRef<'_>) -> bool {
    is_container(symbol) && symbol.language().is_some()
}

fn short_hash(name: &str) -> u32 {
    xxh3_64(name.as_bytes()) as u32
}

fn packed(hash: CodeHash) -> u64 {
    hash.tokens ^ u64::from(hash.structure)
}

/// A hash of what a symbol surely uses, and of what a file may import for its effects. `place` gives each target's id in the baseline.
fn uses(graph: &CodeGraph, id: SymbolId, place: impl Fn(SymbolId) -> Option<u32>) -> u32 {
    let is_file = graph.symbol(id).kind == SymbolKind::File;
    let edges = graph.outgoing(id).filter(|edge| is_file || edge.confidence.is_asserted());
    let used = edges.filter(|edge| !matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports));
    let mut places: Vec<_> = used.map(|edge| place(edge.to).unwrap_or(u32::MAX).to_le_bytes()).collect();
    places.sort_unstable();
    places.dedup();
    xxh3_64(places.as_flattened()) as u32
}
