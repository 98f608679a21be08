//! Patterns and deconstruction, and the variables that they declare.

use lodemap_model::facts::{Expr, ExprId, Role};
use lodemap_model::{Name, Via};

use super::{METHOD, Reader, first_part, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn pattern(&mut self, node: Node<'_>, subject: ExprId) {
        match node.kind() {
            "declaration_pattern" | "recursive_pattern" | "var_pattern" | "type_pattern" => {
                let value = self.declared_variable(node, subject);
                for (inner, index) in parts(node.child("positional_pattern_clause")).zip(0..) {
                    let part = self.facts.expr(Expr::Part { value, index });
                    parts(inner).last().into_iter().for_each(|pattern| self.pattern(pattern, part));
                }
                parts(node.child("property_pattern_clause")).for_each(|inner| _ = self.property_pattern(inner, value));
            }
            "list_pattern" => {
                let item = self.item_of(subject);
                for inner in parts(node).filter(|part| part.role() != "name") {
                    self.pattern(inner, if inner.kind() == "slice_pattern" { subject } else { item });
                }
                self.introduce(node.field("name"), subject);
            }
            "constant_pattern" | "relational_pattern" => parts(node).for_each(|value| _ = self.value_or_type(value)),
            "discard" => {}
            kind if kind.ends_with("_pattern") => parts(node).for_each(|inner| self.pattern(inner, subject)),
            // After `is`, the grammar takes a constant for a type.
            "qualified_name" => _ = self.dotted(node),
            "nullable_type" | "array_type" | "tuple_type" => _ = self.ty(node),
            _ => _ = self.value_or_type(node),
        }
    }

    fn property_pattern(&mut self, node: Node<'_>, owner: ExprId) -> Option<()> {
        let path = first_part(node)?;
        let mut names: Vec<_> = std::iter::successors(Some(path), |inner| inner.field("expression")).collect();
        names.reverse();
        let member =
            names.into_iter().fold(owner, |owner, name| self.use_member(owner, name.field("name").unwrap_or(name)));
        self.pattern(parts(node).nth(1)?, member);
        Some(())
    }

    /// `Type name`, `var name` or `var (a, b)`, for a value that is `given`. Returns the value as it is declared.
    pub(super) fn declared_variable(&mut self, node: Node<'_>, given: ExprId) -> ExprId {
        let value = match node.field("type").filter(|written| written.text() != "var") {
            Some(written) => self.ty(written),
            None => {
                let value = self.facts.expr(Expr::Deref(given));
                self.facts.inferred(value)
            }
        };
        self.introduce(node.field("name"), value);
        if let Some(designation) = node.child("parenthesized_variable_designation") {
            self.deconstruct(designation, value);
        }
        value
    }

    pub(super) fn deconstruct(&mut self, target: Node<'_>, value: ExprId) {
        match target.kind() {
            "declaration_expression" => _ = self.declared_variable(target, value),
            "argument" => parts(target).last().into_iter().for_each(|inner| self.deconstruct(inner, value)),
            "identifier" if target.role() == "name" => self.introduce(Some(target), value),
            "tuple_expression" | "parenthesized_variable_designation" => {
                let method = self.facts.member(value, Name::of("Deconstruct"), METHOD);
                self.facts.site(Role::Implicit(Via::Operator), method, target);
                for (inner, index) in parts(target).zip(0..) {
                    let part = self.facts.expr(Expr::Part { value, index });
                    self.deconstruct(inner, part);
                }
            }
            _ => _ = self.expr(target),
        }
    }

    /// A pattern, a condition or a statement of a `switch`.
    pub(super) fn case_part(&mut self, part: Node<'_>, subject: ExprId) {
        if part.kind().ends_with("_pattern") { self.pattern(part, subject) } else { _ = self.expr(part) }
    }

    pub(super) fn switch_expression(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let subject = self.expr(first_part(node)?);
        let mut values = Vec::new();
        for arm in parts(node).filter(|part| part.kind() == "switch_expression_arm") {
            let all: Vec<_> = parts(arm).collect();
            let Some((&value, tests)) = all.split_last() else { continue };
            values.push(self.scoped(|this| {
                tests.iter().for_each(|&test| this.case_part(test, subject));
                this.expecting(value, expected)
            }));
        }
        let value = self.facts.union(&values);
        Some(self.facts.inferred(value))
    }
}
