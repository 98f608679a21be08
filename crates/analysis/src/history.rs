//! What git says has been changing.

use std::path::Path;

use lodemap_git::{Checkouts, Diff, History, Repository};
use lodemap_graph::{CodeGraph, SymbolId};
use lodemap_relevance::{Commit, Hints};

/// With more files than this uncommitted, being one of them says nothing.
const MAX_EDITED: usize = 40;

#[derive(Default)]
pub struct Activity {
    /// The paths with uncommitted changes.
    pub edited: Vec<String>,
    pub history: History,
}

impl Activity {
    /// `cache` is the file that keeps git's listing of the history.
    pub fn read(checkouts: &Checkouts, cache: &Path) -> Result<Activity, lodemap_git::Error> {
        Ok(Activity::new(checkouts.diff(Repository::uncommitted)?, checkouts.history(cache)?))
    }

    pub fn new(uncommitted: Diff, history: History) -> Activity {
        Activity { edited: uncommitted.files.into_iter().map(|file| file.path).collect(), history }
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
