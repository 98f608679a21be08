//! Names in expressions: variables, properties, objects, `this`, and references to functions and classes.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role};
use lodemap_model::{Name, Via};

use super::types::written_type;
use super::{CONSTRUCTOR, METHOD, Reader};
use crate::toolkit::expressions::ReadExpr;
use crate::toolkit::syntax::Node;

/// How the packages start that code spells out. Any other name before a dot is taken for a value.
const PACKAGE_ROOTS: [&str; 10] =
    ["android", "androidx", "com", "io", "jakarta", "java", "javax", "kotlin", "kotlinx", "org"];
const MAX_SEGMENTS: usize = 16;

impl Reader<'_> {
    pub(super) fn identifier(&mut self, node: Node<'_>) -> ExprId {
        if let Some(local) = self.locals.get(node.name()) {
            return local;
        }
        let mut value = self.facts.named(node.name(), Namespace::Field);
        if node.name().is_capitalised() {
            let class = self.type_named(node);
            value = self.facts.of_list(&[value, class], Expr::First);
        }
        self.facts.site(Role::Use(Via::Value), value, node);
        value
    }

    pub(super) fn navigation(&mut self, node: Node<'_>) -> Option<ExprId> {
        let suffix = node.child("navigation_suffix")?;
        let owner = self.owner(node.first()?, suffix);
        Some(self.suffixed(owner, suffix))
    }

    /// What stands before a suffix, which may be a package.
    pub(super) fn owner(&mut self, node: Node<'_>, suffix: Node<'_>) -> ExprId {
        let mut names: Vec<_> = std::iter::successors(Some(node), |inner| {
            inner.first().filter(|_| inner.kind() == "navigation_expression")
        })
        .take(MAX_SEGMENTS)
        .map(|part| part.child("navigation_suffix").and_then(Node::first).unwrap_or(part))
        .collect();
        names.reverse();
        let own_root = self.facts.summary.package.split('.').next().filter(|_| names.len() > 1);
        let is_package = (PACKAGE_ROOTS.contains(&names[0].text()) || own_root == Some(names[0].text()))
            && self.locals.get(names[0].name()).is_none()
            && names.iter().all(|name| name.kind() == "simple_identifier" && !name.name().is_capitalised())
            && (names.len() > 1 || suffix.first().is_some_and(|next| next.name().is_capitalised()));
        if is_package { self.qualified(&names) } else { self.expr(node) }
    }

    /// `.name`, `?.name`, `::name` or `::class` after a value.
    pub(super) fn suffixed(&mut self, owner: ExprId, suffix: Node<'_>) -> ExprId {
        let name = suffix.child("simple_identifier");
        if suffix.child("::").is_some() {
            return self.reference(Some(owner), name);
        }
        let Some(name) = name else { return ExprId::ABSENT };
        let mut value = self.facts.member(owner, name.name(), Access::Field(self.facts.at.scope));
        if name.name().is_capitalised() {
            let class = self.facts.member(owner, name.name(), Access::In(Namespace::Type));
            value = self.facts.of_list(&[class, value], Expr::First);
        }
        self.facts.site(Role::Use(Via::Value), value, name);
        value
    }

    pub(super) fn callable_reference(&mut self, node: Node<'_>) -> ExprId {
        let owner = node.child("type_identifier").map(|name| self.identifier(name));
        self.reference(owner, node.child("simple_identifier"))
    }

    /// Without a name, it is `owner::class`.
    fn reference(&mut self, owner: Option<ExprId>, name: Option<Node<'_>>) -> ExprId {
        let Some(name) = name else {
            let named = owner.unwrap_or_default();
            let instance = self.facts.instance(named, &[]);
            let class = self.facts.standard("KClass", &[instance]);
            return self.facts.typed(class, named);
        };
        let scope = self.facts.at.scope;
        let readings = match owner {
            Some(owner) => {
                let instance = self.facts.instance(owner, &[]);
                let accesses = [Access::Method { scope, arguments: 0 }, Access::Field(scope)];
                let of = |base| accesses.map(|access| (base, access));
                of(owner)
                    .into_iter()
                    .chain(of(instance))
                    .map(|(base, it)| self.facts.member(base, name.name(), it))
                    .collect()
            }
            None => Vec::from([Namespace::Value, Namespace::Field].map(|within| self.facts.named(name.name(), within))),
        };
        let named = self.facts.of_list(&readings, Expr::First);
        self.facts.site(Role::Use(Via::Value), named, name);
        if name.name().is_capitalised() {
            let instance = self.facts.instance(named, &[]);
            let constructor = self.facts.member(instance, CONSTRUCTOR, METHOD);
            self.facts.site(Role::Implicit(Via::Constructor), constructor, name);
        }
        named
    }

    /// A closure that has no receiver leaves `this` to what is around it.
    pub(super) fn this(&mut self, label: Option<Name>) -> ExprId {
        let mut readings = Vec::new();
        for receiver in self.receivers.iter().rev().filter(|receiver| label.is_none_or(|label| label == receiver.label))
        {
            readings.push(receiver.value);
            if !matches!(self.facts.facts.expr(receiver.value), Expr::Receiver(_)) || readings.len() == MAX_SEGMENTS {
                break;
            }
        }
        if let [only] = readings[..] { only } else { self.facts.of_list(&readings, Expr::First) }
    }

    pub(super) fn base_of_this(&mut self, node: Node<'_>) -> Option<ExprId> {
        match written_type(node) {
            Some(written) => Some(self.ty(written)),
            None => Some(self.facts.expr(Expr::Super(self.classes.last()?.def))),
        }
    }
}
