//! Chooses the lines of a long definition that bear on a task.

use std::ops::RangeInclusive;

use lodemap_graph::SymbolRef;
use lodemap_model::Span;
use rustc_hash::FxHashMap;

use crate::Ranking;
use crate::query::Term;

/// A line is worth showing for its own words, and by this share for those of each next line.
const SPILL: f32 = 0.75;
/// Documentation says much in the task's words, but is seldom what must change.
const DOC_SHARE: f32 = 0.1;
/// A line that the task cites is worth this many times the best of the others.
const CITED: f32 = 3.0;
/// Of a definition that does not fit, a line with less than this share of the best one's worth would only fill room.
const LEAST_SHARE: f32 = 0.15;
/// What showing a line costs beside its text: its number, and the line break.
const LINE_OVERHEAD: usize = 6;
const MAX_HEADER_LINES: usize = 6;

/// A definition's lines, the worthiest first.
pub struct Passage {
    lines: Vec<Line>,
    /// What a line must be worth to be a part of an extract.
    least_worth: f32,
}

struct Line {
    number: u32,
    bytes: usize,
    worth: f32,
    is_header: bool,
}

impl Ranking {
    /// `source` is the text of the symbol's file. Lines longer than `widest` are taken to be clipped.
    pub fn passage(&self, symbol: SymbolRef<'_>, source: &str, widest: usize) -> Passage {
        let mut texts = Vec::new();
        let mut end = 0;
        for (number, text) in (1..=symbol.end_line).zip(source.split_inclusive('\n')) {
            let start = end;
            end += text.len();
            texts.extend((number >= symbol.start_line).then_some((number, start..end, text)));
        }
        let worths = self.worths(texts.iter().flat_map(|(.., text)| words(text)));

        let mut lines = Vec::new();
        for (number, bytes, text) in texts {
            let overlaps =
                |span: Span| !span.is_empty() && bytes.start < span.range().end && span.range().start < bytes.end;
            let said: f32 = words(text).map(|word| worths[word]).sum();
            lines.push(Line {
                number,
                bytes: text.trim_end().len().min(widest) + LINE_OVERHEAD,
                worth: said * if overlaps(symbol.doc) { DOC_SHARE } else { 1.0 },
                is_header: overlaps(symbol.signature),
            });
        }
        let best = |lines: &[Line]| lines.iter().map(|line| line.worth).fold(0.0, f32::max);
        let cited_worth = CITED * best(&lines).max(1.0);
        for line in lines.iter_mut().filter(|line| self.cited_lines.contains(&(symbol.file, line.number))) {
            line.worth = cited_worth;
        }
        let least_worth = LEAST_SHARE * best(&lines);

        spill(&mut lines);
        lines.iter_mut().filter(|line| line.is_header).take(MAX_HEADER_LINES).for_each(|line| line.worth = f32::MAX);
        lines.sort_by(|a, b| b.worth.total_cmp(&a.worth));
        Passage { lines, least_worth }
    }

    /// What each word says of the task. One that a definition says everywhere tells none of its lines from another.
    fn worths<'t>(&self, words: impl Iterator<Item = &'t str>) -> FxHashMap<&'t str, f32> {
        let mut uses = FxHashMap::<&str, f32>::default();
        words.for_each(|word| *uses.entry(word).or_default() += 1.0);
        let terms: Vec<_> = uses.keys().map(|&word| (word, self.query.shared_with(word))).collect();
        let mut term_uses = FxHashMap::<&str, f32>::default();
        for (word, terms) in &terms {
            terms.iter().flatten().for_each(|term| *term_uses.entry(&term.text).or_default() += uses[word]);
        }
        let worth = |term: &Term| term.worth() / term_uses[term.text.as_str()].sqrt();
        terms.iter().map(|(word, terms)| (*word, terms.iter().flatten().copied().map(worth).sum())).collect()
    }
}

impl Passage {
    /// Never shows these lines.
    pub fn leave_out(&mut self, stretches: &[RangeInclusive<u32>]) {
        self.lines.retain(|line| !stretches.iter().any(|stretch| stretch.contains(&line.number)));
    }

    /// The stretches of lines to show in about `bytes`, in order.
    pub fn within(&self, bytes: usize) -> Vec<RangeInclusive<u32>> {
        let fits = self.lines.iter().map(|line| line.bytes).sum::<usize>() <= bytes;
        let mut spent = 0;
        let affordable = self.lines.iter().take_while(|line| {
            spent += line.bytes;
            fits || spent <= bytes && line.worth >= self.least_worth
        });
        let mut numbers: Vec<u32> = affordable.map(|line| line.number).collect();
        numbers.sort_unstable();
        // Marking a gap of a line or two would take about as much room as showing it.
        let stretches = numbers.chunk_by(|before, after| after - before <= 3);
        let with_context = stretches.enumerate().filter(|(index, stretch)| *index == 0 || stretch.len() > 1);
        with_context.map(|(_, stretch)| stretch[0]..=stretch[stretch.len() - 1]).collect()
    }
}

fn words(line: &str) -> impl Iterator<Item = &str> {
    line.split(|c: char| !c.is_alphanumeric() && c != '_')
}

fn spill(lines: &mut [Line]) {
    for index in 1..lines.len() {
        lines[index].worth = lines[index].worth.max(lines[index - 1].worth * SPILL);
    }
    for index in (1..lines.len()).rev() {
        lines[index - 1].worth = lines[index - 1].worth.max(lines[index].worth * SPILL);
    }
}
