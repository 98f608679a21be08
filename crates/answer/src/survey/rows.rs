//! The rows of surveys that other answers have too: the main parts of a folder, and the sections of its docs.

use lodemap_analysis::{clip, count};
use lodemap_graph::CodeGraph;
use lodemap_relevance::docs::Section;
use lodemap_secrets::masked;
use lodemap_surveys::modules::{Part, Use};
use serde::Serialize;

use crate::{Quotes, Result};

const MAX_SUMMARY_CHARS: usize = 100;
const MAX_TITLE_CHARS: usize = 80;

/// A folder or a file that is one part of the whole.
#[derive(Serialize)]
pub struct Module {
    /// A folder's ends in `/`.
    pub path: String,
    files: usize,
    pub lines: u32,
    pub layer: usize,
    summary: String,
    pub uses: Vec<Use>,
}

#[derive(Serialize)]
pub struct DocSection {
    pub path: String,
    pub line: u32,
    pub title: String,
    /// The ids of what it names.
    pub symbols: Vec<String>,
    pub gone: Vec<Gone>,
}

#[derive(Serialize)]
pub struct Gone {
    pub name: String,
    pub line: u32,
}

impl Module {
    pub fn all(quotes: Quotes<'_>, parts: Vec<Part>) -> Result<Vec<Module>> {
        let graph = quotes.snapshot.graph();
        let module = |Part { path, files, lines, layer, front, uses }| {
            let summary = match front {
                Some(file) => quotes.summary(graph.file_symbol(file))?,
                None => String::new(),
            };
            let summary = clip(summary.trim_end_matches('.'), MAX_SUMMARY_CHARS).into_owned();
            Ok(Module { path, files, lines, layer, summary, uses })
        };
        parts.into_iter().map(module).collect()
    }

    /// Its path, size and summary on one line.
    pub fn title(&self) -> String {
        let files = if self.path.ends_with('/') { format!("{}, ", count(self.files, "file")) } else { String::new() };
        let summary = if self.summary.is_empty() { String::new() } else { format!(": {}", self.summary) };
        format!("{} ({files}{}){summary}", self.path, count(self.lines as usize, "line"))
    }
}

impl DocSection {
    pub fn new(graph: &CodeGraph, section: Section) -> DocSection {
        DocSection {
            path: graph.file(section.file).path.to_string(),
            line: section.line,
            title: clip(&masked(&section.title), MAX_TITLE_CHARS).into_owned(),
            symbols: section.names.iter().map(|&(symbol, _)| graph.symbol(symbol).to_string()).collect(),
            gone: section.gone.into_iter().map(|(name, line)| Gone { name: masked(&name).into(), line }).collect(),
        }
    }
}
