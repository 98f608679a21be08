//! Which parameter each argument of a call goes to, and so what type the call wants for it.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, DefKind, Expr, ExprId, Facts};

use super::Resolver;
use super::calls::Arguments;
use super::fitting::{ARRAY, Phase};
use crate::ty::Ty;

/// The parameters of one overload, in the order of a call's arguments.
#[derive(Clone, Copy)]
pub(super) struct Passed<'a> {
    pub(super) params: &'a [Ty<'a>],
    /// Some others are left to their defaults.
    pub(super) uses_defaults: bool,
}

impl<'a> Resolver<'a> {
    /// `None` if the overload does not take so many arguments, or not these keywords.
    pub(super) fn pass(&mut self, overload: Ty<'a>, args: Arguments<'a>, phase: Phase) -> Option<Passed<'a>> {
        let Ty::Function(&function) = overload else {
            return args.exprs.is_empty().then_some(Passed { params: &[], uses_defaults: false });
        };
        let labelled = self.params(function.def).get(function.unlisted()..).unwrap_or_default();
        let rest = position_of(labelled, Binding::REST);
        let spread = rest.filter(|_| phase == Phase::Spreading);
        if phase == Phase::Spreading && rest.is_none() {
            return None;
        }
        let mut types = self.written_params(function).to_vec();
        if let Some(rest) = rest.filter(|_| spread.is_none()) {
            types[rest] = self.standard(ARRAY, self.slice(&[types[rest]]));
        }

        let mut is_given = vec![false; types.len()];
        let mut params = Vec::new();
        for (position, &arg) in args.exprs.iter().enumerate() {
            let index = match args.facts.expr(arg) {
                Expr::Labelled { label: Binding::TRAILING, .. } => types.len().checked_sub(1)?,
                // The facts have no other name for the parameter that takes the rest.
                Expr::Labelled { label, .. } => position_of(labelled, label).or(rest)?,
                _ => spread.map_or(position, |rest| rest.min(position)),
            };
            params.push(*types.get(index)?);
            if std::mem::replace(&mut is_given[index], true) && Some(index) != spread {
                return None;
            }
        }
        let passing = function.def.facts.passing_of(function.def.def).get(function.unlisted()..).unwrap_or_default();
        let mut omitted = (0..types.len()).filter(|&index| !is_given[index] && Some(index) != spread).peekable();
        let uses_defaults = omitted.peek().is_some();
        let has_default = |index| Some(index) != rest && passing.get(index).is_some_and(|it| !it.is_required);
        omitted.all(has_default).then(|| Passed { params: self.slice(&params), uses_defaults })
    }

    /// What the overload that a call means wants for one argument, with what the others say of its type parameters.
    pub(super) fn wanted_argument(&mut self, facts: &'a Facts, call: ExprId, index: usize) -> Option<Ty<'a>> {
        let Expr::Call { callee, args } = facts.expr(call) else { return None };
        let args = Arguments { facts, exprs: facts.list(args) };
        let overloads = self.ty(facts, callee);
        let chosen = match self.overload_for(overloads, facts, args.exprs) {
            class @ Ty::Type(_) => {
                let class = self.path_owner(class);
                // An interface of one method is built from a closure.
                if matches!(class, Ty::Named(def, _) if def.kind == DefKind::Interface) {
                    return Some(class);
                }
                let constructors = self.constructor(class)?;
                self.overload_for(constructors, facts, args.exprs)
            }
            held @ (Ty::Named(..) | Ty::Param(_) | Ty::Callable(..)) => return self.shape(held)?.0.get(index).copied(),
            chosen => chosen,
        };
        let mut wanted = Vec::new();
        for &overload in chosen.alternatives() {
            let Ty::Function(&function) = overload else { continue };
            let passed =
                [Phase::Spreading, Phase::Strict].into_iter().find_map(|phase| self.pass(overload, args, phase));
            // The library leaves out the parameters that pass no type on.
            let params = passed.map_or_else(|| self.written_params(function), |passed| passed.params);
            let is_trailing = matches!(facts.expr(args.exprs[index]), Expr::Labelled { label: Binding::TRAILING, .. });
            let Some(&param) = (if is_trailing { params.last() } else { params.get(index) }) else { continue };
            let subst = self.solve_call(function, args, param);
            wanted.push(self.instantiate(param, subst));
        }
        // Overloads that only a closure's result tells apart nearly always pass it the same.
        let &first = wanted.first()?;
        let is_agreed = self.shape(first).is_some() || wanted.iter().all(|&other| other == first);
        is_agreed.then_some(first)
    }
}

fn position_of(params: &[Ty<'_>], label: Name) -> Option<usize> {
    params.iter().position(|param| matches!(param, Ty::Labelled(name, _) if *name == label))
}
