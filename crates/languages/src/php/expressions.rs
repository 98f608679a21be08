//! Expressions other than calls, arrays and variables.

use lodemap_model::Via;
use lodemap_model::facts::{Expr, ExprId, Namespace, Role};

use super::Reader;
use super::arrays::plain_text;
use super::names::is_name;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl<'t> ReadExpr<'t> for Reader<'_> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        let known = self.known_expr(node, expected);
        if known.is_none() {
            self.statement(node);
        }
        known
    }
}

impl Reader<'_> {
    /// `None`, with nothing read, if the node is of no kind that has a value.
    pub(super) fn known_expr(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let value = match node.kind() {
            "variable_name" => Some(self.variable(node)),
            "string" | "encapsed_string" => Some(self.string(node)),
            "integer" | "float" | "null" | "string_content" | "escape_sequence" | "nowdoc" => Some(self.scalar()),
            "boolean" => {
                let scalar = self.scalar();
                Some(self.facts.flag(scalar, node.text().eq_ignore_ascii_case("true")))
            }
            "member_call_expression" | "nullsafe_member_call_expression" => self.method_call(node),
            "member_access_expression" | "nullsafe_member_access_expression" => self.property(node),
            "function_call_expression" => self.function_call(node),
            "scoped_call_expression" => self.static_call(node),
            "object_creation_expression" => self.creation(node),
            "scoped_property_access_expression" => self.static_property(node),
            "class_constant_access_expression" => self.class_constant(node),
            "array_creation_expression" => Some(self.array(node)),
            "subscript_expression" => self.subscript(node),
            "assignment_expression" | "reference_assignment_expression" => self.assignment(node),
            "augmented_assignment_expression" => self.augmented_assignment(node),
            "binary_expression" => self.binary(node),
            "conditional_expression" => Some(self.ternary(node)),
            "match_expression" => Some(self.match_arms(node)),
            "anonymous_function" | "arrow_function" => Some(self.closure(node, expected)),
            "name" | "qualified_name" | "relative_name" => Some(self.constant(node)),
            "parenthesized_expression" | "clone_expression" | "error_suppression_expression" | "by_ref" => {
                Some(self.expecting(node.first(), expected))
            }
            "variadic_unpacking" => {
                let items = self.optional(node.first());
                let item = self.facts.expr(Expr::Item(items));
                Some(self.facts.expr(Expr::Spread(item)))
            }
            "cast_expression" => {
                let value = self.optional(node.field("value"));
                node.field("type").filter(|ty| ty.text() == "array").map(|_| value)
            }
            "throw_expression" | "unary_op_expression" | "update_expression" | "heredoc" => {
                node.children().for_each(|part| _ = self.expr(part));
                Some(self.scalar())
            }
            "require_expression" | "require_once_expression" | "include_expression" | "include_once_expression" => {
                self.include(node);
                None
            }
            _ => return None,
        };
        Some(value.unwrap_or_default())
    }

    fn constant(&mut self, name: Node<'_>) -> ExprId {
        match name.text() {
            "__CLASS__" => self.class_named("self"),
            text if text.starts_with("__") || text.is_empty() => ExprId::ABSENT,
            text => {
                let constant = self.relative(text, Namespace::Field);
                self.facts.site(Role::Use(Via::Value), constant, name);
                constant
            }
        }
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        let scalar = self.scalar();
        if let Some(text) = plain_text(node) {
            self.named_in_string(text, node);
            return self.facts.text(scalar, text);
        }
        let part = |part: Node<'_>| match part.kind() {
            "string_content" | "escape_sequence" => self.facts.text(scalar, part.text()),
            _ => self.expr(part),
        };
        let parts: Vec<_> = node.children().map(part).collect();
        self.facts.joined(scalar, &parts)
    }

    fn binary(&mut self, node: Node<'_>) -> Option<ExprId> {
        let [left, right] = [node.field("left"), node.field("right")];
        let first = self.optional(left);
        let scalar = self.scalar();
        match node.field("operator").map_or("", Node::kind) {
            "&&" | "and" => _ = self.provided(left, true, right),
            "||" | "or" => _ = self.provided(left, false, right),
            "instanceof" if is_name(right?) => _ = self.class_used(right?, Via::Type),
            "??" => {
                let operands = [first, self.optional(right)];
                return Some(self.facts.union(&operands));
            }
            "." => {
                let parts = [first, self.optional(right)];
                return Some(self.file_named(node).unwrap_or_else(|| self.facts.joined(scalar, &parts)));
            }
            _ => _ = self.optional(right),
        }
        Some(scalar)
    }

    fn ternary(&mut self, node: Node<'_>) -> ExprId {
        let condition = node.field("condition");
        let tested = self.optional(condition);
        let first = node.field("body").map_or(tested, |body| self.provided(condition, true, Some(body)));
        let second = self.provided(condition, false, node.field("alternative"));
        self.facts.union(&[first, second])
    }

    fn match_arms(&mut self, node: Node<'_>) -> ExprId {
        self.optional(node.field("condition"));
        let mut values = Vec::new();
        for arm in children_of(node.field("body")) {
            let conditions = children_of(arm.field("conditional_expressions"));
            conditions.clone().for_each(|condition| _ = self.expr(condition));
            let only = conditions.clone().next().filter(|_| conditions.count() == 1);
            values.push(self.provided(only, true, arm.field("return_expression")));
        }
        self.facts.union(&values)
    }
}
