//! Evidence in format 1 was anchored by a map that lacked some edges. To reach more code now need not mean an edit.

use std::collections::BTreeSet;
use std::time::{Duration, UNIX_EPOCH};

use lodemap_analysis::change::Change;
use lodemap_languages::configures_build;
use lodemap_ledger::work::{Evidence, Exhibit};
use lodemap_model::{Flags, Language};

use crate::{Checkout, Edit};

/// The files that it anchored by their whole text, since it did not parse them. Such an anchor stands for all in the file.
pub(crate) fn whole_files<'e>(checkout: &Checkout<'_>, evidence: &'e Evidence) -> BTreeSet<&'e str> {
    let anchors = evidence.anchors.iter().map(|(id, _)| id.as_str()).filter(|_| evidence.inputs.is_none());
    anchors.filter(|id| checkout.find(id).is_some_and(|file| file.flags.has(Flags::ANCHORED_BY_TEXT))).collect()
}

/// Whether the covered code reached `more`, which is sorted, all along. `reaches_all` says if it still reaches each anchor.
pub(crate) fn is_only_better_seen(
    checkout: &Checkout<'_>,
    exhibit: &Exhibit,
    more: &[String],
    reaches_all: bool,
) -> bool {
    let recorded = UNIX_EPOCH + Duration::from_millis(exhibit.by.time.max(0) as u64);
    let is_older = |id: &String| {
        let file = checkout.find(id).map(|symbol| checkout.tree.root().join(symbol.path()));
        file.and_then(|file| file.metadata().ok()?.modified().ok()).is_some_and(|modified| modified <= recorded)
    };
    // The files' dates tell in the checkout where it was recorded, committed or not. Git tells in any other.
    exhibit.evidence.inputs.is_none()
        && (reaches_all && more.iter().all(is_older) || is_as_committed(checkout, &exhibit.evidence, more))
}

/// Whether none of that code has been edited since the evidence's commit, and no import or setting that could lead to it.
fn is_as_committed(checkout: &Checkout<'_>, evidence: &Evidence, more: &[String]) -> bool {
    let Some(commit) = &evidence.commit else { return false };
    let edits = || checkout.edits_in(&Change::since(checkout.snapshot()?, commit)?);
    let Ok(edits) = edits() else { return false };
    let anchored: BTreeSet<_> = evidence.anchors.iter().map(|(id, _)| id.as_str()).collect();
    let is_among_more = |id: &str| more.binary_search_by(|other| other.as_str().cmp(id)).is_ok();
    let may_lead_there = |edit: &Edit| {
        let is_top_level =
            edit.symbol == edit.path() && Language::of_path(edit.path()).is_some_and(|language| !language.is_glue());
        let is_unseen = !anchored.contains(edit.symbol.as_str());
        is_among_more(&edit.symbol)
            || evidence.by_file && is_among_more(edit.path())
            || is_unseen && (is_top_level || configures_build(edit.path()))
    };
    more.iter().all(|id| checkout.find(id).is_some()) && !edits.iter().any(may_lead_there)
}
