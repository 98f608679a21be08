//! What recorded runs say of a change.
//!
//! A record shows only which functions a test executed. So the graph leads from a change to the nearest functions that
//! were watched, and the records lead from those to the tests. The same walk, from all that has changed since the run,
//! finds the records that no longer hold.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use lodemap_graph::{CodeGraph, FileId, Impact, Seed, SymbolId, SymbolRef};
use lodemap_model::Flags;

use super::Weights;
use super::packages::tests_resting_on;
use crate::naming::{MAX_FILES, naming};
use crate::{Result, Snapshot};

/// The records that were made of one state of the code, in the terms of this map.
pub struct Recording {
    /// The functions that matter to no test but those that executed them.
    pub watched: HashSet<SymbolId>,
    /// What is new since, or acts otherwise.
    pub changed: Vec<SymbolId>,
    pub traces: Vec<Trace>,
}

/// What some tests executed.
pub struct Trace {
    pub tests: Vec<SymbolId>,
    pub executed: Vec<SymbolId>,
    /// Some of what they executed is gone.
    pub has_lost_code: bool,
    /// The files in which their run would have shown what it executed.
    pub measured: Rc<BTreeSet<FileId>>,
    pub age: Age,
}

/// When a report was written, in milliseconds since 1970, and the commit at which it was added.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Age {
    pub time: i64,
    pub commit: Option<String>,
}

/// All of a repository's records. The default has none.
#[derive(Default)]
pub struct Recorded {
    recordings: Vec<Recording>,
    /// The tests that have a record, and whether it still holds.
    holding: HashMap<SymbolId, bool>,
}

/// What a test's record says of a change. The lower prevails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Ran,
    /// It leaves the test to the graph.
    Silent,
    DidNotRun,
}

/// Where the effects of a change meet the watched functions.
struct Exposure {
    chains: Impact,
    /// The files of the watched functions that it reaches.
    files: BTreeSet<FileId>,
}

/// What has changed since a recording, as far as it can bear on a test.
struct Causes {
    seeds: Vec<Seed>,
    /// The tests whose whole package is concerned.
    tests: HashSet<SymbolId>,
}

impl Recorded {
    pub fn of(snapshot: &Snapshot, recordings: Vec<Recording>) -> Result<Recorded> {
        let graph = snapshot.graph();
        let mut holding = HashMap::new();
        for recording in &recordings {
            let causes = recording.causes(snapshot)?;
            let exposure = recording.exposure(graph, &causes.seeds);
            for trace in &recording.traces {
                let is_untouched = !trace.has_lost_code && recording.verdict(trace, &exposure) == Verdict::DidNotRun;
                for &test in &trace.tests {
                    let holds = is_untouched && exposure.chains.get(test).is_none() && !causes.tests.contains(&test);
                    *holding.entry(test).or_insert(true) &= holds;
                }
            }
        }
        Ok(Recorded { recordings, holding })
    }

    /// How many tests have a record.
    pub fn tests(&self) -> usize {
        self.holding.len()
    }

    /// How many of those records hold, since nothing that their tests may run has changed.
    pub fn holding(&self) -> usize {
        self.holding.values().filter(|&&holds| holds).count()
    }

    pub fn oldest(&self) -> Option<&Age> {
        self.traces().map(|trace| &trace.age).min()
    }

    /// All that these tests have been seen to execute.
    pub fn executed_by(&self, tests: &BTreeSet<SymbolId>) -> BTreeSet<SymbolId> {
        let theirs = self.traces().filter(|trace| trace.tests.iter().any(|test| tests.contains(test)));
        theirs.flat_map(|trace| &trace.executed).copied().collect()
    }

    /// The tests whose records show that they do not run a function.
    pub fn passing_by(&self, graph: &CodeGraph, function: SymbolId) -> HashSet<SymbolId> {
        let verdicts = self.verdicts(graph, &[Seed::body(function)]).into_iter();
        verdicts.filter(|&(_, verdict)| verdict == Verdict::DidNotRun).map(|(test, _)| test).collect()
    }

