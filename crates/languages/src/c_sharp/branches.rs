//! The code after `#else` and `#elif`, which the grammar gives as one token.
//!
//! Each branch is parsed by itself, and read where it stands. So all builds are in the map at once.

use lodemap_model::Span;

use super::{Reader, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// Each branch costs a parse of those that follow it.
const MAX_DEPTH: usize = 16;

/// What a branch stands in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Holder {
    File,
    Class,
    Enum,
    Code,
}

/// The branches in a tree, the first last.
pub(super) fn within(root: Node<'_>) -> Vec<Span> {
    if !root.text().contains('#') {
        return Vec::new();
    }
    let mut spans: Vec<_> = root.descendants().filter(|node| node.kind() == "preproc_else").map(Node::span).collect();
    spans.reverse();
    spans
}

impl Reader<'_, '_> {
    /// Reads the branches that start before `end`, and have not been read.
    pub(super) fn branches_before(&mut self, end: u32, holder: Holder) {
        while let Some(span) = self.branches.pop_if(|span| span.start < end) {
            if self.branch_depth == MAX_DEPTH {
                self.parser.unread.get_or_insert(span.start);
            } else {
                self.branch(span, holder);
            }
        }
    }

    fn branch(&mut self, span: Span, holder: Holder) -> Option<()> {
        let (directive, code) = span.of(self.parser.source()).split_once('\n')?;
        let (before, after) = match holder {
            Holder::Class => ("class _{\n", "}"),
            Holder::Enum => ("enum _{\n", "}"),
            Holder::File | Holder::Code => ("", ""),
        };
        // A further branch needs an `#if` before it.
        let shown = format!("{before}#if _\n{code}\n#endif\n{after}");
        let offset = (span.start as usize + directive.len() + 1).checked_sub(before.len() + "#if _\n".len())?;
        let syntax = self.parser.parse_fragment(shown.as_bytes(), offset as u32)?;
        let root = syntax.root();

        // Without tokens, a symbol in the branch would never read as changed.
        let is_written = |node: &Node<'_>| span.range().contains(&(node.span().start as usize)) && !node.is_comment();
        for token in root.descendants().filter(|node| node.is_leaf()).filter(is_written) {
            self.tokens.mark_words(token.span().start, token.text());
        }
        let outer = std::mem::replace(&mut self.branches, within(root));
        self.branch_depth += 1;
        match holder {
            Holder::File => self.members(root),
            Holder::Class | Holder::Enum => {
                self.members(parts(root).next().and_then(|it| it.field("body")).unwrap_or(root))
            }
            Holder::Code => parts(root).for_each(|statement| _ = self.expr(statement)),
        }
        self.branches_before(u32::MAX, holder);
        self.branch_depth -= 1;
        self.branches = outer;
        Some(())
    }
}
