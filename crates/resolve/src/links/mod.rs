//! Turns a file's sites and definitions into links.

mod bodies;
mod definitions;

use lodemap_inference::{DefRef, Gap, Resolver, Through, Ty, UsualBuild, Value};
use lodemap_model::facts::{Access, Binding, DefId, DefKind, Expr, ExprId, Facts, List, Namespace};
use lodemap_model::facts::{Receiver, Role, ScopeId, Site, Written};
use lodemap_model::{Confidence, Depth, EdgeKind, Link, Links, Name, OpenKind, OpenUse, OutsideKind};
use lodemap_model::{SiteLinks, SymbolKey, Via};

use crate::outside::Unlinked;

struct Linker<'r, 'a> {
    resolver: &'r mut Resolver<'a>,
    /// Made for the first call that has twins to choose from.
    usual_build: Option<UsualBuild<'a>>,
    /// What runs for every test of the file, gathered for the first.
    set_up: Option<Vec<DefRef<'a>>>,
    found: Links,
    unlinked: Vec<Unlinked>,
    line: u32,
}

pub(crate) fn of_file(resolver: &mut Resolver<'_>) -> (Links, Vec<Unlinked>) {
    let file = resolver.file;
    let mut linker = Linker::new(resolver);
    for id in 0..file.defs.len() {
        linker.resolver.start_site();
        let def = linker.resolver.def(file, DefId(id as u32));
        linker.line = def.line;
        linker.definition(def);
    }
    for &site in &file.sites {
        linker.visit(site);
        linker.note_if_outside(site);
    }
    if let Some(usual_build) = linker.usual_build {
        usual_build.finish(linker.resolver);
    }
    let mut found = Links { limited: linker.resolver.limited, ..linker.found };
    found.links.sort_unstable();
    // The most certain of a pair's links on one line comes first.
    found.links.dedup_by_key(|link| (link.from, link.to, link.kind, link.line));
    found.open.sort_unstable();
    found.open.dedup_by(|a, b| (a.name, a.from, a.kind) == (b.name, b.from, b.kind) && a.kind == OpenKind::MemberUse);
    found.links.shrink_to_fit();
    found.open.shrink_to_fit();
    (found, linker.unlinked)
}

pub(crate) fn by_site(resolver: &mut Resolver<'_>) -> Vec<SiteLinks> {
    let file = resolver.file;
    let mut linker = Linker::new(resolver);
    let of_site = |&site: &Site| {
        linker.visit(site);
        let links = std::mem::take(&mut linker.found.links);
        let named = match (site.role, file.expr(site.expr)) {
            (Role::Call | Role::TemplateCall, Expr::Call { callee, .. }) => callee,
            _ => site.expr,
        };
        let name = last_name(file, named);
        let is_named = matches!(site.role, Role::Call | Role::Use(_)) && name.is_some();
        SiteLinks { line: site.line, column: site.column, name, is_named, links }
    };
    file.sites.iter().map(of_site).filter(|site| !site.links.is_empty()).collect()
}

fn last_name(file: &Facts, expr: ExprId) -> Option<Name> {
    match file.expr(expr) {
        Expr::Member { name, .. } | Expr::Name { name, .. } | Expr::Package(name) => Some(name),
        Expr::Applied { path, .. } | Expr::Instance { path, .. } | Expr::TypeOf(path) => last_name(file, path),
        Expr::Union(list) | Expr::First(list) => last_name(file, *file.list(list).first()?),
        _ => None,
    }
}

impl<'r, 'a> Linker<'r, 'a> {
    fn new(resolver: &'r mut Resolver<'a>) -> Self {
        Linker { resolver, usual_build: None, set_up: None, found: Links::default(), unlinked: Vec::new(), line: 0 }
    }

    fn visit(&mut self, site: Site) {
        self.resolver.start_site();
        self.line = site.line;
        if !matches!(site.role, Role::Annotation | Role::Attribute(_)) {
            self.site(site);
        }
    }

