//! One step of impact: the symbols whose behaviour rests on a given one, by an edge or in a way that no edge spells.

mod handlers;
mod implied;
mod mentions;
mod users;

use std::cell::LazyCell;

use lodemap_model::{Confidence, EdgeKind, Flags, Language, Name, Via};
use rustc_hash::{FxHashMap, FxHashSet};

pub(crate) use handlers::Handlers;
use users::KnownUsers;

use crate::symbols::attributes::Attributes;
use crate::{CodeGraph, Edge, SymbolId, SymbolRef};

/// `edge.from` depends on `on`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Dependence {
    pub on: SymbolId,
    pub route: Route,
    /// The code that makes it. It ends at `on`, except that a dispatch ends at the declared method.
    pub edge: Edge,
    /// How many symbols that code could mean.
    pub choices: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Route {
    /// A resolved edge.
    Edge,
    /// A use of a method or field that this one overrides.
    Dispatch,
    /// An unresolved use of its name.
    Name,
    /// A function defines it, or a type holds it as a field.
    Holds,
    /// Its decorator hands it to an object, as `@app.route` does, or marks it for its class.
    Registry,
    /// It is one of a class's methods with a common prefix that nothing names, such as a visitor's `visit_…`.
    Family,
    /// It is a method that only tests name, or a decorated function that nothing does, so a library or generated code may be its caller.
    Unclaimed,
    /// It overrides a method that a library or the language may call.
    CalledBack,
    /// It is a test class, and the test runs on an instance of it.
    Suite,
    /// It is a file, whose top-level code runs before anything in it is used.
    Load,
    /// It is in a file that is named as a value or in a string, so it may be looked up there at run time.
    Lookup,
    /// It is a route, and the test requests a URL that could not be worked out. Only a selection of tests has this.
    UnknownUrl,
    /// A framework may use it in the course of any test. Only a selection of tests has this.
    Pervasive,
}

/// The uses that a search has followed. Namesakes and overrides share theirs, and one visit is enough.
#[derive(Default)]
pub(crate) struct Shared {
    names: FxHashSet<Attributes>,
    declarations: FxHashSet<SymbolId>,
    /// The files in which something may be looked up.
    pub(crate) modules: FxHashSet<SymbolId>,
    /// By class, the prefixes of its families.
    pub(crate) families: FxHashMap<SymbolId, Vec<Name>>,
    pub(crate) users: KnownUsers,
    /// The ways to many tests at once that have been gone, by the family of those tests. `None` if none is to be.
    pub(crate) sweeps: Option<FxHashSet<(Route, Option<Language>)>>,
}

impl CodeGraph {
    /// All that depends on a symbol directly, with one entry for each line that does.
    pub fn dependents(&self, on: SymbolId) -> Vec<Dependence> {
        let mut found = Vec::new();
        self.each_dependent(on, &mut Shared::default(), |dependence| found.push(dependence));
        found
    }

