//! The strings in source text, and the ways in which code gets from a string to other code.

use lodemap_model::{Language, Span};

use crate::grammar::parse;
use crate::profile::Profile;
use crate::syntax::Node;

/// The functions that a string may stand for, in code that has one of the [`lookup_words`].
pub enum LookedUp<'s> {
    Name(&'s str),
    /// As in `"visit_" + kind`, or `f"visit_{kind}"`.
    Prefix(&'s str),
}

impl<'s> LookedUp<'s> {
    pub fn by(string: &'s str) -> Option<LookedUp<'s>> {
        let start = string.split(['{', '%', '$', '#']).next()?;
        if !start.contains(char::is_alphabetic) || !start.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return None;
        }
        let is_prefix = start.len() < string.len() || start.ends_with('_') && !start.ends_with("__");
        Some(if is_prefix { LookedUp::Prefix(start) } else { LookedUp::Name(start) })
    }
}

/// What stands between the quotes of each string that is no documentation. `None` if the file cannot be parsed.
pub fn strings(path: &str, text: &str) -> Option<Vec<Span>> {
    let language = Language::of_path(path)?;
    let texts = &Profile::of(language).texts;
    let syntax = parse(language, text)?;
    let mut strings = Vec::new();
    let mut read_to = 0;
    for node in syntax.root().descendants().filter(|node| node.is_named()) {
        let span = node.span();
        if span.start < read_to {
            continue;
        }
        if (texts.is_documentation)(node) {
            read_to = span.end;
        } else if let Some(directive) = texts.embed_directive
            && node.is_comment()
            && node.text().starts_with(directive)
        {
            strings.push(Span { start: span.start + directive.len() as u32, ..span });
        } else if texts.strings.contains(&node.kind()) || node.kind().ends_with("string_literal") {
            strings.push(content(node));
            read_to = span.end;
        }
    }
    Some(strings)
}

/// Words by which code loads a module whose name it is given.
pub fn loading_words(language: Language) -> &'static [&'static str] {
    Profile::of(language).loading.loading_words
}

/// Words by which code looks a function up by its name.
pub fn lookup_words(language: Language) -> &'static [&'static str] {
    Profile::of(language).loading.lookup_words
}

/// A statement of nothing but a string, as a docstring is.
pub(crate) fn is_lone_string(node: Node<'_>) -> bool {
    node.kind() == "expression_statement" && node.children().all(|child| child.kind() == "string")
}

/// Without the prefix and the quotes.
fn content(string: Node<'_>) -> Span {
    const QUOTES: [char; 3] = ['"', '\'', '`'];
    let opened = string.text().trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "#@$".contains(c));
    if !opened.starts_with(QUOTES) {
        return string.span();
    }
    let rest = opened.trim_start_matches(QUOTES);
    let start = string.span().end - rest.len() as u32;
    Span { start, end: start + rest.trim_end_matches('#').trim_end_matches(QUOTES).len() as u32 }
}
