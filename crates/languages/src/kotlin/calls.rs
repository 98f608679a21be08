//! Calls, their arguments, and closures.

use lodemap_model::facts::{Access, Binding, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use super::types::written_type;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// In a longer call, a closure is not told the type that is wanted for it, which would be quadratic.
const MAX_TOLD_ARGUMENTS: usize = 16;

/// One argument as it is written.
struct Argument<'t> {
    label: Option<Name>,
    value: Node<'t>,
}

impl Reader<'_> {
    pub(super) fn call_expression(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (mut function, mut suffix) = (node.first()?, node.child("call_suffix")?);
        let trailing = trailing_closure(suffix);
        match function.kind() {
            // The grammar takes the body of an object on one line for a closure.
            "object_literal" => {
                return Some(self.object_literal(function, trailing.and_then(|it| it.child("statements"))));
            }
            // It may give the closure after the brackets as a second call.
            "call_expression" if suffix.child("value_arguments").is_none() => {
                if let Some(first) = function.child("call_suffix").filter(|&first| trailing_closure(first).is_none()) {
                    (function, suffix) = (function.first()?, first);
                }
            }
            _ => {}
        }
        let passed = children_of(suffix.child("value_arguments")).count() + usize::from(trailing.is_some());
        let (callee, name) = self.callee(function, passed)?;
        let types = self.type_arguments(suffix.child("type_arguments"));
        let callee = self.facts.with_arguments(callee, &types);
        let args = self.arguments(callee, suffix, trailing.map(|closure| (closure, name.name())));
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, name);
        self.assume_after(name, suffix);
        Some(call)
    }

    /// What is called, and the node that names it.
    fn callee<'t>(&mut self, function: Node<'t>, passed: usize) -> Option<(ExprId, Node<'t>)> {
        let suffix = function.child("navigation_suffix").filter(|suffix| suffix.child("::").is_none());
        let Some(name) = suffix.unwrap_or(function).child("simple_identifier").filter(|_| suffix.is_some()) else {
            let callee = match function.kind() {
                "simple_identifier" if self.holds_function_of_fewer(function, passed) => {
                    self.facts.named(function.name(), Namespace::Value)
                }
                "simple_identifier" => self.called_name(function),
                _ => self.expr(function),
            };
            return Some((callee, function));
        };
        let owner = self.owner(function.first()?, suffix?);
        let method = self.method(owner, name.name());
        // A variable that holds a function with a receiver is called as an extension is.
        let held =
            self.locals.get(name.name()).filter(|&held| matches!(self.facts.facts.expr(held), Expr::Callable { .. }));
        Some((held.map_or(method, |held| self.facts.of_list(&[method, held], Expr::First)), name))
    }

    fn holds_function_of_fewer(&self, variable: Node<'_>, arguments: usize) -> bool {
        let held = self.locals.get(variable.name()).map(|held| self.facts.facts.expr(held));
        matches!(held, Some(Expr::Callable { params, .. }) if (params.len as usize) < arguments)
    }

    /// Whether a variable hides the functions of its name depends on its type, so it gets a scope of its own.
    pub(super) fn called_name(&mut self, name: Node<'_>) -> ExprId {
        if let Some(class) = self.types.get(name.name()) {
            return class;
        }
        self.scoped(|this| {
            if let Some(local) = this.locals.get(name.name()) {
                if matches!(this.facts.facts.expr(local), Expr::Callable { .. }) {
                    return local;
                }
                this.facts.enter_block();
                this.facts.bind(this.facts.at.scope, Namespace::Value, name.name(), local, false);
            }
            this.facts.named(name.name(), Namespace::Value)
        })
    }

    pub(super) fn method(&mut self, owner: ExprId, name: Name) -> ExprId {
        self.facts.member(owner, name, Access::Method { scope: self.facts.at.scope, arguments: 0 })
    }

    /// A call whose arguments are a child of `holder`.
    pub(super) fn call(&mut self, callee: ExprId, holder: Node<'_>, at: Node<'_>) {
        let args = self.arguments(callee, holder, None);
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, at);
    }

    /// `a name b`.
    pub(super) fn infix(&mut self, node: Node<'_>) -> Option<ExprId> {
        let &[left, name, right] = &node.children().collect::<Vec<_>>()[..] else { return None };
        let owner = self.expr(left);
        let callee = self.method(owner, name.name());
        let args = self.passed(callee, &[Argument { label: None, value: right }], name.name());
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, name);
        Some(call)
    }

    /// A method that syntax calls by its name.
    pub(super) fn operator(&mut self, owner: ExprId, method: &str, args: &[ExprId], at: Node<'_>) -> ExprId {
        let method = self.method(owner, Name::of(method));
        let call = self.facts.call(method, args);
        if owner != ExprId::ABSENT {
            self.facts.site(Role::Implicit(Via::Operator), call, at);
        }
        call
    }

    /// `trailing` is the closure after the brackets, with the name of what is called.
    pub(super) fn arguments(
        &mut self,
        callee: ExprId,
        holder: Node<'_>,
        trailing: Option<(Node<'_>, Name)>,
    ) -> Vec<ExprId> {
        let listed: Vec<_> = children_of(holder.child("value_arguments")).collect();
        // An argument with a keyword that stands before one without is in its parameter's position.
        let by_position = listed.iter().rposition(|argument| argument.child("=").is_none()).unwrap_or_default();
        let mut written = Vec::new();
        for (index, argument) in listed.into_iter().enumerate() {
            let label = argument.child("=").filter(|_| index >= by_position).and(argument.child("simple_identifier"));
            written.extend(argument.children().last().map(|value| Argument { label: label.map(Node::name), value }));
        }
        written.extend(trailing.map(|(value, _)| Argument { label: Some(Binding::TRAILING), value }));
        self.passed(callee, &written, trailing.map_or(Binding::TRAILING, |(_, name)| name))
    }

    /// Closures are read last, when the other arguments have chosen the overload.
    fn passed(&mut self, callee: ExprId, written: &[Argument<'_>], called: Name) -> Vec<ExprId> {
        let is_closure = |argument: &Argument<'_>| argument.value.kind() == "lambda_literal";
        let mut args = Vec::new();
        for argument in written {
            let value = match is_closure(argument) {
                true => self.closure_type(argument.value, ExprId::ABSENT),
                false => self.expr(argument.value),
            };
            args.push(self.labelled(argument.label, value));
        }
        for (index, argument) in written.iter().enumerate().filter(|(_, argument)| is_closure(argument)) {
            let wanted = if args.len() <= MAX_TOLD_ARGUMENTS {
                let call = self.facts.call(callee, &args);
                self.facts.expr(Expr::Argument { call, index: index as u32 })
            } else {
                ExprId::ABSENT
            };
            let closure = self.closure(argument.value, wanted, called);
            args[index] = self.labelled(argument.label, closure);
        }
        args
    }

    fn labelled(&mut self, label: Option<Name>, value: ExprId) -> ExprId {
        label.map_or(value, |label| self.facts.expr(Expr::Labelled { label, value }))
    }

    /// `label` is what `this@` calls its receiver.
    pub(super) fn closure(&mut self, node: Node<'_>, expected: ExprId, label: Name) -> ExprId {
        self.in_block(|this| {
            this.facts.open_body();
            if expected != ExprId::ABSENT {
                let receiver = this.facts.expr(Expr::Receiver(expected));
                let receiver = this.facts.parameter(Binding::RECEIVER, receiver, ExprId::ABSENT);
                this.enter_receiver(label, receiver);
            }
            match node.child("lambda_parameters") {
                Some(list) => {
                    for (param, index) in list.children().zip(0..) {
                        let passed = this.facts.expr(Expr::Parameter { callable: expected, index });
                        this.declare_variables(Some(param), passed);
                    }
                }
                None if node.child("->").is_none() => this.implied_parameter(expected),
                None => {}
            }
            let wanted = this.facts.call(expected, &[]);
            let result = match node.child("statements") {
                Some(statements) => this.expecting(statements, wanted),
                None => this.facts.standard("Unit", &[]),
            };
            let ty = this.closure_type(node, result);
            this.facts.close_closure(ty, result, node)
        })
    }

    /// A closure that takes nothing leaves `it` to the one around it.
    fn implied_parameter(&mut self, expected: ExprId) {
        let name = Name::of("it");
        let own = self.facts.expr(Expr::Parameter { callable: expected, index: 0 });
        let value = self.locals.get(name).map_or(own, |outer| self.facts.of_list(&[own, outer], Expr::First));
        self.introduce(name, value);
    }

    fn closure_type(&mut self, node: Node<'_>, result: ExprId) -> ExprId {
        let params = match node.child("lambda_parameters") {
            None if node.child("->").is_none() => vec![self.labelled(Some(Binding::IMPLIED), ExprId::ABSENT)],
            list => vec![ExprId::ABSENT; children_of(list).count()],
        };
        self.facts.of_list(&params, |params| Expr::Callable { params, result })
    }

    /// `fun(x: Int): Int { … }`.
    pub(super) fn anonymous_function(&mut self, node: Node<'_>) -> ExprId {
        self.in_block(|this| {
            this.facts.open_body();
            let params = this.parameters(node.child("function_value_parameters"));
            this.enter_parameters(&params);
            let declared = written_type(node).map(|written| this.ty(written));
            let returned = this.body(node.child("function_body"), declared.unwrap_or_default());
            let params: Vec<_> = params.iter().map(|param| param.labelled()).collect();
            let ty = this.facts.callable(&params, declared.unwrap_or(returned));
            this.facts.close_closure(ty, returned, node)
        })
    }
}

fn trailing_closure(suffix: Node<'_>) -> Option<Node<'_>> {
    suffix.child("annotated_lambda")?.child("lambda_literal")
}
