//! `serve`: its guards, its limits, what it tells an operator, and its end.

use std::io::Read;
use std::net::TcpStream;

use expect_test::expect;
use serde_json::json;

use super::SHOP;
use super::http::{Response, Server};
use crate::harness::{Outcome, Workspace};

const QUESTION: &str = r#"{"query":"rate"}"#;

/// A request that has been admitted, and whose body has not been sent.
fn in_flight(server: &Server) -> TcpStream {
    let headers = [("Authorization", &*format!("Bearer {}", server.owner)), ("Expect", "100-continue")];
    let mut stream = server.open("POST /api/find", &headers, QUESTION.len());
    let mut go_on = [0; "HTTP/1.1 100 Continue\r\n\r\n".len()];
    stream.read_exact(&mut go_on).unwrap();
    assert!(go_on.starts_with(b"HTTP/1.1 100"));
    stream
}

#[test]
fn a_foreign_host_or_origin_is_refused_even_with_a_token() {
    let workspace = Workspace::new(SHOP);
    let server = Server::start(&mut workspace.command("serve --public-url https://map.example"));
    let (bearer, own) = (format!("Bearer {}", server.owner), format!("http://{}", server.address));
    let verdict = |line, header| server.request(line, &[("Authorization", &bearer), header], "{}").verdict();
    for line in ["POST /mcp", "POST /api/session", "GET /", "GET /health", "OPTIONS /mcp"] {
        for header in [("Origin", "https://other.example"), ("Origin", "null"), ("Host", "other.example")] {
            assert_eq!(verdict(line, header), "403 FOREIGN_ORIGIN", "{line} {header:?}");
        }
    }
    for header in [("Origin", &*own), ("Origin", "https://map.example"), ("Host", "map.example")] {
        assert_eq!(verdict("POST /api/session", header), "200");
    }
}

