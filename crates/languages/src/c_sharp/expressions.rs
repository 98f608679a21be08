//! Which kind of expression a node is, and literals and operators.

use lodemap_model::facts::{Expr, ExprId, Role};
use lodemap_model::{Name, Via};

use super::functions::operator_name;
use super::{METHOD, Reader, first_part, parts};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl<'t> ReadExpr<'t> for Reader<'_, '_> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "generic_name" => self.identifier(node)?,
            "member_access_expression" | "member_binding_expression" => self.member_access(node)?,
            "invocation_expression" => self.invocation(node)?,
            "element_access_expression" => {
                let owner = self.optional(node.field("expression"));
                self.element(owner, node.field("subscript")?)
            }
            "element_binding_expression" => self.element(self.subject, node),
            "conditional_access_expression" => {
                self.subject = self.optional(node.field("condition"));
                self.optional(parts(node).nth(1))
            }
            "this" => self.facts.expr(Expr::This(self.classes.last()?.def)),
            "base" => self.facts.expr(Expr::Super(self.classes.last()?.def)),
            "lambda_expression" | "anonymous_method_expression" => self.closure(node, expected),
            "object_creation_expression" | "implicit_object_creation_expression" => self.creation(node, expected),
            "anonymous_object_creation_expression" => self.anonymous_object(node),
            "array_creation_expression"
            | "implicit_array_creation_expression"
            | "stackalloc_expression"
            | "collection_expression"
            | "initializer_expression" => self.collection(node, expected),
            "tuple_expression" => self.tuple(node, expected),
            "with_expression" => self.with(node)?,
            "query_expression" => self.query(node),
            "switch_expression" => self.switch_expression(node, expected)?,
            "declaration_expression" => self.declared_variable(node, expected),
            "assignment_expression" => self.assignment(node)?,
            "binary_expression" => self.binary(node, expected)?,
            "prefix_unary_expression" => self.prefixed(node)?,
            "parenthesized_expression" | "postfix_unary_expression" | "checked_expression" | "ref_expression" => {
                self.expecting(first_part(node), expected)
            }
            "await_expression" => {
                let task = self.optional(first_part(node));
                self.awaited(task)
            }
            "conditional_expression" => {
                self.optional(node.field("condition"));
                let branches =
                    ["consequence", "alternative"].map(|branch| self.expecting(node.field(branch), expected));
                self.facts.union(&branches)
            }
            "cast_expression" => {
                let target = self.written_type(node);
                self.expecting(node.field("value"), target);
                target
            }
            "as_expression" => {
                self.optional(node.field("left"));
                self.ty(node.field("right")?)
            }
            "is_expression" | "is_pattern_expression" => {
                let subject = self.optional(first_part(node));
                self.pattern(parts(node).nth(1)?, subject);
                self.flag_type()
            }
            "default_expression" => self.ty(node.field("type")?),
            "typeof_expression" => {
                let named = self.written_type(node);
                let ty = self.facts.standard("Type", &[]);
                let class = self.facts.expr(Expr::TypeOf(named));
                self.facts.typed(ty, class)
            }
            "sizeof_expression" => {
                self.written_type(node);
                self.facts.standard("Int32", &[])
            }
            "throw_expression" => {
                self.optional(first_part(node));
                self.facts.expr(Expr::Nothing)
            }
            "interpolated_string_expression" => self.interpolated(node),
            kind if kind.ends_with("_literal") => self.literal(node)?,
            _ => {
                self.statement(node);
                return None;
            }
        })
    }
}

impl Reader<'_, '_> {
    fn literal(&mut self, node: Node<'_>) -> Option<ExprId> {
        let text = node.text();
        let has_suffix = |suffix: &str| {
            text.get(text.len().saturating_sub(suffix.len())..).is_some_and(|end| end.eq_ignore_ascii_case(suffix))
        };
        let name = match node.kind() {
            "null_literal" => return Some(self.facts.expr(Expr::Nothing)),
            "boolean_literal" => {
                let ty = self.flag_type();
                return Some(self.facts.flag(ty, text == "true"));
            }
            "character_literal" => "Char",
            "integer_literal" if has_suffix("ul") || has_suffix("lu") => "UInt64",
            "integer_literal" if has_suffix("l") => "Int64",
            "integer_literal" if has_suffix("u") => "UInt32",
            // Zero is also a value of any enum, and a long number may have a wider type.
            "integer_literal" if text == "0" || text.len() > 9 => {
                let number = self.facts.standard("Int32", &[]);
                return Some(self.facts.expr(Expr::Loose(number)));
            }
            "integer_literal" => "Int32",
            "real_literal" if has_suffix("m") => "Decimal",
            "real_literal" if has_suffix("f") => "Single",
            "real_literal" => "Double",
            _ if has_suffix("u8") => return None,
            _ => {
                let ty = self.text_type();
                return Some(self.facts.text(ty, text.trim_start_matches('@').trim_matches('"')));
            }
        };
        Some(self.facts.standard(name, &[]))
    }

