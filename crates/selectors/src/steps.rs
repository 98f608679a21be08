//! The steps of which a chain is made: the graph's edges, without those that would lead from one request to another.

use std::sync::Arc;

use lodemap_graph::{CodeGraph, Dependence, Edge, FileId, MAX_POSSIBLE_TARGETS, OpenSite, Route, SymbolId, SymbolRef};
use lodemap_languages::Library;
use lodemap_model::{Confidence, EdgeKind, Flags, Name, OutsideKind, Stretch, SymbolKind, Via};
use rustc_hash::{FxHashMap, FxHashSet};

/// The namesakes of a method that the standard library has too, such as `update`.
const EVERYWHERE: usize = u32::MAX as usize;

/// One step of a chain.
#[derive(Clone, Debug)]
pub enum Hop {
    Inside(Dependence),
    Outside(Sighting),
}

/// A use of what lies outside the workspace.
#[derive(Clone, Debug)]
pub struct Sighting {
    pub from: SymbolId,
    pub file: FileId,
    pub line: u32,
    pub name: Arc<str>,
    pub kind: OutsideKind,
    /// It is known to be what was asked about.
    pub is_certain: bool,
}

/// From the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Sureness {
    Certain,
    Possible,
    /// Such steps join nearly everything: a name that many methods have, what a library may call on any object, and what
    /// a template uses.
    Remote,
}

/// How far a step is from what is looked for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Nearness {
    /// It leads there, or to a direct user. Few names do, so even a common one says something.
    Near,
    Far,
}

pub(crate) struct Steps<'g> {
    graph: &'g CodeGraph,
    /// By symbol, the routes that it answers.
    answered: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// The classes that routes are served by.
    views: FxHashSet<SymbolId>,
    /// By type, its methods that are written outside it, as in Rust and Go.
    apart: FxHashMap<SymbolId, Vec<SymbolId>>,
    /// The routes of which it is not known where they are mounted.
    pub(crate) unmounted: FxHashSet<SymbolId>,
    /// By symbol, the routes that run some of its lines as their own.
    borrowers: FxHashMap<SymbolId, Vec<(SymbolId, Stretch)>>,
    /// The same by route.
    borrowed: FxHashMap<SymbolId, Vec<(SymbolId, Stretch)>>,
}

/// What one search has followed that many symbols share.
#[derive(Default)]
pub(crate) struct Followed {
    /// For the product and for its tests, since only tests run what tests define.
    declarations: [FxHashSet<SymbolId>; 2],
    definitions: FxHashSet<(Name, SymbolKind, Flags)>,
    uses: FxHashSet<(Name, u8, bool)>,
    /// The unresolved uses in the files that have been entered, by their holder.
    open: FxHashMap<SymbolId, Vec<OpenSite>>,
    entered: FxHashSet<FileId>,
}

