//! The files on which every test of a package rests, though no code names them.

use std::collections::{BTreeSet, HashSet};

use lodemap_frameworks::is_migration;
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_languages::{configured_families, is_manifest};
use lodemap_model::{Flags, Language, folders_of};

use crate::paths::lies_in_docs;
use crate::symbols::is_imported;

/// A folder, which is empty or ends in `/`, and the code of one family of languages in it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Package<'p> {
    folder: &'p str,
    family: Language,
}

/// The tests of the packages that a manifest, a lock file, a runner's settings or a migration belongs to, and those of
/// other packages whose files lead to one of these. Each comes with the first such file among `paths`.
pub(super) fn tests_resting_on<'p>(
    graph: &CodeGraph,
    paths: impl IntoIterator<Item = &'p str>,
) -> Vec<(&'p str, Vec<SymbolId>)> {
    let mut seen = BTreeSet::new();
    let mut found = Vec::new();
    for path in paths {
        for package in packages_of(graph, path).into_iter().filter(|&package| seen.insert(package)) {
            found.push((path, package.tests(graph)));
        }
    }
    found
}

fn packages_of<'p>(graph: &CodeGraph, path: &'p str) -> Vec<Package<'p>> {
    let configured: Vec<_> = configured_families(path).collect();
    if !configured.is_empty() {
        // Such a file may have a folder to itself, as in `requirements/` or `.cargo/`. The docs have tools of their own.
        let folders = || folders_of(path).take(if lies_in_docs(path) { 1 } else { usize::MAX });
        let home = |family| folders().map(|folder| Package { folder, family }).find(|package| package.has_code(graph));
        return configured.into_iter().filter_map(home).collect();
    }
    // What is imported is the code of a tool for migrations, or a helper, and has its edges.
    let file = graph.file_at(path);
    if !is_migration(path) || lies_in_docs(path) || file.is_some_and(|file| is_imported(graph, file)) {
        return Vec::new();
    }
    if file.is_some_and(|file| graph.symbols_in(file).any(|symbol| symbol.flags.has(Flags::TEST))) {
        return Vec::new();
    }
    let own_family = Language::of_path(path).filter(|language| !language.is_glue()).map(Language::family);
    let manifests = graph.files().map(|(_, file)| &*file.path).filter(|path| is_manifest(path));
    let declared: BTreeSet<_> = manifests
        .filter_map(|manifest| {
            Some((manifest, folders_of(path).find(|&folder| Some(folder) == folders_of(manifest).next())?))
        })
        .flat_map(|(manifest, folder)| configured_families(manifest).map(move |family| Package { folder, family }))
        .filter(|package| own_family.is_none_or(|own| own == package.family))
        .collect();
    match declared.last() {
        Some(nearest) => declared.iter().filter(|package| package.folder == nearest.folder).copied().collect(),
        None => {
            let families = Language::ALL.into_iter().filter(|&family| own_family.is_none_or(|own| own == family));
            families.map(|family| Package { folder: "", family }).collect()
        }
    }
}

impl Package<'_> {
    fn holds(self, symbol: SymbolRef<'_>) -> bool {
        symbol.family() == Some(self.family) && symbol.path().starts_with(self.folder)
    }

    fn has_code(self, graph: &CodeGraph) -> bool {
        graph.files().any(|(file, _)| self.holds(graph.file_symbol(file)))
    }

    fn tests(self, graph: &CodeGraph) -> Vec<SymbolId> {
        let mut pending: Vec<_> =
            graph.files().map(|(file, _)| file).filter(|&file| self.holds(graph.file_symbol(file))).collect();
        let mut files: HashSet<_> = pending.iter().copied().collect();
        while let Some(file) = pending.pop() {
            let uses = graph.symbols_in(file).flat_map(|symbol| graph.incoming(symbol.id));
            let users = uses.filter(|edge| edge.confidence.is_asserted()).map(|edge| graph.symbol(edge.from));
            pending.extend(
                users
                    .filter(|user| user.family() == Some(self.family))
                    .map(|user| user.file)
                    .filter(|&user| files.insert(user)),
            );
        }
        graph.flagged(Flags::TEST).filter(|test| files.contains(&test.file)).map(|test| test.id).collect()
    }
}
