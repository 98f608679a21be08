//! A syntax tree, copied out of tree-sitter in one pass.
//!
//! Reading an array is several times quicker than tree-sitter's node calls, and the copy is cut off at
//! [`MAX_DEPTH`], so that the code that reads it may recurse. At the cut, a node of any kind has no children. A reader
//! that misses a node's parts must therefore give up on it, and not hand it back to where it came from.

use lodemap_model::{Language, Name, Span, SymbolKind};

use super::grammar::Grammar;
use super::marks::{Mark, Tag};

/// Syntax that is nested more deeply is left out.
pub(crate) const MAX_DEPTH: usize = 1000;

pub(crate) struct Syntax<'s> {
    pub(crate) source: &'s str,
    pub(crate) grammar: &'static Grammar,
    /// In preorder.
    pub(crate) nodes: Vec<RawNode>,
    /// In a language in outline, what the query says of the nodes, in their order.
    pub(crate) marks: Vec<Mark>,
    /// Where the first syntax error starts.
    pub(crate) error: Option<u32>,
    /// Where the first node that was left out starts.
    pub(crate) cut: Option<u32>,
}

pub(crate) struct RawNode {
    pub(crate) kind: u16,
    pub(crate) field: u16,
    pub(crate) span: Span,
    /// The index after the last descendant.
    pub(crate) after: u32,
    /// What the queries say that it defines, and where the name starts.
    pub(crate) definition: Option<(SymbolKind, u32)>,
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    syntax: &'t Syntax<'t>,
    index: u32,
}

impl Syntax<'_> {
    pub(crate) fn root(&self) -> Node<'_> {
        Node { syntax: self, index: 0 }
    }

    /// The nodes that start in a span, in preorder.
    pub(crate) fn starting_in(&self, span: Span) -> impl ExactSizeIterator<Item = Node<'_>> {
        let index_at = |byte| self.nodes.partition_point(|node| node.span.start < byte) as u32;
        (index_at(span.start)..index_at(span.end)).map(|index| Node { syntax: self, index })
    }
}

impl<'t> Node<'t> {
    pub(crate) fn kind(self) -> &'static str {
        self.syntax.grammar.kind(self.raw().kind)
    }

    /// The name of the field of its parent that it fills, or nothing.
    pub(crate) fn role(self) -> &'static str {
        self.syntax.grammar.field(self.raw().field)
    }

    pub(crate) fn span(self) -> Span {
        self.raw().span
    }

    pub(crate) fn text(self) -> &'t str {
        self.span().of(self.syntax.source)
    }

    /// The span between a string's quotes.
    pub(crate) fn unquoted(self) -> Span {
        let Span { start, end } = self.span();
        let is_quoted = self.text().len() > 1
            && self.text().starts_with(['"', '\'', '`'])
            && self.text().ends_with(['"', '\'', '`']);
        if is_quoted { Span { start: start + 1, end: end - 1 } } else { self.span() }
    }

    pub(crate) fn unquoted_text(self) -> &'t str {
        self.unquoted().of(self.syntax.source)
    }

    pub(crate) fn name(self) -> Name {
        Name::of(self.identifier())
    }

    /// The text without the mark that lets a keyword be a name.
    pub(crate) fn identifier(self) -> &'t str {
        let text = self.text();
        if let Some(quoted) = text.strip_prefix('`').filter(|_| self.kind().ends_with("_identifier")) {
            return quoted.trim_end_matches('`');
        }
        let marked = text.strip_prefix('@').filter(|_| matches!(self.kind(), "identifier" | "implicit_parameter"));
        marked.or_else(|| text.strip_prefix("r#")).unwrap_or(text)
    }

    /// The text of the whole file.
    pub(crate) fn source(self) -> &'t str {
        self.syntax.source
    }

    pub(crate) fn language(self) -> Language {
        self.syntax.grammar.dialect
    }

    pub(crate) fn is_named(self) -> bool {
        self.syntax.grammar.is_named(self.raw().kind)
    }

    pub(crate) fn is_comment(self) -> bool {
        self.syntax.grammar.is_comment(self.raw().kind)
    }

    pub(crate) fn is_leaf(self) -> bool {
        self.raw().after == self.index + 1
    }

    /// What the queries say that this node defines, and the node of the name.
    pub(crate) fn definition(self) -> Option<(SymbolKind, Node<'t>)> {
        let (kind, start) = self.raw().definition?;
        let name = self.descendants().find(|node| node.is_leaf() && node.span().start == start)?;
        (!name.span().is_empty()).then_some((kind, name))
    }

    /// What an outline language's query says of this node, each with the node that it captures as the name.
    pub(crate) fn marks(self) -> impl Iterator<Item = (Tag, Node<'t>)> {
        let Syntax { marks, nodes, .. } = self.syntax;
        let own = marks[marks.partition_point(|mark| mark.index < self.index)..].iter();
        let inside = &nodes[self.index as usize..self.raw().after as usize];
        own.take_while(move |mark| mark.index == self.index).filter_map(move |mark| {
            let from = inside.partition_point(|node| node.span.start < mark.name.start);
            let mut starting = inside[from..].iter().take_while(|node| node.span.start == mark.name.start);
            let index = self.index + (from + starting.position(|node| node.span == mark.name)?) as u32;
            Some((mark.tag, Node { syntax: self.syntax, index }))
        })
    }

    /// All children, with punctuation and comments.
    pub(crate) fn tokens(self) -> impl Iterator<Item = Node<'t>> + Clone {
        let at = move |index| (index < self.raw().after).then_some(Node { syntax: self.syntax, index });
        std::iter::successors(at(self.index + 1), move |node| at(node.raw().after))
    }

    /// The named children, without comments.
    pub(crate) fn children(self) -> impl Iterator<Item = Node<'t>> + Clone {
        self.tokens().filter(|node| node.is_named() && !node.is_comment())
    }

    pub(crate) fn descendants(self) -> impl Iterator<Item = Node<'t>> + Clone {
        (self.index + 1..self.raw().after).map(move |index| Node { syntax: self.syntax, index })
    }

    pub(crate) fn first(self) -> Option<Node<'t>> {
        self.children().next()
    }

    pub(crate) fn field(self, name: &str) -> Option<Node<'t>> {
        self.tokens().find(|node| node.role() == name)
    }

    pub(crate) fn fields(self, name: &'static str) -> impl Iterator<Item = Node<'t>> + Clone {
        self.children().filter(move |node| node.role() == name)
    }

    pub(crate) fn child(self, kind: &str) -> Option<Node<'t>> {
        self.tokens().find(|node| node.kind() == kind)
    }

    fn raw(self) -> &'t RawNode {
        &self.syntax.nodes[self.index as usize]
    }
}

/// The children of a node that half-typed code may lack.
pub(crate) fn children_of<'t>(node: Option<Node<'t>>) -> impl Iterator<Item = Node<'t>> + Clone {
    node.into_iter().flat_map(Node::children)
}
