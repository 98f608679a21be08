//! The tests of a language in outline are listed, and no command runs them.

use lodemap_model::Symbol;

use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName};

#[derive(Debug)]
pub(super) struct NoRunner;

impl Runner for NoRunner {
    fn new(_: Sources<'_>, _: &Arrangement) -> NoRunner {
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

    fn header(_: &Symbol, _: &str) -> String {
        String::new()
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Path
    }
}
