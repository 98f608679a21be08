//! Running the tests of xUnit, NUnit, MSTest and TUnit with `dotnet`: one command a project.

mod filters;
mod solutions;
mod suites;

use lodemap_model::{Contribution, Name, Span, Symbol};
use rustc_hash::FxHashMap;

use super::{layout, projects};
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, as_path, grouped};
use filters::Wanted;
use solutions::Solution;
use suites::{Framework, Standing, Suite};

/// Whether the runner reads the file, beside those of MSBuild.
pub(super) fn is_manifest(path: &str) -> bool {
    suites::is_global_settings(path) || solutions::is_solution(path)
}

#[derive(Debug, Default)]
pub(super) struct Dotnet {
    /// One for each project.
    suites: Vec<Suite>,
    /// For each project, itself and those that it refers to at any remove.
    visible: Vec<Vec<usize>>,
    solutions: Vec<Solution>,
    files: FxHashMap<String, File>,
}

#[derive(Debug)]
struct File {
    /// The projects that compile it.
    holders: Vec<usize>,
    namespaces: Vec<Contribution>,
}

impl Runner for Dotnet {
    fn new(sources: Sources<'_>, _: &Arrangement) -> Dotnet {
        if sources.files.is_empty() {
            return Dotnet::default();
        }
        // The layout has reported the problems.
        let projects = projects::all(&sources, &mut Vec::new());
        let visible = layout::visible(&projects);
        let files = sources.files.iter().zip(layout::holders(&sources, &projects));
        let files = files.map(|(&(path, summary), holders)| {
            let namespaces = summary.contributions.iter().filter(|namespace| !namespace.names.is_empty());
            (path.to_owned(), File { holders, namespaces: namespaces.cloned().collect() })
        });
        Dotnet {
            suites: suites::all(&sources, &projects, &visible),
            solutions: solutions::all(&sources),
            files: files.collect(),
            visible,
        }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        let framework = self.suites_of(test).next().map_or(Framework::Other, |index| self.suites[index].framework);
        let wanted: Vec<_> = self.wanted(test).collect();
        filters::expression(&wanted, framework, Grain::Test).filter(|_| is_runnable(test, framework))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let runs = tests.iter().flat_map(|&test| self.suites_of(test).map(move |suite| (suite, test)));
        let by_suite = grouped(runs, |(suite, _)| Some(suite));
        if grain == Grain::Suite {
            return solutions::commands(&self.solutions, by_suite.iter().map(|&(suite, _)| &self.suites[suite]));
        }
        let commands = by_suite.into_iter().map(|(suite, runs)| {
            let suite = &self.suites[suite];
            let wanted: Vec<_> = runs.into_iter().flat_map(|(_, test)| self.wanted(test)).collect();
            suite.command(filters::options(&wanted, suite, grain).unwrap_or_default())
        });
        commands.collect()
    }

    fn built_with(&self, path: &str) -> Option<PathFilter<'_>> {
        let homes = self.holders(path)?;
        let sees_it = move |&project: &usize| self.visible[project].iter().any(|seen| homes.contains(seen));
        Some(Box::new(move |test| self.holders(test).is_none_or(|holders| holders.iter().any(sees_it))))
    }

    fn needs_headers(grain: Grain) -> bool {
        grain == Grain::Test
    }

    /// The attributes, and then the declaration on one line.
    fn header(symbol: &Symbol, text: &str) -> String {
        let end = symbol.signature.start;
        let attributes = Span { start: symbol.extent.start.max(symbol.doc.end).min(end), end }.of(text);
        format!("{attributes}\n{}", symbol.signature.of(text).replace('\n', " "))
    }

    fn case_naming() -> CaseNaming {
        // A namespace need not follow the folders.
        CaseNaming::Target
    }
}

impl Dotnet {
    fn holders(&self, path: &str) -> Option<&[usize]> {
        self.files.get(path).map(|file| &file.holders[..]).filter(|holders| !holders.is_empty())
    }

    /// The projects that run a test. One that shows no sign of being for tests counts only if there is no other.
    fn suites_of(&self, test: &TestName) -> impl Iterator<Item = usize> {
        let holders = self.holders(test.path).unwrap_or_default().iter().copied();
        let has_tests = holders.clone().any(|index| self.suites[index].standing == Standing::Tests);
        let standing = if has_tests { Standing::Tests } else { Standing::Unknown };
        holders.filter(move |&index| {
            let suite = &self.suites[index];
            suite.standing == standing && is_runnable(test, suite.framework)
        })
    }

    /// A file may have classes of one name in several namespaces, and then all are meant.
    fn wanted<'t>(&'t self, test: &'t TestName) -> impl Iterator<Item = Wanted<'t>> {
        let class = test.scope.first().map(|class| Name::of(class));
        let all = self.files.get(test.path).into_iter().flat_map(|file| &file.namespaces);
        let declaring = all.filter(|namespace| class.is_some_and(|class| namespace.names.contains(&class)));
        let mut namespaces: Vec<_> = declaring.map(|namespace| namespace.package.as_str()).collect();
        if namespaces.is_empty() {
            namespaces.push("");
        }
        namespaces.into_iter().map(move |namespace| Wanted { namespace, test })
    }
}

/// Whether the test runs in this class, and not only in its heirs. Only NUnit can give a class its type arguments.
fn is_runnable(test: &TestName, framework: Framework) -> bool {
    let declaration = test.lineage.first().and_then(|header| header.lines().last()).unwrap_or_default();
    let before_bases = declaration.split([':', '(']).next().unwrap_or_default();
    let is_abstract = before_bases.split_whitespace().any(|word| word == "abstract");
    let is_open = before_bases.contains('<') && matches!(framework, Framework::Xunit | Framework::MsTest);
    !is_abstract && !is_open
}

/// A project or a solution as a word of a command that is run in `folder`.
fn path_from(folder: &str, path: &str) -> String {
    as_path(paths::below(folder, path))
}
