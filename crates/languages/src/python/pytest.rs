//! pytest's configuration: which file holds for a test, what counts as a test, and what a run loads or leaves out.

use std::collections::BTreeMap;

use globset::{Glob, GlobSet};
use lodemap_model::TestNaming;

use super::ini::{has_section, ini_lines};
use super::layout::is_test_file;
use crate::toolkit::layout::setting;
use crate::toolkit::paths;
use crate::toolkit::runner::Grain;

/// In a folder, the first of these that configures pytest is the only one that counts.
pub(crate) const FILES: [&str; 7] =
    ["pytest.toml", ".pytest.toml", "pytest.ini", ".pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"];

const USUAL_FILES: &str = "test_*.py *_test.py";
const TEST_FOLDER_WORDS: [&str; 4] = ["test", "spec", "check", "e2e"];
const USUAL_SKIPPED_FOLDERS: &str = "*.egg .* _darcs build CVS dist node_modules venv {arch}";

/// Options by which a run passes without some or all of its tests, and which no later option takes back.
const SKIPPING_FLAGS: [&str; 9] = [
    "--co",
    "--collect-only",
    "--last-failed",
    "--lf",
    "--setup-only",
    "--setup-plan",
    "--stepwise",
    "--sw",
    "--testmon",
];

/// The common options whose value may be the next word.
const VALUED_OPTIONS: &str = "-c -k -m -n -o -p -r -W --capture --color --cov --cov-config --cov-fail-under \
    --cov-report --deselect --dist --ds --durations --ignore --ignore-glob --import-mode --junitxml --maxfail --tb \
    --timeout";

/// By folder.
#[derive(Debug)]
pub(crate) struct Configurations(BTreeMap<String, Configuration>);

#[derive(Debug)]
pub(super) struct Configuration {
    pub(super) functions: Names,
    pub(super) classes: Names,
    /// Empty for the usual ones.
    function_patterns: Vec<String>,
    files: Paths,
    skipped_folders: Paths,
    /// Where a run without arguments starts, from the configuration's folder.
    starts: Option<GlobSet>,
    /// What `addopts` ignores, from the configuration's folder.
    ignored: GlobSet,
    options: Vec<String>,
    fixtures: Vec<String>,
}

/// Each pattern is the start of a name, or a glob for all of it.
#[derive(Debug)]
pub(super) struct Names {
    prefixes: Vec<String>,
    globs: GlobSet,
}

/// Each pattern is a glob for a name or, if it has a slash, for the end of a path.
#[derive(Debug)]
struct Paths {
    names: GlobSet,
    ends: GlobSet,
}

/// The words of each key.
type Settings = BTreeMap<String, Vec<String>>;

pub(crate) fn may_configure(path: &str) -> bool {
    FILES.contains(&paths::split(path).1)
}

pub(crate) fn configures(path: &str, text: &str) -> bool {
    settings(paths::split(path).1, text).is_some()
}

pub(crate) fn may_name_tests(text: &str) -> bool {
    text.contains("python_files") || text.contains("python_functions")
}

impl Configurations {
    /// `files` has the path and the text of each file that [`may_configure`] pytest.
    pub(crate) fn new(files: &[(&str, &str)]) -> Configurations {
        let mut by_folder = BTreeMap::new();
        for name in FILES {
            for (path, text) in files.iter().filter(|(path, _)| paths::split(path).1 == name) {
                if let Some(configuration) = Configuration::of_file(path, text) {
                    by_folder.entry(paths::split(path).0.to_owned()).or_insert(configuration);
                }
            }
        }
        Configurations(by_folder)
    }

    /// The one that holds for a file, with its folder.
    pub(super) fn around<'p>(&self, path: &'p str) -> Option<(&'p str, &Configuration)> {
        paths::folders(path).find_map(|folder| Some((folder, self.0.get(folder)?)))
    }

    pub(crate) fn naming(&self, path: &str) -> TestNaming {
        let Some((_, configuration)) = self.around(path).filter(|_| path.ends_with(".py")) else {
            return TestNaming::default();
        };
        let is_usual = is_test_file(path);
        // With `*.py`, pytest looks into every module that it is pointed at. That makes no test code of the product.
        let takes_any = || configuration.files.has(&paths::join(paths::split(path).0, "module.py"));
        let is_set_apart = || TEST_FOLDER_WORDS.iter().any(|word| paths::split(path).0.contains(word));
        let is_configured = || configuration.files.has(path) && (!takes_any() || is_set_apart());
        if !is_usual && !is_configured() {
            return TestNaming::default();
        }
        TestNaming { is_test_file: !is_usual, functions: configuration.function_patterns.clone() }
    }
}

