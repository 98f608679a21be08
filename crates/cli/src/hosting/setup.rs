//! `setup`: shows what a host's files need, and changes them.

use std::io;
use std::path::Path;

use lodemap_answer::{Code, Error, Result};
use lodemap_service::{Tokens, Workspace};
use lodemap_system::shell;
use serde::Serialize;
use serde_json::json;

use super::change::{Action, Change, Edit, describe};
use super::edits::{SKILL, SKILL_MARK, Server};
use super::host::{Host, Moment, NAME, Scope, TOKEN};
use super::program::Program;
use super::settings::Settings;
use super::{edits, has_entry};
use crate::globals::Globals;
use crate::{print, terminal};

#[derive(Debug, clap::Args)]
pub(crate) struct Setup {
    /// The hosts [default: those whose settings are found]
    #[arg(ignore_case = true)]
    host: Vec<Host>,
    /// Change your own settings, for every project, and not this project's
    #[arg(long)]
    user: bool,
    /// Also add a hook that starts each session with the boot pack: the repository and its open work
    #[arg(long)]
    hook: bool,
    /// Use this shared server, with the token in LODEMAP_TOKEN
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Remove the server, the skill and the hooks
    #[arg(long, conflicts_with_all = ["hook", "url"])]
    undo: bool,
    /// Only show the changes
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Changed,
    /// Changes are needed, and were only shown.
    Planned,
    Unchanged,
}

impl Setup {
    pub(super) fn run(&self, globals: &Globals) -> Result<io::Result<u8>> {
        let home = super::home()?;
        let not_a_project = |error: Error| Error::new(error.code, &error.message, "run it in a project, or add --user");
        let project = if self.user { None } else { Some(Workspace::open(globals.root()).map_err(not_a_project)?) };
        let scope = project.as_ref().map_or(Scope::User(&home), |project| Scope::Project(project.root()));
        let hosts = self.hosts(scope, &home)?;
        let Program { command: program, original } = Program::for_scope(scope)?;
        let url = self.url.as_deref().map(endpoint).transpose()?;
        let server = match &url {
            Some(url) => Server::Shared { url },
            None if self.undo => Server::Local { program: &program, database: None },
            None => Server::Local { program: &program, database: Tokens::open(&globals.options)?.database() },
        };

        // After `npx` or `uvx`, no shell knows the bare name.
        let typed = if original.is_some() { shell::program(&program) } else { NAME.to_owned() };
        let json = globals.options.json;
        let copy = original.filter(|_| !self.undo).map(|original| Change::of_program(original, &program, &home));
        let changes = Vec::from_iter(copy.into_iter().chain(self.plan(&hosts, scope, &server, &program)));
        if !json && let Err(error) = print(&describe(&changes), 0) {
            return Ok(Err(error));
        }
        let state = if !changes.iter().any(Change::is_needed) {
            State::Unchanged
        } else if !self.dry_run && (self.yes || (!json && is_confirmed())) {
            for change in &changes {
                change.apply(scope)?;
            }
            State::Changed
        } else {
            State::Planned
        };

        let is_refused = changes.iter().any(|change| change.action == Action::Refuse);
        let mut next = self.next_steps(state, &hosts, scope, &typed);
        if state == State::Changed && !self.undo && !self.user && program.is_absolute() {
            next.insert(0, "do not commit these settings, which name a path of this machine".to_owned());
        }
        if is_refused {
            next.insert(0, "mend the files marked `refuse`, and repeat this".to_owned());
        }
        let answer = if json {
            format!("{}\n", json!({"state": state, "hosts": hosts, "changes": changes, "next": next}))
        } else {
            let steps: String = next.iter().map(|step| format!("next: {step}\n")).collect();
            format!("{}\n{steps}", state.verdict())
        };
        let is_declined = state == State::Planned && !self.dry_run;
        Ok(print(&answer, u8::from(is_refused || is_declined)))
    }

    fn hosts(&self, scope: Scope, home: &Path) -> Result<Vec<Host>> {
        let is_found_in = |host: &Host, scope| host.folder(scope).exists() || host.servers_file(scope).exists();
        let is_found = |host: &Host| is_found_in(host, scope) || is_found_in(host, Scope::User(home));
        let is_chosen =
            |host: &Host| if self.host.is_empty() { self.undo || is_found(host) } else { self.host.contains(host) };
        let hosts: Vec<_> = Host::ALL.into_iter().filter(is_chosen).collect();
        if hosts.is_empty() {
            let mend = format!("name one: lodemap setup {}", Host::ALL.map(Host::word).join("|"));
            return Err(Error::new(Code::InvalidArgument, "no host's settings were found", mend));
        }
        Ok(hosts)
    }

