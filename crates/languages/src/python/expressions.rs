//! Expressions.

use lodemap_model::facts::{Binding, Expr, ExprId, Role};
use lodemap_model::{Name, Via};

use super::{ATTRIBUTE, Reader, plain_string};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::{Node, children_of};

/// The items of a literal that are asked for their type.
const SAMPLED_ITEMS: usize = 6;

impl<'t> ReadExpr<'t> for Reader<'_, '_, '_> {
    fn try_expr(&mut self, node: Node<'t>, _: ExprId) -> Option<ExprId> {
        Some(match node.kind() {
            "identifier" | "attribute" => self.used(node, Via::Value),
            "call" => self.call(node)?,
            "string" | "concatenated_string" => self.string(node),
            "integer" | "float" => self.facts.standard("int", &[]),
            kind @ ("true" | "false") => {
                let ty = self.facts.standard("int", &[]);
                self.facts.flag(ty, kind == "true")
            }
            "none" => self.facts.expr(Expr::Nothing),
            "keyword_argument" => {
                let value = self.expr(node.field("value")?);
                self.facts.expr(Expr::Labelled { label: node.field("name")?.name(), value })
            }
            "subscript" => self.subscript(node)?,
            "binary_operator" | "augmented_assignment" => self.arithmetic(node)?,
            "comparison_operator" => self.comparison(node),
            "boolean_operator" => {
                let left = self.expr(node.field("left")?);
                let is_and = node.child("and").is_some();
                let right = self.expr_assuming(node.field("right")?, node.field("left")?, is_and);
                if is_and { right } else { self.facts.union(&[left, right]) }
            }
            "conditional_expression" => {
                let mut parts = node.children();
                let then = parts.next()?;
                let condition = parts.next()?;
                let otherwise = parts.next()?;
                self.expr(condition);
                let values =
                    [self.expr_assuming(then, condition, true), self.expr_assuming(otherwise, condition, false)];
                self.facts.union(&values)
            }
            "tuple" | "expression_list" => {
                let items = self.operands(node);
                self.facts.of_list(&items, Expr::Tuple)
            }
            kind @ ("list" | "set") => {
                let items = self.operands(node);
                let ty = self.container(kind, &[&items]);
                self.facts.items(ty, &items)
            }
            "dictionary" => {
                let pairs: Vec<_> = node.children().map(|pair| self.operands(pair)).collect();
                let column =
                    |index| pairs.iter().filter(|pair| pair.len() == 2).map(|pair| pair[index]).collect::<Vec<_>>();
                let ty = self.container("dict", &[&column(0), &column(1)]);
                let field = |(pair, values): (Node<'_>, &Vec<ExprId>)| {
                    Some((plain_string(pair.field("key")?)?.name(), *values.get(1)?))
                };
                self.facts.fields(ty, &node.children().zip(&pairs).filter_map(field).collect::<Vec<_>>())
            }
            "list_comprehension" => self.comprehension(node, "list")?,
            "set_comprehension" => self.comprehension(node, "set")?,
            "dictionary_comprehension" => self.comprehension(node, "dict")?,
            "generator_expression" => self.comprehension(node, "Iterator")?,
            "lambda" => self.lambda(node, ExprId::ABSENT),
            "named_expression" => {
                let value = self.expr(node.field("value")?);
                self.assign(node.field("name")?, value);
                value
            }
            "parenthesized_expression" => self.expr(node.first()?),
            "await" => {
                let value = self.expr(node.first()?);
                self.awaited(value)
            }
            "list_splat" | "parenthesized_list_splat" => {
                let source = self.operands(node).pop().unwrap_or_default();
                let spread = self.facts.expr(Expr::Spread(ExprId::ABSENT));
                self.facts.typed(spread, source)
            }
            "dictionary_splat" => {
                self.operands(node);
                self.facts.expr(Expr::Labelled { label: Binding::REST, value: ExprId::ABSENT })
            }
            "yield" => {
                let value = node.first().map(|yielded| {
                    if node.child("from").is_some() { self.iterate(yielded) } else { self.expr(yielded) }
                });
                self.frame.yielded.push(value.unwrap_or_default());
                // It gives what is sent to the generator, which is the second argument of that one's type.
                let facts = &self.facts.facts;
                let Expr::Instance { args, .. } = facts.expr(facts.def(self.frame.def).declared) else { return None };
                *facts.list(args).get(1).filter(|_| node.child("from").is_none())?
            }
            _ => {
                self.operands(node);
                return None;
            }
        })
    }
}

