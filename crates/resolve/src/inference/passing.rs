//! Which parameter each argument of a call goes to, and so what type the call wants for it.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, Expr, ExprId, Facts};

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
        let is_variadic = matches!(labelled.last(), Some(Ty::Labelled(Binding::REST, _)));
        let mut types = self.written_params(function).to_vec();
        let rest = match (is_variadic, phase) {
            (true, Phase::Spreading) => types.pop(),
            (false, Phase::Spreading) => return None,
            (true, _) => {
                let item = types.pop()?;
                types.push(self.standard(ARRAY, self.slice(&[item])));
                None
            }
            (false, _) => None,
        };

        let mut is_given = vec![false; types.len()];
        let mut params = Vec::new();
        for (position, &arg) in args.exprs.iter().enumerate() {
            let index = match args.facts.expr(arg) {
                // The facts have no other name for a last parameter that takes the rest.
                Expr::Labelled { label, .. } => {
                    position_of(labelled, label).or(is_variadic.then(|| labelled.len() - 1))?
                }
                _ => position,
            };
            params.push(types.get(index).copied().or(rest)?);
            if is_given.get_mut(index).is_some_and(|is_given| std::mem::replace(is_given, true)) {
                return None;
            }
        }
        let passing = function.def.facts.passing_of(function.def.def).get(function.unlisted()..).unwrap_or_default();
        let mut omitted = (0..types.len()).filter(|&index| !is_given[index]).peekable();
        let uses_defaults = omitted.peek().is_some();
        let has_default = |index: usize| {
            let is_rest = is_variadic && index + 1 == labelled.len();
            !is_rest && passing.get(index).is_some_and(|passing| !passing.is_required)
        };
        omitted.all(has_default).then(|| Passed { params: self.slice(&params), uses_defaults })
    }

    /// What the overload that a call means wants for one argument, with what the others say of its type parameters.
    pub(super) fn wanted_argument(&mut self, facts: &'a Facts, call: ExprId, index: usize) -> Option<Ty<'a>> {
        let Expr::Call { callee, args } = facts.expr(call) else { return None };
        let args = Arguments { facts, exprs: facts.list(args) };
        let overloads = match self.ty(facts, callee) {
            Ty::Type(&class) => self.constructor(class)?,
            held @ (Ty::Named(..) | Ty::Param(_)) => return self.shape(held)?.0.get(index).copied(),
            overloads => overloads,
        };
        let chosen = self.overload_for(overloads, facts, args.exprs);
        let mut wanted = Vec::new();
        for &overload in chosen.alternatives() {
            let Ty::Function(&function) = overload else { continue };
            let passed =
                [Phase::Spreading, Phase::Strict].into_iter().find_map(|phase| self.pass(overload, args, phase));
            // The library leaves out the parameters that pass no type on.
            let params = passed.map_or_else(|| self.written_params(function), |passed| passed.params);
            let Some(&param) = params.get(index) else { continue };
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
