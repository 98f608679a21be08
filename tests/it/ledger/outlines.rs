//! Records that the first release anchored in the languages that it read in outline, or did not parse.
//!
//! That release wrote `format-1-outlines.jsonl` about the files of `format-1-outlines.txt`, so neither is ever edited.
//! Each language's folder has a note on all its symbols and files, some findings, and two pieces of evidence: `lint`
//! covers the folder, and `test` one test or script.

use expect_test::expect;
use serde_json::Value;

use super::Backend;
use super::team::Team;

const FILES: &str = include_str!("../../../fixtures/ledger/format-1-outlines.txt");
const LOG: &str = include_str!("../../../fixtures/ledger/format-1-outlines.jsonl");

/// The files in the very commit that the evidence names, and the ledger.
fn imported() -> Team {
    imported_from(FILES, LOG)
}

fn imported_from(files: &str, log: &str) -> Team {
    let team = Team::without_git(Backend::Embedded, files);
    team.workspace.git("init -q --object-format=sha1");
    team.workspace.git("add .");
    let mut git = team.workspace.program("git");
    git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-qm", "first"]);
    git.envs(["GIT_AUTHOR_DATE", "GIT_COMMITTER_DATE"].map(|name| (name, "2026-01-01T00:00:00Z")));
    assert!(git.status().unwrap().success());
    team.workspace
        .git(&format!("cat-file -e {}", text(&events_in(log, "work_entered")[0]["content"]["baseline"]["commit"])));
    team.workspace.write("../old.jsonl", log);
    team.given("store import ../old.jsonl");
    team
}

fn events(kind: &str) -> Vec<Value> {
    events_in(LOG, kind)
}

fn events_in(log: &str, kind: &str) -> Vec<Value> {
    let entries = log.lines().map(|line| serde_json::from_str::<Value>(line).unwrap());
    entries.flat_map(|entry| list(&entry["events"]).to_vec()).filter(|event| event["type"] == kind).collect()
}

#[track_caller]
fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

#[track_caller]
fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// A line for each anchor, finding and piece of evidence that does not read as it was written.
fn differences(team: &Team) -> String {
    let ask = |command: &str, event: &Value| {
        team.json(&format!("--actor team/cli --budget 0 --limit 0 {command} {}", text(&event["records"][0])))
    };
    let mut lines = Vec::new();
    for note in events("note_remembered") {
        let shown = ask("memory show", &note);
        let (then, now) = (list(&note["content"]["about"]["anchors"]), list(&shown["about"]));
        assert_eq!(then.len(), now.len());
        for (then, now) in then.iter().zip(now).filter(|(_, now)| now["freshness"] != "fresh") {
            let place = if now["id"] == then["symbol"] { String::new() } else { format!(" to {}", text(&now["id"])) };
            lines.push(format!("note on {}: {}{place}\n", text(&then["symbol"]), text(&now["freshness"])));
        }
    }

    let audit = ask("audit status", &events("audit_started")[0]);
    assert_eq!(list(&audit["findings"]).len(), events("audit_recorded").len());
    for finding in list(&audit["findings"]) {
        let [id, freshness, state] = ["id", "freshness", "state"].map(|field| text(&finding[field]));
        if (freshness, state) != ("fresh", "current") {
            lines.push(format!("finding on {id}: {freshness}, {state}\n"));
        }
    }

    let work = ask("work status", &events("work_entered")[0]);
    assert_eq!(list(&work["evidence"]).len(), events("work_evidenced").len());
    for evidence in list(&work["evidence"]).iter().filter(|evidence| evidence["freshness"] != "reusable") {
        let [command, freshness] = ["command", "freshness"].map(|field| text(&evidence[field]));
        let changed: Vec<_> = list(&evidence["changed"]).iter().map(text).collect();
        lines.push(format!("evidence `{command}`: {freshness} by {}\n", changed.join(", ")));
    }
    lines.sort();
    lines.concat()
}

#[test]
fn all_that_the_first_release_anchored_holds() {
    let lost = differences(&imported());
    assert!(lost.is_empty(), "the code is unchanged, but these no longer hold:\n{lost}");
}

