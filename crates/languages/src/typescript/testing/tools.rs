//! The runners, and what each does when it is told nothing.

use crate::toolkit::paths;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Tool {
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

impl Tool {
    pub(super) fn of_module(module: &str) -> Option<Tool> {
        MODULES.iter().find(|(known, _)| *known == module).map(|&(_, tool)| tool)
    }

    /// The runner that a file of this name configures, such as `jest-e2e.json` or `vitest.unit.config.ts`.
    pub(super) fn configured_by(name: &str) -> Option<Tool> {
        let mut words = name.split(['.', '-']);
        let is_settings =
            name.ends_with(".json") || words.clone().any(|word| matches!(word, "config" | "e2e" | "workspace"));
        words
            .find_map(|word| match word {
                "jest" => Some(Tool::Jest),
                "vitest" | "vite" => Some(Tool::Vitest),
                "playwright" => Some(Tool::Playwright),
                _ => None,
            })
            .filter(|_| is_settings)
    }

    /// Whether the runner reads a configuration of this name without being told to.
    pub(super) fn finds(self, name: &str) -> bool {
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
