//! A server that has been running for a while still answers from the files as they are, however they were changed.

use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::os::unix::fs::symlink;
use std::process::Stdio;
use std::time::Duration;

use serde_json::{Value, json};

use crate::harness::{Outcome, Workspace};
use crate::peer::Peer;

const FILES: &str = "
    //- a.py
    def word_old(): pass
    //- pkg/b.py
    def other(): pass
    //- ../outside/c.py
    def word_out(): pass
";

/// Writes each line of its input over the last three letters of the name in `a.py`.
const MAPPER: &str = "
import mmap, sys
with open('a.py', 'r+b') as file:
    mapped = mmap.mmap(file.fileno(), 0)
print(flush=True)
for line in sys.stdin:
    mapped[9:12] = line[:3].encode()
    print(flush=True)
";

/// The ids of the functions whose names start with `word`.
fn words(server: &mut Peer) -> String {
    let answer = server.call("find", json!({"query": "word_*", "format": "json"}));
    let found: Value = serde_json::from_str(&answer).unwrap();
    let symbols = found["symbols"].as_array().unwrap_or_else(|| panic!("{answer}"));
    let mut ids: Vec<_> = symbols.iter().map(|symbol| symbol["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids.join(" ")
}

/// Asks until the server trusts its stamps and its watches, and gives the last answer.
fn settled(server: &mut Peer) -> String {
    std::thread::sleep(Duration::from_millis(50));
    for _ in 0..3 {
        words(server);
    }
    words(server)
}

/// A server with a table of mounts of its own, which nothing else on the machine sees.
fn server_in_namespace(workspace: &Workspace) -> Peer {
    let arguments = ["--map-root-user", "--mount", env!("CARGO_BIN_EXE_lodemap"), "mcp"];
    Peer::server(workspace.program("unshare").args(arguments))
}

#[track_caller]
fn bind(workspace: &Workspace, server: &Peer, source: &str, target: &str) {
    let mut enter = workspace.program("nsenter");
    enter.args(["--target", &server.id().to_string(), "--user", "--mount", "--preserve-credentials"]);
    enter.args(["mount", "--bind"]).args([source, target].map(|path| workspace.root().join(path)));
    let outcome = Outcome::of(&mut enter, "");
    assert_eq!(outcome.status, Some(0), "{}", outcome.stderr);
}

#[test]
fn a_file_mounted_in_a_namespace_is_seen_and_so_is_a_write_at_its_source() {
    let workspace = Workspace::new(FILES);
    let mut server = server_in_namespace(&workspace);
    assert_eq!(settled(&mut server), "a.py::word_old");
    bind(&workspace, &server, "../outside/c.py", "a.py");
    assert_eq!(words(&mut server), "a.py::word_out");
    settled(&mut server);
    workspace.write("../outside/c.py", "def word_new(): pass\n");
    assert_eq!(words(&mut server), "a.py::word_new");
}

#[test]
fn a_folder_mounted_in_a_namespace_is_seen_and_so_is_a_new_file_in_it() {
    let workspace = Workspace::new(FILES);
    fs::create_dir(workspace.root().join("empty")).unwrap();
    let mut server = server_in_namespace(&workspace);
    assert_eq!(settled(&mut server), "a.py::word_old");
    bind(&workspace, &server, "../outside", "empty");
    assert_eq!(words(&mut server), "a.py::word_old empty/c.py::word_out");
    settled(&mut server);
    workspace.write("../outside/d.py", "def word_new(): pass\n");
    assert_eq!(words(&mut server), "a.py::word_old empty/c.py::word_out empty/d.py::word_new");
}

#[test]
fn each_write_through_an_open_memory_map_is_seen() {
    let workspace = Workspace::new(FILES);
    let mut python = workspace.program("python3");
    let mut mapper = python.args(["-c", MAPPER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut done = BufReader::new(mapper.stdout.take().unwrap()).lines();
    done.next().unwrap().unwrap();
    let mut server = Peer::server(&mut workspace.command("mcp"));
    for letters in ["one", "two", "end"] {
        settled(&mut server);
        writeln!(mapper.stdin.as_ref().unwrap(), "{letters}").unwrap();
        done.next().unwrap().unwrap();
        assert_eq!(words(&mut server), format!("a.py::word_{letters}"));
    }
    assert!(mapper.wait().unwrap().success());
}

#[test]
fn a_write_through_a_memory_map_that_changes_no_stamp_is_seen_once_the_file_is_read() {
    // If the kernel happens to write the page back between the two writes, the second does change the stamp.
    let workspace = (0..10).find_map(|_| written_without_a_new_stamp()).expect("every write changed the stamp");
    let source = workspace.succeed("explore a.py --view source");
    assert!(source.contains("word_two"), "{source}");
}

/// A workspace that was indexed with `word_one` and now has `word_two`, unless the file's time gives that away.
fn written_without_a_new_stamp() -> Option<Workspace> {
    let workspace = Workspace::new(FILES);
    let mut python = workspace.program("python3");
    let mut mapper = python.args(["-c", MAPPER]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let mut done = BufReader::new(mapper.stdout.take().unwrap()).lines().skip(1);
    let mut write = |letters: &str| {
        writeln!(mapper.stdin.as_ref().unwrap(), "{letters}").unwrap();
        done.next().unwrap().unwrap();
        fs::metadata(workspace.root().join("a.py")).unwrap().modified().unwrap()
    };
    let first = write("one");
    std::thread::sleep(Duration::from_millis(50));
    workspace.succeed("index");
    let second = write("two");
    assert!(mapper.wait().unwrap().success());
    (first == second).then_some(workspace)
}

#[test]
fn a_write_through_a_new_hard_link_outside_the_root_is_seen() {
    let workspace = Workspace::new(FILES);
    let mut server = Peer::server(&mut workspace.command("mcp"));
    assert_eq!(settled(&mut server), "a.py::word_old");
    fs::hard_link(workspace.root().join("a.py"), workspace.root().join("../outside/link.py")).unwrap();
    workspace.write("../outside/link.py", "def word_new(): pass\n");
    assert_eq!(words(&mut server), "a.py::word_new");
}

#[test]
fn a_root_that_is_a_link_is_followed_to_where_it_leads_now() {
    let workspace = Workspace::new(FILES);
    let link = workspace.root().with_file_name("current");
    symlink("root", &link).unwrap();
    let mut server = Peer::server(&mut workspace.command("mcp -C ../current"));
    assert_eq!(settled(&mut server), "a.py::word_old");
    fs::remove_file(&link).unwrap();
    let refusal = server.call("find", json!({"query": "word_*"}));
    assert!(refusal.starts_with("error[INVALID_ROOT]"), "{refusal}");
    symlink("outside", &link).unwrap();
    assert_eq!(words(&mut server), "c.py::word_out");
}

#[test]
fn an_allowed_folder_that_is_a_link_is_followed_to_where_it_leads_now() {
    let workspace = Workspace::new(
        "
        //- ../old/shop/a.py
        def word_old(): pass
        //- ../new/shop/a.py
        def word_new(): pass
        ",
    );
    workspace.git("init -q ../old/shop");
    workspace.git("init -q ../new/shop");
    let link = workspace.root().with_file_name("current");
    symlink("old", &link).unwrap();
    let mut server = Peer::server(&mut workspace.command("mcp --allow ../current"));
    let mut find = || server.call("find", json!({"query": "word_*", "root": "shop"}));
    assert!(find().contains("word_old"));
    fs::remove_file(&link).unwrap();
    symlink("new", &link).unwrap();
    assert!(find().contains("word_new"));
}
