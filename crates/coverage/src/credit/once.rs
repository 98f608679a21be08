//! What one process does only once for many tests, and so credits only to the first.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_analysis::Snapshot;
use lodemap_graph::{CodeGraph, Edge, SymbolId, SymbolRef};
use lodemap_languages::{Lifetime, is_memoised, lifetime_of};
use lodemap_model::{EdgeKind, Flags, SymbolKind, Via};

use super::Execution;
use crate::Result;

/// The functions whose one run may serve later tests too: those behind a cache or a late import, and those that the
/// set-up of a single test ran, which may be a plug-in's for the whole session.
pub(super) fn shared(snapshot: &Snapshot, executions: &[Execution]) -> Result<BTreeSet<SymbolId>> {
    let graph = snapshot.graph();
    let executed: BTreeSet<_> = executions.iter().flat_map(|execution| &execution.symbols).copied().collect();
    let mut starts = BTreeSet::new();
    for symbol in executed.into_iter().map(|id| graph.symbol(id)) {
        if !symbol.kind.is_function() || is_memoised(&symbol, &snapshot.source(symbol.file)?) {
            starts.insert(symbol.id);
        }
    }
    let mut shared = BTreeSet::new();
    let mut set_ups = BTreeMap::<SymbolId, usize>::new();
    for execution in executions {
        shared.extend(called_within(graph, execution.symbols.intersection(&starts).copied(), &execution.symbols));
        execution.around.iter().for_each(|&id| *set_ups.entry(id).or_default() += 1);
    }
    shared.extend(set_ups.into_iter().filter(|&(_, times)| times == 1).map(|(id, _)| id));
    Ok(shared)
}

/// What ran at import, without the functions of one line that were only defined there.
pub(super) fn at_import(graph: &CodeGraph, executed: &BTreeSet<SymbolId>) -> BTreeSet<SymbolId> {
    let has_run = |symbol: &SymbolRef| {
        let is_decorator = || graph.incoming(symbol.id).any(|edge| edge.via == Via::Decorator);
        !symbol.kind.is_function() || symbol.line < symbol.end_line || is_decorator()
    };
    called_within(graph, executed.iter().map(|&id| graph.symbol(id)).filter(has_run).map(|symbol| symbol.id), executed)
}

/// `starts`, and what they call at any remove without leaving `executed`.
fn called_within(
    graph: &CodeGraph,
    starts: impl Iterator<Item = SymbolId>,
    executed: &BTreeSet<SymbolId>,
) -> BTreeSet<SymbolId> {
    let mut pending: Vec<_> = starts.collect();
    let mut found: BTreeSet<_> = pending.iter().copied().collect();
    while let Some(id) = pending.pop() {
        // What top-level code only names, such as a view, is run by whoever needs it.
        let is_function = graph.symbol(id).kind.is_function();
        let runs = |edge: &Edge| match edge.kind {
            EdgeKind::Calls => true,
            EdgeKind::References => {
                is_function || matches!(edge.via, Via::Constructor | Via::Decorator | Via::Property)
            }
            _ => false,
        };
        let callees =
            graph.outgoing(id).filter(runs).map(|edge| edge.to).filter(|&to| graph.symbol(to).kind.is_function());
        pending.extend(callees.filter(|callee| executed.contains(callee) && found.insert(*callee)));
    }
    found
}

/// A test that uses an object which it did not make is credited with what it took an earlier test to make one.
pub(super) fn share_objects(graph: &CodeGraph, executions: &mut [Execution]) {
    let is_initialiser = |id: &SymbolId| graph.symbol(*id).flags.has(Flags::INITIALISER);
    let mut making = BTreeMap::<SymbolId, (SymbolId, BTreeSet<SymbolId>)>::new();
    for execution in executions.iter() {
        for &initialiser in execution.symbols.iter().filter(|id| is_initialiser(id)) {
            let Some(class) = graph.type_of_member(initialiser) else { continue };
            let called = || called_within(graph, [initialiser].into_iter(), &execution.symbols);
            making.entry(class).or_insert_with(|| (initialiser, called()));
        }
    }
    for execution in executions {
        let methods = execution.symbols.iter().map(|&id| graph.symbol(id)).filter(|symbol| needs_object(*symbol));
        let made = methods.filter_map(|method| making.get(&method.parent()?.id));
        let unmade = made.filter(|(initialiser, _)| !execution.symbols.contains(initialiser));
        let inherited: Vec<_> = unmade.flat_map(|(_, called)| called).copied().collect();
        execution.symbols.extend(inherited);
    }
}

