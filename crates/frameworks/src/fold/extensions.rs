//! Functions that are called as methods of their first argument, and the receivers that a bare name may be called on.

use lodemap_model::Language;
use lodemap_model::facts::{Access, Binding, DefKind, Expr, ExprId, Receiver, ScopeId};

use super::{Args, Folder, Frame, Value, without_types};
use crate::{Def, Meaning};

impl<'a> Folder<'_, 'a> {
    /// The extension method of the workspace that a callee names, and what it is called on.
    pub(super) fn extension(&mut self, frame: &'a Frame<'a>, callee: ExprId) -> Option<(Def<'a>, ExprId)> {
        let facts = Some(frame.facts).filter(|facts| [Language::CSharp, Language::Kotlin].contains(&facts.language))?;
        let member = without_types(facts, callee);
        let (base, name, scope) = match facts.expr(member) {
            Expr::Member { base, name, access: Access::Method { scope, .. } } => (base, name, scope),
            Expr::Name { name, scope, .. } if facts.language == Language::Kotlin => {
                // Few names are an extension's, and that is quicker to ask.
                self.names.extension(facts, scope, name)?;
                (self.unwritten_hub(frame, scope)?, name, scope)
            }
            _ => return None,
        };
        if let Some(Meaning::Def(def)) = self.names.meaning(facts, member) {
            (def.get().kind == DefKind::Function(Receiver::Extension)).then_some(())?;
            let is_own_class = |owner| matches!(owner, Meaning::Def(class) if class.code() == def.parent().code());
            return (!self.names.meaning(facts, base).is_some_and(is_own_class)).then_some((def, base));
        }
        // The resolver has no type for a router that a library's call has made.
        let def = self.names.extension(facts, scope, name)?;
        self.seems_hub(frame, base).then_some((def, base))
    }

    /// The arguments of a call, after what it is called on if the callee is an extension method.
    pub(super) fn with_extended(
        &mut self,
        frame: &'a Frame<'a>,
        callee: ExprId,
        args: Args<'a>,
        fold: fn(&mut Self, &'a Frame<'a>, ExprId) -> Value<'a>,
    ) -> Args<'a> {
        let Some(receiver) = self.extension(frame, callee).map(|(_, it)| it).or_else(|| self.lent_hub(frame, callee))
        else {
            return args;
        };
        // In C#, it is a parameter like the others.
        let label = (frame.facts.language == Language::Kotlin).then_some(Binding::RECEIVER);
        let receiver = (label, fold(self, frame, receiver));
        Args(self.arena.alloc_slice_copy(&[&[receiver], args.0].concat()))
    }

    /// The router that `build()` or `router.build()` gives to a parameter which is a closure with a receiver.
    pub(super) fn lent_hub(&mut self, frame: &'a Frame<'a>, callee: ExprId) -> Option<ExprId> {
        let facts = Some(frame.facts).filter(|facts| facts.language == Language::Kotlin)?;
        let (held, receiver) = match facts.expr(callee) {
            Expr::First(readings) => match *facts.list(readings) {
                [method, held] if let Expr::Member { base, .. } = facts.expr(method) => (held, base),
                _ => return None,
            },
            _ => (callee, ExprId::ABSENT),
        };
        let Expr::Callable { params, .. } = facts.expr(held) else { return None };
        matches!(facts.expr(*facts.list(params).last()?), Expr::Labelled { label: Binding::RECEIVER, .. })
            .then_some(())?;
        if receiver != ExprId::ABSENT {
            return self.seems_hub(frame, receiver).then_some(receiver);
        }
        let mut bound = frame.and_outer().flat_map(|frame| frame.bound);
        bound.find(|&&(_, value)| self.is_hub(value)).map(|&(receiver, _)| receiver)
    }

    /// The nearest router or client that the call which is being looked at needs no `this` for.
    pub(crate) fn unwritten_receiver(&mut self) -> Option<Value<'a>> {
        let (frame, facts) = (self.site.frame, self.site.frame.facts);
        let Expr::Call { callee, .. } = facts.expr(self.site.expr) else { return None };
        let Expr::Name { scope, .. } = facts.expr(without_types(facts, callee)) else { return None };
        let hub = self.unwritten_hub(frame, scope)?;
        Some(self.fold(frame, hub))
    }

    fn unwritten_hub(&mut self, frame: &'a Frame<'a>, scope: ScopeId) -> Option<ExprId> {
        let facts = Some(frame.facts).filter(|facts| facts.language == Language::Kotlin)?;
        let scopes = std::iter::successors(Some(scope), |&scope| facts.scope(scope).outer);
        scopes.take_while(|&scope| scope != ScopeId::FILE).find_map(|scope| {
            let receiver = self.names.bound(facts, scope, Binding::GLOB).last()?.value;
            self.seems_hub(frame, receiver).then_some(receiver)
        })
    }

    fn seems_hub(&mut self, frame: &'a Frame<'a>, id: ExprId) -> bool {
        let value = if self.is_glancing { self.fold(frame, id) } else { self.glance(|this| this.fold(frame, id)) };
        self.is_hub(value)
    }
}