    /// Those of `functions` that no test has executed, and that none may reach whose record does not rule it out.
    /// Tests may start the entry points that are `launched`.
    pub fn untested(&self, graph: &CodeGraph, functions: &[SymbolId], launched: &[SymbolId]) -> Vec<SymbolId> {
        let executed: HashSet<_> = self.traces().flat_map(|trace| &trace.executed).collect();
        let is_tester = |id| graph.symbol(id).flags.has(Flags::TEST) || launched.contains(&id);
        let is_watched = |id: &SymbolId| self.recordings.iter().any(|recording| recording.watched.contains(id));
        let unexecuted = functions.iter().copied().filter(|id| !executed.contains(id));
        let (watched, unwatched): (Vec<_>, Vec<_>) = unexecuted.partition(is_watched);

        let mut untested = graph.untested(&unwatched, is_tester);
        // None of them was executed, so the same tests pass by all those of one file.
        for in_file in watched.chunk_by(|a, b| graph.symbol(*a).file == graph.symbol(*b).file) {
            let passing = self.passing_by(graph, in_file[0]);
            untested.extend(graph.untested(in_file, |id| is_tester(id) && !passing.contains(&id)));
        }
        untested.sort_unstable();
        untested
    }

    /// For each test that has a record.
    pub(super) fn verdicts(&self, graph: &CodeGraph, seeds: &[Seed]) -> BTreeMap<SymbolId, Verdict> {
        let mut verdicts = BTreeMap::new();
        for recording in &self.recordings {
            let exposure = recording.exposure(graph, seeds);
            for trace in &recording.traces {
                let of_trace = recording.verdict(trace, &exposure);
                for &test in &trace.tests {
                    let can_rule_out = self.holding[&test] && exposure.chains.get(test).is_none();
                    let verdict = if can_rule_out { of_trace } else { of_trace.min(Verdict::Silent) };
                    let known = verdicts.entry(test).or_insert(verdict);
                    *known = verdict.min(*known);
                }
            }
        }
        verdicts
    }

    fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.recordings.iter().flat_map(|recording| &recording.traces)
    }
}

impl Recording {
    /// Whether nothing has changed since that could bear on any test. A run leaves reports and logs, which do not.
    pub fn is_current(&self, snapshot: &Snapshot) -> Result<bool> {
        let Causes { seeds, tests } = self.causes(snapshot)?;
        let is_code = |id: &SymbolId| snapshot.graph().symbol(*id).language().is_some();
        Ok(seeds.is_empty() && tests.is_empty() && !self.changed.iter().any(is_code))
    }

    fn causes(&self, snapshot: &Snapshot) -> Result<Causes> {
        let graph = snapshot.graph();
        let changed = || self.changed.iter().map(|&id| graph.symbol(id));
        let has_effect = |symbol: &SymbolRef| symbol.language().is_some() || graph.fan_in(symbol.id) > 0;
        let mut seeds: Vec<_> = changed().filter(has_effect).map(|symbol| Seed::body(symbol.id)).collect();
        let paths: BTreeSet<_> = changed().map(|symbol| symbol.path()).collect();
        let mut tests: HashSet<_> = tests_resting_on(graph, paths).into_iter().flat_map(|(_, tests)| tests).collect();

        let others: Vec<_> = changed().filter(|symbol| symbol.language().is_none()).collect();
        if others.len() > MAX_FILES {
            tests.extend(graph.flagged(Flags::TEST).map(|test| test.id));
        } else {
            for file in others {
                seeds.extend(naming(snapshot, file.path())?.into_iter().filter_map(|naming| naming.seed(graph)));
            }
        }
        Ok(Causes { seeds, tests })
    }

    fn exposure(&self, graph: &CodeGraph, seeds: &[Seed]) -> Exposure {
        let chains = graph.chains_up_to(seeds, &Weights::fitted().costs, |id| self.watched.contains(&id));
        let ends = chains.reached().iter().filter(|reached| self.watched.contains(&reached.id));
        let files = ends.map(|end| graph.symbol(end.id).file).collect();
        Exposure { chains, files }
    }

    fn verdict(&self, trace: &Trace, exposure: &Exposure) -> Verdict {
        let met = trace.executed.iter().filter_map(|&id| exposure.chains.get(id));
        let verdicts = met.filter_map(|reached| match (reached.step, self.watched.contains(&reached.id)) {
            (None, _) => Some(Verdict::Ran),
            (Some(_), true) if reached.confidence.is_asserted() => Some(Verdict::Ran),
            (Some(_), true) => Some(Verdict::Silent),
            (Some(_), false) => None,
        });
        let is_blind = !exposure.files.is_subset(&trace.measured);
        verdicts.chain(is_blind.then_some(Verdict::Silent)).min().unwrap_or(Verdict::DidNotRun)
    }
}
