//! Reading git's view of recent work at no cost to an answer: beside the map's refresh, or from an earlier request.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread;

use lodemap_analysis::history::Activity;
use lodemap_answer::Result;
use lodemap_git::Repository;

use crate::Context;

/// What was read for one revision of the map.
#[derive(Default)]
struct Kept(Mutex<Option<Reading>>);

struct Reading {
    /// The commit that was checked out.
    head: Option<String>,
    activity: Arc<Activity>,
}

/// Asks git on another thread while `meanwhile` runs. Without git there is no activity, and a failure is a gap.
pub(crate) fn read_while(cx: &Context, meanwhile: impl FnOnce() -> Result<()>) -> Result<Activity> {
    Ok(try_while(cx, meanwhile)?.unwrap_or_default())
}

/// For a server to rank with. `git status` costs more than the ranking, and of the map's files it says the same
/// while they and the commit stay.
pub(crate) fn kept(cx: &Context) -> Result<Arc<Activity>> {
    let kept = cx.map()?.derived(Kept::default);
    let head = cx.tree.head().cloned();
    let mut kept = kept.0.lock().unwrap_or_else(PoisonError::into_inner);
    if kept.as_ref().is_none_or(|reading| reading.head != head) {
        *kept = try_while(cx, || Ok(()))?.map(|activity| Reading { head, activity: activity.into() });
    }
    Ok(kept.as_ref().map(|reading| Arc::clone(&reading.activity)).unwrap_or_default())
}

/// `None` if git failed.
fn try_while(cx: &Context, meanwhile: impl FnOnce() -> Result<()>) -> Result<Option<Activity>> {
    let Some(repository) = Repository::discover(cx.workspace.root()) else {
        return meanwhile().map(|()| Some(Activity::default()));
    };
    let cache = cx.workspace.history_cache();
    let (read, outcome) = beside(|| Activity::read(&repository, &cache), meanwhile);
    outcome?;
    Ok(read.inspect_err(|error| cx.gaps.add(format!("uncommitted changes and history were not used: {error}"))).ok())
}

/// Runs `git` on another thread while `meanwhile` runs on this one.
pub(crate) fn beside<G: Send, M>(git: impl FnOnce() -> G + Send, meanwhile: impl FnOnce() -> M) -> (G, M) {
    thread::scope(|scope| {
        let asking = scope.spawn(git);
        let outcome = meanwhile();
        (asking.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)), outcome)
    })
}
