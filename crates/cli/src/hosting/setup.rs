//! `setup`: shows what a host's files need, and changes them.

use std::path::{Path, PathBuf};
use std::{env, io};

use lodemap_answer::{Code, Error, Result, Text};
use lodemap_service::{Tokens, Workspace};
use serde::Serialize;

use super::edits::{
    SKILL, SKILL_MARK, Server, {self},
};
use super::file::File;
use super::host::{Host, NAME, Scope, TOKEN};
use super::settings::Settings;
use crate::globals::Globals;
use crate::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Setup {
    /// The hosts [default: those whose settings are found]
    #[arg(ignore_case = true)]
    host: Vec<Host>,
    /// Change your own settings, for every project, and not this project's
    #[arg(long)]
    user: bool,
    /// Also start each session with the boot pack
    #[arg(long)]
    hook: bool,
    /// Use this shared server, with the token in LODEMAP_TOKEN
    #[arg(long, value_name = "URL")]
    url: Option<String>,
    /// Remove the server, the skill and the hook
    #[arg(long, conflicts_with_all = ["hook", "url"])]
    undo: bool,
    /// Only show the changes
    #[arg(long)]
    dry_run: bool,
    /// Do not ask
    #[arg(long)]
    yes: bool,
}

#[derive(Serialize)]
struct Change {
    path: String,
    /// `create`, `update`, `remove`, `keep`, or `refuse` with the cause in `details`.
    action: &'static str,
    details: Vec<String>,
    #[serde(skip)]
    write: Option<(File, Option<String>)>,
}

impl Setup {
    pub(super) fn run(&self, globals: &Globals) -> Result<io::Result<u8>> {
        let home = super::home()?;
        let project = (!self.user).then(|| Workspace::open(globals.root.as_deref())).transpose()?;
        let scope = project.as_ref().map_or(Scope::User(&home), |project| Scope::Project(project.root()));
        let (hosts, program) = (self.hosts(scope, &home)?, program(scope)?);
        let url = self.url.as_deref().map(endpoint).transpose()?;
        let server = match &url {
            Some(url) => Server::Shared { url },
            None if self.undo => Server::Local { program: &program, database: None },
            None => Server::Local { program: &program, database: Tokens::open(&globals.options)?.database() },
        };
        let mut changes: Vec<Change> = Vec::new();
        for change in hosts.iter().flat_map(|&host| self.plan(host, &hosts, scope, &server, &program)) {
            changes.extend(changes.iter().all(|other| other.path != change.path).then_some(change));
        }

        let (json, is_needed) = (globals.options.json, changes.iter().any(|change| change.write.is_some()));
        if let Err(error) = print(&if json { String::new() } else { describe(&changes) }, 0) {
            return Ok(Err(error));
        }
        let reply = || crate::terminal().filter(|_| !json).and_then(|ask| ask("Make these changes? [y/N] "));
        let is_agreed =
            is_needed && !self.dry_run && (self.yes || reply().is_some_and(|it| it.starts_with(['y', 'Y'])));
        if is_agreed {
            changes.iter().try_for_each(|change| change.apply(scope))?;
        }
        let is_refused = changes.iter().any(|change| change.action == "refuse");
        let mut next = Vec::from_iter(is_refused.then(|| "mend the files marked `refuse`, and repeat this".to_owned()));
        match is_agreed {
            true if self.undo => {}
            true => {
                next.extend(
                    url.map(|_| format!("set {TOKEN} where the host starts, to a token from `lodemap token create`")),
                );
                let ready = hosts.iter().filter(|&&host| super::entry(host, scope).is_ok_and(|it| !it.is_null()));
                next.extend(ready.map(|host| host.last_step().to_owned()).chain(["lodemap doctor".into()]));
            }
            false => {
                next.extend(is_needed.then(|| {
                    format!("the same with --yes{}", if self.dry_run { " in place of --dry-run" } else { "" })
                }))
            }
        }
        let (state, verdict) = match (is_agreed, is_needed) {
            (true, _) => ("changed", "done"),
            (false, true) => ("planned", "nothing was changed"),
            (false, false) => ("unchanged", "nothing to change"),
        };
        let answer = match json {
            true => {
                format!("{}\n", serde_json::json!({"state": state, "hosts": hosts, "changes": changes, "next": next}))
            }
            false => format!("{verdict}\n{}", next.iter().map(|step| format!("next: {step}\n")).collect::<String>()),
        };
        Ok(print(&answer, u8::from(is_refused || is_needed && !is_agreed && !self.dry_run)))
    }

