//! Running Go tests with `go test`: a command for each module and build, with the tags that they need.

use std::collections::BTreeSet;

use lodemap_model::{Symbol, SymbolKind};

use super::constraints::{self, Constraint, is_instrument, platform_in};
use crate::toolkit::builds::builds;
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, distinct, grouped};

#[derive(Debug)]
pub(super) struct GoTest {
    /// The folders that have a `go.mod`.
    modules: BTreeSet<String>,
}

impl Runner for GoTest {
    fn new(sources: Sources<'_>, _: &Arrangement) -> GoTest {
        let files = sources.workspace.iter().map(|(path, _)| paths::split(path));
        GoTest { modules: files.filter(|(_, name)| *name == "go.mod").map(|(folder, _)| folder.to_owned()).collect() }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        Some(test.name.to_owned())
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let compiled = tests.iter().copied().filter(|test| !paths::split(test.path).1.starts_with(['_', '.']));
        let by_module = grouped(compiled, |test| {
            Some(paths::folders(test.path).find(|&folder| self.modules.contains(folder)).unwrap_or_default())
        });
        by_module.into_iter().flat_map(|(module, tests)| module_commands(module, tests, grain)).collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(_: Grain) -> bool {
        true
    }

    fn header(symbol: &Symbol, text: &str) -> String {
        if symbol.kind == SymbolKind::File { constraints::lines_of(text) } else { String::new() }
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Package
    }
}

fn module_commands(module: &str, tests: Vec<&TestName>, grain: Grain) -> Vec<Command> {
    let by_constraint = grouped(tests.into_iter(), |test| Some((platform_in(test.path), test.headers.last()?)));
    let constrained =
        by_constraint.into_iter().map(|((_, lines), tests)| (Constraint::of(tests[0].path, lines), tests));
    let mut commands = Vec::new();
    for build in builds(constrained) {
        let by_grain = grouped(build.tests.into_iter(), |test| Some(grain.min(reach(module, test))));
        commands.extend(by_grain.into_iter().map(|(grain, tests)| command(module, &build.on, &tests, grain)));
    }
    commands
}

/// The coarsest grain at which the test runs: `./...` passes over some folders.
fn reach(module: &str, test: &TestName) -> Grain {
    let mut folders = paths::below(module, paths::split(test.path).0).split('/');
    if folders.any(|name| name.starts_with(['_', '.']) || name == "testdata") { Grain::Folder } else { Grain::Suite }
}

fn command(module: &str, on: &BTreeSet<String>, tests: &[&TestName], grain: Grain) -> Command {
    let mut command = Command::new(module, &["go", "test"]);
    let (instruments, tags): (Vec<_>, Vec<_>) = on.iter().map(String::as_str).partition(|tag| is_instrument(tag));
    command.words.extend(instruments.iter().map(|instrument| format!("-{instrument}")));
    if !tags.is_empty() {
        command.words.push(format!("-tags={}", tags.join(",")));
    }
    if grain == Grain::Test {
        let names = distinct(tests.iter().map(|test| test.name.to_owned()));
        command.words.extend(["-run".to_owned(), format!("^({})$", names.join("|"))]);
    }
    let package = |test: &&TestName| match paths::below(module, paths::split(test.path).0) {
        _ if grain == Grain::Suite => "./...".to_owned(),
        "" => ".".to_owned(),
        folder => format!("./{folder}"),
    };
    command.words.extend(distinct(tests.iter().map(package)));
    command
}
