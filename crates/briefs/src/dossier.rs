//! The work as a verifier or a person needs it, with what was really edited.

use std::collections::BTreeSet;
use std::fmt::{self, Display};
use std::path::PathBuf;

use lodemap_answer::shown::fingerprint;
use lodemap_answer::{Answer, Page, Reply, Rest, Result, Sheet, Step, Text, Window};
use lodemap_graph::ChangeKind;
use lodemap_ledger::digest;
use lodemap_ledger::work::{Action, State, Work};
use lodemap_records::audit::Remark;
use lodemap_records::evidence::Support;
use lodemap_records::work::diff::for_each_edited_file;
use lodemap_records::work::footprint::Whereabouts;
use lodemap_records::{Access, Checkout, Edit, Spot};
use serde::Serialize;

use crate::status::Status;
use crate::steps::verify_step;
use crate::{Coverage, patch};

const CHANGES: usize = 50;

/// All that a decision on some work rests on, as this checkout has it.
pub struct Dossier<'a, 'c> {
    pub support: Support<'a, 'c>,
    pub whereabouts: Whereabouts,
    pub findings: Vec<Remark>,
    /// What differs from the code that was verified.
    pub changed_since: BTreeSet<String>,
    diff: Vec<String>,
    /// It differs if any of these does, or the work, or the bytes of a file that the diff cannot show.
    pub shown: String,
}

#[derive(Serialize)]
struct Edited {
    shown: String,
    /// `here`, `worktree` or `absent`. Only edits that are here are shown.
    whereabouts: &'static str,
    worktree: Option<PathBuf>,
    /// The files that are no longer as they were claimed.
    changed_since_claimed: Page<String>,
    /// The flagged ones first.
    changes: Page<Changed>,
    /// A unified diff against the baseline's commit, by line.
    diff: Page<String>,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    spot: Spot,
    change: &'static str,
    flags: Vec<&'static str>,
}

impl<'a, 'c> Dossier<'a, 'c> {
    pub fn read(
        sheet: &Sheet,
        ledger: &Access<'_>,
        checkout: &'a Checkout<'c>,
        work: &'a Work,
        whereabouts: Whereabouts,
    ) -> Result<Dossier<'a, 'c>> {
        let support = Support::new(checkout, work)?;
        let baseline = &work.terms.baseline;
        let mut findings = Vec::new();
        let mut changed_since = BTreeSet::new();
        let mut diff = Vec::new();
        let mut digests = Vec::new();
        if whereabouts.is_here() {
            findings = checkout.remarks_on_edits(ledger, baseline)?;
            changed_since = support.changed_since_verified();
            changed_since.extend(support.edited_since_verified()?);
            for_each_edited_file(checkout, baseline, |file| {
                diff.extend(patch::lines(sheet.gaps, &file));
                digests.push(digest(format!("{:?}", file.new)));
            })?;
        }

        let freshness: Vec<_> = work.current_evidence().map(|evidence| support.freshness(evidence)).collect();
        let record = (work, &work.in_force, freshness);
        let shown = fingerprint(&(record, format!("{whereabouts:?}"), &findings, &changed_since, &diff, digests));
        Ok(Dossier { support, whereabouts, findings, changed_since, diff, shown })
    }

    /// The steps that a reader who is a person can take, bound to what is shown.
    pub fn suggest_decision(&self, sheet: &Sheet) {
        let work = self.support.work;
        if work.allows(Action::Accept) && self.whereabouts.is_here() {
            let accept = Step::new("accept").arg("id", &work.id).option("shown", &self.shown);
            sheet.suggest(accept.why("or with --reject --reason TEXT"));
        }
    }

    pub fn suggest_verification(&self, sheet: &Sheet) {
        if self.support.work.state == State::DoneClaimed && self.whereabouts.is_here() {
            sheet.suggest(verify_step(self.support.work));
        }
    }

    pub fn reply(&self, sheet: &Sheet, ledger: &Access<'_>) -> Result<Reply> {
        let Support { checkout, work, .. } = self.support;
        let Dossier { support, whereabouts, changed_since, .. } = self;
        let coverage = if whereabouts.is_here() { Coverage::new } else { Coverage::without_edits };
        let coverage = coverage(sheet, support)?;
        let mut report =
            Status::new(sheet, ledger, support, whereabouts, changed_since, coverage, self.edited(sheet)?)?.report;
        if whereabouts.is_here() {
            report = report.with_breaks(sheet, checkout, work)?;
        }
        if work.claimed().is_some() && work.footprint.is_none() && checkout.tree.has_worktrees() {
            sheet.gaps.add("the claim does not say in which worktree it was made, and this is the diff of this one");
        }
        sheet.reply(&Status { report: report.with_findings(sheet, &self.findings)? })
    }

    fn edited(&self, sheet: &Sheet) -> Result<Edited> {
        let Support { checkout, work, .. } = self.support;
        let mut changes = Vec::new();
        let mut changed_since_claimed = Vec::new();
        let (whereabouts, worktree) = match &self.whereabouts {
            Whereabouts::Here { changed } => {
                let edits = checkout.edits_since(&work.terms.baseline)?;
                changes.extend(edits.iter().map(|edit| Changed::new(checkout, work, edit)));
                let named: BTreeSet<_> = self.changed_since.iter().filter_map(|id| id.split("::").next()).collect();
                changed_since_claimed.extend(changed.iter().filter(|path| !named.contains(path.as_str())).cloned());
                ("here", None)
            }
            Whereabouts::Worktree(root) => ("worktree", Some(root.clone())),
            Whereabouts::Absent => ("absent", None),
        };
        changes.sort_by_key(|change| change.flags.is_empty());

        let later = Rest::Later(Step::again());
        let mut window = Window::new("lines of the diff", self.diff.len(), sheet.form.offset, sheet.budget(), later);
        window.is_source = true;
        let line = |line: &String| {
            Ok(if sheet.form.budget == 0 { line.clone() } else { patch::cut(sheet.gaps, line.clone()) })
        };
        Ok(Edited {
            shown: self.shown.clone(),
            whereabouts,
            worktree,
            changed_since_claimed: sheet.page("changed files", changed_since_claimed, CHANGES, Ok)?,
            changes: sheet.page("changes", changes, CHANGES, Ok)?,
            diff: Page::cut(window, &self.diff, line)?,
        })
    }
}

impl Changed {
    fn new(checkout: &Checkout<'_>, work: &Work, edit: &Edit) -> Changed {
        let is_outside_scope = work.plan.as_ref().is_some_and(|plan| !edit.is_within(&plan.scope));
        let is_rewritten = !matches!(edit.kind, ChangeKind::Removed | ChangeKind::Added | ChangeKind::Imports);
        let was_dirty = work.terms.baseline.dirty.binary_search_by(|path| path.as_str().cmp(edit.path())).is_ok();
        let flags = [
            ("outside_scope", is_outside_scope),
            ("test_removed", edit.is_test && edit.kind == ChangeKind::Removed),
            ("test_changed", edit.is_test && is_rewritten),
            ("already_dirty", was_dirty),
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
        if self.changes.total() == 0 && self.whereabouts == "here" {
            out.heading("no code has changed since the baseline");
        }
        out.section("changes since the baseline", &self.changes);
        out.section("diff", &self.diff);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.changed_since_claimed.window, &self.changes.window, &self.diff.window]
    }
}
