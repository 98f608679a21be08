//! `work`: a piece of work from its request to its verification, and a person's `accept`.

mod accept;
mod brief;
mod context;
mod debrief;
mod delegate;
mod done;
mod effect;
mod enter;
mod evidence;
mod junit;
mod numbered;
mod packet;
mod plan;
mod receipt;
mod reconcile;
mod record;
mod stats;
mod verify;
mod worktree;

use lodemap_answer::{Reply, Result};
use lodemap_briefs::{Report, list, status};
use lodemap_ledger::work::{Change, Work};
use lodemap_ledger::{Role, Stamp};

pub use accept::Accept;
use numbered::choose;
use receipt::Receipt;
pub(crate) use record::read;
use record::{act, take};

use crate::Context;

#[derive(Debug, clap::Subcommand, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum WorkOp {
    /// Look for work that a request already is. This only reads
    Reconcile(reconcile::Reconcile),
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
    /// Claim that the work is finished, with the command that shows it
    Done(done::Done),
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
            WorkOp::Stats => stats::reply(cx.sheet, cx.ledger),
            WorkOp::Progress { id, text, step } => self.progress(cx, id, text, step),
            WorkOp::Done(request) => request.run(cx),
            WorkOp::Brief { id } => brief::run(cx, id),
            WorkOp::Status { id: None } => {
                list(cx.sheet, cx.ledger, cx.options.caller.given_role()?.unwrap_or(Role::Worker))
            }
            WorkOp::Status { id: Some(id) } => {
                let work = read(cx.ledger, id)?;
                status(cx.sheet, cx.ledger, cx.checkout()?, &work)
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

    fn progress(&self, cx: &Context, id: &str, text: &str, finished: &[String]) -> Result<Reply> {
        let sheet = cx.sheet;
        let text = cx.input.free_text("text", text)?;
        let progress = |work: &Work, _: &Stamp| {
            let steps: Vec<_> = work.plan.iter().flat_map(|plan| &plan.steps).map(|(step, _)| step.clone()).collect();
            let finished = finished.iter().map(|typed| choose("step", &steps, typed)).collect::<Result<_>>()?;
            take(work, Change::Progressed { text: text.clone(), finished })
        };
        act(cx, &(self, &text), id, progress, |work| sheet.reply(&Report::new(sheet, work, ())))
    }
}

impl Turn {
    fn run(&self, cx: &Context, request: &WorkOp, change: impl Fn(Option<String>) -> Change) -> Result<Reply> {
        let reason = cx.input.optional_text("reason", self.reason.as_ref())?;
        let turn = |work: &Work, _: &Stamp| take(work, change(reason.clone()));
        act(cx, request, &self.id, turn, |work| cx.sheet.reply(&Report::new(cx.sheet, work, ())))
    }
}
