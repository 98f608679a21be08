//! Which kind of expression a node is, and calls, members and operators.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use super::declarators::Named;
use super::names::{CALLEES, word_of};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// The standard functions that build their first template argument from their arguments.
const MAKERS: [&str; 2] = ["make_unique", "make_shared"];

impl<'t> ReadExpr<'t> for Reader<'_, 't> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "qualified_identifier" | "template_function" | "type_identifier" => self.value_named(node),
            "call_expression" => self.call(node)?,
            "field_expression" => {
                let (member, name) = self.member(node, &[Namespace::Field, Namespace::Value])?;
                self.facts.site(Role::Use(Via::Value), member, name);
                member
            }
            "this" => self.pointer(self.this),
            "pointer_expression" => {
                let operand = self.optional(node.field("argument"));
                if node.child("&").is_some() { self.pointer(operand) } else { self.facts.expr(Expr::Pointee(operand)) }
            }
            "subscript_expression" => {
                let owner = self.optional(node.field("argument"));
                let index = node.field("index").or(node.field("indices").and_then(Node::first));
                let index = self.optional(index);
                match self.is_c() {
                    true => self.facts.expr(Expr::Pointee(owner)),
                    false => self.operator(owner, "[]", &[index], node),
                }
            }
            "assignment_expression" => {
                let target = self.optional(node.field("left"));
                let value = self.expecting(node.field("right"), target);
                self.store(target, node.field("right")?, value);
                target
            }
            "binary_expression" => self.binary(node)?,
            "unary_expression" if node.child("!").is_some() => {
                self.optional(node.field("argument"));
                self.facts.standard("_bool", &[])
            }
            "unary_expression" | "update_expression" => self.optional(node.field("argument")),
            "parenthesized_expression" | "comma_expression" => node.children().map(|part| self.expr(part)).last()?,
            "conditional_expression" => {
                let values: Vec<_> = node.children().map(|part| self.expr(part)).collect();
                self.facts.of_list(values.get(1..)?, Expr::Common)
            }
            "cast_expression" => self.cast(node)?,
            "compound_literal_expression" => self.literal_of_type(node)?,
            "new_expression" => self.new_object(node)?,
            "initializer_list" => {
                self.braced(node, expected);
                return None;
            }
            "lambda_expression" => self.lambda(node),
            "type_descriptor" => self.ty(node),
            "sizeof_expression" | "alignof_expression" => {
                self.items(node);
                self.facts.standard("_unsigned_long", &[])
            }
            "parameter_pack_expansion" => {
                let pattern = self.optional(node.field("pattern"));
                self.facts.expr(Expr::Spread(pattern))
            }
            "string_literal" | "raw_string_literal" | "concatenated_string" => {
                node.children().filter(|part| part.kind() == "identifier").for_each(|part| _ = self.expr(part));
                let letter = self.facts.standard("_char", &[]);
                self.pointer(letter)
            }
            "number_literal" => self.facts.standard(number(node.text()), &[]),
            "char_literal" => self.facts.standard("_char", &[]),
            "true" | "false" => self.facts.standard("_bool", &[]),
            "null" => self.facts.expr(Expr::Nothing),
            _ => {
                self.statement(node);
                return None;
            }
        })
    }
}

