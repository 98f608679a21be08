//! Choosing among methods of one name by the types of the arguments.

use std::cmp::Reverse;

use lodemap_languages::Rules;
use lodemap_model::facts::{DefKind, Expr, ExprId, Facts, List, Modifiers, Namespace, Receiver, Visibility};
use lodemap_model::{Language, Name};

use super::Resolver;
use super::calls::Arguments;
use super::fitting::{ARRAY, Fit, Phase};
use super::hierarchy::same_head;
use super::members::Through;
use super::passing::Passed;
use crate::ty::{DefRef, Function, Subst, Ty, Value};

#[derive(Clone, Copy)]
struct Applicable<'a> {
    overload: Ty<'a>,
    /// One for each argument, and one more at the end for an extension's receiver.
    params: &'a [Ty<'a>],
    fit: Fit,
    plainness: Plainness,
}

/// What decides between overloads that take the same types. The least wins.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Plainness {
    is_generic: bool,
    spreads: bool,
    uses_defaults: bool,
    /// How much of its parameters' types is written out, and not left to type parameters.
    written_parts: Reverse<usize>,
}

impl<'a> Resolver<'a> {
    /// All methods of a name that a type has, without those that it overrides.
    pub fn overloads(&mut self, ancestors: &[Ty<'a>], this: Ty<'a>, name: Name, through: Through) -> Option<Value<'a>> {
        let mut tys = Vec::new();
        let mut targets: Vec<DefRef<'a>> = Vec::new();
        for ancestor in ancestors.iter().copied().chain(self.root_class(ancestors)) {
            let Ty::Named(class, args) = ancestor else { continue };
            if let Some(&constructor) = targets.first().filter(|_| self.rules.constructors.contains(&name))
                && !self.parts(class).contains(&self.parent(constructor))
            {
                break;
            }
            let nearer = tys.len();
            let mut members = self.own_members(class, name, Namespace::Value);
            if !self.rules.has_receivers && Rules::of(class.facts.language).has_receivers {
                members.extend(self.own_members(class, name, Namespace::Accessor));
            }
            for def in members {
                let subst = Subst { this: Some(self.alloc(this)), ..self.subst_of(class, args) };
                let ty = if def.is_function() {
                    let is_bound = through == Through::Value
                        && def.kind.has_receiver()
                        && def.kind != DefKind::Function(Receiver::Extension);
                    Ty::Function(self.alloc(Function::new(def, subst, is_bound)))
                } else {
                    // The accessor of a record's field.
                    let field = self.force(self.pending(def, subst, Ty::Unknown));
                    Ty::Callable(&[], self.alloc(field))
                };
                if !(0..nearer).any(|index| self.has_same_parameters(tys[index], ty)) {
                    tys.push(ty);
                    targets.push(def);
                }
            }
        }
        (!tys.is_empty()).then(|| Value { ty: self.one_of(&tys), targets: self.slice(&targets), gap: None })
    }

