//! Reading git's view of recent work at no cost to an answer: beside the map's refresh, or from an earlier request.

use std::sync::{Arc, Mutex, PoisonError};
use std::{panic, thread};

use lodemap_analysis::history::Activity;
use lodemap_answer::{Channel, Result};
use lodemap_git::{Error, Repository};
use lodemap_index::GitState;

use crate::Context;

/// What was read for one revision of the map.
#[derive(Default)]
struct Kept(Mutex<Option<(Checked, Arc<Activity>)>>);

/// What git has checked out.
enum Checked {
    One(GitState),
    /// By their commits.
    Several(Vec<String>),
}

/// With every uncommitted file, in the map or not. Without git there is no activity, and a failure is a gap.
pub(crate) fn whole(cx: &Context) -> Result<Arc<Activity>> {
    Ok(or_gap(cx, of_checkouts(cx)?).unwrap_or_default())
}

/// To rank with, for which the files of the map are enough.
pub(crate) fn of_map(cx: &Context) -> Result<Arc<Activity>> {
    let repository = cx.workspace.folders().repository();
    let read = || repository.as_ref().map_or_else(|| of_checkouts(cx), |repository| of_repository(cx, repository));
    if cx.channel == Channel::Cli {
        return Ok(or_gap(cx, read()?).unwrap_or_default());
    }
    // Git says the same while the files and what it has checked out stay.
    let kept = cx.map()?.derived(Kept::default);
    let now = match repository {
        Some(_) => Checked::One(cx.workspace.index.git_state()),
        None => Checked::Several(cx.workspace.folders().checkouts().heads()),
    };
    let mut last = kept.0.lock().unwrap_or_else(PoisonError::into_inner);
    if !last.as_ref().is_some_and(|(then, _)| then.proves_same(&now)) {
        *last = or_gap(cx, read()?).map(|activity| (now, activity));
    }
    Ok(last.as_ref().map(|(_, activity)| Arc::clone(activity)).unwrap_or_default())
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

/// The outer error is the map's, as in [`of_repository`].
fn of_checkouts(cx: &Context) -> Result<Result<Activity, Error>> {
    let (checkouts, cache) = (cx.workspace.folders().checkouts(), cx.workspace.history_cache());
    let (activity, map) = beside(|| Activity::read(&checkouts, &cache), || cx.map());
    map.map(|_| activity)
}

fn of_repository(cx: &Context, repository: &Repository) -> Result<Result<Activity, Error>> {
    let cache = cx.workspace.history_cache();
    let uncommitted =
        || cx.uncommitted_in_map(|paths| repository.uncommitted_among(paths), || repository.uncommitted());
    let (history, uncommitted) = beside(|| repository.history(Some(&cache)), uncommitted);
    let (diff, _) = uncommitted?;
    Ok(diff.and_then(|diff| Ok(Activity::new(diff, history?))))
}

fn or_gap(cx: &Context, activity: Result<Activity, Error>) -> Option<Arc<Activity>> {
    let note = |error: &Error| cx.gaps.add(format!("uncommitted changes and history were not used: {error}"));
    activity.inspect_err(note).ok().map(Arc::new)
}
