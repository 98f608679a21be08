//! Which of the tests that can reach a change are selected, and in what order.
//!
//! A test's score is the logarithm of its odds of running a seed, from its chain and from the words that they share.

mod affinity;
mod commands;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lodemap_graph::{Candidate, CodeGraph, Impact, Seed, Selection, SymbolId};
use lodemap_languages::{Rules, launch_words};
use lodemap_model::{Flags, Language, SymbolKind};
use rayon::prelude::*;

use affinity::Affinity;
pub(crate) use commands::suite_commands;
pub use commands::{commands, runner_ids};

use crate::{Result, Snapshot};

/// The first tier holds this many tests, beside those that the change itself edits.
const FIRST_TESTS: usize = 10;
/// Seeds times symbols. Up to here each seed has a search of its own, which tells how likely each test is to run it.
const MAX_SEPARATE_WORK: usize = 400_000;
/// Words are compared for no more seeds than this.
const MAX_WORDED_SEEDS: usize = 200;
/// How quickly a seed's further tests fall behind the best of other seeds.
const TURN: f32 = 2.0;

pub struct Tests {
    /// The likeliest to run the changed code first. The seeds take turns, so that the first few cover them all.
    pub ranked: Vec<SymbolId>,
    /// How many of them to run first.
    pub first: usize,
    /// How many more have a chain, but are not selected.
    pub(crate) unlikely: usize,
    /// How many tests there are.
    pub suite: usize,
    /// The entry points that the change reaches, and that tests may start as a process.
    pub launched: Vec<SymbolId>,
    searches: Vec<Impact>,
    /// By rank, the search that found the test.
    found_by: Vec<usize>,
}

impl Tests {
    pub fn reaching(snapshot: &Snapshot, seeds: &[Seed]) -> Result<Tests> {
        let graph = snapshot.graph();
        let suite: Vec<_> = graph.flagged(Flags::TEST).map(|it| it.id).collect();
        let is_separate = seeds.len() == 1 || seeds.len() * graph.symbol_count() <= MAX_SEPARATE_WORK;
        let batches = seeds.par_chunks(if is_separate { 1 } else { seeds.len() });
        let mut selections: Vec<_> = batches.map(|batch| graph.select_tests(batch)).collect();
        let (launched, launchers) = launches(snapshot, &selections)?;
        let launch_search = selections.len();
        selections.extend((!launchers.is_empty()).then(|| graph.select_tests(&launchers)));
        let mut by_seed = BTreeMap::<_, Vec<Candidate>>::new();
        for (search, selection) in selections.iter().enumerate() {
            selection.tests.iter().for_each(|it| by_seed.entry((search, it.seed)).or_default().push(*it));
        }

        let mut affinity = Affinity::new(snapshot, &suite);
        let mut turns = Vec::new();
        for (index, (&(search, seed), candidates)) in by_seed.iter().enumerate() {
            let mut scored: Vec<_> = candidates.iter().map(|&it| (it, it.cost as f32 / -100.0)).collect();
            if search == launch_search {
                // Nothing says which of them runs the change, so they wait until the others have had their turns.
                scored.retain(|(it, _)| it.is_sure);
                turns.extend(scored.iter().map(|&(it, _)| (true, f32::MAX, it.test, search)));
                continue;
            }
            if candidates.len() > 1 && index < MAX_WORDED_SEEDS {
                let shared = if is_separate { affinity.by_text(seed)? } else { affinity.by_name(seed)? };
                scored.iter_mut().for_each(|(it, score)| *score += shared(it.test));
            }
            // In a joint search, a test that is unlikely for its nearest seed may still be the best for another.
            if is_separate {
                let can_run = snapshot.map().project().built_with(graph.symbol(seed).path());
                scored.retain(|(it, _)| it.is_sure || can_run(graph.symbol(it.test).path()));
                drop_unlikely(&mut scored, suite.len(), graph.symbol(seed).language());
            }
            scored.iter_mut().for_each(|(it, score)| *score += promise(graph, it));
            scored.sort_by(|a, b| b.1.total_cmp(&a.1));
            let turn = |(turn, (it, score)): (_, (Candidate, f32))| {
                (it.test != seed, TURN * (turn as f32).ln_1p() - score, it.test, search)
            };
            turns.extend(scored.into_iter().enumerate().map(turn));
        }
        turns.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
        let mut seen = HashSet::new();
        turns.retain(|turn| seen.insert(turn.2));
        seen.extend(selections[..launch_search].iter().flat_map(|it| &it.tests).map(|it| it.test));
        Ok(Tests {
            first: turns.len().min(FIRST_TESTS + turns.partition_point(|turn| !turn.0)),
            unlikely: seen.len() - turns.len(),
            suite: suite.len(),
            launched,
            ranked: turns.iter().map(|turn| turn.2).collect(),
            found_by: turns.iter().map(|turn| turn.3).collect(),
            searches: selections.into_iter().map(|selection| selection.chains).collect(),
        })
    }

