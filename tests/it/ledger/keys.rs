//! Which records a checkout is served, as repositories are replaced, moved, cloned and given other remotes.

use std::fs;

use expect_test::expect;

use super::team::{SHOP, Team};
use super::{Backend, on_both_stores};

on_both_stores!(
    an_unrelated_repository_in_the_same_folder_starts_afresh,
    a_moved_folder_is_told_where_its_records_are,
    two_users_repositories_on_one_host_are_apart,
);

const URL: &str = "https://example.com/team/shop";

/// The texts of the notes that a checkout is served, sorted.
#[track_caller]
fn notes(team: &Team, root: &str) -> String {
    let recalled = team.succeed(&format!("-C {root} memory recall"));
    let mut texts: Vec<&str> = recalled.lines().filter_map(|line| line.trim().strip_prefix("| ")).collect();
    texts.sort_unstable();
    texts.join(" ")
}

fn git(team: &Team, script: &str) {
    script.split("; ").for_each(|arguments| team.workspace.git(arguments));
}

/// Puts a repository with a history of its own in the root's place, and keeps what was there as `../NAME`.
fn replace(team: &Team, name: &str) {
    let root = team.workspace.root();
    fs::rename(root, root.with_file_name(name)).unwrap();
    team.workspace.add(SHOP);
    git(team, &format!("init -q; add .; commit -qm after-{name}"));
}

fn remove(team: &Team, name: &str) {
    // Git's objects are read-only, which stops `remove_dir_all` under wine.
    let mut shell = team.workspace.program("sh");
    assert!(
        shell
            .args(["-c", &format!("rm -rf {name}")])
            .current_dir(team.workspace.root().parent().unwrap())
            .status()
            .unwrap()
            .success()
    );
}

/// Leaves the embedded store as the first release, which knew no tenants, would have written it.
fn forget_tenants(team: &Team) {
    let store = rusqlite::Connection::open(team.workspace.root().with_file_name("data").join("ledger.sqlite")).unwrap();
    assert!(store.execute("DELETE FROM entries WHERE workspace LIKE '*folder:%'", []).unwrap() > 0);
}

/// Puts a new clone of the root in its place.
fn clone_afresh(team: &Team, options: &str) {
    let root = team.workspace.root();
    fs::rename(root, root.with_file_name("old")).unwrap();
    fs::create_dir(root).unwrap();
    git(team, &format!("clone -q {options} file://{} .; remote remove origin", root.with_file_name("old").display()));
    remove(team, "old");
}

fn an_unrelated_repository_in_the_same_folder_starts_afresh(backend: Backend) {
    let team = Team::new(backend, SHOP);
    team.given("memory remember Ant");
    replace(&team, "first");
    team.check("memory recall", expect![[r#"
        $ memory recall
        no note matches, of 0 notes

        gap: the records of another repository that lay in this folder are left out; if it is this one: lodemap store link $ROOT
        next: lodemap memory remember TEXT --about TARGET
    "#]]);
    git(&team, "clone -q . ../clone");
    assert_eq!(notes(&team, "../clone"), "");
    team.given("memory remember Bee");
    assert_eq!([".", "../clone"].map(|root| notes(&team, root)), ["Bee"; 2]);

    // Neither the link that a remote leaves behind, nor a remote of its own, leads a newcomer to them.
    git(&team, &format!("remote add origin {URL}"));
    team.given("memory remember Cat");
    assert_eq!(notes(&team, "."), "Bee Cat");
    replace(&team, "second");
    assert_eq!(notes(&team, "."), "");
    git(&team, "remote add origin https://example.com/other/shop");
    team.given("memory remember Dog");
    assert_eq!([".", "../second"].map(|root| notes(&team, root)), ["Dog", "Bee Cat"]);

    remove(&team, "root");
    fs::rename(team.workspace.root().with_file_name("first"), team.workspace.root()).unwrap();
    assert_eq!(notes(&team, "."), "Ant");
}

#[test]
fn a_repository_keeps_its_records_through_a_new_history_or_a_new_clone() {
    let team = Team::without_git(Backend::Embedded, SHOP);
    team.given("memory remember Ant");
    git(&team, "init -q");
    team.given("memory remember Bee");
    git(&team, "add .; commit -qm first");
    team.given("memory remember Cat");
    git(&team, "commit -q --amend -m anew; reflog expire --expire=now --all; gc -q --prune=now");
    team.given("memory remember Dog");
    git(&team, "commit -q --allow-empty -m second");
    clone_afresh(&team, "");
    assert_eq!(notes(&team, "."), "Ant Bee Cat Dog");
    team.given("memory remember Eel");
    clone_afresh(&team, "--depth 1");
    assert_eq!(notes(&team, "."), "Ant Bee Cat Dog Eel");
}

#[test]
fn a_shallow_clone_finds_its_records() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("memory remember Ant --about rate");
    git(&team, "commit -q --allow-empty -m second; commit -q --allow-empty -m third");
    clone_afresh(&team, "");
    git(&team, &format!("clone -q --depth 1 file://{} ../shallow", team.workspace.root().display()));
    assert_eq!(notes(&team, "../shallow"), "Ant");
    forget_tenants(&team);
    assert_eq!(notes(&team, "../shallow"), "Ant");
    git(&team, &format!("remote add origin {URL}; -C ../shallow remote set-url origin {URL}"));
    team.given("memory remember Bee");
    assert_eq!(notes(&team, "../shallow"), "Ant Bee");
}

#[test]
fn a_log_of_the_first_release_goes_by_its_commits() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("memory remember Ant --about rate");
    forget_tenants(&team);
    assert_eq!(notes(&team, "."), "Ant");
    clone_afresh(&team, "");
    assert_eq!(notes(&team, "."), "Ant");
    replace(&team, "first");
    assert_eq!(notes(&team, "."), "");
    team.given(&format!("store link {}", team.workspace.root().display()));
    assert_eq!(notes(&team, "."), "Ant");
}

#[test]
fn a_log_of_the_first_release_without_commits_is_served_until_it_is_linked() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("memory remember Ant");
    forget_tenants(&team);
    clone_afresh(&team, "");
    git(&team, &format!("remote add origin {URL}"));
    team.given("memory remember Bee");
    assert_eq!(notes(&team, "."), "Ant Bee");
    forget_tenants(&team);
    replace(&team, "first");
    assert_eq!(notes(&team, "."), "");
}

