//! Patterns, which give local variables their values.

use lodemap_model::Via;
use lodemap_model::facts::{Access, Demand, Expr, ExprId, Namespace, Role};

use super::{Reader, is_capitalised};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    pub(super) fn pattern(&mut self, node: Node<'_>, value: ExprId) {
        match node.kind() {
            // The compiler warns of a variable with a capital, so this is a constant or a variant.
            "identifier" if is_capitalised(node) => _ = self.expr(node),
            "scoped_identifier" => _ = self.expr(node),
            "identifier" | "self" | "shorthand_field_identifier" => self.locals.set(node.name(), value),
            "reference_pattern" | "ref_pattern" => {
                let value = self.facts.expr(Expr::Loose(value));
                node.children().for_each(|inner| self.pattern(inner, value));
            }
            "tuple_pattern" => self.parts(node, value),
            "tuple_struct_pattern" => {
                let matched = self.matched(node, Namespace::Value, value);
                self.parts(node, matched);
            }
            "struct_pattern" => {
                let matched = self.matched(node, Namespace::Type, value);
                let mut fields = Vec::new();
                for field in node.children() {
                    let Some(name) = field.field("name").filter(|_| field.kind() == "field_pattern") else { continue };
                    let member = self.facts.member(matched, name.name(), Access::In(Namespace::Field));
                    self.site(Role::Use(Via::Value), member, name);
                    let member = self.facts.inferred(member);
                    self.pattern(field.field("pattern").unwrap_or(name), member);
                    fields.push((name.name(), ExprId::ABSENT));
                }
                if node.child("remaining_field_pattern").is_none() {
                    self.facts.claim_fields(matched, &fields, false, node);
                }
            }
            "slice_pattern" => {
                let item = self.associated(value, "Item");
                for part in node.children() {
                    self.pattern(part, if part.text().ends_with("..") { value } else { item });
                }
            }
            "macro_invocation" => {}
            _ => node.children().filter(|part| part.role() != "condition").for_each(|inner| self.pattern(inner, value)),
        }
    }

    /// Adds the variants that a pattern names. `None` if it may match others too.
    pub(super) fn cases(&mut self, pattern: Node<'_>, cases: &mut Vec<ExprId>) -> Option<()> {
        let (path, namespace) = match pattern.kind() {
            "or_pattern" => {
                let mut alternatives = pattern.tokens().filter(|token| token.kind() != "|" && !token.is_comment());
                return alternatives.try_for_each(|inner| self.cases(inner, cases));
            }
            "reference_pattern" | "captured_pattern" => return self.cases(pattern.tokens().last()?, cases),
            "identifier" if is_capitalised(pattern) => (pattern, Namespace::Value),
            "scoped_identifier" => (pattern, Namespace::Value),
            "tuple_struct_pattern" => (pattern.field("type")?, Namespace::Value),
            "struct_pattern" => (pattern.field("type")?, Namespace::Type),
            _ => return None,
        };
        // The pattern has been read, with its uses.
        let sites = self.facts.facts.sites.len();
        cases.push(self.path(path, namespace).0);
        self.facts.facts.sites.truncate(sites);
        Some(())
    }

    fn matched(&mut self, pattern: Node<'_>, namespace: Namespace, value: ExprId) -> ExprId {
        let path = pattern.field("type").map(|path| self.used_path(path, namespace, Via::Value)).unwrap_or_default();
        self.facts.expr(Expr::Matched { value, path })
    }

    fn parts(&mut self, pattern: Node<'_>, mut value: ExprId) {
        let is_part =
            |node: &Node<'_>| node.role() != "type" && !node.is_comment() && !matches!(node.kind(), "(" | ")" | ",");
        if pattern.child("remaining_field_pattern").is_none() {
            let count = pattern.tokens().filter(is_part).count() as u32;
            // One pattern in brackets is no tuple.
            if count != 1 || pattern.field("type").is_some() {
                self.facts.claim(Demand::Parts { value, count }, pattern);
            }
        }
        for (index, part) in pattern.tokens().filter(is_part).enumerate() {
            if part.kind() == "remaining_field_pattern" {
                value = ExprId::ABSENT;
            }
            let part_value = self.facts.expr(Expr::Part { value, index: index as u32 });
            let part_value = self.facts.inferred(part_value);
            self.pattern(part, part_value);
        }
    }
}
