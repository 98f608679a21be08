//! The commands that put lodemap before an agent's host, or a team.

mod doctor;
mod edits;
mod file;
mod hook;
mod host;
mod probe;
mod serve;
mod settings;
mod setup;

use std::path::PathBuf;
use std::{env, io};

use lodemap_answer::{Channel, Code, Error, Result};
use lodemap_server::Roots;
use lodemap_service::{Call, Control, TokenOp, Workspace};

use host::{Host, Scope};

use crate::globals::Globals;
use crate::{print, terminal};

#[derive(Debug, clap::Subcommand)]
pub(crate) enum Command {
    /// Give an agent's host the server and a short skill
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
    /// Write the boot pack as a host's start-up hook must. `setup --hook` has the host run it
    Hook {
        /// The host
        #[arg(ignore_case = true, hide_possible_values = true)]
        host: Host,
    },
}

impl Command {
    pub(crate) fn run(&self, globals: &Globals) -> Result<io::Result<u8>> {
        let (root, options) = (globals.root.as_deref(), &globals.options);
        match self {
            Command::Setup(setup) => setup.run(globals),
            Command::Doctor => Ok(doctor::run(globals)),
            Command::Mcp { allow } => {
                lodemap_server::serve_stdio(Roots::new(root, allow)?, options.clone()).map(|()| Ok(0))
            }
            Command::Serve(serve) => serve.run(globals),
            Command::Token(op) => {
                let (workspace, control) = (&Workspace::anywhere(root)?, &Control::default());
                let reply =
                    Call { workspace, options, channel: Channel::Cli, control }.run(|cx| op.run(cx, terminal()))?;
                Ok(print(&reply.body, 0))
            }
            Command::Hook { host } => Ok(print(&hook::output(*host, globals), 0)),
        }
    }
}

fn home() -> Result<PathBuf> {
    env::home_dir().ok_or_else(|| Error::new(Code::InvalidRoot, "there is no home folder", "set HOME"))
}

/// Lodemap's entry in a host's settings, or null. The error is why the file cannot be read.
fn entry(host: Host, scope: Scope) -> Result<serde_json::Value, String> {
    let file = file::File::read(&host.servers_file(scope), scope)?;
    Ok(settings::Settings::parse(&file.path, &file.text())?.get(&host.entry()))
}

/// The file that a host would run for a bare name.
fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{}{}", name.trim_end_matches(".exe"), env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && path.is_file())
}
