//! The list of tools, made from the commands. Schemas are flat and plain, since hosts reject much of JSON Schema.

use clap::Command;
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use crate::keys;
use crate::keys::{ARGS, FORMAT, HELP, Key, OP};

pub(crate) fn tools() -> Vec<Tool> {
    keys::commands::<lodemap_service::Tool>().get_subcommands().map(tool).collect()
}

/// What `op: "help"` answers: each operation with all its keys.
pub(crate) fn help(tool: &Command) -> String {
    let mut lines = vec![format!("Keys marked * are required. Those that the schema lacks go in `{ARGS}`.")];
    lines.push("Every write takes idempotency_key (string), with which a retry happens once.".into());
    for operation in keys::operations(tool) {
        lines.push(format!("{OP}={}: {}", operation.get_name(), about(operation)));
        lines.extend(Key::all_of(operation).map(help_line));
    }
    lines.join("\n") + "\n"
}

fn help_line(key: Key) -> String {
    let required = if key.is_always_required() { "*" } else { "" };
    let choices = key.choices().join("|");
    let values = if choices.is_empty() { key.value_type().in_schema() } else { &choices };
    let list = if key.is_list() { "[]" } else { "" };
    format!("  {}{required} ({values}{list}): {}", key.name(), key.description())
}

fn tool(command: &Command) -> Tool {
    let is_reader = !lodemap_service::Tool::WRITERS.contains(&command.get_name());
    let hints = ToolAnnotations::new().read_only(is_reader).open_world(false);
    let hints = if is_reader { hints } else { hints.destructive(false) };
    Tool::new(command.get_name().to_owned(), about(command), schema(command)).annotate(hints)
}

fn about(command: &Command) -> String {
    command.get_about().map(ToString::to_string).unwrap_or_default()
}

fn schema(tool: &Command) -> JsonObject {
    let mut properties = JsonObject::new();
    properties.insert(FORMAT.into(), json!({"type": "string", "enum": ["text", "json"]}));
    let mut required: Vec<String> = Key::all_of(tool).filter(|key| key.is_always_required()).map(Key::name).collect();
    if tool.has_subcommands() {
        let names: Vec<&str> = keys::operations(tool).map(Command::get_name).chain([HELP]).collect();
        properties.insert(OP.into(), json!({"type": "string", "enum": names}));
        required.push(OP.into());
    }

    let all = Key::all_of(tool).chain(keys::operations(tool).flat_map(Key::all_of));
    let (rare, common): (Vec<Key>, Vec<Key>) = all.partition(|key| key.is_rare());
    for key in &common {
        let namesakes: Vec<Key> = common.iter().copied().filter(|other| other.long() == key.long()).collect();
        properties.insert(key.name(), property(tool, &namesakes));
    }
    if !rare.is_empty() {
        let names = || rare.iter().map(|key| key.name()).collect::<Vec<_>>().join(", ");
        let described = if tool.has_subcommands() { format!("see {OP}={HELP}") } else { names() };
        properties.insert(ARGS.into(), json!({"type": "object", "description": format!("Rare keys: {described}")}));
    }
    // The server's instructions describe these once for all tools.
    properties.extend(["budget", "limit", "offset"].map(|key| (key.into(), json!({"type": "integer"}))));
    properties.insert("root".into(), json!({"type": "string"}));

    let mut schema =
        JsonObject::from_iter([("type".into(), "object".into()), ("properties".into(), properties.into())]);
    if !required.is_empty() {
        schema.insert("required".into(), required.into());
    }
    schema
}

/// One key, which several operations may have: it takes whatever any of them takes.
fn property(tool: &Command, namesakes: &[Key]) -> Value {
    let first = namesakes[0];
    let mut property = json!({"type": first.value_type().in_schema()});
    if namesakes.iter().all(|key| !key.choices().is_empty()) {
        let mut choices: Vec<String> =
            if first.long() == FORMAT { vec!["text".into(), "json".into()] } else { Vec::new() };
        for choice in namesakes.iter().flat_map(|key| key.choices()) {
            if !choices.contains(&choice) {
                choices.push(choice);
            }
        }
        property["enum"] = choices.into();
    }
    if namesakes.iter().any(|key| key.is_list()) {
        property = json!({"type": "array", "items": property});
    }
    property["description"] = format!("{}{}", takers(tool, first), first.description()).into();
    property
}

/// Starts a description with the operations that take the key, unless most do. A flat schema cannot say that.
fn takers(tool: &Command, key: Key) -> String {
    let takes = |operation: &&Command| Key::all_of(operation).any(|other| other.long() == key.long());
    let names: Vec<&str> = keys::operations(tool).filter(takes).map(Command::get_name).collect();
    let do_most = names.len() > keys::operations(tool).count() / 2;
    if names.is_empty() || do_most { String::new() } else { format!("[{}] ", names.join(", ")) }
}