    /// Those of a base's methods that `method` overrides.
    pub fn overridden(&mut self, method: DefRef<'a>, inherited: Ty<'a>) -> Vec<DefRef<'a>> {
        let own = self.value_of(method).ty;
        self.overridden_by(own, inherited)
    }

    pub fn overridden_by(&mut self, own: Ty<'a>, inherited: Ty<'a>) -> Vec<DefRef<'a>> {
        let is_overridden = |&other: &Ty<'a>| match other {
            Ty::Function(function) if self.has_same_parameters(own, other) => Some(function.def),
            _ => None,
        };
        inherited.alternatives().iter().filter_map(is_overridden).collect()
    }

    pub fn overload(&mut self, overloads: Ty<'a>, facts: &'a Facts, args: List) -> Ty<'a> {
        self.overload_for(overloads, facts, facts.list(args))
    }

    /// The overload that a call means, or a union of those that it may mean.
    pub fn overload_for(&mut self, overloads: Ty<'a>, facts: &'a Facts, args: &'a [ExprId]) -> Ty<'a> {
        let all = overloads.alternatives();
        let Ty::Function(first) = all[0] else { return overloads };
        let owner = first.subst.this.copied().unwrap_or_default();
        let is_own = |ty: &Ty<'a>| matches!(ty, Ty::Function(function) if !self.is_library(function.def));
        let known = all.iter().copied().find(|ty| matches!(ty, Ty::Function(_)) && !is_own(ty));
        // A class, or something from outside, may stand after the functions.
        let last_resort = all.last().copied().filter(|last| !matches!(last, Ty::Function(_) | Ty::Callable(..)));
        let has_unseen = last_resort.is_some()
            || (is_own(&all[0]) || self.rules.has_extensions && all.iter().any(is_own))
                && !self.rules.constructors.contains(&first.def.name)
                && self.has_foreign_base(owner);
        let args = Arguments { facts, exprs: args };
        let mut possible = all[..all.len() - usize::from(last_resort.is_some())].to_vec();
        possible.retain(|&overload| {
            [Phase::Strict, Phase::Spreading].iter().any(|&phase| self.pass(overload, args, phase).is_some())
        });
        self.prefer(&mut possible, |this, overload| this.is_within_reach(overload, facts));
        if possible.len() > 1 || has_unseen {
            possible = self.most_specific(&possible, args);
        }
        match possible[..] {
            [_, ..] => self.one_of(&possible),
            [] if let Some(class @ Ty::Type(_)) = last_resort => class,
            // The library leaves out parameters that pass no type on.
            [] if let Some(known) = known => known,
            [] if has_unseen => Ty::ForeignFunction(self.alloc(owner)),
            // The call is broken, perhaps by the very edit that someone is asking about.
            [] => overloads,
        }
    }

    /// Those of some overloads that have as many type parameters as a call writes out, with these in their place.
    pub(super) fn apply_to_overloads(&mut self, overloads: Ty<'a>, args: &'a [Ty<'a>]) -> Ty<'a> {
        let mut all = overloads.alternatives().to_vec();
        self.prefer(&mut all, |_, ty| matches!(ty, Ty::Function(f) if f.def.generics.len as usize == args.len()));
        let applied = self.map(&all, |this, overload| this.apply(overload, args));
        self.one_of(applied)
    }

    /// Like [`Resolver::join`], but a set of overloads has no size limit.
    pub(super) fn gathered(&self, values: &[Value<'a>]) -> Value<'a> {
        if let [only] = values {
            return *only;
        }
        let tys: Vec<_> = values.iter().flat_map(|value| value.ty.alternatives()).copied().collect();
        if !self.rules.has_overloads || !tys.iter().all(|ty| matches!(ty, Ty::Function(_))) {
            return self.join(values);
        }
        let targets: Vec<_> = values.iter().flat_map(|value| value.targets).copied().collect();
        Value { ty: self.one_of(&tys), targets: self.slice(&targets), gap: None }
    }

    /// Whether two functions take the same, as twins under different conditions do.
    pub fn are_twins(&mut self, a: DefRef<'a>, b: DefRef<'a>) -> bool {
        if self.rules.has_includes {
            let is_unoverloaded =
                |def: DefRef<'a>| def.modifiers.has(Modifiers::ALTERED) || def.facts.language == Language::C;
            return is_unoverloaded(a) || is_unoverloaded(b) || !a.is_function() || self.are_alike(a, b);
        }
        let [own, other] = [a, b].map(|def| self.value_of(def).ty);
        let [home, other_home] = [a, b].map(|def| self.parent(def));
        // Each platform may have a file that declares the same in one package.
        let are_alike =
            home.name == other_home.name || home.kind == DefKind::Module && other_home.kind == DefKind::Module;
        let are_alike = are_alike && a.facts.file != b.facts.file;
        let are_beside = home == other_home && self.rules.has_namespaces || are_alike && self.rules.has_receivers;
        are_beside && self.has_same_parameters(own, other) && self.has_same_parameters(other, own)
    }

    /// A private method can only be called in a file that has a part of its class.
    fn is_within_reach(&mut self, overload: Ty<'a>, caller: &Facts) -> bool {
        let Ty::Function(&Function { def, .. }) = overload else { return true };
        def.visibility != Visibility::Private || def.facts.file == caller.file || {
            let class = self.parent(def);
            self.parts(class).iter().any(|part| part.facts.file == caller.file)
        }
    }

    pub(super) fn one_of(&self, overloads: &[Ty<'a>]) -> Ty<'a> {
        if let [only] = overloads { *only } else { Ty::Union(self.slice(overloads)) }
    }

    /// The types of a closure's parameters depend on the choice, so only their number counts.
    fn argument(&mut self, facts: &'a Facts, arg: ExprId) -> Ty<'a> {
        match facts.expr(arg) {
            Expr::Labelled { value, .. } => self.argument(facts, value),
            Expr::Callable { params, .. } if !self.rules.keeps_type_arguments => {
                Ty::Callable(self.slice(&vec![Ty::Unknown; params.len as usize]), &Ty::Unknown)
            }
            // What a closure returns chooses nothing there.
            Expr::Callable { params, .. } if self.rules.has_receivers => {
                Ty::Callable(self.tys(facts, params), &Ty::Nothing)
            }
            _ => match self.ty(facts, arg) {
                methods @ Ty::Union([Ty::Function(_), ..]) => methods,
                ty => self.map_union(ty, Self::as_value),
            },
        }
    }

    fn most_specific(&mut self, overloads: &[Ty<'a>], args: Arguments<'a>) -> Vec<Ty<'a>> {
        let mut given: Vec<_> = args.exprs.iter().map(|&arg| self.argument(args.facts, arg)).collect();
        let count = given.len();
        let mut found = Vec::new();
        let mut levels = overloads.chunk_by(|&a, &b| level_of(a) == level_of(b)).peekable();
        while let Some(level) = levels.next() {
            given.truncate(count);
            let applicable = self.applicable(level, args, &given);
            let is_sure = applicable.iter().any(|candidate| candidate.fit == Fit::Yes);
            given.extend(receiver_of(level[0]));
            found.extend(self.unbeaten(applicable, &given).into_iter().map(|candidate| candidate.overload));
            // Where any scope may have a namesake, the nearest that may fit nearly always does.
            let is_own = |ty: &Ty<'a>| matches!(ty, Ty::Function(function) if !self.is_library(function.def));
            if is_sure || self.rules.has_receivers && found.iter().any(is_own) {
                self.inferred |= !is_sure && levels.peek().is_some();
                break;
            }
        }
        found
    }

    fn applicable(&mut self, overloads: &[Ty<'a>], args: Arguments<'a>, given: &[Ty<'a>]) -> Vec<Applicable<'a>> {
        let mut found: Vec<Applicable<'a>> = Vec::new();
        for phase in [Phase::Strict, Phase::Converting, Phase::Spreading] {
            for &overload in overloads {
                let Some(passed) = self.pass(overload, args, phase) else { continue };
                let fits = given.iter().zip(passed.params).map(|(&arg, &param)| self.fit(arg, param, phase));
                let fit = fits.min().unwrap_or(Fit::Yes);
                found.retain(|earlier| earlier.overload != overload || earlier.fit >= fit);
                if fit != Fit::No && !found.iter().any(|earlier| earlier.overload == overload) {
                    found.extend(self.candidate(overload, passed, args, fit, phase));
                }
            }
            // Where classes declare conversions, what needs one may still be the most specific.
            if !self.rules.has_conversions && found.iter().any(|candidate| candidate.fit == Fit::Yes) {
                break;
            }
        }
        found
    }

    /// `None` for a generic overload whose type arguments nothing gives.
    fn candidate(
        &mut self,
        overload: Ty<'a>,
        passed: Passed<'a>,
        args: Arguments<'a>,
        fit: Fit,
        phase: Phase,
    ) -> Option<Applicable<'a>> {
        let Passed { mut params, uses_defaults } = passed;
        let spreads = phase == Phase::Spreading;
        let mut plainness = Plainness { is_generic: false, spreads, uses_defaults, written_parts: Reverse(0) };
        if let (Ty::Function(&function), true) = (overload, self.rules.keeps_type_arguments) {
            let declared = self.params(function.def);
            for param in self.generics(function.def) {
                let is_given = function.subst.params.iter().any(|(known, _)| *known == param);
                let is_passed = Ty::Tuple(declared).any(&mut |part| part == Ty::Param(param));
                // Where closures have receivers, the place of a call may give them too.
                (is_given || is_passed || self.rules.has_receivers).then_some(())?;
            }
            plainness.is_generic = function.def.generics.len > 0;
            Ty::Tuple(declared).any(&mut |part| {
                plainness.written_parts.0 += usize::from(matches!(part, Ty::Named(..) | Ty::Foreign(..)));
                false
            });
            let receiver = declared.first().filter(|_| receiver_of(overload).is_some());
            let all: Vec<_> = params.iter().chain(receiver).map(|param| param.without_label()).collect();
            let subst = self.solve_call(function, args, Ty::Tuple(self.slice(&all)));
            params = self.map(&all, |this, param| this.substitute(param, subst));
        }
        Some(Applicable { overload, params, fit, plainness })
    }

    fn unbeaten(&mut self, mut found: Vec<Applicable<'a>>, args: &[Ty<'a>]) -> Vec<Applicable<'a>> {
        for last in (0..found.len()).rev() {
            if (0..found.len()).any(|other| other != last && self.beats(found[other], found[last], args)) {
                found.remove(last);
            }
        }
        found
    }

    /// Whether `best` fits wherever `other` does, and is at least as specific.
    fn beats(&mut self, best: Applicable<'a>, other: Applicable<'a>, args: &[Ty<'a>]) -> bool {
        let is_as_good = |this: &mut Self, best: Applicable<'a>, other: Applicable<'a>| {
            let mut params = best.params.iter().zip(other.params).zip(args);
            params.all(|((&best, &other), &arg)| this.is_as_good_for(arg, best, other))
        };
        if !is_as_good(self, best, other) {
            return false;
        }
        let is_tie = self.rules.keeps_type_arguments && is_as_good(self, other, best);
        !is_tie || best.plainness < other.plainness
    }

    fn is_as_good_for(&mut self, arg: Ty<'a>, best: Ty<'a>, other: Ty<'a>) -> bool {
        if self.is_same_type(best, other) || self.is_same_type(best, arg) {
            return true;
        }
        match (arg, self.shape(best).zip(self.shape(other))) {
            (Ty::Callable(_, &result), Some(((_, best), (_, other)))) if self.rules.keeps_type_arguments => {
                // What keeps a closure's result is better than what drops it.
                let is_kept = |this: &mut Self| this.fit(result, best, Phase::Converting) == Fit::Yes;
                if self.is_void(other) {
                    self.is_void(best) || is_kept(self)
                } else {
                    self.is_as_good_for(result, best, other)
                }
            }
            _ => {
                let phase = if self.rules.has_conversions { Phase::Converting } else { Phase::Strict };
                !self.is_same_type(other, arg)
                    && self.fit(best, other, phase) == Fit::Yes
                    && self.fit(arg, best, Phase::Converting) == Fit::Yes
            }
        }
    }

    pub(super) fn has_same_parameters(&mut self, a: Ty<'a>, b: Ty<'a>) -> bool {
        if let (Ty::Function(a), Ty::Function(b)) = (a, b)
            && [a, b].iter().all(|function| Rules::of(function.def.facts.language).keeps_type_arguments)
        {
            // Each method has its own names for its type parameters.
            let generics: Vec<_> = self.generics(a.def).into_iter().map(Ty::Param).collect();
            let Ty::Function(&renamed) = self.apply(Ty::Function(b), self.slice(&generics)) else { return false };
            let [own, other] = [*a, renamed].map(|function| self.written_params(function));
            return a.def.generics.len == b.def.generics.len && self.are_same_types(own, other);
        }
        let [a, b] =
            [a, b].map(|ty| if let Ty::Function(&function) = ty { self.written_params(function) } else { &[] });
        let is_open = |ty| matches!(ty, Ty::Unknown | Ty::Param(_));
        let is_same = |(&a, &b): (&Ty<'a>, &Ty<'a>)| {
            self.is_same_type(a, b)
                || self.is_erased_alike(a, b)
                || b == Ty::Unknown
                || (is_open(b) && (is_open(a) || self.is_root(a)))
        };
        a.len() == b.len() && a.iter().zip(b).all(is_same)
    }

    /// Where one of two methods is in a language that drops type arguments.
    fn is_erased_alike(&self, a: Ty<'a>, b: Ty<'a>) -> bool {
        self.rules.keeps_type_arguments && same_head(a, b) && !matches!(a, Ty::Named(array, _) if array.name == ARRAY)
    }

    fn are_same_types(&self, a: &[Ty<'a>], b: &[Ty<'a>]) -> bool {
        let is_same = |(&a, &b): (&Ty<'a>, &Ty<'a>)| a == b || self.is_same_type(a.without_label(), b.without_label());
        a.len() == b.len() && a.iter().zip(b).all(is_same)
    }

    /// Where type arguments are not kept, only those of arrays count.
    fn is_same_type(&self, a: Ty<'a>, b: Ty<'a>) -> bool {
        match (a, b) {
            (Ty::Named(array, &[a_item]), Ty::Named(_, &[b_item])) if array.name == ARRAY => {
                same_head(a, b) && self.is_same_type(a_item, b_item)
            }
            (Ty::Param(a), Ty::Param(b)) | (Ty::Named(a, _), Ty::Param(b)) => a == b,
            // A value that was shown to be of a narrower type.
            (_, Ty::Bounded(&[shown, _])) => self.is_same_type(a, shown),
            (Ty::Ref(&a), Ty::Ref(&b)) => self.is_same_type(a, b),
            (Ty::Callable(a, &a_result), Ty::Callable(b, &b_result)) => {
                self.are_same_types(a, b) && self.are_same_types(&[a_result], &[b_result])
            }
            (Ty::Tuple(a), Ty::Tuple(b)) => self.are_same_types(a, b),
            _ => {
                same_head(a, b)
                    && (!self.rules.keeps_type_arguments || self.are_same_types(a.arguments(), b.arguments()))
            }
        }
    }
}

/// The value on which an extension is called.
fn receiver_of(overload: Ty<'_>) -> Option<Ty<'_>> {
    let Ty::Function(function) = overload else { return None };
    function.subst.this.copied().filter(|_| function.is_extension() && function.is_bound)
}

fn level_of(overload: Ty<'_>) -> u8 {
    if let Ty::Function(function) = overload { function.level } else { 0 }
}
