//! Which kind of expression a node is, and literals and operators.

use lodemap_model::facts::{Binding, Expr, ExprId};

use super::Reader;
use super::types::written_type;
use crate::toolkit::declarations::Item;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl<'t> ReadExpr<'t> for Reader<'_> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "simple_identifier" | "interpolated_identifier" if node.text() != "this" => {
                let value = self.identifier(node);
                self.as_cast(node, value)
            }
            "navigation_expression" => {
                let value = self.navigation(node)?;
                self.as_cast(node, value)
            }
            "this_expression" | "interpolated_identifier" => {
                let value = self.this(node.child("type_identifier").map(Node::name));
                self.as_cast(node, value)
            }
            "super_expression" => self.base_of_this(node)?,
            "call_expression" => self.call_expression(node)?,
            "infix_expression" => self.infix(node)?,
            "callable_reference" => self.callable_reference(node),
            "lambda_literal" => self.closure(node, expected, Binding::TRAILING),
            "anonymous_function" => self.anonymous_function(node),
            "object_literal" => self.object_literal(node, None),
            "statements" => self.statements(node, expected),
            "if_expression" => self.if_expression(node, expected),
            "when_expression" => self.when(node, expected),
            "try_expression" => self.try_expression(node, expected),
            "jump_expression" => self.jump(node),
            "parenthesized_expression" | "interpolated_expression" => self.expecting(node.first(), expected),
            "spread_expression" => {
                let items = self.optional(node.first());
                self.facts.expr(Expr::Spread(items))
            }
            "indexing_expression" => {
                let owner = self.optional(node.first());
                self.element(owner, node.child("indexing_suffix")?, None)
            }
            "as_expression" => {
                let (subject, written) = node.first().zip(written_type(node))?;
                self.expr(subject);
                if node.child("as").is_some() {
                    self.cast(subject, written);
                }
                self.ty(written)
            }
            "elvis_expression" => {
                let values: Vec<_> = node.children().map(|side| self.expecting(side, expected)).collect();
                self.one_of(&values)
            }
            "conjunction_expression" | "disjunction_expression" => {
                let left = node.first()?;
                self.expr(left);
                self.scoped(|this| {
                    this.assume(left, node.kind() == "conjunction_expression");
                    this.optional(node.children().nth(1));
                });
                self.facts.standard("_boolean", &[])
            }
            "prefix_expression" | "postfix_expression" => self.unary(node, expected)?,
            "additive_expression"
            | "multiplicative_expression"
            | "range_expression"
            | "comparison_expression"
            | "equality_expression"
            | "check_expression" => self.binary(node)?,
            "collection_literal" => {
                let items: Vec<_> = node.children().map(|item| self.expr(item)).collect();
                self.facts.items(ExprId::ABSENT, &items)
            }
            "string_literal" => self.string(node),
            kind if kind.ends_with("_literal") => self.literal(node)?,
            _ => {
                self.statement(node);
                return None;
            }
        })
    }
}

