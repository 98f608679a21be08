//! Sound TypeScript that the grammar rejects, and text of the same length that it accepts in its place.

use crate::toolkit::parser::{Mend, Respelling};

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

pub(super) fn mends(text: &str) -> Vec<Mend> {
    let blank = |before: &'static str, word: &'static str, after: &'static str| {
        let found: Vec<_> =
            text.match_indices(&[before, word, after].concat()).map(|(at, _)| at + before.len()).collect();
        found.into_iter().map(move |at| Mend::blank(at..at + word.len()))
    };
    let mut mends: Vec<_> = import_types(text).chain(ampersands(text)).chain(tag_arguments(text)).collect();
    mends.extend(
        blank("static ", "accessor", " ").chain(blank("import ", "defer", " *")).chain(blank("import ", "source", " ")),
    );
    mends.extend(blank("for (", "await", " using "));
    mends.extend(
        text.match_indices("using ")
            .filter(|(at, _)| text[..*at].ends_with('(') || text[..*at].ends_with("(await "))
            .map(|(at, _)| Mend::new(at, "const")),
    );
    mends.extend(export_attributes(text));
    mends
}

/// `import("path")` in a type becomes a name, which the reader knows by its text.
pub(super) fn import_types(text: &str) -> impl Iterator<Item = Mend> {
    text.match_indices("import(").filter_map(|(at, _)| {
        let length = Mend::near(&text[at..]).find(')')? + 1;
        let member = text[at + length..].strip_prefix('.').is_some_and(|name| name.starts_with(char::is_uppercase));
        let is_type = member || text[..at].ends_with("typeof ");
        (is_type && imported_path(&text[at..at + length]).is_some()).then(|| Mend::new(at, "_".repeat(length)))
    })
}

/// The path in a name that [`import_types`] has made.
pub(super) fn imported_path(name: &str) -> Option<&str> {
    name.strip_prefix("import(")?.strip_suffix(')')?.trim().strip_prefix(['"', '\''])?.strip_suffix(['"', '\''])
}

/// In JSX, an `&` that starts no entity. Should it be an operator after all, `|` is one too.
fn ampersands(text: &str) -> impl Iterator<Item = Mend> {
    let is_alone = |at: usize| !text[..at].ends_with('&') && !text[at + 1..].starts_with('&');
    text.match_indices('&').filter(move |(at, _)| is_alone(*at)).map(|(at, _)| Mend::new(at, "|"))
}

/// The type arguments of a tagged template.
fn tag_arguments(text: &str) -> impl Iterator<Item = Mend> {
    text.match_indices(">`").filter_map(|(end, _)| {
        let mut depth = 0;
        let bytes = text.as_bytes();
        let start = (end.saturating_sub(Mend::REACH)..=end).rev().take_while(|&at| bytes[at] != b'`').find(|&at| {
            depth += i32::from(bytes[at] == b'>' && !bytes[..at].ends_with(b"=")) - i32::from(bytes[at] == b'<');
            depth == 0
        })?;
        text.get(..start)?.ends_with(char::is_alphanumeric).then(|| Mend::blank(start..end + 1))
    })
}

/// The `with { type: "json" }` after the path of an export.
fn export_attributes(text: &str) -> impl Iterator<Item = Mend> {
    let starts = text.match_indices(" with {").chain(text.match_indices(" assert {"));
    let after_path = starts.filter(|(at, _)| text[..*at].ends_with(['"', '\'']));
    after_path.filter_map(|(at, _)| Some(Mend::blank(at..at + Mend::near(&text[at..]).find('}')? + 1)))
}
