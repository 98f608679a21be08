//! Names in expressions and types, with their qualifiers and their template arguments.

use lodemap_model::facts::{Access, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Name, Via};

use super::Reader;
use super::declarators::name_of;
use crate::toolkit::syntax::Node;

/// What a name may be where a value stands, in the order in which they are tried. A macro may be given a type.
const VALUES: [Namespace; 3] = [Namespace::Field, Namespace::Value, Namespace::Type];
/// The same where it is called.
pub(super) const CALLEES: [Namespace; 3] = [Namespace::Value, Namespace::Field, Namespace::Type];

/// What a name is looked for in, the name, and what it may be.
pub(super) type Key = (Result<ExprId, ScopeId>, Name, &'static [Namespace]);

impl<'t> Reader<'_, 't> {
    /// What a path's last segment is looked for in, and that segment.
    pub(super) fn qualifiers(&mut self, path: Node<'t>) -> (Option<ExprId>, Node<'t>) {
        let (owners, last) = self.owners(path);
        (owners.last().copied(), last)
    }

    /// Each qualifier of a path from the first, and its last segment.
    pub(super) fn owners(&mut self, mut path: Node<'t>) -> (Vec<ExprId>, Node<'t>) {
        let mut owners = Vec::new();
        while path.kind() == "qualified_identifier"
            && let Some(rest) = path.children().last().filter(|rest| rest.role() == "name")
        {
            owners.push(match path.field("scope").filter(|scope| !scope.text().is_empty()) {
                Some(scope) => {
                    let owner = self.segment(owners.last().copied(), scope, &[Namespace::Type]);
                    self.facts.site(Role::Implicit(Via::Type), owner, scope);
                    owner
                }
                None => owners.last().copied().unwrap_or_else(|| self.facts.package_at("")),
            });
            path = rest;
        }
        (owners, path)
    }

    /// A class or a namespace.
    pub(super) fn path(&mut self, path: Node<'t>) -> ExprId {
        let (owner, last) = self.qualifiers(path);
        self.segment(owner, last, &[Namespace::Type])
    }

    /// One name, which may have template arguments, in the first of some namespaces that has it.
    pub(super) fn segment(
        &mut self,
        owner: Option<ExprId>,
        segment: Node<'t>,
        namespaces: &'static [Namespace],
    ) -> ExprId {
        let segment = if segment.kind() == "dependent_name" { segment.first().unwrap_or(segment) } else { segment };
        let word = word_of(segment);
        let arguments = self.template_arguments(segment.field("arguments"));
        let name = name_of(word);
        let parameter = self.types.get(name).filter(|_| owner.is_none() && namespaces.contains(&Namespace::Type));
        let named = parameter.unwrap_or_else(|| self.in_first(owner, name, namespaces));
        if arguments.is_empty() {
            named
        } else {
            self.facts.of_list(&arguments, |args| Expr::Applied { path: named, args })
        }
    }

    pub(super) fn in_first(&mut self, owner: Option<ExprId>, name: Name, namespaces: &'static [Namespace]) -> ExprId {
        let key = (owner.ok_or(self.facts.at.scope), name, namespaces);
        if let Some(&known) = self.names.get(&key) {
            return known;
        }
        let reading = |&namespace: &Namespace| match owner {
            Some(owner) => self.facts.member(owner, name, Access::In(namespace)),
            None => self.facts.named(name, namespace),
        };
        let readings: Vec<_> = namespaces.iter().map(reading).collect();
        let named = if let [only] = readings[..] { only } else { self.facts.of_list(&readings, Expr::First) };
        self.names.insert(key, named);
        named
    }

    /// A name where a value stands.
    pub(super) fn value_named(&mut self, path: Node<'t>) -> ExprId {
        if let Some(local) = self.local(path) {
            return local;
        }
        if matches!(path.text(), "NULL" | "nullptr") {
            return self.facts.expr(Expr::Nothing);
        }
        let (owner, last) = self.qualifiers(path);
        let value = self.segment(owner, last, &VALUES);
        self.facts.site(Role::Use(Via::Value), value, word_of(last));
        value
    }

    pub(super) fn local(&self, path: Node<'t>) -> Option<ExprId> {
        path.is_leaf().then(|| self.locals.get(path.name()))?
    }
}

/// A segment without its template arguments.
pub(super) fn word_of(segment: Node<'_>) -> Node<'_> {
    segment.field("name").filter(|_| segment.kind().starts_with("template_")).unwrap_or(segment)
}
