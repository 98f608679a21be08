//! What a repository says of itself: its purpose, its languages, its guides and how its tests are run.

use std::collections::BTreeMap;

use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_index::text::{TextKind, text_kind};
use lodemap_model::{Flags, Language};

use crate::selection::suite_commands;
use crate::{Result, Snapshot};

/// By their names without endings, in the order in which to read them.
const GUIDES: [&str; 7] = ["readme", "agents", "claude", "architecture", "design", "contributing", "hacking"];
/// Scripts that run a project's tests as it means them to be run.
const RUNNERS: [(&str, &str); 5] = [
    ("tests/run", "tests/run"),
    ("tests/runtests.py", "python tests/runtests.py"),
    ("runtests.py", "python runtests.py"),
    ("bin/test", "bin/test"),
    ("manage.py", "python manage.py test"),
];
/// Files that say that a tool runs the tests.
const BUILDS: [(&str, &str); 4] = [
    ("tox.ini", "tox"),
    (".rspec", "bundle exec rspec"),
    ("phpunit.xml", "vendor/bin/phpunit"),
    ("phpunit.xml.dist", "vendor/bin/phpunit"),
];

/// The first paragraph of the README that is plain prose, with any credential that it has.
pub fn about(snapshot: &Snapshot) -> Result<String> {
    let graph = snapshot.graph();
    let readme = graph.files().find(|(_, file)| stem(&file.path) == GUIDES[0] && !file.path.contains('/'));
    let Some((readme, _)) = readme else { return Ok(String::new()) };
    let source = snapshot.source(readme)?;
    let lines: Vec<&str> = source.lines().map(str::trim_end).collect();
    let paragraphs =
        lines.split(|line| line.is_empty()).map(|lines| lines.iter().filter(|line| !line.starts_with('#')));
    let paragraphs = paragraphs.map(|lines| lines.copied().collect::<Vec<_>>().join(" "));
    let is_prose = |text: &String| {
        text.trim_start_matches(['*', '`']).starts_with(char::is_alphabetic) && text.split(' ').count() > 4
    };
    Ok(paragraphs.into_iter().find(is_prose).unwrap_or_default())
}

pub fn languages(graph: &CodeGraph) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for (_, file) in graph.files().filter(|(_, file)| text_kind(&file.path) == Some(TextKind::Source)) {
        let ending = || format!(".{}", file.path.rsplit('.').next().unwrap_or_default().to_lowercase());
        *counts.entry(file.outline.language.map_or_else(ending, |language| language.name().to_owned())).or_default() +=
            1;
    }
    counts
}

pub fn first_reading(graph: &CodeGraph) -> Vec<String> {
    let is_near_top = |path: &str| !path.contains('/') || path.matches('/').count() == 1 && path.starts_with("doc");
    let documents = graph
        .files()
        .map(|(_, file)| &*file.path)
        .filter(|path| is_near_top(path) && text_kind(path) == Some(TextKind::Prose));
    let mut documents: Vec<_> = documents.collect();
    documents.sort_by_key(|path| path.contains('/'));
    GUIDES
        .iter()
        .filter_map(|guide| documents.iter().find(|path| stem(path) == *guide))
        .map(|&path| path.to_owned())
        .collect()
}

pub struct TestCommands {
    /// Those that the project's scripts and settings stand for.
    pub conventional: Vec<String>,
    /// Those that run the suites which the others leave out.
    pub by_suite: Vec<String>,
}

pub fn test_commands(snapshot: &Snapshot) -> Result<TestCommands> {
    let graph = snapshot.graph();
    let has = |path| graph.file_at(path).is_some();
    let has_tests = |language| graph.symbols().any(|it| it.flags.has(Flags::TEST) && it.language() == Some(language));
    let runner = RUNNERS.iter().find(|(path, _)| has(path)).map(|&(_, command)| command);
    let manifest = graph.file_at("Cargo.toml").map(|file| snapshot.source(file)).transpose()?;
    let cargo =
        manifest.map(|manifest| if manifest.contains("[workspace]") { "cargo test --workspace" } else { "cargo test" });
    let pytest = (runner.is_none() && has_tests(Language::Python)).then_some("pytest");
    let others = BUILDS.iter().filter(|(path, _)| has(path)).map(|&(_, command)| Some(command));
    let conventional = [runner, cargo, pytest].into_iter().chain(others).flatten().map(str::to_owned).collect();
    let is_covered = |test: &SymbolRef| matches!(test.language(), Some(Language::Python | Language::Rust));
    let mut tests: Vec<_> = graph.symbols().filter(|it| it.flags.has(Flags::TEST) && !is_covered(it)).collect();
    tests.dedup_by_key(|test| test.file);
    let by_suite = suite_commands(snapshot, &tests.iter().map(|test| test.id).collect::<Vec<_>>())?;
    Ok(TestCommands { conventional, by_suite })
}

fn stem(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.split('.').next().unwrap_or(name).to_lowercase()
}
