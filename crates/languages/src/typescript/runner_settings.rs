//! What the settings of Jest, Vitest, Playwright and Mocha say of set-up files and of tests. A script is not run.

use std::iter::once;

use lodemap_model::{RunnerSetting, RunnerSettings};
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::manifests::strings;
use super::testing::{PROJECT_KEYS, ROOT_KEYS, Tool, is_for_vite, is_scope_key, launches};
use super::unwrapped;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

/// The options that name modules to load. A preset is another file of settings.
const OPTIONS: &str = "setupFiles setupFilesAfterEnv globalSetup globalTeardown testEnvironment environment \
    snapshotSerializers preset";
const MOCHA_OPTIONS: &str = "require file import";
/// The same on a command line.
const FLAGS: &str = "--require -r --file --import --setupFiles --setupFilesAfterEnv --globalSetup --globalTeardown";

/// A property or a variable of a script.
#[derive(Clone, Copy)]
struct Entry<'t> {
    node: Node<'t>,
    key: &'t str,
    value: Node<'t>,
}

pub(super) fn of_script(path: &str, script: Node<'_>) -> Option<RunnerSettings> {
    let tool = Tool::configured_by(path)?;
    let entries: Vec<_> = script.descendants().filter_map(Entry::of).collect();
    let mut settings = RunnerSettings { scope: scope_in(&entries, tool), ..Default::default() };
    // Vite's settings are Vitest's only if they have a part for it.
    if is_for_vite(path) && entries.iter().all(|entry| entry.key != "test" || entry.value.kind() == "regex") {
        return Some(settings);
    }
    add_set_ups(&entries, tool, &mut settings);
    settings.is_certain = is_certain(path, tool, &settings);
    Some(settings)
}

/// `None` if the package has no settings of a runner, and no script that loads anything for one.
pub(super) fn of_package(package: &Value) -> Option<RunnerSettings> {
    let mut settings = package.get("jest").map(of_json);
    if let Some(mocha) = package.get("mocha") {
        settings.get_or_insert_default().set_ups.extend(of_json(mocha).set_ups);
    }
    for set_up in launches(&package["scripts"]).iter().flat_map(|launch| flagged(&launch.words.join(" "))) {
        settings.get_or_insert_default().set_ups.push(set_up);
    }
    if ["dependencies", "devDependencies"].iter().any(|list| package[list].get("react-scripts").is_some()) {
        settings.get_or_insert_default().set_ups.push("src/setupTests".to_owned());
    }
    settings.map(|settings| RunnerSettings { is_certain: true, ..settings })
}

/// Those of a file that is no source. `json` is its content, if it has that format.
pub(super) fn of_data_file(path: &str, text: &str, json: Option<&Value>) -> Option<RunnerSettings> {
    let tool = Tool::configured_by(path)?;
    let settings = match json {
        Some(json) => of_json(json),
        None if path.ends_with(".opts") => {
            RunnerSettings { root: "..".to_owned(), set_ups: flagged(text), ..Default::default() }
        }
        None => RunnerSettings { set_ups: in_yaml(text), ..Default::default() },
    };
    Some(RunnerSettings { is_certain: is_certain(path, tool, &settings), ..settings })
}

pub(super) fn of_json(table: &Value) -> RunnerSettings {
    let mut settings = RunnerSettings::default();
    if let Some(root) = ROOT_KEYS.iter().find_map(|key| table[key].as_str()) {
        root.clone_into(&mut settings.root);
    }
    for table in table["projects"].as_array().into_iter().flatten().chain([table]) {
        let options = OPTIONS.split(' ').chain(MOCHA_OPTIONS.split(' '));
        settings.set_ups.extend(options.flat_map(|option| strings(&table[option])).map(str::to_owned));
    }
    for (key, value) in table.as_object().into_iter().flatten().filter(|(key, _)| is_scope_key(key)) {
        let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
        let texts = items.iter().filter_map(Value::as_str).map(str::to_owned).collect();
        settings.scope.push(RunnerSetting { key: key.clone(), texts });
    }
    settings
}

impl<'t> Entry<'t> {
    fn of(node: Node<'t>) -> Option<Entry<'t>> {
        let key = match node.kind() {
            "pair" => node.field("key")?,
            "variable_declarator" => node.field("name")?,
            _ => return None,
        };
        Some(Entry { node, key: key.unquoted_text(), value: node.field("value")? })
    }

    /// Its literals, if it bears on which files are taken.
    fn scope_setting(self) -> Option<RunnerSetting> {
        if !is_scope_key(self.key) {
            return None;
        }
        let value = unwrapped(self.value);
        let items: Vec<_> = if value.kind() == "array" { value.children().collect() } else { vec![value] };
        let text = |item: &Node<'_>| match item.kind() {
            "string" => Some(item.unquoted_text().replace("\\\\", "\\")),
            "regex" => Some(item.text().to_owned()),
            _ => None,
        };
        Some(RunnerSetting { key: self.key.to_owned(), texts: items.iter().filter_map(text).collect() })
    }
}

