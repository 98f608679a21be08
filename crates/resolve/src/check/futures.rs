//! The result of an `async` function, used as if it had been awaited.

use lodemap_inference::DefRef;
use lodemap_model::facts::{Expr, ExprId, Facts, Modifiers};
use lodemap_model::{BreakKind, Fault, Name, Proof};
use rustc_hash::FxHashSet;

use super::calls::Callee;
use super::{Checker, shown_unless};

/// The associated type that a future gives.
const OUTPUT: Name = Name::of("Output");
/// The library's methods for `await`, and for what is called on a future right before.
const AWAITED: Name = Name::of("_awaited");
const CONFIGURED: Name = Name::of("ConfigureAwait");

pub(super) fn awaited(facts: &Facts) -> FxHashSet<ExprId> {
    let operand = |expr: &Expr| match *expr {
        Expr::Unwrapped { value, .. } | Expr::Associated { base: value, name: OUTPUT } => Some(value),
        Expr::Member { base, name: AWAITED | CONFIGURED, .. } => Some(base),
        _ => None,
    };
    facts.exprs.iter().filter_map(operand).collect()
}

impl<'a> Checker<'_, 'a> {
    /// A future may be handed on or awaited later, so this is only worth a look where the function was not `async` before.
    pub(super) fn unawaited(&mut self, call: ExprId, name: Name, function: DefRef<'a>) {
        if function.modifiers.has(Modifiers::ASYNC) && !self.awaited.contains(&call) {
            self.report(Fault { proof: Proof::Lacking, ..self.fault(BreakKind::NotAwaited, name, Some(function)) });
        }
    }

    pub(super) fn settled(&mut self, value: ExprId) {
        if let Some(fault) = self.future(value) {
            self.report(fault);
        }
    }

    /// `is_needed` says that to lack the member fails, as it does not where a missing one is merely undefined.
    pub(super) fn member_of_future(&mut self, base: ExprId, member: Name, is_needed: bool) {
        if let Some(fault) = self.future(base).filter(|_| !self.checks.future_members.has(member)) {
            self.report(Fault { proof: fault.proof.max(shown_unless(!is_needed, Proof::Lacking)), ..fault });
        }
    }

    /// The fault of using a value as settled, if it is what an `async` function returned.
    fn future(&mut self, mut value: ExprId) -> Option<Fault> {
        while let Expr::Inferred(inner) = self.file.expr(value) {
            value = inner;
        }
        let Expr::Call { callee, .. } = self.file.expr(value) else { return None };
        let Callee { signatures, proof } = self.callee(self.file, callee)?;
        let function =
            signatures.first().filter(|_| signatures.iter().all(|each| each.def.modifiers.has(Modifiers::ASYNC)))?.def;
        let name = self.spelt(callee).unwrap_or(function.name);
        Some(Fault { proof, ..self.fault(BreakKind::NotAwaited, name, Some(function)) })
    }
}
