//! The members that the language calls by itself: properties, and the methods behind operators.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{DefKind, Expr, ExprId, Modifiers, Namespace, Receiver};
use lodemap_model::{BreakKind, Fault, Form, Name, Proof, Side, Term};

use super::signature::{Arguments, Signature};
use super::{Checker, shown_unless};

impl<'a> Checker<'_, 'a> {
    /// Such a method must take what the language passes to it.
    pub(super) fn implicitly_called(&mut self, method: DefRef<'a>) -> Option<()> {
        let is_operator = method.kind == DefKind::Function(Receiver::Instance)
            && !method.modifiers.has(Modifiers::ALTERED | Modifiers::STUB);
        let count = if plain_property(&[method]).is_some() {
            0
        } else {
            (self.checks.operands)(method.name).filter(|_| is_operator)?
        };
        let signature = Signature::of(method, true);
        signature.mismatch(&Arguments::of(self.file, &vec![ExprId::ABSENT; count]))?;
        let fault = self.fault(BreakKind::OverrideMismatch, method.name, None);
        self.report(Fault { wanted: Side::of_count(count), given: signature.side(), ..fault });
        Some(())
    }

    pub(super) fn assigned_property(&mut self, base: ExprId, name: Name) -> Option<()> {
        // A value that is only annotated with the class may be a mock, which takes any attribute.
        let written = self.written(self.file, base)?;
        let is_this = matches!(written.form(), Expr::This(_));
        let class = self.written_class(written).filter(|_| is_this || written.is_built())?;
        let lineage = self.resolver.lineage(class);
        let owners: Vec<_> = lineage.iter().filter_map(|&base| self.own_type(base)).collect();
        let &owner = owners.iter().find(|&&owner| self.declares(owner, name))?;
        let property = plain_property(&self.resolver.own_members(owner, name, Namespace::Value))?;
        let has_setter = !self.resolver.own_members(owner, name, Namespace::Field).is_empty();
        if !has_setter && self.is_closed(Ty::Named(class, &[])) {
            // A subclass may give it a setter.
            let proof = shown_unless(is_this, Proof::FittedBefore);
            self.report(Fault { proof, ..self.fault(BreakKind::PropertyMisuse, name, Some(property)) });
        }
        Some(())
    }

    pub(super) fn called_property(&mut self, callee: ExprId) -> Option<()> {
        let Expr::Member { base, name, .. } = self.file.expr(callee) else { return None };
        let property = plain_property(self.resolver.value(self.file, callee).targets)?;
        let holder = self.written(self.file, base)?;
        self.written_class(holder)?;
        let result = self.resolver.ty(self.file, callee);
        let result = self.outside_name(result).filter(|&result| self.checks.plain_types.has(result))?;
        let given = Side::from_iter([Term { name: result, file: property.facts.file, form: Form::Plain }]);
        // Nothing enforces the annotation.
        let fault = self.fault(BreakKind::PropertyMisuse, name, Some(property));
        self.report(Fault { proof: Proof::FittedBefore, given, ..fault });
        Some(())
    }
}

fn plain_property<'a>(targets: &[DefRef<'a>]) -> Option<DefRef<'a>> {
    let &[only] = targets else { return None };
    (only.kind == DefKind::Function(Receiver::Property) && only.modifiers.has(Modifiers::SEALED)).then_some(only)
}
