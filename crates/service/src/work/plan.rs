//! `work plan`, and what the graph and other work have to say about a plan.

use lodemap_analysis::Brief;
use lodemap_answer::work::{Report, SHOWN, Steps, page, write_overlaps};
use lodemap_answer::{Answer, Code, Error, Page, Reply, Rest, Result, Sheet, Step, Text, Window};
use lodemap_ledger::work::{Change, Work};
use lodemap_ledger::{Stamp, Summary};
use lodemap_records::Checkout;
use lodemap_records::work::left_out;
use lodemap_records::work::overlap::{Touching, overlaps, unclaimed};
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
        let (checkout, steps) = (cx.checkout()?, cx.input.free_texts("step", &self.step)?);
        let scope = cx.stored_targets(few("scope", &self.scope)?)?;
        let plan = |work: &Work, _: &Stamp| {
            let earlier = work.plan.as_ref();
            let scope =
                Some(scope.clone()).filter(|scope| !scope.is_empty()).or(earlier.map(|plan| plan.scope.clone()));
            let scope = scope.ok_or_else(|| {
                Error::new(Code::InvalidArgument, "a first plan needs a scope", "give `scope`: what will be edited")
            })?;
            let kept = earlier.iter().flat_map(|plan| &plan.steps).map(|(step, _)| step.clone());
            let steps = if steps.is_empty() { kept.collect() } else { steps.clone() };
            take(work, Change::Planned { scope, steps, contract: work.in_force.clone() })
        };
        let others = cx.ledger.read(unclaimed)?;
        act(cx, self, &self.id, plan, |work| {
            cx.sheet.reply(&Report::new(cx.sheet, work, Review::new(cx.sheet, &checkout, work, &others)?))
        })
    }
}

impl Review {
    fn new(sheet: &Sheet, checkout: &Checkout<'_>, work: &Work, others: &[Summary]) -> Result<Review> {
        let scope = work.plan.as_ref().map_or(&[][..], |plan| &plan.scope);
        let impact = scope.iter().take(SHOWN).fold(Step::new("impact"), |it, id| it.arg("target", checkout.shown(id)));
        let list = |what, ids| {
            sheet.preview(what, ids, SHOWN / 2, Rest::Among(impact.clone()), |id| {
                Ok(checkout.graph()?.symbol(id).into())
            })
        };
        let (dependents, tests) = left_out(checkout, scope)?;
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
        self.plan.iter().for_each(|plan| plan.write(out));
        write_overlaps(out, &self.overlaps);
        out.section("dependents outside the scope", &self.dependents);
        out.section("tests outside the scope", &self.tests);
    }

    fn windows(&self) -> Vec<&Window> {
        let lists = [&self.dependents.window, &self.tests.window, &self.overlaps.window];
        self.plan.iter().flat_map(Steps::windows).chain(lists).collect()
    }
}
