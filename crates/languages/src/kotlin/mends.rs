//! Sound Kotlin that the grammar rejects.

use crate::toolkit::parser::Mend;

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
