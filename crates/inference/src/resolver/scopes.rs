//! Names: lexical scopes, modules, glob imports, packages and the standard library.

use std::cell::Cell;

use lodemap_languages::{Library, Rules};
use lodemap_model::facts::{Access, Binding, DefId, Expr, Facts, Namespace, ScopeId};
use lodemap_model::{Layout, Name, Place, SymbolKey};
use rustc_hash::FxHashSet;

use super::Resolver;
use super::members::Through;
use crate::ty::{DefRef, Gap, Ty, Value};

/// A name that more files publish, as in generated code, is only looked for nearby.
const MAX_PUBLISHERS: usize = 500;

/// One look-up through glob imports, which may form cycles.
pub struct Search {
    pub name: Name,
    pub namespace: Namespace,
    /// The file in which the name is written.
    pub(super) asker: SymbolKey,
    /// The namespace that is being searched was imported, which brings its types but not the namespaces in it.
    pub(super) is_in_import: bool,
    /// A declaration counts although its file is not included.
    pub(super) ignores_includes: bool,
    /// What a project declares that the asker's does not refer to is passed over, and then noted here.
    pub(super) passed_over: Option<Cell<bool>>,
    pub visited: FxHashSet<Place>,
    /// The modules whose private names the importer sees, found when the first glob is met.
    enclosing: Vec<Place>,
    /// A glob of a foreign module was passed, which may be where the name comes from.
    pub met_foreign_glob: bool,
}

impl Search {
    pub(super) fn new(asker: SymbolKey, name: Name, namespace: Namespace) -> Search {
        Search {
            name,
            namespace,
            asker,
            is_in_import: false,
            ignores_includes: false,
            passed_over: None,
            visited: FxHashSet::default(),
            enclosing: Vec::new(),
            met_foreign_glob: false,
        }
    }
}

impl<'a> Resolver<'a> {
    pub fn name(&mut self, facts: &'a Facts, scope: ScopeId, name: Name, namespace: Namespace) -> Value<'a> {
        if namespace == Namespace::Macro {
            let named = self.macro_named(facts, name);
            let is_local = named.targets.iter().all(|target| std::ptr::eq(target.facts, facts));
            let imported =
                if is_local { None } else { self.declared(facts, ScopeId::FILE, name, Namespace::Type, |_| true) };
            return imported.filter(|value| matches!(value.ty, Ty::ForeignItem(_))).map_or(named, |_| Value::default());
        }
        let may_be_package = self.rules.packages_in_scope && namespace == self.rules.types;
        let mut search = Search { passed_over: Some(Cell::new(false)), ..Search::new(facts.file, name, namespace) };
        let mut found = self.in_scopes(facts, scope, &mut search);
        // The project may have a reference that was overlooked.
        if found.is_none() && search.passed_over.take().is_some_and(Cell::into_inner) {
            search = Search::new(facts.file, name, namespace);
            found = self.in_scopes(facts, scope, &mut search);
        }
        if let Some(value) = found {
            return value;
        }
        if self.rules.has_includes {
            return self.undeclared(facts, scope, search);
        }
        let may_be_dependency = may_be_package && self.rules.has_traits && !name.is_capitalised();
        let may_be_added = self.rules.libraries_may_add(namespace);
        if self.is_builtin(facts, name) || search.met_foreign_glob || may_be_dependency || may_be_added {
            return self.foreign(name, namespace).into();
        }
        self.ambient(facts, name, namespace).unwrap_or(Value::open(Gap::Missing))
    }

    /// From a scope outwards, and then in what the project imports.
    fn in_scopes(&mut self, facts: &'a Facts, scope: ScopeId, search: &mut Search) -> Option<Value<'a>> {
        let Search { name, namespace, .. } = *search;
        let may_be_package = self.rules.packages_in_scope && namespace == self.rules.types;
        for scope in std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer) {
            let found = self.declared(facts, scope, name, namespace, |_| true);
            let found = found.or_else(|| may_be_package.then(|| self.package(facts, name)).flatten());
            if let Some(value) = found.or_else(|| self.through_globs(facts, scope, search, true)) {
                return Some(value);
            }
        }
        if self.rules.has_includes { None } else { self.imported_by_project(search) }
    }

    /// A file of another language in the family has its own.
    pub(super) fn is_builtin(&self, facts: &Facts, name: Name) -> bool {
        self.library.is_builtin(name)
            || facts.language != self.file.language && Library::seen_from(facts.language).is_builtin(name)
    }

    /// What a tool imports for a file that uses a name without declaring it.
    fn ambient(&mut self, facts: &'a Facts, name: Name, namespace: Namespace) -> Option<Value<'a>> {
        let &package = self.layout_step(facts.file, Layout::AMBIENT).first()?;
        let found = self.package_member(package, name, namespace);
        // The tool's settings, which say from where it imports, are not read.
        self.inferred |= found.is_some();
        found.or_else(|| {
            Some(self.foreign(name, namespace)).filter(|ty| !matches!(ty, Ty::ForeignItem(_))).map(Value::from)
        })
    }

    /// What a scope itself binds a name to. A definition hides an import, whose namespace is only a guess.
    pub fn declared(
        &mut self,
        facts: &'a Facts,
        scope: ScopeId,
        name: Name,
        namespace: Namespace,
        is_visible: impl Fn(&Binding) -> bool,
    ) -> Option<Value<'a>> {
        let bindings = self
            .bound(facts, scope, name)
            .iter()
            .filter(|binding| binding.namespace == namespace && is_visible(binding));
        // Where any scope may have a namesake, an imported class even comes before the file's own.
        let imports_first = namespace == Namespace::Type && Rules::of(facts.language).has_receivers;
        let comes_first = |binding: &Binding| matches!(facts.expr(binding.value), Expr::Def(_)) != imports_first;
        let has_first = bindings.clone().any(comes_first);
        let values = bindings
            .clone()
            .filter(|binding| !has_first || comes_first(binding))
            .map(|binding| self.value(facts, binding.value));
        // An import that leads back to itself, as `use log::log` does, has neither a type nor a target.
        let mut values: Vec<_> = values
            .filter(|value| !value.is_missing() && (value.ty != Ty::Unknown || !value.targets.is_empty()))
            .collect();
        // Under a condition, an import of something else in the workspace is the definition's twin.
        let mut hidden = bindings.filter(|binding| has_first && !comes_first(binding)).peekable();
        if hidden.peek().is_some() && facts.conditions(scope, name).next().is_some() {
            for import in hidden {
                let twin = self.value(facts, import.value);
                let is_new = |&target: &DefRef<'a>| {
                    !self.is_library(target) && values.iter().all(|known| !known.targets.contains(&target))
                };
                if twin.targets.iter().any(is_new) {
                    values.insert(0, twin);
                }
            }
        }
        (!values.is_empty()).then(|| self.gathered(&values))
    }

