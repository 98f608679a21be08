//! What runners call the selected tests, and the commands that run them.

use std::collections::HashSet;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_languages::{Command, Grain, TestName, needs_headers, test_header};
use lodemap_model::SymbolKind;

use super::checkouts::test_commands;
use crate::symbols::{test_homes, test_name};
use crate::{Result, Snapshot};

/// No runner names a test in fewer, so that a longer list need not be tried.
const LEAST_BYTES_A_TEST: usize = 10;

/// Shell commands, to be run at the root, that run at least these tests, and as few others as their length allows.
///
/// Past `room` bytes, they name files instead of tests, then folders, then the suite.
pub fn commands(snapshot: &Snapshot, tests: &[SymbolId], room: usize) -> Result<Vec<String>> {
    let graph = snapshot.graph();
    let mut commands = Vec::new();
    // Beyond single tests, those of one class or file all lead to the same command, unless their headers differ.
    let mut scopes = HashSet::new();
    let scope = |test: SymbolRef| test.parent().filter(|_| !has_headers(test, Grain::File)).map(|parent| parent.id);
    let samples: Vec<_> =
        tests.iter().copied().filter(|&id| scopes.insert(scope(graph.symbol(id)).unwrap_or(id))).collect();
    for grain in [Grain::Test, Grain::File, Grain::Folder, Grain::Suite] {
        if grain == Grain::Test && tests.len() > room / LEAST_BYTES_A_TEST {
            continue;
        }
        let tests = if grain == Grain::Test { tests } else { &samples };
        commands = commands_at(snapshot, tests, grain)?;
        if commands.iter().map(String::len).sum::<usize>() <= room {
            break;
        }
    }
    Ok(commands)
}

/// The commands that run the whole suites of these tests.
pub fn suite_commands(snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    commands_at(snapshot, tests, Grain::Suite)
}

fn commands_at(snapshot: &Snapshot, tests: &[SymbolId], grain: Grain) -> Result<Vec<String>> {
    let commands = test_commands(snapshot.map(), names(snapshot, tests, grain)?, grain);
    Ok(commands.iter().filter_map(for_shell).collect())
}

fn for_shell(Command { folder, words }: &Command) -> Option<String> {
    let line = shlex::try_join(words.iter().map(String::as_str)).ok()?;
    Some(if folder.is_empty() { line } else { format!("(cd {} && {line})", shlex::try_quote(folder).ok()?) })
}

/// What each test's runner calls it, in order and without repeats.
pub fn runner_ids(snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    let project = snapshot.map().project();
    let mut seen = HashSet::new();
    let ids = names(snapshot, tests, Grain::Test)?.into_iter().filter_map(|name| project.test_id(&name));
    Ok(ids.filter(|id| seen.insert(id.clone())).collect())
}

fn names<'c>(snapshot: &'c Snapshot, tests: &[SymbolId], grain: Grain) -> Result<Vec<TestName<'c>>> {
    let graph = snapshot.graph();
    let mut names = Vec::new();
    for test in tests.iter().map(|&id| graph.symbol(id)) {
        let headers = if has_headers(test, grain) { headers(snapshot, test)? } else { Vec::new() };
        let is_in_class = test.parent().is_some_and(|parent| parent.kind == SymbolKind::Class);
        let names_class = is_in_class && grain == Grain::Test;
        for home in test_homes(graph, test) {
            if !names_class || is_collected(snapshot, home)? {
                names.push(TestName { headers: headers.clone(), ..test_name(test, home) });
            }
        }
    }
    Ok(names)
}

fn has_headers(test: SymbolRef, grain: Grain) -> bool {
    test.language().is_some_and(|language| needs_headers(language, grain))
}

fn headers(snapshot: &Snapshot, test: SymbolRef) -> Result<Vec<String>> {
    let source = snapshot.source(test.file)?;
    let scopes = std::iter::once(test).chain(test.ancestors());
    Ok(scopes.filter_map(|scope| Some(test_header(scope.language()?, &scope, &source))).collect())
}

/// Naming a class that the runner does not collect would stop the whole run.
fn is_collected(snapshot: &Snapshot, class: SymbolRef) -> Result<bool> {
    let graph = snapshot.graph();
    if class.ancestors().any(|around| around.kind.is_function()) {
        return Ok(false);
    }
    let lineage = [class.id].into_iter().chain(graph.above(class.id)).map(|id| graph.symbol(id));
    let header = |class: SymbolRef| Ok(class.signature.of(&snapshot.source(class.file)?).to_owned());
    let lineage = lineage.map(header).collect::<Result<Vec<_>>>()?;
    Ok(class.language().is_some_and(|language| lodemap_languages::is_collected(language, class.name(), &lineage)))
}
