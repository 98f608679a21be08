//! The ways to ask a language's reader for an expression, which half-typed code may lack or leave incomplete.

use lodemap_model::facts::ExprId;

use super::syntax::Node;

pub(crate) trait ReadExpr<'t> {
    /// Reads an expression. `None` if it lacks a part, or nothing is known of its value.
    ///
    /// `expected` is the type that the code around wants, which is all that tells a closure's parameters their types.
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId>;

    fn expr(&mut self, node: Node<'t>) -> ExprId {
        self.try_expr(node, ExprId::ABSENT).unwrap_or(ExprId::ABSENT)
    }

    fn optional(&mut self, node: Option<Node<'t>>) -> ExprId {
        self.expecting(node, ExprId::ABSENT)
    }

    fn expecting(&mut self, node: impl Into<Option<Node<'t>>>, expected: ExprId) -> ExprId {
        node.into().and_then(|node| self.try_expr(node, expected)).unwrap_or(ExprId::ABSENT)
    }
}
