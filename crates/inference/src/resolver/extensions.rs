//! Functions and fields that are declared outside a type, and used as its members.

use lodemap_languages::Rules;
use lodemap_model::facts::{Access, Binding, Facts, Namespace, ScopeId, Visibility};
use lodemap_model::{Layout, Name};

use super::Resolver;
use super::fitting::{Fit, Phase};
use super::generics::Solution;
use super::members::{SOME_FIELD, Through};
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
        let receiver = self.as_value(base);
        if matches!(receiver, Ty::Type(_) | Ty::Module(_) | Ty::Super(_)) || !has_methods && self.is_callable(own) {
            return if own.targets.is_empty() { self.inner_class(facts, base, name).unwrap_or(own) } else { own };
        }
        let mut in_scope = self.extensions_in_scope(facts, scope, name);
        in_scope.retain(|def| def.is_function());
        if self.is_of_any_type(base) && in_scope.iter().any(|&def| !self.is_library(def)) {
            return Value::open(Gap::Receiver);
        }
        match self.extending(&in_scope, receiver, 1) {
            None if has_methods => own,
            None => {
                self.inner_class(facts, base, name).unwrap_or_else(|| self.unless_imported(facts, name, receiver, own))
            }
            Some(extensions) if has_methods => self.gathered(&[own, extensions]),
            Some(extensions) => Value { gap: own.gap.filter(|_| receiver == Ty::Unknown), ..extensions },
        }
    }

    /// What `base.name` may be: a field, what a getter gives, or an extension.
    pub(super) fn field_or_extension(
        &mut self,
        facts: &'a Facts,
        scope: ScopeId,
        base: Ty<'a>,
        name: Name,
    ) -> Value<'a> {
        let own = self.field_or_accessor(facts, base, name);
        if !own.targets.is_empty() {
            return own;
        }
        let in_scope = self.extensions_in_scope(facts, scope, name);
        if self.is_of_any_type(base) {
            return if in_scope.iter().all(|&def| self.is_library(def)) { own } else { Value::open(Gap::Receiver) };
        }
        let receiver = self.as_value(base);
        self.extending_field(&in_scope, receiver).unwrap_or_else(|| self.unless_imported(facts, name, receiver, own))
    }

    pub(super) fn field_or_accessor(&mut self, facts: &'a Facts, base: Ty<'a>, name: Name) -> Value<'a> {
        let field = self.member(facts, base, name, Access::In(Namespace::Field));
        let is_usable =
            |def: &DefRef<'a>| def.visibility != Visibility::Private || def.facts.language == facts.language;
        if field.targets.iter().any(is_usable) {
            return field;
        }
        let accessors = self.inherited(base, name, Namespace::Accessor, Through::Value);
        let Some(accessors) = accessors.filter(|found| found.targets.iter().all(|def| def.is_function())) else {
            return field;
        };
        let is_getter = |ty: &&Ty<'a>| matches!(ty, Ty::Function(function) if function.def.params.len == 1);
        let getter = accessors.ty.alternatives().iter().find(is_getter);
        Value { ty: getter.map_or(Ty::Unknown, |&getter| self.call_ty(getter)), ..accessors }
    }

    pub(super) fn is_callable(&mut self, held: Value<'a>) -> bool {
        let held = self.force(held.ty);
        let call_method = self.rules.call_method;
        let has_call_method = |name| self.inherited(held, name, Namespace::Value, Through::Value).is_some();
        call_method.is_some_and(has_call_method) || self.shape(held).is_some()
    }

    /// A value of unknown type may have a member of any name, and a foreign name may be that of a class.
    fn is_of_any_type(&self, base: Ty<'a>) -> bool {
        let may_be_class = |name: Name| name != SOME_FIELD && (name.is_capitalised() || !self.rules.has_receivers);
        base == Ty::Unknown || matches!(base, Ty::ForeignItem(name) if may_be_class(name))
    }

    /// Where no keyword marks the building of a class, `Outer.Inner(…)` is a call as any other.
    fn inner_class(&mut self, facts: &'a Facts, base: Ty<'a>, name: Name) -> Option<Value<'a>> {
        (name.is_capitalised() && Rules::of(facts.language).has_receivers).then_some(())?;
        Some(self.member(facts, base, name, Access::In(Namespace::Type))).filter(|class| !class.targets.is_empty())
    }

    /// A member that a type lacks is no gap, if the file has a foreign extension of that name.
    fn unless_imported(&mut self, facts: &'a Facts, name: Name, receiver: Ty<'a>, lacking: Value<'a>) -> Value<'a> {
        if lacking.gap.is_none() || receiver == Ty::Unknown {
            return lacking;
        }
        let imported = self.declared(facts, ScopeId::FILE, name, Namespace::Value, |binding| !binding.exported);
        let is_imported = imported.is_some_and(|imported| imported.targets.is_empty());
        if is_imported || self.rules.has_receivers && self.is_builtin(facts, name) {
            return Ty::ForeignFunction(self.alloc(receiver)).into();
        }
        lacking
    }

    /// From the nearest scope to the library.
    pub fn extensions_in_scope(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> Vec<DefRef<'a>> {
        let mut found = Vec::new();
        let mut search = Search::new(facts.file, name, Namespace::Extension);
        if !self.layout_step(Layout::GLOBAL, name).is_empty() {
            // To look at a closure's receiver is no reason to doubt what is found elsewhere.
            let was_inferred = self.inferred;
            for scope in std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer) {
                self.add_imported(facts, scope, &mut search, &mut found);
            }
            self.inferred = was_inferred;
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
        for binding in self.bound(facts, scope, search.name).iter().filter(|it| it.namespace == search.namespace) {
            found.extend(self.value(facts, binding.value).targets);
        }
        for glob in self.bound(facts, scope, Binding::GLOB).iter().rev() {
            let source = self.ty(facts, glob.value);
            found.extend(self.through_glob(source, search).unwrap_or_default().targets);
        }
    }

    /// Those of some extensions that can be methods of `receiver`, at one level.
    pub(super) fn extending(&mut self, in_scope: &[DefRef<'a>], receiver: Ty<'a>, level: u8) -> Option<Value<'a>> {
        let mut taken: Vec<Function<'a>> = Vec::new();
        for &def in in_scope.iter().filter(|def| def.is_function()) {
            let Some(subst) = self.extends(def, receiver) else { continue };
            let function = Function { level, ..Function::new(def, subst, true) };
            if !taken.iter().any(|&nearer| self.hides(nearer, function)) {
                taken.push(function);
            }
        }
        let value = |function: &Function<'a>| Value {
            ty: Ty::Function(self.alloc(*function)),
            targets: self.slice(&[function.def]),
            gap: None,
        };
        let values: Vec<_> = taken.iter().map(value).collect();
        (!values.is_empty()).then(|| self.gathered(&values))
    }

    /// The nearest of some extensions that is a field of `receiver`.
    pub(super) fn extending_field(&mut self, in_scope: &[DefRef<'a>], receiver: Ty<'a>) -> Option<Value<'a>> {
        in_scope.iter().filter(|def| !def.is_function()).find_map(|&def| {
            let subst = self.extends(def, receiver)?;
            Some(Value { ty: self.pending(def, subst, Ty::Unknown), targets: self.slice(&[def]), gap: None })
        })
    }

    /// What the receiver says of an extension's type parameters. `None` if it is of another type.
    fn extends(&mut self, def: DefRef<'a>, receiver: Ty<'a>) -> Option<Subst<'a>> {
        let wanted = self.params(def).first()?.without_label().without_refs();
        let fit = self.fit(receiver, wanted, Phase::Strict);
        if fit == Fit::No {
            return None;
        }
        self.inferred |= fit == Fit::Maybe && !self.is_library(def);
        let mut solution = Solution::new();
        self.infer(wanted, receiver, &mut solution);
        Some(Subst { params: self.slice(&solution), this: Some(self.alloc(receiver)) })
    }

    /// Whether `nearer` is the same extension, or takes just the same and stands elsewhere.
    fn hides(&mut self, nearer: Function<'a>, other: Function<'a>) -> bool {
        let [a, b] = [nearer, other].map(|function| Ty::Function(self.alloc(Function { is_bound: false, ..function })));
        nearer.def == other.def || self.parent(nearer.def) != self.parent(other.def) && self.has_same_parameters(a, b)
    }
}
