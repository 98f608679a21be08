//! Running Python tests: with pytest, or with Django's runner where a project has its script and no `conftest.py`.

use crate::toolkit::layout::{Arrangement, Sources, setting};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, as_path, distinct};

#[derive(Debug)]
pub(super) enum PythonRunner {
    Pytest,
    /// The path of `manage.py` or `runtests.py`. Labels are dotted paths from its folder.
    Script(String),
}

impl Runner for PythonRunner {
    fn new(sources: Sources<'_>, _: &Arrangement) -> PythonRunner {
        let mut files = sources.files.iter().map(|&(path, _)| path);
        let is_pytest = files.clone().any(|path| paths::split(path).1 == "conftest.py")
            || sources.tomls.iter().any(|(_, pyproject)| setting(pyproject, "tool.pytest").is_some());
        match files.find(|path| matches!(*path, "manage.py" | "tests/runtests.py")) {
            Some(script) if !is_pytest => PythonRunner::Script(script.to_owned()),
            _ => PythonRunner::Pytest,
        }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        self.label(test, Grain::Test)
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let labels = distinct(tests.iter().filter_map(|test| self.label(test, grain)));
        if labels.is_empty() {
            return Vec::new();
        }
        let program: &[&str] = match self {
            PythonRunner::Pytest => &["pytest"],
            PythonRunner::Script(script) if script == "manage.py" => &["python", script, "test"],
            PythonRunner::Script(script) => &["python", script],
        };
        let mut command = Command::new("", program);
        if grain != Grain::Suite {
            command.words.extend(labels);
        }
        vec![command]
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

    fn is_collected(name: &str, lineage: &[String]) -> bool {
        let is_case = |header: &String| header.split_once('(').is_some_and(|(_, bases)| bases.contains("TestCase"));
        name.starts_with("Test") || lineage.iter().any(is_case)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Path
    }
}

impl PythonRunner {
    fn label(&self, test: &TestName, grain: Grain) -> Option<String> {
        let names = test.scope.iter().chain([&test.name]).filter(|_| grain == Grain::Test).copied();
        let path = match (grain, paths::split(test.path).0) {
            (Grain::Folder, folder) if !folder.is_empty() => folder,
            _ => test.path,
        };
        let label = match self {
            PythonRunner::Pytest => [path].into_iter().chain(names).collect::<Vec<_>>().join("::"),
            PythonRunner::Script(script) => {
                let inside = path.strip_prefix(&script[..script.len() - paths::split(script).1.len()])?;
                inside.trim_end_matches(".py").split('/').chain(names).collect::<Vec<_>>().join(".")
            }
        };
        // pytest takes what starts with `@` for a file of arguments.
        Some(as_path(&label))
    }
}
