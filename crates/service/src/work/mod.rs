//! `work`: a piece of work from its request to its verification, and a person's `accept`.

mod accept;
mod brief;
mod context;
mod debrief;
mod delegate;
mod effect;
mod enter;
mod evidence;
mod junit;
mod plan;
mod stats;
mod status;
mod verify;

use std::cell::RefCell;

use lodemap_answer::contract::changes_since;
use lodemap_answer::work::{Coverage, Report, refused, suggest_brief};
use lodemap_answer::{Code, Error, Reply, Result, Step};
use lodemap_ledger::contract::Contract;
use lodemap_ledger::work::{Change, Drift, Work};
use lodemap_ledger::{Event, Record, Stamp};
use lodemap_records::contracts::intact;
use lodemap_records::evidence::Support;
use lodemap_records::headline;
use lodemap_records::work::in_force;
use lodemap_store::{Decision, View};

pub use accept::Accept;
use status::Status;

use crate::Context;
use crate::input::record_id;

/// How many changed clauses a refusal lists.
const LISTED_CHANGES: usize = 12;

#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkOp {
    /// Look for work that a request already is. This only reads
    Reconcile(enter::Reconcile),
    /// Admit work, with its acceptance criteria
    Enter(enter::Enter),
    /// Say what will be edited and in which steps, and have it checked against the graph
    Plan(plan::Plan),
    /// Leave a checkpoint for a successor
    Progress {
        /// The work
        id: String,
        /// What was done or seen
        text: String,
        /// A step that is now finished, by its number or its text
        #[arg(long)]
        step: Vec<String>,
    },
    /// Record what a command showed, and which code it covers
    Evidence(evidence::Observed),
    /// Claim that the work is finished
    Done {
        /// The work
        id: String,
        /// A word for the verifier
        text: Option<String>,
        #[command(flatten)]
        #[serde(flatten)]
        receipt: stats::Receipt,
    },
    /// Show a verifier the criteria, the evidence and the diff since the baseline
    Brief {
        /// The work
        id: String,
    },
    /// Give a verifier's result on claimed work
    Verify(verify::Verify),
    /// Show all that a successor needs, or list the work
    Status {
        /// The work
        id: Option<String>,
    },
    /// Compile what a worker needs within the budget, with every binding clause of the contract whole
    Context(context::Compile),
    /// Make a packet for a sub-agent's brief, and say which tasks can run side by side
    Delegate(delegate::Delegate),
    /// Take a sub-agent's result, and grade what it really edited
    Debrief(debrief::Request),
    /// Record a step of an external effect, such as a deployment or a message
    Effect(effect::Request),
    /// Give the cost of verified work and the rate of rework, by model and by actor
    Stats,
    /// Replace the acceptance criteria
    Amend {
        #[command(flatten)]
        #[serde(flatten)]
        turn: Turn,
        /// An acceptance criterion
        #[arg(long, required = true, value_name = "TEXT")]
        criterion: Vec<String>,
    },
    /// Set the work aside
    Pause(Turn),
    /// Say that the work waits for something
    Block(Turn),
    /// Go on with paused or blocked work, or withdraw a claim
    Resume(Turn),
    /// End the work unfinished
    Cancel(Turn),
}

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Turn {
    /// The work
    id: String,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
}

impl WorkOp {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        match self {
            WorkOp::Reconcile(request) => request.run(cx),
            WorkOp::Enter(request) => request.run(cx),
            WorkOp::Plan(request) => request.run(cx),
            WorkOp::Evidence(request) => request.run(cx),
            WorkOp::Verify(request) => request.run(cx),
            WorkOp::Context(request) => request.run(cx),
            WorkOp::Delegate(request) => request.run(cx),
            WorkOp::Debrief(request) => request.run(cx),
            WorkOp::Effect(request) => request.run(cx),
            WorkOp::Stats => stats::reply(cx),
            WorkOp::Progress { id, text, step } => {
                let text = cx.input.free_text("text", text)?;
                let progress = |work: &Work, _: &Stamp| {
                    let steps: Vec<_> =
                        work.plan.iter().flat_map(|plan| &plan.steps).map(|(step, _)| step.clone()).collect();
                    let finished = step.iter().map(|typed| choose("step", &steps, typed)).collect::<Result<_>>()?;
                    take(work, Change::Progressed { text: text.clone(), finished })
                };
                act(cx, &(self, &text), id, progress, |work| cx.sheet.reply(&Report::new(cx.sheet, work, ())))
            }
            WorkOp::Done { id, text, receipt } => {
                let receipt = receipt.checked()?;
                let (text, checkout) = (cx.input.optional_text("text", text.as_ref())?, cx.checkout()?);
                let claim = |work: &Work, _: &Stamp| {
                    take(work, Change::Claimed { text: text.clone(), receipt: receipt.clone() })
                };
                act(cx, self, id, claim, |work| {
                    suggest_brief(cx.sheet, work);
                    cx.sheet.reply(&Report::new(
                        cx.sheet,
                        work,
                        Coverage::new(cx.sheet, &Support::new(&checkout, work)?)?,
                    ))
                })
            }
            WorkOp::Brief { id } => brief::reply(cx, &cx.checkout()?, &read(cx, id)?),
            WorkOp::Status { id: None } => status::list(cx),
            WorkOp::Status { id: Some(id) } => {
                let work = read(cx, id)?;
                suggest_brief(cx.sheet, &work);
                cx.sheet.reply(&Status::new(cx, &cx.checkout()?, &work, ())?)
            }
            WorkOp::Amend { turn, criterion } => {
                let criteria = cx.input.free_texts("criterion", criterion)?;
                turn.run(cx, self, |reason| Change::Amended { criteria: criteria.clone(), reason })
            }
            WorkOp::Pause(turn) => turn.run(cx, self, |reason| Change::Paused { reason }),
            WorkOp::Block(turn) => turn.run(cx, self, |reason| Change::Blocked { reason }),
            WorkOp::Resume(turn) => turn.run(cx, self, |reason| Change::Resumed { reason }),
            WorkOp::Cancel(turn) => turn.run(cx, self, |reason| Change::Cancelled { reason }),
        }
    }
}

