//! What a test runner runs for a test: the fixtures that it asks for, and the set-up that every test gets.

use lodemap_model::facts::{Access, Binding, DefKind, ExprId, Facts, Namespace, ScopeId};
use lodemap_model::{Layout, Name, Place};
use rustc_hash::FxHashSet;

use super::Resolver;
use super::hierarchy::MAX_ANCESTORS;
use super::scopes::Search;
use crate::ty::{DefRef, Subst, Ty, Value};

/// A walk through the modules and classes that bind [`Binding::EVERY`], each of which may name others.
#[derive(Default)]
struct Gathering<'a> {
    found: Vec<DefRef<'a>>,
    seen: FxHashSet<Place>,
    waiting: Vec<Place>,
}

impl Gathering<'_> {
    fn enter(&mut self, place: Place) {
        if self.seen.insert(place) {
            self.waiting.push(place);
        }
    }
}

impl<'a> Resolver<'a> {
    /// The fixture that a test or another fixture asks for: from its class, its module, or the nearest file of fixtures.
    pub fn fixture(&mut self, asker: DefRef<'a>, name: Name) -> Value<'a> {
        let owner = if asker.kind == DefKind::Class { asker } else { self.parent(asker) };
        let classes = if owner.kind == DefKind::Class { self.lineage(owner) } else { &[] };
        let classes = classes
            .iter()
            .filter_map(|class| if let Ty::Named(def, _) = class { Some((def.facts, def.members?)) } else { None });
        let files =
            self.layout_step(asker.facts.file, Layout::FIXTURES).iter().filter_map(|place| self.facts(place.file));
        let scopes: Vec<_> =
            classes.chain([asker.facts].into_iter().chain(files).map(|facts| (facts, ScopeId::FILE))).collect();
        for (facts, scope) in scopes {
            let own = self.declared(facts, scope, name, Namespace::Fixture, |_| true);
            let imported = own.or_else(|| self.declared(facts, scope, name, Namespace::Value, |_| true));
            let value = imported.or_else(|| {
                self.through_globs(facts, scope, &mut Search::new(facts.file, name, Namespace::Fixture), true)
            });
            let targets = value.iter().flat_map(|value| value.targets).copied();
            let found: Vec<_> = targets.filter(|target| target.kind == DefKind::Fixture && *target != asker).collect();
            if let Some(&fixture) = found.last() {
                let ty = self.pending(fixture, Subst::default(), Ty::Unknown);
                return Value { ty, targets: self.slice(&found), gap: None };
            }
        }
        Value::default()
    }

    /// What a module offers the test runner under a name, or the fixture that a function which declares tests has.
    pub(super) fn offered(&mut self, facts: &'a Facts, holder: ExprId, name: Name) -> Value<'a> {
        let holder = self.value(facts, holder);
        if holder.targets.is_empty() {
            return self.member(facts, holder.ty, name, Access::In(Namespace::Fixture));
        }
        let mut functions = holder.targets.to_vec();
        let mut found = Vec::new();
        for index in 0..MAX_ANCESTORS {
            let Some(&function) = functions.get(index) else { break };
            let own = self.definitions(function.facts, ScopeId::FILE, function.name.and(name), Namespace::Fixture);
            if own.is_empty() {
                for extended in self.bound(function.facts, ScopeId::FILE, function.name.and(Binding::GLOB)) {
                    functions.extend(self.value(function.facts, extended.value).targets);
                }
            }
            found.extend(own);
        }
        Value { targets: self.slice(&found), ..Value::default() }
    }

    /// What runs for every test of the file that is being resolved.
    pub fn set_up_of_file(&mut self) -> Vec<DefRef<'a>> {
        let file = self.file;
        let mut gathering = Gathering::default();
        gathering.enter(Place::of_file(file.file));
        for &place in self.layout_step(file.file, Layout::FIXTURES) {
            gathering.found.extend(self.listed_by(Ty::Module(place), Binding::TOP_LEVEL));
            gathering.enter(place);
        }
        let asker = self.def(file, Default::default());
        for used in self.layout_step(file.file, Layout::USED_FIXTURES) {
            gathering.found.extend(self.fixture(asker, used.name()).targets);
        }
        self.gather(gathering)
    }

    /// What a class or a module runs for the tests that have it.
    pub fn set_up_of(&mut self, value: Value<'a>) -> Vec<DefRef<'a>> {
        let mut gathering = Gathering::default();
        self.add_set_up(value, &mut gathering);
        self.gather(gathering)
    }

    fn gather(&mut self, mut gathering: Gathering<'a>) -> Vec<DefRef<'a>> {
        while let Some(place) = gathering.waiting.pop() {
            let Some(facts) = self.facts(place.file) else { continue };
            let bindings = self.bound(facts, ScopeId(place.scope), Binding::EVERY);
            for binding in bindings.iter().filter(|binding| binding.namespace == Namespace::Fixture) {
                self.start_site();
                let value = self.value(facts, binding.value);
                self.add_set_up(value, &mut gathering);
            }
        }
        gathering.found
    }

    fn add_set_up(&mut self, value: Value<'a>, gathering: &mut Gathering<'a>) {
        gathering.found.extend(value.targets);
        for &ty in self.force(value.ty).alternatives() {
            match ty {
                Ty::Module(place) => gathering.enter(place),
                Ty::Named(class, _) | Ty::Param(class) | Ty::Type(&Ty::Named(class, _)) => {
                    for &ancestor in self.lineage(class) {
                        let Ty::Named(def, _) = ancestor else { continue };
                        gathering.found.extend(self.listed_in_package(def, Namespace::Fixture));
                        if let Some(scope) = def.members {
                            gathering.enter(Place { file: def.facts.file, scope: scope.0 });
                        }
                    }
                }
                _ => {}
            }
        }
    }
}
