//! The set-up files of each test file: those that the nearest settings of its runner name.

use lodemap_model::facts::{Access, Binding, ExprId};
use lodemap_model::{Layout, Name, Place, RunnerSettings, Summary, SymbolKey};
use rustc_hash::FxHashMap;

use super::layout::Modules;
use super::runner_settings;
use super::suites::is_test_file;
use super::testing::Tool;
use super::{PROPERTY, Reader};
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;

/// What a runner calls of a set-up file, beside the value that stands for the module.
const EXPORTS: [&str; 6] = ["default", "setup", "teardown", "mochaHooks", "mochaGlobalSetup", "mochaGlobalTeardown"];
/// The most files of settings that one takes in.
const MAX_SHARED: usize = 8;

/// The tests that some settings apply to. One package may have both Playwright and a runner of unit tests.
#[derive(PartialEq, Eq, Hash)]
struct Domain {
    folder: String,
    is_playwright: bool,
}

struct Workspace<'w, 'f> {
    sources: &'w Sources<'f>,
    modules: &'w Modules<'f>,
}

pub(super) fn lay_out<'f>(sources: &Sources<'f>, modules: &Modules<'f>, layout: &mut Layout) {
    let workspace = Workspace { sources, modules };
    let domains = workspace.domains();
    if domains.values().all(Vec::is_empty) {
        return;
    }
    for &(path, summary) in sources.files.iter().filter(|(path, _)| is_test_file(path)) {
        let is_playwright = workspace.uses_playwright(path, summary);
        let nearest =
            paths::folders(path).find_map(|folder| domains.get(&Domain { folder: folder.to_owned(), is_playwright }));
        for set_up in nearest.into_iter().flatten() {
            layout.add(SymbolKey::of(path), Layout::FIXTURES, Place::of_file(SymbolKey::of(set_up)));
        }
    }
}

impl Reader<'_> {
    /// `file` is this file as a module.
    pub(super) fn run_exports_of_set_ups(&mut self, file: ExprId) {
        let set_ups = self.facts.member(file, Layout::FIXTURES, Access::Step);
        for name in EXPORTS.map(Name::of).into_iter().chain([Binding::WHOLE_MODULE]) {
            let export = self.facts.member(set_ups, name, PROPERTY);
            self.facts.set_up(export);
        }
    }
}

impl<'f> Workspace<'_, 'f> {
    fn domains(&self) -> FxHashMap<Domain, Vec<&'f str>> {
        let manifests = &self.modules.manifests;
        let mut domains = FxHashMap::<_, Vec<_>>::default();
        for &(path, summary) in self.sources.workspace {
            let settings = match &summary.manifest {
                Some(_) if paths::has_name(path, "package.json") => {
                    manifests.at(path).and_then(runner_settings::of_package)
                }
                Some(text) => runner_settings::of_data_file(path, text, manifests.at(path)),
                None => summary.runner.clone().filter(|_| self.summary(path).is_some()),
            };
            let Some(settings) = settings else { continue };
            let folder = self.root_of(path, &settings);
            let set_ups = self.set_ups(path, &settings, &folder);
            // Even without set-up files, a domain hides those of the settings above it.
            if settings.is_certain || !set_ups.is_empty() {
                let is_playwright = Tool::configured_by(path) == Some(Tool::Playwright);
                domains.entry(Domain { folder, is_playwright }).or_default().extend(set_ups);
            }
        }
        domains
    }

    /// Settings that lie apart from all tests, as in `config/`, are for their package.
    fn root_of(&self, path: &str, settings: &RunnerSettings) -> String {
        let folder = paths::split(path).0;
        let root = paths::join(folder, &settings.root);
        let start = format!("{root}/");
        let files = &self.sources.files;
        let below = files[files.partition_point(|(file, _)| *file < start.as_str())..].iter();
        let mut below = below.take_while(|(file, _)| file.starts_with(&start));
        if root.is_empty() || below.any(|(file, _)| is_test_file(file)) {
            root
        } else {
            self.modules.manifests.home_of(folder).to_owned()
        }
    }

    /// With those of the settings that the file imports, or names as its preset.
    fn set_ups(&self, path: &'f str, settings: &RunnerSettings, root: &str) -> Vec<&'f str> {
        let mut files = vec![(path, settings)];
        let mut set_ups = Vec::new();
        for index in 0..MAX_SHARED {
            let Some(&(path, settings)) = files.get(index) else { break };
            let named = settings.set_ups.iter().filter_map(|written| self.locate(written, root, path));
            let named = named.map(|file| (file, true));
            for (file, is_named) in named.chain(self.imports(path).map(|file| (file, false))) {
                if let Some(shared) = self.summary(file).and_then(|summary| summary.runner.as_ref()) {
                    files.push((file, shared));
                }
                // A name such as `jest.setup.base.js` does not tell a preset from a set-up file. Both run first.
                if is_named {
                    set_ups.push(file);
                }
            }
        }
        set_ups
    }

    /// The file that the settings at `path` mean.
    fn locate(&self, written: &str, root: &str, path: &str) -> Option<&'f str> {
        let relative = written.trim_start_matches("<rootDir>");
        // `jsdom` or `node` is a package, even where a folder has that name.
        if !relative.contains(['/', '.']) {
            return None;
        }
        let folder = paths::split(path).0;
        let starts = [root, folder, self.modules.manifests.home_of(folder)];
        let file = starts.iter().find_map(|start| self.modules.at(&paths::join(start, relative)));
        file.or_else(|| self.modules.target(folder, written))
    }

    /// Itself, or through a module of fixtures.
    fn uses_playwright(&self, path: &str, summary: &Summary) -> bool {
        let imports_it = |summary: &Summary| summary.imports.iter().any(|import| import.starts_with("@playwright/"));
        imports_it(summary) || self.imports(path).filter_map(|file| self.summary(file)).any(imports_it)
    }

    fn imports(&self, path: &str) -> impl Iterator<Item = &'f str> {
        let imports = self.summary(path).into_iter().flat_map(|summary| &summary.imports);
        imports.filter_map(move |import| self.modules.target(paths::split(path).0, import))
    }

    /// That of a script.
    fn summary(&self, path: &str) -> Option<&'f Summary> {
        let files = &self.sources.files;
        files.binary_search_by_key(&path, |(file, _)| file).ok().map(|index| files[index].1)
    }
}
