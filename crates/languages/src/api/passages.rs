//! The stretches of a source file that are no code: its comments, and what its strings hold.

use lodemap_model::{Outline, Span};

use super::code::code_of;
use super::extract::parse;
use crate::toolkit::code::Code;
use crate::toolkit::profile::Profile;

/// Those of one file.
pub struct Passages {
    /// In order, and none within another.
    passages: Vec<Passage>,
    /// The documentation of its symbols, which may be in strings, by their ends.
    docs: Vec<Span>,
}

struct Passage {
    span: Span,
    kind: PassageKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    /// A comment, a docstring, or text for a page's reader.
    Prose,
    /// Without its quotes and placeholders.
    String,
}

impl Passages {
    /// Costs a parse. `None` for a file that is not parsed.
    pub fn of(outline: &Outline, text: &str) -> Option<Passages> {
        let passages = passages(&code_of(outline.name(outline.symbols.first()?), text)?, text);
        let mut docs: Vec<_> = outline.symbols.iter().map(|symbol| symbol.doc).filter(|doc| !doc.is_empty()).collect();
        docs.sort_by_key(|doc| doc.end);
        Some(Passages { passages, docs })
    }

    /// `None` in code.
    pub fn kind_at(&self, byte: u32) -> Option<PassageKind> {
        let next_doc = self.docs.get(self.docs.partition_point(|doc| doc.end <= byte));
        if next_doc.is_some_and(|doc| doc.start <= byte) {
            return Some(PassageKind::Prose);
        }
        let next = self.passages.get(self.passages.partition_point(|passage| passage.span.end <= byte))?;
        (next.span.start <= byte).then_some(next.kind)
    }
}

fn passages(code: &Code<'_>, file: &str) -> Vec<Passage> {
    let texts = &Profile::of(code.language).texts;
    let Some(syntax) = parse(code.language, &code.text, code.shown()) else { return Vec::new() };
    let mut passages: Vec<Passage> = Vec::new();
    for node in syntax.root().descendants() {
        let kind = match node.kind() {
            _ if passages.last().is_some_and(|last| node.span().start < last.span.end) => continue,
            kind if node.is_comment() || texts.prose.contains(&kind) => PassageKind::Prose,
            kind if kind.ends_with("_content") || kind.ends_with("_fragment") => PassageKind::String,
            kind if texts.string_contents.contains(&kind) => PassageKind::String,
            _ => continue,
        };
        passages.push(Passage { span: node.span(), kind });
    }
    if code.is_decoded() {
        passages.iter_mut().for_each(|passage| passage.span = code.span_in_file(passage.span));
        // All around a notebook's statements is for its reader.
        let statements = syntax.root().children().map(|statement| code.span_in_file(statement.span()));
        let mut start = 0;
        for statement in statements.chain([Span::from(file.len()..file.len())]) {
            passages.push(Passage { span: Span { start, end: statement.start }, kind: PassageKind::Prose });
            start = statement.end;
        }
        passages.sort_by_key(|passage| (passage.span.start, std::cmp::Reverse(passage.span.end)));
        passages.dedup_by(|inner, outer| inner.span.end <= outer.span.end);
    }
    passages
}
