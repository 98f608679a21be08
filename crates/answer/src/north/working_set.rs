//! The answer to a task, packed into the budget.

use std::collections::BTreeMap;

use lodemap_graph::SymbolId;
use lodemap_relevance::{Feature, Form, Ranking, pack};
use serde::{Serialize, Serializer};

use super::gather::Gather;
use super::items::{Focus, Item, Subject, by_name, rounded, write_effects};
use super::portion::Portion;
use super::{Record, advice};
use crate::{Answer, DEFAULT_BUDGET, Quotes, Reply, Rest, Result, Sheet, Step, Text, Window};

#[derive(Serialize)]
struct WorkingSet {
    verdict: &'static str,
    confidence: f32,
    advice: String,
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "serialize_features")]
    features: Option<Vec<Feature>>,
    files: Shelf,
    focus: Shelf,
    related: Shelf,
    tests: Shelf,
    #[serde(serialize_with = "serialize_only")]
    precedent: Shelf,
    memory: Shelf,
    work: Shelf,
    #[serde(skip)]
    candidates: Window,
    /// Whether the lists hold only what is likely.
    #[serde(skip)]
    is_brief: bool,
    #[serde(skip)]
    records: Option<Window>,
}

/// It serialises as the items that are shown.
struct Shelf {
    items: Vec<Item>,
}

/// Packs the ranked code and the records into the budget. With `explain`, each item gives the parts of its temperature.
pub fn working_set(
    quotes: Quotes<'_>,
    ranking: &Ranking,
    pinned: &[SymbolId],
    records: Vec<Record>,
    explain: bool,
) -> Result<Reply> {
    let sheet = quotes.sheet;
    let verdict = ranking.judgement.verdict;
    let gather = Gather { quotes, ranking, pinned, portion: Portion::of(sheet, ranking) };
    let Portion { candidates: limit, is_brief, .. } = gather.portion;

    let records = gather.records(records);
    let coldest = records.last().and_then(Item::record).map(|record| Rest::Among(record.fetch.clone()));
    let records_window = coldest.map(|rest| Window::new("records", records.len(), 0, usize::MAX, rest));
    let (work, memory) = records.into_iter().partition(|item| item.record().is_some_and(|record| record.is_work));

    let all_candidates = Rest::Later(Step::again());
    let shelf = |mut items: Vec<Item>| {
        for item in &mut items {
            item.features = explain.then(|| item.features.take().unwrap_or_default());
        }
        Shelf { items }
    };
    let mut set = WorkingSet {
        verdict: verdict.as_str(),
        confidence: rounded(ranking.judgement.confidence),
        advice: advice::give(sheet, quotes.snapshot, ranking)?,
        features: explain.then(|| ranking.judgement.features.clone()),
        files: shelf(gather.files()),
        focus: shelf(gather.focus()?),
        related: shelf(gather.related()),
        tests: shelf(gather.tests()),
        precedent: Shelf { items: gather.precedent() },
        memory: shelf(memory),
        work: shelf(work),
        candidates: Window::new("candidates", ranking.candidates.len(), sheet.form.offset, limit, all_candidates),
        is_brief,
        records: records_window,
    };

    if sheet.budget() == DEFAULT_BUDGET && pinned.is_empty() && set.size_of_pins(sheet) > sheet.budget() {
        // Nobody chose this budget, so what the task only names gives way.
        for item in &mut set.focus.items {
            item.least = Form::Count;
        }
    }
    set.pack(sheet)?;
    sheet.reply(&set)
}

impl WorkingSet {
    fn items(&self) -> impl Iterator<Item = &Item> {
        let shelves = [&self.focus, &self.work, &self.memory, &self.related, &self.tests, &self.precedent, &self.files];
        shelves.into_iter().flat_map(|shelf| &shelf.items)
    }

    fn pack(&self, sheet: &Sheet) -> Result<()> {
        let needed = self.size_of_pins(sheet);
        if needed > sheet.budget() && sheet.budget_bounds_lists() {
            return Err(sheet.too_small(needed));
        }
        let claims: Vec<_> = self.items().map(Item::claim).collect();
        let mut forms = pack(&claims, |forms| self.size(sheet, forms) <= sheet.budget());
        if !sheet.budget_bounds_lists() {
            for (form, claim) in forms.iter_mut().zip(&claims) {
                *form = claim.most.min(Form::Line).max(*form);
            }
        }
        self.show(&forms);
        Ok(())
    }

