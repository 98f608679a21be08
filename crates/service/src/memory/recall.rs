//! `memory recall`: notes by their words, or by the code that they are about.

use lodemap_analysis::count;
use lodemap_answer::notes::{shortened, step, suggest_upkeep, write_notes};
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_ledger::Key;
use lodemap_ledger::memory::terms;
use lodemap_records::Near;
use lodemap_records::notes::recall::{IN_FULL, ranked};
use lodemap_records::notes::shelf::Order;
use lodemap_records::notes::{Served, Stock, dates};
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

impl Recall {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, ledger, .. } = *cx;
        let query = cx.input.optional_text("query", self.query.as_ref())?;
        let checkout = cx.checkout()?;
        let near = Near::of_targets(&checkout, &cx.stored_targets(few("about", &self.about)?)?)?;
        let order = Order {
            valid_at: dates::optional(&self.valid_at)?,
            known_at: dates::optional(&self.known_at)?,
            ..Order::default()
        };

        let wants_all = query.is_none() && self.about.is_empty();
        let keys = if wants_all { vec![Key::Note] } else { near.keys() };
        let words = terms(&query.unwrap_or_default());
        let shelf = order.fetch(ledger, |view, audiences| IN_FULL.pick(view, audiences, &keys, &words))?;
        let notes = ranked(&checkout, &shelf, |note| if wants_all { 1.0 } else { note.closeness(&near) });

        suggest(sheet, &notes);
        let notes = sheet.page("notes", notes, SHOWN, |note| Ok(shortened(sheet, note)))?;
        sheet.reply(&Recalled { notes, stock: Stock::read(ledger)? })
    }
}

fn suggest(sheet: &Sheet, notes: &[Served]) {
    match notes.iter().take(SHOWN).find(|note| note.is_stale()) {
        Some(stale) => suggest_upkeep(sheet, &stale.id),
        None if notes.is_empty() => sheet.suggest(step("remember").arg("text", "TEXT").option("about", "TARGET")),
        None => sheet.suggest_obvious(step("feedback").arg("id", "ID").arg("rating", "helpful").why("or misleading")),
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
