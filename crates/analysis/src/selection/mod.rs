//! Which of the tests that can reach a change are selected, and in what order.

mod affinity;
mod causes;
mod checkouts;
mod commands;
mod launches;
mod loaders;
mod packages;
mod ranking;
mod recorded;
mod weights;
mod whole_suite;

use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, Costs, Impact, Route, Seed, Selection, SymbolId};
use lodemap_model::Flags;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

pub use commands::{commands, file_commands, first_without_command, ranks_without_command, runner_ids, suite_commands};
use launches::Launches;
pub use launches::launched;
use ranking::{Ranker, Turn, earliest, last_turns};
use recorded::Verdict;
pub use recorded::{Age, Recorded, Recording, Trace};
pub use weights::{TableError, Weights};
pub use whole_suite::WholeSuite;

use crate::{Result, Snapshot};

/// The first tier holds this many tests, beside those that the change itself edits.
const FIRST_TESTS: usize = 10;
/// Seeds times symbols. Up to here each seed has a search of its own.
const MAX_SEPARATE_WORK: usize = 400_000;

pub struct Tests {
    /// The likeliest to run the changed code first. The seeds take turns, so that the first few cover them all.
    pub selected: Vec<Selected>,
    /// How many more have a chain that is too unlikely, and no record to tell.
    pub(crate) unlikely: usize,
    /// How many the graph selects, and their records rule out.
    pub ruled_out: usize,
    /// How many are left to the graph, because their records no longer hold.
    pub outdated: usize,
    /// How many tests there are.
    pub suite: usize,
    /// The entry points that the change reaches, and that tests may start as a process.
    pub launched: Vec<SymbolId>,
    /// How many of the first the change itself edits.
    edited: usize,
    searches: Vec<Impact>,
}

#[derive(Clone)]
pub struct Selected {
    pub test: SymbolId,
    pub ground: Ground,
    /// Its record shows that it ran the changed code.
    pub is_recorded: bool,
    /// The search that has its chain.
    search: Option<usize>,
}

/// Why a test is selected.
#[derive(Clone, PartialEq, Eq)]
pub enum Ground {
    Chain,
    /// Its chain ends where a program is started, which may be one that the change reaches.
    Launch,
    /// Its chain ends where a module of unknown name is imported, which may be the changed one.
    Import,
    /// Only its record leads to the change.
    Record,
    /// All tests of its package rest on the changed file at this path.
    Package(String),
}

impl Tests {
    pub fn reaching(snapshot: &Snapshot, seeds: &[Seed], recorded: &Recorded) -> Result<Tests> {
        Tests::reaching_with(snapshot, seeds, recorded, Weights::fitted())
    }

    /// [`Tests::reaching`] with other weights than the fitted ones, which is how they are fitted.
    pub fn reaching_with(snapshot: &Snapshot, seeds: &[Seed], recorded: &Recorded, weights: &Weights) -> Result<Tests> {
        let graph = snapshot.graph();
        let suite: Vec<_> = graph.ids_flagged(Flags::TEST).collect();
        let searching = Searching::affordable(graph, seeds);
        let mut selections = searching.select(graph, seeds, &weights.costs);
        let Launches { entry_points, launchers } = Launches::of(snapshot, &selections)?;
        let verdicts = recorded.verdicts(graph, seeds);

        let ranker = Ranker { snapshot, suite: &suite, searching, weights };
        let mut turns = ranker.turns(&selections)?;
        let by_chain = selections.len();
        let mut grounds = vec![Ground::Chain; by_chain];
        for (ground, seeds) in [(Ground::Launch, launchers), (Ground::Import, loaders::of(snapshot, seeds)?)] {
            if !seeds.is_empty() {
                let selection = graph.select_tests(&seeds, &weights.costs);
                turns.extend(last_turns(&selection, selections.len()));
                selections.push(selection);
                grounds.push(ground);
            }
        }
        let ruled_out = rule_out(&mut turns, &grounds, &verdicts);

        let turns = earliest(turns);
        let edited = turns.partition_point(|turn| turn.is_edited);
        let selected = turns.iter().map(|turn| Selected {
            test: turn.test,
            ground: grounds[turn.search].clone(),
            is_recorded: verdicts.get(&turn.test) == Some(&Verdict::Ran),
            search: Some(turn.search),
        });
        let mut selected: Vec<_> = selected.collect();
        add_recorded(&mut selected, &verdicts);
        put_known_first(&mut selected[edited..], &selections, recorded);
        let outdated =
            verdicts.iter().filter(|&(&test, &verdict)| verdict != Verdict::Ran && !recorded.holds(test)).count();
        let unlikely = count_unlikely(&selections[..by_chain], &selected, &verdicts);

        let searches = selections.into_iter().map(|selection| selection.chains).collect();
        Ok(Tests {
            selected,
            unlikely,
            ruled_out,
            outdated,
            suite: suite.len(),
            launched: entry_points,
            edited,
            searches,
        })
    }

