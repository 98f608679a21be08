//! Expressions other than calls.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::{METHOD, Reader, is_type_name, segments};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl<'t> ReadExpr<'t> for Reader<'_> {
    fn try_expr(&mut self, node: Node<'t>, expected: ExprId) -> Option<ExprId> {
        let has_suffix = |letter: char| node.text().ends_with([letter, letter.to_ascii_uppercase()]);
        Some(match node.kind() {
            "identifier" => self.identifier(node),
            "field_access" => self.field_access(node)?,
            "method_invocation" => self.invocation(node)?,
            "object_creation_expression" => self.creation(node)?,
            "explicit_constructor_invocation" => self.delegation(node)?,
            "lambda_expression" => self.lambda(node, expected),
            "method_reference" => self.method_reference(node, expected)?,
            "this" => self.facts.expr(Expr::This(self.classes.last()?.def)),
            "super" => self.facts.expr(Expr::Super(self.classes.last()?.def)),
            "null_literal" => self.facts.expr(Expr::Nothing),
            "string_literal" => {
                let ty = self.facts.standard("String", &[]);
                self.facts.text(ty, node.unquoted_text())
            }
            "element_value_array_initializer" => {
                let items: Vec<_> = node.children().map(|item| self.expr(item)).collect();
                self.facts.items(ExprId::ABSENT, &items)
            }
            "element_value_pair" => {
                let value = self.optional(node.field("value"));
                self.facts.expr(Expr::Labelled { label: node.field("key")?.name(), value })
            }
            "character_literal" => self.primitive("char"),
            "true" | "false" => self.primitive("boolean"),
            kind if kind.ends_with("integer_literal") => self.primitive(if has_suffix('l') { "long" } else { "int" }),
            kind if kind.ends_with("point_literal") => self.primitive(if has_suffix('f') { "float" } else { "double" }),
            "class_literal" => {
                let class = self.ty(node.first()?);
                self.facts.standard("Class", &[class])
            }
            "parenthesized_expression" | "update_expression" => self.expecting(node.first(), expected),
            "unary_expression" => self.optional(node.field("operand")),
            "binary_expression" => self.binary(node)?,
            "assignment_expression" => {
                let left = self.optional(node.field("left"));
                self.expecting(node.field("right"), left);
                left
            }
            "ternary_expression" => {
                self.optional(node.field("condition"));
                let branches =
                    ["consequence", "alternative"].map(|branch| self.expecting(node.field(branch), expected));
                self.facts.union(&branches)
            }
            "cast_expression" => {
                let target = self.ty(node.field("type")?);
                self.expecting(node.field("value"), target);
                target
            }
            "instanceof_expression" => {
                self.optional(node.field("left"));
                let tested = node.field("right").map_or(ExprId::ABSENT, |written| self.ty(written));
                self.introduce(node.field("name"), tested);
                self.optional(node.field("pattern"));
                self.primitive("boolean")
            }
            "array_access" => {
                let array = self.optional(node.field("array"));
                self.optional(node.field("index"));
                self.facts.protocol(array, "_at")
            }
            "array_creation_expression" => {
                let item = self.ty(node.field("type")?);
                node.children().filter(|part| part.role() != "type").for_each(|part| _ = self.expr(part));
                node.fields("dimensions").fold(item, |item, dimension| self.arrays_of(item, Some(dimension)))
            }
            "switch_expression" => self.switch(node, expected != ExprId::ABSENT),
            _ => {
                self.statement(node);
                return None;
            }
        })
    }
}

impl Reader<'_> {
    /// A variable if there is one, and else a type.
    fn identifier(&mut self, node: Node<'_>) -> ExprId {
        if let Some(local) = self.locals.get(node.name()) {
            return local;
        }
        let mut value = self.facts.named(node.name(), Namespace::Field);
        if node.text().starts_with(char::is_uppercase) {
            let readings = [value, self.type_named(node)];
            value = self.facts.of_list(&readings, Expr::First);
        }
        self.facts.site(Role::Use(if is_type_name(node.text()) { Via::Type } else { Via::Value }), value, node);
        value
    }

    fn field_access(&mut self, node: Node<'_>) -> Option<ExprId> {
        let object = node.field("object")?;
        let name = node.field("field")?;
        if name.kind() == "this" {
            let wanted = segments(object).last()?.name();
            let class = self.classes.iter().rfind(|class| self.facts.facts.def(class.def).name == wanted)?;
            return Some(self.facts.expr(Expr::This(class.def)));
        }
        let value = if is_type_name(name.text()) && self.is_package(object) {
            let names = segments(node);
            self.qualified(&names, names.len() - 1)
        } else {
            let base = self.expr(object);
            let namespaces =
                [Namespace::Field, Namespace::Type].into_iter().take(1 + usize::from(name.name().is_capitalised()));
            let readings: Vec<_> =
                namespaces.map(|namespace| self.facts.member(base, name.name(), Access::In(namespace))).collect();
            if let [field] = readings[..] { field } else { self.facts.of_list(&readings, Expr::First) }
        };
        self.facts.site(Role::Use(Via::Value), value, name);
        Some(value)
    }

    fn is_package(&self, node: Node<'_>) -> bool {
        let is_small = |name: Node<'_>| name.kind() == "identifier" && name.text().starts_with(char::is_lowercase);
        match node.field("object").zip(node.field("field")) {
            Some((object, name)) => is_small(name) && self.is_package(object),
            None => is_small(node) && self.locals.get(node.name()).is_none(),
        }
    }

    /// The library's overloads of `_operators.apply` say what arithmetic gives.
    fn binary(&mut self, node: Node<'_>) -> Option<ExprId> {
        let operands = ["left", "right"].map(|side| self.optional(node.field(side)));
        let text = self.facts.standard("String", &[]);
        Some(match node.field("operator")?.kind() {
            "==" | "!=" | "<" | "<=" | ">" | ">=" | "&&" | "||" => self.primitive("boolean"),
            "+" if operands.iter().any(|&operand| self.facts.facts.expr(operand) == self.facts.facts.expr(text)) => {
                self.facts.joined(text, &operands)
            }
            "<<" | ">>" | ">>>" => operands[0],
            operator => {
                let operators = self.facts.standard("_operators", &[]);
                let apply = self.facts.member(operators, Name::of("apply"), METHOD);
                let result = self.facts.call(apply, &operands);
                if operator == "+" { self.facts.joined(result, &operands) } else { result }
            }
        })
    }
}
