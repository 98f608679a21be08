//! `audit next` and `audit record`, which both answer with the items to inspect.

use std::fmt::Display;

use lodemap_answer::audit::{Dealer, Report, refused};
use lodemap_answer::{Code, Error, Reply, Result, clip};
use lodemap_ledger::audit::{Finding, Follow, Impact, Observation, State, Verdict};
use lodemap_ledger::{Event, Stamp};
use lodemap_records::audit::{Survey, anchored, strayed, with_reader};
use lodemap_records::new_id;
use lodemap_records::settings::MAX_NAME_BYTES;
use lodemap_store::View;
use serde::Deserialize;

use super::items::items_named;
use super::{bring_up_to_date, decision, found, read, resume};
use crate::Context;
use crate::choice::one_of;
use crate::constraint::Ruled;
use crate::input::{Input, MAX_TEXT_BYTES, checked, record_id};

const MAX_BATCH_BYTES: usize = 1 << 20;

#[derive(Debug, clap::Args, Deserialize)]
pub struct Next {
    /// The audit
    id: String,
    /// The lease from an earlier answer, to keep its items or to take them over
    #[arg(long)]
    lease: Option<String>,
}

#[derive(Debug, clap::Args, Deserialize)]
pub struct Inspected {
    /// The audit
    id: String,
    /// Items of the frontier, or groups of them
    #[arg(needed_unless = "batch", needs = "finding", needs = "impact")]
    target: Vec<String>,
    /// What was found
    #[arg(long, ignore_case = true, needs = "target", value_parser = one_of::<Verdict>(Verdict::WORDS))]
    finding: Option<Verdict>,
    /// Where it matters: `expand` adds the neighbours to the frontier
    #[arg(long, ignore_case = true, needs = "target", value_parser = one_of::<Impact>(Impact::WORDS))]
    impact: Option<Impact>,
    /// The finding in words
    #[arg(long, needs = "target")]
    text: Option<String>,
    /// Which neighbours `expand` adds here [default: the audit's]
    #[arg(long, ignore_case = true, hide_short_help = true, value_parser = one_of::<Follow>(Follow::WORDS))]
    follow: Option<Follow>,
    /// Close the audit if nothing is left
    #[arg(long, hide_short_help = true)]
    close: bool,
    /// Several findings: a JSON array, or lines, of objects with `target`, `finding`, `impact` and `text`
    #[arg(long, value_name = "JSON", hide_short_help = true)]
    batch: Vec<String>,
    /// The lease from an earlier answer, to keep its items or to take them over
    #[arg(long)]
    lease: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    #[serde(alias = "id")]
    target: String,
    finding: String,
    impact: String,
    text: Option<String>,
}

impl Next {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let id = record_id(&self.id)?;
        let lease = self.lease.as_ref().map_or_else(|| Ok(new_id('l')), |lease| record_id(lease))?;
        let checkout = &cx.checkout()?;

        with_reader(checkout, &read(cx.ledger, &id)?.terms, |reader| {
            let dealer = Dealer { sheet: cx.sheet, checkout, reader };
            let next = |view: &View<'_>, by: &Stamp| {
                let mut session = resume(view, &id, by)?;
                bring_up_to_date(checkout, reader, &mut session)?;
                dealer.hand_out(&mut session, &lease)?;
                Ok(decision(session))
            };
            cx.write(self, next, |record, events| dealer.handout(&found(record, &id)?, events))
        })
    }
}

impl Inspected {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let id = record_id(&self.id)?;
        let rows = self.rows(cx.input)?;
        let lease = self.lease.as_ref().map(|lease| record_id(lease)).transpose()?;
        let checkout = &cx.checkout()?;
        // Both are needed for an anchor, and are got before other writers have to wait.
        checkout.graph()?;
        cx.tree.head();

        let before = read(cx.ledger, &id)?;
        let strayed = if self.close { strayed(checkout, &before)? } else { Vec::new() };