/// A decorator may make it a method of the class.
fn needs_object(symbol: SymbolRef<'_>) -> bool {
    symbol.kind == SymbolKind::Method && symbol.start_line == symbol.line
}

/// Credits what a long-lived fixture executed to all its users.
pub(super) fn share_fixtures(snapshot: &Snapshot, executions: &mut [Execution]) -> Result<()> {
    let graph = snapshot.graph();
    let places: BTreeMap<_, _> =
        executions.iter().enumerate().map(|(at, execution)| (execution.tests[0], at)).collect();
    for fixture in graph.flagged(Flags::FIXTURE) {
        let Some(lifetime) = lifetime_of(&fixture, fixture.name(), &snapshot.source(fixture.file)?) else { continue };
        let mut groups = BTreeMap::<_, Vec<usize>>::new();
        for user in users(graph, fixture.id) {
            if let Some(&place) = places.get(&user) {
                groups.entry(scope(graph.symbol(user), lifetime)).or_default().push(place);
            }
        }

        for users in groups.into_values() {
            let donated = donated(graph, executions, &users, fixture.id);
            users.into_iter().for_each(|user| executions[user].symbols.extend(&donated));
        }
    }
    Ok(())
}

/// The tests and the other fixtures that ask for a fixture, at any remove.
fn users(graph: &CodeGraph, fixture: SymbolId) -> BTreeSet<SymbolId> {
    let mut found = BTreeSet::new();
    let mut pending = vec![fixture];
    while let Some(id) = pending.pop() {
        let is_fixture = |user| graph.symbol(user).flags.has(Flags::FIXTURE);
        let edges = graph.dependents(id).into_iter().map(|step| step.edge);
        // A subclass's set-up calls that of its base.
        let users =
            edges.filter(|edge| edge.via == Via::Fixture || edge.kind == EdgeKind::Calls && is_fixture(edge.from));
        pending.extend(users.map(|edge| edge.from).filter(|&user| found.insert(user)));
    }
    found
}

/// What the tests have in common that share one run of a fixture.
fn scope(test: SymbolRef<'_>, lifetime: Lifetime) -> (&str, Option<SymbolId>) {
    match lifetime {
        Lifetime::Session => ("", None),

        Lifetime::Module => (test.path(), None),
        Lifetime::Class => (test.path(), test.parent().map(|class| class.id)),
    }
}

/// What a fixture executed for its `users`, which are places in `executions`.
fn donated(graph: &CodeGraph, executions: &[Execution], users: &[usize], fixture: SymbolId) -> BTreeSet<SymbolId> {
    let has_run_it = |user: &usize| executions[*user].around.contains(&fixture);
    let mut donors: BTreeSet<_> = users.iter().copied().filter(has_run_it).collect();
    if donors.is_empty() {
        // Its own file was not measured. The first user ran it, and paid with the longest set-up if the order is lost.
        donors.extend(users.iter().min());
        donors.extend(users.iter().max_by_key(|&&user| executions[user].around.len()));
    }
    let others = users.iter().filter(|user| !donors.contains(user));
    let usual: BTreeSet<_> = others.flat_map(|&user| &executions[user].around).collect();
    let mut set_up: BTreeSet<_> = donors.iter().flat_map(|&donor| &executions[donor].around).copied().collect();
    // A donor's set-up has its short-lived fixtures too, which other tests run for themselves.
    let called = called_within(graph, [fixture].into_iter(), &set_up);
    set_up.retain(|id| !usual.contains(id) || called.contains(id));
    set_up
}
