//! What the imports of test files tell: their runner, and through which files a shared test is run.

use lodemap_model::{Layout, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::tools::Tool;
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;
use crate::typescript::suites::is_test_file;

/// Its steps may take their assertions from another runner.
const CUCUMBER: &str = "@cucumber/cucumber";
/// Runners for which there is no command, and whose tests no other runs.
const OTHER_RUNNERS: [&str; 7] = ["ava", "bun:test", "tap", "tape", "uvu", "@japa/runner", CUCUMBER];

#[derive(Debug, Default)]
pub(super) struct Imports {
    /// The files that import their runner, themselves or through others. `None` for one of the other runners.
    tools: FxHashMap<String, Option<Tool>>,
    /// For a file, the test files that import it.
    importers: FxHashMap<String, Vec<String>>,
}

impl Imports {
    pub(super) fn new(sources: &Sources<'_>, layout: &Layout) -> Imports {
        let mut imports = Imports::default();
        let mut by_key = FxHashMap::default();
        let mut pending = Vec::new();
        for &(path, summary) in &sources.files {
            let tool = summary.imports.iter().find_map(|import| Tool::of_module(import));
            let tool = tool.filter(|_| !summary.imports.iter().any(|import| import == CUCUMBER));
            let is_for_cypress = paths::stem(path).ends_with(".cy") || path.split('/').any(|name| name == "cypress");
            let is_foreign = summary.imports.iter().any(|import| OTHER_RUNNERS.contains(&import.as_str()));
            if tool.is_some() || is_foreign || is_for_cypress {
                imports.tools.insert(path.to_owned(), tool);
            }
            if tool.is_some() || is_test_file(path) {
                by_key.insert(SymbolKey::of(path), path);
            }
            // These two have no globals, so a file that does not import its `test` from them has it from such a file.
            pending.extend(tool.filter(|tool| !tool.has_globals()).map(|tool| (path.to_owned(), tool)));
        }
        for &(path, summary) in sources.files.iter().filter(|(path, _)| is_test_file(path)) {
            let file = SymbolKey::of(path);
            let places = summary.imports.iter().flat_map(|import| layout.step(file, Layout::import(import)));
            for &imported in places.filter_map(|place| by_key.get(&place.file)) {
                imports.importers.entry(imported.to_owned()).or_default().push(path.to_owned());
            }
        }
        while let Some((path, tool)) = pending.pop() {
            for importer in imports.importers.get(&path).into_iter().flatten() {
                if !imports.tools.contains_key(importer) {
                    imports.tools.insert(importer.clone(), Some(tool));
                    pending.push((importer.clone(), tool));
                }
            }
        }
        imports
    }

    /// `None` if the imports do not tell, and `Some(None)` if they tell of a runner that has no command.
    pub(super) fn tool(&self, path: &str) -> Option<Option<Tool>> {
        self.tools.get(path).copied()
    }

    /// The files to give a runner for the tests written in one. Those of a helper are declared when others load it.
    pub(super) fn entries<'i>(&'i self, path: &'i str) -> Vec<&'i str> {
        let mut entries = Vec::new();
        let mut seen = FxHashSet::from_iter([path]);
        let mut pending = vec![path];
        while let Some(file) = pending.pop() {
            let is_named_as_test = matches!(paths::stem(file).rsplit(['.', '-', '_']).next(), Some("test" | "spec"));
            let importers = self.importers.get(file).map_or(&[][..], Vec::as_slice);
            if is_named_as_test || importers.is_empty() {
                entries.push(file);
            } else {
                pending.extend(importers.iter().rev().map(String::as_str).filter(|importer| seen.insert(importer)));
            }
        }
        if entries.is_empty() { vec![path] } else { entries }
    }
}