    fn site(&mut self, site: Site) {
        let file = self.resolver.file;
        let from = file.def(site.owner).key;
        if let (Role::Call | Role::TemplateCall, Expr::Call { callee, args }) = (site.role, file.expr(site.expr)) {
            let named = self.resolver.value(file, callee);
            self.uses(from, named, Via::Value, |def| {
                matches!(def.kind, DefKind::Variable | DefKind::Function(Receiver::Property))
            });
            let was_inferred = self.resolver.inferred;
            let called = self.resolver.callee(file, callee, args);
            if self.are_one_function(named.targets) {
                self.resolver.inferred = was_inferred;
            }
            return match site.role {
                Role::Call => self.call(from, (callee, args), named, called),
                _ => self
                    .callees(called)
                    .into_iter()
                    .for_each(|def| self.link(from, def, EdgeKind::References, Via::Macro)),
            };
        }
        if let (Role::Implicit(Via::Operator), Expr::Call { callee, args }) = (site.role, file.expr(site.expr)) {
            return self.operator(from, callee, args);
        }
        if let (Role::Store, Expr::Tuple(pair)) = (site.role, file.expr(site.expr)) {
            return self.store(file.list(pair));
        }
        let value = self.resolver.value(file, site.expr);
        match site.role {
            Role::Use(via) | Role::Implicit(via) => {
                self.uses(from, value, via, |_| true);
                self.use_whole_module(from, value, via);
            }
            Role::SetUp => self.set_up(from, value),
            Role::Effects => {
                self.listed(from, value, Binding::TOP_LEVEL, Via::Effect, Confidence::Exact);
                self.listed(from, value, Binding::REGISTERED, Via::Callback, Confidence::Possible);
            }
            Role::Load => self.listed(from, value, Binding::SIDE_EFFECTS, Via::Effect, Confidence::Possible),
            Role::Glob => {
                let start = match file.values.of(site.expr) {
                    Some(Written::Text(start)) => start.of(&file.values.texts),
                    _ => "",
                };
                let files = self.resolver.files_below(value.ty, start);
                self.refer_to_all(from, files, Via::Value, Confidence::Possible);
            }
            Role::Submodule => self.modules(from, value, EdgeKind::Contains, Via::Direct),
            _ => {
                value.targets.iter().for_each(|&def| self.link(from, def, EdgeKind::Imports, Via::Direct));
                self.modules(from, value, EdgeKind::Imports, Via::Direct);
            }
        }
        if site.role == Role::Implicit(Via::Text) {
            self.modules(from, value, EdgeKind::References, Via::Text);
        }
        if let (Some(gap), Role::Use(_) | Role::Import) = (value.gap, site.role) {
            self.open(from, site.expr, if gap == Gap::Missing { OpenKind::MissingUse } else { OpenKind::MemberUse });
        }
    }

    /// Keeps a site that is written out and leads to nothing in the workspace.
    fn note_if_outside(&mut self, site: Site) {
        let file = self.resolver.file;
        let is_mark = || file.values.marks_of(site.owner).iter().any(|&(_, mark)| mark == site.expr);
        let (expr, kind) = match (site.role, file.expr(site.expr)) {
            (Role::Annotation, Expr::Call { callee, .. }) => (callee, OutsideKind::Decorator),
            (Role::Call | Role::TemplateCall, Expr::Call { callee, .. }) => {
                (callee, if is_mark() { OutsideKind::Decorator } else { OutsideKind::Call })
            }
            (Role::Use(Via::Decorator), _) => (site.expr, OutsideKind::Decorator),
            (Role::Attribute(kind), _) => (site.expr, kind),
            (Role::Use(Via::Macro) | Role::Implicit(Via::Macro), _) => (site.expr, OutsideKind::Call),
            (Role::Use(Via::Type), _) => (site.expr, OutsideKind::Type),
            (Role::Use(_), _) => (site.expr, OutsideKind::Value),
            (Role::Import, _) => (site.expr, OutsideKind::Import),
            _ => return,
        };
        let value = self.resolver.value(file, expr);
        let is_call = matches!(kind, OutsideKind::Call | OutsideKind::Decorator);
        let is_own = match self.resolver.force(value.ty) {
            Ty::Module(place) if place.file != self.resolver.library.facts.file => true,
            // The name of a package alone is only the way to one of its members.
            Ty::ForeignItem(_) if kind == OutsideKind::Value && self.is_package(expr) => true,
            // A variable may hold a library's function.
            called if is_call && value.targets.iter().all(|def| def.kind == DefKind::Variable) => {
                matches!(called, Ty::Callable(..)) || !self.callees(called).is_empty()
            }
            _ => value.targets.iter().any(|&def| !self.resolver.is_library(def)),
        };
        if !is_own {
            self.unlinked.push(Unlinked { from: file.def(site.owner).key, expr, line: site.line, kind });
        }
    }

