//! The criteria of a piece of work and the steps of its plan, each numbered and with its state.

use std::fmt::{self, Display};

use lodemap_ledger::work::Work;
use lodemap_records::Checkout;
use lodemap_records::evidence::Support;
use serde::Serialize;

use crate::step;
use lodemap_answer::{Answer, Page, Result, Sheet, Text, Window};

#[derive(Serialize)]
pub struct Criteria {
    criteria: Page<Numbered>,
}

#[derive(Serialize)]
pub struct Steps {
    scope: Vec<String>,
    steps: Page<Numbered>,
    drifted: bool,
}

#[derive(Serialize)]
struct Numbered {
    number: usize,
    text: String,
    state: &'static str,
}

impl Criteria {
    pub fn new(sheet: &Sheet, support: &Support<'_, '_>) -> Result<Criteria> {
        let work = support.work;
        let state = |criterion: &String| match work.check_of(criterion) {
            _ if work.acceptance.as_ref().is_some_and(|(acceptance, _)| acceptance.waived.contains(criterion)) => {
                "waived"
            }
            None => "open",
            Some(check) if check.evidence.is_empty() => "unverifiable",
            Some(_) if !work.state.is_open() || work.has_passed(criterion, |evidence| support.freshness(evidence)) => {
                "passed"
            }
            Some(_) => "lapsed",
        };
        let criteria = work.criteria.iter().map(|criterion| (criterion, state(criterion)));
        Ok(Criteria { criteria: numbered(sheet, work, "criteria", criteria)? })
    }
}

impl Steps {
    pub fn new(sheet: &Sheet, checkout: &Checkout<'_>, work: &Work) -> Result<Option<Steps>> {
        let Some(plan) = &work.plan else { return Ok(None) };
        let steps = plan.steps.iter().map(|(step, is_done)| (step, if *is_done { "done" } else { "open" }));
        Ok(Some(Steps {
            scope: plan.scope.iter().map(|target| checkout.shown(target)).collect(),
            steps: numbered(sheet, work, "steps", steps)?,
            drifted: work.drift().is_some(),
        }))
    }
}

fn numbered<'t>(
    sheet: &Sheet,
    work: &Work,
    what: &'static str,
    items: impl Iterator<Item = (&'t String, &'static str)>,
) -> Result<Page<Numbered>> {
    let wire =
        |(number, (text, state)): (usize, (&String, _))| Ok(Numbered { number, text: sheet.shortened(text), state });
    sheet.page_of(step("status", &work.id), what, (1..).zip(items).collect(), 0, wire)
}

impl Answer for Criteria {
    fn write(&self, out: &mut Text) {
        out.section("criteria", &self.criteria);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.criteria.window]
    }
}

impl Answer for Steps {
    fn write(&self, out: &mut Text) {
        out.heading(format_args!("scope: {}", self.scope.join(", ")));
        for step in self.steps.iter() {
            out.line(step);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.steps.window]
    }
}

impl Display for Numbered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}. [{}] {}", self.number, self.state, self.text)
    }
}
