//! What every answer about one piece of work says, around the detail that its operation adds.

use std::fmt::{self, Display};

use lodemap_analysis::check::Defect;
use lodemap_ledger::contract::Binding;
use lodemap_ledger::work::effect::Step as Move;
use lodemap_ledger::work::{Action, Assurance, Drift, Kind, State, Work};
use lodemap_records::check::broken_since;
use lodemap_records::work::overlap::Touching;
use lodemap_records::{Checkout, headline};
use serde::Serialize;

use super::steps::{allowed, replan};
use super::{effect, step, step_for};
use crate::check::{all_breaks, error_line};
use crate::{Answer, Page, Rest, Result, Sheet, Text, Window};

pub const SHOWN: usize = 20;
const BREAKS: usize = 5;

#[derive(Serialize)]
pub struct Report<D> {
    id: String,
    state: State,
    assurance: Assurance,
    kind: Kind,
    pub request: String,
    allowed: Vec<&'static str>,
    /// Some of a worker's usual steps are not allowed, so the text lists those that are.
    #[serde(skip)]
    is_restricted: bool,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<Bound>,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Page<Defect>>,
    #[serde(flatten)]
    pub detail: D,
}

#[derive(Serialize)]
struct Bound {
    id: String,
    generation: usize,
    drifted: bool,
}

#[derive(Serialize)]
pub struct Baseline {
    commit: Option<String>,
    dirty: Vec<String>,
    dirty_count: usize,
    /// In JSON, the report has it.
    #[serde(skip)]
    contract: Option<Binding>,
}

impl<D> Report<D> {
    pub fn new(sheet: &Sheet, work: &Work, detail: D) -> Report<D> {
        suggest(sheet, work);
        let drifted = work.drift() == Some(Drift::Contract);
        Report {
            id: work.id.clone(),
            state: work.state,
            assurance: work.assurance,
            kind: work.terms.kind,
            request: headline(&work.terms.request),
            allowed: allowed(work),
            is_restricted: !matches!(work.state, State::Planned | State::Active) || work.drift().is_some(),
            warnings: warnings(work),
            contract: work.contract.clone().map(|Binding { id, generation, .. }| Bound { id, generation, drifted }),
            breaks: None,
            detail,
        }
    }

    /// Adds what the work is certain to have broken, if there is any.
    pub fn with_breaks(self, sheet: &Sheet, checkout: &Checkout<'_>, work: &Work) -> Result<Report<D>> {
        let baseline = &work.terms.baseline;
        let defects = broken_since(checkout, baseline)?;
        if defects.is_empty() {
            return Ok(self);
        }
        let breaks = sheet.preview("breaks", defects, BREAKS, Rest::Among(all_breaks(baseline.commit.as_ref())), Ok)?;
        Ok(Report { breaks: Some(breaks.urgent(BREAKS)), ..self })
    }
}

/// A list that goes on in the work's status, since a write must not be repeated for it.
pub fn page<I, T>(
    sheet: &Sheet,
    work: &Work,
    what: &'static str,
    items: Vec<I>,
    wire: impl FnMut(I) -> Result<T>,
) -> Result<Page<T>> {
    sheet.page_of(step("status", &work.id), what, items, SHOWN, wire)
}

/// An effect that may have happened comes before any verification.
pub fn suggest_brief(sheet: &Sheet, work: &Work) {
    if work.state == State::DoneClaimed && !work.effects.iter().any(|effect| effect.is_unknown()) {
        sheet.suggest(step("brief", &work.id).why("for a verifier"));
    }
}

fn warnings(work: &Work) -> Vec<String> {
    let mut warnings = Vec::from_iter(work.drift().map(|drift| drift.to_string()));
    if work.acceptance.as_ref().is_some_and(|(acceptance, _)| acceptance.unverified) {
        warnings.push("it was accepted without being verified".into());
    }
    let keys: Vec<_> = work.unsettled_effects().map(|effect| effect.intent.key.as_str()).collect();
    if !keys.is_empty() {
        warnings.push(format!("effects that are not settled: {}", headline(&keys.join(", "))));
    }
    warnings
}

/// The usual next steps. `allowed` has them all.
fn suggest(sheet: &Sheet, work: &Work) {
    let next = |action| sheet.suggest(step_for(action, &work.id));
    if let Some(unknown) = work.effects.iter().find(|effect| effect.is_unknown()) {
        effect::suggest(sheet, &work.id, unknown, Move::Observe);
    }
    match work.state {
        State::Planned | State::Active if work.drift().is_some() => sheet.suggest(replan(work)),
        State::Planned => {
            next(Action::Evidence);
            next(Action::Done);
        }
        State::Active if work.evidence.is_empty() => {
            next(Action::Evidence);
            sheet.suggest_obvious(step_for(Action::Done, &work.id));
        }
        State::Active => {
            sheet.suggest_obvious(step_for(Action::Evidence, &work.id));
            sheet.suggest_obvious(step_for(Action::Done, &work.id));
        }
        State::Paused | State::Blocked => next(Action::Resume),
        State::DoneClaimed => {
            let why = "by another actor, with the role verifier; RESULT: pass fail unverifiable";
            sheet.suggest(step_for(Action::Verify, &work.id).why(why));
        }
        State::Closed | State::Cancelled => {}
    }
}

impl Baseline {
    pub fn of(work: &Work) -> Baseline {
        let dirty = &work.terms.baseline.dirty;
        Baseline {
            commit: work.terms.baseline.commit.clone(),
            dirty: dirty.iter().take(SHOWN).cloned().collect(),
            dirty_count: dirty.len(),
            contract: work.contract.clone(),
        }
    }
}

impl<D: Answer> Answer for Report<D> {
    fn write(&self, out: &mut Text) {
        out.heading(format_args!("work {} {}, {}: {}", self.id, self.state, self.assurance, self.request));
        for warning in &self.warnings {
            out.line(format_args!("warning: {warning}"));
        }
        if let Some(breaks) = &self.breaks {
            out.heading(format_args!("broken since the baseline ({}):", breaks.total()));
            breaks.iter().for_each(|defect| out.line(error_line(defect)));
            out.blank();
        }
        self.detail.write(out);
        if self.is_restricted && !self.allowed.is_empty() {
            out.heading(format_args!("allowed: {}", self.allowed.join(", ")));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        self.breaks.iter().map(|breaks| &breaks.window).chain(self.detail.windows()).collect()
    }
}

/// The detail of an operation that has none to add.
impl Answer for () {
    fn write(&self, _: &mut Text) {}
}

impl Display for Baseline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.commit {
            Some(commit) => write!(f, "baseline: commit {commit:.10}")?,
            None => write!(f, "baseline: no commit")?,
        }
        if let Some(Binding { id, generation, .. }) = &self.contract {
            write!(f, "; generation {generation} of contract {id}")?;
        }
        match self.dirty_count {
            0 => Ok(()),
            count => write!(f, "; already dirty ({count}): {}", headline(&self.dirty.join(", "))),
        }
    }
}

pub fn write_overlaps(out: &mut Text, overlaps: &[Touching]) {
    out.section("warning: other work has a lease on this scope", overlaps);
}
