//! Whether the files that the map lacks bear on an answer about some part of it.

use lodemap_analysis::lacks::{incomplete_files, is_asset};
use lodemap_analysis::target::Target;
use lodemap_index::{SkipReason, Skipped};

use crate::Quotes;

/// For an answer that shows what `scope` holds: it keeps the map's gaps only if a file there was not read in full.
pub fn waive_outside(Quotes { sheet, snapshot }: Quotes<'_>, scope: &Target) {
    let lacks = incomplete_files(snapshot.map());
    match lacks.iter().find(|(path, _)| covers(scope, path)) {
        Some((path, why)) if matches!(scope, Target::Symbol(_)) => sheet.gaps.add(format!("{path}: {why}")),
        Some(_) => {}
        None => sheet.waive_map_gaps(),
    }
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
