//! What a repository says of itself: its purpose, its languages, its guides and how its tests are run.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_analysis::selection::suite_commands;
use lodemap_analysis::{Result, Snapshot};
use lodemap_graph::CodeGraph;
use lodemap_index::text::{TextKind, text_kind};
use lodemap_languages::{customary_commands, has_customary_command};
use lodemap_model::{Flags, file_name};

use crate::readme::first_prose;

/// By their names without endings, in the order in which to read them.
const GUIDES: [&str; 7] = ["readme", "agents", "claude", "architecture", "design", "contributing", "hacking"];

/// The first paragraph of the README that is plain prose, with any credential that it has.
pub fn about(snapshot: &Snapshot) -> Result<String> {
    let graph = snapshot.graph();
    let readme = first_reading(graph).into_iter().find(|path| stem(path) == GUIDES[0] && !path.contains('/'));
    let Some(readme) = readme.and_then(|path| graph.file_at(&path)) else { return Ok(String::new()) };
    Ok(first_prose(&snapshot.source(readme)?).unwrap_or_default())
}

pub fn languages(graph: &CodeGraph) -> BTreeMap<String, usize> {
    let mut counts = BTreeMap::new();
    for (_, file) in graph.files().filter(|(_, file)| text_kind(&file.path) == Some(TextKind::Source)) {
        let ending = || format!(".{}", file.path.rsplit('.').next().unwrap_or_default().to_lowercase());
        let name = file.outline.language.map_or_else(ending, |language| language.name().to_owned());
        *counts.entry(name).or_default() += 1;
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
    // One with two endings is a translation, and one with none often points to another.
    documents.sort_by_key(|path| (path.contains('/'), file_name(path).matches('.').count() != 1));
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
    let tests = || graph.symbols().filter(|symbol| symbol.flags.has(Flags::TEST));
    let has = |path: &str| graph.file_at(path).is_some();
    let read = |path: &str| graph.file_at(path).map_or(Ok(String::new()), |file| snapshot.map().source(file));
    let has_tests = |language| tests().any(|test| test.language() == Some(language));
    let conventional: Vec<_> = customary_commands(has, read, has_tests)?.into_iter().map(str::to_owned).collect();
    let mut tests: Vec<_> = tests().filter(|test| !test.language().is_some_and(has_customary_command)).collect();
    tests.dedup_by_key(|test| test.file);
    let mut by_suite = suite_commands(snapshot, &tests.iter().map(|test| test.id).collect::<Vec<_>>())?;
    let mut seen = BTreeSet::from_iter(conventional.clone());
    by_suite.retain(|command| seen.insert(command.clone()));
    Ok(TestCommands { conventional, by_suite })
}

fn stem(path: &str) -> String {
    let name = file_name(path);
    name.split('.').next().unwrap_or(name).to_lowercase()
}
