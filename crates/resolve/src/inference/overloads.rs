//! Choosing among methods of one name by the types of the arguments.
//!
//! The library marks what the rules need: a primitive has a method `_boxed` and derives from what it widens to, its
//! box has `_unboxed`, and a type that nothing else derives from has the base `_final`.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, DefKind, Expr, ExprId, Facts, List, Namespace};

use super::Resolver;
use super::hierarchy::same_head;
use super::members::Through;
use crate::ty::{DefRef, Function, Subst, Ty, Value};

const PRIMITIVE: Name = Name::of("_primitive");
const FINAL: Name = Name::of("_final");
const ARRAY: Name = Name::of("_array");

/// Whether a value can be passed for a parameter.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fit {
    No,
    /// It depends on a type that is unknown, or on the bases of a foreign one.
    Maybe,
    Yes,
}

/// The compiler takes the first of these in which some overload fits.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Strict,
    Boxing,
    Spreading,
}

#[derive(Clone, Copy)]
struct Applicable<'a> {
    overload: Ty<'a>,
    /// One for each argument.
    params: &'a [Ty<'a>],
    fit: Fit,
}

impl<'a> Resolver<'a> {
    /// All methods of a name that a type has, without those that it overrides.
    pub(crate) fn overloads(
        &mut self,
        ancestors: &[Ty<'a>],
        this: Ty<'a>,
        name: Name,
        through: Through,
    ) -> Option<Value<'a>> {
        let mut tys = Vec::new();
        let mut targets = Vec::new();
        for ancestor in ancestors.iter().copied().chain(self.root_class(ancestors)) {
            let Ty::Named(class, args) = ancestor else { continue };
            let nearer = tys.len();
            for def in self.own_members(class, name, Namespace::Value) {
                let subst = Subst { this: Some(self.alloc(this)), ..self.subst_of(class, args) };
                let ty = if def.is_function() {
                    Ty::Function(self.alloc(Function {
                        def,
                        subst,
                        is_bound: def.kind.has_receiver() && through == Through::Value,
                    }))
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
            if self.rules.constructors.contains(&name) && !tys.is_empty() {
                break;
            }
        }
        (!tys.is_empty()).then(|| Value { ty: self.one_of(&tys), targets: self.slice(&targets), gap: None })
    }

    /// Those of a base's methods that `method` overrides.
    pub(crate) fn overridden(&mut self, method: DefRef<'a>, inherited: Ty<'a>) -> Vec<DefRef<'a>> {
        let own = self.value_of(method).ty;
        let is_overridden = |&other: &Ty<'a>| match other {
            Ty::Function(function) if self.has_same_parameters(own, other) => Some(function.def),
            _ => None,
        };
        inherited.alternatives().iter().filter_map(is_overridden).collect()
    }