    fn hosts(&self, scope: Scope, home: &Path) -> Result<Vec<Host>> {
        let is_found = |host: &Host| {
            [scope, Scope::User(home)]
                .into_iter()
                .any(|scope| host.folder(scope).exists() || host.servers_file(scope).exists())
        };
        let is_chosen =
            |host: &Host| if self.host.is_empty() { self.undo || is_found(host) } else { self.host.contains(host) };
        Some(Host::ALL.into_iter().filter(is_chosen).collect::<Vec<_>>()).filter(|hosts| !hosts.is_empty()).ok_or_else(
            || {
                let mend = format!("name one: lodemap setup {}", Host::ALL.map(Host::word).join("|"));
                Error::new(Code::InvalidArgument, "no host's settings were found", mend)
            },
        )
    }

    fn plan(&self, host: Host, all: &[Host], scope: Scope, server: &Server, program: &str) -> Vec<Change> {
        let (servers, hooks) = (host.servers_file(scope), host.hooks_file(scope));
        let hook = |settings: &mut Settings| match (self.undo, self.hook) {
            (true, _) => edits::remove_hook(settings, host),
            (false, true) => edits::add_hook(settings, host, program),
            (false, false) => Ok(Vec::new()),
        };
        let mut changes = vec![Change::of_settings(&servers, scope, |settings| {
            let mut lines = match self.undo {
                true => edits::remove(settings, &host.entry())?,
                false => edits::add_server(settings, host, server)?,
            };
            lines.extend(if hooks == servers { hook(settings)? } else { Vec::new() });
            Ok(lines)
        })];
        changes
            .extend((hooks != servers && (self.hook || self.undo)).then(|| Change::of_settings(&hooks, scope, hook)));
        let skill = host.skill_file(scope);
        let still_reads_it = |other: &Host| {
            !all.contains(other)
                && other.skill_file(scope) == skill
                && super::entry(*other, scope).is_ok_and(|it| !it.is_null())
        };
        changes.push(Change::of(&skill, scope, |file| match file.text() {
            text if file.exists() && !text.contains(SKILL_MARK) => {
                Ok((Some(text), vec!["you have made it your own".into()]))
            }
            text if self.undo && Host::ALL.iter().any(still_reads_it) => {
                Ok((Some(text), vec!["another host reads it".into()]))
            }
            _ => Ok(((!self.undo).then(|| SKILL.to_owned()), Vec::new())),
        }));
        changes.retain(|change| !self.undo || change.action != "keep" || !change.details.is_empty());
        changes
    }
}

impl Change {
    /// `edit` gives the file's new text, or nothing if it is to go, and the details.
    fn of(
        path: &Path,
        scope: Scope,
        edit: impl FnOnce(&File) -> Result<(Option<String>, Vec<String>), String>,
    ) -> Change {
        let (action, details, write) = match File::read(path, scope).and_then(|file| Ok((edit(&file)?, file))) {
            Err(cause) => ("refuse", vec![format!("{cause}, so it is left as it is")], None),
            Ok(((new, details), file)) => match &new {
                Some(text) if *text == file.text() => ("keep", details, None),
                None if !file.exists() => ("keep", details, None),
                Some(_) => (if file.exists() { "update" } else { "create" }, details, Some((file, new))),
                None => ("remove", details, Some((file, new))),
            },
        };
        Change { path: scope.show(path), action, details, write }
    }

    fn of_settings(
        path: &Path,
        scope: Scope,
        edit: impl FnOnce(&mut Settings) -> Result<Vec<String>, String>,
    ) -> Change {
        Change::of(path, scope, |file| {
            let mut settings = Settings::parse(path, &file.text())?;
            let details = edit(&mut settings)?;
            Ok((if details.is_empty() { Some(file.text()) } else { settings.text() }, details))
        })
    }

    fn apply(&self, scope: Scope) -> Result<()> {
        let Some((file, text)) = &self.write else { return Ok(()) };
        file.replace(text.as_deref(), scope).map_err(|error| {
            let message = format!("cannot {} {}: {error}", self.action, self.path);
            Error::new(
                Code::OutputFailed,
                message,
                "mend that and repeat this; the files listed before it were changed",
            )
        })
    }
}

fn describe(changes: &[Change]) -> String {
    let mut out = Text::default();
    for change in changes {
        out.line(format_args!("{} {}", change.action, change.path));
        change.details.iter().for_each(|detail| out.line(format_args!("  {detail}")));
    }
    out.blank();
    out.into_string()
}

/// A project's settings are shared, so they name no path if they need not. An editor may not have the shell's `PATH`.
fn program(scope: Scope) -> Result<String> {
    let this: PathBuf = env::current_exe().map_err(|error| {
        Error::new(Code::Internal, format!("lodemap cannot find its own file: {error}"), "install it again")
    })?;
    // A package manager's link outlasts the version that it leads to.
    let listed = super::on_path(NAME).filter(|listed| listed.canonicalize().ok() == this.canonicalize().ok());
    Ok(match (scope, listed) {
        (Scope::Project(_), Some(_)) => NAME.to_owned(),
        (_, listed) => listed.unwrap_or(this).display().to_string(),
    })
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
