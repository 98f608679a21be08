//! Where a handoff is served, and for how long.

use expect_test::expect;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(a_handoff_follows_its_work_until_that_is_closed);

/// The ids of the handoffs that each command serves.
fn served(team: &Team, commands: &[&str]) -> Vec<String> {
    let handoffs = |command: &&str| {
        let answer = team.succeed(command);
        answer.lines().filter_map(|line| line.strip_prefix("handoff ")?.get(..2)).collect()
    };
    commands.iter().map(handoffs).collect()
}

fn a_handoff_follows_its_work_until_that_is_closed(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given(
        "work enter 'Translate the tax label' --actor bob/cli
         memory handoff 'German is in.' --actor bob/cli
         work enter 'Add the Dutch tax rate'
         memory handoff 'Nothing yet.'
         memory handoff 'The rate is in.' --left 'Test it' --reason 'Out of time'",
    );
    team.check(
        "work status W2\nnorth 'add the Dutch tax rate'",
        expect![[r#"
        $ work status W2
        work W2 planned, unverified: Add the Dutch tax rate
        kind: change; entered by ada/cli TIME; baseline: commit HASH

        handoff H3 by ada/cli TIME, on work W2, at commit HASH:
          | The rate is in.
          | why: Out of time
          | left: Test it

        next: lodemap work done W2 --command CMD --exit-code N --covers TARGET

        $ north 'add the Dutch tax rate'
        act (confidence 0.87): start here

        shop/tax.py:1 rate
        1 def rate(country):
        2     return {"de": 19, "fr": 20}.get(country, 0)

        shop/cart.py:6 label
        6 def label(country):
        7     return f"incl. {rate(country)}% tax"

        work:
        handoff H3 (recorded): by ada/cli TIME, on work W2, at commit HASH
          | The rate is in.
          | why: Out of time
          | left: Test it

        related:
        shop/cart.py:7 label calls rate
          4 total calls rate

        tests:
        tests/test_cart.py:3 test_total
    "#]],
    );
    let asked = [
        "work status W1",
        "work status W2",
        "north",
        "north --work W2",
        "north 'We sell in Amsterdam now, so checkout needs the Dutch rate of tax on every total'",
        "north 'checkout crashes without prices'",
    ];
    assert_eq!(served(&team, &asked), ["H1", "H3", "H3", "H3", "H3", ""]);
    team.given("work done W2\naccept W2 --role person");
    assert_eq!(served(&team, &asked), ["H1", "", "H1", "", "", ""]);
    team.given("accept W2 --reject --role person\nwork cancel W1");
    assert_eq!(served(&team, &asked), ["", "H3", "H3", "H3", "H3", ""]);
}

#[test]
fn a_handoff_without_work_stands_until_the_next() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter One --actor bob/cli\nmemory handoff 'Rounding of cart totals is half done.'");
    assert_eq!(team.json("memory show H1")["work"], serde_json::Value::Null);
    let asked = ["north", "north 'round cart totals'", "north 'checkout crashes'", "work status W1"];
    assert_eq!(served(&team, &asked), ["H1", "H1", "", ""]);
    team.given("memory handoff Done. --work W1\nwork cancel W1");
    assert_eq!(served(&team, &asked), ["", "", "", ""]);
}

#[test]
fn a_handoff_is_on_the_work_that_its_actor_last_wrote_to() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given(
        "work enter 'Round totals'\nwork enter 'Tidy the docs'\nwork done W1\nmemory handoff 'It needs a verifier.'",
    );
    assert_eq!(served(&team, &["work status W1", "work status W2"]), ["H1", ""]);
}
