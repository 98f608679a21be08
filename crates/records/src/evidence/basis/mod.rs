//! All that a run of some code may depend on: what the graph reaches, what its strings name, and the files beside it.

mod clues;
mod paths;
mod role;
mod tree;

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_index::Map;
use lodemap_model::Flags;
use rayon::prelude::*;

use clues::{Clue, Sign};
use paths::Spelt;
use tree::Tree;

use crate::{Checkout, Result};

#[derive(Default)]
pub(super) struct Basis {
    /// In the order of the graph.
    pub symbols: Vec<SymbolId>,
    /// The paths of the data and the build files.
    pub files: BTreeSet<Arc<str>>,
    /// Those of them that a string names in full. The others only lie where the code may look.
    pub named: BTreeSet<Arc<str>>,
}

/// What has been found out about one revision of the map.
struct Studied {
    tree: Tree,
    clues: Mutex<HashMap<FileId, Arc<[Clue]>>>,
}

impl Basis {
    /// That of stored targets. A folder of code stands for neither the docs nor the reports in it.
    pub(super) fn of_targets(checkout: &Checkout<'_>, targets: &[String]) -> Result<Basis> {
        let map = checkout.map()?;
        let studied = Studied::of(map);
        let mut covered = Vec::new();
        for target in targets {
            let folder = target.strip_prefix(&checkout.stored("")).filter(|folder| studied.tree.has_code(folder));
            let symbols = checkout.covered(std::slice::from_ref(target)).into_iter().map(|id| map.graph().symbol(id));
            let counts = |symbol: &SymbolRef<'_>| folder.is_none_or(|folder| tree::counts_in(folder, *symbol, map));
            covered.extend(symbols.filter(counts).map(|symbol| symbol.id));
        }
        Basis::of(map, &covered)
    }

    pub(super) fn of(map: &Map, covered: &[SymbolId]) -> Result<Basis> {
        let graph = map.graph();
        let studied = Studied::of(map);
        let mut seeds = covered.to_vec();
        loop {
            let symbols = graph.reach(&seeds);
            let is_reached = |id: &SymbolId| symbols.binary_search(id).is_ok();
            let files: BTreeSet<_> = symbols.iter().map(|&id| graph.symbol(id).file).collect();
            let clues = files.par_iter().map(|&file| studied.clues(map, file)).collect::<Result<Vec<_>>>()?;
            let held = clues.iter().flat_map(|clues| clues.iter()).filter(|clue| is_reached(&clue.holder));
            let mut signs: Vec<_> = held.map(|clue| &clue.sign).collect();
            let further = studied.clues_of_unparsed(map, &signs)?;
            signs.extend(further.iter().flat_map(|clues| clues.iter()).map(|clue| &clue.sign));

            let known = seeds.len();
            seeds.extend(named_code(graph, &signs, is_reached).into_iter().filter(|id| !is_reached(id)));
            if seeds.len() == known {
                let code = files.iter().map(|&file| &*graph.file(file).path).collect();
                let named = signs.iter().filter_map(|sign| sign.file()).cloned().collect();
                return Ok(Basis { files: studied.files(map, &code, &signs), named, symbols });
            }
        }
    }
}

impl Sign {
    /// The file that is not code, if it names one in full.
    fn file(&self) -> Option<&Arc<str>> {
        if let Sign::Spells(Spelt::File(path)) = self { Some(path) } else { None }
    }
}

impl Studied {
    fn of(map: &Map) -> Arc<Studied> {
        map.derived(|| Studied { tree: Tree::new(map), clues: Mutex::default() })
    }

    fn clues(&self, map: &Map, file: FileId) -> Result<Arc<[Clue]>> {
        let lock = || self.clues.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(clues) = lock().get(&file) {
            return Ok(Arc::clone(clues));
        }
        let clues: Arc<[Clue]> = clues::clues(map, &self.tree, file)?.into();
        lock().insert(file, Arc::clone(&clues));
        Ok(clues)
    }

    /// Those in the templates, components and scripts that `signs` name, and in those that these name in turn.
    fn clues_of_unparsed(&self, map: &Map, signs: &[&Sign]) -> Result<Vec<Arc<[Clue]>>> {
        let named = |sign: &Sign| map.graph().file_at(sign.file()?);
        let mut pending: Vec<_> = signs.iter().copied().filter_map(named).collect();
        let mut seen = BTreeSet::new();
        let mut found = Vec::new();
        while let Some(file) = pending.pop() {
            if map.graph().file(file).outline.is_text() && seen.insert(file) {
                let clues = self.clues(map, file)?;
                pending.extend(clues.iter().filter_map(|clue| named(&clue.sign)));
                found.push(clues);
            }
        }
        Ok(found)
    }

    fn files(&self, map: &Map, code: &BTreeSet<&str>, signs: &[&Sign]) -> BTreeSet<Arc<str>> {
        let spelt = signs.iter().filter_map(|sign| if let Sign::Spells(spelt) = sign { Some(spelt) } else { None });
        let named = spelt.collect::<BTreeSet<_>>().into_iter().flat_map(|spelt| spelt.data(&self.tree, map));
        let beside = self.tree.beside(map, code).map(|file| file.path.clone());
        named.filter(|path| !code.contains(&**path)).chain(beside).collect()
    }
}

/// The code that is run as a process, or found by its name.
fn named_code(graph: &CodeGraph, signs: &[&Sign], is_reached: impl Fn(&SymbolId) -> bool) -> BTreeSet<SymbolId> {
    let is_loading = signs.iter().any(|sign| matches!(sign, Sign::Loads | Sign::Launches(_)));
    // A function can be looked up only in a type or a module that the code has.
    let holder = |function| graph.type_of_member(function).or(graph.symbol(function).parent().map(|parent| parent.id));
    let mut symbols = BTreeSet::new();
    let mut modules = BTreeSet::new();
    let mut launched = BTreeSet::new();
    for sign in signs {
        match sign {
            Sign::Spells(Spelt::Source(file)) => modules.extend([*file]),
            Sign::NamesModule(file) if is_loading => modules.extend([*file]),
            Sign::LooksUp(function) if holder(*function).is_some_and(|id| is_reached(&id)) => {
                symbols.extend([*function])
            }
            Sign::Launches(family) => launched.extend([*family]),
            Sign::Spells(_) | Sign::NamesModule(_) | Sign::LooksUp(_) | Sign::Loads => {}
        }
    }
    for file in modules.into_iter().map(|file| graph.file_symbol(file)) {
        let offered = file.children().filter(|child| child.flags.has(Flags::PUBLIC | Flags::ENTRY_POINT));
        symbols.extend(offered.chain([file]).map(|symbol| symbol.id));
    }
    for family in launched {
        let entries = graph.flagged(Flags::ENTRY_POINT).filter(|entry| !entry.flags.has(Flags::TEST_CODE));
        symbols.extend(entries.filter(|entry| entry.family() == Some(family)).map(|entry| entry.id));
    }
    symbols
}