        with_reader(checkout, &before.terms, |reader| {
            let dealer = Dealer { sheet: cx.sheet, checkout, reader };
            let record = |view: &View<'_>, by: &Stamp| {
                let mut session = resume(view, &id, by)?;
                let survey = Survey::new(checkout, &session.audit().terms).following(self.follow);
                let mut own_lease = None;
                let mut superseded = Vec::new();
                for (symbol, finding) in items_named(cx, checkout, session.audit(), &rows)? {
                    own_lease = own_lease.or(session.own_lease(&symbol));
                    let replaced = session.audit().supersedes(&symbol);
                    superseded.extend(replaced.map(|(earlier, change)| Event::of_audit(earlier, change)));
                    let finding = anchored(checkout, &symbol, finding);
                    session
                        .record(Observation { symbol, finding }, &survey)
                        .map_err(|refusal| refused(&id, refusal))?;
                }

                if self.close {
                    bring_up_to_date(checkout, reader, &mut session)?;
                    // If something is left, that is handed out.
                    _ = session.close(strayed.clone());
                }

                // A lease whose id is not given may be another agent's under the same actor, so it is given nothing more.
                if !lease.iter().chain(&own_lease).any(|lease| session.renew(lease)) {
                    dealer.hand_out(&mut session, lease.as_ref().unwrap_or(&by.actor))?;
                }

                let mut decision = decision(session);
                decision.events.extend(superseded);
                Ok(decision)
            };
            cx.write(&(&id, &rows), record, |record, events| match found(record, &id)? {
                audit if audit.state == State::Open => dealer.handout(&audit, events),
                audit => cx.sheet.reply(&Report::new(cx.sheet, checkout, &audit, &strayed)?),
            })
        })
    }

    /// Each target as it was typed, with its finding. The pairs' `Debug` form is part of the stored request.
    fn rows(&self, input: Input) -> Result<Vec<(String, Finding)>> {
        let mut rows = Vec::new();
        if let (Some(verdict), Some(impact)) = (self.finding, self.impact) {
            let text = input.optional_text("text", self.text.as_ref())?;
            let finding = Finding { verdict, impact, text, anchor: None, footing: None };
            rows.extend(self.target.iter().map(|target| (target.clone(), finding.clone())));
        }
        for batch in &self.batch {
            rows.extend(parse_batch(&input.text("batch", batch, MAX_BATCH_BYTES)?)?);
        }
        Ok(rows)
    }
}

fn parse_batch(json: &str) -> Result<Vec<(String, Finding)>> {
    let invalid = |cause: &dyn Display| {
        let mend = r#"give objects such as {"target": "…", "finding": "no_issue", "impact": "none"}"#;
        Error::new(Code::InvalidArgument, cause.to_string(), mend)
    };
    let rows: serde_json::Result<Vec<Row>> = if json.starts_with('[') {
        serde_json::from_str(json)
    } else {
        serde_json::Deserializer::from_str(json).into_iter().collect()
    };
    let parse = |row: &Row| {
        let verdict = row.finding.parse().map_err(|cause| invalid(&cause))?;
        let impact = row.impact.parse().map_err(|cause| invalid(&cause))?;
        // Whoever fills in one form for each item leaves the text empty where there is nothing to say.
        let text = row.text.as_ref().filter(|text| !text.trim().is_empty());
        let text = text.map(|text| checked("text", text, MAX_TEXT_BYTES).map(Into::into)).transpose()?;
        Ok((row.target.clone(), Finding { verdict, impact, text, anchor: None, footing: None }))
    };
    let parse_item = |(number, row): (usize, &Row)| {
        parse(row).map_err(|mut error: Error| {
            error.message =
                format!("item {number} of the batch ({}): {}", clip(&row.target, MAX_NAME_BYTES), error.message);
            error
        })
    };

    let rows = rows.map_err(|cause| invalid(&format_args!("the batch cannot be read: {cause}")))?;
    if rows.is_empty() {
        return Err(invalid(&"the batch is empty"));
    }
    (1..).zip(&rows).map(parse_item).collect()
}
