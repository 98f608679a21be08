//! Calls of functions, methods and constructors.

use lodemap_model::Via;
use lodemap_model::facts::{Expr, ExprId, Namespace, Role};

use super::names::{is_name, last_segment};
use super::{CONSTRUCTOR, METHOD, Reader, is_among};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn function_call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let function = node.field("function")?;
        if !is_name(function) {
            let callee = self.expr(function);
            return Some(self.call(node, callee, function));
        }
        let name = last_segment(function.text());
        if is_among(name, "isset empty") {
            self.arguments(node.field("arguments"), ExprId::ABSENT);
            return Some(self.scalar());
        }
        let callee = self.relative(function.text(), Namespace::Value);
        let call = self.call(node, callee, function);
        if let Some(callback) = callback_position(name).and_then(|position| argument_at(node, position)) {
            self.function_in_string(callback);
        }
        if name == "assert" {
            self.assume(argument_at(node, 0), true);
        }
        Some(self.file_named(node).unwrap_or(call))
    }

    pub(super) fn method_call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let receiver = self.optional(node.field("object"));
        self.member_call(node, receiver)
    }

    pub(super) fn static_call(&mut self, node: Node<'_>) -> Option<ExprId> {
        let scope = node.field("scope")?;
        let class = if is_name(scope) { self.class_used(scope, Via::Type) } else { self.expr(scope) };
        self.member_call(node, class)
    }

    fn member_call(&mut self, node: Node<'_>, owner: ExprId) -> Option<ExprId> {
        let name = node.field("name")?;
        if name.kind() != "name" {
            self.expr(name);
            let computed = self.facts.call(ExprId::ABSENT, &[]);
            return Some(self.call(node, computed, name));
        }
        let method = self.facts.member(owner, name.name(), METHOD);
        let call = self.call(node, method, name);
        if name.text() == "assertInstanceOf" {
            self.asserted_instance(node);
        }
        Some(call)
    }

    fn asserted_instance(&mut self, call: Node<'_>) -> Option<()> {
        let class = argument_at(call, 0).filter(|class| class.text().ends_with("::class"))?.first()?;
        let class = self.class_named(Some(class).filter(|&class| is_name(class))?.text());
        self.assume_instance(argument_at(call, 1)?, class);
        Some(())
    }

    pub(super) fn creation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let written = node.first()?;
        if written.kind() == "anonymous_class" {
            self.arguments(written.child("arguments"), ExprId::ABSENT);
            let instance = self.anonymous_class(written);
            let constructor = self.facts.member(instance, CONSTRUCTOR, METHOD);
            self.facts.site(Role::Implicit(Via::Constructor), constructor, written);
            return Some(instance);
        }
        if !is_name(written) {
            let class = self.expr(written);
            self.arguments(node.child("arguments"), ExprId::ABSENT);
            let instance = self.facts.instance(class, &[]);
            return Some(self.facts.expr(Expr::Loose(instance)));
        }
        let class = self.class_named(written.text());
        Some(self.call(node, class, written))
    }

    /// With `(...)` for its arguments, a call only names its function.
    fn call(&mut self, node: Node<'_>, callee: ExprId, at: Node<'_>) -> ExprId {
        let list = node.child("arguments");
        if children_of(list).any(|argument| argument.kind() == "variadic_placeholder") {
            self.facts.site(Role::Use(Via::Value), callee, at);
            return callee;
        }
        let args = self.arguments(list, callee);
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, at);
        call
    }

    pub(super) fn arguments(&mut self, list: Option<Node<'_>>, callee: ExprId) -> Vec<ExprId> {
        let mut args = Vec::new();
        for argument in children_of(list) {
            let Some(written) = argument.children().last() else { continue };
            let is_closure = matches!(written.kind(), "anonymous_function" | "arrow_function");
            let expected = if is_closure { self.facts.expected(callee, &args) } else { ExprId::ABSENT };
            let value = self.expecting(written, expected);
            args.push(match argument.field("name") {
                Some(label) => self.facts.expr(Expr::Labelled { label: label.name(), value }),
                None => value,
            });
        }
        args
    }
}

fn argument_at(call: Node<'_>, position: usize) -> Option<Node<'_>> {
    children_of(call.field("arguments")).nth(position)?.children().last()
}

/// Which argument of a standard function is a callable.
fn callback_position(function: &str) -> Option<usize> {
    match function {
        "array_map"
        | "call_user_func"
        | "call_user_func_array"
        | "forward_static_call"
        | "ob_start"
        | "register_shutdown_function"
        | "set_error_handler"
        | "set_exception_handler"
        | "spl_autoload_register" => Some(0),
        "array_filter"
        | "array_reduce"
        | "array_walk"
        | "array_walk_recursive"
        | "iterator_apply"
        | "pcntl_signal"
        | "preg_replace_callback"
        | "uasort"
        | "uksort"
        | "usort" => Some(1),
        _ => None,
    }
}
