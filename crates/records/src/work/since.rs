//! What has changed since work was claimed and verified, in its own files and beside them.

use std::collections::BTreeSet;

use lodemap_ledger::path_of;
use lodemap_ledger::work::{Assurance, Check, Work};
use serde::Serialize;

use super::diff::differing_files;
use super::footprint::{all_files, changed_files_of};
use crate::evidence::{MAX_VERIFIED, Support};
use crate::{Checkout, Result, own_hash};

/// With more other files than this, the checkout has moved on, and their edits would bury those of the work.
const MAX_BESIDE: usize = 20;

/// What is no longer as it was in the work's own files, or under the evidence that it was verified by.
#[derive(Default, Serialize)]
pub struct Since {
    pub verified: BTreeSet<String>,
    /// The claimed files that differ, and of which `verified` says nothing.
    pub claimed: Vec<String>,
}

/// The files that have been edited since the baseline, and were neither claimed nor verified.
#[derive(Default, Serialize)]
pub struct Beside {
    pub files: Vec<String>,
    /// Their edits are not looked at.
    pub are_left_out: bool,
}

impl Since {
    pub fn of(support: &Support<'_, '_>) -> Result<Since> {
        let Support { checkout, work, .. } = *support;
        let mut claimed = changed_files_of(checkout.tree, work);
        let mut verified = BTreeSet::new();
        if let Some(check) = work.last_pass() {
            verified.extend(differing(checkout, check, &claimed));
            verified.extend(check.evidence.iter().flat_map(|id| support.changed(id)));
            verified.extend(added(checkout, work, check, &claimed)?);
        }
        let named: BTreeSet<_> = verified.iter().map(|id| path_of(id)).collect();
        claimed.retain(|path| !named.contains(path.as_str()));
        Ok(Since { verified, claimed })
    }
}

/// A checkout for looking at claimed work, in which the edits beside it count only while they are few and it is undecided.
pub fn around<'c>(checkout: Checkout<'c>, work: &Work) -> (Checkout<'c>, Beside) {
    let baseline = &work.terms.baseline;
    let Some(mut own) = all_files(work) else { return (checkout, Beside::default()) };
    let verified = work.last_pass().into_iter().flat_map(|check| &check.code);
    own.extend(verified.map(|(id, _)| path_of(id)).map(str::to_owned));

    let paths = differing_files(&checkout, baseline).into_iter().flatten().map(|file| file.path);
    let is_beside = |stored: String| !own.contains(&stored) && !baseline.was_dirty(&stored);
    let files: Vec<_> = paths.filter(|path| is_beside(checkout.stored(path))).collect();
    let are_left_out = files.len() > MAX_BESIDE || work.assurance == Assurance::Accepted && !files.is_empty();
    own.extend(baseline.dirty.iter().cloned());
    (if are_left_out { checkout.confined_to(own) } else { checkout }, Beside { files, are_left_out })
}

/// The verified symbols that have changed or gone, and those of the `changed` files that had no symbol to verify.
pub(super) fn differing(checkout: &Checkout<'_>, check: &Check, changed: &[String]) -> Vec<String> {
    let visible = check.code.iter().filter(|(id, _)| checkout.can_see(id));
    let differing = visible.filter(|(id, hash)| !checkout.find(id).is_some_and(|now| hash.agrees_with(&own_hash(now))));
    let verified: BTreeSet<_> = check.code.iter().map(|(id, _)| path_of(id)).collect();
    let is_opaque = |stored: String| !verified.contains(stored.as_str()) && checkout.find(&stored).is_none();
    let opaque = changed.iter().filter(|path| is_opaque(checkout.stored(path))).cloned();
    differing.map(|(id, _)| checkout.shown(id)).chain(opaque).collect()
}

/// The edits in the `changed` files that were not there when the work passed.
fn added(checkout: &Checkout<'_>, work: &Work, check: &Check, changed: &[String]) -> Result<Vec<String>> {
    if changed.is_empty() || check.code.len() >= MAX_VERIFIED {
        return Ok(Vec::new());
    }
    let verified: BTreeSet<&str> = check.code.iter().map(|(id, _)| id.as_str()).collect();
    let edits = checkout.edits_since(&work.terms.baseline)?;
    let in_changed = edits.iter().filter(|edit| changed.contains(&checkout.shown(edit.path())));
    let new =
        in_changed.filter(|edit| !verified.contains(edit.symbol.as_str()) && checkout.find(&edit.symbol).is_some());
    Ok(new.map(|edit| checkout.shown(&edit.symbol)).collect())
}
