//! Names, imports and packages that do not exist.

use lodemap_inference::Ty;
use lodemap_languages::Rules;
use lodemap_model::facts::{Access, Binding, DefKind, Expr, ExprId, Facts, Modifiers, Namespace, Role, ScopeId};
use lodemap_model::{BreakKind, Fault, Layout, Name, Place, Proof, Via};
use rustc_hash::FxHashSet;

use super::{Checker, shown_unless};

/// A name that more glob imports than this may bring is not looked for.
const MAX_GLOBBED_MODULES: usize = 500;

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
                let may_be_extension = self.resolver.rules.has_extensions && !matches!(role, Role::Use(_));
                if matches!(role, Role::Call | Role::Use(_) | Role::Implicit(Via::Operator | Via::Value))
                    && !may_be_extension
                {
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
        let is_unfound = value.targets.is_empty() && !matches!(value.ty, Ty::Module(_));
        // A header from outside or a macro may declare any name.
        if rules.has_includes {
            let is_lacking = value.is_missing() || matches!(value.ty, Ty::ForeignItem(foreign) if foreign == name);
            let fault = Fault { proof: Proof::NotForeign, ..self.fault(BreakKind::UnknownName, name, None) };
            return (is_lacking && is_unfound && !self.resolver.library.is_builtin(name)).then_some(fault);
        }
        let may_be_any_type = rules.has_receivers && !value.is_missing() && namespace.holds_types();
        if (may_be_any_type || rules.libraries_may_add(namespace)) && is_unfound {
            let is_aliased = !matches!(value.ty, Ty::ForeignItem(foreign) if foreign == name);
            let fault = Fault { proof: Proof::NotForeign, ..self.fault(BreakKind::UnknownName, name, None) };
            return (!is_aliased && !self.checks.globals.has(name) && !self.resolver.library.is_builtin(name))
                .then_some(fault);
        }
        let may_be_crate = is_unfound && rules.has_traits && namespace == rules.types && !name.is_capitalised();
        // Linking takes what a class with any foreign base lacks for a member of that base.
        let may_be_inherited =
            is_unfound && rules.has_overloads && namespace != rules.types && !self.checks.may_inherit(name);
        // It takes any type for one of a foreign package that is imported with a wildcard.
        let may_be_wildcarded = is_unfound && rules.has_overloads && namespace == rules.types;
        if !value.is_missing() && !may_be_crate && !may_be_inherited && !may_be_wildcarded {
            return self
                .hidden_fault(name, value.targets)
                .filter(|_| rules.has_packages && namespace != Namespace::Value);
        }
        let scopes: Vec<_> = std::iter::successors(Some(scope), |&scope| self.file.scope(scope).outer).collect();
        let is_macro = may_be_crate && !self.resolver.macro_named(self.file, name).targets.is_empty();
        let is_bound = |&scope: &ScopeId| {
            let mut bindings = self.resolver.bound(self.file, scope, name).iter();
            // `use tokio;` binds the name of the crate to itself.
            bindings.any(|binding| (binding.namespace == namespace || !rules.has_traits) && binding.value != expr)
        };

        if is_macro
            || self.checks.globals.has(name) && !rules.has_namespaces
            || scopes.iter().any(is_bound)
            || self.resolver.library.is_builtin(name)
        {
            return None;
        }

        let mut visited = FxHashSet::default();
        let is_open = scopes.iter().any(|&scope| {
            let owner = self.file.def(self.file.scope(scope).owner);
            owner.kind == DefKind::Module && owner.modifiers.has(Modifiers::ALTERED)
                || self.may_be_globbed(self.file, scope, name, &mut visited)
        });
        let is_open = is_open || self.may_be_imported_by_project(name);
        let proof = match (may_be_inherited, rules.has_properties) {
            (true, true) => shown_unless(is_open, Proof::NotForeign),
            (true, false) => shown_unless(is_open, Proof::FittedBefore),
            (false, _) => shown_unless(is_open, Proof::Lacking),
        };
        let proof = if may_be_wildcarded { proof.max(self.proof_against_wildcards(name)?) } else { proof };
        let kind = if may_be_crate { BreakKind::UnknownPackage } else { BreakKind::UnknownName };
        (!(may_be_crate && is_open)).then(|| Fault { proof, ..self.fault(kind, name, None) })
    }

    fn may_be_imported_by_project(&mut self, name: Name) -> bool {
        self.resolver.project_imports(self.file.file).iter().any(|&place| match self.resolver.facts(place.file) {
            Some(facts) => self.may_be_globbed(facts, ScopeId(place.scope), name, &mut FxHashSet::default()),
            None => place == Place::of_name(Binding::GLOB),
        })
    }

    /// What it takes to be sure that no wildcard brings a type from outside. `None` if one may.
    fn proof_against_wildcards(&mut self, name: Name) -> Option<Proof> {
        let mut proof = Proof::Shown;
        for glob in self.resolver.bound(self.file, ScopeId::FILE, Binding::GLOB) {
            if let Ty::ForeignItem(package) = self.resolver.ty(self.file, glob.value) {
                proof = proof.max((self.checks.lacks_type)(package, name)?);
            }
        }
        Some(proof)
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
            // A script that imports its own name means a package from outside.
            let is_itself = facts.file == self.file.file && !self.is_compiled && self.checks.passes_receiver;
            if is_macro || is_bound || is_itself || std::ptr::eq(facts, &self.resolver.library.facts) {
                return None;
            }
            let is_own_import = access == Access::Step && facts.file == self.file.file && module.scope == 0;
            proof = proof.max(shown_unless(
                !is_own_import && self.may_have(module, name, &mut FxHashSet::default()),
                Proof::Lacking,
            ));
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

    /// Whether a module may have a name that linking did not find in it.
    fn may_have(&mut self, module: Place, name: Name, visited: &mut FxHashSet<Place>) -> bool {
        let Some(facts) = self.resolver.facts(module.file).filter(|_| visited.insert(module)) else { return false };
        let scope = ScopeId(module.scope);
        let owner = self.resolver.def(facts, facts.scope(scope).owner);
        owner.modifiers.has(Modifiers::OPEN)
            || self.resolver.is_library(owner)
            || !self.resolver.bound(facts, scope, name).is_empty()
            || visited.len() > MAX_GLOBBED_MODULES
            || self.may_be_globbed(facts, scope, name, visited)
    }

    fn may_be_globbed(&mut self, facts: &'a Facts, scope: ScopeId, name: Name, visited: &mut FxHashSet<Place>) -> bool {
        let Rules { has_overloads, has_receivers, .. } = *self.resolver.rules;
        self.resolver.bound(facts, scope, Binding::GLOB).iter().any(|glob| {
            // A closure that has no receiver brings nothing.
            if has_receivers && self.resolver.value(facts, glob.value).is_missing() {
                return false;
            }
            let sources = self.resolver.ty(facts, glob.value);
            sources.alternatives().iter().any(|&source| match (source, self.resolver.glob_source(source)) {
                (Ty::Param(_), _) if has_overloads => !self.is_closed(source),
                (Ty::Type(&class), _) if has_overloads => !self.is_closed(class),
                (_, Some(module)) => self.may_have(module, name, visited),
                // A package of classes brings no methods or fields, and linking has seen to its classes.
                (Ty::ForeignItem(owner), _) => !has_overloads || has_receivers || owner.is_capitalised(),
                _ => true,
            })
        })
    }
}
