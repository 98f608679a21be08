//! What git tells `north`: uncommitted files, like commits, and the precedent.

use expect_test::expect;
use serde_json::{Value, json};

use super::{ask, ask_json};
use crate::harness::Workspace;
use crate::peer::Peer;

#[test]
fn uncommitted_changes_and_history_break_a_tie() {
    let workspace = Workspace::new("");
    let write = |name: &str, version: u32| workspace.write(name, format!("def retry():\n    return {version}\n"));
    let commit = |name: &str, version, subject: &str| {
        write(name, version);
        workspace.git("add -A");
        workspace.git(&format!("commit -qm '{subject}'"));
    };
    let first = |task| ask_json(&workspace, "", task)["files"][0]["path"].clone();
    workspace.git("init -q");
    (100..120).for_each(|version| commit("one.py", version, "Tidy"));
    commit("two.py", 119, "Add a backoff");
    assert_eq!(first("retry"), "one.py");
    assert_eq!(first("retry with backoff"), "two.py");
    write("two.py", 120);
    assert_eq!(first("retry"), "two.py");

    let mut server = Peer::server(&mut workspace.command("mcp"));
    let mut is_uncommitted = || server.call("north", json!({ "task": "retry" })).contains("uncommitted");
    assert!(is_uncommitted() && is_uncommitted());
    workspace.git("commit -qam Tidy");
    assert!(!is_uncommitted());
    write("two.py", 121);
    assert!(is_uncommitted());
}

/// Two notifiers were added and a cache was mended, among commits that are about nothing.
fn alerts() -> Workspace {
    let workspace = Workspace::new("");
    workspace.git("init -q");
    let commit = |subject: &str, files: &[(&str, &str)]| {
        files.iter().for_each(|(path, text)| workspace.write(path, text));
        workspace.git("add -A");
        workspace.git(&format!("commit -qm '{subject}'"));
    };
    let notifier = "def send(alert):\n    return alert\n";
    commit("Start", &[("app/registry.py", "NOTIFIERS = []\n"), ("app/cache.py", "def evict(entries):\n    pass\n")]);
    commit("Add the mail notifier", &[("app/notifiers/mail.py", notifier), ("app/registry.py", "NOTIFIERS = [1]\n")]);
    commit(
        "feat: add a pager notifier",
        &[
            ("app/notifiers/pager.py", notifier),
            ("app/notifiers/pager.html", "<p>pager</p>\n"),
            ("app/registry.py", "NOTIFIERS = [1, 2]\n"),
        ],
    );
    commit("Add a timeout to each notifier", &[("app/registry.py", "NOTIFIERS = [1, 2]\nTIMEOUT = 5\n")]);
    let token = format!("ghp_{}", "a1B2c3D4e5F6".repeat(3));
    commit(
        &format!("Evict stale entries for {token}"),
        &[("app/cache.py", "def evict(entries):\n    entries.clear()\n")],
    );
    (0..20).for_each(|number| commit("Tidy", &[("notes.txt", &number.to_string())]));
    workspace
}

/// The text about the precedent, without the commit's id.
fn precedent(workspace: &Workspace, task: &str) -> String {
    let text = ask(workspace, "", task).stdout;
    let (place, section) =
        text.split("\n\n").enumerate().find(|(_, section)| section.starts_with("precedent")).unwrap();
    format!("section {place}\n{}\n", section.split_once('\n').unwrap().1.trim_end())
}

#[test]
fn the_commit_that_added_the_like_comes_first() {
    let workspace = alerts();
    expect![[r#"
        section 1
          | feat: add a pager notifier
          app/registry.py
          app/notifiers/{pager.html,pager.py}
    "#]]
    .assert_eq(&precedent(&workspace, "Add a Matrix notifier"));

    let answer = ask_json(&workspace, "", "Add a Matrix notifier");
    let commit = answer["precedent"]["commit"].as_str().unwrap();
    workspace.git(&format!("cat-file -e {commit}:app/notifiers/pager.py"));
    assert_eq!(answer["precedent"]["subject"], "feat: add a pager notifier");
    assert_eq!(answer["precedent"]["files"].as_array().unwrap().len(), 3);
}

#[test]
fn a_precedent_follows_a_rename_and_hides_a_credential() {
    let workspace = alerts();
    workspace.git("mv app/cache.py app/store.py");
    workspace.git("commit -qm Move");
    expect![[r#"
        section 2
          | Evict stale entries for ghp_[masked]
          app/store.py
    "#]]
    .assert_eq(&precedent(&workspace, "stale entries are never evicted"));
}

#[test]
fn one_shared_word_makes_no_precedent() {
    assert_eq!(ask_json(&alerts(), "", "the notifier drops an alert")["precedent"], Value::Null);
}
