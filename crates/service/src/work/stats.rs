//! Receipts, and `work stats`: what verified work costs, and how often a result is sent back.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_analysis::count;
use lodemap_answer::{Answer, Code, Error, Page, Reply, Result, Text, Window};
use lodemap_ledger::work::Effort;
use lodemap_ledger::{Record, RecordKind, work};
use lodemap_records::settings::MAX_NAME_BYTES;
use serde::Serialize;

use crate::Context;
use crate::input::checked;

const MILLION: f64 = 1e6;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Receipt {
    /// The model that did it, as the host reports it
    #[arg(long, value_name = "NAME", hide_short_help = true)]
    model: Option<String>,
    /// The tokens that it took
    #[arg(long, value_name = "N", hide_short_help = true)]
    tokens: Option<u32>,
    /// What it cost, in the one currency of the workspace
    #[arg(long, value_name = "AMOUNT", hide_short_help = true)]
    cost: Option<f64>,
    /// The time that it took
    #[arg(long, value_name = "N", hide_short_help = true)]
    seconds: Option<u32>,
}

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
    /// Claims and debriefs.
    results: usize,
    /// The share of them after which a verifier failed the work, or a person rejected it.
    rework_rate: f64,
    work: usize,
    verified: usize,
    tokens: u64,
    seconds: u64,
    cost: f64,
    /// All that was spent, on failures too, over the verified work that has a cost. Null if there is none.
    cost_per_verified: Option<f64>,
}

/// A result, with its work and whether that is verified.
type Entry = (Effort, String, bool);

impl Receipt {
    pub(super) fn checked(&self) -> Result<Option<work::Receipt>> {
        if self.cost.is_some_and(|cost| !(0.0..=MILLION).contains(&cost)) {
            return Err(Error::new(Code::InvalidArgument, "the cost is not from 0 to a million", "give it as 0.42"));
        }
        let model = self.model.as_ref().map(|model| checked("model", model, MAX_NAME_BYTES)).transpose()?;
        let micro_cost = self.cost.map(|cost| (cost * MILLION).round() as i64);
        let receipt = work::Receipt {
            model: model.map(str::to_lowercase),
            tokens: self.tokens,
            micro_cost,
            seconds: self.seconds,
        };
        Ok(Some(receipt).filter(|receipt| *receipt != work::Receipt::default()))
    }
}

pub(super) fn reply(cx: &Context) -> Result<Reply> {
    let entries = cx.ledger.read(|view| {
        let mut entries = Vec::<Entry>::new();
        for summary in view.list(RecordKind::Work, usize::MAX)? {
            if let Some(Record::Work(work)) = view.record(&summary.id)? {
                entries.extend(work.efforts.iter().map(|effort| (effort.clone(), work.id.clone(), work.is_verified())));
            }
        }
        Ok(entries)
    })?;
    let rows = |what, name: fn(&Effort) -> Option<&String>| {
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        entries.iter().for_each(|entry| groups.entry(name(&entry.0)).or_default().push(entry));
        cx.sheet.page(what, groups.into_iter().collect(), 20, |(name, entries)| Ok(Row::new(name.cloned(), &entries)))
    };
    cx.sheet.reply(&Stats {
        all: Row::new(None, &entries.iter().collect::<Vec<_>>()),
        by_model: rows("models", |effort| effort.receipt.model.as_ref())?,
        by_actor: rows("actors", |effort| Some(&effort.actor))?,
    })
}

impl Row {
    fn new(name: Option<String>, entries: &[&Entry]) -> Row {
        let works = |counts: fn(&Entry) -> bool| {
            entries.iter().filter(|it| counts(it)).map(|it| &it.1).collect::<BTreeSet<_>>().len()
        };
        let receipts = || entries.iter().map(|(effort, ..)| &effort.receipt);
        let micro_cost = receipts().filter_map(|receipt| receipt.micro_cost).fold(0, i64::saturating_add) as f64;
        let priced = works(|(effort, _, is_verified)| *is_verified && effort.receipt.micro_cost.is_some());
        let reworked = entries.iter().filter(|(effort, ..)| effort.reworked).count();
        Row {
            name,
            results: entries.len(),
            rework_rate: (1000.0 * reworked as f64 / entries.len().max(1) as f64).round() / 1000.0,
            work: works(|_| true),
            verified: works(|&(_, _, is_verified)| is_verified),
            tokens: receipts().filter_map(|receipt| receipt.tokens).map(u64::from).sum(),
            seconds: receipts().filter_map(|receipt| receipt.seconds).map(u64::from).sum(),
            cost: micro_cost / MILLION,
            cost_per_verified: (priced > 0).then(|| (micro_cost / priced as f64).round() / MILLION),
        }
    }

    fn line(&self, unnamed: &str) -> String {
        let Row { work, verified, tokens, seconds, cost, .. } = self;
        let each = self.cost_per_verified.map(|cost| format!(", {cost} for each verified")).unwrap_or_default();
        let (name, results) = (self.name.as_deref().unwrap_or(unnamed), count(self.results, "result"));
        let reworked = self.rework_rate * 100.0;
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
