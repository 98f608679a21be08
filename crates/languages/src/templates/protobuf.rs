//! The services of a `.proto` file. It is no template, but code is generated from its names as from one.

use lodemap_model::{Layout, Mention, MentionKind, Name};

use super::scan::Token::{Sign, Word};
use super::scan::tokens;

/// Each procedure repeats its service's name.
const MAX_NAME_BYTES: usize = 200;

pub(super) fn mentions(text: &str) -> Vec<Mention> {
    let code = text.lines().map(|line| line.split_once("//").map_or(line, |(code, _)| code));
    let tokens: Vec<_> =
        (1..).zip(code).flat_map(|(line, code)| tokens(code).into_iter().map(move |token| (token, line))).collect();
    let mut mentions = Vec::new();
    let mut service = "";
    for window in tokens.array_windows() {
        match *window {
            [(Word("service"), _), (Word(name), _), (Sign('{'), _)] if name.len() <= MAX_NAME_BYTES => service = name,
            [(Word("rpc"), line), (Word(name), _), (Sign('('), _)] => {
                mentions.push(Mention { kind: MentionKind::Procedure, name: format!("{service}/{name}"), line });
            }
            _ => {}
        }
    }
    mentions
}

/// The names by which the workspace learns that it has procedures, and what their methods may be called.
pub(crate) fn published(path: &str, text: &str) -> Vec<Name> {
    let procedures = if path.ends_with(".proto") { mentions(text) } else { Vec::new() };
    let methods = procedures.iter().filter_map(Mention::procedure).flat_map(|(_, methods)| methods);
    methods.map(Layout::procedure).chain(procedures.first().map(|_| Layout::PROCEDURES)).collect()
}
