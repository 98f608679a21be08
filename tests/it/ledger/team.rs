//! A repository with a ledger, and scripts of commands whose random parts are given stable names.

use std::cell::RefCell;
use std::process::{Command, Stdio};

use expect_test::Expect;
use regex::{Captures, Regex};
use serde_json::Value;

use super::Backend;
use super::mongod::fresh_database;
use crate::harness::{Outcome, Workspace};

pub(super) const SHOP: &str = r#"
    //- shop/tax.py
    def rate(country):
        return {"de": 19, "fr": 20}.get(country, 0)
    //- shop/cart.py
    from shop.tax import rate

    def total(prices, country):
        return sum(prices) * (100 + rate(country)) / 100

    def label(country):
        return f"incl. {rate(country)}% tax"
    //- shop/web.py
    from shop.cart import total

    def checkout(request):
        return total(request["prices"], request["country"])
    //- tests/test_cart.py
    from shop.cart import total

    def test_total():
        assert total([100], "de") == 119
    //- pyproject.toml
    [project]
    name = "shop"
"#;

pub(super) struct Team {
    pub(super) workspace: Workspace,
    pub(super) uri: Option<String>,
    /// The ids that were handed out, in order.
    pub(super) ids: RefCell<Vec<String>>,
    pub(super) packets: RefCell<Vec<String>>,
}

impl Team {
    /// The fixture, committed.
    pub(super) fn new(backend: Backend, fixture: &str) -> Team {
        let team = Team::without_git(backend, fixture);
        ["init -q", "add .", "commit -qm first"].iter().for_each(|arguments| team.workspace.git(arguments));
        team
    }

    pub(super) fn without_git(backend: Backend, fixture: &str) -> Team {
        let uri = (backend == Backend::MongoDb).then(fresh_database);
        Team { workspace: Workspace::new(fixture), uri, ids: RefCell::default(), packets: RefCell::default() }
    }

    /// `A1` stands for the first audit, and so `L1` for a lease and `P1` for a packet. Words such as `NAME=value` at the start are variables.
    pub(super) fn command(&self, line: &str) -> Command {
        let id = |name: &Captures| {
            let ids = self.ids.borrow();
            let mut of_kind = ids.iter().filter(|id| id.starts_with(&name[1].to_lowercase()));
            of_kind.nth(name[2].parse::<usize>().unwrap() - 1).unwrap_or_else(|| panic!("no {}", &name[0])).clone()
        };
        let line = Regex::new(r"\b([ACEHLNRW])(\d)\b").unwrap().replace_all(line, id);
        let line = Regex::new(r"\bP(\d)\b")
            .unwrap()
            .replace_all(&line, |name: &Captures| self.packets.borrow()[name[1].parse::<usize>().unwrap() - 1].clone());
        let variables: Vec<_> = line.split(' ').map_while(|word| word.split_once('=')).collect();
        let mut command = self.workspace.command(line.splitn(variables.len() + 1, ' ').last().unwrap());
        command.envs(self.uri.iter().map(|uri| ("LODEMAP_STORE", uri))).env("LODEMAP_ACTOR", "ada/cli").envs(variables);
        command
    }

    pub(super) fn run(&self, line: &str) -> String {
        self.stable(&self.workspace.transcript(&Outcome::of(&mut self.command(line), "")))
    }

    /// Like `run`, for a command that must succeed.
    #[track_caller]
    pub(super) fn succeed(&self, line: &str) -> String {
        self.stable(&self.workspace.transcript(&self.success(line)))
    }

    /// The standard output, as it is, of a command that must succeed.
    #[track_caller]
    pub(super) fn run_raw(&self, line: &str) -> String {
        self.success(line).stdout
    }

    #[track_caller]
    fn success(&self, line: &str) -> Outcome {
        let outcome = Outcome::of(&mut self.command(line), "");
        assert_eq!(outcome.status, Some(0), "{line}: {}", self.workspace.transcript(&outcome));
        outcome
    }

    #[track_caller]
    pub(super) fn json(&self, line: &str) -> Value {
        let outcome = Outcome::of(self.command(line).arg("--json"), "");
        self.stable(&outcome.stdout);
        serde_json::from_str(&outcome.stdout).unwrap_or_else(|error| panic!("{error}: {}", outcome.stderr))
    }