impl<'t> Reader<'_, 't> {
    fn call(&mut self, node: Node<'t>) -> Option<ExprId> {
        let function = node.field("function")?;
        let named = Named::within(function).word;
        let types = || function.descendants().find(|part| part.kind() == "template_argument_list")?.first();
        if function.kind() == "primitive_type"
            || function.kind() == "template_function" && named.text().ends_with("_cast")
        {
            self.arguments(node.field("arguments"));
            return Some(self.ty(types().unwrap_or(function)));
        }
        let (callee, name) = self.callee(function);
        let args = self.arguments(node.field("arguments"));
        if let Expr::Applied { args: given, .. } = self.facts.facts.expr(callee)
            && MAKERS.contains(&name.text())
        {
            self.build(self.facts.facts.list(given)[0], &args, name);
        }
        let call = self.facts.call(callee, &args);
        self.facts.site(Role::Call, call, name);
        Some(call)
    }

    /// What is called, and the node that names it.
    pub(super) fn callee(&mut self, function: Node<'t>) -> (ExprId, Node<'t>) {
        match function.kind() {
            _ if let Some(local) = self.local(function) => (local, function),
            "field_expression" => {
                self.member(function, &[Namespace::Value, Namespace::Field]).unwrap_or((ExprId::ABSENT, function))
            }
            // Brackets keep a macro of that name from being expanded.
            "parenthesized_expression" if let Some(name) = function.first().filter(|it| it.is_leaf()) => {
                self.callee(name)
            }
            kind if kind.ends_with("identifier") || kind.starts_with("template_") => {
                let (owner, last) = self.qualifiers(function);
                (self.segment(owner, last, &CALLEES), word_of(last))
            }
            _ => (self.expr(function), function),
        }
    }

    pub(super) fn arguments(&mut self, list: Option<Node<'t>>) -> Vec<ExprId> {
        children_of(list).map(|argument| self.expr(argument)).collect()
    }

    /// `owner.name` or `owner->name`, and the name.
    fn member(&mut self, node: Node<'t>, namespaces: &'static [Namespace]) -> Option<(ExprId, Node<'t>)> {
        let written = node.field("argument")?;
        let owner = match written.kind() {
            "this" => self.this,
            _ if node.child("->").is_some() => {
                let pointer = self.expr(written);
                self.facts.expr(Expr::Pointee(pointer))
            }
            _ => self.expr(written),
        };
        let (class, last) = self.qualifiers(node.field("field")?);
        let namespaces = if self.is_c() { &[Namespace::Field] } else { namespaces };
        Some((self.segment(class.or(Some(owner)), last, namespaces), word_of(last)))
    }

    fn binary(&mut self, node: Node<'t>) -> Option<ExprId> {
        let [left, right] = ["left", "right"].map(|side| self.optional(node.field(side)));
        let sign = node.field("operator")?.text();
        let is_plain = self.is_c() || matches!(self.facts.facts.expr(left), Expr::Standard { .. } | Expr::Unknown);
        let result = (!is_plain && !matches!(sign, "&&" | "||")).then(|| self.operator(left, sign, &[right], node));
        Some(match (sign, result) {
            ("==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||", _) => self.facts.standard("_bool", &[]),
            (_, Some(declared)) => self.facts.expr(Expr::Assigned { declared, value: left }),
            (_, None) => left,
        })
    }

    /// An operator that may be a method of its first operand.
    fn operator(&mut self, owner: ExprId, sign: &str, args: &[ExprId], at: Node<'t>) -> ExprId {
        let method = self.facts.member(owner, Name::of(&format!("operator{sign}")), Access::In(Namespace::Value));
        let call = self.facts.call(method, args);
        self.facts.site(Role::Implicit(Via::Operator), call, at);
        call
    }

    fn cast(&mut self, node: Node<'t>) -> Option<ExprId> {
        self.optional(node.field("value"));
        Some(self.ty(node.field("type")?))
    }

    /// `Point{1, 2}`, or C's `(struct point){1, 2}`.
    fn literal_of_type(&mut self, node: Node<'t>) -> Option<ExprId> {
        let written = node.field("type")?;
        let ty = self.ty(written);
        let args = self.braced(node.field("value")?, ty);
        Some(if written.kind() == "type_descriptor" { ty } else { self.build(ty, &args, Named::within(written).word) })
    }

    fn new_object(&mut self, node: Node<'t>) -> Option<ExprId> {
        self.arguments(node.field("placement"));
        self.optional(node.field("declarator"));
        let written = node.field("type")?;
        let ty = self.ty(written);
        let args = self.arguments(node.field("arguments"));
        // The grammar takes the star of `new Item*[count]` for a product's.
        if node.field("declarator").is_none() && !node.source()[node.span().end as usize..].starts_with('*') {
            self.build(ty, &args, Named::within(written).word);
        }
        Some(self.pointer(ty))
    }
}

fn number(written: &str) -> &'static str {
    let is_hexadecimal = written.contains(['x', 'X']);
    match (written.contains(['u', 'U']), written.contains(['l', 'L'])) {
        _ if !is_hexadecimal && written.ends_with(['f', 'F']) => "_float",
        _ if !is_hexadecimal && written.contains(['.', 'e', 'E']) => "_double",
        (true, true) => "_unsigned_long",
        (true, false) => "_unsigned",
        (false, true) => "_long",
        (false, false) => "_int",
    }
}
