//! `memory check`: the notes that need upkeep.

use lodemap_analysis::count;
use lodemap_answer::notes::{shortened, step, suggest_upkeep, write_notes};
use lodemap_answer::{Answer, Page, Reply, Result, Step, Text, Window};
use lodemap_records::notes::duplicates::{groups, merged};
use lodemap_records::notes::shelf::Shelf;
use lodemap_records::notes::{Judge, NewNote, Served};
use lodemap_records::{headline, new_id};
use serde::Serialize;

use super::stage;
use crate::Context;

const SHOWN: usize = 20;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Check {
    /// Stage one note in place of each group of duplicates
    #[arg(long, hide_short_help = true)]
    propose: bool,
}

#[derive(Serialize)]
struct Checked {
    checked: usize,
    stale: Page<Served>,
    duplicates: Page<Group>,
}

#[derive(Serialize)]
struct Group {
    ids: Vec<String>,
    text: String,
    /// The note that was staged in their place.
    proposed: Option<String>,
}

impl Check {
    pub(super) fn run(&self, cx: &Context) -> Result<Reply> {
        let Context { sheet, ledger, .. } = *cx;
        let checkout = cx.checkout()?;
        let shelf = Shelf::served(ledger)?;
        let mut notes: Vec<_> = shelf.current().collect();
        notes.sort_by_key(|note| note.author.time);

        let judge = Judge::new(&checkout, &shelf);
        let stale: Vec<_> = notes.iter().map(|note| judge.serve(note)).filter(Served::is_stale).collect();
        let merges: Vec<_> =
            groups(&notes).iter().map(|group| NewNote { id: new_id('n'), terms: merged(&shelf, group) }).collect();
        if let Some(first) = stale.first() {
            suggest_upkeep(sheet, &first.id);
        }
        if !self.propose && !merges.is_empty() {
            sheet.suggest(Step::again().flag("propose").why("stages the merges"));
        }

        let group = |NewNote { id, terms }: &NewNote| {
            let proposed = self.propose.then(|| id.clone());
            Ok(Group { ids: terms.supersedes.clone(), text: headline(&terms.text), proposed })
        };
        let stale = sheet.page_of(step("check"), "stale notes", stale, SHOWN, |note| Ok(shortened(sheet, note)))?;
        let duplicates = sheet.page_of(step("check"), "groups of duplicates", merges.iter().collect(), SHOWN, group)?;
        let reply = sheet.reply(&Checked { checked: notes.len(), stale, duplicates })?;
        if self.propose {
            stage(ledger, &merges)?;
        }
        Ok(reply)
    }
}

impl Answer for Checked {
    fn write(&self, out: &mut Text) {
        let notes = count(self.checked, "note");
        let groups = count(self.duplicates.total(), "group");
        out.line(format_args!("{notes}: {} stale, {groups} of duplicates", self.stale.total()));
        write_notes(out, "stale", &self.stale);
        let line = |Group { ids, text, proposed }: &Group| {
            let proposed = proposed.as_ref().map(|id| format!(", merged as {id}")).unwrap_or_default();
            format!("{}{proposed}: {text:?}", ids.join(" "))
        };
        out.section("duplicates", &self.duplicates.iter().map(line).collect::<Vec<_>>());
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.stale.window, &self.duplicates.window]
    }
}
