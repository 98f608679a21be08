//! How the files of a workspace fit together.

use std::collections::BTreeMap;
use std::sync::Arc;

use lodemap_model::{Host, Language, Layout, Place, Summary, SymbolKey};
use rustc_hash::FxHashMap;

use crate::table::families;
use crate::toolkit::globs::Globs;
use crate::toolkit::layout::{Arrangement, CompiledModule, Problems, Sources};
use crate::toolkit::paths;
use crate::toolkit::profile::{ExtendedSettings, Profile};
use crate::toolkit::runner::Runner;

/// The files of build tools that serve any language.
const BUILD_FILES: &str = "Makefile makefile GNUmakefile BUILD WORKSPACE BUCK .bazelrc justfile Justfile Taskfile.yml \
    Dockerfile Containerfile .tool-versions";
const BUILD_ENDINGS: &str = "lock mk bazel bzl";

#[derive(Debug, Default)]
pub struct Project {
    pub layout: Layout,
    pub problems: Problems,
    pub(crate) compiled: Arc<FxHashMap<String, CompiledModule>>,
    globs: Vec<(String, Globs)>,
    /// By family.
    pub(super) runners: BTreeMap<Language, Box<dyn Runner>>,
}

/// Files that are compiled as one, under a name that no path need spell.
pub struct Unit<'p> {
    pub name: &'p str,
    /// The path of the file that stands for it.
    pub root: &'p str,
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

/// The families of languages whose builds or tests the file configures, or whose versions it locks.
pub fn configured_families(path: &str) -> impl Iterator<Item = Language> {
    families().filter(move |&family| {
        let modules = &Profile::of(family).modules;
        (modules.is_manifest)(path) || (modules.configures_build)(path) || paths::has_name(path, modules.lock_files)
    })
}

/// Whether builds write to a folder of this name, even where the workspace does not tell git so.
pub fn is_built_folder(name: &str) -> bool {
    ["+types", ".nuxt", ".output", ".svelte-kit", "__generated__", "build", "dist", "generated", "node_modules"]
        .contains(&name)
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
        let mut arrangement = Arrangement::default();
        let mut runners = BTreeMap::new();
        let mut by_family: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for &(path, summary) in workspace {
            for &name in &summary.published {
                arrangement.layout.add(Layout::GLOBAL, name, Place::of_file(SymbolKey::of(path)));
            }
            by_family
                .entry(summary.language.or_else(|| Language::of_path(path)).map(Language::family))
                .or_default()
                .push((path, summary));
        }
        let mut families: Vec<_> = families().collect();
        families.sort_by_key(|&family| Profile::of(family).modules.turn);
        for family in families {
            let Profile { modules, testing, .. } = Profile::of(family);
            let files = by_family.remove(&Some(family)).unwrap_or_default();
            let tomls = modules.toml_manifest.map(|name| read_tomls(workspace, name, &mut arrangement.problems));
            let sources = Sources { family, files, workspace, tomls: tomls.unwrap_or_default() };
            (modules.lay_out)(&sources, &mut arrangement);
            let runner = (testing.runner.new)(sources, &arrangement);
            runners.insert(family, runner);
        }
        let Arrangement { layout, problems, compiled, globs } = arrangement;
        Project { layout, problems, compiled, globs, runners }
    }

    /// The source files that load a file by a pattern. The layout has only those that load other source files.
    pub fn loaders_of(&self, path: &str) -> impl Iterator<Item = &str> {
        self.globs.iter().filter(move |(_, globs)| globs.has(path)).map(|(loader, _)| loader.as_str())
    }

    /// Whether a tool or a plugin may give a file a name that it neither declares nor imports.
    pub fn may_provide(&self, path: &str, name: &str) -> bool {
        let may_be_tag = Host::of_path(path) == Some(Host::Vue) && name.starts_with(char::is_uppercase);
        may_be_tag || !self.layout.step(SymbolKey::of(path), Layout::AMBIENT).is_empty()
    }

    /// The unit that holds a file. Only Rust has such units, which are its crates.
    pub fn unit_of(&self, path: &str) -> Option<Unit<'_>> {
        let target = &self.compiled.get(path)?.target;
        Some(Unit { name: &target.name, root: &target.root })
    }
}

/// The folder and content of each manifest with this name. A broken one is reported and counts as empty.
fn read_tomls<'f>(files: &[(&'f str, &Summary)], name: &str, problems: &mut Problems) -> Vec<(&'f str, toml::Value)> {
    let mut manifests = Vec::new();
    for (path, summary) in files.iter().filter(|(path, _)| paths::split(path).1 == name) {
        let text = summary.manifest.as_deref().unwrap_or_default();
        let table = text.parse::<toml::Table>().unwrap_or_else(|error| {
            let line = error.span().and_then(|span| text.get(..span.start)).unwrap_or_default().split('\n').count();
            problems.push((path.to_string(), format!("invalid TOML at line {line}: {}", error.message())));
            toml::Table::new()
        });
        manifests.push((paths::split(path).0, toml::Value::Table(table)));
    }
    manifests
}
