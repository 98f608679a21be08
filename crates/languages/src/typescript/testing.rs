//! Running JavaScript's tests: one command for each package and runner, with the files and a pattern of the titles.

use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{
    CaseNaming, Command, Grain, PathFilter, Runner, TestName, as_path, distinct, grouped, is_concrete,
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tool {
    Vitest,
    Jest,
    Mocha,
    Node,
}

/// Each runner by the module that a test imports, which is also the package to depend on.
const MODULES: [(&str, Tool); 6] = [
    ("vitest", Tool::Vitest),
    ("jest", Tool::Jest),
    ("@jest/globals", Tool::Jest),
    ("mocha", Tool::Mocha),
    ("node:test", Tool::Node),
    ("--test", Tool::Node),
];

#[derive(Debug, Default)]
pub(super) struct NodeRunners {
    /// The folders with a `package.json`, and the runner that each names.
    packages: FxHashMap<String, Option<Tool>>,
    /// By folder, the options with which its `test` script loads set-up code.
    set_ups: FxHashMap<String, Vec<String>>,
    /// The files that import their runner.
    files: FxHashMap<String, Tool>,
}

impl Runner for NodeRunners {
    fn new(sources: Sources<'_>, _: &Arrangement) -> NodeRunners {
        let mut runners = NodeRunners::default();
        for &(path, summary) in sources.workspace {
            if let ((folder, "package.json"), Some(text)) = (paths::split(path), &summary.manifest) {
                let manifest = jsonc_parser::parse_to_serde_value(text, &Default::default()).unwrap_or(Value::Null);
                runners.packages.insert(folder.to_owned(), Tool::of_package(&manifest));
                runners.set_ups.insert(folder.to_owned(), set_up(&manifest));
            } else if let Some(runner) = summary.imports.iter().find_map(|import| Tool::named(import)) {
                runners.files.insert(path.to_owned(), runner);
            }
        }
        runners
    }

    /// These runners take files, and a title only as a pattern for all of them.
    fn test_id(&self, test: &TestName) -> Option<String> {
        Some(as_path(test.path))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let groups = grouped(tests.iter().copied(), |test| self.runner(test.path));
        let set_up = |folder| self.set_ups.get(folder).map_or(&[][..], Vec::as_slice);
        groups
            .into_iter()
            .map(|((folder, runner), tests)| runner.command(folder, set_up(folder), &tests, grain))
            .collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(grain: Grain) -> bool {
        grain == Grain::Test
    }

    fn is_file_header(_: &str) -> bool {
        false
    }

    fn is_collected(_: &str, lineage: &[String]) -> bool {
        is_concrete(lineage)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Title
    }
}

impl NodeRunners {
    /// The runner, and the nearest package that names it, whose settings apply.
    fn runner<'p>(&self, path: &'p str) -> Option<(&'p str, Tool)> {
        let packages = paths::folders(path).filter_map(|folder| Some((folder, *self.packages.get(folder)?)));
        let runner = self.files.get(path).copied().or_else(|| packages.clone().find_map(|(_, runner)| runner))?;
        let home = packages.clone().find(|&(_, named)| named == Some(runner)).or_else(|| packages.clone().next());
        Some((home.map_or("", |(folder, _)| folder), runner))
    }
}

impl Tool {
    fn named(word: &str) -> Option<Tool> {
        MODULES.iter().find(|(module, _)| *module == word).map(|&(_, runner)| runner)
    }

    /// What its `test` script runs, or else what it depends on.
    fn of_package(manifest: &Value) -> Option<Tool> {
        let script = manifest["scripts"]["test"].as_str().unwrap_or_default();
        let needs =
            |module| ["devDependencies", "dependencies"].iter().any(|list| manifest[list].get(module).is_some());
        let by_dependency = || MODULES.iter().find(|(module, _)| needs(module)).map(|&(_, runner)| runner);
        script.split_whitespace().find_map(Tool::named).or_else(by_dependency)
    }

    fn command(self, folder: &str, set_up: &[String], tests: &[&TestName], grain: Grain) -> Command {
        let (program, title_option): (&[&str], _) = match self {
            Tool::Vitest => (&["npx", "vitest", "run"], "-t"),
            Tool::Jest => (&["npx", "jest"], "-t"),
            Tool::Mocha => (&["npx", "mocha"], "-g"),
            Tool::Node => (&["node", "--test"], "--test-name-pattern"),
        };
        let mut command = Command::new(folder, program);
        if matches!(self, Tool::Mocha | Tool::Node) {
            command.words.extend_from_slice(set_up);
        }
        // Left to itself, Mocha reads only the files directly in `test`. The package's script knows where the rest are.
        if self == Tool::Mocha && grain == Grain::Suite {
            return Command::new(folder, &["npm", "test"]);
        }
        let titles: Option<Vec<_>> =
            tests.iter().map(|test| title_pattern(test).filter(|_| grain == Grain::Test)).collect();
        if let Some(titles) = titles {
            command.words.extend([title_option.to_owned(), distinct(titles).join("|")]);
        }
        // Node takes no folder, and Mocha does not look into those within one.
        let takes_folders = grain == Grain::Folder && matches!(self, Tool::Vitest | Tool::Jest);
        let place = |test: &&TestName| {
            let file = paths::below(folder, test.path);
            let (parent, _) = paths::split(file);
            let path = if takes_folders && !parent.is_empty() { parent } else { file };
            if self == Tool::Jest { as_path(&escaped(path).replace("\\.", ".")) } else { as_path(path) }
        };
        command.words.extend(distinct(tests.iter().filter(|_| grain != Grain::Suite).map(place)));
        command
    }
}

fn set_up(manifest: &Value) -> Vec<String> {
    let words = manifest["scripts"]["test"].as_str().unwrap_or_default().split_whitespace();
    let own =
        words.skip_while(|&word| !matches!(word, "mocha" | "node")).take_while(|word| !word.starts_with(['&', '|']));
    let own: Vec<_> = own.collect();
    let loads = own.windows(2).filter(|pair| matches!(pair[0], "-r" | "--require" | "--import" | "--loader"));
    loads.flatten().map(|word| word.trim_matches(['"', '\'']).to_owned()).collect()
}

/// A pattern for the test's title, which ends its full name. `None` if its title is computed.
fn title_pattern(test: &TestName) -> Option<String> {
    let header = test.headers.first()?;
    let is_quoted = |quote: &char| header.contains(&format!("{quote}{}{quote}", test.name));
    ['\'', '"', '`'].into_iter().find(is_quoted)?;
    // From a placeholder or an escape on, the title is not what the source spells.
    match test.name.split_once(['%', '$', '\\']) {
        Some(("", _)) => None,
        Some((start, _)) => Some(escaped(start)),
        None => Some(escaped(test.name) + "$"),
    }
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "\\^$.*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
