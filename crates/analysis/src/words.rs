//! Numbers and long names in a phrase, and whole words in a text.

use std::borrow::Cow;

/// `1 file`, `2 files`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// At most `most` characters of `text`, with a mark if there were more.
pub fn clip(text: &str, most: usize) -> Cow<'_, str> {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]).into(),
        None => text.into(),
    }
}

/// Where `text` has `word` by itself, and not as part of a longer name.
pub(crate) fn word_offsets(word: &str, text: &str) -> impl Iterator<Item = usize> {
    let is_in_word = |c: char| c.is_alphanumeric() || c == '_';
    let offsets = text.match_indices(word).map(|(at, _)| at);
    offsets.filter(move |&at| !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word))
}
