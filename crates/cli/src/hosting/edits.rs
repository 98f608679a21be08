//! The edits that give a host the server, the skill and the hooks, and those that take them away.

use std::env;
use std::path::Path;

use serde_json::{Map, Value, json};

use super::host::{EDITORS_FOLDER, Host, Moment, NAME, Scope};
use super::settings::Settings;

pub(super) const SKILL: &str = include_str!("skill.md");
/// The line by which a skill is known to be ours to replace.
pub(super) const SKILL_MARK: &str = "<!-- `lodemap setup` replaces this file.";

/// The variables that a server must share with the shell. The role is not one: an agent does not inherit a person's.
const SHELL_VARIABLES: [&str; 5] =
    ["LODEMAP_STORE", "LODEMAP_WORKSPACE", "LODEMAP_ACTOR", "LODEMAP_CACHE_DIR", "LODEMAP_DATA_DIR"];
const TLS_VARIABLES: [&str; 2] = ["SSL_CERT_FILE", "SSL_CERT_DIR"];
/// The keys that only the entry of a local server has, and those of a shared one.
const LOCAL_KEYS: [&str; 6] = ["command", "args", "env", "env_vars", "envFile", "cwd"];
const SHARED_KEYS: [&str; 5] = ["url", "httpUrl", "headers", "http_headers", "bearer_token_env_var"];

const AFTER_EDIT: &str = "--after-edit";

/// What was changed, a line each, or the cause of a refusal. No line quotes what the file held.
type Edited = Result<Vec<String>, String>;

pub(super) enum Server<'a> {
    /// `database` is the name of the MongoDB database that the shell uses.
    Local {
        program: &'a Path,
        database: Option<&'a str>,
    },
    Shared {
        url: &'a str,
    },
}

/// Keeps what the user has added to the entry, such as options and variables.
pub(super) fn add_server(settings: &mut Settings, host: Host, scope: Scope, server: &Server) -> Edited {
    let keys = host.entry();
    let old = settings.get(&keys);
    let (mut wanted, unwanted) = match server {
        Server::Local { program, .. } => (host.local_server(&program.to_string_lossy(), scope), &SHARED_KEYS[..]),
        Server::Shared { url } => (host.shared_server(url), &LOCAL_KEYS[..]),
    };
    // A host that needs no `type` still obeys one that is left from the other kind of entry.
    let changes_kind = unwanted.iter().any(|key| !old[key].is_null());
    let stale_type = (changes_kind && wanted.iter().all(|(key, _)| *key != "type")).then_some(&"type");
    let is_direct = old["command"].as_str().is_some_and(is_lodemap);
    let own_arguments = old["args"].as_array().filter(|arguments| is_direct && arguments.contains(&json!("mcp")));
    if let Some(own) = own_arguments
        && let Some((_, arguments)) = wanted.iter_mut().find(|(key, _)| *key == "args")
    {
        *arguments = usable(own.clone(), scope).into();
    }
    if let Server::Local { database, .. } = server {
        wanted.extend(environment(host, &old, *database));
    }

    let mut lines = Vec::new();
    for (key, value) in wanted {
        // A table is set key by key, so that the user's other keys stay.
        if let Value::Object(pairs) = &value {
            let table = [&keys[..], &[key]].concat();
            for (key, value) in pairs {
                lines.extend(set(settings, &table, key, value)?);
            }
        } else {
            lines.extend(set(settings, &keys, key, &value)?);
        }
    }
    for &key in unwanted.iter().chain(stale_type) {
        lines.extend(remove(settings, &[&keys[..], &[key]].concat())?);
    }
    Ok(lines)
}

/// A user's entry must also start in a window without a folder.
fn usable(mut arguments: Vec<Value>, scope: Scope) -> Vec<Value> {
    let folder = arguments.windows(2).position(|pair| pair == ["-C", EDITORS_FOLDER]);
    if let (Scope::User(_), Some(at)) = (scope, folder) {
        arguments.drain(at..at + 2);
    }
    arguments
}

fn set(settings: &mut Settings, table: &[&str], key: &str, value: &Value) -> Edited {
    if settings.get(table)[key] == *value {
        return Ok(Vec::new());
    }
    settings.set(table, key, value)?;
    Ok(vec![format!("+ {}.{key} = {value}", table.join("."))])
}

