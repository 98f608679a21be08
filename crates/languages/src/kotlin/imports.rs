//! Imports, and names that spell their package.

use lodemap_model::facts::{Access, Binding, Expr, ExprId, Namespace, Role, ScopeId};

use super::Reader;
use crate::toolkit::syntax::Node;

impl Reader<'_> {
    /// One import brings all that has the name: a class, functions, properties and extensions.
    pub(super) fn import(&mut self, node: Node<'_>) -> Option<()> {
        let names: Vec<_> = node.child("identifier")?.children().collect();
        if node.child("wildcard_import").is_some() {
            let source = self.qualified(&names);
            self.facts.site(Role::Import, source, node);
            self.facts.bind(ScopeId::FILE, Namespace::Value, Binding::GLOB, source, false);
            return Some(());
        }
        let (last, path) = names.split_last()?;
        let owner = self.qualified(path);
        let alias = node.child("import_alias").and_then(Node::first);
        let mut readings = Vec::new();
        for namespace in [Namespace::Type, Namespace::Value, Namespace::Field, Namespace::Extension] {
            if namespace != Namespace::Type || last.name().is_capitalised() {
                let value = self.facts.member(owner, last.name(), Access::In(namespace));
                self.facts.bind(ScopeId::FILE, namespace, alias.unwrap_or(*last).name(), value, false);
                readings.push(value);
            }
        }
        self.facts.summary.published.extend(alias.map(Node::name));
        let imported = self.facts.of_list(&readings, Expr::First);
        self.facts.site(Role::Import, imported, node);
        Some(())
    }

    /// A full name. Its package ends before the first capital letter.
    pub(super) fn qualified(&mut self, names: &[Node<'_>]) -> ExprId {
        let (package, types) = names.split_at(names.iter().take_while(|name| !name.name().is_capitalised()).count());
        let package = self.facts.package_at(&joined(package.iter().copied()));
        types.iter().fold(package, |owner, name| self.facts.member(owner, name.name(), Access::In(Namespace::Type)))
    }
}

pub(super) fn dotted(path: Node<'_>) -> String {
    joined(path.children())
}

fn joined<'t>(names: impl Iterator<Item = Node<'t>>) -> String {
    names.map(Node::identifier).collect::<Vec<_>>().join(".")
}
