//! The hook after each edit: what it tells, and when it stays silent.

use std::fs::File;
use std::path::{Path, PathBuf};
use std::thread;
use std::time::{Duration, SystemTime};

use expect_test::expect;
use lodemap_analysis::count;
use serde_json::{Value, json};

use super::SHOP;
use crate::harness::{Outcome, Workspace};

const SILENT: &str = "";
const MENDED: &str = "lodemap: the places named before are no longer broken\n";
const RENAMED: &str = "def vat(country):\n    return 19\n";

/// A busy machine must not make the hook give up.
fn output(workspace: &Workspace, host: &str, event: &str) -> String {
    let outcome = Outcome::of(&mut workspace.command(&format!("hook {host} --after-edit --wait 600")), event);
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), ""));
    assert!(outcome.stdout.len() < 1000, "{}", outcome.stdout);
    outcome.stdout
}

fn told_to(workspace: &Workspace, conversation: &str) -> String {
    let event = json!({"session_id": conversation, "tool_input": {"file_path": "README.md"}});
    let output: Value = serde_json::from_str(&output(workspace, "claude", &event.to_string())).unwrap();
    output["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or(SILENT).to_owned()
}

fn told(workspace: &Workspace) -> String {
    told_to(workspace, "one")
}

fn renamed() -> Workspace {
    let workspace = Workspace::new(SHOP).committed();
    workspace.write("tax.py", RENAMED);
    workspace
}

fn backdate(workspace: &Workspace, path: &str) {
    let earlier = SystemTime::now() - Duration::from_secs(3600);
    File::options().write(true).open(workspace.root().join(path)).unwrap().set_modified(earlier).unwrap();
}

/// The first thing in a folder.
fn first_in(folder: &Path) -> PathBuf {
    folder.read_dir().unwrap().next().unwrap().unwrap().path()
}

/// The root's own folder in the cache.
fn cache_folder(workspace: &Workspace) -> PathBuf {
    first_in(&workspace.root().with_file_name("cache").join("maps"))
}

#[test]
fn a_break_is_told_once_to_each_conversation_and_again_if_it_comes_back() {
    let workspace = renamed();
    let first = told(&workspace);
    expect![[r#"
        lodemap: after the recent changes, 1 place to update:
        cart.py:1: rate was renamed to vat in tax.py
    "#]]
    .assert_eq(&first);
    assert_eq!(told(&workspace), SILENT);
    assert_eq!(told_to(&workspace, "two"), first);

    let cart = workspace.read("cart.py");
    for edited in [format!("import os\n\n{cart}"), format!("x = (\n{cart}"), cart] {
        workspace.write("cart.py", edited);
        assert_eq!(told(&workspace), SILENT);
    }
    workspace.git("restore tax.py");
    assert_eq!(told(&workspace), MENDED);
    assert_eq!(told(&workspace), SILENT);
    workspace.write("tax.py", RENAMED);
    assert_eq!(told(&workspace), first);
}

#[test]
fn a_long_list_is_handed_out_as_it_gets_done() {
    let workspace = Workspace::new(SHOP);
    let path = |number| format!("callers_of_the_rate/number_{number:02}.py");
    (0..60).for_each(|number| workspace.write(&path(number), "from tax import rate\n"));
    workspace.write("cart.py", "");
    let workspace = workspace.committed();
    workspace.write("tax.py", RENAMED);

    let mut mended = 0;
    while mended < 60 {
        let list = told(&workspace);
        let named: Vec<_> = (0..60).filter(|&number| list.contains(&path(number))).collect();
        assert!(named.len() > 1 && named[0] == mended && list.contains(&format!("{} places", 60 - mended)), "{list}");
        mended += named.len();
        assert_eq!(list.contains(&format!("and {} more: lodemap impact --format breaks", 60 - mended)), mended < 60);
        workspace.write(&path(named[0]), "from tax import vat\n");
        let left = format!("lodemap: {} left to update: {}:1", count(59 - named[0], "place"), path(named[1]));
        assert!(told(&workspace).starts_with(&left));
        named.into_iter().for_each(|number| workspace.write(&path(number), "from tax import vat\n"));
    }
    assert_eq!(told(&workspace), MENDED);
    assert_eq!(told(&workspace), SILENT);
}

#[test]
fn a_commit_hides_no_break_and_repeats_none() {
    let workspace = Workspace::new(SHOP);
    workspace.write("web.py", "from cart import total\n");
    let workspace = workspace.committed();
    assert_eq!(told(&workspace), SILENT);
    workspace.write("tax.py", RENAMED);
    workspace.git("commit -qam rename");
    assert!(told(&workspace).contains("1 place"));
    workspace.git("commit -q --allow-empty -m more");
    assert_eq!(told(&workspace), SILENT);
    workspace.write("cart.py", workspace.read("cart.py").replace("def total", "def gross"));
    expect![[r#"
        lodemap: after the recent changes, 1 place to update:
        web.py:1: total was renamed to gross in cart.py
        also left: cart.py:1
    "#]]
    .assert_eq(&told(&workspace));
}

#[test]
fn what_was_broken_before_the_conversation_is_not_told() {
    let workspace = Workspace::new(SHOP);
    workspace.add("//- text.py\ndef label(): ...\n//- web.py\nfrom text import label");
    let workspace = workspace.committed();
    workspace.write("tax.py", RENAMED);
    backdate(&workspace, "tax.py");
    workspace.write("text.py", "");
    expect![[r#"
        lodemap: after the recent changes, 1 place to update:
        web.py:1: label no longer exists; it was text.py::label
    "#]]
    .assert_eq(&told(&workspace));
    workspace.write("tax.py", format!("{RENAMED}ZERO = 0\n"));
    assert_eq!(told(&workspace), SILENT);
}

#[test]
fn each_host_is_answered_in_its_own_form() {
    let workspace = renamed();
    let events = [
        ("codex", r#"{"session_id": "a"}"#),
        ("gemini", r#"{"session_id": "b"}"#),
        ("vscode", r#"{"sessionId": "c"}"#),
        ("cursor", "\u{feff}{\"conversation_id\": \"d\"}"),
        ("claude", r#"{"conversation_id": "e", "cursor_version": "3"}"#),
        ("claude", r#"{"session_id": "a", "agent_id": "f"}"#),
        ("claude", "no JSON"),
        ("claude", "[]"),
    ];
    expect![[r#"
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n","hookEventName":"PostToolUse"}}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n","hookEventName":"AfterTool"}}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n","hookEventName":"PostToolUse"}}
        {"additional_context":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n"}
        {"additional_context":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n"}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n","hookEventName":"PostToolUse"}}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 1 place to update:\ncart.py:1: rate was renamed to vat in tax.py\n","hookEventName":"PostToolUse"}}
        {}
    "#]].assert_eq(&events.map(|(host, event)| output(&workspace, host, event)).concat());
}

#[test]
fn the_hooks_of_two_hosts_tell_once_between_them() {
    let workspace = renamed();
    for event in [r#"{"sessionId": "a", "tool_use_id": "1"}"#, r#"{"sessionId": "b"}"#] {
        let workspace = &workspace;
        let outputs = thread::scope(|scope| {
            let hooks = ["claude", "vscode"].map(|host| scope.spawn(move || output(workspace, host, event)));
            hooks.map(|hook| hook.join().unwrap())
        });
        assert_eq!(outputs.iter().filter(|output| *output != "{}\n").count(), 1, "{outputs:?}");
    }
}

#[test]
fn the_event_says_where_to_look_and_only_a_repository_is_mapped() {
    let workspace = Workspace::new(SHOP);
    assert_eq!(told(&workspace), SILENT);
    assert!(!workspace.root().with_file_name("cache").exists());

    let workspace = renamed();
    let from_home = |event: Value| {
        let mut hook = workspace.command("hook claude --after-edit --wait 600");
        Outcome::of(hook.current_dir(workspace.home()), event.to_string()).stdout
    };
    assert_eq!(from_home(json!({"cwd": "/gone"})), "{}\n");
    workspace.write("docs/a.md", "");
    assert!(from_home(json!({"cwd": workspace.root().join("docs")})).contains("cart.py:1"));
}

#[test]
#[cfg(unix)]
fn a_slow_check_gives_up_and_the_map_is_built_behind_it() {
    use std::os::unix::fs::PermissionsExt;
    use std::time::Instant;

    let workspace = renamed();
    // This git does not say which commit is checked out for as long as the hook that asks is alive.
    let git = workspace.home().join("git");
    let script = "#!/bin/sh\ncase \"$*\" in *--verify*) while kill -0 $PPID; do sleep 0.1; done;; esac\n\
                  PATH=${PATH#*:} exec git \"$@\"\n";
    std::fs::write(&git, script).unwrap();
    std::fs::set_permissions(&git, PermissionsExt::from_mode(0o755)).unwrap();
    let path = format!("{}:{}", workspace.home().display(), std::env::var("PATH").unwrap());

    let outcome = Outcome::of(workspace.command("hook claude --after-edit").env("PATH", path), "{}");
    assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "{}\n"));
    let start = Instant::now();
    let wait_until = |is_done: &dyn Fn() -> bool| {
        while !is_done() {
            assert!(start.elapsed() < Duration::from_secs(60));
            thread::sleep(Duration::from_millis(50));
        }
    };
    wait_until(&|| workspace.json("status")["map"]["files"] == 2);
    wait_until(&|| output(&workspace, "claude", "{}").contains("cart.py:1"));
}

#[test]
fn while_the_map_is_being_built_nothing_else_builds_it() {
    let workspace = Workspace::new(SHOP).committed();
    assert_eq!(told(&workspace), SILENT);
    let lock = File::open(cache_folder(&workspace).join("building")).unwrap();
    lock.lock().unwrap();
    workspace.write("tax.py", RENAMED);
    workspace.write("new.py", "");
    workspace.succeed("hook claude --build");
    assert_eq!(told(&workspace), SILENT);
    assert_eq!(workspace.json("status")["map"]["files"], 2);
    drop(lock);
    assert!(told(&workspace).contains("cart.py:1"));
}

#[test]
fn a_rename_reads_as_a_list_of_what_is_left() {
    let workspace = Workspace::new(SHOP);
    workspace.add("//- web.py\nimport tax\ndef home(): tax.rate('de')\ndef about(): tax.rate('fr')");
    let workspace = workspace.committed();
    let edits = [
        ("tax.py", "def rate", "def vat"),
        ("web.py", "rate('de')", "vat('de')"),
        ("web.py", "def home", "def start"),
        ("cart.py", "import rate", "import vat"),
        ("cart.py", "rate(", "vat("),
        ("web.py", "rate(", "vat("),
        ("web.py", "def start", "def home"),
    ];
    let answers = edits.map(|(path, old, new)| {
        workspace.write(path, workspace.read(path).replace(old, new));
        format!("# {path}: {new}\n{}", told(&workspace))
    });
    expect![[r#"
        # tax.py: def vat
        lodemap: after the recent changes, 3 places to update:
        cart.py:1, web.py:2, web.py:3: rate was renamed to vat in tax.py
        # web.py: vat('de')
        lodemap: 2 places left to update: cart.py:1, web.py:3
        # web.py: def start
        # cart.py: import vat
        lodemap: after the recent changes, 1 place to update:
        cart.py:4: rate was renamed to vat in tax.py
        also left: web.py:3
        # cart.py: vat(
        lodemap: 1 place left to update: web.py:3
        # web.py: vat(
        lodemap: the places named before are no longer broken
        # web.py: def home
    "#]]
    .assert_eq(&answers.concat());
}

#[test]
fn an_import_stands_for_its_uses_and_no_cause_is_crowded_out() {
    let workspace = Workspace::new("//- text.py\ndef label(): ...\n//- web.py\nimport text\ntext.label()");
    let rate = "def rate(country):\n    return {'de': 19, 'fr': 20}.get(country, 0)\n";
    workspace.write("tax.py", format!("ZERO = 0\n{rate}"));
    let path = |number| format!("callers_of_the_rate/number_{number:02}.py");
    let caller = |module| format!("from {module} import rate\ndef total(): return rate('de')\nrate('fr')\n");
    (0..40).for_each(|number| workspace.write(&path(number), caller("tax")));
    let workspace = workspace.committed();
    workspace.add("//- tax.py\nZERO = 0\n//- text.py\ndef label(language): ...");
    workspace.write("vat.py", rate);

    let list = told(&workspace);
    assert!(list.contains("41 places") && list.contains("\nweb.py:2: "), "{list}");
    assert!(!list.contains("_00.py:2") && !list.contains("_00.py:3"), "{list}");
    (0..40).for_each(|number| workspace.write(&path(number), caller("vat")));
    assert_eq!(told(&workspace), "lodemap: 1 place left to update: web.py:2\n");
}

#[test]
fn what_a_half_read_file_hides_is_neither_mended_nor_new() {
    let reshaped = "def rate(country, year):\n    return 19\n";
    let workspace = Workspace::new(SHOP).committed();
    let cart = workspace.read("cart.py");
    workspace.write("tax.py", reshaped);
    assert!(told_to(&workspace, "author").contains("cart.py:4"));
    backdate(&workspace, "tax.py");
    assert_eq!(told_to(&workspace, "heir"), SILENT);

    let edits = [
        ("cart.py", format!("x = (\n{cart}"), &["author", "heir", "latecomer"][..]),
        ("cart.py", cart, &["author", "heir", "latecomer"]),
        ("tax.py", reshaped.replace(", year):", ", year"), &["author", "heir"]),
        ("tax.py", reshaped.to_owned(), &["author", "heir"]),
    ];
    for (path, text, conversations) in edits {
        workspace.write(path, &text);
        for conversation in conversations {
            assert_eq!(told_to(&workspace, conversation), SILENT, "{conversation}: {text}");
        }
    }
}

#[test]
fn the_second_timeout_in_a_row_is_told_once() {
    let workspace = Workspace::new(SHOP).committed();
    assert_eq!(output(&workspace, "claude", "{}"), "{}\n");
    // A check waits for the state of its conversation.
    let path = first_in(&cache_folder(&workspace).join("conversations"));
    let state = File::open(&path).unwrap();
    let late = || Outcome::of(&mut workspace.command("hook claude --after-edit"), "{}").stdout;
    state.lock().unwrap();
    let answers = [late(), late(), late()];
    expect![[r#"
        {}
        {"hookSpecificOutput":{"additionalContext":"lodemap: this edit was not checked in time, and later ones may not be. To check them: lodemap impact --format breaks\n","hookEventName":"PostToolUse"}}
        {}
    "#]].assert_eq(&answers.concat());

    drop(state);
    workspace.write("tax.py", RENAMED);
    // The hook is silent until the build that the first timeout started is over.
    assert!((0..1000).any(|_| output(&workspace, "claude", "{}").contains("cart.py:1")));
    let state = File::open(&path).unwrap();
    state.lock().unwrap();
    assert_eq!([late(), late()], answers[..2]);
}

#[test]
fn a_usage_error_blocks_no_edit() {
    let workspace = Workspace::new(SHOP);
    for arguments in ["hook claude --after-edit --newer", "--json hook newer --after-edit", "hook --after-edit --wait"]
    {
        let outcome = workspace.run(arguments);
        assert_eq!((outcome.status, &*outcome.stdout), (Some(0), "{}\n"));
        assert!(outcome.stderr.starts_with("error[INVALID_ARGUMENT]"), "{}", outcome.stderr);
    }
    assert_eq!(workspace.run("hook claude --newer").status, Some(2));
}

#[test]
fn a_closed_standard_error_fails_no_hook() {
    let workspace = Workspace::new(SHOP);
    for arguments in ["hook claude --after-edit --newer", "hook claude -C gone"] {
        let (_, closed) = std::io::pipe().unwrap();
        let output = workspace.command(arguments).stderr(closed).output().unwrap();
        assert_eq!((output.status.code(), &*output.stdout), (Some(0), &b"{}\n"[..]));
    }
}
