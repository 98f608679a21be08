//! BM25F over symbols and over files, in one pass through each term's postings.

use std::sync::Arc;

use lodemap_graph::{CodeGraph, SymbolId};
use lodemap_index::text::{Field, TextIndex};
use lodemap_index::{Changed, Map};
use lodemap_model::EdgeKind;

use crate::query::{Query, Term};
use crate::role::unit;
use crate::{Role, Task};

/// What a term in each field counts for, in its symbol and in its file.
const FIELD_WEIGHTS: [(Field, f32, f32); 4] =
    [(Field::Name, 3.0, 4.0), (Field::Path, 1.0, 8.0), (Field::Doc, 0.3, 0.7), (Field::Body, 1.0, 1.0)];
/// BM25's `k1` and `b`.
const SYMBOL_SATURATION: f32 = 1.5;
const FILE_SATURATION: f32 = 1.2;
const LENGTH_SHARE: f32 = 0.75;

/// The symbols that match a few words, the best first. Tests and docs rank below product code that matches as well.
pub fn search(map: &Map, words: &str) -> Result<Vec<(SymbolId, f32)>, Changed> {
    let graph = map.graph();
    let roles = Role::of_all(graph);
    let matches = Matches::new(map, &mut Query::new(&Task::read(words)))?;
    let scored = graph.symbols().filter(|symbol| matches.symbols.task[symbol.id.index()] > 0.0).map(|symbol| {
        let score = matches.symbols.task[symbol.id.index()] + 0.5 * matches.files.task[symbol.file.index()];
        (symbol.id, score * roles[symbol.id.index()].prior())
    });
    let mut found: Vec<_> = scored.collect();
    found.sort_by(|(_, score), (_, other)| other.total_cmp(score));
    Ok(found)
}

/// How well each symbol and file matches the terms. A member's text counts for the [`unit`] that holds it.
pub(crate) struct Matches {
    pub symbols: Scores,
    pub files: Scores,
    /// The highest score of any file, by the task and by its title, before any scaling.
    pub best_file: (f32, f32),
    pub holdings: Vec<Holding>,
    pub sizes: Arc<Sizes>,
}

/// How much of the task's terms one file has to itself. BM25 soon stops counting a word, and these do not.
#[derive(Clone, Copy, Default)]
pub(crate) struct Holding {
    /// The sum, over the terms, of the root of its share of each one's uses in the product.
    pub uses: f32,
    /// The terms of the title, each divided by the root of the number of the product's files that have it.
    pub rare_words: f32,
}

/// By the whole task, and by its title alone.
pub(crate) struct Scores {
    pub task: Vec<f32>,
    pub title: Vec<f32>,
    /// The current term's frequencies, and the documents that have one.
    frequency: Vec<f32>,
    holders: Vec<usize>,
}

impl Matches {
    pub(crate) fn new(map: &Map, query: &mut Query) -> Result<Matches, Changed> {
        let graph = map.graph();
        let index = map.text()?;
        let homes =
            graph.derived(|| Homes(graph.symbols().map(|symbol| (unit(graph, symbol.id).0, symbol.file.0)).collect()));
        let sizes = map.derived(|| Sizes::new(graph, index, &homes));
        let mut symbols = Scores::new(graph.symbol_count());
        let mut files = Scores::new(graph.files().len());
        let roles = Role::of_all(graph);
        let mut holdings = Holdings::new(graph, &roles);
        for term in &mut query.terms {
            for (field, in_symbol, in_file) in FIELD_WEIGHTS {
                let is_label = matches!(field, Field::Name | Field::Path);
                for (symbol, count) in index.postings(field, &term.text) {
                    let (unit, file) = homes.0[symbol.index()];
                    let unit = unit as usize;
                    let file = file as usize;
                    let count = count as f32;
                    let is_own_label = is_label && unit == symbol.index();
                    symbols.count(
                        unit,
                        count * if is_own_label { in_symbol } else { in_symbol.min(1.0) / sizes.symbols[unit] },
                    );
                    if field == Field::Name && is_own_label {
                        methods(graph, symbol).for_each(|method| symbols.count(method.index(), count));
                    }
                    files.count(file, count * in_file / if field == Field::Path { 1.0 } else { sizes.files[file] });
                    holdings.count(file, roles[symbol.index()], count * in_file);
                }
            }
            term.files = files.holders.len();
            term.rarity = rarity(term.files, sizes.file_count);
            holdings.score(term, &files.holders);
            symbols.score(term, index.documents(), SYMBOL_SATURATION);
            files.score(term, sizes.file_count, FILE_SATURATION);
        }
        let best = |scores: &[f32]| scores.iter().copied().fold(0.0, f32::max);
        Ok(Matches {
            best_file: (best(&files.task), best(&files.title)),
            symbols,
            files,
            holdings: holdings.files,
            sizes,
        })
    }

