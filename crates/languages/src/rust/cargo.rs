//! Cargo's packages: their targets and their dependencies.

use std::collections::BTreeSet;
use std::ops::Bound;

use toml::Value;

use crate::toolkit::layout::{Target, TargetKind, setting};
use crate::toolkit::paths;

pub(super) struct Package<'m> {
    pub(super) folder: &'m str,
    pub(super) name: &'m str,
    manifest: &'m Value,
}

/// A package that another one uses.
pub(super) struct Dependency<'m> {
    /// The name that code uses, if it is not the library's own.
    pub(super) renamed: Option<&'m str>,
    pub(super) package: &'m str,
    pub(super) folder: Option<String>,
}

/// Each kind of target that a package may have several of: its table, and the folder where Cargo looks by itself.
const LISTED: [(TargetKind, &str, &str); 4] = [
    (TargetKind::Bin, "bin", "src/bin"),
    (TargetKind::Test, "test", "tests"),
    (TargetKind::Example, "example", "examples"),
    (TargetKind::Bench, "bench", "benches"),
];

impl<'m> Package<'m> {
    /// `None` for a workspace's manifest. One that is broken still has Cargo's usual targets.
    pub(super) fn new(folder: &'m str, manifest: &'m Value) -> Option<Package<'m>> {
        let name = text(manifest, "package.name");
        let is_package = name.is_some() || manifest.get("workspace").is_none();
        is_package.then(|| Package { folder, name: name.unwrap_or(paths::split(folder).1), manifest })
    }

    pub(super) fn is_edition_2015(&self) -> bool {
        self.manifest
            .get("package")
            .is_some_and(|package| package.get("edition").is_none_or(|edition| edition.as_str() == Some("2015")))
    }

    /// The features that `default` turns on, and those of `full`, by which a package with few defaults offers the rest.
    pub(super) fn usual_features(&self) -> BTreeSet<&'m str> {
        implied_features(self.manifest, vec!["default", "full"])
    }

    /// The targets whose root files exist.
    pub(super) fn targets(&self, files: &BTreeSet<&str>) -> Vec<Target> {
        let library = text(self.manifest, "lib.name").unwrap_or(self.name);
        let mut found = vec![(
            TargetKind::Lib,
            library,
            paths::join(self.folder, text(self.manifest, "lib.path").unwrap_or("src/lib.rs")),
        )];
        for (kind, table, usual) in LISTED {
            for target in self.manifest.get(table).and_then(Value::as_array).into_iter().flatten() {
                found.extend(
                    text(target, "name")
                        .zip(text(target, "path"))
                        .map(|(name, path)| (kind, name, paths::join(self.folder, path))),
                );
            }
            let prefix = format!("{}/", paths::join(self.folder, usual));
            for path in files
                .range::<str, _>((Bound::Included(prefix.as_str()), Bound::Unbounded))
                .map_while(|path| path.strip_prefix(&prefix))
            {
                let name =
                    path.strip_suffix("/main.rs").or(path.strip_suffix(".rs")).filter(|name| !name.contains('/'));
                found.extend(name.map(|name| (kind, name, format!("{prefix}{path}"))));
            }
        }
        found.push((TargetKind::Bin, self.name, paths::join(self.folder, "src/main.rs")));
        found.push((
            TargetKind::BuildScript,
            "build",
            paths::join(self.folder, text(self.manifest, "package.build").unwrap_or("build.rs")),
        ));
        let target = |(kind, name, root): (_, &str, _)| Target {
            package: self.name.to_owned(),
            folder: self.folder.to_owned(),
            kind,
            name: name.to_owned(),
            root,
        };
        found.into_iter().filter(|(.., root)| files.contains(root.as_str())).map(target).collect()
    }

    /// `workspace` is the folder and manifest that `workspace = true` refers to.
    pub(super) fn dependencies(&self, workspace: Option<(&'m str, &'m Value)>) -> Vec<Dependency<'m>> {
        let platforms =
            self.manifest.get("target").and_then(Value::as_table).into_iter().flat_map(|platforms| platforms.values());
        let tables = platforms.chain([self.manifest]).flat_map(|owner| {
            ["dependencies", "dev-dependencies", "build-dependencies"]
                .into_iter()
                .filter_map(|key| owner.get(key)?.as_table())
        });
        let dependency = |(key, entry): (&'m String, &'m Value)| {
            let inherited = workspace.filter(|_| entry.get("workspace").is_some());
            let inherited = inherited
                .and_then(|(folder, manifest)| Some((folder, setting(manifest, "workspace.dependencies")?.get(key)?)));
            let (folder, entry) = inherited.unwrap_or((self.folder, entry));
            let package = text(entry, "package");
            Dependency {
                renamed: package.map(|_| key.as_str()),
                package: package.unwrap_or(key),
                folder: text(entry, "path").map(|path| paths::join(folder, path)),
            }
        };
        tables.flatten().map(dependency).collect()
    }
}

/// The features that these turn on, at any remove.
pub(super) fn implied_features<'m: 'f, 'f>(manifest: &'m Value, mut pending: Vec<&'f str>) -> BTreeSet<&'m str> {
    let mut features = BTreeSet::new();
    while let Some(feature) = pending.pop() {
        for implied in texts(manifest.get("features").and_then(|table| table.get(feature))) {
            if features.insert(implied) {
                pending.push(implied);
            }
        }
    }
    features
}

/// The table in which a manifest describes a target, if it does.
pub(super) fn entry_of<'m>(manifest: &'m Value, target: &Target) -> Option<&'m Value> {
    if target.kind == TargetKind::Lib {
        return manifest.get("lib");
    }
    let (_, table, _) = LISTED.iter().find(|(kind, ..)| *kind == target.kind)?;
    manifest.get(table)?.as_array()?.iter().find(|entry| text(entry, "name") == Some(&target.name))
}

pub(super) fn texts(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}

fn text<'m>(manifest: &'m Value, key: &str) -> Option<&'m str> {
    setting(manifest, key)?.as_str()
}
