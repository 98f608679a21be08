//! Names in expressions: of variables, members, types and namespaces.

use lodemap_model::Via;
use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};

use super::types::{last_name, name_and_arity};
use super::{FIELD, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

impl Reader<'_, '_> {
    /// A variable, a member or the name of some methods.
    pub(super) fn identifier(&mut self, node: Node<'_>) -> Option<ExprId> {
        let name = last_name(node);
        if let Some(local) = self.locals.get(name.name()) {
            return Some(local);
        }
        (!matches!(name.text(), "_" | "")).then_some(())?;
        let value = self.facts.named(name.name(), Namespace::Field);
        self.facts.site(Role::Use(Via::Value), value, name);
        self.type_arguments(node);
        Some(value)
    }

    pub(super) fn member_access(&mut self, node: Node<'_>) -> Option<ExprId> {
        let owner = self.owner_of(node);
        let name = node.field("name")?;
        self.type_arguments(name);
        Some(self.use_member(owner, last_name(name)))
    }

    pub(super) fn use_member(&mut self, owner: ExprId, name: Node<'_>) -> ExprId {
        let member = self.facts.member(owner, name.name(), FIELD);
        self.facts.site(Role::Use(Via::Value), member, name);
        member
    }

    /// What stands before the dot of `a.b`, `a?.b` or `a->b`.
    pub(super) fn owner_of(&mut self, access: Node<'_>) -> ExprId {
        let Some(written) = access.field("expression") else { return self.subject };
        let owner = self.value_or_type(written);
        if access.child("->").is_some() { self.facts.protocol(owner, "_at") } else { owner }
    }

    /// An expression in a place where a type or a namespace may stand too.
    pub(super) fn value_or_type(&mut self, node: Node<'_>) -> ExprId {
        match node.kind() {
            "predefined_type" | "generic_name" | "qualified_name" | "alias_qualified_name" => self.type_as_path(node),
            "identifier" if self.locals.get(node.name()).is_none() => self.first_name(node),
            "member_access_expression" if self.is_path(node) => {
                let owner = self.owner_of(node);
                self.later_name(owner, node).unwrap_or_default()
            }
            _ => self.expr(node),
        }
    }

    /// A path that the grammar has read as a type's.
    pub(super) fn dotted(&mut self, node: Node<'_>) -> ExprId {
        let Some(qualifier) = node.field("qualifier") else { return self.value_or_type(node) };
        let owner = self.dotted(qualifier);
        self.later_name(owner, node).unwrap_or_default()
    }

    fn first_name(&mut self, node: Node<'_>) -> ExprId {
        if let Some(parameter) = self.types.get(node.name()) {
            return parameter;
        }
        let key = (self.facts.at.scope, node.name());
        let value = match self.receivers.get(&key) {
            Some(&known) => known,
            // By convention only a field starts so.
            None if node.text().starts_with('_') => self.facts.named(node.name(), Namespace::Field),
            None => {
                let readings = [Namespace::Field, Namespace::Type].map(|within| self.facts.named(node.name(), within));
                *self.receivers.entry(key).or_insert(self.facts.of_list(&readings, Expr::First))
            }
        };
        self.facts.site(Role::Use(Via::Value), value, node);
        value
    }

    fn later_name(&mut self, owner: ExprId, node: Node<'_>) -> Option<ExprId> {
        let written = node.field("name")?;
        let (name, types) = name_and_arity(written);
        let mut value = self.facts.member(owner, name, Access::In(types));
        if types == Namespace::Type {
            let field = self.facts.member(owner, name, FIELD);
            value = self.facts.of_list(&[field, value], Expr::First);
        }
        self.facts.site(Role::Use(Via::Value), value, last_name(written));
        let args = self.type_arguments(written);
        Some(self.facts.with_arguments(value, &args))
    }

    /// Whether it has nothing but names, of which the first is no variable.
    fn is_path(&self, node: Node<'_>) -> bool {
        const MAX_SEGMENTS: usize = 16;
        let is_access = |node: &Node<'_>| node.kind() == "member_access_expression";
        let owners = std::iter::successors(Some(node), |inner| inner.field("expression"));
        owners.take(MAX_SEGMENTS).find(|owner| !is_access(owner)).is_some_and(|start| match start.kind() {
            "identifier" => !start.text().starts_with('_') && self.locals.get(start.name()).is_none(),
            kind => matches!(kind, "generic_name" | "qualified_name" | "alias_qualified_name"),
        })
    }
}
