//! The words by which each runner is given files and titles.

use super::globs::regex_of;
use super::scripts::Launch;
use super::tools::Tool;
use crate::toolkit::paths;
use crate::toolkit::runner::{Command, Grain, TestName, as_path, distinct};

/// With any of these, Mocha runs only some tests of its files, or never ends.
const NARROWING_OPTIONS: [&str; 10] =
    ["-g", "--grep", "-f", "--fgrep", "-i", "--invert", "--ignore", "--exclude", "-w", "--watch"];

/// What the files of one command share.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Run<'r> {
    pub(super) folder: &'r str,
    pub(super) launch: &'r Launch,
    pub(super) grain: Grain,
    /// Files that no configuration seems to take get a command of their own, which fails if that is so.
    pub(super) is_taken: bool,
}

/// A test, and the file through which it is run.
#[derive(Clone, Copy)]
pub(super) struct Wanted<'t> {
    pub(super) path: &'t str,
    pub(super) test: &'t TestName<'t>,
}

impl Run<'_> {
    /// The coarsest grain at which the file is run.
    pub(super) fn reach(&self, path: &str) -> Grain {
        let file = paths::below(self.folder, path);
        match self.launch.tool {
            Tool::Mocha if self.is_run_by_npm_test(file) => Grain::Suite,
            Tool::Mocha => Grain::Folder,
            Tool::Node if !Tool::Node.takes_usually(file) => Grain::File,
            _ if self.is_taken => Grain::Suite,
            _ => Grain::File,
        }
    }

    pub(super) fn command(&self, wanted: &[Wanted]) -> Command {
        let Launch { tool, program, options, .. } = self.launch;
        // Left to itself, Mocha reads only the files directly in `test`. The package's script knows where the rest are.
        if *tool == Tool::Mocha && self.grain == Grain::Suite {
            return Command::new(self.folder, &["npm", "test"]);
        }
        let mut selection = Vec::new();
        let titles =
            wanted.iter().map(|wanted| title_pattern(wanted.test, *tool).filter(|_| self.grain == Grain::Test));
        if let Some(titles) = titles.collect::<Option<Vec<_>>>() {
            selection.extend([title_option(*tool).to_owned(), distinct(titles).join("|")]);
        }
        if self.grain != Grain::Suite {
            selection.extend(distinct(wanted.iter().map(|wanted| self.place(wanted.path))));
        } else if *tool != Tool::Node {
            // What lies outside the script's folders may be written for another runner.
            let folders = wanted.iter().map(|wanted| self.launch.folder_around(paths::below(self.folder, wanted.path)));
            let folders = folders.collect::<Option<Vec<_>>>().unwrap_or_default();
            selection.extend(distinct(folders.iter().map(|folder| filter(*tool, folder))));
        }
        // Some of Jest's options take every word that follows them.
        let parts = if *tool == Tool::Jest { [program, &selection, options] } else { [program, options, &selection] };
        Command { words: parts.into_iter().flatten().cloned().collect(), ..Command::new(self.folder, &[]) }
    }

    /// The argument that takes in a file.
    fn place(&self, path: &str) -> String {
        let file = paths::below(self.folder, path);
        let (parent, name) = paths::split(file);
        let is_widened = self.grain == Grain::Folder && !parent.is_empty();
        match self.launch.tool {
            // Of a folder, Mocha would take the files of the usual endings, with the helpers among them.
            Tool::Mocha if is_widened && is_plain(file) && !name.starts_with('.') => {
                as_path(&format!("{parent}/*{}", name.find('.').map_or("", |dot| &name[dot..])))
            }
            Tool::Mocha | Tool::Node => as_path(file),
            tool => filter(tool, if is_widened { parent } else { file }),
        }
    }

    fn is_run_by_npm_test(&self, file: &str) -> bool {
        let Launch { script, arguments, .. } = self.launch;
        let is_recursive = arguments.iter().any(|word| word == "--recursive");
        let takes = |pattern: &str| {
            let is_in_folder = paths::split(file).0 == pattern || is_recursive && paths::is_within(pattern, file);
            // Unless the script quotes a glob, the shell reads `**` as `*`.
            let by_glob = || regex_of(&pattern.replace("**", "*")).is_some_and(|glob| glob.is_match(file));
            is_in_folder && paths::has_ending(file, "js cjs mjs") || by_glob()
        };
        let names_no_path = self.launch.paths().all(|word| !word.contains(['/', '.', '*']));
        script == "test"
            && !arguments.iter().any(|word| NARROWING_OPTIONS.contains(&word.split('=').next().unwrap_or(word)))
            && (self.launch.paths().any(|pattern| takes(&pattern)) || names_no_path && takes("test"))
    }
}

/// Jest and Playwright read a path as a regular expression, and Vitest as text to look for.
fn filter(tool: Tool, path: &str) -> String {
    if tool == Tool::Vitest { as_path(path) } else { as_path(&escaped(path).replace("\\.", ".")) }
}

fn title_option(tool: Tool) -> &'static str {
    match tool {
        Tool::Vitest | Tool::Jest => "-t",
        Tool::Mocha | Tool::Playwright => "-g",
        Tool::Node => "--test-name-pattern",
    }
}

/// A pattern for the test's title, which ends its full name. `None` unless the title is one literal.
fn title_pattern(test: &TestName, tool: Tool) -> Option<String> {
    let header = test.headers.first()?;
    let is_literal = |quote: char| {
        let is_whole_argument = |(start, literal): (usize, &str)| {
            header[..start].trim_end().ends_with('(')
                && header[start + literal.len()..].trim_start().starts_with([',', ')'])
        };
        // In `'long ' + 'title'`, the first quote and the last belong to different literals.
        !test.name.replace(&format!("\\{quote}"), "").contains(quote)
            && header.match_indices(&format!("{quote}{}{quote}", test.name)).any(is_whole_argument)
    };
    if !['\'', '"', '`'].into_iter().any(is_literal) {
        return None;
    }
    // From a placeholder or an escape on, the title is not what the source spells. Playwright puts tags after it.
    let pattern = match test.name.split_once(['%', '$', '\\']) {
        Some((start, _)) if start.trim().is_empty() => return None,
        Some((start, _)) => escaped(start),
        None if tool == Tool::Playwright || test.name.ends_with(' ') => escaped(test.name.trim_end()),
        None => escaped(test.name) + "$",
    };
    // It would be taken for an option.
    Some(if pattern.starts_with('-') { format!("\\{pattern}") } else { pattern })
}

fn is_plain(path: &str) -> bool {
    path.chars().all(|c| c.is_alphanumeric() || "/._-".contains(c))
}

fn escaped(text: &str) -> String {
    text.chars().flat_map(|c| "\\^$.*+?()[]{}|".contains(c).then_some('\\').into_iter().chain([c])).collect()
}
