//! Asking git once, for as long as the same is checked out.

use std::sync::{Arc, Mutex, PoisonError};

use lodemap_git::{Error, History, Repository};
use lodemap_index::{GitState, Map};

use super::Workspace;

/// What git said, for as long as the same is checked out.
pub(crate) struct GitAnswer<T>(Mutex<Option<(CheckedOut, Arc<T>)>>);

/// What git has checked out.
enum CheckedOut {
    One(GitState),
    /// By their commits.
    Several(Vec<String>),
}

impl Workspace {
    pub(crate) fn history(&self) -> Result<Arc<History>, Error> {
        let cache = self.cache_folder().join("history");
        self.history.get_or(self, || self.folders().checkouts().history(&cache))
    }

    pub(crate) fn head(&self, repository: &Repository) -> Option<String> {
        Option::clone(&*self.head.get_or(self, || repository.head()).ok()?)
    }

    /// Whether the scan of `map` passes each file that git tracks. It leaves out such folders as `node_modules`.
    pub(crate) fn scans_all_tracked(&self, repository: &Repository, map: &Map) -> bool {
        let is_skipped = |path: &str| map.skipped().binary_search_by(|skipped| (*skipped.path).cmp(path)).is_ok();
        let is_scanned = |path: &String| map.graph().file_at(path).is_some() || is_skipped(path);
        let ask_git = || Ok(repository.tracked()?.iter().all(is_scanned));
        self.scans_all_tracked.get_or(self, ask_git).is_ok_and(|does| *does)
    }
}

impl CheckedOut {
    fn proves_same(&self, other: &CheckedOut) -> bool {
        match (self, other) {
            (CheckedOut::One(state), CheckedOut::One(other)) => state.proves_same(*other),
            (CheckedOut::Several(heads), CheckedOut::Several(others)) => heads == others,
            _ => false,
        }
    }
}

impl<T> GitAnswer<T> {
    /// No error is kept.
    pub(crate) fn get_or(
        &self,
        workspace: &Workspace,
        ask_git: impl FnOnce() -> Result<T, Error>,
    ) -> Result<Arc<T>, Error> {
        let now = match workspace.folders().repository() {
            Some(_) => CheckedOut::One(workspace.index.git_state()),
            None => CheckedOut::Several(workspace.folders().checkouts().heads()),
        };
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, said)) = last.as_ref().filter(|(then, _)| then.proves_same(&now)) {
            return Ok(Arc::clone(said));
        }
        Ok(Arc::clone(&last.insert((now, Arc::new(ask_git()?))).1))
    }
}

impl<T> Default for GitAnswer<T> {
    fn default() -> GitAnswer<T> {
        GitAnswer(Mutex::default())
    }
}
