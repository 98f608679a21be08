//! What the default text of `impact` lists, and what it only counts.

use expect_test::expect;

use super::{SHOP, committed, replace};
use crate::harness::Workspace;

#[test]
fn a_limit_lists_what_the_digest_counts_and_json_keeps_every_gap_and_step() {
    let workspace = committed(SHOP);
    replace(&workspace, "shop/tax.py", "def rate", "def vat");
    workspace.check_each(
        "impact \n impact --limit 0",
        expect![[r#"
        $ impact
        risk high: 3 dangling references; 1 change to the public API; 3 dependents, 1 direct; reaches 1 entry point

        dangling (3)
        shop/cart.py:1 needs rate: from .tax import rate
        shop/cart.py:5 Cart.total needs rate: return net * (1 + rate('uk'))
        tests/test_tax.py:4 test_rate needs rate: assert tax.rate('uk') == 0.2

        run (3 of 3 tests)
        pytest tests/test_tax.py::test_rate tests/test_cart.py::test_checkout tests/test_cart.py::test_empty

        changed (1)
        shop/tax.py:1 vat: renamed from rate [public]

        more dependents (3), remote dependents (1): the same with --limit 0

        $ impact --limit 0
        risk high: 3 dangling references; 1 change to the public API; 3 dependents, 1 direct; reaches 1 entry point

        dangling (3)
        shop/cart.py:1 needs rate: from .tax import rate
        shop/cart.py:5 Cart.total needs rate: return net * (1 + rate('uk'))
        tests/test_tax.py:4 test_rate needs rate: assert tax.rate('uk') == 0.2

        changed (1)
        shop/tax.py:1 vat: renamed from rate [public]

        affected (3, and 1 remote: far, or behind a hub or a guess)
        depth 1
          shop/cart.py:4 Cart.total uses what changed [public]
        depth 2
          shop/cart.py:8 checkout calls Cart.total [public]
        depth 3
          shop/cli.py:4 main calls checkout [entry point, public]
        depth 2, remote
          shop/cart.py:3 Cart loads with shop/cart.py [possible, public]

        tests, likeliest first (3 of 3)
        tests/test_tax.py:3 test_rate: uses what changed
        tests/test_cart.py:3 test_checkout → checkout → Cart.total
        tests/test_cart.py:6 test_empty → Cart → shop/cart.py [possible]

        run these first
        pytest tests/test_tax.py::test_rate tests/test_cart.py::test_checkout tests/test_cart.py::test_empty
    "#]],
    );

    let answer = workspace.json("impact");
    expect![[r#"
        ["too little history to say what changes together: 0 commits, of 20 needed"]
        ["lodemap explore shop/cart.py:1  # the first use to mend"]
    "#]]
    .assert_eq(&format!("{}\n{}\n", answer["gaps"], answer["next"]));
    assert_eq!(answer["tests"].as_array().unwrap().len(), 3);
}

#[test]
fn a_long_command_names_files_in_place_of_tests() {
    let workspace = Workspace::new("//- tax.py\ndef rate(): ...");
    let test = |number| format!("def test_the_rate_of_a_country_with_a_long_name_{number}(): rate()\n");
    workspace.write("test_tax.py", format!("from tax import rate\n{}", (0..8).map(test).collect::<String>()));
    workspace.write("test_other.py", (0..30).map(|number| format!("def test_{number}(): ...\n")).collect::<String>());
    workspace.check(
        "impact rate",
        expect![[r#"
        risk low: 1 target in the public API; nothing here depends on it outside the tests
        of tax.py::rate

        run (8 of 38 tests)
        pytest test_tax.py
    "#]],
    );
    let command = &workspace.json("impact rate")["commands"]["first"][0];
    assert_eq!(command.as_str().unwrap().matches("test_tax.py::").count(), 8);
}

#[test]
fn tests_are_listed_where_no_command_runs_them() {
    let workspace = Workspace::new(
        "
        //- lib/tax.rb
        class Tax; def self.rate = 1; end
        //- test/tax_test.rb
        class TaxTest; def test_rate = Tax.rate(); end
    ",
    );
    workspace.check("impact Tax.rate", expect![[r#"
        risk unknown: Tax.rate may have other users: ruby is read in outline, so most uses are matched by name; 1 target in the public API
        of lib/tax.rb::Tax.rate

        no command is known for these (1 of 1 test)
        test/tax_test.rb:1 TaxTest.test_rate → Tax.rate [possible]

        gap: tests in ruby are known by their names alone, and get no command
    "#]]);
}

#[test]
fn a_file_that_is_gone_and_still_named_is_never_counted_away() {
    let pages = ["a", "b", "c", "d", "z"];
    let workspace = Workspace::new("");
    workspace.write("views.py", pages.map(|page| format!("def {page}(): open('pages/{page}.html')\n")).concat());
    pages.iter().for_each(|page| workspace.write(&format!("pages/{page}.html"), format!("<p>{page}</p>\n")));
    let workspace = workspace.committed();
    pages.iter().for_each(|page| workspace.write(&format!("pages/{page}.html"), "<p>new</p>\n"));
    workspace.git("rm -qf pages/z.html");
    workspace.check(
        "impact",
        expect![[r#"
        risk unknown: the map cannot follow the changes to pages/a.html and 4 more files; 5 dependents, 5 direct

        beyond the graph (5)
        pages/z.html: removed; named in 1 place
          views.py:5 z: def z(): open('pages/z.html')
        pages/a.html: named at views.py:1
        pages/b.html: named at views.py:2

        more other files (2), dependents (5): the same with --limit 0
    "#]],
    );
}

#[test]
fn what_the_map_lacks_is_said_beside_an_all_clear() {
    let workspace = Workspace::new(SHOP);
    workspace.write("draft.py", "def draft(:\n");
    let gaps = |command| workspace.succeed(command).matches("gap: draft.py").count();
    assert_eq!(["impact _unused", "impact rate"].map(gaps), [1, 0]);
}

#[test]
fn one_change_hides_nothing_of_another() {
    let workspace = committed(
        r#"
        //- tax.py
        def rate(): return 1
        def total(): return rate()
        def badge_text(): return "old"
        //- page.html
        <b>{{ badge_text() }}</b>
        //- test_tax.py
        from tax import rate
        def test_rate(): rate()
        //- src/Fee.java
        class Fee { static int of() { return 1; } }
        //- src/FeeTest.java
        import org.junit.Test;
        public class FeeTest { @Test public void flat() { Fee.of(); } }
        //- Dockerfile
        FROM python
        "#,
    );
    replace(&workspace, "tax.py", "return 1", "return 2");
    replace(&workspace, "tax.py", "old", "new");
    replace(&workspace, "src/Fee.java", "return 1", "return 2");
    replace(&workspace, "Dockerfile", "python", "python:3");
    workspace.check(
        "impact",
        expect![[r#"
            risk medium: 1 function that no test reaches; 1 build file, which can affect every test; 1 dependent, 1 direct

            mentions that the map does not resolve (1)
            page.html:1: <b>{{ badge_text() }}</b>

            no command is known for these (1 of 2 tests)
            src/FeeTest.java:2 FeeTest.flat → Fee.of

            run (1 of 2 tests)
            pytest test_tax.py::test_rate

            no test reaches (1)
            tax.py:3 badge_text

            nearest dependents
            tax.py:2 total calls rate

            changed (3)
            src/Fee.java:1 Fee.of: body changed
            tax.py:1 rate: body changed
              3 badge_text: body changed

            beyond the graph (1)
            Dockerfile: a build file
        "#]],
    );
}
