//! Symbols by name or purpose, lines by their text, and files by their path.

use std::fs;

use expect_test::expect;
use lodemap_analysis::search::{self, BadPattern, Pattern};
use lodemap_analysis::target::Target;
use lodemap_analysis::{Error, Gaps};

use crate::harness::{DEPOT, Project, strings};

/// A question is `QUERY` or `QUERY in TARGET`.
fn scoped<'p, 'q>(project: &'p Project, question: &'q str) -> (&'q str, Target<'p>) {
    question.split_once(" in ").map_or((question, Target::ROOT), |(query, scope)| (query, project.target(scope)))
}

fn symbols(project: &Project, question: &str) -> Vec<String> {
    let (query, scope) = scoped(project, question);
    let found = search::symbols(project.snapshot.map(), query, &scope).unwrap();
    found.iter().map(|(reason, symbol)| format!("{reason:?} {symbol}")).collect()
}

/// A query between slashes is a regular expression.
fn lines(project: &Project, question: &str) -> Vec<String> {
    let (query, scope) = scoped(project, question);
    let pattern = match query.strip_prefix('/').and_then(|rest| rest.strip_suffix('/')) {
        Some(regex) => Pattern::regex(regex),
        None => Pattern::literal(query),
    };
    let hits = search::lines(&project.snapshot, &pattern.unwrap(), &scope, &Gaps::default()).unwrap();
    hits.iter().map(|hit| format!("{}:{}", project.graph().file(hit.file).path, hit.line)).collect()
}

fn files(project: &Project, question: &str) -> Vec<String> {
    let (query, scope) = scoped(project, question);
    search::files(project.graph(), query, &scope).map_or_else(|error| vec![error.to_string()], strings)
}

#[test]
fn a_symbol_comes_with_the_reason_why_it_was_found() {
    let questions = ["reach", "print_label", "shortets", "adds up the mass", "ship in fleet/", "zeppelin"];
    Project::new(DEPOT).check(
        &questions,
        symbols,
        expect![[r#"
        reach ->
          Exact src/lib.rs::reach
          Exact src/lib.rs::Crane.reach
          Part src/lib.rs::reaches_far
        print_label -> Spelling web/label.ts::printLabel
        shortets -> Typo route/route.go::shortest
        adds up the mass -> Purpose depot/stock.py::weigh
        ship in fleet/ -> Exact fleet/Truck.java::Truck.ship
        zeppelin -> nothing
    "#]],
    );
}

#[test]
fn lines_of_the_product_come_before_those_of_tests() {
    let fixture = "
        //- a_test.go
        package a // gate
        //- b.rs
        /// Opens the Gate.
        fn open() {}
        fn shut() { gate() }";
    let questions = ["gate", "Gate", "gate in open", "g.te", "/g.te\\(/", "/\\{}$/"];
    Project::new(fixture).check(
        &questions,
        lines,
        expect![[r#"
        gate ->
          b.rs:1
          b.rs:3
          a_test.go:1
        Gate -> b.rs:1
        gate in open -> b.rs:1
        g.te -> nothing
        /g.te\(/ -> b.rs:3
        /\{}$/ -> b.rs:2
    "#]],
    );
}

#[test]
fn a_file_is_found_by_a_part_a_glob_or_a_likeness() {
    let questions = ["orders", "web label", "*.go", "/*.go", "*.py in tests/", "stokc.py", "[a"];
    Project::new(DEPOT).check(
        &questions,
        files,
        expect![[r#"
        orders ->
          depot/orders.py
          tests/test_orders.py
        web label -> web/label.ts
        *.go ->
          route/route.go
          route/route_test.go
        /*.go -> nothing
        *.py in tests/ -> tests/test_orders.py
        stokc.py -> depot/stock.py
        [a -> `[a` is no glob: unclosed character class; missing ']'
    "#]],
    );
}

#[test]
fn a_bad_pattern_is_a_typed_error() {
    assert!(matches!(Pattern::literal("a\nb"), Err(BadPattern::SpansLines)));
    assert!(matches!(Pattern::regex("a)(b"), Err(BadPattern::NoRegex { pattern, .. }) if pattern == "a)(b"));
}

#[test]
fn a_file_that_is_no_longer_as_it_was_mapped_is_not_searched() {
    let project = Project::new("//- a.py\nold = 1");
    fs::write(project.snapshot.map().root().join("a.py"), "new = 1\n").unwrap();
    let found = search::lines(&project.snapshot, &Pattern::literal("new").unwrap(), &Target::ROOT, &Gaps::default());
    assert!(matches!(found, Err(Error::Changed(_))), "{found:?}");
}
