//! What `tsconfig.json` and `package.json` say of where an import leads.

use lodemap_model::Language;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::Value;

use super::testing::Tool;
use crate::toolkit::layout::Problems;
use crate::toolkit::paths::{self, family_of};

/// The most files of settings that one takes in through `extends`.
const MAX_EXTENDED: usize = 64;
/// A larger file is data, whatever words it holds.
const MAX_SETTINGS_BYTES: usize = 64 << 10;
/// At the start of a path, the folder of the settings that extend all the others.
const CONFIG_DIR: &str = "${configDir}";

pub(super) fn is_manifest(path: &str) -> bool {
    let (folder, name) = paths::split(path);
    let is_shared_settings = || matches!(paths::split(folder).1, "tsconfig" | "typescript-config");
    let is_runner_data = || Tool::configured_by(path).is_some() && family_of(path) != Some(Language::TypeScript);
    name.ends_with(".json") && (name == "package.json" || is_settings(name) || is_shared_settings()) || is_runner_data()
}

pub(super) fn is_json(path: &str) -> bool {
    path.ends_with(".json") || path.ends_with(".jsonc")
}

/// Settings may have any name, so those that another file extends are told by their text.
pub(super) fn may_be_extended(path: &str, text: &str) -> bool {
    is_json(path)
        && text.len() <= MAX_SETTINGS_BYTES
        && ["\"compilerOptions\"", "\"extends\""].iter().any(|key| text.contains(key))
}

fn is_settings(name: &str) -> bool {
    name.starts_with("tsconfig") || name.starts_with("jsconfig")
}

#[derive(Default)]
pub(super) struct Manifests<'f> {
    by_path: FxHashMap<&'f str, Value>,
    /// The folders of the packages that have a name.
    packages: FxHashMap<String, Vec<&'f str>>,
    /// For each folder, what its settings say. `tsconfig.json` comes first.
    aliases: FxHashMap<&'f str, Vec<Aliases>>,
}

struct Aliases {
    base: Option<String>,
    /// The `paths`, and the folder in which they start.
    paths: Option<(String, Value)>,
}

