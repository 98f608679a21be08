//! Which of the tests that can reach a change are selected, and in what order.

mod affinity;
mod checkouts;
mod commands;
mod launches;
mod ranking;
mod weights;

use std::collections::HashSet;

use lodemap_graph::{CodeGraph, Costs, Impact, Seed, Selection, SymbolId};
use lodemap_model::Flags;
use rayon::prelude::*;

pub(crate) use commands::suite_commands;
pub use commands::{commands, runner_ids};
use launches::Launches;
use ranking::{Ranker, Turn, earliest, launch_turns};
pub use weights::{TableError, Weights};

use crate::{Result, Snapshot};

/// The first tier holds this many tests, beside those that the change itself edits.
const FIRST_TESTS: usize = 10;
/// Seeds times symbols. Up to here each seed has a search of its own.
const MAX_SEPARATE_WORK: usize = 400_000;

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
        Tests::reaching_with(snapshot, seeds, Weights::fitted())
    }

    /// [`Tests::reaching`] with other weights than the fitted ones, which is how they are fitted.
    pub fn reaching_with(snapshot: &Snapshot, seeds: &[Seed], weights: &Weights) -> Result<Tests> {
        let graph = snapshot.graph();
        let suite: Vec<_> = graph.flagged(Flags::TEST).map(|test| test.id).collect();
        let searching = Searching::affordable(graph, seeds);
        let mut selections = searching.select(graph, seeds, &weights.costs);
        let Launches { entry_points, launchers } = Launches::of(snapshot, &selections)?;

        let ranker = Ranker { snapshot, suite: &suite, searching, weights };
        let mut turns = ranker.turns(&selections)?;
        let by_launch = (!launchers.is_empty()).then(|| graph.select_tests(&launchers, &weights.costs));
        if let Some(by_launch) = &by_launch {
            turns.extend(launch_turns(by_launch, selections.len()));
        }
        let turns = earliest(turns);
        let edited = turns.partition_point(|turn| turn.is_edited);
        let unlikely = count_left_out(&selections, &turns);

        selections.extend(by_launch);
        Ok(Tests {
            ranked: turns.iter().map(|turn| turn.test).collect(),
            first: turns.len().min(edited + FIRST_TESTS),
            unlikely,
            suite: suite.len(),
            launched: entry_points,
            searches: selections.into_iter().map(|selection| selection.chains).collect(),
            found_by: turns.iter().map(|turn| turn.search).collect(),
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

#[derive(Clone, Copy, PartialEq, Eq)]
enum Searching {
    /// Each seed has a search of its own, which tells how likely each test is to run it.
    Separate,
    /// One search serves all seeds, and ties each test to its nearest.
    Joint,
}

impl Searching {
    fn affordable(graph: &CodeGraph, seeds: &[Seed]) -> Searching {
        let is_cheap = seeds.len() == 1 || seeds.len() * graph.symbol_count() <= MAX_SEPARATE_WORK;
        if is_cheap { Searching::Separate } else { Searching::Joint }
    }

    fn select(self, graph: &CodeGraph, seeds: &[Seed], costs: &Costs) -> Vec<Selection> {
        match self {
            Searching::Separate => seeds.par_iter().map(|&seed| graph.select_tests(&[seed], costs)).collect(),
            Searching::Joint => vec![graph.select_tests(seeds, costs)],
        }
    }
}

/// How many tests have a chain, but no turn.
fn count_left_out(selections: &[Selection], turns: &[Turn]) -> usize {
    let candidates = selections.iter().flat_map(|selection| &selection.tests);
    let mut left_out: HashSet<_> = candidates.map(|candidate| candidate.test).collect();
    for turn in turns {
        left_out.remove(&turn.test);
    }
    left_out.len()
}
