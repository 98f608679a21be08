//! Solutions, by which one command runs the tests of several projects.

use std::cmp::Reverse;

use super::path_from;
use super::suites::{Host, Suite};
use crate::c_sharp::projects::is_project;
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;
use crate::toolkit::runner::Command;

#[derive(Debug)]
pub(super) struct Solution {
    path: String,
    projects: Vec<String>,
}

pub(super) fn is_solution(path: &str) -> bool {
    paths::has_ending(path, "sln slnx slnf")
}

pub(super) fn all(sources: &Sources<'_>) -> Vec<Solution> {
    sources.manifests(is_solution).into_iter().map(|(path, text)| Solution::read(path, text)).collect()
}

/// Runs whole suites: as many as it can by one solution, and the others one by one.
pub(super) fn commands<'s>(solutions: &[Solution], suites: impl Iterator<Item = &'s Suite> + Clone) -> Vec<Command> {
    // Of two that run the same suites, the smaller has less to build.
    let best = solutions.iter().min_by_key(|solution| {
        (Reverse(suites.clone().filter(|suite| solution.runs(suite)).count()), solution.projects.len())
    });
    let (listed, others): (Vec<_>, Vec<_>) = suites.partition(|suite| best.is_some_and(|best| best.runs(suite)));
    let alone = |suite: &&Suite| suite.command(Vec::new());
    match (best, &listed[..]) {
        (Some(solution), [first, _, ..]) if listed.iter().all(|suite| suite.folder == first.folder) => {
            [solution.command(first)].into_iter().chain(others.iter().map(alone)).collect()
        }
        _ => listed.iter().chain(&others).map(alone).collect(),
    }
}

impl Solution {
    /// All three formats have their paths in quotes. Those of a filter start at the solution that it names.
    fn read(path: &str, text: &str) -> Solution {
        let folder = paths::split(path).0;
        let quoted = || text.lines().flat_map(|line| line.split('"').skip(1).step_by(2));
        let filtered = quoted().find(|named| is_solution(named)).filter(|_| paths::has_ending(path, "slnf"));
        let base = filtered.map_or_else(|| path.to_owned(), |whole| paths::join(folder, whole));
        let projects = quoted().filter(|named| is_project(named));
        let projects = projects.map(|project| paths::join(paths::split(&base).0, project)).collect();
        Solution { path: path.to_owned(), projects }
    }

    fn runs(&self, suite: &Suite) -> bool {
        suite.runs_with_solution() && paths::is_within(&suite.folder, &self.path) && self.projects.contains(&suite.path)
    }

    /// VSTest is not told to fail without tests, since it would do so for a project of helpers.
    fn command(&self, suite: &Suite) -> Command {
        let mut command = Command::new(&suite.folder, &["dotnet", "test"]);
        command.words.extend((suite.host == Host::Platform).then(|| "--solution".to_owned()));
        command.words.push(path_from(&suite.folder, &self.path));
        command
    }
}
