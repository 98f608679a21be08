//! The ledger's part of the boot pack. Nothing in it depends on when it is asked for.

use lodemap_analysis::count;
use lodemap_answer::notes::{shortened, write_note};
use lodemap_answer::{Answer, Result, Text};
use lodemap_ledger::memory::Decision;
use lodemap_ledger::{Audience, Key, Record, RecordKind};
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::ranked;
use lodemap_records::notes::shelf::{Order, under};
use lodemap_records::work::effects::{EffectSummary, unsettled};
use lodemap_store::View;
use serde::Serialize;

use super::handoff::Left;
use crate::Context;

/// How many of the notes of greatest merit are weighed for the top ones.
const WEIGHED: usize = 24;
const EFFECTS: usize = 5;

#[derive(Serialize)]
pub(crate) struct Boot {
    /// The first of those that may or may not have happened.
    effects: Vec<EffectSummary>,
    charter: Option<Served>,
    handoff: Option<Left>,
    /// How many notes wait for a person.
    review_queue: usize,
}

impl Boot {
    /// With the top notes, the best first.
    pub(crate) fn read(cx: &Context) -> Result<(Boot, Vec<Served>)> {
        let pick = |view: &View<'_>, audiences: &[Audience]| {
            let mut picked = under(view, &Key::Note, audiences, WEIGHED)?;
            picked.extend(under(view, &Key::Charter, audiences, usize::MAX)?);
            Ok(picked)
        };
        let shelf = Order { is_optional: true, ..Order::default() }.fetch(cx.ledger, pick)?;
        let mut notes = ranked(&cx.checkout()?, &shelf, |_| 1.0);
        let charter = shelf.current().filter_map(|note| Some((note.decided(Decision::Charter)?, &note.id))).max();
        let charter = charter.and_then(|(_, id)| notes.iter().position(|note| note.id == *id));
        let charter = charter.map(|place| shortened(cx.sheet, notes.remove(place)));
        let (last, review_queue) = cx.ledger.glance(|view| {
            let last = view.list(RecordKind::Handoff, 1)?.pop().map(|last| view.record(&last.id)).transpose()?;
            Ok((last.flatten(), view.count_open(RecordKind::Note)?))
        });
        cx.ledger.point_to_kin();
        let handoff =
            if let Some(Record::Handoff(it)) = last { Some(Left::from(&*it).shortened(cx.sheet)) } else { None };
        let mut effects = cx.ledger.glance(unsettled);
        effects.retain(EffectSummary::is_unknown);
        if effects.len() > EFFECTS {
            cx.gaps.add(format!(
                "{} more effects are unknown; `work status` lists them",
                effects.split_off(EFFECTS).len()
            ));
        }
        Ok((Boot { effects, charter, handoff, review_queue }, notes))
    }

    pub(crate) fn write(&self, out: &mut Text) {
        self.effects.iter().for_each(|effect| out.line(effect));
        if let Some(charter) = &self.charter {
            out.heading("charter, which a person promoted:");
            write_note(out, charter);
        }
        self.handoff.iter().for_each(|handoff| handoff.write(out));
        if self.review_queue > 0 {
            out.heading(format_args!("waiting for a person's review: {}", count(self.review_queue, "note")));
        }
    }
}
