//! `work stats`: what verified work costs, and how often a result is sent back.

use std::collections::BTreeMap;

use lodemap_analysis::count;
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_ledger::work::Effort;
use lodemap_records::Access;
use lodemap_records::work::efforts::{Totals, submissions};
use serde::Serialize;

const SHOWN: usize = 20;

#[derive(Serialize)]
struct Stats {
    all: Row,
    by_model: Page<Row>,
    by_actor: Page<Row>,
}

#[derive(Serialize)]
struct Row {
    /// Null for results that name no model, and for the sum.
    name: Option<String>,
    #[serde(flatten)]
    totals: Totals,
}

pub(super) fn reply(sheet: &Sheet, ledger: &Access<'_>) -> Result<Reply> {
    let submissions = ledger.read(submissions)?;
    let rows = |what, name_of: fn(&Effort) -> Option<&String>| {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for submission in &submissions {
            groups.entry(name_of(&submission.effort)).or_default().push(submission);
        }
        sheet.page(what, groups.into_iter().collect(), SHOWN, |(name, group)| {
            Ok(Row { name: name.cloned(), totals: Totals::of(&group) })
        })
    };
    sheet.reply(&Stats {
        all: Row { name: None, totals: Totals::of(&Vec::from_iter(&submissions)) },
        by_model: rows("models", |effort| effort.receipt.model.as_ref())?,
        by_actor: rows("actors", |effort| Some(&effort.actor))?,
    })
}

impl Row {
    fn line(&self, unnamed: &str) -> String {
        let Totals { results, rework_rate, work, verified, tokens, seconds, cost, cost_per_verified } = self.totals;
        let name = self.name.as_deref().unwrap_or(unnamed);
        let results = count(results, "result");
        let reworked = rework_rate * 100.0;
        let each = cost_per_verified.map(|cost| format!(", {cost} for each verified")).unwrap_or_default();
        format!(
            "{name}: {verified} of {work} verified; {results}, {reworked:.0}% reworked; {tokens} tokens, {seconds} s, cost {cost}{each}"
        )
    }
}

impl Answer for Stats {
    fn write(&self, out: &mut Text) {
        out.line(self.all.line("all claimed or debriefed work"));
        for (title, rows) in [("by model", &self.by_model), ("by actor", &self.by_actor)] {
            out.section(title, &rows.iter().map(|row| row.line("not reported")).collect::<Vec<_>>());
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.by_model.window, &self.by_actor.window]
    }
}
