//! Gathers all that speaks for any symbol or file: words, names, places, edges, quotations and recent changes.

use std::collections::BTreeSet;
use std::sync::Arc;

use lodemap_graph::{CodeGraph, Edge, FileId, SymbolId};
use lodemap_index::text::tokenize;
use lodemap_index::{Changed, Map};
use lodemap_model::EdgeKind;

use crate::labels::Labels;
use crate::past::{Commit, Past};
use crate::pointers::Pointers;
use crate::query::Query;
use crate::quotes::Quotes;
use crate::role::unit;
use crate::search::Matches;
use crate::translations::is_translation;
use crate::weights::Weights;
use crate::{Role, Task};

/// How many symbols a first, rough score puts forward, and how many each other kind of evidence does.
const ROUGH_CANDIDATES: usize = 200;
const OTHER_CANDIDATES: usize = 40;
/// How many of the best matches relevance spreads from.
const SEEDS: usize = 20;
/// How many files are read for quotations.
const FILES_READ: usize = 24;
/// How many files each kind of evidence about whole files puts forward.
const FILE_CANDIDATES: usize = 15;

/// What is known of the task from outside its text.
#[derive(Debug, Default)]
pub struct Hints<'h> {
    /// What the work or audit at hand is about.
    pub pinned: Vec<SymbolId>,
    /// The files with uncommitted changes.
    pub edited: Vec<FileId>,
    /// The newest first.
    pub commits: Vec<Commit<'h>>,
}

pub(crate) struct Evidence<'m> {
    pub map: &'m Map,
    pub graph: &'m CodeGraph,
    pub roles: Arc<Vec<Role>>,
    pub query: Query,
    pub weights: Weights,
    pub matches: Matches,
    pub pointers: Pointers,
    /// A score from words and names alone, which chooses where to look closer.
    pub rough: Vec<f32>,
    /// What reaches each symbol from those that the task names, from the best matches, and from the matching tests.
    pub behind: Vec<f32>,
    pub around: Vec<f32>,
    pub tested: Vec<f32>,
    /// What the files of the matching tests import.
    pub imported: Vec<f32>,
    pub quotes: Quotes,
    pub labels: Labels,
    /// The terms of the part of the product that the title opens with.
    pub scope: Vec<String>,
    pub edited: BTreeSet<FileId>,
    pub past: Past<'m>,
}

impl<'m> Evidence<'m> {
    pub(crate) fn gather(map: &'m Map, task: &Task, hints: &'m Hints) -> Result<Evidence<'m>, Changed> {
        let graph = map.graph();
        let mut query = Query::new(task);
        let (roles, mut matches) = rayon::in_place_scope(|scope| {
            scope.spawn(|_| graph.prepare_edges());
            Ok((Role::of_all(graph), Matches::new(map, &mut query)?))
        })?;
        matches.scale(graph, &roles);
        let mut pointers = Pointers::new(graph, &roles, task);
        pointers.cited.extend(hints.pinned.iter().map(|&symbol| (symbol, 1.0)));
        let pointed = pointers.strengths();
        let rough = rough_scores(graph, &matches, &pointed);
        let read = files_to_read(
            graph,
            best(rough.iter().zip(&*roles).map(|(score, role)| score * role.prior()), ROUGH_CANDIDATES),
        );
        let tests = seeds(&rough, &roles, Role::Test);
        let file_of = |test| graph.file_symbol(graph.symbol(test).file).id;
        let test_files: Vec<_> = tests.iter().map(|&(test, weight)| (file_of(test), weight)).collect();
        Ok(Evidence {
            behind: graph.spread(&pointed, 4, downward),
            around: graph.spread(&seeds(&rough, &roles, Role::Product), 2, |edge| {
                if roles[edge.from.index()] == Role::Test { (0.0, 0.0) } else { both_ways(edge) }
            }),
            tested: graph.spread(&tests, 4, downward),
            imported: graph.spread(&test_files, 1, |edge| (f32::from(edge.kind == EdgeKind::Imports), 0.0)),
            quotes: Quotes::find(map, task, &read)?,
            labels: Labels::find(map, &roles, task, &matches.files.task)?,
            weights: Weights::for_task(query.said().count()),
            scope: tokenize(task.scope.as_deref().unwrap_or_default()),
            edited: hints.edited.iter().copied().collect(),
            past: Past::new(graph, &query, &hints.commits),
            map,
            graph,
            roles,
            query,
            matches,
            pointers,
            rough,
        })
    }

    /// The symbols that are worth weighing in full, in the order of their ids.
    pub(crate) fn candidates(&self, pinned: &[SymbolId]) -> BTreeSet<SymbolId> {
        let graph = self.graph;
        let by_role = |scores: &[f32], most| {
            best(scores.iter().zip(&*self.roles).map(|(score, role)| score * role.prior()), most)
        };
        let mut found = by_role(&self.rough, ROUGH_CANDIDATES);
        found.extend(best(self.rough.iter().copied(), SEEDS));
        for scores in
            [&self.behind, &self.around, &self.tested, &self.matches.symbols.task, &self.matches.symbols.title]
        {
            found.extend(by_role(scores, OTHER_CANDIDATES));
        }
        found.extend(strongest(self.pointers.strengths(), OTHER_CANDIDATES));
        found.extend(strongest(self.quotes.triples.clone(), SEEDS));
        found.extend(strongest(self.labels.beliefs.clone(), SEEDS));
        found.extend(self.best_files(|file| self.matches.files.task[file]));
        found.extend(self.best_files(|file| self.matches.holdings[file].uses));
        found.extend(self.best_files(|file| self.past.files[file].alike));
        // What has changed lately is no answer to a task that nothing here sounds like.
        if !found.is_empty() {
            found.extend(self.best_files(|file| self.past.files[file].lately));
        }
        found.extend(strongest(
            self.pointers.files.iter().map(|(&file, &belief)| (graph.file_symbol(file).id, belief)),
            SEEDS,
        ));
        found.into_iter().map(|symbol| unit(graph, symbol)).chain(pinned.iter().copied()).collect()
    }

    /// The symbols of the files with the highest scores, which `score` gives by a file's index.
    fn best_files(&self, score: impl Fn(usize) -> f32) -> Vec<SymbolId> {
        let scored = self.graph.files().map(|(file, _)| {
            let symbol = self.graph.file_symbol(file).id;
            (symbol, score(file.index()) * self.roles[symbol.index()].prior())
        });
        strongest(scored, FILE_CANDIDATES)
    }
}

