//! What every answer about one piece of work says, around the detail that its operation adds.

use std::fmt::{self, Display};

use lodemap_analysis::check::Defect;
use lodemap_ledger::contract::Binding;
use lodemap_ledger::work::effect::Step as Move;
use lodemap_ledger::work::{Action, Assurance, Drift, Kind, State, Work};
use lodemap_records::audit::Remark;
use lodemap_records::check::broken_since;
use lodemap_records::work::overlap::Touching;
use lodemap_records::{Checkout, headline};
use serde::Serialize;

use crate::steps::{allowed, replan, verify_step};
use crate::{effect, step, step_for};
use lodemap_answer::check::{all_breaks, error_line};
use lodemap_answer::{Answer, Page, Rest, Result, Sheet, Step, Text, Window};

pub const SHOWN: usize = 20;
const BREAKS: usize = 5;
const FINDINGS: usize = 10;

#[derive(Serialize)]
pub struct Report<D> {
    id: String,
    state: State,
    assurance: Assurance,
    kind: Kind,
    pub request: String,
    allowed: Vec<&'static str>,
    /// Whether the text lists those.
    #[serde(skip)]
    pub(crate) lists_allowed: bool,
    pub warnings: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    contract: Option<Bound>,
    #[serde(skip_serializing_if = "Option::is_none")]
    breaks: Option<Page<Defect>>,
    /// The open ones in the changed code.
    #[serde(skip_serializing_if = "Option::is_none")]
    findings: Option<Page<Remark>>,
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
            lists_allowed: matches!(work.state, State::Paused | State::Blocked) || work.drift().is_some(),
            warnings: warnings(work),
            contract: work.contract.clone().map(|Binding { id, generation, .. }| Bound { id, generation, drifted }),
            breaks: None,
            findings: None,
            detail,
        }
    }

    /// Adds what the work is certain to have broken, if there is any.
    pub fn with_breaks(self, sheet: &Sheet, checkout: &Checkout<'_>, work: &Work) -> Result<Report<D>> {
        self.with_defects(sheet, work, broken_since(checkout, &work.terms.baseline)?)
    }

    pub(crate) fn with_defects(self, sheet: &Sheet, work: &Work, defects: Vec<Defect>) -> Result<Report<D>> {
        let baseline = &work.terms.baseline;
        if defects.is_empty() {
            return Ok(self);
        }
        let breaks = sheet.preview("breaks", defects, BREAKS, Rest::Among(all_breaks(baseline.commit.as_ref())), Ok)?;
        Ok(Report { breaks: Some(breaks.urgent(BREAKS)), ..self })
    }

    pub fn with_findings(self, sheet: &Sheet, remarks: &[Remark]) -> Result<Report<D>> {
        let rest = Rest::Among(Step::new("audit").arg("op", "status"));
        let shortened = |remark: &Remark| Ok(Remark { text: sheet.shortened(&remark.text), ..remark.clone() });
        let findings = sheet.preview("findings", remarks.iter().collect(), FINDINGS, rest, shortened)?;
        Ok(Report { findings: Some(findings), ..self })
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

fn warnings(work: &Work) -> Vec<String> {
    let mut warnings = Vec::from_iter(work.drift().map(|drift| drift.to_string()));
    if work.acceptance.as_ref().is_some_and(|(acceptance, _)| acceptance.unverified) {
        let when = if work.is_verified() { "after its verified code had changed" } else { "without being verified" };
        warnings.push(format!("it was accepted {when}"));
    }
    let failed = work.current_evidence().filter(|evidence| evidence.is_admissible() && !evidence.passed());
    let failed: Vec<_> = failed.map(|evidence| evidence.id.as_str()).collect();
    if work.state == State::DoneClaimed && !failed.is_empty() {
        warnings.push(format!("it is claimed with evidence that failed: {}", headline(&failed.join(", "))));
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
        State::Planned | State::Active if work.evidence.is_empty() => {
            sheet.suggest_obvious(step_for(Action::Evidence, &work.id));
            next(Action::Done);
        }
        State::Planned | State::Active => {
            sheet.suggest_obvious(step_for(Action::Evidence, &work.id));
            sheet.suggest_obvious(step("done", &work.id));
        }
        State::Paused | State::Blocked => next(Action::Resume),
        State::DoneClaimed => sheet.suggest_obvious(verify_step(work)),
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
        if let Some(findings) = self.findings.as_ref().filter(|findings| !findings.is_empty()) {
            out.section("open findings in the changed code", findings);
            out.blank();
        }
        self.detail.write(out);
        if self.lists_allowed && !self.allowed.is_empty() {
            out.heading(format_args!("allowed: {}", self.allowed.join(", ")));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        let breaks = self.breaks.iter().map(|breaks| &breaks.window);
        breaks.chain(self.findings.iter().map(|findings| &findings.window)).chain(self.detail.windows()).collect()
    }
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
