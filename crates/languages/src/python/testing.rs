//! Running Python tests: with pytest, or with Django's runner where a project has its script and no sign of pytest.

use std::sync::LazyLock;

use lodemap_model::Symbol;
use rustc_hash::FxHashSet;

use super::django::{self, Script};
use super::pytest::{self, Configuration, Configurations};
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{
    CaseNaming, Command, Grain, PathFilter, Runner, TestName, as_path, distinct, grouped, signature,
};

/// Bases that make no `TestCase` of a class.
const PLAIN_BASES: [&str; 4] = ["object", "ABC", "Generic", "Protocol"];

static UNCONFIGURED: LazyLock<Configuration> = LazyLock::new(Configuration::default);

#[derive(Debug)]
pub(super) struct PythonRunner {
    configurations: Configurations,
    /// The folders with a `pyproject.toml`.
    projects: FxHashSet<String>,
    /// The folders with an `__init__.py`.
    packages: FxHashSet<String>,
    /// The paths of Django's scripts that have no `conftest.py` above or below them, the deepest first.
    scripts: Vec<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool<'p> {
    /// With the folder in which it is run.
    Pytest(&'p str),
    Django(Script<'p>),
}

/// What unittest makes of a class.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Ancestry {
    TestCase,
    /// It has a base from outside the workspace, which may be a `TestCase`.
    Unknown,
    Plain,
}

impl Runner for PythonRunner {
    fn new(sources: Sources<'_>, _: &Arrangement) -> PythonRunner {
        let files = || sources.files.iter().map(|&(path, _)| path);
        let folders_with =
            |name| files().map(paths::split).filter(move |&(_, own)| own == name).map(|(folder, _)| folder);
        let with_conftest: Vec<_> = folders_with("conftest.py").collect();
        let is_for_pytest = |script: &str| {
            let home = Script(script).folder();
            with_conftest.iter().any(|folder| paths::is_within(folder, home) || paths::is_within(home, folder))
        };
        let mut scripts: Vec<_> = files().filter(|path| django::is_script(path) && !is_for_pytest(path)).collect();
        scripts.sort_by_key(|script| std::cmp::Reverse(Script(script).folder().len()));
        PythonRunner {
            configurations: Configurations::new(&sources.manifests(pytest::may_configure)),
            projects: sources.tomls.iter().map(|&(folder, _)| folder.to_owned()).collect(),
            packages: folders_with("__init__.py").map(str::to_owned).collect(),
            scripts: scripts.into_iter().map(str::to_owned).collect(),
        }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        Some(match self.plan(test, Grain::Test)? {
            (Tool::Pytest(_), grain) => node_id("", test, grain),
            (Tool::Django(script), grain) => script.label(test, grain),
        })
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let bases: FxHashSet<_> = tests.iter().flat_map(|test| test.lineage.iter().skip(1)).collect();
        // Beside Django's script, a plain class that others inherit is no suite by itself, whatever it is called.
        let is_part = |test: &TestName| {
            test.lineage.first().is_some_and(|class| bases.contains(class))
                && self.script(test.path).is_some()
                && Ancestry::of(&test.lineage) == Ancestry::Plain
        };
        let suites = tests.iter().copied().filter(|test| !is_part(test));
        // Of a folder and a file in it, pytest takes only the folder. So each grain has a command of its own.
        let groups = grouped(suites, |test| self.plan(test, grain));
        groups.into_iter().map(|((tool, grain), tests)| self.command(tool, &tests, grain)).collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(_: Grain) -> bool {
        false
    }

    fn header(symbol: &Symbol, text: &str) -> String {
        signature(symbol, text)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Path
    }
}

impl PythonRunner {
    /// What runs a test, and at which grain. `None` if nothing collects it, so that naming it would stop the run.
    fn plan<'p>(&'p self, test: &TestName<'p>, grain: Grain) -> Option<(Tool<'p>, Grain)> {
        let ancestry = Ancestry::of(&test.lineage);
        let project = || paths::folders(test.path).find(|&folder| self.projects.contains(folder)).unwrap_or_default();
        let (folder, configuration) =
            self.configurations.around(test.path).unwrap_or_else(|| (project(), &UNCONFIGURED));
        let reach = configuration.reach(folder, test.path);
        let grain = match self.script(test.path) {
            Some(script) if ancestry != Ancestry::Plain => {
                let reach = script.reach(test.path, &self.packages);
                return Some((Tool::Django(script), grain.min(reach).max(ancestry.finest_grain())));
            }
            // Django's runner passes over functions and plain classes. In a file that pytest would not find either,
            // they are helpers. And pytest is kept from the files around, which need Django's set-up.
            Some(_) if reach == Grain::File => return None,
            Some(_) => grain.min(Grain::File),
            None => grain.min(reach),
        };
        let has_name = |is_named: bool| is_named || grain > Grain::Test;
        let is_in_named_class = test.scope.iter().all(|class| configuration.classes.has(class));
        let grain = match ancestry {
            Ancestry::TestCase => has_name(test.name.starts_with("test")).then_some(grain)?,
            _ if is_in_named_class && has_name(configuration.functions.has(test.name)) => grain,
            Ancestry::Unknown => grain.max(Grain::File),
            Ancestry::Plain => return None,
        };
        Some((Tool::Pytest(folder), grain))
    }

