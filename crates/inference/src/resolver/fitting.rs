//! Whether a value can be passed for a parameter.
//!
//! The library marks what the rules need. A primitive that has a box derives from `_primitive` and from what it widens
//! to, and has a method `_boxed`; its box has `_unboxed`. A type that nothing else derives from has the base `_final`,
//! and one that is never null the base `_value`. A function that returns nothing gives a `_void`.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, DefKind, Namespace};

use super::Resolver;
use super::hierarchy::same_head;
use super::members::Through;
use crate::ty::Ty;

pub(super) const ARRAY: Name = Name::of("_array");
const PRIMITIVE: Name = Name::of("_primitive");
const FINAL: Name = Name::of("_final");
const VALUE: Name = Name::of("_value");
const ANY_FUNCTION: Name = Name::of("Delegate");
const VOID: Name = Name::of("_void");

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Fit {
    No,
    /// It depends on a type that is unknown, or on the bases of a foreign one.
    Maybe,
    Yes,
}

/// The compiler takes the first of these in which some overload fits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Phase {
    Strict,
    /// With boxing, and with the conversions that classes declare.
    Converting,
    Spreading,
}

impl<'a> Resolver<'a> {
    /// Whether no conversion makes the argument fit the parameter.
    pub fn rejects(&mut self, arg: Ty<'a>, param: Ty<'a>) -> bool {
        self.fit(arg, param, Phase::Converting) == Fit::No
    }

    pub(super) fn fit(&mut self, arg: Ty<'a>, param: Ty<'a>, phase: Phase) -> Fit {
        // Bounds and type arguments may lead back to where they started.
        let as_it_is = self.step(|this| this.fit_as_it_is(arg, param, phase)).unwrap_or(Fit::Maybe);
        if as_it_is == Fit::Yes || phase == Phase::Strict || !self.rules.has_conversions {
            return as_it_is;
        }
        as_it_is.max(self.fit_by_conversion(arg, param))
    }

    fn fit_as_it_is(&mut self, arg: Ty<'a>, param: Ty<'a>, phase: Phase) -> Fit {
        let [is_primitive, wants_primitive] = [arg, param].map(|ty| self.is_marked(ty, PRIMITIVE));
        match (arg, param) {
            (Ty::Union(members), _) if !matches!(members[0], Ty::Function(_)) => {
                let fits: Vec<_> = members.iter().map(|&member| self.fit(member, param, phase)).collect();
                if fits.iter().all(|&fit| fit == fits[0]) { fits[0] } else { Fit::Maybe }
            }
            // A variable that the call declares takes whatever type is wanted.
            (Ty::Ref(Ty::Unknown), Ty::Ref(_)) => Fit::Yes,
            (Ty::Ref(&arg), Ty::Ref(&param)) => self.fit(arg, param, Phase::Strict),
            (Ty::Ref(_), _) | (_, Ty::Ref(_)) => Fit::No,
            (Ty::Nothing, _) => certain(!wants_primitive && !self.is_marked(param, VALUE)),
            (_, Ty::Param(param)) if param.kind == DefKind::TypeParam && arg != Ty::Param(param) => {
                let bound = self.lineage(param).first().copied().or_else(|| self.root_class(&[])).unwrap_or_default();
                self.fit(arg, bound, phase)
            }
            (Ty::Unknown, _) if self.is_root(param) && phase != Phase::Strict => Fit::Yes,
            (Ty::Unknown, _) | (_, Ty::Unknown) => Fit::Maybe,
            (Ty::Callable(..) | Ty::Function(_) | Ty::Union(_), _) => self.fit_function(arg, param),
            (Ty::Foreign(name, _), _) if self.is_vague(name) && !self.is_root(param) => {
                maybe(self.is_foreign_type(param) || matches!(param, Ty::Tuple(_) | Ty::Callable(..)))
            }
            (Ty::Tuple(parts), Ty::Tuple(wanted)) if parts.len() == wanted.len() => {
                let fits = parts.iter().zip(wanted).map(|(a, b)| self.fit(a.without_label(), b.without_label(), phase));
                fits.min().unwrap_or(Fit::Yes)
            }
            _ if is_primitive != wants_primitive => {
                let conversion = Name::of(if is_primitive { "_boxed" } else { "_unboxed" });
                let converted = if phase == Phase::Strict { Ty::Unknown } else { self.call_method(arg, conversion) };
                if matches!(converted, Ty::Named(..)) { self.fit(converted, param, Phase::Strict) } else { Fit::No }
            }
            (Ty::Named(a, &[item]), Ty::Named(b, &[wanted])) if a.name == ARRAY && b.name == ARRAY => {
                let is_exact = self.is_marked(item, PRIMITIVE) && wanted != Ty::Unknown;
                if is_exact { certain(same_head(item, wanted)) } else { self.fit(item, wanted, Phase::Strict) }
            }
            _ if arg == param || self.is_root(param) => Fit::Yes,
            _ if self.derives_from(arg, param) => self.fit_type_arguments(arg, param),
            _ if !self.is_foreign_type(param) || self.is_marked(param, FINAL) => {
                maybe(self.ancestors(arg).contains(&Ty::Unknown))
            }
            _ => {
                let has_unseen_base =
                    self.ancestors(arg).iter().any(|base| matches!(base, Ty::Foreign(..) | Ty::Unknown));
                // The library does not list all bases of its classes.
                let may_be_unlisted = matches!(param, Ty::Foreign(..))
                    && self.has_foreign_base(arg)
                    && !self.is_marked(arg, FINAL)
                    && !self.is_root(arg);
                maybe(has_unseen_base || may_be_unlisted)
            }
        }
    }

