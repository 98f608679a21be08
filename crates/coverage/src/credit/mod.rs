//! Which symbols a report credits to each test.

mod lines;
mod once;

use std::collections::{BTreeMap, BTreeSet};

use lodemap_analysis::Snapshot;
use lodemap_analysis::symbols::test_homes;
use lodemap_graph::{CodeGraph, FileId, SymbolId};

use crate::names::Names;
use crate::report::{Format, Report, Run};
use crate::{Error, Fault, Result, places};
use lines::Sources;

/// What is known of a report beside its content.
pub struct Origin<'a> {
    /// As the user spelt it.
    pub name: &'a str,
    /// Its path in the map's form, if it lies under the root.
    pub path: Option<&'a str>,
    /// When it was written, in milliseconds since 1970.
    pub time: i64,
    /// The tests that it is of, as far as it names none.
    pub tests: &'a [SymbolId],
}

/// A report in the terms of the map.
pub struct Credited {
    pub(crate) time: i64,
    pub(crate) executions: Vec<Execution>,
    /// The files in which a function that is not credited to a test was not executed by it.
    pub(crate) measured: BTreeSet<FileId>,
    /// The functions of which a run may matter to tests that it is not credited to.
    pub(crate) shared: BTreeSet<SymbolId>,
    /// The files that are no longer as the run found them.
    pub outdated: BTreeSet<FileId>,
    /// The same for files that are no source.
    pub(crate) newer_data: BTreeSet<FileId>,
    /// The names of the runs that fit no test, or several.
    pub unknown: BTreeSet<String>,
    /// The tests that stopped before their end, and so get no record.
    pub broken_off: Vec<SymbolId>,
}

/// What some tests executed, as far as it is not known which of them did.
#[derive(Default)]
pub(crate) struct Execution {
    pub(crate) tests: Vec<SymbolId>,
    /// All of it, with what `around` has.
    pub(crate) symbols: BTreeSet<SymbolId>,
    /// By set-up and tear-down.
    around: BTreeSet<SymbolId>,
    /// The names under which it ran. A test that was skipped, or whose set-up failed, has none.
    names: BTreeSet<String>,
    /// It stopped before its end, as one does that fails.
    is_broken_off: bool,
}

impl Credited {
    pub fn of(snapshot: &Snapshot, report: &Report, origin: &Origin<'_>) -> Result<Credited> {
        let graph = snapshot.graph();
        let refuse = |fault| Error::Report { report: origin.name.to_owned(), fault };
        let near = origin.tests.first().map(|&test| graph.symbol(test).path()).or(origin.path).unwrap_or_default();
        let files = places::files_of(snapshot.map(), report, near).map_err(refuse)?;
        let sources = Sources::read(snapshot, report, files, origin.time)?;
        if let Some(why) = sources.objection() {
            return Err(refuse(Fault::Foreign(why)));
        }

        let names = Names::of(graph);
        let near = sources.measured().next().map_or(near, |file| &graph.file(file).path);
        let named: Vec<_> = report.runs.iter().map(|run| names.tests(&run.name, near)).collect();
        // Beside the runs of tests, one without a name is what coverage.py saw at import.
        let has_import = report.format == Format::CoveragePy && named.iter().any(|tests| !tests.is_empty());
        let mut executions = Executions::default();
        let mut shared = BTreeSet::new();
        let mut unknown = BTreeSet::new();
        for (run, named) in report.runs.iter().zip(named) {
            let tests = if named.is_empty() && !has_import { origin.tests } else { named };
            let symbols = sources.symbols(run);
            if tests.is_empty() {
                unknown.extend(Some(run.name.clone()).filter(|name| !name.is_empty()));
                // A test that is not in the map depends on what it executes no more than any other does.
                if !is_of_a_test(run) {
                    shared.extend(once::at_import(graph, &symbols));
                }
            } else {
                let is_whole_test = report.format == Format::CoveragePy && !run.is_around && tests.len() == 1;
                executions.add(tests, run, symbols).is_broken_off |=
                    is_whole_test && sources.is_broken_off(run, tests[0]);
            }
        }

        let mut executions = executions.in_order;
        if report.format == Format::CoveragePy {
            shared.extend(once::shared(snapshot, &executions)?);
            once::share_objects(graph, &mut executions);
            once::share_fixtures(snapshot, &mut executions)?;
        }
        let (executions, partial): (Vec<_>, Vec<_>) =
            executions.into_iter().partition(|execution| execution.is_whole(graph, report.format));
        let broken_off = partial.iter().filter(|execution| execution.is_broken_off);
        let broken_off = broken_off.flat_map(|execution| &execution.tests).copied().collect();
        if executions.is_empty() {
            return Err(refuse(unknown.pop_first().map_or(Fault::Unnamed, Fault::UnknownTests)));
        }
        let measured = sources.measured().collect();
        Ok(Credited {
            time: origin.time,
            executions,
            measured,
            shared,
            outdated: sources.outdated,
            newer_data: sources.newer_data,
            unknown,
            broken_off,
        })
    }

    /// How many tests it has a record for.
    pub fn tests(&self) -> usize {
        self.executions.iter().flat_map(|execution| &execution.tests).collect::<BTreeSet<_>>().len()
    }

    /// How many files of the map it measured.
    pub fn files(&self) -> usize {
        self.measured.len()
    }
}

impl Execution {
    /// Whether it shows all that its tests execute. One that several classes inherit must have run in each.
    fn is_whole(&self, graph: &CodeGraph, format: Format) -> bool {
        let homes = test_homes(graph, graph.symbol(self.tests[0])).filter(|home| graph.below(home.id).is_empty());
        let is_by_class = format == Format::CoveragePy && self.names.iter().any(|name| name.contains("::"));
        !self.is_broken_off && self.names.len() >= if is_by_class { homes.count().max(1) } else { 1 }
    }
}

/// Any other name may be a static context, under which the imports are recorded too. Set-up may serve later tests.
fn is_of_a_test(run: &Run) -> bool {
    run.name.contains("::") && !run.is_around
}

#[derive(Default)]
struct Executions<'t> {
    in_order: Vec<Execution>,
    places: BTreeMap<&'t [SymbolId], usize>,
}

impl<'t> Executions<'t> {
    fn add(&mut self, tests: &'t [SymbolId], run: &Run, symbols: BTreeSet<SymbolId>) -> &mut Execution {
        let place = *self.places.entry(tests).or_insert(self.in_order.len());
        if place == self.in_order.len() {
            self.in_order.push(Execution { tests: tests.to_vec(), ..Execution::default() });
        }
        let execution = &mut self.in_order[place];
        if run.is_around {
            execution.around.extend(&symbols);
        } else {
            execution.names.insert(run.name.clone());
        }
        execution.symbols.extend(symbols);
        execution
    }
}
