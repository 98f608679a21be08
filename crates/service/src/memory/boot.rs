//! The ledger's part of the boot pack. Nothing in it depends on when it is asked for.

use lodemap_analysis::count;
use lodemap_answer::notes::{shortened, write_note};
use lodemap_answer::{Answer, Result, Sheet, Text};
use lodemap_ledger::memory::Decision;
use lodemap_ledger::{Audience, Key, Record, RecordKind};
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::ranked;
use lodemap_records::notes::shelf::{Order, Shelf, under};
use lodemap_records::work::effects::{EffectSummary, unsettled};
use lodemap_records::{Access, Checkout};
use lodemap_store::{Error, View};
use serde::Serialize;

use super::handoff::Left;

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
    pub(crate) fn read(sheet: &Sheet, ledger: &Access<'_>, checkout: &Checkout<'_>) -> Result<(Boot, Vec<Served>)> {
        let pick = |view: &View<'_>, audiences: &[Audience]| {
            let mut picked = under(view, &Key::Note, audiences, WEIGHED)?;
            picked.extend(under(view, &Key::Charter, audiences, usize::MAX)?);
            Ok(picked)
        };
        let shelf = Order { is_optional: true, ..Order::default() }.fetch(ledger, pick)?;
        let mut notes = ranked(checkout, &shelf, |_| 1.0);
        let charter = take_charter(&shelf, &mut notes).map(|charter| shortened(sheet, charter));

        let (handoff, review_queue) =
            ledger.glance(|view| Ok((last_handoff(view)?, view.count_open(RecordKind::Note)?)));
        ledger.point_to_kin();
        let handoff = handoff.map(|handoff| handoff.shortened(sheet));

        let mut effects = ledger.glance(unsettled);
        effects.retain(EffectSummary::is_unknown);
        if effects.len() > EFFECTS {
            let more = effects.split_off(EFFECTS).len();
            sheet.gaps.add(format!("{more} more effects are unknown; `work status` lists them"));
        }
        Ok((Boot { effects, charter, handoff, review_queue }, notes))
    }

    pub(crate) fn write(&self, out: &mut Text) {
        for effect in &self.effects {
            out.line(effect);
        }
        if let Some(charter) = &self.charter {
            out.heading("charter, which a person promoted:");
            write_note(out, charter);
        }
        if let Some(handoff) = &self.handoff {
            handoff.write(out);
        }
        if self.review_queue > 0 {
            out.heading(format_args!("waiting for a person's review: {}", count(self.review_queue, "note")));
        }
    }
}

/// Removes from `notes` the one that was last promoted as the charter.
fn take_charter(shelf: &Shelf, notes: &mut Vec<Served>) -> Option<Served> {
    let charters = shelf.current().filter_map(|note| Some((note.decided(Decision::Charter)?, &note.id)));
    let (_, latest) = charters.max()?;
    let place = notes.iter().position(|note| note.id == *latest)?;
    Some(notes.remove(place))
}

fn last_handoff(view: &View<'_>) -> Result<Option<Left>, Error> {
    let Some(last) = view.list(RecordKind::Handoff, 1)?.pop() else { return Ok(None) };
    let Some(Record::Handoff(handoff)) = view.record(&last.id)? else { return Ok(None) };
    Ok(Some(Left::from(&*handoff)))
}
