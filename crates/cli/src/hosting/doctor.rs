//! `doctor`: checks all that an agent's first question depends on.

use std::path::Path;
use std::process::Command;
use std::{env, io};

use lodemap_answer::{Channel, Error, Reply, Result, Text, count};
use lodemap_records::access::git_refusal;
use lodemap_service::{Call, Context, Workspace};
use serde::Serialize;
use serde_json::{Value, json};

use super::host::{EDITORS_FOLDER, Host, Scope, TOKEN};
use super::probe::{Failure, expand, probe, within_reach};
use crate::globals::Globals;
use crate::{print, progress};

#[derive(Serialize)]
struct Check {
    name: &'static str,
    #[serde(flatten)]
    finding: Finding,
}

#[derive(Serialize)]
struct Finding {
    state: State,
    message: String,
    next: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Ok,
    Warning,
    Failed,
}

pub(super) fn run(globals: &Globals) -> io::Result<u8> {
    let checks = checks(globals);
    let state = checks.iter().map(|check| check.finding.state).max().unwrap_or(State::Ok);
    let status = u8::from(state == State::Failed);
    if globals.options.json {
        return print(&format!("{}\n", json!({"state": state, "checks": checks})), status);
    }

    let mut out = Text::default();
    for Check { name, finding: Finding { state, message, next } } in &checks {
        out.line(format_args!("{:8}{name}: {message}", state.label()));
        if let Some(next) = next {
            out.line(format_args!("{:8}next: {next}", ""));
        }
    }
    print(&out.into_string(), status)
}

impl State {
    fn label(self) -> &'static str {
        match self {
            State::Ok => "ok",
            State::Warning => "warning",
            State::Failed => "FAILED",
        }
    }
}

fn checks(globals: &Globals) -> Vec<Check> {
    let workspace = match Workspace::open(globals.root()) {
        Ok(workspace) => workspace,
        Err(error) => return vec![Check { name: "root", finding: failed(&error) }],
    };
    let judged = |operation, judge: fn(Value) -> Finding| match ask(globals, &workspace, operation) {
        Ok(answer) => judge(answer),
        Err(error) => failed(&error),
    };
    let mut checks = vec![
        Check { name: "root", finding: ok(workspace.root().display().to_string()) },
        Check { name: "git", finding: git(&workspace) },
        Check { name: "cache", finding: cache(workspace.cache_dir()) },
        Check { name: "map", finding: judged(lodemap_service::index, map) },
        Check { name: "store", finding: judged(lodemap_service::status, store) },
    ];

    let hosts = hosts(workspace.root());
    if hosts.is_empty() {
        checks.push(Check { name: "hosts", finding: warning("none has lodemap", "lodemap setup") });
    }
    checks.extend(hosts);
    checks
}

/// An operation's whole answer, as JSON.
fn ask(globals: &Globals, workspace: &Workspace, operation: fn(&Context) -> Result<Reply>) -> Result<Value> {
    let mut options = globals.options.clone();
    options.json = true;
    options.budget = 0;
    let control = progress::on_terminal();
    let reply = Call { workspace, options: &options, channel: Channel::Cli, control: &control }.run(operation)?;
    Ok(serde_json::from_str(&reply.body).unwrap_or_default())
}

fn git(workspace: &Workspace) -> Finding {
    let version = Command::new("git").arg("--version").output().ok().filter(|output| output.status.success());
    match (version, git_refusal(workspace.root()).map(Error::from)) {
        (None, _) => warning("git does not run, so there are no diffs and no history", "install git"),
        (_, Some(refusal)) => failed(&refusal),
        (Some(output), None) => ok(String::from_utf8_lossy(&output.stdout).trim()),
    }
}

fn cache(folder: &Path) -> Finding {
    match writable(folder) {
        Ok(()) => ok(folder.display().to_string()),
        Err(error) => broken(
            format!("cannot write in {}: {error}", folder.display()),
            "set LODEMAP_CACHE_DIR to a folder of yours",
        ),
    }
}

/// Whether files can be made in the folder or, while there is none, where it would be made.
fn writable(folder: &Path) -> io::Result<()> {
    tempfile::tempfile_in(folder.ancestors().find(|part| part.exists()).unwrap_or(folder)).map(drop)
}

fn map(answer: Value) -> Finding {
    let number = |key: &str| answer["map"][key].as_u64().unwrap_or(0) as usize;
    let size = format!("{}, {}", count(number("files"), "file"), count(number("symbols"), "symbol"));
    if number("files") == 0 { warning(size, "check the root and its ignore rules") } else { ok(size) }
}

