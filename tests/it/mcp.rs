//! `lodemap mcp`: the protocol, the schemas, the arguments and the roots.

use expect_test::{Expect, expect};
use serde_json::{Value, json};

use crate::harness::{HOME, Outcome, Workspace, spelt};
use crate::peer::{Client, Peer};

const NOTES: &str = "
    //- notes.md
    tea at four
    tea at five
    -tea or coffee
";

/// Makes each call, and compares all the answers.
#[track_caller]
fn check(workspace: &Workspace, command: &str, calls: &[(&str, Value)], expect: Expect) {
    let mut server = Peer::server(&mut workspace.command(command));
    let answers =
        calls.iter().map(|(tool, arguments)| format!("> {arguments}\n{}", server.call(tool, arguments.clone())));
    let stdout = answers.collect::<String>().replace("\n\n", "\n");
    let transcript = workspace.transcript(&Outcome { status: Some(0), stdout, stderr: String::new() });
    let lines = transcript.lines().map(|line| line.split(", revision ").next().unwrap().to_owned() + "\n");
    let scratch = &spelt(workspace.root().parent().unwrap());
    expect.assert_eq(&lines.collect::<String>().replace(scratch, "$ROOT/.."));
}

fn large_workspace() -> Workspace {
    let workspace = Workspace::new(NOTES);
    let functions: String = (0..40).map(|number| format!("def f{number}(x):\n    return f0(x) + {number}\n")).collect();
    (0..300).for_each(|number| workspace.write(&format!("m{number}.py"), &functions));
    workspace
}

#[test]
fn official_client_is_served_on_the_newest_protocol_and_an_older_one() {
    for (mode, protocol) in [("auto", "2026-07-28"), ("legacy", "2025-11-25")] {
        let workspace = large_workspace();
        let mut client = Client::start(&workspace, mode, "mcp");
        assert_eq!((&client.server["protocol"], &client.server["name"]), (&json!(protocol), &json!("lodemap")));
        assert!(client.server["instructions"].as_str().unwrap().len() < 1500);
        assert!(client.server["tools"].as_array().unwrap().contains(&json!("explore")));
        assert_eq!(workspace.json("status")["map"], Value::Null, "listing tools builds no map");

        let first = client.call("find", json!({"query": "four", "text": true}));
        assert_eq!(first["texts"], json!([workspace.run("find --text four").stdout]));
        assert_eq!((&first["structured"], &first["is_error"]), (&Value::Null, &json!(false)));
        let progress: Vec<f64> = first["progress"].as_array().unwrap().iter().filter_map(Value::as_f64).collect();
        assert!(!progress.is_empty() && progress.is_sorted_by(|a, b| a < b), "{progress:?}");

        workspace.write("notes.md", "edited\n");
        let edited = client.call("explore", json!({"target": "notes.md", "format": "json"}));
        assert_eq!(serde_json::from_str::<Value>(edited["texts"][0].as_str().unwrap()).unwrap()["source"], "edited");
        assert_eq!(client.call("explore", json!({"target": "nothing"}))["is_error"], true);
    }
}

#[test]
fn schemas_keep_to_what_every_host_accepts() {
    fn check_property(property: &Value) {
        for (keyword, value) in property.as_object().unwrap() {
            match &**keyword {
                "type" => assert!(value.is_string(), "{property}"),
                "description" => assert!(!value.as_str().unwrap().is_empty(), "{property}"),
                "enum" => assert!(value.as_array().unwrap().iter().all(Value::is_string), "{property}"),
                "items" => check_property(value),
                _ => panic!("some host rejects {property}"),
            }
        }
    }
    let workspace = Workspace::new("");
    let listing = Peer::server(&mut workspace.command("mcp")).request("tools/list", json!({}));
    let tools = listing["result"]["tools"].as_array().unwrap();
    assert!(tools.len() == 7 && listing.to_string().len() < 10_000, "{listing}");
    let described = |key: &str| tools[5]["inputSchema"]["properties"][key]["description"].clone();
    assert_eq!(["request", "id"].map(described), ["[reconcile, enter] What was asked for", "The work"]);
    for tool in tools {
        let is_writer = ["audit", "work", "memory"].contains(&tool["name"].as_str().unwrap());
        assert_eq!(tool["annotations"]["readOnlyHint"], !is_writer);
        assert!((1..2048).contains(&tool["description"].as_str().unwrap().len()));
        assert_eq!((&tool["outputSchema"], &tool["inputSchema"]["type"]), (&Value::Null, &json!("object")));
        let schema = tool["inputSchema"].as_object().unwrap();
        assert!(schema.keys().all(|key| ["type", "properties", "required"].contains(&&**key)), "{tool}");
        schema["properties"].as_object().unwrap().values().for_each(check_property);
    }
}

