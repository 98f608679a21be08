//! `audit`: a bounded, recursive inspection that outlasts its agent.

mod inspect;
mod items;
mod start;
mod status;

use std::cell::Cell;

use lodemap_analysis::count;
use lodemap_answer::audit::{Report, refused};
use lodemap_answer::{Code, Error, Reply, Result, Step};
use lodemap_ledger::audit::{Audit, Item, Session, State};
use lodemap_ledger::{Event, Record, Stamp};
use lodemap_records::audit::{Survey, strayed, with_reader};
use lodemap_records::{Access, Checkout};
use lodemap_selectors::bearing::Reader;
use lodemap_store::{Decision, View};

use crate::Context;
use crate::constraint::Ruled;
use crate::input::record_id;

#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    /// Start an audit of the targets, a selector's matches, the uncommitted diff or a goal
    Start(start::Start),
    /// Lease the riskiest items of the frontier, with their source
    Next(inspect::Next),
    /// Record what was found in an item, and get the next ones
    Record(inspect::Inspected),
    /// Show an audit's progress and findings, or list the audits
    Status {
        /// The audit
        id: Option<String>,
        /// The form of the report
        #[arg(long, ignore_case = true, needs = "id", hide_short_help = true)]
        format: Option<status::Format>,
    },
    /// End an audit whose frontier is empty
    Close {
        /// The audit
        id: String,
    },
    /// End an audit unfinished, and withdraw its findings
    Abandon {
        /// The audit
        id: String,
        /// Why
        #[arg(long, value_name = "TEXT", hide_short_help = true)]
        reason: Option<String>,
    },
}

impl Op {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        match self {
            Op::Start(request) => request.run(cx),
            Op::Next(request) => request.run(cx),
            Op::Record(request) => request.run(cx),
            Op::Status { id: None, .. } => status::list(cx.sheet, cx.ledger),
            Op::Status { id: Some(id), format } => status::run(cx, &read(cx.ledger, id)?, *format),
            Op::Close { id } => self.close(cx, id),
            Op::Abandon { id, reason } => self.abandon(cx, id, reason.as_ref()),
        }
    }

    fn abandon(&self, cx: &Context, id: &str, reason: Option<&String>) -> Result<Reply> {
        let sheet = cx.sheet;
        let id = record_id(id)?;
        let reason = cx.input.optional_text("reason", reason)?;
        let checkout = cx.checkout()?;

        let abandon = |view: &View<'_>, by: &Stamp| {
            let mut session = resume(view, &id, by)?;
            session.abandon(reason.clone());
            Ok(decision(session))
        };
        cx.write(self, abandon, |record, _| sheet.reply(&Report::new(sheet, &checkout, &found(record, &id)?, &[])?))
    }

    /// A close that finds edited code is refused, but does store that it is back on the frontier.
    fn close(&self, cx: &Context, id: &str) -> Result<Reply> {
        let sheet = cx.sheet;
        let before = read(cx.ledger, id)?;
        let id = &before.id;
        let checkout = cx.checkout()?;
        let strayed = strayed(&checkout, &before)?;

        let deferred_refusal = Cell::new(None);
        let close = |reader: Option<&Reader>, view: &View<'_>, by: &Stamp| {
            let mut session = resume(view, id, by)?;
            let news = bring_up_to_date(&checkout, reader, &mut session)?;
            match session.close(strayed.clone()).map_err(|refusal| refused(id, refusal)) {
                Ok(_) => deferred_refusal.set(None),
                Err(refusal) if news.is_empty() => return Err(refusal),
                Err(mut refusal) => {
                    refusal.message += &format!(" ({} after an edit)", news.join(", and "));
                    deferred_refusal.set(Some(refusal));
                }
            }
            Ok(decision(session))
        };

        let mut is_closed = false;
        let report = |record, _: &[Event]| {
            let audit = found(record, id)?;
            is_closed = audit.state != State::Open;
            sheet.reply(&Report::new(sheet, &checkout, &audit, &strayed)?)
        };
        let reply =
            with_reader(&checkout, &before.terms, |reader| cx.write(self, |view, by| close(reader, view, by), report))?;
        match deferred_refusal.take() {
            Some(refusal) if !is_closed => Err(refusal),
            _ => Ok(Reply { failed: !is_closed, ..reply }),
        }
    }
}

pub(crate) fn read(ledger: &Access<'_>, id: &str) -> Result<Audit> {
    let id = record_id(id)?;
    found(ledger.read(|view| view.record(&id))?, &id)
}

fn found(record: Option<Record>, id: &str) -> Result<Audit> {
    match record {
        Some(Record::Audit(audit)) => Ok(*audit),
        Some(Record::Erased(tombstone)) => Err(tombstone.into()),
        _ => {
            let error =
                Error::new(Code::UnknownAudit, format!("this workspace has no audit `{id}`"), "list the audits");
            Err(error.with_step(Step::new("audit").arg("op", "status")))
        }
    }
}

fn resume<'a>(view: &View<'_>, id: &str, by: &'a Stamp) -> Result<Session<'a>> {
    Session::resume(found(view.record(id)?, id)?, by).map_err(|refusal| refused(id, refusal))
}

/// Puts on the frontier the findings that edits have outdated, and what has come to match. It says what it has added.
fn bring_up_to_date(
    checkout: &Checkout<'_>,
    reader: Option<&Reader>,
    session: &mut Session<'_>,
) -> Result<Vec<String>> {
    let survey = Survey::new(checkout, &session.audit().terms);
    let rechecks = session.requeue(&survey);
    let matches = reader.map(|reader| survey.items_matching(reader)).transpose()?.unwrap_or_default();
    // The labels of groups were given at the start.
    let admitted = session.admit(matches.into_iter().map(|item| Item { group: None, ..item }).collect());
    let rechecks = (rechecks > 0).then(|| format!("{} to recheck", count(rechecks, "finding")));
    Ok(rechecks
        .into_iter()
        .chain((admitted > 0).then(|| format!("{} that came to match", count(admitted, "symbol"))))
        .collect())
}

fn decision(session: Session<'_>) -> Decision {
    let record = session.audit().id.clone();
    let events = session.into_changes().into_iter().map(|change| Event::of_audit(&record, change)).collect();
    Decision { record, events }
}
