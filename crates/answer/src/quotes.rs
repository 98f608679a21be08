//! The forms in which every answer gives source: lines, headers and summaries, with their credentials masked.

use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use lodemap_analysis::{Brief, Snapshot};
use lodemap_graph::{FileId, SymbolRef};
use lodemap_languages::headers::{FunctionHeader, continues_chain, first_paragraph, header_words};
use lodemap_model::{Language, SymbolKind};
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::folds::folds;
use crate::{Page, Quotable, Rest, Result, Sheet, Step, Text, Window, clip};

/// Longer lines are data, not code that someone reads.
pub(crate) const MAX_SOURCE_LINE_CHARS: usize = 400;
const MAX_SNIPPET_CHARS: usize = 160;
/// How much of a summary the text form gives.
pub const MAX_SUMMARY_CHARS: usize = 72;
const MAX_CHAIN_BYTES: usize = 100;

/// Takes source from a map for one answer, which then says whether anything was masked.
#[derive(Clone, Copy)]
pub struct Quotes<'a> {
    pub sheet: &'a Sheet<'a>,
    pub snapshot: &'a Snapshot,
}

/// Consecutive lines of a file. Flattened into an answer, it gives the keys `source` and `source_line`.
#[derive(Debug)]
pub struct Excerpt {
    first_line: u32,
    lines: Page<String>,
    path: String,
    /// What the text form leaves out, from the top.
    folds: Vec<RangeInclusive<u32>>,
}

impl<'a> Sheet<'a> {
    /// All that one sheet quotes must come from one snapshot.
    /// A sheet keeps what it has quoted by the files' numbers, so all its quotes must be of one snapshot.
    pub fn quotes(&'a self, snapshot: &'a Snapshot) -> Quotes<'a> {
        Quotes { sheet: self, snapshot }
    }
}

impl Excerpt {
    pub fn window(&self) -> &Window {
        &self.lines.window
    }

    /// Writes each line after its number, and in place of a fold the target that gives its lines.
    pub fn write(&self, out: &mut Text) {
        let width = (self.first_line as usize + self.lines.len().saturating_sub(1)).to_string().len();
        for (number, line) in (self.first_line..).zip(self.lines.iter()) {
            match self.folds.iter().find(|fold| fold.contains(&number)) {
                Some(fold) if *fold.start() == number => {
                    out.line(format_args!("{:>width$} docs folded: {}:{number}-{}", "…", self.path, fold.end()));
                }
                Some(_) => {}
                None => out.line(format_args!("{number:>width$} {line}")),
            }
        }
    }
}

impl Serialize for Excerpt {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(Some(2))?;
        map.serialize_entry("source", &self.lines.join("\n"))?;
        map.serialize_entry("source_line", &self.first_line)?;
        map.end()
    }
}

