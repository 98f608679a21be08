//! A file's tokens and lines as hashes, so that a place in one version can be looked for in another.

use std::ops::Range;

use lodemap_model::Span;
use xxhash_rust::xxh3::xxh3_64;

use super::{Role, Tokens};
use crate::toolkit::lines::Lines;

pub struct Listing {
    /// Without commas.
    words: Vec<Word>,
    /// The hash of each line as it is written.
    lines: Vec<u64>,
}

struct Word {
    start: u32,
    line: u32,
    hash: u64,
    /// For a `(` that opens a node, such as a list of arguments, the line of the node's last word. Else its own line.
    closing_line: u32,
}

/// The tokens of a line, and of the lines over which its arguments run.
pub struct Call<'l>(&'l [Word]);

impl Listing {
    pub(crate) fn new(tokens: &Tokens, text: &str, in_file: impl Fn(u32) -> u32) -> Listing {
        let lines = Lines::of(text);
        let words = tokens.list.iter().filter(|token| token.role == Role::Word).map(|token| {
            let start = in_file(token.start);
            let line = lines.at(start);
            Word { start, line, hash: token.hash, closing_line: line }
        });
        let mut words: Vec<_> = words.collect();
        let opening = xxh3_64(b"(");
        // Of the groups that start with one word, the innermost is listed first, and so is written last.
        for group in tokens.groups.iter().rev() {
            if words[group.first as usize].hash == opening {
                words[group.first as usize].closing_line = words[group.end as usize - 1].line;
            }
        }
        Listing { words, lines: text.lines().map(|line| xxh3_64(line.as_bytes())).collect() }
    }

    /// What a call on this line may consist of.
    pub fn call_on(&self, line: u32) -> Call<'_> {
        let from_line = &self.words[self.words.partition_point(|word| word.line < line)..];
        let mut last_line = line;
        let mut length = 0;
        while let Some(word) = from_line.get(length).filter(|word| word.line <= last_line) {
            last_line = last_line.max(word.closing_line);
            length += 1;
        }
        Call(&from_line[..length])
    }

    /// Whether the code in `extent` has the same tokens in a row, in any layout.
    pub fn has_call(&self, extent: Span, Call(wanted): Call<'_>) -> bool {
        let is_same = |run: &[Word]| run.iter().zip(wanted).all(|(own, other)| own.hash == other.hash);
        wanted.is_empty() || self.words[self.places_in(extent)].windows(wanted.len()).any(is_same)
    }

    /// The hash of a line as it is written. Lines start at 1.
    pub fn line(&self, number: u32) -> Option<u64> {
        self.lines.get((number as usize).checked_sub(1)?).copied()
    }

    fn places_in(&self, span: Span) -> Range<usize> {
        let place_at = |byte| self.words.partition_point(|word| word.start < byte);
        place_at(span.start)..place_at(span.end.max(span.start))
    }
}
