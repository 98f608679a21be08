//! Claiming work in one call, and what its answer and its brief say is left.

use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::peer::Peer;

on_both_stores!(
    the_usual_path_is_two_calls,
    a_refused_claim_stores_no_evidence,
    open_findings_in_the_changed_code_are_named
);

const DONE: &str = "work done W1 --command pytest --exit-code 0 --covers tests";
const SITE: &str = r#"
    //- shop/templates/cart.html
    <p>{{ total }}</p>
    //- shop/limits.json
    {"items": 9}
    //- tests/test_limits.py
    def test_limits():
        assert open("shop/limits.json").read()
    //- deploy/site.yaml
    port: 80
    //- tests/data/prices.csv
    100
    //- tools/old.py
    def migrate():
        return 1
    //- tools/run.py
    def main():
        return 2

    def unused():
        return 3
"#;

fn the_usual_path_is_two_calls(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given("work enter 'Add the Dutch tax rate'");
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.check(
        DONE,
        expect![[r#"
        $ work done W1 --command pytest --exit-code 0 --covers tests
        work W1 done_claimed, unverified: Add the Dutch tax rate

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        next: lodemap work brief W1  # for another actor, who verifies it
    "#]],
    );
    assert_eq!(team.run_raw("store export").lines().filter(|line| line.contains("work_")).count(), 2);
    let verified = team.json("work verify W1 --actor vera/cli --role verifier --observed Ran. --result pass");
    assert_eq!(verified["assurance"], "verified");
}

#[test]
fn an_agent_claims_with_the_keys_of_evidence() {
    let team = Team::new(Backend::Embedded, SHOP);
    let id = team.json("work enter 'Review the cart'")["id"].clone();
    let mut peer = Peer::server(&mut team.command("mcp"));
    let done =
        json!({"op": "done", "id": id, "command": "pytest", "exit_code": 0, "covers": ["tests"], "text": "Fine."});
    let answer = peer.call("work", done);
    assert!(answer.contains("done_claimed") && answer.contains("reusable: `pytest` exited with 0"), "{answer}");
}

fn a_refused_claim_stores_no_evidence(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given("work enter 'Round totals'\nwork pause W1");
    team.check_refused(
        &format!("{DONE}\nwork done W1 --covers tests\nwork done W1 --command pytest\n{DONE} nowhere"),
        expect![[r#"
            $ work done W1 --command pytest --exit-code 0 --covers tests
            error[ILLEGAL_STEP]: `done` is no step for work that is paused
            next: the legal steps are amend, block, resume, cancel
            exit 1

            $ work done W1 --covers tests
            error[INVALID_ARGUMENT]: the following required arguments were not provided: <--command <CMD>|--junit <FILE>|--audit <ID>>
            next: see `lodemap work done --help`
            exit 2

            $ work done W1 --command pytest
            error[INVALID_ARGUMENT]: the following required arguments were not provided: --exit-code <N>
            next: see `lodemap work done --help`
            exit 2

            $ work done W1 --command pytest --exit-code 0 --covers tests nowhere
            error[UNKNOWN_TARGET]: nothing matches `nowhere`
            next: give a name, a path, PATH:LINE or an id, or search: lodemap find nowhere
            exit 1
        "#]],
    );
}

#[test]
fn a_claim_says_that_its_evidence_failed() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("work enter 'Round totals'");
    team.check(
        "work done W1 --command pytest --exit-code 1 --covers tests",
        expect![[r#"
        $ work done W1 --command pytest --exit-code 1 --covers tests
        work W1 done_claimed, unverified: Round totals
        warning: it is claimed with evidence that failed: E1

        evidence:
        E1 reusable: `pytest` exited with 1; covers tests/ (ada/cli TIME)

        next: lodemap work brief W1  # for another actor, who verifies it
    "#]],
    );
}

#[test]
fn every_edit_that_no_evidence_covers_is_named() {
    let team = Team::new(Backend::Embedded, &format!("{}{SITE}", SHOP.trim_end()));
    team.given("work enter 'Round totals'");
    team.edit("shop/cart.py", "/ 100", "// 100");
    team.edit("shop/web.py", "from shop", "import os\nfrom shop");
    team.edit("tests/data/prices.csv", "100", "101");
    team.edit("pyproject.toml", "shop", "store");
    team.edit("shop/templates/cart.html", "total", "rounded");
    team.edit("shop/limits.json", "9", "8");
    team.edit("deploy/site.yaml", "80", "8080");
    team.edit("tools/run.py", "def unused():\n    return 3", "");
    team.workspace.write("web/templates/page.html", "<p>{{ rounded }}</p>");
    team.workspace.write("web/logo.png", b"\x89PNG\0\0");
    team.workspace.git("rm -q tools/old.py");
    team.check(
        DONE,
        expect![[r#"
            $ work done W1 --command pytest --exit-code 0 --covers tests
            work W1 done_claimed, unverified: Round totals

            evidence:
            E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

            changed, and covered by no evidence:
            deploy/site.yaml
            shop/templates/cart.html
            shop/web.py (imports)
            tools/old.py (removed)
            tools/run.py::unused (removed)
            web/logo.png
            web/templates/page.html

            next: lodemap work brief W1  # for another actor, who verifies it
        "#]],
    );
    team.check(
        "work evidence W1 --command 'make site' --exit-code 0 --covers deploy web tools shop/web.py",
        expect![[r#"
            $ work evidence W1 --command 'make site' --exit-code 0 --covers deploy web tools shop/web.py
            work W1 done_claimed, unverified: Round totals

            evidence:
            E2 reusable: `make site` exited with 0; covers deploy/, web/, tools/, shop/web.py (ada/cli TIME)
            E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

            changed, and covered by no evidence:
            shop/templates/cart.html
        "#]],
    );
}

#[test]
fn a_binary_file_that_was_already_dirty_counts_once_it_is_edited_again() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.write("logo.png", b"\x89PNG\0first");
    team.given("work enter 'Redraw the logo'");
    assert_eq!(team.json("work status W1")["uncovered_others"], json!([]));
    team.workspace.write("logo.png", b"\x89PNG\0second");
    assert_eq!(team.json("work done W1")["uncovered_others"], json!([{"id": "logo.png", "change": "edited"}]));
}

#[test]
#[cfg(unix)]
fn the_diff_says_what_it_cannot_show() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let team = Team::new(Backend::Embedded, SHOP);
    let workspace = &team.workspace;
    workspace.write("logo.png", b"\x89PNG\0first");
    workspace.write("old.bin", b"\0\x01");
    workspace.write("run.sh", "echo run\n");
    workspace.write("notes.txt", "one\ntwo\n");
    ["add .", "commit -qm second"].iter().for_each(|arguments| workspace.git(arguments));
    team.given("work enter 'Tidy up'");
    workspace.write("logo.png", b"\x89PNG\0second");
    workspace.write("notes.txt", "one\r\ntwo\r\n");
    workspace.write("empty.txt", "");
    workspace.write("long.txt", format!("{}the end\n", "é".repeat(420)));
    workspace.git("rm -q old.bin");
    std::fs::set_permissions(workspace.root().join("run.sh"), PermissionsExt::from_mode(0o755)).unwrap();
    symlink("../elsewhere", workspace.root().join("link")).unwrap();

    let brief = team.run("work brief W1").replace(&"é".repeat(399), "é…");
    expect![[r#"
        diff:
        --- a/empty.txt
        +++ b/empty.txt
        \ added, and empty
        --- a/link
        +++ b/link
        \ added, and not shown: a link to ../elsewhere
        --- a/logo.png
        +++ b/logo.png
        \ changed, and not shown: binary
        --- a/long.txt
        +++ b/long.txt
        \ added
        @@ -0,0 +1 @@
        +é…… [cut: 28 more characters]
        --- a/notes.txt
        +++ b/notes.txt
        \ only its line ends or its encoding have changed
        --- a/old.bin
        +++ b/old.bin
        \ removed, and not shown: binary
        --- a/run.sh
        +++ b/run.sh
        \ its mode has changed: made executable

        gap: long lines of the diff are cut; with a budget of 0 they are whole
        next: lodemap work done W1 --command CMD --exit-code N --covers TARGET
    "#]]
    .assert_eq(&brief[brief.find("diff:").unwrap()..]);
    assert!(team.run("work brief W1 --budget 0").contains("éthe end\n"));
}

fn open_findings_in_the_changed_code_are_named(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given(
        "audit start rate label total
         audit record A1 rate --finding issue --impact none --text 'An unknown country pays nothing.'
         audit record A1 label --finding issue --impact none --text 'It is in English.'
         audit record A1 total --finding no_issue --impact none
         work enter 'Add the Dutch tax rate'",
    );
    team.edit("shop/tax.py", r#""fr": 20"#, r#""fr": 20, "nl": 21"#);
    team.edit("shop/cart.py", "/ 100", "// 100");
    team.given(DONE);
    assert_eq!(team.json("work brief W1")["findings"].as_array().map(Vec::len), Some(1));
    team.check(
        "work verify W1 --actor vera/cli --role verifier --observed Ran. --result pass",
        expect![[r#"
        $ work verify W1 --actor vera/cli --role verifier --observed Ran. --result pass
        work W1 closed, verified: Add the Dutch tax rate

        open findings in the changed code:
        A1 recheck: issue in shop/tax.py::rate: An unknown country pays nothing. (ada/cli TIME)
    "#]],
    );
}

#[test]
fn work_without_a_plan_needs_none_when_its_contract_changes() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.write("spec.md", "`rate` must not be negative.\n");
    team.given("contract promote spec.md --role person\nwork enter 'Round totals' --contract C1");
    team.workspace.write("spec.md", "`rate` must not be negative.\n\n`total` must round down.\n");
    team.given("contract promote spec.md --builds-on 1 --role person");
    team.edit("shop/cart.py", "/ 100", "// 100");
    team.check(
        &format!("{DONE}\nwork plan W1\n{DONE}"),
        expect![[r#"
        $ work done W1 --command pytest --exit-code 0 --covers tests
        error[BASELINE_DRIFT]: the work is bound to a generation of its contract that is no longer in force
          added 512677a c1: `total` must round down.
        next: read what has changed, and bind the work to the one in force: lodemap work plan W1  # needs no scope
        exit 1

        $ work plan W1
        work W1 active, unverified: Round totals

        next: lodemap work done W1 --command CMD --exit-code N --covers TARGET

        $ work done W1 --command pytest --exit-code 0 --covers tests
        work W1 done_claimed, unverified: Round totals

        evidence:
        E1 reusable: `pytest` exited with 0; covers tests/ (ada/cli TIME)

        changed, and covered by no evidence:
        spec.md

        next: lodemap work brief W1  # for another actor, who verifies it
    "#]],
    );
    assert!(!team.run("work brief W1").contains("outside_scope"));
}
