//! Binds the sections of Markdown and reStructuredText files to the code that they name.

use std::collections::BTreeSet;

use lodemap_graph::{CodeGraph, FileId, SymbolId, SymbolRef};
use lodemap_index::text::{Field, tokenize};
use lodemap_index::{Changed, Map};
use lodemap_model::Name;

use crate::pointers::module_name;
use crate::role::{owner, unit};
use crate::{Role, markup};

/// A part of a document, from one heading to the next.
#[derive(Debug)]
pub struct Section {
    pub file: FileId,
    pub line: u32,
    pub title: String,
    /// The symbols and files that it names beyond doubt, each with the first line that does.
    pub names: Vec<(SymbolId, u32)>,
    /// What it names as a part of this repository that is not there, with the line.
    pub gone: Vec<(String, u32)>,
}

enum Binding {
    To(SymbolId),
    Gone,
    Unknown,
}

/// Whether the file is a document about the code as it is, which a list of past changes is not.
pub fn is_manual(file: SymbolRef<'_>) -> bool {
    const PAST: [&str; 8] =
        ["changelog", "changes", "history", "news", "release", "whats-new", "whatsnew", "deprecation"];
    let path = file.path().to_lowercase();
    Role::of(file) == Role::Prose && !path.split('/').any(|name| PAST.iter().any(|past| name.starts_with(past)))
}

/// The sections of a document that name any code.
pub fn sections(map: &Map, file: FileId) -> Result<Vec<Section>, Changed> {
    let path = &map.graph().file(file).path;
    let source = map.source(file)?;
    let mut sections = Vec::new();
    for part in markup::parts(&source, path.ends_with(".rst") || path.ends_with(".txt")) {
        let mut section =
            Section { file, line: part.line, title: part.title.to_owned(), names: Vec::new(), gone: Vec::new() };
        let mut seen = BTreeSet::new();
        for (line, code) in part.code.into_iter().filter(|&(_, code)| seen.insert(code)) {
            match if code.contains('/') { bind_path(map, path, code) } else { bind_name(map, code)? } {
                Binding::To(symbol) if section.names.iter().all(|&(other, _)| other != symbol) => {
                    section.names.push((symbol, line))
                }
                Binding::Gone => section.gone.push((code.to_owned(), line)),
                _ => {}
            }
        }
        sections.extend((section.names.len() + section.gone.len() > 0).then_some(section));
    }
    Ok(sections)
}

/// The sections that name any of `symbols`, with only those names.
pub fn sections_naming(map: &Map, symbols: &BTreeSet<SymbolId>) -> Result<Vec<Section>, Changed> {
    let graph = map.graph();
    let terms: BTreeSet<_> = symbols.iter().filter_map(|&symbol| tokenize(graph.symbol(symbol).name()).pop()).collect();
    let index = map.text()?;
    let holders =
        terms.iter().flat_map(|term| index.postings(Field::Body, term)).map(|(symbol, _)| graph.symbol(symbol));
    let files: BTreeSet<_> =
        holders.filter(|holder| holder.language().is_none() && is_manual(*holder)).map(|holder| holder.file).collect();
    let mut found = Vec::new();
    for file in files {
        let source = map.source(file)?;
        if symbols.iter().any(|&symbol| source.contains(graph.symbol(symbol).name())) {
            found.extend(sections(map, file)?);
        }
    }
    found.iter_mut().for_each(|section| section.names.retain(|(symbol, _)| symbols.contains(symbol)));
    found.retain(|section| !section.names.is_empty());
    Ok(found)
}

/// The definition or the file that a document means by `code`, if only one can be meant.
pub fn named<'g>(graph: &'g CodeGraph, code: &str) -> Option<SymbolRef<'g>> {
    let parts: Vec<&str> = code.trim_end_matches('!').split(['.', ':']).filter(|part| !part.is_empty()).collect();
    let file = graph.file_at(code).map(|file| graph.file_symbol(file));
    file.or_else(|| parts.split_last().and_then(|(name, before)| only(graph, name, before)))
}

