//! The work as a verifier or a person needs it, with what was really edited.

mod caveats;
mod edited;

use lodemap_analysis::check::Defect;
use lodemap_answer::shown::fingerprint;
use lodemap_answer::{Reply, Result, Sheet, Step, count};
use lodemap_ledger::digest;
use lodemap_ledger::work::{Action, State, Work};
use lodemap_records::audit::Remark;
use lodemap_records::check::broken_since;
use lodemap_records::evidence::Support;
use lodemap_records::work::diff::for_each_edited_file;
use lodemap_records::work::footprint::Whereabouts;
use lodemap_records::work::since::{Beside, Since};
use lodemap_records::{Access, Checkout};

use crate::status::Status;
use crate::steps::verify_step;
use crate::{Coverage, patch};

/// All that a decision on some work rests on. If its edits are in another checkout, it has only the record.
pub struct Dossier<'a, 'c> {
    pub support: Support<'a, 'c>,
    pub whereabouts: Whereabouts,
    pub since: Since,
    beside: Beside,
    pub findings: Vec<Remark>,
    breaks: Vec<Defect>,
    diff: Option<Vec<String>>,
    /// They tell if the files have changed where the diff does not.
    digests: Vec<Option<String>>,
}

impl<'a, 'c> Dossier<'a, 'c> {
    pub fn read(
        sheet: &Sheet,
        ledger: &Access<'_>,
        checkout: &'a Checkout<'c>,
        work: &'a Work,
        whereabouts: Whereabouts,
        beside: Beside,
    ) -> Result<Dossier<'a, 'c>> {
        if !whereabouts.is_here() {
            return Ok(Dossier {
                support: Support::unchecked(checkout, work),
                whereabouts,
                since: Since::default(),
                beside: Beside::default(),
                findings: Vec::new(),
                breaks: Vec::new(),
                diff: None,
                digests: Vec::new(),
            });
        }

        let baseline = &work.terms.baseline;
        let mut lines = Vec::new();
        let mut digests = Vec::new();
        let left_out = for_each_edited_file(checkout, baseline, |file| {
            lines.extend(patch::lines(sheet.gaps, &file, beside.files.contains(&file.path)));
            digests.push(Some(digest(format!("{:?}", file.new))));
        })?;
        let diff = left_out.is_some().then_some(lines);
        digests.extend(left_out.unwrap_or_else(|| vec![checkout.map().ok().map(|map| map.revision().to_owned())]));

        let support = Support::new(checkout, work)?;
        Ok(Dossier {
            since: Since::of(&support)?,
            findings: checkout.remarks_on_edits(ledger, baseline)?,
            breaks: broken_since(checkout, baseline)?,
            support,
            whereabouts,
            beside,
            diff,
            digests,
        })
    }

    /// It differs if anything in the dossier does.
    pub fn shown(&self) -> String {
        let Dossier { support, whereabouts, since, beside, findings, breaks, diff, digests } = self;
        let work = support.work;
        let freshness: Vec<_> = work.current_evidence().map(|evidence| support.freshness(evidence)).collect();
        let record = (work, &work.in_force, freshness);
        fingerprint(&(record, format!("{whereabouts:?}"), since, beside, findings, breaks, diff, digests))
    }

    /// The steps that a reader who is a person can take, bound to what is shown.
    pub fn suggest_decision(&self, sheet: &Sheet) {
        let work = self.support.work;
        if work.allows(Action::Accept) && self.whereabouts.is_here() {
            let accept = Step::new("accept").arg("id", &work.id).option("shown", self.shown());
            sheet.suggest(accept.why("or with --reject --reason TEXT"));
        }
    }

    pub fn suggest_verification(&self, sheet: &Sheet) {
        if self.support.work.state == State::DoneClaimed && self.whereabouts.is_here() {
            sheet.suggest(verify_step(self.support.work));
        }
    }

    pub fn reply(&self, sheet: &Sheet, ledger: &Access<'_>) -> Result<Reply> {
        let Dossier { support, whereabouts, since, beside, .. } = self;
        let Support { checkout, work, .. } = *support;
        if work.claimed().is_some() && work.footprint.is_none() && checkout.tree.has_worktrees() {
            sheet.gaps.add("the claim does not say in which worktree it was made, and this is the diff of this one");
        }
        if beside.are_left_out {
            sheet.gaps.add(format!(
                "left out, as no part of the claim: {} edited since",
                count(beside.files.len(), "other file")
            ));
        }

        let coverage = if whereabouts.is_here() { Coverage::new } else { Coverage::without_edits };
        let status =
            Status::new(sheet, ledger, support, whereabouts, since, coverage(sheet, support)?, self.edited(sheet)?)?;
        let report = status.report.with_defects(sheet, work, self.breaks.clone())?;
        sheet.reply(&Status { report: report.with_findings(sheet, &self.findings)? })
    }
}
