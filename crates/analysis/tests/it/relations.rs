//! What stands in and around a symbol, and why there may be more than the graph shows.

use expect_test::{Expect, expect};
use lodemap_analysis::neighbourhood::Neighbourhood;
use lodemap_analysis::outline::{self, Child};
use lodemap_analysis::relations::{self, Neighbour, Side};
use lodemap_analysis::{Gaps, unseen};
use lodemap_graph::FileId;

use crate::harness::{DEPOT, Project, strings};

#[track_caller]
fn check(side: Side, targets: &[&str], expect: Expect) {
    let neighbours = |project: &Project, target: &str| {
        let describe = |neighbour: Neighbour| {
            let lines = strings(neighbour.edges.iter().map(|edge| edge.line)).join(", ");
            format!("{:?} {}, line {lines}", neighbour.relation, project.graph().symbol(neighbour.symbol))
        };
        side.of(project.graph(), project.symbol(target)).into_iter().map(describe).collect()
    };
    Project::new(DEPOT).check(targets, neighbours, expect);
}

#[test]
fn callers_are_told_apart_by_how_they_call() {
    check(
        Side::Callers,
        &["weigh", "ColdShelf.load", "label.ts"],
        expect![[r#"
        weigh ->
          Direct depot/stock.py::Shelf.load, line 3
          Value depot/orders.py::heaviest, line 7
        ColdShelf.load ->
          Indirect depot/orders.py::receive, line 4
          Possible depot/orders.py::guess, line 10
        label.ts -> Direct web/index.ts::ship, line 3
    "#]],
    );
}

#[test]
fn an_untyped_receiver_may_call_each_namesake() {
    check(
        Side::Callees,
        &["receive", "guess", "Plan", "shortest"],
        expect![[r#"
        receive -> Direct depot/stock.py::Shelf.load, line 4
        guess ->
          Possible depot/stock.py::Shelf.load, line 10
          Possible depot/stock.py::ColdShelf.load, line 10
        Plan -> Direct route/route.go::shortest, line 3
        shortest -> nothing
    "#]],
    );
}

#[test]
fn implementations_are_of_types_and_of_methods() {
    check(
        Side::Implementations,
        &["Shelf", "Lift", "Lift::raise", "Truck"],
        expect![[r#"
        Shelf -> Direct depot/stock.py::ColdShelf, line 5
        Lift -> Direct src/lib.rs::Crane, line 7
        Lift::raise -> Direct src/lib.rs::Crane.raise, line 8
        Truck -> nothing
    "#]],
    );
}

#[test]
fn references_include_subtypes_and_imports() {
    check(
        Side::References,
        &["Shelf", "printLabel"],
        expect![[r#"
            Shelf ->
              Direct depot/orders.py::receive, line 3
              Subtype depot/stock.py::ColdShelf, line 5
              Import depot/orders.py, line 1
            printLabel ->
              Direct web/index.ts::ship, line 3
              Import web/index.ts, line 1
        "#]],
    );
}

#[test]
fn the_nearest_tests_come_first() {
    let tests =
        |project: &Project, target: &str| project.ids(relations::tests(project.graph(), project.symbol(target), 9));
    Project::new(DEPOT).check(
        &["weigh", "ColdShelf.load", "shortest", "printLabel"],
        tests,
        expect![[r#"
        weigh ->
          tests/test_orders.py::test_heaviest
          tests/test_orders.py::test_receive
        ColdShelf.load -> tests/test_orders.py::test_receive
        shortest -> route/route_test.go::TestPlan
        printLabel -> nothing
    "#]],
    );
}

#[test]
fn an_outline_has_a_types_methods_wherever_they_are_and_no_fields_of_a_file() {
    let members = |project: &Project, target: &str| strings(outline::members(project.graph(), project.symbol(target)));
    Project::new(DEPOT).check(
        &["Crane", "src/lib.rs"],
        members,
        expect![[r#"
        Crane ->
          src/lib.rs::Crane.reach
          src/lib.rs::Crane.raise
        src/lib.rs ->
          src/lib.rs::Lift
          src/lib.rs::Lift.raise
          src/lib.rs::Crane
          src/lib.rs::Crane.raise
          src/lib.rs::reach
          src/lib.rs::reaches_far
    "#]],
    );
}

#[test]
fn a_folder_lists_its_folders_first_and_the_largest_names_of_each() {
    let contents = |project: &Project, folder: &str| {
        let describe = |(path, files): (&str, Vec<FileId>)| {
            let Child { path, files, lines, names } = Child::new(project.graph(), path, &files);
            format!("{path}: files {files}, lines {lines}, {names:?}")
        };
        outline::contents(project.graph(), folder).into_iter().map(describe).collect()
    };
    let fixture = "
        //- app/a.py
        def brief(): pass
        def lengthy():
            pass
        //- app/parts/one.py
        def only(): pass
        //- app/parts/two.py
        def first(): pass
        def second(): pass";
    Project::new(fixture).check(
        &["app/"],
        contents,
        expect![[r#"
        app/ ->
          app/parts/: files 2, lines 3, ["two.py", "one.py"]
          app/a.py: files 1, lines 3, ["lengthy", "brief"]
    "#]],
    );
}

#[test]
fn a_neighbourhood_grows_both_ways_by_steps() {
    let around = |project: &Project, depth: &str| {
        let graph = project.graph();
        let near = Neighbourhood::new(graph, &[project.target("c")], depth.parse().unwrap());
        let end = |id| format!("{} at {}", graph.symbol(id).name(), near.distance(id).unwrap());
        near.edges.iter().map(|edge| format!("{} uses {}", end(edge.from), end(edge.to))).collect()
    };
    let fixture = "
        //- chain.py
        def a(): b()
        def b(): c(); d()
        def c(): d()
        def d(): pass";
    Project::new(fixture).check(
        &["0", "1", "2"],
        around,
        expect![[r#"
        0 -> nothing
        1 ->
          b at 1 uses c at 0
          c at 0 uses d at 1
        2 ->
          b at 1 uses d at 1
          b at 1 uses c at 0
          c at 0 uses d at 1
          a at 2 uses b at 1
    "#]],
    );
}

#[test]
fn a_doubt_says_why_there_may_be_unseen_users() {
    let fixture = "
        //- jobs.py
        def lonely(): pass
        def nightly_sweep(): pass
        @app.route('/')
        def home(): pass
        //- test_jobs.py
        def test_nothing(): pass
        //- schedule.yaml
        run: jobs.nightly_sweep
        //- main.go
        package main
        func main() {}
        //- tool.rb
        def polish; end";
    let doubt = |project: &Project, target: &str| {
        strings(unseen::doubt(&project.snapshot, project.symbol(target), &Gaps::default()).unwrap())
    };
    let targets = ["lonely", "nightly_sweep", "home", "test_nothing", "main.go::main", "polish"];
    Project::new(fixture).check(
        &targets,
        doubt,
        expect![[r#"
        lonely -> nothing
        nightly_sweep -> schedule.yaml:1 spells its name, and is not resolved
        home -> its decorator or attribute may register it
        test_nothing -> the test runner calls it
        main.go::main -> a program starts there
        polish -> ruby is read in outline, so most uses are matched by name
    "#]],
    );
}
