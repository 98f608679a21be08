//! Which items of its lists a digest shows. It counts the others.

use std::collections::HashSet;

use lodemap_analysis::Naming;
use lodemap_analysis::change::{Change, Changed, OtherFile};
use lodemap_analysis::impact::Assessment;
use lodemap_analysis::unseen::Mention;
use lodemap_graph::{ChangeKind, CodeGraph, Dependence, Reached, Route};
use lodemap_model::Via;

use crate::{Page, Rest, Result, Sheet, Step, Window};

pub(super) const FEW: usize = 3;
pub(super) const SOME: usize = 5;
pub(super) const MANY: usize = 10;
/// Before an edit, the direct dependents are what was asked for.
const DIRECT_OF_TARGETS: usize = 20;

/// Makes the lists of one answer.
#[derive(Clone, Copy)]
pub(super) struct Lists<'a> {
    pub(super) sheet: &'a Sheet<'a>,
    pub(super) is_digest: bool,
}

impl Lists<'_> {
    /// Like [`Sheet::page`], but a digest has only the items that `pick` leaves.
    pub(super) fn page<I, T>(
        self,
        what: &'static str,
        mut items: Vec<I>,
        default_limit: usize,
        pick: impl FnOnce(&mut Vec<I>),
        wire: impl FnMut(I) -> Result<T>,
    ) -> Result<Page<T>> {
        if !self.is_digest {
            return self.sheet.page(what, items, default_limit, wire);
        }
        let total = items.len();
        pick(&mut items);
        Page::cut(counted(what, total, items.len()), items, wire)
    }
}

/// Of a list of `total` items, a digest shows `shown`.
pub(super) fn counted(what: &'static str, total: usize, shown: usize) -> Window {
    Window::new(what, total, 0, shown, Rest::Among(Step::again().option("limit", 0)))
}

pub(super) fn first<I>(count: usize) -> impl FnOnce(&mut Vec<I>) {
    move |items| items.truncate(count)
}

/// Whoever asks has the diff, so tests, imports and layout are named only if it has nothing else.
pub(super) fn changes(changes: &mut Vec<Changed>) {
    let is_main =
        |changed: &Changed| !changed.test_code && !matches!(changed.change, ChangeKind::Imports | ChangeKind::Layout);
    if changes.iter().any(is_main) {
        changes.retain(is_main);
    }
    changes.truncate(SOME);
}

/// That a line spells the name of something with a new body matters only where nothing else is seen to use that.
pub(super) fn mentions(graph: &CodeGraph, change: &Change, assessment: &Assessment, mentions: &mut Vec<&Mention>) {
    let may_break = |mention: &&Mention| assessment.doubts.may_break(mention);
    if change.targets.is_empty() {
        let steps = assessment.affected[..assessment.near].iter().filter_map(|reached| reached.step);
        let used: HashSet<_> =
            steps.filter(|&step| is_use(step)).map(|step| graph.symbol(step.on).to_string()).collect();
        mentions
            .retain(|mention| may_break(mention) || !used.contains(&assessment.doubts.sought[mention.sought].target));
    }
    mentions.sort_by_key(|mention| !may_break(mention));
    // A name that many lines spell is likely to be a common word.
    if mentions.len() > MANY {
        mentions.truncate(SOME);
    }
}

/// The files of which there is more to say than that they are in the diff. Those that are gone and still named lead.
pub(super) fn other_files(files: &mut Vec<(&OtherFile, &Vec<Naming>)>) {
    let is_plain = |file: &OtherFile| file.change.is_plain();
    files.retain(|(file, namings)| !namings.is_empty() || !is_plain(file) || file.bears_on_build());
    files.sort_by_key(|(file, namings)| (is_plain(file), !file.bears_on_build(), namings.is_empty()));
    let gone_and_named = files.iter().filter(|(file, namings)| !is_plain(file) && !namings.is_empty()).count();
    files.truncate(gone_and_named.clamp(FEW, MANY));
}

/// The first that are sure to use the changed code directly. Those without a step are in another list.
pub(super) fn dependents_of_diff(affected: &mut Vec<Reached>) {
    let is_sure = |reached: &Reached| !reached.is_remote() && reached.confidence.is_asserted();
    affected.retain(|reached| reached.depth == 1 && is_sure(reached) && reached.step.is_some_and(is_use));
    affected.truncate(SOME);
}

/// The direct users, and the next ones while the list is short. Remote ones count only where there is no other.
pub(super) fn dependents_of_targets(affected: &mut Vec<Reached>) {
    affected.retain(|reached| reached.step.is_none_or(is_use));
    if affected.iter().all(Reached::is_remote) {
        affected.retain(|reached| reached.depth == 1);
        return affected.truncate(SOME);
    }
    affected.retain(|reached| !reached.is_remote() && (reached.depth == 1 || reached.confidence.is_asserted()));
    let direct = affected.iter().filter(|reached| reached.depth == 1).count();
    affected.truncate(direct.clamp(SOME, DIRECT_OF_TARGETS));
}

/// Whether some line makes the step. The others only pass the change on to what holds or loads it.
fn is_use(step: Dependence) -> bool {
    matches!(step.route, Route::Edge | Route::Dispatch | Route::Name | Route::Registry | Route::Lookup)
        && step.edge.via != Via::Callback
}
