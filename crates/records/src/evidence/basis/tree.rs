//! All files that no rule ignores, those that the map skips included, arranged to be found by name and by folder.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::io::Read;
use std::sync::Arc;

use lodemap_graph::{FileId, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::{configures_build, loaded_name};
use lodemap_model::{file_name, folders_of};

use super::role::{Role, is_documentation, is_fixture};

/// A report's root element starts within this many bytes.
const REPORT_PROBE_BYTES: u64 = 1024;
const REPORT_ROOTS: [&str; 3] = ["<testsuite", "<coverage", "-//JACOCO//"];

pub(super) struct Tree {
    /// Sorted by path.
    files: Vec<Entry>,
    by_name: HashMap<String, Vec<usize>>,
    modules: HashMap<String, Vec<FileId>>,
    /// The folders with source files in or below them, other than fixtures.
    code_folders: HashSet<String>,
}

pub(super) struct Entry {
    pub path: Arc<str>,
    /// Set if it is parsed.
    pub source: Option<FileId>,
}

impl Tree {
    pub(super) fn new(map: &Map) -> Tree {
        let mapped = map.graph().files();
        let mapped =
            mapped.map(|(id, file)| Entry { path: file.path.clone(), source: (!file.outline.is_text()).then_some(id) });
        let skipped = map.skipped().iter().map(|skipped| Entry { path: skipped.path.clone(), source: None });
        let mut files: Vec<_> = mapped.chain(skipped).collect();
        files.sort_by(|a, b| a.path.cmp(&b.path));

        let mut by_name = HashMap::<_, Vec<_>>::new();
        let mut modules = HashMap::<_, Vec<_>>::new();
        let mut code_folders = HashSet::new();
        for (place, Entry { path, source }) in files.iter().enumerate() {
            by_name.entry(file_name(path).to_owned()).or_default().push(place);
            let Some(source) = source else { continue };
            modules.entry(loaded_name(path).to_owned()).or_default().push(*source);
            if !is_fixture(path) && !code_folders.contains(folder_of(path)) {
                code_folders.extend(folders_of(path).map(str::to_owned));
            }
        }
        Tree { files, by_name, modules, code_folders }
    }

    /// The files whose path ends as `spelt` does.
    pub(super) fn ending_as(&self, spelt: &str) -> Vec<&Entry> {
        let ends_with = |long: &str, short: &str| long.strip_suffix(short).is_some_and(|rest| folder_of(rest) == rest);
        let namesakes = self.by_name.get(file_name(spelt)).into_iter().flatten().map(|&place| &self.files[place]);
        namesakes.filter(|file| ends_with(&file.path, spelt) || ends_with(spelt, &file.path)).collect()
    }

    /// The source files that are loaded by this name.
    pub(super) fn modules(&self, name: &str) -> &[FileId] {
        self.modules.get(name).map_or(&[], Vec::as_slice)
    }

    /// The files at any depth below a folder, which ends in `/` unless it is the root.
    pub(super) fn under(&self, folder: &str) -> &[Entry] {
        let rest = &self.files[self.files.partition_point(|file| &*file.path < folder)..];
        &rest[..rest.partition_point(|file| file.path.starts_with(folder))]
    }

    pub(super) fn has_code(&self, folder: &str) -> bool {
        self.code_folders.contains(folder)
    }

    /// The build files and the data that sit beside some code.
    ///
    /// A file belongs to the nearest folder above it that has code, and so to all code below that folder. The top of
    /// a repository collects files of every kind, so its data belongs only to the code that is directly in it.
    pub(super) fn beside(&self, map: &Map, code: &BTreeSet<&str>) -> impl Iterator<Item = &Entry> {
        let direct: HashSet<_> = code.iter().map(|path| folder_of(path)).collect();
        let above: HashSet<_> = code.iter().flat_map(|path| folders_of(path)).collect();
        let others = self.files.iter().filter(|file| file.may_be_read() && !code.contains(&*file.path));
        others.filter(move |file| {
            let home = folders_of(&file.path).find(|folder| self.has_code(folder)).unwrap_or_default();
            if !above.contains(home) {
                return false;
            }
            let is_near = !home.is_empty() || direct.contains(home) || direct.contains(folder_of(&file.path));
            match Role::of(&file.path[home.len()..]) {
                Role::Build => true,
                role => is_near && file.is_data(role, map),
            }
        })
    }
}

impl Entry {
    /// Whether it may be an input in ways that no edge of the graph shows.
    pub(super) fn may_be_read(&self) -> bool {
        self.source.is_none() || is_fixture(&self.path) || configures_build(&self.path)
    }

    pub(super) fn is_data(&self, role: Role, map: &Map) -> bool {
        match role {
            Role::Build | Role::Data => true,
            Role::Xml => !self.is_report(map),
            Role::Prose | Role::Output | Role::Aside => false,
        }
    }

    fn is_report(&self, map: &Map) -> bool {
        let mut start = Vec::new();
        let read = map.open(&self.path).and_then(|file| file.take(REPORT_PROBE_BYTES).read_to_end(&mut start));
        read.is_ok() && REPORT_ROOTS.iter().any(|root| lodemap_index::decode(&start).contains(root))
    }
}

/// Whether a symbol of a covered folder of code is code or data. To cover a folder of docs is to mean them.
pub(super) fn counts_in(folder: &str, symbol: SymbolRef<'_>, map: &Map) -> bool {
    if !symbol.is_text() || is_documentation(folder) {
        return true;
    }
    let file = Entry { path: symbol.path().into(), source: None };
    file.is_data(Role::of(&file.path[folder.len()..]), map)
}

pub(super) fn folder_of(path: &str) -> &str {
    &path[..path.rfind('/').map_or(0, |at| at + 1)]
}
