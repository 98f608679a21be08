//! The tests of a language in outline are listed, and no command runs them.

use crate::Project;
use crate::project::Sources;
use crate::runner::{CaseNaming, PathFilter, Runner, is_concrete};
use crate::testing::{Command, Grain, TestName};

#[derive(Debug)]
pub(super) struct NoRunner;

impl Runner for NoRunner {
    fn new(_: Sources<'_>, _: &Project) -> NoRunner {
        NoRunner
    }

    fn test_id(&self, _: &TestName) -> Option<String> {
        None
    }

    fn commands(&self, _: &[&TestName], _: Grain) -> Vec<Command> {
        Vec::new()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(_: Grain) -> bool {
        false
    }

    fn is_file_header(_: &str) -> bool {
        false
    }

    fn is_collected(_: &str, lineage: &[String]) -> bool {
        is_concrete(lineage)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Path
    }
}
