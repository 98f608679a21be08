//! Finds the code of one file that does not fit what it uses.
//!
//! It asks the resolver the questions that linking does, and more. It runs only on the files that an edit may have
//! broken, so building the map pays for none of it. Where the facts leave room for doubt, a fault says which proof it
//! still needs, or is not reported at all.

mod calls;
mod choices;
mod enforced;
mod exports;
mod futures;
mod implementers;
mod literals;
mod members;
mod method_references;
mod names;
mod properties;
mod signature;
mod sorts;
mod types;
mod unions;
mod visibility;
mod written;

use lodemap_inference::{DefRef, Resolver, Ty};
use lodemap_languages::{Checks, Rules};
use lodemap_model::facts::{Claim, DefId, DefKind, Demand, Expr, ExprId, Facts, Modifiers, Role, Site};
use lodemap_model::{BreakKind, Fault, Form, Misfit, Name, Proof, Side, SymbolKey, Term, Via};
use rustc_hash::{FxHashMap, FxHashSet};

struct Checker<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    file: &'a Facts,
    checks: &'static Checks,
    /// A compiler holds this file to its written types.
    is_compiled: bool,
    faults: Vec<Fault>,
    /// The innermost symbol around the code that is being checked, and its line.
    owner: DefRef<'a>,
    line: u32,
    /// What the file imports. A fault in it is told at the import, and not at each use.
    imported: FxHashSet<ExprId>,
    awaited: FxHashSet<ExprId>,
    /// By file and then by parent, the definitions in their order.
    children: FxHashMap<SymbolKey, FxHashMap<SymbolKey, Vec<DefRef<'a>>>>,
}

pub(crate) fn of_file(resolver: &mut Resolver<'_>) -> Vec<Fault> {
    let file = resolver.file;
    let Some(checks) = Checks::of(file.language) else { return Vec::new() };
    let mut checker = Checker {
        owner: resolver.def(file, DefId::FILE),
        resolver,
        file,
        checks,
        is_compiled: (checks.is_compiled)(file.language),
        faults: Vec::new(),
        line: 0,
        imported: names::imported(file),
        awaited: futures::awaited(file),
        children: FxHashMap::default(),
    };
    for (id, def) in (0..).map(DefId).zip(&file.defs) {
        checker.move_to(id, def.line);
        checker.definition(DefRef { facts: file, def });
    }
    for &site in &file.sites {
        checker.move_to(site.owner, site.line);
        checker.site(site);
    }
    for &claim in &file.claims {
        checker.move_to(claim.owner, claim.line);
        checker.claim(claim);
    }
    let mut faults = checker.faults;
    faults.sort_by_key(|fault| (fault.line, fault.kind, fault.name, fault.proof));
    faults.dedup_by_key(|fault| (fault.line, fault.kind, fault.name));
    faults
}