    /// Turns the scores into shares of the best, so that they mean the same for any task and repository.
    pub(crate) fn scale(&mut self, graph: &CodeGraph, roles: &[Role]) {
        let file_roles = file_roles(graph, roles);
        for (Scores { task, title, .. }, roles) in [(&mut self.symbols, roles), (&mut self.files, &file_roles[..])] {
            for scores in [task, title] {
                let best = scores.iter().zip(roles).map(|(score, role)| score * role.prior()).fold(1e-6, f32::max);
                scores.iter_mut().for_each(|score| *score /= best);
            }
        }
        let shipped = self.holdings.iter().zip(&file_roles).filter(|(_, role)| role.is_shipped());
        let most = shipped.map(|(holding, _)| holding.uses).fold(1e-6, f32::max);
        self.holdings.iter_mut().for_each(|holding| holding.uses = (holding.uses / most).min(1.0));
    }
}

/// Adds up each file's [`Holding`], a term at a time.
struct Holdings {
    files: Vec<Holding>,
    roles: Vec<Role>,
    uses: Vec<f32>,
}

impl Holdings {
    fn new(graph: &CodeGraph, roles: &[Role]) -> Holdings {
        let roles = file_roles(graph, roles);
        Holdings { files: vec![Holding::default(); roles.len()], uses: vec![0.0; roles.len()], roles }
    }

    /// The tests inside a file of the product say nothing of what it does.
    fn count(&mut self, file: usize, role: Role, uses: f32) {
        if role == self.roles[file] {
            self.uses[file] += uses;
        }
    }

    fn score(&mut self, term: &Term, holders: &[usize]) {
        let shipped = holders.iter().filter(|&&file| self.roles[file].is_shipped() && self.uses[file] > 0.0);
        let files = shipped.clone().count().max(1) as f32;
        let all: f32 = shipped.map(|&file| self.uses[file]).sum();
        for &file in holders {
            let uses = std::mem::take(&mut self.uses[file]);
            if uses > 0.0 {
                let among = if self.roles[file].is_shipped() { all } else { all + uses };
                self.files[file].uses += term.weight * (uses / among).sqrt();
                self.files[file].rare_words += term.title_weight / files.sqrt();
            }
        }
    }
}

impl Scores {
    fn new(documents: usize) -> Scores {
        let zeros = || vec![0.0; documents];
        Scores { task: zeros(), title: zeros(), frequency: zeros(), holders: Vec::new() }
    }

    fn count(&mut self, document: usize, frequency: f32) {
        if self.frequency[document] == 0.0 {
            self.holders.push(document);
        }
        self.frequency[document] += frequency;
    }

    fn score(&mut self, term: &Term, documents: usize, saturation: f32) {
        let rarity = rarity(self.holders.len(), documents);
        for document in self.holders.drain(..) {
            let frequency = std::mem::take(&mut self.frequency[document]);
            let score = rarity * frequency / (frequency + saturation);
            self.task[document] += score * term.weight;
            self.title[document] += score * term.title_weight;
        }
    }
}

/// Each file's role, from those of all symbols.
fn file_roles(graph: &CodeGraph, roles: &[Role]) -> Vec<Role> {
    graph.files().map(|(file, _)| roles[graph.file_symbol(file).id.index()]).collect()
}

/// A type's name is a part of each of its methods'.
fn methods(graph: &CodeGraph, symbol: SymbolId) -> impl Iterator<Item = SymbolId> {
    let edges = graph.symbol(symbol).kind.is_type().then(|| graph.outgoing(symbol)).into_iter().flatten();
    edges.filter(|edge| edge.kind == EdgeKind::Contains && graph.symbol(edge.to).kind.is_function()).map(|edge| edge.to)
}

pub(crate) fn rarity(holders: usize, documents: usize) -> f32 {
    ((documents as f32 + 1.0) / (holders as f32 + 0.5)).ln()
}

/// Each symbol's unit and file.
struct Homes(Vec<(u32, u32)>);

pub(crate) struct Sizes {
    /// What BM25 divides frequencies by, for each unit and file.
    symbols: Vec<f32>,
    files: Vec<f32>,
    file_count: usize,
    /// The number of terms in each file.
    pub terms: Vec<f32>,
    /// How often each unit says `if`.
    pub branches: Vec<f32>,
}

impl Sizes {
    fn new(graph: &CodeGraph, index: &TextIndex, homes: &Homes) -> Sizes {
        let (mut symbols, mut files) = (vec![0.0; graph.symbol_count()], vec![0.0; graph.files().len()]);
        for (symbol, &(unit, file)) in (0..).map(SymbolId).zip(&homes.0) {
            let length = (index.length(symbol, Field::Doc) + index.length(symbol, Field::Body)) as f32;
            symbols[unit as usize] += length;
            files[file as usize] += length;
        }
        let file_count = files.iter().filter(|&&length| length > 0.0).count();
        let mut branches = vec![0.0; graph.symbol_count()];
        for (symbol, count) in index.postings(Field::Body, "if") {
            branches[homes.0[symbol.index()].0 as usize] += count as f32;
        }
        Sizes { symbols: relative(symbols), files: relative(files.clone()), file_count, terms: files, branches }
    }
}

/// Lengths as multiples of the mean, as far as they count.
fn relative(mut lengths: Vec<f32>) -> Vec<f32> {
    let present = lengths.iter().filter(|&&length| length > 0.0).count();
    let mean = (lengths.iter().sum::<f32>() / present.max(1) as f32).max(1.0);
    lengths.iter_mut().for_each(|length| *length = 1.0 - LENGTH_SHARE + LENGTH_SHARE * *length / mean);
    lengths
}
