//! Reads a title that is written as a commit's subject is: `fix(cart)!: round the total (#123)`.

/// The types of a conventional commit that say nothing of the place. `docs` and `test` do.
const TYPES: [&str; 11] =
    ["bug", "bugfix", "chore", "feat", "feature", "fix", "fixed", "fixes", "hotfix", "perf", "refactor"];
/// The emoji that open a subject come after this, and quotation marks before.
const FIRST_SYMBOL: char = '\u{2190}';
const MAX_SCOPE_BYTES: usize = 40;

/// The part of the product that the title opens with, and the title without its type.
pub(super) fn read(title: &str) -> (Option<&str>, String) {
    let title = title.trim_start_matches(|c: char| c >= FIRST_SYMBOL && !c.is_alphanumeric() || c == ' ');
    let bracketed = title.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    let Some((head, rest)) = bracketed.or_else(|| title.split_once(": ")) else { return (None, title.to_owned()) };
    let head = head.trim_end_matches('!');
    let (kind, scope) = match head.strip_suffix(')').and_then(|head| head.split_once('(')) {
        Some((kind, scope)) => (kind, scope),
        None if is_type(head) => (head, ""),
        None => ("", head),
    };
    let is_scope = scope.len() <= MAX_SCOPE_BYTES && scope.split(' ').count() <= 2 && !is_failure(scope);
    if !is_scope || !kind.chars().all(char::is_alphabetic) {
        return (None, title.to_owned());
    }
    let kind = if is_type(kind) { "" } else { kind };
    ((!scope.is_empty()).then_some(scope), format!("{kind} {scope} {}", rest.trim()).trim().to_owned())
}

fn is_type(word: &str) -> bool {
    TYPES.iter().any(|known| known.eq_ignore_ascii_case(word))
}

/// As in `TypeError: …`.
fn is_failure(word: &str) -> bool {
    ["error", "exception", "warning", "panic"].iter().any(|ending| word.to_lowercase().ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_is_found_in_each_convention() {
        for title in ["fix(cart)!: round it", "🐛 Fix(cart): round it", "cart: round it", "[cart] round it"] {
            assert_eq!(read(title), (Some("cart"), "cart round it".to_owned()), "{title}");
        }
        assert_eq!(read("feat: round it"), (None, "round it".to_owned()));
        assert_eq!(read("docs(cart): round it"), (Some("cart"), "docs cart round it".to_owned()));
    }

    #[test]
    fn an_error_or_a_sentence_before_a_colon_is_no_scope() {
        for title in ["TypeError: not a number", "the total is off: by a cent"] {
            assert_eq!(read(title), (None, title.to_owned()));
        }
    }
}