    pub fn module_member(&mut self, module: Place, name: Name, namespace: Namespace) -> Value<'a> {
        if self.rules.has_packages {
            return self.package_member(module, name, namespace).unwrap_or(Value::open(Gap::Missing));
        }
        let mut search = Search::new(self.file.file, name, namespace);
        let scope = ScopeId(module.scope);
        let facts = self.facts(module.file);
        let declared = facts.and_then(|facts| self.declared(facts, scope, name, namespace, |_| true));
        let stub = |this: &mut Self| {
            let stub = this.layout_step(module.key(), Layout::STUB).first()?;
            this.declared(this.facts(stub.file)?, scope, name, namespace, |_| true)
        };
        let submodule =
            |this: &mut Self| if this.rules.packages_in_scope { None } else { this.submodule(module, name) };
        let found = declared.or_else(|| self.through_globs(facts?, scope, &mut search, true));
        match found.or_else(|| submodule(self)).or_else(|| stub(self)) {
            Some(value) => value,
            None if name != Binding::WHOLE_MODULE
                && let Some(whole) = self.whole_module(module) =>
            {
                let access = Access::In(Namespace::Value);
                self.step(|this| this.member(this.file, whole, name, access)).unwrap_or_default()
            }
            None if search.met_foreign_glob || module.file == self.library.facts.file => {
                self.foreign(name, namespace).into()
            }
            None => Value::open(Gap::Missing),
        }
    }

    /// The value that stands for a module, if it has given itself one.
    pub fn whole_module(&mut self, module: Place) -> Option<Ty<'a>> {
        self.rules.function_class?;
        let whole = self.declared(
            self.facts(module.file)?,
            ScopeId(module.scope),
            Binding::WHOLE_MODULE,
            Namespace::Value,
            |_| true,
        )?;
        match self.force(whole.ty) {
            Ty::Module(other) => self.step(|this| this.whole_module(other))?.or(Some(Ty::Module(other))),
            whole => Some(whole),
        }
    }

    /// What the files of a package declare under a name. Of a package in several projects, the nearest part is taken.
    pub fn package_member(&mut self, package: Place, name: Name, namespace: Namespace) -> Option<Value<'a>> {
        let mut files: Vec<_> =
            self.layout_step(package.key(), name).iter().filter_map(|place| self.facts(place.file)).collect();
        // Functions of one name add to each other.
        if !self.rules.has_overloads || !matches!(namespace, Namespace::Value | Namespace::Extension) {
            self.prefer(&mut files, |this, facts| this.root(facts.file) == this.root(this.file.file));
        }
        let declared = |facts| self.declared(facts, ScopeId::FILE, name, namespace, |binding| binding.exported);
        let values: Vec<_> = files.into_iter().filter_map(declared).collect();
        (!values.is_empty()).then(|| self.gathered(&values))
    }

    pub fn submodule(&mut self, module: Place, name: Name) -> Option<Value<'a>> {
        let places: Vec<_> = self.layout_step(module.key(), name).iter().map(|&place| Ty::Module(place)).collect();
        (!places.is_empty()).then(|| self.union(&places).into())
    }

    /// The latest glob wins. `sees_private` says that the look-up comes from inside the scope.
    pub(super) fn through_globs(
        &mut self,
        facts: &'a Facts,
        scope: ScopeId,
        search: &mut Search,
        sees_private: bool,
    ) -> Option<Value<'a>> {
        let globs = self.bound(facts, scope, Binding::GLOB);
        if globs.len() > 1
            && let Some(barrel) = self.as_barrel(facts, scope, sees_private)
        {
            return self.through_barrel(facts, barrel, search);
        }
        let mut found = Vec::new();
        for glob in globs.iter().rev().filter(|glob| glob.exported || sees_private) {
            if self.rules.has_traits && search.enclosing.is_empty() {
                search.enclosing = self.enclosing_modules(facts, scope);
            }
            let source = self.ty(facts, glob.value);
            search.is_in_import = !glob.exported;
            found.extend(source.alternatives().iter().filter_map(|&source| self.through_glob(source, search)));
            // Where a clash is an error, two globs with one name are `cfg` twins.
            if !found.is_empty() && !self.rules.has_traits {
                break;
            }
        }
        (!found.is_empty()).then(|| self.join(&found))
    }

    pub fn enclosing_modules(&mut self, facts: &'a Facts, scope: ScopeId) -> Vec<Place> {
        let mut modules = Vec::new();
        let mut next = Some((facts, scope));
        while let Some((facts, scope)) = next {
            let mut def = self.def(facts, facts.scope(scope).owner);
            while def.key != facts.file {
                modules.extend(def.members.map(|scope| Place { file: facts.file, scope: scope.0 }));
                def = self.parent(def);
            }
            modules.push(Place::of_file(facts.file));
            let parent = self.layout_step(facts.file, Layout::PARENT).first().filter(|place| !modules.contains(place));
            next = parent.and_then(|parent| Some((self.facts(parent.file)?, ScopeId(parent.scope))));
        }
        modules
    }

    /// The module or the enum whose names a glob of `source` brings.
    pub fn glob_source(&mut self, source: Ty<'a>) -> Option<Place> {
        match source {
            Ty::Module(place) => Some(place),
            Ty::Type(&path) if let Ty::Named(def, _) = self.instance(source, path.arguments()) => {
                Some(Place { file: def.facts.file, scope: def.members?.0 })
            }
            _ => None,
        }
    }

    pub(super) fn through_glob(&mut self, source: Ty<'a>, search: &mut Search) -> Option<Value<'a>> {
        let place = match source {
            Ty::Module(package) if self.rules.has_namespaces => return self.in_namespace(package, search),
            Ty::Module(package) if self.rules.has_packages => {
                return self.package_member(package, search.name, search.namespace);
            }
            // The members of a class are in scope inside it, and where its static ones are imported.
            Ty::Param(_) | Ty::Type(_) if !self.rules.has_traits => {
                let class = if let Ty::Type(&class) = source { class } else { source };
                let may_be_inherited = !search.namespace.holds_types();
                search.met_foreign_glob |= may_be_inherited && self.has_foreign_base(class);
                let own = self.inherited(class, search.name, search.namespace, Through::Value);
                return own.or_else(|| self.of_companion(class, search.name, search.namespace));
            }
            // A closure's or a function's receiver brings its extensions, but not the types in it.
            Ty::Named(..) | Ty::Bounded(_) if search.namespace == Namespace::Extension => {
                return self.inherited(source, search.name, search.namespace, Through::Value);
            }
            Ty::ForeignItem(owner) => {
                // A package of classes brings no methods or fields.
                search.met_foreign_glob |= !self.rules.has_overloads
                    || self.rules.has_receivers
                    || owner.is_capitalised()
                    || search.namespace == Namespace::Type;
                return None;
            }
            _ => self.glob_source(source).filter(|&place| search.visited.insert(place))?,
        };
        let facts = self.facts(place.file)?;
        let scope = ScopeId(place.scope);
        let sees_private = search.enclosing.contains(&place);
        let declared =
            self.declared(facts, scope, search.name, search.namespace, |binding| binding.exported || sees_private);
        declared.or_else(|| self.step(|this| this.through_globs(facts, scope, search, sees_private))?)
    }

    /// A package of the workspace that `facts` can import. A real module wins over a mere folder.
    pub fn package(&mut self, facts: &'a Facts, name: Name) -> Option<Value<'a>> {
        let mut folders = Vec::new();
        for &root in self.layout_step(facts.file, Layout::SEARCH) {
            for &place in self.layout_step(root.key(), name) {
                if self.facts(place.file).is_some() {
                    return Some(Ty::Module(place).into());
                }
                folders.push(Ty::Module(place));
            }
        }
        (!folders.is_empty()).then(|| self.union(&folders).into())
    }

    /// A name from outside the workspace, which the library may declare.
    pub fn foreign(&mut self, name: Name, namespace: Namespace) -> Ty<'a> {
        let mut search = Search::new(self.file.file, name, namespace);
        let library = &self.library.facts;
        let declared = self.declared(library, ScopeId::FILE, name, namespace, |_| true);
        let variant = || {
            self.rules.has_traits
                && name.is_capitalised()
                && self.library.is_builtin(name)
                && namespace == Namespace::Value
        };
        let found = if declared.is_none() && variant() {
            self.through_globs(library, ScopeId::FILE, &mut search, true)
        } else {
            declared
        };
        found.map_or(Ty::ForeignItem(name), |value| self.force(value.ty))
    }

    pub fn foreign_type(&mut self, name: Name) -> Ty<'a> {
        self.foreign(name, self.rules.types)
    }

    /// All that files of this language have published under a name, and what `home` and the library hold under it.
    pub fn published(&mut self, name: Name, namespace: Namespace, home: Option<SymbolKey>) -> Vec<DefRef<'a>> {
        let mut files: Vec<_> =
            self.layout_step(Layout::GLOBAL, name).iter().take(MAX_PUBLISHERS + 1).map(|place| place.file).collect();
        if files.len() > MAX_PUBLISHERS {
            self.limited = true;
            files = vec![self.file.file];
        }
        for file in home.into_iter().chain([self.library.facts.file]) {
            if !files.contains(&file) {
                files.insert(0, file);
            }
        }
        let files: Vec<_> = files
            .into_iter()
            .filter_map(|file| self.facts(file))
            .filter(|publisher| publisher.language.family() == self.file.language.family())
            .collect();
        files.into_iter().flat_map(|facts| self.definitions(facts, ScopeId::FILE, name, namespace)).collect()
    }

    /// The definitions that a scope binds a name to directly.
    pub fn definitions(
        &mut self,
        facts: &'a Facts,
        scope: ScopeId,
        name: Name,
        namespace: Namespace,
    ) -> Vec<DefRef<'a>> {
        let bindings = self.bound(facts, scope, name).iter().filter(|binding| binding.namespace == namespace);
        let ids =
            bindings.filter_map(|binding| if let Expr::Def(id) = facts.expr(binding.value) { Some(id) } else { None });
        ids.map(|id| self.def(facts, id)).collect()
    }

    /// Macros follow the order of text, not of modules, so the nearest is taken: in the file, the crate, or a dependency.
    pub fn macro_named(&mut self, facts: &'a Facts, name: Name) -> Value<'a> {
        let own_root = self.root(facts.file);
        let mut ranked = Vec::new();
        for def in self.published(name, Namespace::Macro, None) {
            let distance =
                if std::ptr::eq(def.facts, facts) { 0 } else { 1 + u8::from(self.root(def.facts.file) != own_root) };
            ranked.push((distance, def));
        }
        let nearest = ranked.iter().map(|(distance, _)| *distance).min();
        self.inferred |= nearest == Some(2);
        ranked.retain(|(distance, _)| Some(*distance) == nearest);
        let values: Vec<_> = ranked.into_iter().map(|(_, def)| self.value_of(def)).collect();
        if values.is_empty() { Value::default() } else { self.join(&values) }
    }

    pub(super) fn root(&mut self, file: SymbolKey) -> Option<Place> {
        self.layout_step(file, Layout::ROOT).first().copied()
    }

    /// The same definition in the file that `step` leads to: in a module's stub, or in a stub's module.
    pub fn counterpart(&mut self, def: DefRef<'a>, step: Name) -> Option<DefRef<'a>> {
        if self.rules.is_static || self.is_library(def) {
            return None;
        }
        let other = self.layout_step(def.facts.file, step).first()?;
        let other = self.facts(other.file)?;
        let owner = if def.parent == DefId::FILE {
            self.def(other, DefId::FILE)
        } else {
            let parent = self.parent(def);
            self.counterpart(parent, step)?
        };
        self.definitions(other, owner.members?, def.name, Namespace::Value).pop()
    }
}
