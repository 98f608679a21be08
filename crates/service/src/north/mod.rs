//! `north`: where to work on a task, with the source there and what is known. With no task, the repository at a glance.

mod glance;
mod known;

use lodemap_answer::north::working_set;
use lodemap_answer::{Reply, Result, unread};
use lodemap_relevance::{Task, Verdict, rank};

use known::Pins;

use crate::{Context, activity, audit, work};

const MAX_TASK_BYTES: usize = 64 << 10;
/// How many of the likeliest symbols the ledger is asked about.
const ASKED_ABOUT: usize = 64;

#[derive(Debug, Default, clap::Args, serde::Deserialize)]
pub struct North {
    /// What you are to do, in any words: a sentence, a whole issue, a traceback
    task: Option<String>,
    /// Keep this work's criteria and scope in view
    #[arg(long, value_name = "ID", hide_short_help = true)]
    work: Option<String>,
    /// Keep this audit's frontier in view
    #[arg(long, value_name = "ID", hide_short_help = true)]
    audit: Option<String>,
    /// Give the parts of each temperature
    #[arg(long, hide_short_help = true)]
    explain: bool,
}

impl North {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        let task = self.task.as_deref().map(|task| cx.input.question("task", task, MAX_TASK_BYTES)).transpose()?;
        let recent = if task.is_some() { activity::of_map(cx)? } else { activity::whole(cx)? };
        let quotes = cx.quotes()?;
        let checkout = cx.checkout()?;

        let pins = Pins {
            audit: self.audit.as_deref().map(|id| audit::read(cx.ledger, id)).transpose()?,
            work: self.work.as_deref().map(|id| work::read(cx.ledger, id)).transpose()?,
        };
        let pinned = pins.symbols(&checkout);
        let task = task.unwrap_or_else(|| pins.task());
        if task.is_empty() && pinned.is_empty() {
            return glance::reply(cx, &recent);
        }

        let hints = recent.hints(quotes.snapshot.graph(), &pinned);
        let ranking = rank(quotes.snapshot.map(), &Task::read(&task), &hints)?;
        if ranking.judgement.verdict != Verdict::Abstain {
            unread::waive_unless_named(quotes, &task);
        }
        let near: Vec<_> = ranking.candidates.iter().take(ASKED_ABOUT).map(|candidate| candidate.symbol).collect();
        let records = known::records(cx.sheet, cx.ledger, &checkout, &pins, &task, &near)?;
        working_set(quotes, &ranking, &pinned, records, self.explain)
    }
}
