//! `work verify`: an independent verifier's word, on the evidence as it stands at that moment.

use lodemap_answer::{Error, Reply, Result, Sheet};
use lodemap_briefs::{Criteria, Report, refused, require_here};
use lodemap_ledger::work::{Outcome, Refusal, Verdict, Work};
use lodemap_ledger::{Event, Stamp};
use lodemap_records::audit::Remark;
use lodemap_records::evidence::{Support, edited_code};
use lodemap_records::work::since::around;
use lodemap_records::{Checkout, headline};

use super::worktree::where_claimed;
use super::{act, choose, read};
use crate::Context;
use crate::choice::one_of;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Verify {
    /// The work
    id: String,
    /// A verifier's result
    #[arg(long, ignore_case = true, value_parser = one_of::<Outcome>(Outcome::WORDS))]
    result: Outcome,
    /// What the verifier saw
    #[arg(long, value_name = "TEXT")]
    observed: String,
    /// One criterion, by its number or its text [default: the whole]
    #[arg(long)]
    criterion: Option<String>,
}

impl Verify {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let observed = cx.input.free_text("observation", &self.observed)?;
        let claimed = read(cx.ledger, &self.id)?;
        where_claimed(cx, &claimed, |cx, whereabouts| {
            let (checkout, _) = around(cx.checkout()?, &claimed);
            let baseline = &claimed.terms.baseline;
            let findings =
                if whereabouts.is_here() { checkout.remarks_on_edits(cx.ledger, baseline)? } else { Vec::new() };
            let verify = |work: &Work, by: &Stamp| {
                let verified = self.decide(&Support::new(&checkout, work)?, observed.clone(), by)?;
                if self.result == Outcome::Pass {
                    require_here(&whereabouts)?;
                }
                Ok(verified)
            };
            act(cx, self, &self.id, verify, |work| reply(cx.sheet, &checkout, work, &findings))
        })
    }

    fn decide(&self, support: &Support<'_, '_>, observed: String, by: &Stamp) -> Result<Event> {
        let work = support.work;
        let criterion = self.criterion.as_ref().map(|typed| choose("criterion", &work.criteria, typed)).transpose()?;
        let verdict = Verdict { criterion, result: self.result, observed, code: edited_code(support.checkout, work)? };
        let verified = work.verify(verdict, |evidence| support.freshness(evidence), by);
        Ok(Event::of_work(&work.id, verified.map_err(|refusal| explained(support, refusal))?))
    }
}

/// The answer to a verifier's or a person's word.
pub(super) fn reply(sheet: &Sheet, checkout: &Checkout<'_>, work: &Work, findings: &[Remark]) -> Result<Reply> {
    let criteria = Criteria::new(sheet, &Support::new(checkout, work)?)?;
    sheet.reply(&Report::new(sheet, work, criteria).with_breaks(sheet, checkout, work)?.with_findings(sheet, findings)?)
}

/// Names the edits that have made evidence stale.
fn explained(support: &Support<'_, '_>, refusal: Refusal) -> Error {
    let changed = if let Refusal::Outdated { id, .. } = &refusal { support.changed(id) } else { Vec::new() };
    let mut error = refused(support.work, refusal);
    if !changed.is_empty() {
        error.message += &format!(", by an edit to {}", headline(&changed.join(", ")));
    }
    error
}
