//! Reading git's view of recent work at no cost to an answer: beside the map's refresh, or from an earlier request.

use std::sync::{Arc, Mutex, PoisonError};
use std::{panic, thread};

use lodemap_analysis::Gaps;
use lodemap_analysis::history::Activity;
use lodemap_answer::Result;
use lodemap_index::Map;
use lodemap_records::WorkTree;

use crate::Workspace;

/// Asks git on another thread while `meanwhile` runs. Without git there is no activity, and a failure is a gap.
pub(crate) fn read_while(
    workspace: &Workspace,
    gaps: &Gaps,
    meanwhile: impl FnOnce() -> Result<()>,
) -> Result<Activity> {
    Ok(try_while(workspace, gaps, meanwhile)?.unwrap_or_default())
}

/// For a server to rank with. `git status` costs more than the ranking, and of the map's files it says the same
/// while they and the commit stay.
pub(crate) fn kept(workspace: &Workspace, map: &Map, tree: &WorkTree, gaps: &Gaps) -> Result<Arc<Activity>> {
    let kept = map.derived(Kept::default);
    let heads = match workspace.folders().repository() {
        Some(_) => Vec::from_iter(tree.head().cloned()),
        None => workspace.folders().checkouts().heads(),
    };
    let mut last = kept.last.lock().unwrap_or_else(PoisonError::into_inner);
    if last.as_ref().is_none_or(|reading| reading.heads != heads) {
        *last = try_while(workspace, gaps, || Ok(()))?.map(|activity| Reading { heads, activity: activity.into() });
    }
    Ok(last.as_ref().map(|reading| Arc::clone(&reading.activity)).unwrap_or_default())
}

/// Runs `git` on another thread while `meanwhile` runs on this one.
pub(crate) fn beside<G: Send, M>(git: impl FnOnce() -> G + Send, meanwhile: impl FnOnce() -> M) -> (G, M) {
    thread::scope(|scope| {
        let asking = scope.spawn(git);
        let outcome = meanwhile();
        (asking.join().unwrap_or_else(|payload| panic::resume_unwind(payload)), outcome)
    })
}

/// What was read for one revision of the map.
#[derive(Default)]
struct Kept {
    last: Mutex<Option<Reading>>,
}

struct Reading {
    /// The commits that were checked out.
    heads: Vec<String>,
    activity: Arc<Activity>,
}

/// `None` if git failed.
fn try_while(workspace: &Workspace, gaps: &Gaps, meanwhile: impl FnOnce() -> Result<()>) -> Result<Option<Activity>> {
    let checkouts = workspace.folders().checkouts();
    if checkouts.is_empty() {
        meanwhile()?;
        return Ok(Some(Activity::default()));
    }
    let cache = workspace.history_cache();
    let (activity, outcome) = beside(|| Activity::read(&checkouts, &cache), meanwhile);
    outcome?;
    if let Err(error) = &activity {
        gaps.add(format!("uncommitted changes and history were not used: {error}"));
    }
    Ok(activity.ok())
}
