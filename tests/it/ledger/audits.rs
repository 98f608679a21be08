//! Audits through the command line and MCP.

use std::collections::BTreeSet;
use std::thread;

use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::harness::Outcome;
use crate::peer::Peer;

on_both_stores!(an_audit_grows_where_it_finds_something, refusals_store_nothing, agents_never_share_an_item);

#[test]
fn an_empty_text_in_a_batch_is_no_text_and_a_refusal_names_its_item() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("audit start rate total");
    let record = |last_text: &str| {
        let item = |target, text| json!({"target": target, "finding": "no_issue", "impact": "none", "text": text});
        team.run(&format!("audit record A1 --close --batch '{}'", json!([item("rate", ""), item("total", last_text)])))
    };
    assert!(record(&"a ".repeat(9000)).starts_with("error[INPUT_TOO_LONG]: item 2 of the batch (total): "));
    assert!(record(" ").contains("2 inspected"));
}

fn an_audit_grows_where_it_finds_something(backend: Backend) {
    Team::new(backend, SHOP).check(
        "audit start rate --goal 'Can a rate be 0 by mistake?'
         audit next A1
         audit record A1 rate --finding issue --impact expand --text 'An unknown country gets 0.' --lease L1
         audit record A1 label --finding no-issue --impact none --lease L1
         audit close A1
         audit record A1 total --finding Assumption --impact LOCAL --text 'Trusts the rate.' --actor bob/agent
         audit close A1
         audit status",
        expect![[r#"
            $ audit start rate --goal 'Can a rate be 0 by mistake?'
            audit A1 open: Can a rate be 0 by mistake?
            general audit of shop/tax.py::rate; follows callers to depth 3, at most 200 objects; read-only
            0 inspected, 0 on the boundary, 1 on the frontier

            frontier:
            shop/tax.py:1 rate: depth 0, in scope

            next: lodemap audit next A1

            $ audit next A1
            audit A1 open: 0 inspected, 0 on the boundary, 1 on the frontier
            lease L1 until TIME

            shop/tax.py:1 rate: depth 0, in scope; expanding adds 2
            1 def rate(country):
            2     return {"de": 19, "fr": 20}.get(country, 0)

            next: lodemap audit record A1 shop/tax.py::rate --finding FINDING --impact IMPACT --lease L1  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope

            $ audit record A1 rate --finding issue --impact expand --text 'An unknown country gets 0.' --lease L1
            audit A1 open: 1 inspected, 0 on the boundary, 2 on the frontier (2 new)
            lease L1 until TIME

            shop/cart.py:3 total: depth 1, calls shop/tax.py::rate on line 4; expanding adds 2
            3 def total(prices, country):
            4     return sum(prices) * (100 + rate(country)) / 100

            shop/cart.py:6 label: depth 1, calls shop/tax.py::rate on line 7; expanding adds 0
            6 def label(country):
            7     return f"incl. {rate(country)}% tax"

            next: lodemap audit record A1 shop/cart.py::total --finding FINDING --impact IMPACT --lease L1

            $ audit record A1 label --finding no-issue --impact none --lease L1
            audit A1 open: 2 inspected, 0 on the boundary, 1 on the frontier
            lease L1 until TIME
            still yours: shop/cart.py:3 total

            next: lodemap audit record A1 shop/cart.py::total --finding FINDING --impact IMPACT --lease L1

            $ audit close A1
            error[FRONTIER_NOT_EMPTY]: the audit still has 1 on its frontier, first shop/cart.py::total
            next: go on, or give up: lodemap audit next A1 or lodemap audit abandon A1
            exit 1

            $ audit record A1 total --finding Assumption --impact LOCAL --text 'Trusts the rate.' --actor bob/agent
            audit A1 open: 3 inspected, 0 on the boundary, 0 on the frontier

            next: lodemap audit close A1

            $ audit close A1
            audit A1 fixpoint_reached: Can a rate be 0 by mistake?
            general audit of shop/tax.py::rate; follows callers to depth 3, at most 200 objects; read-only
            3 inspected, 0 on the boundary, 0 on the frontier; 3 of 3 findings hold here
            All that the findings led to was inspected. This says what was looked at, not that the code is correct.

            findings:
            shop/tax.py:1 rate: issue, expand: An unknown country gets 0. (ada/cli)
            shop/cart.py:3 total: assumption, local: Trusts the rate. (bob/agent)
            shop/cart.py:6 label: no_issue, none

            $ audit status
            audit: 0 open of 1
            A1 fixpoint_reached: Can a rate be 0 by mistake? (ada/cli TIME)
        "#]],
    );
}

fn refusals_store_nothing(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given(
        "audit start rate total
         audit record A1 rate --finding no_issue --impact none --idempotency-key once
         audit start label
         audit abandon A2 --reason 'Asked twice.'",
    );
    team.check_refused(
        r#"audit start
           audit start raet
           audit start rate --goal ' '
           audit next a-0
           audit next A2
           audit record A1 checkout --finding info --impact none
           audit record A1 rate --finding info --impact none
           audit record A1 total checkout --finding info --impact none
           audit record A1 --batch '{"target": "total", "finding": "fine", "impact": "none"}'
           audit record A1 total --finding info --impact none --idempotency-key once
           audit record A1 total --finding info --impact none --budget 20
           audit record A1 total --finding info --impact none --actor a/b/c
           LODEMAP_ROLE=boss audit next A1
           LODEMAP_WORKSPACE=another audit status A1"#,
        expect![[r#"
            $ audit start
            error[NOTHING_TO_AUDIT]: there is no uncommitted change to code
            next: name the symbols, files or folders to audit, or give a selector or a goal
            exit 1

            $ audit start raet
            error[UNKNOWN_TARGET]: nothing matches `raet`; the nearest are
              shop/tax.py::rate
            next: give one of these ids
            exit 1

            $ audit start rate --goal ' '
            error[INVALID_ARGUMENT]: the goal is empty
            next: give a goal
            exit 2

            $ audit next a-0
            error[UNKNOWN_AUDIT]: this workspace has no audit `a-0`
            next: list the audits: lodemap audit status
            exit 1

            $ audit next A2
            error[AUDIT_CLOSED]: the audit has ended as abandoned
            next: read it, or take it up anew: lodemap audit status A2 or lodemap audit start --from A2
            exit 1

            $ audit record A1 checkout --finding info --impact none
            error[NOT_ON_FRONTIER]: shop/web.py::checkout is not on the audit's frontier
            next: record an item of the frontier, which grows only where the impact is `expand`: lodemap audit next A1
            exit 1

            $ audit record A1 rate --finding info --impact none
            error[NOT_ON_FRONTIER]: shop/tax.py::rate is no longer on the audit's frontier: it has its finding
            next: record an item of the frontier, which grows only where the impact is `expand`: lodemap audit next A1
            exit 1

            $ audit record A1 total checkout --finding info --impact none
            error[NOT_ON_FRONTIER]: shop/web.py::checkout is not on the audit's frontier
            next: record an item of the frontier, which grows only where the impact is `expand`: lodemap audit next A1
            exit 1

            $ audit record A1 --batch '{"target": "total", "finding": "fine", "impact": "none"}'
            error[INVALID_ARGUMENT]: item 1 of the batch (total): `fine` is not one of no_issue, info, assumption, unknown, conflict, issue
            next: give objects such as {"target": "…", "finding": "no_issue", "impact": "none"}
            exit 2

            $ audit record A1 total --finding info --impact none --idempotency-key once
            error[IDEMPOTENCY_KEY_REUSED]: the idempotency key was used for another request, in entry 2
            next: give each request a key of its own
            exit 1

            $ audit record A1 total --finding info --impact none --budget 20
            error[BUDGET_TOO_SMALL]: the answer needs at least 115 bytes, and the budget is 20
            next: raise it: the same with --budget 115
            exit 1

            $ audit record A1 total --finding info --impact none --actor a/b/c
            error[INVALID_ARGUMENT]: `a/b/c` is no actor
            next: give NAME or OWNER/NAME
            exit 2

            $ LODEMAP_ROLE=boss audit next A1
            error[INVALID_ARGUMENT]: the role `boss` is not one of worker, verifier, person
            next: correct LODEMAP_ROLE
            exit 2

            $ LODEMAP_WORKSPACE=another audit status A1
            error[UNKNOWN_AUDIT]: this workspace has no audit `A1`
            next: list the audits: lodemap audit status
            exit 1
        "#]],
    );
}

fn agents_never_share_an_item(backend: Backend) {
    let functions: String = (0..12).map(|number| format!("def f{number}(): pass\n")).collect();
    let team = Team::new(backend, &format!("//- many.py\n{functions}"));
    team.given("audit start many.py");
    let commands: Vec<_> = (0..8).map(|_| team.command("audit next A1 --limit 2 --json")).collect();
    let answers: Vec<_> =
        commands.into_iter().map(|mut next| thread::spawn(move || Outcome::of(&mut next, ""))).collect();
    let mut items = Vec::new();
    for answer in answers {
        let answer: serde_json::Value = serde_json::from_str(&answer.join().unwrap().stdout).unwrap();
        items.extend(answer["frontier"].as_array().unwrap().iter().map(|item| item["id"].to_string()));
    }
    assert_eq!((items.len(), BTreeSet::from_iter(&items).len()), (12, 12));
}

#[test]
fn a_successor_takes_over_a_lease() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("audit start rate\naudit next A1");
    team.check(
        "audit next A1 --actor bob/agent
         audit status A1
         audit next A1 --actor bob/agent --lease L1",
        expect![[r#"
            $ audit next A1 --actor bob/agent
            audit A1 open: 0 inspected, 0 on the boundary, 1 on the frontier

            next: lodemap audit next A1  # later: others hold all that is left
            next: lodemap audit next A1 --lease L1  # takes over, if its holder is gone

            $ audit status A1
            audit A1 open
            general audit of shop/tax.py::rate; follows callers to depth 3, at most 200 objects; read-only
            0 inspected, 0 on the boundary, 1 on the frontier

            frontier:
            shop/tax.py:1 rate: depth 0, in scope [held by ada/cli until TIME, lease L1]

            next: lodemap audit next A1

            $ audit next A1 --actor bob/agent --lease L1
            audit A1 open: 0 inspected, 0 on the boundary, 1 on the frontier
            lease L1 until TIME

            shop/tax.py:1 rate: depth 0, in scope; expanding adds 2
            1 def rate(country):
            2     return {"de": 19, "fr": 20}.get(country, 0)

            next: lodemap audit record A1 shop/tax.py::rate --finding FINDING --impact IMPACT --lease L1  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope
        "#]],
    );
}

#[test]
fn what_record_hands_out_without_a_lease_stays_with_its_actor() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("audit start rate\naudit record A1 rate --finding issue --impact expand");
    let count = |line| team.json(line)["frontier"].as_array().unwrap().len();
    assert_eq!(["audit next A1 --actor bob", "audit next A1", "audit next A1"].map(count), [0, 2, 0]);
}

#[test]
fn a_retry_gets_the_first_answer() {
    let team = Team::new(Backend::Embedded, SHOP);
    for line in ["audit start rate", "audit next A1", "audit record A1 rate --finding issue --impact expand"] {
        let line = format!("{line} --idempotency-key '{line}'");
        assert_eq!(team.run(&line), team.run(&line));
    }
    assert_eq!(team.json("store verify")["entries"], 3);
}

#[test]
fn limits_and_unresolved_calls_are_the_boundary() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace
        .write("pay.py", "class Card:\n    def charge(self): pass\ndef settle(method):\n    method.charge()\n");
    team.given(
        r#"audit start rate Card.charge --depth 1 --max-objects 3
           audit record A1 --batch '[{"target": "rate", "finding": "issue", "impact": "expand"}, {"target": "total", "finding": "issue", "impact": "expand"}]'
           audit record A1 charge --finding info --impact outside_scope --text 'Cards expire.'"#,
    );
    team.check("audit close A1", expect![[r#"
        $ audit close A1
        audit A1 bounded_fixpoint
        general audit of shop/tax.py::rate, pay.py::Card.charge; follows callers to depth 1, at most 3 objects; read-only
        3 inspected, 4 on the boundary, 0 on the frontier; 3 of 3 findings hold here
        All but the boundary was inspected. This says what was looked at, not that the code is correct.

        findings:
        shop/tax.py:1 rate: issue, expand
        shop/cart.py:3 total: issue, expand
        pay.py:2 Card.charge: info, outside_scope: Cards expire. (ada/cli)

        boundary (not inspected):
        shop/web.py:3 checkout: depth; calls shop/cart.py::total
        tests/test_cart.py:3 test_total: depth; calls shop/cart.py::total
        shop/cart.py:6 label: max_objects; calls shop/tax.py::rate
        pay.py:3 settle: unresolved_call; may call pay.py::Card.charge
    "#]]);
}

#[test]
fn expansion_goes_through_overrides_and_possible_calls() {
    let team = Team::new(
        Backend::Embedded,
        "//- pay.py
class Method:
    def charge(self): pass
class Card(Method):
    def charge(self): log()
def log(): pass
def typed(method: Method): method.charge()
def untyped(method): method.charge()",
    );
    team.given(
        "audit start Card.charge --follow both
         audit record A1 charge --finding issue --impact expand
         audit start typed --follow callees
         audit record A2 typed --finding issue --impact expand",
    );
    team.check(
        "audit status A1\naudit status A2",
        expect![[r#"
            $ audit status A1
            audit A1 open
            general audit of pay.py::Card.charge; follows both to depth 3, at most 200 objects; read-only
            1 inspected, 0 on the boundary, 3 on the frontier; 1 of 1 findings hold here

            findings:
            pay.py:4 Card.charge: issue, expand

            frontier:
            pay.py:5 log: depth 1, called by pay.py::Card.charge [held by ada/cli until TIME]
            pay.py:6 typed: depth 1, may dispatch to pay.py::Card.charge [held by ada/cli until TIME]
            pay.py:7 untyped: depth 1, may call pay.py::Card.charge [held by ada/cli until TIME]

            next: lodemap audit next A1

            $ audit status A2
            audit A2 open
            general audit of pay.py::typed; follows callees to depth 3, at most 200 objects; read-only
            1 inspected, 0 on the boundary, 2 on the frontier; 1 of 1 findings hold here

            findings:
            pay.py:6 typed: issue, expand

            frontier:
            pay.py:2 Method.charge: depth 1, called by pay.py::typed [held by ada/cli until TIME]
            pay.py:4 Card.charge: depth 1, may be dispatched to by pay.py::typed [held by ada/cli until TIME]

            next: lodemap audit next A2
        "#]],
    );
}

#[test]
fn an_item_too_long_for_the_budget_is_shown_from_its_use() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.edit("shop/web.py", "    return total", &format!("{}    return total", "    request.check()\n".repeat(500)));
    team.given("audit start total");
    let answer = team.run("audit record A1 total --finding info --impact expand");
    assert!(answer.contains("\n504     return total("), "{answer}");
}

#[test]
fn the_kind_sets_what_comes_first() {
    let team = Team::new(
        Backend::Embedded,
        "//- app.py
def hub(): pass
def a(): hub()
def b(): hub()
def c(): hub()
def login(password): return password
def fetch(retry, timeout): raise OSError",
    );
    let first = |kind| team.json(&format!("audit start hub login fetch --kind {kind}"))["frontier"][0]["name"].clone();
    assert_eq!(["impact", "security", "incident"].map(first), ["hub", "login", "fetch"]);
}

#[test]
fn the_diff_is_the_scope_with_the_callers_that_it_may_break() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.edit("shop/tax.py", "rate(country)", "rate(country, year)");
    team.workspace.write(
        "shop/cart.py",
        "from shop.tax import rate\n\ndef label(country):\n    return f\"incl. {rate(country)}% tax\"\n",
    );
    team.check(
        "audit start",
        expect![[r#"
        $ audit start
        audit A1 open
        general audit of the uncommitted diff; follows callers to depth 3, at most 200 objects; read-only
        0 inspected, 0 on the boundary, 4 on the frontier

        frontier:
        shop/tax.py:1 rate: depth 0, in the diff (signature)
        shop/cart.py:3 label: depth 1, calls the changed signature of shop/tax.py::rate
        shop/web.py:3 checkout: depth 1, still uses the removed shop/cart.py::total
        tests/test_cart.py:3 test_total: depth 1, still uses the removed shop/cart.py::total

        next: lodemap audit next A1
    "#]],
    );
}

#[test]
fn a_java_call_that_no_longer_fits_is_on_the_frontier() {
    let team = Team::new(
        Backend::Embedded,
        "//- Tax.java
class Tax {
    int rate(String country) { return 19; }
    int rate() { return 0; }
    int total() { return rate(\"de\"); }
    int free() { return rate(); }
}",
    );
    team.edit("Tax.java", "String country", "String country, int year");
    let frontier = team.json("audit start")["frontier"].take();
    let ids: BTreeSet<_> = frontier.as_array().unwrap().iter().map(|item| item["id"].as_str().unwrap()).collect();
    assert_eq!(ids, ["Tax.java::Tax.rate@(String,int)", "Tax.java::Tax.total"].into());
}

#[test]
fn edits_outside_the_repair_are_reported() {
    for team in [Team::new(Backend::Embedded, SHOP), Team::without_git(Backend::Embedded, SHOP)] {
        team.edit("shop/cart.py", "incl.", "with");
        team.given("audit start rate --repair rate\naudit start rate");
        team.edit("shop/tax.py", "19", "7");
        team.edit("shop/cart.py", "100 +", "100.0 +");
        team.edit("shop/web.py", "def checkout", "# Only a comment.\ndef checkout");
        team.given("audit record A1 rate --finding issue --impact local\naudit close A1");
        let strayed = |line| {
            team.json(line)["edits_outside_repair"]
                .as_array()
                .unwrap()
                .iter()
                .map(|it| it["id"].clone())
                .collect::<Vec<_>>()
        };
        assert_eq!(strayed("audit status A1"), ["shop/cart.py::total"]);
        assert_eq!(strayed("audit status A2"), ["shop/cart.py::total", "shop/tax.py::rate"]);
    }
}

#[test]
fn a_call_by_a_name_in_a_string_is_on_the_boundary() {
    let fixture = r#"
        //- walk.py
        class Walker:
            def walk(self, kind): return getattr(self, f"visit_{kind}")()
        def finish(walker): return getattr(walker, "flush")()
        def describe(): return "flush"
        //- leaves.py
        from walk import Walker
        class Leaves(Walker):
            def visit_leaf(self): pass
            def flush(self): pass
    "#;
    let team = Team::new(Backend::Embedded, fixture);
    for (target, looker) in [("visit_leaf", "walk.py::Walker.walk"), ("flush", "walk.py::finish")] {
        let started = team.json(&format!("audit start {target}"));
        let boundary: Vec<_> = started["boundary"].as_array().unwrap().iter().map(|item| &item["id"]).collect();
        assert_eq!(boundary, [looker]);
    }
}

#[test]
fn an_edit_brings_a_finding_back() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("audit start rate total\naudit record A1 rate total --finding issue --impact local --text Wrong.");
    team.edit("shop/tax.py", "19", "7");
    team.check("audit status A1\naudit close A1\naudit next A1", expect![[r#"
        $ audit status A1
        audit A1 open
        general audit of shop/tax.py::rate, shop/cart.py::total; follows callers to depth 3, at most 200 objects; read-only
        2 inspected, 0 on the boundary, 0 on the frontier; 0 of 2 findings hold here

        edited outside what may be repaired:
        shop/tax.py:1 rate

        findings:
        shop/cart.py:3 total: issue, local [recheck: shop/tax.py::rate changed]: Wrong. (ada/cli)
        shop/tax.py:1 rate: issue, local [recheck: changed]: Wrong. (ada/cli)

        next: lodemap audit next A1

        $ audit close A1
        error[FRONTIER_NOT_EMPTY]: the audit still has 2 on its frontier, first shop/cart.py::total (2 findings to recheck after an edit)
        next: go on, or give up: lodemap audit next A1 or lodemap audit abandon A1
        exit 1

        $ audit next A1
        audit A1 open: 2 inspected, 0 on the boundary, 2 on the frontier
        lease L1 until TIME

        shop/cart.py:3 total: depth 0, recheck: shop/tax.py::rate changed since `issue` (Wrong.); expanding adds 2
        3 def total(prices, country):
        4     return sum(prices) * (100 + rate(country)) / 100

        shop/tax.py:1 rate: depth 0, recheck: edited since `issue` (Wrong.); expanding adds 1
        1 def rate(country):
        2     return {"de": 7, "fr": 20}.get(country, 0)

        next: lodemap audit record A1 shop/cart.py::total --finding FINDING --impact IMPACT --lease L1  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope
    "#]]);
    team.given("audit record A1 rate --finding no_issue --impact none");
    team.given("audit record A1 total --finding issue --impact local --text Wrong.\naudit close A1");
    team.check_refused(
        "audit start --from A1",
        expect![[r#"
            $ audit start --from A1
            error[NOTHING_TO_AUDIT]: all of that audit still holds
            next: name the symbols, files or folders to audit, or give a selector or a goal
            exit 1
        "#]],
    );
    team.edit("shop/cart.py", "100 +", "100.0 +");
    team.check("audit status A1\nexplore total --view source\naudit start --from A1", expect![[r#"
        $ audit status A1
        audit A1 fixpoint_reached
        general audit of shop/tax.py::rate, shop/cart.py::total; follows callers to depth 3, at most 200 objects; read-only
        2 inspected, 0 on the boundary, 0 on the frontier; 1 of 2 findings hold here
        All that the findings led to was inspected. This says what was looked at, not that the code is correct.

        edited outside what may be repaired:
        shop/tax.py:1 rate

        findings:
        shop/cart.py:3 total: issue, local [recheck: changed]: Wrong. (ada/cli)
        shop/tax.py:1 rate: no_issue, none

        next: lodemap audit start --from A1  # audits just what does not hold

        $ explore total --view source
        shop/cart.py:3 total
        3 def total(prices, country):
        4     return sum(prices) * (100.0 + rate(country)) / 100

        findings:
        A1 recheck: issue in shop/cart.py::total: Wrong. (ada/cli TIME)

        $ audit start --from A1
        audit A2 open
        general audit of what does not hold of A1; follows callers to depth 3, at most 200 objects; read-only
        0 inspected, 0 on the boundary, 1 on the frontier

        frontier:
        shop/cart.py:3 total: depth 0, edited since `issue` in A1

        next: lodemap audit next A2
    "#]]);
    team.given("audit record A2 total --finding no_issue --impact none");
    assert_eq!(team.json("explore total")["findings"], json!([]));
}

#[test]
fn north_and_explore_show_open_findings() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given(
        "audit start rate total label --goal 'Check the tax.'
         audit record A1 rate --finding issue --impact local --text 'An unknown country gets 0.'
         audit record A1 total --finding info --impact local --text 'Rounds late.'",
    );
    let records = |line| {
        let answer = team.json(line);
        team.stable(
            &json!(
                [&answer["work"], &answer["memory"]].map(|shelf| shelf
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|it| it["summary"].clone())
                    .collect::<Vec<_>>())
            )
            .to_string(),
        )
    };
    expect![[r#"[[],["issue in shop/tax.py::rate: An unknown country gets 0. (ada/cli TIME)"]]"#]]
        .assert_eq(&records("north 'the tax rate of a country'"));
    let focus = team.json("north --audit A1")["focus"].take();
    let head = focus.as_array().unwrap().iter().find(|it| it["name"] == "label").unwrap();
    assert!(head["pinned"] == true && head["source"].is_string(), "{head}");
    team.check(
        "explore shop/tax.py\nexplore shop/cart.py",
        expect![[r#"
        $ explore shop/tax.py
        shop/tax.py: 2 lines, 1 definition
        1-2 def rate(country)

        findings:
        A1 open: issue in shop/tax.py::rate: An unknown country gets 0. (ada/cli TIME)

        $ explore shop/cart.py
        shop/cart.py: 7 lines, 2 definitions
        3-4 def total(prices, country)
        6-7 def label(country)
    "#]],
    );
    team.given("audit abandon A1");
    assert_eq!(records("north 'the tax rate of a country'"), "[[],[]]");
}

fn reported() -> Team {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.write("my shop/größe.py", "from shop.tax import rate\ndef size(): rate('de')\n");
    team.given(
        "audit start rate size --depth 0 --goal '# Is <b>it</b> safe?'
         audit record A1 rate --finding issue --impact expand --text 'a | b [link](x) {0} *bold* _c_'
         audit record A1 size --finding info --impact none
         audit close A1",
    );
    team
}

#[test]
fn markdown_keeps_text_as_text() {
    reported().check("audit status A1 --format markdown", expect![[r#"
        $ audit status A1 --format markdown
        # Audit A1: bounded_fixpoint

        \# Is \<b\>it\</b\> safe?

        general audit of shop/tax.py::rate, my shop/größe.py::size; follows callers to depth 0, at most 200 objects; read-only

        2 inspected, 2 on the boundary, 0 on the frontier; 2 of 2 findings hold here

        All but the boundary was inspected. This says what was looked at, not that the code is correct.

        ## Findings

        | symbol | finding | impact | state | by | text |
        |---|---|---|---|---|---|
        | shop/tax.py:1 rate | issue | expand | current | ada/cli | a \| b \[link\](x) {0} \*bold\* \_c\_ |
        | my shop/größe.py:2 size | info | none | current | ada/cli |  |

        ## Boundary (not inspected)

        | symbol | kept out by | why |
        |---|---|---|
        | shop/cart.py:3 total | depth | calls shop/tax.py::rate |
        | shop/cart.py:6 label | depth | calls shop/tax.py::rate |
    "#]]);
}

#[test]
fn sarif_meets_the_official_schema() {
    let team = reported();
    let sarif = team.run_raw("audit status A1 --format sarif");
    team.workspace.validate_sarif(&sarif);
    let results = &serde_json::from_str::<serde_json::Value>(&sarif).unwrap()["runs"][0]["results"];
    let lines = results.as_array().unwrap().iter().map(|result| format!("{result}\n"));
    expect![[r#"
        {"level":"error","locations":[{"logicalLocations":[{"fullyQualifiedName":"shop/tax.py::rate"}],"physicalLocation":{"artifactLocation":{"uri":"shop/tax.py","uriBaseId":"%SRCROOT%"},"region":{"endColumn":48,"endLine":2,"startColumn":1,"startLine":1}}}],"message":{"text":"a | b \\[link\\](x) {{0}} *bold* _c_"},"partialFingerprints":{"primaryLocationLineHash":"1e617f578e381f21:1","symbol/v1":"shop/tax.py::rate"},"properties":{"actor":"ada/cli","freshness":"fresh","impact":"expand","state":"current"},"ruleId":"issue"}
        {"level":"note","locations":[{"logicalLocations":[{"fullyQualifiedName":"my shop/größe.py::size"}],"physicalLocation":{"artifactLocation":{"uri":"my%20shop/gr%C3%B6%C3%9Fe.py","uriBaseId":"%SRCROOT%"},"region":{"endColumn":23,"endLine":2,"startColumn":1,"startLine":2}}}],"message":{"text":"info"},"partialFingerprints":{"primaryLocationLineHash":"62164d325c2833e2:1","symbol/v1":"my shop/größe.py::size"},"properties":{"actor":"ada/cli","freshness":"fresh","impact":"none","state":"current"},"ruleId":"info"}
    "#]].assert_eq(&lines.collect::<String>());
}

#[test]
fn over_mcp_the_actor_is_the_servers() {
    let team = Team::new(Backend::Embedded, SHOP);
    let mut server = Peer::server(&mut team.command("mcp --actor bob/bot"));
    let start =
        json!({"op": "start", "target": "rate", "format": "json", "args": {"depth": 1, "idempotency_key": "k"}});
    let started = server.call("audit", start.clone());
    assert_eq!(server.call("audit", start), started);
    let id = &serde_json::from_str::<serde_json::Value>(&started).unwrap()["id"];
    let batch = json!([{"target": "rate", "finding": "issue", "impact": "local", "text": "Wrong."}]);
    let calls = [
        json!({"op": "next", "id": id, "actor": "eve"}),
        json!({"op": "next", "id": id}),
        json!({"op": "record", "id": id, "args": {"batch": batch}}),
        json!({"op": "close", "id": id}),
    ];
    let answers = calls.map(|call| server.call("audit", call)).join("\n");
    let answers: Vec<_> = answers.lines().filter(|line| !line.starts_with("root ")).collect();
    expect![[r#"
        error[INVALID_ARGUMENT]: there is no key `actor`
        next: the keys are id, lease, with budget, limit, offset, format and root

        audit A1 open: 0 inspected, 0 on the boundary, 1 on the frontier
        lease L1 until TIME

        shop/tax.py:1 rate: depth 0, in scope; expanding adds 2
        1 def rate(country):
        2     return {"de": 19, "fr": 20}.get(country, 0)

        next: audit op=record id=A1 target=shop/tax.py::rate finding=FINDING impact=IMPACT lease=L1  # FINDING: no_issue info assumption unknown conflict issue; IMPACT: none local expand outside_scope

        audit A1 open: 1 inspected, 0 on the boundary, 0 on the frontier

        next: audit op=close id=A1

        audit A1 fixpoint_reached
        general audit of shop/tax.py::rate; follows callers to depth 1, at most 200 objects; read-only
        1 inspected, 0 on the boundary, 0 on the frontier; 1 of 1 findings hold here
        All that the findings led to was inspected. This says what was looked at, not that the code is correct.

        findings:
        shop/tax.py:1 rate: issue, local: Wrong. (bob/bot)"#]].assert_eq(&team.stable(&answers.join("\n")));
}
