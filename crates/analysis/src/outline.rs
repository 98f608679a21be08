//! What a type, a file or a folder holds.

use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_model::{Flags, SymbolKind};
use serde::Serialize;

use crate::symbols;
use crate::symbols::{holds, segments};

/// How many of a file's or a folder's names stand for it in the folder above.
const NAMES_SHOWN: usize = 6;

/// A file or a folder, as it is listed in the folder above.
#[derive(Serialize)]
pub struct Child {
    /// A folder's ends in `/`.
    pub path: String,
    pub files: usize,
    pub lines: usize,
    /// The largest definitions of a file, or the largest parts of a folder.
    pub names: Vec<String>,
}

/// A definition or a part that may stand for what holds it.
struct Part<'g> {
    name: &'g str,
    size: usize,
}

/// A type's members wherever they are defined, or the definitions of a file or module down to its types' methods.
pub fn members<'g>(graph: &'g CodeGraph, symbol: SymbolRef<'g>) -> Vec<SymbolRef<'g>> {
    if matches!(symbol.kind, SymbolKind::File | SymbolKind::Module | SymbolKind::Component) {
        let is_listed = |inner: &SymbolRef| {
            let is_local =
                inner.ancestors().take_while(|around| around.id != symbol.id).any(|around| around.kind.is_function());
            !is_local && !matches!(inner.kind, SymbolKind::Field | SymbolKind::Variant)
        };
        let inside = graph.symbols_in(symbol.file).filter(|&inner| inner.id != symbol.id && holds(symbol, inner));
        return inside.filter(is_listed).collect();
    }
    symbols::members(graph, symbol)
}

/// The files under a folder, by the path of the child that holds them. Folders come first.
pub fn contents<'g>(graph: &'g CodeGraph, folder: &str) -> Vec<(&'g str, Vec<FileId>)> {
    let files = graph.files().filter(|(_, file)| file.path.starts_with(folder)).map(|(id, _)| id);
    let mut children: Vec<_> = children(graph, folder, files).into_iter().collect();
    children.sort_by_key(|(path, _)| !path.ends_with('/'));
    children
}

impl Child {
    pub fn new(graph: &CodeGraph, path: &str, files: &[FileId]) -> Child {
        let lines = |files: &[FileId]| files.iter().map(|&file| graph.file_symbol(file).end_line as usize).sum();
        let mut parts = if path.ends_with('/') {
            let inside = children(graph, path, files.iter().copied()).into_iter();
            let symbols =
                |files: Vec<FileId>| files.iter().map(|&file| graph.file(file).outline.symbols.len() - 1).sum();
            inside.map(|(child, files)| Part { name: &child[path.len()..], size: symbols(files) }).collect()
        } else {
            main_definitions(graph, files[0])
        };
        parts.sort_by_key(|part| std::cmp::Reverse(part.size));
        let mut names: Vec<String> = parts.iter().take(NAMES_SHOWN).map(|part| part.name.to_owned()).collect();
        if parts.len() > NAMES_SHOWN {
            names.push(format!("+{}", parts.len() - NAMES_SHOWN));
        }
        Child { path: path.to_owned(), files: files.len(), lines: lines(files), names }
    }
}

/// The files under a folder, by the path of the child that holds them.
fn children<'g>(
    graph: &'g CodeGraph,
    prefix: &str,
    files: impl Iterator<Item = FileId>,
) -> BTreeMap<&'g str, Vec<FileId>> {
    let mut children = BTreeMap::<_, Vec<_>>::new();
    for file in files {
        let path = &*graph.file(file).path;
        let end = path[prefix.len()..].find('/').map_or(path.len(), |slash| prefix.len() + slash + 1);
        children.entry(&path[..end]).or_default().push(file);
    }
    children
}

/// A file's top types and functions, each with the lines of all that bears its name. Private ones count for less.
fn main_definitions(graph: &CodeGraph, file: FileId) -> Vec<Part<'_>> {
    let mut sizes = BTreeMap::<&str, usize>::new();
    let top = graph.symbols_in(file).skip(1).filter(|symbol| symbol.parent == 0);
    let is_main =
        |symbol: &SymbolRef| symbol.kind.is_type() || symbol.kind.is_function() || symbol.kind == SymbolKind::Macro;
    for symbol in top.filter(is_main) {
        let lines = (symbol.end_line - symbol.start_line + 1) as usize;
        let name = segments(symbol.qualified()).first().copied().unwrap_or(symbol.name());
        *sizes.entry(name).or_default() += if symbol.flags.has(Flags::PUBLIC) { lines * 4 } else { lines };
    }
    sizes.into_iter().map(|(name, size)| Part { name, size }).collect()
}