/// Passes on the shell's variables by name, since a store's URI may hold a password.
fn environment(host: Host, old: &Value, database: Option<&str>) -> Vec<(&'static str, Value)> {
    let is_new = |name: &&str| old["env"][name].is_null();
    let is_set = |name: &&str| env::var_os(name).is_some_and(|value| !value.is_empty());
    let mut table = Map::new();
    if let Some(database) = database {
        // A host that lacks the variable would otherwise write to the embedded store unnoticed.
        table.insert("LODEMAP_EXPECTED_DATABASE".into(), database.into());
    }
    let mut listed = old["env_vars"].as_array().cloned().unwrap_or_default();
    // The others pass these on unasked. Naming one there would make it empty for a teammate, and hide the system's roots.
    let for_tls = TLS_VARIABLES.into_iter().filter(|_| database.is_some() && host == Host::Codex);
    for name in SHELL_VARIABLES.into_iter().chain(for_tls).filter(is_set).filter(is_new) {
        match host {
            Host::Codex if listed.contains(&json!(name)) => {}
            Host::Codex => listed.push(name.into()),
            _ => _ = table.insert(name.into(), host.reference(name).into()),
        }
    }

    let mut settings = Vec::new();
    if !listed.is_empty() {
        settings.push(("env_vars", listed.into()));
    }
    settings.push(("env", table.into()));
    settings
}

pub(super) fn remove(settings: &mut Settings, keys: &[&str]) -> Edited {
    if settings.get(keys).is_null() {
        return Ok(Vec::new());
    }
    settings.remove(keys).map(|()| vec![format!("- {}", keys.join("."))])
}

/// A hook that already runs `program` stays as it is, with what the user has added.
pub(super) fn add_hook(settings: &mut Settings, host: Host, moment: Moment, program: &Path) -> Edited {
    if hook_programs(settings, host, moment).iter().any(|installed| Path::new(installed) == program) {
        return Ok(Vec::new());
    }
    let program = lodemap_system::shell::program(program);
    let command = match moment {
        Moment::Start => format!("{program} hook {}", host.word()),
        Moment::AfterEdit => format!("{program} hook {} {AFTER_EDIT}", host.word()),
    };
    let hook = host.hook(moment, &command);
    let mut lines = remove_hook(settings, host, moment)?;
    if host == Host::Cursor && settings.get(&["version"]).is_null() {
        settings.set(&[], "version", &json!(1))?;
    }
    settings.push(host.hooks(moment), &hook)?;
    lines.push(format!("+ {}[] = {hook}", host.hooks(moment).join(".")));
    Ok(lines)
}

pub(super) fn remove_hook(settings: &mut Settings, host: Host, moment: Moment) -> Edited {
    if hook_programs(settings, host, moment).is_empty() {
        return Ok(Vec::new());
    }
    settings.remove_hooks(host.hooks(moment), |hook| our_program(hook, host, moment).is_some())?;
    if settings.get(&[]) == json!({"version": 1}) {
        settings.remove(&["version"])?;
    }
    Ok(vec![format!("- lodemap's hook in {}", host.hooks(moment).join("."))])
}

/// The program of each of lodemap's hooks, in a group or not.
pub(super) fn hook_programs(settings: &Settings, host: Host, moment: Moment) -> Vec<String> {
    let items = settings.get(&host.hooks(moment)).as_array().cloned().unwrap_or_default();
    let hooks = items.into_iter().flat_map(|item| item["hooks"].as_array().cloned().unwrap_or(vec![item]));
    hooks.filter_map(|hook| our_program(&hook, host, moment)).collect()
}

fn our_program(hook: &Value, host: Host, moment: Moment) -> Option<String> {
    let words = shlex::split(hook["command"].as_str()?)?;
    let [program, verb, name, options @ ..] = &words[..] else { return None };
    let is_for_moment = match moment {
        Moment::Start => options.is_empty(),
        Moment::AfterEdit => options.iter().any(|option| option == AFTER_EDIT),
    };
    (is_lodemap(program) && verb == "hook" && name == host.word() && is_for_moment).then(|| program.clone())
}

fn is_lodemap(program: &str) -> bool {
    Path::new(program).file_stem().is_some_and(|stem| stem == NAME)
}
