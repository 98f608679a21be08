//! Running tests under CTest, which is how GoogleTest, Catch2 and plain programs are all run in a CMake project.

use lodemap_model::Symbol;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cmake::{self, Known};
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, distinct, grouped, signature};

const BUILD: &str = "build";

#[derive(Debug)]
pub(super) struct CTest {
    /// The folders of the lists that start a project.
    projects: FxHashSet<String>,
    known: FxHashMap<String, Known>,
}

impl Runner for CTest {
    fn new(sources: Sources<'_>, _: &Arrangement) -> CTest {
        let lists = sources.manifests(cmake::is_list);
        let projects = lists.iter().filter(|(_, text)| text.to_lowercase().contains("cmake_minimum_required"));
        CTest {
            projects: projects.map(|(path, _)| paths::split(path).0.to_owned()).collect(),
            known: cmake::tests_by_file(&lists),
        }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        self.root(test.path).map(|_| full_name(test))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let command = |(root, tests): (&str, Vec<&TestName>)| {
            let mut command =
                Command::new(root, &["ctest", "--test-dir", BUILD, "--output-on-failure", "--no-tests=error"]);
            // CTest builds nothing.
            command.preparations = vec![&["cmake", "-S", ".", "-B", BUILD], &["cmake", "--build", BUILD]];
            let patterns: Option<Vec<_>> = tests.iter().map(|test| self.patterns(test, grain)).collect();
            if let Some(patterns) = patterns.filter(|_| grain != Grain::Suite) {
                command.words.extend(["-R".to_owned(), distinct(patterns.concat()).join("|")]);
            }
            command
        };
        grouped(tests.iter().copied(), |test| self.root(test.path)).into_iter().map(command).collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(_: Grain) -> bool {
        true
    }

    fn header(symbol: &Symbol, text: &str) -> String {
        if symbol.kind.is_function() { signature(symbol, text) } else { String::new() }
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Title
    }
}

impl CTest {
    /// The outermost project, which builds the others.
    fn root<'p>(&self, path: &'p str) -> Option<&'p str> {
        paths::folders(path).filter(|folder| self.projects.contains(*folder)).last()
    }

    /// `None` if it is not known what CTest calls the test, so that all must run.
    fn patterns(&self, test: &TestName, grain: Grain) -> Option<Vec<String>> {
        Some(match (self.known.get(test.path)?, suite(test)) {
            (Known::Together(names), _) => names.iter().map(|name| format!("{}$", escaped(name))).collect(),
            // A parameter or a type may stand after the suite, and after the name.
            (Known::Singly, Some(suite)) if grain == Grain::Test => vec![format!("{suite}.*[.]{}", test.name)],
            (Known::Singly, Some(suite)) => vec![suite.to_owned()],
            (Known::Singly, None) if test.headers.first()?.contains('"') => vec![escaped(test.name)],
            (Known::Singly, None) => return None,
        })
    }
}

/// That of `TEST(Suite, Name)`.
fn suite<'t>(test: &'t TestName) -> Option<&'t str> {
    let (name, arguments) = test.headers.first()?.split_once('(')?;
    let (suite, _) = arguments.split_once(',').filter(|_| name.contains("TEST") && !arguments.contains('"'))?;
    Some(suite.trim()).filter(|suite| suite.chars().all(|c| c.is_alphanumeric() || c == '_'))
}

fn full_name(test: &TestName) -> String {
    suite(test).map_or_else(|| test.name.to_owned(), |suite| format!("{suite}.{}", test.name))
}

/// A title is as its source spells it, so an escape stands for any one character.
fn escaped(text: &str) -> String {
    let mut pattern = String::new();
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => pattern.extend(chars.next().map(|_| '.')),
            // Brackets need less quoting in a shell than a backslash does.
            '^' | '[' | ']' | ';' => pattern.push('.'),
            _ if "$.()|?*+".contains(c) => pattern.extend(['[', c, ']']),
            _ => pattern.push(c),
        }
    }
    pattern
}
