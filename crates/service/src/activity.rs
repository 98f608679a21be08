//! Reading git's view of recent work at no cost to an answer: beside the map's refresh, or from an earlier request.

use std::sync::{Arc, Mutex, PoisonError};
use std::{panic, thread};

use lodemap_analysis::history::Activity;
use lodemap_answer::{Channel, Result};
use lodemap_git::{Diff, Error, History, Repository};
use lodemap_index::{GitState, Map};

use crate::{Context, Workspace};

/// What git said, for as long as the same is checked out.
pub(crate) struct GitAnswer<T>(Mutex<Option<(CheckedOut, Arc<T>)>>);

/// What git has checked out.
enum CheckedOut {
    One(GitState),
    /// By their commits.
    Several(Vec<String>),
}

/// With every uncommitted file, in the map or not. Without git there is no activity, and a failure is a gap.
pub(crate) fn whole(cx: &Context) -> Result<Activity> {
    read(cx, || Ok(in_checkouts(cx)?.map(Arc::new)))
}

/// To rank with, for which the files of the map are enough.
pub(crate) fn of_map(cx: &Context) -> Result<Activity> {
    let ask_git = || match cx.workspace.folders().repository() {
        Some(repository) => in_repository(cx, &repository),
        None => in_checkouts(cx),
    };
    read(cx, || {
        if cx.channel == Channel::Cli {
            return Ok(ask_git()?.map(Arc::new));
        }
        // Of the files of one revision, git says the same each time.
        let kept = cx.map()?.derived(GitAnswer::default);
        Ok(kept.get_or(cx.workspace, || ask_git().expect("a context keeps the map that it has")))
    })
}

pub(crate) fn history(workspace: &Workspace) -> Result<Arc<History>, Error> {
    let cache = workspace.cache_folder().join("history");
    workspace.history.get_or(workspace, || workspace.folders().checkouts().history(&cache))
}

pub(crate) fn head(workspace: &Workspace, repository: &Repository) -> Option<String> {
    Option::clone(&*workspace.head.get_or(workspace, || repository.head()).ok()?)
}

/// Whether the scan of `map` passes each file that git tracks. It leaves out such folders as `node_modules`.
pub(crate) fn scans_all_tracked(workspace: &Workspace, repository: &Repository, map: &Map) -> bool {
    let is_skipped = |path: &str| map.skipped().binary_search_by(|skipped| (*skipped.path).cmp(path)).is_ok();
    let is_scanned = |path: &String| map.graph().file_at(path).is_some() || is_skipped(path);
    let ask_git = || Ok(repository.tracked()?.iter().all(is_scanned));
    workspace.scans_all_tracked.get_or(workspace, ask_git).is_ok_and(|does| *does)
}

/// Runs `git` on another thread while `meanwhile` runs on this one.
pub(crate) fn beside<G: Send, M>(git: impl FnOnce() -> G + Send, meanwhile: impl FnOnce() -> M) -> (G, M) {
    thread::scope(|scope| {
        let asking = scope.spawn(git);
        let outcome = meanwhile();
        (asking.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), outcome)
    })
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
    fn get_or(&self, workspace: &Workspace, ask_git: impl FnOnce() -> Result<T, Error>) -> Result<Arc<T>, Error> {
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

/// Reads the history beside the `uncommitted` files, whose outer error is the map's.
fn read(cx: &Context, uncommitted: impl FnOnce() -> Result<Result<Arc<Diff>, Error>>) -> Result<Activity> {
    let workspace = cx.workspace;
    let (history, uncommitted) = beside(|| history(workspace), uncommitted);
    let activity = uncommitted?.and_then(|diff| Ok(Activity::new(&diff, history?)));
    let note = |error: &Error| cx.gaps.add(format!("uncommitted changes and history were not used: {error}"));
    Ok(activity.inspect_err(note).unwrap_or_default())
}

fn in_checkouts(cx: &Context) -> Result<Result<Diff, Error>> {
    let checkouts = cx.workspace.folders().checkouts();
    let (diff, map) = beside(|| checkouts.diff(Repository::uncommitted), || cx.map());
    map.map(|_| diff)
}

pub(crate) fn in_repository(cx: &Context, repository: &Repository) -> Result<Result<Diff, Error>> {
    Ok(cx.uncommitted_in_map(|paths| repository.uncommitted_among(paths), || repository.uncommitted())?.0)
}