    /// What a symbol contains, with a type's methods wherever their text stands.
    pub fn members(&self, of: SymbolId) -> impl Iterator<Item = SymbolRef<'_>> {
        self.outgoing(of).filter(|edge| edge.kind == EdgeKind::Contains).map(|edge| self.symbol(edge.to))
    }

    /// The type of which a symbol is a member, wherever its text stands.
    pub fn type_of_member(&self, member: SymbolId) -> Option<SymbolId> {
        if let Some(parent) = self.parent_of(member).filter(|&parent| self.attributes(parent).kind.is_type()) {
            return Some(parent);
        }
        let holders = self.incoming(member).take_while(|edge| !edge.is_use()).map(|edge| edge.from);
        holders.filter(|&holder| self.symbol(holder).kind.is_type()).min()
    }

    /// A class's bases, or the methods that a method overrides, at any remove and nearest first.
    pub fn above(&self, start: SymbolId) -> Vec<SymbolId> {
        closure(start, |id| self.parents(id).iter().copied())
    }

    /// A class's subclasses, or the methods that override a method, at any remove and nearest first.
    pub fn below(&self, start: SymbolId) -> Vec<SymbolId> {
        closure(start, |id| self.heirs(id).iter().copied())
    }

    pub(crate) fn each_dependent(&self, on: SymbolId, shared: &mut Shared, mut visit: impl FnMut(Dependence)) {
        let mut emit = |route, edge: Edge, choices: usize| {
            if edge.from != on {
                visit(Dependence { on, route, edge, choices: choices as u32 });
            }
        };
        self.uses(on).iter().for_each(|&edge| emit(Route::Edge, edge, 1));
        let attributes = self.attributes(on);
        if attributes.flags.has(Flags::TEST) {
            return;
        }
        if !attributes.kind.is_type() && !self.parents(on).is_empty() {
            self.each_dispatch_to(on, &mut shared.declarations, |edge, choices| emit(Route::Dispatch, edge, choices));
        }
        if !self.open_sites(attributes.name).is_empty() && shared.names.insert(attributes) {
            let choices = self.ids_named(attributes.name).len();
            self.possible_incoming(on).for_each(|edge| emit(Route::Name, edge, choices));
        }
        self.each_implied(on, shared, |route, edge| emit(route, edge, 1));
    }

    /// Each use that may run an override, and the number of methods that it could run. `followed` has the declarations
    /// whose uses need no second visit.
    pub fn each_dispatch_to(
        &self,
        method: SymbolId,
        followed: &mut FxHashSet<SymbolId>,
        mut emit: impl FnMut(Edge, usize),
    ) {
        // All above a declaration was followed together with it.
        let overridden = closure(method, |id| self.parents(id).iter().copied().filter(|id| !followed.contains(id)));
        followed.extend(&overridden);
        overridden.into_iter().for_each(|declared| self.each_dispatch(declared, &mut emit));
    }

    /// The overrides that a use may run in place of what it names.
    pub fn dispatched_by(&self, used: Edge) -> Vec<SymbolId> {
        let attributes = self.attributes(used.to);
        let overriders =
            if attributes.kind.is_type() || !may_dispatch(&used) { Vec::new() } else { self.below(used.to) };
        let is_super = !attributes.flags.has(Flags::DECLARATION) && overriders.contains(&used.from);
        if is_super { Vec::new() } else { overriders }
    }

    /// Each use of a declared method that may run an override, and the number of methods that it could run.
    fn each_dispatch(&self, declared: SymbolId, mut emit: impl FnMut(Edge, usize)) {
        let has_body = !self.attributes(declared).flags.has(Flags::DECLARATION);
        let overriders = LazyCell::new(|| FxHashSet::from_iter(self.below(declared)));
        for &edge in self.uses(declared).iter().filter(|used| may_dispatch(used)) {
            // Within an override, a use of the declared method is a call of `super`, which does not dispatch.
            let is_super = has_body && (self.parents(edge.from).contains(&declared) || overriders.contains(&edge.from));
            if !is_super {
                emit(edge, overriders.len() + usize::from(has_body));
            }
        }
    }
}

impl Shared {
    pub(crate) fn for_selection() -> Shared {
        Shared { sweeps: Some(FxHashSet::default()), ..Shared::default() }
    }
}

impl Dependence {
    /// A dispatch is only a candidate, however sure the call of the declared method is.
    pub fn confidence(&self) -> Confidence {
        if self.route == Route::Dispatch { Confidence::Possible } else { self.edge.confidence }
    }

    /// Whether it only names the symbol, so that it can stop compiling but never runs the symbol's code.
    pub fn is_nominal(&self) -> bool {
        matches!(self.edge.kind, EdgeKind::Imports | EdgeKind::Overrides) || self.edge.via == Via::Type
            // A route names the code around a closure that answers it, and uses what the closure does by itself.
            || (self.edge.kind, self.edge.via) == (EdgeKind::References, Via::Handler)
    }
}

fn may_dispatch(used: &Edge) -> bool {
    // To call a class by its name builds that class, and none of its heirs. A test has its own class's set-up.
    let is_fixed = used.via == Via::Fixture || used.via == Via::Constructor && used.confidence == Confidence::Exact;
    used.kind != EdgeKind::Overrides && used.via != Via::Callback && !is_fixed
}

fn closure<I: Iterator<Item = SymbolId>>(start: SymbolId, next: impl Fn(SymbolId) -> I) -> Vec<SymbolId> {
    let mut found = Vec::new();
    let mut seen = FxHashSet::default();
    let mut current = Some(start);
    let mut done = 0;
    while let Some(id) = current {
        found.extend(next(id).filter(|&id| id != start && seen.insert(id)));
        current = found.get(done).copied();
        done += 1;
    }
    found
}
