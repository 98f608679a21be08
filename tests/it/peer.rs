//! The two ways in which tests speak to `lodemap mcp`: through an official client, and line by line.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value, json};

use crate::harness::Workspace;

/// A process that takes and gives lines of JSON. Dropping it closes its input and waits for its end.
pub(crate) struct Peer {
    child: Child,
    lines: Lines<BufReader<ChildStdout>>,
}

/// A test that uses it needs `official_client` in its name, so that `tests/run` can say when it did not run.
pub(crate) struct Client {
    peer: Peer,
    /// The server's `protocol`, `name`, `instructions` and `tools`.
    pub(crate) server: Value,
}

impl Peer {
    fn start(command: &mut Command) -> Peer {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Peer { lines: BufReader::new(child.stdout.take().unwrap()).lines(), child }
    }

    /// A server, after the handshake of an old version of the protocol.
    pub(crate) fn server(command: &mut Command) -> Peer {
        Peer::server_for(command, json!({}))
    }

    /// The same for a client with these capabilities.
    pub(crate) fn server_for(command: &mut Command, capabilities: Value) -> Peer {
        let mut peer = Peer::start(command);
        let client = json!({"name": "test", "version": "1"});
        let hello = json!({"protocolVersion": "2024-11-05", "capabilities": capabilities, "clientInfo": client});
        peer.request("initialize", hello);
        peer.send(json!({"jsonrpc": "2.0", "method": "notifications/initialized"}));
        peer
    }

    pub(crate) fn send(&mut self, line: impl std::fmt::Display) {
        self.child.stdin.as_mut().unwrap().write_all(format!("{line}\n").as_bytes()).unwrap();
    }

    /// `None` once the process has closed its output.
    pub(crate) fn receive(&mut self) -> Option<Value> {
        self.lines.next().map(|line| serde_json::from_str(&line.unwrap()).unwrap())
    }

    pub(crate) fn request(&mut self, method: &str, params: Value) -> Value {
        self.send(json!({"jsonrpc": "2.0", "id": method, "method": method, "params": params}));
        self.receive().unwrap()
    }

    /// The text of a tool's answer.
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> String {
        let response = self.request("tools/call", json!({"name": tool, "arguments": arguments}));
        response["result"]["content"][0]["text"].as_str().unwrap_or_else(|| panic!("{response}")).to_owned()
    }

    #[cfg(target_os = "linux")]
    pub(crate) fn id(&self) -> u32 {
        self.child.id()
    }

    /// `kill -9`.
    pub(crate) fn kill(&mut self) {
        self.child.kill().unwrap();
    }

    /// Closes its input, and gives its exit status.
    pub(crate) fn close(&mut self) -> Option<i32> {
        self.child.wait().unwrap().code()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        _ = self.child.wait();
    }
}

impl Client {
    /// The Python client on the binary with `arguments`.
    pub(crate) fn start(workspace: &Workspace, mode: &str, arguments: &str) -> Client {
        let mut command = Client::python(workspace, mode);
        Client::of(command.arg(env!("CARGO_BIN_EXE_lodemap")).args(shlex::split(arguments).unwrap()))
    }

    /// `mode` is `auto` for the newest version of the protocol, or `legacy`. The server's command or URL must follow.
    pub(crate) fn python(workspace: &Workspace, mode: &str) -> Command {
        let python = std::env::var_os("LODEMAP_TEST_PYTHON").expect("run tests/run, which sets LODEMAP_TEST_PYTHON");
        let mut command = workspace.program(python);
        command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp_client.py"), mode]);
        command
    }

    /// A test that uses it needs `typescript_client` in its name.
    pub(crate) fn typescript(workspace: &Workspace, mode: &str) -> Command {
        let mut command = workspace.program("node");
        command.args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/mcp_client.js"), mode]);
        command
    }

    pub(crate) fn of(command: &mut Command) -> Client {
        let mut peer = Peer::start(command);
        Client { server: peer.receive().expect("the client starts once tests/run has installed it"), peer }
    }

    /// The answer's `texts`, `structured`, `is_error` and `progress`.
    pub(crate) fn call(&mut self, tool: &str, arguments: Value) -> Value {
        self.peer.send(json!([tool, arguments]));
        self.peer.receive().unwrap()
    }
}
