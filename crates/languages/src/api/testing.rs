//! The questions about tests, each put to the runner of the test's language.

use lodemap_model::{Language, Symbol, TestNaming};

use super::project::Project;
use crate::python::pytest;
use crate::toolkit::paths::family_of;
use crate::toolkit::profile::Profile;
use crate::toolkit::runner::{Command, Grain, Runner, TestName, grouped};

/// What the runners' settings in a workspace say of the names of tests.
pub struct TestNamings(pytest::Configurations);

impl TestNamings {
    /// Whether the text of a file at this path may change them.
    pub fn depend_on(path: &str) -> bool {
        pytest::may_configure(path)
    }

    /// `files` has the path and the text of each file that they [`depend_on`](Self::depend_on).
    pub fn new(files: &[(&str, &str)]) -> TestNamings {
        // This is asked at every update, and few workspaces have any.
        let is_worth_parsing = files.iter().any(|(_, text)| pytest::may_name_tests(text));
        TestNamings(pytest::Configurations::new(if is_worth_parsing { files } else { &[] }))
    }

    pub fn of(&self, path: &str) -> TestNaming {
        self.0.naming(path)
    }
}

/// Words by which test code starts a program of the workspace as a process, which no edge shows.
pub fn launch_words(language: Language) -> &'static [&'static str] {
    Profile::of(language).testing.launch_words
}

/// Whether a command needs [`TestName::headers`], which cost a reading of the file.
pub fn needs_headers(language: Language, grain: Grain) -> bool {
    (Profile::of(language).testing.runner.needs_headers)(grain)
}

/// The part of a definition or a file that bears on how its tests are run. `text` is that of the file.
pub fn test_header(language: Language, symbol: &Symbol, text: &str) -> String {
    (Profile::of(language).testing.runner.header)(symbol, text)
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
