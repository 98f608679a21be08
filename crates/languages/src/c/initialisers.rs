//! Lists in braces, and the functions that they and assignments put in fields.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::Reader;
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

const FIELD: Access = Access::In(Namespace::Field);

/// The name under which a struct also binds the field at this position.
pub(super) fn position(index: u32) -> Name {
    Name::of("<position>").and(Name(index.into()))
}

impl<'t> Reader<'_, 't> {
    /// Reads a list for a value of the type `ty`, and returns its items.
    pub(super) fn braced(&mut self, list: Node<'t>, ty: ExprId) -> Vec<ExprId> {
        let element = match self.facts.facts.expr(ty) {
            Expr::Standard { args, .. } => self.facts.facts.list(args).first().copied(),
            _ => None,
        };
        let mut items = Vec::new();
        for (item, index) in list.children().zip(0..) {
            let value = item.field("value").filter(|_| item.kind() == "initializer_pair");
            let may_matter = matches!(item.kind(), "identifier" | "pointer_expression" | "initializer_list");
            let target = match (value, element) {
                (Some(_), _) => self.designated(item, ty),
                (None, Some(element)) => element,
                (None, None) if may_matter && ty != ExprId::ABSENT => self.facts.member(ty, position(index), FIELD),
                (None, None) => ExprId::ABSENT,
            };
            let written = value.unwrap_or(item);
            let value = self.expecting(written, target);
            self.store(target, written, value);
            items.push(value);
        }
        items
    }

    /// What `.field` or `[index]` stands for in a value of the type `ty`.
    fn designated(&mut self, pair: Node<'t>, ty: ExprId) -> ExprId {
        pair.fields("designator").fold(ty, |owner, designator| {
            if designator.kind().starts_with("subscript") {
                self.items(designator);
                return self.facts.expr(Expr::Pointee(owner));
            }
            let name = designator.first().unwrap_or(designator);
            let field = self.facts.member(owner, name.name(), FIELD);
            self.facts.site(Role::Use(Via::Value), field, name);
            field
        })
    }

    /// A call through a field may run any function that is put in it.
    pub(super) fn store(&mut self, target: ExprId, written: Node<'t>, value: ExprId) {
        let name = if written.kind() == "pointer_expression" { written.first().unwrap_or(written) } else { written };
        let value = match self.facts.facts.expr(value) {
            Expr::Standard { args, .. } if args.len == 1 => self.facts.facts.list(args)[0],
            _ => value,
        };
        let is_named = |id| matches!(self.facts.facts.expr(id), Expr::First(_) | Expr::Member { .. });
        if name.kind().ends_with("identifier") && self.local(name).is_none() && is_named(target) && is_named(value) {
            let pair = self.facts.of_list(&[target, value], Expr::Tuple);
            self.facts.site(Role::Store, pair, name);
        }
    }
}
