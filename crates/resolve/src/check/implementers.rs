//! Whether a class or an `impl` has what its bases require, and overrides only what they have.

use lodemap_inference::{DefRef, MAX_ANCESTORS, Through, Ty};
use lodemap_languages::{Checks, Rules};
use lodemap_model::facts::{By, DefKind, Expr, ExprId, Modifiers, Namespace, Receiver, Role, Visibility};
use lodemap_model::{BreakKind, Fault, Language, Name, Proof, Side, Via};
use rustc_hash::FxHashSet;

use super::signature::{Arguments, Signature};
use super::written::Written;
use super::{Checker, shown_unless, term_of};

impl<'a> Checker<'_, 'a> {
    pub(super) fn definition(&mut self, def: DefRef<'a>) {
        match def.kind {
            DefKind::Impl if self.resolver.rules.has_traits => _ = self.impl_block(def),
            DefKind::Function(_) if self.resolver.rules.has_includes => {
                let declarations = self.resolver.declarations(def);
                let is_estranged = |&declaration: &DefRef<'a>| self.estranged_body(declaration).is_some();
                if let Some(&first) = declarations.first().filter(|_| declarations.iter().all(is_estranged)) {
                    // In C++, a function outside a class may be a new overload.
                    let may_overload = def.facts.language != Language::C && !def.kind.has_receiver();
                    let proof = shown_unless(may_overload, Proof::FittedBefore);
                    self.report(Fault { proof, ..self.override_mismatch(first, def) });
                }
            }
            DefKind::Class | DefKind::Interface if self.checks.enforces_classes => self.enforced_class(def),
            DefKind::Class if self.resolver.rules.has_overloads => {
                self.class(def);
                self.duplicates(def);
            }
            DefKind::Interface if self.resolver.rules.has_overloads => self.duplicates(def),
            // An object literal has the type that it stands for among its bases, and is checked as a literal.
            DefKind::Class if !self.resolver.rules.is_static && def.is_symbol && def.bases.len > 0 => self.class(def),
            DefKind::Function(_) if def.modifiers.has(Modifiers::UNCOUNTED) => _ = self.implementation(def),
            DefKind::Function(_) => _ = self.implicitly_called(def),
            _ => {}
        }
    }

    /// The body of an overloaded function may not need more than an overload is given.
    fn implementation(&mut self, function: DefRef<'a>) -> Option<()> {
        let mut overloads = self.children(function);
        overloads.retain(|child| child.modifiers.has(Modifiers::OVERLOAD));
        // Without a body, the function is its own last overload.
        let last = overloads.last()?;
        if last.line == function.line && last.facts.list(last.params) == function.facts.list(function.params) {
            return None;
        }
        let shown = overloads.into_iter().find(|&overload| self.takes_other(function, overload))?;
        self.report(self.override_mismatch(shown, function));
        Some(())
    }

    /// A class whose abstract methods are only looked at when it is built.
    pub(super) fn instantiation(&mut self, callee: ExprId) -> Option<()> {
        let Ty::Type(&instance @ Ty::Named(..)) = self.resolver.ty(self.file, callee) else { return None };
        let is_named = !self.is_compiled
            && self.resolver.value(self.file, callee).targets.iter().any(|def| def.kind == DefKind::Class);
        let class = self.own_type(instance).filter(|_| is_named)?;
        let lineage = self.resolver.lineage(class);
        let enforces =
            |&ancestor: &Ty<'a>| self.own_type(ancestor).is_some_and(|base| base.modifiers.has(Modifiers::ENFORCES));
        lineage.iter().any(enforces).then_some(())?;
        self.report_lacking(class, self.spelt(callee).unwrap_or(class.name))
    }

    /// The class and those from which it inherits members, in order. What it only implements is not among them.
    pub(super) fn providers(&mut self, class: DefRef<'a>) -> Vec<Ty<'a>> {
        if !self.is_compiled || self.resolver.rules.is_static && !self.resolver.rules.has_overloads {
            return self.resolver.lineage(class).to_vec();
        }
        let mut chain = vec![Ty::Named(class, &[])];
        while let Some(last) =
            chain.last().and_then(|&last| self.own_type(last)).filter(|last| last.modifiers.has(Modifiers::EXTENDS))
        {
            let base = self.bases(last).first().copied().unwrap_or_default();
            // That also ends a cycle.
            chain.push(if chain.len() == MAX_ANCESTORS { Ty::Unknown } else { base });
        }
        chain
    }

    /// The class and all that it derives from. A base that is not plainly written is unknown.
    pub(super) fn supertypes(&mut self, class: DefRef<'a>) -> Vec<Ty<'a>> {
        let mut all = vec![Ty::Named(class, &[])];
        let mut next = 0;
        while let Some(&ty) = all.get(next) {
            next += 1;
            for base in self.own_type(ty).map(|def| self.bases(def)).unwrap_or_default() {
                let base = if all.len() < MAX_ANCESTORS { base } else { Ty::Unknown };
                if !all.contains(&base) {
                    all.push(base);
                }
            }
        }
        all
    }

    fn bases(&mut self, class: DefRef<'a>) -> Vec<Ty<'a>> {
        let base = |&expr: &ExprId| {
            let written = Written { facts: class.facts, expr, is_reference: false };
            let ty = self.resolver.ty(class.facts, expr);
            match self.written_class(written) {
                Some(base) => Ty::Named(base, &[]),
                None => self.base_name(written, ty).map_or(Ty::Unknown, |name| Ty::Foreign(name, &[])),
            }
        };
        let mut bases: Vec<_> = class.facts.list(class.bases).iter().map(base).collect();
        let other_parts = self.resolver.parts(class).iter().filter(|&&part| part != class);
        bases.extend(other_parts.map(|&part| Ty::Named(part, &[])));
        bases
    }

    /// Without a compiler, the library has one class for many that are alike, but whose members differ.
    fn base_name(&self, base: Written<'a>, ty: Ty<'a>) -> Option<Name> {
        let name = self.outside_name(ty)?;
        let (Ty::Named(..), Expr::Instance { path, .. }, false) = (ty, base.form(), self.is_compiled) else {
            return Some(name);
        };
        match base.facts.expr(path) {
            Expr::Name { name, .. } | Expr::Member { name, .. } => Some(name),
            _ => None,
        }
    }

    /// What a type and its bases require, in their order.
    pub(super) fn required_members(&mut self, class: DefRef<'a>) -> Vec<DefRef<'a>> {
        let owners: Vec<_> = self.supertypes(class).into_iter().filter_map(|ty| self.own_type(ty)).collect();
        let members = owners.into_iter().flat_map(|owner| self.children(owner));
        members.filter(|member| member.modifiers.has(Modifiers::REQUIRED)).collect()
    }

    /// Whether a type itself binds a name.
    pub(super) fn declares(&mut self, class: DefRef<'a>, name: Name) -> bool {
        class.members.is_some_and(|scope| !self.resolver.bound(class.facts, scope, name).is_empty())
    }

    fn class(&mut self, class: DefRef<'a>) {
        if self.is_compiled && !class.modifiers.has(Modifiers::ABSTRACT) {
            self.report_lacking(class, class.name);
        }
        // An enum is abstract if some constant has a body, and then each needs one.
        for constant in self.children(class).into_iter().filter(|member| member.modifiers.has(Modifiers::CASE)) {
            if class.modifiers.has(Modifiers::ABSTRACT) && self.children(constant).is_empty() {
                self.line = constant.line;
                self.report_lacking(class, constant.name);
            }
        }
        for member in self.children(class).into_iter().filter(|member| member.is_function()) {
            self.line = member.line;
            self.class_method(class, member);
        }
    }

    pub(super) fn report_lacking(&mut self, class: DefRef<'a>, name: Name) -> Option<()> {
        let mut lacking = self.required_members(class);
        let mut proof = Proof::Shown;
        lacking.retain(|&wanted| self.lacks(class, wanted).inspect(|&needed| proof = proof.max(needed)).is_some());
        let owner = self.resolver.parent(*lacking.first()?);
        let wanted = lacking.into_iter().map(term_of).collect();
        let given = Side::from_iter([term_of(class)]);
        self.report(Fault { proof, wanted, given, ..self.fault(BreakKind::MissingMember, name, Some(owner)) });
        Some(())
    }

    /// `None` if the class has the member, and else what it takes to be sure that it has not.
    fn lacks(&mut self, class: DefRef<'a>, wanted: DefRef<'a>) -> Option<Proof> {
        let has_overloads = self.resolver.rules.has_overloads;
        // The other language supplies a property by its accessors.
        (wanted.is_function() || Rules::of(wanted.facts.language).has_properties == self.resolver.rules.has_properties)
            .then_some(())?;
        let is_enforced = self.is_compiled || self.checks.enforces_classes;
        let mut sources = self.providers(class);
        if has_overloads {
            // An interface may have a default for another's method.
            let supertypes = self.supertypes(class);
            sources.extend(supertypes.into_iter().filter(|&ty| self.own_type(ty).is_some()));
        }
        let mut proof = Proof::Shown;
        for source in sources {
            let Some(base) = self.own_type(source) else {
                // A built-in class makes its instances without looking for abstract methods.
                let is_harmless = is_enforced && self.is_modest(source) && !self.checks.may_inherit(wanted.name);
                proof = proof.max(shown_unless(!is_harmless, Proof::Lacking));
                continue;
            };
            proof = proof.max(shown_unless(base.modifiers.has(Modifiers::OPEN | Modifiers::ALTERED), Proof::Lacking));
            let mut members = self.resolver.own_members(base, wanted.name, Namespace::Value);
            if self.resolver.rules.has_properties {
                for namespace in [Namespace::Field, Namespace::Impl] {
                    members.extend(self.resolver.own_members(base, wanted.name, namespace));
                }
            }
            let supplies = |&member: &DefRef<'a>| {
                let is_other_overload = has_overloads && member.is_function() && self.parameters_differ(wanted, member);
                !member.modifiers.has(Modifiers::REQUIRED) && !is_other_overload
            };
            if members.iter().any(supplies) || members.is_empty() && self.declares(base, wanted.name) {
                return None;
            }
            if self.resolver.rules.ignores_case && self.supplies_in_any_case(base, wanted) {
                return None;
            }
            // Where members are looked up as the program runs, the first that is found counts.
            if !is_enforced && !members.is_empty() {
                return members.contains(&wanted).then_some(proof);
            }
        }
        (!self.checks.supplied_members.has(wanted.name)).then_some(proof)
    }

    fn class_method(&mut self, class: DefRef<'a>, method: DefRef<'a>) -> Option<()> {
        let has_overloads = self.resolver.rules.has_overloads;
        let supertypes = self.supertypes(class).split_off(1);
        let bases: Vec<_> = supertypes.iter().filter_map(|&ty| self.own_type(ty)).collect();
        let namesakes: Vec<_> = bases
            .iter()
            .flat_map(|&base| self.resolver.own_members(base, method.name, method.kind.namespace()))
            .collect();
        let is_constructor = self.resolver.rules.constructors.contains(&method.name);
        if !is_constructor {
            self.narrowed(method, &namesakes);
        }
        if !has_overloads && !is_constructor && !namesakes.is_empty() {
            return self.demands_more(method, &namesakes);
        }
        let is_declared = |this: &mut Self| match has_overloads {
            true => namesakes.iter().any(|&other| !this.parameters_differ(other, method)),
            false => bases.iter().any(|&base| this.declares(base, method.name)),
        };
        let may_be_of_modest_base = self.checks.may_inherit(method.name)
            && (bases.len() < supertypes.len() || !has_overloads)
            || self.resolver.rules.has_properties && self.checks.universal_members.has(method.name);
        let is_accessor = class.modifiers.has(Modifiers::FROM_FIELDS) && method.params.len == 1;
        if !method.modifiers.has(Modifiers::OVERRIDES) || is_accessor || may_be_of_modest_base || is_declared(self) {
            return None;
        }

        // A macro may declare any method of a base.
        let is_in_doubt = self.resolver.rules.has_includes
            || self.is_partial(class)
            || !supertypes.iter().all(|&ty| self.hides_nothing(ty));
        let doubt = if self.resolver.rules.has_properties { Proof::NotForeign } else { Proof::FittedBefore };
        let proof = shown_unless(is_in_doubt, doubt).max(shown_unless(!self.is_compiled, Proof::Lacking));
        let fault = match namesakes.first() {
            Some(&other) => self.override_mismatch(other, method),
            // Nearly every method of a class with a foreign base overrides one of that base.
            None if proof != Proof::Shown && bases.is_empty() => return None,
            None => self.fault(BreakKind::OverridesNothing, method.name, bases.first().copied()),
        };
        self.report(Fault { proof, ..fault });
        Some(())
    }

    /// The facts let a call leave out any argument of an override that has the defaults of its base.
    pub(super) fn with_inherited_defaults(&mut self, method: DefRef<'a>, is_bound: bool) -> Signature<'a> {
        let mut signature = Signature::of(method, is_bound);
        if !inherits_defaults(method) {
            return signature;
        }
        let class = self.resolver.parent(method);
        let bases: Vec<_> = self.supertypes(class).into_iter().filter_map(|ty| self.own_type(ty)).collect();
        let mut origins: Vec<_> = bases
            .into_iter()
            .flat_map(|base| self.resolver.own_members(base, method.name, method.kind.namespace()))
            .filter(|&other| other.is_function() && !inherits_defaults(other))
            .collect();
        origins.retain(|&other| !self.parameters_differ(other, method));
        let origins: Vec<_> = origins.into_iter().map(|origin| Signature::of(origin, is_bound)).collect();
        for (index, param) in signature.params.iter_mut().enumerate().filter(|_| !origins.is_empty()) {
            let requires = |origin: &Signature<'a>| origin.params.get(index).is_some_and(|it| it.passing.is_required);
            param.passing.is_required = origins.iter().all(requires);
        }
        signature
    }

    /// An override may not hide what its base shows to all.
    pub(super) fn narrowed(&mut self, method: DefRef<'a>, namesakes: &[DefRef<'a>]) {
        let has_overloads = self.resolver.rules.has_overloads;
        let mut public =
            namesakes.iter().filter(|other| other.visibility == Visibility::Public && other.kind == method.kind);
        let is_meant = !has_overloads || method.modifiers.has(Modifiers::OVERRIDES);
        // What is also open to its own project counts as public, and is only protected in another.
        let may_be_as_wide =
            self.is_compiled && self.resolver.rules.has_namespaces && method.visibility == Visibility::Protected;
        if method.visibility != Visibility::Public
            && !may_be_as_wide
            && is_meant
            && public.any(|&other| !has_overloads || !self.parameters_differ(other, method))
        {
            let is_sure = !has_overloads || namesakes.iter().all(|other| other.visibility == Visibility::Public);
            self.report(Fault {
                proof: shown_unless(!is_sure, Proof::Lacking),
                culprit: Some(method.key),
                ..self.fault(BreakKind::NotVisible, method.name, Some(method))
            });
        }
    }

    /// Where types are structural, an override may ignore parameters, but may not need more than it will be given.
    fn demands_more(&mut self, method: DefRef<'a>, namesakes: &[DefRef<'a>]) -> Option<()> {
        let is_counted = |def: &DefRef<'a>| {
            def.kind == method.kind
                && !def.modifiers.has(Modifiers::UNCOUNTED)
                && (self.checks.counts_arguments)(def.facts.language)
        };
        let &other = namesakes.first().filter(|_| is_counted(&method) && namesakes.iter().all(is_counted))?;
        if !self.is_compiled && self.is_miscalled(method, other) {
            // It is told on the line of the class, which was there when the call still fitted.
            let line = self.resolver.parent(method).line;
            let fault = self.override_mismatch(other, method);
            self.report(Fault { proof: Proof::FittedBefore, line, culprit: Some(method.key), ..fault });
        } else if self.takes_other(method, other) {
            // Without a compiler, it only fails if something calls it as the base's.
            self.report(Fault {
                proof: shown_unless(!self.is_compiled, Proof::Lacking),
                ..self.override_mismatch(other, method)
            });
        }
        Some(())
    }

    /// Whether `method` needs more arguments than `other` is given, or one of another sort.
    fn takes_other(&mut self, method: DefRef<'a>, other: DefRef<'a>) -> bool {
        let [own, theirs] = [method, other].map(|def| Signature::of(def, def.kind.has_receiver()));
        let required = own.positional().filter(|param| param.passing.is_required).count();
        let needs_more = required > theirs.positional().count() && !theirs.has(By::Rest);
        let mut pairs = own.positional().zip(theirs.positional());
        needs_more
            || self.is_compiled
                && pairs.any(|(own, theirs)| {
                    let types = [own, theirs].map(|param| self.written(param.facts, param.declared));
                    self.are_disjoint(types)
                })
    }

    /// Of two methods that take the same types, the later is at fault.
    fn duplicates(&mut self, class: DefRef<'a>) {
        let mut seen = FxHashSet::default();
        for method in self.children(class).into_iter().filter(|member| member.is_function() && member.is_symbol) {
            // A type without arguments is one expression wherever the class spells it.
            let params = Signature::of(method, method.kind == DefKind::Function(Receiver::Instance)).params;
            let types: Vec<_> = params.iter().map(|param| (param.declared, param.passing)).collect();
            let is_written = params.iter().all(|param| param.declared != ExprId::ABSENT);
            // One that is declared twice on purpose, or that no call names, is told from the others in another way.
            let is_called = !method.modifiers.has(Modifiers::OPEN)
                && self.resolver.own_members(class, method.name, Namespace::Value).contains(&method);
            let arity = if self.resolver.rules.keeps_type_arguments { method.generics.len } else { 0 };
            if is_written && is_called && !seen.insert((method.name, arity, types)) {
                self.line = method.line;
                self.report(self.fault(BreakKind::Duplicate, method.name, Some(method)));
            }
        }
    }

    /// Whether a method that the class inherits calls the override with arguments that only fit what it overrides.
    fn is_miscalled(&mut self, method: DefRef<'a>, overridden: DefRef<'a>) -> bool {
        let facts = overridden.facts;
        let [own, theirs] = [method, overridden].map(|def| Signature::of(def, true));
        let is_replaced = method.modifiers.has(Modifiers::ALTERED);
        if is_replaced || method.kind != DefKind::Function(Receiver::Instance) || own.is_like(&theirs) {
            return false;
        }
        let class = self.resolver.parent(method);
        facts.sites.iter().any(|site| {
            let Expr::Call { callee, args } = facts.expr(site.expr) else { return false };
            let Expr::Member { base, name, .. } = facts.expr(callee) else { return false };
            if name != method.name || facts.expr(base) != Expr::This(overridden.parent) {
                return false;
            }
            let args = Arguments::of(facts, facts.list(args));
            let caller = self.resolver.def(facts, site.owner);
            let inherited =
                self.resolver.inherited(Ty::Named(class, &[]), caller.name, Namespace::Value, Through::Value);
            let is_inherited = inherited.is_some_and(|found| found.targets == [caller]);
            is_inherited && own.mismatch(&args).is_some() && theirs.mismatch(&args).is_none()
        })
    }

    fn impl_block(&mut self, block: DefRef<'a>) -> Option<()> {
        // The header has no sites, since it belongs to no symbol.
        for &header in [block.declared].iter().chain(block.facts.list(block.bases)) {
            if let Expr::Instance { path, .. } = block.facts.expr(header) {
                self.use_of(path, Role::Use(Via::Type));
            }
        }
        let &written = block.facts.list(block.bases).first()?;
        let interface = self.resolver.ty(block.facts, written);
        let interface = self.own_type(interface).filter(|def| def.kind == DefKind::Interface)?;
        let is_rewritten = [block, interface].iter().any(|def| def.modifiers.has(Modifiers::OPEN));
        let proof = shown_unless(is_rewritten, Proof::Lacking);

        let mut lacking = self.children(interface);
        lacking.retain(|&member| member.modifiers.has(Modifiers::REQUIRED) && !self.declares(block, member.name));
        if !lacking.is_empty() {
            let wanted = lacking.into_iter().map(term_of).collect();
            self.report(Fault {
                proof,
                wanted,
                ..self.fault(BreakKind::MissingMember, interface.name, Some(interface))
            });
        }
        for member in self.children(block).into_iter().filter(|member| member.modifiers.has(Modifiers::OVERRIDES)) {
            self.line = member.line;
            let fault = match self.resolver.own_members(interface, member.name, Namespace::Value)[..] {
                [] if !self.declares(interface, member.name) => {
                    self.fault(BreakKind::OverridesNothing, member.name, Some(interface))
                }
                [declared] if self.signatures_differ(declared, member) => self.override_mismatch(declared, member),
                _ => continue,
            };
            self.report(Fault { proof, ..fault });
        }
        Some(())
    }

    /// Whether two methods plainly take or give other things.
    pub(super) fn signatures_differ(&mut self, a: DefRef<'a>, b: DefRef<'a>) -> bool {
        if [a, b].iter().any(|def| def.modifiers.has(Modifiers::UNCOUNTED | Modifiers::ALTERED)) {
            return false;
        }
        let [count_a, count_b] =
            [a, b].map(|def| if let Expr::Tuple(parts) = def.facts.expr(def.declared) { parts.len } else { 1 });
        let has_other_results = self.resolver.rules.has_method_sets && count_a != count_b;
        let results = self.written(a.facts, a.declared).zip(self.written(b.facts, b.declared));
        has_other_results || self.parameters_differ(a, b) || results.is_some_and(|(a, b)| self.differ(a, b))
    }

    fn parameters_differ(&mut self, a: DefRef<'a>, b: DefRef<'a>) -> bool {
        let [a, b] = [a, b].map(|def| Signature::of(def, def.kind.has_receiver()));
        a.params.len() != b.params.len()
            || a.positional().zip(b.positional()).any(|(a, b)| {
                let types = self.written(a.facts, a.declared).zip(self.written(b.facts, b.declared));
                types.is_some_and(|(a, b)| self.differ(a, b))
            })
    }

    pub(super) fn override_mismatch(&self, declared: DefRef<'a>, own: DefRef<'a>) -> Fault {
        let [wanted, given] = [declared, own].map(|def| {
            let mut signature = Signature::of(def, def.kind.has_receiver());
            signature.params.iter_mut().for_each(|param| param.passing.is_required |= inherits_defaults(def));
            signature.side()
        });
        Fault { wanted, given, ..self.fault(BreakKind::OverrideMismatch, own.name, Some(declared)) }
    }
}

fn inherits_defaults(method: DefRef<'_>) -> bool {
    method.modifiers.has(Modifiers::OVERRIDES)
        && Checks::of(method.facts.language).is_some_and(|checks| checks.inherits_defaults)
}