#[test]
fn arguments_are_read_as_hosts_and_models_send_them() {
    check(
        &Workspace::new(NOTES),
        "mcp",
        &[
            ("find", json!({"query": "tea", "text": "true", "limit": "1", "offset": 1.0})),
            ("find", json!({"query": "-tea", "text": true, "regex": false, "in": "", "root": null})),
            ("find", json!({"query": "-", "args": "{\"text\": true}"})),
            ("explore", json!({"Target": ["notes.md"], "view": "SOURCE", "offset": 2})),
        ],
        expect![[r#"
            > {"limit":"1","offset":1.0,"query":"tea","text":"true"}
            3 hits in 1 file
            notes.md:2: tea at five
            more hits (1): the same with offset=2
            > {"in":"","query":"-tea","regex":false,"root":null,"text":true}
            1 hit in 1 file
            notes.md:3: -tea or coffee
            > {"args":"{\"text\": true}","query":"-"}
            1 hit in 1 file
            notes.md:3: -tea or coffee
            > {"Target":["notes.md"],"offset":2,"view":"SOURCE"}
            notes.md
            3 -tea or coffee
        "#]],
    );
}

#[test]
fn bad_arguments_are_named_as_keys() {
    check(
        &Workspace::new(NOTES),
        "mcp",
        &[
            ("find", json!({})),
            ("find", json!({"pattern": "tea"})),
            ("find", json!({"query": {"a": 1}})),
            ("find", json!({"query": "tea", "text": true, "regex": true})),
            ("find", json!({"query": "tea", "text": "yes"})),
            ("find", json!({"query": "tea", "role": "person"})),
            ("find", json!({"query": "tea", "format": "xml"})),
            ("find", json!({"query": "tea (", "regex": true})),
            ("find", json!({"query": "tea", "limit": -1, "format": "json"})),
        ],
        expect![[r#"
            > {}
            error[INVALID_ARGUMENT]: the following required arguments were not provided: `query`
            next: the keys are query, where, text, regex, files, in, with budget, limit, offset, format and root
            > {"pattern":"tea"}
            error[INVALID_ARGUMENT]: there is no key `pattern`
            next: the keys are query, where, text, regex, files, in, with budget, limit, offset, format and root
            > {"query":{"a":1}}
            error[INVALID_ARGUMENT]: `query` has the wrong type
            next: give a string, a number, true or false
            > {"query":"tea","regex":true,"text":true}
            error[INVALID_ARGUMENT]: the argument `text` cannot be used with `regex`
            next: the keys are query, where, text, regex, files, in, with budget, limit, offset, format and root
            > {"query":"tea","text":"yes"}
            error[INVALID_ARGUMENT]: `text` is a switch
            next: give true or false
            > {"query":"tea","role":"person"}
            error[INVALID_ARGUMENT]: there is no key `role`
            next: the keys are query, where, text, regex, files, in, with budget, limit, offset, format and root
            > {"format":"xml","query":"tea"}
            error[INVALID_ARGUMENT]: there is no such format
            next: give text or json
            > {"query":"tea (","regex":true}
            error[INVALID_REGEX]: regex parse error:
                tea (
                    ^
            error: unclosed group
            next: escape what is literal with `\`, or search for it as it is: find query="tea (" text=true
            > {"format":"json","limit":-1,"query":"tea"}
            {"error":{"code":"INVALID_ARGUMENT","message":"`limit` is no whole number","next":"give 0 or more"}}
        "#]],
    );
}

#[test]
fn a_wrong_value_or_a_broken_rule_is_named_by_its_keys() {
    check(
        &Workspace::new(NOTES),
        "mcp",
        &[
            ("explore", json!({"view": "PATH"})),
            ("explore", json!({"to": ["notes.md", "tea"]})),
            ("impact", json!({"format": "xml"})),
            ("audit", json!({"op": "start", "max_objects": 0})),
            ("audit", json!({"op": "record", "id": "a-1", "finding": "no-issue"})),
            ("work", json!({"op": "evidence", "id": "w-1"})),
            ("work", json!({"op": "done", "id": "w-1", "cost": "NaN"})),
        ],
        expect![[r#"
            > {"view":"PATH"}
            error[INVALID_ARGUMENT]: the following required arguments were not provided: `to`
            next: the keys are target, view, to, with budget, limit, offset, format and root
            > {"to":["notes.md","tea"]}
            error[INVALID_ARGUMENT]: the argument `to` cannot be used multiple times
            next: the keys are target, view, to, with budget, limit, offset, format and root
            > {"format":"xml"}
            error[INVALID_ARGUMENT]: invalid value 'xml' for `format` [possible values: tests, markdown, breaks, sarif, github]
            next: the keys are target, where, staged, since, diff, check, format, with budget, limit, offset, format and root
            > {"max_objects":0,"op":"start"}
            error[INVALID_ARGUMENT]: invalid value '0' for `max_objects`: 0 is not in 1..=10000
            next: the keys are target, where, goal, kind, depth, max_objects, follow, repair, from, with budget, limit, offset, format and root
            > {"finding":"no-issue","id":"a-1","op":"record"}
            error[INVALID_ARGUMENT]: the following required arguments were not provided: `target` `impact`
            next: the keys are id, target, finding, impact, text, follow, close, batch, lease, with budget, limit, offset, format and root
            > {"id":"w-1","op":"evidence"}
            error[INVALID_ARGUMENT]: the following required arguments were not provided: (`command` or `junit` or `audit` or `text`)
            next: the keys are id, command, exit_code, covers, junit, digest, audit, text, with budget, limit, offset, format and root
            > {"cost":"NaN","id":"w-1","op":"done"}
            error[INVALID_ARGUMENT]: invalid value 'NaN' for `cost`: it is no finite number
            next: the keys are id, text, command, exit_code, covers, junit, digest, audit, model, tokens, cost, seconds, with budget, limit, offset, format and root
        "#]],
    );
}

#[test]
fn the_budget_bounds_json_too() {
    let workspace = Workspace::new("");
    workspace.write("long.txt", "a line of text\n".repeat(500));
    let mut server = Peer::server(&mut workspace.command("mcp"));
    let text = server.call("find", json!({"query": "line", "text": true, "format": "json", "budget": 1000}));
    let answer: Value = serde_json::from_str(&text).unwrap();
    let shown = answer["hits"].as_array().unwrap().len();
    assert!(text.len() <= 1000 && shown > 1, "{text}");
    let next = format!("the same with offset={shown}");
    assert_eq!(answer["omitted"], json!([{"what": "hits", "count": 500 - shown, "next": next}]));
}

#[test]
fn only_worktrees_and_allowed_repositories_are_served() {
    let workspace = Workspace::new(NOTES);
    for arguments in ["init -q", "add .", "commit -qm notes", "worktree add -q ../branch"] {
        workspace.git(arguments);
    }
    for (folder, is_repository) in [("../many/one", true), ("../many/plain", false), ("../other", true)] {
        workspace.write(&format!("{folder}/own.md"), "");
        if is_repository {
            workspace.git(&format!("init -q {folder}"));
        }
    }
    workspace.write("../branch/notes.md", "no tea\n");
    let roots = [".", "../branch", "../many/one", "../many/plain", "../many/../other", "../missing"];
    let calls = roots.map(|root| ("find", json!({"query": "md", "files": true, "root": root})));
    check(
        &workspace,
        "mcp --allow ../many",
        &calls,
        expect![[r#"
            > {"files":true,"query":"md","root":"."}
            notes.md (3 lines)
            > {"files":true,"query":"md","root":"../branch"}
            notes.md (1 line)
            > {"files":true,"query":"md","root":"../many/one"}
            own.md (1 line)
            > {"files":true,"query":"md","root":"../many/plain"}
            error[WRONG_WORKSPACE]: this server does not serve ../many/plain
            next: set root to $ROOT or one of its git worktrees, or a repository under $ROOT/../many; for another, start the server with -C DIR or --allow DIR
            > {"files":true,"query":"md","root":"../many/../other"}
            error[WRONG_WORKSPACE]: this server does not serve ../many/../other
            next: set root to $ROOT or one of its git worktrees, or a repository under $ROOT/../many; for another, start the server with -C DIR or --allow DIR
            > {"files":true,"query":"md","root":"../missing"}
            error[WRONG_WORKSPACE]: this server does not serve ../missing
            next: set root to $ROOT or one of its git worktrees, or a repository under $ROOT/../many; for another, start the server with -C DIR or --allow DIR
        "#]],
    );
}

#[test]
fn a_server_started_at_home_lists_its_tools_and_asks_for_a_root() {
    let workspace = Workspace::new(NOTES);
    let mut server = Peer::server(workspace.command("mcp").env(HOME, workspace.root()));
    assert!(server.request("tools/list", json!({}))["result"]["tools"].is_array());
    let stdout = server.call("explore", json!({}));
    expect![[r#"
        error[INVALID_ROOT]: $ROOT is not a project: it would map everything that you have
        next: open a folder in the editor, or start the server with -C DIR or --allow DIR
    "#]]
    .assert_eq(&workspace.transcript(&Outcome { status: Some(0), stdout, stderr: String::new() }));
}

#[test]
fn a_cancelled_question_stops_the_build() {
    let workspace = large_workspace();
    let mut server = Peer::server(&mut workspace.command("mcp"));
    let call = json!({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": {"name": "explore"}});
    let cancel = json!({"jsonrpc": "2.0", "method": "notifications/cancelled", "params": {"requestId": 1}});
    server.send(format_args!("{call}\n{cancel}"));
    assert_eq!(server.request("ping", json!({}))["result"], json!({}));
    assert_eq!((server.close(), server.receive()), (Some(0), None));
    assert_eq!(workspace.json("status")["map"], Value::Null);
}

#[test]
fn a_stray_line_or_an_unknown_tool_costs_only_itself() {
    let workspace = Workspace::new(NOTES);
    let mut server = Peer::server(&mut workspace.command("mcp"));
    server.send("not JSON");
    assert_eq!(server.request("tools/call", json!({"name": "grep"}))["error"]["message"], "there is no tool `grep`");
    assert!(server.call("explore", json!({})).starts_with("notes.md (3 lines)\n"));
    assert_eq!((server.close(), server.receive()), (Some(0), None));
}

#[test]
fn the_server_ends_with_its_input() {
    let outcome = Workspace::new(NOTES).run("mcp");
    assert_eq!((outcome.status, &*outcome.stdout, &*outcome.stderr), (Some(0), "", ""));
}

#[test]
#[cfg(target_os = "linux")]
fn an_idle_server_never_wakes_and_leaves_nothing_once_its_host_has_gone() {
    let workspace = Workspace::new(NOTES).committed();
    let mut server = Peer::server(&mut workspace.command("mcp"));
    server.call("north", json!({}));
    server.call("work", json!({"op": "enter", "request": "Add a rate"}));
    let shell = |script: String| Outcome::of(workspace.program("sh").args(["-c", &script]), "").stdout;
    let switches = || shell(format!("cat /proc/{}/task/*/status | grep ctxt_switches", server.id()));
    let is_asleep = |_| {
        let before = switches();
        std::thread::sleep(std::time::Duration::from_secs(2));
        before.contains("voluntary") && switches() == before
    };
    assert!((0..15).any(is_asleep), "it keeps waking");
    assert_eq!(shell(format!("cat /proc/{}/task/*/children 2>&1", server.id())), "");
    assert_eq!(shell(format!("grep -h '^lock.*WRITE' /proc/{}/fdinfo/* 2>&1", server.id())), "");
    assert_eq!(server.close(), Some(0));
}
