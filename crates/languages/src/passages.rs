//! The stretches of a source file that are no code: its comments, and what its strings hold.

use lodemap_model::{Language, Span};

use crate::grammar::parse;
use crate::profile::Profile;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Passage {
    pub span: Span,
    pub kind: PassageKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PassageKind {
    /// A comment, or text for a page's reader.
    Prose,
    /// Without its quotes and placeholders.
    String,
}

/// In order, and none within another.
pub fn passages(language: Language, text: &str) -> Vec<Passage> {
    let texts = &Profile::of(language).texts;
    let Some(syntax) = parse(language, text) else { return Vec::new() };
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
    passages
}
