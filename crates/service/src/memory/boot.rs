//! The ledger's part of the boot pack. Nothing in it depends on when it is asked for.

use lodemap_analysis::count;
use lodemap_answer::handoff::Left;
use lodemap_answer::notes::{shortened, write_note};
use lodemap_answer::{Answer, Channel, Result, Sheet, Step, Text};
use lodemap_graph::CodeGraph;
use lodemap_ledger::memory::Decision;
use lodemap_ledger::{Audience, Key, RecordKind};
use lodemap_records::contracts::governing::Governing;
use lodemap_records::notes::Served;
use lodemap_records::notes::recall::ranked;
use lodemap_records::notes::shelf::{Order, Shelf, under};
use lodemap_records::work::effects::{EffectSummary, unsettled};
use lodemap_records::work::handoffs;
use lodemap_records::{Access, Checkout};
use lodemap_store::View;
use serde::Serialize;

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
    /// Only in a workspace without records.
    #[serde(skip_serializing_if = "Option::is_none")]
    discovered: Option<Discovered>,
}

/// The documents that work could be bound to, and the command that does so for the foremost.
#[derive(Serialize)]
struct Discovered {
    #[serde(flatten)]
    documents: Governing,
    bind: String,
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

        let (handoff, review_queue, has_records) =
            ledger.glance(|view| Ok((handoffs::latest(view)?, view.count_open(RecordKind::Note)?, view.head.seq > 0)));
        ledger.point_to_kin();
        let handoff = handoff.map(|handoff| Left::shortened(sheet, &handoff));
        let discovered =
            if has_records || ledger.has_failed() { None } else { Discovered::of(sheet, checkout.graph()?) };

        let mut effects = ledger.glance(unsettled);
        effects.retain(EffectSummary::is_unknown);
        if effects.len() > EFFECTS {
            let more = effects.split_off(EFFECTS).len();
            sheet.gaps.add(format!("{more} more effects are unknown; `work status` lists them"));
        }
        Ok((Boot { effects, charter, handoff, review_queue, discovered }, notes))
    }

    pub(crate) fn write_discovered(&self, out: &mut Text) {
        let Some(Discovered { documents, bind }) = &self.discovered else { return };
        out.blank();
        documents.to_string().lines().for_each(|line| out.line(line));
        out.line(format_args!("a person can bind work to any of these: {bind}"));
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

impl Discovered {
    fn of(sheet: &Sheet, graph: &CodeGraph) -> Option<Discovered> {
        let documents = Governing::of(graph);
        let promote = Step::new("contract").arg("op", "promote").arg("file", documents.foremost()?);
        // It is a person's command, and so is spelt for a shell whoever asks.
        Some(Discovered { bind: promote.within(&sheet.form.named_roots).spell(Channel::Cli), documents })
    }
}
