//! All that a successor needs of a piece of work. Effects that may have happened head it.

use std::fmt::{self, Display};

use lodemap_answer::handoff::Left;
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_ledger::work::{Action, Kind, Line, State, Work};
use lodemap_records::evidence::Support;
use lodemap_records::work::effects::EffectSummary;
use lodemap_records::work::footprint::{Whereabouts, whereabouts};
use lodemap_records::work::handoffs;
use lodemap_records::work::overlap::{Touching, overlaps, unclaimed};
use lodemap_records::work::queue::Claimant;
use lodemap_records::work::since::{Since, around};
use lodemap_records::{Access, By, Checkout, TrackRecord};
use serde::Serialize;

use crate::{
    Baseline, Coverage, Criteria, Delegated, Report, Steps, elsewhere, page, step, suggest_brief, write_overlaps,
};

/// A verifier's brief adds `D`.
#[derive(Serialize)]
#[serde(transparent)]
pub(crate) struct Status<D> {
    pub(crate) report: Report<Whole<D>>,
}

#[derive(Serialize)]
pub(crate) struct Whole<D> {
    #[serde(skip)]
    kind: Kind,
    baseline: Baseline,
    entered: By,
    workers: Vec<String>,
    claimant: Option<Claimant>,
    acceptance: Option<Accepted>,
    /// The last, while the work is open.
    handoff: Option<Left>,
    /// What differs from the code that was verified.
    changed_since: Page<String>,
    overlaps: Page<Touching>,
    #[serde(flatten)]
    criteria: Criteria,
    #[serde(skip_serializing_if = "Option::is_none")]
    plan: Option<Steps>,
    /// The unknown first.
    effects: Page<EffectSummary>,
    /// From the latest, as is the journal.
    delegations: Page<Delegated>,
    journal: Page<Said>,
    #[serde(flatten)]
    coverage: Coverage,
    #[serde(flatten)]
    more: D,
}

#[derive(Serialize)]
struct Accepted {
    unverified: bool,
    #[serde(flatten)]
    by: By,
}

#[derive(Serialize)]
struct Said {
    action: Action,
    text: Option<String>,
    #[serde(flatten)]
    by: By,
}

pub fn status(sheet: &Sheet, ledger: &Access<'_>, checkout: Checkout<'_>, work: &Work) -> Result<Reply> {
    suggest_brief(sheet, work);
    let whereabouts = whereabouts(checkout.tree, work);
    let (checkout, _) = around(checkout, work);
    let is_here = whereabouts.is_here();
    let support = if is_here { Support::new(&checkout, work)? } else { Support::unchecked(&checkout, work) };
    let since = if is_here { Since::of(&support)? } else { Since::default() };
    // What is edited here is no part of work that is over, or that lies in another checkout.
    let coverage = if work.state.is_open() && is_here { Coverage::new } else { Coverage::without_edits };
    sheet.reply(&Status::new(sheet, ledger, &support, &whereabouts, &since, coverage(sheet, &support)?, ())?)
}

impl<D> Status<D> {
    pub(crate) fn new(
        sheet: &Sheet,
        ledger: &Access<'_>,
        support: &Support<'_, '_>,
        whereabouts: &Whereabouts,
        since: &Since,
        coverage: Coverage,
        more: D,
    ) -> Result<Status<D>> {
        let work = support.work;
        let mut report = Report::new(sheet, work, Whole::new(sheet, ledger, support, since, coverage, more)?);
        report.warnings.splice(..0, elsewhere::warning(whereabouts));
        report.lists_allowed |= !matches!(work.state, State::Planned | State::Active);
        report.request = sheet.shortened(&work.terms.request);
        if work.criteria != work.terms.criteria {
            let warning = format!("the criteria were amended; at first they were: {}", work.terms.criteria.join("; "));
            report.warnings.push(sheet.shortened(&warning));
        }
        if work.contract.is_some() && work.drift().is_none() {
            sheet.suggest(step("context", &work.id).why("the clauses that bind it"));
        }
        Ok(Status { report })
    }
}

