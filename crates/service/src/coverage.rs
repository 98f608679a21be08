//! `coverage`: the records of what each test executed, from the reports of the user's own tools.

use std::collections::BTreeSet;
use std::fs::File;
use std::io;
use std::path::{Path, PathBuf};

use lodemap_analysis::count;
use lodemap_analysis::target::covered;
use lodemap_answer::coverage::Records;
use lodemap_answer::{Answer, Code, Error, Reply, Result, Step, Text};
use lodemap_coverage::{Credited, Origin, Report};
use lodemap_graph::SymbolId;
use lodemap_model::Flags;
use lodemap_records::coverage::shelf;
use lodemap_records::headline;
use lodemap_system::{RealPath, since_epoch, with_slashes};
use serde::Serialize;

use crate::Context;
use crate::input::read_bytes;

const MAX_REPORT_BYTES: usize = 1 << 30;

#[derive(Debug, clap::Subcommand)]
pub enum CoverageOp {
    /// Read reports, so that `impact` selects the tests that really execute a change
    ///
    /// Add a report before the next edit. To record one:
    ///
    /// Python: pytest --cov=. --cov-context=test
    ///
    /// Go, with --test NAME: go test -run '^NAME$' -coverpkg=./... -coverprofile=c.out ./PACKAGE
    ///
    /// Jest, with --test FILE: npx jest FILE --coverage --coverageReporters=lcovonly
    Add {
        /// The database of coverage.py, an LCOV file or a Go profile
        #[arg(required = true)]
        file: Vec<PathBuf>,
        /// The test, or the file or folder of tests, that was run for a report that names none
        #[arg(long, value_name = "TARGET")]
        test: Option<String>,
    },
    /// Say how many tests have a record, how many of those still hold, and how old they are
    Status,
    /// Remove the repository's records
    Clear,
}

#[derive(Serialize)]
#[serde(tag = "state", rename_all = "snake_case")]
enum Outcome {
    Added { reports: Vec<Added> },
    Recorded { coverage: Option<Records>, suite: usize },
    Cleared { had_records: bool },
}

#[derive(Serialize)]
struct Added {
    path: String,
    tests: usize,
    /// How many files of the map it measured.
    files: usize,
}

impl CoverageOp {
    pub fn run(&self, cx: &Context) -> Result<Reply> {
        let shelf = shelf(cx.tree)?;
        let outcome = match self {
            CoverageOp::Add { file: files, test } => {
                let tests = test.as_deref().map(|target| tests_in(cx, target)).transpose()?.unwrap_or_default();
                let reports = files.iter().map(|file| credit(cx, file, &tests)).collect::<Result<Vec<_>>>()?;
                let added = files.iter().zip(&reports).map(|(file, report)| Added {
                    path: file.display().to_string(),
                    tests: report.tests(),
                    files: report.files(),
                });
                let added = added.collect();
                shelf.add(cx.snapshot()?, reports, cx.tree.head().map(String::as_str))?;
                Outcome::Added { reports: added }
            }
            CoverageOp::Status => {
                let coverage = Records::of(&shelf.recorded(cx.snapshot()?)?);
                if coverage.is_none() {
                    cx.sheet.suggest(Step::new("coverage").arg("op", "add").arg("file", "FILE"));
                }
                Outcome::Recorded { coverage, suite: cx.graph()?.flagged(Flags::TEST).count() }
            }
            CoverageOp::Clear => Outcome::Cleared { had_records: shelf.clear()? },
        };
        cx.sheet.reply(&outcome)
    }
}

fn tests_in(cx: &Context, typed: &str) -> Result<Vec<SymbolId>> {
    let graph = cx.graph()?;
    let target = cx.target(typed)?;
    let inside = covered(graph, &target).into_iter();
    let tests: BTreeSet<_> = inside.filter(|&id| graph.symbol(id).flags.has(Flags::TEST)).collect();
    if tests.is_empty() {
        let mend = "give --test the test that was run, or its file";
        return Err(Error::new(Code::InvalidArgument, format!("{target} is no test, and holds none"), mend));
    }
    Ok(tests.into_iter().collect())
}

fn credit(cx: &Context, file: &Path, tests: &[SymbolId]) -> Result<Credited> {
    let name = with_slashes(file);
    let unreadable = |cause: io::Error| {
        Error::new(Code::InvalidCoverage, format!("cannot read {name}: {cause}"), "name a coverage report")
    };
    let found = file.metadata().map_err(unreadable)?;
    if found.len() > MAX_REPORT_BYTES as u64 {
        let message = format!("{name} is longer than {MAX_REPORT_BYTES} bytes");
        return Err(Error::new(Code::InputTooLong, message, "record and add the tests in several parts"));
    }
    let bytes = read_bytes(File::open(file), "report", MAX_REPORT_BYTES, unreadable)?;
    let report =
        Report::read(&bytes).map_err(|fault| lodemap_coverage::Error::Report { report: name.clone(), fault })?;

    let written = since_epoch(found.modified().map_err(unreadable)?);
    let whole = file.real_path().unwrap_or_default();
    let path = whole.strip_prefix(cx.workspace.root()).ok().and_then(Path::to_str);
    let origin = Origin { name: &name, path, time: written.as_millis().try_into().unwrap_or(i64::MAX), tests };
    let credited = Credited::of(cx.snapshot()?, &report, &origin)?;

    if let Some(&first) = credited.outdated.first() {
        let (files, path) = (count(credited.outdated.len(), "file"), &cx.graph()?.file(first).path);
        cx.gaps.add(format!(
            "{files} changed after {name} was written, such as {path}; the graph decides for their tests"
        ));
    }
    if let Some(&first) = credited.broken_off.first() {
        let (tests, first) = (count(credited.broken_off.len(), "test"), cx.graph()?.symbol(first));
        cx.gaps.add(format!("{tests} stopped early and got no record, such as {first}"));
    }
    if let Some(first) = credited.unknown.first() {
        let names = count(credited.unknown.len(), "name");
        cx.gaps.add(format!("passed over {names} in {name} that no one test has, such as {}", headline(first)));
    }
    Ok(credited)
}

impl Answer for Outcome {
    fn write(&self, out: &mut Text) {
        match self {
            Outcome::Added { reports } => {
                let tests = reports.iter().map(|report| report.tests).sum();
                let from = match &reports[..] {
                    [only] => format!("{}, which measured {}", only.path, count(only.files, "file")),
                    several => count(several.len(), "report"),
                };
                out.line(format_args!("recorded {} from {from}", count(tests, "test")));
            }
            Outcome::Recorded { coverage: Some(records), suite } => {
                out.line(format_args!(
                    "{records}; it still holds for {} of the map's {}",
                    records.holding,
                    count(*suite, "test")
                ));
            }
            Outcome::Recorded { coverage: None, .. } | Outcome::Cleared { had_records: false } => {
                out.line("no coverage is recorded");
            }
            Outcome::Cleared { had_records: true } => {
                out.line("removed the coverage of this repository and all its worktrees")
            }
        }
    }
}
