//! Running git so that the repository's configuration cannot make it run, fetch or write anything.

use std::env;
use std::io::Write;
use std::process::{Command, Output, Stdio};

use crate::{Error, Repository};

/// A hook or an outer git sets these, and they would turn a command to another repository.
const REDIRECTS: [&str; 6] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_OBJECT_DIRECTORY",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_CONFIG",
    "GIT_NAMESPACE",
];

const OVERRIDES: [&str; 4] =
    ["core.fsmonitor=", "core.hooksPath=/dev/null", "log.showSignature=false", "log.showRoot=false"];

impl Repository {
    /// For commands that read only objects and refs.
    pub(crate) fn git(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("git");
        command.current_dir(&self.top).stdin(Stdio::null()).args(["--no-pager", "--literal-pathspecs"]);
        command.args(OVERRIDES.iter().flat_map(|setting| ["-c", setting])).args(arguments);
        for name in REDIRECTS {
            command.env_remove(name);
        }
        // `git commit -a` shows its hooks, which start at the top, a temporary index.
        if env::current_dir().is_ok_and(|folder| !folder.starts_with(&self.top)) {
            command.env_remove("GIT_INDEX_FILE");
        }
        // `core.worktree` could name a folder outside the root.
        command.env("GIT_WORK_TREE", &self.top);
        // Allowing no protocol also stops the versions of git that cannot turn lazy fetching off.
        command.envs([("GIT_OPTIONAL_LOCKS", "0"), ("GIT_NO_LAZY_FETCH", "1"), ("GIT_ALLOW_PROTOCOL", "")]);
        command
    }

    /// The output of a command that hashes files of the work tree, with each filter driver turned off.
    pub(crate) fn unfiltered(&self, arguments: &[&str]) -> Result<String, Error> {
        self.unfiltered_given(arguments, Stdio::null())
    }

    pub(crate) fn unfiltered_given(&self, arguments: &[&str], input: Stdio) -> Result<String, Error> {
        let filters: Vec<_> = self.config()?.iter().filter(|(key, _)| key.starts_with("filter.")).collect();
        let mut options = Vec::new();
        for (key, _) in filters {
            if key.contains(char::REPLACEMENT_CHARACTER) {
                let message = format!("the name of the setting `{key}` is not UTF-8, so it cannot be turned off");
                return Err(failure(arguments, message));
            }
            // Unlike `-c`, this takes a driver with `=` in its name.
            options.push(format!("--config-env={key}=LODEMAP_NOTHING"));
        }
        let all: Vec<&str> = options.iter().map(String::as_str).chain(arguments.iter().copied()).collect();
        stdout(arguments, self.git(&all).env("LODEMAP_NOTHING", "").stdin(input).output()?)
    }

    pub(crate) fn text(&self, arguments: &[&str]) -> Result<String, Error> {
        stdout(arguments, self.git(arguments).output()?)
    }

    /// For a command that reads all its input before it writes.
    pub(crate) fn text_given(&self, arguments: &[&str], input: &str) -> Result<String, Error> {
        let mut command = self.git(arguments);
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn()?;
        let written = child.stdin.take().map(|mut stdin| stdin.write_all(input.as_bytes()));
        // If git has failed, its message says more than the broken pipe.
        let output = stdout(arguments, child.wait_with_output()?)?;
        written.transpose()?;
        Ok(output)
    }

    /// The one line of a command that says "no" by exit status 1.
    pub(crate) fn line(&self, arguments: &[&str]) -> Result<Option<String>, Error> {
        let output = self.git(arguments).output()?;
        if output.status.code() == Some(1) {
            return Ok(None);
        }
        Ok(Some(stdout(arguments, output)?.trim_end_matches('\n').to_owned()))
    }

    pub(crate) fn config(&self) -> Result<&[(String, String)], Error> {
        if let Some(config) = self.config.get() {
            return Ok(config);
        }
        let listing = self.text(&["config", "--list", "-z"])?;
        let settings = listing.split_terminator('\0').map(|entry| entry.split_once('\n').unwrap_or((entry, "")));
        Ok(self.config.get_or_init(|| settings.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()))
    }
}

fn failure(arguments: &[&str], message: String) -> Error {
    let command = arguments.iter().find(|word| !word.starts_with('-')).unwrap_or(&"");
    Error::Failed { command: command.to_string(), message }
}

fn stdout(arguments: &[&str], output: Output) -> Result<String, Error> {
    if !output.status.success() {
        let message = String::from_utf8_lossy(&output.stderr).trim().to_owned();
        return Err(failure(arguments, message));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}
