//! What a `composer.json` says: the packages that a project needs, and where its autoloader looks.

use serde_json::Value;

use crate::toolkit::layout::{Problems, Sources};
use crate::toolkit::paths;

#[derive(Debug, Default)]
pub(super) struct Project {
    pub(super) folder: String,
    pub(super) name: String,
    pub(super) required: Vec<String>,
    /// Where the packages' programs are installed, from `folder`.
    pub(super) programs: String,
    /// The files that the autoloader always runs.
    pub(super) files: Vec<String>,
    /// Each folder that the autoloader searches, after the start of the namespaces that it holds.
    roots: Vec<(String, String)>,
    /// The files and folders that it scans.
    scanned: Vec<String>,
}

pub(super) fn is_manifest(path: &str) -> bool {
    paths::has_name(path, "composer.json")
}

/// In the order of their paths.
pub(super) fn projects(sources: &Sources<'_>, problems: &mut Problems) -> Vec<Project> {
    let read = |(path, text): (&str, &str)| {
        let manifest = serde_json::from_str(text.trim_start_matches('\u{feff}')).unwrap_or_else(|error| {
            problems.push((path.to_owned(), error.to_string()));
            Value::Null
        });
        Project::of(paths::split(path).0, &manifest)
    };
    sources.manifests(is_manifest).into_iter().map(read).collect()
}

impl Project {
    fn of(folder: &str, manifest: &Value) -> Project {
        let vendor = manifest["config"]["vendor-dir"].as_str().unwrap_or("vendor");
        let required = ["require", "require-dev"].into_iter().flat_map(|key| entries(&manifest[key]));
        let mut project = Project {
            folder: folder.to_owned(),
            name: manifest["name"].as_str().unwrap_or_default().to_owned(),
            required: required.map(|(name, _)| name.clone()).collect(),
            programs: manifest["config"]["bin-dir"].as_str().map_or(format!("{vendor}/bin"), str::to_owned),
            ..Project::default()
        };
        let located = |value| texts(value).map(|path| paths::join(folder, path));
        for section in [&manifest["autoload"], &manifest["autoload-dev"]] {
            project.files.extend(located(&section["files"]));
            project.scanned.extend(located(&section["classmap"]));
            for (start, folders) in entries(&section["psr-4"]) {
                let start = start.trim_matches('\\').replace('\\', "/");
                project.roots.extend(located(folders).map(|root| (start.clone(), root)));
            }
            // There, the folders spell all of the namespace.
            for (_, folders) in entries(&section["psr-0"]) {
                project.roots.extend(located(folders).map(|root| (String::new(), root)));
            }
        }
        project
    }

    /// Whether the autoloader finds a file that declares its class in this namespace, which has dots in it.
    pub(super) fn autoloads(&self, path: &str, namespace: &str) -> bool {
        let namespace = namespace.replace('.', "/");
        let holds = |(start, root): &(String, String)| {
            paths::is_within(start, &namespace)
                && paths::join(root, paths::below(start, &namespace)) == paths::split(path).0
        };
        self.roots.iter().any(holds)
            || self.scanned.iter().chain(&self.files).any(|start| paths::is_within(start, path))
    }
}

fn entries(object: &Value) -> impl Iterator<Item = (&String, &Value)> {
    object.as_object().into_iter().flatten()
}

/// A text, or those in a list.
fn texts(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice).iter().filter_map(Value::as_str)
}
