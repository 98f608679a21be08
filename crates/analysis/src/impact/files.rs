//! What the graph cannot say of a changed file: which code names it, and which files usually change with it.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use lodemap_git::{MIN_COMMITS, Repository};
use lodemap_graph::SymbolId;
use lodemap_index::Map;
use lodemap_index::text::{is_in_word, word_offsets};
use serde::Serialize;

use crate::change::OtherFile;
use crate::unseen::may_use_names;
use crate::{Gaps, Result, Snapshot, count};

/// Mentions and history are looked up for no more files than this.
const MAX_FILES: usize = 200;

/// A file that the diff lacks, though it usually changes with one that the diff has.
#[derive(Debug, Serialize)]
pub struct Partner {
    pub path: String,
    pub with: String,
    /// Of the commits that changed `with`, how many changed `path` too.
    pub together: usize,
    pub commits: usize,
}

/// The first line of a symbol that spells a file's name, or the end of its path.
#[derive(Clone, Copy, Debug)]
pub struct Naming {
    pub symbol: SymbolId,
    pub line: u32,
}

/// For each file, where it is named.
pub(crate) fn naming_each(snapshot: &Snapshot, files: &[OtherFile], gaps: &Gaps) -> Result<Vec<Vec<Naming>>> {
    if files.len() > MAX_FILES {
        gaps.add(format!("only the first {MAX_FILES} files that are not code were looked for in the code"));
    }
    let looked_up = files.iter().enumerate();
    looked_up
        .map(|(index, file)| if index < MAX_FILES { naming(snapshot, &file.path) } else { Ok(Vec::new()) })
        .collect()
}

/// Code comes before templates and settings.
fn naming(snapshot: &Snapshot, path: &str) -> Result<Vec<Naming>> {
    let graph = snapshot.graph();
    let name = path.rsplit('/').next().unwrap_or(path);
    let stem = name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name);
    let (rooted, endings) = (format!("/{path}"), &name[stem.len()..]);
    let mut found = Vec::new();
    let holders = snapshot.map().text()?.having_words(stem).into_iter().map(|id| graph.symbol(id));
    for symbol in holders.filter(|it| may_use_names(it.path()) && it.path() != path) {
        let source = snapshot.source(symbol.file)?;
        let text = symbol.extent.of(&source);
        let is_spelt = |&at: &usize| {
            let start = text[..at].trim_end_matches(|c: char| c.is_alphanumeric() || "/_-.".contains(c)).len();
            let folders = text[start..at].trim_start_matches("./").trim_start_matches("../").trim_start_matches('/');
            let rest = &text[at + stem.len()..];
            let has_endings = rest.strip_prefix(endings).is_some_and(|rest| !rest.starts_with(is_in_word));
            // Loaders of views and migrations add the ending themselves.
            let ends_a_path = !folders.is_empty() && rest.starts_with(['"', '\'', '`']);
            (has_endings || ends_a_path) && rooted.ends_with(&format!("/{folders}{name}"))
        };
        let lines = word_offsets(text, stem).filter(is_spelt).map(|at| source.line_at(symbol.extent.start + at as u32));
        let mut own = lines.filter(|&line| graph.symbol_at(symbol.file, line).id == symbol.id);
        found.extend(own.next().map(|line| Naming { symbol: symbol.id, line }));
    }
    found.sort_by_key(|naming| graph.symbol(naming.symbol).language().is_none());
    Ok(found)
}

/// The files outside `paths` that usually change with one of them, the likeliest first.
pub fn partners(map: &Map, paths: &[String], history_cache: &Path, gaps: &Gaps) -> Vec<Partner> {
    let Some(repository) = Repository::discover(map.root()).filter(|_| !paths.is_empty()) else {
        return Vec::new();
    };
    let history = match repository.history(Some(history_cache)) {
        Ok(history) if history.is_enough() => history,
        Ok(history) => {
            let commits = count(history.focused().count(), "commit");
            gaps.add(format!("too little history to say what changes together: {commits}, of {MIN_COMMITS} needed"));
            return Vec::new();
        }
        Err(error) => {
            gaps.add(format!("history was not read: {error}"));
            return Vec::new();
        }
    };
    let graph = map.graph();
    let changed: HashSet<_> = paths.iter().map(String::as_str).collect();
    let mut best = BTreeMap::new();
    for with in paths.iter().take(MAX_FILES) {
        let usual = history.changed_with(with).into_iter();
        for it in usual.filter(|it| !changed.contains(it.path) && graph.file_at(it.path).is_some()) {
            if best.get(it.path).is_none_or(|&(strength, _)| strength < it.strength) {
                let partner =
                    Partner { path: it.path.into(), with: with.clone(), together: it.together, commits: it.of };
                best.insert(it.path, (it.strength, partner));
            }
        }
    }
    let mut partners: Vec<_> = best.into_values().collect();
    partners.sort_by(|a, b| b.0.total_cmp(&a.0));
    partners.into_iter().map(|(_, partner)| partner).collect()
}
