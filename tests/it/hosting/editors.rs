//! A server that an editor starts from the user's own settings, and so in the home folder.

use serde_json::{Value, json};

use super::SHOP;
use super::setup::run;
use crate::harness::Workspace;
use crate::peer::{Client, Peer};

fn uri(folder: &std::path::Path) -> String {
    format!("file:///{}", lodemap_system::with_slashes(folder).trim_start_matches('/').replace(' ', "%20"))
}

#[test]
fn the_official_client_tells_it_the_open_folder_in_both_kinds_of_protocol() {
    let workspace = Workspace::new("");
    workspace.write("my shop/tax.py", "def rate(): ...\n");
    for mode in ["legacy", "auto"] {
        let mut command = Client::python(&workspace, mode);
        command.env("LODEMAP_TEST_ROOT", uri(&workspace.root().join("my shop"))).current_dir(workspace.home());
        let answer =
            Client::of(command.args([env!("CARGO_BIN_EXE_lodemap"), "mcp"])).call("find", json!({"query": "rate"}));
        assert!(answer["texts"][0].as_str().unwrap().starts_with("tax.py:1"), "{mode}: {answer}");
    }
}

#[test]
fn it_serves_what_is_open_at_each_call_and_nothing_else() {
    let workspace = Workspace::new("//- a/one.py\ndef rate(): ...\n//- b/two.py\ndef rate(): ...");
    let [a, b] = ["a", "b"].map(|name| workspace.root().join(name));
    let mut server = Peer::server_for(workspace.command("mcp").current_dir(workspace.home()), json!({"roots": {}}));
    let mut first_line = |open: &[&std::path::Path], root: Value| {
        let call = json!({"name": "find", "arguments": {"query": "rate", "root": root}});
        let question = server.request("tools/call", call);
        assert_eq!(question["method"], "roots/list");
        let roots: Vec<_> = open.iter().map(|folder| json!({"uri": uri(folder)})).collect();
        server.send(json!({"jsonrpc": "2.0", "id": question["id"], "result": {"roots": roots}}));
        let answer = server.receive().unwrap();
        answer["result"]["content"][0]["text"].as_str().unwrap().split([' ', '\n']).next().unwrap().to_owned()
    };
    assert_eq!(first_line(&[], Value::Null), "error[INVALID_ROOT]:");
    assert_eq!(first_line(&[&workspace.home()], Value::Null), "error[INVALID_ROOT]:");
    assert_eq!(first_line(&[&a], Value::Null), "one.py:1");
    assert_eq!(first_line(&[&a], json!(b)), "error[WRONG_WORKSPACE]:");
    assert_eq!(first_line(&[&b], Value::Null), "two.py:1");
    assert_eq!(first_line(&[&a, &b], Value::Null), "error[WRONG_WORKSPACE]:");
    assert_eq!(first_line(&[&a, &b], json!(b)), "two.py:1");
}

#[test]
fn a_server_that_is_started_in_an_unrelated_folder_follows_the_editor_too() {
    let workspace = Workspace::new("//- open/one.py\ndef rate(): ...\n//- plugin/two.py\ndef rate(): ...");
    let first_word = |open: &str| {
        let mut command = workspace.command("mcp");
        command.current_dir(workspace.root().join("plugin")).env("WORKSPACE_FOLDER_PATHS", workspace.root().join(open));
        Peer::server(&mut command).call("find", json!({"query": "rate"})).split(' ').next().unwrap().to_owned()
    };
    assert_eq!(["open", "gone", "."].map(first_word), ["one.py:1", "two.py:1", "two.py:1"]);
}

#[test]
fn cursor_may_name_its_folder_in_a_variable() {
    let workspace = Workspace::new(SHOP);
    let mut command = workspace.command("mcp");
    let mut server =
        Peer::server(command.current_dir(workspace.home()).env("WORKSPACE_FOLDER_PATHS", workspace.root()));
    assert!(server.call("find", json!({"query": "rate"})).starts_with("tax.py:1"));
}

#[test]
fn setup_takes_the_folder_out_of_a_users_entry_and_keeps_its_other_arguments() {
    let workspace = Workspace::new(SHOP);
    let entry = json!({"command": "lodemap", "args": ["-C", "${workspaceFolder}", "mcp", "--budget", "9000"]});
    workspace.write("../home/.cursor/mcp.json", json!({"mcpServers": {"lodemap": entry}}).to_string());
    assert!(run(&workspace, "doctor", &[]).contains("it does not start in a window without a folder"));
    run(&workspace, "setup cursor --user --yes", &[]);
    let settings: Value = serde_json::from_str(&workspace.read("../home/.cursor/mcp.json")).unwrap();
    assert_eq!(settings["mcpServers"]["lodemap"]["args"], json!(["mcp", "--budget", "9000"]));
}
