//! `work status`: all that a successor needs, or the list of work. Effects that may have happened head both.

use std::fmt::{self, Display};

use lodemap_answer::listing::Listing;
use lodemap_answer::work::{
    Baseline, Coverage, Criteria, Report, Steps, enter_step, page, step, suggest_brief, write_overlaps,
};
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_ledger::RecordKind;
use lodemap_ledger::work::{Action, Kind, Line, Work};
use lodemap_records::evidence::Support;
use lodemap_records::work::effects::{EffectSummary, unsettled};
use lodemap_records::work::overlap::{Touching, overlaps, unclaimed};
use lodemap_records::{Access, By, Checkout};
use serde::Serialize;

use super::{debrief, read};
use crate::Context;

const EFFECTS: usize = 10;

/// A verifier's brief adds `D`.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Status<D> {
    pub(super) report: Report<Whole<D>>,
}

#[derive(Serialize)]
pub(super) struct Whole<D> {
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

pub(super) fn run(cx: &Context, id: &str) -> Result<Reply> {
    let Context { sheet, ledger, .. } = *cx;
    let work = read(ledger, id)?;
    suggest_brief(sheet, &work);
    sheet.reply(&Status::new(sheet, ledger, &cx.checkout()?, &work, ())?)
}

pub(super) fn list(sheet: &Sheet, ledger: &Access<'_>) -> Result<Reply> {
    let all = ledger.read(|view| view.list(RecordKind::Work, usize::MAX))?;
    let listing = Listing::new(sheet, RecordKind::Work, all, enter_step())?;
    let effects = sheet.page("effects", ledger.read(unsettled)?, EFFECTS, Ok)?;
    sheet.reply(&AllWork { effects, listing })
}

impl<D> Status<D> {
    pub(super) fn new(
        sheet: &Sheet,
        ledger: &Access<'_>,
        checkout: &Checkout<'_>,
        work: &Work,
        more: D,
    ) -> Result<Status<D>> {
        let whole = Whole::new(sheet, ledger, &Support::new(checkout, work)?, more)?;
        let mut report = Report::new(sheet, work, whole);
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
    fn new(sheet: &Sheet, ledger: &Access<'_>, support: &Support<'_, '_>, more: D) -> Result<Whole<D>> {
        let Support { checkout, work, .. } = *support;
        let others = if work.state.is_open() { ledger.read(unclaimed)? } else { Vec::new() };
        let mut effects: Vec<_> = work.effects.iter().collect();
        effects.sort_by_key(|effect| (!effect.is_unknown(), !effect.is_unsettled(work.state.is_open())));
        let delegation = |delegation| Ok(debrief::Shown::new(sheet, checkout, work, delegation));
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
            acceptance,
            changed_since: page(sheet, work, "changes", support.changed_since_verified(), Ok)?,
            overlaps: page(sheet, work, "overlaps", overlaps(checkout, work, &others), Ok)?,
            criteria: Criteria::new(sheet, support)?,
            plan: Steps::new(sheet, checkout, work)?,
            effects: page(sheet, work, "effects", effects, |effect| Ok(EffectSummary::new(work, effect)))?,
            delegations: page(sheet, work, "delegations", work.delegations.iter().rev().collect(), delegation)?,
            journal: page(sheet, work, "journal lines", work.journal.iter().rev().collect(), said)?,
            coverage: Coverage::new(sheet, support)?,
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

impl Answer for AllWork {
    fn write(&self, out: &mut Text) {
        for effect in self.effects.iter() {
            out.line(effect);
        }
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
        if let Some(text) = &self.text {
            write!(f, ": {text}")?;
        }
        Ok(())
    }
}
