//! Which files a configuration of Jest, Vitest or Playwright takes for tests. A run passes over any other in silence.

use std::sync::OnceLock;

use lodemap_model::RunnerSetting;
use regex::Regex;

use super::globs::regex_of;
use super::tools::Tool;
use crate::toolkit::paths;

/// They give the folder in which all of a configuration's paths start.
pub(in crate::typescript) const ROOT_KEYS: [&str; 2] = ["rootDir", "root"];
/// These give it only for the tests and their patterns.
const TEST_FOLDER_KEYS: [&str; 2] = ["testDir", "dir"];
const TAKING_KEYS: [&str; 3] = ["testMatch", "testRegex", "include"];
const IGNORING_KEYS: [&str; 3] = ["testPathIgnorePatterns", "testIgnore", "exclude"];
/// Each project has patterns of its own, which may be in other files.
pub(in crate::typescript) const PROJECT_KEYS: [&str; 2] = ["projects", "workspace"];
const ROOTS_KEY: &str = "roots";

const ROOT_DIR: &str = "<rootDir>";

#[derive(Debug)]
pub(super) struct Scope {
    /// That of the configuration.
    folder: String,
    settings: Vec<RunnerSetting>,
    /// They are compiled only for a command.
    patterns: OnceLock<Patterns>,
}

/// Each matches a path from the workspace's root, with a slash before it.
#[derive(Debug)]
struct Patterns {
    root: String,
    /// `None` if there are none, or some cannot be read.
    taking: Option<Vec<Regex>>,
    ignoring: Vec<Regex>,
}

/// Whether a setting bears on which files are taken.
pub(in crate::typescript) fn is_scope_key(key: &str) -> bool {
    let known = [&ROOT_KEYS[..], &TEST_FOLDER_KEYS, &TAKING_KEYS, &IGNORING_KEYS, &PROJECT_KEYS, &[ROOTS_KEY]];
    known.iter().any(|keys| keys.contains(&key))
}

impl Scope {
    pub(super) fn new(folder: &str, settings: Vec<RunnerSetting>) -> Scope {
        Scope { folder: folder.to_owned(), settings, patterns: OnceLock::new() }
    }

    /// `start` is the folder in which the runner is started.
    pub(super) fn takes(&self, tool: Tool, start: &str, path: &str) -> bool {
        let Patterns { root, taking, ignoring } = self.patterns.get_or_init(|| self.compile(tool, start));
        let rooted = format!("/{path}");
        let matches = |patterns: &[Regex]| patterns.iter().any(|pattern| pattern.is_match(&rooted));
        let mut roots = self
            .texts(&[ROOTS_KEY])
            .map(|(_, folder)| paths::join(root, folder.trim_start_matches(ROOT_DIR)))
            .peekable();
        let is_inside = if roots.peek().is_some() {
            roots.any(|root| paths::is_within(&root, path))
        } else {
            paths::is_within(root, path)
        };
        let has_projects = self.settings.iter().any(|setting| PROJECT_KEYS.contains(&setting.key.as_str()));
        let is_named = match taking {
            Some(patterns) if !has_projects => matches(patterns),
            _ if has_projects && tool != Tool::Playwright => true,
            _ => tool.takes_usually(paths::below(root, path)) || taking.as_deref().is_some_and(matches),
        };
        is_inside && is_named && !matches(ignoring)
    }

    fn compile(&self, tool: Tool, start: &str) -> Patterns {
        let base = if tool == Tool::Vitest { start } else { &self.folder };
        let folder_keys = [ROOT_KEYS, TEST_FOLDER_KEYS].concat();
        let root = self.texts(&folder_keys).last().map_or(base.to_owned(), |(_, root)| paths::join(base, root));
        let rooted = if root.is_empty() { String::new() } else { format!("/{root}") };
        let compile = |key: &str, text: &str| {
            let literal =
                text.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')).filter(|_| tool == Tool::Playwright);
            match (tool, literal) {
                (_, Some((pattern, _))) => Regex::new(pattern).ok(),
                (Tool::Jest, _) if key != "testMatch" => {
                    Regex::new(&text.replace(ROOT_DIR, &regex::escape(&rooted))).ok()
                }
                (Tool::Jest, _) => regex_of(&text.replace(ROOT_DIR, &rooted).replace("/./", "/")),
                (Tool::Vitest, _) => regex_of(&format!("/{}", paths::join(&root, text))),
                _ => regex_of(&format!("**/{text}")),
            }
        };
        let mut taking = Vec::new();
        let mut ignoring: Vec<_> = self.texts(&IGNORING_KEYS).filter_map(|(key, text)| compile(key, text)).collect();
        for (key, text) in self.texts(&TAKING_KEYS) {
            match text.strip_prefix('!') {
                Some(negated) => ignoring.extend(compile(key, negated)),
                None => taking.push(compile(key, text)),
            }
        }
        let taking = taking.into_iter().collect::<Option<Vec<_>>>().filter(|patterns| !patterns.is_empty());
        Patterns { root, taking, ignoring }
    }

    /// Each with its key.
    fn texts<'s>(&'s self, keys: &'s [&str]) -> impl Iterator<Item = (&'s str, &'s str)> {
        let wanted = self.settings.iter().filter(|setting| keys.contains(&setting.key.as_str()));
        wanted.flat_map(|setting| setting.texts.iter().map(|text| (setting.key.as_str(), text.as_str())))
    }
}
