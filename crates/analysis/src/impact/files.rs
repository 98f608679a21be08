//! What the graph cannot say of a changed file: which code names it, and which files usually change with it.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use lodemap_git::{History, MIN_COMMITS};
use lodemap_index::Map;
use serde::Serialize;

use crate::change::OtherFile;
use crate::naming::{MAX_FILES, Naming, naming};
use crate::{Gaps, Result, Snapshot, count};

/// A file that the diff lacks, though it usually changes with one that the diff has.
#[derive(Debug, Serialize)]
pub struct Partner {
    pub path: String,
    pub with: String,
    /// Of the commits that changed `with`, how many changed `path` too.
    pub together: usize,
    pub commits: usize,
}

struct Candidate {
    partner: Partner,
    strength: f32,
}

/// For each file, where it is named.
pub(super) fn naming_each(snapshot: &Snapshot, files: &[OtherFile], gaps: &Gaps) -> Result<Vec<Vec<Naming>>> {
    if files.len() > MAX_FILES {
        gaps.add(format!("only the first {MAX_FILES} files that are not code were looked for in the code"));
    }
    let looked_up = files.iter().enumerate();
    looked_up
        .map(|(index, file)| if index < MAX_FILES { naming(snapshot, &file.path) } else { Ok(Vec::new()) })
        .collect()
}

/// The files outside `paths` that usually change with one of them, the likeliest first.
pub fn partners(
    map: &Map,
    paths: &[String],
    history: impl FnOnce() -> Result<Arc<History>, lodemap_git::Error>,
    gaps: &Gaps,
) -> Vec<Partner> {
    if paths.is_empty() || map.folders().checkouts().is_empty() {
        return Vec::new();
    }
    let history = match history() {
        Ok(history) if history.is_enough() => history,
        Ok(history) => {
            let commits = count(history.focused().count(), "commit");
            gaps.add_minor(format!(
                "too little history to say what changes together: {commits}, of {MIN_COMMITS} needed"
            ));
            return Vec::new();
        }
        Err(error) => {
            gaps.add(format!("history was not read: {error}"));
            return Vec::new();
        }
    };
    let graph = map.graph();
    let changed: HashSet<_> = paths.iter().map(String::as_str).collect();
    let mut strongest = BTreeMap::<&str, Candidate>::new();
    for with in paths.iter().take(MAX_FILES) {
        for usual in history.changed_with(with) {
            let is_missed = !changed.contains(usual.path) && graph.file_at(usual.path).is_some();
            if is_missed && strongest.get(usual.path).is_none_or(|known| known.strength < usual.strength) {
                let partner = Partner {
                    path: usual.path.into(),
                    with: with.clone(),
                    together: usual.together,
                    commits: usual.of,
                };
                strongest.insert(usual.path, Candidate { partner, strength: usual.strength });
            }
        }
    }
    let mut candidates: Vec<_> = strongest.into_values().collect();
    candidates.sort_by(|a, b| b.strength.total_cmp(&a.strength));
    candidates.into_iter().map(|candidate| candidate.partner).collect()
}
