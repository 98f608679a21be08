//! What newly entered work is told of like work.

use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(verified_work_is_offered_to_like_work, a_promoted_procedure_is_offered);

const DONE: &str = "work done W1 --command 'pytest -q' --exit-code 0 --covers tests";
const VERIFY: &str = "work verify W1 --actor vera/cli --role verifier --observed Ran. --result pass";

fn offered(team: &Team, request: &str) -> usize {
    team.json(&format!("work enter --new '{request}'"))["playbooks"].as_array().unwrap().len()
}

fn verified_work_is_offered_to_like_work(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given(
        "work enter 'Add the Dutch tax rate'\nwork plan W1 --scope rate --step 'Add it to the table' --step 'List it'",
    );
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.workspace.write("docs/countries.md", "nl\n");
    team.workspace.write("docs/flag.png", b"\0first");
    team.given(&format!("{DONE}\n{VERIFY}"));
    ["add .", "commit -qm dutch"].iter().for_each(|arguments| team.workspace.git(arguments));
    team.check(
        "work enter 'Add the Belgian tax rate'",
        expect![[r#"
            $ work enter 'Add the Belgian tax rate'
            work W2 planned, unverified: Add the Belgian tax rate
            baseline: commit HASH

            playbook W1, from verified work: Add the Dutch tax rate
              | - Add it to the table
              | - List it
            files: docs/countries.md docs/flag.png shop/tax.py
            proved by: `pytest -q`
            that code has not changed since

            next: lodemap work done W2 --command CMD --exit-code N --covers TARGET
        "#]],
    );

    team.edit("shop/tax.py", "country, 0", "country, 19");
    team.workspace.write("docs/flag.png", b"\0other");
    let playbook = &team.json("work enter 'Add the Swiss tax rate'")["playbooks"][0];
    assert_eq!(
        (&playbook["freshness"], &playbook["changed"]),
        (&json!("changed"), &json!(["shop/tax.py::rate", "docs/flag.png"]))
    );
    assert_eq!(offered(&team, "Round totals to cents"), 0);
    team.given("accept W1 --reject --reason Wrong. --role person");
    assert_eq!(offered(&team, "Add the Danish tax rate"), 0);
}

#[test]
fn work_that_nobody_verified_is_no_playbook() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given(&format!("work enter 'Add the Dutch tax rate'\n{DONE}"));
    assert_eq!(offered(&team, "Add the Belgian tax rate"), 0);
    team.given("accept W1 --role person");
    assert_eq!(offered(&team, "Add the Belgian tax rate"), 0);
}

fn a_promoted_procedure_is_offered(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given(&format!(
        "work enter 'Check the cart'\n{DONE}
         memory remember 'To add a tax rate: put it in the table, and extend the test.' --kind procedure --about rate --depends-on E1
         memory remember 'A tax rate is a whole number.'
         review N2 --promote --role person"
    ));
    assert_eq!(offered(&team, "Add the Belgian tax rate"), 0);
    team.given("review N1 --promote --role person\nwork cancel W2");
    team.edit("shop/tax.py", "19", "16");
    team.check(
        "work enter 'Add the Swiss tax rate'",
        expect![[r#"
        $ work enter 'Add the Swiss tax rate'
        work W3 planned, unverified: Add the Swiss tax rate
        baseline: commit HASH; already dirty (1): shop/tax.py

        playbook N1, from a promoted procedure
          | To add a tax rate: put it in the table, and extend the test.
        files: shop/tax.py
        proved by: `pytest -q`
        changed since: shop/tax.py::rate, E1 (stale)

        candidates:
        W2 cancelled: Add the Belgian tax rate (ada/cli TIME): the wording is alike

        next: lodemap work done W3 --command CMD --exit-code N --covers TARGET
    "#]],
    );
    assert_eq!(offered(&team, "Show the rate of returned orders on the dashboard"), 0);
    team.given("memory remember 'Rates now come from a service.' --supersedes N1");
    assert_eq!(offered(&team, "Add the Danish tax rate"), 0);
}
