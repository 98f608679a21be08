//! Members and fields that none of the types in a union has, and that no test can therefore narrow a value to.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{DefKind, Expr, ExprId};
use lodemap_model::{BreakKind, Fault, Name, Proof};

use super::written::Written;
use super::{Checker, is_global};

/// Aliases and unions that are nested more deeply are not looked into.
const MAX_DEPTH: usize = 12;

impl<'a> Checker<'_, 'a> {
    pub(super) fn member_of_none(&mut self, base: ExprId, name: Name) -> Option<Fault> {
        let class = self.first_if_none_has(base, name)?;
        // A guard may have narrowed the value to a type that is not written here.
        Some(Fault { proof: Proof::NameIsNew, ..self.fault(BreakKind::UnknownMember, name, Some(class)) })
    }

    pub(super) fn field_of_none(&mut self, of: ExprId, name: Name, value: ExprId) -> Option<()> {
        let is_free = matches!(self.file.expr(value), Expr::Spread(_)) || self.checks.implied_fields.has(name);
        let class = self.first_if_none_has(of, name).filter(|_| !is_free)?;
        self.report(self.fault(BreakKind::UnknownField, name, Some(class)));
        Some(())
    }

    fn first_if_none_has(&mut self, value: ExprId, name: Name) -> Option<DefRef<'a>> {
        let is_structural = self.is_compiled && !self.resolver.rules.is_static;
        if !is_structural || self.checks.universal_members.has(name) {
            return None;
        }
        let written = self.written(self.file, value)?;
        let mut classes = Vec::new();
        self.add_alternatives(written, MAX_DEPTH, &mut classes)?;
        for &class in &classes {
            let is_typed = (self.checks.is_compiled)(class.facts.language);
            // Anything fits a type that has no members.
            (is_typed && self.is_closed(Ty::Named(class, &[])) && !self.children(class).is_empty()).then_some(())?;
            for base in self.supertypes(class) {
                self.own_type(base).is_none_or(|own| !self.declares(own, name)).then_some(())?;
            }
        }
        classes.first().copied()
    }

    /// `None` unless each is a class or an interface, or has only members of one.
    fn add_alternatives(&mut self, written: Written<'a>, depth: usize, classes: &mut Vec<DefRef<'a>>) -> Option<()> {
        let facts = written.facts;
        let parts = match written.form() {
            Expr::Union(members) => facts.list(members).iter().map(|&member| (facts, member)).collect(),
            Expr::Instance { path, args } => match (self.resolver.value(facts, path).targets, facts.expr(path)) {
                (&[alias], _) if alias.kind == DefKind::Alias => vec![(alias.facts, alias.declared)],
                (&[class], _) => return self.own_type(Ty::Named(class, &[])).map(|class| classes.push(class)),
                ([], Expr::Name { name, .. }) if self.checks.subset_types.has(name) && is_global(facts, name) => {
                    vec![(facts, *facts.list(args).first()?)]
                }
                _ => return None,
            },
            _ => return None,
        };
        for (facts, part) in parts.into_iter().filter(|&(facts, part)| facts.expr(part) != Expr::Nothing) {
            let part = self.written(facts, part)?;
            self.add_alternatives(part, depth.checked_sub(1)?, classes)?;
        }
        Some(())
    }
}
