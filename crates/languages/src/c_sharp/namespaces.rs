//! Namespaces, and the directives that open others.

use lodemap_model::facts::{Access, Binding, DefId, Demand, Expr, ExprId, Namespace, ScopeId};
use lodemap_model::{Contribution, Name};

use super::types::segments;
use super::{Reader, parts};
use crate::toolkit::syntax::Node;

/// Namespaces further out are not searched for what a directive names.
const MAX_OUTER: usize = 16;

/// The namespace whose body is being read.
#[derive(Default)]
pub(super) struct Open {
    /// Empty outside all namespaces.
    pub(super) path: String,
    scope: ScopeId,
    declared: Vec<Name>,
}

impl Reader<'_, '_> {
    /// Each segment has a scope, since the members of `A` are seen from `A.B`.
    pub(super) fn namespace(&mut self, node: Node<'_>) {
        let position = self.facts.at;
        let mut outer = Vec::new();
        for segment in node.field("name").map(segments).unwrap_or_default().into_iter().take(MAX_OUTER) {
            self.facts.enter_block();
            let path = joined(&self.namespace.path, segment.text());
            let inner = Open { path, scope: self.facts.at.scope, declared: Vec::new() };
            outer.push(std::mem::replace(&mut self.namespace, inner));
        }
        self.members(node.field("body").unwrap_or(node));
        while let Some(around) = outer.pop() {
            self.close_namespace();
            self.namespace = around;
        }
        self.facts.at = position;
    }

    /// Of a scope's glob imports the last wins, so a namespace's own members come before what it imports.
    pub(super) fn close_namespace(&mut self) {
        let Open { path, scope, mut declared } = std::mem::take(&mut self.namespace);
        let own = self.facts.package_at(&path);
        self.facts.bind(scope, Namespace::Value, Binding::GLOB, own, true);
        declared.sort_unstable();
        declared.dedup();
        self.facts.summary.contributions.push(Contribution { package: path, scope: scope.0, names: declared });
    }

    pub(super) fn bind_in_namespace(&mut self, namespace: Namespace, name: Name, def: DefId) {
        let value = self.facts.expr(Expr::Def(def));
        self.facts.bind(self.namespace.scope, namespace, name, value, true);
        self.namespace.declared.push(name);
    }

    pub(super) fn using(&mut self, node: Node<'_>) -> Option<()> {
        let written = parts(node).last()?;
        let scope = if node.child("global").is_some() { self.project_scope() } else { self.facts.at.scope };
        if let Some(alias) = node.field("name") {
            let target = self.type_as_path(written);
            self.facts.bind(scope, Namespace::Type, alias.name(), target, false);
            let short = alias.text().strip_suffix("Attribute").unwrap_or(alias.text());
            self.facts.bind(scope, Namespace::Attribute, Name::of(short), target, false);
            return Some(());
        }
        // No name is looked up in a scope here, since that would take this very directive.
        let names = segments(written);
        let source = match node.child("static") {
            Some(_) => self.imported_class(&names, written),
            None => self.imported_path(&names, 0),
        };
        self.facts.claim(Demand::Imports(source), written);
        self.facts.bind(scope, Namespace::Value, Binding::GLOB, source, false);
        Some(())
    }

    /// The class may lie in another.
    fn imported_class(&mut self, names: &[Node<'_>], written: Node<'_>) -> ExprId {
        let last = written.field("name").unwrap_or(written);
        if last.kind() == "generic_name" {
            let (name, namespace) = super::types::name_and_arity(last);
            let package = self.imported_path(&names[..names.len().saturating_sub(1)], 0);
            return self.facts.member(package, name, Access::In(namespace));
        }
        let readings: Vec<_> = (1..=names.len().min(2)).rev().map(|types| self.imported_path(names, types)).collect();
        self.facts.of_list(&readings, Expr::First)
    }

    /// A path that ends in so many types. It may start in any namespace around the directive.
    fn imported_path(&mut self, names: &[Node<'_>], types: usize) -> ExprId {
        let (package, types) = names.split_at(names.len() - types);
        let package = package.iter().map(|name| name.text()).collect::<Vec<_>>().join(".");
        let around = &self.namespace.path;
        let ends = around.rmatch_indices('.').map(|(at, _)| at);
        let starts = [around.len()].into_iter().chain(ends).chain((!around.is_empty()).then_some(0));
        let paths: Vec<_> = starts.map(|end| joined(&around[..end], &package)).collect();
        let mut readings = Vec::new();
        for path in paths {
            let package = self.facts.package_at(&path);
            let step = |owner, name: &Node<'_>| self.facts.member(owner, name.name(), Access::In(Namespace::Type));
            readings.push(types.iter().fold(package, step));
        }
        if let [only] = readings[..] { only } else { self.facts.of_list(&readings, Expr::First) }
    }

    fn project_scope(&mut self) -> ScopeId {
        let scope = self.facts.summary.project_imports.unwrap_or_else(|| {
            let position = self.facts.at;
            self.facts.enter_closed_block();
            std::mem::replace(&mut self.facts.at, position).scope.0
        });
        ScopeId(*self.facts.summary.project_imports.insert(scope))
    }
}

fn joined(outer: &str, inner: &str) -> String {
    if outer.is_empty() || inner.is_empty() { format!("{outer}{inner}") } else { format!("{outer}.{inner}") }
}