impl<D> Whole<D> {
    fn new(
        sheet: &Sheet,
        ledger: &Access<'_>,
        support: &Support<'_, '_>,
        since: &Since,
        coverage: Coverage,
        more: D,
    ) -> Result<Whole<D>> {
        let Support { checkout, work, .. } = *support;
        let claimed_by = work.claimed().map(|line| &line.by.actor);
        let (others, handoff, standing) = ledger.read(|view| {
            let others = if work.state.is_open() { unclaimed(view)? } else { Vec::new() };
            Ok((others, handoffs::on(view, work)?, claimed_by.map(|actor| TrackRecord::of(view, actor)).transpose()?))
        })?;
        let mut effects: Vec<_> = work.effects.iter().collect();
        effects.sort_by_key(|effect| (!effect.is_unknown(), !effect.is_unsettled(work.state.is_open())));
        let delegation = |delegation| Ok(Delegated::new(sheet, checkout, work, delegation));
        let said = |Line { action, text, by }: &Line| {
            Ok(Said { action: *action, text: text.as_ref().map(|text| sheet.shortened(text)), by: by.into() })
        };
        let acceptance = work
            .acceptance
            .as_ref()
            .map(|(acceptance, by)| Accepted { unverified: acceptance.unverified, by: by.into() });

        Ok(Whole {
            kind: work.terms.kind,
            baseline: Baseline::of(work),
            entered: By::from(&work.entered),
            workers: work.workers.iter().cloned().collect(),
            claimant: claimed_by.zip(standing).map(|(actor, standing)| Claimant { actor: actor.clone(), standing }),
            acceptance,
            handoff: handoff.map(|handoff| Left::shortened(sheet, &handoff)),
            changed_since: page(sheet, work, "changes", since.verified.iter().cloned().collect(), Ok)?,
            overlaps: page(sheet, work, "overlaps", overlaps(checkout, work, &others), Ok)?,
            criteria: Criteria::new(sheet, support)?,
            plan: Steps::new(sheet, checkout, work)?,
            effects: page(sheet, work, "effects", effects, |effect| Ok(EffectSummary::new(work, effect)))?,
            delegations: page(sheet, work, "delegations", work.delegations.iter().rev().collect(), delegation)?,
            journal: page(sheet, work, "journal lines", work.journal.iter().rev().collect(), said)?,
            coverage,
            more,
        })
    }
}

impl<D: Answer> Answer for Status<D> {
    fn write(&self, out: &mut Text) {
        for effect in self.report.detail.effects.iter().filter(|effect| effect.is_unknown()) {
            out.line(effect);
        }
        self.report.write(out);
    }

    fn windows(&self) -> Vec<&Window> {
        self.report.windows()
    }
}

impl<D: Answer> Answer for Whole<D> {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("kind: {}; entered by {}; {}", self.kind, self.entered, self.baseline));
        if let Some(claimant) = &self.claimant {
            out.line(claimant);
        }
        if let Some(handoff) = &self.handoff {
            handoff.write(out);
        }
        out.section("changed since it was verified", &self.changed_since);
        write_overlaps(out, &self.overlaps);
        self.criteria.write(out);
        if let Some(plan) = &self.plan {
            plan.write(out);
        }
        out.section("effects", &self.effects.iter().filter(|effect| !effect.is_unknown()).collect::<Vec<_>>());
        out.section("delegations", &self.delegations);
        out.section("journal, from the latest", &self.journal);
        self.coverage.write(out);
        self.more.write(out);
    }

    fn windows(&self) -> Vec<&Window> {
        let mut windows = self.criteria.windows();
        windows.extend(self.plan.iter().flat_map(Steps::windows));
        windows.extend([&self.journal.window, &self.overlaps.window, &self.changed_since.window]);
        windows.extend(self.coverage.windows());
        windows.extend([&self.effects.window, &self.delegations.window]);
        windows.extend(self.more.windows());
        windows
    }
}

impl Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.by, self.action)?;
        if let Some(text) = &self.text {
            write!(f, ": {text}")?;
        }
        Ok(())
    }
}
