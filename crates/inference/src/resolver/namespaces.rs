//! Packages that lie in each other and that any project may add to, and types that are declared in parts.

use lodemap_model::facts::{Expr, Namespace, ScopeId};
use lodemap_model::{Layout, Place, SymbolKey};

use super::Resolver;
use super::scopes::Search;
use crate::ty::{DefRef, Ty, Value};

impl<'a> Resolver<'a> {
    /// What a namespace has under a name: what the projects that the asker sees declare, or else a namespace.
    pub(super) fn in_namespace(&mut self, package: Place, search: &Search) -> Option<Value<'a>> {
        let Search { name, namespace, asker, .. } = *search;
        // Most names are foreign. Asking this first spares them a dependency on each namespace that the file imports.
        self.layout_step(Layout::GLOBAL, name).first()?;
        if self.rules.has_includes {
            return self.in_included(package, search);
        }
        let places = self.layout_step(package.key(), name);
        let mut found = Vec::new();
        for &place in places {
            let Some(facts) = self.facts(place.file) else { continue };
            let value = self.declared(facts, ScopeId(place.scope), name, namespace, |binding| binding.exported);
            found.extend(value.map(|value| (place.file, value)));
        }
        if found.is_empty() {
            let inner = places.iter().find(|place| self.facts(place.file).is_none());
            return inner
                .filter(|_| namespace == Namespace::Type && !search.is_in_import)
                .map(|&inner| Ty::Module(inner).into());
        }
        // Each program has its own names outside all namespaces. Elsewhere, a reference may have been overlooked.
        if self.layout_step(package.key(), Layout::PARENT).is_empty() {
            found.retain(|&(file, _)| self.can_use(asker, file));
        } else if let Some(passed_over) = &search.passed_over {
            found.retain(|&(file, _)| self.can_use(asker, file));
            passed_over.set(passed_over.get() || found.is_empty());
        } else {
            self.prefer(&mut found, |this, (file, _)| this.can_use(asker, file));
        }
        if namespace.holds_types() {
            self.prefer(&mut found, |this, (file, _)| this.root(file) == this.root(asker));
            // All parts of a type give the same value.
            found.dedup_by_key(|(_, value)| value.ty);
        }
        let values: Vec<_> = found.into_iter().map(|(_, value)| value).collect();
        (!values.is_empty()).then(|| self.gathered(&values))
    }

    /// Whether one file's project refers to a project that has the other. A file in no project is near to all.
    fn can_use(&mut self, user: SymbolKey, used: SymbolKey) -> bool {
        let Some(project) = self.root(user) else { return true };
        let holders = self.layout_step(used, Layout::ROOT);
        let visible = self.layout_step(project.key(), Layout::VISIBLE);
        holders.is_empty() || holders.iter().any(|holder| visible.contains(holder))
    }

    /// What the asker's project imports for all its files.
    pub(super) fn imported_by_project(&mut self, search: &mut Search) -> Option<Value<'a>> {
        search.is_in_import = true;
        self.project_imports(search.asker).iter().find_map(|&place| match self.facts(place.file) {
            Some(facts) => {
                let scope = ScopeId(place.scope);
                let aliased = self.declared(facts, scope, search.name, search.namespace, |_| true);
                aliased.or_else(|| self.through_globs(facts, scope, search, true))
            }
            None => self.in_namespace(place, search),
        })
    }

    pub fn project_imports(&mut self, file: SymbolKey) -> &'a [Place] {
        if !self.rules.has_namespaces {
            return &[];
        }
        let project = self.root(file).map_or(Layout::GLOBAL, Place::key);
        self.layout_step(project, Layout::PROJECT_IMPORTS)
    }

    /// All parts of a type, in the same order for each. Empty if it is not declared in parts.
    pub fn parts(&mut self, class: DefRef<'a>) -> &'a [DefRef<'a>] {
        let has_parts = self.rules.has_namespaces && !self.rules.has_includes;
        let (Expr::Package(name), true) = (class.facts.expr(class.value), has_parts) else {
            return &[];
        };
        if let Some(known) = self.known_parts.get(&class.key) {
            return known;
        }
        let project = self.root(class.facts.file);
        let mut parts = self.published(name, Namespace::Impl, Some(class.facts.file));
        parts.retain(|part| self.root(part.facts.file) == project);
        let parts = self.slice(&parts);
        self.known_parts.insert(class.key, parts);
        parts
    }
}
