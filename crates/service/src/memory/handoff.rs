//! `memory handoff`: where an agent stopped, why, and what it left.

use lodemap_answer::{Answer, Code, Error, Reply, Result, Sheet, Text, status_of};
use lodemap_ledger::memory::{Handoff, Parting};
use lodemap_ledger::{Change, Event, Record, RecordKind, Stamp};
use lodemap_records::{By, new_id};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::missing;
use crate::input::secrets::MAX_NOTE_BYTES;
use crate::input::{few, secrets};
use crate::{Context, work};

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Leave {
    /// Where you stopped
    text: String,
    /// Why
    #[arg(long, value_name = "TEXT")]
    reason: Option<String>,
    /// Something that remains to be done
    #[arg(long, value_name = "TEXT")]
    left: Vec<String>,
    /// The work that you were on
    #[arg(long, value_name = "ID", hide_short_help = true)]
    work: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Left {
    id: String,
    state: &'static str,
    #[serde(flatten)]
    parting: Parting,
    #[serde(flatten)]
    by: By,
}

impl Leave {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let checked = |name, text: &String| secrets::checked(cx.input, name, text, MAX_NOTE_BYTES);
        let parting = Parting {
            text: checked("handoff", &self.text)?,
            reason: self.reason.as_ref().map(|reason| checked("reason", reason)).transpose()?,
            left: few("left", &self.left)?.iter().map(|task| checked("task", task)).collect::<Result<_>>()?,
            work: self.work.as_ref().map(|id| work::read(cx.ledger, id)).transpose()?.map(|work| work.id),
            commit: cx.tree.head().cloned(),
        };
        if prose(&parting).len() > MAX_NOTE_BYTES {
            let cause = format!("the handoff is longer than {MAX_NOTE_BYTES} bytes in all");
            return Err(Error::new(Code::InputTooLong, cause, "keep the part that matters"));
        }

        let id = new_id('h');
        let event = Event { record: id.clone(), change: Change::Handoff(parting.clone()) };
        let leave = |_: &View<'_>, _: &Stamp| Ok(Decision { record: id.clone(), events: vec![event.clone()] });
        cx.write(&(self, &parting.text), leave, |record, _| match record {
            Some(Record::Handoff(handoff)) => reply(cx.sheet, &handoff),
            other => Err(missing(other, &id)),
        })
    }
}

pub(super) fn reply(sheet: &Sheet, handoff: &Handoff) -> Result<Reply> {
    if let Some(work) = &handoff.parting.work {
        sheet.suggest(status_of(RecordKind::Work, work));
    }
    sheet.reply(&Left::from(handoff))
}

fn prose(Parting { text, reason, left, .. }: &Parting) -> String {
    let mut lines = vec![text.clone()];
    if let Some(reason) = reason {
        lines.push(format!("why: {reason}"));
    }
    lines.extend(left.iter().map(|task| format!("left: {task}")));
    lines.join("\n")
}

impl From<&Handoff> for Left {
    fn from(Handoff { id, parting, by }: &Handoff) -> Left {
        Left { id: id.clone(), state: "recorded", parting: parting.clone(), by: by.into() }
    }
}

impl Left {
    /// If it is too long to be shown whole, its start stands for it.
    pub(super) fn shortened(mut self, sheet: &Sheet) -> Left {
        let whole = prose(&self.parting);
        let short = sheet.shortened(&whole);
        if short != whole {
            self.parting = Parting { text: short, reason: None, left: Vec::new(), ..self.parting };
        }
        self
    }
}

impl Answer for Left {
    fn write(&self, out: &mut Text) {
        let work = self.parting.work.as_ref().map(|id| format!(", on work {id}")).unwrap_or_default();
        let commit = self.parting.commit.as_ref().map(|id| format!(", at commit {id:.10}")).unwrap_or_default();
        out.heading(format_args!("handoff {} by {}{work}{commit}:", self.id, self.by));
        out.quote(&prose(&self.parting));
    }
}