impl Reader<'_> {
    /// Reads anything that has no value.
    fn statement(&mut self, node: Node<'_>) {
        match node.kind() {
            "assignment" => _ = self.assignment(node),
            "for_statement" => self.for_loop(node),
            "while_statement" | "do_while_statement" => self.while_loop(node),
            "annotation" => self.annotation(node, false),
            "type_test" => _ = self.type_in(node),
            "label" | "type_identifier" => {}
            "class_declaration" | "object_declaration" | "function_declaration" | "property_declaration" => {
                self.declaration(Item::bare(node), &[])
            }
            _ => node.children().for_each(|part| _ = self.expr(part)),
        }
    }

    fn literal(&mut self, node: Node<'_>) -> Option<ExprId> {
        let name = match node.kind() {
            "null_literal" => return Some(self.facts.expr(Expr::Nothing)),
            "boolean_literal" => {
                let ty = self.facts.standard("_boolean", &[]);
                return Some(self.facts.flag(ty, node.text() == "true"));
            }
            "character_literal" => "_char",
            "long_literal" => "_long",
            "real_literal" if node.text().ends_with(['f', 'F']) => "_float",
            "real_literal" => "_double",
            "unsigned_literal" => return None,
            _ => "_int",
        };
        Some(self.facts.standard(name, &[]))
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.facts.standard("String", &[]);
        let piece = |part: Node<'_>| match part.kind() {
            "string_content" => Some(self.facts.text(ty, part.text())),
            "interpolated_identifier" | "interpolated_expression" => Some(self.expr(part)),
            _ => None,
        };
        let pieces: Vec<_> = node.children().filter_map(piece).collect();
        match (&pieces[..], node.child("string_content")) {
            ([], _) => self.facts.text(ty, ""),
            (&[only], Some(_)) => only,
            _ => self.facts.joined(ty, &pieces),
        }
    }

    fn unary(&mut self, node: Node<'_>, expected: ExprId) -> Option<ExprId> {
        node.child("annotation").into_iter().for_each(|annotation| self.annotation(annotation, false));
        let operand = self.expecting(node.children().last(), expected);
        let method = match node.tokens().find(|token| !token.is_named()).map(Node::kind) {
            Some("-") => "unaryMinus",
            Some("+") => "unaryPlus",
            Some("++") => "inc",
            Some("--") => "dec",
            Some("!") => {
                self.operator(operand, "not", &[], node);
                return Some(self.facts.standard("_boolean", &[]));
            }
            _ => return Some(operand),
        };
        self.operator(operand, method, &[], node);
        Some(operand)
    }

    fn binary(&mut self, node: Node<'_>) -> Option<ExprId> {
        let flag = self.facts.standard("_boolean", &[]);
        let left = self.optional(node.first());
        if let Some(written) = written_type(node) {
            self.ty(written);
            return Some(flag);
        }
        let right = self.optional(node.children().nth(1));
        let sign = node.tokens().filter(|token| !token.is_named()).last()?;
        match sign.kind() {
            "in" => _ = self.operator(right, "contains", &[left], sign),
            "<" | "<=" | ">" | ">=" => _ = self.operator(left, "compareTo", &[right], sign),
            "+" if self.is_text(left) => return Some(self.facts.joined(left, &[left, right])),
            other if let Some(method) = arithmetic(other) => {
                let result = self.operator(left, method, &[right], sign);
                return Some(if other == "+" { self.facts.joined(result, &[left, right]) } else { result });
            }
            _ => {}
        }
        Some(flag)
    }

    fn is_text(&mut self, value: ExprId) -> bool {
        let text = self.facts.standard("String", &[]);
        self.facts.facts.expr(value) == self.facts.facts.expr(text)
    }

    /// `owner[…]`, which is read or else given a value.
    fn element(&mut self, owner: ExprId, suffix: Node<'_>, assigned: Option<ExprId>) -> ExprId {
        let mut args: Vec<_> = suffix.children().map(|index| self.expr(index)).collect();
        args.extend(assigned);
        self.operator(owner, if assigned.is_some() { "set" } else { "get" }, &args, suffix)
    }

    /// The grammar gives the target as a start and a list of suffixes.
    fn assignment(&mut self, node: Node<'_>) -> Option<()> {
        let parts: Vec<_> = node.first()?.children().collect();
        let mut target = self.expr(*parts.first()?);
        for (index, &suffix) in parts.iter().enumerate().skip(1) {
            target = match suffix.kind() {
                "indexing_suffix" => self.element(target, suffix, (index + 1 == parts.len()).then_some(ExprId::ABSENT)),
                "navigation_suffix" => self.suffixed(target, suffix),
                _ => self.expr(suffix),
            };
        }
        let value = self.expecting(node.children().nth(1), target);
        let sign = node.tokens().find(|token| !token.is_named())?;
        let method = arithmetic(sign.kind().strip_suffix('=')?)?;
        self.operator(target, method, &[value], sign);
        self.operator(target, &format!("{method}Assign"), &[value], sign);
        Some(())
    }
}

fn arithmetic(sign: &str) -> Option<&'static str> {
    Some(match sign {
        "+" => "plus",
        "-" => "minus",
        "*" => "times",
        "/" => "div",
        "%" => "rem",
        ".." => "rangeTo",
        "..<" => "rangeUntil",
        _ => return None,
    })
}
