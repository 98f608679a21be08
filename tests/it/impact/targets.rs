//! `impact TARGET…`: the forms of the answer.

use expect_test::expect;

use super::SHOP;
use crate::harness::{Workspace, check};

#[test]
fn dependents_come_by_distance_with_their_tests() {
    check(
        SHOP,
        "impact rate",
        expect![[r#"
            risk low: 1 target in the public API; 3 dependents, 1 direct; reaches 1 entry point
            of shop/tax.py::rate

            nearest dependents
            shop/cart.py:5 Cart.total calls rate
              8 checkout calls Cart.total
            shop/cli.py:4 main calls checkout [entry point]

            run (2 of 3 tests)
            pytest tests/test_tax.py::test_rate tests/test_cart.py::test_checkout
        "#]],
    );
}

#[test]
fn a_file_and_several_targets() {
    check(
        SHOP,
        "impact shop/tax.py Cart --limit 2",
        expect![[r#"
            risk medium: 1 function that no test reaches; 1 target in the public API; 2 dependents, 1 direct; reaches 1 entry point

            targets (2)
            shop/tax.py
            shop/cart.py::Cart

            affected (2)
            depth 1
              shop/cart.py:8 checkout calls Cart [public]
            depth 2
              shop/cli.py:4 main calls checkout [entry point, public]

            tests, likeliest first (3 of 3)
            tests/test_tax.py:3 test_rate → rate
            tests/test_cart.py:6 test_empty → Cart

            run these first
            pytest tests/test_tax.py::test_rate tests/test_cart.py::test_empty tests/test_cart.py::test_checkout

            no test reaches (1)
            shop/tax.py:4 _unused

            more tests (1): the same with --offset 2
        "#]],
    );
}

#[test]
fn json() {
    let mut answer = Workspace::new(SHOP).json("impact checkout");
    answer.as_object_mut().unwrap().retain(|key, _| key != "root" && key != "revision");
    let lines = answer.as_object().unwrap().iter().map(|(key, value)| format!("{key}: {value}\n"));
    expect![[r#"
        affected: [{"confidence":"exact","dependents":0,"depth":1,"edge":{"confidence":"exact","kind":"calls","line":4,"path":"shop/cli.py","to":"shop/cart.py::checkout","via":"direct"},"end_line":4,"entry_point":true,"id":"shop/cli.py::main","kind":"function","line":3,"name":"main","path":"shop/cli.py","public":true,"remote":false,"start_line":3,"test_code":false},{"confidence":"exact","dependents":0,"depth":1,"edge":{"confidence":"exact","kind":"calls","line":4,"path":"tests/test_cart.py","to":"shop/cart.py::checkout","via":"direct"},"end_line":4,"entry_point":false,"id":"tests/test_cart.py::test_checkout","kind":"function","line":3,"name":"test_checkout","path":"tests/test_cart.py","public":false,"remote":false,"start_line":3,"test_code":true}]
        beyond_graph: []
        broken: []
        changed: []
        changed_together: []
        clauses: []
        commands: {"first":["pytest tests/test_cart.py::test_checkout"],"safe":[]}
        counterparts: []
        coverage: null
        dangling: []
        docs: []
        findings: []
        gaps: []
        mentions: []
        modules: [{"affected":1,"path":"shop/cli.py"}]
        next: ["lodemap explore shop/cli.py::main  # the nearest dependent"]
        notes: []
        omitted: []
        risk: {"level":"low","reasons":["1 target in the public API","1 dependent, 1 direct","reaches 1 entry point"]}
        routes: []
        run_all: null
        targets: ["shop/cart.py::checkout"]
        tests: [{"chain":["shop/cart.py::checkout"],"confidence":"exact","end_line":4,"id":"tests/test_cart.py::test_checkout","kind":"function","launches":false,"line":3,"name":"test_checkout","path":"tests/test_cart.py","recorded":false,"start_line":3,"tier":"first"}]
        totals: {"near":1,"remote":0,"suite":3,"tests":1}
        unchanged_calls: []
        untested: []
        work: []
    "#]].assert_eq(&lines.collect::<String>());
}

#[test]
fn only_the_tests() {
    check(
        SHOP,
        "impact rate --format tests",
        expect![[r#"
        tests/test_tax.py::test_rate
        tests/test_cart.py::test_checkout
    "#]],
    );
}

#[test]
fn no_dependents_is_claimed_only_when_nothing_could_be_one() {
    let fixture = "
        //- app.py
        import web
        def _alone(): ...
        @web.route('/')
        def _page(): ...
        class _Job:
            def launch(self): ...
        def start(job):
            job.launch()
    ";
    check(
        fixture,
        "impact _alone",
        expect![[r#"
            risk medium: 1 function that no test reaches; nothing here depends on it outside the tests
            of app.py::_alone

            no test reaches (1)
            app.py:2 _alone
        "#]],
    );
    check(
        fixture,
        "impact _page",
        expect![[r#"
            risk unknown: _page may have other users: its decorator or attribute may register it; 1 function that no test reaches
            of app.py::_page

            no test reaches (1)
            app.py:4 _page
        "#]],
    );
    check(
        fixture,
        "impact launch",
        expect![[r#"
            risk medium: 1 function that no test reaches; 1 dependent, 1 direct
            of app.py::_Job.launch

            nearest dependents
            app.py:8 start calls something named like _Job.launch [possible]

            no test reaches (1)
            app.py:6 _Job.launch
        "#]],
    );
}

#[test]
fn a_hub_is_summarised() {
    let workspace =
        Workspace::new("//- core.py\ndef leaf(): ...\ndef hub(): leaf()\ndef side(): leaf()\ndef far(): side()");
    (0..30).for_each(|n| workspace.write(&format!("apps/a{n:02}.py"), "from core import hub\ndef use(): hub()\n"));
    workspace.check(
        "impact leaf --limit 4",
        expect![[r#"
            risk medium: 1 function that no test reaches; 1 target in the public API; 3 dependents, 2 direct

            targets (1)
            core.py::leaf

            affected (3, and 30 remote: far, or behind a hub or a guess)
            depth 1
              core.py:2 hub calls leaf [public, hub of 30]
              core.py:3 side calls leaf [public]
            depth 2
              core.py:4 far calls side [public]
            depth 2, remote
              apps/a00.py:2 use calls hub [public]

            no test reaches (1)
            core.py:1 leaf

            more affected (29): the same with --offset 4
        "#]],
    );
    workspace.check("impact hub --limit 2", expect![[r#"
        risk medium: 1 function that no test reaches; 30 dependents, 30 direct; 1 target in the public API

        targets (1)
        core.py::hub

        affected (30)
        most in: apps/a00.py 1, apps/a01.py 1, apps/a02.py 1, apps/a03.py 1, apps/a04.py 1, apps/a05.py 1, apps/a06.py 1, apps/a07.py 1
        depth 1
          apps/a00.py:2 use calls hub [public]
          apps/a01.py:2 use calls hub [public]

        no test reaches (1)
        core.py:2 hub

        more affected (28): the same with --offset 2
    "#]]);
    for budget in [700, 1000, 2000] {
        let outcome = workspace.run(&format!("impact hub --limit 0 --budget {budget}"));
        assert!(outcome.status == Some(0) && outcome.stdout.len() <= budget, "{}", workspace.transcript(&outcome));
    }
}

#[test]
fn a_target_and_a_diff_exclude_each_other() {
    let workspace = Workspace::new(SHOP);
    for arguments in ["rate --staged", "rate --check", "--staged --since main"] {
        let refusal = workspace.run(&format!("impact {arguments}"));
        assert!(refusal.status == Some(2) && refusal.stderr.contains("cannot be used with"), "{}", refusal.stderr);
    }
}
