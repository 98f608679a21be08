//! The set-up files that the settings of Jest, Vitest, Playwright and Mocha name. A script among them is not run.

use lodemap_model::RunnerSettings;
use rustc_hash::FxHashMap;
use serde_json::Value;

use super::manifests::strings;
use super::unwrapped;
use crate::toolkit::paths;
use crate::toolkit::syntax::Node;

/// The options that name modules to load. A preset is another file of settings.
const OPTIONS: &str = "setupFiles setupFilesAfterEnv globalSetup globalTeardown testEnvironment environment \
    snapshotSerializers preset";
const MOCHA_OPTIONS: &str = "require file import";
/// The same on a command line.
const FLAGS: &str = "--require -r --file --import --setupFiles --setupFilesAfterEnv --globalSetup --globalTeardown";
const ROOT_OPTIONS: [&str; 2] = ["rootDir", "root"];

/// Whether a file that is no source holds a runner's settings.
pub(super) fn is_data_file(path: &str) -> bool {
    let name = paths::split(path).1;
    name == "mocha.opts"
        || name.starts_with(".mocharc.") && paths::has_ending(name, "json jsonc yml yaml")
        || first_word(name) == "jest" && name.ends_with(".json") && !name.contains("result")
}

pub(super) fn is_for_playwright(path: &str) -> bool {
    first_word(paths::split(path).1) == "playwright"
}

pub(super) fn of_script(path: &str, script: Node<'_>) -> Option<RunnerSettings> {
    let name = paths::split(path).1;
    let is_named_so = matches!(first_word(name), "jest" | "vitest" | "vite" | "playwright")
        && ["conf", "preset", "shared", "base", "workspace"].iter().any(|word| name.contains(word));
    let is_for_mocha = name.starts_with(".mocharc.");
    if !is_named_so && !is_for_mocha {
        return None;
    }
    let named = script.descendants().filter(|node| matches!(node.kind(), "pair" | "variable_declarator"));
    let named: Vec<_> = named
        .filter_map(|node| Some((node.field("key").or(node.field("name"))?.unquoted_text(), node.field("value")?)))
        .collect();
    // Vite's settings are Vitest's only if they have a part for it.
    if first_word(name) == "vite" && named.iter().all(|&(option, value)| option != "test" || value.kind() == "regex") {
        return None;
    }
    // The root of one project is not that of the others.
    let has_one_root = named.iter().all(|&(option, _)| !matches!(option, "projects" | "workspace"));
    let mut variables: FxHashMap<_, _> = named.iter().copied().collect();
    let mut settings = RunnerSettings::default();
    let mut read_to = 0;
    for (option, value) in named {
        if value.span().start < read_to {
            continue;
        }
        if is_among(option, if is_for_mocha { MOCHA_OPTIONS } else { OPTIONS }) {
            add_paths(value, &mut variables, &mut settings.set_ups);
            read_to = value.span().end;
        } else if ROOT_OPTIONS.contains(&option) && has_one_root && settings.root.is_empty() {
            settings.root = path_in(value);
            read_to = value.span().end;
        }
    }
    Some(settings)
}

/// `None` if the package has no settings of a runner, and no script that loads anything for one.
pub(super) fn of_package(package: &Value) -> Option<RunnerSettings> {
    let mut settings = None;
    for table in ["jest", "mocha"].into_iter().filter_map(|runner| package.get(runner)) {
        add_json(table, settings.get_or_insert_default());
    }
    let runs_tests = |command: &&str| command.split_whitespace().any(is_runner);
    let commands = strings(&package["scripts"]).into_iter().flat_map(|script| script.split(['&', ';', '|']));
    for command in commands.filter(runs_tests) {
        for set_up in flagged(command) {
            settings.get_or_insert_default().set_ups.push(set_up);
        }
    }
    if ["dependencies", "devDependencies"].iter().any(|list| package[list].get("react-scripts").is_some()) {
        settings.get_or_insert_default().set_ups.push("src/setupTests".to_owned());
    }
    settings
}

/// Those of a file for which [`is_data_file`] holds. `json` is its content, if it has that format.
pub(super) fn of_data_file(path: &str, text: &str, json: Option<&Value>) -> RunnerSettings {
    let mut settings = RunnerSettings::default();
    match json {
        Some(json) => add_json(json, &mut settings),
        None if path.ends_with(".opts") => {
            settings = RunnerSettings { root: "..".to_owned(), set_ups: flagged(text) };
        }
        None => settings.set_ups = in_yaml(text),
    }
    settings
}

fn add_json(table: &Value, settings: &mut RunnerSettings) {
    if let Some(root) = table["rootDir"].as_str() {
        root.clone_into(&mut settings.root);
    }
    for table in table["projects"].as_array().into_iter().flatten().chain([table]) {
        let options = OPTIONS.split(' ').chain(MOCHA_OPTIONS.split(' '));
        settings.set_ups.extend(options.flat_map(|option| strings(&table[option])).map(str::to_owned));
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

fn is_runner(word: &str) -> bool {
    is_among(paths::stem(word), "mocha _mocha ts-mocha jest vitest --test")
}

fn first_word(name: &str) -> &str {
    name.split(['.', '-']).next().unwrap_or(name)
}

fn is_among(word: &str, words: &str) -> bool {
    words.split(' ').any(|known| known == word)
}