/// The symbols with the `most` highest scores above 0, of one score for each symbol.
pub(crate) fn best(scores: impl Iterator<Item = f32>, most: usize) -> Vec<SymbolId> {
    strongest((0..).map(SymbolId).zip(scores), most)
}

pub(crate) fn strongest(scores: impl IntoIterator<Item = (SymbolId, f32)>, most: usize) -> Vec<SymbolId> {
    let order = |(symbol, score): &(SymbolId, f32), (other, other_score): &(SymbolId, f32)| {
        other_score.total_cmp(score).then(symbol.cmp(other))
    };
    let mut scored = Vec::new();
    let mut least = f32::MIN_POSITIVE;
    for (symbol, score) in scores {
        if score >= least {
            scored.push((symbol, score));
            if scored.len() > 4 * most {
                let (_, &mut (_, best_dropped), _) = scored.select_nth_unstable_by(most, order);
                least = best_dropped;
                scored.truncate(most);
            }
        }
    }
    scored.sort_unstable_by(order);
    scored.truncate(most);
    scored.into_iter().map(|(symbol, _)| symbol).collect()
}

fn rough_scores(graph: &CodeGraph, matches: &Matches, pointed: &[(SymbolId, f32)]) -> Vec<f32> {
    let Matches { symbols, files, .. } = matches;
    let score = |symbol: usize, file: usize| match symbols.task[symbol] {
        0.0 => 0.0,
        own => own + 0.4 * symbols.title[symbol] + files.task[file] + 0.3 * files.title[file],
    };
    let mut scores: Vec<f32> = graph.symbols().map(|symbol| score(symbol.id.index(), symbol.file.index())).collect();
    pointed.iter().for_each(|&(symbol, strength)| scores[symbol.index()] += 0.4 * strength.min(2.0));
    scores
}

/// The best symbols of one role, with weights that add up to 1.
fn seeds(rough: &[f32], roles: &[Role], role: Role) -> Vec<(SymbolId, f32)> {
    let seeds = best(rough.iter().zip(roles).map(|(&score, &own)| if own == role { score } else { 0.0 }), SEEDS);
    let weight = |seed: &SymbolId| (3.0 * (rough[seed.index()] - rough[seeds[0].index()])).exp();
    let total: f32 = seeds.iter().map(weight).sum();
    seeds.iter().map(|seed| (*seed, weight(seed) / total)).collect()
}

/// The first files of `symbols`. What a task quotes of a translation counts for the code that shows it instead.
fn files_to_read(graph: &CodeGraph, symbols: Vec<SymbolId>) -> Vec<FileId> {
    let mut seen = BTreeSet::new();
    let files = symbols.into_iter().map(|id| graph.symbol(id).file).filter(|&file| seen.insert(file));
    files.filter(|&file| !is_translation(&graph.file(file).path)).take(FILES_READ).collect()
}

/// From an interface to the code behind it.
fn downward(edge: Edge) -> (f32, f32) {
    match edge.kind {
        EdgeKind::Calls => (1.0, 0.0),
        EdgeKind::Inherits => (2.0, 0.0),
        EdgeKind::Overrides => (1.0, 0.5),
        EdgeKind::References | EdgeKind::Contains => (0.5, 0.0),
        EdgeKind::Implements => (0.2, 0.2),
        EdgeKind::Imports => (0.3, 0.0),
    }
}

fn both_ways(edge: Edge) -> (f32, f32) {
    match edge.kind {
        EdgeKind::Calls => (1.0, 0.6),
        EdgeKind::Inherits => (1.0, 0.2),
        EdgeKind::Overrides => (1.0, 0.5),
        EdgeKind::References => (0.5, 0.5),
        EdgeKind::Contains => (0.3, 0.0),
        EdgeKind::Implements => (0.2, 0.2),
        EdgeKind::Imports => (0.0, 0.0),
    }
}
