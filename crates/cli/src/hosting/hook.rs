//! `hook`: context for an agent, in the form in which its host takes it at the start of a session or after an edit.

use std::env;
use std::io::{self, Write};
use std::time::Duration;

use lodemap_answer::{Channel, Error, Result, json_line};
use lodemap_service::{Call, Control, North, Tool, Workspace};
use serde_json::{Value, json};

use super::after_edit;
use super::host::{Host, Moment, Scope};
use crate::globals::Globals;

#[derive(Debug, clap::Args)]
pub(crate) struct Hook {
    /// The host
    #[arg(ignore_case = true, hide_possible_values = true)]
    host: Host,
    /// Say what is newly broken, in place of the boot pack. The host's event is read from standard input
    #[arg(long)]
    after_edit: bool,
    /// How long that check may take
    #[arg(long, requires = "after_edit", value_name = "SECONDS", default_value_t = 1)]
    wait: u16,
    /// Only build the map, unless that is under way. A check that took too long starts this
    #[arg(long, conflicts_with = "after_edit")]
    build: bool,
}

impl Hook {
    /// Always a valid answer, since a hook that fails can hold up the session.
    pub(super) fn output(&self, globals: &Globals) -> String {
        let output = if self.build {
            after_edit::build(globals).map(|()| None)
        } else if self.after_edit {
            after_edit::output(self.host, globals, Duration::from_secs(self.wait.into()))
        } else {
            boot_pack(self.host, globals)
        };
        match output {
            Ok(output) => json_line(&output.unwrap_or(json!({}))),
            Err(error) => Hook::give_up(&error),
        }
    }

    /// Whether arguments that could not be parsed ask for the check after an edit.
    pub(crate) fn is_meant_after_edit() -> bool {
        ["hook", "--after-edit"].iter().all(|word| env::args_os().any(|argument| argument == *word))
    }

    /// Says why on standard error, and returns the answer that tells nothing.
    pub(crate) fn give_up(error: &Error) -> String {
        _ = io::stderr().write_all(error.to_text(Channel::Cli).as_bytes());
        json_line(&json!({}))
    }
}

fn boot_pack(host: Host, globals: &Globals) -> Result<Option<Value>> {
    let workspace = Workspace::open(globals.root().or(host.project_folder().as_deref()))?;
    let root = workspace.root();
    // A user's hook also fires in folders that nobody wants mapped.
    let is_project =
        root.ancestors().any(|folder| folder.join(".git").exists()) || host.hooks_file(Scope::Project(root)).exists();
    if !is_project {
        return Ok(None);
    }

    let north = Tool::North(North::default());
    let mut options = globals.options.clone();
    options.json = false;
    let call = Call { workspace: &workspace, options: &options, channel: Channel::Mcp, control: &Control::default() };
    let reply = call.run(|cx| north.run(cx))?;
    Ok(Some(host.hook_output(Moment::Start, &format!("lodemap north:\n{}", reply.body))))
}