    /// Starts all commands before it waits for any, and gives their answers as JSON.
    pub(super) fn race(&self, lines: impl IntoIterator<Item = String>) -> Vec<Value> {
        let start = |line: String| self.command(&line).arg("--json").stdout(Stdio::piped()).spawn().unwrap();
        let children: Vec<_> = lines.into_iter().map(start).collect();
        children.into_iter().map(|it| serde_json::from_slice(&it.wait_with_output().unwrap().stdout).unwrap()).collect()
    }

    /// Runs commands that only set the scene.
    #[track_caller]
    pub(super) fn given(&self, script: &str) {
        for line in script.trim().lines().map(str::trim) {
            self.succeed(line);
        }
    }

    #[track_caller]
    pub(super) fn check(&self, script: &str, expect: Expect) {
        let transcripts = script.trim().lines().map(str::trim).map(|line| format!("$ {line}\n{}", self.run(line)));
        expect.assert_eq(&transcripts.collect::<Vec<_>>().join("\n"));
    }

    /// Like `check`, for commands that must store nothing.
    #[track_caller]
    pub(super) fn check_refused(&self, script: &str, expect: Expect) {
        let before = self.json("store verify");
        self.check(script, expect);
        assert_eq!(self.json("store verify"), before);
    }

    #[track_caller]
    pub(super) fn edit(&self, path: &str, old: &str, new: &str) {
        let text = std::fs::read_to_string(self.workspace.root().join(path)).unwrap();
        assert!(text.contains(old), "{path} lacks {old}");
        self.workspace.write(path, text.replace(old, new));
    }

    /// Runs a command on a terminal. `answer` is called once each question is on the screen.
    #[cfg(unix)]
    pub(super) fn at_terminal(&self, line: &str, mut answer: impl FnMut() -> &'static str) -> String {
        use std::io::{Read, Write};

        let command = self.command(line);
        let mut terminal = self.workspace.program("python3");
        terminal.args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])"]).arg(command.get_program());
        terminal.args(command.get_args()).envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        // Such a terminal is shown no progress bar.
        terminal.env("TERM", "dumb");
        let mut child = terminal.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let mut printed = Vec::new();
        for byte in std::io::BufReader::new(child.stdout.take().unwrap()).bytes() {
            printed.push(byte.unwrap());
            if printed.ends_with(b"[y/N] ") || printed.ends_with(b"[q]uit: ") {
                writeln!(child.stdin.as_mut().unwrap(), "{}", answer()).unwrap();
            }
        }
        child.wait().unwrap();
        let stdout = String::from_utf8(printed).unwrap().replace("\r\n", "\n");
        self.stable(&self.workspace.transcript(&Outcome { status: Some(0), stdout, stderr: String::new() }))
    }

    pub(super) fn stable(&self, text: &str) -> String {
        let name = |id: &Captures| {
            let mut ids = self.ids.borrow_mut();
            if !ids.iter().any(|known| *known == id[0]) {
                ids.push(id[0].to_owned());
            }
            let place = ids.iter().filter(|known| known.starts_with(&id[1])).position(|known| *known == id[0]).unwrap();
            format!("{}{}", id[1].to_uppercase(), place + 1)
        };
        let mut text = Regex::new(r"\b([acehlnrw])-[0-9a-f]{10}\b").unwrap().replace_all(text, name).into_owned();
        for packet in Regex::new(r#"packet(?: |":")([0-9a-f]{12})\b"#).unwrap().captures_iter(&text) {
            let mut packets = self.packets.borrow_mut();
            if !packets.iter().any(|known| *known == packet[1]) {
                packets.push(packet[1].into());
            }
        }
        for (number, packet) in (1..).zip(&*self.packets.borrow()) {
            text = text.replace(packet, &format!("P{number}"));
        }
        for (pattern, name) in [
            (r"\d{4}-\d\d-\d\dT[\d:]+Z", "TIME"),
            (r"(by \S+|imported, \S+) \d{4}-\d\d-\d\d", "$1 DATE"),
            (r"\b[0-9a-f]{40,64}\b", "HASH"),
            (r"commit [0-9a-f]{10}\b", "commit HASH"),
            (r"--shown [0-9a-f]{12}\b", "--shown SHOWN"),
            (r"mongodb://127.0.0.1:\d+/test\d+|[^\s\x22]+/ledger.sqlite", "STORE"),
            (r"127.0.0.1:\d+", "HOST"),
        ] {
            text = Regex::new(pattern).unwrap().replace_all(&text, name).into_owned();
        }
        text
    }
}
