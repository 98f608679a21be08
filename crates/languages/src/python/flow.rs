//! Statements, and what each variable holds after branches part and meet.

use lodemap_model::facts::{Expr, ExprId, List};
use lodemap_model::{Name, Via};

use super::definitions::is_overload_of;
use super::{Reader, last_name};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// Whether control reaches the end of a statement.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Flow {
    Continues,
    Leaves,
}

/// The variables that a branch set, sorted by name; `None` if control does not come out of it.
type Branch = Option<Vec<(Name, ExprId)>>;

impl<'t> Reader<'_, '_, 't> {
    pub(super) fn block(&mut self, block: Node<'t>) -> Flow {
        let mut flow = Flow::Continues;
        let mut overload = None;
        let mut statements = block.children().peekable();
        while let Some(statement) = statements.next() {
            if !matches!(statement.kind(), "decorated_definition" | "function_definition" | "class_definition") {
                if self.statement(statement) == Flow::Leaves {
                    flow = Flow::Leaves;
                }
            } else if statements.peek().is_some_and(|&next| is_overload_of(statement, next)) {
                overload.get_or_insert(statement);
            } else {
                self.definition(statement, overload.take());
            }
        }
        flow
    }

    fn statement(&mut self, node: Node<'t>) -> Flow {
        match node.kind() {
            "expression_statement" => node.children().for_each(|part| self.expression_statement(part)),
            "if_statement" => return self.if_statement(node),
            "for_statement" | "while_statement" => self.loop_statement(node),
            "try_statement" => return self.try_statement(node),
            "with_statement" => return self.with_statement(node),
            "match_statement" => self.match_statement(node),
            "import_statement" => self.import(node),
            "import_from_statement" => self.import_from(node),
            "type_alias_statement" => self.type_alias(node),
            "global_statement" => self.frame.globals.extend(node.children().map(Node::name)),
            "future_import_statement" | "nonlocal_statement" => {}
            "assert_statement" => {
                self.operands(node);
                if let Some(condition) = node.first() {
                    self.assume(condition, true);
                }
            }
            "return_statement" => {
                let value = node.first().map(|value| self.expr(value));
                self.frame.returned.extend(value);
                return Flow::Leaves;
            }
            "raise_statement" => {
                self.operands(node);
                return Flow::Leaves;
            }
            "ERROR" | "block" => _ = self.block(node),
            _ => _ = self.expr(node),
        }
        Flow::Continues
    }

    fn if_statement(&mut self, node: Node<'t>) -> Flow {
        self.optional(node.field("condition"));
        let start = self.frame.locals.mark();
        let mut branches = Vec::new();
        let mut flow = Flow::Continues;
        for clause in std::iter::once(node).chain(node.fields("alternative")) {
            let Some(condition) = clause.field("condition") else {
                flow = self.optional_block(clause.field("body"));
                continue;
            };
            if clause.kind() == "elif_clause" {
                self.expr(condition);
            }
            self.has_main_guard |= condition.text().contains("__main__");
            branches.push(self.branch(|this| {
                this.assume(condition, true);
                this.optional_block(clause.field("consequence"))
            }));
            self.assume(condition, false);
        }
        branches.push((flow == Flow::Continues).then(|| self.frame.locals.since(start)));
        self.frame.locals.undo(start);
        self.join(&branches)
    }

    fn loop_statement(&mut self, node: Node<'t>) {
        self.optional(node.field("condition"));
        let item = node.field("right").map(|iterable| self.iterate(iterable));
        let body = self.branch(|this| {
            if let (Some(target), Some(item)) = (node.field("left"), item) {
                this.assign(target, item);
            }
            if let Some(condition) = node.field("condition") {
                this.assume(condition, true);
            }
            this.optional_block(node.field("body"));
            Flow::Continues
        });
        self.join(&[body, Some(Vec::new())]);
        let otherwise =
            self.branch(|this| this.optional_block(node.field("alternative").and_then(|clause| clause.field("body"))));
        self.join(&[otherwise, Some(Vec::new())]);
    }

    fn try_statement(&mut self, node: Node<'t>) -> Flow {
        let start = self.frame.locals.mark();
        let mut flow = self.optional_block(node.field("body"));
        let mut branches = Vec::new();
        for handler in node.children().filter(|clause| clause.kind() == "except_clause") {
            branches.push(self.branch(|this| this.except_clause(handler)));
        }
        if self.optional_block(node.child("else_clause").and_then(|clause| clause.field("body"))) == Flow::Leaves {
            flow = Flow::Leaves;
        }
        // A handler and the `finally` clause may see what the body set, even if the body leaves.
        branches.insert(0, Some(self.frame.locals.since(start)));
        let leaves = flow == Flow::Leaves && branches[1..].iter().all(Option::is_none);
        self.join(&branches);
        self.optional_block(node.child("finally_clause").and_then(Node::first));
        if leaves { Flow::Leaves } else { Flow::Continues }
    }

    fn except_clause(&mut self, clause: Node<'t>) -> Flow {
        for caught in clause.fields("value") {
            let (classes, target) = split_alias(caught);
            let path = self.expr(classes);
            if let Some(target) = target {
                let error = self.facts.expr(Expr::Instance { path, args: List::default() });
                self.assign(target, error);
            }
        }
        self.optional_block(clause.child("block"))
    }

