//! How the files of a workspace fit together.

use std::collections::BTreeMap;
use std::sync::Arc;

use lodemap_model::{Language, Layout, Place, Summary, SymbolKey};
use rustc_hash::FxHashMap;

use crate::paths;
use crate::profile::{ExtendedSettings, Profile, families, family_of};
use crate::runner::Runner;
use crate::rust::CargoModule;

/// The files of build tools that serve any language.
const BUILD_FILES: &str = "Makefile makefile GNUmakefile BUILD WORKSPACE BUCK .bazelrc justfile Justfile Taskfile.yml \
    Dockerfile Containerfile .tool-versions";
const BUILD_ENDINGS: &str = "lock mk bazel bzl";

/// Manifests that could not be read: the path and the cause.
pub(crate) type Problems = Vec<(String, String)>;

#[derive(Debug, Default)]
pub struct Project {
    pub layout: Layout,
    pub problems: Problems,
    pub(crate) cargo_modules: Arc<FxHashMap<String, CargoModule>>,
    /// By family.
    pub(crate) runners: BTreeMap<Language, Box<dyn Runner>>,
}

/// Files that are compiled as one, under a name that no path need spell.
pub struct Unit<'p> {
    pub name: &'p str,
    /// The path of the file that stands for it.
    pub root: &'p str,
}

/// What the layout and the test runner of one family are made from. Every list is sorted by path.
pub(crate) struct Sources<'f> {
    pub(crate) family: Language,
    /// The family's source files.
    pub(crate) files: Vec<(&'f str, &'f Summary)>,
    /// The source files and manifests of all languages.
    pub(crate) workspace: &'f [(&'f str, &'f Summary)],
    /// The folder and the content of each of the family's manifests in TOML.
    pub(crate) tomls: Vec<(&'f str, toml::Value)>,
}

/// Whether the file declares packages, so that its [`Summary`] matters although it is no source file.
pub fn is_manifest(path: &str) -> bool {
    Profile::all().any(|profile| (profile.modules.is_manifest)(path))
}

/// Whether a file that is no source file may, by its text, change where an import leads.
pub fn may_shape_layout(path: &str) -> bool {
    is_manifest(path) || extended_settings().any(|settings| (settings.by_path)(path))
}

/// Whether the layout needs the file's text: that of a manifest, or of settings that one may extend under any name.
pub(crate) fn shapes_layout(path: &str, text: &str) -> bool {
    is_manifest(path) || extended_settings().any(|settings| (settings.by_text)(path, text))
}

/// Whether the file says how the code is built or tested, or with which dependencies.
pub fn configures_build(path: &str) -> bool {
    is_manifest(path)
        || paths::has_name(path, BUILD_FILES)
        || paths::has_ending(path, BUILD_ENDINGS)
        || paths::split(path).1.contains("-lock.")
        || Profile::all().any(|profile| (profile.modules.configures_build)(path))
}

/// Whether evidence is anchored to a file of this name: a manifest, or a list of locked versions.
pub fn anchors_evidence(name: &str) -> bool {
    name.ends_with(".lock") || Profile::all().any(|profile| (profile.modules.anchors_evidence)(name))
}

fn extended_settings() -> impl Iterator<Item = &'static ExtendedSettings> {
    Profile::all().filter_map(|profile| profile.modules.extended_settings.as_ref())
}

impl Project {
    /// `workspace` holds every source file and manifest, sorted by path.
    pub fn new(workspace: &[(&str, &Summary)]) -> Project {
        let mut project = Project::default();
        let mut by_family: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(path, summary) in workspace {
            for &name in &summary.published {
                project.layout.add(Layout::GLOBAL, name, Place::of_file(SymbolKey::of(path)));
            }
            by_family.entry(family_of(path)).or_default().push((path, summary));
        }
        let mut families: Vec<_> = families().collect();
        families.sort_by_key(|&family| Profile::of(family).modules.turn);
        for family in families {
            let Profile { modules, testing, .. } = Profile::of(family);
            let files = by_family.remove(&Some(family)).unwrap_or_default();
            let tomls = modules.toml_manifest.map(|name| project.read_tomls(workspace, name)).unwrap_or_default();
            let sources = Sources { family, files, workspace, tomls };
            (modules.lay_out)(&sources, &mut project);
            let runner = (testing.runner.new)(sources, &project);
            project.runners.insert(family, runner);
        }
        project
    }

    /// The unit that holds a file. Only Rust has such units, which are its crates.
    pub fn unit_of(&self, path: &str) -> Option<Unit<'_>> {
        let target = &self.cargo_modules.get(path)?.target;
        Some(Unit { name: &target.name, root: &target.root })
    }

    /// The folder and content of each manifest with this name. A broken one is reported and counts as empty.
    fn read_tomls<'f>(&mut self, files: &[(&'f str, &Summary)], name: &str) -> Vec<(&'f str, toml::Value)> {
        let mut manifests = Vec::new();
        for (path, summary) in files.iter().filter(|(path, _)| paths::split(path).1 == name) {
            let text = summary.manifest.as_deref().unwrap_or_default();
            let table = text.parse::<toml::Table>().unwrap_or_else(|error| {
                let line = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().split('\n').count();
                self.problems.push((path.to_string(), format!("invalid TOML at line {line}: {}", error.message())));
                toml::Table::new()
            });
            manifests.push((paths::split(path).0, toml::Value::Table(table)));
        }
        manifests
    }
}

impl<'f> Sources<'f> {
    /// The path and the text of each manifest whose path is wanted.
    pub(crate) fn manifests(&self, is_wanted: fn(&str) -> bool) -> Vec<(&'f str, &'f str)> {
        let manifests = self.workspace.iter().filter_map(|&(path, summary)| Some((path, summary.manifest.as_deref()?)));
        manifests.filter(|(path, _)| is_wanted(path)).collect()
    }
}

/// The value at a dotted key of a manifest.
pub(crate) fn setting<'t>(manifest: &'t toml::Value, key: &str) -> Option<&'t toml::Value> {
    key.split('.').try_fold(manifest, |value, segment| value.get(segment))
}

/// A folder as a module. The slash keeps its key apart from every file's.
pub(crate) fn folder_place(folder: &str) -> Place {
    Place::of_file(SymbolKey::of(&format!("{folder}/")))
}

/// Makes a file a part of a package, in which other files find what it declares.
pub(crate) fn add_to_package(layout: &mut Layout, file: SymbolKey, summary: &Summary, package: Place) {
    layout.add(file, Layout::PARENT, package);
    summary.declared.iter().for_each(|&name| layout.add(package.key(), name, Place::of_file(file)));
}
