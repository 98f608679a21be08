//! No credential enters the log, whichever command brings it, and no work is lost for it. All are invented.

use expect_test::expect;
use lodemap_ledger::{Author, Change, Draft, Entry, Event, Head, Role, work};
use serde_json::{Value, json};

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(every_text_is_masked_and_the_writer_is_told);

const TOLD: &str = "gap: what looks like a credential is stored as [masked]";

fn with_urls(text: &str) -> String {
    text.replace("URL", "postgres://shop:zqhorse@db").replace("OTHER", "postgres://shop:zqstaple@db")
}

fn every_text_is_masked_and_the_writer_is_told(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.workspace
        .write("../spec.xml", with_urls(r#"<testsuite><testcase name="URL"><failure/></testcase></testsuite>"#));
    team.workspace.write("spec.md", with_urls("# Rules\n\nThe shop must use URL for `rate`.\n"));
    team.workspace.write("../notes/a.md", "Run it with PGPASSWORD=zqhorse psql.\n");
    let script = r#"contract promote spec.md --role person
        work enter 'Move to URL' --criterion 'It reaches URL'
        work amend W1 --criterion 'It reads URL' --reason 'For URL'
        work plan W1 --scope rate --step 'Open URL'
        work progress W1 'Opened URL' --step 'Open URL'
        work pause W1 --reason URL
        work resume W1 --reason URL
        work delegate W1 'Point rate at URL' --scope rate
        work debrief W1 'It is at URL' --packet P1
        work effect W1 URL intend 'Migrate URL' --optional
        work effect W1 URL authorise 'Ada said URL'
        work evidence W1 --junit ../spec.xml --text URL
        work evidence W1 --command 'PGPASSWORD=zqhorse pytest' --exit-code 0 --covers test_total --digest URL
        work done W1 URL --model URL
        work verify W1 --result pass --observed URL --criterion 'It reads URL' --actor bob/cli --role verifier
        accept W1 --reason URL --role person
        audit start rate --goal URL
        audit record A1 --batch '{"target": "rate", "finding": "issue", "impact": "local", "text": "URL"}'
        audit abandon A1 --reason URL
        memory remember 'Use curl -u ada:zqhorse'
        memory handoff Done --left 'Set DB_PASS=zqhorse'
        memory import ../notes"#;
    for line in with_urls(script).lines().map(str::trim) {
        let printed = team.succeed(line);
        assert!(printed.contains(TOLD), "{line}: {printed}");
    }
    let log = team.run_raw("store export");
    assert!(log.contains("Move to postgres://shop:[masked]@db") && !log.contains("zqhorse"), "{log}");
    assert_eq!(team.json("store verify")["state"], "intact");
    assert!(!team.succeed("work enter 'Round the total'").contains(TOLD));
}

#[test]
fn a_repeat_is_still_known_and_what_differs_stays_apart() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.write("spec.md", with_urls("# Rules\n\nThe shop must use URL.\n\nIt must call `rate`.\n"));
    team.workspace.write("../notes/a.md", "Run it with PGPASSWORD=zqhorse psql.\n");
    let script = with_urls(
        "contract promote spec.md --role person
         work enter 'Move to URL' --criterion 'It takes URL' --criterion 'It takes OTHER'
         work plan W1 --scope rate
         work progress W1 'Opened URL' --idempotency-key once
         work delegate W1 'Point rate at URL' --scope rate
         work effect W1 URL intend 'Migrate URL'
         work effect W1 OTHER intend 'Migrate OTHER'
         memory import ../notes",
    );
    team.given(&script);
    let written = team.json("store verify");
    team.given(&script.replace("work plan W1 --scope rate", "work status W1"));
    assert_eq!(team.json("store verify"), written);
    assert_eq!(team.json("work status W1")["effects"].as_array().unwrap().len(), 2);
    team.check(
        "work status W1\ncontract status C1",
        expect![[r#"
            $ work status W1
            work W1 active, unverified: Move to postgres://shop:[masked]@db
            warning: effects that are not settled: postgres://shop:[masked]@db#73d8a1, postgres://shop:[masked]@db#0e065d
            kind: change; entered by ada/cli TIME; baseline: commit HASH; already dirty (1): spec.md

            criteria:
            1. [open] It takes postgres://shop:[masked]@db
            2. [open] It takes postgres://shop:[masked]@db (2)

            scope: shop/tax.py::rate

            effects:
            effect postgres://shop:[masked]@db#73d8a1 of W1 intended: Migrate postgres://shop:[masked]@db (ada/cli TIME)
            effect postgres://shop:[masked]@db#0e065d of W1 intended: Migrate postgres://shop:[masked]@db (ada/cli TIME)

            delegations:
            packet P1 open: Point rate at postgres://shop:[masked]@db; scope shop/tax.py::rate (ada/cli TIME)

            journal, from the latest:
            ada/cli TIME progress: Opened postgres://shop:[masked]@db
            ada/cli TIME plan

            next: lodemap work done W1 --command CMD --exit-code N --covers TARGET

            $ contract status C1
            contract C1 in_force, generation 1: Rules (spec.md is current)
            clauses 0 c0, 2 c1, 0 c2, 0 c3

            generations:
            1 2f37b9af0b7f (ada/cli TIME)

            clauses:
            # Rules (contract C1)
            44b1635 c1
              | The shop must use postgres://shop:[masked]@db.
            f760695 c1
              | It must call `rate`.
        "#]],
    );
}

#[test]
fn ids_are_stored_whatever_they_look_like() {
    let team = Team::new(Backend::Embedded, "//- token=a1b2c3d4/tax.py\ndef rate(): return 19");
    team.given("work enter Round\nwork plan W1 --scope rate\naudit start rate\nmemory remember Percents --about rate");
    team.given("work evidence W1 --command pytest --exit-code 0 --covers rate\naudit next A1");
    team.given("audit record A1 rate --finding no_issue --impact none\nwork delegate W1 'Round rate'");
    let log = team.run_raw("store export");
    assert!(log.contains("token=a1b2c3d4/tax.py::rate") && !log.contains("masked"), "{log}");
}

#[test]
fn an_imported_log_stays_as_it_is_and_its_work_goes_on() {
    let team = Team::new(Backend::Embedded, SHOP);
    let (request, criterion) = (with_urls("Move to URL"), with_urls("It takes URL"));
    let terms = json!({"request": request, "kind": "change", "criteria": [criterion], "baseline": {"dirty": []}});
    let intent = work::effect::Intent { key: with_urls("URL"), text: request.clone(), required: false };
    let changes = [work::Change::Entered(serde_json::from_value(terms).unwrap()), work::Change::EffectIntended(intent)];
    let events = changes.map(|change| Event { record: "w-0123456789".into(), change: Change::Work(change) });
    let author = Author { actor: "ada/cli".into(), role: Role::Worker, channel: "cli".into() };
    let draft = Draft { author, key: None, request: String::new() };
    let entry = Entry::new(&Head::default(), &draft, "key", 1_700_000_000_000, &events, || "salt".into());
    team.workspace.write("../old.jsonl", format!("{}\n", json!(entry)));
    team.given("store import ../old.jsonl\nwork status");
    team.given(&with_urls("work enter 'Move to URL'\nwork effect W1 URL intend 'Move to URL' --optional"));
    let exported: Value = serde_json::from_str(&team.run_raw("store export")).unwrap();
    assert_eq!((&exported["hash"], &exported["events"]), (&json!(entry.hash), &json!(entry.events)));

    team.given(
        "work plan W1 --scope rate\nwork evidence W1 --command pytest --exit-code 0 --covers test_total\nwork done W1",
    );
    let verify = "work verify W1 --result pass --observed Seen --criterion 1 --actor bob/cli --role verifier";
    assert_eq!(team.json(verify)["assurance"], "verified");
    assert!(!team.succeed("work status W1").contains("masked"));
}
