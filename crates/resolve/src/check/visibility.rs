//! What exists, but cannot be seen from where it is used.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{Access, Binding, DefKind, Namespace, ScopeId, Visibility};
use lodemap_model::{BreakKind, Fault, Layout, Name, Place, Proof};

use super::Checker;

impl<'a> Checker<'_, 'a> {
    pub(super) fn hidden(&mut self, name: Name, targets: &[DefRef<'a>]) {
        if let Some(fault) = self.hidden_fault(name, targets) {
            self.report(fault);
        }
    }

    /// Of the overloads that fit a call, one must be visible.
    pub(super) fn hidden_overloads(&mut self, name: Name, fitting: &[DefRef<'a>], proof: Proof) -> Option<()> {
        let fault = self.hidden_fault(name, fitting)?;
        self.report(Fault { proof, ..fault });
        Some(())
    }

    /// The fault of a name none of whose targets can be seen.
    pub(super) fn hidden_fault(&mut self, name: Name, targets: &[DefRef<'a>]) -> Option<Fault> {
        let &first = targets.first().filter(|_| self.is_compiled || self.checks.enforces_classes)?;
        targets
            .iter()
            .all(|&target| self.is_hidden(target))
            .then(|| self.fault(BreakKind::NotVisible, name, Some(first)))
    }

    pub(super) fn hidden_member(&mut self, holder: Ty<'a>, name: Name, targets: &[DefRef<'a>]) -> Option<Fault> {
        let fault = self.hidden_fault(name, targets)?;
        if self.checks.enforces_classes && self.may_reach(holder, name) {
            return None;
        }
        // The compiler passes over what is private, to a trait's method or to what the value dereferences to.
        let steps = self.resolver.deref_steps(holder);
        let has_namesake = self.resolver.rules.has_traits && {
            let home = steps.iter().position(|&step| self.own_type(step).is_some()).unwrap_or_default();
            let heads = self.resolver.heads(steps[home]);
            let offers =
                heads.into_iter().map(|head| self.resolver.offers(head, name, Namespace::Value).len()).sum::<usize>();
            home + 1 < steps.len() || targets[0].is_function() && offers > targets.len()
        };
        (!has_namesake).then_some(fault)
    }

    /// The fault of a name that a module has, but keeps from this file.
    pub(super) fn hidden_export(
        &mut self,
        modules: &[Place],
        name: Name,
        access: Access,
        targets: &[DefRef<'a>],
    ) -> Option<Fault> {
        let fault = self.hidden_fault(name, targets);
        let (&[module], true, None) = (modules, self.resolver.rules.has_traits && access != Access::Step, &fault)
        else {
            return fault;
        };
        let facts = self.resolver.program.facts(module.file)?;
        let namespace = if let Access::In(namespace) = access { namespace } else { Namespace::Value };
        let bindings = self.resolver.bound(facts, ScopeId(module.scope), name);
        // An import is bound in both namespaces, whichever it has.
        let mut bindings = bindings.iter().filter(|binding: &&Binding| binding.namespace == namespace).peekable();
        let is_private = bindings.peek().is_some() && bindings.all(|binding| !binding.exported);
        let owner = self.resolver.def(facts, facts.scope(ScopeId(module.scope)).owner);
        let is_outside = self.modules_around(self.owner).is_some_and(|around| !around.contains(&module));
        (is_private && is_outside)
            .then(|| self.fault(BreakKind::NotVisible, name, Some(targets.first().copied().unwrap_or(owner))))
    }

    fn is_hidden(&mut self, target: DefRef<'a>) -> bool {
        let rules = self.resolver.rules;
        if target.visibility == Visibility::Public || self.resolver.is_library(target) {
            return false;
        }
        if rules.has_traits {
            return self.is_outside_module(target).unwrap_or(false);
        }
        let class = self.resolver.parent(target);
        if rules.has_namespaces && target.visibility != Visibility::Protected {
            return self.is_kept_within(class, target.visibility);
        }
        let packages = [target.facts, self.file].map(|facts| self.resolver.layout_step(facts.file, Layout::PARENT));
        let is_in_package = rules.has_packages && !rules.has_namespaces && packages[0] == packages[1];
        let around = self.around(self.owner);
        match target.visibility {
            Visibility::Private if rules.has_packages => target.facts.file != self.file.file,
            Visibility::Private => !around.contains(&class),
            // A function may say that it runs in a subclass, and a constructor may be called to make one.
            Visibility::Protected => {
                let is_in_class = around.iter().any(|def| def.kind == DefKind::Class);
                let mut classes = self
                    .file
                    .defs
                    .iter()
                    .filter(|def| def.kind == DefKind::Class)
                    .map(|def| DefRef { facts: self.file, def });
                let is_below = classes.any(|own| {
                    let lineage = self.resolver.lineage(own);
                    lineage.iter().any(|&base| base == Ty::Unknown || self.own_type(base) == Some(class))
                });
                !is_in_package && !is_below && (is_in_class || target.facts.file != self.file.file)
            }
            _ => !is_in_package,
        }
    }

    /// Whether this code is outside all parts of a class, or outside its project.
    fn is_kept_within(&mut self, class: DefRef<'a>, visibility: Visibility) -> bool {
        if visibility == Visibility::Private {
            let parts = self.resolver.parts(class);
            return !self.around(self.owner).iter().any(|outer| *outer == class || parts.contains(outer));
        }
        let [homes, own] = [class.facts, self.file].map(|facts| self.resolver.layout_step(facts.file, Layout::ROOT));
        let is_shut_out =
            |home: &Place| !own.contains(home) && self.resolver.layout_step(home.key(), Layout::FRIENDS).is_empty();
        !homes.is_empty() && !own.is_empty() && homes.iter().all(is_shut_out)
    }

    /// `None` if either is in a file that no crate is known to hold.
    fn is_outside_module(&mut self, target: DefRef<'a>) -> Option<bool> {
        let owner = self.resolver.parent(target);
        let homes = self.modules_around(owner)?;
        let limit = match target.visibility {
            Visibility::Private => homes.first(),
            Visibility::Parent => homes.get(1),
            _ => homes.last(),
        };
        Some(!self.modules_around(self.owner)?.contains(limit?))
    }

    /// The modules that hold a definition, from the innermost to its crate's root. `None` unless just one crate does.
    fn modules_around(&mut self, def: DefRef<'a>) -> Option<Vec<Place>> {
        let module = self.around(def).into_iter().find(|outer| outer.kind == DefKind::Module)?;
        let modules = self.resolver.enclosing_modules(def.facts, module.members?);
        let root = self.resolver.layout_step(def.facts.file, Layout::ROOT).first();
        let is_shared = modules.iter().any(|module| !self.resolver.layout_step(module.file, Layout::SHARER).is_empty());
        (modules.last() == root && !is_shared).then_some(modules)
    }
}
