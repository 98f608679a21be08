//! `work done`: the claim that work is finished, and in the same write what shows it.

use lodemap_answer::{Reply, Result};
use lodemap_briefs::{Coverage, Report, refused, suggest_brief};
use lodemap_ledger::work::{Change, Work};
use lodemap_ledger::{Event, Stamp};
use lodemap_records::evidence::Support;
use lodemap_records::work::footprint::footprint;

use super::Receipt;
use super::evidence::Run;
use super::record::{act_at_once, read};
use crate::Context;

#[derive(Debug, clap::Args, serde::Deserialize)]
#[command(group = clap::ArgGroup::new("observation").multiple(true))]
pub struct Done {
    /// The work
    id: String,
    /// A word for the verifier
    text: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    run: Run,
    #[command(flatten)]
    #[serde(flatten)]
    receipt: Receipt,
}

impl Done {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let sheet = cx.sheet;
        let receipt = self.receipt.checked()?;
        let text = cx.input.optional_text("text", self.text.as_ref())?;
        let checkout = cx.checkout()?;
        let evidence = self.run.is_given().then(|| self.run.evidence(cx, &checkout)).transpose()?;
        let footprint = footprint(&checkout, &read(cx.ledger, &self.id)?.terms.baseline)?;

        let claim = |work: &Work, by: &Stamp| {
            let mut changes = Vec::from_iter(evidence.clone().map(Change::Evidenced));
            changes.push(Change::Claimed {
                text: text.clone(),
                receipt: receipt.clone(),
                footprint: footprint.clone(),
            });
            let changes = work.steps(changes, by).map_err(|refusal| refused(work, refusal))?;
            Ok(changes.into_iter().map(|change| Event::of_work(&work.id, change)).collect())
        };
        act_at_once(cx, self, &self.id, claim, |work| {
            suggest_brief(sheet, work);
            let coverage = Coverage::new(sheet, &Support::new(&checkout, work)?)?;
            sheet.reply(&Report::new(sheet, work, coverage).with_breaks(sheet, &checkout, work)?)
        })
    }
}
