//! Calls, their arguments, and closures.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::functions::Returns;
use super::types::last_name;
use super::{INDEXER, METHOD, Reader, first_part, has_modifier, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// In a longer call, an argument is not told the type that is wanted for it, which would be quadratic.
const MAX_TOLD_ARGUMENTS: usize = 16;

impl Reader<'_, '_> {
    pub(super) fn invocation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let function = node.field("function")?;
        let arguments = node.field("arguments");
        let written = function.field("name").unwrap_or(function);
        let name = last_name(written);
        let callee = match function.kind() {
            "identifier" if name.text() == "nameof" => return self.name_of(arguments?),
            "identifier" | "generic_name" if self.locals.get(name.name()).is_none() => {
                self.facts.named(name.name(), Namespace::Value)
            }
            "member_access_expression" | "member_binding_expression" => {
                let owner = self.owner_of(function);
                self.facts.member(owner, name.name(), Access::Method { scope: self.facts.at.scope, arguments: 0 })
            }
            _ => {
                let held = self.expr(function);
                return Some(self.call(held, arguments, function));
            }
        };
        let types = self.type_arguments(written);
        let callee = self.facts.with_arguments(callee, &types);
        Some(self.call(callee, arguments, name))
    }

    pub(super) fn call(&mut self, callee: ExprId, arguments: Option<Node<'_>>, at: Node<'_>) -> ExprId {
        let args = self.arguments(callee, arguments);
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, at);
        call
    }

    /// `owner[…]`.
    pub(super) fn element(&mut self, owner: ExprId, arguments: Node<'_>) -> ExprId {
        if parts(arguments).any(|argument| argument.child("range_expression").is_some()) {
            self.arguments(ExprId::ABSENT, Some(arguments));
            return owner;
        }
        let indexer = self.facts.member(owner, INDEXER, METHOD);
        let args = self.arguments(indexer, Some(arguments));
        let call = self.facts.call(indexer, &args);
        self.facts.site(Role::Implicit(Via::Operator), call, arguments);
        call
    }

    /// A method that syntax calls by its name.
    pub(super) fn implicit_call(&mut self, owner: ExprId, method: &str, args: &[ExprId], at: Node<'_>) -> ExprId {
        let method =
            self.facts.member(owner, Name::of(method), Access::Method { scope: self.facts.at.scope, arguments: 0 });
        let call = self.facts.call(method, args);
        self.facts.site(Role::Implicit(Via::Operator), call, at);
        call
    }

    /// Those that take their type from the parameter are read last, when the others have chosen the overload.
    fn arguments(&mut self, callee: ExprId, list: Option<Node<'_>>) -> Vec<ExprId> {
        let written: Vec<_> = parts(list).filter(|argument| argument.kind() == "argument").collect();
        let mut args = Vec::new();
        for &argument in &written {
            let value = parts(argument).last();
            let read = value.and_then(|value| self.stand_in(value)).unwrap_or_else(|| self.optional(value));
            args.push(self.passed(argument, read));
        }
        for (index, &argument) in written.iter().enumerate() {
            let Some(value) = parts(argument).last().filter(|&value| takes_wanted_type(value)) else { continue };
            let wanted = if args.len() <= MAX_TOLD_ARGUMENTS {
                let call = self.facts.call(callee, &args);
                self.facts.expr(Expr::Argument { call, index: index as u32 })
            } else {
                ExprId::ABSENT
            };
            let read = self.expecting(value, wanted);
            if value.kind() != "declaration_expression" {
                args[index] = self.passed(argument, read);
            }
        }
        // An argument with a keyword that stands before one without is in its parameter's position.
        let by_position = written.iter().rposition(|argument| argument.field("name").is_none()).unwrap_or_default();
        for arg in &mut args[..by_position] {
            if let Expr::Labelled { value, .. } = self.facts.facts.expr(*arg) {
                *arg = value;
            }
        }
        args
    }

    /// What an argument tells before it is read. `None` if it need not wait.
    fn stand_in(&mut self, value: Node<'_>) -> Option<ExprId> {
        takes_wanted_type(value).then(|| match value.kind() {
            "lambda_expression" => {
                let params = vec![ExprId::ABSENT; closure_parameters(value).count()];
                self.facts.of_list(&params, |params| Expr::Callable { params, result: ExprId::ABSENT })
            }
            _ => ExprId::ABSENT,
        })
    }

    /// An argument's value with its keyword, and with `ref` or `out`.
    pub(super) fn passed(&mut self, argument: Node<'_>, mut value: ExprId) -> ExprId {
        if argument.child("ref").or(argument.child("out")).is_some() {
            value = self.facts.expr(Expr::Ref(value));
        }
        argument.field("name").map_or(value, |name| self.facts.expr(Expr::Labelled { label: name.name(), value }))
    }

    fn name_of(&mut self, arguments: Node<'_>) -> Option<ExprId> {
        let named = first_part(first_part(arguments)?)?;
        self.value_or_type(named);
        let text = self.text_type();
        Some(self.facts.text(text, last_name(named).text()))
    }

    pub(super) fn closure(&mut self, node: Node<'_>, expected: ExprId) -> ExprId {
        self.scoped(|this| {
            this.attributes_beside(node);
            this.facts.open_body();
            let params: Vec<_> = closure_parameters(node)
                .zip(0..)
                .map(|(param, index)| this.closure_parameter(param, expected, index))
                .collect();
            let is_async = has_modifier(node, "async");
            let wanted = this.facts.call(expected, &[]);
            let wanted = if is_async { this.awaited(wanted) } else { wanted };
            // Which overload takes the closure may depend on what it returns, so no claim is made of that.
            let wanted = this.facts.expr(Expr::Loose(wanted));
            let around = std::mem::replace(&mut this.returns, Returns::of(wanted));
            match node.field("body").or(node.child("block")) {
                Some(block) if block.kind() == "block" => _ = this.expr(block),
                value => this.give(value, node),
            }
            let given = std::mem::replace(&mut this.returns, around).given;
            let returned = this.facts.union(&given);
            let only_throws =
                given.is_empty() && node.descendants().take(8).any(|part| part.kind() == "throw_statement");
            let result = match (is_async, given.is_empty()) {
                (true, true) => this.facts.standard("Task", &[]),
                (true, false) => this.facts.standard("Task", &[returned]),
                (false, true) if !only_throws => this.facts.standard("_void", &[]),
                (false, _) => returned,
            };
            // `delegate { … }` takes any parameters.
            let ty = match node.field("parameters") {
                Some(_) => this.facts.of_list(&params, |params| Expr::Callable { params, result }),
                None => ExprId::ABSENT,
            };
            this.facts.close_closure(ty, returned, node)
        })
    }

    /// Returns its written type.
    fn closure_parameter(&mut self, param: Node<'_>, expected: ExprId, index: u32) -> ExprId {
        self.attributes_beside(param);
        let declared = self.written_type(param);
        let ty = match declared {
            ExprId::ABSENT => self.facts.expr(Expr::Parameter { callable: expected, index }),
            written => written,
        };
        let name = param.field("name").unwrap_or(param).name();
        let value = self.facts.parameter(name, ty, ExprId::ABSENT);
        self.locals.set(name, value);
        declared
    }

    pub(super) fn awaited(&mut self, value: ExprId) -> ExprId {
        self.facts.protocol(value, "_awaited")
    }

    pub(super) fn item_of(&mut self, items: ExprId) -> ExprId {
        let enumerator = self.facts.protocol(items, "GetEnumerator");
        self.facts.member(enumerator, Name::of("Current"), super::FIELD)
    }
}

fn closure_parameters(closure: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    let written = closure.fields("parameters").flat_map(|list| [list].into_iter().chain(parts(list)));
    written.filter(|part| matches!(part.kind(), "implicit_parameter" | "parameter"))
}

fn takes_wanted_type(value: Node<'_>) -> bool {
    match value.kind() {
        "lambda_expression" | "implicit_object_creation_expression" | "collection_expression" => true,
        "declaration_expression" => value.field("type").is_some_and(|written| written.text() == "var"),
        _ => false,
    }
}
