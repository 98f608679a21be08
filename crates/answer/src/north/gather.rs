//! Turns a ranking and the ledger's records into the items that compete for the budget.

use std::collections::BTreeSet;
use std::iter;

use lodemap_graph::{CodeGraph, Edge, SymbolId};
use lodemap_model::EdgeKind;
use lodemap_relevance::{Candidate, Form, Heat, Ranking, Role, Standing, Verdict};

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
/// How near a test is, as a share of the one ranked before it.
const TEST_DECAY: f32 = 0.9;

pub(super) struct Gather<'a> {
    pub(super) quotes: Quotes<'a>,
    pub(super) ranking: &'a Ranking,
    /// What `--work` or `--audit` pins.
    pub(super) pinned: &'a [SymbolId],
    pub(super) limit: usize,
}

impl Gather<'_> {
    /// A page of the candidates, and after it those pinned that it lacks.
    pub(super) fn focus(&self) -> Result<Vec<Item>> {
        let candidates = self.ranking.candidates.iter().skip(self.offset()).enumerate();
        let listed = candidates.filter(|&(place, candidate)| place < self.limit || self.is_pinned(candidate.symbol));
        listed.map(|(place, candidate)| self.focus_item(place, candidate)).collect()
    }

    pub(super) fn files(&self) -> Vec<Item> {
        let graph = self.quotes.snapshot.graph();
        let item = |&(file, matching)| Item::of_code(Subject::File(graph.file(file).path.to_string()), matching, 0.0);
        self.ranking.files.iter().skip(self.offset()).take(self.limit).map(item).collect()
    }

    /// The product code that calls or overrides the likeliest definitions, that which sounds like the task first.
    pub(super) fn related(&self) -> Vec<Item> {
        let graph = self.quotes.snapshot.graph();
        let mut items = Vec::new();
        for used in self.leaders().filter(|leader| leader.matching > NEIGHBOUR) {
            for edge in self.uses_of(used.symbol).into_iter().take(USERS.min(self.limit)) {
                let related = Related::new(graph.symbol(edge.from), graph.symbol(edge.to), edge);
                items.push(Item::of_code(Subject::Related(related), 0.0, NEIGHBOUR * used.matching));
            }
        }
        items
    }

    pub(super) fn tests(&self) -> Vec<Item> {
        if self.leaders().next().is_none() {
            return Vec::new();
        }
        let graph = self.quotes.snapshot.graph();
        let tests = self.ranking.tests.iter().take(TESTS.min(self.limit));
        let nearness = iter::successors(Some(NEIGHBOUR), |nearness| Some(nearness * TEST_DECAY));
        let item = |(&test, nearness)| Item::of_code(Subject::Test(graph.symbol(test).into()), 0.0, nearness);
        tests.zip(nearness).map(item).collect()
    }

    /// The pinned first, and then the hottest.
    pub(super) fn records(&self, records: Vec<Record>) -> Vec<Item> {
        let mut items: Vec<_> = records.into_iter().map(|record| self.record_item(record)).collect();
        items.sort_by(|a, b| b.least.cmp(&a.least).then(b.heat.temperature().total_cmp(&a.heat.temperature())));
        for item in items.iter_mut().skip(self.limit) {
            item.most = Form::Count;
        }
        items
    }

    /// `place` counts from the top of this page.
    fn focus_item(&self, place: usize, candidate: &Candidate) -> Result<Item> {
        let Gather { quotes, ranking, .. } = *self;
        let is_at_hand = self.pinned.first() == Some(&candidate.symbol);
        let heat = Heat { matching: candidate.matching, nearness: f32::from(is_at_hand), standing: Standing::OF_CODE };
        let is_hot = place < MAX_HOT && self.is_wanted() && heat.form() == Form::Whole;

        let mut focus = Focus::new(quotes, candidate)?;
        let mut most = Form::Line;
        if is_at_hand || is_hot {
            let share = if is_at_hand || place == 0 { FIRST_SHARE } else { OTHER_SHARE };
            focus.read(quotes, ranking, quotes.snapshot.graph().symbol(candidate.symbol), share)?;
            most = Form::Whole;
        }
        let least = if self.is_pinned(candidate.symbol) { Form::Line } else { Form::Count };
        Ok(Item { least, most, features: Some(candidate.features.clone()), ..Item::new(Subject::Focus(focus), heat) })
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

    /// The candidates whose users and tests are listed.
    fn leaders(&self) -> impl Iterator<Item = &Candidate> {
        let leaders = if self.is_wanted() && self.offset() == 0 { USED } else { 0 };
        self.ranking.candidates.iter().take(leaders)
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
