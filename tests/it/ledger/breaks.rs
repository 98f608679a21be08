//! What a piece of work has broken, as its claim, its brief and its verification show it.

use expect_test::expect;
use regex::Regex;

use super::Backend;
use super::team::{SHOP, Team};

const VERIFY: &str = "work verify W1 --actor vera/cli --role verifier --observed 'Ran it.' --result fail";

#[test]
fn a_claim_a_brief_and_a_verdict_start_with_the_breaks_even_if_they_are_committed() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter 'Rename the rate'");
    team.edit("shop/tax.py", "def rate", "def vat");
    team.workspace.git("commit -qam rename");
    let starts = ["work done W1", "work brief W1", VERIFY].map(|line| {
        let answer = team.succeed(line);
        answer.lines().skip(2).take(5).flat_map(|line| [line, "\n"]).collect::<String>()
    });
    expect![[r#"
        broken since the baseline (3):
        shop/cart.py:1:22: error: rate was renamed to vat in shop/tax.py
        shop/cart.py:4:33: error: rate was renamed to vat in shop/tax.py
        shop/cart.py:7:21: error: rate was renamed to vat in shop/tax.py

    "#]]
    .assert_eq(&starts[0]);
    assert_eq!([&starts[1], &starts[2]], [&starts[0]; 2]);

    let brief = team.run_raw("work brief W1 --limit 1");
    let rest = &Regex::new(r"more breaks \(2\): lodemap (.*)").unwrap().captures(&brief).unwrap()[1];
    assert_eq!(team.run_raw(rest).lines().count(), 3);
}

#[test]
fn what_was_broken_before_the_work_began_is_not_its_fault() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.edit("shop/cart.py", "def total", "def gross");
    team.given("work enter 'Change the label'");
    assert_eq!(team.json("work brief W1").get("breaks"), None);
    team.edit("shop/cart.py", "incl.", "with");
    assert_eq!(team.json("work brief W1").get("breaks"), None);

    team.edit("shop/tax.py", "def rate", "def vat");
    let claim = team.json("work done W1");
    let targets: Vec<_> = claim["breaks"].as_array().unwrap().iter().map(|fault| &fault["target"]).collect();
    assert_eq!(targets, ["shop/tax.py::rate"; 3]);
}

#[test]
fn a_new_required_parameter_shows_in_impact_the_hook_and_a_claim() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter 'Rates change by the year'");
    team.edit("shop/tax.py", "def rate(country)", "def rate(country, year)");
    let workspace = &team.workspace;
    let claim = team.succeed("work done W1");
    let answers = [
        format!("{}\n", workspace.json("impact")["broken"]),
        workspace.transcript(&workspace.run("impact --format breaks --check")),
        workspace.succeed("hook claude --after-edit --wait 600"),
        claim.lines().skip(2).take(3).flat_map(|line| [line, "\n"]).collect(),
    ];
    expect![[r#"
        [{"column":33,"confidence":"exact","id":"shop/cart.py::total","line":4,"message":"rate takes (country, year); this call passes 1","path":"shop/cart.py","problem":"too_few_arguments","target":"shop/tax.py::rate"},{"column":21,"confidence":"exact","id":"shop/cart.py::label","line":7,"message":"rate takes (country, year); this call passes 1","path":"shop/cart.py","problem":"too_few_arguments","target":"shop/tax.py::rate"}]

        shop/cart.py:4:33: error: rate takes (country, year); this call passes 1
        shop/cart.py:7:21: error: rate takes (country, year); this call passes 1
        exit 1

        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 2 places to update:\nshop/cart.py:4, shop/cart.py:7: rate takes (country, year); this call passes 1\n","hookEventName":"PostToolUse"}}

        broken since the baseline (2):
        shop/cart.py:4:33: error: rate takes (country, year); this call passes 1
        shop/cart.py:7:21: error: rate takes (country, year); this call passes 1
    "#]].assert_eq(&answers.join("\n"));
}
