//! What a brief adds to the status of its work: the edits, and their diff.

use std::fmt::{self, Display};
use std::path::PathBuf;

use lodemap_answer::{Answer, Page, Rest, Result, Sheet, Step, Text, Window};
use lodemap_graph::ChangeKind;
use lodemap_ledger::work::Work;
use lodemap_records::evidence::Support;
use lodemap_records::work::footprint::Whereabouts;
use lodemap_records::{Checkout, Edit, Spot};
use serde::Serialize;

use super::Dossier;
use crate::patch;

const CHANGES: usize = 50;

#[derive(Serialize)]
pub(super) struct Edited {
    shown: String,
    whereabouts: Place,
    worktree: Option<PathBuf>,
    caveats: Vec<String>,
    /// The files that are no longer as they were claimed.
    changed_since_claimed: Page<String>,
    /// The flagged ones first.
    changes: Page<Changed>,
    has_diff: bool,
    /// A unified diff against the baseline's commit, by line.
    diff: Page<String>,
}

#[derive(PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
enum Place {
    Here,
    Worktree,
    Absent,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    spot: Spot,
    change: &'static str,
    flags: Vec<&'static str>,
}

impl Dossier<'_, '_> {
    pub(super) fn edited(&self, sheet: &Sheet) -> Result<Edited> {
        let Support { checkout, work, .. } = self.support;
        let (whereabouts, worktree) = match &self.whereabouts {
            Whereabouts::Here(_) => (Place::Here, None),
            Whereabouts::Root(root) => (Place::Worktree, Some(root.clone())),
            Whereabouts::Absent => (Place::Absent, None),
        };
        let mut changes = Vec::new();
        if whereabouts == Place::Here {
            let edits = checkout.edits_since(&work.terms.baseline)?;
            changes.extend(edits.iter().map(|edit| Changed::new(checkout, work, edit)));
            changes.sort_by_key(|change| change.flags.is_empty());
        }

        let diff = self.diff.as_deref().unwrap_or_default();
        let later = Rest::Later(Step::again());
        let mut window = Window::new("lines of the diff", diff.len(), sheet.form.offset, sheet.budget(), later);
        window.is_source = true;
        let line = |line: &String| {
            Ok(if sheet.form.budget == 0 { line.clone() } else { patch::cut(sheet.gaps, line.clone()) })
        };
        Ok(Edited {
            shown: self.shown(),
            whereabouts,
            worktree,
            caveats: self.caveats(),
            changed_since_claimed: sheet.page("changed files", self.since.claimed.clone(), CHANGES, Ok)?,
            changes: sheet.page("changes", changes, CHANGES, Ok)?,
            has_diff: self.diff.is_some(),
            diff: Page::cut(window, diff, line)?,
        })
    }
}

impl Changed {
    fn new(checkout: &Checkout<'_>, work: &Work, edit: &Edit) -> Changed {
        let is_outside_scope = work.plan.as_ref().is_some_and(|plan| !edit.is_within(&plan.scope));
        let is_rewritten = !matches!(edit.kind, ChangeKind::Removed | ChangeKind::Added | ChangeKind::Imports);
        let flags = [
            ("outside_scope", is_outside_scope),
            ("test_removed", edit.is_test && edit.kind == ChangeKind::Removed),
            ("test_changed", edit.is_test && is_rewritten),
            ("already_dirty", work.terms.baseline.was_dirty(edit.path())),
        ];
        let flags = flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect();
        Changed { spot: checkout.spot(&edit.symbol), change: edit.kind.as_str(), flags }
    }
}

impl Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.spot, self.change)?;
        self.flags.iter().try_for_each(|flag| write!(f, " [{flag}]"))
    }
}

impl Answer for Edited {
    fn write(&self, out: &mut Text) {
        out.section("changed since it was claimed", &self.changed_since_claimed);
        if self.changes.total() == 0 && self.has_diff {
            out.heading("no code has changed since the baseline");
        }
        out.section("changes since the baseline", &self.changes);
        out.section("diff", &self.diff);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.changed_since_claimed.window, &self.changes.window, &self.diff.window]
    }
}
