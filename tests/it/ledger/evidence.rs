//! What evidence is worth as the code moves on.

use expect_test::expect;

use super::Backend;
use super::team::{SHOP, Team};

/// Records evidence on `covers`, makes one edit, and compares the freshness and the edits that are named.
#[track_caller]
fn check(fixture: &str, covers: &str, edits: &[(&str, &str, &str, &str)]) {
    let team = Team::new(Backend::Embedded, fixture);
    team.given(&format!("work enter Task\nwork evidence W1 --command test --exit-code 0 --covers {covers}"));
    for &(path, old, new, expected) in edits {
        if old.is_empty() {
            team.workspace.write(path, new)
        } else {
            team.edit(path, old, new)
        }
        let evidence = &team.json("work status W1")["evidence"][0];
        let words = [&evidence["freshness"]].into_iter().chain(evidence["changed"].as_array().unwrap());
        assert_eq!(words.map(|word| word.as_str().unwrap()).collect::<Vec<_>>().join(" "), expected, "{old} -> {new}");
        ["checkout -q .", "clean -qf"].iter().for_each(|arguments| team.workspace.git(arguments));
    }
}

#[test]
fn only_a_relevant_edit_makes_it_stale() {
    check(
        SHOP,
        "test_total",
        &[
            ("shop/tax.py", "19", "7", "stale shop/tax.py::rate"),
            ("shop/tax.py", "def rate", "def levy", "stale shop/tax.py::rate"),
            ("tests/test_cart.py", "119", "120", "stale tests/test_cart.py::test_total"),
            ("shop/cart.py", "from shop.tax import rate", "from math import ceil as rate", "stale shop/cart.py"),
            ("pyproject.toml", "name", "dependencies = ['x']\nname", "stale pyproject.toml"),
            ("uv.lock", "", "version = 1", "stale uv.lock"),
            ("pyproject.toml", "\n", "\r\n\r\n", "reusable"),
            (
                "shop/tax.py",
                r#"{"de": 19, "fr": 20}"#,
                "{\n        'de': 19,  # Germany.\n        'fr': 20,\n    }",
                "reusable",
            ),
            ("shop/cart.py", "incl.", "with", "reusable"),
            ("shop/cart.py", "def label", "def other():\n    return 1\n\ndef label", "reusable"),
            ("shop/web.py", "request", "form", "reusable"),
            ("README.md", "", "Shop", "reusable"),
        ],
    );
}

#[test]
fn it_follows_dispatch_and_what_runs_unasked() {
    check(
        "
        //- pay.py
        FEE = 1
        class Method:
            def __init__(self): self.used = False
            def charge(self): return FEE
            def refund(self): return 2
        class Card(Method):
            def __eq__(self, other): return 3
        class Cash(Method):
            def charge(self): return 4
        def settle(method: Method): return method.charge()
        def test_card(): assert settle(Card())
        ",
        "test_card",
        &[
            ("pay.py", "FEE = 1", "FEE = 9", "stale pay.py::FEE"),
            ("pay.py", "False", "True", "stale pay.py::Method.__init__"),
            ("pay.py", "return 3", "return 9", "stale pay.py::Card.__eq__"),
            ("pay.py", "class Cash", "    def charge(self): return 0\nclass Cash", "stale pay.py::Card.charge"),
            ("pay.py", "return 2", "return 9", "reusable"),
            ("pay.py", "return 4", "return 9", "reusable"),
        ],
    );
    check(
        "
        //- Cargo.toml
        [package]
        name = 'pay'
        //- src/lib.rs
        trait Method { fn charge(&self) -> u8; }
        struct Card { fee: u8 }
        struct Cash;
        impl Method for Card { fn charge(&self) -> u8 { self.fee + 1 } }
        impl Method for Cash { fn charge(&self) -> u8 { 2 } }
        impl Drop for Card { fn drop(&mut self) { 3; } }
        fn settle(method: &dyn Method) -> u8 { method.charge() }
        #[test]
        fn card() { settle(&Card { fee: 0 }); }
        ",
        "src/lib.rs::card",
        &[
            ("src/lib.rs", "+ 1", "+ 9", "stale src/lib.rs::Card.charge"),
            ("src/lib.rs", "3;", "9;", "stale src/lib.rs::Card.drop"),
            ("src/lib.rs", "fee: u8", "fee: u16", "stale src/lib.rs::Card.fee"),
            ("src/lib.rs", "{ 2 }", "{ 9 }", "reusable"),
        ],
    );
}

