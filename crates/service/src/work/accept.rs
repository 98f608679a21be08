//! `accept`: a person's decision on a piece of work. It is never offered over MCP.

use std::cell::OnceCell;

use lodemap_answer::work::refused;
use lodemap_answer::{Code, Error, Reply, Result, Text};
use lodemap_ledger::work::Work;
use lodemap_ledger::{Event, Stamp};
use lodemap_records::evidence::Support;
use lodemap_records::headline;

use super::{act, choose, read, verify};
use crate::person::Consent;
use crate::{Ask, Context};

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Accept {
    /// The work
    id: String,
    /// Reject the work, which reopens it
    #[arg(long)]
    reject: bool,
    /// Accept it without this criterion, given by its number or its text
    #[arg(long, value_name = "CRITERION", conflicts_with = "reject")]
    waive: Vec<String>,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    #[command(flatten)]
    #[serde(flatten)]
    consent: Consent,
}

impl Accept {
    pub fn run(&self, cx: &Context, terminal: Option<Ask>) -> Result<Reply> {
        let shown = OnceCell::new();
        let question = |out: &mut Text| {
            let work = read(cx.ledger, &self.id)?;
            let Work { id, state, assurance, terms, .. } = shown.get_or_init(|| work);
            out.line(format_args!("work {id} is {state} and {assurance}: {}", headline(&terms.request)));
            out.line(if self.reject { "Reject it?" } else { "Accept it?" });
            Ok(())
        };
        self.consent.given(cx, "accept", terminal, question, |cx| self.decide(cx, shown.get()))
    }

    /// `shown` is the work as it was when the person was asked.
    fn decide(&self, cx: &Context, shown: Option<&Work>) -> Result<Reply> {
        let reason = cx.input.optional_text("reason", self.reason.as_ref())?;
        let checkout = cx.checkout()?;

        let decide = |work: &Work, by: &Stamp| {
            if shown.is_some_and(|shown| shown != work) {
                let cause = "the work has changed since the question was asked";
                return Err(Error::new(Code::IllegalStep, cause, "look at it again"));
            }
            let waived =
                self.waive.iter().map(|typed| choose("criterion", &work.criteria, typed)).collect::<Result<_>>()?;
            let support = Support::new(&checkout, work)?;
            let decided = if self.reject {
                work.reject(reason.clone(), by)
            } else {
                work.accept(waived, reason.clone(), |evidence| support.freshness(evidence), by)
            };
            Ok(Event::of_work(&work.id, decided.map_err(|refusal| refused(work, refusal))?))
        };
        act(cx, self, &self.id, decide, |work| verify::reply(cx.sheet, &checkout, work))
    }
}
