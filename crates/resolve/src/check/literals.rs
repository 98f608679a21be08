//! Literals and patterns, which must have the fields, parts or variants of their type.

use lodemap_inference::{DefRef, Ty};
use lodemap_model::facts::{DefKind, Expr, ExprId, List, Modifiers, Namespace};
use lodemap_model::{BreakKind, Fault, Name, Proof, Side};
use rustc_hash::FxHashSet;

use super::written::Written;
use super::{Checker, shown_unless, term_of};

impl<'a> Checker<'_, 'a> {
    pub(super) fn fields(&mut self, of: ExprId, fields: List, is_partial: bool) -> Option<()> {
        let given = self.file.list(fields).iter().filter_map(|&field| match self.file.expr(field) {
            Expr::Labelled { label, value } => Some((label, value)),
            _ => None,
        });
        let given: Vec<_> = given.collect();
        if !is_partial && !self.resolver.rules.is_static {
            self.written_keys(of, &given.iter().map(|&(label, _)| label).collect::<Vec<_>>());
        }
        let whole = self.made_partial(of);
        let is_partial = is_partial || whole.is_some();
        let class = match whole {
            Some(whole) => self.written_class(whole).filter(|class| class.kind == DefKind::Interface),
            None => self.literal_type(of),
        };
        let Some(class) = class else {
            given.into_iter().for_each(|(name, value)| _ = self.field_of_none(of, name, value));
            return None;
        };
        given.iter().for_each(|&(name, value)| _ = self.field(class, name, value));
        if is_partial || class.modifiers.has(Modifiers::ABSTRACT) {
            return None;
        }
        let checks = self.checks;
        let labels: FxHashSet<_> = given.iter().map(|&(label, _)| label).collect();
        let is_supplied = |name: Name| labels.contains(&name) || checks.implied_fields.has(name);
        let mut lacking = self.required_members(class);
        lacking.retain(|member| {
            !(is_supplied(member.name) || member.is_function() && checks.universal_members.has(member.name))
        });
        let wanted = lacking.first().map(|_| lacking.iter().copied().map(term_of).collect())?;
        let proof =
            shown_unless(self.resolver.rules.has_traits && class.modifiers.has(Modifiers::OPEN), Proof::Lacking);
        self.report(Fault { proof, wanted, ..self.fault(BreakKind::MissingField, class.name, Some(class)) });
        Some(())
    }

    /// A constructor with an attribute may say that it sets such members itself.
    pub(super) fn initialised(&mut self, of: ExprId, fields: List) -> Option<()> {
        let class = self.literal_type(of)?;
        let owners: Vec<_> = self.supertypes(class).into_iter().filter_map(|base| self.own_type(base)).collect();
        let mut lacking: Vec<_> = owners.into_iter().flat_map(|owner| self.children(owner)).collect();
        let constructors =
            self.resolver.own_members(class, *self.resolver.rules.constructors.first()?, Namespace::Value);
        let is_given = |name: Name| {
            let mut given = self.file.list(fields).iter().map(|&field| self.file.expr(field));
            given.any(|field| matches!(field, Expr::Labelled { label, .. } if label == name))
        };
        lacking.retain(|member| {
            member.modifiers.has(Modifiers::PASSED) && !member.is_function() && !is_given(member.name)
        });
        let wanted = lacking.first().map(|_| lacking.iter().copied().map(term_of).collect())?;
        let may_set_them = constructors.iter().any(|constructor| constructor.modifiers.has(Modifiers::PASSED));
        let proof = shown_unless(may_set_them || class.modifiers.has(Modifiers::OPEN), Proof::Lacking);
        self.report(Fault { proof, wanted, ..self.fault(BreakKind::MissingField, class.name, Some(class)) });
        Some(())
    }

    /// The `T` of a `Partial<T>`.
    fn made_partial(&mut self, of: ExprId) -> Option<Written<'a>> {
        let written = self.written(self.file, of).filter(|_| self.is_compiled && !self.resolver.rules.is_static)?;
        let Expr::Instance { path, args } = written.form() else { return None };
        let Expr::Name { name, .. } = written.facts.expr(path) else { return None };
        let &whole = written.facts.list(args).first().filter(|_| self.checks.partial_types.has(name))?;
        self.written(written.facts, whole)
    }

    /// The struct, variant or interface that a literal stands for.
    fn literal_type(&mut self, of: ExprId) -> Option<DefRef<'a>> {
        if !self.resolver.rules.is_static {
            let written = self.written(self.file, of).filter(|_| self.is_compiled)?;
            return self.written_class(written).filter(|class| class.kind == DefKind::Interface);
        }
        // Of twins, the facts of a pattern take the first.
        if let Expr::Matched { path, .. } = self.file.expr(of) {
            matches!(self.resolver.ty(self.file, path), Ty::Type(_)).then_some(())?;
        }
        let ty = self.resolver.ty(self.file, of);
        self.own_type(ty).filter(|class| class.members.is_some() && class.kind != DefKind::Interface)
    }

    fn field(&mut self, class: DefRef<'a>, name: Name, value: ExprId) -> Option<()> {
        let rules = self.resolver.rules;
        let owners = if rules.is_static { vec![Ty::Named(class, &[])] } else { self.supertypes(class) };
        let known: Vec<_> = owners.iter().filter_map(|&owner| self.own_type(owner)).collect();
        let Some(&owner) = known.iter().find(|&&owner| self.declares(owner, name)) else {
            let is_closed =
                known.len() == owners.len() && !known.iter().any(|owner| owner.modifiers.has(Modifiers::OPEN));
            // Anything fits a type that has no members.
            let is_empty = !rules.is_static && known.iter().all(|&owner| self.children(owner).is_empty());
            let is_by_position = class.params.len > 0 && self.children(class).is_empty();
            let is_free = matches!(self.file.expr(value), Expr::Spread(_)) || self.checks.implied_fields.has(name);
            if is_closed && !is_empty && !is_by_position && !is_free {
                self.report(self.fault(BreakKind::UnknownField, name, Some(class)));
            }
            return None;
        };
        let namespace = if rules.has_traits { Namespace::Field } else { Namespace::Value };
        let [field] = self.resolver.own_members(owner, name, namespace)[..] else { return None };
        self.hidden(name, &[field]);
        let wanted = self.written(field.facts, field.declared).filter(|_| field.kind == DefKind::Variable)?;
        let fault = self.misfit(wanted, value, Some(field))?;
        self.report(Fault { name, ..fault });
        Some(())
    }

    pub(super) fn cases(&mut self, cases: List) -> Option<()> {
        let named = |&case: &ExprId| {
            let value = self.resolver.value(self.file, case);
            match (value.ty, value.targets) {
                (Ty::Type(&Ty::Named(variant, _)), [_]) | (_, &[variant]) => Some(variant),
                _ => None,
            }
        };
        let named: Vec<_> = self.file.list(cases).iter().map(named).collect::<Option<_>>()?;
        let owner = self.resolver.parent(*named.first()?);
        let mut lacking = self.children(owner);
        let is_variant = |def: &DefRef<'a>| {
            def.facts.def(def.parent).key == owner.key
                && (def.kind == DefKind::Variant || def.modifiers.has(Modifiers::CASE))
        };
        (named.iter().all(is_variant) && !self.resolver.is_library(owner)).then_some(())?;
        let named: FxHashSet<_> = named.iter().map(|variant| variant.key).collect();
        lacking.retain(|variant| variant.modifiers.has(Modifiers::CASE) && !named.contains(&variant.key));
        let wanted = lacking.first().map(|_| lacking.iter().copied().map(term_of).collect())?;
        let proof =
            shown_unless(self.resolver.rules.has_traits && owner.modifiers.has(Modifiers::OPEN), Proof::Lacking);
        self.report(Fault { proof, wanted, ..self.fault(BreakKind::MissingVariant, Name::of(""), Some(owner)) });
        Some(())
    }

    pub(super) fn parts(&mut self, value: ExprId, count: usize) -> Option<()> {
        self.settled(value);
        let (target, has) = match self.file.expr(value) {
            Expr::Call { callee, .. } => self.results(value, callee)?,
            Expr::Tuple(parts) if self.resolver.rules.has_method_sets => (self.owner, parts.len as usize),
            Expr::TypeOf(of) | Expr::Matched { path: of, .. } => {
                let class = self.literal_type(if self.resolver.rules.has_traits { value } else { of })?;
                let fields = self.children(class).iter().filter(|field| field.kind == DefKind::Variable).count();
                let has =
                    if self.resolver.rules.has_traits { class.params.len } else { fields as u32 + class.bases.len };
                (!class.modifiers.has(Modifiers::UNCOUNTED)).then_some((class, has as usize))?
            }
            Expr::Inferred(inner) => return self.parts(inner, count),
            _ => return None,
        };
        if has != count {
            let name = self.spelt(value).unwrap_or(target.name);
            let (wanted, given) = (Side::of_count(has), Side::of_count(count));
            self.report(Fault { wanted, given, ..self.fault(BreakKind::ResultCount, name, Some(target)) });
        }
        Some(())
    }

    /// The function that is called, and how many values it gives.
    fn results(&mut self, call: ExprId, callee: ExprId) -> Option<(DefRef<'a>, usize)> {
        let Ty::Function(function) = self.resolver.ty(self.file, callee) else { return None };
        let def =
            Some(function.def).filter(|&def| !self.resolver.is_library(def) && !def.modifiers.has(Modifiers::STUB))?;
        if self.resolver.rules.has_method_sets {
            return Some((
                def,
                if let Expr::Tuple(parts) = def.facts.expr(def.declared) { parts.len as usize } else { 1 },
            ));
        }
        let written = self.written(self.file, call)?;
        let Expr::Tuple(parts) = written.form() else { return None };
        let is_counted =
            written.facts.list(parts).iter().all(|&part| !matches!(written.facts.expr(part), Expr::Spread(_)));
        is_counted.then_some((def, parts.len as usize))
    }
}
