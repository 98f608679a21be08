//! Why a symbol may have users that the graph does not show. Only without such a doubt may "no callers" be said.

use std::cell::LazyCell;
use std::collections::HashSet;

use lodemap_graph::{CodeGraph, Edge, FileId, OpenSite, SymbolRef};
use lodemap_index::Map;
use lodemap_languages::word_offsets;
use lodemap_model::{Depth, EdgeKind, Flags, Language, Name, SymbolKind, Via};

use crate::lacks::is_asset;
use crate::relations::overridden;
use crate::symbols::{is_imported, is_public, is_unnamed, short};
use crate::unseen::{Absent, Fate, Sought, Unseen, explained_lines, may_have_computed_name};
use crate::{Gaps, Result, Snapshot};

const COMPUTED_NAME: &str = "nothing names the methods like it either, so it may be called by a computed name";
const LOADED_BY_PATH: &str = "no code imports its file, so it may be loaded by its path";

/// Why something that the map has no edge for may use `symbol`, if anything may.
pub fn doubt(snapshot: &Snapshot, symbol: SymbolRef, gaps: &Gaps) -> Result<Option<String>> {
    let graph = snapshot.graph();
    let is_use = |edge: &Edge| matches!(edge.kind, EdgeKind::Calls | EdgeKind::References);
    let is_used = graph.incoming(symbol.id).filter(is_use).any(|edge| edge.confidence.is_asserted());
    // Only an answer that would be "none" pays for a parse of the files whose strings may name it.
    let look = if is_used { super::glance } else { super::search };
    let sought = Sought::all(snapshot, symbol, Fate::Open)?;
    let Unseen { mentions, unread } = look(snapshot.map(), &sought, &Absent::new(snapshot.map(), gaps))?;
    let spelt = mentions.first().map(|first| match mentions.len() {
        1 => format!("{}:{} spells its name, and is not resolved", first.path, first.line),
        all => format!("{}:{} spells its name, one of {all} mentions that `impact` lists", first.path, first.line),
    });
    let reasons: Vec<_> = own_doubt(snapshot, symbol)?.into_iter().chain(spelt.or(unread.into_iter().next())).collect();
    Ok((!reasons.is_empty()).then(|| reasons.join("; ")))
}

/// The reasons that lie in the symbol, or in the files of its own language.
pub(crate) fn own_doubt(snapshot: &Snapshot, symbol: SymbolRef) -> Result<Option<String>> {
    let graph = snapshot.graph();
    let mut declarations = overridden(graph, symbol.id).into_iter().chain([symbol.id]);
    if let Some(language) = symbol.language().filter(|language| language.depth() == Depth::Outline) {
        return Ok(Some(format!("{} is read in outline, so most uses are matched by name", language.name())));
    }
    let reason = if symbol.flags.has(Flags::TEST | Flags::FIXTURE) {
        "the test runner calls it"
    } else if symbol.flags.has(Flags::ENTRY_POINT) {
        "a program starts there"
    } else if graph.incoming(symbol.id).any(|edge| edge.via == Via::Handler && edge.kind == EdgeKind::Calls) {
        // It is known what its decorator or its library does with it.
        return unread_use(snapshot, symbol);
    } else if declarations.any(|id| graph.incoming(id).any(|edge| edge.via == Via::Callback)) {
        "the language or a library may call it back"
    } else if symbol.flags.has(Flags::DECORATED) {
        "its decorator or attribute may register it"
    } else if let Some(bridge) = bridge_to(graph, symbol) {
        return Ok(Some(bridge));
    } else if is_unnamed(graph, symbol.id) && may_have_computed_name(graph, symbol) {
        COMPUTED_NAME
    } else {
        return unread_use(snapshot, symbol);
    };
    Ok(Some(reason.to_owned()))
}

/// A macro on a module may hand the functions that it declares to another language, as `cxx::bridge` does.
fn bridge_to(graph: &CodeGraph, symbol: SymbolRef) -> Option<String> {
    let is_bridged = |declared: &SymbolRef| {
        let is_rewritten = |module: SymbolRef| module.kind == SymbolKind::Module && module.flags.has(Flags::DECORATED);
        declared.flags.has(Flags::DECLARATION)
            && declared.family() == symbol.family()
            && declared.parent().is_some_and(is_rewritten)
    };
    let declared = std::iter::once(symbol).chain(graph.named(Name::of(symbol.name()))).find(is_bridged)?;
    symbol.kind.is_function().then(|| format!("{}:{} declares it to a macro", declared.path(), declared.line))
}