impl Reader<'_, '_, '_> {
    /// A coroutine stands for its result, so this changes no type.
    pub(super) fn awaited(&mut self, value: ExprId) -> ExprId {
        self.facts.expr(Expr::Unwrapped { value, wrapper: Name::of("<coroutine>") })
    }

    pub(super) fn operands(&mut self, node: Node<'_>) -> Vec<ExprId> {
        node.children().map(|operand| self.expr(operand)).collect()
    }

    /// Reads an expression, and records a use of whatever definition it names.
    pub(super) fn used(&mut self, node: Node<'_>, via: Via) -> ExprId {
        let Some((named, at)) = self.named(node) else {
            return if node.kind() == "attribute" { ExprId::ABSENT } else { self.expr(node) };
        };
        if matches!(
            self.facts.facts.expr(named),
            Expr::Name { .. } | Expr::Def(_) | Expr::Member { .. } | Expr::Union(_)
        ) {
            self.facts.site(Role::Use(via), named, at);
        }
        self.followed(node).unwrap_or(named)
    }

    /// A name or an attribute, with the node of its last name. Uses are recorded up to that name.
    pub(super) fn named<'n>(&mut self, node: Node<'n>) -> Option<(ExprId, Node<'n>)> {
        match node.kind() {
            "identifier" => Some((self.lookup(node.name()), node)),
            "dotted_name" => Some((self.reference(node), node)),
            "attribute" | "member_type" => {
                let object = node.first()?;
                let name = node.children().last()?;
                let object = self.expr(if object.kind() == "type" { object.first()? } else { object });
                let member = Expr::Member { base: object, name: name.name(), access: ATTRIBUTE };
                Some((self.facts.expr(if name.text() == "__class__" { Expr::TypeOf(object) } else { member }), name))
            }
            _ => None,
        }
    }

    /// What this function has assigned to `name.attribute`, or learnt about it.
    fn followed(&mut self, node: Node<'_>) -> Option<ExprId> {
        let key = self.variable_key(node).filter(|_| node.kind() == "attribute")?;
        self.frame.locals.get(key)
    }

    /// A dotted name, or a tuple of them, that is read a second time and so records no use.
    pub(super) fn reference(&mut self, node: Node<'_>) -> ExprId {
        if let Some(value) = self.followed(node) {
            return value;
        }
        match (node.kind(), node.first()) {
            ("identifier", _) => self.lookup(node.name()),
            ("attribute" | "dotted_name", Some(first)) => {
                let first = self.reference(first);
                node.children().skip(1).fold(first, |base, name| self.facts.member(base, name.name(), ATTRIBUTE))
            }
            ("tuple" | "binary_operator", _) => {
                let items: Vec<_> = node.children().map(|item| self.reference(item)).collect();
                self.facts.of_list(&items, Expr::Tuple)
            }
            _ => ExprId::ABSENT,
        }
    }

    fn expr_assuming(&mut self, node: Node<'_>, condition: Node<'_>, holds: bool) -> ExprId {
        let start = self.frame.locals.mark();
        self.assume(condition, holds);
        if self.frame.locals.since(start).is_empty() {
            return self.expr(node);
        }
        let value = self.expr(node);
        self.frame.locals.undo(start);
        value
    }

    fn comprehension(&mut self, node: Node<'_>, container: &str) -> Option<ExprId> {
        let body = node.field("body")?;
        let start = self.frame.locals.mark();
        // Its variables are local even in a module or class.
        let kind = std::mem::replace(&mut self.frame.kind, super::FrameKind::Function);
        for clause in node.children().skip(1) {
            if let (Some(target), Some(iterable)) = (clause.field("left"), clause.field("right")) {
                let item = self.iterate(iterable);
                self.assign(target, item);
            } else if let Some(condition) = clause.first() {
                self.expr(condition);
                self.assume(condition, true);
            }
        }
        let items = if body.kind() == "pair" { self.operands(body) } else { vec![self.expr(body)] };
        self.frame.kind = kind;
        self.frame.locals.undo(start);
        Some(self.facts.standard(container, &items))
    }

    fn container(&mut self, name: &str, columns: &[&[ExprId]]) -> ExprId {
        let sample = |items: &&[ExprId]| items.len().min(SAMPLED_ITEMS);
        let args: Vec<_> = columns.iter().map(|items| self.facts.union(&items[..sample(items)])).collect();
        self.facts.standard(name, &args)
    }

    fn string(&mut self, node: Node<'_>) -> ExprId {
        let ty = self.facts.standard("str", &[]);
        if let Some(content) = plain_string(node) {
            self.dotted_path(content);
            return self.facts.text(ty, content.text());
        }
        let part = |part: Node<'_>| match part.kind() {
            "string" => Some(self.string(part)),
            "interpolation" => Some(self.interpolation(part)),
            "string_content" => Some(self.facts.text(ty, part.text())),
            _ => None,
        };
        let parts: Vec<_> = node.children().filter_map(part).collect();
        if parts.is_empty() { self.facts.text(ty, "") } else { self.facts.joined(ty, &parts) }
    }

    fn interpolation(&mut self, node: Node<'_>) -> ExprId {
        let value = self.optional(node.field("expression"));
        children_of(node.field("format_specifier")).for_each(|nested| _ = self.interpolation(nested));
        value
    }
}
