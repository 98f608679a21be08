//! `work status`: all that a successor needs, or the list of work. Effects that may have happened head both.

use std::fmt;
use std::fmt::Display;

use lodemap_answer::listing::Listing;
use lodemap_answer::work::{Baseline, Coverage, Criteria, Report, Steps, enter_step, page, step, write_overlaps};
use lodemap_answer::{Answer, Page, Reply, Result, Text, Window};
use lodemap_ledger::RecordKind;
use lodemap_ledger::work::{Action, Kind, Line, Work};
use lodemap_records::evidence::Support;
use lodemap_records::work::effects::{EffectSummary, unsettled};
use lodemap_records::work::overlap::{Touching, overlaps, unclaimed};
use lodemap_records::{By, Checkout};
use serde::Serialize;

use super::debrief;
use crate::Context;

const EFFECTS: usize = 10;

/// A verifier's brief adds `D`.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Status<D>(Report<Whole<D>>);

#[derive(Serialize)]
struct Whole<D> {
    #[serde(skip)]
    kind: Kind,
    baseline: Baseline,
    entered: By,
    workers: Vec<String>,
    acceptance: Option<Accepted>,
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
    delegations: Page<debrief::Shown>,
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

#[derive(Serialize)]
struct AllWork {
    effects: Page<EffectSummary>,
    #[serde(flatten)]
    listing: Listing,
}

pub(super) fn list(cx: &Context) -> Result<Reply> {
    let all = cx.ledger.read(|view| view.list(RecordKind::Work, usize::MAX))?;
    let listing = Listing::new(cx.sheet, RecordKind::Work, all, enter_step())?;
    cx.sheet.reply(&AllWork { effects: cx.sheet.page("effects", cx.ledger.read(unsettled)?, EFFECTS, Ok)?, listing })
}

impl<D> Status<D> {
    pub(super) fn new(cx: &Context, checkout: &Checkout<'_>, work: &Work, more: D) -> Result<Status<D>> {
        let mut report = Report::new(cx.sheet, work, Whole::new(cx, &Support::new(checkout, work)?, more)?);
        report.request = cx.sheet.shortened(&work.terms.request);
        if work.criteria != work.terms.criteria {
            let first = work.terms.criteria.join("; ");
            report
                .warnings
                .push(cx.sheet.shortened(&format!("the criteria were amended; at first they were: {first}")));
        }
        if work.contract.is_some() && work.drift().is_none() {
            cx.sheet.suggest(step("context", &work.id).why("the clauses that bind it"));
        }
        Ok(Status(report))
    }
}

impl<D> Whole<D> {
    fn new(cx: &Context, support: &Support<'_, '_>, more: D) -> Result<Whole<D>> {
        let Support { checkout, work, .. } = *support;
        let others = if work.state.is_open() { cx.ledger.read(unclaimed)? } else { Vec::new() };
        let mut effects: Vec<_> = work.effects.iter().collect();
        effects.sort_by_key(|effect| (!effect.is_unknown(), !effect.is_unsettled(work.state.is_open())));
        let delegation = |delegation| Ok(debrief::Shown::new(cx.sheet, checkout, work, delegation));
        let said = |Line { action, text, by }: &Line| {
            Ok(Said { action: *action, text: text.as_ref().map(|it| cx.sheet.shortened(it)), by: by.into() })
        };
        Ok(Whole {
            kind: work.terms.kind,
            baseline: Baseline::of(work),
            entered: By::from(&work.entered),
            workers: work.workers.iter().cloned().collect(),
            acceptance: work.acceptance.as_ref().map(|(it, by)| Accepted { unverified: it.unverified, by: by.into() }),
            changed_since: page(cx.sheet, work, "changes", support.changed_since_verified(), Ok)?,
            overlaps: page(cx.sheet, work, "overlaps", overlaps(checkout, work, &others), Ok)?,
            criteria: Criteria::new(cx.sheet, support)?,
            plan: Steps::new(cx.sheet, checkout, work)?,
            effects: page(cx.sheet, work, "effects", effects, |effect| Ok(EffectSummary::new(work, effect)))?,
            delegations: page(cx.sheet, work, "delegations", work.delegations.iter().rev().collect(), delegation)?,
            journal: page(cx.sheet, work, "journal lines", work.journal.iter().rev().collect(), said)?,
            coverage: Coverage::new(cx.sheet, support)?,
            more,
        })
    }
}

impl<D: Answer> Answer for Status<D> {
    fn write(&self, out: &mut Text) {
        self.0.detail.effects.iter().filter(|effect| effect.is_unknown()).for_each(|effect| out.line(effect));
        self.0.write(out);
    }

    fn windows(&self) -> Vec<&Window> {
        self.0.windows()
    }
}

impl<D: Answer> Answer for Whole<D> {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("kind: {}; entered by {}; {}", self.kind, self.entered, self.baseline));
        out.section("changed since it was verified", &self.changed_since);
        write_overlaps(out, &self.overlaps);
        self.criteria.write(out);
        self.plan.iter().for_each(|plan| plan.write(out));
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

impl Answer for AllWork {
    fn write(&self, out: &mut Text) {
        self.effects.iter().for_each(|effect| out.line(effect));
        out.blank();
        self.listing.write(out);
    }

    fn windows(&self) -> Vec<&Window> {
        [&self.effects.window].into_iter().chain(self.listing.windows()).collect()
    }
}

impl Display for Said {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.by, self.action)?;
        self.text.iter().try_for_each(|text| write!(f, ": {text}"))
    }
}