    fn size_of_pins(&self, sheet: &Sheet) -> usize {
        // The first candidate is as good as pinned, so that paging always advances.
        let least = |(place, item): (usize, &Item)| {
            if place == 0 { item.least.max(item.most.min(Form::Line)) } else { item.least }
        };
        self.size(sheet, &self.items().enumerate().map(least).collect::<Vec<_>>())
    }

    fn size(&self, sheet: &Sheet, forms: &[Form]) -> usize {
        self.show(forms);
        sheet.measure(self)
    }

    fn show(&self, forms: &[Form]) {
        for (item, &form) in self.items().zip(forms) {
            item.form.set(form);
        }
        let page = self.focus.items.iter().take(self.candidates.held);
        self.candidates.shown.set(page.take_while(|item| item.is_shown()).count());
        if let Some(records) = &self.records {
            records.shown.set(self.work.shown().chain(self.memory.shown()).count());
        }
    }
}

impl Answer for WorkingSet {
    fn write(&self, out: &mut Text) {
        out.line(format_args!("{} (confidence {:.2}): {}", self.verdict, self.confidence, self.advice));
        if let Some(features) = &self.features {
            write_effects(features, out);
        }

        let leads = |item: &&Item| matches!(&item.subject, Subject::Precedent(precedent) if precedent.leads);
        self.precedent.shown().filter(leads).for_each(|precedent| precedent.write(out));

        let has_source = |item: &&Item| item.focus().is_some_and(|focus| focus.has_source(item.form.get()));
        for item in self.focus.shown().filter(has_source) {
            out.blank();
            item.write(out);
        }

        let in_focus =
            |path: &str| self.focus.shown().filter_map(Item::focus).filter(|focus| focus.symbol.path == path).count();
        // A file's bare path adds nothing to a definition in it.
        let is_repeat = |item: &Item| {
            let is_whole_file = |focus: &&Focus| focus.symbol.qualified().is_empty();
            self.is_brief
                && item.least == Form::Count
                && item.focus().filter(is_whole_file).is_some_and(|file| in_focus(&file.symbol.path) > 1)
        };
        let is_news = |item: &&Item| {
            let is_likely = self.is_brief || item.heat.form() == Form::Whole;
            is_likely && matches!(&item.subject, Subject::File(path) if in_focus(path) == 0)
        };
        let lines = self.focus.shown().filter(|item| !has_source(item) && !is_repeat(item));
        let others = lines.chain(self.files.shown().filter(is_news));
        write_section("candidates:", others, out);
        write_section("work:", self.work.shown(), out);
        write_section("known:", self.memory.shown(), out);
        write_section("related:", self.related.shown(), out);
        write_section("tests:", self.tests.shown(), out);
        self.precedent.shown().filter(|item| !leads(item)).for_each(|precedent| precedent.write(out));
    }

    fn windows(&self) -> Vec<&Window> {
        // What is too unlikely for a line is no part of a brief answer, but what the budget has cut is.
        let is_whole = self.is_brief && self.candidates.shown.get() == self.candidates.held;
        (!is_whole).then_some(&self.candidates).into_iter().chain(&self.records).collect()
    }
}

impl Shelf {
    fn shown(&self) -> impl Iterator<Item = &Item> {
        self.items.iter().filter(|item| item.is_shown())
    }
}

impl Serialize for Shelf {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(self.shown())
    }
}

fn write_section<'i>(heading: &str, items: impl Iterator<Item = &'i Item>, out: &mut Text) {
    for (place, item) in items.enumerate() {
        if place == 0 {
            out.heading(heading);
        }
        item.write(out);
    }
}

/// The item of a shelf that holds at most one, or null.
fn serialize_only<S: Serializer>(shelf: &Shelf, serializer: S) -> Result<S::Ok, S::Error> {
    shelf.shown().next().serialize(serializer)
}

fn serialize_features<S: Serializer>(features: &Option<Vec<Feature>>, serializer: S) -> Result<S::Ok, S::Error> {
    features.as_deref().map_or_else(BTreeMap::new, by_name).serialize(serializer)
}