impl Default for Configuration {
    fn default() -> Configuration {
        Configuration::new(&Settings::new())
    }
}

impl Configuration {
    /// `None` if pytest passes the file over.
    pub(super) fn of_file(path: &str, text: &str) -> Option<Configuration> {
        settings(paths::split(path).1, text).map(|settings| Configuration::new(&settings))
    }

    fn new(settings: &Settings) -> Configuration {
        let words = |key: &str, usual: &str| settings.get(key).cloned().unwrap_or_else(|| words_of(usual));
        let options = words("addopts", "");
        let function_patterns = words("python_functions", "");
        let ignored = values_of(&options, "--ignore").map(globset::escape);
        let ignored = ignored.chain(values_of(&options, "--ignore-glob").map(str::to_owned));
        let starts: Vec<_> = words("testpaths", "").iter().map(|start| paths::join("", start)).collect();
        Configuration {
            functions: Names::of_functions(&function_patterns),
            classes: Names::new(words("python_classes", "Test")),
            function_patterns,
            files: Paths::new(&words("python_files", USUAL_FILES)),
            skipped_folders: Paths::new(&words("norecursedirs", USUAL_SKIPPED_FOLDERS)),
            starts: (!starts.is_empty()).then(|| globs(starts)),
            ignored: globs(ignored.map(|path| paths::join("", &path))),
            options,
            fixtures: words("usefixtures", ""),
        }
    }

    /// What `-p` names in `addopts`. `-p no:name` names no module, and so leads nowhere.
    pub(super) fn plugins(&self) -> impl Iterator<Item = &str> {
        // An item of a list in TOML may hold both the option and its value.
        self.options.iter().enumerate().filter_map(|(place, option)| match option.strip_prefix("-p")?.trim() {
            "" => self.options.get(place + 1).map(String::as_str),
            plugin => Some(plugin),
        })
    }

    /// The fixtures that each test uses.
    pub(super) fn usefixtures(&self) -> impl Iterator<Item = &str> {
        self.fixtures.iter().flat_map(|names| names.split_whitespace())
    }

    /// The coarsest grain at which pytest finds a file by itself. It takes any file that it is given by name.
    pub(super) fn reach(&self, folder: &str, path: &str) -> Grain {
        let inside = paths::below(folder, path);
        let mut way = [inside].into_iter().chain(paths::folders(inside));
        let is_skipped = paths::folders(inside).any(|folder| self.skipped_folders.has(folder));
        if is_skipped || !self.files.has(path) || way.clone().any(|step| self.ignored.is_match(step)) {
            return Grain::File;
        }
        let is_found =
            !self.may_name_path() && self.starts.as_ref().is_none_or(|starts| way.any(|step| starts.is_match(step)));
        if is_found { Grain::Suite } else { Grain::Folder }
    }

    /// Whether `addopts` may have a path, which then is all that a run without arguments takes.
    fn may_name_path(&self) -> bool {
        let before = ["--"].into_iter().chain(self.options.iter().map(String::as_str));
        let takes_value = |option: &str| VALUED_OPTIONS.split_whitespace().any(|known| known == option);
        self.options.iter().zip(before).any(|(word, before)| !word.starts_with('-') && !takes_value(before))
    }

    /// The options that take back those of `addopts` which leave tests out.
    pub(super) fn overrides(&self) -> Vec<String> {
        let mut kept = Vec::new();
        let mut options = self.options.iter().map(String::as_str);
        while let Some(option) = options.next() {
            if option == "--deselect" {
                options.next();
            } else if !option.starts_with("--deselect=") && !SKIPPING_FLAGS.contains(&option) {
                kept.push(option);
            }
        }
        let mut overrides = Vec::new();
        if kept.len() < self.options.len() {
            let rest = shlex::try_join(kept.iter().copied()).unwrap_or_default();
            overrides.extend(["-o".to_owned(), format!("addopts={rest}")]);
        }
        for letter in ['m', 'k'] {
            if kept.iter().any(|option| valued_letter(option) == Some(letter)) {
                overrides.extend([format!("-{letter}"), String::new()]);
            }
        }
        overrides
    }
}

