//! Functions that are declared outside a type, and called as its methods.

use lodemap_model::facts::{Access, Binding, Facts, Namespace, ScopeId};
use lodemap_model::{Layout, Name};

use super::Resolver;
use super::fitting::{Fit, Phase};
use super::generics::Solution;
use super::members::SOME_FIELD;
use super::scopes::Search;
use crate::ty::{DefRef, Function, Gap, Subst, Ty, Value};

impl<'a> Resolver<'a> {
    /// All that `base.name(…)` may call: methods and then extensions, or else a field that holds a function.
    pub(super) fn method_or_extension(
        &mut self,
        facts: &'a Facts,
        scope: ScopeId,
        base: Ty<'a>,
        name: Name,
    ) -> Value<'a> {
        let own = self.member(facts, base, name, Access::In(Namespace::Value));
        let has_methods = own.targets.iter().any(|def| def.is_function());
        let held = if has_methods { Ty::Unknown } else { self.force(own.ty) };
        if matches!(base, Ty::Type(_) | Ty::Module(_) | Ty::Super(_)) || self.shape(held).is_some() {
            return own;
        }
        let receiver = self.as_value(base);
        let mut values = Vec::from_iter(Some(own).filter(|_| has_methods));
        let mut taken: Vec<Function<'a>> = Vec::new();
        for def in self.extensions_in_scope(facts, scope, name) {
            // A value of unknown type may have a method of that name, and a foreign name may be that of a class.
            let is_open = receiver == Ty::Unknown || matches!(base, Ty::ForeignItem(name) if name != SOME_FIELD);
            if is_open && !self.is_library(def) {
                return Value::open(Gap::Receiver);
            }
            let Some(function) = self.extending(def, receiver) else { continue };
            if !taken.iter().any(|&nearer| self.hides(nearer, function)) {
                taken.push(function);
                values.push(Value { ty: Ty::Function(self.alloc(function)), targets: self.slice(&[def]), gap: None });
            }
        }
        match values[..] {
            [] => own,
            _ if receiver == Ty::Unknown => Value { gap: own.gap, ..self.gathered(&values) },
            _ => self.gathered(&values),
        }
    }

    /// From the nearest scope to the library.
    fn extensions_in_scope(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> Vec<DefRef<'a>> {
        let mut found = Vec::new();
        let mut search = Search::new(facts.file, name, Namespace::Extension);
        if !self.layout_step(Layout::GLOBAL, name).is_empty() {
            for scope in std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer) {
                self.add_imported(facts, scope, &mut search, &mut found);
            }
            for &place in self.project_imports(facts.file) {
                match self.facts(place.file) {
                    Some(facts) => self.add_imported(facts, ScopeId(place.scope), &mut search, &mut found),
                    None => found.extend(self.in_namespace(place, &search).unwrap_or_default().targets),
                }
            }
        }
        found.extend(self.definitions(&self.library.facts, ScopeId::FILE, name, Namespace::Extension));
        found
    }

    fn add_imported(&mut self, facts: &'a Facts, scope: ScopeId, search: &mut Search, found: &mut Vec<DefRef<'a>>) {
        found.extend(self.declared(facts, scope, search.name, search.namespace, |_| true).unwrap_or_default().targets);
        for glob in self.bound(facts, scope, Binding::GLOB).iter().rev() {
            let source = self.ty(facts, glob.value);
            found.extend(self.through_glob(source, search).unwrap_or_default().targets);
        }
    }

    /// The extension as a method of `receiver`, if it can be one.
    fn extending(&mut self, def: DefRef<'a>, receiver: Ty<'a>) -> Option<Function<'a>> {
        let wanted = self.params(def).first()?.without_label().without_refs();
        let fit = self.fit(receiver, wanted, Phase::Strict);
        if fit == Fit::No {
            return None;
        }
        self.inferred |= fit == Fit::Maybe && !self.is_library(def);
        let mut solution = Solution::new();
        self.infer(wanted, receiver, &mut solution);
        let subst = Subst { params: self.slice(&solution), this: Some(self.alloc(receiver)) };
        Some(Function { def, subst, is_bound: true })
    }

    /// Whether `nearer` is the same extension, or takes just the same and stands elsewhere.
    fn hides(&mut self, nearer: Function<'a>, other: Function<'a>) -> bool {
        let [a, b] = [nearer, other].map(|function| Ty::Function(self.alloc(Function { is_bound: false, ..function })));
        nearer.def == other.def || self.parent(nearer.def) != self.parent(other.def) && self.has_same_parameters(a, b)
    }
}
