//! The source of a definition, or a stretch of a file.

use std::iter;
use std::ops::RangeInclusive;

use lodemap_analysis::Brief;
use lodemap_answer::jumps::{self, Jump};
use lodemap_answer::known::Known;
use lodemap_answer::{Answer, Excerpt, Reply, Result, Step, Text, Window};
use lodemap_graph::SymbolRef;
use lodemap_model::SymbolKind;
use serde::Serialize;

use crate::Context;

const LINES_AROUND: u32 = 20;

#[derive(Serialize)]
struct Source {
    symbol: Brief,
    #[serde(flatten)]
    source: Excerpt,
    #[serde(flatten)]
    known: Known,
    #[serde(skip_serializing_if = "Option::is_none")]
    jumps: Option<Vec<Jump>>,
}

pub(super) fn reply(cx: &Context, symbol: SymbolRef, lines: RangeInclusive<u32>) -> Result<Reply> {
    let Context { sheet, ledger, .. } = *cx;
    let quotes = cx.quotes()?;
    if symbol.kind == SymbolKind::File {
        quotes.reveal(symbol.file)?;
    }
    // Source is shown as it is, however much of it was understood.
    sheet.waive_map_gaps();
    let source = quotes.excerpt_lines(symbol.file, lines.clone(), sheet.form.offset, Step::again())?;

    let in_file = quotes.snapshot.graph().symbols_in(symbol.file);
    let shown = in_file.filter(|inner| inner.id != symbol.id && lines.contains(&inner.line));
    let known = Known::about(sheet, ledger, &cx.checkout()?, iter::once(symbol).chain(shown))?;
    // They would crowd the source out of a budget.
    let has_jumps = sheet.form.is_for_page && sheet.form.budget == 0;
    let jumps = has_jumps.then(|| jumps::within(quotes, symbol.file, &lines)).transpose()?;
    sheet.reply(&Source { symbol: symbol.into(), source, known, jumps })
}

/// The lines to show in place of `symbol`: a range that was typed, or those around a line that is in no definition.
pub(super) fn stretch(symbol: SymbolRef, first: u32, last: Option<u32>) -> Option<RangeInclusive<u32>> {
    match last {
        Some(last) => Some(first..=last.max(first)),
        None if symbol.kind == SymbolKind::File => {
            Some(first.saturating_sub(LINES_AROUND)..=first.saturating_add(LINES_AROUND))
        }
        None => None,
    }
}

impl Answer for Source {
    fn write(&self, out: &mut Text) {
        out.line(&self.symbol);
        self.source.write(out);
        if self.source.window().is_empty() {
            out.line("the file is empty");
        }
        self.known.write(out);
    }

    fn windows(&self) -> Vec<&Window> {
        iter::once(self.source.window()).chain(self.known.windows()).collect()
    }
}
