//! The commands that put lodemap before an agent's host, or a team.

mod after_edit;
mod change;
mod doctor;
mod edits;
mod file;
mod hook;
mod host;
mod probe;
mod program;
mod serve;
mod settings;
mod setup;

use std::path::PathBuf;
use std::{env, io};

use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_server::{Roots, serve_stdio};
use lodemap_service::{Call, Control, TokenOp, Workspace};
use serde_json::Value;

use file::File;
pub(crate) use hook::Hook;
use host::{Host, Moment, Scope};
use settings::Settings;

use crate::globals::Globals;
use crate::{print, terminal};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Give an agent's host the server, a short skill, and a hook that checks each edit
    Setup(setup::Setup),
    /// Check the root, the cache, the store and each host's entry, and say how to mend what fails
    Doctor,
    /// Serve the tools over MCP, on standard input and output
    Mcp {
        /// Also serve the repositories under this folder
        #[arg(long, value_name = "DIR")]
        allow: Vec<PathBuf>,
    },
    /// Serve the tools over HTTP, and the page
    Serve(serve::Serve),
    /// Make, list and revoke the tokens of `serve`
    #[command(subcommand)]
    Token(TokenOp),
    /// Write the boot pack, or what an edit broke, as a host's hook must. `setup` has the host run it
    Hook(Hook),
}

impl Command {
    pub(crate) fn run(&self, globals: &Globals) -> Result<io::Result<u8>> {
        if globals.roots.len() > 1 && !matches!(self, Command::Mcp { .. } | Command::Serve(_)) {
            let error = Error::new(Code::InvalidRoot, "this command takes one root", "run it for each of them");
            return if matches!(self, Command::Hook(_)) { Ok(print(&Hook::give_up(&error), 0)) } else { Err(error) };
        }
        let options = &globals.options;
        match self {
            Command::Setup(setup) => setup.run(globals),
            Command::Doctor => Ok(doctor::run(globals)),
            Command::Mcp { allow } => {
                serve_stdio(Roots::new(&globals.roots, allow)?, options.clone())?;
                Ok(Ok(0))
            }
            Command::Serve(serve) => serve.run(globals),
            Command::Token(op) => {
                let workspace = Workspace::anywhere(globals.root())?;
                let call = Call { workspace: &workspace, options, channel: Channel::Cli, control: &Control::default() };
                let reply = call.run(|cx| op.run(cx, terminal()))?;
                Ok(print(&reply.body, 0))
            }
            Command::Hook(hook) => Ok(print(&hook.output(globals), 0)),
        }
    }
}

fn home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error::new(Code::InvalidRoot, "there is no home folder", "set HOME"))
}

/// Lodemap's entry in a host's settings, or null. The error is why the file cannot be read.
fn entry(host: Host, scope: Scope) -> Result<Value, String> {
    let file = File::read(&host.servers_file(scope), scope)?;
    Ok(Settings::parse(&file.path, &file.text())?.get(&host.entry()))
}

fn has_entry(host: Host, scope: Scope) -> bool {
    entry(host, scope).is_ok_and(|entry| !entry.is_null())
}

/// The program that the host runs after each edit, if it has lodemap's hook.
fn edit_hook_program(host: Host, scope: Scope) -> Option<String> {
    let file = File::read(&host.hooks_file(scope), scope).ok()?;
    edits::hook_programs(&Settings::parse(&file.path, &file.text()).ok()?, host, Moment::AfterEdit).pop()
}
