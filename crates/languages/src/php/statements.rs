//! Statements. Each says whether the code after it can be reached.

use lodemap_model::facts::{Expr, ExprId};
use lodemap_model::{Name, SymbolKind};

use super::docblocks::Docblock;
use super::{Reader, is_among, name_of};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    /// Reads the statements in a node.
    pub(super) fn block(&mut self, node: Node<'_>) -> bool {
        // Few blocks declare anything, so their docs are only gathered when needed.
        let mut items = None;
        let outer = std::mem::take(&mut self.flow.hints);
        let mut goes_on = true;
        for part in node.tokens().filter(|part| part.is_named()) {
            if part.is_comment() {
                self.hint(part.text());
                continue;
            }
            if is_declaration(part) {
                let items = items.get_or_insert_with(|| Item::all_in(node).into_iter());
                self.declaration(items.find(|item| item.node.span() == part.span()).unwrap_or(Item::bare(part)));
            } else {
                goes_on &= self.statement(part);
            }
            self.flow.hints.clear();
        }
        self.flow.hints = outer;
        goes_on
    }

    /// Reads a node if it declares something.
    pub(super) fn declaration(&mut self, item: Item<'_>) -> bool {
        match item.node.kind() {
            "class_declaration" => _ = self.named_class(item, SymbolKind::Class),
            "interface_declaration" => _ = self.named_class(item, SymbolKind::Interface),
            "trait_declaration" => _ = self.named_class(item, SymbolKind::Trait),
            "enum_declaration" => _ = self.named_class(item, SymbolKind::Enum),
            "function_definition" => _ = self.function(item),
            "method_declaration" => _ = self.method(item),
            "property_declaration" => self.properties(item),
            "const_declaration" => self.constants(item),
            "enum_case" => _ = self.enum_case(item),
            _ => return false,
        }
        true
    }

    /// `@var` holds from its comment on, and for what the next statement assigns.
    fn hint(&mut self, comment: &str) {
        for (name, ty) in Docblock::of(comment).variables(&["var"]) {
            let ty = self.declared_type(None, Some(ty));
            if ty != ExprId::ABSENT {
                let name = name.map(Name::of);
                name.into_iter().for_each(|name| self.flow.locals.set(name, ty));
                self.flow.hints.push((name, ty));
            }
        }
    }

    pub(super) fn statement(&mut self, node: Node<'_>) -> bool {
        match node.kind() {
            "expression_statement" => {
                node.children().for_each(|part| _ = self.expr(part));
                return !node.first().is_some_and(ends_program);
            }
            "return_statement" => {
                let value = node.first().map(|value| self.expr(value));
                self.flow.returned.extend(value);
                return false;
            }
            "exit_statement" => {
                self.optional(node.first());
                return false;
            }
            "break_statement" | "continue_statement" => {
                self.leave_loop();
                return false;
            }
            "if_statement" => return self.conditional(node),
            "try_statement" => return self.attempt(node),
            "switch_statement" => self.switch(node),
            "foreach_statement" => self.for_each(node),
            "while_statement" | "do_statement" | "for_statement" => self.repetition(node),
            "namespace_definition" => self.namespace(node),
            "namespace_use_declaration" => self.import(node),
            "static_variable_declaration" => {
                self.optional(node.field("value"));
                self.forget(name_of(node));
            }
            "global_declaration" => node.children().for_each(|variable| self.forget(variable.first())),
            "named_label_statement" | "goto_statement" | "declare_directive" | "text_interpolation" => {}
            "compound_statement"
            | "colon_block"
            | "case_statement"
            | "default_statement"
            | "declare_statement"
            | "function_static_declaration"
            | "ERROR" => return self.block(node),
            _ if self.declaration(Item::bare(node)) => {}
            _ if self.is_read_as_expression(node) => {}
            _ => node.children().for_each(|part| _ = self.expr(part)),
        }
        true
    }

    /// A `case`'s value and what an error holds stand among statements. In the latter, a bare name may be anything.
    fn is_read_as_expression(&mut self, node: Node<'_>) -> bool {
        node.kind() == "name" && node.role().is_empty() || self.known_expr(node, ExprId::ABSENT).is_some()
    }

    /// Those that cannot be reached are read too.
    fn statements<'t>(&mut self, all: impl Iterator<Item = Node<'t>>) -> bool {
        let mut goes_on = true;
        all.for_each(|statement| goes_on &= self.statement(statement));
        goes_on
    }

    fn for_each(&mut self, node: Node<'_>) {
        let mut parts = node.children();
        let iterable = self.optional(parts.next());
        let item = self.facts.expr(Expr::Item(iterable));
        self.in_loop(|this| {
            match parts.next() {
                Some(pair) if pair.kind() == "pair" => {
                    for (target, value) in pair.children().zip([ExprId::ABSENT, item]) {
                        this.assign(target, value);
                    }
                }
                target => target.into_iter().for_each(|target| this.assign(target, item)),
            }
            this.statements(parts)
        });
    }

    fn repetition(&mut self, node: Node<'_>) {
        self.optional(node.field("initialize"));
        let condition = node.field("condition");
        let is_tested_last = node.kind() == "do_statement";
        self.optional(condition.filter(|_| !is_tested_last));
        self.in_loop(|this| {
            this.assume(condition.filter(|_| !is_tested_last), true);
            let goes_on = this.statements(node.fields("body"));
            this.optional(node.field("update"));
            goes_on
        });
        self.optional(condition.filter(|_| is_tested_last));
        self.assume(condition, false);
    }

    fn switch(&mut self, node: Node<'_>) {
        self.optional(node.field("condition"));
        self.in_loop(|this| {
            let mut falls_through = false;
            for case in children_of(node.field("body")) {
                let mark = this.flow.locals.mark();
                // `switch (true)` tests each value, unless the case before leads here too.
                this.assume(case.field("value").filter(|_| !falls_through), true);
                falls_through = this.statement(case);
                if falls_through {
                    this.leave_loop();
                }
                this.flow.locals.undo(mark);
            }
            false
        });
    }

    fn attempt(&mut self, node: Node<'_>) -> bool {
        let mut branches = Vec::new();
        for part in node.children().filter(|part| part.kind() != "finally_clause") {
            branches.extend(self.branch(|this| {
                if let Some(caught) = part.field("type") {
                    let caught = this.ty(caught);
                    part.field("name").into_iter().for_each(|variable| this.assign(variable, caught));
                }
                this.statement(part.field("body").unwrap_or(part))
            }));
        }
        let goes_on = self.merge(branches);
        self.optional(node.child("finally_clause").and_then(|clause| clause.field("body")));
        goes_on
    }
}

fn is_declaration(node: Node<'_>) -> bool {
    matches!(
        node.kind(),
        "class_declaration"
            | "interface_declaration"
            | "trait_declaration"
            | "enum_declaration"
            | "function_definition"
            | "const_declaration"
            | "method_declaration"
            | "property_declaration"
            | "enum_case"
    )
}

fn ends_program(expression: Node<'_>) -> bool {
    let function = expression.field("function").unwrap_or(expression);
    expression.kind() == "throw_expression" || function.kind() == "name" && is_among(function.text(), "die exit")
}
