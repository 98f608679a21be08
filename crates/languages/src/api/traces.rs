//! What is left of a definition in a file that no longer parses. Only its lines can tell.

use lodemap_model::Symbol;

use super::words::{is_in_word, word_offsets};

/// With more lines that start alike, a header says nothing about any one definition.
const MAX_NAMESAKES: usize = 256;

/// One side of a file.
pub struct Traces<'t> {
    in_order: Vec<&'t str>,
    /// Each without its indentation, and with its index.
    sorted: Vec<(&'t str, usize)>,
}

/// What the other side has of a symbol.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Trace {
    Nothing,
    Header,
    Whole,
}

impl<'t> Traces<'t> {
    pub fn of(text: &'t str) -> Traces<'t> {
        let in_order: Vec<_> = text.lines().collect();
        let mut sorted: Vec<_> = in_order.iter().enumerate().map(|(index, line)| (line.trim_start(), index)).collect();
        sorted.sort_unstable();
        Traces { in_order, sorted }
    }

    /// What `other` has of one of this side's symbols.
    pub fn trace(&self, symbol: &Symbol, name: &str, other: &Traces) -> Trace {
        let line = self.in_order.get(symbol.line as usize - 1).map_or("", |line| line.trim_start());
        let Some(start) = word_offsets(line, name).next() else { return Trace::Nothing };
        let header = &line[..start + name.len()];
        let places = other.starting_with(header);
        if places.len() < self.starting_with(header).len() {
            return Trace::Nothing;
        }
        let own = self.in_order.get(symbol.start_line as usize - 1..symbol.end_line as usize).unwrap_or_default();
        let lines_above = (symbol.line - symbol.start_line) as usize;
        let is_there =
            |place: &usize| place.checked_sub(lines_above).is_some_and(|top| other.in_order[top..].starts_with(own));
        if places.iter().any(is_there) { Trace::Whole } else { Trace::Header }
    }

    /// The indexes of the lines that start with these words.
    fn starting_with(&self, words: &str) -> Vec<usize> {
        let from = self.sorted.partition_point(|&(line, _)| line < words);
        let rests = self.sorted[from..].iter().map_while(|&(line, index)| Some((line.strip_prefix(words)?, index)));
        let ends_word = |rest: &str| !rest.starts_with(is_in_word);
        rests.take(MAX_NAMESAKES).filter(|(rest, _)| ends_word(rest)).map(|(_, index)| index).collect()
    }
}
