//! A method that is handed over in the place of an interface's only one.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{By, Expr, ExprId};
use lodemap_model::{BreakKind, Fault, Proof, Side};

use super::Checker;
use super::signature::Signature;

impl Checker<'_, '_> {
    /// The fault of a reference none of whose methods takes as many arguments as it will be given.
    pub(super) fn method_reference(&mut self, wanted: ExprId, value: ExprId) -> Option<Fault> {
        let Expr::Member { base, name, .. } = self.file.expr(value) else { return None };
        let methods = self.resolver.value(self.file, value).targets;
        let is_known = |method: &DefRef<'_>| method.is_function() && !self.resolver.is_library(*method);
        let &first = methods.first().filter(|_| methods.iter().all(is_known))?;
        // Of several overloads, inference takes the first that wants a function.
        if let Expr::Expected { callee, .. } = self.file.expr(wanted)
            && matches!(self.resolver.ty(self.file, callee), Ty::Union(_))
        {
            return None;
        }
        let wanted = self.resolver.ty(self.file, wanted);
        let passed = self.resolver.shape(wanted)?.0.len();
        let is_of_type = matches!(self.resolver.ty(self.file, base), Ty::Type(_));
        let fits = |&method: &DefRef<'_>| {
            let signature = Signature::of(method, method.kind.has_receiver() && !is_of_type);
            signature.has(By::Rest) || signature.params.len() == passed
        };
        // The library leaves out some overloads, and a base from outside may have more.
        (!methods.iter().any(fits)).then(|| Fault {
            proof: Proof::FittedBefore,
            wanted: Side::of_count(passed.saturating_sub(usize::from(is_of_type && first.kind.has_receiver()))),
            given: Signature::of(first, first.kind.has_receiver()).side(),
            ..self.fault(BreakKind::FunctionMismatch, name, Some(first))
        })
    }
}
