//! Running Go tests with `go test`: one command a module, with the build tags that they need.

use std::collections::BTreeSet;

use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{
    CaseNaming, Command, Grain, PathFilter, Runner, TestName, distinct, grouped, is_concrete,
};

/// The tags that the toolchain sets by itself, and the one that keeps a file out of every build.
const GIVEN_TAGS: &str = "ignore cgo gc gccgo race unix aix android darwin dragonfly freebsd illumos ios js linux netbsd \
    openbsd plan9 solaris wasip1 windows 386 amd64 arm arm64 loong64 mips mips64 mips64le mipsle ppc64 ppc64le riscv64 \
    s390x wasm";

const BUILD_CONDITION: &str = "//go:build ";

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
        let by_module = grouped(tests.iter().copied(), |test| {
            Some(paths::folders(test.path).find(|&folder| self.modules.contains(folder)).unwrap_or_default())
        });
        by_module.iter().map(|(module, tests)| command(module, tests, grain)).collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(_: Grain) -> bool {
        true
    }

    fn is_file_header(line: &str) -> bool {
        line.starts_with(BUILD_CONDITION)
    }

    fn is_collected(_: &str, lineage: &[String]) -> bool {
        is_concrete(lineage)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Package
    }
}

fn command(module: &str, tests: &[&TestName], grain: Grain) -> Command {
    let mut command = Command::new(module, &["go", "test"]);
    let tags = distinct(tests.iter().flat_map(|test| tags(test)).map(str::to_owned));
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

/// The tags without which the test is not compiled, so that a run would pass with no test at all.
fn tags<'t>(test: &'t TestName) -> impl Iterator<Item = &'t str> {
    let condition = test.headers.last().and_then(|top| top.split_once(BUILD_CONDITION)).map_or("", |(_, rest)| rest);
    let words = condition.split("!(").next().unwrap_or_default().split([' ', '&', '|', '(', ')']);
    let is_tag = |word: &&str| !word.is_empty() && word.chars().all(|c| c.is_alphanumeric() || c == '_');
    words.filter(is_tag).filter(|word| !GIVEN_TAGS.split(' ').any(|given| given == *word))
}
