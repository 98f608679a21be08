//! How much of what evidence is said to cover its JUnit report bears out.

use std::collections::BTreeSet;

use lodemap_analysis::count;
use lodemap_analysis::symbols::{test_homes, test_name};
use lodemap_graph::{CodeGraph, SymbolId, SymbolRef};
use lodemap_languages::names::is_named_as_test;
use lodemap_languages::{Case, reported};
use lodemap_model::Flags;

use super::basis::Basis;
use super::junit::Report;
use crate::{Checkout, Result, headline};

/// The stored targets, cut down to the tests that passed.
///
/// Other code stays if such a test reaches it or is named beside it, as for a test that runs it in ways that the graph
/// does not show. It also stays if the report is of tests that are not in the map, since then nothing can be compared.
pub fn covers(checkout: &Checkout<'_>, targets: &[String], report: &Report) -> Result<Vec<String>> {
    let graph = checkout.graph()?;
    // What is given as a test counts as one even where no runner is known to collect it.
    let given = targets.iter().filter_map(|target| checkout.find(target));
    let given = given.filter(|symbol| symbol.kind.is_function() && is_named_as_test(symbol.name()));
    let all_tests: BTreeSet<_> = graph.flagged(Flags::TEST).chain(given).map(|test| test.id).collect();
    let passed = tests_among(graph, &all_tests, &report.passed);
    let mut covers = Vec::new();
    let mut code = Vec::new();
    let mut unshown = BTreeSet::new();
    for target in targets {
        let symbols = checkout.covered(std::slice::from_ref(target));
        let tests = symbols.iter().copied().filter(|id| all_tests.contains(id));
        let (shown, missing): (BTreeSet<_>, BTreeSet<_>) = tests.partition(|test| passed.contains(test));
        match (shown.is_empty(), missing.is_empty()) {
            (true, true) => code.push((target, symbols)),
            (false, true) => covers.push(target.clone()),
            (_, false) => covers.extend(widest(graph, &shown, &symbols).map(|symbol| checkout.stored(symbol))),
        }
        unshown.extend(missing);
    }
    let mut dropped: Vec<_> = unshown.iter().map(|&test| graph.symbol(test).to_string()).collect();

    let is_foreign = || !report.passed.is_empty() && tests_among(graph, &all_tests, &report.listed).is_empty();
    let is_vouched_for = !covers.is_empty() || passed.is_empty() && unshown.is_empty() && is_foreign();
    let seeds = if is_vouched_for || code.is_empty() { Vec::new() } else { Vec::from_iter(passed) };
    let reached = Basis::of(checkout.map()?, &seeds)?.symbols;
    for (target, symbols) in code {
        if is_vouched_for || symbols.iter().any(|id| reached.binary_search(id).is_ok()) {
            covers.push(target.clone());
        } else {
            dropped.push(checkout.shown(target));
        }
    }
    if !dropped.is_empty() {
        let targets = count(dropped.len(), "target");
        let first = headline(&dropped.join(", "));
        checkout.gaps.add(format!("the report lists no passed test for {targets}, which it does not cover: {first}"));
    }
    Ok(covers)
}

fn tests_among(graph: &CodeGraph, all: &BTreeSet<SymbolId>, cases: &BTreeSet<Case>) -> BTreeSet<SymbolId> {
    let mut tests = Vec::new();
    let mut names = Vec::new();
    for test in all.iter().map(|&id| graph.symbol(id)) {
        for home in test_homes(graph, test) {
            tests.push(test.id);
            names.push(test_name(test, home));
        }
    }
    reported(&names, cases).into_iter().map(|place| tests[place]).collect()
}

/// The tests that passed, with its file in their place where a target has a whole file of them.
fn widest<'g>(
    graph: &'g CodeGraph,
    passed: &BTreeSet<SymbolId>,
    target: &[SymbolId],
) -> impl Iterator<Item = SymbolRef<'g>> {
    let target: BTreeSet<_> = target.iter().collect();
    let mut files: BTreeSet<_> = passed.iter().map(|&test| graph.symbol(test).file).collect();
    files.retain(|&file| {
        let whole = graph.file_symbol(file);
        let mut tests = graph.symbols_in(file).filter(|symbol| symbol.flags.has(Flags::TEST));
        whole.flags.has(Flags::TEST_CODE) && target.contains(&whole.id) && tests.all(|test| passed.contains(&test.id))
    });
    let wider =
        |test: SymbolRef<'_>| if files.contains(&test.file) { graph.file_symbol(test.file).id } else { test.id };
    let widest: BTreeSet<_> = passed.iter().map(|&test| wider(graph.symbol(test))).collect();
    widest.into_iter().map(|id| graph.symbol(id))
}
