//! What test runners call a test, and the commands that run some.

use lodemap_model::{Language, Span, Symbol, SymbolKind};

use crate::Project;
use crate::profile::{Profile, family_of};
use crate::runner::Runner;

/// How far down a file its conditions of compilation are looked for.
const TOP_LINES: usize = 100;

/// A test, as its source has it.
#[derive(Debug)]
pub struct TestName<'a> {
    pub path: &'a str,
    /// The classes, suites or inline modules around it, outermost first.
    pub scope: Vec<&'a str>,
    pub name: &'a str,
    /// Its [`test_header`], then that of each definition around it, then that of its file.
    pub headers: Vec<String>,
}

/// How finely a command selects. A coarser one is shorter, and runs other tests too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
    pub words: Vec<String>,
}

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

impl Command {
    pub(crate) fn new(folder: &str, program: &[&str]) -> Command {
        let folder = if folder.is_empty() { String::new() } else { as_path(folder) };
        Command { folder, words: program.iter().map(|&word| word.to_owned()).collect() }
    }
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