    /// The nearest of Django's scripts, unless pytest is configured for the file.
    fn script(&self, path: &str) -> Option<Script<'_>> {
        let mut scripts = self.scripts.iter().map(|script| Script(script));
        scripts.find(|script| paths::is_within(script.folder(), path) && self.configurations.around(path).is_none())
    }

    fn command(&self, tool: Tool, tests: &[&TestName], grain: Grain) -> Command {
        let named = tests.iter().filter(|_| grain != Grain::Suite);
        match tool {
            Tool::Pytest(folder) => {
                let mut command = Command::new(folder, &["pytest"]);
                let configured = self.configurations.around(tests[0].path);
                command.words.extend(configured.into_iter().flat_map(|(_, configuration)| configuration.overrides()));
                command.words.extend(distinct(named.map(|test| node_id(folder, test, grain))));
                command
            }
            Tool::Django(script) => {
                let mut command = script.command();
                command.words.extend(distinct(named.map(|test| script.label(test, grain))));
                command
            }
        }
    }
}

impl Ancestry {
    /// That of a function is plain.
    fn of(lineage: &[String]) -> Ancestry {
        let declared: Vec<_> = lineage.iter().filter_map(|header| names_in(header).nth(1)).collect();
        let lists = lineage.iter().filter_map(|header| Some(header.split_once('(')?.1));
        let arguments = lists.flat_map(|list| list.split(',')).filter(|argument| !argument.contains('='));
        let bases = arguments.filter_map(|base| names_in(base.split('[').next()?).last());
        let foreign: Vec<_> =
            bases.clone().filter(|base| !declared.contains(base) && !PLAIN_BASES.contains(base)).collect();
        if bases.into_iter().any(|base| base.contains("TestCase")) {
            Ancestry::TestCase
        } else if foreign.is_empty() {
            Ancestry::Plain
        } else {
            Ancestry::Unknown
        }
    }

    /// To name a test of a class that is no `TestCase` is an error, and to name its file is not.
    fn finest_grain(self) -> Grain {
        if self == Ancestry::TestCase { Grain::Test } else { Grain::File }
    }
}

fn names_in(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|name| !name.is_empty())
}

/// The argument by which pytest, run in `folder`, takes a test.
fn node_id(folder: &str, test: &TestName, grain: Grain) -> String {
    let file = paths::below(folder, test.path);
    let path = match paths::split(file).0 {
        parent if grain == Grain::Folder && !parent.is_empty() => parent,
        _ => file,
    };
    let names = test.scope.iter().chain([&test.name]).filter(|_| grain == Grain::Test).copied();
    // pytest takes what starts with `@` for a file of arguments.
    as_path(&[path].into_iter().chain(names).collect::<Vec<_>>().join("::"))
}
