//! The runners, and what each does when it is told nothing.

use lodemap_model::Language;

use crate::toolkit::paths::{self, family_of};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::typescript) enum Tool {
    Vitest,
    Jest,
    Mocha,
    Node,
    Playwright,
}

/// Each runner by the module that a test imports, which is also the package to depend on.
pub(super) const MODULES: [(&str, Tool); 7] = [
    ("vitest", Tool::Vitest),
    ("jest", Tool::Jest),
    ("@jest/globals", Tool::Jest),
    ("mocha", Tool::Mocha),
    ("node:test", Tool::Node),
    ("@playwright/test", Tool::Playwright),
    ("playwright/test", Tool::Playwright),
];

/// Beside a runner's name, a word that starts with one of these marks its settings.
const SETTINGS_WORDS: [&str; 5] = ["e2e", "workspace", "preset", "shared", "base"];

impl Tool {
    pub(super) fn of_module(module: &str) -> Option<Tool> {
        MODULES.iter().find(|(known, _)| *known == module).map(|&(_, tool)| tool)
    }

    /// The runner that a file of this name configures, such as `jest-e2e.json` or `unit.vitest.config.ts`.
    pub(in crate::typescript) fn configured_by(path: &str) -> Option<Tool> {
        let name = paths::split(path).1;
        let is_script = || family_of(name) == Some(Language::TypeScript);
        if name == "mocha.opts" || name.starts_with(".mocharc.") {
            return (is_script() || paths::has_ending(name, "opts json jsonc yml yaml")).then_some(Tool::Mocha);
        }
        let mut words = paths::stem(name).split(['.', '-']);
        let tool = words.clone().find_map(|word| match word {
            "jest" => Some(Tool::Jest),
            "vitest" | "vite" => Some(Tool::Vitest),
            "playwright" => Some(Tool::Playwright),
            _ => None,
        })?;
        let is_marked = name.contains("conf")
            || words.clone().any(|word| SETTINGS_WORDS.iter().any(|start| word.starts_with(start)));
        let is_settings = if name.ends_with(".json") {
            // Jest takes JSON of any name, but its reports and the compiler's settings are named after it too.
            let is_other = name.contains("result") || name.starts_with("tsconfig") || name.starts_with("jsconfig");
            (is_marked || tool == Tool::Jest) && !is_other
        } else {
            // As `jest-e2e.setup.js` is, unlike `vite.config.test.ts`.
            let is_test_code =
                matches!(words.next_back(), Some("setup" | "teardown" | "test" | "spec")) && !name.contains(".conf");
            is_marked && is_script() && !is_test_code
        };
        is_settings.then_some(tool)
    }

    /// Whether the runner reads a configuration of this name without being told to.
    pub(in crate::typescript) fn finds(self, name: &str) -> bool {
        let stems: &[&str] = match self {
            Tool::Vitest => &["vitest.config", "vite.config"],
            Tool::Jest => &["jest.config"],
            Tool::Playwright => &["playwright.config"],
            Tool::Mocha | Tool::Node => &[],
        };
        stems.contains(&paths::stem(name))
    }

    /// Whether its tests can be written without importing it.
    pub(super) fn has_globals(self) -> bool {
        matches!(self, Tool::Vitest | Tool::Jest | Tool::Mocha)
    }

    /// Whether a run that is given no files and no patterns takes this one. The path is from where it is run.
    pub(super) fn takes_usually(self, path: &str) -> bool {
        let stem = paths::stem(path);
        let is_in = |name: &str| paths::folders(path).any(|folder| paths::split(folder).1 == name);
        match self {
            Tool::Vitest | Tool::Playwright => stem.ends_with(".test") || stem.ends_with(".spec"),
            Tool::Jest => matches!(stem.rsplit('.').next(), Some("test" | "spec")) || is_in("__tests__"),
            Tool::Mocha => paths::split(path).0 == "test" && paths::has_ending(path, "js cjs mjs"),
            Tool::Node => {
                let is_named_so = stem.starts_with("test-") || stem.rsplit(['.', '-', '_']).next() == Some("test");
                (is_named_so || is_in("test")) && paths::has_ending(path, "js cjs mjs")
            }
        }
    }

    /// The options that say where tests are or what they need, and that take a value.
    pub(super) fn valued_options(self) -> &'static str {
        match self {
            Tool::Vitest => "-c --config -r --root --dir --workspace --environment --mode --pool --testTimeout",
            Tool::Jest => {
                "-c --config --rootDir --roots --env --testEnvironment --preset --setupFiles --setupFilesAfterEnv \
                 --testMatch --testRegex --testTimeout"
            }
            Tool::Mocha => "--config -r --require --import --loader --file -u --ui -t --timeout -n --node-option",
            Tool::Node => "-r --require --import --loader --experimental-loader --env-file -C --conditions",
            Tool::Playwright => "-c --config",
        }
    }

    /// The same for an option that takes none.
    pub(super) fn keeps_flag(self, flag: &str) -> bool {
        match self {
            Tool::Vitest => matches!(flag, "--globals" | "--dom" | "--no-file-parallelism"),
            Tool::Jest => matches!(flag, "-i" | "--runInBand" | "--forceExit"),
            Tool::Mocha => flag == "--exit",
            Tool::Node => flag.starts_with("--experimental-") && !flag.contains("coverage"),
            Tool::Playwright => false,
        }
    }
}

/// Vitest reads Vite's settings if it has no file of its own, but they are no sign of Vitest.
pub(in crate::typescript) fn is_for_vite(path: &str) -> bool {
    Tool::configured_by(path) == Some(Tool::Vitest) && !paths::split(path).1.contains("vitest")
}
