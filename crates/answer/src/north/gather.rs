//! Turns a ranking and the ledger's records into the items that compete for the budget.

use std::collections::BTreeSet;
use std::iter;
use std::ops::RangeInclusive;

use lodemap_graph::{CodeGraph, Edge, SymbolId, SymbolRef};
use lodemap_model::EdgeKind;
use lodemap_relevance::{Candidate, Form, Heat, RankedFile, Ranking, Role, Standing, Verdict};

use super::Record;
use super::items::{Focus, Item, Related, Subject};
use super::portion::Portion;
use super::precedent::Precedent;
use crate::{Quotes, Result};

/// The share of a temperature that reaches a neighbour in the graph, and another symbol of the same file.
const NEIGHBOUR: f32 = 0.7;
const SAME_FILE: f32 = 0.4;
/// How near a test is, as a share of the one ranked before it.
const TEST_DECAY: f32 = 0.9;

pub(super) struct Gather<'a> {
    pub(super) quotes: Quotes<'a>,
    pub(super) ranking: &'a Ranking,
    /// What `--work` or `--audit` pins.
    pub(super) pinned: &'a [SymbolId],
    pub(super) portion: Portion,
}

impl Gather<'_> {
    /// A page of the candidates, and after it those pinned that it lacks.
    pub(super) fn focus(&self) -> Result<Vec<Item>> {
        let candidates = self.ranking.candidates.iter().skip(self.offset()).enumerate();
        let listed = candidates
            .filter(|&(place, candidate)| place < self.portion.candidates || self.is_pinned(candidate.symbol));
        listed.map(|(place, candidate)| self.focus_item(place, candidate)).collect()
    }

    pub(super) fn files(&self) -> Vec<Item> {
        let graph = self.quotes.snapshot.graph();
        let item = |ranked: &RankedFile| {
            Item::of_code(Subject::File(graph.file(ranked.file).path.to_string()), ranked.matching, 0.0)
        };
        self.ranking.files.iter().skip(self.offset()).take(self.portion.files).map(item).collect()
    }

    pub(super) fn precedent(&self) -> Vec<Item> {
        let graph = self.quotes.snapshot.graph();
        let item = |precedent| Item::of_code(Subject::Precedent(Precedent::new(graph, precedent)), 0.0, NEIGHBOUR);
        self.ranking.precedent.iter().filter(|_| self.is_wanted() && self.offset() == 0).map(item).collect()
    }

    /// The product code that calls or overrides the likeliest definitions, that which sounds like the task first.
    pub(super) fn related(&self) -> Vec<Item> {
        let graph = self.quotes.snapshot.graph();
        let mut items = Vec::new();
        for used in self.ranking.candidates.iter().take(self.portion.used).filter(|leader| leader.matching > NEIGHBOUR)
        {
            for edge in self.uses_of(used.symbol).into_iter().take(self.portion.users) {
                let related = Related::new(graph.symbol(edge.from), graph.symbol(edge.to), edge);
                items.push(Item::of_code(Subject::Related(related), 0.0, NEIGHBOUR * used.matching));
            }
        }
        items
    }

    pub(super) fn tests(&self) -> Vec<Item> {
        let graph = self.quotes.snapshot.graph();
        let tests = self.ranking.tests.iter().take(self.portion.tests);
        let nearness = iter::successors(Some(NEIGHBOUR), |nearness| Some(nearness * TEST_DECAY));
        let item = |(&test, nearness)| Item::of_code(Subject::Test(graph.symbol(test).into()), 0.0, nearness);
        tests.zip(nearness).map(item).collect()
    }

    /// The pinned first, and then the hottest.
    pub(super) fn records(&self, records: Vec<Record>) -> Vec<Item> {
        let mut items: Vec<_> = records.into_iter().map(|record| self.record_item(record)).collect();
        items.sort_by(|a, b| b.least.cmp(&a.least).then(b.heat.temperature().total_cmp(&a.heat.temperature())));
        for item in items.iter_mut().skip(self.portion.records) {
            item.most = Form::Count;
        }
        items
    }

    /// `place` counts from the top of this page.
    fn focus_item(&self, place: usize, candidate: &Candidate) -> Result<Item> {
        let Gather { quotes, ranking, .. } = *self;
        let mut focus = Focus::new(quotes, candidate)?;
        let mut most = Form::Line;
        if let Some(bytes) = self.source_bytes(place, candidate) {
            let symbol = quotes.snapshot.graph().symbol(candidate.symbol);
            focus.read(quotes, ranking, symbol, bytes, &self.shown_within(symbol))?;
            most = Form::Whole;
        }
        let least = if self.is_pinned(candidate.symbol) { Form::Line } else { Form::Count };
        let item = Item::new(Subject::Focus(focus), self.heat(candidate));
        Ok(Item { least, most, features: Some(candidate.features.clone()), ..item })
    }

    fn heat(&self, candidate: &Candidate) -> Heat {
        Heat {
            matching: candidate.matching,
            nearness: f32::from(self.is_at_hand(candidate)),
            standing: Standing::OF_CODE,
        }
    }

    fn is_at_hand(&self, candidate: &Candidate) -> bool {
        self.pinned.first() == Some(&candidate.symbol)
    }

    fn source_bytes(&self, place: usize, candidate: &Candidate) -> Option<usize> {
        if self.is_at_hand(candidate) {
            return Some(self.portion.first_source());
        }
        let symbol = self.quotes.snapshot.graph().symbol(candidate.symbol);
        let is_hot = self.heat(candidate).form() == Form::Whole;
        self.portion.source(place, candidate, symbol, is_hot).filter(|_| self.is_wanted())
    }

    /// The lines of the definitions in `outer` that come with their own source.
    fn shown_within(&self, outer: SymbolRef<'_>) -> Vec<RangeInclusive<u32>> {
        let page = self.ranking.candidates.iter().skip(self.offset()).take(self.portion.candidates).enumerate();
        let with_source = page.filter(|&(place, candidate)| self.source_bytes(place, candidate).is_some());
        let symbols = with_source.map(|(_, candidate)| self.quotes.snapshot.graph().symbol(candidate.symbol));
        let inner = symbols.filter(|symbol| symbol.ancestors().any(|around| around.id == outer.id));
        inner.map(|symbol| symbol.start_line..=symbol.end_line).collect()
    }

    fn record_item(&self, record: Record) -> Item {
        let graph = self.quotes.snapshot.graph();
        let matching = self.ranking.matching(&format!("{} {}", record.line, record.text));
        let nearness = record.anchors.iter().map(|&anchor| self.nearness(graph, anchor)).fold(0.0, f32::max);
        let heat = Heat { matching, nearness, standing: record.standing };
        let least = if record.pinned { Form::Whole } else { Form::Count };
        Item { least, most: heat.form(), ..Item::new(Subject::Record(record), heat) }
    }

    /// The first sure use by each symbol of the product, in the order of the ranking.
    fn uses_of(&self, used: SymbolId) -> Vec<Edge> {
        let graph = self.quotes.snapshot.graph();
        let is_use =
            |edge: &Edge| !matches!(edge.kind, EdgeKind::Contains | EdgeKind::Imports) && edge.confidence.is_asserted();
        let by_product = |edge: &Edge| edge.from != edge.to && Role::of(graph.symbol(edge.from)) != Role::Test;
        let place = |symbol| self.ranking.candidates.iter().position(|candidate| candidate.symbol == symbol);

        let mut edges: Vec<_> = graph.incoming(used).filter(is_use).filter(by_product).collect();
        edges.sort_by_cached_key(|edge| (place(edge.from).unwrap_or(usize::MAX), edge.from, edge.line));
        edges.dedup_by_key(|edge| edge.from);
        edges
    }

    /// The most that reaches `anchor` from any candidate.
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

    /// What a record pins or the task names is on the first page, whatever its rank.
    fn is_pinned(&self, symbol: SymbolId) -> bool {
        let is_named = || self.is_wanted() && self.ranking.named.contains(&symbol);
        self.offset() == 0 && (self.pinned.contains(&symbol) || is_named())
    }

    fn offset(&self) -> usize {
        self.quotes.sheet.form.offset
    }

    /// Whether the candidates are worth more than their names.
    fn is_wanted(&self) -> bool {
        self.ranking.judgement.verdict != Verdict::Abstain
    }
}
