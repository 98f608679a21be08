//! Blocks, bindings and branches: the expressions that open a scope for local variables.

use super::Reader;
use super::attributes::with_attributes;
use super::items::{Container, is_item};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};
use lodemap_model::facts::{Demand, Expr, ExprId, List};

impl Reader<'_, '_> {
    pub(super) fn block(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let outer = self.facts.at.scope;
        let start = self.locals.mark();
        if node.children().any(is_item) {
            self.facts.enter_block();
        }
        let container = Container::module(self.facts.at.scope);
        let last = node.children().last().map(Node::span);
        let mut value = None;
        for (statement, attributes) in with_attributes(node) {
            let inner = if statement.kind() == "expression_statement" { statement.first() } else { Some(statement) };
            let Some(inner) = inner else { continue };
            if is_item(inner) {
                self.item(inner, &attributes, &container);
            } else if Some(statement.span()) == last && statement.child(";").is_none() {
                value = Some(self.expecting(inner, expected));
            } else {
                self.expr(inner);
            }
        }
        self.locals.undo(start);
        self.facts.at.scope = outer;
        // Without a last expression the block gives `()` or never ends, and neither says anything of its siblings.
        value.unwrap_or_else(|| self.facts.expr(Expr::Nothing))
    }

    pub(super) fn let_binding(&mut self, node: Node<'_>) {
        let declared = node.field("type").map(|written| self.ty(written));
        let value = node.field("value").map(|value| self.expecting(value, declared.unwrap_or_default()));
        self.optional(node.field("alternative"));
        self.facts.claim_fit(declared.unwrap_or_default(), value.unwrap_or_default(), node);
        let has_holes = || node.field("type").into_iter().flat_map(Node::descendants).any(|part| part.text() == "_");
        let value = match (declared, value.unwrap_or_default()) {
            (Some(declared), value) if has_holes() => self.facts.expr(Expr::Assigned { declared, value }),
            (Some(declared), value) => self.facts.typed(declared, value),
            (None, value) => self.facts.inferred(value),
        };
        if let Some(pattern) = node.field("pattern") {
            self.pattern(pattern, value);
        }
    }

    /// A variable's type may be told only by what is later assigned to it.
    pub(super) fn assignment(&mut self, left: Node<'_>, right: Node<'_>) {
        // The grammar takes `|x| _ = f(x)` for an assignment to a closure.
        if left.kind() == "closure_expression" {
            self.closure(left, Some(right), ExprId::ABSENT);
            return;
        }
        let declared = self.expr(left);
        let value = self.expecting(right, declared);
        if left.kind() == "identifier" && self.locals.get(left.name()).is_some() {
            let assigned = self.facts.expr(Expr::Assigned { declared, value });
            self.locals.refine(left.name(), assigned);
        }
    }

    pub(super) fn conditional(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let start = self.locals.mark();
        self.expr(node.field("condition")?);
        let then = node.field("consequence").or(node.field("body")).map(|block| self.expecting(block, expected));
        self.locals.undo(start);
        let otherwise = self.expecting(node.field("alternative")?, expected);
        Some(self.facts.union(&[then?, otherwise]))
    }

    pub(super) fn match_expression(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let subject = self.expr(node.field("value")?);
        let subject = self.facts.inferred(subject);
        let mut values = Vec::new();
        for arm in children_of(node.field("body")) {
            let start = self.locals.mark();
            if let Some(pattern) = arm.field("pattern") {
                self.pattern(pattern, subject);
                self.optional(pattern.field("condition"));
            }
            values.extend(arm.field("value").map(|value| self.expecting(value, expected)));
            self.locals.undo(start);
        }
        let mut cases = Vec::new();
        let mut patterns = children_of(node.field("body")).map(|arm| arm.field("pattern")?.tokens().next());
        // `matches!` is read as a `match` too, and has a last arm that is not written.
        let is_written = node.text().strip_prefix("match").is_some_and(|rest| !rest.starts_with("es"));
        if is_written && patterns.try_for_each(|pattern| self.cases(pattern?, &mut cases)).is_some() {
            let cases = self.facts.list(&cases);
            self.facts.claim(Demand::Cases(cases), node);
        }
        Some(self.facts.union(&values))
    }

    pub(super) fn closure(&mut self, node: Node<'_>, body: Option<Node<'_>>, expected: ExprId) -> Option<ExprId> {
        let start = self.locals.mark();
        let patterns = node
            .field("parameters")?
            .tokens()
            .filter(|token| !token.is_comment() && !matches!(token.kind(), "|" | ","));
        self.facts.open_body();
        for (index, param) in patterns.enumerate() {
            let (pattern, value) = match param.field("pattern").filter(|_| param.kind() == "parameter") {
                Some(pattern) => (pattern, self.optional_ty(param.field("type"))),
                None => (param, self.facts.expr(Expr::Parameter { callable: expected, index: index as u32 })),
            };
            let value = self.facts.parameter(pattern.name(), value, ExprId::ABSENT);
            self.pattern(pattern, value);
        }
        let declared = node.field("return_type").map(|written| self.ty(written));
        let body = body.map(|body| self.expr(body));
        self.locals.undo(start);
        let ty = declared.or(body).map(|result| self.facts.expr(Expr::Callable { params: List::default(), result }));
        Some(self.facts.close_closure(ty.unwrap_or_default(), body.unwrap_or_default(), node))
    }
}
