//! Whether the arguments of a call fit what it calls.

use lodemap_inference::{DefRef, Function, Lookup, Through, Ty, Value};
use lodemap_model::facts::{Access, By, DefKind, Expr, ExprId, Facts, List, Modifiers, Namespace, Passing, Receiver};
use lodemap_model::{BreakKind, Fault, Form, Language, Name, Proof, Side, Term};

use super::signature::{Arguments, Mismatch, Parameter, Signature};
use super::{Checker, shown_unless};

const NAMED_TUPLE: Name = Name::of("NamedTuple");

/// All that a call may mean.
pub(super) struct Callee<'a> {
    pub(super) signatures: Vec<Signature<'a>>,
    /// What it would take to be sure that it can mean nothing else.
    pub(super) proof: Proof,
}

impl<'a> Checker<'_, 'a> {
    pub(super) fn call(&mut self, call: ExprId, callee: ExprId, args: List) -> Option<()> {
        self.instantiation(callee);
        let Callee { signatures, proof } = self.callee(self.file, callee)?;
        let first = signatures.first()?.def;
        let name = self.spelt(callee).unwrap_or(first.name);
        let mut args = Arguments::of(self.file, self.file.list(args));
        let proof = proof.max(self.unpack(&mut args)).max(self.proof_of_bare_name(callee));
        let proof = proof.max(shown_unless(!(self.checks.counts_arguments)(self.file.language), Proof::Lacking));
        self.unawaited(call, name, first);

        if self.may_copy(callee, &args) || self.may_invoke(callee, first) {
            return None;
        }
        let proof = proof.max(shown_unless(args.positional.iter().any(|&arg| self.is_macro(arg)), Proof::FittedBefore));
        let mut fitting = Vec::new();
        let mut faults = Vec::new();
        for signature in &signatures {
            let fault = match signature.mismatch(&args) {
                Some(mismatch) => self.miscounted(signature, &args, mismatch),
                // Too many conversions are implicit there.
                None if self.resolver.rules.has_includes => None,
                None => self.mistyped(signature, &args),
            };
            match fault {
                Some(fault) => faults.push(Fault { name, proof: proof.max(fault.proof), ..fault }),
                None => fitting.push(signature.def),
            }
        }
        let is_overloaded = self.resolver.rules.has_overloads || first.modifiers.has(Modifiers::OVERLOAD);
        if is_overloaded && !fitting.is_empty() {
            return self.hidden_overloads(name, &fitting, proof);
        }
        let weakest = faults.iter().map(|fault| fault.proof).max()?;
        let nearest = faults.into_iter().min_by_key(|fault| fault.wanted.count.abs_diff(args.count()))?;
        let fault = match is_overloaded && signatures.len() > 1 {
            true => Fault {
                kind: BreakKind::NoOverload,
                proof: weakest,
                wanted: Side::of_count(signatures.len()),
                given: Side::of_count(args.count()),
                ..nearest
            },
            // It may mean one of those that fit.
            false => Fault { proof: nearest.proof.max(shown_unless(!fitting.is_empty(), Proof::Lacking)), ..nearest },
        };
        self.report(fault);
        Some(())
    }

    /// Where a class has a constructor for copies without writing it.
    fn may_copy(&mut self, callee: ExprId, args: &Arguments) -> bool {
        let (&[only], true) = (&args.positional[..], self.resolver.rules.has_includes) else { return false };
        let class @ Ty::Type(_) = self.resolver.ty(self.file, callee) else { return false };
        let (class, given) = (self.resolver.path_owner(class), self.resolver.ty(self.file, only));
        let given = self.resolver.as_value(given);
        // Any class may convert to it.
        matches!(given, Ty::Foreign(..) | Ty::Param(_))
            || self.own_type(given).is_some()
            || !self.resolver.rejects(given, class)
    }

    /// Whether the name of a class or of a method is also that of a value which can be called.
    fn may_invoke(&mut self, callee: ExprId, target: DefRef<'a>) -> bool {
        let called = self.resolver.ty(self.file, callee);
        !self.resolver.callable_namesakes(called, &[target]).is_empty()
    }

    /// Whether an argument is a macro's, so that it may stand for several.
    fn is_macro(&mut self, arg: ExprId) -> bool {
        let named = if let Expr::Call { callee, .. } = self.file.expr(arg) { callee } else { arg };
        self.resolver.rules.has_includes
            && self.resolver.value(self.file, named).targets.iter().any(|def| def.modifiers.has(Modifiers::ALTERED))
    }

    fn miscounted(
        &mut self,
        signature: &Signature<'a>,
        args: &Arguments,
        Mismatch { kind, keywords }: Mismatch,
    ) -> Option<Fault> {
        // A type parameter may stand for `void`, which a call need not pass.
        let mut omitted = signature.positional().skip(args.positional.len()).filter(|param| param.passing.is_required);
        let has_void = self.checks.may_omit_void;
        let is_generic = |param: &Parameter<'a>| matches!(self.resolver.ty(param.facts, param.declared), Ty::Param(_));
        let may_be_void = kind == BreakKind::TooFewArguments && has_void && omitted.all(is_generic);
        let file = if kind == BreakKind::UnknownKeyword { self.file.file } else { signature.def.facts.file };
        let terms = keywords.into_iter().map(|name| Term { name, file, form: Form::Plain }).collect();
        let given = Side { terms, count: args.count() };
        let target = if signature.def.modifiers.has(Modifiers::OVERLOAD) {
            self.resolver.parent(signature.def)
        } else {
            signature.def
        };
        // The facts do not keep the name of a parameter that takes the rest.
        let may_name_rest = kind == BreakKind::UnknownKeyword
            && (self.is_compiled || self.checks.enforces_classes)
            && signature.has(By::Rest);
        let proof = shown_unless(may_be_void || may_name_rest, Proof::Lacking);
        Some(Fault { proof, wanted: signature.side(), given, ..self.fault(kind, signature.def.name, Some(target)) })
    }

    /// Where the results of one call may be all the arguments of another, counts them in its place.
    fn unpack(&mut self, args: &mut Arguments) -> Proof {
        // In Go, a spread stands for the last parameter alone.
        args.spreads &= !self.resolver.rules.has_method_sets;
        let &[only] = &args.positional[..] else { return Proof::Shown };
        if !self.resolver.rules.has_method_sets || !matches!(self.file.expr(only), Expr::Call { .. }) {
            return Proof::Shown;
        }
        match self.resolver.ty(self.file, only) {
            Ty::Tuple(results) => args.positional = vec![ExprId::ABSENT; results.len()],
            _ if self.written(self.file, only).is_none() => return Proof::FittedBefore,
            _ => {}
        }
        Proof::Shown
    }

    /// `None` if it may be something whose parameters are not known.
    pub(super) fn callee(&mut self, facts: &'a Facts, callee: ExprId) -> Option<Callee<'a>> {
        let named = self.named_callee(facts, callee);
        let is_held = |def: &DefRef<'a>| matches!(def.kind, DefKind::Variable | DefKind::Function(Receiver::Property));
        if self.resolver.unchecked || named.targets.iter().any(is_held) || named.targets.is_empty() && !self.is_compiled
        {
            return None;
        }
        let mut found = Callee { signatures: Vec::new(), proof: Proof::Shown };
        for &alternative in self.resolver.force(named.ty).alternatives() {
            match alternative {
                Ty::Function(&function) if self.is_passed_over(function) => {}
                Ty::Function(&function) => self.add_function(function, &mut found)?,
                Ty::Type(_) => {
                    let class = self.resolver.path_owner(alternative);
                    self.add_constructors(class, &mut found)?;
                }
                Ty::Unknown if !self.resolver.rules.is_static => {}
                _ => return None,
            }
        }
        for def in found.signatures.iter().map(|signature| signature.def) {
            let is_checked = (self.checks.counts_arguments)(def.facts.language) || !self.is_compiled;
            if def.modifiers.has(Modifiers::UNCOUNTED) || !is_checked {
                return None;
            }
            let is_replaced =
                def.modifiers.has(Modifiers::ALTERED) && (def.is_function() || !self.resolver.rules.has_traits);
            found.proof = found.proof.max(shown_unless(is_replaced, Proof::Lacking));
        }
        Some(found)
    }

    /// Linking chooses among methods by the number of arguments, which the compiler does not.
    pub(super) fn named_callee(&mut self, facts: &'a Facts, callee: ExprId) -> Value<'a> {
        match facts.expr(callee) {
            Expr::Applied { path, .. } => self.named_callee(facts, path),
            Expr::Member { base, name, access: Access::Method { scope, .. } } if self.resolver.rules.has_traits => {
                let counted = self.resolver.value(facts, callee);
                if !counted.targets.is_empty() {
                    return counted;
                }
                let receiver = self.resolver.ty(facts, base);
                let receiver = self.resolver.as_value(receiver);
                let lookup = Lookup { name, through: Through::Value, scope: Some((facts, scope)), arguments: None };
                let found = self.resolver.method(receiver, lookup);
                if found.targets.iter().all(|method| method.kind.has_receiver()) { found } else { counted }
            }
            _ => self.resolver.value(facts, callee),
        }
    }

    /// In a class that can be built, the compiler does not look at what its interfaces only require.
    fn is_passed_over(&mut self, Function { def, subst, .. }: Function<'a>) -> bool {
        let is_required = self.resolver.rules.has_overloads
            && def.modifiers.has(Modifiers::REQUIRED)
            && self.resolver.parent(def).kind == DefKind::Interface;
        let class = subst.this.filter(|_| is_required).and_then(|&owner| self.own_type(owner));
        let Some(class) = class.filter(|class| class.kind == DefKind::Class) else { return false };
        let bases = self.supertypes(class);
        // A base from outside or a generator may supply it.
        let is_written = |base| self.own_type(base).is_some_and(|own| !own.modifiers.has(Modifiers::OPEN));
        let is_written = bases.into_iter().all(is_written);
        is_written && !class.modifiers.has(Modifiers::ABSTRACT)
    }

    fn add_function(&mut self, function: Function<'a>, found: &mut Callee<'a>) -> Option<()> {
        let Function { def, subst, is_bound, .. } = function;
        // The library leaves out parameters, but for those of the class that all extend.
        let is_of_root = self.resolver.rules.has_overloads
            && Some(self.resolver.parent(def).name) == self.resolver.rules.root_class
            && (!self.resolver.rules.has_extensions || subst.this.is_some_and(|&owner| self.own_type(owner).is_some()));
        if self.resolver.is_library(def) && !is_of_root || !matches!(def.kind, DefKind::Function(_)) {
            return None;
        }
        if let Some(&owner) =
            subst.this.filter(|_| !self.resolver.rules.has_traits && !self.resolver.rules.has_method_sets)
        {
            found.proof = found.proof.max(self.proof_of_method(owner, def));
        }
        // What makes an instance is given its class, however it is reached.
        let is_maker = self.resolver.rules.constructors.iter().skip(1).any(|&name| name == def.name);
        let is_bound = if self.checks.passes_receiver { is_bound && !is_maker } else { function.unlisted() > 0 };
        // A call that fits a prototype is no better for that, if an edit has given the body other parameters.
        if let Some(body) = self.estranged_body(def) {
            found.proof = found.proof.max(Proof::FittedBefore);
            found.signatures.push(Signature::of(body, body.kind.has_receiver()));
            return Some(());
        }
        let overloads = self.overloads_of(def);
        found.signatures.extend(overloads.into_iter().map(|overload| self.with_inherited_defaults(overload, is_bound)));
        Some(())
    }

    pub(super) fn estranged_body(&mut self, declaration: DefRef<'a>) -> Option<DefRef<'a>> {
        let bodies = self.resolver.bodies(declaration);
        let is_counted = |def: DefRef<'a>| !def.modifiers.has(Modifiers::UNCOUNTED) && def.is_function();
        let differs = |&body: &DefRef<'a>| {
            is_counted(body) && self.resolver.count_of(body) != self.resolver.count_of(declaration)
        };
        bodies.first().copied().filter(|_| is_counted(declaration) && bodies.iter().all(differs))
    }

    /// The signatures that a function shows to its callers.
    fn overloads_of(&mut self, function: DefRef<'a>) -> Vec<DefRef<'a>> {
        let mut overloads =
            if function.modifiers.has(Modifiers::UNCOUNTED) { self.children(function) } else { Vec::new() };
        overloads.retain(|child| child.modifiers.has(Modifiers::OVERLOAD));
        if overloads.is_empty() { vec![function] } else { overloads }
    }

    /// A method that is called by its bare name may be one that a class around the call inherits from outside.
    fn proof_of_bare_name(&mut self, callee: ExprId) -> Proof {
        // In C++, the types of the arguments may bring a function from any namespace.
        if self.resolver.rules.has_includes {
            let is_bare = matches!(self.file.expr(callee), Expr::First(readings) if matches!(self.file.expr(self.file.list(readings)[0]), Expr::Name { .. }));
            return shown_unless(
                is_bare && (self.file.language != Language::C || self.resolver.inferred),
                Proof::FittedBefore,
            );
        }
        let (Expr::Name { scope, .. }, true) = (self.file.expr(callee), self.resolver.rules.has_overloads) else {
            return Proof::Shown;
        };
        let class = self.resolver.def(self.file, self.file.scope(scope).owner);
        let is_seen =
            matches!(self.resolver.ty(self.file, callee), Ty::Type(_)) || self.is_closed(Ty::Named(class, &[]));
        shown_unless(!is_seen, Proof::FittedBefore)
    }

    /// A base from outside may hide the method, or overload it.
    fn proof_of_method(&mut self, owner: Ty<'a>, method: DefRef<'a>) -> Proof {
        let home = self.resolver.parent(method);
        let ancestors = self.resolver.ancestors(owner);
        let may_have_it = self.checks.modest_members.has(method.name) || !self.is_compiled;
        let is_unseen =
            |ancestor: &Ty<'a>| self.own_type(*ancestor).is_none() && (may_have_it || !self.is_modest(*ancestor));
        let is_rewritten = |ancestor: &Ty<'a>| {
            self.own_type(*ancestor)
                .is_some_and(|class| class.modifiers.has(Modifiers::ALTERED) || self.is_partial(class))
        };
        if self.resolver.rules.has_overloads {
            let may_be_overloaded = ancestors.iter().any(|ancestor| is_unseen(ancestor) || is_rewritten(ancestor));
            return shown_unless(may_be_overloaded || self.checks.may_inherit(method.name), Proof::FittedBefore);
        }
        let is_hidden = ancestors.iter().take_while(|&&ancestor| self.own_type(ancestor) != Some(home)).any(is_unseen);
        // What is called is an override, which may take other arguments.
        let is_stub = method.modifiers.has(Modifiers::STUB);
        shown_unless(is_hidden || is_stub, Proof::FittedBefore)
    }

    /// A generator may write another part of it.
    pub(super) fn is_partial(&self, class: DefRef<'a>) -> bool {
        self.resolver.rules.has_namespaces && class.modifiers.has(Modifiers::OPEN)
    }

    fn add_constructors(&mut self, instance: Ty<'a>, found: &mut Callee<'a>) -> Option<()> {
        let rules = self.resolver.rules;
        let class = self.own_type(instance).filter(|class| class.kind != DefKind::Interface)?;
        // `cls(…)` may build a subclass, and a type that is called in Go converts.
        if matches!(instance, Ty::Param(_)) || rules.has_method_sets {
            return None;
        }
        if rules.has_traits {
            found.signatures.push(Signature::of(class, false));
            return Some(());
        }
        // Another method may make the instance, and need not go on to the constructor.
        let (&initialiser, makers) = rules.constructors.split_first()?;
        let providers = self.providers(class);
        for &ancestor in &providers {
            let maker = self.own_type(ancestor).and_then(|base| makers.iter().find(|&&name| self.declares(base, name)));
            if let Some(&maker) = maker {
                return self.add_maker(class, maker, found);
            }
        }
        let mut builder = class;
        let mut constructors = Vec::new();
        for &ancestor in &providers {
            // A later base from outside may derive from it, and so come before it.
            let is_last = providers.last() == Some(&ancestor);
            if is_last && self.outside_name(ancestor).is_some_and(|name| self.checks.keywordless_bases.has(name)) {
                found.signatures.push(Signature::of_rest(class));
                return Some(());
            }
            builder = self.own_type(ancestor)?;
            found.proof = found.proof.max(shown_unless(builder.modifiers.has(Modifiers::ALTERED), Proof::Lacking));
            found.proof = found.proof.max(shown_unless(self.is_partial(builder), Proof::FittedBefore));
            let others = self.resolver.parts(builder).iter().filter(|&&part| part != builder);
            let owners: Vec<_> = [builder].into_iter().chain(others.copied()).collect();
            let named = owners.into_iter().flat_map(|owner| rules.constructors.iter().map(move |&name| (owner, name)));
            constructors =
                named.flat_map(|(owner, name)| self.resolver.own_members(owner, name, Namespace::Value)).collect();
            let is_own_affair =
                builder.modifiers.has(Modifiers::FROM_FIELDS | Modifiers::UNCOUNTED) || rules.has_overloads;
            if is_own_affair || rules.constructors.iter().any(|&name| self.declares(builder, name)) {
                break;
            }
        }
        // Something else may be put in the constructor's place.
        let is_assigned =
            self.declares(builder, initialiser) && !constructors.iter().any(|constructor| constructor.is_function());
        let is_uncounted =
            builder.modifiers.has(Modifiers::UNCOUNTED) && (constructors.is_empty() || rules.has_overloads);
        // There, a class without constructors is built from its fields, or from what converts to it.
        if is_assigned || is_uncounted || rules.has_includes && constructors.is_empty() {
            return None;
        }
        constructors.retain(|constructor| !constructor.modifiers.has(Modifiers::FROM_FIELDS));
        if constructors.is_empty() || rules.has_overloads && builder.modifiers.has(Modifiers::FROM_FIELDS) {
            let params = self.passed_fields(builder)?;
            found.signatures.push(Signature { def: class, params });
        }
        let constructors: Vec<_> =
            constructors.into_iter().flat_map(|constructor| self.overloads_of(constructor)).collect();
        found.signatures.extend(constructors.into_iter().map(|constructor| Signature::of(constructor, true)));
        Some(())
    }

    /// A class from outside may have a metaclass that calls it in its own way, unless it is named as a built-in one is.
    fn add_maker(&mut self, class: DefRef<'a>, name: Name, found: &mut Callee<'a>) -> Option<()> {
        let [maker] = self.resolver.own_members(class, name, Namespace::Value)[..] else { return None };
        let is_plain = self.supertypes(class).into_iter().all(|base| match self.own_type(base) {
            Some(own) => !own.modifiers.has(Modifiers::ALTERED),
            None => self.outside_name(base).is_some_and(|name| !name.is_capitalised()),
        });
        (is_plain && maker.is_function()).then(|| found.signatures.push(Signature::of(maker, true)))
    }

    /// The parameters of a class that has no constructor: the fields of its bases, and then its own.
    fn passed_fields(&mut self, class: DefRef<'a>) -> Option<Vec<Parameter<'a>>> {
        let mut params: Vec<Parameter<'a>> = Vec::new();
        if !class.modifiers.has(Modifiers::FROM_FIELDS) {
            return Some(params);
        }
        let by = if self.is_compiled { By::Position } else { By::Either };
        let mut providers = self.providers(class);
        // The base that makes a class a tuple of its fields has none itself.
        providers.retain(|&base| self.outside_name(base) != Some(NAMED_TUPLE));
        for ancestor in providers.into_iter().rev() {
            let base = self
                .own_type(ancestor)
                .filter(|base| !base.modifiers.has(Modifiers::UNCOUNTED | Modifiers::ALTERED))?;
            let is_passed = |field: &DefRef<'a>| {
                base.modifiers.has(Modifiers::FROM_FIELDS) && field.modifiers.has(Modifiers::PASSED)
            };
            for field in self.children(base).into_iter().filter(is_passed) {
                let mut passing = Passing { by, is_required: !field.modifiers.has(Modifiers::DEFAULTED) };
                let earlier = params.iter().position(|param| param.name == field.name);
                // A field that is annotated again keeps its place and its default.
                passing.is_required &= earlier.is_none_or(|index| params[index].passing.is_required);
                let param = Parameter { name: field.name, passing, facts: field.facts, declared: field.declared };
                match earlier {
                    Some(index) => params[index] = param,
                    None => params.push(param),
                }
            }
        }
        Some(params)
    }
}
