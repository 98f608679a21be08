//! What lodemap must know of a language's test runners.

use std::fmt::Debug;

use lodemap_model::Symbol;

use super::layout::{Arrangement, Sources};

/// The test runners of one family of languages, as a workspace has set them up.
///
/// No method has a default, so that a new runner fails to compile until it has answered every question.
pub(crate) trait Runner: Debug + Send + Sync {
    /// Reads the set-up. `arrangement` has the family's layout by now.
    fn new(sources: Sources<'_>, arrangement: &Arrangement) -> Self
    where
        Self: Sized;

    /// The argument that selects a test. `None` if the runner does not find it.
    fn test_id(&self, test: &TestName) -> Option<String>;

    /// The commands that run these tests, all of which are of the runner's family.
    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command>;

    /// Which tests' builds can hold the code at `path`. `None` if any may.
    fn built_with(&self, path: &str) -> Option<PathFilter<'_>>;

    /// Whether a command needs [`TestName::headers`], which cost a reading of the file. All grains but the finest agree.
    fn needs_headers(grain: Grain) -> bool
    where
        Self: Sized;

    /// The part of a definition or a file that bears on how its tests are run. `text` is that of the file.
    fn header(symbol: &Symbol, text: &str) -> String
    where
        Self: Sized;

    fn case_naming() -> CaseNaming
    where
        Self: Sized;
}

/// A test, as its source has it.
#[derive(Clone, Debug)]
pub struct TestName<'a> {
    pub path: &'a str,
    /// The classes, suites or inline modules around it, outermost first.
    pub scope: Vec<&'a str>,
    pub name: &'a str,
    /// Its [`test_header`](crate::test_header), then that of each definition around it, then that of its file.
    pub headers: Vec<String>,
    /// The header of the class in which it runs, then those of that class's bases in the workspace.
    pub lineage: Vec<String>,
}

/// How finely a command selects. A coarser one is shorter, and runs other tests too.
///
/// A test that its runner would not find at the grain that is asked for gets a command of a finer one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grain {
    Test,
    File,
    /// A folder, a package or a Cargo target.
    Folder,
    Suite,
}

#[derive(Debug)]
pub struct Command {
    /// Where it is run. Empty for the root.
    pub folder: String,
    /// What must be run first, and succeed.
    pub preparations: Vec<&'static [&'static str]>,
    pub words: Vec<String>,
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
    pub(crate) new: fn(Sources<'_>, &Arrangement) -> Box<dyn Runner>,
    pub(crate) needs_headers: fn(Grain) -> bool,
    pub(crate) header: fn(&Symbol, &str) -> String,
    pub(crate) case_naming: fn() -> CaseNaming,
}

impl RunnerKind {
    pub(crate) const fn of<R: Runner + 'static>() -> RunnerKind {
        RunnerKind {
            new: |sources, arrangement| Box::new(R::new(sources, arrangement)),
            needs_headers: R::needs_headers,
            header: R::header,
            case_naming: R::case_naming,
        }
    }
}

impl Command {
    pub(crate) fn new(folder: &str, program: &[&str]) -> Command {
        let folder = if folder.is_empty() { String::new() } else { as_path(folder) };
        Command { folder, preparations: Vec::new(), words: program.iter().map(|&word| word.to_owned()).collect() }
    }

    /// The same command, from a root that has this one's root at the end of `way`.
    pub fn below(self, way: &str) -> Command {
        Command { folder: as_path(&super::paths::join(way, &self.folder)), ..self }
    }
}

/// A definition's text up to its body.
pub(crate) fn signature(symbol: &Symbol, text: &str) -> String {
    symbol.signature.of(text).to_owned()
}

/// A path that no program takes for an option.
pub(crate) fn as_path(path: &str) -> String {
    if path.starts_with(['-', '@']) { format!("./{path}") } else { path.to_owned() }
}

/// Drops repeats, and keeps the order.
pub(crate) fn distinct(words: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = rustc_hash::FxHashSet::default();
    words.into_iter().filter(|word| seen.insert(word.clone())).collect()
}

/// The tests of each key, in the order of their first tests. A test without a key is left out.
pub(crate) fn grouped<T: Copy, K: PartialEq>(
    tests: impl Iterator<Item = T>,
    key: impl Fn(T) -> Option<K>,
) -> Vec<(K, Vec<T>)> {
    let mut groups: Vec<(K, Vec<_>)> = Vec::new();
    for (key, test) in tests.filter_map(|test| Some((key(test)?, test))) {
        match groups.iter_mut().find(|(other, _)| *other == key) {
            Some((_, group)) => group.push(test),
            None => groups.push((key, vec![test])),
        }
    }
    groups
}