impl Names {
    /// No patterns stand for the usual one.
    pub(super) fn of_functions(patterns: &[String]) -> Names {
        Names::new(if patterns.is_empty() { words_of("test") } else { patterns.to_vec() })
    }

    fn new(patterns: Vec<String>) -> Names {
        let globs = globs(patterns.iter().filter(|pattern| pattern.contains(['*', '?', '['])).cloned());
        Names { prefixes: patterns, globs }
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.prefixes.iter().any(|prefix| name.starts_with(prefix)) || self.globs.is_match(name)
    }
}

impl Paths {
    fn new(patterns: &[String]) -> Paths {
        let (ends, names): (Vec<_>, Vec<_>) = patterns.iter().cloned().partition(|pattern| pattern.contains('/'));
        Paths { names: globs(names), ends: globs(ends.iter().map(|end| format!("**/{end}"))) }
    }

    fn has(&self, path: &str) -> bool {
        self.names.is_match(paths::split(path).1) || self.ends.is_match(path)
    }
}

/// As `fnmatch` reads them: a star crosses slashes, and braces are plain. A broken one matches nothing.
fn globs(patterns: impl IntoIterator<Item = String>) -> GlobSet {
    let plain_braces = |pattern: String| pattern.replace('{', "\\{").replace('}', "\\}");
    let globs: Vec<_> = patterns.into_iter().filter_map(|pattern| Glob::new(&plain_braces(pattern)).ok()).collect();
    if globs.is_empty() { GlobSet::empty() } else { GlobSet::new(globs).unwrap_or_default() }
}

/// `None` if pytest passes the file over.
fn settings(name: &str, text: &str) -> Option<Settings> {
    let is_own_file = name.contains("pytest");
    if name.ends_with(".toml") {
        let document =
            toml::Value::Table(text.contains("pytest").then(|| text.parse().ok()).flatten().unwrap_or_default());
        let keys: &[&str] = if is_own_file { &["pytest"] } else { &["tool.pytest.ini_options", "tool.pytest"] };
        let table = keys.iter().find_map(|key| setting(&document, key)?.as_table());
        let entries = table.into_iter().flatten().map(|(key, value)| (key.clone(), toml_words(value)));
        return (is_own_file || table.is_some()).then(|| entries.collect());
    }
    let section = if name == "setup.cfg" { "tool:pytest" } else { "pytest" };
    let mut values = BTreeMap::<_, Vec<_>>::new();
    for line in ini_lines(text).into_iter().filter(|line| line.section == section) {
        values.entry(line.key).or_default().push(line.value);
    }
    let entries = values.into_iter().map(|(key, lines)| (key.to_owned(), words_of(&lines.join("\n"))));
    (is_own_file || has_section(text, section)).then(|| entries.collect())
}

fn toml_words(value: &toml::Value) -> Vec<String> {
    match value {
        toml::Value::Array(items) => items.iter().filter_map(toml::Value::as_str).map(str::to_owned).collect(),
        other => words_of(other.as_str().unwrap_or_default()),
    }
}

fn words_of(value: &str) -> Vec<String> {
    shlex::split(value).unwrap_or_default()
}

/// What is given to a long option, after a space or a sign.
fn values_of<'o>(options: &'o [String], name: &'o str) -> impl Iterator<Item = &'o str> {
    options.iter().enumerate().filter_map(move |(place, option)| match option.strip_prefix(name)? {
        "" => options.get(place + 1).map(String::as_str),
        rest => rest.strip_prefix('='),
    })
}

/// The short option that takes a value in a word such as `-m`, `-mslow` or `-xvm`.
fn valued_letter(option: &str) -> Option<char> {
    option.strip_prefix('-')?.chars().find(|letter| !"xvqsl".contains(*letter))
}
