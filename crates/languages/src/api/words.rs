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

/// The names of the path that starts at a byte of a line, such as `shop.tax.rate` or `Cart::new`, each with its start.
pub fn path_at(line: &str, start: usize) -> impl Iterator<Item = (usize, &str)> {
    let is_in_name = |letter: char| is_in_word(letter) || matches!(letter, '$' | '#');
    let rest = line.get(start..).unwrap_or_default();
    let end = rest.find(|letter| !is_in_name(letter) && !matches!(letter, '.' | ':' | '\\')).unwrap_or(rest.len());
    let mut next = start;
    let names = rest[..end].split(move |letter| !is_in_name(letter)).map(move |name| {
        let at = next;
        next += name.len() + 1;
        (at, name)
    });
    names.filter(|(_, name)| !name.is_empty())
}

/// The words of a text, among them JavaScript's names with a `$`.
pub fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|letter| !is_in_word(letter) && letter != '$')
}
