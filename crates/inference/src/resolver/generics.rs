//! Type parameters: finding what they stand for, and putting that in their place.

use lodemap_model::facts::{DefKind, Expr, ExprId};

use super::Resolver;
use super::hierarchy::same_head;
use crate::ty::{DefRef, Subst, Ty};

/// What type parameters have been found to stand for.
pub(crate) type Solution<'a> = Vec<(DefRef<'a>, Ty<'a>)>;

impl<'a> Resolver<'a> {
    /// A definition's type parameters. A variant has its enum's.
    pub fn generics(&mut self, def: DefRef<'a>) -> Vec<DefRef<'a>> {
        let def = if def.kind == DefKind::Variant { self.parent(def) } else { def };
        let mut params = Vec::new();
        for &id in def.facts.list(def.generics) {
            let named = self.value(def.facts, id).targets.first();
            params.extend(named.filter(|param| param.kind == DefKind::TypeParam && !params.contains(*param)));
        }
        params
    }

    /// Gives every parameter of `def` its argument, or else an unknown one.
    pub fn subst_of(&mut self, def: DefRef<'a>, args: &[Ty<'a>]) -> Subst<'a> {
        let args =
            args.iter().copied().filter(|arg| !matches!(arg, Ty::Labelled(..))).chain(std::iter::repeat(Ty::Unknown));
        let params: Solution<'a> = self.generics(def).into_iter().zip(args).collect();
        Subst { params: self.slice(&params), this: None }
    }

    pub fn with_defaults(&mut self, def: DefRef<'a>, args: &'a [Ty<'a>]) -> &'a [Ty<'a>] {
        if args.len() >= def.generics.len as usize {
            return args;
        }
        let mut all = args.to_vec();
        for param in
            self.generics(def).into_iter().skip(args.len()).take_while(|param| param.declared != ExprId::ABSENT)
        {
            let default = self.ty(param.facts, param.declared);
            let subst = self.subst_of(def, &all);
            all.push(self.substitute(default, subst));
        }
        self.slice(&all)
    }

    pub fn substitute(&mut self, ty: Ty<'a>, subst: Subst<'a>) -> Ty<'a> {
        self.replace_params(ty, &mut |_, param| lookup(subst, param).unwrap_or(Ty::Param(param)))
    }

    /// Like [`Resolver::substitute`], but for a type that leaves its function: a parameter that is still open is unknown.
    pub fn instantiate(&mut self, ty: Ty<'a>, subst: Subst<'a>) -> Ty<'a> {
        self.replace_params(ty, &mut |this, param| {
            let found = lookup(subst, param);
            match param.kind {
                DefKind::TypeParam if param.declared != ExprId::ABSENT && this.is_library(param) => {
                    let default = this.ty(param.facts, param.declared);
                    let default = this.substitute(default, subst);
                    this.merge(found.unwrap_or_default(), default)
                }
                DefKind::TypeParam if found.is_none() && matches!(param.facts.expr(param.value), Expr::Loose(_)) => {
                    this.ty(param.facts, param.value)
                }
                DefKind::Class => found.unwrap_or(Ty::Named(param, &[])),
                _ => found.unwrap_or_default(),
            }
        })
    }

    fn replace_params(&mut self, ty: Ty<'a>, replace: &mut dyn FnMut(&mut Self, DefRef<'a>) -> Ty<'a>) -> Ty<'a> {
        if !ty.is_generic() {
            return ty;
        }
        let mut all = |this: &mut Self, list: &[Ty<'a>]| this.map(list, |this, ty| this.replace_params(ty, replace));
        let replaced = match ty {
            Ty::Param(param) => replace(self, param),
            Ty::Projection(&base, name) => {
                let base = all(self, &[base])[0];
                // The bounds in which it is looked for may hold this very projection.
                self.step(|this| this.project(base, name)).unwrap_or_default()
            }
            Ty::Named(def, args) => Ty::Named(def, all(self, args)),
            Ty::Foreign(name, args) => Ty::Foreign(name, all(self, args)),
            Ty::Bounded(bounds) => Ty::Bounded(all(self, bounds)),
            Ty::Tuple(parts) => Ty::Tuple(all(self, parts)),
            Ty::Callable(params, &result) => Ty::Callable(all(self, params), &all(self, &[result])[0]),
            Ty::Qualified(&value, &interface) => Ty::Qualified(&all(self, &[value])[0], &all(self, &[interface])[0]),
            Ty::Type(&inner) => Ty::Type(&all(self, &[inner])[0]),
            Ty::Ref(&inner) => Ty::Ref(&all(self, &[inner])[0]),
            Ty::Labelled(label, &inner) => Ty::Labelled(label, &all(self, &[inner])[0]),
            Ty::Union(members) => {
                let members = all(self, members);
                self.union(members)
            }
            other => other,
        };
        replaced.within_size_limit()
    }

    /// Learns what the parameters in `pattern` stand for from an argument of that type.
    pub fn infer(&mut self, pattern: Ty<'a>, actual: Ty<'a>, solution: &mut Solution<'a>) {
        if actual == Ty::Unknown || !pattern.is_generic() {
            return;
        }
        self.step(|this| match (pattern, actual) {
            (Ty::Param(param), _) if param.kind == DefKind::TypeParam => this.solve(param, actual, solution),
            (Ty::Ref(&pattern), Ty::Ref(&actual)) | (Ty::Type(&pattern), Ty::Type(&actual)) => {
                this.infer(pattern, actual, solution)
            }
            (Ty::Ref(&pattern), _) => this.infer(pattern, actual, solution),
            (Ty::Tuple(patterns), Ty::Tuple(parts)) => {
                let [patterns, parts] = [patterns, parts].map(|tys| this.map(tys, |_, ty| ty.without_label()));
                this.infer_all(patterns, parts, solution)
            }
            (Ty::Bounded(patterns) | Ty::Union(patterns), _) => {
                patterns.iter().for_each(|&pattern| this.infer(pattern, actual, solution))
            }
            (Ty::Callable(_, &result), _) => {
                let actual = this.call_ty(actual);
                this.infer(result, actual, solution);
            }
            (Ty::Named(..), Ty::Callable(..) | Ty::Function(_)) if let Some((params, result)) = this.shape(pattern) => {
                if let (Ty::Callable(written, _), true) = (actual, this.rules.keeps_type_arguments) {
                    this.infer_all(params, written, solution);
                }
                let actual = this.call_ty(actual);
                this.infer(result, actual, solution);
            }
            (Ty::Named(_, args) | Ty::Foreign(_, args), _) => {
                this.infer_arguments(pattern, args, actual.without_refs(), solution)
            }
            _ => {}
        });
    }

    fn infer_all(&mut self, patterns: &[Ty<'a>], actuals: &[Ty<'a>], solution: &mut Solution<'a>) {
        patterns.iter().zip(actuals).for_each(|(&pattern, &actual)| self.infer(pattern, actual, solution));
    }

    fn infer_arguments(&mut self, pattern: Ty<'a>, args: &[Ty<'a>], actual: Ty<'a>, solution: &mut Solution<'a>) {
        for &arg in args {
            if let Ty::Labelled(name, &associated) = arg {
                let found = self.project(actual, name);
                self.infer(associated, found, solution);
            }
        }
        let steps = self.deref_steps(actual);
        let as_pattern =
            steps.iter().find_map(|&step| self.ancestors(step).iter().find(|&&ancestor| same_head(ancestor, pattern)));
        match (as_pattern, args) {
            (Some(found), _) => self.infer_all(args, found.arguments(), solution),
            // Being iterable takes no base class.
            (None, &[item])
                if !self.rules.iteration.is_empty() && matches!(pattern, Ty::Named(def, _) if self.is_library(def)) =>
            {
                let found = self.item(actual);
                self.infer(item, found, solution);
            }
            _ => {}
        }
    }

    fn solve(&mut self, param: DefRef<'a>, actual: Ty<'a>, solution: &mut Solution<'a>) {
        let actual = self.as_value(actual);
        if let Some(index) = solution.iter().position(|(known, _)| *known == param) {
            solution[index].1 = self.merge(solution[index].1, actual);
            return;
        }
        solution.push((param, actual));
        for &bound in self.tys(param.facts, param.bases) {
            self.infer(bound, actual, solution);
        }
    }

    /// Whether a value of type `actual` can be a `pattern`, whose parameters this solves. What is unknown can be anything.
    pub fn matches(&mut self, pattern: Ty<'a>, actual: Ty<'a>, solution: &mut Solution<'a>) -> bool {
        let mut all = |this: &mut Self, patterns: &[Ty<'a>], actuals: &[Ty<'a>]| {
            patterns.iter().zip(actuals).all(|(&pattern, &actual)| this.matches(pattern, actual, solution))
        };
        match (pattern, actual) {
            (_, Ty::Unknown | Ty::Nothing) | (Ty::Unknown | Ty::Projection(..), _) => true,
            (Ty::Param(param), _) => {
                self.solve(param, actual, solution);
                true
            }
            (Ty::Ref(&pattern), Ty::Ref(&actual)) => all(self, &[pattern], &[actual]),
            // Patterns and iterators lose references, so their absence proves nothing.
            (Ty::Ref(&pattern), _) => all(self, &[pattern], &[actual]),
            (_, Ty::Ref(&actual)) => all(self, &[pattern], &[actual]),
            (Ty::Tuple(patterns), Ty::Tuple(parts)) => patterns.len() == parts.len() && all(self, patterns, parts),
            (Ty::Bounded(_) | Ty::Callable(..), _) => true,
            (_, Ty::Union(members)) => members.iter().any(|&member| all(self, &[pattern], &[member])),
            (_, Ty::Foreign(name, _)) if self.is_vague(name) => self.is_foreign_type(pattern),
            _ => same_head(pattern, actual) && all(self, pattern.arguments(), actual.arguments()),
        }
    }
}

fn lookup<'a>(subst: Subst<'a>, param: DefRef<'a>) -> Option<Ty<'a>> {
    match param.kind {
        DefKind::TypeParam => subst.params.iter().find(|(known, _)| *known == param).map(|(_, ty)| *ty),
        _ => subst.this.copied(),
    }
}