    /// One change a file, though several hosts may share it.
    fn plan(&self, hosts: &[Host], scope: Scope, server: &Server, program: &Path) -> Vec<Change> {
        let mut changes: Vec<Change> = Vec::new();
        for &host in hosts {
            let mut of_host = self.settings_changes(host, scope, server, program);
            of_host.push(self.skill_change(host, hosts, scope));
            for change in of_host {
                let is_silent = self.undo && change.action == Action::Keep && change.details.is_empty();
                if !is_silent && changes.iter().all(|other| other.path != change.path) {
                    changes.push(change);
                }
            }
        }
        changes
    }

    /// For the server and the hooks, which some hosts keep in one file.
    fn settings_changes(&self, host: Host, scope: Scope, server: &Server, program: &Path) -> Vec<Change> {
        let servers_file = host.servers_file(scope);
        let hooks_file = host.hooks_file(scope);
        let edit_hooks = |settings: &mut Settings| {
            let mut lines = Vec::new();
            for moment in [Moment::Start, Moment::AfterEdit] {
                if self.undo {
                    lines.extend(edits::remove_hook(settings, host, moment)?);
                } else if self.hook || moment == Moment::AfterEdit {
                    lines.extend(edits::add_hook(settings, host, moment, program)?);
                }
            }
            Ok(lines)
        };
        let edit_server = |settings: &mut Settings| {
            let mut lines = if self.undo {
                edits::remove(settings, &host.entry())?
            } else {
                edits::add_server(settings, host, scope, server)?
            };
            if hooks_file == servers_file {
                lines.extend(edit_hooks(settings)?);
            }
            Ok(lines)
        };

        let mut changes = vec![Change::of_settings(&servers_file, scope, edit_server)];
        if hooks_file != servers_file {
            changes.push(Change::of_settings(&hooks_file, scope, edit_hooks));
        }
        changes
    }

    fn skill_change(&self, host: Host, chosen: &[Host], scope: Scope) -> Change {
        let skill = host.skill_file(scope);
        let still_reads_it =
            |other: Host| !chosen.contains(&other) && other.skill_file(scope) == skill && has_entry(other, scope);
        Change::of(&skill, scope, |file| {
            let kept = |why: &str| Edit { text: Some(file.text()), details: vec![why.to_owned()] };
            Ok(if file.exists() && !file.text().contains(SKILL_MARK) {
                kept("you have made it your own")
            } else if !self.undo {
                Edit { text: Some(SKILL.to_owned()), details: Vec::new() }
            } else if Host::ALL.into_iter().any(still_reads_it) {
                kept("another host reads it")
            } else {
                Edit { text: None, details: Vec::new() }
            })
        })
    }

    fn next_steps(&self, state: State, hosts: &[Host], scope: Scope, lodemap: &str) -> Vec<String> {
        match state {
            State::Unchanged => Vec::new(),
            State::Planned if self.dry_run => vec!["the same with --yes in place of --dry-run".to_owned()],
            State::Planned => vec!["the same with --yes".to_owned()],
            State::Changed if self.undo => Vec::new(),
            State::Changed => {
                let mut steps = Vec::new();
                if self.url.is_some() {
                    steps.push(format!("set {TOKEN} where the host starts, to a token from `lodemap token create`"));
                }
                let ready = hosts.iter().filter(|&&host| has_entry(host, scope));
                steps.extend(ready.map(|host| host.last_step().to_owned()));
                steps.push(format!("{lodemap} doctor{}", if self.user { "  # in a project" } else { "" }));
                steps
            }
        }
    }
}

impl State {
    fn verdict(self) -> &'static str {
        match self {
            State::Changed => "done",
            State::Planned => "nothing was changed",
            State::Unchanged => "nothing to change",
        }
    }
}

/// Without a terminal, nobody has agreed.
fn is_confirmed() -> bool {
    let reply = terminal().and_then(|ask| ask("Make these changes? [y/N] "));
    reply.is_some_and(|reply| reply.starts_with(['y', 'Y']))
}

/// The MCP route of a server, from its address or from the route itself.
fn endpoint(url: &str) -> Result<String> {
    let url = url.trim().trim_end_matches('/');
    let rest = url.strip_prefix("https://").or(url.strip_prefix("http://")).unwrap_or_default();
    if rest.is_empty() || rest.contains(|c: char| "@?#$".contains(c) || c.is_whitespace() || c.is_control()) {
        let mend = format!("give https://HOST[:PORT] and no more; the token goes in {TOKEN}");
        return Err(Error::new(Code::InvalidArgument, "that is not a server's plain address", mend));
    }
    Ok(format!("{}/mcp", url.strip_suffix("/mcp").unwrap_or(url)))
}
