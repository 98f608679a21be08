//! Files by a part of their path, or by a glob.

use lodemap_analysis::target::Target;
use lodemap_analysis::{count, search};
use lodemap_answer::{Answer, Page, Reply, Result, Sheet, Text, Window};
use lodemap_graph::CodeGraph;
use serde::Serialize;

const DEFAULT_LIMIT: usize = 100;

#[derive(Serialize)]
struct Files {
    total: usize,
    files: Page<File>,
}

#[derive(Serialize)]
struct File {
    path: String,
    lines: u32,
}

pub(super) fn reply(sheet: &Sheet, graph: &CodeGraph, query: &str, scope: &Target) -> Result<Reply> {
    let found = search::files(graph, query, scope)?;
    let files =
        sheet.page("files", found, DEFAULT_LIMIT, |file| Ok(File { path: file.to_string(), lines: file.end_line }))?;
    sheet.reply(&Files { total: files.total(), files })
}

impl Answer for Files {
    fn write(&self, out: &mut Text) {
        if self.total == 0 {
            out.line("no files");
        }
        for File { path, lines } in self.files.iter() {
            out.line(format_args!("{path} ({})", count(*lines as usize, "line")));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.files.window]
    }
}
