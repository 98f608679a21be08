//! `memory remember`: a new note, and those that it may repeat or contradict.

use lodemap_answer::notes::{label, shortened, step, write_notes};
use lodemap_answer::{Answer, Page, Reply, Rest, Result, Sheet, Text, Window};
use lodemap_ledger::memory::{Change, Kind, Note, Stakes, Terms, terms};
use lodemap_ledger::{Audience, Event, Key, Stamp};
use lodemap_records::notes::duplicates::Similar;
use lodemap_records::notes::grounds::{about, admitted, inherited};
use lodemap_records::notes::recall::CLOSELY;
use lodemap_records::notes::shelf::{Order, Shelf};
use lodemap_records::notes::{Judge, Served, dates};
use lodemap_records::{Access, Checkout, new_id};
use lodemap_store::{Decision, View};
use serde::Serialize;

use super::{as_note, ids};
use crate::Context;
use crate::choice::one_of;
use crate::input::secrets::MAX_NOTE_BYTES;
use crate::input::{few, secrets};

pub(super) const MAX_SOURCE_BYTES: usize = 500;
const SHOWN: usize = 5;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Remember {
    /// What the next agent should know
    text: String,
    /// The code concerned: symbols, files or folders
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    about: Vec<String>,
    /// The kind of note
    #[arg(long, default_value = "fact", ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Kind,
    /// How much it matters
    #[arg(long, default_value = "normal", ignore_case = true, hide_short_help = true)]
    #[arg(value_parser = one_of::<Stakes>(Stakes::WORDS))]
    stakes: Stakes,
    /// Where you learnt it
    #[arg(long, value_name = "TEXT", hide_short_help = true)]
    source: Option<String>,
    /// It comes from a web page, an issue or other outside text
    #[arg(long)]
    untrusted: bool,
    /// A note that it replaces
    #[arg(long, value_name = "ID")]
    supersedes: Vec<String>,
    /// A note that it disputes
    #[arg(long, value_name = "ID", hide_short_help = true)]
    contradicts: Vec<String>,
    /// A note or a piece of evidence that it rests on
    #[arg(long, value_name = "ID", hide_short_help = true)]
    depends_on: Vec<String>,
    /// Since when it has been true [default: now]
    #[arg(long, value_name = "DATE", hide_short_help = true)]
    valid_from: Option<String>,
    /// When it stops being true
    #[arg(long, value_name = "DATE", hide_short_help = true)]
    valid_until: Option<String>,
}

#[derive(Serialize)]
struct Remembered {
    #[serde(flatten)]
    note: Served,
    duplicates: Page<Served>,
    /// The other notes on the same code.
    contradictions: Page<Served>,
}

impl Remember {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let checkout = cx.checkout()?;
        let checked_source = |source: &String| secrets::checked(cx.input, "source", source, MAX_SOURCE_BYTES);
        let given = Terms {
            text: secrets::checked(cx.input, "note", &self.text, MAX_NOTE_BYTES)?,
            kind: self.kind,
            stakes: self.stakes,
            source: self.source.as_ref().map(checked_source).transpose()?,
            untrusted: self.untrusted,
            about: about(&checkout, &cx.targets(few("about", &self.about)?)?),
            valid_from: dates::optional(&self.valid_from)?,
            valid_until: dates::optional(&self.valid_until)?,
            supersedes: ids("supersedes", &self.supersedes)?,
            contradicts: ids("contradicts", &self.contradicts)?,
            depends_on: ids("depends_on", &self.depends_on)?,
        };
        dates::check_period(&given)?;

        let id = new_id('n');
        let remember = |view: &View<'_>, by: &Stamp| {
            let shelf = Shelf::within(view, by.owner(), by.time, given.relatives().cloned().collect())?;
            let mut terms = admitted(&shelf, &id, given.clone())?;
            if terms.about.is_empty() {
                terms.about = inherited(&checkout, &shelf, &terms.supersedes);
            }
            Ok(Decision { record: id.clone(), events: vec![Event::of_note(&id, Change::Remembered(terms))] })
        };
        cx.write(&(self, &given.text), remember, |record, _| {
            reply(cx.sheet, cx.ledger, &checkout, as_note(record, &id)?)
        })
    }
}

fn reply(sheet: &Sheet, ledger: &Access<'_>, checkout: &Checkout<'_>, note: Note) -> Result<Reply> {
    let words = terms(&note.terms.text);
    let keys: Vec<_> = note.about().targets().cloned().map(Key::Target).collect();
    let pick = |view: &View<'_>, audiences: &[Audience]| CLOSELY.pick(view, audiences, &keys, &words);
    let shelf = Order { written: Some(note.clone()), ..Order::default() }.fetch(ledger, pick)?;
    let Similar { duplicates, related } = Similar::to(&note, &shelf);

    if !duplicates.is_empty() {
        sheet.suggest(step("check").flag("propose").why("merges duplicates"));
    } else if let Some(other) = related.first() {
        let both = step("remember").arg("text", "TEXT").option("supersedes", &other.id).option("supersedes", &note.id);
        sheet.suggest(both.why("if they disagree"));
    }

    let judge = Judge::new(checkout, &shelf);
    let serve = |note: &Note| shortened(sheet, judge.serve(note));
    let page = |what, notes: Vec<&Note>| {
        sheet.preview(what, notes, SHOWN, Rest::Among(step("recall")), |note| Ok(serve(note)))
    };
    sheet.reply(&Remembered {
        note: serve(&note),
        duplicates: page("duplicates", duplicates)?,
        contradictions: page("notes on the same code", related)?,
    })
}

impl Answer for Remembered {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("staged {} {}: {}", self.note.kind, self.note.id, label(&self.note)));
        if self.note.untrusted {
            out.line("it is served to nobody until a person has reviewed it");
        }
        write_notes(out, "it repeats", &self.duplicates);
        write_notes(out, "it may contradict", &self.contradictions);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.duplicates.window, &self.contradictions.window]
    }
}
