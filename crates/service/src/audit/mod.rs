//! `audit`: a bounded, recursive inspection that outlasts its agent.

mod inspect;
mod start;
mod status;

use lodemap_analysis::count;
use lodemap_answer::audit::{Report, refused};
use lodemap_answer::{Code, Error, Reply, Result, Step};
use lodemap_ledger::audit::{Audit, Session, State};
use lodemap_ledger::{Event, Record, Stamp};
use lodemap_records::audit::{Survey, strayed};
use lodemap_store::{Decision, View};

use crate::Context;
use crate::input::record_id;
use crate::rule::Ruled;

#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Op {
    /// Start an audit of the targets, or of the uncommitted diff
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
            Op::Status { id: None, .. } => status::list(cx),
            Op::Status { id: Some(id), format } => status::reply(cx, &read(cx, id)?, *format),
            Op::Close { id } => self.close(cx, id),
            Op::Abandon { id, reason } => {
                let (id, reason) = (record_id(id)?, cx.input.optional_text("reason", reason.as_ref())?);
                let checkout = cx.checkout()?;
                let abandon = |view: &View<'_>, by: &Stamp| {
                    let mut session = resume(view, &id, by)?;
                    session.abandon(reason.clone());
                    Ok(decision(session))
                };
                cx.write(self, abandon, |record, _| {
                    cx.sheet.reply(&Report::new(cx.sheet, &checkout, &found(record, &id)?, &[])?)
                })
            }
        }
    }

    /// A close that finds edited code is refused, but does store that it is back on the frontier.
    fn close(&self, cx: &Context, id: &str) -> Result<Reply> {
        let before = read(cx, id)?;
        let (id, checkout) = (&before.id, cx.checkout()?);
        let strayed = strayed(&checkout, &before)?;
        let requeued = std::cell::Cell::new(None);
        let close = |view: &View<'_>, by: &Stamp| {
            let mut session = resume(view, id, by)?;
            let rechecks = session.requeue(&Survey::new(&checkout, &before.terms));
            let refusal = session.close(strayed.clone()).err().map(|refusal| refused(id, refusal));
            match refusal {
                Some(refusal) if rechecks == 0 => return Err(refusal),
                _ => requeued.set(refusal.map(|refusal| (rechecks, refusal))),
            }
            Ok(decision(session))
        };
        let mut is_closed = false;
        let reply = cx.write(self, close, |record, _| {
            let audit = found(record, id)?;
            is_closed = audit.state != State::Open;
            cx.sheet.reply(&Report::new(cx.sheet, &checkout, &audit, &strayed)?)
        })?;
        match requeued.take().filter(|_| !is_closed) {
            Some((rechecks, mut refusal)) => {
                refusal.message += &format!(" ({} to recheck after an edit)", count(rechecks, "finding"));
                Err(refusal)
            }
            None => Ok(Reply { failed: !is_closed, ..reply }),
        }
    }
}

pub(crate) fn read(cx: &Context, id: &str) -> Result<Audit> {
    let id = record_id(id)?;
    found(cx.ledger.read(|view| view.record(&id))?, &id)
}

pub(crate) fn found(record: Option<Record>, id: &str) -> Result<Audit> {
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

fn decision(session: Session<'_>) -> Decision {
    let record = session.audit().id.clone();
    let events = session.into_changes().into_iter().map(|change| Event::of_audit(&record, change)).collect();
    Decision { record, events }
}
