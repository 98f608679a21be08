//! The records that were made of one state of the code. Symbols are indexes into its baseline.

use std::collections::BTreeSet;
use std::rc::Rc;

use lodemap_analysis::Snapshot;
use lodemap_analysis::selection::{Age, Recorded, Recording, Trace};
use lodemap_graph::{CodeGraph, FileId, SymbolId};
use lodemap_languages::Rules;
use lodemap_model::{EdgeKind, Flags, SymbolKind};
use serde::{Deserialize, Serialize};

use crate::baseline::{Baseline, Drift, predecessors};
use crate::credit::Execution;
use crate::{Credited, Result};

#[derive(Serialize, Deserialize)]
pub(crate) struct Batch {
    baseline: Baseline,
    /// As in [`Credited`].
    shared: BTreeSet<u32>,
    reports: Vec<StoredReport>,
}

#[derive(Serialize, Deserialize)]
struct StoredReport {
    time: i64,
    commit: Option<String>,
    /// The files' own symbols.
    measured: Vec<u32>,
    records: Vec<Record>,
}

#[derive(Serialize, Deserialize)]
struct Record {
    tests: Vec<u32>,
    executed: Vec<u32>,
}

impl Batch {
    pub(crate) fn new(snapshot: &Snapshot) -> Result<Batch> {
        Ok(Batch { baseline: Baseline::of(snapshot)?, shared: BTreeSet::new(), reports: Vec::new() })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.reports.iter().all(|report| report.records.is_empty())
    }

    /// The code must not have drifted from the baseline.
    pub(crate) fn add(&mut self, graph: &CodeGraph, reports: &[Credited], earlier: &Recorded, commit: Option<&str>) {
        let predecessors = predecessors(graph, &self.baseline.successors(graph));
        let stored = |id: &SymbolId| predecessors[id.index()];
        for report in reports {
            let records = report.executions.iter().map(|execution| Record {
                tests: execution.tests.iter().filter_map(stored).collect(),
                executed: with_earlier(execution, earlier).iter().filter_map(stored).collect(),
            });
            self.reports.push(StoredReport {
                time: report.time,
                commit: commit.map(str::to_owned),
                measured: report.measured.iter().filter_map(|&file| stored(&graph.file_symbol(file).id)).collect(),
                records: records.collect(),
            });
            self.shared.extend(report.shared.iter().filter_map(stored));
            let outdated = report.outdated.iter().chain(&report.newer_data).flat_map(|&file| graph.symbols_in(file));
            outdated.filter_map(|symbol| stored(&symbol.id)).for_each(|old| self.baseline.forget(old));
        }
    }

    /// Drops the records of `tests`. Those of tests that this map lacks may serve another worktree.
    pub(crate) fn drop_tests(&mut self, graph: &CodeGraph, tests: &BTreeSet<SymbolId>) {
        let successors = self.baseline.successors(graph);
        for report in &mut self.reports {
            for record in &mut report.records {
                record.tests.retain(|&old| successors[old as usize].is_none_or(|now| !tests.contains(&now)));
            }
            report.records.retain(|record| !record.tests.is_empty());
        }
        self.reports.retain(|report| !report.records.is_empty());
    }

    /// The same in the terms of a map that may have drifted.
    pub(crate) fn recording(&self, snapshot: &Snapshot) -> Result<Recording> {
        let graph = snapshot.graph();
        let was_watched = self.watched();
        let Drift { successors, changed, reheaded, gone } = self.baseline.drift(snapshot, &was_watched)?;
        let now = |old: &u32| successors[*old as usize];

        let watched = successors.iter().zip(&was_watched).filter(|&(_, &was)| was).filter_map(|(now, _)| *now);
        let watched = watched.filter(|id| !reheaded.contains(id) && !may_run_in_build(graph, *id)).collect();
        let mut traces = Vec::new();
        for report in &self.reports {
            let age = Age { time: report.time, commit: report.commit.clone() };
            let measured: Rc<BTreeSet<_>> = Rc::new(self.measured_now(graph, report, &successors));
            let is_test = |id: &SymbolId| graph.symbol(*id).flags.has(Flags::TEST);
            traces.extend(report.records.iter().map(|record| {
                let mut executed: Vec<_> = record.executed.iter().filter_map(now).collect();
                executed.sort_unstable();
                Trace {
                    tests: record.tests.iter().filter_map(now).filter(is_test).collect(),
                    has_lost_code: executed.len() < record.executed.len(),
                    executed,
                    measured: Rc::clone(&measured),
                    age: age.clone(),
                }
            }));
        }
        Ok(Recording { watched, changed, gone, traces })
    }

    /// By symbol, whether a record without it shows that its test does not depend on it.
    fn watched(&self) -> Vec<bool> {
        let measured: BTreeSet<_> = self.reports.iter().flat_map(|report| &report.measured).collect();
        let files = self.baseline.files();
        let symbols = (0..).zip(&self.baseline.symbols).zip(files);
        symbols
            .map(|((old, print), file)| print.is_traceable && measured.contains(&file) && !self.shared.contains(&old))
            .collect()
    }

    /// A function that has moved to a new file was still measured.
    fn measured_now(
        &self,
        graph: &CodeGraph,
        report: &StoredReport,
        successors: &[Option<SymbolId>],
    ) -> BTreeSet<FileId> {
        let inside = report.measured.iter().flat_map(|&file| self.baseline.symbols_of_file(file));
        inside.filter_map(|old| successors[old]).map(|now| graph.symbol(now).file).collect()
    }
}

/// A run may have had only some of a test's cases, so what its record shows still counts for as long as that holds.
fn with_earlier(execution: &Execution, earlier: &Recorded) -> BTreeSet<SymbolId> {
    let known = if let [test] = execution.tests[..] { earlier.known_of(test) } else { Vec::new() };
    execution.symbols.iter().copied().chain(known).collect()
}

/// A compiler may work out a constant's value itself, and then no run shows the call.
fn may_run_in_build(graph: &CodeGraph, function: SymbolId) -> bool {
    let is_compiled = graph.symbol(function).language().is_some_and(|language| Rules::of(language).is_static);
    let mut calls = graph.incoming(function).filter(|edge| edge.kind == EdgeKind::Calls);
    is_compiled && calls.any(|call| graph.symbol(call.from).kind == SymbolKind::Constant)
}
