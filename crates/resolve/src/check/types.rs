//! Plain mismatches: of two types that are both written down, and of which neither converts to the other.

use lodemap_inference::{DefRef, Through, Ty, same_head};
use lodemap_model::facts::{Access, Binding, DefKind, Expr, ExprId, Modifiers, Namespace};
use lodemap_model::{BreakKind, Fault, Form, Name, Proof, Side, Term};

use super::signature::{Arguments, Signature};
use super::written::Written;
use super::{Checker, shown_unless, term_of};

/// A type of the workspace, or one of the few standard ones.
#[derive(Clone, Copy)]
pub(super) struct Plain<'a> {
    ty: Ty<'a>,
    name: Name,
    own: Option<DefRef<'a>>,
    is_reference: bool,
    /// A literal may take on any type of its sort.
    is_literal: bool,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn assignment(&mut self, wanted: ExprId, value: ExprId) -> Option<()> {
        let is_method = self.resolver.rules.has_overloads
            && matches!(self.file.expr(value), Expr::Member { access: Access::In(Namespace::Value), .. });
        let fault = if is_method {
            self.method_reference(wanted, value)?
        } else {
            let wanted = self.written(self.file, wanted)?;
            self.misfit(wanted, value, None)?
        };
        self.report(fault);
        Some(())
    }

    /// The first argument whose type does not fit.
    pub(super) fn mistyped(&mut self, signature: &Signature<'a>, args: &Arguments) -> Option<Fault> {
        // The arguments choose among the `impl` blocks of a generic trait, of which foreign code has more.
        let block = self.resolver.parent(signature.def);
        if block.kind == DefKind::Impl
            && self.resolver.interface_of(block).is_some_and(|interface| !interface.arguments().is_empty())
        {
            return None;
        }
        let mut pairs = signature.positional().zip(&args.positional).filter(|_| !args.spreads);
        pairs.find_map(|(param, &arg)| {
            // A receiver is borrowed and dereferenced as its method needs.
            let wanted = self.written(param.facts, param.declared).filter(|_| param.name != Binding::EVERY)?;
            let mut fault = self.misfit(wanted, arg, Some(signature.def))?;
            if fault.kind == BreakKind::TypeMismatch {
                fault.wanted.terms.push(Term { name: param.name, file: param.facts.file, form: Form::Plain });
            }
            Some(fault)
        })
    }

    /// The fault of a value that stands where `target`, or the code itself, wants a type.
    pub(super) fn misfit(&mut self, wanted: Written<'a>, value: ExprId, target: Option<DefRef<'a>>) -> Option<Fault> {
        if !self.is_compiled || value == ExprId::ABSENT {
            return None;
        }
        if !self.resolver.rules.is_static {
            return self.of_other_sort(wanted, value, target);
        }
        if let Some(fault) = self.other_function(wanted, value) {
            return Some(fault);
        }
        let given = self.written(self.file, value)?;
        let [Some(wanted), Some(given)] = [wanted, given].map(|written| self.plain(written)) else {
            return self.unrelated(wanted, given, self.spelt(value), target);
        };
        let name = self.spelt(value).unwrap_or(given.name);
        if let (Some(interface), Some(class)) = (wanted.own.filter(|own| own.kind == DefKind::Interface), given.own)
            && self.resolver.rules.has_method_sets
        {
            return self.unimplemented(interface, class).map(|fault| Fault { name, ..fault });
        }
        let [wanted_side, given_side] = [wanted, given].map(|plain| Side::from_iter([self.term(plain)]));
        let fault =
            Fault { wanted: wanted_side, given: given_side, ..self.fault(BreakKind::TypeMismatch, name, target) };
        self.clash(wanted, given).then_some(fault)
    }

    /// Of a type from outside, nothing is known but that it is no string or number, and no base of a class that names none.
    fn unrelated(
        &mut self,
        wanted: Written<'a>,
        given: Written<'a>,
        name: Option<Name>,
        target: Option<DefRef<'a>>,
    ) -> Option<Fault> {
        let checks = self.resolver.rules.has_overloads.then_some(self.checks)?;
        let [wanted, given] = [wanted, given].map(|written| self.resolver.ty(written.facts, written.expr));
        if self.resolver.rules.has_conversions {
            return self.unconvertible(wanted, given, name, target);
        }
        let wanted = self.outside_name(wanted).filter(|&name| !checks.wide_types.has(name))?;
        let given = match self.own_type(given) {
            Some(class) => {
                let stands_alone = self.supertypes(class).into_iter().all(|base| self.own_type(base).is_some());
                (stands_alone && class.is_symbol).then(|| term_of(class))?
            }
            None => {
                let name = self.outside_name(given).filter(|&name| !self.resolver.is_vague(name))?;
                let is_one_narrow = checks.narrow_types.has(name) != checks.narrow_types.has(wanted);
                is_one_narrow.then_some(Term { name, file: self.file.file, form: Form::Plain })?
            }
        };
        let file = target.map_or(self.file.file, |target| target.facts.file);
        let wanted = Side::from_iter([Term { name: wanted, file, form: Form::Plain }]);
        let fault = self.fault(BreakKind::TypeMismatch, name.unwrap_or(given.name), target);
        // A library may have a class of its own that is called as a standard one is.
        Some(Fault { proof: Proof::FittedBefore, wanted, given: Side::from_iter([given]), ..fault })
    }

    /// The library does not list all that its classes convert to.
    fn unconvertible(
        &mut self,
        wanted: Ty<'a>,
        given: Ty<'a>,
        name: Option<Name>,
        target: Option<DefRef<'a>>,
    ) -> Option<Fault> {
        let (Ty::Named(wanted_class, _), Ty::Named(given_class, _)) = (wanted, given) else { return None };
        (wanted_class != given_class && self.resolver.rejects(given, wanted)).then_some(())?;
        let [wanted, given] = [wanted_class, given_class].map(|class| Side::from_iter([term_of(class)]));
        let fault = self.fault(BreakKind::TypeMismatch, name.unwrap_or(given_class.name), target);
        Some(Fault { proof: Proof::FittedBefore, wanted, given, ..fault })
    }

    pub(super) fn plain(&mut self, written: Written<'a>) -> Option<Plain<'a>> {
        let ty = self.resolver.ty(written.facts, written.expr);
        let ty = self.resolver.as_value(ty);
        let own = self.written_class(written).filter(|class| class.is_symbol);
        let name = match own {
            Some(class) => class.name,
            None => self.outside_name(ty).filter(|&name| self.checks.plain_types.has(name))?,
        };
        // `Self` in a trait may be any type.
        let is_definite = !matches!(ty, Ty::Param(_)) || !self.resolver.rules.has_traits;
        let is_literal = matches!(written.form(), Expr::Standard { args, .. } if args.len == 0);
        is_definite.then_some(Plain { ty, name, own, is_reference: written.is_reference, is_literal })
    }

    /// The fault of a function that is handed over as a value, where its parameters must be just those that are wanted.
    fn other_function(&mut self, wanted: Written<'a>, value: ExprId) -> Option<Fault> {
        let name = self.spelt(value).filter(|_| self.resolver.rules.has_method_sets)?;
        let Ty::Function(function) = self.resolver.ty(self.file, value) else { return None };
        let wanted = self.resolver.ty(wanted.facts, wanted.expr);
        let (params, _) = self.resolver.signature(wanted).filter(|_| !self.resolver.is_library(function.def))?;
        let own = Signature::of(function.def, function.is_bound);
        let has_other_type = own.positional().zip(params).any(|(param, &other)| {
            let plain = self.written(param.facts, param.declared).and_then(|written| self.plain(written));
            let other = self
                .outside_name(other)
                .filter(|&name| self.checks.plain_types.has(name))
                .or(self.own_type(other).map(|class| class.name));
            plain.zip(other).is_some_and(|(plain, other)| plain.name != other)
        });
        let fault = Fault {
            wanted: Side::of_count(params.len()),
            given: own.side(),
            ..self.fault(BreakKind::FunctionMismatch, name, Some(function.def))
        };
        (own.params.len() != params.len() || has_other_type).then_some(fault)
    }

    /// Whether two declarations that must agree do not.
    pub(super) fn differ(&mut self, a: Written<'a>, b: Written<'a>) -> bool {
        let Some((a, b)) = self.plain(a).zip(self.plain(b)) else { return false };
        a.name != b.name || a.is_reference != b.is_reference
    }

    fn clash(&mut self, wanted: Plain<'a>, given: Plain<'a>) -> bool {
        let rules = self.resolver.rules;
        let is_same = wanted.name == given.name;
        let numbers = self.checks.numbers;
        let is_number_for_number = numbers.has(wanted.name) && numbers.has(given.name);
        if rules.has_overloads {
            return self.resolver.rejects(given.ty, wanted.ty);
        }
        if rules.has_method_sets {
            // A constant fits a defined type, and so does a slice or a map that has no name.
            let is_struct = |class: DefRef<'a>| class.kind == DefKind::Class && class.members.is_some();
            return match (wanted.own, given.own) {
                (Some(class), None) => is_struct(class),
                (None, Some(class)) => is_struct(class),
                (Some(class), Some(other)) => class != other && class.kind == DefKind::Class,
                (None, None) => !(is_same || given.is_literal && is_number_for_number),
            };
        }
        if [wanted.own, given.own].into_iter().flatten().any(|own| own.kind == DefKind::Interface) {
            return false;
        }
        match (wanted.is_reference, given.is_reference) {
            (true, true) => !self.may_deref_to(given, wanted),
            (false, false) => !(is_same || is_number_for_number && self.resolver.is_vague(given.name)),
            // The macros that give a string are read as if they gave no reference.
            (true, false) => given.name != Name::of("str"),
            (false, true) => true,
        }
    }

    fn may_deref_to(&mut self, given: Plain<'a>, wanted: Plain<'a>) -> bool {
        self.resolver.deref_steps(given.ty).into_iter().any(|step| {
            match (self.own_type(step), self.outside_name(step)) {
                _ if same_head(step, wanted.ty) => true,
                (Some(class), _) => class.modifiers.has(Modifiers::OPEN),
                (_, Some(name)) if self.resolver.is_vague(name) => self.checks.numbers.has(wanted.name),
                (_, Some(name)) => !self.checks.plain_types.has(name),
                _ => true,
            }
        })
    }

    /// The fault of a type that lacks methods of an interface, or has one with another signature.
    fn unimplemented(&mut self, interface: DefRef<'a>, class: DefRef<'a>) -> Option<Fault> {
        let own = Ty::Named(class, &[]);
        let mut lacking = Vec::new();
        for wanted in self.required_members(interface) {
            let found = self.resolver.inherited(own, wanted.name, Namespace::Value, Through::Value).unwrap_or_default();
            match *found.targets {
                [] => lacking.push(wanted),
                [method] if self.signatures_differ(wanted, method) => {
                    // What it embeds from outside may have a method that hides this one.
                    let proof = shown_unless(!self.is_closed(own), Proof::FittedBefore);
                    return Some(Fault { proof, culprit: Some(method.key), ..self.override_mismatch(wanted, method) });
                }
                _ => {}
            }
        }
        let wanted = lacking.first().map(|_| lacking.iter().copied().map(term_of).collect())?;
        let given = Side::from_iter([term_of(class)]);
        let proof = shown_unless(!self.is_closed(own), Proof::FittedBefore);
        Some(Fault { proof, wanted, given, ..self.fault(BreakKind::MissingMember, class.name, Some(interface)) })
    }

    fn term(&self, plain: Plain<'a>) -> Term {
        let file = plain.own.map_or(self.file.file, |class| class.facts.file);
        Term { name: plain.name, file, form: if plain.is_reference { Form::Reference } else { Form::Plain } }
    }
}
