//! The templates of Django and Jinja, whose syntaxes differ in nothing that matters here.

use lodemap_model::{Mention, MentionKind};

use super::scan::Token::{self, Sign, Text, Word};
use super::scan::{pieces, tokens};

pub(super) fn mentions(text: &str) -> Vec<Mention> {
    let mut mentions = Vec::new();
    let mut silenced_by = None;
    for piece in pieces(text, &[("{%", "%}"), ("{{", "}}"), ("{#", "#}")]) {
        let tokens = tokens(piece.code);
        let mut add = |kind, name: &str| mentions.push(Mention { kind, name: name.to_owned(), line: piece.line });
        match (piece.opener, &tokens[..]) {
            ("{%", [Word(tag), ..]) if silenced_by.is_some() => {
                silenced_by = silenced_by.filter(|&opened| tag.strip_prefix("end") != Some(opened));
            }
            _ if silenced_by.is_some() => {}
            ("{%", &[Word(tag @ ("comment" | "verbatim" | "raw")), ..]) => silenced_by = Some(tag),
            ("{%", [Word(tag), operands @ ..]) => {
                statement(tag, operands, &mut add);
                expression(operands, &mut add);
            }
            ("{{", _) => expression(&tokens, &mut add),
            _ => {}
        }
    }
    mentions
}

fn statement(tag: &str, operands: &[Token<'_>], add: &mut impl FnMut(MentionKind, &str)) {
    match (tag, operands) {
        ("extends" | "include" | "import" | "from", _) => {
            for token in operands.iter().take_while(|token| !matches!(token, Word("with" | "import" | "as"))) {
                if let Text(path) = token {
                    add(MentionKind::Template, path);
                }
            }
        }
        ("load", [.., Word("from"), Word(library)]) => add(MentionKind::Library, library),
        ("load", _) => {
            for token in operands {
                if let Word(library) = token {
                    add(MentionKind::Library, library);
                }
            }
        }
        ("url", [Text(name), ..]) => add(MentionKind::Route, name),
        ("filter", [Word(name), ..]) => add(MentionKind::Filter, name),
        ("if" | "elif" | "else" | "for" | "block" | "with" | "set" | "macro", _) => {}
        _ if tag.starts_with("end") => {}
        _ => add(MentionKind::Tag, tag),
    }
}

fn expression(tokens: &[Token<'_>], add: &mut impl FnMut(MentionKind, &str)) {
    for at in 0..tokens.len() {
        match tokens.split_at(at) {
            (_, [Word("url_for"), Sign('('), Text(name), Sign(',' | ')'), ..]) => add(MentionKind::Endpoint, name),
            ([.., Sign('|')], [Word(name), ..]) => add(MentionKind::Filter, name),
            ([.., Sign('.')], _) => {}
            ([.., Word("is")] | [.., Word("is"), Word("not")], [Word(name), ..]) | (_, [Word(name), Sign('('), ..]) => {
                add(MentionKind::Function, name)
            }
            _ => {}
        }
    }
}