    fn is_package(&self, expr: ExprId) -> bool {
        let file = self.resolver.file;
        let is_one = |id| matches!(file.expr(id), Expr::Package(_));
        match file.expr(expr) {
            Expr::Name { name, .. } => file.bound(ScopeId::FILE, name).iter().any(|binding| is_one(binding.value)),
            _ => is_one(expr),
        }
    }

    fn uses(&mut self, from: SymbolKey, value: Value<'a>, via: Via, is_wanted: impl Fn(DefRef<'a>) -> bool) {
        for &def in value.targets {
            let via = if def.kind == DefKind::Function(Receiver::Property) { Via::Property } else { via };
            if is_wanted(def) && def.key != from && def.kind != DefKind::Module {
                self.link(from, def, EdgeKind::References, via);
                for body in self.resolver.bodies(def).into_iter().filter(|body| body.key != from) {
                    self.link(from, body, EdgeKind::References, via);
                }
            }
        }
    }

    /// A module that has made itself a function stands for that, also where it is only passed on.
    fn use_whole_module(&mut self, from: SymbolKey, value: Value<'a>, via: Via) {
        if let (Ty::Module(module), Via::Value) = (value.ty, via)
            && let Some(Ty::Function(function)) = self.resolver.whole_module(module)
            && function.def.key != from
        {
            self.link(from, function.def, EdgeKind::References, via);
        }
    }

    fn set_up(&mut self, test: SymbolKey, holder: Value<'a>) {
        let mut run = self.resolver.set_up_of(holder);
        run.extend(self.set_up.get_or_insert_with(|| self.resolver.set_up_of_file()).iter());
        self.refer_to_all(test, run, Via::Fixture, Confidence::Exact);
    }

    fn listed(&mut self, from: SymbolKey, module: Value<'a>, list: Name, via: Via, confidence: Confidence) {
        let listed = self.resolver.listed_by(module.ty, list);
        self.refer_to_all(from, listed, via, confidence);
    }

    /// All code rests on its own file anyway.
    fn refer_to_all(&mut self, from: SymbolKey, defs: Vec<DefRef<'a>>, via: Via, confidence: Confidence) {
        let file = self.resolver.file.file;
        for def in defs.into_iter().filter(|def| def.key != from && def.key != file) {
            self.link_as(from, def, EdgeKind::References, via, confidence);
        }
    }

    fn modules(&mut self, from: SymbolKey, value: Value<'a>, kind: EdgeKind, via: Via) {
        for module in value.ty.alternatives() {
            if let Ty::Module(place) = module
                && let Some(facts) = self.resolver.facts(place.file).filter(|_| place.scope == 0 && place.file != from)
            {
                self.link(from, DefRef { facts, def: facts.def(DefId::FILE) }, kind, via);
            }
        }
    }

    fn call(&mut self, from: SymbolKey, (callee, args): (ExprId, List), named: Value<'a>, called: Ty<'a>) {
        // `cls(…)` may build a subclass, and of several twins only one is compiled.
        let targets = self.callees(called);
        self.resolver.inferred |=
            matches!(called, Ty::Type(Ty::Param(_))) || targets.len() > 1 && !self.are_one_function(&targets);
        let is_guess = self.are_rivals(&targets)
            || (self.may_be_another_impl(called, args) && targets.iter().all(|&def| self.extends_foreign_type(def)));
        let confidence = if is_guess { Confidence::Possible } else { self.confidence(Via::Direct) };
        let fallbacks = self.fallbacks(from, (callee, args), &targets);
        for &def in &targets {
            let confidence = if fallbacks.contains(&def) { Confidence::Possible } else { confidence };
            self.call_body(from, def, confidence);
        }
        for def in self.resolver.callable_namesakes(called, &targets) {
            self.link_as(from, def, EdgeKind::References, Via::Operator, Confidence::Inferred);
        }
        for &alternative in called.alternatives() {
            self.implicit_calls(from, alternative, args);
        }
        let is_foreign =
            |ty: &Ty<'a>| matches!(ty, Ty::ForeignItem(_) | Ty::ForeignFunction(_) | Ty::Function(_) | Ty::Type(_));
        match named.gap {
            Some(Gap::Receiver) => self.open(from, callee, OpenKind::MethodCall),
            Some(Gap::ForeignReceiver) if targets.is_empty() => self.open(from, callee, OpenKind::ExtensionCall),
            Some(Gap::Missing) => self.open(from, callee, OpenKind::MissingCall),
            _ if !targets.is_empty() => self.found.calls.internal += 1,
            _ if called.alternatives().iter().all(is_foreign) => self.found.calls.foreign += 1,
            _ => self.found.calls.indirect += 1,
        }
    }

    /// The twins among a call's targets in whose place the usual build calls another.
    fn fallbacks(
        &mut self,
        from: SymbolKey,
        (callee, args): (ExprId, List),
        targets: &[DefRef<'a>],
    ) -> Vec<DefRef<'a>> {
        if targets.len() < 2 || !self.resolver.rules.has_traits {
            return Vec::new();
        }
        let usual_build = self.usual_build.get_or_insert_with(|| UsualBuild::beside(self.resolver));
        let called = usual_build.callee(from, callee, args).unwrap_or_default();
        let usual = self.callees(called);
        let others: Vec<_> = targets.iter().copied().filter(|target| !usual.contains(target)).collect();
        if others.len() < targets.len() { others } else { Vec::new() }
    }

    /// An operator whose other operand chooses among the `impl` blocks of its trait.
    fn operator(&mut self, from: SymbolKey, callee: ExprId, args: List) {
        let file = self.resolver.file;
        if self.resolver.value(file, callee).targets.iter().all(|&def| self.resolver.is_library(def)) {
            return;
        }
        let called = self.resolver.callee(file, callee, args);
        let targets = self.callees(called);
        self.resolver.inferred |= targets.len() > 1;
        let is_guess = self.are_rivals(&targets) || self.may_be_another_impl(called, args);
        let confidence = if is_guess { Confidence::Possible } else { self.confidence(Via::Operator) };
        for def in targets.into_iter().filter(|def| def.key != from) {
            for def in self.resolver.bodies(def).into_iter().chain([def]) {
                self.link_as(from, def, EdgeKind::References, Via::Operator, confidence);
            }
        }
    }

    /// Whether an argument of unknown type leaves the choice open between this `impl` and one that is foreign or derived.
    fn may_be_another_impl(&mut self, called: Ty<'a>, args: List) -> bool {
        let file = self.resolver.file;
        self.resolver.rules.has_traits
            && called.alternatives().iter().any(|&function| self.resolver.has_foreign_overloads(function))
            && self.resolver.tys(file, args).iter().any(|arg| arg.without_refs() == Ty::Unknown)
    }

    fn extends_foreign_type(&mut self, method: DefRef<'a>) -> bool {
        let block = self.resolver.parent(method);
        self.own_types(block).is_empty()
    }

    /// The functions and types of the workspace that a call runs or builds.
    fn callees(&mut self, called: Ty<'a>) -> Vec<DefRef<'a>> {
        let mut defs = Vec::new();
        for &alternative in called.alternatives() {
            match alternative {
                Ty::Function(function) => defs.push(function.def),
                Ty::Type(_) => defs.extend(
                    self.resolver
                        .instance(alternative, &[])
                        .alternatives()
                        .iter()
                        .filter_map(|&instance| class_of(instance)),
                ),
                _ => {}
            }
        }
        defs.retain(|&def| !self.resolver.is_library(def));
        defs
    }

    /// Whether only one of the functions is meant, as of overloads or of different `impl`s, but not of `cfg` twins.
    fn are_rivals(&mut self, functions: &[DefRef<'a>]) -> bool {
        if !self.resolver.rules.has_traits {
            let may_overload =
                self.resolver.rules.has_overloads || self.resolver.file.language.depth() == Depth::Outline;
            let are_twins = |&[a, b]: &[DefRef<'a>; 2]| self.resolver.are_twins(a, b);
            return may_overload && !functions.array_windows().all(are_twins);
        }
        let blocks = functions.iter().filter(|_| functions.len() > 1).map(|&function| self.resolver.parent(function));
        let blocks: Vec<_> = blocks.filter(|block| block.kind == DefKind::Impl).collect();
        // An `impl` is named by its header. Twins have the same one, or belong to twin types.
        blocks.array_windows().any(|&[a, b]| a.name != b.name && self.own_types(a) == self.own_types(b))
    }

    /// The constructors behind a call of a class, and the method behind a call of an instance.
    fn implicit_calls(&mut self, from: SymbolKey, called: Ty<'a>, args: List) {
        let rules = self.resolver.rules;
        let (owner, names, via) = match called {
            Ty::Type(&instance) => (instance, rules.constructors, Via::Constructor),
            Ty::Named(..) | Ty::Param(_) => (called, rules.call_method.as_slice(), Via::Operator),
            _ => return,
        };
        for &name in names {
            let method = self.resolver.inherited(owner, name, Namespace::Value, Through::Type).unwrap_or_default();
            let chosen = rules.has_overloads.then(|| {
                let chosen = self.resolver.overload(method.ty, self.resolver.file, args);
                self.callees(chosen)
            });
            self.uses(from, method, via, |def| chosen.as_ref().is_none_or(|chosen| chosen.contains(&def)));
        }
    }

    fn open(&mut self, from: SymbolKey, mut expr: ExprId, kind: OpenKind) {
        let file = self.resolver.file;
        let name = loop {
            match file.expr(expr) {
                Expr::Member { name, access, .. } if access != Access::Step => break name,
                Expr::Name { name, .. } => break name,
                Expr::Applied { path, .. } => expr = path,
                Expr::Union(list) | Expr::First(list) => expr = file.list(list)[0],
                _ => return self.found.calls.indirect += u32::from(kind.is_call()),
            }
        };
        self.found.open.push(OpenUse { name, from, line: self.line, kind });
    }

    fn confidence(&self, via: Via) -> Confidence {
        match via {
            Via::Callback | Via::Text => Confidence::Possible,
            _ if self.resolver.inferred => Confidence::Inferred,
            _ => Confidence::Exact,
        }
    }

    fn link(&mut self, from: SymbolKey, to: DefRef<'a>, kind: EdgeKind, via: Via) {
        self.link_as(from, to, kind, via, self.confidence(via));
    }

    fn link_as(&mut self, from: SymbolKey, to: DefRef<'a>, kind: EdgeKind, via: Via, confidence: Confidence) {
        if to.is_symbol && !self.resolver.is_library(to) {
            self.found.links.push(Link { from, to: to.key, kind, line: self.line, confidence, via });
        }
    }
}

fn class_of(ty: Ty<'_>) -> Option<DefRef<'_>> {
    match ty {
        Ty::Named(def, _) => Some(def),
        Ty::Param(def) if def.kind == DefKind::Class => Some(def),
        _ => None,
    }
}