/// A source file is gone if its folder, from the root, is still there.
fn bind_path(map: &Map, document: &str, path: &str) -> Binding {
    let graph = map.graph();
    let path = path.trim_start_matches("./").split(':').next().unwrap_or(path);
    let beside = format!("{}{path}", &document[..document.rfind('/').map_or(0, |slash| slash + 1)]);
    if let Some(file) = graph.file_at(path).or_else(|| graph.file_at(&beside)) {
        return Binding::To(graph.file_symbol(file).id);
    }
    let is_plain = path.chars().all(|c| c.is_alphanumeric() || "_-./".contains(c));
    let folder = &path[..path.rfind('/').map_or(0, |slash| slash + 1)];
    let is_source = is_plain && !folder.is_empty() && lodemap_model::Language::of_path(path).is_some();
    let is_product_there = |(id, file): (FileId, &lodemap_graph::File)| {
        file.path.starts_with(folder) && Role::of(graph.file_symbol(id)) == Role::Product
    };
    let is_skipped = || map.skipped().iter().any(|skipped| *skipped.path == *path);
    if is_source && graph.files().any(is_product_there) && !is_skipped() { Binding::Gone } else { Binding::Unknown }
}

fn bind_name(map: &Map, code: &str) -> Result<Binding, Changed> {
    let graph = map.graph();
    let dotted = code.split('(').next().unwrap_or(code).trim_end_matches('!');
    let parts: Vec<&str> = dotted.split(['.', ':']).filter(|part| !part.is_empty()).collect();
    let is_name = |part: &&str| part.chars().all(|c| c.is_alphanumeric() || c == '_');
    let Some((name, before)) = parts.split_last().filter(|_| parts.iter().all(is_name)) else {
        return Ok(Binding::Unknown);
    };
    // A bare word in code type is as often a value, a command or a key.
    let is_word = before.is_empty() && dotted == code && name.chars().all(char::is_lowercase);
    if let Some(symbol) = only(graph, name, before).filter(|_| !is_word) {
        return Ok(Binding::To(symbol.id));
    }
    let Some((holder, outer)) = before.split_last() else { return Ok(Binding::Unknown) };
    let is_ours = only(graph, holder, outer).is_some_and(|symbol| symbol.kind.is_type())
        || !outer.is_empty() && is_module(graph, before);
    Ok(if is_ours && !is_in_code(map, name)? { Binding::Gone } else { Binding::Unknown })
}

/// The one definition of the product that has the name, and whose owner or path has the name before it.
fn only<'g>(graph: &'g CodeGraph, name: &str, before: &[&str]) -> Option<SymbolRef<'g>> {
    let fits = |symbol: &SymbolRef| match before.last() {
        None => unit(graph, symbol.id) == symbol.id,
        Some(&last) if !owner(*symbol).is_empty() => last == owner(*symbol),
        Some(last) => symbol.path().split(['/', '.']).any(|part| part == *last),
    };
    let mut found = graph.named(Name::of(name)).filter(fits).filter(|&symbol| Role::of(symbol) == Role::Product);
    let first = found.next()?;
    // A property's getter and setter, or one function under two `cfg`s, are one thing to a reader.
    found.all(|other| other.file == first.file && owner(other) == owner(first)).then_some(first)
}

fn is_module(graph: &CodeGraph, names: &[&str]) -> bool {
    let path = names.join("/");
    graph.files().any(|(_, file)| {
        file.outline.language.is_some() && Some(&module_name(&file.path)) == names.last() && file.path.contains(&path)
    })
}

/// Whether any code spells the name, so that it may be inherited, generated or set at run time.
fn is_in_code(map: &Map, name: &str) -> Result<bool, Changed> {
    let Some(term) = tokenize(name).pop() else { return Ok(true) };
    let index = map.text()?;
    let holders = [Field::Name, Field::Path, Field::Body].into_iter().flat_map(|field| index.postings(field, &term));
    Ok(holders.into_iter().any(|(symbol, _)| Role::of(map.graph().symbol(symbol)) != Role::Prose))
}
