//! Expressions whose type is inferred from another's: parts, items, patterns, narrowing and assignment.

use lodemap_model::Name;
use lodemap_model::facts::{DefKind, Expr, ExprId, Facts, Namespace};

use super::Resolver;
use super::hierarchy::same_head;
use super::members::Through;
use crate::ty::{DefRef, SOME_FOREIGN_TYPE, Ty};

impl<'a> Resolver<'a> {
    pub fn refine(&mut self, facts: &'a Facts, expr: Expr) -> Ty<'a> {
        let mut of = |id| self.ty(facts, id);
        match expr {
            Expr::Inferred(value) => {
                let value = of(value);
                self.as_value(value)
            }
            Expr::Associated { base, name } => {
                let base = of(base);
                self.associated(base, name)
            }
            Expr::Item(iterable) => {
                let iterable = of(iterable);
                self.map_union(iterable, Self::item)
            }
            Expr::Part { value, index } => {
                let value = of(value);
                self.map_union(value, |this, value| this.part(value, index as usize))
            }
            Expr::Matched { value, path } => {
                let value = of(value);
                let path = of(path);
                self.matched(value, path)
            }
            Expr::Narrowed { value, class, holds } => {
                let value = of(value);
                let class = of(class);
                let class = self.instance(class, &[]);
                self.narrow(value, class, holds)
            }
            Expr::Assigned { declared, value } => {
                let declared = of(declared);
                let value = of(value);
                if self.rules.is_static { self.merge(declared, value) } else { self.assigned(declared, value) }
            }
            Expr::Filled { container, items } => {
                let container = of(container);
                let items = self.tys(facts, items);
                self.filled(container, items)
            }
            Expr::Inherited { function, name } => {
                let function = self.def(facts, function);
                self.inherited_parameter(function, name).unwrap_or_default()
            }
            Expr::Parameter { callable, index } => {
                let callable = of(callable);
                self.shape(callable).and_then(|(params, _)| params.get(index as usize).copied()).unwrap_or_default()
            }
            _ => Ty::Unknown,
        }
    }

    /// Where types are not values, the name of a struct or variant without fields is its one value.
    pub fn as_value(&mut self, ty: Ty<'a>) -> Ty<'a> {
        match ty {
            Ty::Type(&Ty::Named(def, args)) if self.rules.has_traits && def.params.len == 0 => self.built(def, args),
            Ty::Type(&class) if let Some(companion) = self.companion(class) => companion,
            Ty::ForeignItem(_) if self.rules.is_static => Ty::Foreign(SOME_FOREIGN_TYPE, &[]),
            // A field of a foreign value.
            Ty::ForeignFunction(&owner) if self.rules.is_static && !self.rules.has_traits => {
                self.foreign_result(owner, &[])
            }
            other => other,
        }
    }

    /// Where two branches have different types of the workspace, a member of either would be a wrong edge for the other.
    pub fn undecided(&self, branches: &[Ty<'a>]) -> Ty<'a> {
        let own_types = |branch: &Ty<'a>| -> Vec<_> {
            let is_own = |ty: &Ty<'a>| matches!(*ty, Ty::Named(def, _) if !self.is_library(def));
            branch.alternatives().iter().copied().filter(is_own).collect()
        };
        let own: Vec<_> = branches.iter().map(own_types).filter(|types| !types.is_empty()).collect();
        let agree = |[a, b]: &[Vec<Ty<'a>>; 2]| a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| same_head(a, b));
        if own.array_windows().all(agree) { self.union(branches) } else { Ty::Unknown }
    }

    pub fn decorated(&mut self, facts: &'a Facts, wrapper: ExprId, result: Ty<'a>) -> Ty<'a> {
        let was_inferred = self.inferred;
        let wrapped = match self.ty(facts, wrapper) {
            // A wrapper without a `return` may as well be the stub of one that has.
            Ty::Nothing => result,
            wrapped => self.map_union(wrapped, |_, ty| if ty == Ty::Unknown { result } else { ty }),
        };
        self.inferred = was_inferred || wrapped != result;
        wrapped
    }

    fn inherited_parameter(&mut self, method: DefRef<'a>, name: Name) -> Option<Ty<'a>> {
        let class = self.parent(method);
        let Ty::Function(overridden) =
            self.inherited(Ty::Super(class), method.name, Namespace::Value, Through::Value)?.ty
        else {
            return None;
        };
        let declared = self.params(overridden.def).iter().find_map(|param| match param {
            Ty::Labelled(label, declared) if *label == name => Some(**declared),
            _ => None,
        })?;
        Some(self.instantiate(declared, overridden.subst))
    }

    fn associated(&mut self, base: Ty<'a>, name: Name) -> Ty<'a> {
        let steps = self.deref_steps(base);
        if let Some(found) = steps.iter().find_map(|&step| self.known_projection(step, name)) {
            return found;
        }
        steps.last().map_or(Ty::Unknown, |&last| self.project(last, name))
    }

    pub fn item(&mut self, iterable: Ty<'a>) -> Ty<'a> {
        self.rules.iteration.iter().fold(iterable, |value, &method| self.call_method(value, method))
    }

    fn part(&mut self, value: Ty<'a>, index: usize) -> Ty<'a> {
        for step in self.deref_steps(value) {
            let part = match step {
                Ty::Tuple(parts) => parts.get(index).map(|part| part.without_label()),
                Ty::Named(def, args) if let Some(&field) = def.facts.list(def.params).get(index) => {
                    let field = self.ty(def.facts, field);
                    let subst = self.subst_of(def, args);
                    let Ty::Labelled(_, &field) = field else { continue };
                    Some(self.substitute(field, subst))
                }
                Ty::Foreign(..) if self.rules.is_static => Some(self.foreign_result(step, &[])),
                _ if self.rules.is_static => None,
                _ => Some(self.item(step)),
            };
            if let Some(part) = part {
                return part;
            }
        }
        Ty::Unknown
    }

    fn matched(&mut self, value: Ty<'a>, path: Ty<'a>) -> Ty<'a> {
        let value = value.without_refs();
        let path = path.alternatives().first().copied().unwrap_or_default();
        match self.instance(path, &[]) {
            Ty::Named(def, args) => {
                let owner = if def.kind == DefKind::Variant { self.parent(def) } else { def };
                match value {
                    Ty::Named(actual, known) if actual == owner => Ty::Named(def, known),
                    // What comes out of a foreign value is foreign, even through an `Option`.
                    Ty::Foreign(..) if self.is_library(def) => {
                        let inner = self.foreign_result(value, &[]);
                        Ty::Named(def, self.slice(&[inner, inner]))
                    }
                    // `Ok(x)` and `Some(x)` take out what `?` would, from whatever stands for a result.
                    Ty::Named(..) if self.is_library(def) => {
                        let inner = self.project(value, Name::of("Success"));
                        Ty::Named(def, self.slice(&[inner]))
                    }
                    _ => Ty::Named(def, args),
                }
            }
            Ty::Foreign(..) if !value.tells_nothing() => Ty::Foreign(SOME_FOREIGN_TYPE, self.slice(&[value])),
            _ => Ty::Unknown,
        }
    }

    fn narrow(&mut self, value: Ty<'a>, class: Ty<'a>, holds: bool) -> Ty<'a> {
        if class == Ty::Unknown && self.rules.function_class.is_some() {
            return value;
        }
        let mut kept = value.alternatives().to_vec();
        kept.retain(|&member| class.alternatives().iter().any(|&class| self.derives_from(member, class)) == holds);
        match self.union(&kept) {
            Ty::Nothing if holds => class,
            kept => kept,
        }
    }

    /// What was assigned tells more than the declaration, except of a container's items.
    fn assigned(&mut self, declared: Ty<'a>, value: Ty<'a>) -> Ty<'a> {
        self.map_union(value, |this, value| {
            let is_alike = |member: &&Ty<'a>| match (**member, value) {
                (Ty::Named(a, _), Ty::Named(b, _)) => a == b || (this.is_library(a) && this.is_library(b)),
                _ => false,
            };
            match declared.alternatives().iter().find(is_alike) {
                Some(&member) => this.merge(member, value),
                None if value == Ty::Unknown || matches!(value, Ty::Function(_) | Ty::Callable(..)) => declared,
                None => value,
            }
        })
    }

    /// The container's last type arguments, where unknown, are those of the last items.
    fn filled(&mut self, container: Ty<'a>, items: &[Ty<'a>]) -> Ty<'a> {
        let Ty::Named(def, known) = container else { return container };
        let count = self.generics(def).len();
        if !self.is_library(def) || count == 0 {
            return container;
        }
        let mut args = vec![Ty::Unknown; count];
        args.iter_mut().rev().zip(items.iter().rev()).for_each(|(arg, &item)| *arg = item);
        self.merge(Ty::Named(def, known), Ty::Named(def, self.slice(&args)))
    }

    /// `first`, with what it leaves unknown taken from `second`.
    pub fn merge(&mut self, first: Ty<'a>, second: Ty<'a>) -> Ty<'a> {
        let (first, second) = (self.as_value(first), self.as_value(second));
        let mut merge_all = |first: &[Ty<'a>], second: &[Ty<'a>]| {
            let at = |list: &[Ty<'a>], index| list.get(index).copied().unwrap_or_default();
            let merged: Vec<Ty<'a>> = (0..first.len().max(second.len()))
                .map(|index| self.merge(at(first, index), at(second, index)))
                .collect();
            self.slice(&merged)
        };
        match (first, second) {
            (Ty::Named(def, first), Ty::Named(other, second)) if def == other => {
                Ty::Named(def, merge_all(first, second))
            }
            (Ty::Tuple(first), Ty::Tuple(second)) => Ty::Tuple(merge_all(first, second)),
            (Ty::Ref(&first), Ty::Ref(&second)) => Ty::Ref(&merge_all(&[first], &[second])[0]),
            (Ty::Unknown, Ty::Nothing) => first,
            (Ty::Unknown | Ty::Nothing, _) => second,
            (Ty::Foreign(SOME_FOREIGN_TYPE, _), Ty::Named(..)) => second,
            _ => first,
        }
    }
}
