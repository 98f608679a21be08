//! Which method a call on a value, or a path through a type, means where methods come from `impl` blocks.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Expr, Facts, Namespace, Receiver, ScopeId};

use super::Resolver;
use super::generics::Solution;
use super::hierarchy::same_head;
use super::impls::Head;
use super::members::Through;
use crate::ty::{DefRef, Gap, Subst, Ty, Value};

/// A search for a method or another associated value.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub name: Name,
    pub through: Through,
    /// Where the call stands, which decides the traits that it sees.
    pub scope: Option<(&'a Facts, ScopeId)>,
    /// How many arguments follow the receiver, if that is known.
    pub arguments: Option<u32>,
}

/// A member that an `impl` gives a type.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    block: DefRef<'a>,
    interface: Option<Ty<'a>>,
    member: DefRef<'a>,
    subst: Subst<'a>,
}

impl<'a> Resolver<'a> {
    /// Follows the compiler's order: at each step of auto-deref, inherent methods and bounds before traits.
    pub fn method(&mut self, receiver: Ty<'a>, lookup: Lookup<'a>) -> Value<'a> {
        if let Ty::Qualified(&value, &interface) = receiver {
            return self.trait_method(value, interface, lookup);
        }
        let steps =
            if lookup.through == Through::Value { self.deref_steps(receiver) } else { vec![receiver.without_refs()] };
        let is_ref = matches!(receiver, Ty::Ref(_));
        for (index, &step) in steps.iter().enumerate() {
            if let Ty::Union(twins) = step {
                // A twin may dereference to the same union.
                let of_twin = |&twin| self.step(|this| this.method(twin, lookup)).unwrap_or(Value::open(Gap::Receiver));
                let values: Vec<_> = twins.iter().map(of_twin).collect();
                return self.join(&values);
            }
            let mut candidates = self.specific(step, lookup);
            if lookup.through == Through::Value {
                let pointer = index.checked_sub(1).map(|before| steps[before]);
                candidates.retain(|candidate| self.takes(candidate.member, step, pointer));
            }
            if candidates.iter().any(|candidate| candidate.interface.is_none()) {
                candidates.retain(|candidate| candidate.interface.is_none());
            } else if let Some(declared) = self.inherited(step, lookup.name, Namespace::Value, lookup.through) {
                return declared;
            } else if candidates.iter().any(|candidate| self.forwards_to_inherent(candidate.member, step)) {
                return Ty::ForeignFunction(self.alloc(step)).into();
            }
            if let Some(found) = self.choose(candidates, lookup, is_ref) {
                return found;
            }
        }
        let known: Vec<_> = steps.iter().copied().take_while(|step| !step.tells_nothing()).collect();
        for of_library in [false, true] {
            for &step in &known {
                let mut candidates = self.candidates(Head::EVERY, step, lookup);
                candidates.retain(|candidate| self.is_library(candidate.block) == of_library);
                if let Some(found) = self.choose(candidates, lookup, is_ref) {
                    return found;
                }
            }
        }
        match steps.last().copied().unwrap_or_default() {
            // A parameter without a foreign bound has only the methods that were just searched.
            last if last.is_abstract() && self.ancestors(last).is_empty() && !matches!(last, Ty::Projection(..)) => {
                Ty::ForeignFunction(self.alloc(last)).into()
            }
            last => self.not_found(last),
        }
    }

    /// A trait's method that only calls its own name on `self` would never end. So the foreign type has an inherent
    /// method of that name, which comes first.
    fn forwards_to_inherent(&self, method: DefRef<'a>, owner: Ty<'a>) -> bool {
        matches!(owner, Ty::Foreign(..))
            && method.is_function()
            && matches!(method.facts.expr(method.value), Expr::Def(_))
    }

    /// A method of `Pin<P>` that takes `self: Pin<&mut Self>` needs a second `Pin`, as the step before this one.
    fn takes(&mut self, method: DefRef<'a>, step: Ty<'a>, before: Option<Ty<'a>>) -> bool {
        let Some(&Ty::Labelled(_, &Ty::Named(pointer, &[target]))) = self.params(method).first() else { return true };
        let pointer = Ty::Named(pointer, &[]);
        let is_doubled = same_head(pointer, step) && same_head(pointer, target.without_refs());
        !is_doubled || before.is_some_and(|before| same_head(before, pointer))
    }

    /// `<Type as Trait>::name`.
    pub fn trait_method(&mut self, value: Ty<'a>, interface: Ty<'a>, lookup: Lookup<'a>) -> Value<'a> {
        let own = value.without_refs();
        let mut candidates = self.specific(own, lookup);
        if !own.is_abstract() && own != Ty::Unknown && candidates.is_empty() {
            candidates = self.candidates(Head::EVERY, own, lookup);
        }
        candidates.retain(|candidate| {
            candidate.interface.is_some_and(|found| self.matches(found, interface, &mut Solution::new()))
        });
        let found = self.choose(candidates, lookup, matches!(value, Ty::Ref(_)));
        let declared = |this: &mut Self| {
            this.inherited(Ty::Bounded(this.slice(&[interface])), lookup.name, Namespace::Value, lookup.through)
        };
        found.or_else(|| declared(self)).unwrap_or_else(|| self.not_found(interface))
    }

    fn specific(&mut self, ty: Ty<'a>, lookup: Lookup<'a>) -> Vec<Candidate<'a>> {
        let heads = self.heads(ty);
        heads.into_iter().flat_map(|head| self.candidates(head, ty, lookup)).collect()
    }

    fn candidates(&mut self, head: Head, ty: Ty<'a>, lookup: Lookup<'a>) -> Vec<Candidate<'a>> {
        let mut found = Vec::new();
        for &(block, member) in self.offers(head, lookup.name, Namespace::Value) {
            // The library's signatures leave out parameters that pass no type on.
            let fits = |count| member.params.len == count + 1 || self.is_library(member);
            if !lookup.arguments.is_none_or(|count| member.kind == DefKind::Function(Receiver::Instance) && fits(count))
            {
                continue;
            }
            let Some(mut solution) = self.applies(block, ty) else { continue };
            let interface = self.interface_of(block);
            let is_extension = interface.is_some() && (head == Head::EVERY || self.is_foreign_type(ty));
            if is_extension
                && !self.is_library(block)
                && !(self.sees(lookup, interface) && self.meets_bounds(&solution))
            {
                continue;
            }
            if let Some(Ty::Named(interface, args)) = interface {
                let subst = Subst { params: self.slice(&solution), this: Some(self.alloc(ty)) };
                let args = self.map(args, |this, arg| this.substitute(arg, subst));
                solution.extend(self.generics(interface).into_iter().zip(args.iter().copied()));
            }
            let subst = Subst { params: self.slice(&solution), this: Some(self.alloc(ty)) };
            found.push(Candidate { block, interface, member, subst });
        }
        found
    }

    /// Whether the trait is in scope where the call stands. That of a foreign trait is taken for granted.
    fn sees(&mut self, lookup: Lookup<'a>, interface: Option<Ty<'a>>) -> bool {
        match (lookup.scope, interface) {
            (Some((facts, scope)), Some(Ty::Named(def, _))) if !self.is_library(def) => {
                self.name(facts, scope, def.name, Namespace::Type).targets.contains(&def)
            }
            _ => true,
        }
    }

    /// Narrows candidates by what tells them apart here. The arguments may tell the rest.
    fn choose(&mut self, mut candidates: Vec<Candidate<'a>>, lookup: Lookup<'a>, is_ref: bool) -> Option<Value<'a>> {
        self.prefer(&mut candidates, |this, candidate| this.sees(lookup, candidate.interface));
        self.prefer(&mut candidates, |this, candidate| {
            let takes_ref = matches!(this.params(candidate.member).first(), Some(Ty::Labelled(_, Ty::Ref(Ty::Ref(_)))));
            let is_for_ref = matches!(this.ty(candidate.block.facts, candidate.block.declared), Ty::Ref(_));
            is_for_ref == (is_ref && !takes_ref)
        });
        self.prefer(&mut candidates, |this, candidate| this.meets_bounds(candidate.subst.params));
        let mut values = Vec::new();
        for candidate in candidates {
            let member = self.value_of(candidate.member);
            values.push(Value { ty: self.bind(member.ty, candidate.subst, lookup.through, Ty::Unknown), ..member });
        }
        if values.is_empty() {
            return None;
        }
        // Unlike a union, a set of overloads has no size limit.
        let tys: Vec<_> = values.iter().map(|value| value.ty).collect();
        let joined = self.join(&values);
        Some(if joined.ty == Ty::Unknown && tys.len() > 1 {
            Value { ty: Ty::Union(self.slice(&tys)), ..joined }
        } else {
            joined
        })
    }

    /// Keeps the items that pass a test, unless none does.
    pub fn prefer<T: Copy>(&mut self, items: &mut Vec<T>, mut test: impl FnMut(&mut Self, T) -> bool) {
        if items.len() > 1 {
            let passing: Vec<_> = items.iter().copied().filter(|&item| test(self, item)).collect();
            if !passing.is_empty() {
                *items = passing;
            }
        }
    }
}
