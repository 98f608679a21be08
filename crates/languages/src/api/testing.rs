//! The questions about tests, each put to the runner of the test's language.

use lodemap_model::{Language, Span, Symbol, SymbolKind};

use super::project::Project;
use crate::toolkit::paths::family_of;
use crate::toolkit::profile::Profile;
use crate::toolkit::runner::{Command, Grain, Runner, TestName, grouped};

/// How far down a file its conditions of compilation are looked for.
const TOP_LINES: usize = 100;

/// Words by which test code starts a program of the workspace as a process, which no edge shows.
pub fn launch_words(language: Language) -> &'static [&'static str] {
    Profile::of(language).testing.launch_words
}

/// Whether a command needs [`TestName::headers`], which cost a reading of the file.
pub fn needs_headers(language: Language, grain: Grain) -> bool {
    (Profile::of(language).testing.runner.needs_headers)(grain)
}

/// A definition's text up to its body, or the lines of a file that say when it is compiled. `text` is that of the file.
pub fn test_header(language: Language, symbol: &Symbol, text: &str) -> String {
    if symbol.kind == SymbolKind::File {
        let is_file_header = Profile::of(language).testing.runner.is_file_header;
        return text.lines().take(TOP_LINES).filter(|line| is_file_header(line)).collect();
    }
    Span { start: symbol.extent.start, end: symbol.signature.end }.of(text).to_owned()
}

/// Whether a runner takes tests from a class. `lineage` has its header, and then those of its bases.
pub fn is_collected(language: Language, name: &str, lineage: &[String]) -> bool {
    (Profile::of(language).testing.runner.is_collected)(name, lineage)
}

impl Project {
    /// The argument that selects a test. `None` if no runner finds it.
    pub fn test_id(&self, test: &TestName) -> Option<String> {
        self.runner_of(test.path)?.test_id(test)
    }

    /// Tells by a test's path whether its build can hold the code at `path` at all.
    pub fn built_with(&self, path: &str) -> impl Fn(&str) -> bool {
        let filter = self.runner_of(path).and_then(|runner| runner.built_with(path));
        move |test| filter.as_ref().is_none_or(|can_hold| can_hold(test))
    }

    /// The commands that run these tests, in the order of their languages.
    pub fn test_commands(&self, tests: &[TestName], grain: Grain) -> Vec<Command> {
        let mut by_family = grouped(tests.iter(), |test| family_of(test.path));
        by_family.sort_by_key(|&(family, _)| family);
        let commands =
            by_family.iter().filter_map(|(family, tests)| Some(self.runners.get(family)?.commands(tests, grain)));
        commands.flatten().collect()
    }

    fn runner_of(&self, path: &str) -> Option<&dyn Runner> {
        self.runners.get(&family_of(path)?).map(Box::as_ref)
    }
}
