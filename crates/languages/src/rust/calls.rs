//! Calls, struct literals, and the operators that call a trait's method.

use super::Reader;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};
use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

fn wants_expected_type(argument: Node<'_>) -> bool {
    match argument.kind() {
        "closure_expression" => true,
        "reference_expression" => argument.field("value").is_some_and(|value| value.kind() == "closure_expression"),
        _ => argument.text() == "Default::default()",
    }
}

impl Reader<'_, '_> {
    pub(super) fn call(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let function = node.field("function")?;
        let plain = if function.kind() == "generic_function" { function.field("function")? } else { function };
        let arguments = children_of(node.field("arguments")).filter(|argument| argument.kind() != "attribute_item");
        let (callee, name) = match function.kind() {
            _ if plain.kind() == "field_expression" => {
                let receiver = self.expr(plain.field("value")?);
                let name = plain.field("field")?;
                let count = arguments.clone().count();
                let method = self.method(receiver, name.name(), count);
                let args = self.types(function.field("type_arguments"));
                (
                    if args.is_empty() {
                        method
                    } else {
                        self.facts.of_list(&args, |args| Expr::Applied { path: method, args })
                    },
                    name,
                )
            }
            "scoped_identifier" if function.text() == "Default::default" && expected != ExprId::ABSENT => {
                let wanted = self.facts.inferred(expected);
                let wanted = self.facts.expr(Expr::TypeOf(wanted));
                (self.segment(Some(wanted), function.field("name")?, Namespace::Value), function)
            }
            "identifier" | "scoped_identifier" | "generic_function" => self.path(function, Namespace::Value),
            _ => (self.expr(function), node.field("arguments")?),
        };
        let mut args = Vec::new();
        for argument in arguments {
            let expected =
                if wants_expected_type(argument) { self.facts.expected(callee, &args) } else { ExprId::ABSENT };
            args.push(self.expecting(argument, expected));
        }
        // An attribute may leave its argument out.
        if node.field("arguments").is_some_and(|list| list.child("attribute_item").is_some()) {
            args = args.into_iter().map(|argument| self.facts.expr(Expr::Spread(argument))).collect();
        }
        let call = self.facts.written_call(callee, &args);
        if !matches!(name.text(), "Some" | "Ok" | "Err") {
            self.site(Role::Call, call, name);
        }
        if matches!(name.text(), "push" | "push_back" | "push_front" | "insert")
            && let Some(variable) = plain.field("value")
        {
            self.fill(variable, &args);
        }
        Some(call)
    }

    /// Notes that `items` were put in the container that a local variable holds.
    fn fill(&mut self, variable: Node<'_>, items: &[ExprId]) {
        let Some(container) = self.locals.get(variable.name()) else { return };
        if matches!(self.facts.facts.expr(container), Expr::Inferred(_)) {
            let filled = self.facts.of_list(items, |items| Expr::Filled { container, items });
            self.locals.refine(variable.name(), filled);
        }
    }

    pub(super) fn struct_literal(&mut self, node: Node<'_>) -> Option<ExprId> {
        let path = self.used_path(node.field("name")?, Namespace::Type, Via::Constructor);
        let built = self.facts.expr(Expr::Matched { value: ExprId::ABSENT, path });
        let mut fields = Vec::new();
        for initializer in children_of(node.field("body")) {
            let Some(name) = initializer
                .field("field")
                .or(initializer.child("identifier").filter(|_| initializer.child("..").is_none()))
            else {
                if let Some(base) = initializer.first() {
                    self.expecting(base, built);
                }
                continue;
            };
            let field = self.facts.member(built, name.name(), Access::In(Namespace::Field));
            self.site(Role::Use(Via::Value), field, name);
            let value = self.expecting(initializer.field("value").unwrap_or(name), field);
            fields.push((name.name(), value));
        }
        let is_partial = node.field("body").is_none_or(|body| body.child("base_field_initializer").is_some());
        self.facts.claim_fields(built, &fields, is_partial, node);
        let fields: Vec<_> =
            fields.into_iter().map(|(label, value)| self.facts.expr(Expr::Labelled { label, value })).collect();
        Some(self.facts.call(path, &fields))
    }

    pub(super) fn binary(&mut self, node: Node<'_>) -> Option<ExprId> {
        let (left, right) = (self.expr(node.field("left")?), self.expr(node.field("right")?));
        let method = match node.field("operator")?.kind() {
            "&&" | "||" => return Some(self.facts.standard("bool", &[])),
            operator @ ("==" | "!=" | "<" | "<=" | ">" | ">=") => {
                self.implicit_call(
                    left,
                    if matches!(operator, "==" | "!=") { "eq" } else { "partial_cmp" },
                    &[right],
                    node,
                );
                return Some(self.facts.standard("bool", &[]));
            }
            "+" => "add",
            "-" => "sub",
            "*" => "mul",
            "/" => "div",
            "%" => "rem",
            "&" => "bitand",
            "|" => "bitor",
            "^" => "bitxor",
            "<<" => "shl",
            _ => "shr",
        };
        let declared = self.implicit_call(left, method, &[right], node);
        // Without an `impl` to say otherwise, the result has the type of the left operand.
        let left = self.facts.inferred(left);
        Some(self.facts.expr(Expr::Assigned { declared, value: left }))
    }

    fn method(&mut self, receiver: ExprId, name: Name, arguments: usize) -> ExprId {
        let arguments = u8::try_from(arguments).unwrap_or(u8::MAX);
        self.facts.member(receiver, name, Access::Method { scope: self.facts.at.scope, arguments })
    }

    pub(super) fn implicit_call(&mut self, receiver: ExprId, method: &str, args: &[ExprId], at: Node<'_>) -> ExprId {
        let method = self.method(receiver, Name::of(method), args.len());
        let call = self.facts.call(method, args);
        self.site(Role::Implicit(Via::Operator), call, at);
        call
    }
}