fn store(status: Value) -> Finding {
    let location = status["store"]["location"].as_str().unwrap_or_default();
    let said = status["warnings"][0].as_str().unwrap_or_default();
    let (cause, mend) = said.rsplit_once("; ").unwrap_or((said, "lodemap status"));
    let folder = Path::new(location).parent().filter(|_| status["store"]["kind"] == "embedded");
    match (status["health"].as_str(), folder.map_or(Ok(()), writable)) {
        (_, Err(error)) => {
            broken(format!("cannot write {location}: {error}"), "set LODEMAP_DATA_DIR to a folder of yours")
        }
        (Some("ok"), _) => ok(location),
        (Some("degraded"), _) => warning(cause, mend),
        _ => broken(cause, mend),
    }
}

/// A check for each file of settings that names lodemap, or that cannot be read.
fn hosts(root: &Path) -> Vec<Check> {
    let home = super::home().ok();
    let scopes: Vec<Scope> = [Scope::Project(root)].into_iter().chain(home.as_deref().map(Scope::User)).collect();
    let mut checks = Vec::new();
    for host in Host::ALL {
        for &scope in &scopes {
            let mut finding = match super::entry(host, scope) {
                Ok(Value::Null) => continue,
                Ok(found) => entry(host, scope, &found, root),
                Err(cause) => broken(cause, format!("mend the file, or {} cannot read it either", host.title())),
            };
            finding.message = format!("{}: {}", scope.show(&host.servers_file(scope)), finding.message);
            checks.push(Check { name: host.word(), finding });
        }
    }
    checks
}

fn entry(host: Host, scope: Scope, entry: &Value, root: &Path) -> Finding {
    let setup = format!("lodemap setup {}{}", host.word(), scope.flag());
    let afresh = format!("{setup} --undo, then {setup}");
    let store = entry["env"]["LODEMAP_STORE"].as_str();
    let has_secret = store.is_some_and(|uri| uri.contains('@') && !uri.contains("${"))
        || entry["headers"]["Authorization"].as_str().is_some_and(|header| !header.contains('$'));
    if has_secret && matches!(scope, Scope::Project(_)) {
        return broken(
            "it holds a credential, in a file that may be committed",
            format!("replace the credential; {afresh}"),
        );
    }
    if entry["url"].is_string() || entry["httpUrl"].is_string() {
        // A repository's file does not get to choose where the user's token is sent.
        return match env::var_os(TOKEN) {
            None if entry.to_string().contains(TOKEN) => {
                broken(format!("{TOKEN} is not set"), "set it to a token from `lodemap token create`")
            }
            _ => warning("it names a shared server, which was not contacted", "open /health on that server"),
        };
    }

    let shell = env::var("LODEMAP_STORE").unwrap_or_default();
    let is_passed = entry["env_vars"].as_array().is_some_and(|names| names.contains(&"LODEMAP_STORE".into()));
    match probe(entry, scope, root) {
        Err(Failure::Untrusted) => warning(
            "it is not an installed lodemap on this root, so it was not started",
            format!("read it, or {afresh}"),
        ),
        Err(Failure::Missing(program)) => broken(format!("there is no program `{program}`"), setup),
        Err(Failure::Broken(cause)) => broken(cause, afresh),
        Ok(answered) if answered.root != root => warning(format!("it serves {}", answered.root.display()), afresh),
        Ok(answered) if answered.version != env!("CARGO_PKG_VERSION") => {
            warning(format!("it starts lodemap {}", answered.version), setup)
        }
        Ok(_) if !is_passed && store.map_or(String::new(), |uri| expand(uri, root)) != shell => {
            warning("its store is not this shell's LODEMAP_STORE", if store.is_none() { setup } else { afresh })
        }
        Ok(_) if matches!(scope, Scope::User(_)) && entry["args"].to_string().contains(EDITORS_FOLDER) => {
            warning("it does not start in a window without a folder", setup)
        }
        Ok(_) if !host.skill_file(scope).exists() => warning("it answers, but the skill is missing", setup),
        Ok(_) => match super::edit_hook_program(host, scope) {
            None => warning("it answers, but the hook that checks each edit is missing", setup),
            Some(program) if !is_installed(&program, scope, root) => {
                broken("it answers, but the program of the hook that checks each edit is missing", setup)
            }
            Some(_) => ok("it starts and answers, and a hook checks each edit"),
        },
    }
}

fn is_installed(program: &str, scope: Scope, root: &Path) -> bool {
    if program.contains(['/', '\\']) {
        within_reach(program, scope, root).is_ok_and(|path| path.is_file())
    } else {
        super::program::on_path(program).is_some()
    }
}

fn ok(message: impl Into<String>) -> Finding {
    Finding { state: State::Ok, message: message.into(), next: None }
}

fn warning(message: impl Into<String>, next: impl Into<String>) -> Finding {
    Finding { state: State::Warning, message: message.into(), next: Some(next.into()) }
}

fn broken(message: impl Into<String>, next: impl Into<String>) -> Finding {
    Finding { state: State::Failed, message: message.into(), next: Some(next.into()) }
}

fn failed(error: &Error) -> Finding {
    broken(&error.message, error.next(Channel::Cli))
}
