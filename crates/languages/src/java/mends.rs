//! Java that is newer than the grammar. The reader knows what was mended by its text.

use crate::toolkit::parser::Mend;

pub(super) fn of(text: &str) -> Vec<Mend> {
    let modules = text.match_indices("import module ").map(|(at, _)| Mend::new(at, "import       "));
    // After other statements, the call of a constructor is shown as that of a method.
    let delegations = [("super(", "S"), ("this(", "T")].into_iter().flat_map(|(call, capital)| {
        let statements = text.match_indices(call).filter(|(at, _)| text[..*at].ends_with(char::is_whitespace));
        statements.map(move |(at, _)| Mend::new(at, capital))
    });
    modules.chain(delegations).chain(record_patterns(text)).chain(annotated_dots(text)).collect()
}

/// The path in `case Shape.Circle(…)` becomes one name.
fn record_patterns(text: &str) -> impl Iterator<Item = Mend> {
    let rests =
        text.match_indices(['(', ',']).chain(text.match_indices("case ")).chain(text.match_indices("instanceof "));
    rests.filter_map(|(at, before)| {
        let rest = Mend::near(&text[at + before.len()..]);
        let start = at + before.len() + rest.len() - rest.trim_start().len();
        let after = rest.trim_start().trim_start_matches(|c: char| c.is_alphanumeric() || "._".contains(c));
        let path = &text[start..at + before.len() + rest.len() - after.len()];
        let is_record = after.starts_with('(') && path.rsplit_once('.')?.1.starts_with(char::is_uppercase);
        is_record.then(|| Mend::new(start, path.replace('.', "_")))
    })
}

/// The annotation in `Object @Nullable ... values`.
fn annotated_dots(text: &str) -> impl Iterator<Item = Mend> {
    text.match_indices('@').filter_map(|(at, _)| {
        let after = text[at + 1..].trim_start_matches(char::is_alphanumeric);
        after.trim_start().starts_with("...").then(|| Mend::blank(at..text.len() - after.len()))
    })
}