#[test]
fn a_log_of_the_first_release_is_not_that_of_a_history_that_began_later() {
    let team = Team::new(Backend::Embedded, SHOP);
    team.given("memory remember Ant");
    forget_tenants(&team);
    replace(&team, "first");
    let mut amend = team.workspace.program("git");
    amend.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "commit", "-q", "--amend", "-m", "x"]);
    assert!(amend.env("GIT_COMMITTER_DATE", "2090-01-01T00:00:00Z").status().unwrap().success());
    assert_eq!(notes(&team, "."), "");
}

fn a_moved_folder_is_told_where_its_records_are(backend: Backend) {
    let team = Team::new(backend, SHOP);
    git(&team, "clone -q . ../here; -C ../here remote remove origin");
    team.given("-C ../here memory remember Ant");
    let beside = |name| team.workspace.root().with_file_name(name);
    fs::rename(beside("here"), beside("there")).unwrap();
    let link = format!("store -C ../there link {}", crate::harness::spelt(&beside("here")));
    for line in ["status", "memory recall", "north", "memory remember Bee", "status"] {
        let answer = team.run(&format!("-C ../there {line}"));
        assert!(answer.contains(&format!("lodemap {link}\n")), "{line}: {answer}");
    }
    team.given(&link);
    assert_eq!(notes(&team, "../there"), "Ant Bee");
    assert!(!team.run("-C ../there status").contains("store link"));

    team.workspace.write("../other/a.py", "");
    git(&team, "-C ../other init -q; -C ../other add .; -C ../other commit -qm other");
    assert!(!team.run("-C ../other status").contains("store link"));
}

