//! The tags of a docblock, as phpDocumentor, PHPStan and Psalm spell them.

use crate::toolkit::declarations::Item;

#[derive(Default)]
pub(super) struct Docblock<'t> {
    /// Those for a type checker come first, since they say more than their namesakes.
    tags: Vec<Tag<'t>>,
}

struct Tag<'t> {
    /// Without the name of the tool.
    name: &'t str,
    /// All that follows, up to the next tag.
    text: &'t str,
    is_for_checker: bool,
}

impl<'t> Docblock<'t> {
    pub(super) fn above(item: Item<'t>) -> Docblock<'t> {
        Docblock::of(item.doc.of(item.node.source()))
    }

    pub(super) fn of(comments: &'t str) -> Docblock<'t> {
        let Some(comment) = comments.find("/*").map(|start| &comments[start..]) else { return Docblock::default() };
        let starts_line = |at: &usize| comment[..*at].trim_end_matches([' ', '\t']).ends_with(['*', '\n']);
        let mut starts = comment.match_indices('@').map(|(at, _)| at).filter(starts_line).peekable();
        let mut tags = Vec::new();
        while let Some(start) = starts.next() {
            let tag = &comment[start + 1..starts.peek().copied().unwrap_or(comment.len())];
            let (written, text) = tag.split_at(tag.find(|c| !is_in_name(c) && c != '-').unwrap_or(tag.len()));
            let for_checker = written.strip_prefix("phpstan-").or_else(|| written.strip_prefix("psalm-"));
            let name = for_checker.unwrap_or(written);
            tags.push(Tag { name, text: text.trim_start(), is_for_checker: for_checker.is_some() });
        }
        tags.sort_by_key(|tag| !tag.is_for_checker);
        Docblock { tags }
    }

    /// The texts of the tags that have one of these names.
    pub(super) fn all(&self, names: &'static [&str]) -> impl Iterator<Item = &'t str> {
        self.tags.iter().filter(|tag| names.contains(&tag.name)).map(|tag| tag.text)
    }

    pub(super) fn first(&self, names: &'static [&str]) -> Option<&'t str> {
        self.all(names).next()
    }

    /// The type of each of these tags, with the variable that it names, if any.
    pub(super) fn variables(&self, names: &'static [&str]) -> impl Iterator<Item = (Option<&'t str>, &'t str)> {
        self.all(names).map(|text| {
            let (first, rest) = split_type(text);
            match variable_at(first) {
                Some(name) if name != "this" => (Some(name), split_type(rest).0),
                _ => (variable_at(rest), first),
            }
        })
    }

    /// Whether it has an annotation for a framework, which starts with a capital.
    pub(super) fn has_annotation(&self) -> bool {
        self.tags.iter().any(|tag| tag.name.starts_with(char::is_uppercase) && tag.name.contains(char::is_lowercase))
    }
}

pub(super) fn is_in_name(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, '_' | '\\')
}

/// The name that a text starts with, and the rest.
pub(super) fn split_name(text: &str) -> (&str, &str) {
    let (name, rest) = text.split_at(text.find(|letter| !is_in_name(letter)).unwrap_or(text.len()));
    (name, rest.trim_start())
}

/// The type that a text starts with, and the rest. Only brackets and operators let a type go on after a space.
pub(super) fn split_type(text: &str) -> (&str, &str) {
    let bytes = text.as_bytes();
    let mut depth = 0_usize;
    let mut last = b' ';
    for (at, &byte) in bytes.iter().enumerate() {
        match byte {
            b'<' | b'(' | b'{' | b'[' => depth += 1,
            b'>' | b')' | b'}' | b']' => depth = depth.saturating_sub(1),
            _ if byte.is_ascii_whitespace() => {
                let goes_on =
                    matches!(last, b'|' | b':' | b'&') || matches!(bytes[at + 1..], [b'|', ..] | [b'&', b' ', ..]);
                if depth == 0 && !goes_on {
                    return (&text[..at], text[at..].trim_start());
                }
                continue;
            }
            _ => {}
        }
        last = byte;
    }
    (text, "")
}

fn variable_at(text: &str) -> Option<&str> {
    Some(split_name(text.trim_start_matches(['&', '.']).strip_prefix('$')?).0)
}
