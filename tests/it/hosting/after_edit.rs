//! The hook after each edit: what it tells, and when it stays silent.

use std::fs::File;
use std::thread;
use std::time::{Duration, Instant, SystemTime};

use expect_test::expect;
use serde_json::{Value, json};

use super::SHOP;
use crate::harness::{Outcome, Workspace};

const SILENT: &str = "";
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

#[test]
fn a_break_is_told_once_to_each_conversation_and_again_if_it_comes_back() {
    let workspace = renamed();
    let first = told(&workspace);
    expect![[r#"
        lodemap: after the recent changes, 2 places to update:
        cart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py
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
        assert_eq!(told(&workspace), SILENT);
        named.into_iter().for_each(|number| workspace.write(&path(number), "from tax import vat\n"));
    }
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
    assert!(told(&workspace).contains("2 places"));
    workspace.git("commit -q --allow-empty -m more");
    assert_eq!(told(&workspace), SILENT);
    workspace.write("cart.py", workspace.read("cart.py").replace("def total", "def gross"));
    expect![[r#"
        lodemap: after the recent changes, 1 place to update:
        web.py:1: `total` was renamed to `gross` in cart.py
        also left: 2 places named before
    "#]]
    .assert_eq(&told(&workspace));
}

#[test]
fn what_was_broken_before_the_conversation_is_not_told() {
    let workspace = Workspace::new(SHOP);
    workspace.add("//- text.py\ndef label(): ...\n//- web.py\nfrom text import label");
    let workspace = workspace.committed();
    workspace.write("tax.py", RENAMED);
    let earlier = SystemTime::now() - Duration::from_secs(3600);
    File::options().write(true).open(workspace.root().join("tax.py")).unwrap().set_modified(earlier).unwrap();
    workspace.write("text.py", "");
    expect![[r#"
        lodemap: after the recent changes, 1 place to update:
        web.py:1: `label` no longer exists; it was text.py::label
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
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n","hookEventName":"PostToolUse"}}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n","hookEventName":"AfterTool"}}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n","hookEventName":"PostToolUse"}}
        {"additional_context":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n"}
        {"additional_context":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n"}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n","hookEventName":"PostToolUse"}}
        {"hookSpecificOutput":{"additionalContext":"lodemap: after the recent changes, 2 places to update:\ncart.py:1, cart.py:4: `rate` was renamed to `vat` in tax.py\n","hookEventName":"PostToolUse"}}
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
    let maps = workspace.root().with_file_name("cache").join("maps");
    let lock = File::open(maps.read_dir().unwrap().next().unwrap().unwrap().path().join("building")).unwrap();
    lock.lock().unwrap();
    workspace.write("tax.py", RENAMED);
    workspace.write("new.py", "");
    workspace.succeed("hook claude --build");
    assert_eq!(told(&workspace), SILENT);
    assert_eq!(workspace.json("status")["map"]["files"], 2);
    lock.unlock().unwrap();
    assert!(told(&workspace).contains("cart.py:1"));
}
