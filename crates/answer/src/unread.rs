//! Whether the files that the map lacks bear on an answer about some part of it.

use std::collections::HashSet;

use lodemap_analysis::lacks::{incomplete_files, is_asset};
use lodemap_analysis::target::Target;
use lodemap_index::text::is_unparsed;
use lodemap_index::{SkipReason, Skipped};
use lodemap_model::file_name;

use crate::Quotes;

/// For an answer that shows what `scope` holds: it keeps the map's gaps only if a file there was not read in full.
pub fn waive_outside(Quotes { sheet, snapshot }: Quotes<'_>, scope: &Target) {
    let lacks = incomplete_files(snapshot.map());
    match lacks.iter().find(|(path, _)| covers(scope, path)) {
        Some((path, why)) if matches!(scope, Target::Symbol(_)) => sheet.gaps.add(format!("{path}: {why}")),
        Some(_) => {}
        None if snapshot.graph().files().any(|(_, file)| covers(scope, &file.path) && is_unparsed(&file.path)) => {}
        None => sheet.waive_map_gaps(),
    }
}

/// For a ranking, which never claims to be whole: it keeps them only if the task names a file that the map lacks.
pub fn waive_unless_named(Quotes { sheet, snapshot }: Quotes<'_>, task: &str) {
    let words: HashSet<_> =
        task.split(|c: char| !c.is_alphanumeric() && !"._-".contains(c)).map(|word| word.trim_matches('.')).collect();
    if !incomplete_files(snapshot.map()).iter().any(|(path, _)| words.contains(file_name(path))) {
        sheet.waive_map_gaps();
    }
}

/// For the definitions of a name: it keeps them only if a file that was not parsed in full has the name's words.
pub fn waive_unless_spelt(Quotes { sheet, snapshot }: Quotes<'_>, name: &str) -> lodemap_analysis::Result<()> {
    let partly_read: HashSet<_> = snapshot.map().problems().iter().map(|(path, _)| path.as_str()).collect();
    let mut paths = snapshot.map().text()?.having_words(name).into_iter().map(|id| snapshot.graph().symbol(id).path());
    if !paths.any(|path| partly_read.contains(path) || is_unparsed(path)) {
        sheet.waive_map_gaps();
    }
    Ok(())
}

/// For a search of text or paths, which needs no parse: it keeps them only if a file in `scope` was skipped.
pub fn waive_unless_skipped(Quotes { sheet, snapshot }: Quotes<'_>, scope: &Target) {
    // A link has no text of its own.
    let has_text = |skipped: &&Skipped| !is_asset(skipped) && skipped.reason != SkipReason::Link;
    if !snapshot.map().skipped().iter().filter(has_text).any(|skipped| covers(scope, &skipped.path)) {
        sheet.waive_map_gaps();
    }
}

fn covers(scope: &Target, path: &str) -> bool {
    match scope {
        Target::Symbol(symbol) => symbol.path() == path,
        Target::Folder(prefix) => path.starts_with(prefix),
    }
}
