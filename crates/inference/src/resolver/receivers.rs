//! Bare names, where each class, extension and closure around one adds a receiver whose members it may mean.

use lodemap_languages::Rules;
use lodemap_model::Name;
use lodemap_model::facts::{Binding, Facts, Namespace, ScopeId};

use super::Resolver;
use super::members::Through;
use super::scopes::Search;
use crate::ty::{DefRef, Function, Gap, Ty, Value};

/// What a bare name may mean, as far as the scopes have been searched.
struct Reached<'a> {
    search: Search,
    extensions: Vec<DefRef<'a>>,
    functions: Vec<Function<'a>>,
    level: u8,
    /// A value that is used or called as it is. Nothing further out can be meant.
    held: Option<Value<'a>>,
    /// A variable of which it is not known whether it can be called.
    last_resort: Option<Value<'a>>,
    /// A receiver's type is unknown, so it may have any member.
    met_unknown: bool,
}

impl<'a> Resolver<'a> {
    /// A field from the nearest scope that has it, or the functions of all scopes with the nearest first.
    pub(super) fn in_reach(&mut self, facts: &'a Facts, scope: ScopeId, name: Name, namespace: Namespace) -> Value<'a> {
        let mut reached = Reached {
            search: Search::new(facts.file, name, namespace),
            extensions: self.extensions_in_scope(facts, scope, name),
            functions: Vec::new(),
            level: 0,
            held: None,
            last_resort: None,
            met_unknown: false,
        };
        for around in std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer) {
            self.reach_into(facts, around, &mut reached);
            if reached.held.is_some() {
                break;
            }
        }
        self.inferred |= reached.met_unknown;
        if let Some(held) = reached.held.filter(|_| reached.functions.is_empty()) {
            return held;
        }
        if reached.met_unknown && reached.functions.is_empty() {
            self.reach_extensions(Ty::Unknown, &mut reached);
        }
        let standard = self.declared(&self.library.facts, ScopeId::FILE, name, namespace, |_| true);
        self.offer(standard, &mut reached);
        self.choice(facts, scope, reached)
    }

