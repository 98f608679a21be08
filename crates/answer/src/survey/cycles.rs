//! Files that import each other.

use crate::{Quotes, Reply, Result, Text};
use lodemap_analysis::count;
use lodemap_analysis::target::Target;
use lodemap_graph::{Cycle, Edge, FileId};
use lodemap_surveys::cycles::ImportCycles;
use serde::Serialize;

use super::Row;

const NAMED_FILES: usize = 8;

#[derive(Serialize)]
struct Tangle {
    files: Vec<String>,
    /// The imports of one short way round.
    example: Vec<Import>,
}

#[derive(Serialize)]
struct Import {
    path: String,
    line: u32,
    text: String,
}

pub fn reply(quotes: Quotes, scope: &Target) -> Result<Reply> {
    let graph = quotes.snapshot.graph();
    let ImportCycles { cycles, files } = ImportCycles::within(graph, scope);
    let heading = format!("{} of imports among {}", count(cycles.len(), "cycle"), count(files, "file"));
    let path = |file| graph.file(file).path.to_string();
    let import =
        |edge: Edge| Ok(Import { path: path(edge.file), line: edge.line, text: quotes.snippet(edge.file, edge.line)? });
    super::reply(quotes.sheet, scope, "cycles", heading, cycles, |Cycle { groups, example }| {
        let files = groups.into_iter().map(|file| path(FileId(file))).collect();
        Ok(Tangle { files, example: example.into_iter().map(import).collect::<Result<_>>()? })
    })
}

impl Row for Tangle {
    fn write(&self, out: &mut Text) {
        let named = self.files[..self.files.len().min(NAMED_FILES)].join(" ");
        let rest = if self.files.len() > NAMED_FILES { " …" } else { "" };
        out.heading(format_args!("{}: {named}{rest}", count(self.files.len(), "file")));
        for Import { path, line, text } in &self.example {
            out.line(format_args!("  {path}:{line}: {text}"));
        }
    }
}