impl Quotes<'_> {
    pub fn file(&self, file: FileId) -> Result<Rc<Quotable>> {
        if let Some(quotable) = self.sheet.quoted.borrow().get(&file) {
            return Ok(Rc::clone(quotable));
        }
        Ok(self.keep(file, Quotable::new(self.snapshot.source(file)?)))
    }

    /// From here on, the file is quoted with its credentials. Only a request that names the file may have that.
    pub fn reveal(&self, file: FileId) -> Result<()> {
        self.keep(file, self.file(file)?.revealed());
        Ok(())
    }

    /// Like [`Quotes::reveal`], for only the bytes that the request has spelt out.
    pub fn reveal_within(&self, file: FileId, spelt: Vec<Range<usize>>) -> Result<()> {
        self.keep(file, self.file(file)?.revealing(spelt));
        Ok(())
    }

    fn keep(&self, file: FileId, quotable: Quotable) -> Rc<Quotable> {
        let quotable = Rc::new(quotable);
        self.sheet.quoted.borrow_mut().insert(file, Rc::clone(&quotable));
        quotable
    }

    /// Some lines of a file, less the first `offset`. `rest` is the request that pages through them.
    pub fn excerpt_lines(
        &self,
        file: FileId,
        lines: RangeInclusive<u32>,
        offset: usize,
        rest: Step,
    ) -> Result<Excerpt> {
        let source = self.file(file)?;
        let first = (*lines.start()).max(1);
        let lines = first..source.source().line_count().min(*lines.end()) + 1;
        let total = lines.len();
        let mut window = Window::new("lines", total, offset, self.sheet.budget(), Rest::Later(rest));
        window.is_source = true;
        let lines = Page::cut(window, lines, |line| Ok(clip(source.line(line), MAX_SOURCE_LINE_CHARS).into_owned()))?;
        let path = source.source().path().to_owned();
        Ok(Excerpt { first_line: first + offset.min(total) as u32, lines, path, folds: Vec::new() })
    }

    /// Like [`Quotes::excerpt_lines`], but the text form folds long documentation.
    pub fn folded_lines(&self, file: FileId, lines: RangeInclusive<u32>, offset: usize, rest: Step) -> Result<Excerpt> {
        let last = *lines.end();
        let excerpt = self.excerpt_lines(file, lines, offset, rest)?;
        Ok(Excerpt { folds: folds(self.snapshot, file, &(excerpt.first_line..=last))?, ..excerpt })
    }

    pub fn snippet(&self, file: FileId, line: u32) -> Result<String> {
        Ok(snippet(&*self.file(file)?, line))
    }

    /// A definition's header on one line, without the bounds at its end. A value's is its first line, and a file's empty.
    pub fn signature(&self, symbol: SymbolRef<'_>) -> Result<String> {
        let Some(language) = symbol.language() else { return Ok(String::new()) };
        let line = match symbol.kind {
            SymbolKind::File => String::new(),
            SymbolKind::Component => format!("<{}>", symbol.name()),
            SymbolKind::Field | SymbolKind::Constant | SymbolKind::Variant => self.snippet(symbol.file, symbol.line)?,
            _ => {
                let source = self.file(symbol.file)?;
                let words = header_words(language, source.quote(symbol.signature.range()));
                let line = words.take(MAX_SNIPPET_CHARS).collect::<Vec<_>>().join(" ");
                line.replace("( ", "(").replace(", )", ")").replace(" )", ")")
            }
        };
        Ok(clip(line.trim_end_matches([':', ',', ';', '{', ' ']), MAX_SNIPPET_CHARS).into_owned())
    }

    /// The first sentence of a definition's documentation. Empty if it has none.
    pub fn summary(&self, symbol: SymbolRef<'_>) -> Result<String> {
        let Some(language) = symbol.language().filter(|_| !symbol.doc.is_empty()) else { return Ok(String::new()) };
        let paragraph = first_paragraph(language, self.file(symbol.file)?.quote(symbol.doc.range()));
        let is_end = |&(at, stop): &(usize, &str)| !paragraph[at + stop.len()..].starts_with(char::is_lowercase);
        let end = paragraph.match_indices(". ").find(is_end).map_or(paragraph.len(), |(at, _)| at + 1);
        Ok(clip(&paragraph[..end], MAX_SNIPPET_CHARS).into_owned())
    }
}

/// One line of a file, trimmed and short. A link of a chain of calls comes with what it continues, if that fits.
pub(crate) fn snippet(source: &Quotable, line: u32) -> String {
    let mut text = source.line(line).trim().to_owned();
    for before in (1..line).rev().map(|number| source.line(number).trim()) {
        if !continues_chain(before, &text) || before.len() + text.len() > MAX_CHAIN_BYTES {
            break;
        }
        text.insert_str(0, before);
    }
    clip(&text, MAX_SNIPPET_CHARS).into_owned()
}

/// `path:line Outer.inner(parameters)` for a function, and the header after the name for anything else.
pub fn with_signature(symbol: &Brief, signature: &str) -> String {
    let language = Language::of_path(&symbol.path);
    match language.and_then(|language| FunctionHeader::of(language, signature, &symbol.name)) {
        Some(FunctionHeader { parameters, is_async: true }) => format!("{symbol}{parameters} [async]"),
        Some(FunctionHeader { parameters, is_async: false }) => format!("{symbol}{parameters}"),
        None if signature.is_empty() => symbol.to_string(),
        None => format!("{symbol}: {signature}"),
    }
}