impl Turn {
    fn run(&self, cx: &Context, request: &WorkOp, change: impl Fn(Option<String>) -> Change) -> Result<Reply> {
        let reason = cx.input.optional_text("reason", self.reason.as_ref())?;
        let turn = |work: &Work, _: &Stamp| take(work, change(reason.clone()));
        act(cx, request, &self.id, turn, |work| cx.sheet.reply(&Report::new(cx.sheet, work, ())))
    }
}

pub(crate) fn read(cx: &Context, id: &str) -> Result<Work> {
    let id = record_id(id)?;
    cx.ledger.read(|view| Ok(load(view, &id)))?
}

/// The work, with what has become of its contract.
fn load(view: &View<'_>, id: &str) -> Result<Work> {
    let work = found(view.record(id)?, id)?;
    Ok(Work { in_force: in_force(view, &work)?.as_ref().map(Contract::binding), ..work })
}

/// The contract in force for the work, if it is bound to one.
fn governing(cx: &Context, work: &Work) -> Result<Option<Contract>> {
    let Some(bound) = &work.contract else { return Ok(None) };
    let contract = cx.ledger.read(|view| in_force(view, work))?;
    if contract.is_none() {
        cx.gaps.add(format!("contract {}, or its successor, has been erased", bound.id));
    }
    Ok(contract.map(intact).transpose()?)
}

fn found(record: Option<Record>, id: &str) -> Result<Work> {
    match record {
        Some(Record::Work(work)) => Ok(*work),
        Some(Record::Erased(tombstone)) => Err(tombstone.into()),
        _ => {
            let error = Error::new(Code::UnknownWork, format!("this workspace has no work `{id}`"), "list the work");
            Err(error.with_step(Step::new("work").arg("op", "status")))
        }
    }
}

/// Stores one event of existing work, and answers about the work as that left it.
fn act(
    cx: &Context,
    request: &impl std::fmt::Debug,
    id: &str,
    decide: impl Fn(&Work, &Stamp) -> Result<Event>,
    answer: impl Fn(&Work) -> Result<Reply>,
) -> Result<Reply> {
    let (id, seen) = (record_id(id)?, RefCell::new(None));
    let decide = |view: &View<'_>, by: &Stamp| {
        let mut seen = seen.borrow_mut();
        Ok(Decision { events: vec![decide(seen.insert(load(view, &id)?), by)?], record: id.clone() })
    };
    let in_force = || seen.borrow().as_ref().and_then(|work| work.in_force.clone());
    let reply = cx.write(request, decide, |record, _| answer(&Work { in_force: in_force(), ..found(record, &id)? }));
    reply.map_err(|error| seen.take().iter().fold(error, |error, work| with_changes(cx, work, error)))
}

fn take(work: &Work, change: Change) -> Result<Event> {
    Ok(Event::of_work(&work.id, work.step(change).map_err(|refusal| refused(work, refusal))?))
}

/// One of a numbered list, by its number or its text.
fn choose(name: &str, list: &[String], typed: &str) -> Result<String> {
    let by_number = typed.trim().parse::<usize>().ok().and_then(|number| list.get(number.checked_sub(1)?));
    let spelt = |typed: &str| list.iter().find(|text| text.eq_ignore_ascii_case(typed));
    // Of two texts that differ only in a credential, the number alone tells which is meant.
    let masked = lodemap_secrets::masked(typed.trim());
    let by_masked = || spelt(&masked).filter(|found| list.iter().filter(|text| text.starts_with(*found)).count() == 1);
    by_number.or_else(|| spelt(typed.trim())).or_else(by_masked).cloned().ok_or_else(|| {
        let mend = if list.is_empty() { "leave it out: the work has none" } else { "give one of these numbers" };
        let numbered = (1..).zip(list).map(|(number, text)| format!("{number} {}", headline(text))).collect();
        Error::new(Code::InvalidArgument, format!("the work has no {name} `{}`", headline(typed)), mend)
            .with_candidates(numbered)
    })
}

/// Lists what has changed in the contract, if that is why a step was refused.
fn with_changes(cx: &Context, work: &Work, error: Error) -> Error {
    let bound =
        work.contract.as_ref().filter(|_| error.code == Code::BaselineDrift && work.drift() == Some(Drift::Contract));
    let Some((bound, Ok(Some(in_force)))) = bound.map(|bound| (bound, governing(cx, work))) else { return error };
    let mut changes = changes_since(bound, &in_force);
    if changes.len() > LISTED_CHANGES {
        let more = changes.split_off(LISTED_CHANGES).len();
        changes.push(format!("and {more} more"));
    }
    error.with_candidates(changes)
}