#[test]
fn no_key_reads_a_file_outside_the_root() {
    let workspace = Workspace::new(SHOP).committed();
    workspace.write("../outside.xml", r#"<testsuite><testcase name="hidden"><failure/></testcase></testsuite>"#);
    workspace.write("../outside.patch", "--- /dev/null\n+++ b/hidden.py\n@@ -0,0 +1 @@\n+def hidden(): pass\n");
    let server = Server::start(&mut workspace.command("serve"));
    let work = server.call(&server.owner, "work", json!({"op": "enter", "request": "Add a rate"}))["id"].clone();
    for folder in ["..", &crate::harness::spelt(workspace.root().parent().unwrap())] {
        let path = format!("{folder}/outside.xml");
        let patch = format!("--- a/{path}\n+++ b/{path}\n@@ -0,0 +1 @@\n+new\n");
        for (tool, keys, refusal) in [
            ("explore", json!({"target": path}), "is outside the root"),
            ("find", json!({"query": "testcase", "text": true, "in": path}), "is outside the root"),
            ("impact", json!({"diff": format!("{folder}/outside.patch")}), "not a unified diff"),
            ("impact", json!({"diff": patch}), "lies outside the root"),
            ("memory", json!({"op": "import", "folder": folder}), "`op` is missing or unknown"),
            ("work", json!({"op": "evidence", "id": work, "junit": path}), "no file in the root"),
        ] {
            let answer = server.text(&server.owner, tool, keys.clone());
            assert!(answer.starts_with("error[") && answer.contains(refusal), "{keys}: {answer}");
            assert!(!answer.contains("hidden"), "{keys}: {answer}");
        }
    }
    for line in ["GET /../Cargo.toml", "GET /vendor/../../src/lib.rs", "GET /tax.py"] {
        assert_eq!(server.request(line, &[], "").status, 404);
    }
}

#[test]
fn too_long_a_body_or_too_many_requests_are_refused_at_once() {
    let workspace = Workspace::new(SHOP);
    let server = Server::start(&mut workspace.command("serve --max-requests 2"));
    let huge = server.open("POST /mcp", &[("Authorization", &format!("Bearer {}", server.owner))], (4 << 20) + 1);
    assert_eq!(Response::after(huge, "").verdict(), "413 INPUT_TOO_LONG");

    let waiting = [in_flight(&server), in_flight(&server)];
    let refused = server.api(&server.owner, "session", json!({}));
    assert_eq!(refused.verdict(), "503 SERVER_BUSY");
    assert!(refused.head.contains("retry-after: 1"));
    assert_eq!(server.request("GET /health", &[], "").json(), json!({"health": "ok"}));
    assert_eq!(waiting.map(|stream| Response::after(stream, QUESTION).status), [200, 200]);
    assert_eq!(server.api(&server.owner, "session", json!({})).verdict(), "200");
}

#[test]
fn calls_are_counted_and_logged() {
    let workspace = Workspace::new(SHOP);
    let server = Server::start(&mut workspace.command("serve --actor ada/cli"));
    let bytes: usize =
        ["rate", "total"].map(|query| server.text(&server.owner, "find", json!({"query": query})).len()).iter().sum();
    server.text(&server.owner, "explore", json!({"target": "nothing"}));
    server.request("POST /mcp", &[], "");
    let metrics = server.with_token(&server.owner, "GET /metrics", "").body;
    for line in [
        r#"lodemap_calls_total{tool="find",code="OK"} 2"#,
        r#"lodemap_calls_total{tool="explore",code="UNKNOWN_TARGET"} 1"#,
        r#"lodemap_call_seconds_count{tool="find"} 2"#,
        r#"lodemap_refusals_total{code="UNAUTHENTICATED"} 1"#,
        &format!(r#"lodemap_served_bytes_total{{tool="find"}} {bytes}"#),
    ] {
        assert!(metrics.lines().any(|it| it == line), "{line} is not in {metrics}");
    }
    let log = server.log();
    assert!(log.contains(r#"call tool="explore" actor="ada/cli" via="http" code="UNKNOWN_TARGET""#), "{log}");
}

#[test]
#[cfg(unix)]
fn a_server_that_is_told_to_stop_finishes_what_is_in_flight() {
    use std::time::{Duration, Instant};

    let workspace = Workspace::new(SHOP);
    let mut server = Server::start(&mut workspace.command("serve"));
    let waiting = in_flight(&server);
    Outcome::of(workspace.program("sh").args(["-c", &format!("kill -TERM {}", server.child.id())]), "");
    let deadline = Instant::now() + Duration::from_secs(60);
    while !server.log().contains("stopping") {
        assert!(Instant::now() < deadline, "it never began to stop: {}", server.log());
        std::thread::sleep(Duration::from_millis(10));
    }
    assert_eq!(Response::after(waiting, QUESTION).json()["symbols"][0]["id"], "tax.py::rate");
    assert_eq!(server.child.wait().unwrap().code(), Some(0));
}

#[test]
fn a_port_that_is_taken_is_named() {
    let workspace = Workspace::new(SHOP);
    let server = Server::start(&mut workspace.command("serve"));
    let refusal = workspace.json(&format!("serve --listen {}", server.address));
    assert_eq!(refusal["error"]["code"], "CANNOT_LISTEN");
    assert!(refusal["error"]["message"].as_str().unwrap().contains(&server.address));
}

#[test]
fn north_and_find_ask_across_the_served_repositories() {
    let workspace = Workspace::new(
        "
        //- bank/loans.py
        def interest_rate(loan): ...
        //- blog/posts.py
        def publish(post): ...
        //- shop/tax.py
        def rate(country): ...
        ",
    );
    ["bank", "blog", "shop"].iter().for_each(|name| workspace.git(&format!("init -q {name}")));
    let server = Server::start(&mut workspace.command("serve --allow ."));
    let calls = [
        ("find", json!({"query": "rate", "root": "*"})),
        ("find", json!({"query": "rate", "root": "*", "budget": 1000})),
        ("explore", json!({"root": "*"})),
        ("explore", json!({})),
    ];
    let stdout =
        calls.map(|(tool, keys)| format!("> {keys}\n{}", server.text(&server.owner, tool, keys.clone()))).concat();
    expect![[r#"
        > {"query":"rate","root":"*"}
        repositories with an answer: 2 of 3

        == $ROOT/shop
        tax.py:1 rate(country)

        == $ROOT/bank
        loans.py:1 interest_rate(loan)
        > {"budget":1000,"query":"rate","root":"*"}
        repositories with an answer: 2 of 3
        more repositories (1): the same with root set to $ROOT/bank

        == $ROOT/shop
        tax.py:1 rate(country)
        > {"root":"*"}
        error[INVALID_ARGUMENT]: only north and find can ask every repository
        next: set root to one repository
        > {}
        error[WRONG_WORKSPACE]: several repositories are served
          $ROOT/bank
          $ROOT/blog
          $ROOT/shop
        next: set root to one that is served
    "#]]
    .assert_eq(&workspace.transcript(&Outcome { status: Some(0), stdout, stderr: String::new() }));
    let answer = server.call(&server.owner, "north", json!({"task": "publish() loses the post", "root": "*"}));
    assert_eq!(answer["answers"][0]["focus"][0]["id"], "posts.py::publish");
}
