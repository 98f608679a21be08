//! The templates of Go's standard library.

use lodemap_model::{Mention, MentionKind};

use super::scan::Token::{Sign, Text, Word};
use super::scan::{Piece, pieces, tokens};

const KEYWORDS: [&str; 13] =
    ["if", "else", "end", "range", "with", "define", "template", "block", "break", "continue", "nil", "true", "false"];

/// Whether some action would be an error in the other dialects that have double braces.
pub(super) fn is_template(text: &str) -> bool {
    actions(text).any(|action| match tokens(action.code)[..] {
        [Word("if" | "range" | "with" | "define" | "template" | "block"), Word(_) | Text(_) | Sign('.'), ..] => true,
        [Sign('.')] | [Sign('.'), Word(_), ..] | [Word(_), Text(_), ..] => true,
        [Word(word), Sign('.'), ..] => action.code[word.len()..].starts_with(' '),
        _ => false,
    })
}

pub(super) fn mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    for action in actions(text) {
        let tokens = tokens(action.code);
        let mut add = |kind, name: &str| mentions.push(Mention { kind, name: name.to_owned(), line: action.line });
        if let [Word("define" | "block"), Text(name), ..] = tokens[..] {
            add(MentionKind::Definition, name);
        }
        if let [Word("template" | "block"), Text(name), ..] = tokens[..] {
            add(MentionKind::Invocation, name);
        }
        for at in 0..tokens.len() {
            if let (before, [Word(name), ..]) = tokens.split_at(at)
                && before.last() != Some(&Sign('.'))
                && name.starts_with(char::is_alphabetic)
                && !KEYWORDS.contains(name)
            {
                add(MentionKind::Command, name);
            }
        }
    }
    mentions
}

fn actions(text: &str) -> impl Iterator<Item = Piece<'_>> {
    pieces(text, &[("{{", "}}")]).into_iter().filter(|action| !action.code.starts_with("/*"))
}
