//! What runners call the selected tests, and the commands that run them.

use std::iter::once;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_languages::{Command, Grain, TestName, needs_headers, test_header};
use lodemap_model::SymbolKind;
use lodemap_system::shell::Shell;
use rustc_hash::FxHashSet;

use super::checkouts::test_commands;
use crate::symbols::{test_homes, test_name};
use crate::{Result, Snapshot};

/// No runner names a test in fewer, so that a longer list need not be tried.
const LEAST_BYTES_A_TEST: usize = 10;

/// Shell commands, to be run at the root, that run at least these tests, and as few others as their length allows.
///
/// Past `room` bytes, they name files instead of tests, then folders, then the suite.
pub fn commands(snapshot: &Snapshot, tests: &[SymbolId], room: usize) -> Result<Vec<String>> {
    let fits = |commands: &[String]| commands.iter().map(String::len).sum::<usize>() <= room;
    if tests.len() <= room / LEAST_BYTES_A_TEST {
        let exact = test_commands(snapshot.map(), names(snapshot, tests, Grain::Test)?, Grain::Test);
        let commands: Vec<_> = exact.iter().map(for_shell).collect();
        // A title may hold any character, and a file's name seldom does.
        let mut words = exact.iter().flat_map(|command| &command.words);
        if fits(&commands) && words.all(|word| Shell::of_user().can_quote(word)) {
            return Ok(commands);
        }
    }
    let samples = names(snapshot, tests, Grain::File)?;
    let mut finer = [Grain::File, Grain::Folder].into_iter().map(|grain| commands_at(snapshot, samples.clone(), grain));
    let fitting = finer.find(|commands| fits(commands));
    Ok(fitting.unwrap_or_else(|| commands_at(snapshot, samples, Grain::Suite)))
}

/// The commands that run the whole files of these tests.
pub fn file_commands(snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    Ok(commands_at(snapshot, names(snapshot, tests, Grain::File)?, Grain::File))
}

/// The commands that run the whole suites of these tests.
pub fn suite_commands(snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    Ok(commands_at(snapshot, names(snapshot, tests, Grain::Suite)?, Grain::Suite))
}

/// The path of the first test that no command runs, as one for another platform or an unknown runner.
///
/// Methods are not looked at: most that no runner takes are written for other classes to inherit.
pub fn first_without_command<'c>(snapshot: &'c Snapshot, tests: &[SymbolId]) -> Result<Option<&'c str>> {
    let graph = snapshot.graph();
    let is_method = |&test: &SymbolId| graph.symbol(test).parent().is_some_and(|home| home.kind == SymbolKind::Class);
    let functions: Vec<_> = tests.iter().copied().filter(|test| !is_method(test)).collect();
    let lacks_command = |name: &TestName| test_commands(snapshot.map(), vec![name.clone()], Grain::File).is_empty();
    Ok(names(snapshot, &functions, Grain::File)?.into_iter().find(lacks_command).map(|name| name.path))
}

/// The places in `tests` of those in whose file no command runs any of them, there or in a class that inherits it.
pub fn ranks_without_command(snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<usize>> {
    let graph = snapshot.graph();
    let mut run = FxHashSet::default();
    for test in tests.iter().map(|&id| graph.symbol(id)) {
        if !run.contains(&test.file) && !file_commands(snapshot, &[test.id])?.is_empty() {
            run.insert(test.file);
        }
    }
    Ok((0..tests.len()).filter(|&rank| !run.contains(&graph.symbol(tests[rank]).file)).collect())
}

fn commands_at(snapshot: &Snapshot, tests: Vec<TestName>, grain: Grain) -> Vec<String> {
    test_commands(snapshot.map(), tests, grain).iter().map(for_shell).collect()
}

fn for_shell(Command { folder, preparations, words }: &Command) -> String {
    let shell = Shell::of_user();
    let before: String = preparations.iter().map(|words| words.join(" ") + " && ").collect();
    let line = before + &words.iter().map(|word| shell.quote(word)).collect::<Vec<_>>().join(" ");
    if folder.is_empty() { line } else { shell.in_folder(folder, &line) }
}

/// What each test's runner calls it, in order and without repeats.
pub fn runner_ids(snapshot: &Snapshot, tests: &[SymbolId]) -> Result<Vec<String>> {
    let project = snapshot.map().project();
    let mut seen = FxHashSet::default();
    let ids = names(snapshot, tests, Grain::Test)?.into_iter().filter_map(|name| project.test_id(&name));
    Ok(ids.filter(|id| seen.insert(id.clone())).collect())
}

/// Beyond single tests, those of one class or file lead to the same command unless their headers differ, so one serves.
fn names<'c>(snapshot: &'c Snapshot, tests: &[SymbolId], grain: Grain) -> Result<Vec<TestName<'c>>> {
    let graph = snapshot.graph();
    let mut names = Vec::new();
    let mut sampled = FxHashSet::default();
    let mut heirless = FxHashSet::default();
    for test in tests.iter().map(|&id| graph.symbol(id)) {
        let has_headers = test.language().is_some_and(|language| needs_headers(language, grain));
        let is_sampled = grain != Grain::Test && !has_headers;
        let own_home = graph.parent_of(test.id).filter(|_| is_sampled);
        if own_home.is_some_and(|home| heirless.contains(&home)) {
            continue;
        }
        heirless.extend(own_home.filter(|&home| graph.below(home).is_empty()));
        let headers = if has_headers { headers(snapshot, once(test).chain(test.ancestors()))? } else { Vec::new() };
        for home in test_homes(graph, test).filter(|&home| !is_local_class(home)) {
            if !is_sampled || sampled.insert(home.id) {
                let lineage = lineage(snapshot, home)?;
                names.push(TestName { headers: headers.clone(), lineage, ..test_name(test, home) });
            }
        }
    }
    Ok(names)
}

/// No runner finds a class that a function declares, and naming one would stop the whole run.
fn is_local_class(home: SymbolRef) -> bool {
    home.kind == SymbolKind::Class && home.ancestors().any(|around| around.kind.is_function())
}

fn lineage(snapshot: &Snapshot, home: SymbolRef) -> Result<Vec<String>> {
    if !matches!(home.kind, SymbolKind::Class | SymbolKind::Trait) {
        return Ok(Vec::new());
    }
    let graph = snapshot.graph();
    headers(snapshot, once(home.id).chain(graph.above(home.id)).map(|id| graph.symbol(id)))
}

fn headers<'g>(snapshot: &Snapshot, symbols: impl Iterator<Item = SymbolRef<'g>>) -> Result<Vec<String>> {
    let mut headers = Vec::new();
    for symbol in symbols {
        let source = snapshot.source(symbol.file)?;
        headers.extend(symbol.language().map(|language| test_header(language, &symbol, &source)));
    }
    Ok(headers)
}