impl<'g> Steps<'g> {
    pub(crate) fn of(graph: &'g CodeGraph) -> Steps<'g> {
        let (answered, views, apart, unmounted, borrowers, borrowed) = Default::default();
        let mut steps = Steps { graph, answered, views, apart, unmounted, borrowers, borrowed };
        for edge in graph.routes().flat_map(|route| graph.outgoing(route.id)) {
            if graph.symbol(edge.to).kind.is_type() && matches!(edge.via, Via::Handler | Via::Key) {
                steps.views.insert(edge.to);
            }
            if (edge.kind, edge.via) == (EdgeKind::Calls, Via::Handler) {
                steps.answered.entry(edge.to).or_default().push(edge.from);
            }
        }
        for link in graph.files().flat_map(|(_, file)| &file.links.links).filter(|link| link.kind == EdgeKind::Contains)
        {
            if let Some((holder, member)) = graph.with_key(link.from).zip(graph.with_key(link.to))
                && graph.symbol(holder).kind.is_type()
            {
                steps.apart.entry(holder).or_default().push(member);
            }
        }
        for serving in graph.files().flat_map(|(_, file)| &file.links.routing.servings) {
            steps.unmounted.extend(graph.with_key(serving.route).filter(|_| serving.is_unmounted));
            for &stretch in &serving.stretches {
                let Some((route, symbol)) = graph.with_key(serving.route).zip(graph.with_key(stretch.symbol)) else {
                    continue;
                };
                steps.borrowers.entry(symbol).or_default().push((route, stretch));
                steps.borrowed.entry(route).or_default().push((symbol, stretch));
            }
        }
        steps
    }

    /// What a symbol holds, with a type's methods wherever they are written.
    pub(crate) fn members(&self, holder: SymbolRef<'_>) -> impl Iterator<Item = SymbolId> {
        holder.children().map(|inner| inner.id).chain(self.apart.get(&holder.id).into_iter().flatten().copied())
    }

    pub(crate) fn is_handler(&self, symbol: SymbolId) -> bool {
        self.answered.contains_key(&symbol)
    }

    /// An overload or an override only hands its request on to its namesake.
    pub(crate) fn is_other_handler(&self, symbol: SymbolId, caller: SymbolId) -> bool {
        self.is_handler(symbol) && self.graph.symbol(symbol).name() != self.graph.symbol(caller).name()
    }

    pub(crate) fn routes_answered_by(&self, handler: SymbolId) -> &[SymbolId] {
        self.answered.get(&handler).map_or(&[], Vec::as_slice)
    }

    /// The routes for which a line of a symbol counts as their own.
    pub(crate) fn borrowers_of(&self, symbol: SymbolId, line: u32) -> impl Iterator<Item = SymbolId> {
        let all = self.borrowers.get(&symbol).into_iter().flatten();
        all.filter(move |(_, stretch)| (stretch.first_line..=stretch.last_line).contains(&line))
            .map(|&(route, _)| route)
    }

    /// The lines that answer a route in place of a whole symbol.
    pub(crate) fn handling_stretch(&self, route: SymbolId) -> Option<(SymbolId, Stretch)> {
        self.borrowed.get(&route)?.iter().copied().find(|(_, stretch)| stretch.is_handler)
    }

    /// A sighting, and the same for each route that borrows its line.
    pub(crate) fn with_borrowers(&self, sighting: &Sighting) -> impl Iterator<Item = Sighting> {
        let holders = [sighting.from].into_iter().chain(self.borrowers_of(sighting.from, sighting.line));
        holders.map(|from| Sighting { from, ..sighting.clone() })
    }

    /// The steps that end at a symbol. Of the remote calls of its name, one stands for all.
    pub(crate) fn each_to(
        &self,
        on: SymbolId,
        nearness: Nearness,
        followed: &mut Followed,
        mut visit: impl FnMut(Dependence),
    ) {
        let graph = self.graph;
        // Nothing uses a test, and a search passes very many.
        if graph.kind_and_flags(on).1.has(Flags::TEST) && graph.uses(on).is_empty() {
            return;
        }
        let symbol = graph.symbol(on);
        let mut emit = |route, edge: Edge, choices: usize| {
            let step = Dependence { on, route, edge, choices: choices as u32 };
            if self.is_step(&step) {
                visit(step);
                self.borrowers_of(edge.from, edge.line)
                    .for_each(|from| visit(Dependence { edge: Edge { from, ..edge }, ..step }));
            }
        };
        graph.uses(on).iter().for_each(|&edge| emit(Route::Edge, edge, 1));
        let may_borrow = |parent: &SymbolRef<'_>| parent.kind.is_function() || self.borrowers.contains_key(&parent.id);
        if let Some(parent) = symbol.parent().filter(may_borrow) {
            emit(Route::Holds, nesting(parent, symbol), 1);
        }
        if !self.may_be_meant(on) {
            return;
        }
        let declarations = &mut followed.declarations[usize::from(symbol.flags.has(Flags::TEST_CODE))];
        if symbol.kind.is_function() {
            graph.each_dispatch_to(on, declarations, |edge, choices| emit(Route::Dispatch, edge, choices));
        }
        let name = Name::of(symbol.name());
        if !graph.open_sites(name).is_empty() && followed.definitions.insert((name, symbol.kind, symbol.flags)) {
            let choices = self.namesakes(name, symbol);
            let mut calls = graph
                .possible_incoming(on)
                .filter(|edge| edge.kind == EdgeKind::Calls || symbol.flags.has(Flags::PROPERTY));
            if is_too_common(choices, nearness) {
                calls
                    .find(|edge| !self.is_test_code(edge.from))
                    .into_iter()
                    .for_each(|edge| emit(Route::Name, edge, choices));
            } else {
                calls.for_each(|edge| emit(Route::Name, edge, choices));
            }
        }
    }

    /// The steps that start at a symbol.
    pub(crate) fn each_from(&self, from: SymbolId, followed: &mut Followed, mut visit: impl FnMut(Dependence)) {
        self.each_written_in(from, 1..=u32::MAX, followed, &mut visit);
        for &(symbol, Stretch { first_line, last_line, .. }) in self.borrowed.get(&from).into_iter().flatten() {
            let mut as_own = |step: Dependence| visit(Dependence { edge: Edge { from, ..step.edge }, ..step });
            self.each_written_in(symbol, first_line..=last_line, followed, &mut as_own);
        }
    }

    fn each_written_in(
        &self,
        from: SymbolId,
        lines: std::ops::RangeInclusive<u32>,
        followed: &mut Followed,
        visit: &mut dyn FnMut(Dependence),
    ) {
        let graph = self.graph;
        let symbol = graph.symbol(from);
        let mut emit = |on, route, edge, choices: usize| {
            let step = Dependence { on, route, edge, choices: choices as u32 };
            if self.is_step(&step) {
                visit(step);
            }
        };
        for edge in graph.outgoing(from).filter(|edge| lines.contains(&edge.line)) {
            if edge.kind == EdgeKind::Contains {
                emit(edge.to, Route::Holds, edge, 1);
                continue;
            }
            emit(edge.to, Route::Edge, edge, 1);
            let overriders = graph.dispatched_by(edge);
            overriders.iter().for_each(|&on| emit(on, Route::Dispatch, edge, overriders.len()));
        }
        if followed.entered.insert(symbol.file) {
            graph.open_sites_in(symbol.file).for_each(|site| followed.open.entry(site.from).or_default().push(site));
        }
        for &site in followed.open.get(&from).into_iter().flatten().filter(|site| lines.contains(&site.line)) {
            let choices = self.namesakes(site.name, symbol);
            let is_test = symbol.flags.has(Flags::TEST_CODE);
            if choices <= MAX_POSSIBLE_TARGETS || followed.uses.insert((site.name, site.kind as u8, is_test)) {
                graph.candidates(site).for_each(|to| emit(to.id, Route::Name, site.edge_to(to.id), choices));
            }
        }
    }

    /// How many symbols of the product have a name, as far as that matters, for code in the language of `user`.
    fn namesakes(&self, name: Name, user: SymbolRef<'_>) -> usize {
        if user.family().is_some_and(|family| Library::of(family).has_method(name)) {
            return EVERYWHERE;
        }
        let named = self.graph.ids_named(name).filter(|&id| !self.is_test_code(id));
        named.take(MAX_POSSIBLE_TARGETS + 1).count()
    }

    /// Whether a use that does not name it exactly may run it. A handler is run by its routes.
    fn may_be_meant(&self, id: SymbolId) -> bool {
        let (kind, flags) = self.graph.kind_and_flags(id);
        (kind.is_function() || kind == SymbolKind::Class) && !flags.has(Flags::TEST) && !self.is_handler(id)
    }

    pub(crate) fn is_test_code(&self, id: SymbolId) -> bool {
        self.graph.kind_and_flags(id).1.has(Flags::TEST_CODE)
    }

    fn kind(&self, id: SymbolId) -> SymbolKind {
        self.graph.kind_and_flags(id).0
    }

    fn is_step(&self, step: &Dependence) -> bool {
        let edge = step.edge;
        match step.route {
            _ if edge.from == step.on => false,
            // A route has the calls of its closure twice, and those of the stretch have the true lines.
            Route::Edge if self.kind(edge.from) == SymbolKind::Route => edge.via != Via::Direct,
            Route::Edge if edge.via == Via::Callback => !self.is_handler(step.on),
            Route::Edge => edge.kind != EdgeKind::Overrides,
            Route::Holds => {
                let is_borrowed = self.borrowers_of(edge.from, edge.line).next().is_some();
                self.kind(step.on).is_function() && (self.kind(edge.from).is_function() || is_borrowed)
            }
            _ => {
                let is_property = self.graph.kind_and_flags(step.on).1.has(Flags::PROPERTY);
                let may_run = edge.kind == EdgeKind::Calls || step.route == Route::Dispatch || is_property;
                may_run && (self.is_test_code(edge.from) || !self.is_test_code(step.on)) && self.may_be_meant(step.on)
            }
        }
    }

    /// How sure it is that the step is taken, if a chain ends with it.
    pub(crate) fn sureness(&self, step: &Dependence, nearness: Nearness) -> Sureness {
        match step.route {
            Route::Name if is_too_common(step.choices as usize, nearness) => Sureness::Remote,
            Route::Edge if step.edge.via == Via::Callback && !self.views.contains(&step.edge.from) => Sureness::Remote,
            _ if step.confidence().is_asserted() => Sureness::Certain,
            _ => Sureness::Possible,
        }
    }

    /// The same if a chain goes on from there. `None` if none can, since the step runs nothing of what it leads to.
    pub(crate) fn sureness_onward(&self, step: &Dependence, nearness: Nearness) -> Option<Sureness> {
        let edge = step.edge;
        let sureness = self.sureness(step, nearness);
        let is_registered = edge.kind == EdgeKind::References && edge.via != Via::Key || step.route == Route::Holds;
        match self.kind(step.on) {
            _ if step.is_nominal() || edge.via == Via::Effect => None,
            _ if edge.via == Via::Handler && self.handling_stretch(edge.from).is_some() => None,
            // To build a route's URL, or to redirect there, is not to pass its guards.
            SymbolKind::Route => (edge.via == Via::Request && sureness == Sureness::Certain).then_some(sureness),
            SymbolKind::File => Some(Sureness::Remote),
            _ if is_registered && self.is_handler(step.on) => Some(sureness.max(Sureness::Possible)),
            _ => Some(sureness),
        }
    }

    /// Whether a chain that has come to the hop's start may take it. To use a class is not to pass its decorators.
    pub(crate) fn can_follow(&self, hop: &Hop) -> bool {
        let is_inherited = match hop {
            Hop::Inside(Dependence { edge, .. }) => {
                matches!(edge.kind, EdgeKind::Inherits | EdgeKind::Implements) || edge.via == Via::Callback
            }
            Hop::Outside(sighting) => sighting.kind == OutsideKind::Base,
        };
        is_inherited || !self.kind(hop.from()).is_type()
    }
}

fn is_too_common(namesakes: usize, nearness: Nearness) -> bool {
    namesakes == EVERYWHERE || namesakes > MAX_POSSIBLE_TARGETS && nearness == Nearness::Far
}

fn nesting(parent: SymbolRef<'_>, child: SymbolRef<'_>) -> Edge {
    let (kind, confidence, via) = (EdgeKind::Contains, Confidence::Exact, Via::Direct);
    Edge { from: parent.id, to: child.id, kind, confidence, via, file: child.file, line: child.line }
}

impl Hop {
    pub fn from(&self) -> SymbolId {
        match self {
            Hop::Inside(step) => step.edge.from,
            Hop::Outside(sighting) => sighting.from,
        }
    }

