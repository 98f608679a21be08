//! Expressions other than calls.

use lodemap_model::facts::{Demand, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::{PROPERTY, Reader, is_closure, key, property_of};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl<'t> ReadExpr<'t> for Reader<'_> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" if node.text() == "exports" && self.locals.get(node.name()).is_none() => {
                self.facts.expr(Expr::Module(self.module.1))
            }
            "identifier" | "shorthand_property_identifier" => {
                let value = self.callee(node);
                if matches!(self.facts.facts.expr(value), Expr::Name { .. }) {
                    self.facts.site(Role::Use(Via::Value), value, node);
                }
                value
            }
            "member_expression" | "nested_identifier" => {
                let value = self.callee(node);
                self.facts.site(Role::Use(Via::Value), value, node.field("property")?);
                value
            }
            "call_expression" => self.call(node)?,
            "new_expression" => self.construction(node)?,
            "jsx_opening_element" | "jsx_self_closing_element" => self.element(node)?,
            "jsx_closing_element" => return None,
            _ if is_closure(node) => self.closure(node, ExprId::ABSENT, expected),
            "class" => self.class_expression(node),
            "object" => self.object(node, expected),
            "array" => self.array(node, expected),
            "this" => self.frame.this,
            "super" => self.facts.expr(Expr::Super(self.class?.def)),
            "null" | "undefined" => self.facts.expr(Expr::Nothing),
            "number" => self.primitive("number"),
            "string" => {
                let ty = self.primitive("string");
                self.facts.text(ty, node.unquoted_text())
            }
            "true" | "false" => self.primitive("boolean"),
            "regex" => self.facts.standard("RegExp", &[]),
            "template_string" => self.template(node),
            "update_expression" => {
                self.statement(node);
                self.primitive("number")
            }
            "parenthesized_expression" | "non_null_expression" => {
                let value = self.expecting(node.first(), expected);
                self.documented_value(node, value)
            }
            "sequence_expression" => node.children().fold(ExprId::ABSENT, |_, part| self.expr(part)),
            "spread_element" => {
                let source = self.optional(node.first());
                let item = self.facts.expr(Expr::Item(source));
                self.facts.expr(Expr::Spread(item))
            }
            "await_expression" => {
                let promise = self.optional(node.first());
                self.awaited(promise)
            }
            "as_expression" | "satisfies_expression" => {
                self.cast(node.first(), node.children().nth(1), node.kind() == "as_expression")
            }
            "type_assertion" => self.cast(node.children().nth(1), node.first(), true),
            "instantiation_expression" => self.optional(node.first()),
            "assignment_expression" => self.assignment(node)?,
            "augmented_assignment_expression" if matches!(node.field("operator")?.kind(), "??=" | "||=") => {
                self.assignment(node)?
            }
            "augmented_assignment_expression" if node.field("operator")?.kind() == "+=" => {
                let left = node.field("left")?;
                let parts = [self.expr(left), self.optional(node.field("right"))];
                if self.locals.get(left.name()) == Some(parts[0]) {
                    // It may stand in a branch.
                    let longer = self.facts.joined(parts[0], &parts);
                    let either = self.facts.union(&[parts[0], longer]);
                    self.locals.refine(left.name(), self.facts.typed(parts[0], either));
                }
                return None;
            }
            "unary_expression" | "binary_expression" => self.condition_expecting(node, expected).value,
            "ternary_expression" => self.choice(node, expected)?,
            "subscript_expression" => self.subscript(node)?,
            _ => {
                self.statement(node);
                return None;
            }
        })
    }
}

impl Reader<'_> {
    pub(super) fn awaited(&mut self, value: ExprId) -> ExprId {
        self.facts.expr(Expr::Unwrapped { value, wrapper: Name::of("Promise") })
    }

    fn template(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.primitive("string");
        let part = |part: Node<'_>| match part.kind() {
            "template_substitution" => self.optional(part.first()),
            _ => self.facts.text(ty, part.text()),
        };
        let parts: Vec<_> = node.children().map(part).collect();
        if parts.is_empty() { self.facts.text(ty, "") } else { self.facts.joined(ty, &parts) }
    }

    /// No promise can be iterated over.
    pub(super) fn claim_settled(&mut self, value: ExprId, at: Node<'_>) {
        if matches!(self.facts.facts.expr(value), Expr::Call { .. } | Expr::Inferred(_)) {
            self.facts.claim(Demand::Settled(value), at);
        }
    }

    pub(super) fn primitive(&mut self, kind: &str) -> ExprId {
        let value = self.facts.standard("String", &[]);
        self.facts.expr(Expr::Primitive { kind: Name::of(kind), value })
    }

    pub(super) fn unchecked_if(&mut self, is_any: bool, value: ExprId) -> ExprId {
        if is_any && value != ExprId::ABSENT { self.facts.expr(Expr::Unchecked(value)) } else { value }
    }

    /// What a name or a property means, without a site of its own.
    pub(super) fn callee(&mut self, node: Node<'_>) -> ExprId {
        match (node.kind(), property_of(node)) {
            ("identifier" | "shorthand_property_identifier", _) => {
                let known = self
                    .locals
                    .get(node.name())
                    .or_else(|| self.store_value(node))
                    .or_else(|| self.module_in_type(node));
                known.unwrap_or_else(|| self.facts.named(node.name(), Namespace::Value))
            }
            ("non_null_expression" | "parenthesized_expression", _) => {
                let value = node.first().map_or(ExprId::ABSENT, |inner| self.callee(inner));
                self.documented_value(node, value)
            }
            _ if node.text() == "module.exports" => self.facts.expr(Expr::Module(self.module.1)),
            (_, Some((object, property))) => {
                let object = self.expr(object);
                self.facts.member(object, property.name(), PROPERTY)
            }
            ("member_expression" | "nested_identifier", None) => ExprId::ABSENT,
            _ => self.expr(node),
        }
    }

    /// A cast to `any` hides the type from the compiler, but the value keeps it.
    fn cast(&mut self, value: Option<Node<'_>>, written: Option<Node<'_>>, replaces: bool) -> ExprId {
        let target = self.annotation(written);
        let expected = self.unchecked_if(replaces, target);
        let value = self.expecting(value, expected);
        if replaces && target != ExprId::ABSENT {
            self.facts.typed(target, value)
        } else {
            self.unchecked_if(replaces && written.is_some(), value)
        }
    }

    fn subscript(&mut self, node: Node<'_>) -> Option<ExprId> {
        let object = self.optional(node.field("object"));
        let index = node.field("index")?;
        self.expr(index);
        Some(match (index.kind(), index.text().parse()) {
            ("string", _) => self.facts.member(object, key(index), PROPERTY),
            (_, Ok(index)) => self.facts.expr(Expr::Part { value: object, index }),
            _ => self.facts.protocol(object, "_at"),
        })
    }
}
