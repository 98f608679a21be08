//! Sound TypeScript that the grammar rejects, and text of the same length that it accepts in its place.

use crate::toolkit::parser::Respelling;

pub(super) fn of(text: &str) -> Vec<Respelling> {
    let type_exports = text.match_indices("export type *").map(|(at, _)| (at, "export     "));
    type_exports.chain(variances(text)).chain(call_signatures(text)).collect()
}

/// The `in` and `out` of `<in out T>`.
pub(super) fn variances(text: &str) -> impl Iterator<Item = Respelling> {
    let starts = text.match_indices(['<', ',']).map(|(at, _)| text[at + 1..].trim_start());
    starts.filter_map(|rest| {
        let words = ["in out ", "in ", "out "].into_iter().find(|words| rest.starts_with(words))?;
        let is_type = rest[words.len()..].starts_with(|first: char| first == '_' || first.is_uppercase());
        is_type.then(|| (text.len() - rest.len(), &"       "[..words.len()]))
    })
}

/// A semicolon before each `<T>(…)` that starts a line, which would otherwise continue the type on the line before.
fn call_signatures(text: &str) -> Vec<Respelling> {
    let mut found = Vec::new();
    let mut start = 0;
    let mut has_ended = false;
    for line in text.split_inclusive('\n') {
        let code = line.trim();
        let is_signature = code == "<" || code.contains(">(") && (code.ends_with('(') || code.contains("):"));
        if has_ended && line.starts_with([' ', '\t']) && code.starts_with('<') && is_signature {
            found.push((start, ";"));
        }
        if !(code.is_empty() || code.starts_with(['/', '*'])) {
            let ends_type = |last: char| last.is_alphanumeric() || matches!(last, '>' | ']' | ')' | '}' | '"' | '\'');
            has_ended = code.ends_with(ends_type) && !code.ends_with("=>");
        }
        start += line.len();
    }
    found
}
