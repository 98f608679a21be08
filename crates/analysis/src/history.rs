//! What git says has been changing.

use std::sync::Arc;

use lodemap_git::{Diff, History};
use lodemap_graph::{CodeGraph, SymbolId};
use lodemap_relevance::{Commit, Hints};

/// With more files than this uncommitted, being one of them says nothing.
const MAX_EDITED: usize = 40;

#[derive(Default)]
pub struct Activity {
    /// The paths with uncommitted changes.
    pub edited: Vec<String>,
    pub history: Arc<History>,
}

impl Activity {
    pub fn new(uncommitted: &Diff, history: Arc<History>) -> Activity {
        Activity { edited: uncommitted.files.iter().map(|file| file.path.clone()).collect(), history }
    }

    /// What the ranking of a task can make of it.
    pub fn hints(&self, graph: &CodeGraph, pinned: &[SymbolId]) -> Hints<'_> {
        let files = |paths: &[String]| paths.iter().filter_map(|path| graph.file_at(path)).collect::<Vec<_>>();
        let is_enough = self.history.is_enough();
        let focused = self.history.commits.iter().filter(|commit| is_enough && !commit.sweeping);
        let edited = files(&self.edited);
        let commits = focused.map(|commit| Commit {
            id: &commit.id,
            subject: &commit.subject,
            files: files(&commit.files),
            size: commit.files.len(),
            adds_files: commit.adds_files,
        });
        Hints {
            pinned: pinned.to_vec(),
            edited: if edited.len() <= MAX_EDITED { edited } else { Vec::new() },
            commits: commits.collect(),
        }
    }
}
