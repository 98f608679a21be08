//! The rare words that a test shares with a symbol. They tell apart the many tests that all go through one entry.

use std::collections::{BTreeSet, HashMap};

use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_index::text::{Field, TextIndex, tokenize};
use lodemap_model::{Flags, SymbolKind};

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

/// Words, where they are looked for, and what the best match is worth. The weights are fitted to traced test suites.
type Comparison = (BTreeSet<String>, Part, f32);

pub(crate) struct Affinity<'a> {
    snapshot: &'a Snapshot,
    /// All tests, in the order of ids.
    suite: &'a [SymbolId],
    /// The places in `suite` of the tests that have a word.
    holders: HashMap<(Part, String), Vec<usize>>,
}

impl<'a> Affinity<'a> {
    pub(crate) fn new(snapshot: &'a Snapshot, suite: &'a [SymbolId]) -> Affinity<'a> {
        Affinity { snapshot, suite, holders: HashMap::new() }
    }

    /// Scores tests by the names of a symbol, its type and its module.
    pub(crate) fn by_name(&mut self, id: SymbolId) -> Result<Box<dyn Fn(SymbolId) -> f32 + 'a>> {
        self.score(names(self.snapshot.graph(), id))
    }

    /// Scores tests by those names and by the symbol's text.
    pub(crate) fn by_text(&mut self, id: SymbolId) -> Result<Box<dyn Fn(SymbolId) -> f32 + 'a>> {
        let graph = self.snapshot.graph();
        let (symbol, mut comparisons) = (graph.symbol(id), names(graph, id));
        if symbol.kind != SymbolKind::File {
            let source = self.snapshot.source(symbol.file)?;
            let (text, doc) = (symbol.extent.of(&source), symbol.doc.of(&source));
            let code = terms(&clip(&text.replacen(doc, "", 1), MAX_TEXT_CHARS));
            let all = &code | &terms(&clip(doc, MAX_TEXT_CHARS));
            comparisons.extend([(code, Part::Body, 0.35), (all, Part::Name, 0.55)]);
        }
        self.score(comparisons)
    }

    fn score(&mut self, comparisons: Vec<Comparison>) -> Result<Box<dyn Fn(SymbolId) -> f32 + 'a>> {
        let (graph, index, suite) = (self.snapshot.graph(), self.snapshot.map().text()?, self.suite);
        let (mut scores, size) = (vec![0.0; suite.len()], suite.len() as f32 + 1.0);
        for (words, part, weight) in comparisons {
            let mut sums = vec![0.0_f32; suite.len()];
            for word in words {
                let entry = self.holders.entry((part, word));
                let holders = entry.or_insert_with_key(|(_, word)| holders(graph, index, suite, part, word));
                let rarity = (size / (holders.len() as f32 + 1.0)).ln() / size.ln();
                holders.iter().for_each(|&place| sums[place] += rarity);
            }
            let best = sums.iter().copied().fold(1.0, f32::max);
            scores.iter_mut().zip(sums).for_each(|(score, sum)| *score += weight * sum / best);
        }
        Ok(Box::new(move |test| suite.binary_search(&test).map_or(0.0, |place| scores[place])))
    }
}

fn names(graph: &CodeGraph, id: SymbolId) -> Vec<Comparison> {
    let symbol = graph.symbol(id);
    let owner = graph.type_of_member(id).map(|id| graph.symbol(id)).or(symbol.parent());
    let owner = terms(owner.filter(|it| it.kind != SymbolKind::File).map_or("", SymbolRef::name));
    let (own, module) = (terms(symbol.name()), terms(lodemap_languages::module_name(symbol.path())));
    let all = &(&own | &owner) | &module;
    vec![
        (all.clone(), Part::Name, 0.7),
        (all.clone(), Part::Body, 1.25),
        (all, Part::Place, 1.1),
        (own, Part::Name, 0.2),
        (owner, Part::Place, 1.0),
        (module, Part::Body, 0.45),
    ]
}

fn terms(text: &str) -> BTreeSet<String> {
    tokenize(text).into_iter().collect()
}

fn holders(graph: &CodeGraph, index: &TextIndex, suite: &[SymbolId], part: Part, word: &str) -> Vec<usize> {
    let having = |field| {
        let postings = Some(index.postings(field, word)).filter(|postings| postings.len() <= MAX_POSTINGS);
        postings.into_iter().flatten().map(|(id, _)| graph.symbol(id))
    };
    let is_test = |it: &SymbolRef| it.flags.has(Flags::TEST);
    let mut scopes: Vec<SymbolRef> = match part {
        Part::Name => having(Field::Name).filter(is_test).collect(),
        Part::Place => {
            let groups = having(Field::Name).filter(|it| matches!(it.kind, SymbolKind::Class | SymbolKind::Module));
            having(Field::Path).chain(groups).collect()
        }
        Part::Body => (having(Field::Body).filter(|it| it.flags.has(Flags::TEST_CODE)))
            .filter_map(|it| {
                let around = || [it].into_iter().chain(it.ancestors());
                around().find(is_test).or_else(|| around().find(|it| it.kind == SymbolKind::Class))
            })
            .collect(),
    };
    scopes.dedup_by_key(|scope| scope.id);
    let inside = |scope: SymbolRef| {
        let (file, end, first) = (scope.file, scope.extent.end, suite.partition_point(|&test| test < scope.id));
        let is_inside = move |test: SymbolRef| test.file == file && test.extent.start < end;
        (first..suite.len()).take_while(move |&place| is_inside(graph.symbol(suite[place])))
    };
    let mut places: Vec<_> = scopes.into_iter().flat_map(inside).collect();
    places.sort_unstable();
    places.dedup();
    places
}
