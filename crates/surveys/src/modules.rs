//! The main parts of a folder, in layers, with what each uses.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use lodemap_analysis::target::Target;
use lodemap_graph::{CodeGraph, Dependencies, FileId, SymbolRef};
use lodemap_languages::names::front_files;
use lodemap_model::Flags;
use serde::Serialize;

use crate::subjects::code_files;

/// A folder or a file that is one part of the whole.
pub struct Part {
    /// A folder's ends in `/`.
    pub path: String,
    pub files: usize,
    pub lines: u32,
    pub layer: usize,
    /// The file whose doc comment speaks for it.
    pub front: Option<FileId>,
    pub uses: Vec<Use>,
}

#[derive(Serialize)]
pub struct Use {
    pub path: String,
    pub count: usize,
    /// It leads to a higher layer, and so closes a cycle.
    pub upward: bool,
}

/// From the top layer down, and in each the largest first.
pub fn main_parts(graph: &CodeGraph, scope: &Target) -> Vec<Part> {
    let groups = divide(code_files(graph, scope));
    let numbered = (0..).zip(groups.values());
    let group_of: BTreeMap<_, _> =
        numbered.flat_map(|(group, files)| files.iter().map(move |file| (file.file, group))).collect();
    let is_test = |symbol| graph.symbol(symbol).flags.has(Flags::TEST_CODE);
    let dependencies =
        Dependencies::new(graph, |file| group_of.get(&file).copied(), |edge| !is_test(edge.from) || is_test(edge.to));
    let layers = dependencies.layers(groups.len());
    let paths: Vec<&str> = groups.keys().copied().collect();
    let part = |(group, (path, files)): (usize, (&&str, &Vec<SymbolRef>))| {
        let used = dependencies.of(group as u32).into_iter().map(|(to, uses)| (to as usize, uses.count));
        let uses =
            used.map(|(to, count)| Use { path: paths[to].to_owned(), count, upward: layers[to] >= layers[group] });
        Part {
            path: (*path).to_owned(),
            files: files.len(),
            lines: files.iter().map(|file| file.end_line).sum(),
            layer: layers[group],
            front: front_file(graph, path),
            uses: uses.collect(),
        }
    };
    let mut parts: Vec<_> = groups.iter().enumerate().map(part).collect();
    parts.sort_by_key(|part| Reverse((part.layer, part.lines)));
    parts
}

/// Groups files by the first part of their paths, and opens each folder that holds most of the code.
fn divide(files: Vec<SymbolRef<'_>>) -> BTreeMap<&str, Vec<SymbolRef<'_>>> {
    let lines = |files: &[SymbolRef]| files.iter().map(|file| u64::from(file.end_line)).sum::<u64>();
    let total = lines(&files);
    let mut groups = BTreeMap::from([("", files)]);
    let is_open =
        |path: &str, files: &[SymbolRef]| path.is_empty() || path.ends_with('/') && lines(files) * 5 > total * 3;
    while let Some(folder) = groups.iter().find(|(path, files)| is_open(path, files)).map(|(&path, _)| path) {
        for file in groups.remove(folder).unwrap_or_default() {
            let path = file.path();
            let end = path[folder.len()..].find('/').map_or(path.len(), |slash| folder.len() + slash + 1);
            groups.entry(&path[..end]).or_default().push(file);
        }
    }
    groups
}

fn front_file(graph: &CodeGraph, path: &str) -> Option<FileId> {
    graph.file_at(path).or_else(|| front_files().find_map(|name| graph.file_at(&format!("{path}{name}"))))
}