    /// Adds the tests of each package that rests on one of the changed `paths`.
    pub(crate) fn add_packages<'p>(&mut self, graph: &CodeGraph, paths: impl IntoIterator<Item = &'p str>) {
        let mut seen: FxHashSet<_> = self.ranked().into_iter().collect();
        let before = seen.len();
        for (path, tests) in packages::tests_resting_on(graph, paths) {
            let more = tests.into_iter().filter(|&test| seen.insert(test));
            let ground = || Ground::Package(path.to_owned());
            self.selected.extend(more.map(|test| Selected {
                test,
                ground: ground(),
                is_recorded: false,
                search: None,
            }));
        }
        if seen.len() > before {
            (self.unlikely, self.ruled_out) = (0, 0);
        }
    }

    pub fn ranked(&self) -> Vec<SymbolId> {
        self.selected.iter().map(|selected| selected.test).collect()
    }

    /// How many of the selected tests to run first. Of many that only rest on a file, none is likelier than another.
    pub fn first(&self) -> usize {
        let most = self.edited + FIRST_TESTS;
        if self.selected.len() <= most {
            return self.selected.len();
        }
        self.selected[..most].partition_point(|selected| !matches!(selected.ground, Ground::Package(_)))
    }

    /// How many tests are selected because they request a URL that could not be worked out.
    pub(crate) fn by_unknown_url(&self) -> usize {
        self.selected.iter().filter(|selected| self.guess_of(selected) == Some(Route::UnknownUrl)).count()
    }

    /// The step of a test's chain that leads from it to many symbols at once, if it has one and no record.
    pub fn guess_of(&self, selected: &Selected) -> Option<Route> {
        let mut routes = self.chains_of(selected)?.chain(selected.test).map(|step| step.route);
        routes.find(|route| matches!(route, Route::UnknownUrl | Route::Pervasive) && !selected.is_recorded)
    }

    /// The search that has the chain of a selected test, if it has one.
    pub fn chains_of(&self, selected: &Selected) -> Option<&Impact> {
        Some(&self.searches[selected.search?])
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

/// Drops the turns of the tests whose records show that they do not run the change, and counts those tests.
fn rule_out(turns: &mut Vec<Turn>, grounds: &[Ground], verdicts: &BTreeMap<SymbolId, Verdict>) -> usize {
    // No record sees into another process.
    let is_ruled_out = |turn: &mut Turn| {
        verdicts.get(&turn.test) == Some(&Verdict::DidNotRun) && grounds[turn.search] != Ground::Launch
    };
    let mut ruled_out: FxHashSet<_> = turns.extract_if(.., is_ruled_out).map(|turn| turn.test).collect();
    for kept in turns {
        ruled_out.remove(&kept.test);
    }
    ruled_out.len()
}

/// Where records have a say, the tests that ran the change come first, with those that have a sure chain and no record.
fn put_known_first(selected: &mut [Selected], selections: &[Selection], recorded: &Recorded) {
    let has_sure_chain = |selected: &Selected| {
        let reached = selected.search.and_then(|search| selections[search].chains.get(selected.test));
        reached.is_some_and(|reached| reached.confidence.is_asserted())
    };
    let is_known =
        |selected: &Selected| selected.is_recorded || has_sure_chain(selected) && !recorded.holds(selected.test);
    if selected.iter().any(|selected| selected.is_recorded) {
        selected.sort_by_cached_key(|selected| !is_known(selected));
    }
}

/// Adds the tests that only their records lead to.
fn add_recorded(selected: &mut Vec<Selected>, verdicts: &BTreeMap<SymbolId, Verdict>) {
    let known: FxHashSet<_> = selected.iter().map(|selected| selected.test).collect();
    let missed = verdicts.iter().filter(|&(test, &verdict)| verdict <= Verdict::RanUser && !known.contains(test));
    selected.extend(missed.map(|(&test, &verdict)| Selected {
        test,
        ground: Ground::Record,
        is_recorded: verdict == Verdict::Ran,
        search: None,
    }));
}

fn count_unlikely(selections: &[Selection], selected: &[Selected], verdicts: &BTreeMap<SymbolId, Verdict>) -> usize {
    let candidates = selections.iter().flat_map(|selection| &selection.tests).map(|candidate| candidate.test);
    let mut left_out: FxHashSet<_> =
        candidates.filter(|test| verdicts.get(test) != Some(&Verdict::DidNotRun)).collect();
    for selected in selected {
        left_out.remove(&selected.test);
    }
    left_out.len()
}
