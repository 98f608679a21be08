//! What `compile_commands.json` says: the folders in which each file's includes are searched.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::toolkit::layout::{Problems, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::distinct;

const FLAGS: [&str; 4] = ["-I", "/I", "-iquote", "-isystem"];

#[derive(Default)]
pub(super) struct Compilations {
    by_file: FxHashMap<String, Vec<String>>,
    /// For the headers, which are not compiled by themselves.
    all: Vec<String>,
}

pub(super) fn is_database(path: &str) -> bool {
    paths::has_name(path, "compile_commands.json")
}

impl Compilations {
    pub(super) fn read(sources: &Sources<'_>, problems: &mut Problems) -> Compilations {
        let mut compilations = Compilations::default();
        let mut all = Vec::new();
        for (path, text) in sources.manifests(is_database) {
            match serde_json::from_str::<Vec<Value>>(text) {
                Ok(entries) => {
                    for (file, folders) in entries.iter().filter_map(|entry| searched_by(entry, sources)) {
                        all.extend(folders.iter().cloned());
                        compilations.by_file.entry(file).or_insert(folders);
                    }
                }
                Err(error) => problems.push((path.to_owned(), format!("invalid JSON: {error}"))),
            }
        }
        Compilations { all: distinct(all), ..compilations }
    }

    pub(super) fn searched_for(&self, path: &str) -> impl Iterator<Item = &str> {
        self.by_file.get(path).unwrap_or(&self.all).iter().map(String::as_str)
    }
}

/// An entry's file and folders as paths of the workspace. Its own are absolute, and may be those of another machine.
fn searched_by(entry: &Value, sources: &Sources<'_>) -> Option<(String, Vec<String>)> {
    let directory = entry["directory"].as_str()?.replace('\\', "/");
    let whole = |path: &str| {
        let path = path.replace('\\', "/");
        let is_absolute = path.starts_with('/') || path.contains(":/");
        paths::join("", &if is_absolute { path } else { format!("{directory}/{path}") })
    };
    let file = whole(entry["file"].as_str()?);
    let mut starts = [0].into_iter().chain(file.match_indices('/').map(|(at, _)| at + 1));
    let start = starts.find(|&at| sources.files.binary_search_by_key(&&file[at..], |&(path, _)| path).is_ok())?;
    let root = file[..start].trim_end_matches('/');
    let words: Vec<String> = match entry["arguments"].as_array() {
        Some(arguments) => arguments.iter().filter_map(Value::as_str).map(str::to_owned).collect(),
        None => shlex::split(entry["command"].as_str()?)?,
    };
    let folders = words.iter().enumerate().filter_map(|(index, word)| {
        let joined = FLAGS.iter().find_map(|flag| word.strip_prefix(flag))?;
        let folder = whole(if joined.is_empty() { words.get(index + 1)? } else { joined });
        (folder == root || paths::is_within(root, &folder))
            .then(|| folder[root.len()..].trim_start_matches('/').to_owned())
    });
    Some((file[start..].to_owned(), folders.collect()))
}
