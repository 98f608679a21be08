//! Expressions and blocks.

use lodemap_model::facts::{Access, Demand, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use super::items::{Container, is_item};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl<'t> ReadExpr<'t> for Reader<'_, '_> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "metavariable" | "self" | "scoped_identifier" | "generic_function" => {
                self.used_path(node, Namespace::Value, Via::Value)
            }
            "call_expression" => self.call(node, expected)?,
            "field_expression" => self.field(node)?,
            "struct_expression" => self.struct_literal(node)?,
            "macro_invocation" => self.expression_macro(node)?,
            "closure_expression" => self.closure(node, node.field("body"), expected)?,
            "block" => self.block(node, expected),
            "unsafe_block" | "const_block" | "parenthesized_expression" | "else_clause" => {
                self.expecting(node.first()?, expected)
            }
            "async_block" => {
                let output = self.expr(node.first()?);
                self.facts.standard("Async", &[output])
            }
            "if_expression" | "while_expression" => self.conditional(node, expected)?,
            "match_expression" => self.match_expression(node, expected)?,
            "let_condition" | "let_declaration" => {
                self.let_binding(node);
                return None;
            }
            "for_expression" => {
                let iterable = self.expr(node.field("value")?);
                let item = self.associated(iterable, "Item");
                let start = self.locals.mark();
                self.implicit_call(iterable, "next", &[], node);
                self.pattern(node.field("pattern")?, item);
                self.optional(node.field("body"));
                self.locals.undo(start);
                return None;
            }
            "try_expression" | "await_expression" => {
                let value = self.expr(node.first()?);
                if node.kind() == "try_expression" && matches!(self.facts.facts.expr(value), Expr::Call { .. }) {
                    self.facts.claim(Demand::Settled(value), node.tokens().last()?);
                }
                self.associated(value, if node.kind() == "try_expression" { "Success" } else { "Output" })
            }
            "index_expression" => {
                let &[container, index] = &self.operands(node)[..] else { return None };
                self.implicit_call(container, "index", &[index], node);
                let is_range = node.child("range_expression").is_some();
                self.associated(container, if is_range { "Sliced" } else { "Output" })
            }
            "reference_expression" => {
                let value = node.field("value")?;
                let is_closure = value.kind() == "closure_expression";
                let target = self.expecting(value, if is_closure { expected } else { ExprId::ABSENT });
                self.facts.expr(Expr::Ref(target))
            }
            "unary_expression" => {
                let operand = self.expr(node.first()?);
                if node.child("*").is_some() {
                    self.facts.expr(Expr::Deref(operand))
                } else {
                    self.facts.expr(Expr::Loose(operand))
                }
            }
            "binary_expression" => self.binary(node)?,
            "assignment_expression" => {
                self.assignment(node.field("left")?, node.field("right")?);
                return None;
            }
            "type_cast_expression" => {
                self.expr(node.field("value")?);
                self.ty(node.field("type")?)
            }
            "tuple_expression" | "unit_expression" => {
                let parts = self.operands(node);
                self.facts.of_list(&parts, Expr::Tuple)
            }
            "array_expression" => {
                let items = self.operands(node);
                let ty = self.facts.standard("array", items.first().copied().as_slice());
                self.facts.items(ty, &items)
            }
            "range_expression" => {
                let first = self.operands(node).first().copied();
                self.facts
                    .standard(if node.child("..=").is_some() { "RangeInclusive" } else { "Range" }, first.as_slice())
            }
            "string_literal" | "raw_string_literal" => {
                let text = self.facts.standard(if node.text().starts_with('b') { "slice" } else { "str" }, &[]);
                let ty = self.facts.expr(Expr::Ref(text));
                self.facts.text(ty, node.child("string_content").map_or("", Node::text))
            }
            "integer_literal" | "float_literal" => self.facts.standard("number", &[]),
            "boolean_literal" => self.facts.standard("bool", &[]),
            "char_literal" => self.facts.standard(if node.text().starts_with('b') { "u8" } else { "char" }, &[]),
            "loop_expression" => {
                let outer = std::mem::take(&mut self.breaks);
                self.operands(node);
                let values = std::mem::replace(&mut self.breaks, outer);
                self.facts.union(&values)
            }
            kind @ ("return_expression" | "break_expression" | "continue_expression") => {
                let value = self.operands(node).pop();
                self.breaks.extend(value.filter(|_| kind == "break_expression" && node.child("label").is_none()));
                self.facts.expr(Expr::Nothing)
            }
            "label" | "attribute_item" | "inner_attribute_item" => return None,
            _ if is_item(node) => {
                self.item(node, &Default::default(), &Container::module(self.facts.at.scope));
                return None;
            }
            _ => {
                self.operands(node);
                return None;
            }
        })
    }
}

impl Reader<'_, '_> {
    pub(super) fn operands(&mut self, node: Node<'_>) -> Vec<ExprId> {
        node.children().filter(|child| child.kind() != "attribute_item").map(|operand| self.expr(operand)).collect()
    }

    pub(super) fn associated(&mut self, base: ExprId, name: &str) -> ExprId {
        let value = self.facts.expr(Expr::Associated { base, name: Name::of(name) });
        self.facts.inferred(value)
    }

    fn field(&mut self, node: Node<'_>) -> Option<ExprId> {
        let value = self.expr(node.field("value")?);
        let name = node.field("field")?;
        if let Ok(index) = name.text().parse() {
            return Some(self.facts.expr(Expr::Part { value, index }));
        }
        let field = self.facts.member(value, name.name(), Access::In(Namespace::Field));
        self.site(Role::Implicit(Via::Value), field, name);
        Some(field)
    }
}
