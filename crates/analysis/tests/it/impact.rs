//! What a change reaches, which tests run it, and its risk.

use expect_test::{Expect, expect};
use lodemap_analysis::Gaps;
use lodemap_analysis::change::Change;
use lodemap_analysis::impact::Assessment;
use lodemap_analysis::selection::{self, Recorded, Tests};
use lodemap_graph::{Reached, Seed};

use crate::harness::{DEPOT, Project, edited, files, labelled, patch};

/// `edits` is a fixture that is written over the first.
#[track_caller]
fn check(fixture: &str, edits: &str, expect: Expect) {
    let before = files(fixture);
    let mut project = Project::of(&before);
    let change = project.change(&patch(&before, &edited(&before, edits))).unwrap();
    expect.assert_eq(&assess(&project, &change));
}

#[track_caller]
fn check_intended(fixture: &str, target: &str, expect: Expect) {
    let project = Project::new(fixture);
    expect.assert_eq(&assess(&project, &Change::intended(project.graph(), &[project.target(target)])));
}

fn assess(project: &Project, change: &Change) -> String {
    let gaps = Gaps::default();
    let assessment = Assessment::of(&project.snapshot, change, &Recorded::default(), &gaps).unwrap();
    let broken = if assessment.is_broken(change) { ", broken" } else { "" };
    let reached = |reached: &Reached| {
        format!("{} at depth {}, {:?}", project.graph().symbol(reached.id), reached.depth, reached.confidence)
    };
    [
        format!("risk: {:?}{broken}\n", assessment.risk.level),
        labelled("because", assessment.risk.reasons.iter().map(|reason| &reason.text)),
        labelled("affects", assessment.product().iter().map(reached)),
        labelled(
            "mention",
            assessment.doubts.mentions.iter().map(|mention| format!("{}:{}", mention.path, mention.line)),
        ),
        labelled("test", project.ids(assessment.tests.ranked())),
        labelled("untested", project.ids(assessment.untested.iter().copied())),
        labelled("gap", gaps.to_vec()),
    ]
    .concat()
}

#[test]
fn effects_spread_through_calls_values_and_guesses() {
    check_intended(
        DEPOT,
        "weigh",
        expect![[r#"
            risk: Low
            because: 1 target in the public API
            because: 4 dependents, 2 direct
            affects: depot/stock.py::Shelf.load at depth 1, Exact
            affects: depot/orders.py::heaviest at depth 1, Exact
            affects: depot/orders.py::receive at depth 2, Exact
            affects: depot/orders.py::guess at depth 2, Possible
            test: tests/test_orders.py::test_heaviest
            test: tests/test_orders.py::test_receive
        "#]],
    );
}

#[test]
fn an_edited_body_selects_only_the_tests_that_reach_it() {
    let edits = "
        //- route/route.go
        package route

        func Plan() int { return shortest() }

        func shortest() int { return 2 }

        func spare() {}";
    check(
        DEPOT,
        edits,
        expect![[r#"
        risk: Medium
        because: 1 function that no test reaches
        because: 1 dependent, 1 direct
        affects: route/route.go::Plan at depth 1, Exact
        test: route/route_test.go::TestPlan
        untested: route/route.go::spare
    "#]],
    );
}

#[test]
fn a_comment_reaches_nothing() {
    check(
        "//- a.rs\nfn a() {}\nfn b() { a() }",
        "//- a.rs\nfn a() { /* Idle. */ }\nfn b() { a() }",
        expect![[r#"
        risk: None
        because: only layout and comments changed
    "#]],
    );
}

#[test]
fn a_dangling_use_is_a_break() {
    check(
        DEPOT,
        "//- web/label.ts\nexport const WIDTH = 4;",
        expect![[r#"
        risk: High, broken
        because: 2 dangling references
        because: 1 change to the public API
        because: 1 dependent, 1 direct
        affects: web/index.ts::ship at depth 1, Exact
    "#]],
    );
}

#[test]
fn a_name_that_is_left_in_configuration_makes_the_risk_unknown() {
    let before = "
        //- jobs.py
        def nightly_sweep(): pass
        KEPT = 1
        //- schedule.yaml
        run: jobs.nightly_sweep";
    check(
        before,
        "//- jobs.py\nKEPT = 1",
        expect![[r#"
        risk: Unknown
        because: schedule.yaml:1 spells nightly_sweep, and is not resolved
        because: 1 change to the public API
        mention: schedule.yaml:1
    "#]],
    );
}

#[test]
fn a_data_file_affects_the_code_that_names_it() {
    let before = "
        //- tariffs.json
        [1]
        //- prices.py
        def tariffs(): return open('tariffs.json')
        //- test_prices.py
        from prices import tariffs
        def test_tariffs(): tariffs()";
    check(
        before,
        "//- tariffs.json\n[2]",
        expect![[r#"
        risk: Unknown
        because: the map cannot follow the change to tariffs.json
        because: 1 dependent, 1 direct
        affects: prices.py::tariffs at depth 1, Exact
        test: test_prices.py::test_tariffs
    "#]],
    );
}

#[test]
fn selected_tests_get_their_runners_commands_which_widen_to_fit() {
    let commands = |project: &Project, room: &str| {
        let seeds = ["weigh", "reach", "shortest"].map(|name| Seed::body(project.symbol(name).id));
        let tests = Tests::reaching(&project.snapshot, &seeds, &Recorded::default()).unwrap();
        selection::commands(&project.snapshot, &tests.ranked(), room.parse().unwrap()).unwrap()
    };
    Project::new(DEPOT).check(
        &["1000", "100", "0"],
        commands,
        expect![[r#"
            1000 ->
              pytest tests/test_orders.py::test_heaviest tests/test_orders.py::test_receive
              cargo test -p dock --lib -- --exact reaches_far
              go test -run '^(TestPlan)$' ./route
            100 ->
              pytest tests/test_orders.py
              cargo test -p dock --lib
              go test ./route
            0 ->
              pytest
              cargo test -p dock
              go test ./...
        "#]],
    );
}
