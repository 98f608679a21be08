//! Work from its request to its acceptance.

use std::collections::BTreeSet;
use std::thread;

use expect_test::expect;
use serde_json::{Value, json};

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::harness::Outcome;
use crate::peer::Peer;

on_both_stores!(
    a_worker_claims_and_another_verifies,
    a_successor_finds_all_that_it_needs,
    the_same_request_is_one_work,
    refusals_store_nothing,
    a_person_accepts_or_rejects,
);

const ENTER: &str = "work enter 'Add the Dutch tax rate' --criterion 'nl is 21' --criterion 'de stays 19'";
const EVIDENCE: &str = "work evidence W1 --command pytest --exit-code 0 --covers tests";
const VERIFY: &str = "work verify W1 --actor vera/cli --role verifier --observed 'Ran it.'";

fn claimed(backend: Backend) -> Team {
    let team = Team::new(backend, SHOP);
    team.given(ENTER);
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.given(&format!("{EVIDENCE}\nwork done W1"));
    team
}

fn standing(team: &Team, line: &str) -> String {
    let answer = team.json(line);
    let word = |value: &Value| value.as_str().unwrap_or_else(|| panic!("{answer}")).to_owned();
    let criteria = answer["criteria"].as_array().into_iter().flatten().map(|criterion| word(&criterion["state"]));
    [word(&answer["state"]), word(&answer["assurance"])].into_iter().chain(criteria).collect::<Vec<_>>().join(" ")
}