    fn interpolated(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.facts.standard("_interpolated", &[]);
        // A variable that is given one is a plain string.
        let ty = self.facts.expr(Expr::Loose(ty));
        let mut pieces = Vec::new();
        for part in parts(node) {
            match part.kind() {
                "string_content" => pieces.push(self.facts.text(ty, part.text())),
                "interpolation" => {
                    let mut values = parts(part).filter(|inner| !inner.kind().starts_with("interpolation_"));
                    pieces.push(self.optional(values.next()));
                    self.optional(part.child("interpolation_alignment_clause").and_then(first_part));
                }
                _ => {}
            }
        }
        self.facts.joined(ty, &pieces)
    }

    fn assignment(&mut self, node: Node<'_>) -> Option<ExprId> {
        let left = node.field("left")?;
        if matches!(left.kind(), "declaration_expression" | "tuple_expression") {
            let value = self.optional(node.field("right"));
            self.deconstruct(left, value);
            return Some(value);
        }
        let target = self.expr(left);
        let value = self.expecting(node.field("right"), target);
        match node.field("operator")?.kind() {
            "=" => self.facts.claim_fit(target, value, node),
            "??=" => {}
            sign => self.operator(sign.trim_end_matches('='), [target, value], node),
        }
        Some(if left.text() == "_" { value } else { target })
    }

    /// The library's overloads of `_operators.apply` say what arithmetic gives.
    fn binary(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        let sign = node.field("operator")?;
        if sign.kind() == "??" {
            let value = self.expecting(node.field("left"), expected);
            let value = self.facts.expr(Expr::Unwrapped { value, wrapper: Name::of("Nullable") });
            self.expecting(node.field("right"), value);
            return Some(value);
        }
        let operands = ["left", "right"].map(|side| self.optional(node.field(side)));
        if !matches!(sign.kind(), "&&" | "||") {
            self.operator(sign.kind(), operands, sign);
        }
        let text = self.text_type();
        let is_text = |&operand: &ExprId| self.facts.facts.expr(operand) == self.facts.facts.expr(text);
        Some(match sign.kind() {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.flag_type(),
            "+" if operands.iter().any(is_text) => self.facts.joined(text, &operands),
            "<<" | ">>" | ">>>" => operands[0],
            sign => {
                let declared = self.declared_operator(sign, operands[0]);
                let operators = self.facts.standard("_operators", &[]);
                let standard = self.facts.member(operators, Name::of("apply"), METHOD);
                let callee = self.facts.of_list(&[declared, standard], Expr::First);
                let result = self.facts.call(callee, &operands);
                let result = self.facts.expr(Expr::Loose(result));
                if sign == "+" { self.facts.joined(result, &operands) } else { result }
            }
        })
    }

    /// Records that the left operand's type may declare the operator.
    fn operator(&mut self, sign: &str, operands: [ExprId; 2], at: Node<'_>) {
        let is_standard = |id| matches!(self.facts.facts.expr(id), Expr::Standard { .. } | Expr::Unknown);
        if is_standard(operands[0]) || self.facts.facts.expr(operands[1]) == Expr::Nothing {
            return;
        }
        let declared = self.declared_operator(sign, operands[0]);
        let call = self.facts.call(declared, &operands);
        self.facts.site(Role::Implicit(Via::Operator), call, at);
    }

    fn declared_operator(&mut self, sign: &str, operand: ExprId) -> ExprId {
        self.facts.member(operand, operator_name(sign), METHOD)
    }

    fn prefixed(&mut self, node: Node<'_>) -> Option<ExprId> {
        let operand = self.optional(first_part(node));
        Some(match node.tokens().next()?.kind() {
            "!" => self.flag_type(),
            "^" => self.facts.standard("Index", &[]),
            "&" => self.facts.standard("_pointer", &[operand]),
            "*" => self.facts.protocol(operand, "_at"),
            _ => operand,
        })
    }
}
