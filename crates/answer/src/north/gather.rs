//! Turns a ranking and the ledger's records into the items that compete for the budget.

use std::collections::BTreeSet;

use lodemap_graph::{CodeGraph, Edge, SymbolId};
use lodemap_model::EdgeKind;
use lodemap_relevance::{Candidate, Form, Heat, Ranking, Role, Verdict};

use super::Record;
use super::items::{Focus, Item, Related, Subject};
use crate::{Quotes, Result};

/// How many definitions may come with their source.
const MAX_HOT: usize = 6;
/// The shares of the budget that the source of the likeliest definition may take, and that of any other.
const FIRST_SHARE: usize = 2;
const OTHER_SHARE: usize = 5;
/// Of how many of the likeliest definitions the users are listed, and how many of each.
const USED: usize = 2;
const USERS: usize = 4;
const TESTS: usize = 4;
/// The share of a temperature that reaches a neighbour in the graph, and another symbol of the same file.
const NEIGHBOUR: f32 = 0.7;
const SAME_FILE: f32 = 0.4;

pub(crate) struct Gather<'a> {
    pub quotes: Quotes<'a>,
    pub ranking: &'a Ranking,
    /// What `--work` or `--audit` pins.
    pub pinned: &'a [SymbolId],
    pub limit: usize,
}

impl Gather<'_> {
    /// A page of the candidates, and after it those pinned that it lacks.
    pub(crate) fn focus(&self) -> Result<Vec<Item>> {
        let Gather { quotes, ranking, .. } = *self;
        let is_pinned = |symbol| {
            quotes.sheet.form.offset == 0
                && (self.pinned.contains(&symbol) || self.is_wanted() && ranking.named.contains(&symbol))
        };
        let candidates = ranking.candidates.iter().skip(quotes.sheet.form.offset).enumerate();
        let listed = candidates.filter(|(place, candidate)| *place < self.limit || is_pinned(candidate.symbol));
        let item = |(place, candidate): (usize, &Candidate)| {
            let is_at_hand = self.pinned.first() == Some(&candidate.symbol);
            let mut item = Item::of_code(
                Subject::Focus(Focus::new(quotes, candidate)?),
                candidate.matching,
                f32::from(is_at_hand),
            );
            if let Subject::Focus(focus) = &mut item.subject
                && (is_at_hand || place < MAX_HOT && self.is_wanted() && item.heat.form() == Form::Whole)
            {
                let share = if is_at_hand || place == 0 { FIRST_SHARE } else { OTHER_SHARE };
                focus.read(quotes, ranking, quotes.snapshot.graph().symbol(candidate.symbol), share)?;
                item.most = Form::Whole;
            }
            item.least = if is_pinned(candidate.symbol) { Form::Line } else { Form::Count };
            item.features = Some(candidate.features.clone());
            Ok(item)
        };
        listed.map(item).collect()
    }

    pub(crate) fn files(&self) -> Result<Vec<Item>> {
        let graph = self.quotes.snapshot.graph();
        let files = self.ranking.files.iter().skip(self.quotes.sheet.form.offset).take(self.limit);
        Ok(files
            .map(|&(file, matching)| Item::of_code(Subject::File(graph.file(file).path.to_string()), matching, 0.0))
            .collect())
    }

    /// The product code that calls or overrides the likeliest definitions, that which sounds like the task first.
    pub(crate) fn related(&self) -> Result<Vec<Item>> {
        let graph = self.quotes.snapshot.graph();
        let mut items = Vec::new();
        for used in self.leaders().filter(|leader| leader.matching > NEIGHBOUR) {
            let is_use = |edge: &Edge| {
                !matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports) && edge.confidence.is_asserted()
            };
            let by_product = |edge: &Edge| edge.from != edge.to && Role::of(graph.symbol(edge.from)) != Role::Test;
            let mut edges: Vec<_> = graph.incoming(used.symbol).filter(is_use).filter(by_product).collect();
            let place = |symbol| self.ranking.candidates.iter().position(|candidate| candidate.symbol == symbol);
            edges.sort_by_cached_key(|edge| (place(edge.from).unwrap_or(usize::MAX), edge.from, edge.line));
            edges.dedup_by_key(|edge| edge.from);
            items.extend(edges.into_iter().take(USERS.min(self.limit)).map(|edge| {
                let related = Related::new(graph.symbol(edge.from), graph.symbol(edge.to), edge);
                Item::of_code(Subject::Related(related), 0.0, NEIGHBOUR * used.matching)
            }));
        }
        Ok(items)
    }

    pub(crate) fn tests(&self) -> Result<Vec<Item>> {
        let graph = self.quotes.snapshot.graph();
        let tests =
            self.ranking.tests.iter().take(if self.leaders().next().is_some() { TESTS.min(self.limit) } else { 0 });
        let nearness = std::iter::successors(Some(NEIGHBOUR), |nearness| Some(nearness * 0.9));
        Ok(tests
            .zip(nearness)
            .map(|(&test, nearness)| Item::of_code(Subject::Test(graph.symbol(test).into()), 0.0, nearness))
            .collect())
    }

    /// The hottest first.
    pub(crate) fn records(&self, records: Vec<Record>) -> Result<Vec<Item>> {
        let graph = self.quotes.snapshot.graph();
        let item = |record: Record| {
            let matching = self.ranking.matching(&format!("{} {}", record.line, record.text));
            let nearness = record.anchors.iter().map(|&anchor| self.nearness(graph, anchor)).fold(0.0, f32::max);
            let heat = Heat { matching, nearness, standing: record.standing };
            let least = if record.pinned { Form::Whole } else { Form::Count };
            Item { least, most: heat.form(), ..Item::new(Subject::Record(record), heat) }
        };
        let mut items: Vec<_> = records.into_iter().map(item).collect();
        items.sort_by(|a, b| b.least.cmp(&a.least).then(b.heat.temperature().total_cmp(&a.heat.temperature())));
        items.iter_mut().skip(self.limit).for_each(|item| item.most = Form::Count);
        Ok(items)
    }

    fn nearness(&self, graph: &CodeGraph, anchor: SymbolId) -> f32 {
        let edges = graph.incoming(anchor).chain(graph.outgoing(anchor));
        let neighbours: BTreeSet<_> = edges.flat_map(|edge| [edge.from, edge.to]).collect();
        let share = |symbol| match symbol {
            _ if symbol == anchor => 1.0,
            _ if neighbours.contains(&symbol) => NEIGHBOUR,
            _ if graph.symbol(symbol).file == graph.symbol(anchor).file => SAME_FILE,
            _ => 0.0,
        };
        let candidates = self.ranking.candidates.iter().filter(|_| self.is_wanted());
        candidates.map(|candidate| candidate.matching * share(candidate.symbol)).fold(0.0, f32::max)
    }

    fn leaders(&self) -> impl Iterator<Item = &Candidate> {
        self.ranking.candidates.iter().take(if self.is_wanted() && self.quotes.sheet.form.offset == 0 {
            USED
        } else {
            0
        })
    }

    /// Whether the candidates are worth more than their names.
    fn is_wanted(&self) -> bool {
        self.ranking.judgement.verdict != Verdict::Abstain
    }
}