/// A file of the symbol's language that was not understood in full, and has its name where no use is known.
fn unread_use(snapshot: &Snapshot, symbol: SymbolRef) -> Result<Option<String>> {
    let map = snapshot.map();
    for (path, _) in map.problems().iter().filter(|(path, _)| is_kin(path, symbol)) {
        let Some(file) = map.graph().file_at(path) else { continue };
        let source = snapshot.source(file)?;
        let explained = LazyCell::new(|| explained_lines(map.graph(), file));
        let is_explained = |line| explained.get(&line).is_some_and(|names| names.contains(&Name::of(symbol.name())));
        if word_offsets(&source, symbol.name()).any(|at| !is_explained(source.line_at(at as u32))) {
            return Ok(Some(format!("{path} names it, and was only partly understood")));
        }
    }
    Ok(skipped_kin(map, symbol))
}

/// A file of the symbol's language that was left out of the map.
fn skipped_kin(map: &Map, symbol: SymbolRef) -> Option<String> {
    let mut programs = map.skipped().iter().filter(|skipped| !is_asset(skipped));
    programs.find(|skipped| is_kin(&skipped.path, symbol)).map(|skipped| format!("{} was skipped", skipped.path))
}

fn is_kin(path: &str, symbol: SymbolRef) -> bool {
    Language::of_path(path).zip(symbol.language()).is_some_and(|(a, b)| a.family() == b.family())
}

/// Why a symbol that is gone may have had users beside those that dangle. `had_importers` is of its file.
pub(crate) fn former_doubt(
    snapshot: &Snapshot,
    symbol: SymbolRef,
    had_importers: bool,
    had_users: bool,
    dangling_lines: &HashSet<(FileId, u32)>,
) -> Result<Option<String>> {
    let graph = snapshot.graph();
    let family = symbol.family();
    let is_member = matches!(symbol.kind, SymbolKind::Method | SymbolKind::Field);
    let is_listed = |open: &OpenSite| dangling_lines.contains(&(open.file, open.line));
    let is_kin = |site: &&OpenSite| graph.file(site.file).outline.language.map(Language::family) == family;
    let mut open_sites = graph.open_sites(Name::of(symbol.name())).iter().filter(is_kin);
    let is_guessed = is_member && !open_sites.all(is_listed);
    let why = match symbol.language() {
        _ if symbol.flags.has(Flags::TEST_CODE) => return Ok(None),
        Some(language) if language.depth() == Depth::Outline => &format!("{} is read in outline", language.name()),
        _ if symbol.flags.has(Flags::DECORATED) => "its decorator or attribute may have registered it",
        _ if !had_importers && may_be_loaded_by_path(symbol) => LOADED_BY_PATH,
        _ if is_guessed => "unresolved uses have its name",
        _ if !had_users && may_have_computed_name(graph, symbol) => COMPUTED_NAME,
        _ => return Ok(bridge_to(graph, symbol).or_else(|| skipped_kin(snapshot.map(), symbol))),
    };
    Ok(Some(why.to_owned()))
}

/// The doubt about a symbol without dependents, in a file that nothing imports.
pub(crate) fn path_doubt(graph: &CodeGraph, symbol: SymbolRef) -> Option<String> {
    (may_be_loaded_by_path(symbol) && !is_imported(graph, symbol.file)).then(|| LOADED_BY_PATH.to_owned())
}

/// Routes, pages, commands and migrations are often found by where their files lie.
fn may_be_loaded_by_path(symbol: SymbolRef) -> bool {
    let file = symbol.ancestors().last().unwrap_or(symbol);
    let is_script = file.flags.has(Flags::ENTRY_POINT) || !file.path().contains('/');
    let is_dynamic = symbol.language().is_some_and(|language| !lodemap_languages::Rules::of(language).is_static);
    is_dynamic && !is_script && (symbol.kind == SymbolKind::File || is_public(symbol))
}

/// A doubt, with the symbol that it is about.
pub(crate) fn doubt_about(symbol: SymbolRef, why: &str) -> String {
    format!("{} may have other users: {why}", short(symbol))
}
