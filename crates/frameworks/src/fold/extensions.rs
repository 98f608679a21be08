//! Functions that are called as methods of their first argument.

use lodemap_model::facts::{Access, DefKind, Expr, ExprId, Receiver};

use super::{Args, Folder, Frame, Value, names_no_packages, without_types};
use crate::{Def, Meaning};

impl<'a> Folder<'_, 'a> {
    /// The extension method of the workspace that a callee names, and what it is called on.
    pub(super) fn extension(&mut self, frame: &'a Frame<'a>, callee: ExprId) -> Option<(Def<'a>, ExprId)> {
        let facts = Some(frame.facts).filter(|facts| names_no_packages(facts))?;
        let member = without_types(facts, callee);
        let Expr::Member { base, name, access: Access::Method { scope, .. } } = facts.expr(member) else { return None };
        if let Some(Meaning::Def(def)) = self.names.meaning(facts, member) {
            (def.get().kind == DefKind::Function(Receiver::Extension)).then_some(())?;
            let is_own_class = |owner| matches!(owner, Meaning::Def(class) if class.code() == def.parent().code());
            return (!self.names.meaning(facts, base).is_some_and(is_own_class)).then_some((def, base));
        }
        // The resolver has no type for a router that a library's call has made.
        let def = self.names.extension(facts, scope, name)?;
        let receiver =
            if self.is_glancing { self.fold(frame, base) } else { self.glance(|this| this.fold(frame, base)) };
        self.is_hub(receiver).then_some((def, base))
    }

    /// The arguments of a call, after what it is called on if the callee is an extension method.
    pub(super) fn with_extended(
        &mut self,
        frame: &'a Frame<'a>,
        callee: ExprId,
        args: Args<'a>,
        fold: fn(&mut Self, &'a Frame<'a>, ExprId) -> Value<'a>,
    ) -> Args<'a> {
        let Some((_, receiver)) = self.extension(frame, callee) else { return args };
        let receiver = (None, fold(self, frame, receiver));
        Args(self.arena.alloc_slice_copy(&[&[receiver], args.0].concat()))
    }
}
