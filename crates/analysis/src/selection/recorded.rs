//! What recorded runs say of a change.
//!
//! A record shows only which functions a test executed. So the graph leads from a change to the nearest functions that
//! were watched, and the records lead from those to the tests. The same walk, from all that has changed since the run,
//! finds the records that no longer hold.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use lodemap_graph::{CodeGraph, FileId, Impact, Seed, SymbolId};
use lodemap_model::{EdgeKind, Flags};

use super::Weights;
use super::causes::Causes;
use crate::{Result, Snapshot};

/// The records that were made of one state of the code, in the terms of this map.
pub struct Recording {
    /// The functions that matter to no test but those that executed them.
    pub watched: HashSet<SymbolId>,
    /// What is new since, or acts otherwise.
    pub changed: Vec<SymbolId>,
    /// The paths of the files that have gone since.
    pub gone: Vec<String>,
    pub traces: Vec<Trace>,
}

/// What some tests executed.
pub struct Trace {
    pub tests: Vec<SymbolId>,
    /// Sorted.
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
    /// For each of them, the indexes of its recordings and of its traces in those.
    places: HashMap<SymbolId, Vec<(usize, usize)>>,
}

/// What a test's record says of a change. The lower prevails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Verdict {
    Ran,
    /// It executed code that surely uses what has changed.
    RanUser,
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

impl Recorded {
    pub fn of(snapshot: &Snapshot, recordings: Vec<Recording>) -> Result<Recorded> {
        let graph = snapshot.graph();
        let mut holding = HashMap::new();
        let mut places = HashMap::<_, Vec<_>>::new();
        for (outer, recording) in recordings.iter().enumerate() {
            let causes = Causes::of(snapshot, &recording.changed, &recording.gone)?;
            let exposure = recording.exposure(graph, &causes.seeds);
            for (inner, trace) in recording.traces.iter().enumerate() {
                let is_untouched = !trace.has_lost_code && recording.verdict(trace, &exposure) == Verdict::DidNotRun;
                for &test in &trace.tests {
                    let holds = is_untouched && exposure.chains.get(test).is_none() && !causes.tests.contains(&test);
                    *holding.entry(test).or_insert(true) &= holds;
                    places.entry(test).or_default().push((outer, inner));
                }
            }
        }
        Ok(Recorded { recordings, holding, places })
    }

    /// How many tests have a record.
    pub fn tests(&self) -> usize {
        self.holding.len()
    }

    /// How many of those records hold, since nothing that their tests may run has changed.
    pub fn holding(&self) -> usize {
        self.holding.values().filter(|&&holds| holds).count()
    }

    pub fn holds(&self, test: SymbolId) -> bool {
        self.holding.get(&test) == Some(&true)
    }

    pub fn oldest(&self) -> Option<&Age> {
        self.traces().map(|trace| &trace.age).min()
    }

    /// All that these tests have been seen to execute.
    pub fn executed_by(&self, tests: &BTreeSet<SymbolId>) -> BTreeSet<SymbolId> {
        let theirs = self.traces().filter(|trace| trace.tests.iter().any(|test| tests.contains(test)));
        theirs.flat_map(|trace| &trace.executed).copied().collect()
    }

    /// What a test is known to execute, if it has a record of its own that holds.
    pub fn known_of(&self, test: SymbolId) -> Vec<SymbolId> {
        let own = self.traces_of(test).filter(|(_, trace)| trace.tests.len() == 1 && self.holds(test));
        own.flat_map(|(_, trace)| &trace.executed).copied().collect()
    }

    /// Whether a test's record shows that it runs none of these functions.
    pub fn passes_by(&self, graph: &CodeGraph, test: SymbolId, functions: &[SymbolId]) -> bool {
        let shows_it = |(recording, trace): (&Recording, &Trace)| {
            let is_seen =
                |id: &SymbolId| recording.watched.contains(id) && trace.measured.contains(&graph.symbol(*id).file);
            functions.iter().all(|id| is_seen(id) && trace.executed.binary_search(id).is_err())
        };
        self.holds(test) && self.traces_of(test).all(shows_it)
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
        untested.extend(graph.untested(&watched, |id| is_tester(id) && !self.passes_by(graph, id, &watched)));
        untested.sort_unstable();
        untested
    }

    /// For each test that has a record.
    pub(super) fn verdicts(&self, graph: &CodeGraph, seeds: &[Seed]) -> BTreeMap<SymbolId, Verdict> {
        let mut verdicts = BTreeMap::new();
        // A record that says otherwise was most likely added under the wrong test's name.
        let calls = seeds.iter().filter(|_| self.tests() > 0).flat_map(|seed| graph.incoming(seed.id));
        let callers: HashSet<_> = calls.filter(|edge| edge.kind == EdgeKind::Calls).map(|edge| edge.from).collect();
        for recording in &self.recordings {
            let exposure = recording.exposure(graph, seeds);
            for trace in &recording.traces {
                let of_trace = recording.verdict(trace, &exposure);
                for &test in &trace.tests {
                    let can_rule_out =
                        self.holds(test) && exposure.chains.get(test).is_none() && !callers.contains(&test);
                    let verdict = if can_rule_out { of_trace } else { of_trace.min(Verdict::Silent) };
                    let known = verdicts.entry(test).or_insert(verdict);
                    *known = verdict.min(*known);
                }
            }
        }
        verdicts
    }

    fn traces_of(&self, test: SymbolId) -> impl Iterator<Item = (&Recording, &Trace)> {
        let places = self.places.get(&test).into_iter().flatten();
        places.map(|&(outer, inner)| (&self.recordings[outer], &self.recordings[outer].traces[inner]))
    }

    fn traces(&self) -> impl Iterator<Item = &Trace> {
        self.recordings.iter().flat_map(|recording| &recording.traces)
    }
}

impl Recording {
    /// Whether nothing has changed since that could bear on any test. A run leaves reports and logs, which do not.
    pub fn is_current(&self, snapshot: &Snapshot) -> Result<bool> {
        let Causes { seeds, tests } = Causes::of(snapshot, &self.changed, &self.gone)?;
        let is_code = |id: &SymbolId| !snapshot.graph().symbol(*id).is_text();
        Ok(seeds.is_empty() && tests.is_empty() && !self.changed.iter().any(is_code))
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
            (Some(_), true) if reached.confidence.is_asserted() => Some(Verdict::RanUser),
            (Some(_), true) => Some(Verdict::Silent),
            (Some(_), false) => None,
        });
        let is_blind = !exposure.files.is_subset(&trace.measured);
        verdicts.chain(is_blind.then_some(Verdict::Silent)).min().unwrap_or(Verdict::DidNotRun)
    }
}
