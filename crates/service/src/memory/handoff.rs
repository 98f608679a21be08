//! `memory handoff`: where an agent stopped, why, and what it left.

use lodemap_answer::handoff::Left;
use lodemap_answer::{Code, Error, Reply, Result, Sheet, status_of};
use lodemap_ledger::memory::{Handoff, Parting};
use lodemap_ledger::{Change, Event, Record, RecordKind, Stamp, Time};
use lodemap_records::new_id;
use lodemap_store::{Decision, View};

use super::missing;
use crate::input::secrets::MAX_NOTE_BYTES;
use crate::input::{few, secrets};
use crate::{Context, work};

/// How long work stays at hand after a write to it, and how much open work is looked at.
const AT_HAND: Time = 12 * 60 * 60 * 1000;
const COMPARED: usize = 100;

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
    /// The work that you were on [default: the open work that you last wrote to]
    #[arg(long, value_name = "ID", hide_short_help = true)]
    work: Option<String>,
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
        if parting.prose().len() > MAX_NOTE_BYTES {
            let cause = format!("the handoff is longer than {MAX_NOTE_BYTES} bytes in all");
            return Err(Error::new(Code::InputTooLong, cause, "keep the part that matters"));
        }

        let id = new_id('h');
        let leave = |view: &View<'_>, by: &Stamp| {
            let work = if parting.work.is_some() { parting.work.clone() } else { at_hand(view, by)? };
            let event = Event { record: id.clone(), change: Change::Handoff(Parting { work, ..parting.clone() }) };
            Ok(Decision { record: id.clone(), events: vec![event] })
        };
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
    sheet.reply(&Left::whole(handoff))
}

/// The open work to which an actor wrote last, unless that was on an earlier day's job.
fn at_hand(view: &View<'_>, by: &Stamp) -> Result<Option<String>> {
    let is_at_hand = |updated: &Stamp| updated.actor == by.actor && by.time.saturating_sub(updated.time) < AT_HAND;
    Ok(view
        .list_open(RecordKind::Work, COMPARED)?
        .into_iter()
        .find(|work| is_at_hand(&work.updated))
        .map(|work| work.id))
}
