//! `store` and `status` and the workspace's key.

use std::fs;

use expect_test::expect;

use super::mongod::fresh_database;
use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(an_export_comes_back_whole, clones_and_worktrees_share_a_ledger);

#[test]
fn reads_create_no_store() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.check(
        "status",
        expect![[r#"
            $ status
            health: ok
            store: STORE (embedded)
            workspace: $ROOT, 0 entries
            open: audit 0, work 0, note 0
            map: none built yet
        "#]],
    );
    team.given("north rate\nexplore rate\naudit status\nstore verify\nstore export");
    let beside = |name| team.workspace.root().with_file_name(name);
    assert!(!beside("data").exists() && !beside("cache").join("ledger").exists());
}

fn an_export_comes_back_whole(backend: Backend) {
    let (from, to) = (Team::new(Backend::Embedded, SHOP), Team::new(backend, SHOP));
    from.given("audit start rate --goal größe\naudit record A1 rate --finding issue --impact expand");
    from.given("store export out.jsonl");
    let export = fs::read_to_string(from.workspace.root().join("out.jsonl")).unwrap();
    assert_eq!(export, from.run_raw("store export"));
    to.workspace.write("altered.jsonl", export.replace("größe", "size"));
    to.workspace.write("cut.jsonl", &export[..export.len() - 9]);
    to.workspace.write("headless.jsonl", export.split_once('\n').unwrap().1);
    to.check_refused(
        "store import altered.jsonl
         store import cut.jsonl
         store import headless.jsonl
         store import missing.jsonl
         store export missing/out.jsonl",
        expect![[r#"
            $ store import altered.jsonl
            error[INVALID_EXPORT]: line 1 is no part of a whole export: entry 1 has content that does not match its digest
            next: export the ledger again: lodemap store export
            exit 1

            $ store import cut.jsonl
            error[INVALID_EXPORT]: line 2 is no part of a whole export: it is not JSON
            next: export the ledger again: lodemap store export
            exit 1

            $ store import headless.jsonl
            error[INVALID_EXPORT]: line 1 is no part of a whole export: entry 1 is missing
            next: export the ledger again: lodemap store export
            exit 1

            $ store import missing.jsonl
            error[INVALID_ARGUMENT]: cannot read missing.jsonl: No such file or directory (os error 2)
            next: name a file that `store export` wrote
            exit 2

            $ store export missing/out.jsonl
            error[OUTPUT_FAILED]: cannot write missing/out.jsonl: its folder does not exist
            next: name another file
            exit 3
        "#]],
    );
    let windows = format!("\u{feff}{}\r\n", export.replace('\n', "\r\n"));
    to.workspace.write("utf8.jsonl", &windows);
    to.workspace.write("utf16.jsonl", windows.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    to.check(
        "store import utf16.jsonl\nstore import utf8.jsonl\nstore verify",
        expect![[r#"
        $ store import utf16.jsonl
        entries in STORE: 2 added, 0 already there

        $ store import utf8.jsonl
        entries in STORE: 0 added, 2 already there

        $ store verify
        intact up to entry 2, hash HASH
    "#]],
    );
    assert_eq!(to.json("store verify")["hash"], from.json("store verify")["hash"]);
}

#[test]
fn two_teammates_bring_their_ledgers_into_mongodb() {
    let uri = fresh_database();
    let remotes = [("ada", "https://ada:secret@example.com/team/shop.git"), ("bob", "git@example.com:team/shop")];
    let teams = remotes.map(|(name, remote)| {
        let team = Team::new(Backend::Embedded, SHOP);
        team.workspace.git(&format!("remote add origin {remote}"));
        team.given(&format!("audit start rate --goal {name} --actor {name}/cli --idempotency-key 1"));
        let copied = [(); 2].map(|()| team.json(&format!("store copy {uri}"))["added"].clone());
        assert_eq!(copied, [1, 0]);
        Team { uri: Some(uri.clone()), ..team }
    });
    teams[0].check(
        "status\nstore verify",
        expect![[r#"
            $ status
            health: ok
            store: STORE (mongodb)
            workspace: example.com/team/shop, 2 entries
            open: audit 2, work 0, note 0
              A2 open: bob (bob/cli TIME)
              A1 open: ada (ada/cli TIME)
            map: 5 files (4 python), 10 symbols, 15 edges
            calls: 100.0% resolved (4 internal, 2 foreign, 0 unresolved), and 0 of a variable
            built: just now

            $ store verify
            intact up to entry 2, hash HASH
        "#]],
    );
}

fn clones_and_worktrees_share_a_ledger(backend: Backend) {
    let team = Team::without_git(backend, SHOP);
    team.given("audit start rate");
    for arguments in ["init -q", "add .", "commit -qm first", "worktree add -q ../tree", "clone -q . ../clone"] {
        team.workspace.git(arguments);
    }
    let audits = |root| team.json(&format!("-C {root} audit status"))["open"].clone();
    assert_eq!([".", "shop", "../tree", "../clone"].map(audits), [1; 4]);
    team.workspace.git("remote add origin https://example.com/team/shop");
    assert_eq!(audits("."), 1);
    team.given("audit start total");
    assert_eq!([".", "../tree", "../clone"].map(audits), [2; 3]);
    team.workspace.git("remote set-url origin https://example.com/team/store");
    team.given("audit start label");
    team.check(
        "store link git@example.com:team/shop.git",
        expect![[r#"
        $ store link git@example.com:team/shop.git
        example.com/team/shop now names this workspace; entries brought over: 2

        next: lodemap status
    "#]],
    );
    assert_eq!([".", "../clone"].map(audits), [3; 2]);
}
