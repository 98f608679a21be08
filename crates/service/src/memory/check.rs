//! `memory check`: the notes that need upkeep.

use lodemap_analysis::count;
use lodemap_answer::notes::{shortened, step, suggest_upkeep, write_notes};
use lodemap_answer::{Answer, Page, Reply, Result, Step, Text, Window};
use lodemap_ledger::Key;
use lodemap_ledger::memory::Terms;
use lodemap_records::notes::duplicates::{groups, merged};
use lodemap_records::notes::shelf::{Order, under};
use lodemap_records::notes::{Judge, Served};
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
        let checkout = cx.checkout()?;
        let shelf =
            Order::default().fetch(cx.ledger, |view, audiences| under(view, &Key::Note, audiences, usize::MAX))?;
        let (judge, mut notes) = (Judge::new(&checkout, &shelf), shelf.current().collect::<Vec<_>>());
        notes.sort_by_key(|note| note.author.time);
        let stale: Vec<_> = notes.iter().map(|note| judge.serve(note)).filter(Served::is_stale).collect();
        let merges: Vec<_> = groups(&notes).iter().map(|group| (new_id('n'), merged(&shelf, group))).collect();
        stale.first().into_iter().for_each(|note| suggest_upkeep(cx.sheet, &note.id));
        if !self.propose && !merges.is_empty() {
            cx.sheet.suggest(Step::again().flag("propose").why("stages the merges"));
        }
        let group = |(id, terms): &(String, Terms)| {
            let proposed = self.propose.then(|| id.clone());
            Ok(Group { ids: terms.supersedes.clone(), text: headline(&terms.text), proposed })
        };
        let reply = cx.sheet.reply(&Checked {
            checked: notes.len(),
            stale: cx
                .sheet
                .page_of(step("check"), "stale notes", stale, SHOWN, |note| Ok(shortened(cx.sheet, note)))?,
            duplicates: cx.sheet.page_of(
                step("check"),
                "groups of duplicates",
                merges.iter().collect(),
                SHOWN,
                group,
            )?,
        })?;
        if self.propose {
            stage(cx, &merges)?;
        }
        Ok(reply)
    }
}

impl Answer for Checked {
    fn write(&self, out: &mut Text) {
        let (notes, groups) = (count(self.checked, "note"), count(self.duplicates.total(), "group"));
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
