//! Where the effects start of all that has changed since a run was recorded.

use std::collections::{BTreeSet, HashSet};

use lodemap_graph::{CodeGraph, Seed, SymbolId, SymbolRef};
use lodemap_model::{EdgeKind, Flags, Language, SymbolKind, folders_of};

use super::packages::tests_resting_on;
use crate::naming::{MAX_FILES, naming};
use crate::{Result, Snapshot};

pub(super) struct Causes {
    pub(super) seeds: Vec<Seed>,
    /// The tests that are concerned, though no chain need lead to them.
    pub(super) tests: HashSet<SymbolId>,
}

impl Causes {
    /// `gone` has the paths of files.
    pub(super) fn of(snapshot: &Snapshot, changed: &[SymbolId], gone: &[String]) -> Result<Causes> {
        let graph = snapshot.graph();
        let changed = || changed.iter().map(|&id| graph.symbol(id));
        let has_effect = |symbol: &SymbolRef| symbol.language().is_some() || graph.fan_in(symbol.id) > 0;
        let readers = changed().flat_map(|symbol| unseen_readers(graph, symbol));
        let seeds = changed().filter(has_effect).map(|symbol| symbol.id).chain(readers).map(Seed::body).collect();

        let paths: BTreeSet<_> = changed().map(SymbolRef::path).chain(gone.iter().map(String::as_str)).collect();
        let tests = tests_resting_on(graph, paths.iter().copied()).into_iter().flat_map(|(_, tests)| tests).collect();
        let mut causes = Causes { seeds, tests };
        let others: Vec<_> =
            paths.into_iter().filter(|path| Language::of_path(path).is_none_or(Language::is_glue)).collect();
        if others.len() > MAX_FILES {
            causes.tests.extend(graph.flagged(Flags::TEST).map(|test| test.id));
        } else {
            others.into_iter().try_for_each(|path| causes.add_data(snapshot, path))?;
        }
        Ok(causes)
    }

    fn add_data(&mut self, snapshot: &Snapshot, path: &str) -> Result<()> {
        let graph = snapshot.graph();
        let known = self.seeds.len();
        self.seeds.extend(naming(snapshot, path)?.into_iter().filter_map(|naming| naming.seed(graph)));
        // Tests often read all that lies in a folder below their own.
        if self.seeds.len() == known && crate::paths::lies_in(path, &["test", "tests", "__tests__", "spec", "testdata"])
        {
            let beside =
                |folder| graph.flagged(Flags::TEST).filter(move |test| folders_of(test.path()).next() == Some(folder));
            let nearest = folders_of(path).find(|&folder| beside(folder).next().is_some());
            self.tests.extend(nearest.into_iter().flat_map(beside).map(|test| test.id));
        }
        Ok(())
    }
}

/// A constant that nothing names may be looked up by whatever imports its file.
fn unseen_readers(graph: &CodeGraph, symbol: SymbolRef<'_>) -> Vec<SymbolId> {
    let is_named = || graph.incoming(symbol.id).any(|edge| edge.kind != EdgeKind::Contains);
    if symbol.kind != SymbolKind::Constant || is_named() {
        return Vec::new();
    }
    let file = graph.file_symbol(symbol.file).id;
    let imports = graph.incoming(file).filter(|edge| edge.kind == EdgeKind::Imports);
    imports.map(|edge| edge.from).chain([file]).collect()
}
