//! The macros that C++ libraries put where the grammar takes no name.

use crate::toolkit::parser::Respelling;

const MAX_HEADER_BYTES: usize = 1000;

pub(super) fn of(text: &str) -> Vec<Respelling> {
    [export_macros(text), specifier_macros(text)].concat()
}

/// As in `void run() const SHOP_OVERRIDE;`, which the grammar would read as a method of that name. It is shown the keyword.
fn specifier_macros(text: &str) -> Vec<Respelling> {
    let mut respellings = Vec::new();
    for (ending, keyword) in [("OVERRIDE", "override"), ("FINAL", "final"), ("NOEXCEPT", "noexcept")] {
        let ends_header = |&at: &usize| text[at + ending.len()..].trim_start().starts_with([';', '{', '=']);
        for at in text.match_indices(ending).map(|(at, _)| at).filter(ends_header) {
            let before =
                text[..at].trim_end_matches(|c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_');
            if before.ends_with(char::is_whitespace) && ends_in_parameters(before) {
                respellings.extend((before.len()..at).map(|at| (at, " ")).chain([(at, keyword)]));
            }
        }
    }
    respellings
}

/// Unlike the brackets of a cast or a condition, those of parameters follow a name.
fn ends_in_parameters(text: &str) -> bool {
    let text = text[text.ceil_char_boundary(text.len().saturating_sub(MAX_HEADER_BYTES))..].trim_end();
    let header = text.strip_suffix("const").map_or(text, str::trim_end).strip_suffix(')');
    let Some((before, _)) = header.and_then(|header| header.rsplit_once('(')) else { return false };
    let name = before.trim_end().rsplit(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
    !matches!(name, "" | "return" | "if" | "while" | "else" | "case" | "throw")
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
