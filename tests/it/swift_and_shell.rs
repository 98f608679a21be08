//! Swift's outline, and shell scripts, which have an outline and also count as text.

use expect_test::expect;

use crate::harness::Workspace;

const SWIFT: &str = r#"
    //- Sources/Shop/Cart.swift
    /// Holds what is bought.
    public struct Cart {
        public var total: Int {
            let net = sum(from: 0)
            return net
        }
        init() {}
        func sum(from start: Int) -> Int { start }
        private func sum(to end: Int) -> Int { end }
    }
    extension Cart: Equatable {
        func describe() -> String {
            """
            a cart \
            of things
            """
        }
        func clear() -> Result<Void, Never> { .success(()) }
    }
    //- Tests/ShopTests/CartTests.swift
    import Shop
    final class CartTests: XCTestCase {
        func testTotal() { XCTAssertEqual(Cart().total, 0) }
        func testHelper(for cart: Cart) { _ = cart.total }
    }
    @Test func startsEmpty() { #expect(Cart().total == 0) }
"#;

const SHELL: &str = r#"
    //- bin/report
    #!/bin/sh
    . "$(dirname "$0")/lib.sh"
    for name do greet "$name"; done
    python -m app make_report
    //- bin/lib.sh
    greet() { echo "$0 $1"; }
    //- app.py
    def make_report(): ...
    //- tests/test_report.py
    import subprocess
    def test_runs():
        subprocess.run(["bin/report"])
"#;

fn edited(fixture: &str, path: &str, old: &str, new: &str) -> Workspace {
    let workspace = Workspace::new(fixture).committed();
    workspace.write(path, workspace.read(path).replace(old, new));
    workspace
}

#[test]
fn swift_has_definitions_and_the_tests_of_both_libraries() {
    Workspace::new(SWIFT).check_each("explore Sources/Shop/Cart.swift\nimpact Cart.total", expect![[r#"
        $ explore Sources/Shop/Cart.swift
        Sources/Shop/Cart.swift: 19 lines, 7 definitions
        2-10 public struct Cart  — Holds what is bought.
          7 init()
          8 func sum(from start: Int) -> Int @(from:)
          9 private func sum(to end: Int) -> Int @(to:)
        11-19 extension Cart: Equatable @extension
          12-17 func describe() -> String
          18 func clear() -> Result<Void, Never>

        $ impact Cart.total
        risk unknown: Cart.total may have other users: swift is read in outline, so most uses are matched by name; 1 target in the public API; 1 dependent, 1 direct
        of Sources/Shop/Cart.swift::Cart.total

        no command is known for these (2 of 2 tests)
        Tests/ShopTests/CartTests.swift:3 CartTests.testTotal → Cart → Cart.total
          6 startsEmpty → Cart → Cart.total

        more dependents (1), remote dependents (1): the same with --limit 0
        gap: tests in swift are known by their names alone, and get no command
    "#]]);
}

#[test]
fn a_byte_order_mark_and_line_ends_do_not_matter() {
    for (fixture, path) in [(SWIFT, "Sources/Shop/Cart.swift"), (SHELL, "bin/report")] {
        let workspace = Workspace::new(fixture);
        let clean = workspace.succeed("export");
        workspace.write(path, format!("\u{feff}{}", workspace.read(path).replace('\n', "\r\n")));
        assert_eq!(workspace.succeed("export"), clean);
        assert!(!workspace.succeed("index").contains("partly read"));
    }
}

#[test]
fn a_method_that_moves_to_an_extension_breaks_nothing() {
    let workspace = Workspace::new("//- Cart.swift\nclass Cart {\n  func a() { b() }\n  func b() {}\n}").committed();
    workspace.write("Cart.swift", "class Cart {\n  func a() { b() }\n}\n");
    assert!(workspace.run("impact --check --format breaks").stdout.contains("error: b no longer exists"));
    workspace.write("More.swift", "extension Cart {\n  func b() {}\n}\n");
    workspace.succeed("impact --check");
}

#[test]
fn an_edited_script_selects_the_tests_that_run_it_by_its_path() {
    edited(SHELL, "bin/report", "-m app", "-Om app").check("impact", expect![[r#"
        risk unknown: tests/test_report.py:3 spells report, and is not resolved; the map cannot follow the change to bin/report

        mentions that the map does not resolve (1)
        tests/test_report.py:3 test_runs: subprocess.run(["bin/report"])

        run (1 of 1 test)
        pytest tests/test_report.py::test_runs

        changed (1)
        bin/report: body changed

        beyond the graph (1)
        bin/report: named at tests/test_report.py:3

        gap: tests in shell are known by their names alone, and get no command
    "#]]);
}

#[test]
fn a_space_between_expansions_changes_a_function() {
    edited(SHELL, "bin/lib.sh", "$0 $1", "$0$1").check("impact", expect![[r#"
        risk unknown: the map cannot follow the change to bin/lib.sh; 1 function that no test reaches; 1 dependent, 1 direct; reaches 1 entry point

        no test reaches (1)
        bin/lib.sh:1 greet

        nearest dependents
        bin/report:3 calls greet [entry point]

        changed (1)
        bin/lib.sh:1 greet: body changed

        beyond the graph (1)
        bin/lib.sh: named at bin/report:2

        gap: greet may have other users: shell is read in outline, so most uses are matched by name
        gap: tests in shell are known by their names alone, and get no command
    "#]]);
}

#[test]
fn a_plain_word_of_a_script_mentions_code() {
    edited(SHELL, "app.py", "make_report", "report").check(
        "impact",
        expect![[r#"
        risk unknown: bin/report:4 spells make_report, and is not resolved; 1 change to the public API

        mentions that the map does not resolve (1)
        bin/report:4: python -m app make_report

        changed (1)
        app.py:1 report: renamed from make_report [public]
    "#]],
    );
}