/// Other code may have a name such as `write-jest-config.js`, but then it sets nothing that a runner knows.
fn is_certain(path: &str, tool: Tool, settings: &RunnerSettings) -> bool {
    let has_usual_name = tool == Tool::Mocha || tool.finds(paths::split(path).1);
    has_usual_name || !settings.scope.is_empty() || !settings.set_ups.is_empty()
}

fn scope_in(entries: &[Entry<'_>], tool: Tool) -> Vec<RunnerSetting> {
    let mut scope = Vec::new();
    let mut read_to = 0;
    for entry in entries.iter().filter(|entry| entry.node.kind() == "pair") {
        if entry.node.span().start < read_to {
            continue;
        }
        // What is nested under another key, as `coverage.include` is, says nothing of tests.
        read_to = entry.node.span().end;
        match (tool, entry.key) {
            (Tool::Vitest, "test") => {
                let table = once(entry.value).chain(entry.value.descendants()).find(|node| node.kind() == "object");
                let entries = table.into_iter().flat_map(Node::children).filter_map(Entry::of);
                scope.extend(entries.filter_map(Entry::scope_setting));
            }
            (Tool::Vitest, key) if key != "root" => {}
            _ => scope.extend(entry.scope_setting()),
        }
    }
    scope
}

/// Adds the set-up files at any depth, and the root in which their paths start.
fn add_set_ups(entries: &[Entry<'_>], tool: Tool, settings: &mut RunnerSettings) {
    let options = if tool == Tool::Mocha { MOCHA_OPTIONS } else { OPTIONS };
    // The root of one project is not that of the others.
    let has_one_root = entries.iter().all(|entry| !PROJECT_KEYS.contains(&entry.key));
    let mut variables: FxHashMap<_, _> = entries.iter().map(|entry| (entry.key, entry.value)).collect();
    let mut read_to = 0;
    for &Entry { key, value, .. } in entries {
        if value.span().start < read_to {
            continue;
        }
        if is_among(key, options) {
            add_paths(value, &mut variables, &mut settings.set_ups);
            read_to = value.span().end;
        } else if ROOT_KEYS.contains(&key) && has_one_root && settings.root.is_empty() {
            settings.root = path_in(value);
            read_to = value.span().end;
        }
    }
}

/// Each variable is followed once, which also ends a cycle of them.
fn add_paths<'t>(value: Node<'t>, variables: &mut FxHashMap<&str, Node<'t>>, found: &mut Vec<String>) {
    let mut waiting = vec![value];
    while let Some(value) = waiting.pop().map(unwrapped) {
        match value.kind() {
            "array" | "spread_element" => waiting.extend(value.children()),
            "ternary_expression" => waiting.extend(value.children().skip(1)),
            "identifier" => waiting.extend(variables.remove(value.text())),
            _ => found.push(path_in(value)),
        }
    }
}

/// The strings in `"./a.js"` or `path.join(__dirname, "test", "a.js")`, as one path.
fn path_in(value: Node<'_>) -> String {
    let parts = value.descendants().filter(|part| part.kind() == "string_fragment");
    parts.map(Node::text).collect::<Vec<_>>().join("/")
}

fn flagged(command: &str) -> Vec<String> {
    let words = command.split(|c: char| c.is_whitespace() || c == '=').map(|word| word.trim_matches(['"', '\'']));
    let words: Vec<_> = words.collect();
    words.array_windows().filter(|[flag, _]| is_among(flag, FLAGS)).map(|[_, path]| (*path).to_owned()).collect()
}

/// The values of the options in a flat file of YAML: a word, a list in brackets, or one on the lines below.
fn in_yaml(text: &str) -> Vec<String> {
    let mut found = Vec::new();
    let mut is_wanted = false;
    for line in text.lines().map(|line| line.split('#').next().unwrap_or(line)) {
        let mut values = line.trim_start().trim_start_matches('-');
        if let Some((option, rest)) = line.split_once(':').filter(|_| line.starts_with(char::is_alphabetic)) {
            is_wanted = is_among(option, MOCHA_OPTIONS);
            values = rest;
        }
        let values = values.split(',').map(|value| value.trim_matches([' ', '[', ']', '"', '\'']));
        found.extend(values.filter(|_| is_wanted).map(str::to_owned));
    }
    found
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
