//! Calls of what a module, which exports by assignment, does not export.

use lodemap_inference::Ty;
use lodemap_model::BreakKind;
use lodemap_model::facts::{DefId, Expr, ExprId, Modifiers, ScopeId};

use super::Checker;

impl Checker<'_, '_> {
    /// Such a name is merely undefined, so its import is sound and only a call of it fails.
    pub(super) fn unlisted_export(&mut self, callee: ExprId) -> Option<()> {
        self.resolver.rules.function_class.filter(|_| !self.is_compiled)?;
        let export = match self.file.expr(callee) {
            Expr::Name { scope, name, namespace } => {
                let mut scopes = std::iter::successors(Some(scope), |&scope| self.file.scope(scope).outer);
                let bindings =
                    scopes.find_map(|scope| Some(self.file.bound(scope, name)).filter(|all| !all.is_empty()))?;
                bindings.iter().find(|binding| binding.namespace == namespace)?.value
            }
            _ => callee,
        };
        let Expr::Member { base, name, .. } = self.file.expr(export) else { return None };
        let Ty::Module(module) = self.resolver.ty(self.file, base) else { return None };
        let facts = self.resolver.facts(module.file)?;
        let file = self.resolver.def(facts, DefId::FILE);
        let whole = self.resolver.whole_module(module);
        let is_listed = !self.resolver.bound(facts, ScopeId::FILE, name).is_empty()
            || whole.and_then(|whole| self.own_type(whole)).is_some_and(|object| self.declares(object, name));
        if file.modifiers.has(Modifiers::SEALED) && !is_listed && !self.checks.universal_members.has(name) {
            self.report(self.fault(BreakKind::UnknownMember, name, Some(file)));
        }
        Some(())
    }
}
