//! Expressions.

use lodemap_model::Via;
use lodemap_model::facts::{Demand, Expr, ExprId, Role};

use super::{MEMBER, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl<'t> ReadExpr<'t> for Reader<'_, 't> {
    fn try_expr(&mut self, node: Node<'t>, _: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" => self.used(node, Via::Value),
            "nil" => self.facts.expr(Expr::Nothing),
            "interpreted_string_literal" | "raw_string_literal" => {
                let ty = self.facts.standard("string", &[]);
                self.facts.text(ty, node.unquoted_text())
            }
            "int_literal" | "float_literal" | "rune_literal" | "iota" => self.facts.standard("int", &[]),
            "true" | "false" => self.facts.standard("bool", &[]),
            "selector_expression" => {
                let name = node.field("field")?;
                let member = self.selection(node.field("operand")?, name);
                self.facts.site(Role::Use(Via::Value), member, name);
                member
            }
            "call_expression" => {
                let value = self.call(node)?;
                self.facts.claim(Demand::Parts { value, count: 1 }, node);
                value
            }
            "parenthesized_expression" | "literal_element" => self.expr(node.first()?),
            "variadic_argument" => {
                let items = self.expr(node.first()?);
                self.facts.expr(Expr::Spread(items))
            }
            "unary_expression" => {
                let operand = self.expr(node.field("operand")?);
                if node.child("<-").is_some() { self.facts.protocol(operand, "_at") } else { operand }
            }
            "binary_expression" => {
                let (left, right) = (node.field("left")?, node.field("right")?);
                let values = [self.expr(left), self.expr(right)];
                match node.field("operator")?.kind() {
                    "==" | "!=" | "<" | "<=" | ">" | ">=" => self.facts.standard("bool", &[]),
                    operator => {
                        let ty = self.facts.expr(Expr::Loose(values[usize::from(left.kind().ends_with("_literal"))]));
                        if operator == "+" { self.facts.joined(ty, &values) } else { self.facts.joined(ty, &[]) }
                    }
                }
            }
            "index_expression" => {
                let operand = self.expr(node.field("operand")?);
                self.optional(node.field("index"));
                self.facts.protocol(operand, "_at")
            }
            "slice_expression" => node.children().map(|part| self.expr(part)).collect::<Vec<_>>().first().copied()?,
            "type_conversion_expression" if node.field("type")?.kind() == "generic_type" => self.call(node)?,
            "type_assertion_expression" | "type_conversion_expression" => {
                self.optional(node.field("operand"));
                self.ty(node.field("type")?)
            }
            "composite_literal" => {
                let built = self.ty_via(node.field("type")?, Via::Constructor);
                self.literal(node.field("body")?, built)
            }
            "func_literal" => {
                let start = self.locals.mark();
                let (params, result) = self.signature(node);
                let returned = self.body(node, result);
                self.locals.undo(start);
                let ty = self.facts.callable(&params, result);
                self.facts.close_closure(ty, returned, node)
            }
            kind if kind.ends_with("_type") || kind == "type_identifier" => self.ty(node),
            _ => {
                self.statement(node);
                return None;
            }
        })
    }
}

