//! What the query cannot say of a shell script: the file that `source` means, and where spaces count.

use super::{Reader, read, tokens};
use crate::toolkit::builder::Builder;
use crate::toolkit::layout::RELATIVE;
use crate::toolkit::marks::Tag;
use crate::toolkit::parser::Mend;
use crate::toolkit::syntax::Node;
use crate::toolkit::tokens::Tokens;

pub(super) fn extract(root: Node<'_>, facts: &mut Builder) -> Tokens {
    let mut tokens = read(&tokens::SHELL, root, facts);
    // The spaces between two expansions have no node.
    let mut marked_to = 0;
    for text in root.descendants().filter(|node| matches!(node.kind(), "string" | "heredoc_body" | "expansion")) {
        if text.span().start >= marked_to {
            tokens.mark(text.span().start, &text.text().replace('\r', ""));
            marked_to = text.span().end;
        }
    }
    tokens
}

/// The grammar wants a semicolon in `for name do`.
pub(super) fn mends(text: &str) -> Vec<Mend> {
    let semicolon = |(at, keyword): (usize, &str)| {
        let rest = text[at + keyword.len()..].trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        rest.starts_with(" do").then(|| Mend::new(text.len() - rest.len(), ";"))
    };
    text.match_indices("for ").filter_map(semicolon).collect()
}

impl<'t> Reader<'_, 't> {
    /// Reads a `source` command, and says whether the node is one.
    pub(super) fn shell(&mut self, node: Node<'t>) -> bool {
        let Some((Tag::Import(_), argument)) = node.marks().next() else { return false };
        if let Some(path) = sourced_path(argument.text()) {
            self.include(format!("{RELATIVE}{path}"), argument);
        }
        self.children(node);
        true
    }
}

/// A folder that is computed, as in `"$(dirname "$0")/lib.sh"`, is taken to be the script's own or one near it.
fn sourced_path(written: &str) -> Option<String> {
    let written = written.replace(['"', '\''], "");
    if ["/", "~", "$HOME/", "${HOME}/"].iter().any(|outside| written.starts_with(outside)) {
        return None;
    }
    let Some(last_expansion) = written.rfind(['$', ')', '}', '`']) else { return Some(written) };
    written[last_expansion..].split_once('/').map(|(_, path)| path.to_owned())
}