    /// Whether the test at `rank` is selected only because it starts a program.
    pub fn launches(&self, rank: usize) -> bool {
        !self.launched.is_empty() && self.found_by[rank] + 1 == self.searches.len()
    }

    /// The search that has the chain of the test at `rank`.
    pub fn chains_of(&self, rank: usize) -> &Impact {
        &self.searches[self.found_by[rank]]
    }
}

/// The entry points that were reached, and the test code that starts programs of their language.
fn launches(snapshot: &Snapshot, selections: &[Selection]) -> Result<(Vec<SymbolId>, Vec<Seed>)> {
    let graph = snapshot.graph();
    let entries = graph.flagged(Flags::ENTRY_POINT).filter(|it| !it.flags.has(Flags::TEST_CODE));
    let entries: Vec<_> =
        entries.filter(|entry| selections.iter().any(|it| it.chains.get(entry.id).is_some())).collect();
    let mut launchers = Vec::new();
    for &word in entries.iter().filter_map(|it| it.language()).flat_map(launch_words).collect::<BTreeSet<_>>() {
        let holders = snapshot.map().text()?.having_words(&word.replace(['_', '.'], " "));
        for it in holders.into_iter().map(|id| graph.symbol(id)).filter(|it| it.language().is_some()) {
            let is_helper = it.flags.has(Flags::TEST_CODE) && it.kind != SymbolKind::File;
            if is_helper && it.extent.of(&snapshot.source(it.file)?).contains(word) {
                launchers.push(it);
            }
        }
    }
    let launched = entries.iter().filter(|entry| launchers.iter().any(|it| it.family() == entry.family()));
    Ok((launched.map(|it| it.id).collect(), launchers.iter().map(|it| Seed::user(it.id)).collect()))
}

/// Keeps the tests with an asserted chain, and those whose odds are not far below the suite's average.
fn drop_unlikely(scored: &mut Vec<(Candidate, f32)>, suite: usize, language: Option<Language>) {
    // Where types are declared, few chains are guesses, and less is saved by doubting them.
    let least = if language.is_some_and(|it| Rules::of(it).is_static) { 0.15 } else { 0.38 };
    // Code that a long chain leads to may still be run by most of the suite, so here the chain counts for less.
    let eased = |(it, score): &(Candidate, f32)| score + it.cost as f32 / 400.0;
    let best = scored.iter().map(eased).fold(f32::MIN, f32::max);
    let average = scored.iter().map(|it| (eased(it) - best).exp()).sum::<f32>() / suite as f32;
    scored.retain(|it| it.0.is_sure || (eased(it) - best).exp() >= least * average);
}

/// What puts a test among the first, but is no reason to leave another out: a sure chain, and a long body.
fn promise(graph: &CodeGraph, candidate: &Candidate) -> f32 {
    let test = graph.symbol(candidate.test);
    0.5 * f32::from(candidate.is_sure) + 0.45 * ((1 + test.end_line - test.line) as f32).ln()
}
