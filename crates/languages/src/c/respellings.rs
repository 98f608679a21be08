//! The macros that C++ libraries put where the grammar takes no name.

use crate::toolkit::parser::Respelling;

pub(super) fn of(text: &str) -> Vec<Respelling> {
    [export_macros(text), specifier_macros(text)].concat()
}

/// As in `void run() const SHOP_OVERRIDE;`, which the grammar would read as a method of that name. It is shown the keyword.
fn specifier_macros(text: &str) -> Vec<Respelling> {
    let mut respellings = Vec::new();
    let specifiers = [("OVERRIDE", "override"), ("FINAL", "final"), ("NOEXCEPT", "noexcept")];
    let places =
        |(ending, keyword): (&'static str, &'static str)| text.match_indices(ending).map(move |(at, _)| (at, keyword));
    for (at, keyword) in specifiers.into_iter().flat_map(places) {
        let start =
            text[..at].trim_end_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_').len();
        let (before, end) = (text[..start].trim_end(), at + keyword.len());
        let follows_header =
            before.len() < start && before.strip_suffix("const").map_or(before, str::trim_end).ends_with(')');
        if follows_header && text[end..].trim_start().starts_with([';', '{', '=']) {
            respellings.extend((start..at).map(|at| (at, " ")).chain([(at, keyword)]));
        }
    }
    respellings
}

/// As in `class SHOP_API Cart {`, which the grammar would read as a function. It is shown spaces.
fn export_macros(text: &str) -> Vec<Respelling> {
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
