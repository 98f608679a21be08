//! The part of the answer that says which tests to run, and how.

use std::fmt::{self, Display};

use lodemap_analysis::selection::{Ground, Recorded, Tests, WholeSuite, ranks_without_command, suite_commands};
use lodemap_analysis::symbols::short;
use lodemap_analysis::{Brief, Snapshot};
use lodemap_graph::{CodeGraph, Route};
use lodemap_model::Confidence;
use serde::Serialize;

use super::pick::{self, Lists};
use crate::coverage::Records;
use crate::{Page, Result, commands};

/// The commands name the others.
const AS_TEXT: usize = 5;
const AS_JSON: usize = 10;
/// A longer chain is shown by its ends.
const CHAIN_NAMES: usize = 3;

#[derive(Serialize)]
pub(super) struct Testing {
    pub(super) tests: Page<Test>,
    pub(super) commands: Commands,
    /// Why most of the suite is selected, if it is. The safe commands then run all of it.
    pub(super) run_all: Option<String>,
    pub(super) coverage: Option<Coverage>,
}

#[derive(Serialize)]
pub(super) struct Test {
    #[serde(flatten)]
    pub(super) symbol: Brief,
    tier: &'static str,
    confidence: Confidence,
    /// The ids from the test to the change, without the test's own.
    chain: Vec<String>,
    /// The chain ends where a process is started, which may be a program that the change reaches.
    launches: bool,
    /// Its record shows that it ran the change.
    recorded: bool,
    /// Why it is selected, if no chain of edges leads from it to the change.
    #[serde(skip_serializing_if = "Option::is_none")]
    why: Option<String>,
    #[serde(skip)]
    names: Vec<String>,
    #[serde(skip)]
    is_changed: bool,
}

#[derive(Serialize)]
pub(super) struct Commands {
    pub(super) first: Vec<String>,
    /// For the tests of both tiers. Empty if the first has them all.
    pub(super) safe: Vec<String>,
}

#[derive(Serialize)]
pub(super) struct Coverage {
    #[serde(flatten)]
    records: Records,
    /// How many of the selected tests are known to have run the change.
    selected: usize,
    /// How many tests the graph alone would have selected too.
    ruled_out: usize,
    /// How many others are left to the graph, since code that they may run has changed.
    outdated: usize,
}

impl Testing {
    pub(super) fn new(lists: Lists<'_>, snapshot: &Snapshot, tests: &Tests, recorded: &Recorded) -> Result<Testing> {
        let sheet = lists.sheet;
        let for_tests = if lists.is_digest { commands::short_for_tests } else { commands::for_tests };
        let graph = snapshot.graph();
        let ranked = tests.ranked();
        let whole_suite = tests.whole_suite(graph);
        let safe = match whole_suite {
            Some(_) => commands::within_budget(sheet, suite_commands(snapshot, &ranked)?),
            None if tests.first() < ranked.len() => for_tests(sheet, snapshot, &ranked)?,
            None => Vec::new(),
        };
        // Two commands are not worth reading where the first has half of the tests.
        let is_one_tier =
            lists.is_digest && whole_suite.is_none() && !safe.is_empty() && ranked.len() <= 2 * tests.first();
        let first = if is_one_tier { Vec::new() } else { for_tests(sheet, snapshot, &ranked[..tests.first()])? };
        // A digest lists tests only where no command stands for them.
        let listed =
            if lists.is_digest { ranks_without_command(snapshot, &ranked)? } else { (0..ranked.len()).collect() };
        let test = |rank| Ok(Test::new(graph, tests, rank));
        let shown = if sheet.form.json { AS_JSON } else { AS_TEXT };
        let selected = tests.selected.iter().filter(|selected| selected.is_recorded).count();
        Ok(Testing {
            tests: lists.page("tests", listed, shown, pick::first(AS_TEXT), test)?,
            commands: Commands { first, safe },
            run_all: whole_suite.map(|why| match why {
                WholeSuite::Package(path) => format!("the whole package rests on {path}"),
                WholeSuite::Through(id) => format!("most tests reach the change through {}", graph.symbol(id)),
                WholeSuite::Widely => "most tests reach the change".to_owned(),
            }),
            coverage: Records::of(recorded).map(|records| Coverage {
                records,
                selected,
                ruled_out: tests.ruled_out,
                outdated: tests.outdated,
            }),
        })
    }
}

impl Commands {
    /// Those that run every selected test.
    pub(super) fn all(&self) -> &[String] {
        if self.safe.is_empty() { &self.first } else { &self.safe }
    }
}

impl Test {
    fn new(graph: &CodeGraph, tests: &Tests, rank: usize) -> Test {
        let selected = &tests.selected[rank];
        let id = selected.test;
        let chains = tests.chains_of(selected);
        let reached = chains.and_then(|chains| chains.get(id));
        let chain: Vec<_> =
            chains.iter().flat_map(|chains| chains.chain(id)).map(|step| graph.symbol(step.on)).collect();
        // The text leaves out the steps inside the test itself.
        let inner = chain.iter().take_while(|symbol| symbol.ancestors().any(|around| around.id == id)).count();
        let names: Vec<_> = chain[inner..].iter().map(|&symbol| short(symbol).to_owned()).collect();
        let named = |name: Option<&String>| name.cloned().unwrap_or_default();
        let why = match (&selected.ground, tests.guess_of(selected)) {
            (Ground::Package(path), _) => Some(format!("its package rests on {path}")),
            (Ground::Launch, _) => Some("starts a program that may run it".to_owned()),
            _ if selected.is_recorded => None,
            (Ground::Import, _) if names.is_empty() => Some("imports a module whose name is not known".to_owned()),
            (Ground::Import, _) => Some(format!("{} imports a module whose name is not known", named(names.last()))),
            (_, Some(Route::UnknownUrl)) => Some("requests a URL that could not be worked out".to_owned()),
            (_, Some(_)) => Some(format!("a framework may use {} in any test", named(names.first()))),
            (Ground::Record, None) => Some("was recorded running code that uses it".to_owned()),
            (Ground::Chain, None) => None,
        };
        Test {
            symbol: graph.symbol(id).into(),
            tier: if rank < tests.first() { "first" } else { "safe" },
            confidence: match reached {
                _ if selected.is_recorded => Confidence::Exact,
                Some(reached) if selected.ground == Ground::Chain => reached.confidence,
                _ => Confidence::Possible,
            },
            launches: selected.ground == Ground::Launch,
            recorded: selected.is_recorded,
            why,
            names,
            is_changed: reached.is_some_and(|reached| reached.depth == 0),
            chain: chain.iter().map(ToString::to_string).collect(),
        }
    }
}

impl Display for Test {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.symbol)?;
        match (&self.names[..], &self.why) {
            (_, Some(why)) => return write!(f, ": {why}"),
            ([], _) if self.is_changed => return write!(f, ": changed"),
            ([], _) if self.recorded => {}
            ([], _) => return write!(f, ": uses what changed"),
            ([first, .., before, last], _) if self.names.len() > CHAIN_NAMES => {
                write!(f, " → {first} → … → {before} → {last}")?;
            }
            (names, _) => write!(f, " → {}", names.join(" → "))?,
        }
        match (self.recorded, self.confidence.is_asserted()) {
            (true, _) => write!(f, " [recorded]"),
            (false, true) => Ok(()),
            (false, false) => write!(f, " [possible]"),
        }
    }
}

impl Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {} ran it, {} ruled out", self.records, self.selected, self.ruled_out)?;
        match self.outdated {
            0 => Ok(()),
            outdated => write!(f, "; {outdated} left to the graph until recorded again"),
        }
    }
}
