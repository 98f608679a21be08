//! The code of a file, which may be only a part of its text, or be encoded in it.

use std::borrow::Cow;

use lodemap_model::{Language, Span};

use super::lines::Lines;

pub(crate) struct Code<'f> {
    pub(crate) language: Language,
    /// What the nodes of its tree show.
    pub(crate) text: Cow<'f, str>,
    /// What the grammar is shown in its place: as many bytes, with all but the code blanked.
    pub(crate) masked: Option<String>,
    /// Where `text` had to be decoded, the start of each stretch that was copied and the end of each string, in order.
    pub(crate) origins: Vec<Origin>,
    /// Lines that have an effect and are no code, each with the byte of `text` at which it stood.
    pub(crate) directives: Vec<(u32, String)>,
    /// The byte of `text` at which what holds the code is malformed.
    pub(crate) error: Option<u32>,
}

#[derive(Clone, Copy)]
pub(crate) struct Origin {
    pub(crate) code: u32,
    pub(crate) file: u32,
}

impl<'f> Code<'f> {
    pub(crate) fn plain(language: Language, text: impl Into<Cow<'f, str>>) -> Code<'f> {
        Code { language, text: text.into(), masked: None, origins: Vec::new(), directives: Vec::new(), error: None }
    }

    pub(crate) fn shown(&self) -> &str {
        self.masked.as_deref().unwrap_or(&self.text)
    }

    pub(crate) fn is_decoded(&self) -> bool {
        matches!(self.text, Cow::Owned(_))
    }

    /// The byte of the file at which a byte of the code is written.
    pub(crate) fn byte_in_file(&self, byte: u32) -> u32 {
        self.moved(byte, self.origins.partition_point(|origin| origin.code <= byte))
    }

    pub(crate) fn span_in_file(&self, span: Span) -> Span {
        let start = self.byte_in_file(span.start);
        // Of the origins at its end, the first is where its last character ends.
        let before = self.origins.partition_point(|origin| origin.code < span.end);
        let is_at_origin = self.origins.get(before).is_some_and(|origin| origin.code == span.end);
        let end = self.moved(span.end, before + usize::from(is_at_origin));
        Span { start, end: end.max(start) }
    }

    /// From the bytes of the code to the lines of the file.
    pub(crate) fn lines(&self, file: &str) -> Lines {
        let lines = Lines::of(file);
        if !self.is_decoded() {
            return lines;
        }
        lines.map(|start| {
            let next = self.origins.partition_point(|origin| origin.file < start);
            self.origins.get(next).map_or(u32::MAX, |origin| origin.code)
        })
    }

    /// `byte`, as the last of the first `count` origins places it.
    fn moved(&self, byte: u32, count: usize) -> u32 {
        self.origins[..count].last().map_or(byte, |origin| origin.file + (byte - origin.code))
    }
}