#[test]
fn a_renamed_origin_finds_its_records() {
    let team = Team::new(Backend::Embedded, SHOP);
    git(&team, &format!("remote add backup https://example.com/backup/shop; remote add origin {URL}"));
    team.given("memory remember Ant");
    git(&team, "config branch.main.remote origin; remote rename origin upstream");
    team.given("memory remember Bee");
    git(&team, &format!("clone -q . ../clone; -C ../clone remote set-url origin {URL}"));
    assert_eq!([".", "../clone"].map(|root| notes(&team, root)), ["Ant Bee"; 2]);
    git(&team, "remote add origin https://example.com/ada/fork");
    team.check("memory recall", expect![[r#"
        $ memory recall
        no note matches, of 0 notes

        gap: records that may be this repository's lie under another key; if they are, and not a fork's, join them for good: lodemap store link example.com/team/shop
        next: lodemap memory remember TEXT --about TARGET
    "#]]);
}

#[test]
fn a_remote_that_is_only_added_brings_no_records_and_takes_none() {
    let team = Team::new(Backend::Embedded, SHOP);
    git(&team, &format!("init -q ../other; remote add origin {URL}"));
    team.given("memory remember Ant\n-C ../other memory remember Bee");
    git(&team, &format!("-C ../other remote add vendor {URL}"));
    team.given("-C ../other memory remember Cat");
    assert_eq!([".", "../other"].map(|root| notes(&team, root)), ["Ant", "Bee Cat"]);
}

#[test]
fn only_the_remote_that_was_cloned_stands_in_for_origin() {
    let team = Team::new(Backend::Embedded, SHOP);
    git(&team, &format!("clone -q -o upstream . ../clone; -C ../clone remote set-url upstream {URL}"));
    git(&team, "remote add deploy https://example.com/deploy/shop");
    assert_eq!(team.json("-C ../clone status")["workspace"], "example.com/team/shop");
    assert_eq!(team.json("status")["workspace"], crate::harness::spelt(team.workspace.root()));
}

fn two_users_repositories_on_one_host_are_apart(backend: Backend) {
    let team = Team::new(backend, SHOP);
    git(&team, "remote add origin alice@host:shop; clone -q . ../bob; -C ../bob remote set-url origin bob@host:shop");
    // The first release gave both this key.
    team.given("LODEMAP_WORKSPACE=host/shop memory remember Ant");
    assert_eq!([".", "../bob"].map(|root| notes(&team, root)), ["Ant"; 2]);
    team.given("memory remember Bee\n-C ../bob memory remember Cat\nmemory remember Dog");
    assert_eq!([".", "../bob"].map(|root| notes(&team, root)), ["Ant Bee Dog", "Ant Cat"]);
}

#[test]
fn the_addresses_of_an_azure_repository_share_their_records() {
    let team = Team::new(Backend::Embedded, SHOP);
    git(&team, "remote add origin https://team@dev.azure.com/team/web/_git/shop; clone -q . ../ssh");
    git(&team, "-C ../ssh remote set-url origin git@ssh.dev.azure.com:v3/team/web/shop");
    // The key that the first release gave to the second.
    team.given("LODEMAP_WORKSPACE=ssh.dev.azure.com/v3/team/web/shop memory remember Ant");
    assert_eq!([".", "../ssh"].map(|root| notes(&team, root)), ["Ant"; 2]);
    team.given("memory remember Bee\n-C ../ssh memory remember Cat");
    assert_eq!([".", "../ssh"].map(|root| notes(&team, root)), ["Ant Bee Cat"; 2]);
}

#[test]
fn a_repository_that_git_refuses_is_reported_and_not_written_to() {
    let team = Team::new(Backend::Embedded, SHOP);
    git(&team, &format!("remote add origin {URL}"));
    team.given("memory remember Ant");
    // With this, git takes every repository to be another user's.
    let foreign = "GIT_TEST_ASSUME_DIFFERENT_OWNER=1";
    team.check_refused(&format!("{foreign} memory remember Bee\n{foreign} memory recall"), expect![[r#"
        $ GIT_TEST_ASSUME_DIFFERENT_OWNER=1 memory remember Bee
        error[REPOSITORY_UNREADABLE]: git refuses the repository: detected dubious ownership in repository at '$ROOT'
        next: if you trust its owner, run `git config --global --add safe.directory $ROOT`
        exit 3

        $ GIT_TEST_ASSUME_DIFFERENT_OWNER=1 memory recall
        no note matches, of 0 notes

        gap: the repository's ledger may be another: git refuses the repository: detected dubious ownership in repository at '$ROOT'; if you trust its owner, run `git config --global --add safe.directory $ROOT`
        next: lodemap memory remember TEXT --about TARGET
    "#]]);
    assert_eq!(team.json(&format!("{foreign} status"))["health"], "degraded");
    team.workspace.write("../excludes", "private.txt\n");
    team.workspace.write("private.txt", "needle\n");
    git(&team, "config core.excludesFile ../excludes");
    assert_eq!(team.json(&format!("{foreign} find --text needle"))["hits"], serde_json::json!([]));
    let doctor = team.run(&format!("{foreign} doctor"));
    assert!(doctor.contains("FAILED  git: git refuses the repository") && doctor.ends_with("exit 1\n"), "{doctor}");
    git(&team, &format!("config --global --add safe.directory {}", team.workspace.root().display()));
    assert!(team.run(&format!("{foreign} memory recall")).contains("Ant"));
    assert_eq!(team.json(&format!("{foreign} status"))["health"], "ok");

    team.workspace.write(".git/config", "[remote");
    assert_eq!(team.json("memory remember Bee")["error"]["code"], "REPOSITORY_UNREADABLE");
}
