//! Starts the server that a host's entry describes, and asks it a question as the host would.

use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, io, thread};

use clap::Parser;
use lodemap_answer::clip;
use lodemap_system::{RealPath, join_here};
use serde_json::{Value, json};

use super::host::{NAME, Scope};
use super::program::{kept_copy, on_path};
use crate::globals::Globals;

/// The Codex and TypeScript clients give up on a tool after a minute.
const PATIENCE: Duration = Duration::from_secs(60);
/// How much of a failed server's standard error is read.
const MAX_COMPLAINT_BYTES: u64 = 4096;
const MAX_QUOTED_CHARS: usize = 200;

pub(super) enum Failure {
    /// The entry comes from the repository, and is something other than an installed lodemap on that repository.
    Untrusted,
    /// The program that it names.
    Missing(String),
    Broken(String),
}

pub(super) struct Answered {
    pub(super) version: String,
    pub(super) root: PathBuf,
}

/// The arguments of an entry, as far as they are those of a hosting command.
#[derive(Parser)]
struct Launch {
    #[command(flatten)]
    globals: Globals,
    #[command(subcommand)]
    command: super::Command,
}

pub(super) fn probe(entry: &Value, scope: Scope, root: &Path) -> Result<Answered, Failure> {
    let mut command = command(entry, scope, root)?;
    let broken = |cause: io::Error| Failure::Broken(format!("it cannot be started: {cause}"));
    let mut complaints = tempfile::tempfile().map_err(broken)?;
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone().map_err(broken)?);
    let mut server = command.spawn().map_err(broken)?;

    let (sender, receiver) = mpsc::channel();
    let pipes = server.stdin.take().zip(server.stdout.take());
    thread::spawn(move || sender.send(pipes.ok_or_else(String::new).and_then(|(to, from)| converse(to, from))));
    let outcome = receiver.recv_timeout(PATIENCE).unwrap_or_else(|_| Err("it did not answer within a minute".into()));
    _ = server.kill();
    _ = server.wait();

    outcome.map_err(|cause| {
        let mut said = String::new();
        _ = complaints.rewind().and_then(|()| complaints.take(MAX_COMPLAINT_BYTES).read_to_string(&mut said));
        Failure::Broken(match said.lines().next() {
            Some(line) => format!("{cause}: {}", clip(line, MAX_QUOTED_CHARS)),
            None => cause,
        })
    })
}

fn command(entry: &Value, scope: Scope, root: &Path) -> Result<Command, Failure> {
    let expanded = |value: &Value| value.as_str().map(|text| expand(text, root));
    let named = expanded(&entry["command"]).ok_or(Failure::Broken("it has no command".into()))?;
    let words: Vec<String> = entry["args"].as_array().into_iter().flatten().filter_map(expanded).collect();
    let program = if named.contains(['/', '\\']) { Some(within_reach(&named, scope, root)?) } else { on_path(&named) };
    let program = program.and_then(|program| program.real_path().ok());
    let program = program.ok_or_else(|| Failure::Missing(clip(&named, MAX_QUOTED_CHARS).into()))?;

    let mut command = Command::new(&program);
    command.args(&words).current_dir(root).env_remove("LODEMAP_ROLE");
    if let Scope::User(_) = scope {
        let variables = entry["env"].as_object().into_iter().flatten();
        command.envs(variables.filter_map(|(name, value)| Some((name, expanded(value)?))));
        return Ok(command);
    }

    // A project's entry is untrusted input.
    let listed = on_path(NAME).filter(|listed| !listed.starts_with(root));
    let mut installed =
        env::current_exe().into_iter().chain(listed).chain(kept_copy()).flat_map(|path| path.real_path());
    if !installed.any(|installed| installed == program) {
        return Err(Failure::Untrusted);
    }
    let is_elsewhere = |named: &Path| {
        join_here(root, named).is_none_or(|path| path.real_path().is_ok_and(|folder| !folder.starts_with(root)))
    };
    match Launch::try_parse_from([named].iter().chain(&words)) {
        Ok(parsed) if parsed.globals.roots.iter().any(|named| is_elsewhere(named)) => Err(Failure::Untrusted),
        Ok(Launch { command: super::Command::Mcp { .. }, .. }) => Ok(command),
        _ => Err(Failure::Broken("its arguments are not those of `lodemap mcp`".into())),
    }
}

/// Only the user's own settings may lead to another host.
pub(super) fn within_reach(program: &str, scope: Scope, root: &Path) -> Result<PathBuf, Failure> {
    match scope {
        Scope::User(_) => Ok(root.join(program)),
        Scope::Project(_) => join_here(root, program).ok_or(Failure::Untrusted),
    }
}

/// Replaces `${workspaceFolder}`, `${userHome}`, `${NAME}`, `${env:NAME}` and `${NAME:-DEFAULT}`.
pub(super) fn expand(text: &str, root: &Path) -> String {
    let mut parts = text.split("${");
    let mut expanded = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let Some((variable, rest)) = part.split_once('}') else {
            expanded += "${";
            expanded += part;
            continue;
        };
        let variable = variable.trim_start_matches("env:");
        let (name, default) = variable.split_once(":-").unwrap_or((variable, ""));
        let value = match name {
            "workspaceFolder" => Some(root.display().to_string()),
            "userHome" => env::home_dir().map(|home| home.display().to_string()),
            _ => env::var(name).ok(),
        };
        expanded += value.as_deref().unwrap_or(default);
        expanded += rest;
    }
    expanded
}

fn converse(mut to: impl Write, from: impl Read) -> Result<Answered, String> {
    let mut lines = BufReader::new(from).lines();
    let mut send = |mut message: Value| {
        message["jsonrpc"] = "2.0".into();
        // A server that has gone is found out by the read.
        _ = writeln!(to, "{message}");
        if message["id"].is_null() {
            return Ok(Value::Null);
        }
        loop {
            let line = lines.next().and_then(Result::ok).ok_or("it ended without an answer")?;
            let reply: Value = serde_json::from_str(&line).map_err(|_| "it printed something that is not MCP")?;
            if reply["id"] == message["id"] {
                return Ok::<_, String>(reply["result"].clone());
            }
        }
    };

    let client = json!({"name": "lodemap doctor", "version": env!("CARGO_PKG_VERSION")});
    let hello = json!({"protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client});
    let server = send(json!({"id": 1, "method": "initialize", "params": hello}))?;
    send(json!({"method": "notifications/initialized"}))?;
    send(json!({"id": 2, "method": "tools/list"}))?["tools"].as_array().ok_or("it lists no tools")?;

    let question = json!({"name": "find", "arguments": {"query": ".", "files": true, "limit": 1, "format": "json"}});
    let answer = send(json!({"id": 3, "method": "tools/call", "params": question}))?;
    let answer: Value =
        serde_json::from_str(answer["content"][0]["text"].as_str().unwrap_or_default()).unwrap_or_default();
    let refusal =
        || format!("it cannot answer: {}", answer["error"]["message"].as_str().unwrap_or("it is not lodemap"));
    Ok(Answered {
        root: answer["root"].as_str().ok_or_else(refusal)?.into(),
        version: server["serverInfo"]["version"].as_str().unwrap_or_default().to_owned(),
    })
}
