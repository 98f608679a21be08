//! Chooses the lines of a long definition that bear on a task.

use std::ops::RangeInclusive;

use lodemap_graph::SymbolRef;
use rustc_hash::FxHashMap;

use crate::Ranking;

/// A line is worth showing for its own words, and by this share for those of each next line.
const SPILL: f32 = 0.75;
/// Documentation says much in the task's words, but is seldom what must change.
const DOC_SHARE: f32 = 0.1;
/// What showing a line costs beside its text: its number, and the line break.
const LINE_OVERHEAD: usize = 6;
const MAX_HEADER_LINES: usize = 6;

/// A definition's lines, each with how much it is worth showing.
pub struct Passage {
    first_line: u32,
    /// Each line's index and cost in bytes, the worthiest first.
    lines: Vec<(usize, usize)>,
}

impl Ranking {
    /// `source` is the text of the symbol's file. Lines longer than `widest` are taken to be clipped.
    pub fn passage(&self, symbol: SymbolRef<'_>, source: &str, widest: usize) -> Passage {
        let mut words = FxHashMap::default();
        let mut costs = Vec::new();
        let mut worth = Vec::new();
        let mut header = Vec::new();
        let mut end = 0;
        for (number, line) in (1..=symbol.end_line).zip(source.split_inclusive('\n')) {
            let start = end;
            end += line.len();
            if number < symbol.start_line {
                continue;
            }
            let overlaps =
                |span: lodemap_model::Span| !span.is_empty() && start < span.range().end && span.range().start < end;
            let line_words = line.split(|c: char| !c.is_alphanumeric() && c != '_');
            let said: f32 = line_words.map(|word| *words.entry(word).or_insert_with(|| self.query.worth(word))).sum();
            let is_cited = self.cited_lines.contains(&(symbol.file, number));
            worth.push(if is_cited { 1e3 } else { said * if overlaps(symbol.doc) { DOC_SHARE } else { 1.0 } });
            header.extend(overlaps(symbol.signature).then_some(costs.len()));
            costs.push(line.trim_end().len().min(widest) + LINE_OVERHEAD);
        }
        for index in 1..worth.len() {
            worth[index] = worth[index].max(worth[index - 1] * SPILL);
        }
        for index in (1..worth.len()).rev() {
            worth[index - 1] = worth[index - 1].max(worth[index] * SPILL);
        }
        header.iter().take(MAX_HEADER_LINES).for_each(|&index| worth[index] = f32::MAX);
        let mut lines: Vec<_> = costs.into_iter().enumerate().collect();
        lines.sort_by(|a, b| worth[b.0].total_cmp(&worth[a.0]));
        Passage { first_line: symbol.start_line, lines }
    }
}

impl Passage {
    /// The stretches of lines to show in about `bytes`, in order.
    pub fn within(&self, bytes: usize) -> Vec<RangeInclusive<u32>> {
        let mut spent = 0;
        let affordable = self.lines.iter().take_while(|&&(_, cost)| {
            spent += cost;
            spent <= bytes
        });
        let mut numbers: Vec<u32> = affordable.map(|&(index, _)| self.first_line + index as u32).collect();
        numbers.sort_unstable();
        // Marking a gap of a line or two would take about as much room as showing it.
        let stretches = numbers.chunk_by(|before, after| after - before <= 3);
        let with_context = stretches.enumerate().filter(|(index, stretch)| *index == 0 || stretch.len() > 1);
        with_context.map(|(_, stretch)| stretch[0]..=stretch[stretch.len() - 1]).collect()
    }
}
