//! What a language is given to lay out its files, and what it adds to.

use std::sync::Arc;

use lodemap_model::{Language, Layout, Name, Place, Summary, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::globs::Globs;

/// How an import starts that is first tried from the file's own folder.
pub(crate) const RELATIVE: &str = "./";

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

/// How the files fit together, as far as the families have been laid out.
#[derive(Default)]
pub(crate) struct Arrangement {
    pub(crate) layout: Layout,
    pub(crate) problems: Problems,
    /// By path, the files that are known to be part of a [`Target`].
    pub(crate) compiled: Arc<FxHashMap<String, CompiledModule>>,
    /// Each file that loads others by a pattern, with the paths that fit it.
    pub(crate) globs: Vec<(String, Globs)>,
}

/// Manifests that could not be read: the path and the cause.
pub(crate) type Problems = Vec<(String, String)>;

/// Where a file is compiled. One that several targets share has the first.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct CompiledModule {
    pub(crate) target: Arc<Target>,
    /// The module's path from the target's root, which has none.
    pub(crate) path: Vec<String>,
    /// The conditions of compilation on the declarations that lead to it, as they are written.
    pub(crate) conditions: Vec<String>,
}

/// Something that a build tool compiles as one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Target {
    pub(crate) package: String,
    /// The folder of the package's manifest.
    pub(crate) folder: String,
    pub(crate) kind: TargetKind,
    pub(crate) name: String,
    /// Its root file.
    pub(crate) root: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum TargetKind {
    Lib,
    Bin,
    Test,
    Example,
    Bench,
    BuildScript,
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

/// A package that any file of a family may add to. The one that holds all others has no name.
pub(crate) fn namespace_place(family: Language, name: &str) -> Place {
    folder_place(&format!("<{family:?} package {name}>"))
}

/// Lays out the packages that a family's files add to, each inside the one whose name starts its own.
pub(crate) fn add_contributions(layout: &mut Layout, sources: &Sources<'_>) {
    add_contributions_by(layout, sources, |_| false);
}

/// The same where some files keep what they add to themselves.
pub(crate) fn add_contributions_by(layout: &mut Layout, sources: &Sources<'_>, keeps: impl Fn(&str) -> bool) {
    let all = folder_place(&format!("<{:?} packages>", sources.family));
    let mut seen = FxHashSet::default();
    for &(path, summary) in &sources.files {
        let file = SymbolKey::of(path);
        let keeps = keeps(path);
        layout.add(file, Layout::SEARCH, all);
        for contribution in &summary.contributions {
            let package = namespace_place(sources.family, &contribution.package);
            for &name in &contribution.names {
                let step = if keeps { Layout::kept(file, name) } else { name };
                layout.add(package.key(), step, Place { file, scope: contribution.scope });
                layout.add(Layout::GLOBAL, name, all);
            }
            let mut name = contribution.package.as_str();
            while seen.insert(name) {
                let inner = namespace_place(sources.family, name);
                layout.add(all.key(), Layout::import(name), inner);
                let (outer, segment) = name.rsplit_once('.').unwrap_or(("", name));
                if !name.is_empty() {
                    let outer = namespace_place(sources.family, outer);
                    layout.add(inner.key(), Layout::PARENT, outer);
                    layout.add(outer.key(), Name::of(segment), inner);
                    layout.add(Layout::GLOBAL, Name::of(segment), all);
                }
                name = outer;
            }
        }
    }
}
