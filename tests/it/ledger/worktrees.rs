//! Work is shown and accepted from the checkout that has its edits.

use expect_test::expect;
use serde_json::json;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};
use crate::peer::Peer;

on_both_stores!(the_brief_and_the_acceptance_go_to_the_worktree);

const DUTCH: &str = "def rate(country):\n    return 21\n";

/// The main checkout has an edit of its own in the same file, and there is a third worktree.
fn claimed_in_a_worktree(backend: Backend) -> Team {
    let team = Team::new(backend, SHOP);
    ["worktree add -q ../dutch", "worktree add -q ../other"].iter().for_each(|arguments| team.workspace.git(arguments));
    team.given("-C ../dutch work enter 'Add the Dutch tax rate'");
    team.workspace.write("../dutch/shop/tax.py", DUTCH);
    team.given("-C ../dutch work done W1");
    team.edit("shop/tax.py", "19", "16");
    team
}

/// The name of the folder that the brief is of, and the lines that its diff adds.
fn briefed(team: &Team) -> String {
    let brief = team.json("work brief W1");
    let lines = brief["diff"].as_array().unwrap().iter().filter_map(|line| line.as_str()?.strip_prefix("+ "));
    let folder = brief["root"].as_str().unwrap().rsplit(std::path::MAIN_SEPARATOR).next().unwrap();
    format!("{folder}: {}", lines.map(str::trim).collect::<Vec<_>>().join("; "))
}

fn the_brief_and_the_acceptance_go_to_the_worktree(backend: Backend) {
    let team = claimed_in_a_worktree(backend);
    assert_eq!(briefed(&team), "dutch: return 21");

    let then = team.json("work brief W1")["shown"].as_str().unwrap().to_owned();
    team.workspace.write("../dutch/shop/tax.py", DUTCH.replace("21", "12"));
    team.workspace.git("worktree move ../dutch ../moved");
    assert_eq!(briefed(&team), "moved: return 12");
    let brief = team.json("work brief W1");
    assert_eq!(brief["changed_since_claimed"], json!(["shop/tax.py"]));
    assert_eq!(team.json(&format!("accept W1 --role person --shown {then}"))["error"]["code"], "CHANGED_SINCE_SHOWN");
    let now = brief["shown"].as_str().unwrap();
    assert_eq!(team.json(&format!("accept W1 --role person --shown {now}"))["assurance"], "accepted");
}

#[test]
fn a_server_names_the_worktree_and_shows_no_other_diff() {
    let team = claimed_in_a_worktree(Backend::Embedded);
    let id = team.json("work status W1")["id"].clone();
    let mut peer = Peer::server(&mut team.command("mcp"));
    let answer = peer.call("work", json!({"op": "brief", "id": id}));
    let worktree = team.workspace.root().with_file_name("dutch");
    assert!(answer.contains(&format!("the claimed edits are in {}", worktree.display())), "{answer}");
    assert!(
        !answer.contains("diff:") && !answer.contains("no code has changed") && !answer.contains("tax.py"),
        "{answer}"
    );
    assert!(peer.call("work", json!({"op": "brief", "id": id, "root": worktree})).contains("+    return 21"));
}

#[test]
fn a_verifier_passes_the_code_of_the_worktree() {
    let team = claimed_in_a_worktree(Backend::Embedded);
    team.given("-C ../dutch work evidence W1 --command 'make lint' --exit-code 0 --covers pyproject.toml");
    let id = team.json("work status W1")["id"].clone();
    let mut peer = Peer::server(&mut team.command("mcp --actor vera/agent --role verifier"));
    let refusal = peer.call("work", json!({"op": "verify", "id": id, "result": "pass", "observed": "Fine."}));
    assert!(refusal.starts_with("error[WORK_ELSEWHERE]"), "{refusal}");

    team.given("work verify W1 --actor vera/cli --role verifier --observed Fine. --result pass");
    let brief = team.json("work brief W1");
    assert_eq!((&brief["assurance"], &brief["changed_since"]), (&json!("verified"), &json!([])));
}

/// `claims.jsonl` is never written again.
#[test]
fn the_kept_claim_finds_its_edits() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.git("remote add origin https://example.com/team/shop");
    team.given(concat!("store import ", env!("CARGO_MANIFEST_DIR"), "/fixtures/ledger/claims.jsonl"));
    team.given("work status");
    assert_eq!(team.json("work brief W1")["whereabouts"], "absent");
    team.workspace.write("shop/tax.py", DUTCH);
    team.workspace.git("rm -q shop/web.py");
    let brief = team.json("work brief W1");
    assert_eq!((&brief["whereabouts"], &brief["changed_since_claimed"]), (&json!("here"), &json!([])));
}

#[test]
fn merged_work_is_here_whatever_its_line_ends() {
    let team = claimed_in_a_worktree(Backend::Embedded);
    team.workspace.write("shop/tax.py", DUTCH.replace('\n', "\r\n"));
    team.workspace.git("commit -qam merged");
    assert_eq!(briefed(&team), "root: return 21");
}

#[test]
fn work_that_is_in_no_worktree_can_only_be_rejected() {
    let team = claimed_in_a_worktree(Backend::Embedded);
    team.workspace.git("worktree remove --force ../dutch");
    team.workspace.write("../other/shop/tax.py", "def rate(country):\n    return 0\n");
    team.check_refused("work brief W1\naccept W1 --role person", expect![[r#"
        $ work brief W1
        work W1 done_claimed, unverified: Add the Dutch tax rate
        warning: none of the claimed edits is in this checkout or its worktrees: check out the work's branch, or send the work back
        kind: change; entered by ada/cli TIME; baseline: commit HASH
        claimed by ada/cli

        journal, from the latest:
        ada/cli TIME done

        allowed: evidence, effect, verify, accept, accept --reject, amend, resume, cancel

        $ accept W1 --role person
        error[WORK_ELSEWHERE]: none of the claimed edits is in this checkout or its worktrees
        next: check out the work's branch, or send the work back
        exit 1
    "#]]);
    assert_eq!(team.json("accept W1 --reject --reason Lost. --role person")["assurance"], "rejected");
}

#[test]
fn work_that_may_have_been_merged_and_edited_is_shown_with_that_doubt() {
    let team = claimed_in_a_worktree(Backend::Embedded);
    ["worktree remove --force ../dutch", "commit -qam later"]
        .iter()
        .for_each(|arguments| team.workspace.git(arguments));
    assert!(team.json("work brief W1")["caveats"][0].as_str().unwrap().ends_with("may be the diff of other work."));
}

#[test]
fn a_file_that_was_never_here_is_not_taken_for_its_removal() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.workspace.git("worktree add -q ../dutch");
    team.workspace.write("../dutch/draft.py", DUTCH);
    ["-C ../dutch add .", "-C ../dutch commit -qm draft"].iter().for_each(|arguments| team.workspace.git(arguments));
    team.given("-C ../dutch work enter 'Drop the draft'");
    team.workspace.git("-C ../dutch rm -q draft.py");
    team.given("-C ../dutch work done W1");
    assert_eq!(briefed(&team), "dutch: ");
}

#[test]
fn a_subfolder_does_not_show_part_of_a_claim() {
    let team = claimed_in_a_worktree(Backend::Embedded);
    let brief = team.json("-C tests work brief W1");
    assert!(brief["root"].as_str().unwrap().ends_with("dutch") && brief["diff"][0] == "--- a/shop/tax.py", "{brief}");
}
