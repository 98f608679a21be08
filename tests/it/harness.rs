//! A workspace made from a fixture, and the binary run in it.
//!
//! A fixture is one string, in which a line `//- PATH` starts each file. Its common indentation is removed.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::LazyLock;

use expect_test::Expect;
use lodemap_system::RealPath;
use regex::{Captures, Regex};
use serde_json::Value;
use tempfile::TempDir;

/// The variable from which lodemap takes the home folder.
pub(crate) const HOME: &str = if cfg!(windows) { "USERPROFILE" } else { "HOME" };

/// Runs `command` on a fixture and compares all that it prints.
#[track_caller]
pub(crate) fn check(fixture: &str, command: &str, expect: Expect) {
    Workspace::new(fixture).check(command, expect);
}

/// Kills a process, and says whether it had finished before. It must not have failed by itself.
#[track_caller]
pub(crate) fn finished_before_kill(mut child: Child) -> bool {
    child.kill().unwrap();
    let status = child.wait().unwrap();
    #[cfg(unix)]
    assert!(status.success() || std::os::unix::process::ExitStatusExt::signal(&status) == Some(9), "{status}");
    status.success()
}

/// A path as a transcript has it.
pub(crate) fn spelt(path: &Path) -> String {
    lodemap_system::with_slashes(path)
}

/// Turns the backslashes in the absolute paths of Windows, so that one expectation serves all systems.
fn with_slashes(text: &str) -> String {
    static PATH: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\b[A-Z]:(\\+[\w.-]+)+").unwrap());
    if !cfg!(windows) {
        return text.to_owned();
    }
    PATH.replace_all(text, |path: &Captures| path[0].replace(r"\\", "/").replace('\\', "/")).into_owned()
}

fn as_on_linux(transcript: &str) -> String {
    let spellings = [
        ("File not found. (os", "No such file or directory (os"),
        ("AppData/Local/lodemap", ".cache/lodemap"),
        ("AppData/Roaming/lodemap", ".local/share/lodemap"),
    ];
    spellings.iter().fold(transcript.to_owned(), |text, (windows, linux)| text.replace(windows, linux))
}

/// A root, with a home, a cache and a data folder of its own beside it.
pub(crate) struct Workspace {
    scratch: TempDir,
    root: PathBuf,
}

pub(crate) struct Outcome {
    pub(crate) status: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Workspace {
    pub(crate) fn new(fixture: &str) -> Workspace {
        let scratch = TempDir::new().unwrap();
        let root = scratch.path().real_path().unwrap().join("root");
        fs::create_dir(&root).unwrap();
        fs::create_dir(scratch.path().join("home")).unwrap();
        let workspace = Workspace { scratch, root };
        workspace.add(fixture);
        workspace
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn home(&self) -> PathBuf {
        self.root.with_file_name("home")
    }

    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap_or_else(|error| panic!("{path}: {error}"))
    }

    /// Makes the root a repository with one commit.
    pub(crate) fn committed(self) -> Workspace {
        ["init -q", "add .", "commit -qm first"].iter().for_each(|arguments| self.git(arguments));
        self
    }

    /// Writes the files of another fixture, over those that are there.
    pub(crate) fn add(&self, fixture: &str) {
        let indent = fixture.lines().find_map(|line| line.find("//- ")).unwrap_or(0);
        let text: String =
            fixture.trim_end().lines().flat_map(|line| ["\n", line.get(indent..).unwrap_or("")]).collect();
        for file in text.split("\n//- ").skip(1) {
            match file.split_once('\n') {
                Some((path, body)) => self.write(path, format!("{body}\n")),
                None => self.write(file, ""),
            }
        }
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// Any program, to be run in the root with none of the user's settings.
    pub(crate) fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        for (name, _) in std::env::vars_os() {
            if [
                "LODEMAP_",
                "GIT_",
                "XDG_",
                "CLAUDE_",
                "CODEX_",
                "CURSOR_",
                "GEMINI_",
                "PRE_COMMIT_",
                "SSL_CERT_",
                "WORKSPACE_FOLDER_",
            ]
            .iter()
            .any(|prefix| name.to_string_lossy().starts_with(prefix))
            {
                command.env_remove(name);
            }
        }
        let folder = |name| self.scratch.path().join(name);
        command.env("HOME", folder("home")).env(HOME, folder("home")).env("GIT_CONFIG_NOSYSTEM", "1");
        command.env("LODEMAP_CACHE_DIR", folder("cache")).env("LODEMAP_DATA_DIR", folder("data"));
        if cfg!(windows) {
            command.env("APPDATA", folder(r"home\AppData\Roaming")).env("LOCALAPPDATA", folder(r"home\AppData\Local"));
        }
        command.current_dir(&self.root);
        command
    }

    /// The binary with `arguments`, which are split as a shell would.
    pub(crate) fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_lodemap"));
        command.args(shlex::split(&with_slashes(arguments)).unwrap());
        command
    }

