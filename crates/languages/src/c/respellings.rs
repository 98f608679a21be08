//! The macros with which C++ libraries export a class, as in `class SHOP_API Cart {`.

use crate::toolkit::parser::Respelling;

/// Spaces in their place, since the grammar would read such a class as a function.
pub(super) fn export_macros(text: &str) -> Vec<Respelling> {
    let mut blanks = Vec::new();
    for (start, keyword) in text.match_indices("class ").chain(text.match_indices("struct ")) {
        let start = start + keyword.len();
        let (word, rest) = split_word(&text[start..]);
        let (name, rest) = split_word(rest.trim_start());
        let is_macro = word.len() > 1 && !word.contains(char::is_lowercase);
        let (modifier, rest) = split_word(rest.trim_start());
        let opens_body = matches!(modifier, "" | "final") && rest.trim_start().starts_with(['{', ':']);
        if is_macro && !matches!(name, "" | "final") && opens_body {
            blanks.extend((start..start + word.len()).map(|at| (at, " ")));
        }
    }
    blanks
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_alphanumeric() && c != '_').unwrap_or(text.len()))
}
