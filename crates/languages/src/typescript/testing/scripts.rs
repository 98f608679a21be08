//! How the scripts of a `package.json` start a runner. They are read, and never run.

use std::sync::LazyLock;

use serde_json::Value;

use super::tools::Tool;
use crate::toolkit::paths;

/// Programs that load variables from a file, and then run the rest of their words.
const LOADERS: [&str; 3] = ["dotenv", "dotenvx", "env-cmd"];
/// Programs whose `test` starts Jest with a configuration of their own.
const JEST_WRAPPERS: [&str; 3] = ["react-scripts", "craco", "react-app-rewired"];

/// One start of a runner, without its choice of tests and of reports.
#[derive(Debug, PartialEq, Eq)]
pub(in crate::typescript) struct Launch {
    pub(super) tool: Tool,
    /// Empty for a launch that no script makes.
    pub(super) script: String,
    /// The words up to the runner's own options.
    pub(super) program: Vec<String>,
    pub(super) options: Vec<String>,
    /// The path that its `--config` gives.
    pub(super) configuration: Option<String>,
    /// All that the script gives the runner.
    pub(super) arguments: Vec<String>,
    /// The whole command, with what stands before the runner.
    pub(in crate::typescript) words: Vec<String>,
}

/// Where a runner's name stands among the words of a command.
struct Start {
    tool: Tool,
    place: usize,
    program: Vec<String>,
}

/// Those of the `test` script come first.
pub(in crate::typescript) fn launches(scripts: &Value) -> Vec<Launch> {
    let scripts = scripts.as_object().into_iter().flatten();
    let mut scripts: Vec<_> = scripts.filter_map(|(name, line)| Some((name.as_str(), line.as_str()?))).collect();
    scripts.sort_by_key(|&(name, _)| (name != "test", !name.starts_with("test"), name));
    let mut launches = Vec::new();
    for (name, line) in scripts {
        let commands = commands_in(line).filter_map(shlex::split);
        launches.extend(commands.filter_map(|words| Launch::read(name, &words)));
    }
    launches
}

impl Launch {
    pub(super) fn bare(tool: Tool) -> &'static Launch {
        static BARE: LazyLock<[Launch; 5]> = LazyLock::new(|| {
            let tools = [Tool::Vitest, Tool::Jest, Tool::Mocha, Tool::Node, Tool::Playwright];
            tools.map(|tool| Launch::new(tool, "", usual_program(tool)))
        });
        &BARE[tool as usize]
    }

    /// Whether the script's name or its paths point at a file, as `test:e2e` does at `test/app.e2e-spec.ts`.
    pub(super) fn is_meant_for(&self, path: &str) -> bool {
        let mut own_words = self.script.split([':', '-', '_']).filter(|word| !matches!(*word, "" | "test" | "tests"));
        let is_named = own_words.any(|word| path.split(['/', '.', '-', '_']).any(|part| part == word));
        is_named || self.folder_around(path).is_some()
    }

    /// The folder that holds a file, among those to which the script confines the runner.
    pub(super) fn folder_around(&self, path: &str) -> Option<String> {
        let mut folders = self.paths().map(|pattern| fixed_folder(&pattern).to_owned());
        folders.find(|folder| !folder.is_empty() && paths::is_within(folder, path))
    }

    /// The arguments that may be files, folders or globs.
    pub(super) fn paths(&self) -> impl Iterator<Item = String> {
        let plain = self.arguments.iter().filter(|word| !word.starts_with('-') && !self.options.contains(word));
        plain.map(|word| paths::join("", word))
    }

    fn new(tool: Tool, script: &str, program: Vec<String>) -> Launch {
        Launch {
            tool,
            script: script.to_owned(),
            program,
            options: Vec::new(),
            configuration: None,
            arguments: Vec::new(),
            words: Vec::new(),
        }
    }

    fn read(script: &str, words: &[String]) -> Option<Launch> {
        let start = (0..words.len()).find_map(|place| Start::at(words, place))?;
        let before = &words[..start.place];
        let mut launch = Launch::new(start.tool, script, environment(before));
        match before.iter().position(|word| LOADERS.contains(&word.as_str())) {
            Some(loader) if start.program[0] == "npx" => {
                launch
                    .program
                    .extend(start.program[..1].iter().chain(&before[loader..]).chain(&start.program[1..]).cloned());
            }
            _ => launch.program.extend(start.program),
        }
        launch.arguments = words[start.place + 1..].to_vec();
        launch.words = words.to_vec();
        launch.keep_options();
        Some(launch)
    }

    fn keep_options(&mut self) {
        let mut words = self.arguments.iter();
        while let Some(word) = words.next() {
            let (name, joined) =
                word.split_once('=').map_or((word.as_str(), None), |(name, value)| (name, Some(value)));
            if self.tool.keeps_flag(word) && !self.takes_value(name) {
                self.options.push(word.clone());
            } else if self.takes_value(name)
                && let Some(value) = joined.or_else(|| words.next().map(String::as_str))
                && !is_computed(value)
            {
                self.options.extend([name.to_owned(), value.to_owned()]);
                if matches!(name, "-c" | "--config") {
                    self.configuration = Some(value.to_owned());
                }
            }
        }
    }

    fn takes_value(&self, option: &str) -> bool {
        self.tool.valued_options().split_whitespace().any(|known| known == option)
    }
}