    #[track_caller]
    pub(crate) fn git(&self, arguments: &str) {
        let mut git = self.program("git");
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "init.defaultBranch=main"]);
        let outcome = Outcome::of(git.args(shlex::split(&with_slashes(arguments)).unwrap()), "");
        assert_eq!(outcome.status, Some(0), "git {arguments}: {}", outcome.stderr);
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments), "")
    }

    /// The standard output of a command that must succeed.
    #[track_caller]
    pub(crate) fn succeed(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, Some(0), "{arguments}: {}", self.transcript(&outcome));
        outcome.stdout
    }

    /// The answer of a command, which is run with `--json`.
    #[track_caller]
    pub(crate) fn json(&self, arguments: &str) -> Value {
        let outcome = self.run(&format!("--json {arguments}"));
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.transcript(&outcome)))
    }

    #[track_caller]
    pub(crate) fn check(&self, arguments: &str, expect: Expect) {
        expect.assert_eq(&self.transcript(&self.run(arguments)));
    }

    /// Runs each line of `commands`, and compares all that they print, each after its command.
    #[track_caller]
    pub(crate) fn check_each(&self, commands: &str, expect: Expect) {
        let transcripts = commands
            .trim()
            .lines()
            .map(str::trim)
            .map(|command| format!("$ {command}\n{}", self.transcript(&self.run(command))));
        expect.assert_eq(&transcripts.collect::<Vec<_>>().join("\n"));
    }

    /// Holds a log to the official schema of SARIF.
    #[track_caller]
    pub(crate) fn validate_sarif(&self, log: &str) {
        let variable = |name| std::env::var_os(name).unwrap_or_else(|| panic!("run tests/run, which sets {name}"));
        let mut validator = self.program(variable("LODEMAP_TEST_PYTHON"));
        let script =
            "import json, jsonschema, sys; jsonschema.validate(json.load(sys.stdin), json.load(open(sys.argv[1])))";
        let validated = Outcome::of(validator.args(["-c", script]).arg(variable("LODEMAP_TEST_SARIF_SCHEMA")), log);
        assert_eq!((validated.status, validated.stderr.as_str()), (Some(0), ""));
    }

    /// All that a run printed, and its exit status unless that is 0.
    ///
    /// What differs from run to run is taken out: the root reads `$ROOT`, and the line that only names it is dropped.
    pub(crate) fn transcript(&self, outcome: &Outcome) -> String {
        let printed = with_slashes(&format!("{}{}", outcome.stdout, outcome.stderr));
        let printed =
            printed.replace(&spelt(&self.root), "$ROOT").replace(&spelt(&self.scratch.path().join("data")), "$DATA");
        let printed = if cfg!(windows) { as_on_linux(&printed) } else { printed };
        let lines: Vec<&str> = printed.lines().filter(|line| !line.starts_with("root $ROOT")).collect();
        let text = lines.join("\n").trim_end().to_owned() + "\n";
        match outcome.status {
            Some(0) => text,
            Some(status) => format!("{text}exit {status}\n"),
            None => format!("{text}killed\n"),
        }
    }
}

impl Outcome {
    /// Runs a command to its end, with `input` as its standard input.
    pub(crate) fn of(command: &mut Command, input: impl AsRef<[u8]>) -> Outcome {
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        // A command that refuses its input may leave before it has read it.
        _ = child.stdin.take().unwrap().write_all(input.as_ref());
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}
