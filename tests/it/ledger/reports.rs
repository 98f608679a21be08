//! A JUnit report covers only the tests that it lists as passed.

use expect_test::expect;

use super::Backend;
use super::team::Team;

const SUITE: &str = "
    //- shop.py
    def a(): return 1
    def b(): return 2
    //- tests/test_shop.py
    import shop
    def test_a():
        assert shop.a()
    def test_b():
        assert shop.b()
    //- tests/test_more.py
    def test_a(): pass
    class Base:
        def test_shared(self): pass
    class TestOne(Base):
        def test_own(self): pass
    class TestTwo:
        def test_own(self): pass
";
const TEST_A: &str = r#"<testcase classname="tests.test_shop" name="test_a"/>"#;

/// Records a report of these cases, and gives what the evidence covers.
fn covered(team: &Team, cases: &str, options: &str) -> String {
    team.workspace.write("report.xml", format!("<testsuite>{cases}</testsuite>"));
    let answer = team.json(&format!("work evidence W1 --junit report.xml {options}"));
    let covers = answer["evidence"][0]["covers"].as_array().unwrap_or_else(|| panic!("{answer}"));
    covers.iter().map(|id| id.as_str().unwrap()).collect::<Vec<_>>().join(", ")
}

/// Each row has a case's `classname` and `name`, and what it covers of the whole root.
#[track_caller]
fn check(fixture: &str, rows: &[[&str; 3]]) {
    let team = Team::new(Backend::Embedded, fixture);
    team.given("work enter Task");
    for [classname, name, expected] in rows {
        let case = format!(r#"<testcase classname="{classname}" name="{name}"/>"#);
        assert_eq!(covered(&team, &case, "--covers ."), *expected, "{case}");
    }
}

#[test]
fn a_report_of_one_test_verifies_no_other() {
    let team = Team::new(Backend::Embedded, SUITE);
    team.workspace.write("report.xml", format!("<testsuite>{TEST_A}</testsuite>"));
    team.given("work enter Task\nwork done W1");
    team.check(
        "work evidence W1 --junit report.xml --covers test_b
         --actor vera/cli --role verifier work verify W1 --result pass --observed Fine",
        expect![[r#"
            $ work evidence W1 --junit report.xml --covers test_b
            work W1 done_claimed, unverified: Task

            evidence:
            E1 unbound: 1 passed, 0 skipped, 0 failed (ada/cli TIME)

            gap: the report lists no passed test for 1 target, which it does not cover: tests/test_shop.py::test_b

            $ --actor vera/cli --role verifier work verify W1 --result pass --observed Fine
            error[EVIDENCE_REQUIRED]: no evidence that passed is reusable
            next: run a check and record it, or give the result `unverifiable`: lodemap work evidence W1 --command CMD --exit-code N --covers TARGET
            exit 1
        "#]],
    );
}

#[test]
fn wider_targets_are_cut_down_and_code_needs_a_test() {
    let team = Team::new(Backend::Embedded, SUITE);
    team.given("work enter Task");
    let test_b = |rest: &str| format!(r#"{TEST_A}<testcase classname="tests.test_shop" name="test_b"{rest}"#);
    for (cases, targets, expected) in [
        (test_b("/>"), "tests/test_shop.py", "tests/test_shop.py"),
        (test_b("/>"), "tests", "tests/test_shop.py"),
        (test_b("><skipped/></testcase>"), "tests", "tests/test_shop.py::test_a"),
        (test_b("><failure/></testcase>"), "tests", "tests/test_shop.py::test_a"),
        (test_b(r#" status="notrun"/>"#), "test_b", ""),
        (TEST_A.into(), "shop.py::a", "shop.py::a"),
        (TEST_A.into(), "shop.py::b", ""),
        (TEST_A.into(), "tests/test_shop.py::test_a shop.py::b", "tests/test_shop.py::test_a, shop.py::b"),
        (r#"<testcase name="from a suite elsewhere"/>"#.into(), "shop.py::b", "shop.py::b"),
    ] {
        assert_eq!(covered(&team, &cases, &format!("--covers {targets}")), expected, "{cases} for {targets}");
    }
}

#[test]
fn the_next_report_takes_the_place_of_one_whose_test_was_renamed() {
    let team = Team::new(Backend::Embedded, SUITE);
    team.given("work enter Task");
    covered(&team, TEST_A, "--covers tests");
    team.edit("tests/test_shop.py", "test_a", "test_c");
    covered(&team, &TEST_A.replace("test_a", "test_c"), "--covers tests");
    team.given("work done W1\n--actor vera/cli --role verifier work verify W1 --result pass --observed Fine");
}

#[test]
fn cases_are_read_as_each_runner_spells_them() {
    check(
        SUITE,
        &[
            ["tests.test_shop", "test_a[1-x/y]", "tests/test_shop.py::test_a"],
            ["tests.test_more", "test_a", "tests/test_more.py::test_a"],
            ["tests.test_more.TestTwo", "test_own", "tests/test_more.py::TestTwo.test_own"],
            ["tests.test_more.TestOne", "test_shared", "tests/test_more.py::Base.test_shared"],
            ["", "test_b", "tests/test_shop.py::test_b"],
            ["", "test_a", ""],
            ["tests.test_gone", "test_b", ""],
            ["tests.test_shop", "test_b_too", ""],
        ],
    );
    check(
        r#"
        //- Cargo.toml
        [package]
        name = "shop"
        //- src/lib.rs
        mod cart { #[test] fn adds() {} }
        mod tax { #[test] fn adds() {} }
        //- go.mod
        module example.com/shop
        //- top_test.go
        package shop
        func TestAdds(t *testing.T) {}
        func TestOther(t *testing.T) {}
        //- cart/cart_test.go
        package cart
        func TestAdds(t *testing.T) {}
        func TestOther(t *testing.T) {}
        //- src/test/java/shop/CartTest.java
        package shop;
        class CartTest { @Test void sums() {} @Test void other() {} }
        //- web/cart.test.ts
        describe("cart", () => {
          it("is empty", () => {});
          it.each([1])("holds %i items", () => {});
        });
        describe("box", () => { it("is empty", () => {}); });
        "#,
        &[
            ["shop", "tax::adds", "src/lib.rs::tax.adds"],
            ["shop", "cart::adds::case_1", "src/lib.rs::cart.adds"],
            ["example.com/shop", "TestAdds/zero", "top_test.go::TestAdds"],
            ["example.com/shop/cart", "TestAdds", "cart/cart_test.go::TestAdds"],
            ["shop.CartTest", "sums(int)[1]", "src/test/java/shop/CartTest.java::CartTest.sums"],
            ["shop.TaxTest", "sums()", ""],
            ["cart is empty", "cart is empty", "web/cart.test.ts::cart.is empty"],
            ["web/cart.test.ts", "box &gt; is empty", "web/cart.test.ts::box.is empty"],
            ["web/cart.test.ts", "cart &gt; holds 1 items", "web/cart.test.ts::cart.holds %i items"],
            ["web/other.test.ts", "box &gt; is empty", ""],
            ["bag is empty", "bag is empty", ""],
        ],
    );
}

#[test]
fn a_stranger_that_passed_does_not_stand_in_for_a_test_that_was_skipped() {
    let team = Team::new(Backend::Embedded, SUITE);
    team.given("work enter Task");
    let cases = r#"<testcase classname="tests.test_shop" name="test_b"><skipped/></testcase><testcase name="other"/>"#;
    assert_eq!(covered(&team, cases, "--covers shop.py::b"), "");
}
