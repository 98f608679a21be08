//! Blocks, branches, loops and jumps, most of which have a value.

use lodemap_model::facts::{Expr, ExprId};

use super::types::written_type;
use super::{Reader, after};
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_> {
    /// Returns the value of the last.
    pub(super) fn statements(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let mut last = None;
        let mut statements = node.children().peekable();
        // The grammar ends a `for` with its line, so a body on the next one is its neighbour.
        let mut before_loops = None;
        while let Some(statement) = statements.next() {
            if statement.kind() == "for_statement" && statement.child("control_structure_body").is_none() {
                before_loops.get_or_insert(self.locals.mark());
                self.loop_header(statement);
                continue;
            }
            last = if statement.kind().ends_with("_declaration") || statement.kind() == "type_alias" {
                self.declaration(Item::bare(statement), &[]);
                None
            } else {
                let expected = if statements.peek().is_none() { expected } else { ExprId::ABSENT };
                Some(self.expecting(statement, expected))
            };
            if let Some(mark) = before_loops.take() {
                self.locals.undo(mark);
                last = None;
            }
        }
        last.unwrap_or_else(|| self.facts.standard("Unit", &[]))
    }

    /// A body in which the condition holds, or does not.
    fn branch(&mut self, body: Option<Node<'_>>, condition: Option<Node<'_>>, holds: bool, expected: ExprId) -> ExprId {
        self.in_block(|this| {
            condition.into_iter().for_each(|condition| this.assume(condition, holds));
            this.expecting(body.and_then(|body| body.children().last()), expected)
        })
    }

    pub(super) fn if_expression(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let condition = node.field("condition");
        self.optional(condition);
        let mut values = Vec::new();
        for (body, holds) in [("consequence", true), ("alternative", false)].map(|(it, holds)| (node.field(it), holds))
        {
            values.extend(body.map(|body| self.branch(Some(body), condition, holds, expected)));
        }
        for (role, holds) in [("consequence", false), ("alternative", true)] {
            if let Some((_, condition)) = node.field(role).filter(|&body| jumps(body)).zip(condition) {
                self.assume(condition, holds);
            }
        }
        self.one_of(&values)
    }

    pub(super) fn when(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        self.scoped(|this| {
            let mut subject = None;
            if let Some(written) = node.child("when_subject") {
                let value = this.optional(written.children().last());
                let variable = written.child("variable_declaration");
                this.declare_variables(variable, value);
                subject = variable.and_then(Node::first).or(written.children().last());
            }
            let entries = node.children().filter(|part| part.kind() == "when_entry");
            let values: Vec<_> = entries.map(|entry| this.when_entry(entry, subject, expected)).collect();
            this.one_of(&values)
        })
    }

    fn when_entry(&mut self, entry: Node<'_>, subject: Option<Node<'_>>, expected: ExprId) -> ExprId {
        let conditions: Vec<_> =
            entry.children().filter(|it| it.kind() == "when_condition").filter_map(Node::first).collect();
        conditions.iter().for_each(|&condition| _ = self.expr(condition));
        let only = if let [only] = conditions[..] { Some(only) } else { None };
        let value = self.scoped(|this| {
            only.into_iter().for_each(|condition| this.assume_case(subject, condition, true));
            let guard = entry.child("guard_condition").and_then(Node::first);
            this.optional(guard);
            this.branch(entry.child("control_structure_body"), guard, true, expected)
        });
        only.into_iter().for_each(|condition| self.assume_case(subject, condition, false));
        value
    }

    fn assume_case(&mut self, subject: Option<Node<'_>>, condition: Node<'_>, holds: bool) {
        let is_shown = condition.kind() == "type_test" && holds != condition.child("!").is_some();
        match (subject, written_type(condition)) {
            (Some(subject), Some(written)) if is_shown => self.cast(subject, written),
            (None, _) => self.assume(condition, holds),
            _ => {}
        }
    }

    pub(super) fn try_expression(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        let mut values = vec![self.in_block(|this| this.expecting(node.child("statements"), expected))];
        for handler in node.children().filter(|part| part.kind().ends_with("_block")) {
            let value = self.in_block(|this| {
                this.declare_variables(Some(handler).filter(|it| it.kind() == "catch_block"), ExprId::ABSENT);
                this.expecting(handler.child("statements"), expected)
            });
            values.extend((handler.kind() == "catch_block").then_some(value));
        }
        self.one_of(&values)
    }

    pub(super) fn for_loop(&mut self, node: Node<'_>) {
        self.in_block(|this| {
            this.loop_header(node);
            this.branch(node.child("control_structure_body"), None, true, ExprId::ABSENT);
        });
    }

    fn loop_header(&mut self, node: Node<'_>) {
        let items = self.optional(after(node, "in"));
        let iterator = self.operator(items, "iterator", &[], node);
        let item = self.facts.protocol(iterator, "next");
        self.declare_variables(node.child("variable_declaration").or(node.child("multi_variable_declaration")), item);
    }

    pub(super) fn while_loop(&mut self, node: Node<'_>) {
        let body = node.child("control_structure_body");
        let condition = node.children().find(|part| part.kind() != "control_structure_body");
        self.in_block(|this| {
            // The condition after `do` sees the body's variables.
            if node.kind() == "do_while_statement" {
                this.optional(body.and_then(|body| body.children().last()));
                this.optional(condition);
            } else {
                this.optional(condition);
                this.branch(body, condition, true, ExprId::ABSENT);
            }
        });
    }

    pub(super) fn jump(&mut self, node: Node<'_>) -> ExprId {
        let value = self.optional(node.children().find(|part| part.kind() != "label"));
        if node.child("return").is_some() {
            self.returned.push(value);
        }
        self.facts.expr(Expr::Nothing)
    }

    /// The value of one of some branches.
    pub(super) fn one_of(&mut self, values: &[ExprId]) -> ExprId {
        match values {
            [only] => *only,
            _ => self.facts.of_list(values, Expr::Common),
        }
    }
}

/// Whether a body ends by leaving the code around it.
fn jumps(body: Node<'_>) -> bool {
    let last = body.child("statements").unwrap_or(body).children().last();
    let never_returns =
        |call: Node<'_>| call.first().is_some_and(|name| matches!(name.text(), "error" | "fail" | "TODO"));
    last.is_some_and(|last| last.kind() == "jump_expression" || last.kind() == "call_expression" && never_returns(last))
}
