//! Includes, packages, and the types that come from them.

use std::collections::BTreeSet;

use lodemap_model::facts::{Access, Binding, Expr, ExprId, Namespace, Role, ScopeId};
use lodemap_model::{Layout, Name};

use super::Reader;
use super::layout::PACKAGE;
use crate::toolkit::layout::RELATIVE;
use crate::toolkit::marks::Import;
use crate::toolkit::syntax::Node;

/// More imports of whole packages are not searched: each costs a look-up for every type that the file names.
const MAX_PACKAGES: usize = 48;

#[derive(Default)]
pub(super) struct Packages<'t> {
    /// Those whose types need no qualifier, nearest first, each with the line that says so.
    open: Vec<(String, Node<'t>)>,
    /// The names that may be such types.
    types: BTreeSet<&'t str>,
    has_own: bool,
}

impl<'t> Packages<'t> {
    pub(super) fn is_in_use(&self) -> bool {
        self.has_own
    }

    pub(super) fn note_type(&mut self, name: Node<'t>) {
        if name.text().starts_with(char::is_uppercase) {
            self.types.insert(name.text());
        }
    }
}

impl<'t> Reader<'_, 't> {
    /// Opens the file's own package, if its path has told that already.
    pub(super) fn open_package_of_path(&mut self, root: Node<'t>) {
        if !self.facts.summary.package.is_empty() {
            self.packages.has_own = true;
            self.packages.open.push((self.facts.summary.package.clone(), root));
        }
    }

    pub(super) fn import(&mut self, import: Import, captured: Node<'t>) {
        self.take_all(captured);
        let path = captured.unquoted_text();
        match import {
            Import::Relative => self.include(format!("{RELATIVE}{}", path.trim_start_matches('/')), captured),
            Import::Searched => self.include(path.to_owned(), captured),
            Import::Package => self.packages.open.push((path.to_owned(), captured)),
        }
    }

    /// Brings all that a file defines into scope.
    pub(super) fn include(&mut self, import: String, at: Node<'t>) {
        let source = self.step(import);
        self.facts.site(Role::Import, source, at);
        self.facts.bind(ScopeId::FILE, Namespace::Value, Binding::GLOB, source, false);
    }

    /// Binds each type that the file names to the first of its open packages that has it.
    pub(super) fn bind_packaged_types(&mut self) {
        let Packages { open, types, .. } = std::mem::take(&mut self.packages);
        for name in types.into_iter().filter(|_| !open.is_empty()) {
            let name = Name::of(name);
            let readings: Vec<_> =
                open.iter().take(MAX_PACKAGES).map(|(package, at)| self.type_in(package, name, *at)).collect();
            let class = self.facts.of_list(&readings, Expr::First);
            self.facts.bind(ScopeId::FILE, Namespace::Type, name, class, false);
        }
    }

    /// A package's type. A package is many files, so what is imported `at` is the file that has the type.
    fn type_in(&mut self, package: &str, name: Name, at: Node<'_>) -> ExprId {
        let package = self.step(format!("{PACKAGE}{package}"));
        let file = self.facts.member(package, name, Access::Step);
        self.facts.site(Role::Import, file, at);
        self.facts.member(file, name, Access::In(Namespace::Type))
    }

    /// What the layout makes of an import. One that leads nowhere must not make every unknown name a foreign one.
    fn step(&mut self, import: String) -> ExprId {
        let file = self.facts.expr(Expr::Module(ScopeId::FILE));
        let name = Layout::import(&import);
        self.facts.summary.imports.push(import);
        self.facts.member(file, name, Access::Step)
    }

    fn take_all(&mut self, path: Node<'_>) {
        self.taken.extend(path.descendants().map(|part| part.span().start));
    }
}
