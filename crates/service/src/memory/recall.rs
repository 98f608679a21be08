//! `memory recall`, and the notes that other answers bring unasked.

use lodemap_analysis::count;
use lodemap_answer::notes::{shortened, step, suggest_upkeep, write_notes};
use lodemap_answer::{Answer, Page, Reply, Result, Text, Window};
use lodemap_ledger::memory::terms;
use lodemap_ledger::{Audience, Key};
use lodemap_records::notes::recall::{IN_FULL, ranked};
use lodemap_records::notes::shelf::Order;
use lodemap_records::notes::{Served, dates};
use lodemap_records::{Log, Near};
use serde::Serialize;

use crate::Context;
use crate::input::few;

const SHOWN: usize = 10;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Recall {
    /// Words to look for
    query: Option<String>,
    /// The code concerned: symbols, files or folders
    #[arg(long, value_name = "TARGET", num_args = 1..)]
    about: Vec<String>,
    /// What was true then [default: now]
    #[arg(long, value_name = "DATE", hide_short_help = true)]
    valid_at: Option<String>,
    /// Only by what had been recorded then
    #[arg(long, value_name = "DATE", hide_short_help = true)]
    known_at: Option<String>,
}

#[derive(Serialize)]
struct Recalled {
    notes: Page<Served>,
    #[serde(flatten)]
    stock: Stock,
}

#[derive(Default, Serialize)]
struct Stock {
    /// How many notes this reader is served, whatever they are about.
    total: usize,
    /// How many wait for a review before it is: those of other owners, and the untrusted.
    withheld: usize,
}

impl Recall {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let (query, checkout) = (cx.input.optional_text("query", self.query.as_ref())?, cx.checkout()?);
        let near = Near::of_targets(&checkout, &cx.stored_targets(few("about", &self.about)?)?)?;
        let is_open = query.is_none() && self.about.is_empty();
        let (keys, words) = (if is_open { vec![Key::Note] } else { near.keys() }, terms(&query.unwrap_or_default()));
        let (valid_at, known_at) = (dates::optional(&self.valid_at)?, dates::optional(&self.known_at)?);
        let order = Order { valid_at, known_at, ..Order::default() };
        let shelf = order.fetch(cx.ledger, |view, audiences| IN_FULL.pick(view, audiences, &keys, &words))?;
        let notes = ranked(&checkout, &shelf, |note| if is_open { 1.0 } else { note.closeness(&near) });
        match notes.iter().take(SHOWN).find(|note| note.is_stale()) {
            Some(stale) => suggest_upkeep(cx.sheet, &stale.id),
            None if notes.is_empty() => {
                cx.sheet.suggest(step("remember").arg("text", "TEXT").option("about", "TARGET"))
            }
            None => cx.sheet.suggest(step("feedback").arg("id", "ID").arg("rating", "helpful").why("or misleading")),
        }
        cx.sheet.reply(&Recalled {
            notes: cx.sheet.page("notes", notes, SHOWN, |it| Ok(shortened(cx.sheet, it)))?,
            stock: Stock::read(cx)?,
        })
    }
}

impl Stock {
    fn read(cx: &Context) -> Result<Stock> {
        let served = Audience::of(&cx.ledger.owner()?);
        let shared = cx.ledger.read_log(Log::Shared, |view| view.holders(&Key::Note, &served, usize::MAX))?;
        Ok(cx.ledger.read(|view| {
            let count = |audiences: &[Audience]| view.holders(&Key::Note, audiences, usize::MAX).map(|ids| ids.len());
            let (own, rejected) = (count(&served)?, count(&[Audience::Nobody])?);
            let mut stock = Stock { total: own, withheld: view.all_holders(&Key::Note)?.len() - own - rejected };
            for id in &shared {
                stock.total += usize::from(view.record(id)?.is_none());
            }
            Ok(stock)
        })?)
    }
}

impl Answer for Recalled {
    fn write(&self, out: &mut Text) {
        if self.notes.total() == 0 {
            out.line(format_args!("no note matches, of {}", count(self.stock.total, "note")));
        }
        write_notes(out, "notes", &self.notes);
        if self.stock.withheld > 0 {
            out.heading(format_args!("withheld until a person's review: {}", self.stock.withheld));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.notes.window]
    }
}
