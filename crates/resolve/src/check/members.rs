//! Members that a module or a type of the workspace does not have.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{Access, Binding, DefKind, Expr, ExprId, Modifiers, Namespace, Role, ScopeId};
use lodemap_model::{BreakKind, Fault, Proof};

use super::{Checker, shown_unless};

impl<'a> Checker<'_, 'a> {
    /// The fault of a member that is missing, or that cannot be seen from here.
    pub(super) fn member(&mut self, expr: ExprId, role: Role) -> Option<Fault> {
        let Expr::Member { base, name, access } = self.file.expr(expr) else { return None };
        let holder = self.resolver.ty(self.file, base);
        let value = self.named_callee(self.file, expr);
        if self.resolver.unchecked {
            return None;
        }
        let modules =
            holder.alternatives().iter().map(|ty| if let Ty::Module(place) = ty { Some(*place) } else { None });
        match modules.collect::<Option<Vec<_>>>() {
            // Any library may add to a namespace.
            Some(_)
                if self.resolver.rules.has_namespaces
                    && (matches!(value.ty, Ty::ForeignItem(_)) || value.is_missing() && access != Access::Step) =>
            {
                let fault = Fault { proof: Proof::NotForeign, ..self.fault(BreakKind::UnknownName, name, None) };
                Some(fault).filter(|_| !self.checks.globals.has(name))
            }
            Some(modules) if value.is_missing() => self.unknown_export(&modules, name, access, role),
            Some(modules) => self.hidden_export(&modules, name, access, value.targets),
            // Which overload is meant is for the call to say.
            None if role == Role::Call && self.resolver.rules.has_overloads && !value.targets.is_empty() => None,
            None if !value.targets.is_empty() => self.hidden_member(holder, name, value.targets),
            None => {
                self.unknown_member(expr, holder, role, value.gap.is_some()).or_else(|| self.member_of_none(base, name))
            }
        }
    }

    /// `is_lacking` says that linking found nothing from outside to take it for.
    fn unknown_member(&mut self, expr: ExprId, holder: Ty<'a>, role: Role, is_lacking: bool) -> Option<Fault> {
        let Expr::Member { base, name, access } = self.file.expr(expr) else { return None };
        let rules = self.resolver.rules;
        let is_static = matches!(holder, Ty::Type(_));
        let holder = if is_static { self.resolver.path_owner(holder) } else { holder };
        // `Self::Item` is an associated type, and a field in a literal is told with the literal.
        let is_associated = rules.has_traits
            && access == Access::In(Namespace::Type)
            && !matches!(self.file.expr(base), Expr::Name { .. } | Expr::Member { .. });
        let is_in_literal = matches!(self.file.expr(base), Expr::Matched { value: ExprId::ABSENT, .. });
        if self.checks.universal_members.has(name) && access != Access::In(Namespace::Field)
            || is_associated
            || is_in_literal
        {
            return None;
        }
        let steps = if is_static { vec![holder] } else { self.resolver.deref_steps(holder) };
        let class =
            self.own_type(*steps.last()?).filter(|class| class.is_symbol || class.kind == DefKind::Interface)?;
        let is_enum_constant = is_static && name.is_capitalised();
        if self.checks.modest_members.has(name)
            && self.supertypes(class).iter().any(|&base| self.own_type(base).is_none())
        {
            return None;
        }
        for &step in &steps {
            let is_closed = match self.own_type(step) {
                Some(own) if rules.has_traits => self.has_only_written(own, access),
                Some(_) if rules.has_extensions || rules.has_includes => true,
                Some(_) => self.is_closed_but_for(step, is_enum_constant),
                None => self.is_modest(step) || access == Access::In(Namespace::Field),
            };
            let ancestors = self.resolver.ancestors(step);
            let is_declared = |&ancestor: &Ty<'a>| self.own_type(ancestor).is_some_and(|own| self.declares(own, name));
            let is_other_kind = rules.has_traits && access != Access::In(Namespace::Type) && !is_static;
            if !is_closed || !is_other_kind && ancestors.iter().any(is_declared) {
                return None;
            }
        }

        let written = self.written(self.file, base);
        let is_exact = written.is_some_and(|written| {
            is_static || written.is_built() || self.written_class(written) == Some(class) && rules.is_static
        });
        let is_plain =
            rules.is_static || written.is_some_and(|written| is_static || self.written_class(written) == Some(class));
        let is_this = matches!(self.file.expr(base), Expr::This(_)) && self.is_compiled;
        let is_through_subclass = matches!(holder, Ty::Param(_)) && !self.is_compiled;
        let mut proof = shown_unless(!(is_exact || is_this) || is_through_subclass, Proof::NameIsNew);
        if rules.has_extensions {
            // A library may extend any type with a method.
            let may_be_extended = if rules.has_receivers {
                !is_lacking || self.imports_unseen()
            } else {
                role == Role::Call && !is_static
            };
            let is_closed = !may_be_extended && self.is_closed(holder);
            // A test that the facts do not follow may have shown it to be of a subclass.
            proof = proof.max(shown_unless(rules.has_receivers && !is_static, Proof::NameIsNew));
            proof = proof.max(shown_unless(!is_closed || self.may_be_inherited(base), Proof::NotForeign));
        }
        // An attribute may have a generator write the member.
        let is_marked = !class.facts.values.marks.is_empty();
        proof = proof.max(shown_unless(!rules.has_includes && self.is_partial(class) && is_marked, Proof::Lacking));
        // A macro in a class may declare any member.
        if rules.has_includes {
            proof = Proof::NotForeign;
        }
        // Where a missing member is merely undefined, only a call of it fails.
        let is_needed = role == Role::Call || (self.checks.counts_arguments)(self.file.language);
        let is_typed = (self.checks.is_compiled)(class.facts.language) || !self.is_compiled;
        (is_plain && is_needed && is_typed)
            .then(|| Fault { proof, ..self.fault(BreakKind::UnknownMember, name, Some(class)) })
    }

    /// Whether the file imports all of a package from outside, which may have extensions.
    fn imports_unseen(&mut self) -> bool {
        let globs = self.resolver.bound(self.file, ScopeId::FILE, Binding::GLOB);
        globs.iter().any(|glob| matches!(self.resolver.ty(self.file, glob.value), Ty::ForeignItem(_)))
    }

    /// Whether a name that was taken for a type's may be that of a field which a base from outside has.
    fn may_be_inherited(&mut self, name: ExprId) -> bool {
        let Expr::First(readings) = self.file.expr(name) else { return false };
        let as_field = self.file.list(readings).first().map(|&reading| self.resolver.value(self.file, reading));
        as_field.is_some_and(|field| field.gap.is_none() && field.targets.is_empty())
    }

    /// Whether all the members of a type are written in the workspace.
    pub(super) fn is_closed(&mut self, ty: Ty<'a>) -> bool {
        self.is_closed_but_for(ty, false)
    }

    fn is_closed_but_for(&mut self, ty: Ty<'a>, enum_bases: bool) -> bool {
        let Some(class) = self.own_type(ty) else { return false };
        self.supertypes(class).into_iter().all(|ancestor| {
            self.hides_nothing(ancestor)
                || enum_bases && self.outside_name(ancestor).is_some_and(|name| self.checks.enum_bases.has(name))
        })
    }

    /// Whether no derive, macro or foreign trait may give a struct or an enum such a member.
    fn has_only_written(&mut self, class: DefRef<'a>, access: Access) -> bool {
        if class.kind == DefKind::Interface || class.modifiers.has(Modifiers::OPEN) {
            return false;
        }
        if matches!(access, Access::In(_)) {
            return true;
        }
        let heads = self.resolver.heads(Ty::Named(class, &[]));
        let blocks: Vec<_> = heads.into_iter().flat_map(|head| self.resolver.blocks(head)).copied().collect();
        !class.modifiers.has(Modifiers::ALTERED)
            && blocks.into_iter().all(|block| {
                !block.modifiers.has(Modifiers::OPEN)
                    && self.resolver.interface_of(block).is_none_or(|interface| self.hides_nothing(interface))
            })
    }
}
