//! Names, imports and packages that do not exist.

use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Facts, Modifiers, Namespace, Role, ScopeId};
use lodemap_model::{BreakKind, Fault, Layout, Name, Place, Proof, Via};
use rustc_hash::FxHashSet;

use super::{Checker, shown_unless};
use crate::ty::{DefRef, Ty};

/// The modules and names that a file imports.
pub(super) fn imported(facts: &Facts) -> FxHashSet<ExprId> {
    let sites = facts.sites.iter().filter(|site| site.role == Role::Import);
    sites.map(|site| site.expr).collect()
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn use_of(&mut self, expr: ExprId, role: Role) {
        let rules = self.resolver.rules;
        // In Go, the sites of an import repeat what the file uses of the package.
        let is_told_elsewhere = if rules.has_method_sets {
            role == Role::Import
        } else {
            role != Role::Import && self.imported.contains(&expr)
        };
        if !is_told_elsewhere && let Some(fault) = self.unknown(expr, role) {
            self.report(fault);
        }
    }

    fn unknown(&mut self, expr: ExprId, role: Role) -> Option<Fault> {
        let is_written = !matches!(role, Role::Implicit(_));
        match self.file.expr(expr) {
            Expr::Applied { path, .. } => self.unknown(path, role),
            Expr::Package(name) if is_written => {
                let is_foreign = matches!(self.resolver.ty(self.file, expr), Ty::ForeignItem(_));
                is_foreign.then(|| self.fault(BreakKind::UnknownPackage, name, None))
            }
            Expr::Name { scope, name, namespace } if is_written => self.unknown_name(expr, scope, name, namespace),
            Expr::Member { base, name, access } => {
                if matches!(role, Role::Call | Role::Use(_) | Role::Implicit(Via::Operator | Via::Value)) {
                    self.member_of_future(
                        base,
                        name,
                        role == Role::Call || (self.checks.counts_arguments)(self.file.language),
                    );
                }
                let is_field = role == Role::Implicit(Via::Value) && access == Access::In(Namespace::Field);
                if !is_written && !is_field {
                    return None;
                }
                // The segments of a path have no sites of their own.
                let is_path = role == Role::Import || matches!(access, Access::Path(_) | Access::In(Namespace::Type));
                let in_prefix =
                    is_path.then(|| self.unknown(base, if role == Role::Import { role } else { Role::Use(Via::Type) }));
                in_prefix.flatten().or_else(|| self.member(expr, role))
            }
            // The later readings of a default import are for modules that have no list of exports.
            Expr::First(readings) if !self.resolver.rules.has_packages => {
                self.unknown(*self.file.list(readings).first()?, role)
            }
            Expr::First(readings) => self.unknown_in_all(self.file.list(readings), role),
            Expr::Union(readings) if role == Role::Import => self.unknown_in_all(self.file.list(readings), role),
            _ => None,
        }
    }

    /// A name is sound if any of its readings finds something that may be used.
    fn unknown_in_all(&mut self, readings: &[ExprId], role: Role) -> Option<Fault> {
        let mut faults = Vec::new();
        for &reading in readings {
            let is_missing = self.resolver.value(self.file, reading).gap.is_some();
            match self.unknown(reading, role) {
                Some(fault) => faults.push(fault),
                None if is_missing && !faults.is_empty() && faults[0].kind == BreakKind::NotVisible => {}
                None if is_missing && self.resolver.rules.has_traits => {}
                None => return None,
            }
        }
        let is_whole = faults.len() == readings.len();
        let proof = faults.iter().map(|fault| fault.proof).max()?;
        let fault = faults.into_iter().min_by_key(|fault| fault.kind)?;
        (is_whole || fault.kind == BreakKind::NotVisible).then_some(Fault { proof, ..fault })
    }

    fn unknown_name(&mut self, expr: ExprId, scope: ScopeId, name: Name, namespace: Namespace) -> Option<Fault> {
        let value = self.resolver.value(self.file, expr);
        let rules = self.resolver.rules;
        let may_be_crate = rules.has_traits
            && namespace == rules.types
            && !name.is_capitalised()
            && value.targets.is_empty()
            && !matches!(value.ty, Ty::Module(_));
        if !value.is_missing() && !may_be_crate {
            return (rules.has_packages && namespace != Namespace::Value)
                .then(|| self.hidden_fault(name, value.targets))
                .flatten();
        }
        let scopes: Vec<_> = std::iter::successors(Some(scope), |&scope| self.file.scope(scope).outer).collect();
        let is_bound = |this: &mut Self, scope| {
            let bindings = this.resolver.bound(this.file, scope, name);
            // `use log::log` and `use tokio;` bind the name of the crate that they name.
            bindings.iter().any(|binding| binding.namespace == namespace || !rules.has_traits)
                && !(may_be_crate && self_named(bindings, expr))
        };
        if self.checks.globals.has(name)
            || self.resolver.library.is_builtin(name)
            || scopes.iter().any(|&scope| is_bound(self, scope))
        {
            return None;
        }
        let mut visited = FxHashSet::default();
        let is_open =
            scopes.iter().any(|&scope| self.is_open(Place { file: self.file.file, scope: scope.0 }, &mut visited));
        if may_be_crate && is_open {
            return None;
        }
        let kind = if may_be_crate { BreakKind::UnknownPackage } else { BreakKind::UnknownName };
        // A module is open to its importers for what it exports, which does not concern its own names.
        let is_open = is_open && rules.function_class.is_none();
        Some(Fault { proof: shown_unless(is_open, Proof::Lacking), ..self.fault(kind, name, None) })
    }

    /// The fault of a name that none of some modules has.
    pub(super) fn unknown_export(
        &mut self,
        modules: &[Place],
        name: Name,
        access: Access,
        role: Role,
    ) -> Option<Fault> {
        let rules = self.resolver.rules;
        if [Layout::PARENT, Layout::ROOT].contains(&name)
            || self.checks.universal_members.has(name) && !self.is_compiled
        {
            return None;
        }
        let mut proof = Proof::Shown;
        let mut target = None;
        for &module in modules {
            let Some(facts) = self.resolver.facts(module.file) else {
                // A folder may only share its name with a package from outside.
                proof = proof.max(shown_unless(!rules.has_packages, Proof::Lacking));
                continue;
            };
            let scope = ScopeId(module.scope);
            let is_macro = rules.has_traits && !self.resolver.macro_named(facts, name).targets.is_empty();
            let is_bound = access != Access::Step && !self.resolver.bound(facts, scope, name).is_empty();
            if is_macro || is_bound || std::ptr::eq(facts, &self.resolver.library.facts) {
                return None;
            }
            let is_own_import = access == Access::Step && facts.file == self.file.file && module.scope == 0;
            proof = proof
                .max(shown_unless(!is_own_import && self.is_open(module, &mut FxHashSet::default()), Proof::Lacking));
            target = Some(self.resolver.def(facts, facts.scope(scope).owner)).filter(|_| !is_own_import);
        }
        // Where a missing member is merely undefined, to read it does not fail.
        let is_harmless = !(self.checks.counts_arguments)(self.file.language) && matches!(role, Role::Use(_));
        let proof = proof.max(shown_unless(is_harmless, Proof::Lacking));
        let is_import = matches!(role, Role::Import | Role::Submodule);
        Some(Fault {
            proof,
            ..self.fault(if is_import { BreakKind::UnknownImport } else { BreakKind::UnknownMember }, name, target)
        })
    }

    /// Whether a scope may have names that the facts do not show: by itself, or through its glob imports.
    fn is_open(&mut self, place: Place, visited: &mut FxHashSet<Place>) -> bool {
        let Some(facts) = self.resolver.facts(place.file).filter(|_| visited.insert(place)) else { return false };
        let scope = ScopeId(place.scope);
        let owner: DefRef<'a> = self.resolver.def(facts, facts.scope(scope).owner);
        let is_own_scope = owner.kind != DefKind::Class || !self.resolver.rules.has_traits;
        if owner.modifiers.has(Modifiers::OPEN) && is_own_scope
            || self.resolver.is_library(DefRef { facts, def: facts.def(DefId::FILE) })
        {
            return true;
        }
        self.resolver.bound(facts, scope, Binding::GLOB).iter().any(|glob| {
            let source = self.resolver.ty(facts, glob.value);
            source.alternatives().iter().any(|&source| match (source, self.resolver.glob_source(source)) {
                (Ty::Param(_) | Ty::Type(_), _) if self.resolver.rules.has_overloads => {
                    let class = if let Ty::Type(&class) = source { class } else { source };
                    !self.is_closed(class)
                }
                (_, Some(place)) => self.resolver.step(|_| ()).is_none() || self.is_open(place, visited),
                // A package of classes brings no methods or fields, and linking has seen to its classes.
                (Ty::ForeignItem(_), _) => !self.resolver.rules.has_overloads,
                _ => true,
            })
        })
    }
}

fn self_named(bindings: &[Binding], expr: ExprId) -> bool {
    bindings.iter().all(|binding| binding.value == expr)
}
