//! `explore` with several targets.

use expect_test::expect;
use serde_json::{Value, json};

use crate::harness::Workspace;
use crate::peer::{Client, Peer};

/// `long` and `longer` have hundreds of lines.
fn workspace() -> Workspace {
    let workspace = Workspace::new("//- tax.py\ndef rate(): ...\ndef total(): return rate()\ndef net(): return rate()");
    let body = |lines| (0..lines).map(|number| format!("    step = {number}\n")).collect::<String>();
    workspace.write("long.py", format!("def long():\n{}def longer():\n{}", body(200), body(400)));
    workspace
}

#[test]
fn each_target_has_its_answer_and_one_that_fails_loses_no_other() {
    workspace().check_each(
        "explore total zebra tax.py
         explore rate total --view callers --limit 1
         explore total net --to rate
         explore total net --to rate --view source",
        expect![[r#"
            $ explore total zebra tax.py
            == total
            tax.py:2 total
            2 def total(): return rate()

            callers: none in this repository

            callees: 1 direct
            tax.py:1 rate()

            == zebra
            error[UNKNOWN_TARGET]: nothing matches `zebra`
            next: give a name, a path, PATH:LINE or an id, or search: lodemap find zebra

            == tax.py
            tax.py: 3 lines, 3 definitions
            1 def rate()
            2 def total()
            3 def net()
            exit 1

            $ explore rate total --view callers --limit 1
            == rate
            tax.py:1 rate
            callers: 2 direct
            tax.py:2 total: def total(): return rate()

            more callers (1): lodemap explore rate --view callers --offset 1

            == total
            tax.py:2 total
            callers: none in this repository

            $ explore total net --to rate
            == total
            1 shortest chain from tax.py::total to tax.py::rate

            1 step
            tax.py:2 total calls rate: def total(): return rate()

            == net
            1 shortest chain from tax.py::net to tax.py::rate

            1 step
            tax.py:3 net calls rate: def net(): return rate()

            $ explore total net --to rate --view source
            error[INVALID_ARGUMENT]: `to` belongs to the view `path`
            next: leave out one of the two
            exit 2
        "#]],
    );
}

#[test]
fn a_short_answer_leaves_its_share_of_the_budget_to_the_long_ones() {
    let workspace = workspace();
    let answer = workspace.succeed("explore longer long.py::long total --budget 3000");
    assert!((2900..=3000).contains(&answer.len()), "{answer}");
    let parts: Vec<_> = answer.split("== ").skip(1).collect();
    assert!(parts[0].len().abs_diff(parts[1].len()) < 60, "{answer}");
    assert_eq!(parts[2], format!("total\n{}", workspace.succeed("explore total")));

    for budget in (50..1500).step_by(97) {
        let outcome = workspace.run(&format!("explore longer long.py::long total --budget {budget}"));
        assert!(outcome.stdout.len() <= budget, "{}", outcome.stdout);
        assert!(outcome.stdout.contains("== total") || outcome.stderr.starts_with("error[BUDGET_TOO_SMALL]"));
    }
    let whole = workspace.succeed("explore longer long.py::long --budget 0");
    assert_eq!(whole.matches("step = ").count(), 600);
}

#[test]
fn json_has_each_answer_as_it_would_be_alone() {
    let workspace = workspace();
    let alone = ["rate", "zebra", "tax.py"].map(|target| workspace.json(&format!("explore {target}")));
    assert_eq!(workspace.json("explore rate zebra tax.py"), json!({"answers": alone}));

    let arguments = json!({"target": ["longer", "long.py::long"], "format": "json", "budget": 2500});
    let answer = Peer::server(&mut workspace.command("mcp")).call("explore", arguments);
    assert!(answer.len() <= 2500, "{answer}");
    assert_eq!(serde_json::from_str::<Value>(&answer).unwrap()["answers"][1]["symbol"]["name"], "long");
}

#[test]
fn too_many_targets_are_refused_and_one_that_is_too_long_is_refused_alone() {
    let answer = workspace().json(&format!("explore {} rate", "x".repeat(5000)));
    assert_eq!(answer["answers"][0]["error"]["code"], "INPUT_TOO_LONG");
    assert_eq!(answer["answers"][1]["symbol"]["name"], "rate");

    workspace().check(
        &format!("explore {}", "rate ".repeat(21)),
        expect![[r#"
        error[INPUT_TOO_LONG]: there are more than 20 targets
        next: ask about the others in another call
        exit 2
    "#]],
    );
}

#[test]
fn official_client_may_send_a_list_or_a_string() {
    let workspace = workspace();
    let mut client = Client::start(&workspace, "auto", "mcp");
    for (target, command) in [(json!(["rate", "total"]), "explore rate total"), (json!("rate"), "explore rate")] {
        let result = client.call("explore", json!({"target": target}));
        assert_eq!((&result["texts"], &result["is_error"]), (&json!([workspace.succeed(command)]), &json!(false)));
    }
    let result = client.call("explore", json!({"target": ["zebra", "rate"]}));
    assert_eq!(result["is_error"], false);
    expect![[r#"
        == zebra
        error[UNKNOWN_TARGET]: nothing matches `zebra`
        next: give a name, a path, PATH:LINE or an id, or search: find query=zebra

        == rate
        tax.py:1 rate
        1 def rate(): ...

        callers: 2 direct
        tax.py:2 total: def total(): return rate()
          3 net: def net(): return rate()
    "#]]
    .assert_eq(result["texts"][0].as_str().unwrap());
}
