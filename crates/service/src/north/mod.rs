//! `north`: where to work on a task, with the source there and what is known. With no task, the repository at a glance.

mod glance;
mod known;

use lodemap_answer::north::working_set;
use lodemap_answer::{Channel, Reply, Result};
use lodemap_relevance::{Task, rank};

use crate::{Context, activity};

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
        let (work, audit) = (self.work.as_deref(), self.audit.as_deref());
        let task = self.task.as_deref().map(|task| cx.input.question("task", task, MAX_TASK_BYTES)).transpose()?;
        let recent = match (&task, cx.channel) {
            (Some(_), Channel::Mcp) => activity::kept(cx)?,
            _ => activity::read_while(cx, || cx.map().map(drop))?.into(),
        };
        let pins = known::pins(cx, work, audit)?;
        let task = task.unwrap_or(pins.task);
        if task.is_empty() && pins.symbols.is_empty() {
            return glance::reply(cx, &recent);
        }
        let ranking = rank(cx.map()?, &Task::read(&task), &recent.hints(cx.graph()?, &pins.symbols))?;
        let near: Vec<_> = ranking.candidates.iter().take(ASKED_ABOUT).map(|candidate| candidate.symbol).collect();
        let records = known::known(cx, &task, &near, work, audit)?;
        working_set(cx.quotes()?, &ranking, &pins.symbols, records, self.explain)
    }
}
