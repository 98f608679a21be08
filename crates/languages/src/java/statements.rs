//! Statements and patterns: the variables that they declare, and the blocks in which those end.

use lodemap_model::facts::{Access, Demand, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::{METHOD, Reader};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    /// Reads anything that has no value.
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            _ if node.definition().is_some() => self.member(Item::bare(node)),
            "local_variable_declaration" => {
                node.fields("declarator").for_each(|declarator| _ = self.variable(node, declarator))
            }
            "resource" if node.field("name").is_some() => {
                let resource = self.variable(node, node);
                self.implicit_call(resource, "close", node);
            }
            "enhanced_for_statement" => self.scoped(|this| {
                let declared = this.declared_type(node, node);
                let iterable = this.optional(node.field("value"));
                this.implicit_call(iterable, "iterator", node);
                let item = if declared == ExprId::ABSENT { this.facts.expr(Expr::Item(iterable)) } else { declared };
                this.introduce(node.field("name"), item);
                this.optional(node.field("body"));
            }),
            "catch_formal_parameter" => {
                let types: Vec<_> = children_of(node.child("catch_type")).map(|caught| self.ty(caught)).collect();
                let caught = self.facts.union(&types);
                self.introduce(node.field("name"), caught);
            }
            "type_pattern" | "record_pattern_component" => {
                let declared = node
                    .first()
                    .filter(|written| written.text() != "var")
                    .map_or(ExprId::ABSENT, |written| self.ty(written));
                self.introduce(node.child("identifier"), declared);
            }
            "record_pattern" => {
                node.first().into_iter().for_each(|written| _ = self.ty(written));
                self.optional(node.child("record_pattern_body"));
            }
            "return_statement" | "yield_statement" => {
                let value = self.expecting(node.first(), self.result);
                if node.kind() == "return_statement" {
                    self.facts.claim_fit(self.result, value, node);
                }
                self.given.push(value);
            }
            "annotation" | "marker_annotation" => {
                node.field("name").into_iter().for_each(|name| _ = self.type_path(name, Via::Type));
                self.optional(node.field("arguments"));
            }
            "labeled_statement" => _ = self.optional(node.children().nth(1)),
            "break_statement" | "continue_statement" | "modifiers" => {}
            "block" | "for_statement" | "catch_clause" | "try_with_resources_statement" => {
                self.scoped(|this| node.children().for_each(|child| _ = this.expr(child)));
            }
            _ => node.children().for_each(|child| _ = self.expr(child)),
        }
    }

    fn variable(&mut self, declaration: Node<'_>, declarator: Node<'_>) -> ExprId {
        let declared = self.declared_type(declaration, declarator);
        let value = self.expecting(declarator.field("value"), declared);
        self.facts.claim_fit(declared, value, declarator);
        let value =
            if declared == ExprId::ABSENT { self.facts.inferred(value) } else { self.facts.typed(declared, value) };
        self.introduce(declarator.field("name"), value);
        value
    }

    pub(super) fn introduce(&mut self, name: Option<Node<'_>>, value: ExprId) {
        if let Some(name) = name {
            self.locals.set(name.name(), value);
        }
    }

    fn implicit_call(&mut self, receiver: ExprId, method: &str, at: Node<'_>) {
        let method = self.facts.member(receiver, Name::of(method), METHOD);
        self.facts.site(Role::Implicit(Via::Operator), method, at);
    }

    /// A `switch` that gives a value must have a case for each of its subject's.
    pub(super) fn switch(&mut self, node: Node<'_>, gives_value: bool) -> ExprId {
        let subject = self.optional(node.field("condition"));
        if gives_value {
            self.claim_cases(subject, node);
        }
        let start = self.given.len();
        let mut values = Vec::new();
        self.scoped(|this| {
            for part in children_of(node.field("body")).flat_map(Node::children) {
                match (part.kind(), part.first()) {
                    ("switch_label", _) => part.children().for_each(|label| this.case(subject, label)),
                    ("expression_statement", Some(value)) => values.push(this.expr(value)),
                    _ => _ = this.expr(part),
                }
            }
        });
        let value = values.first().or(self.given.get(start)).copied().unwrap_or_default();
        self.facts.inferred(value)
    }

    fn claim_cases(&mut self, subject: ExprId, switch: Node<'_>) -> Option<()> {
        let parts = children_of(switch.field("body")).flat_map(Node::children);
        let mut cases = Vec::new();
        for label in parts.filter(|part| part.kind() == "switch_label") {
            label.child("case")?;
            for name in label.children() {
                (name.kind() == "identifier" && name.text() != "default").then_some(())?;
                cases.push(self.facts.member(subject, name.name(), Access::In(Namespace::Field)));
            }
        }
        let cases = self.facts.list(&cases);
        self.facts.claim(Demand::Cases(cases), switch);
        Some(())
    }

    /// A name after `case` is a constant of the subject's enum, or else one in scope.
    fn case(&mut self, subject: ExprId, label: Node<'_>) {
        if label.kind() != "identifier" {
            self.expr(label);
            return;
        }
        let readings = [
            self.facts.member(subject, label.name(), Access::In(Namespace::Field)),
            self.facts.named(label.name(), Namespace::Field),
        ];
        let constant = self.facts.of_list(&readings, Expr::First);
        self.facts.site(Role::Implicit(Via::Value), constant, label);
    }
}
