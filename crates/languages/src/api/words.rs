//! Whole words in any text.

#[inline]
pub fn is_in_word(letter: char) -> bool {
    letter.is_alphanumeric() || letter == '_'
}

/// Where `word` stands in `text` with no letter, digit or underscore beside it.
pub fn word_offsets(text: &str, word: &str) -> impl Iterator<Item = usize> {
    let offsets = text.match_indices(word).map(|(at, _)| at);
    offsets.filter(move |&at| !text[..at].ends_with(is_in_word) && !text[at + word.len()..].starts_with(is_in_word))
}

/// Where a line calls the name, else where it spells it, else where its code starts, as it does for an alias. In
/// characters, from 1.
pub fn column_of(name: &str, line: &str) -> u32 {
    let call = word_offsets(line, name).find(|at| line[at + name.len()..].starts_with('('));
    let start = call.or_else(|| word_offsets(line, name).next()).unwrap_or(line.len() - line.trim_start().len());
    line[..start].chars().count() as u32 + 1
}

/// The words of a text, among them JavaScript's names with a `$`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter) && letter != '$')
}