impl<'f> Manifests<'f> {
    pub(super) fn read(texts: &[(&'f str, &str)], problems: &mut Problems) -> Manifests<'f> {
        let mut manifests = Manifests::default();
        let mut causes = Vec::new();
        for &(path, text) in texts {
            let value = jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or_else(|error| {
                causes.push((path, format!("invalid JSON: {error}")));
                Value::Null
            });
            if let (Some(name), (folder, "package.json")) = (value["name"].as_str(), paths::split(path)) {
                manifests.packages.entry(name.to_owned()).or_default().push(folder);
            }
            manifests.by_path.insert(path, value);
        }
        let mut settings: Vec<_> =
            texts.iter().map(|(path, _)| *path).filter(|path| is_settings(paths::split(path).1)).collect();
        settings.sort_by_key(|path| path.len());
        let mut used = FxHashSet::default();
        for path in settings {
            let lineage = manifests.lineage(path);
            let aliases = manifests.aliases_of(&lineage);
            manifests.aliases.entry(paths::split(path).0).or_default().push(aliases);
            used.extend(lineage);
        }
        // Any other file only happens to hold the words of settings.
        causes.retain(|(path, _)| is_manifest(path) || used.contains(path));
        problems.extend(causes.into_iter().map(|(path, cause)| (path.to_owned(), cause)));
        manifests
    }

    /// A file of settings and all that it extends, each before those that it overrides.
    fn lineage(&self, path: &'f str) -> Vec<&'f str> {
        let mut lineage = Vec::new();
        let mut pending = vec![path];
        while let Some(path) = pending.pop().filter(|_| lineage.len() < MAX_EXTENDED) {
            if !lineage.contains(&path) {
                lineage.push(path);
                let parents = strings(&self.by_path[path]["extends"]);
                pending.extend(parents.into_iter().filter_map(|parent| self.extended(paths::split(path).0, parent)));
            }
        }
        lineage
    }

    /// The file that `extends` means: a path, or a package with or without a path inside it.
    fn extended(&self, folder: &str, parent: &str) -> Option<&'f str> {
        let mut targets = Vec::new();
        match self.package_of(folder, parent) {
            Some((home, rest)) => {
                let mut entries = self.entries(home, rest);
                entries
                    .extend(self.package_at(home)?["tsconfig"].as_str().filter(|_| rest.is_empty()).map(str::to_owned));
                entries.push(rest.to_owned());
                targets.extend(entries.iter().map(|entry| paths::join(home, entry)));
            }
            None => targets.push(paths::join(folder, parent)),
        }
        let spellings =
            |target: String| [target.clone(), format!("{target}.json"), paths::join(&target, "tsconfig.json")];
        targets.into_iter().flat_map(spellings).find_map(|path| Some(*self.by_path.get_key_value(path.as_str())?.0))
    }

    /// The first file that has an option decides it, also if it takes it back with `null`.
    fn aliases_of(&self, lineage: &[&'f str]) -> Aliases {
        let option = |name: &str| {
            lineage
                .iter()
                .find_map(|&path| Some((paths::split(path).0, self.by_path[path]["compilerOptions"].get(name)?)))
        };
        let project = paths::split(lineage[0]).0;
        let base = option("baseUrl").and_then(|(folder, base)| Some(located(project, folder, base.as_str()?)));
        let paths = option("paths").map(|(folder, table)| (base.clone().unwrap_or(folder.to_owned()), table.clone()));
        Aliases { base, paths }
    }

    /// Where the settings around a folder send an import, in order.
    pub(super) fn aliased(&self, folder: &str, import: &str) -> Vec<String> {
        let mut targets = Vec::new();
        for project in around(folder) {
            for aliases in self.aliases.get(project).into_iter().flatten() {
                if let Some((start, table)) = &aliases.paths {
                    targets.extend(matching(table, import).iter().map(|target| located(project, start, target)));
                }
                targets.extend(aliases.base.iter().map(|base| paths::join(base, import)));
            }
        }
        targets
    }

    /// The folder of the workspace's package that an import starts with, and the rest of the import.
    pub(super) fn package_of<'i>(&self, folder: &str, import: &'i str) -> Option<(&'f str, &'i str)> {
        let end =
            import.match_indices('/').nth(usize::from(import.starts_with('@'))).map_or(import.len(), |(at, _)| at);
        let shared = |home: &str| home.split('/').zip(folder.split('/')).take_while(|(a, b)| a == b).count();
        // A sample that imitates a public package stands for it only to its neighbours.
        let is_visible = |home: &str| {
            !home.split('/').skip(shared(home)).any(|segment| {
                segment.contains("fixture") || segment.contains("mock") || segment == "test" || segment == "tests"
            })
        };
        let homes = self.packages.get(&import[..end])?.iter().copied().filter(|home| is_visible(home));
        Some((homes.min_by_key(|home| std::cmp::Reverse(shared(home)))?, import[end..].trim_start_matches('/')))
    }

    /// The files that a package gives for a path inside it, relative to its folder.
    pub(super) fn entries(&self, home: &str, rest: &str) -> Vec<String> {
        let Some(package) = self.package_at(home) else { return Vec::new() };
        let exports = &package["exports"];
        if !rest.is_empty() {
            return matching(exports, &format!("./{rest}"));
        }
        let has_paths = exports.as_object().is_some_and(|entries| entries.keys().any(|key| key.starts_with('.')));
        let fields = [
            &package["source"],
            if has_paths { &exports["."] } else { exports },
            &package["module"],
            &package["main"],
            &package["types"],
        ];
        fields.into_iter().flat_map(strings).map(str::to_owned).collect()
    }

    /// The folder of the package around `folder`, and where its `imports` send a name that starts with `#`.
    pub(super) fn private<'p>(&self, folder: &'p str, import: &str) -> Option<(&'p str, Vec<String>)> {
        around(folder).find_map(|home| Some((home, matching(&self.package_at(home)?["imports"], import))))
    }

    /// The folder of the package around a folder, or else the root.
    pub(super) fn home_of<'p>(&self, folder: &'p str) -> &'p str {
        around(folder).find(|home| self.package_at(home).is_some()).unwrap_or_default()
    }

    pub(super) fn depends_on(&self, home: &str, package: &str) -> bool {
        let lists = ["dependencies", "devDependencies", "peerDependencies"];
        self.package_at(home).is_some_and(|manifest| lists.iter().any(|list| manifest[list].get(package).is_some()))
    }

    pub(super) fn package_at(&self, folder: &str) -> Option<&Value> {
        self.at(&paths::join(folder, "package.json"))
    }

    pub(super) fn at(&self, path: &str) -> Option<&Value> {
        self.by_path.get(path)
    }
}

/// A path in the settings of `project`, which starts at `folder` unless it says otherwise.
fn located(project: &str, folder: &str, path: &str) -> String {
    path.strip_prefix(CONFIG_DIR).map_or_else(|| paths::join(folder, path), |rest| paths::join(project, rest))
}

/// A folder, and those above it.
fn around(folder: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder), |folder| (!folder.is_empty()).then(|| paths::split(folder).0))
}

/// The targets of the key that matches best. What its `*` stands for is put in them.
fn matching(table: &Value, import: &str) -> Vec<String> {
    let candidates = table.as_object().into_iter().flatten().filter_map(|(key, targets)| match key.split_once('*') {
        Some((start, end)) => Some((start.len(), import.strip_prefix(start)?.strip_suffix(end)?, targets)),
        None => (key == import).then_some((usize::MAX, "", targets)),
    });
    let best = candidates.max_by_key(|(length, ..)| *length);
    best.map(|(_, middle, targets)| strings(targets).iter().map(|target| target.replace('*', middle)).collect())
        .unwrap_or_default()
}

/// The strings in a value, under whatever conditions.
pub(super) fn strings(value: &Value) -> Vec<&str> {
    match value {
        Value::String(text) => vec![text],
        Value::Array(items) => items.iter().flat_map(strings).collect(),
        Value::Object(conditions) => conditions.values().flat_map(strings).collect(),
        _ => Vec::new(),
    }
}