    fn with_statement(&mut self, node: Node<'t>) -> Flow {
        for item in children_of(node.child("with_clause")).filter_map(|item| item.field("value")) {
            let (manager, target) = split_alias(item);
            let value = self.expr(manager);
            let is_async = node.child("async").is_some();
            let [enter, exit] = if is_async { ["__aenter__", "__aexit__"] } else { ["__enter__", "__exit__"] };
            self.operator(value, exit, &[], manager);
            let entered = self.operator(value, enter, &[], manager);
            let entered = if is_async { self.awaited(entered) } else { entered };
            if let Some(target) = target {
                self.assign(target, entered);
            }
        }
        // The manager may swallow an exception, so control can always come out.
        self.optional_block(node.field("body"));
        Flow::Continues
    }

    fn match_statement(&mut self, node: Node<'t>) {
        node.fields("subject").for_each(|subject| _ = self.expr(subject));
        let mut branches = vec![Some(Vec::new())];
        for case in children_of(node.field("body")) {
            branches.push(self.branch(|this| {
                for pattern in case.children().filter(|part| part.kind() == "case_pattern") {
                    if let (Some(class), Some(subject)) = (this.case_pattern(pattern), node.field("subject")) {
                        this.narrow(subject, class, true);
                    }
                }
                this.optional(case.field("guard"));
                this.optional_block(case.field("consequence"))
            }));
        }
        self.join(&branches);
    }

    /// Binds a pattern's captures, and returns the class that it tests for.
    fn case_pattern(&mut self, node: Node<'_>) -> Option<ExprId> {
        match node.kind() {
            "class_pattern" => {
                node.children().skip(1).for_each(|part| _ = self.case_pattern(part));
                return Some(self.used(node.first()?, Via::Type));
            }
            "case_pattern" => return self.case_pattern(node.first()?),
            "dotted_name" if node.children().count() > 1 => _ = self.used(node, Via::Value),
            "dotted_name" | "splat_pattern" => self.assign(node.first()?, ExprId::ABSENT),
            "as_pattern" => {
                let class = self.case_pattern(node.first()?);
                let value = class.map(|path| self.facts.expr(Expr::Instance { path, args: List::default() }));
                self.assign(node.children().last()?, value.unwrap_or_default());
                return class;
            }
            _ => node.children().for_each(|part| _ = self.case_pattern(part)),
        }
        None
    }

    /// Narrows the variables that `condition` tests, for code that runs only where it is `holds`.
    pub(super) fn assume(&mut self, condition: Node<'_>, holds: bool) {
        match condition.kind() {
            "not_operator" => condition.children().for_each(|inner| self.assume(inner, !holds)),
            "parenthesized_expression" => condition.children().for_each(|inner| self.assume(inner, holds)),
            "boolean_operator" if condition.child("and").is_some() == holds => {
                condition.children().for_each(|inner| self.assume(inner, holds));
            }
            "call" if last_name(condition) == "isinstance" => {
                let mut arguments = children_of(condition.field("arguments"));
                if let (Some(subject), Some(class)) = (arguments.next(), arguments.next()) {
                    let class = self.reference(class);
                    self.narrow(subject, class, holds);
                }
            }
            // `type(value) is Class` says nothing where it fails, since the value may be of a subclass.
            "comparison_operator" if holds && condition.child("is").is_some() => {
                let mut sides = condition.children();
                let call = sides.next().filter(|call| call.field("function").is_some_and(|name| name.text() == "type"));
                if let (Some(subject), Some(class)) =
                    (call.and_then(|call| call.field("arguments")?.first()), sides.next())
                {
                    let class = self.reference(class);
                    self.narrow(subject, class, holds);
                }
            }
            _ => {}
        }
    }

    fn narrow(&mut self, subject: Node<'_>, class: ExprId, holds: bool) {
        if let Some(variable) = self.variable_key(subject) {
            let value = self.reference(subject);
            let narrowed = self.facts.expr(Expr::Narrowed { value, class, holds });
            self.frame.locals.set(variable, narrowed);
        }
    }

    fn optional_block(&mut self, block: Option<Node<'t>>) -> Flow {
        block.map_or(Flow::Continues, |block| self.block(block))
    }

    fn branch(&mut self, read: impl FnOnce(&mut Self) -> Flow) -> Branch {
        let start = self.frame.locals.mark();
        let branch = (read(self) == Flow::Continues).then(|| self.frame.locals.since(start));
        self.frame.locals.undo(start);
        branch
    }

    /// Gives each variable the values that it has at the end of any branch.
    fn join(&mut self, branches: &[Branch]) -> Flow {
        let live = branches.iter().flatten().count();
        let mut changes: Vec<_> = branches.iter().flatten().flatten().copied().collect();
        changes.sort_by_key(|&(name, _)| name);
        for run in changes.chunk_by(|a, b| a.0 == b.0) {
            let name = run[0].0;
            let mut values: Vec<_> =
                run.iter().map(|&(_, value)| if live > 1 { self.unnarrowed(value) } else { value }).collect();
            if run.len() < live {
                values.extend(self.frame.locals.get(name));
            }
            let value = self.facts.union(&values);
            self.frame.locals.set(name, value);
        }
        if live == 0 { Flow::Leaves } else { Flow::Continues }
    }

    fn unnarrowed(&self, mut value: ExprId) -> ExprId {
        while let Expr::Narrowed { value: inner, .. } = self.facts.facts.expr(value) {
            value = inner;
        }
        value
    }
}

/// The two sides of `value as target`.
fn split_alias(node: Node<'_>) -> (Node<'_>, Option<Node<'_>>) {
    match (node.kind(), node.first()) {
        ("as_pattern", Some(value)) => (value, node.field("alias").map(|alias| alias.first().unwrap_or(alias))),
        _ => (node, None),
    }
}