    /// A closure, or the name of some methods.
    fn fit_function(&mut self, arg: Ty<'a>, param: Ty<'a>) -> Fit {
        let Some((params, wanted)) = self.shape(param) else {
            let takes_any_function =
                self.rules.keeps_type_arguments && (self.is_root(param) || self.is_marked(param, ANY_FUNCTION));
            return maybe(matches!(param, Ty::Foreign(..)) || takes_any_function);
        };
        match arg {
            Ty::Callable(own, _) if !takes_as_many(own, params) => Fit::No,
            Ty::Callable(..) if self.rules.has_receivers => Fit::Yes,
            Ty::Callable(_, &result) if self.rules.keeps_type_arguments && !self.is_void(wanted) => {
                if self.is_void(result) { Fit::No } else { self.fit(result, wanted, Phase::Converting) }
            }
            Ty::Callable(..) => Fit::Yes,
            // A method that is named through its class takes its receiver too.
            _ if self.rules.has_receivers => Fit::Maybe,
            _ if self.rules.keeps_type_arguments => {
                let takes_as_many = |&method: &Ty<'a>| match method {
                    Ty::Function(function) if !self.is_library(function.def) => {
                        self.written_params(*function).len() == params.len()
                    }
                    _ => true,
                };
                maybe(arg.alternatives().iter().any(takes_as_many))
            }
            _ => Fit::Maybe,
        }
    }

    /// Whether a type parameter is covariant is not known, so an argument may be narrower or wider.
    fn fit_type_arguments(&mut self, arg: Ty<'a>, param: Ty<'a>) -> Fit {
        if !self.rules.keeps_type_arguments || param.arguments().is_empty() {
            return Fit::Yes;
        }
        let as_param = self.ancestors(arg).iter().find(|&&ancestor| same_head(ancestor, param));
        let pairs = as_param.map_or(&[][..], |ancestor| ancestor.arguments()).iter().zip(param.arguments());
        let fit_of = |(&given, &wanted): (&Ty<'a>, &Ty<'a>)| match self.fit(given, wanted, Phase::Strict) {
            Fit::No => self.fit(wanted, given, Phase::Strict).min(Fit::Maybe),
            fit => fit,
        };
        pairs.map(fit_of).min().unwrap_or(Fit::Yes)
    }

    /// Either of the two types may declare the conversion, and a foreign one may do so unseen.
    fn fit_by_conversion(&mut self, arg: Ty<'a>, param: Ty<'a>) -> Fit {
        let is_closure = matches!(arg, Ty::Callable(..) | Ty::Function(_) | Ty::Ref(_));
        let may_be_unseen = [(arg, param), (param, arg)]
            .into_iter()
            .any(|(one, other)| matches!(one, Ty::Foreign(..)) && self.is_foreign_type(other) && !is_closure);
        // Where no class can declare one, the library has all that there are.
        let mut best = maybe(may_be_unseen && !self.rules.has_receivers);
        for owner in [arg, param] {
            let declared = self.inherited(owner, Binding::CONVERSION, Namespace::Impl, Through::Type);
            for &conversion in declared.iter().flat_map(|declared| declared.ty.alternatives()) {
                if let Some((&[from], to)) = self.shape(conversion) {
                    // A number may be widened on its way, as an `int` is for a `long?`.
                    let may_widen = owner == param && from != param && self.is_marked(from, VALUE);
                    let fit = self.fit(arg, from, if may_widen { Phase::Converting } else { Phase::Strict });
                    best = best.max(fit.min(self.fit(to, param, Phase::Strict)));
                }
            }
        }
        best
    }

    pub(super) fn is_root(&self, ty: Ty<'a>) -> bool {
        matches!(ty, Ty::Named(def, _) if Some(def.name) == self.rules.root_class && self.is_library(def))
    }

    pub(super) fn is_void(&self, ty: Ty<'a>) -> bool {
        matches!(ty, Ty::Named(def, _) if def.name == VOID && self.is_library(def))
    }

    fn is_marked(&mut self, ty: Ty<'a>, mark: Name) -> bool {
        let Ty::Named(def, _) = ty else { return false };
        self.is_library(def)
            && self.lineage(def).iter().any(|ancestor| matches!(ancestor, Ty::Named(base, _) if base.name == mark))
    }
}

/// A function with a receiver stands for one that takes it as a parameter.
fn takes_as_many(own: &[Ty<'_>], wanted: &[Ty<'_>]) -> bool {
    let has_receiver = matches!(wanted.last(), Some(Ty::Labelled(Binding::RECEIVER, _)));
    let listed = wanted.len() - usize::from(has_receiver);
    match own {
        [Ty::Labelled(Binding::IMPLIED, _)] => listed <= 1,
        _ => own.len() == listed || own.len() == wanted.len(),
    }
}

fn certain(fits: bool) -> Fit {
    if fits { Fit::Yes } else { Fit::No }
}

fn maybe(may_fit: bool) -> Fit {
    if may_fit { Fit::Maybe } else { Fit::No }
}
