//! Files by a part of their path, or by a glob.

use globset::GlobBuilder;
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::Flags;

use crate::target::{Target, similarity};

#[derive(Debug, thiserror::Error)]
#[error("`{query}` is no glob: {cause}")]
pub struct BadGlob {
    query: String,
    cause: globset::ErrorKind,
}

/// The files whose paths hold the query. If none does, those that it matches as a glob, or else those of a like name.
pub fn files<'g>(graph: &'g CodeGraph, query: &str, scope: &Target) -> Result<Vec<SymbolRef<'g>>, BadGlob> {
    let files: Vec<SymbolRef> =
        graph.files().map(|(file, _)| graph.file_symbol(file)).filter(|&file| scope.holds(file)).collect();
    let query = query.replace('\\', "/").to_lowercase();
    let query = query.trim_start_matches("./");
    match by_part(&files, query) {
        found if !found.is_empty() => Ok(found),
        _ if query.contains(['*', '?', '[', '{']) => by_glob(files, query),
        _ => Ok(by_likeness(files, query)),
    }
}

/// The files whose paths hold every word, those of that very name first.
fn by_part<'g>(files: &[SymbolRef<'g>], query: &str) -> Vec<SymbolRef<'g>> {
    let holds_all = |file: &SymbolRef| {
        let path = file.path().to_lowercase();
        query.split_whitespace().all(|word| path.contains(word))
    };
    let last = query.rsplit(['/', ' ']).next().unwrap_or(query);
    let mut found: Vec<SymbolRef> = files.iter().copied().filter(holds_all).collect();
    found.sort_by_cached_key(|file| {
        let name = file.name().to_lowercase();
        (name != last && stem(&name) != last, !name.contains(last), file.flags.has(Flags::TEST_CODE))
    });
    found
}

/// As in an ignore file, `*` stops at a `/`. The glob may start in any folder, unless it starts with `/`.
fn by_glob<'g>(mut files: Vec<SymbolRef<'g>>, query: &str) -> Result<Vec<SymbolRef<'g>>, BadGlob> {
    let pattern = query.strip_prefix('/').map_or_else(|| format!("**/{query}"), str::to_owned);
    let glob = GlobBuilder::new(&pattern).case_insensitive(true).literal_separator(true).build();
    let set = glob
        .and_then(|glob| globset::GlobSet::new([glob]))
        .map_err(|error| BadGlob { query: query.to_owned(), cause: error.kind().clone() })?;
    files.retain(|file| set.is_match(file.path()));
    Ok(files)
}

fn by_likeness<'g>(mut files: Vec<SymbolRef<'g>>, query: &str) -> Vec<SymbolRef<'g>> {
    let name = query.rsplit('/').next().unwrap_or(query);
    files.retain(|file| similarity(stem(name), stem(file.name())).is_some());
    files
}

fn stem(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}
