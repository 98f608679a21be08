//! The names of all symbols in one text, in which a part of a name is found as quickly as by grep.

use lodemap_graph::{CodeGraph, SymbolId};
use lodemap_model::SymbolKind;
use rayon::prelude::*;

use crate::target::similarity;

pub(super) struct Names {
    /// A line for each symbol: its [`folded`] name, or nothing for a file.
    text: String,
    /// By symbol, where its line starts, and at the end the length of the text.
    starts: Vec<usize>,
}

impl Names {
    pub(super) fn of(graph: &CodeGraph) -> Names {
        let mut text = String::new();
        let mut starts = vec![0];
        for symbol in graph.symbols() {
            if symbol.kind != SymbolKind::File {
                text.extend(words(symbol.name()));
            }
            text.push('\n');
            starts.push(text.len());
        }
        text.make_ascii_lowercase();
        Names { text, starts }
    }

    pub(super) fn holding(&self, part: &str) -> Vec<SymbolId> {
        let places = memchr::memmem::find_iter(self.text.as_bytes(), part);
        let mut found: Vec<_> = places.map(|at| self.starts.partition_point(|&start| start <= at) - 1).collect();
        found.dedup();
        found.into_iter().filter(|&at| self.name(at).contains(part)).map(|at| SymbolId(at as u32)).collect()
    }

    /// The symbols whose names are a typo or two away.
    pub(super) fn like(&self, typed: &str) -> Vec<SymbolId> {
        let is_like = |&at: &usize| !self.name(at).is_empty() && similarity(typed, self.name(at)).is_some();
        (0..self.starts.len() - 1).into_par_iter().filter(is_like).map(|at| SymbolId(at as u32)).collect()
    }

    fn name(&self, at: usize) -> &str {
        &self.text[self.starts[at]..self.starts[at + 1] - 1]
    }
}

/// A name in lower case, without what joins its words.
pub(super) fn folded(name: &str) -> String {
    words(name).collect::<String>().to_ascii_lowercase()
}

fn words(name: &str) -> impl Iterator<Item = &str> {
    name.split(['_', '-', ' '])
}
