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

/// The words of a text, among them JavaScript's names with a `$`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter) && letter != '$')
}
