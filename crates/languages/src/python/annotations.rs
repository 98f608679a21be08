//! Type annotations. Each is read as a value of the type that it states.

use lodemap_model::Via;
use lodemap_model::facts::{Expr, ExprId};

use super::{Reader, last_name, plain_string};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

impl Reader<'_, '_, '_> {
    /// Never [`ExprId::ABSENT`], so that `Any` is told from no annotation.
    pub(super) fn annotation(&mut self, node: Node<'_>) -> ExprId {
        self.try_annotation(node).unwrap_or_else(|| self.facts.expr(Expr::Unknown))
    }

    /// An annotation in the place of a value, as on the right of an alias.
    pub(super) fn type_value(&mut self, node: Node<'_>) -> ExprId {
        let instance = self.annotation(node);
        self.facts.expr(Expr::TypeOf(instance))
    }

    fn try_annotation(&mut self, node: Node<'_>) -> Option<ExprId> {
        match node.kind() {
            "type" | "parenthesized_expression" | "expression_statement" => self.try_annotation(node.first()?),
            "none" => Some(self.facts.expr(Expr::Nothing)),
            "string" => {
                let quoted = plain_string(node)?;
                let syntax = self.parser.parse_fragment(quoted.text().as_bytes(), quoted.span().start)?;
                self.try_annotation(syntax.root().first().filter(|_| syntax.error.is_none())?)
            }
            "union_type" | "binary_operator" => Some(self.any_of(&node.children().collect::<Vec<_>>())),
            "generic_type" => {
                self.applied(node.first()?, &children_of(node.child("type_parameter")).collect::<Vec<_>>())
            }
            "subscript" => self.applied(node.first()?, &node.fields("subscript").collect::<Vec<_>>()),
            "identifier" | "attribute" | "member_type" => self.applied(node, &[]),
            _ => {
                let path = self.expr(node);
                Some(self.facts.of_list(&[], |args| Expr::Instance { path, args }))
            }
        }
    }

    fn applied(&mut self, name: Node<'_>, arguments: &[Node<'_>]) -> Option<ExprId> {
        let is_ellipsis = |node: &Node<'_>| node.text() == "...";
        Some(match (last_name(name), arguments) {
            ("Any" | "object" | "Literal" | "NoReturn" | "Never", _) | ("type" | "Type", []) => return None,
            ("Self", []) => self.facts.expr(Expr::This(self.frame.class?)),
            ("Optional" | "Union", [_, ..]) => self.any_of(arguments),
            (
                "Annotated" | "ClassVar" | "Final" | "Required" | "NotRequired" | "InitVar" | "Awaitable",
                [inner, rest @ ..],
            ) => {
                let metadata = self.annotations(rest);
                let ty = self.annotation(*inner);
                if metadata.is_empty() { ty } else { self.facts.items(ty, &metadata) }
            }
            ("Coroutine", [.., result]) => self.annotation(*result),
            ("type" | "Type", [instance]) => self.type_value(*instance),
            ("Callable", [params, result]) => {
                let params = if params.kind() == "type" { params.first()? } else { *params };
                let params =
                    self.annotations(&params.children().filter(|_| params.kind() == "list").collect::<Vec<_>>());
                let result = self.annotation(*result);
                self.facts.of_list(&params, |params| Expr::Callable { params, result })
            }
            ("tuple" | "Tuple", [.., last]) if !is_ellipsis(last) => {
                let items = self.annotations(arguments);
                self.facts.of_list(&items, Expr::Tuple)
            }
            _ => {
                let path = self.used(name, Via::Type);
                let args = self.annotations(arguments);
                self.facts.of_list(&args, |args| Expr::Instance { path, args })
            }
        })
    }

    fn any_of(&mut self, nodes: &[Node<'_>]) -> ExprId {
        let members = self.annotations(nodes);
        self.facts.union(&members)
    }

    fn annotations(&mut self, nodes: &[Node<'_>]) -> Vec<ExprId> {
        nodes.iter().map(|&node| self.annotation(node)).collect()
    }
}
