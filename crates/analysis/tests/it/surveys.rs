//! Views of a whole repository, or of a part of it.

use expect_test::{Expect, expect};
use lodemap_analysis::Gaps;
use lodemap_analysis::target::Target;
use lodemap_git::{Commit, History};
use lodemap_graph::Edge;
use lodemap_relevance::docs::Section;
use lodemap_surveys::cycles::ImportCycles;
use lodemap_surveys::hotspots::{Churn, dependent_files, hottest};
use lodemap_surveys::{central, docs, modules, project, twins, unused};

use crate::harness::{DEPOT, Project, labelled, strings};

/// Runs a survey on each of the scopes.
#[track_caller]
fn check(fixture: &str, scopes: &[&str], survey: impl Fn(&Project, &Target) -> Vec<String>, expect: Expect) {
    Project::new(fixture).check(scopes, |project, scope| survey(project, &project.target(scope)), expect);
}

const LAYERS: &str = "
    //- main.py
    from rules.price import price
    def main(): price()
    if __name__ == '__main__': main()
    //- rules/price.py
    from rules.rebate import rebate
    from base.money import cents
    def price(): return cents() - rebate()
    //- rules/rebate.py
    import rules.price
    from base.money import cents
    def rebate(): return cents()
    //- base/money.py
    def cents(): return 100
    def audit():
        import base.books
    //- base/books.py
    import base.money
";

