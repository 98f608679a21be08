//! Reading git's view of recent work at no cost to an answer: beside the map's refresh, or from an earlier request.

use std::sync::Arc;

use lodemap_analysis::history::Activity;
use lodemap_answer::{Channel, Result};
use lodemap_git::{Diff, Error, Repository};

use crate::Context;
use crate::beside::beside;
use crate::workspace::GitAnswer;

/// With every uncommitted file, in the map or not. Without git there is no activity, and a failure is a gap.
pub(crate) fn whole(cx: &Context) -> Result<Activity> {
    read(cx, || Ok(in_checkouts(cx)?.map(Arc::new)))
}

/// To rank with, for which the files of the map are enough.
pub(crate) fn of_map(cx: &Context) -> Result<Activity> {
    let ask_git = || match cx.workspace.folders().repository() {
        Some(repository) => Ok(cx.uncommitted_in(&repository)?),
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

/// Reads the history beside the `uncommitted` files, whose outer error is the map's.
fn read(cx: &Context, uncommitted: impl FnOnce() -> Result<Result<Arc<Diff>, Error>>) -> Result<Activity> {
    let workspace = cx.workspace;
    let (history, uncommitted) = beside(|| workspace.history(), uncommitted);
    let activity = uncommitted?.and_then(|diff| Ok(Activity::new(&diff, history?)));
    let note = |error: &Error| cx.gaps.add(format!("uncommitted changes and history were not used: {error}"));
    Ok(activity.inspect_err(note).unwrap_or_default())
}

fn in_checkouts(cx: &Context) -> Result<Result<Diff, Error>> {
    let checkouts = cx.workspace.folders().checkouts();
    let (diff, map) = beside(|| checkouts.diff(Repository::uncommitted), || cx.map());
    map.map(|_| diff)
}