    pub(crate) fn overload(&mut self, overloads: Ty<'a>, facts: &'a Facts, args: List) -> Ty<'a> {
        self.overload_for(overloads, facts, facts.list(args))
    }

    /// The overload that a call means, or a union of those that it may mean.
    pub(crate) fn overload_for(&mut self, overloads: Ty<'a>, facts: &'a Facts, args: &[ExprId]) -> Ty<'a> {
        let all = overloads.alternatives();
        let Ty::Function(first) = all[0] else { return overloads };
        let owner = first.subst.this.copied().unwrap_or_default();
        let has_unseen = !self.is_library(first.def)
            && !self.rules.constructors.contains(&first.def.name)
            && self.has_foreign_base(owner);
        let mut possible = all.to_vec();
        possible.retain(|&overload| {
            [Phase::Strict, Phase::Spreading].iter().any(|&phase| self.spread(overload, args.len(), phase).is_some())
        });
        if possible.len() > 1 || has_unseen {
            let args: Vec<_> = args.iter().map(|&arg| self.argument(facts, arg)).collect();
            possible = self.most_specific(&possible, &args);
        }
        match possible[..] {
            [_, ..] => self.one_of(&possible),
            // The library leaves out parameters that pass no type on.
            [] if let Some(&known) =
                all.iter().find(|ty| matches!(ty, Ty::Function(function) if self.is_library(function.def))) =>
            {
                known
            }
            [] if has_unseen => Ty::ForeignFunction(self.alloc(owner)),
            // The call is broken, perhaps by the very edit that someone is asking about.
            [] => overloads,
        }
    }

    /// Whether no conversion makes the argument fit the parameter.
    pub(crate) fn rejects(&mut self, arg: Ty<'a>, param: Ty<'a>) -> bool {
        self.fit(arg, param, Phase::Boxing) == Fit::No
    }

    /// Unlike a union, a set of overloads has no size limit.
    fn one_of(&self, overloads: &[Ty<'a>]) -> Ty<'a> {
        if let [only] = overloads { *only } else { Ty::Union(self.slice(overloads)) }
    }

    /// A closure is told by its number of parameters alone, since their types depend on the choice.
    fn argument(&mut self, facts: &'a Facts, arg: ExprId) -> Ty<'a> {
        if let Expr::Callable { params, .. } = facts.expr(arg) {
            return Ty::Callable(self.slice(&vec![Ty::Unknown; params.len as usize]), &Ty::Unknown);
        }
        let ty = self.ty(facts, arg);
        self.map_union(ty, Self::as_value)
    }

    fn most_specific(&mut self, overloads: &[Ty<'a>], args: &[Ty<'a>]) -> Vec<Ty<'a>> {
        let mut found: Vec<Applicable<'a>> = Vec::new();
        for phase in [Phase::Strict, Phase::Boxing, Phase::Spreading] {
            for &overload in overloads {
                let Some(params) = self.spread(overload, args.len(), phase) else { continue };
                let fits = args.iter().zip(params).map(|(&arg, &param)| self.fit(arg, param, phase));
                let fit = fits.min().unwrap_or(Fit::Yes);
                found.retain(|earlier| earlier.overload != overload || earlier.fit >= fit);
                if fit != Fit::No && !found.iter().any(|earlier| earlier.overload == overload) {
                    found.push(Applicable { overload, params, fit });
                }
            }
            if found.iter().any(|candidate| candidate.fit == Fit::Yes) {
                break;
            }
        }
        let mut index = found.len();
        while let Some(last) = index.checked_sub(1) {
            index = last;
            if (0..found.len()).any(|other| other != last && self.beats(found[other], found[last], args)) {
                found.remove(last);
            }
        }
        found.into_iter().map(|candidate| candidate.overload).collect()
    }

    /// Whether `best` fits wherever `other` does, and is at least as specific.
    fn beats(&mut self, best: Applicable<'a>, other: Applicable<'a>, args: &[Ty<'a>]) -> bool {
        best.params.iter().zip(other.params).zip(args).all(|((&best, &other), &arg)| {
            let is_narrower = self.fit(best, other, Phase::Strict) == Fit::Yes;
            is_same_type(best, other)
                || is_same_type(best, arg)
                || (is_narrower && self.fit(arg, best, Phase::Boxing) == Fit::Yes)
        })
    }

    /// The type of the parameter for each of `count` arguments, if the overload takes so many.
    fn spread(&mut self, overload: Ty<'a>, count: usize, phase: Phase) -> Option<&'a [Ty<'a>]> {
        let Ty::Function(&function) = overload else { return (count == 0).then_some(&[]) };
        let is_variadic = matches!(self.params(function.def).last(), Some(Ty::Labelled(Binding::REST, _)));
        let mut params = self.written_params(function).to_vec();
        match params.last().copied().filter(|_| is_variadic) {
            Some(rest) if phase == Phase::Spreading && count + 1 >= params.len() => params.resize(count, rest),
            _ if phase == Phase::Spreading => return None,
            Some(rest) => *params.last_mut()? = self.standard(ARRAY, self.slice(&[rest])),
            None => {}
        }
        (params.len() == count).then(|| self.slice(&params))
    }

    fn has_same_parameters(&mut self, a: Ty<'a>, b: Ty<'a>) -> bool {
        let [a, b] =
            [a, b].map(|ty| if let Ty::Function(&function) = ty { self.written_params(function) } else { &[] });
        let is_open = |ty| matches!(ty, Ty::Unknown | Ty::Param(_));
        let is_same = |(&a, &b): (&Ty<'a>, &Ty<'a>)| {
            is_same_type(a, b) || b == Ty::Unknown || (is_open(b) && (is_open(a) || self.is_root(a)))
        };
        a.len() == b.len() && a.iter().zip(b).all(is_same)
    }

    fn fit(&mut self, arg: Ty<'a>, param: Ty<'a>, phase: Phase) -> Fit {
        let [is_primitive, wants_primitive] = [arg, param].map(|ty| self.is_marked(ty, PRIMITIVE));
        match (arg, param) {
            (Ty::Union(members), _) if !matches!(members[0], Ty::Function(_)) => {
                let fits: Vec<_> = members.iter().map(|&member| self.fit(member, param, phase)).collect();
                if fits.iter().all(|&fit| fit == fits[0]) { fits[0] } else { Fit::Maybe }
            }
            (Ty::Nothing, _) => certain(!wants_primitive),
            (_, Ty::Param(param)) if param.kind == DefKind::TypeParam && arg != Ty::Param(param) => {
                let bound = self.lineage(param).first().copied().or_else(|| self.root_class(&[])).unwrap_or_default();
                self.fit(arg, bound, phase)
            }
            (Ty::Unknown, _) if self.is_root(param) && phase != Phase::Strict => Fit::Yes,
            (Ty::Unknown, _) | (_, Ty::Unknown) => Fit::Maybe,
            (Ty::Callable(..) | Ty::Function(_) | Ty::Union(_), _) => match (arg, self.shape(param)) {
                (Ty::Callable(own, _), Some((wanted, _))) => certain(own.len() == wanted.len()),
                (_, Some(_)) => Fit::Maybe,
                _ => maybe(matches!(param, Ty::Foreign(..))),
            },
            (Ty::Foreign(name, _), _) if self.is_vague(name) && !self.is_root(param) => {
                maybe(self.is_foreign_type(param))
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
            _ if arg == param || self.is_root(param) || self.derives_from(arg, param) => Fit::Yes,
            _ if !self.is_foreign_type(param) || self.is_marked(param, FINAL) => {
                maybe(self.ancestors(arg).contains(&Ty::Unknown))
            }
            _ => maybe(
                self.ancestors(arg).iter().any(|ancestor| matches!(ancestor, Ty::Foreign(..) | Ty::Unknown))
                    || (matches!(param, Ty::Foreign(..))
                        && self.has_foreign_base(arg)
                        && !self.is_marked(arg, FINAL)
                        && !self.is_root(arg)),
            ),
        }
    }

    fn is_root(&self, ty: Ty<'a>) -> bool {
        matches!(ty, Ty::Named(def, _) if Some(def.name) == self.rules.root_class && self.is_library(def))
    }

    fn is_marked(&mut self, ty: Ty<'a>, mark: Name) -> bool {
        let Ty::Named(def, _) = ty else { return false };
        self.is_library(def)
            && self.lineage(def).iter().any(|ancestor| matches!(ancestor, Ty::Named(base, _) if base.name == mark))
    }
}

/// The same but for type arguments, which only arrays keep when a program runs.
fn is_same_type<'a>(a: Ty<'a>, b: Ty<'a>) -> bool {
    match (a, b) {
        (Ty::Named(array, &[a_item]), Ty::Named(_, &[b_item])) if array.name == ARRAY => {
            same_head(a, b) && is_same_type(a_item, b_item)
        }
        (Ty::Param(a), Ty::Param(b)) => a == b,
        (Ty::Named(a, _), Ty::Param(b)) => a == b,
        _ => same_head(a, b),
    }
}

fn certain(fits: bool) -> Fit {
    if fits { Fit::Yes } else { Fit::No }
}

fn maybe(may_fit: bool) -> Fit {
    if may_fit { Fit::Maybe } else { Fit::No }
}
