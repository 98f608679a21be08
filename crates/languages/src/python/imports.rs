//! Imports, and what a module lets a star import take.

use lodemap_model::facts::{Access, Binding, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Layout, Name, Via};
use rustc_hash::FxHashSet;

use super::{ATTRIBUTE, Reader, plain_string};
use crate::toolkit::syntax::{Node, children_of};

#[derive(Default)]
pub(super) struct Exports {
    /// The names in `__all__`.
    listed: Option<FxHashSet<Name>>,
    /// `__all__` is partly computed, so it may list any public name.
    is_computed: bool,
    underscored: FxHashSet<Name>,
}

impl Exports {
    pub(super) fn note(&mut self, name: Node<'_>) {
        if name.text().starts_with('_') {
            self.underscored.insert(name.name());
        }
    }

    /// Reads a statement that sets or extends `__all__`.
    pub(super) fn read(&mut self, statement: Node<'_>) {
        let listed = self.listed.get_or_insert_default();
        listed.extend(statement.descendants().filter_map(plain_string).map(Node::name));
        let is_literal = |node: Node<'_>| {
            matches!(node.kind(), "list" | "tuple") && node.children().all(|item| item.kind() == "string")
        };
        self.is_computed |= !statement.field("right").is_some_and(is_literal);
    }

    pub(super) fn lists(&self, name: Name) -> bool {
        self.listed.as_ref().is_some_and(|listed| listed.contains(&name))
    }

    pub(super) fn includes(&self, name: Name) -> bool {
        self.lists(name) || ((self.listed.is_none() || self.is_computed) && !self.underscored.contains(&name))
    }
}

impl Reader<'_, '_, '_> {
    pub(super) fn import(&mut self, statement: Node<'_>) {
        for item in statement.fields("name") {
            let path = item.field("name").unwrap_or(item);
            let Some(first) = path.first() else { continue };
            let module = self.module(path);
            self.facts.site(Role::Import, module, item);
            self.note_import(module, item);
            self.note_imported_module(module, item);
            match item.field("alias") {
                Some(alias) => self.introduce(alias, module),
                None => {
                    let package = self.facts.expr(Expr::Package(first.name()));
                    self.introduce(first, package);
                }
            }
        }
    }

    pub(super) fn import_from(&mut self, statement: Node<'_>) {
        let Some(path) = statement.field("module_name") else { return };
        let module = self.module(path);
        if path.child("dotted_name").is_some() || path.kind() == "dotted_name" || statement.field("name").is_none() {
            self.facts.site(Role::Import, module, path);
        }
        self.note_import(module, path);
        if statement.child("wildcard_import").is_some() {
            self.facts.set_up(module);
            self.facts.bind(ScopeId::FILE, Namespace::Value, Binding::GLOB, module, true);
        }
        for item in statement.fields("name") {
            let Some(name) = item.field("name").unwrap_or(item).first() else { continue };
            // In a package's own file, `from . import name` is what makes the attribute: it means the submodule.
            let access = if self.is_package && path.text() == "." { Access::Step } else { ATTRIBUTE };
            let value = self.facts.member(module, name.name(), access);
            self.facts.site(Role::Import, value, item);
            self.note_imported_name(module, name, item);
            self.introduce(item.field("alias").unwrap_or(name), value);
        }
    }

    fn module(&mut self, path: Node<'_>) -> ExprId {
        let prefix = path.child("import_prefix");
        let mut names = children_of(if prefix.is_some() { path.child("dotted_name") } else { Some(path) });
        let start = match prefix {
            Some(prefix) => {
                let climbs = prefix.text().matches('.').count().saturating_sub(self.is_package.into());
                let here = self.facts.expr(Expr::Module(ScopeId::FILE));
                (0..climbs).fold(here, |module, _| self.facts.member(module, Layout::PARENT, Access::Step))
            }
            None => names.next().map(|first| self.facts.expr(Expr::Package(first.name()))).unwrap_or_default(),
        };
        names.fold(start, |module, name| self.facts.member(module, name.name(), Access::Step))
    }

    /// Records a string such as `"app.views.home"`, which settings, patches and plug-ins use in place of an import.
    pub(super) fn dotted_path(&mut self, content: Node<'_>) {
        let is_name = |segment: &str| !segment.is_empty() && segment.chars().all(|c| c == '_' || c.is_alphanumeric());
        let Some((first, rest)) = content.text().split_once('.') else { return };
        if is_name(first) && !first.starts_with(|c: char| c.is_ascii_digit()) && rest.split(['.', ':']).all(is_name) {
            let package = self.facts.expr(Expr::Package(Name::of(first)));
            let target =
                rest.split(['.', ':']).fold(package, |base, name| self.facts.member(base, Name::of(name), ATTRIBUTE));
            self.facts.site(Role::Implicit(Via::Text), target, content);
        }
    }
}