#[test]
fn the_answer_says_what_is_not_covered() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter Task\nwork evidence W1 --text 'It works.'\nwork evidence W1 --command ruff --exit-code 0");
    team.edit("shop/cart.py", "100 +", "100.0 +");
    team.edit("shop/cart.py", "incl.", "with");
    team.check(
        "work evidence W1 --command 'python -c label' --exit-code 0 --covers label --digest sha256:0a",
        expect![[r#"
            $ work evidence W1 --command 'python -c label' --exit-code 0 --covers label --digest sha256:0a
            work W1 active, unverified: Task

            evidence:
            E3 reusable: `python -c label` exited with 0; covers shop/cart.py::label (ada/cli TIME)
            E2 unbound: `ruff` exited with 0 (ada/cli TIME)
            E1 inadmissible: It works. (ada/cli TIME)

            changed, and covered by no evidence:
            shop/cart.py:3 total

            tests that would cover it:
            tests/test_cart.py:3 test_total
            run: pytest tests/test_cart.py::test_total
        "#]],
    );
    assert_eq!(team.json("-C tests work status W1")["evidence"][0]["freshness"], "unknown");
}

#[test]
fn a_closed_audit_is_evidence_of_a_review() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter 'Review the rates'\naudit start rate\naudit record A1 rate --finding issue --impact local");
    team.check_refused(
        "work evidence W1 --audit A1",
        expect![[r#"
        $ work evidence W1 --audit A1
        error[EVIDENCE_STALE]: audit A1 is open
        next: finish it, or take it up anew: lodemap audit status A1
        exit 1
    "#]],
    );
    team.given("audit close A1\nwork evidence W1 --audit A1");
    team.check(
        "work done W1",
        expect![[r#"
        $ work done W1
        work W1 done_claimed, unverified: Review the rates

        evidence:
        E1 reusable: audit A1; covers shop/tax.py::rate (ada/cli TIME)

        next: lodemap work brief W1  # for another actor, who verifies it
    "#]],
    );
    team.edit("shop/tax.py", "19", "7");
    team.check_refused(
        "work evidence W1 --audit A1",
        expect![[r#"
        $ work evidence W1 --audit A1
        error[EVIDENCE_STALE]: audit A1 has findings that no longer hold here
        next: finish it, or take it up anew: lodemap audit status A1
        exit 1
    "#]],
    );
}

#[test]
fn a_junit_report_is_counted_however_it_is_saved() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter Task");
    let report = r#"<?xml version="1.0" encoding="utf-8"?>
        <testsuites><testsuite tests="99">
          <testcase classname="cart" name="adds"/>
          <testcase classname="cart" name="a &lt; b"><failure message="no"><![CDATA[<testcase/>]]></failure></testcase>
          <testsuite><testcase name="later"><skipped/></testcase></testsuite>
        </testsuite></testsuites>"#;
    let windows = format!("\u{feff}{}", report.replace('\n', "\r\n"));
    for bytes in [report.into(), windows.encode_utf16().flat_map(u16::to_le_bytes).collect(), windows.into_bytes()] {
        team.workspace.write("../report.xml", bytes);
        let evidence = &team.json("work evidence W1 --command test --exit-code 0 --junit ../report.xml --covers tests")
            ["evidence"][0];
        assert_eq!(evidence["junit"].to_string(), r#"{"failed":1,"failures":["cart.a < b"],"passed":1,"skipped":1}"#);
        assert_eq!(evidence["passed"], false);
    }
    for (name, text) in [
        ("cut", &report[..report.find("<testsuite>").unwrap()]),
        ("crossed", "<testsuite><a></testsuite>"),
        ("html", "<html/>"),
        ("log", "3 passed"),
    ] {
        team.workspace.write(name, text);
    }
    let lines = ["cut", "crossed", "html", "log", "missing"].map(|name| format!("work evidence W1 --junit {name}"));
    team.check_refused(
        &lines.join("\n"),
        expect![[r#"
        $ work evidence W1 --junit cut
        error[INVALID_JUNIT]: the JUnit report cannot be read: it is cut off
        next: give the XML file that the test runner wrote
        exit 1

        $ work evidence W1 --junit crossed
        error[INVALID_JUNIT]: the JUnit report cannot be read: ill-formed XML, at byte 14
        next: give the XML file that the test runner wrote
        exit 1

        $ work evidence W1 --junit html
        error[INVALID_JUNIT]: the JUnit report cannot be read: it does not start with `testsuites` or `testsuite`
        next: give the XML file that the test runner wrote
        exit 1

        $ work evidence W1 --junit log
        error[INVALID_JUNIT]: the JUnit report cannot be read: it has no `testsuite`
        next: give the XML file that the test runner wrote
        exit 1

        $ work evidence W1 --junit missing
        error[INVALID_JUNIT]: the JUnit report cannot be read: missing: No such file or directory (os error 2)
        next: give the XML file that the test runner wrote
        exit 1
    "#]],
    );
}
