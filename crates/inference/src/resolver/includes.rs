//! Where a file sees what the files that it includes declare, and a linker finds the bodies of that anywhere.

use lodemap_model::facts::{Access, Binding, DefKind, Expr, Facts, Modifiers, Namespace, ScopeId};
use lodemap_model::{Layout, Name, Place, SymbolKey};
use rustc_hash::FxHashSet;

use super::Resolver;
use super::members::Through;
use super::scopes::Search;
use crate::ty::{DefRef, Gap, Ty, Value};

/// No more files are taken into one.
const MAX_INCLUDED: usize = 4000;
const NEAR_INCLUDES: usize = 3;

/// The files that the one which is being resolved includes, as far as they have been needed.
#[derive(Default)]
pub(super) struct Included {
    seen: FxHashSet<SymbolKey>,
    /// In the order in which they were found, with the number of those whose own includes are among them.
    order: Vec<SymbolKey>,
    followed: usize,
}

impl<'a> Resolver<'a> {
    /// What a namespace has under a name: what the asker and the included files declare, or else a namespace.
    pub(super) fn in_included(&mut self, package: Place, search: &Search) -> Option<Value<'a>> {
        let Search { name, namespace, asker, .. } = *search;
        let shared = self.layout_step(package.key(), name);
        let mut values = Vec::new();
        let own = self.layout_step(package.key(), Layout::kept(asker, name));
        // A header may name a type that only its includer defines.
        let is_includers = own.is_empty() && asker != self.file.file && namespace.holds_types();
        let own = if is_includers { self.layout_step(package.key(), Layout::kept(self.file.file, name)) } else { own };
        for &place in own.iter().chain(shared) {
            let Some(facts) = self.facts(place.file) else { continue };
            let scope = ScopeId(place.scope);
            let has_it = self.bound(facts, scope, name).iter().any(|binding| binding.namespace == namespace);
            if has_it && (search.ignores_includes || place.file == asker || self.includes(place.file)) {
                values.extend(self.declared(facts, scope, name, namespace, |_| true));
            }
        }
        // A `using` takes in all that a name may be, and what is from outside may be anything.
        self.prefer(&mut values, |_, value| !value.targets.is_empty());
        let inner = shared.iter().find(|place| namespace == Namespace::Type && self.facts(place.file).is_none());
        (!values.is_empty()).then(|| self.gathered(&values)).or(inner.map(|&inner| Ty::Module(inner).into()))
    }

    /// A header is read as a part of the file that is being resolved.
    fn includes(&mut self, file: SymbolKey) -> bool {
        if self.included.seen.insert(self.file.file) {
            self.included.order.push(self.file.file);
        }
        while !self.included.seen.contains(&file) && self.included.order.len() < MAX_INCLUDED {
            let Some(&next) = self.included.order.get(self.included.followed) else { break };
            self.included.followed += 1;
            for place in self.layout_step(next, Layout::CHILDREN) {
                self.included.order.extend(self.included.seen.insert(place.file).then_some(place.file));
            }
        }
        self.included.seen.contains(&file)
    }

    pub(super) fn qualified(&mut self, package: Place, search: Search) -> Value<'a> {
        self.in_namespace(package, &search)
            .unwrap_or_else(|| self.unincluded(search, |this, search| this.in_namespace(package, search)))
    }

    /// A bare name that no included file declares. A macro may have hidden its declaration, but not its body.
    pub(super) fn undeclared(&mut self, facts: &'a Facts, scope: ScopeId, search: Search) -> Value<'a> {
        self.unincluded(search, |this, search| {
            let mut scopes = std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer);
            scopes.find_map(|scope| this.through_globs(facts, scope, search, true)).or_else(|| {
                let mut bodies = this.published(Layout::body(Name::of(""), search.name), Namespace::Impl, None);
                bodies.retain(|&body| namespace_of(body) == search.namespace);
                let values: Vec<_> = bodies.into_iter().map(|body| this.value_of(body)).collect();
                (!values.is_empty()).then(|| this.gathered(&values))
            })
        })
    }

    /// Looks again among all headers, since one may count on what its includer has included.
    fn unincluded(
        &mut self,
        mut search: Search,
        look: impl FnOnce(&mut Self, &mut Search) -> Option<Value<'a>>,
    ) -> Value<'a> {
        let Search { name, namespace, .. } = search;
        let foreign = self.foreign(name, namespace);
        let is_known = !matches!(foreign, Ty::ForeignItem(_)) || self.library.is_builtin(name);
        if is_known || self.layout_step(Layout::GLOBAL, name).is_empty() {
            return foreign.into();
        }
        search.ignores_includes = true;
        let found = look(self, &mut search);
        self.inferred |= found.is_some();
        // The types of the arguments may lead to a namespace that is not searched.
        found.unwrap_or(if namespace == Namespace::Value { Value::open(Gap::Missing) } else { foreign.into() })
    }

    /// The definitions of what is only declared. Each platform or program may have its own.
    pub fn bodies(&mut self, declaration: DefRef<'a>) -> Vec<DefRef<'a>> {
        let Some(key) = self.link_name(declaration).filter(|_| declaration.modifiers.has(Modifiers::OPEN)) else {
            return Vec::new();
        };
        let mut bodies = self.published(key, Namespace::Impl, None);
        bodies
            .retain(|&body| body.is_function() == declaration.is_function() && self.is_of_one_class(declaration, body));
        self.prefer(&mut bodies, |this, body| body.facts.file == this.file.file && this.are_alike(declaration, body));
        self.keep_fitting(declaration, &mut bodies);
        // A body that takes other parameters is another overload's, unless an edit has left the two apart.
        bodies.retain(|&body| {
            let is_counted_alike = self.count_of(body) == self.count_of(declaration);
            let mut others = self.namesakes(declaration).into_iter().filter(|&other| other != declaration).peekable();
            others.peek().is_none() && (is_counted_alike || self.is_near(body.facts.file, declaration.facts.file))
                || self.are_alike(declaration, body)
                || is_counted_alike && others.all(|other| !self.are_alike(other, body))
        });
        bodies
    }

    /// Whether a file has a header among its nearer includes. Another program's namesake has not.
    fn is_near(&mut self, file: SymbolKey, header: SymbolKey) -> bool {
        let mut level = vec![file];
        for _ in 0..NEAR_INCLUDES {
            if level.contains(&header) {
                break;
            }
            level = level
                .into_iter()
                .flat_map(|from| self.layout_step(from, Layout::CHILDREN))
                .map(|place| place.file)
                .collect();
            level.sort_unstable();
            level.dedup();
        }
        level.contains(&header)
    }

    /// What a body that stands apart from its class or its header defines.
    pub fn declarations(&mut self, body: DefRef<'a>) -> Vec<DefRef<'a>> {
        let Some(key) = self.link_name(body).filter(|_| !body.modifiers.has(Modifiers::OPEN)) else {
            return Vec::new();
        };
        let namespace = namespace_of(body);
        let owner = self.tys(body.facts, body.bases).first().copied();
        let mut found = match owner.map(|owner| (owner, self.path_owner(owner))) {
            Some((_, Ty::Named(class, _))) => self.own_members(class, body.name, namespace),
            Some((owner, _)) => self.member(body.facts, owner, body.name, Access::In(namespace)).targets.to_vec(),
            None => Vec::new(),
        };
        found.retain(|&other| other.modifiers.has(Modifiers::OPEN) && self.link_name(other) == Some(key));
        self.keep_fitting(body, &mut found);
        found.retain(|&declaration| self.bodies(declaration).contains(&body));
        found
    }

    /// The declarations of a name that stand beside one.
    fn namesakes(&mut self, declaration: DefRef<'a>) -> Vec<DefRef<'a>> {
        let facts = declaration.facts;
        let own = facts.bindings[facts.bindings.partition_point(|binding| binding.name < declaration.name)..].iter();
        let is_it = |binding: &&Binding| matches!(facts.expr(binding.value), Expr::Def(id) if facts.def(id).key == declaration.key);
        let Some(binding) = own.take_while(|binding| binding.name == declaration.name).find(is_it) else {
            return Vec::new();
        };
        self.definitions(facts, binding.scope, declaration.name, binding.namespace)
    }

    fn link_name(&self, def: DefRef<'a>) -> Option<Name> {
        let is_linked = self.rules.has_includes && (def.is_function() || def.kind == DefKind::Variable);
        match def.facts.expr(def.value) {
            Expr::Package(key) if is_linked && !self.is_library(def) => Some(key),
            _ => None,
        }
    }

    /// Two classes may have one name.
    fn is_of_one_class(&mut self, declaration: DefRef<'a>, body: DefRef<'a>) -> bool {
        let class = self.parent(declaration);
        let Some(&owner) = body.facts.list(body.bases).first().filter(|_| class.kind == DefKind::Class) else {
            return true;
        };
        let owners = self.value(body.facts, owner).targets;
        owners.is_empty() || owners.contains(&class)
    }

    fn keep_fitting(&mut self, one: DefRef<'a>, others: &mut Vec<DefRef<'a>>) {
        self.prefer(others, |this, other| this.count_of(other) == this.count_of(one));
        self.prefer(others, |this, other| this.are_alike(one, other));
        self.prefer(others, |_, other| other.modifiers.has(Modifiers::SEALED) == one.modifiers.has(Modifiers::SEALED));
    }

    pub fn count_of(&self, function: DefRef<'a>) -> u32 {
        function.params.len.saturating_sub(u32::from(function.kind.has_receiver()))
    }

    /// Whether two functions take the same.
    pub(super) fn are_alike(&mut self, a: DefRef<'a>, b: DefRef<'a>) -> bool {
        let [own, other] = [a, b].map(|def| self.value_of(def).ty);
        self.has_same_parameters(own, other)
    }

    /// Where a class has both operators, they are taken to lead to the same.
    pub(super) fn pointee(&mut self, pointer: Ty<'a>) -> Ty<'a> {
        let operator =
            |this: &mut Self, name| this.inherited(pointer, Name::of(name), Namespace::Value, Through::Value);
        match pointer {
            Ty::Named(class, &[target]) if class.name == Name::of("_pointer") => target,
            _ if let Some(star) = operator(self, "operator*") => self.call_ty(star.ty),
            _ if let Some(arrow) = operator(self, "operator->") => {
                let inner = self.call_ty(arrow.ty);
                self.step(|this| this.map_union(inner, Self::pointee)).unwrap_or_default()
            }
            // A pointer or an iterator from outside most likely leads to the one type that it is given.
            Ty::Foreign(_, &[target]) => {
                self.inferred = true;
                target
            }
            Ty::Foreign(..) => self.foreign_result(pointer, &[]),
            // A `typedef` may give the name of a struct to a pointer to it, and a function is its own pointer.
            _ => pointer,
        }
    }
}

fn namespace_of(def: DefRef<'_>) -> Namespace {
    if def.is_function() { Namespace::Value } else { Namespace::Field }
}
