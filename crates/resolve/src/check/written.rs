//! The type that is written down for a value.
//!
//! Inference is lenient where that finds more edges: it takes `Partial<T>` for `T`, and a coroutine for its result.
//! Such a type proves nothing, so this follows only the steps that keep a type exactly.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{Access, DefKind, Expr, ExprId, Facts, Modifiers, Namespace, Receiver};

use super::Checker;

/// A longer chain of variables and calls is not followed.
const MAX_STEPS: usize = 24;

#[derive(Clone, Copy)]
pub(super) struct Written<'a> {
    pub(super) facts: &'a Facts,
    /// A type, a literal, a call of a class, the name of a type or, where types are structural, a union.
    pub(super) expr: ExprId,
    pub(super) is_reference: bool,
}

impl<'a> Written<'a> {
    pub(super) fn form(self) -> Expr {
        self.facts.expr(self.expr)
    }

    fn is_union(self) -> bool {
        matches!(self.form(), Expr::Union(_))
    }

    /// The value was built on the spot, so it is of no subclass.
    pub(super) fn is_built(self) -> bool {
        matches!(self.form(), Expr::Call { .. })
    }
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn written(&mut self, facts: &'a Facts, expr: ExprId) -> Option<Written<'a>> {
        self.follow(facts, expr, MAX_STEPS)
    }

    /// The class or interface of the workspace that is written, under its own name or an alias.
    pub(super) fn written_class(&mut self, written: Written<'a>) -> Option<DefRef<'a>> {
        let mut written = written;
        for _ in 0..MAX_STEPS {
            if written.is_union() {
                return None;
            }
            let Expr::Instance { path, .. } = written.form() else { break };
            match *self.resolver.value(written.facts, path).targets {
                _ if self.resolver.rules.is_static => break,
                [alias] if alias.kind == DefKind::Alias => written = self.written(alias.facts, alias.declared)?,
                [def] => return self.own_type(Ty::Named(def, &[])),
                _ => return None,
            }
        }
        let ty = self.resolver.ty(written.facts, written.expr);
        let ty = self.resolver.as_value(ty);
        self.own_type(ty)
    }

    fn follow(&mut self, facts: &'a Facts, expr: ExprId, steps: usize) -> Option<Written<'a>> {
        let steps = steps.checked_sub(1)?;
        let here = Written { facts, expr, is_reference: false };
        match facts.expr(expr) {
            // Several `impl` blocks may each have an associated type of one name.
            Expr::Instance { path, .. } if self.resolver.rules.has_traits && self.is_associated(facts, path) => None,
            Expr::Instance { .. } | Expr::Standard { .. } | Expr::Primitive { .. } | Expr::Tuple(_) => Some(here),
            Expr::Callable { .. } | Expr::This(_) | Expr::TypeOf(_) | Expr::Module(_) | Expr::Package(_) => Some(here),
            Expr::Ref(target) => Some(Written { is_reference: true, ..self.follow(facts, target, steps)? }),
            Expr::Inferred(value) => self.follow(facts, value, steps),
            Expr::Def(_) | Expr::Name { .. } | Expr::Member { .. } | Expr::First(_) => self.of_name(here, steps),
            Expr::Call { callee, .. } => self.of_call(here, callee, steps),
            Expr::Expected { callee, earlier } => {
                let [signature] = &self.callee(facts, callee)?.signatures[..] else { return None };
                let param = signature.positional().nth(earlier.len as usize)?;
                self.follow(param.facts, param.declared, steps)
            }
            Expr::Unwrapped { value, wrapper } => {
                let held = self.follow(facts, value, steps).filter(|held| !held.is_union())?;
                let ty = self.resolver.ty(held.facts, held.expr);
                if self.outside_name(ty) == Some(wrapper) { self.content(held, steps) } else { Some(held) }
            }
            Expr::Item(items) => {
                let items =
                    self.follow(facts, items, steps).filter(|items| matches!(items.form(), Expr::Standard { .. }))?;
                self.content(items, steps).filter(|_| self.is_compiled)
            }
            Expr::Union(list) if !self.resolver.rules.is_static => {
                let mut members = facts.list(list).iter().filter(|&&member| facts.expr(member) != Expr::Nothing);
                match (members.next()?, members.next()) {
                    (&only, None) => self.follow(facts, only, steps),
                    _ => self.is_compiled.then_some(here),
                }
            }
            _ => None,
        }
    }

    fn is_associated(&mut self, facts: &'a Facts, path: ExprId) -> bool {
        matches!(facts.expr(path), Expr::Member { base, .. } if matches!(self.resolver.ty(facts, base), Ty::Type(_)))
    }

    fn content(&mut self, container: Written<'a>, steps: usize) -> Option<Written<'a>> {
        let (Expr::Standard { args, .. } | Expr::Instance { args, .. }) = container.form() else { return None };
        let &[only] = container.facts.list(args) else { return None };
        self.follow(container.facts, only, steps)
    }

    fn of_name(&mut self, name: Written<'a>, steps: usize) -> Option<Written<'a>> {
        let value = self.resolver.value(name.facts, name.expr);
        if matches!(value.ty, Ty::Module(_)) {
            return Some(name);
        }
        if let Expr::Member { base, access, .. } = name.form() {
            self.holder(name.facts, base, steps)?;
            // A pattern or a projection gives a reference to the field.
            if access == Access::In(Namespace::Field) && self.resolver.rules.has_traits {
                self.follow(name.facts, base, steps)?;
            }
        }
        match *value.targets {
            [def] if self.resolver.is_library(def) => None,
            [def] if def.modifiers.has(Modifiers::UNCOUNTED | Modifiers::ALTERED) && def.is_function() => None,
            [def] if matches!(def.kind, DefKind::Variable | DefKind::Function(Receiver::Property)) => {
                self.result(def, steps)
            }
            [def] if matches!(def.kind, DefKind::Class | DefKind::Variant) => Some(name),
            [def] if def.is_function() && self.resolver.rules.has_method_sets => Some(name),
            _ => None,
        }
    }

    /// Where types are static, inference finds the right member of any value.
    fn holder(&mut self, facts: &'a Facts, base: ExprId, steps: usize) -> Option<()> {
        if self.resolver.rules.is_static {
            return Some(());
        }
        let base = self.follow(facts, base, steps)?;
        let is_path = matches!(self.resolver.ty(base.facts, base.expr), Ty::Module(_) | Ty::Type(_));
        (is_path || self.written_class(base).is_some()).then_some(())
    }

    fn of_call(&mut self, call: Written<'a>, callee: ExprId, steps: usize) -> Option<Written<'a>> {
        if let Expr::Member { base, .. } = call.facts.expr(callee) {
            self.holder(call.facts, base, steps)?;
        }
        let Expr::Call { args, .. } = call.form() else { return None };
        match self.resolver.callee(call.facts, callee, args) {
            Ty::Function(function) if !self.resolver.is_library(function.def) => {
                let is_as_written = !function.def.modifiers.has(Modifiers::UNCOUNTED | Modifiers::ALTERED);
                let is_function = matches!(function.def.kind, DefKind::Function(_));
                self.result(function.def, steps).filter(|_| is_as_written && is_function)
            }
            // The items of a slice or a map have just the type that it is written with.
            Ty::Function(_) if self.resolver.rules.has_method_sets && args.len == 0 => {
                let Expr::Member { base, .. } = call.facts.expr(callee) else { return None };
                self.follow(call.facts, base, steps)
                    .filter(|items| matches!(items.form(), Expr::Standard { .. }))
                    .map(|_| call)
            }
            Ty::Type(&instance @ Ty::Named(..)) => self.own_type(instance).map(|_| call),
            _ => None,
        }
    }

    /// The type of a variable, or of what a function returns.
    fn result(&mut self, def: DefRef<'a>, steps: usize) -> Option<Written<'a>> {
        if def.declared == ExprId::ABSENT {
            return self.follow(def.facts, def.value, steps);
        }
        // Where nothing enforces it, an annotation may dress a proxy from outside as what it stands for.
        if !self.is_compiled
            && def.kind == DefKind::Variable
            && matches!(self.resolver.ty(def.facts, def.value), Ty::Foreign(..))
        {
            return None;
        }
        // `Self` is the type that the member was reached through.
        self.follow(def.facts, def.declared, steps).filter(|written| !matches!(written.form(), Expr::This(_)))
    }
}
