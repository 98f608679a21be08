//! The rare words that a test shares with a symbol. They tell apart the many tests that all go through one entry.

use std::collections::BTreeSet;

use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::text::{Field, TextIndex, tokenize};
use lodemap_model::{Flags, SymbolKind};
use rustc_hash::FxHashMap;

use super::weights::WordWeights;
use crate::{Result, Snapshot, clip};

/// Of a longer definition, only the start is compared.
const MAX_TEXT_CHARS: usize = 2000;
/// A word that more symbols have tells too little to be worth its time.
const MAX_POSTINGS: usize = 2500;

/// Where a test may have a word.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Part {
    Name,
    /// Its own body, or the fields and set-up of its class.
    Body,
    /// Its path, or the name of a class or module around it.
    Place,
}

struct Comparison {
    words: BTreeSet<String>,
    part: Part,
    /// What the best match is worth.
    weight: f32,
}

pub(super) struct Affinity<'a> {
    snapshot: &'a Snapshot,
    /// All tests, in the order of ids.
    suite: &'a [SymbolId],
    weights: &'a WordWeights,
    /// The places in `suite` of the tests that have a word.
    holders: FxHashMap<(Part, String), Vec<usize>>,
}

/// What the words that it shares with one symbol add to each test's score.
pub(super) struct WordScores<'a> {
    suite: &'a [SymbolId],
    /// In the order of `suite`.
    scores: Vec<f32>,
}

impl WordScores<'_> {
    pub(super) fn of(&self, test: SymbolId) -> f32 {
        self.suite.binary_search(&test).map_or(0.0, |place| self.scores[place])
    }
}

impl<'a> Affinity<'a> {
    pub(super) fn new(snapshot: &'a Snapshot, suite: &'a [SymbolId], weights: &'a WordWeights) -> Affinity<'a> {
        Affinity { snapshot, suite, weights, holders: FxHashMap::default() }
    }

    /// Scores tests by the names of a symbol, its type and its module.
    pub(super) fn by_name(&mut self, id: SymbolId) -> Result<WordScores<'a>> {
        self.score(self.name_comparisons(id))
    }

    /// Scores tests by those names and by the symbol's text.
    pub(super) fn by_text(&mut self, id: SymbolId) -> Result<WordScores<'a>> {
        let symbol = self.snapshot.graph().symbol(id);
        let mut comparisons = self.name_comparisons(id);
        if symbol.kind != SymbolKind::File {
            comparisons.extend(self.text_comparisons(symbol)?);
        }
        self.score(comparisons)
    }

    fn name_comparisons(&self, id: SymbolId) -> Vec<Comparison> {
        let graph = self.snapshot.graph();
        let symbol = graph.symbol(id);
        let owner = graph.type_of_member(id).map(|id| graph.symbol(id)).or(symbol.parent());
        let owner = terms(owner.filter(|owner| owner.kind != SymbolKind::File).map_or("", SymbolRef::name));
        let own_name = terms(symbol.name());
        let module = terms(lodemap_languages::module_name(symbol.path()));
        let names = &(&own_name | &owner) | &module;
        vec![
            Comparison { words: names.clone(), part: Part::Name, weight: self.weights.names_in_name },
            Comparison { words: names.clone(), part: Part::Body, weight: self.weights.names_in_body },
            Comparison { words: names, part: Part::Place, weight: self.weights.names_in_place },
            Comparison { words: own_name, part: Part::Name, weight: self.weights.own_name_in_name },
            Comparison { words: owner, part: Part::Place, weight: self.weights.owner_in_place },
            Comparison { words: module, part: Part::Body, weight: self.weights.module_in_body },
        ]
    }

    fn text_comparisons(&self, symbol: SymbolRef) -> Result<[Comparison; 2]> {
        let source = self.snapshot.source(symbol.file)?;
        let doc = symbol.doc.of(&source);
        let without_doc = symbol.extent.of(&source).replacen(doc, "", 1);
        let code = terms(&clip(&without_doc, MAX_TEXT_CHARS));
        let text = &code | &terms(&clip(doc, MAX_TEXT_CHARS));
        Ok([
            Comparison { words: code, part: Part::Body, weight: self.weights.code_in_body },
            Comparison { words: text, part: Part::Name, weight: self.weights.text_in_name },
        ])
    }

    fn score(&mut self, comparisons: Vec<Comparison>) -> Result<WordScores<'a>> {
        let mut scores = vec![0.0; self.suite.len()];
        for Comparison { words, part, weight } in comparisons {
            let matches = self.matches(words, part)?;
            // A best match of only common words does not earn the whole weight.
            let best = matches.iter().copied().fold(1.0, f32::max);
            for (score, matched) in scores.iter_mut().zip(matches) {
                *score += weight * matched / best;
            }
        }
        Ok(WordScores { suite: self.suite, scores })
    }

    /// For each test, the summed rarity of those of `words` that it has in `part`. A rarity lies between 0 and 1.
    fn matches(&mut self, words: BTreeSet<String>, part: Part) -> Result<Vec<f32>> {
        let graph = self.snapshot.graph();
        let index = self.snapshot.map().text()?;
        let size = self.suite.len() as f32 + 1.0;
        let mut sums = vec![0.0; self.suite.len()];
        for word in words {
            let entry = self.holders.entry((part, word));
            let holders = entry.or_insert_with_key(|(_, word)| holders(graph, index, self.suite, part, word));
            let rarity = (size / (holders.len() as f32 + 1.0)).ln() / size.ln();
            for &place in holders.iter() {
                sums[place] += rarity;
            }
        }
        Ok(sums)
    }
}

fn terms(text: &str) -> BTreeSet<String> {
    tokenize(text).into_iter().collect()
}

/// The places in `suite` of the tests that have `word` in `part`.
fn holders(graph: &CodeGraph, index: &TextIndex, suite: &[SymbolId], part: Part, word: &str) -> Vec<usize> {
    let having = |field| {
        let postings = Vec::from_iter(index.unordered_postings(field, word).take(MAX_POSTINGS + 1));
        let telling = Some(postings).filter(|postings| postings.len() <= MAX_POSTINGS);
        telling.into_iter().flatten().map(|(id, _)| id)
    };
    let is_group = |&id: &SymbolId| matches!(graph.kind_and_flags(id).0, SymbolKind::Class | SymbolKind::Module);
    let has = |id, flag| graph.kind_and_flags(id).1.has(flag);
    let test_or_class_around = |id| {
        let test = graph.outwards(id).find(|&around| has(around, Flags::TEST));
        test.or_else(|| graph.outwards(id).find(|&around| graph.kind_and_flags(around).0 == SymbolKind::Class))
    };
    let mut scopes: Vec<SymbolId> = match part {
        Part::Name => having(Field::Name).filter(|&id| has(id, Flags::TEST)).collect(),
        Part::Place => having(Field::Path).chain(having(Field::Name).filter(is_group)).collect(),
        Part::Body => {
            having(Field::Body).filter(|&id| has(id, Flags::TEST_CODE)).filter_map(test_or_class_around).collect()
        }
    };
    scopes.dedup();
    let mut places: Vec<_> = scopes.into_iter().flat_map(|scope| places_inside(graph, suite, scope)).collect();
    places.sort_unstable();
    places.dedup();
    places
}

/// The places in `suite` of the tests in the text of `scope`. Their ids follow its own.
fn places_inside(graph: &CodeGraph, suite: &[SymbolId], scope: SymbolId) -> impl Iterator<Item = usize> {
    let first = suite.partition_point(|&test| test < scope);
    (first..suite.len()).take_while(move |&place| graph.outwards(suite[place]).any(|around| around == scope))
}
