//! The pieces of code in a template, and their tokens.

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Token<'t> {
    Word(&'t str),
    /// Without its quotes.
    Text(&'t str),
    Sign(char),
}

/// The code between two delimiters.
pub(super) struct Piece<'t> {
    pub(super) opener: &'static str,
    pub(super) code: &'t str,
    pub(super) line: u32,
}

/// Each opener starts with a brace.
pub(super) fn pieces<'t>(text: &'t str, delimiters: &[(&'static str, &str)]) -> Vec<Piece<'t>> {
    let mut delimiters = delimiters.to_vec();
    let mut pieces = Vec::new();
    let mut line = 1;
    let mut counted = 0;
    let mut at = 0;
    while let Some(start) = text[at..].find('{').map(|offset| at + offset) {
        at = start + 1;
        let Some(index) = delimiters.iter().position(|(opener, _)| text[start..].starts_with(opener)) else { continue };
        let (opener, closer) = delimiters[index];
        let Some((code, rest)) = text[start + opener.len()..].split_once(closer) else {
            // No later one is closed either, and to search again for each would take quadratic time.
            delimiters.remove(index);
            continue;
        };
        line += text[counted..start].matches('\n').count() as u32;
        counted = start;
        at = text.len() - rest.len();
        // These signs only control white space.
        pieces.push(Piece { opener, code: code.trim_matches(['-', '+']).trim(), line });
    }
    pieces
}

pub(super) fn tokens(code: &str) -> Vec<Token<'_>> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let after = &rest[first.len_utf8()..];
        let (token, after) = match first {
            '"' | '\'' | '`' => {
                let (text, after) = quoted(after, first);
                (Token::Text(text), after)
            }
            _ if is_in_word(first) => {
                let (word, after) = split_before(rest, |c| !is_in_word(c));
                (Token::Word(word), after)
            }
            _ => (Token::Sign(first), after),
        };
        tokens.push(token);
        rest = after.trim_start();
    }
    tokens
}

/// The text up to the quote that ends it, and what follows that.
pub(super) fn quoted(text: &str, quote: char) -> (&str, &str) {
    let mut is_escaped = false;
    let (inside, after) = split_before(text, |c| {
        let is_end = c == quote && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        is_end
    });
    (inside, after.strip_prefix(quote).unwrap_or(after))
}

pub(super) fn split_before(text: &str, is_end: impl FnMut(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(is_end).unwrap_or(text.len()))
}

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || matches!(c, '_' | '$')
}
