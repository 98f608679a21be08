//! Statements: the variables that they declare, and the blocks in which those end.

use lodemap_model::facts::ExprId;

use super::branches::Holder;
use super::{Reader, assigned, first_part, parts};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    /// Reads anything that has no value.
    pub(super) fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "block" => self.block(node),
            "local_function_statement" => _ = self.method(Item::bare(node), None),
            "local_declaration_statement" => {
                let values = node.child("variable_declaration").map(|all| self.variables(all)).unwrap_or_default();
                if node.child("using").is_some() {
                    values.into_iter().for_each(|value| self.dispose(value, node));
                }
            }
            "variable_declaration" => _ = self.variables(node),
            "using_statement" => self.scoped(|this| {
                let values = match node.child("variable_declaration") {
                    Some(declaration) => this.variables(declaration),
                    None => vec![this.optional(first_part(node))],
                };
                values.into_iter().for_each(|value| this.dispose(value, node));
                this.optional(node.field("body"));
            }),
            "foreach_statement" => self.scoped(|this| this.for_each(node)),
            "catch_declaration" => {
                let caught = self.written_type(node);
                self.introduce(node.field("name"), caught);
            }
            "switch_statement" => {
                let subject = self.optional(node.field("value"));
                self.scoped(|this| {
                    parts(node.field("body")).flat_map(parts).for_each(|part| this.case_part(part, subject))
                });
            }
            "return_statement" => self.give(first_part(node), node),
            "yield_statement" => {
                let item = self.item_of(self.returns.wanted);
                self.expecting(first_part(node), item);
            }
            "labeled_statement" => _ = self.optional(parts(node).nth(1)),
            "goto_statement" if node.child("case").is_none() => {}
            "break_statement" | "continue_statement" | "attribute_list" | "preproc_else" => {}
            "for_statement" | "while_statement" | "catch_clause" | "fixed_statement" => {
                self.scoped(|this| parts(node).for_each(|part| _ = this.expr(part)));
            }
            // An error may leave declarations among statements.
            "ERROR" if parts(node).any(|part| part.kind().ends_with("_declaration")) => self.members(node),
            "class_declaration" | "method_declaration" | "parameter_list" => {}
            _ => parts(node).for_each(|part| _ = self.expr(part)),
        }
    }

    /// A local function can be called above its declaration, so it is found through a scope.
    fn block(&mut self, node: Node<'_>) {
        let scope = self.facts.at.scope;
        let has_functions = node.child("local_function_statement").is_some();
        self.scoped(|this| {
            if has_functions {
                this.facts.enter_block();
                for item in Item::all_in(node) {
                    match item.node.kind() {
                        "local_function_statement" => _ = this.method(item, None),
                        _ => this.inner_statement(item.node),
                    }
                }
            } else {
                node.children().for_each(|statement| this.inner_statement(statement));
            }
        });
        self.facts.at.scope = scope;
    }

    fn inner_statement(&mut self, node: Node<'_>) {
        if !node.kind().starts_with("preproc_") {
            self.expr(node);
        }
        self.branches_before(node.span().end, Holder::Code);
    }

    fn variables(&mut self, declaration: Node<'_>) -> Vec<ExprId> {
        let declared = self.written_type(declaration);
        let is_inferred = declaration.field("type").is_some_and(|written| written.text() == "var");
        let variable = |declarator: Node<'_>| {
            let value = self.expecting(assigned(declarator), declared);
            // In `fixed`, a pointer is taken of an array or a string.
            if declaration.field("type").is_some_and(|written| written.kind() != "pointer_type") {
                self.facts.claim_fit(declared, value, declarator);
            }
            let value = if is_inferred { self.facts.inferred(value) } else { self.facts.typed(declared, value) };
            self.introduce(declarator.field("name"), value);
            value
        };
        parts(declaration).filter(|part| part.kind() == "variable_declarator").map(variable).collect()
    }

    fn dispose(&mut self, value: ExprId, statement: Node<'_>) {
        let method = if statement.child("await").is_some() { "DisposeAsync" } else { "Dispose" };
        self.implicit_call(value, method, &[], statement);
    }

    fn for_each(&mut self, node: Node<'_>) {
        let items = self.optional(node.field("right"));
        self.implicit_call(items, "GetEnumerator", &[], node);
        let item = match self.written_type(node) {
            ExprId::ABSENT => {
                let item = self.item_of(items);
                self.facts.inferred(item)
            }
            declared => declared,
        };
        match node.field("left") {
            Some(name) if name.kind() == "identifier" => self.introduce(Some(name), item),
            Some(pattern) => self.deconstruct(pattern, item),
            None => {}
        }
        self.optional(node.field("body"));
    }
}
