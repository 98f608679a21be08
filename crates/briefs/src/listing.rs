//! The list of work. Effects that may have happened head it.

use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window, status_of};
use lodemap_ledger::{RecordKind, Role};
use lodemap_records::Access;
use lodemap_records::work::effects::{EffectSummary, unsettled};
use lodemap_records::work::queue::{Queued, queue};
use serde::Serialize;

use crate::{SHOWN, enter_step};

const EFFECTS: usize = 10;

#[derive(Serialize)]
struct AllWork {
    effects: Page<EffectSummary>,
    kind: RecordKind,
    open: usize,
    /// How many a person has yet to accept or reject.
    waiting: usize,
    records: Page<Queued>,
}

pub fn list(sheet: &Sheet, ledger: &Access<'_>, reader: Role) -> Result<Reply> {
    let (all, effects) = ledger.read(|view| Ok((queue(view, reader)?, unsettled(view)?)))?;
    match all.first() {
        Some(first) => sheet.suggest_obvious(status_of(RecordKind::Work, &first.work.id)),
        None => sheet.suggest(enter_step()),
    }
    sheet.reply(&AllWork {
        effects: sheet.page("effects", effects, EFFECTS, Ok)?,
        kind: RecordKind::Work,
        open: all.iter().filter(|queued| queued.is_open).count(),
        waiting: all.iter().filter(|queued| queued.waits).count(),
        records: sheet.page("records", all, SHOWN, Ok)?,
    })
}

impl Answer for AllWork {
    fn write(&self, out: &mut Text) {
        for effect in self.effects.iter() {
            out.line(effect);
        }
        let waiting =
            if self.waiting > 0 { format!("; {} for a person to decide", self.waiting) } else { String::new() };
        out.heading(format_args!("work: {} open of {}{waiting}", self.open, self.records.total()));
        for record in self.records.iter() {
            out.line(record);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.effects.window, &self.records.window]
    }
}