#[test]
fn an_edit_changes_only_what_is_anchored_to_it() {
    let team = imported();
    let edits = [
        ("c/list.c", "SQUARE(value) + 1", "SQUARE(value) + 2"),
        ("cpp/shape.cpp", "of(side) + 0.0", "of(side) + 0.5"),
        ("cs/Tax.cs", "count * 19", "count * 7"),
        ("php/support.php", "$cents + 5", "$cents + 4"),
        ("ruby/app/models/invoice.rb", "RATE / 100", "RATE / 10"),
        ("kotlin/BasketTest.kt", "assertEquals(1,", "assertEquals(2,"),
        ("swift/Tests/ShopTests/WalletTests.swift", "total(), 0", "total(), 1"),
        ("shell/deploy.sh", "to $TARGET", "onto $TARGET"),
    ];
    let reports = edits.map(|(path, old, new)| {
        team.edit(path, old, new);
        let report = format!("# {path}\n{}", differences(&team));
        team.workspace.git("checkout -q .");
        report
    });
    expect![[r#"
        # c/list.c
        evidence `lint c`: stale by c/list.c::weigh
        evidence `test c`: stale by c/list.c::weigh
        finding on c/list.c::weigh: changed, recheck
        note on c/list.c: changed
        note on c/list.c::weigh: changed

        # cpp/shape.cpp
        evidence `lint cpp`: stale by cpp/shape.cpp::squared
        evidence `test cpp`: stale by cpp/shape.cpp::squared
        finding on cpp/shape.cpp::squared: changed, recheck
        note on cpp/shape.cpp: changed
        note on cpp/shape.cpp::squared: changed

        # cs/Tax.cs
        evidence `lint cs`: stale by cs/Tax.cs::Tax.Rate
        evidence `test cs`: stale by cs/Tax.cs::Tax.Rate
        finding on cs/Tax.cs::Tax.Rate: changed, recheck
        note on cs/Tax.cs: changed
        note on cs/Tax.cs::Tax.Rate: changed
        note on cs/Tax.cs::Tax: changed

        # php/support.php
        evidence `lint php`: stale by php/support.php::rounded
        evidence `test php`: stale by php/support.php::rounded
        finding on php/support.php::rounded: changed, recheck
        note on php/support.php: changed
        note on php/support.php::rounded: changed

        # ruby/app/models/invoice.rb
        evidence `lint ruby`: stale by ruby/app/models/invoice.rb::Billing.tax
        evidence `test ruby`: stale by ruby/app/models/invoice.rb::Billing.tax
        finding on ruby/app/models/invoice.rb::Billing.tax: changed, recheck
        note on ruby/app/models/invoice.rb: changed
        note on ruby/app/models/invoice.rb::Billing.tax: changed
        note on ruby/app/models/invoice.rb::Billing: changed

        # kotlin/BasketTest.kt
        evidence `lint kotlin`: stale by kotlin/BasketTest.kt
        evidence `test kotlin`: stale by kotlin/BasketTest.kt
        finding on kotlin/BasketTest.kt: changed, recheck
        note on kotlin/BasketTest.kt: changed

        # swift/Tests/ShopTests/WalletTests.swift
        evidence `lint swift`: stale by swift/Tests/ShopTests/WalletTests.swift
        evidence `test swift`: stale by swift/Tests/ShopTests/WalletTests.swift
        finding on swift/Tests/ShopTests/WalletTests.swift: changed, recheck
        note on swift/Tests/ShopTests/WalletTests.swift: changed

        # shell/deploy.sh
        evidence `lint shell`: stale by shell/deploy.sh
        evidence `test shell`: stale by shell/deploy.sh
        finding on shell/deploy.sh: changed, recheck
        note on shell/deploy.sh: changed
    "#]]
    .assert_eq(&reports.join("\n"));
}

/// The first release also wrote `format-1-dirty.jsonl`. Four files were edited before its work began, and `Cart.kt` after.
#[test]
fn files_that_the_first_release_did_not_parse_are_as_edited_and_as_covered_as_they_were() {
    let log = include_str!("../../../fixtures/ledger/format-1-dirty.jsonl");
    let team = imported_from(include_str!("../../../fixtures/ledger/format-1-dirty.txt"), log);
    ["Order.kt", "run.sh", "Card.vue", "view.phtml"].into_iter().for_each(|path| team.edit(path, "3", "4"));
    team.edit("Cart.kt", "5", "6");
    let id = |kind| text(&events_in(log, kind)[0]["records"][0]).to_owned();
    let ask = |command: String| team.json(&format!("--actor team/cli {command}"));
    let work = id("work_entered");
    let ids = |rows: &Value| list(rows).iter().map(|row| text(&row["id"]).to_owned()).collect::<Vec<_>>();

    assert_eq!(ask(format!("memory show {}", id("note_remembered")))["about"][0]["freshness"], "fresh");
    assert_eq!(ids(&ask(format!("work brief {work}"))["changes"]), ["Cart.kt::total"]);
    assert_eq!(ids(&ask(format!("work status {work}"))["uncovered"]), [""; 0]);
    let packet = ask(format!("work delegate {work} 'Check the unit' --scope Order.kt"))["packets"][0]["packet"].clone();
    assert!(log.contains(text(&packet)), "{packet}");

    team.edit("Order.kt", "4", "7");
    assert!(ids(&ask(format!("work status {work}"))["uncovered"]).contains(&"Order.kt::unit".to_owned()));
}
