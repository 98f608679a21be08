//! Go that is newer than the grammar.

use crate::toolkit::parser::Mend;

/// `new(value)` is shown as the call of any other function. The reader knows it by its text.
pub(super) fn of(text: &str) -> Vec<Mend> {
    let may_be_value = |at: &usize| {
        let argument = &text[at + "new(".len()..];
        !["[", "map[", "chan ", "struct", "interface", "func("].iter().any(|start| argument.starts_with(start))
    };
    text.match_indices("new(").map(|(at, _)| at).filter(may_be_value).map(|at| Mend::new(at, "N")).collect()
}