    /// The functions, and after them what a call means that fits none.
    fn choice(&mut self, facts: &'a Facts, scope: ScopeId, reached: Reached<'a>) -> Value<'a> {
        let Reached { search: Search { name, namespace, met_foreign_glob, .. }, functions, held, .. } = reached;
        let may_build = namespace == Namespace::Value && name.is_capitalised() && held.is_none();
        let class = may_build.then(|| self.built_class(facts, scope, name)).flatten();
        let is_standard = self.is_builtin(facts, name);
        if functions.is_empty() {
            let foreign = (is_standard || met_foreign_glob).then(|| Ty::ForeignItem(name).into());
            let gap = if reached.met_unknown { Gap::Receiver } else { Gap::Missing };
            let foreign = foreign.filter(|_| is_standard || !reached.met_unknown);
            return held.or(class).or(reached.last_resort).or(foreign).unwrap_or(Value::open(gap));
        }
        let mut tys: Vec<_> = functions.iter().map(|&function| Ty::Function(self.alloc(function))).collect();
        let is_own = functions.iter().any(|function| !self.is_library(function.def));
        let foreign = (is_standard && is_own).then_some(Ty::ForeignItem(name));
        tys.extend(class.map(|class| class.ty.alternatives()[0]).or(foreign));
        let targets: Vec<_> = functions.iter().map(|function| function.def).collect();
        Value { ty: self.one_of(&tys), targets: self.slice(&targets), gap: None }
    }

    /// A nested class hides one of the file's level only for the calls that fit it, which is not worked out.
    fn built_class(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> Option<Value<'a>> {
        let mut classes = Vec::from([scope, ScopeId::FILE].map(|from| self.name(facts, from, name, Namespace::Type)));
        classes.retain(|class| matches!(class.ty.alternatives()[0], Ty::Type(_)));
        classes.dedup_by_key(|class| class.ty);
        self.prefer(&mut classes, |_, class| !class.targets.is_empty());
        (!classes.is_empty()).then(|| self.join(&classes))
    }

    fn reach_into(&mut self, facts: &'a Facts, scope: ScopeId, reached: &mut Reached<'a>) {
        let Search { name, namespace, .. } = reached.search;
        // A file's own functions are at one level with the others of its package.
        let declared = self.declared(facts, scope, name, namespace, |_| true);
        self.offer(declared, reached);
        reached.level = reached.level.saturating_sub(u8::from(scope == ScopeId::FILE && declared.is_some()));
        for glob in self.bound(facts, scope, Binding::GLOB).iter().rev() {
            if reached.held.is_some() {
                return;
            }
            let was_inferred = self.inferred;
            let before = reached.functions.len();
            let source = self.value(facts, glob.value);
            match self.force(source.ty) {
                _ if source.is_missing() => {}
                // An import, unless it is the receiver of a closure or an extension.
                imported if scope == ScopeId::FILE => {
                    let found = self.through_glob(imported, &mut reached.search);
                    self.offer(found, reached);
                }
                // The header of a class, which has no instance yet.
                Ty::Type(&class @ Ty::Param(_)) => self.reach_statics(facts, class, reached),
                receiver => {
                    let receiver = self.as_value(receiver);
                    self.reach_receiver(facts, receiver, reached);
                }
            }
            if reached.held.is_none() && reached.functions.len() == before {
                self.inferred = was_inferred;
            }
        }
    }

    /// The companions of a class and of its bases, and the static members of those in Java.
    fn reach_statics(&mut self, facts: &'a Facts, class: Ty<'a>, reached: &mut Reached<'a>) {
        for &ancestor in self.ancestors(class) {
            if let Some(companion) = self.companion(ancestor) {
                self.reach_receiver(facts, companion, reached);
            }
        }
        let Search { name, namespace, .. } = reached.search;
        let is_static = |def: &DefRef<'a>| def.facts.language != facts.language && !def.kind.has_receiver();
        let inherited = self.inherited(class, name, namespace, Through::Type);
        self.offer(inherited.filter(|found| found.targets.iter().all(is_static)), reached);
        reached.search.met_foreign_glob |= self.has_foreign_base(class);
    }

    fn reach_receiver(&mut self, facts: &'a Facts, receiver: Ty<'a>, reached: &mut Reached<'a>) {
        let Search { name, namespace, .. } = reached.search;
        if receiver == Ty::Unknown {
            reached.met_unknown = true;
            return;
        }
        let member = match namespace {
            Namespace::Field => self.field_or_accessor(facts, receiver, name),
            _ => self.inherited(receiver, name, namespace, Through::Value).unwrap_or_default(),
        };
        self.offer(Some(member).filter(|member| !member.targets.is_empty()), reached);
        self.reach_extensions(receiver, reached);
        reached.search.met_foreign_glob |= self.has_foreign_base(receiver);
        reached.met_unknown |= self.ancestors(receiver).contains(&Ty::Unknown);
    }

    fn reach_extensions(&mut self, receiver: Ty<'a>, reached: &mut Reached<'a>) {
        let found = match reached.search.namespace {
            Namespace::Field => self.extending_field(&reached.extensions, receiver),
            _ => self.extending(&reached.extensions, receiver, 0),
        };
        self.offer(found, reached);
    }

    fn offer(&mut self, found: Option<Value<'a>>, reached: &mut Reached<'a>) {
        let Some(found) = found.filter(|_| reached.held.is_none()) else { return };
        let is_call = reached.search.namespace == Namespace::Value;
        if !is_call || !found.targets.iter().any(|def| def.is_function()) {
            let is_imported = found.targets.is_empty() && matches!(found.ty, Ty::ForeignItem(_) | Ty::Function(_));
            if !is_call || self.is_callable(found) && !is_imported {
                reached.held = Some(found);
            } else {
                reached.last_resort.get_or_insert(found);
            }
            return;
        }
        for &ty in found.ty.alternatives() {
            if let Ty::Function(&function) = ty
                && reached.functions.iter().all(|nearer| nearer.def != function.def)
            {
                reached.functions.push(Function { level: reached.level, ..function });
            }
        }
        reached.level = reached.level.saturating_add(1);
    }

    /// The receiver of a closure that stands where a `callable` is wanted.
    pub(super) fn receiver_of(&mut self, callable: Ty<'a>) -> Value<'a> {
        match self.shape(callable) {
            Some((&[.., Ty::Labelled(Binding::RECEIVER, &receiver)], _)) => receiver.into(),
            None if matches!(callable, Ty::Unknown | Ty::Foreign(..)) => Value::default(),
            _ => Value::open(Gap::Missing),
        }
    }

    /// A closure's parameter. Its name is missing if the closure is known to take none.
    pub(super) fn parameter_of(&mut self, callable: Ty<'a>, index: usize) -> Value<'a> {
        match self.shape(callable).map(|(params, _)| params.get(index)) {
            Some(None | Some(Ty::Labelled(Binding::RECEIVER, _))) => Value::open(Gap::Missing),
            param => param.flatten().copied().unwrap_or_default().into(),
        }
    }

    /// What else a call may run, if it fits no constructor or method: the companion's `invoke`, or a property of the name.
    pub fn callable_namesakes(&mut self, called: Ty<'a>, methods: &[DefRef<'a>]) -> Vec<DefRef<'a>> {
        let Some(invoke) = self.rules.call_method.filter(|_| self.rules.has_receivers) else { return Vec::new() };
        let mut found = Vec::new();
        for &alternative in called.alternatives() {
            if let Ty::Type(&class) = alternative {
                found.extend(self.of_companion(class, invoke, Namespace::Value).unwrap_or_default().targets);
            }
        }
        for &method in methods.iter().take(1) {
            let class = self.parent(method);
            for field in self.own_members(class, method.name, Namespace::Field) {
                let held = self.value_of(field);
                found.extend(self.is_callable(held).then_some(field));
            }
        }
        found
    }

    /// The one value for which the name of a class stands: its companion, or itself if it is an object.
    pub(super) fn companion(&mut self, class: Ty<'a>) -> Option<Ty<'a>> {
        let (Ty::Named(def, _) | Ty::Param(def)) = class else { return None };
        Rules::of(def.facts.language).has_receivers.then_some(())?;
        let found = self.declared(def.facts, def.members?, Binding::COMPANION, Namespace::Field, |_| true)?;
        Some(self.force(found.ty))
    }

    pub(super) fn of_companion(&mut self, class: Ty<'a>, name: Name, namespace: Namespace) -> Option<Value<'a>> {
        let companion = self.companion(class)?;
        let found = self.inherited(companion, name, namespace, Through::Value)?;
        // What every object has is not what the class was named for.
        found.targets.iter().any(|&def| !self.is_library(def)).then_some(found)
    }
}