fn a_worker_claims_and_another_verifies(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.check(
        ENTER,
        expect![[r#"
            $ work enter 'Add the Dutch tax rate' --criterion 'nl is 21' --criterion 'de stays 19'
            work W1 planned, unverified: Add the Dutch tax rate
            baseline: commit HASH

            next: lodemap work done W1 --command CMD --exit-code N --covers TARGET
        "#]],
    );
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.check(
        &format!("{EVIDENCE}\nwork done W1\n{VERIFY} --result pass"),
        expect![[r#"
        $ work evidence W1 --command pytest --exit-code 0 --covers tests
        work W1 active, unverified: Add the Dutch tax rate

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        $ work done W1
        work W1 done_claimed, unverified: Add the Dutch tax rate

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        next: lodemap work brief W1  # for another actor, who verifies it

        $ work verify W1 --actor vera/cli --role verifier --observed 'Ran it.' --result pass
        work W1 closed, verified: Add the Dutch tax rate

        criteria:
        1. [passed] nl is 21
        2. [passed] de stays 19
    "#]],
    );
    team.edit("shop/tax.py", "21", "12");
    team.check(
        "work status W1",
        expect![[r#"
            $ work status W1
            work W1 closed, verified: Add the Dutch tax rate
            kind: change; entered by ada/cli TIME; baseline: commit HASH
            claimed by ada/cli [standing: 1 verified]

            changed since it was verified:
            shop/tax.py::rate

            criteria:
            1. [passed] nl is 21
            2. [passed] de stays 19

            journal, from the latest:
            vera/cli TIME verify: pass: Ran it.
            ada/cli TIME done

            evidence:
            E1 stale: `pytest` exited with 0; covers tests/; edited since: shop/tax.py::rate (ada/cli TIME)

            allowed: accept, accept --reject
        "#]],
    );
}

fn a_successor_finds_all_that_it_needs(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.workspace.write("notes.txt", "mine");
    team.given(&format!("{ENTER}\nwork enter 'Round totals'\nwork plan W2 --scope shop --actor bob/cli"));
    team.check(
        "work plan W1 --scope rate --step 'Add the rate' --step 'Test it'",
        expect![[r#"
            $ work plan W1 --scope rate --step 'Add the rate' --step 'Test it'
            work W1 active, unverified: Add the Dutch tax rate

            scope: shop/tax.py::rate
            1. [open] Add the rate
            2. [open] Test it

            warning: other work has a lease on this scope:
            W2 active: Round totals (bob/cli TIME) on shop/

            dependents outside the scope:
            shop/cart.py:3 total
            shop/cart.py:6 label

            tests outside the scope:
            tests/test_cart.py:3 test_total

            next: lodemap work done W1 --command CMD --exit-code N --covers TARGET
        "#]],
    );
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.given(
        "work progress W1 'The rate is in.' --step 1
         work pause W2
         work block W1 --reason 'Which year?'
         work resume W1 --actor cat/agent
         work amend W1 --criterion 'nl is 21' --reason 'Germany changes too.'",
    );
    team.check_refused(
        "work progress W1 More.\nwork done W1",
        expect![[r#"
        $ work progress W1 More.
        error[BASELINE_DRIFT]: the plan was made for criteria that have changed since
        next: read the criteria, and make the plan again: lodemap work plan W1  # keeps what it is not given
        exit 1

        $ work done W1
        error[BASELINE_DRIFT]: the plan was made for criteria that have changed since
        next: read the criteria, and make the plan again: lodemap work plan W1  # keeps what it is not given
        exit 1
    "#]],
    );
    team.given("work plan W1 --actor cat/agent");
    team.check(
        "work status W1\nwork status",
        expect![[r#"
            $ work status W1
            work W1 active, unverified: Add the Dutch tax rate
            warning: the criteria were amended; at first they were: nl is 21; de stays 19
            kind: change; entered by ada/cli TIME; baseline: commit HASH; already dirty (1): notes.txt

            criteria:
            1. [open] nl is 21

            scope: shop/tax.py::rate
            1. [done] Add the rate
            2. [open] Test it

            journal, from the latest:
            cat/agent TIME plan
            ada/cli TIME amend: Germany changes too.
            cat/agent TIME resume
            ada/cli TIME block: Which year?
            ada/cli TIME progress: The rate is in.
            ada/cli TIME plan

            changed, and covered by no evidence:
            shop/tax.py:1 rate

            tests that would cover it:
            tests/test_cart.py:3 test_total
            run: pytest tests/test_cart.py::test_total

            next: lodemap work done W1 --command CMD --exit-code N --covers TARGET

            $ work status
            work: 2 open of 2
            W1 active: Add the Dutch tax rate (cat/agent TIME)
            W2 paused: Round totals (ada/cli TIME)
        "#]],
    );
}

fn the_same_request_is_one_work(backend: Backend) {
    let team = Team::new(backend, SHOP);
    let commands: Vec<_> = (0..16).map(|_| team.command(&format!("{ENTER} --json"))).collect();
    let runs: Vec<_> =
        commands.into_iter().map(|mut enter| thread::spawn(move || Outcome::of(&mut enter, ""))).collect();
    let answers: Vec<Value> =
        runs.into_iter().map(|run| serde_json::from_str(&run.join().unwrap().stdout).unwrap()).collect();
    assert_eq!(answers.iter().map(|answer| answer["id"].as_str().unwrap()).collect::<BTreeSet<_>>().len(), 1);
    assert_eq!(answers.iter().filter(|answer| answer["created"] == true).count(), 1);
    team.check_refused(
        "work enter ' add the dutch  tax rate.'",
        expect![[r#"
            $ work enter ' add the dutch  tax rate.'
            work W1 planned, unverified: Add the Dutch tax rate
            this request is work already, so nothing was stored
            baseline: commit HASH

            candidates:
            W1 planned: Add the Dutch tax rate (ada/cli TIME): it is the same request

            next: lodemap work status W1  # to go on with it
            next: the same with --new  # to enter it again
            next: lodemap work done W1 --command CMD --exit-code N --covers TARGET
        "#]],
    );
    team.given("work plan W1 --scope shop/tax.py");
    team.check_refused(
        "work reconcile 'ADD the Dutch tax rate'
         work reconcile 'A tax rate for the Dutch shop'
         work reconcile 'Why is rate() slow?'
         work reconcile 'Tidy up' --scope shop
         work reconcile 'Speed up checkout'",
        expect![[r#"
            $ work reconcile 'ADD the Dutch tax rate'
            found
            W1 active: Add the Dutch tax rate (ada/cli TIME): it is the same request

            next: lodemap work status W1

            $ work reconcile 'A tax rate for the Dutch shop'
            partial
            W1 active: Add the Dutch tax rate (ada/cli TIME): it is working on shop/tax.py

            next: lodemap work status W1
            next: lodemap work enter REQUEST --criterion TEXT  # if it is new work

            $ work reconcile 'Why is rate() slow?'
            partial
            W1 active: Add the Dutch tax rate (ada/cli TIME): it is working on shop/tax.py

            next: lodemap work status W1
            next: lodemap work enter REQUEST --criterion TEXT  # if it is new work

            $ work reconcile 'Tidy up' --scope shop
            partial
            W1 active: Add the Dutch tax rate (ada/cli TIME): it is working on shop/tax.py

            next: lodemap work status W1
            next: lodemap work enter REQUEST --criterion TEXT  # if it is new work

            $ work reconcile 'Speed up checkout'
            not_found

            next: lodemap work enter REQUEST --criterion TEXT  # if it is new work
        "#]],
    );
    assert_eq!(team.json(&format!("{ENTER} --new"))["created"], true);
}

fn refusals_store_nothing(backend: Backend) {
    let team = claimed(backend);
    team.given("work enter 'Review the cart'\nwork plan W2 --scope total\nwork evidence W2 --text 'Looks fine.'\nwork enter Other\nwork cancel W3");
    team.check_refused(
        &format!(
            "work enter ' '
             work status w-0
             work progress W1 More.
             work resume W2
             work resume W3
             work done W2
             work plan W2 --scope raet
             work progress W2 More. --step 1
             work verify W1 --result pass --observed Fine. --actor vera/cli
             work verify W1 --result pass --observed Fine. --actor ADA/cli --role verifier
             {VERIFY} --result pass --criterion 3
             accept W1
             accept W1 --yes --role verifier"
        ),
        expect![[r#"
            $ work enter ' '
            error[INVALID_ARGUMENT]: the request is empty
            next: give a request
            exit 2

            $ work status w-0
            error[UNKNOWN_WORK]: this workspace has no work `w-0`
            next: list the work: lodemap work status
            exit 1

            $ work progress W1 More.
            error[ILLEGAL_STEP]: `progress` is no step for work that is done_claimed
            next: the legal steps are evidence, effect, verify, accept, accept --reject, amend, resume, cancel
            exit 1

            $ work resume W2
            error[ILLEGAL_STEP]: `resume` is no step for work that is active
            next: the legal steps are plan, progress, evidence, done, delegate, effect, amend, pause, block, cancel
            exit 1

            $ work resume W3
            error[ILLEGAL_STEP]: `resume` is no step for work that is cancelled
            next: no step is left; enter it again: lodemap work enter REQUEST --criterion TEXT
            exit 1

            $ work done W2
            error[EVIDENCE_REQUIRED]: review work cannot be claimed without a recorded observation
            next: record what you saw: lodemap work evidence W2 --text TEXT --covers TARGET or lodemap work evidence W2 --audit ID
            exit 1

            $ work plan W2 --scope raet
            error[UNKNOWN_TARGET]: nothing matches `raet`; the nearest are
              shop/tax.py::rate
            next: give one of these ids
            exit 1

            $ work progress W2 More. --step 1
            error[INVALID_ARGUMENT]: the work has no step `1`
            next: leave it out: the work has none
            exit 2

            $ work verify W1 --result pass --observed Fine. --actor vera/cli
            error[WRONG_ROLE]: `verify` needs the role verifier, and this actor is a worker
            next: leave it to a process that was started with --role verifier
            exit 1

            $ work verify W1 --result pass --observed Fine. --actor ADA/cli --role verifier
            error[NOT_INDEPENDENT]: ada/cli did this work, and cannot verify it
            next: leave it to another actor with the role verifier
            exit 1

            $ work verify W1 --actor vera/cli --role verifier --observed 'Ran it.' --result pass --criterion 3
            error[INVALID_ARGUMENT]: the work has no criterion `3`
              1 nl is 21
              2 de stays 19
            next: give one of these numbers
            exit 2

            $ accept W1
            error[WRONG_ROLE]: `accept` is a person's command, and there is no terminal to ask on
            next: leave it to a person, who confirms it on a terminal or gives --role person
            exit 1

            $ accept W1 --yes --role verifier
            error[WRONG_ROLE]: `accept` is a person's command, and this actor is a verifier
            next: leave it to a person, who confirms it on a terminal or gives --role person
            exit 1
        "#]],
    );
    assert_eq!(team.json(&format!("work progress W2 {}", "x".repeat(20_000)))["error"]["code"], "INPUT_TOO_LONG");
    team.edit("shop/tax.py", "21", "12");
    team.check_refused(
        &format!("{VERIFY} --result pass"),
        expect![[r#"
        $ work verify W1 --actor vera/cli --role verifier --observed 'Ran it.' --result pass
        error[EVIDENCE_STALE]: evidence E1 is stale, by an edit to shop/tax.py::rate
        next: run it again and record that: lodemap work evidence W1 --command CMD --exit-code N --covers TARGET
        exit 1
    "#]],
    );
    team.given("work evidence W1 --command pytest --exit-code 1 --covers tests");
    team.check_refused(&format!("{VERIFY} --result pass"), expect![[r#"
        $ work verify W1 --actor vera/cli --role verifier --observed 'Ran it.' --result pass
        error[EVIDENCE_REQUIRED]: no evidence that passed is reusable
        next: run a check and record it, or give the result `unverifiable`: lodemap work evidence W1 --command CMD --exit-code N --covers TARGET
        exit 1
    "#]]);
}

#[test]
fn criteria_are_verified_one_by_one() {
    let team = claimed(Backend::Embedded);
    let verify = |arguments| standing(&team, &format!("{VERIFY} {arguments}"));
    assert_eq!(verify("--result unverifiable --criterion 2"), "done_claimed unverified open unverifiable");
    assert_eq!(verify("--result pass --criterion 1"), "done_claimed partial passed unverifiable");
    team.edit("shop/tax.py", "21", "12");
    team.given(&format!("{EVIDENCE} --actor vera/cli --role verifier"));
    assert_eq!(verify("--result pass --criterion 'de stays 19'"), "done_claimed partial lapsed passed");
    assert_eq!(verify("--result fail --criterion 1"), "active unverified open open");
    team.given("work done W1");
    assert_eq!(verify("--result pass --criterion 1"), "done_claimed partial passed open");
    assert_eq!(verify("--result pass --criterion 2"), "closed verified passed passed");
}

fn a_person_accepts_or_rejects(backend: Backend) {
    let team = claimed(backend);
    assert_eq!(standing(&team, "accept W1 --role person --reject --reason 'Not yet.'"), "active rejected open open");
    team.given(&format!("work done W1\n{VERIFY} --result pass --criterion 1"));
    team.check(
        "accept W1 --role person --waive 2",
        expect![[r#"
            $ accept W1 --role person --waive 2
            work W1 closed, accepted: Add the Dutch tax rate

            criteria:
            1. [passed] nl is 21
            2. [waived] de stays 19
        "#]],
    );
    team.given("work enter Other\nwork done W2");
    team.check(
        "LODEMAP_ROLE=person accept W2\naccept W2 --role person",
        expect![[r#"
            $ LODEMAP_ROLE=person accept W2
            work W2 closed, accepted: Other
            warning: it was accepted without being verified

            $ accept W2 --role person
            error[ILLEGAL_STEP]: `accept` is no step for work that is closed
            next: the legal steps are accept --reject
            exit 1
        "#]],
    );
}

#[test]
#[cfg(unix)]
fn a_person_at_a_terminal_is_asked() {
    let team = claimed(Backend::Embedded);
    let accept = team.command("accept W1");
    let answer = |typed| {
        let mut terminal = team.workspace.program("python3");
        terminal
            .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"])
            .arg(accept.get_program())
            .args(accept.get_args());
        assert!(Outcome::of(&mut terminal, typed).stdout.contains("Accept it? [y/N]"));
        standing(&team, "work status W1")
    };
    assert_eq!([answer("\n"), answer("y\n")], ["done_claimed unverified open open", "closed accepted open open"]);
}

#[test]
fn to_rename_a_planned_symbol_is_within_the_scope() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given(&format!("{ENTER}\nwork plan W1 --scope rate"));
    team.edit("shop/tax.py", "def rate", "def percent");
    let brief = team.json("work brief W1");
    assert_eq!(
        (&brief["changes"][0]["change"], &brief["changes"][0]["flags"]),
        (&"renamed".into(), &serde_json::json!([]))
    );
}

#[test]
fn the_brief_shows_what_was_really_edited() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.write("tests/test_web.py", "def test_checkout():\n    assert True\n");
    ["add .", "commit -qm second"].iter().for_each(|arguments| team.workspace.git(arguments));
    team.edit("shop/web.py", "request", "form");
    team.given(&format!("{ENTER}\nwork plan W1 --scope rate tests"));
    team.edit("shop/tax.py", "19", "7");
    team.workspace.git("commit -qm third shop/tax.py");
    team.edit("shop/cart.py", "incl.", "with");
    team.edit("tests/test_cart.py", "119", "107");
    team.workspace.write("tests/test_web.py", "");
    team.given(&format!("{EVIDENCE}\nwork done W1"));
    team.check("work brief W1", expect![[r#"
        $ work brief W1
        work W1 done_claimed, unverified: Add the Dutch tax rate
        kind: change; entered by ada/cli TIME; baseline: commit HASH; already dirty (1): shop/web.py
        claimed by ada/cli

        criteria:
        1. [open] nl is 21
        2. [open] de stays 19

        scope: shop/tax.py::rate, tests/

        journal, from the latest:
        ada/cli TIME done
        ada/cli TIME plan

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        changed, and covered by no evidence:
        shop/cart.py:6 label

        changes since the baseline:
        shop/cart.py:6 label: body [outside_scope]
        tests/test_cart.py:3 test_total: body [test_changed]
        tests/test_web.py::test_checkout (not in the map): removed [test_removed]
        shop/tax.py:1 rate: body

        diff:
        --- a/shop/cart.py
        +++ b/shop/cart.py
        @@ -4,4 +4,4 @@
             return sum(prices) * (100 + rate(country)) / 100

         def label(country):
        -    return f"incl. {rate(country)}% tax"
        +    return f"with {rate(country)}% tax"
        --- a/shop/tax.py
        +++ b/shop/tax.py
        @@ -1,2 +1,2 @@
         def rate(country):
        -    return {"de": 19, "fr": 20}.get(country, 0)
        +    return {"de": 7, "fr": 20}.get(country, 0)
        --- a/tests/test_cart.py
        +++ b/tests/test_cart.py
        @@ -1,4 +1,4 @@
         from shop.cart import total

         def test_total():
        -    assert total([100], "de") == 119
        +    assert total([100], "de") == 107
        --- a/tests/test_web.py
        +++ b/tests/test_web.py
        @@ -1,2 +0,0 @@
        -def test_checkout():
        -    assert True

        allowed: evidence, effect, verify, accept, accept --reject, amend, resume, cancel

        gap: left out of the diff, as already dirty with no code edited since: shop/web.py
        next: lodemap work verify W1 --result RESULT --observed TEXT  # by another actor, with the role verifier; RESULT: pass fail unverifiable
    "#]]);
}

#[test]
fn north_and_impact_show_work_until_it_is_claimed() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given(&format!("{ENTER}\nwork plan W1 --scope rate"));
    let shown = |line| team.json(line)["work"].as_array().unwrap().len();
    let lines = ["north", "north 'the tax rate'", "impact rate", "impact shop/tax.py", "impact checkout"];
    assert_eq!(lines.map(shown), [1, 1, 1, 1, 0]);
    let pinned = team.json("north --work W1");
    assert_eq!([&pinned["focus"][0]["name"], &pinned["work"][0]["text"]], ["rate", "1. nl is 21\n2. de stays 19"]);
    team.given("work done W1");
    assert_eq!(lines.map(shown), [0; 5]);
}

#[test]
fn status_fits_the_budget_and_cuts_nothing_stored() {
    let team = Team::new(Backend::Embedded, SHOP);
    let long = "größe ".repeat(2000);
    team.given(&format!("work enter '{long}' --criterion '{long}'"));
    (0..10).for_each(|_| team.given(&format!("work progress W1 '{long}'")));
    assert!((4000..=8192).contains(&team.run_raw("work status W1").len()));
    assert_eq!(team.json("work status W1")["journal"][9]["text"], long.trim());
}

#[test]
fn over_mcp_nobody_chooses_a_role_or_accepts() {
    let team = claimed(Backend::Embedded);
    let id = &team.json("work status")["records"][0]["id"];
    let verify = json!({"op": "verify", "id": id, "result": "pass", "observed": "Ran it.", "format": "json"});
    let code = |answer: String| serde_json::from_str::<Value>(&answer).unwrap()["error"]["code"].clone();
    let mut worker = Peer::server(&mut team.command("mcp --actor bob/bot"));
    let mut with_role = verify.clone();
    with_role["role"] = "verifier".into();
    let outside = json!({"op": "evidence", "id": id, "args": {"junit": "../cache"}, "format": "json"});
    let calls = [verify.clone(), with_role, json!({"op": "accept", "id": id, "format": "json"}), outside];
    assert_eq!(
        calls.map(|call| code(worker.call("work", call))),
        ["WRONG_ROLE", "INVALID_ARGUMENT", "INVALID_ARGUMENT", "INVALID_JUNIT"]
    );
    assert_eq!(
        code(Peer::server(&mut team.command("mcp --actor bob/bot --role verifier")).call("work", verify)),
        Value::Null
    );
    assert_eq!(standing(&team, "work status W1"), "closed verified passed passed");
}