impl Start {
    fn at(words: &[String], place: usize) -> Option<Start> {
        let is_followed_by = |wanted: &str| words[place + 1..].iter().any(|word| word == wanted);
        let (folder, name) = paths::split(&words[place]);
        let tool = match name.trim_end_matches(".js").trim_end_matches(".mjs").trim_end_matches(".cjs") {
            "vitest" if !is_followed_by("bench") => Tool::Vitest,
            "jest" => Tool::Jest,
            "mocha" | "_mocha" => Tool::Mocha,
            "ts-mocha" => {
                let mut program = owned(&["npx", "ts-mocha"]);
                let mut options = words[place + 1..].array_windows();
                let project = options.find(|[option, _]| matches!(option.as_str(), "-p" | "--project"));
                program.extend(project.into_iter().flatten().cloned());
                return Some(Start { tool: Tool::Mocha, place, program });
            }
            "playwright" if is_followed_by("test") => Tool::Playwright,
            "node" if is_followed_by("--test") => Tool::Node,
            "tsx" if is_followed_by("--test") => {
                return Some(Start { tool: Tool::Node, place, program: owned(&["npx", "tsx", "--test"]) });
            }
            wrapper if JEST_WRAPPERS.contains(&wrapper) && is_followed_by("test") => {
                let program = owned(&["npx", wrapper, "test", "--watchAll=false"]);
                return Some(Start { tool: Tool::Jest, place: place + 1, program });
            }
            _ => return None,
        };
        // A folder may be called as a runner is, as in `rimraf reports/jest`.
        let is_program =
            name == words[place] || words[place].contains("node_modules/") || paths::has_name(folder, "bin");
        let skipped = usize::from(tool == Tool::Playwright);
        is_program.then(|| Start { tool, place: place + skipped, program: usual_program(tool) })
    }
}

/// The parts of a script between the shell's operators. One inside quotes or after a backslash is plain text.
fn commands_in(script: &str) -> impl Iterator<Item = &str> {
    let mut quote = None;
    let mut is_escaped = false;
    script.split(move |c: char| {
        match c {
            _ if is_escaped => is_escaped = false,
            '\\' if quote != Some('\'') => is_escaped = true,
            '"' | '\'' if quote.is_none() => quote = Some(c),
            _ if quote == Some(c) => quote = None,
            _ => return quote.is_none() && matches!(c, '&' | '|' | ';'),
        }
        false
    })
}

fn usual_program(tool: Tool) -> Vec<String> {
    owned(match tool {
        Tool::Vitest => &["npx", "vitest", "run"],
        Tool::Jest => &["npx", "jest"],
        Tool::Mocha => &["npx", "mocha"],
        Tool::Node => &["node", "--test"],
        Tool::Playwright => &["npx", "playwright", "test"],
    })
}

/// An `env` command for the variables that are set before the runner, and for the flags of a `node` that starts it.
fn environment(before: &[String]) -> Vec<String> {
    let is_name = |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    let is_assignment = |word: &&String| word.split_once('=').is_some_and(|(name, _)| is_name(name));
    let mut variables: Vec<_> =
        before.iter().filter(is_assignment).filter(|word| !is_computed(word)).cloned().collect();
    let flags: Vec<_> = before.iter().map(String::as_str).filter(|word| word.starts_with("--experimental-")).collect();
    if !flags.is_empty() {
        variables.push(format!("NODE_OPTIONS={}", flags.join(" ")));
    }
    if !variables.is_empty() {
        variables.insert(0, "env".to_owned());
    }
    variables
}

/// Whether the shell would work the word out. A command has every word as plain text.
fn is_computed(word: &str) -> bool {
    word.trim_end_matches('$').contains(['$', '`'])
}

/// The part of a path or a glob before its first wildcard's segment.
fn fixed_folder(pattern: &str) -> &str {
    pattern.find(['*', '?', '{']).map_or(pattern, |wildcard| paths::split(&pattern[..wildcard]).0)
}

fn owned(words: &[&str]) -> Vec<String> {
    words.iter().map(|&word| word.to_owned()).collect()
}
