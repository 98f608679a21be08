//! Namespaces that any file may add to, and that hold functions and variables as well as types.
//!
//! A member is bound in the file's scope under its full name. Each namespace that is open has a scope of its own, in
//! which the short names that the code uses lead to the full ones.

use lodemap_model::Name;
use lodemap_model::facts::{Expr, Namespace, ScopeId};

use super::Reader;
use crate::toolkit::syntax::Node;

/// Those further out are not searched: each costs a binding for every name that the code uses.
const MAX_OPEN: usize = 16;

/// A namespace whose members need no qualifier here.
#[derive(Clone, Copy)]
pub(super) struct Open {
    scope: ScopeId,
    path: Name,
    /// It is imported, so its members stand beside those further out and do not hide them.
    is_imported: bool,
}

impl<'t> Reader<'_, 't> {
    pub(super) fn namespace(&mut self, node: Node<'t>, name: Node<'t>) {
        let outer = self.facts.at;
        let around = self.around;
        let already_open = self.namespaces.len();
        for segment in segments(name) {
            let path = within(self.around.namespace, segment);
            self.around.namespace = Some(path);
            self.open_namespace(path, false);
        }
        self.children(node);
        self.namespaces.truncate(already_open);
        (self.facts.at, self.around) = (outer, around);
    }

    /// The name may start at the top or in the namespace around it.
    pub(super) fn import_namespace(&mut self, name: Node<'t>) {
        self.take_all(name);
        for start in std::iter::once(None).chain(self.around.namespace.map(Some)) {
            if let Some(path) = segments(name).fold(start, |outer, segment| Some(within(outer, segment))) {
                self.open_namespace(path, true);
            }
        }
    }

    /// What a definition at the top of the current namespace is bound under.
    pub(super) fn full_name(&self, name: Name) -> Name {
        within(self.around.namespace, name)
    }

    /// Lets a name that is used here find the members of the open namespaces.
    pub(super) fn look_in_namespaces(&mut self, name: Name, namespace: Namespace) {
        for &Open { scope, path, is_imported } in self.namespaces.iter().rev().take(MAX_OPEN) {
            if !self.forwarded.insert((scope, name, namespace)) {
                continue;
            }
            let member =
                self.facts.expr(Expr::Name { scope: ScopeId::FILE, name: within(Some(path), name), namespace });
            self.facts.bind(scope, namespace, name, member, false);
            if let Some(outer) = self.facts.facts.scope(scope).outer.filter(|_| is_imported) {
                let further_out = self.facts.expr(Expr::Name { scope: outer, name, namespace });
                self.facts.bind(scope, namespace, name, further_out, false);
            }
        }
    }

    fn open_namespace(&mut self, path: Name, is_imported: bool) {
        if !self.namespaces.iter().rev().take(MAX_OPEN).any(|open| open.path == path) {
            self.facts.enter_block();
            self.namespaces.push(Open { scope: self.facts.at.scope, path, is_imported });
        }
    }
}

fn segments(name: Node<'_>) -> impl Iterator<Item = Name> {
    name.text().split("::").map(str::trim).filter(|segment| !segment.is_empty()).map(Name::of)
}

fn within(namespace: Option<Name>, name: Name) -> Name {
    namespace.map_or(name, |namespace| namespace.and(name))
}
