//! Calls of methods and constructors, lambdas and method references.

use lodemap_model::Via;
use lodemap_model::facts::{Demand, Expr, ExprId, Modifiers, Namespace, Role};

use super::{CONSTRUCTOR, METHOD, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_> {
    pub(super) fn invocation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let name = node.field("name")?;
        if matches!(name.text(), "this" | "super") {
            return self.delegation(node);
        }
        let mut callee = match node.field("object") {
            // `Interface.super.method()`.
            Some(object) if object.kind() != "super" && node.child("super").is_some() => {
                let interface = self.ty(object);
                self.facts.member(interface, name.name(), METHOD)
            }
            Some(object) => {
                let receiver = self.expr(object);
                self.facts.member(receiver, name.name(), METHOD)
            }
            None => self.facts.named(name.name(), Namespace::Value),
        };
        let types: Vec<_> = children_of(node.field("type_arguments")).map(|argument| self.ty(argument)).collect();
        if !types.is_empty() {
            callee = self.facts.of_list(&types, |args| Expr::Applied { path: callee, args });
        }
        Some(self.call(node, callee, name))
    }

    pub(super) fn creation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let written = node.field("type")?;
        self.optional(node.first().filter(|outer| outer.role().is_empty()));
        let is_anonymous = node.child("class_body").is_some();
        let (class, types) = self.applied(written, is_anonymous.then_some(Via::Constructor));
        let built = self.facts.instance(class, &types);
        if is_anonymous {
            let constructor = self.facts.member(built, CONSTRUCTOR, METHOD);
            self.facts.site(Role::Implicit(Via::Constructor), constructor, written);
            let args = self.arguments(node, class);
            self.claim_built(built, &args, written);
            return Some(self.anonymous_class(built, node));
        }
        let call = self.call(node, class, written);
        let is_diamond = types.is_empty() && written.kind() == "generic_type";
        Some(if is_diamond {
            self.facts.expr(Expr::Assigned { declared: built, value: call })
        } else {
            self.facts.typed(built, call)
        })
    }

    /// `this(…)` or `super(…)`.
    pub(super) fn delegation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let class = *self.classes.last()?;
        let keyword = node.field("constructor").or(node.field("name"))?;
        self.optional(node.field("object"));
        let target = match keyword.text() {
            "this" => self.facts.instance_of(class.def),
            _ if class.superclass == ExprId::ABSENT => return None,
            _ => class.superclass,
        };
        let target = self.facts.expr(Expr::TypeOf(target));
        Some(self.call(node, target, keyword))
    }

    /// A constructor that calls no other starts with `super()`, and so does that of a class which has none.
    pub(super) fn claim_implicit_super(&mut self, class: Node<'_>, superclass: ExprId) {
        let mut constructors =
            children_of(class.field("body")).filter(|member| member.kind() == "constructor_declaration").peekable();
        if constructors.peek().is_none() && self.lombok == Modifiers::NONE {
            self.claim_built(superclass, &[], class.field("name").unwrap_or(class));
        }
        for constructor in constructors {
            if constructor.field("body").is_some_and(|body| !body.children().any(is_delegation)) {
                self.claim_built(superclass, &[], constructor.field("name").unwrap_or(constructor));
            }
        }
    }

    pub(super) fn claim_built(&mut self, instance: ExprId, args: &[ExprId], at: Node<'_>) {
        let class = self.facts.expr(Expr::TypeOf(instance));
        let call = self.facts.call(class, args);
        self.facts.claim(Demand::Builds(call), at);
    }

    fn call(&mut self, node: Node<'_>, callee: ExprId, at: Node<'_>) -> ExprId {
        let args = self.arguments(node, callee);
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, at);
        call
    }

    pub(super) fn arguments(&mut self, node: Node<'_>, callee: ExprId) -> Vec<ExprId> {
        let mut args = Vec::new();
        for argument in children_of(node.field("arguments")) {
            let expected = if matches!(argument.kind(), "lambda_expression" | "method_reference") {
                self.facts.expected(callee, &args)
            } else {
                ExprId::ABSENT
            };
            args.push(self.expecting(Some(argument), expected));
        }
        args
    }

    pub(super) fn lambda(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        self.scoped(|this| {
            let params = match node.field("parameters") {
                Some(list) if list.kind() == "formal_parameters" => this.parameters(Some(list)),
                names => {
                    let names = names.into_iter().chain(children_of(names)).filter(|name| name.kind() == "identifier");
                    let passed = |(name, index): (Node<'_>, u32)| {
                        let passed = this.facts.expr(Expr::Parameter { callable: expected, index });
                        this.locals.set(name.name(), passed);
                        (name.name(), ExprId::ABSENT)
                    };
                    names.zip(0..).map(passed).collect()
                }
            };
            let around = (std::mem::take(&mut this.result), std::mem::take(&mut this.given));
            let value = this.optional(node.field("body"));
            let is_block = node.field("body").is_some_and(|body| body.kind() == "block");
            let result = if is_block { this.facts.union(&this.given) } else { value };
            (this.result, this.given) = around;
            this.facts.callable(&params, result)
        })
    }

    pub(super) fn method_reference(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let written = node.first()?;
        let name = node.tokens().last()?;
        let owner = if written.kind().contains("type") {
            let instance = self.ty(written);
            self.facts.expr(Expr::TypeOf(instance))
        } else {
            self.expr(written)
        };
        let is_constructor = name.kind() == "new";
        let method = self.facts.member(owner, if is_constructor { CONSTRUCTOR } else { name.name() }, METHOD);
        self.facts.site(
            if is_constructor { Role::Implicit(Via::Constructor) } else { Role::Use(Via::Value) },
            method,
            name,
        );
        if !is_constructor {
            self.facts.claim_fit(expected, method, name);
            return Some(method);
        }
        let result = self.facts.instance(owner, &[]);
        let any = self.facts.callable(&[], result);
        Some(self.facts.inferred(any))
    }
}

/// After other statements, the grammar takes `super(…)` and `this(…)` for calls of methods.
fn is_delegation(statement: Node<'_>) -> bool {
    let name = statement.first().and_then(|call| call.field("name"));
    statement.kind() == "explicit_constructor_invocation"
        || name.is_some_and(|name| matches!(name.text(), "this" | "super"))
}
