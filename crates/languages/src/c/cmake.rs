//! What `CMakeLists.txt` files say of tests, as far as they spell it out. No variable is followed but a plain list.

use rustc_hash::FxHashMap;

use crate::toolkit::paths;

/// The commands that give each test in a program its own name in CTest.
const DISCOVERERS: [&str; 3] = ["gtest_discover_tests", "catch_discover_tests", "doctest_discover_tests"];
/// A longer list is cut.
const MAX_ITEMS: usize = 10_000;

/// How CTest knows the tests of a source file.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Known {
    /// Each by its own name, with whatever prefix and suffix.
    Singly,
    /// By the names under which their program is run.
    Together(Vec<String>),
}

pub(super) fn is_list(path: &str) -> bool {
    paths::has_name(path, "CMakeLists.txt")
}

/// By path, the sources of the programs that are plainly tests.
pub(super) fn tests_by_file(lists: &[(&str, &str)]) -> FxHashMap<String, Known> {
    let mut sources: Vec<(String, String)> = Vec::new();
    let mut known: FxHashMap<String, Known> = FxHashMap::default();
    for &(path, text) in lists {
        let mut variables: FxHashMap<String, Vec<String>> = FxHashMap::default();
        for (command, written) in commands(text) {
            let expand =
                |word: &str| match word.strip_prefix("${").and_then(|name| variables.get(name.strip_suffix('}')?)) {
                    Some(items) => items.clone(),
                    None => vec![word.trim_start_matches("${CMAKE_CURRENT_SOURCE_DIR}/").to_owned()],
                };
            let words: Vec<_> = written.into_iter().flat_map(expand).take(MAX_ITEMS).collect();
            let words: Vec<_> = words.iter().map(String::as_str).collect();
            match (command.as_str(), &words[..]) {
                ("set", [name, items @ ..]) | ("list", ["APPEND", name, items @ ..]) => {
                    let list = variables.entry((*name).to_owned()).or_default();
                    list.truncate(if command == "set" { 0 } else { MAX_ITEMS });
                    list.extend(items.iter().map(|&item| item.to_owned()));
                }
                ("add_executable" | "target_sources", [program, files @ ..]) if !program.contains('$') => {
                    let located = |file: &&str| (paths::join(paths::split(path).0, file), (*program).to_owned());
                    sources.extend(files.iter().map(located));
                }
                ("add_test", ["NAME", name, "COMMAND", program, ..] | [name, program, ..]) if !name.contains('$') => {
                    let program = program.trim_start_matches("$<TARGET_FILE:").trim_end_matches('>');
                    if let Known::Together(names) = known.entry(program.to_owned()).or_insert(Known::Together(vec![])) {
                        names.push((*name).to_owned());
                    }
                }
                (_, [program, ..]) if DISCOVERERS.contains(&command.as_str()) => {
                    known.insert((*program).to_owned(), Known::Singly);
                }
                _ => {}
            }
        }
    }
    let mut by_file = FxHashMap::default();
    for (file, program) in sources {
        match (by_file.get_mut(&file), known.get(&program)) {
            (None, Some(own)) => _ = by_file.insert(file, own.clone()),
            (Some(Known::Together(names)), Some(Known::Together(more))) => names.extend(more.iter().cloned()),
            _ => {}
        }
    }
    by_file
}

/// Each command in small letters, with its arguments.
fn commands(text: &str) -> Vec<(String, Vec<&str>)> {
    let code = text.lines().map(|line| line.split('#').next().unwrap_or(line));
    let mut commands: Vec<(String, Vec<&str>)> = Vec::new();
    let mut is_open = false;
    for line in code {
        let mut rest = line;
        if !is_open && let Some((name, arguments)) = line.split_once('(') {
            commands.push((name.trim().to_lowercase(), Vec::new()));
            (is_open, rest) = (true, arguments);
        }
        if let Some((_, words)) = commands.last_mut().filter(|_| is_open) {
            let inside = rest.split(')').next().unwrap_or(rest);
            words.extend(inside.split_whitespace().map(|word| word.trim_matches('"')));
            is_open = !rest.contains(')');
        }
    }
    commands
}
