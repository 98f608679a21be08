//! What lodemap must know of a language's test runners.

use std::fmt::Debug;

use crate::project::Sources;
use crate::{Command, Grain, Project, TestName};

/// The test runners of one family of languages, as a workspace has set them up.
///
/// No method has a default, so that a new runner fails to compile until it has answered every question.
pub(crate) trait Runner: Debug + Send + Sync {
    /// Reads the set-up. `project` has the family's layout by now.
    fn new(sources: Sources<'_>, project: &Project) -> Self
    where
        Self: Sized;

    /// The argument that selects a test. `None` if the runner does not find it.
    fn test_id(&self, test: &TestName) -> Option<String>;

    /// The commands that run these tests, all of which are of the runner's family.
    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command>;

    /// Which tests' builds can hold the code at `path`. `None` if any may.
    fn built_with(&self, path: &str) -> Option<PathFilter<'_>>;

    /// Whether a command needs [`TestName::headers`], which cost a reading of the file.
    fn needs_headers(grain: Grain) -> bool
    where
        Self: Sized;

    /// Whether a line near the top of a file says when the file is compiled.
    fn is_file_header(line: &str) -> bool
    where
        Self: Sized;

    /// Whether the runner takes tests from a class. `lineage` has its header, and then those of its bases.
    fn is_collected(name: &str, lineage: &[String]) -> bool
    where
        Self: Sized;

    fn case_naming() -> CaseNaming
    where
        Self: Sized;
}

pub(crate) type PathFilter<'r> = Box<dyn Fn(&str) -> bool + 'r>;

/// How a runner's JUnit reports name a test.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum CaseNaming {
    /// By its function, after the file or the classes that hold it.
    Path,
    /// By its function, after a target and modules that no path need spell.
    Target,
    /// By its function, after its package alone, which starts with the name of a module.
    Package,
    /// By a sentence, alone or after those of its suites.
    Title,
}

/// A [`Runner`] type as a value for the table: those of its functions that need no workspace, and the way to get one.
pub(crate) struct RunnerKind {
    pub(crate) new: fn(Sources<'_>, &Project) -> Box<dyn Runner>,
    pub(crate) needs_headers: fn(Grain) -> bool,
    pub(crate) is_file_header: fn(&str) -> bool,
    pub(crate) is_collected: fn(&str, &[String]) -> bool,
    pub(crate) case_naming: fn() -> CaseNaming,
}

impl RunnerKind {
    pub(crate) const fn of<R: Runner + 'static>() -> RunnerKind {
        RunnerKind {
            new: |sources, project| Box::new(R::new(sources, project)),
            needs_headers: R::needs_headers,
            is_file_header: R::is_file_header,
            is_collected: R::is_collected,
            case_naming: R::case_naming,
        }
    }
}

/// Whether the first class of a lineage is not declared `abstract`.
pub(crate) fn is_concrete(lineage: &[String]) -> bool {
    lineage.first().is_none_or(|header| !header.split_whitespace().any(|word| word == "abstract"))
}
