//! Sound Kotlin that the grammar rejects or misreads.

use crate::toolkit::parser::{Mend, Respelling};

/// What binds more tightly than a comparison.
const OPERATORS: [&str; 10] = [" + ", " - ", " * ", " / ", " ?: ", " to ", " in ", "(!", " !", " should"];
/// How far back on a line they are looked for.
const REACH: usize = 200;

pub(super) fn respellings(text: &str) -> Vec<Respelling> {
    type_arguments(text)
        .chain(bracketed_statements(text))
        .chain(last_delegates(text))
        .chain(short_objects(text))
        .collect()
}

/// The grammar takes `object Name { … }` on one line for an infix call, unless its last member ends in a `;`.
fn short_objects(text: &str) -> impl Iterator<Item = Respelling> {
    text.match_indices("object ").filter_map(|(at, keyword)| {
        let line = Mend::near(&text[at..]).lines().next()?.trim_end();
        let body = line.strip_prefix(keyword)?.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        (body.starts_with(" { ") && body.ends_with(" }") && body != " { }").then(|| (at + line.len() - 2, ";"))
    })
}

/// The grammar takes the body in `class A : B by c {` for a closure that is passed to `c`. So it is shown `c` as a base.
fn last_delegates(text: &str) -> impl Iterator<Item = Respelling> {
    text.match_indices(" by ").filter_map(|(at, _)| {
        let before = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit('\n').next()?;
        let follows_type =
            before.rsplit([' ', '.', ':']).next()?.starts_with(char::is_uppercase) || before.ends_with('>');
        let in_header = before.rsplit(')').next()?.split_whitespace().all(|word| !matches!(word, "val" | "var"));
        let delegate = Mend::near(&text[at + " by ".len()..]).lines().next()?.trim_end().strip_suffix(" {")?;
        let is_one = delegate.split('(').next()?.chars().all(|c| c.is_alphanumeric() || "._".contains(c));
        let is_like_base = is_one && (!delegate.contains('(') || delegate.find(')') == Some(delegate.len() - 1));
        (follows_type && in_header && is_like_base).then_some((at + 1, ", "))
    })
}

/// The grammar takes a bracket at the start of a line for the arguments of the line before, so it is shown a `;`.
fn bracketed_statements(text: &str) -> impl Iterator<Item = Respelling> {
    text.match_indices("  (").filter_map(|(at, _)| {
        let near = &text[text.ceil_char_boundary(at.saturating_sub(REACH))..at];
        let before = near.trim_end_matches(' ').strip_suffix('\n')?.trim_end();
        before.ends_with(|last: char| last.is_alphanumeric() || ")]}\"".contains(last)).then_some((at + 1, ";"))
    })
}

/// The grammar takes `a + find<Item>(key)` for two comparisons, and sees no error. So it is not shown the type.
fn type_arguments(text: &str) -> impl Iterator<Item = Respelling> {
    let ambiguous = text.match_indices('<').filter_map(|(at, _)| {
        let after = text[at + 1..].trim_start_matches(|c: char| c.is_ascii_alphanumeric() || c == '.');
        let rest = after.strip_prefix('>').filter(|_| text[at + 1..].starts_with(char::is_uppercase))?;
        let is_call = rest.starts_with(" {") || rest.starts_with('(') && !rest.starts_with("()");
        let line = text[text.ceil_char_boundary(at.saturating_sub(REACH))..at].rsplit('\n').next()?;
        let follows_operator = || OPERATORS.iter().any(|operator| line.contains(operator));
        (is_call && line.ends_with(char::is_alphanumeric) && follows_operator()).then(|| at..text.len() - rest.len())
    });
    ambiguous.flatten().map(|at| (at, " "))
}

pub(super) fn of(text: &str) -> Vec<Mend> {
    let empty_arrays = text.match_indices("[]").map(|(at, _)| Mend::new(at, "\"\""));
    // The grammar wants something after the last member of a class, even on one line.
    let closings = text.match_indices(" }").filter(|(at, _)| {
        let before = text[..*at].trim_end_matches(' ');
        !before.ends_with(['{', '\n', '\r', '\t', ';', '>'])
    });
    let closings = closings.map(|(at, _)| Mend::new(at, ";"));
    empty_arrays.chain(closings).chain(annotated_functions(text)).chain(contexts(text)).collect()
}

/// The annotation in the type `@Composable (Item) -> Unit`, whose parameters the grammar takes for its arguments.
fn annotated_functions(text: &str) -> impl Iterator<Item = Mend> {
    text.match_indices('@').filter_map(|(at, _)| {
        let after = Mend::near(&text[at + 1..]);
        let name = after.len() - after.trim_start_matches(char::is_alphanumeric).len();
        (name > 0 && after[name..].starts_with(" (")).then(|| Mend::blank(at..at + 1 + name))
    })
}

/// `context(log: Logger)` before a declaration.
fn contexts(text: &str) -> impl Iterator<Item = Mend> {
    text.match_indices("context(").filter_map(|(at, _)| {
        let list = Mend::near(&text[at..]).split_inclusive(')').next()?;
        (list.contains(':') && !list.contains('\n')).then(|| Mend::blank(at..at + list.len()))
    })
}
