//! A file's text, by line.

use std::ops::{Deref, Range};
use std::sync::{Arc, OnceLock};

/// It reads as the whole text, credentials included. So it is for searching and comparing, and never for showing.
#[derive(Debug)]
pub struct Source {
    path: Arc<str>,
    text: String,
    /// Where each line ends, after its line break.
    ends: OnceLock<Vec<usize>>,
}

impl Source {
    pub fn new(path: Arc<str>, text: String) -> Source {
        Source { path, text, ends: OnceLock::new() }
    }

    pub fn path(&self) -> &str {
        &self.path
    }

    pub fn line_count(&self) -> u32 {
        self.ends().len() as u32
    }

    /// A line as it is in the file, to compare and never to show.
    pub fn unmasked_line(&self, number: u32) -> &str {
        &self.text[self.range_of(number)]
    }

    /// The column, from 1, at which a line's indentation ends.
    pub fn first_column(&self, number: u32) -> u32 {
        self.unmasked_line(number).chars().take_while(|c| c.is_whitespace()).count() as u32 + 1
    }

    /// The number of the line that holds a byte.
    pub fn line_at(&self, byte: u32) -> u32 {
        self.ends().partition_point(|&end| end <= byte as usize) as u32 + 1
    }

    /// The bytes of a line without its line break, or none if there is no such line. Lines start at 1.
    pub fn range_of(&self, number: u32) -> Range<usize> {
        let end_of = |line: u32| self.ends().get((line as usize).checked_sub(1)?).copied();
        let Some(end) = end_of(number) else { return 0..0 };
        let start = end_of(number - 1).unwrap_or(0);
        start..start + self.text[start..end].trim_end_matches(['\n', '\r']).len()
    }

    fn ends(&self) -> &[usize] {
        self.ends.get_or_init(|| {
            let after_breaks = memchr::memchr_iter(b'\n', self.text.as_bytes()).map(|at| at + 1);
            let is_unended = !self.text.is_empty() && !self.text.ends_with('\n');
            after_breaks.chain(is_unended.then_some(self.text.len())).collect()
        })
    }
}

impl Deref for Source {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}
