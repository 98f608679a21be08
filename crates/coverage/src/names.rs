//! Which tests the name of a run means: a node id, a dotted path, a test's own name, or the path of a file of tests.

use lodemap_analysis::symbols::{test_homes, test_name};
use lodemap_graph::{CodeGraph, SymbolId};
use lodemap_model::Flags;
use rustc_hash::FxHashMap;

pub(crate) struct Names<'g> {
    /// By the last of their words.
    candidates: FxHashMap<&'g str, Vec<Candidate<'g>>>,
}

/// A test in one of the classes that have it, or a file with all its tests.
struct Candidate<'g> {
    /// Its folders, its file without the ending, its classes and its name.
    words: Vec<&'g str>,
    path: &'g str,
    tests: Vec<SymbolId>,
}

impl<'g> Names<'g> {
    pub(crate) fn of(graph: &'g CodeGraph) -> Names<'g> {
        let mut names = Names { candidates: FxHashMap::default() };
        let suite: Vec<_> = graph.flagged(Flags::TEST).collect();
        for in_file in suite.chunk_by(|a, b| a.file == b.file) {
            let path = in_file[0].path();
            let tests = in_file.iter().map(|test| test.id).collect();
            names.add(Candidate { words: words_of_path(path).collect(), path, tests });
        }
        for test in suite {
            for name in test_homes(graph, test).map(|home| test_name(test, home)) {
                let words = words_of_path(name.path).chain(name.scope).chain([name.name]).collect();
                names.add(Candidate { words, path: name.path, tests: vec![test.id] });
            }
        }
        names
    }

    fn add(&mut self, candidate: Candidate<'g>) {
        self.candidates.entry(candidate.words.last().copied().unwrap_or_default()).or_default().push(candidate);
    }

    /// Nothing, if the name fits several equally well. Those in the folder of `near`, a path of the map, fit better.
    pub(crate) fn tests(&self, name: &str, near: &str) -> &[SymbolId] {
        let words: Vec<_> = match name.split_once("::") {
            Some((path, inside)) => words_of_path(path).chain(inside.split("::")).collect(),
            None if name.contains(['/', '\\']) => words_of_path(name).collect(),
            None if self.candidates.contains_key(name) => vec![name],
            None => name.split('.').collect(),
        };
        let fit = |candidate: &Candidate| {
            let is_alike = candidate.words.iter().rev().zip(words.iter().rev()).all(|(own, word)| own == word);
            let shared_folders = candidate.path.split('/').zip(near.split('/')).take_while(|(a, b)| a == b).count();
            is_alike.then_some((candidate.words.len().min(words.len()), shared_folders))
        };
        let namesakes = words.last().and_then(|&last| self.candidates.get(last)).map_or(&[][..], Vec::as_slice);
        let best = namesakes.iter().filter_map(fit).max();
        let mut winners = namesakes.iter().filter(|candidate| best.is_some() && fit(candidate) == best);
        match (winners.next(), winners.next()) {
            (Some(only), None) => &only.tests,
            _ => &[],
        }
    }
}

fn words_of_path(path: &str) -> impl Iterator<Item = &str> {
    let without_ending = path.rsplit_once('.').map_or(path, |(rest, _)| rest);
    without_ending.split(['/', '\\'])
}