#[test]
fn an_import_inside_a_function_closes_no_cycle() {
    let cycles = |project: &Project, scope: &Target| {
        let graph = project.graph();
        let step = |edge: &Edge| format!("{}:{}", graph.file(edge.file).path, edge.line);
        let cycles = ImportCycles::within(graph, scope).cycles;
        cycles.iter().map(|cycle| strings(cycle.example.iter().map(step)).join(", ")).collect()
    };
    check(
        LAYERS,
        &[".", "base/"],
        cycles,
        expect![[r#"
        . -> rules/price.py:1, rules/rebate.py:1
        base/ -> nothing
    "#]],
    );
}

#[test]
fn parts_are_layered_by_what_they_use() {
    let parts = |project: &Project, scope: &Target| {
        let describe = |part: &modules::Part| {
            let uses = part.uses.iter().map(|used| used.path.clone() + if used.upward { " (upward)" } else { "" });
            format!("layer {}: {} uses {:?}", part.layer, part.path, strings(uses))
        };
        modules::main_parts(project.graph(), scope).iter().map(describe).collect()
    };
    check(
        LAYERS,
        &[".", "rules/"],
        parts,
        expect![[r#"
        . ->
          layer 2: main.py uses ["rules/"]
          layer 1: rules/ uses ["base/"]
          layer 0: base/ uses []
        rules/ ->
          layer 1: rules/price.py uses ["rules/rebate.py"]
          layer 0: rules/rebate.py uses ["rules/price.py (upward)"]
    "#]],
    );
}

#[test]
fn churn_heats_a_file_unless_the_commit_is_sweeping() {
    let commit = |path: &str, sweeping| Commit {
        id: String::new(),
        subject: String::new(),
        files: vec![path.to_owned()],
        adds_files: false,
        sweeping,
    };
    let history = History { commits: vec![commit("rules/rebate.py", false), commit("rules/price.py", true)] };
    let churn = Churn::of(&history).unwrap();
    let hotspots = |project: &Project, scope: &Target| {
        let graph = project.graph();
        let files = hottest(graph, scope, Some(&churn)).into_iter();
        files
            .map(|file| {
                format!("{file}: commits {}, users {}", churn.commits_to(file.path()), dependent_files(graph, file))
            })
            .collect()
    };
    check(
        LAYERS,
        &["rules/"],
        hotspots,
        expect![[r#"
        rules/ ->
          rules/rebate.py: commits 1, users 1
          rules/price.py: commits 0, users 2
    "#]],
    );
}

#[test]
fn a_newcomer_is_shown_where_to_start() {
    let layers = Project::new(LAYERS);
    let starts = [
        labelled("entry", central::entry_points(layers.graph())),
        labelled("central", central::central(layers.graph(), 1)),
    ];
    expect![[r#"
        entry: main.py
        entry: main.py::main
        central: base/money.py::cents
    "#]]
    .assert_eq(&starts.concat());
}

#[test]
fn a_project_describes_itself() {
    let guides = "
    //- docs/architecture.md
    //- README.md
    # Depot

    [![A badge](b.svg)](b)

    Keeps track of crates
    and of their trucks.";
    let depot = Project::new(&format!("{}{guides}", DEPOT.trim_end()));
    let commands = project::test_commands(&depot.snapshot).unwrap();
    let description = [
        labelled("about", [project::about(&depot.snapshot).unwrap()]),
        format!("languages: {:?}\n", project::languages(depot.graph())),
        labelled("read", project::first_reading(depot.graph())),
        labelled("run", commands.conventional),
        labelled("run too", commands.by_suite),
    ];
    expect![[r#"
        about: Keeps track of crates and of their trucks.
        languages: {"go": 2, "java": 1, "python": 4, "rust": 1, "typescript": 2}
        read: README.md
        read: docs/architecture.md
        run: cargo test
        run: pytest
        run too: go test ./...
    "#]]
    .assert_eq(&description.concat());
}

#[test]
fn what_is_unused_comes_with_its_doubts_and_the_surest_first() {
    let fixture = "
        //- app.py
        def exported(): _helper()
        def _helper(): pass
        def _spelt(): pass
        def _recursive(): _recursive()
        HOOK = print('_spelt')
        //- tool/main.go
        package main
        func init() {}
        func main() {}
        func forgotten() {}";
    let unused = |project: &Project, scope: &Target| {
        let found = unused::unused(&project.snapshot, scope, &Gaps::default()).unwrap();
        found.iter().map(|unused| format!("{} {:?}", unused.symbol.id, unused.doubts)).collect()
    };
    check(
        fixture,
        &[".", "tool/"],
        unused,
        expect![[r#"
        . ->
          app.py::_recursive []
          tool/main.go::forgotten []
          app.py::exported ["public"]
          app.py::_spelt ["its name is in other text"]
          app.py::HOOK ["public"]
        tool/ -> tool/main.go::forgotten []
    "#]],
    );
}

#[test]
fn twins_may_differ_in_names_and_literals_but_not_in_operators() {
    let function = |path: &str, sum: &str, operator: char, start: u32| {
        let steps = format!("  {sum} = {sum} {operator} rows[{start}].price * rows[{start}].count;\n").repeat(6);
        format!("//- {path}\nfunction total(rows) {{\n  let {sum} = {start};\n{steps}  return {sum};\n}}\n")
    };
    let fixture = [
        function("a/first.js", "sum", '+', 0),
        function("a/copy.js", "sum", '+', 0),
        function("b/renamed.js", "all", '+', 1),
        function("b/other.js", "sum", '-', 0),
        "//- c/short.js\nfunction one() { return 1; }\nfunction two() { return 1; }".to_owned(),
    ];
    let twins = |project: &Project, scope: &Target| {
        let describe = |twins: &twins::Twins| {
            let paths = strings(twins.copies.iter().map(|copy| &copy.path)).join(", ");
            format!("{} {paths}", if twins.identical { "identical" } else { "alike" })
        };
        twins::twins(project.graph(), scope).iter().map(describe).collect()
    };
    check(
        &fixture.concat(),
        &[".", "a/", "b/", "b/renamed.js"],
        twins,
        expect![[r#"
        . -> alike a/copy.js, a/first.js, b/renamed.js
        a/ -> identical a/copy.js, a/first.js
        b/ -> nothing
        b/renamed.js -> alike a/copy.js, a/first.js, b/renamed.js
    "#]],
    );
}

#[test]
fn sections_that_name_what_is_gone_come_first() {
    let guide = "
    //- docs/guide.md
    # Labels
    Call `printLabel`.
    # Stock
    See `depot/stock.py` and `depot/scales.py`.
    # Thanks
    To all.";
    let sections = |project: &Project, scope: &Target| {
        let sections = docs::sections_about(project.snapshot.map(), scope).unwrap();
        let describe = |section: &Section| {
            let names = project.ids(section.names.iter().map(|&(symbol, _)| symbol));
            format!("{}: names {names:?}, gone {:?}", section.title, section.gone)
        };
        sections.iter().map(describe).collect()
    };
    check(
        &format!("{}{guide}", DEPOT.trim_end()),
        &[".", "web/"],
        sections,
        expect![[r#"
        . ->
          Stock: names ["depot/stock.py"], gone [("depot/scales.py", 4)]
          Labels: names ["web/label.ts::printLabel"], gone []
        web/ -> Labels: names ["web/label.ts::printLabel"], gone []
    "#]],
    );
}
