//! `work plan`, and what the graph and other work have to say about a plan.

use lodemap_analysis::Brief;
use lodemap_answer::{Answer, Code, Error, Page, Reply, Rest, Result, Sheet, Step, Text, Window};
use lodemap_briefs::{Report, SHOWN, Steps, page, write_overlaps};
use lodemap_ledger::work::{Change, Work};
use lodemap_ledger::{Stamp, Summary};
use lodemap_records::Checkout;
use lodemap_records::work::overlap::{Touching, overlaps, unclaimed};
use lodemap_records::work::{LeftOut, left_out};
use serde::Serialize;

use super::{act, take};
use crate::Context;
use crate::input::few;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Plan {
    /// The work
    id: String,
    /// What will be edited: symbols, files or folders [default: as before]
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    scope: Vec<String>,
    /// A step of the plan; in `progress`, one that is finished
    #[arg(long, value_name = "TEXT")]
    step: Vec<String>,
}

/// What a plan leaves out, and runs into.
#[derive(Serialize)]
struct Review {
    plan: Option<Steps>,
    dependents: Page<Brief>,
    tests: Page<Brief>,
    overlaps: Page<Touching>,
}

impl Plan {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let sheet = cx.sheet;
        let checkout = cx.checkout()?;
        let steps = cx.input.free_texts("step", &self.step)?;
        let scope = cx.stored_targets(few("scope", &self.scope)?)?;
        let others = cx.ledger.read(unclaimed)?;

        let plan = |work: &Work, _: &Stamp| take(work, planned(work, &scope, &steps)?);
        act(cx, self, &self.id, plan, |work| {
            let review = Review::new(sheet, &checkout, work, &others)?;
            sheet.reply(&Report::new(sheet, work, review))
        })
    }
}

/// What is not given stays as the earlier plan had it.
fn planned(work: &Work, scope: &[String], steps: &[String]) -> Result<Change> {
    let scope = match &work.plan {
        _ if !scope.is_empty() => scope.to_vec(),
        Some(earlier) => earlier.scope.clone(),
        // Small work has no plan, and needs none to be bound to the contract in force.
        None if work.drift().is_some() && steps.is_empty() => Vec::new(),
        None => {
            let mend = "give `scope`: what will be edited";
            return Err(Error::new(Code::InvalidArgument, "a first plan needs a scope", mend));
        }
    };
    let steps = match &work.plan {
        Some(earlier) if steps.is_empty() => earlier.steps.iter().map(|(step, _)| step.clone()).collect(),
        _ => steps.to_vec(),
    };
    Ok(Change::Planned { scope, steps, contract: work.in_force.clone() })
}

impl Review {
    fn new(sheet: &Sheet, checkout: &Checkout<'_>, work: &Work, others: &[Summary]) -> Result<Review> {
        let scope = work.plan.as_ref().map_or(&[][..], |plan| &plan.scope);
        let impact =
            scope.iter().take(SHOWN).fold(Step::new("impact"), |step, id| step.arg("target", checkout.shown(id)));
        let list = |what, ids| {
            sheet.preview(what, ids, SHOWN / 2, Rest::Among(impact.clone()), |id| {
                Ok(checkout.graph()?.symbol(id).into())
            })
        };
        let LeftOut { dependents, tests } = left_out(checkout, scope)?;
        Ok(Review {
            plan: Steps::new(sheet, checkout, work)?,
            dependents: list("dependents", dependents)?,
            tests: list("tests", tests)?,
            overlaps: page(sheet, work, "overlaps", overlaps(checkout, work, others), Ok)?,
        })
    }
}

impl Answer for Review {
    fn write(&self, out: &mut Text) {
        if let Some(plan) = &self.plan {
            plan.write(out);
        }
        write_overlaps(out, &self.overlaps);
        out.section("dependents outside the scope", &self.dependents);
        out.section("tests outside the scope", &self.tests);
    }

    fn windows(&self) -> Vec<&Window> {
        let lists = [&self.dependents.window, &self.tests.window, &self.overlaps.window];
        self.plan.iter().flat_map(Steps::windows).chain(lists).collect()
    }
}
