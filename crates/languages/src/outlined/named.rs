//! The name in a node that a query captures.

use lodemap_model::Span;

use crate::toolkit::syntax::Node;

/// A captured name without what is around it, as `Cart` is in `Shop::Cart`.
#[derive(Clone, Copy)]
pub(super) struct Named<'t> {
    pub(super) word: Node<'t>,
    /// What stands right before it, as `Shop` does.
    pub(super) owner: Option<Node<'t>>,
}

impl<'t> Named<'t> {
    pub(super) fn within(captured: Node<'t>) -> Named<'t> {
        let mut named = Named { word: captured, owner: None };
        while let Some(inner) = inner(named.word) {
            let owner = named.word.field("scope");
            named.owner = owner.map(|owner| Named::within(owner).word).or(named.owner);
            named.word = inner;
        }
        named
    }

    pub(super) fn span(self) -> Span {
        let Span { start, end } = self.word.unquoted();
        // A Ruby symbol names a field.
        Span { start: start + u32::from(self.word.text().starts_with(':') && start < end), end }
    }

    pub(super) fn text(self) -> &'t str {
        self.span().of(self.word.source())
    }
}

fn inner(node: Node<'_>) -> Option<Node<'_>> {
    let word = node.text().trim_end_matches(['=', '?', '!']);
    let is_whole = word.chars().all(|c| c.is_alphanumeric() || c == '_') || word.starts_with(['"', '\'']);
    let last = || {
        node.children().filter(|child| !child.kind().contains("argument") && !child.kind().contains("attribute")).last()
    };
    if is_whole { None } else { node.field("name").or_else(last) }
}