    /// `None` for what lies outside.
    pub fn to(&self) -> Option<SymbolId> {
        if let Hop::Inside(step) = self { Some(step.on) } else { None }
    }

    /// The code that takes it.
    pub fn site(&self) -> (FileId, u32) {
        match self {
            Hop::Inside(step) => (step.edge.file, step.edge.line),
            Hop::Outside(sighting) => (sighting.file, sighting.line),
        }
    }

    pub fn is_certain(&self) -> bool {
        match self {
            Hop::Inside(step) => step.confidence().is_asserted(),
            Hop::Outside(sighting) => sighting.is_certain,
        }
    }

    /// Whether it runs what it leads to, and does not only name it.
    pub(crate) fn is_call(&self) -> bool {
        match self {
            Hop::Inside(Dependence { edge, .. }) => {
                let is_implied =
                    matches!(edge.via, Via::Constructor | Via::Decorator | Via::Property | Via::Operator | Via::Macro);
                edge.kind == EdgeKind::Calls && edge.via != Via::Handler || is_implied
            }
            Hop::Outside(sighting) => {
                matches!(sighting.kind, OutsideKind::Call | OutsideKind::Decorator | OutsideKind::Guard)
            }
        }
    }

    /// The name of what it leads to.
    pub fn end<'a>(&'a self, graph: &'a CodeGraph) -> &'a str {
        match self {
            Hop::Inside(step) => lodemap_analysis::symbols::short(graph.symbol(step.on)),
            Hop::Outside(sighting) => &sighting.name,
        }
    }
}

impl Sighting {
    pub(crate) fn sureness(&self) -> Sureness {
        if self.is_certain { Sureness::Certain } else { Sureness::Possible }
    }
}
