//! The middles of long docstrings and doc comments, which the text form leaves out of source.

use std::ops::RangeInclusive;

use lodemap_analysis::{Snapshot, Source};
use lodemap_graph::{FileId, SymbolRef};

use crate::Result;

/// The most lines that stay of a doc's first paragraph.
const OPENING_LINES: usize = 3;
/// Fewer lines are not worth the line that stands for them, and the call that may follow.
const LEAST_FOLDED_LINES: usize = 6;

/// The stretches to leave out when `lines` of a file are shown, from the top.
pub(crate) fn folds(
    snapshot: &Snapshot,
    file: FileId,
    lines: &RangeInclusive<u32>,
) -> Result<Vec<RangeInclusive<u32>>> {
    let source = snapshot.source(file)?;
    let documented = snapshot.graph().symbols_in(file).filter(|symbol| !symbol.doc.is_empty());
    let mut folds: Vec<_> = documented.map(|symbol| middle(&source, symbol)).collect();
    folds.retain(|fold| lines.contains(fold.start()) && fold.clone().count() >= LEAST_FOLDED_LINES);
    folds.sort_by_key(|fold| *fold.start());
    folds.dedup_by(|later, earlier| later.start() <= earlier.end());
    Ok(folds)
}

/// The lines of a doc between its first paragraph and its last line, which closes it and may hold code.
fn middle(source: &Source, symbol: SymbolRef<'_>) -> RangeInclusive<u32> {
    let first = source.line_at(symbol.doc.start);
    let mut last = source.line_at(symbol.doc.end - 1);
    if first < symbol.start_line {
        // A comment may go on after an attribute, which is code.
        last = last.min(symbol.start_line - 1);
    }
    // An attribute may stand between two lines of a comment, too.
    let is_line_comment = |line: &u32| source.unmasked_line(*line).trim_start().starts_with("//");
    last = (first..=last).take_while(is_line_comment).last().unwrap_or(last);
    let has_words = |line: &u32| source.unmasked_line(*line).contains(char::is_alphanumeric);
    let opening = (first..last).skip_while(|line| !has_words(line)).take_while(has_words).take(OPENING_LINES);
    opening.last().unwrap_or(first) + 1..=last - 1
}
