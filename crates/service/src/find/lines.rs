//! Lines that match a text or a regular expression, each with the symbol around it.

use std::collections::HashMap;

use lodemap_analysis::search::Pattern;
use lodemap_analysis::symbols::enclosing;
use lodemap_analysis::target::Target;
use lodemap_analysis::{Brief, clip, count, search};
use lodemap_answer::{Answer, Page, Quotes, Reply, Result, Text, Window};
use lodemap_graph::FileId;
use lodemap_model::SymbolKind;
use serde::Serialize;

const DEFAULT_LIMIT: usize = 100;
const MAX_HIT_CHARS: usize = 160;
/// How much of a long line is kept before its match.
const LEAD_BYTES: usize = 60;
/// A shorter query is in a credential by chance, and would only show where its letters are.
const MIN_SPELT_BYTES: usize = 4;

#[derive(Serialize)]
struct Lines {
    total: usize,
    total_files: usize,
    hits: Page<Hit>,
}

#[derive(Serialize)]
struct Hit {
    path: String,
    line: u32,
    text: String,
    symbol: Brief,
}

/// `spelt` is the text that is looked for, or empty if that is a pattern.
pub(super) fn reply(quotes: Quotes, pattern: &Pattern, scope: &Target, spelt: &str) -> Result<Reply> {
    let Quotes { sheet, snapshot } = quotes;
    let graph = snapshot.graph();
    let found = search::lines(snapshot, pattern, scope, sheet.gaps)?;
    let total_files = found.chunk_by(|a, b| a.file == b.file).count();

    let mut owners_by_file = HashMap::new();
    let hits = sheet.page("hits", found, DEFAULT_LIMIT, |search::Hit { file, line }| {
        if !owners_by_file.contains_key(&file) {
            reveal_what_is_named(quotes, file, pattern, scope, spelt)?;
        }
        let owners = owners_by_file.entry(file).or_insert_with(|| enclosing(graph, file));
        let symbol = Brief::from(owners.get(line as usize).copied().unwrap_or(graph.file_symbol(file)));
        let text = around_match(quotes.file(file)?.line(line), pattern);
        Ok(Hit { path: symbol.path.clone(), line, text, symbol })
    })?;
    sheet.reply(&Lines { total: hits.total(), total_files, hits })
}

/// To look for `password` is not to ask for its value, so of a credential only what the query spells is shown.
fn reveal_what_is_named(quotes: Quotes, file: FileId, pattern: &Pattern, scope: &Target, spelt: &str) -> Result<()> {
    if matches!(scope, Target::Symbol(symbol) if symbol.kind == SymbolKind::File) {
        return quotes.reveal(file);
    }
    if spelt.len() < MIN_SPELT_BYTES {
        return Ok(());
    }
    quotes.reveal_within(file, pattern.all_in(&quotes.snapshot.source(file)?))
}

fn around_match(line: &str, pattern: &Pattern) -> String {
    let line = line.trim();
    match pattern.first_in(line) {
        Some(found) if found.end > MAX_HIT_CHARS && found.start > LEAD_BYTES => {
            format!("…{}", clip(&line[line.floor_char_boundary(found.start - LEAD_BYTES)..], MAX_HIT_CHARS))
        }
        _ => clip(line, MAX_HIT_CHARS).into_owned(),
    }
}

impl Answer for Lines {
    fn write(&self, out: &mut Text) {
        match self.total {
            0 => out.line("no hits"),
            total => out.line(format_args!("{} in {}", count(total, "hit"), count(self.total_files, "file"))),
        }
        let mut last = None;
        for Hit { path, line, text, symbol } in self.hits.iter() {
            if last == Some(&symbol.id) {
                out.row(path, format_args!("{path}:{line}: {text}"));
            } else {
                out.site(path, *line, symbol.qualified(), format_args!(": {text}"));
            }
            last = Some(&symbol.id);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.hits.window]
    }
}
