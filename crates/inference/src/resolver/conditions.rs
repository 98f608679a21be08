//! The usual build, in which one of several `cfg` twins is compiled and the others are fallbacks.

use lodemap_model::facts::{Binding, DefKind, Expr, ExprId, Facts, List, Namespace, ScopeId};
use lodemap_model::{Name, SymbolKey};
use rustc_hash::FxHashMap;

use super::Resolver;
use crate::ty::Ty;

/// Resolves a file a second time, without the names that the usual build leaves out.
pub struct UsualBuild<'a> {
    resolver: Resolver<'a>,
    /// The conditions on the file's own definitions.
    conditions: FxHashMap<SymbolKey, Vec<ExprId>>,
}

impl<'a> UsualBuild<'a> {
    pub fn beside(every_build: &Resolver<'a>) -> UsualBuild<'a> {
        let file = every_build.file;
        let mut conditions: FxHashMap<_, Vec<_>> = FxHashMap::default();
        for binding in file.bindings.iter().filter(|binding| binding.namespace == Namespace::Condition) {
            if let Some((value, condition)) = file.conditional(binding)
                && let Expr::Def(def) = file.expr(value)
            {
                conditions.entry(file.def(def).key).or_default().push(condition);
            }
        }
        let resolver = Resolver { is_usual_build: true, ..Resolver::new(every_build.program, file, every_build.arena) };
        UsualBuild { resolver, conditions }
    }

    /// What a call calls. `None` if its caller is left out itself.
    pub fn callee(&mut self, caller: SymbolKey, callee: ExprId, args: List) -> Option<Ty<'a>> {
        let file = self.resolver.file;
        self.resolver.start_site();
        let mut conditions = self.conditions.get(&caller).into_iter().flatten();
        let is_left_out = conditions.any(|&condition| self.resolver.is_met(file, condition));
        (!is_left_out).then(|| self.resolver.callee(file, callee, args))
    }

    /// Makes what was read here a part of what the file depends on.
    pub fn finish(self, every_build: &mut Resolver<'a>) {
        every_build.limited |= self.resolver.limited;
        every_build.reads.extend(self.resolver.into_reads());
    }
}

impl<'a> Resolver<'a> {
    /// What a scope binds a name to in the usual build.
    pub(super) fn usually_bound(&mut self, facts: &'a Facts, scope: ScopeId, name: Name) -> &'a [Binding] {
        let all = facts.bound(scope, name);
        let mut left_out: Vec<_> = facts.conditions(scope, name).collect();
        left_out.retain(|&(_, condition)| self.is_met(facts, condition));
        if left_out.is_empty() {
            return all;
        }
        let mut kept = all.to_vec();
        kept.retain(|binding| left_out.iter().all(|&(value, _)| value != binding.value));
        self.slice(&kept)
    }

    fn is_met(&mut self, facts: &'a Facts, condition: ExprId) -> bool {
        match facts.expr(condition) {
            Expr::Tuple(parts) => facts.list(parts).iter().all(|&part| self.is_met(facts, part)),
            Expr::Union(parts) => facts.list(parts).iter().any(|&part| self.is_met(facts, part)),
            Expr::Package(feature) => self.package(facts, feature).is_some(),
            _ => match *self.value(facts, condition).targets {
                [wrapper] if wrapper.kind == DefKind::Macro => self.is_met(wrapper.facts, wrapper.value),
                _ => false,
            },
        }
    }
}
