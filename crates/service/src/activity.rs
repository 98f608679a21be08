//! Reading git's view of recent work at no cost to an answer: beside the map's refresh, or from an earlier request.

use std::convert::Infallible;
use std::sync::{Arc, Mutex, PoisonError};
use std::{panic, thread};

use lodemap_analysis::history::Activity;
use lodemap_answer::{Channel, Result};
use lodemap_git::{Diff, Error, History, Repository};
use lodemap_index::GitState;

use crate::{Context, Workspace};

/// What git said, for as long as the same is checked out.
pub(crate) struct Kept<T>(Mutex<Option<(Checked, Arc<T>)>>);

/// What git has checked out.
enum Checked {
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
    read(cx, || match cx.channel {
        Channel::Cli => Ok(ask_git()?.map(Arc::new)),
        // Of the files of one revision, git says the same each time.
        Channel::Mcp => Ok(cx.map()?.derived(Kept::default).get_or(cx.workspace, ask_git)?),
    })
}

pub(crate) fn history(workspace: &Workspace) -> Result<Arc<History>, Error> {
    let ask_git = || workspace.folders().checkouts().history(&workspace.cache_folder().join("history"));
    let Ok(history) = workspace.history.get_or(workspace, || Ok::<_, Infallible>(ask_git()));
    history
}

pub(crate) fn head(workspace: &Workspace, repository: &Repository) -> Option<String> {
    let Ok(head) = workspace.head.get_or(workspace, || Ok::<_, Infallible>(repository.head()));
    Option::clone(&*head.ok()?)
}

/// Runs `git` on another thread while `meanwhile` runs on this one.
pub(crate) fn beside<G: Send, M>(git: impl FnOnce() -> G + Send, meanwhile: impl FnOnce() -> M) -> (G, M) {
    thread::scope(|scope| {
        let asking = scope.spawn(git);
        let outcome = meanwhile();
        (asking.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), outcome)
    })
}

impl Checked {
    fn proves_same(&self, other: &Checked) -> bool {
        match (self, other) {
            (Checked::One(state), Checked::One(other)) => state.proves_same(*other),
            (Checked::Several(heads), Checked::Several(others)) => heads == others,
            _ => false,
        }
    }
}

impl<T> Kept<T> {
    /// The inner error is git's. No error is kept.
    fn get_or<E>(
        &self,
        workspace: &Workspace,
        ask_git: impl FnOnce() -> Result<Result<T, Error>, E>,
    ) -> Result<Result<Arc<T>, Error>, E> {
        let now = match workspace.folders().repository() {
            Some(_) => Checked::One(workspace.index.git_state()),
            None => Checked::Several(workspace.folders().checkouts().heads()),
        };
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, said)) = last.as_ref().filter(|(then, _)| then.proves_same(&now)) {
            return Ok(Ok(Arc::clone(said)));
        }
        Ok(ask_git()?.map(|said| Arc::clone(&last.insert((now, Arc::new(said))).1)))
    }
}

impl<T> Default for Kept<T> {
    fn default() -> Kept<T> {
        Kept(Mutex::default())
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