impl<'t> Reader<'_, 't> {
    /// Reads an expression in a place where a call may give any number of values.
    pub(super) fn values(&mut self, node: Node<'t>) -> ExprId {
        match node.kind() {
            "call_expression" => self.call(node).unwrap_or_default(),
            "parenthesized_expression" if let Some(inner) = node.first() => self.values(inner),
            _ => self.expr(node),
        }
    }

    /// The parser cannot tell `f[T](x)` from a conversion, or from calling an item of `f`.
    fn call(&mut self, node: Node<'t>) -> Option<ExprId> {
        let written = node.field("function").or(node.field("type"))?;
        let list = node
            .field("arguments")
            .map_or_else(|| Vec::from_iter(node.field("operand")), |arguments| arguments.children().collect());
        let (function, types) = match written.kind() {
            "generic_type" => (written.field("type")?, written.field("type_arguments")),
            "index_expression" if self.is_instantiation(written) => (written.field("operand")?, None),
            _ => (written, node.field("type_arguments")),
        };
        if let ("new" | "make", [built, rest @ ..]) = (function.text(), &list[..])
            && self.locals.get(function.name()).is_none()
        {
            rest.iter().for_each(|&argument| _ = self.expr(argument));
            if function.text() == "new" && self.is_value(*built) {
                let value = self.expr(*built);
                // A constant takes its default type, and the result is a pointer.
                return Some(self.facts.expr(Expr::Unchecked(value)));
            }
            return Some(self.ty_via(*built, Via::Constructor));
        }
        let (mut callee, at) = match (function.kind(), function.first(), function.children().nth(1)) {
            ("identifier" | "type_identifier", ..) => (self.lookup(function), function),
            ("selector_expression" | "qualified_type", Some(operand), Some(name)) => {
                (self.selection(operand, name), name)
            }
            ("parenthesized_expression", Some(pointer), _)
                if pointer.child("*").is_some() && !self.is_local(pointer) =>
            {
                list.iter().for_each(|&argument| _ = self.expr(argument));
                return Some(self.ty(pointer));
            }
            _ => (self.expr(function), node.tokens().last()?),
        };
        let types = children_of(types).chain(written.field("index").filter(|_| written.kind() != function.kind()));
        let types: Vec<_> = types.map(|written| self.ty(written)).collect();
        if !types.is_empty() {
            callee = self.facts.of_list(&types, |args| Expr::Applied { path: callee, args });
        }
        let args: Vec<_> = match list[..] {
            [only] => vec![self.values(only)],
            _ => list.into_iter().map(|argument| self.expr(argument)).collect(),
        };
        self.note_suite(function, &args, at);
        let call = self.facts.written_call(callee, &args);
        self.facts.site(Role::Call, call, at);
        Some(call)
    }

    /// Whether the argument of `new` is surely no type.
    fn is_value(&self, argument: Node<'t>) -> bool {
        let kind = argument.kind();
        self.is_local(argument)
            || kind.ends_with("_literal")
            || matches!(kind, "call_expression" | "binary_expression" | "true" | "false")
    }

    fn is_instantiation(&self, index: Node<'t>) -> bool {
        index.children().all(|part| {
            !self.is_local(part) && matches!(part.kind(), "identifier" | "selector_expression" | "unary_expression")
        })
    }

    /// Whether the expression starts at a local variable.
    fn is_local(&self, node: Node<'t>) -> bool {
        let first = std::iter::successors(Some(node), |outer| outer.first()).last().unwrap_or(node);
        self.locals.get(first.name()).is_some_and(|value| !matches!(self.facts.facts.expr(value), Expr::Def(_)))
    }

    /// The elements of a value of the type `built`. A key that is a name may be a field, or a constant in a map.
    fn literal(&mut self, body: Node<'t>, built: ExprId) -> ExprId {
        let mut fields = Vec::new();
        let mut items = Vec::new();
        for element in body.children() {
            if let Some(key) = element.field("key").and_then(Node::first) {
                if key.kind() == "identifier" {
                    let readings = [self.facts.member(built, key.name(), MEMBER), self.lookup(key)];
                    let key_value =
                        self.facts.of_list(&readings[..if self.is_local(key) { 1 } else { 2 }], Expr::First);
                    self.facts.site(Role::Implicit(Via::Value), key_value, key);
                } else {
                    self.expr(key);
                }
            }
            let value = match element.field("value").unwrap_or(element).first() {
                Some(inner) if inner.kind() == "literal_value" => {
                    let item = self.facts.protocol(built, "_at");
                    let written = self.literal(inner, item);
                    self.facts.typed(ExprId::ABSENT, written)
                }
                inner => self.optional(inner),
            };
            fields.extend(element.field("key").map(|key| (key.name(), value)));
            items.push(value);
        }
        if matches!(self.facts.facts.expr(built), Expr::Standard { .. }) {
            return self.facts.items(built, &items);
        }
        match body.children().count() as u32 {
            0 => {}
            count if fields.is_empty() => {
                let value = self.facts.expr(Expr::TypeOf(built));
                self.facts.claim(Demand::Parts { value, count }, body);
            }
            _ => self.facts.claim_fields(built, &fields, true, body),
        }
        self.facts.fields(built, &fields)
    }
}