impl<'a> Checker<'_, 'a> {
    fn move_to(&mut self, def: DefId, line: u32) {
        self.resolver.start_site();
        self.line = line;
        self.owner = self.resolver.def(self.file, def);
        while !self.owner.is_symbol && self.owner.key != self.file.file {
            self.owner = self.resolver.parent(self.owner);
        }
    }

    fn site(&mut self, site: Site) {
        match (site.role, self.file.expr(site.expr)) {
            (Role::TemplateCall | Role::Annotation | Role::Attribute(_), _) => {}
            (Role::Store | Role::SetUp | Role::Effects | Role::Load | Role::Glob, _) => {}
            (Role::Call, Expr::Call { callee, args }) => {
                self.use_of(callee, site.role);
                self.unlisted_export(callee);
                self.called_property(callee);
                self.call(site.expr, callee, args);
            }
            (Role::Implicit(Via::Property), Expr::Member { base, name, .. }) => _ = self.assigned_property(base, name),
            (role, _) => self.use_of(site.expr, role),
        }
    }

    fn claim(&mut self, claim: Claim) {
        match claim.demand {
            Demand::Fields { of, fields, is_partial } => _ = self.fields(of, fields, is_partial),
            Demand::Initialises { of, fields } => _ = self.initialised(of, fields),
            Demand::Cases(cases) => _ = self.cases(cases),
            Demand::Exhausts { subject, rest, cases } => _ = self.exhaustion(subject, rest, cases),
            Demand::Keys { of, keys } => _ = self.computed_keys(of, keys),
            Demand::Parts { value, count } => _ = self.parts(value, count as usize),
            Demand::Fits { wanted, value } => _ = self.assignment(wanted, value),
            Demand::Builds(call) => {
                if let Expr::Call { callee, args } = self.file.expr(call) {
                    self.call(call, callee, args);
                }
            }
            Demand::Settled(value) => self.settled(value),
            Demand::Imports(package) => self.use_of(package, Role::Use(Via::Direct)),
        }
    }

    /// A fault on the current line, for the caller to complete.
    fn fault(&self, kind: BreakKind, name: Name, target: Option<DefRef<'a>>) -> Fault {
        Fault {
            kind,
            proof: Proof::Shown,
            is_inferred: self.resolver.inferred,
            from: self.owner.key,
            line: self.line,
            name,
            target: target.map(|def| Misfit { key: def.key, name: def.name, file: def.facts.file }),
            culprit: None,
            wanted: Side::default(),
            given: Side::default(),
        }
    }

    fn report(&mut self, fault: Fault) {
        // Each language of a family has other ways to name and to call what the other declares.
        let home = fault.target.and_then(|target| self.resolver.program.facts(target.file));
        let is_foreign =
            home.is_some_and(|home| Rules::of(home.language).has_receivers != self.resolver.rules.has_receivers);
        let proof = fault.proof.max(shown_unless(is_foreign, Proof::FittedBefore));
        let proof = if self.resolver.limited { Proof::Lacking } else { proof };
        // What a macro's template says is completed where the macro is used.
        if !self.around(self.owner).iter().any(|def| def.kind == DefKind::Macro) {
            self.faults.push(Fault { proof, ..fault });
        }
    }

    /// A definition, and those around it up to its file.
    fn around(&mut self, def: DefRef<'a>) -> Vec<DefRef<'a>> {
        let outer = |inner: &DefRef<'a>| (inner.key != def.facts.file).then(|| self.resolver.parent(*inner));
        std::iter::successors(Some(def), outer).collect()
    }

    fn children(&mut self, parent: DefRef<'a>) -> Vec<DefRef<'a>> {
        let facts = parent.facts;
        let by_parent = self.children.entry(facts.file).or_insert_with(|| {
            let mut by_parent: FxHashMap<_, Vec<_>> = FxHashMap::default();
            for def in facts.defs.iter().skip(1) {
                by_parent.entry(facts.def(def.parent).key).or_default().push(DefRef { facts, def });
            }
            by_parent
        });
        by_parent.get(&parent.key).cloned().unwrap_or_default()
    }

    /// The class, interface or variant of the workspace that a value has.
    fn own_type(&self, ty: Ty<'a>) -> Option<DefRef<'a>> {
        let (Ty::Named(def, _) | Ty::Param(def)) = ty else { return None };
        let is_type = matches!(def.kind, DefKind::Class | DefKind::Interface | DefKind::Variant);
        (is_type && !self.resolver.is_library(def)).then_some(def)
    }

    /// The name of a type from outside the workspace.
    fn outside_name(&self, ty: Ty<'a>) -> Option<Name> {
        match ty {
            Ty::Foreign(name, _) => Some(name),
            Ty::Named(def, _) if self.resolver.is_library(def) => Some(def.name),
            _ => None,
        }
    }

    /// Whether the type is from outside, and brings no members but universal ones.
    fn is_modest(&self, ty: Ty<'a>) -> bool {
        self.outside_name(ty).is_some_and(|name| self.checks.modest_types.has(name))
    }

    /// Whether the type by itself, without its bases, has no members but written and universal ones.
    fn hides_nothing(&self, ty: Ty<'a>) -> bool {
        self.own_type(ty).map_or(self.is_modest(ty), |own| !own.modifiers.has(Modifiers::OPEN))
    }

    /// The last name that an expression spells.
    fn spelt(&self, expr: ExprId) -> Option<Name> {
        match self.file.expr(expr) {
            Expr::Name { name, .. } | Expr::Member { name, .. } => Some(name),
            Expr::Applied { path: inner, .. } | Expr::Call { callee: inner, .. } => self.spelt(inner),
            _ => None,
        }
    }
}

fn term_of(def: DefRef<'_>) -> Term {
    Term { name: def.name, file: def.facts.file, form: Form::Plain }
}

/// Whether a file neither defines nor imports a name.
fn is_global(facts: &Facts, name: Name) -> bool {
    facts.bindings.iter().all(|binding| binding.name != name)
}

/// `Shown` if nothing is in doubt, and else `otherwise`.
fn shown_unless(is_in_doubt: bool, otherwise: Proof) -> Proof {
    if is_in_doubt { otherwise } else { Proof::Shown }
}
