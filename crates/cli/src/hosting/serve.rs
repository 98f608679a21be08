//! `serve`: starts the HTTP server, and tells its owner where it is.

use std::io;
use std::io::IsTerminal;
use std::path::PathBuf;

use lodemap_answer::Result;
use lodemap_server::{Listening, Roots, Settings};
use lodemap_service::{Bearer, Tokens};
use serde_json::json;

use crate::globals::Globals;
use crate::print;

#[derive(Debug, clap::Args)]
pub(crate) struct Serve {
    /// Serve the repositories under this folder [default: only the root, with its worktrees]
    #[arg(long, value_name = "DIR")]
    allow: Vec<PathBuf>,
    #[command(flatten)]
    settings: Settings,
    /// Most maps to keep in memory beside the root's
    #[arg(long, value_name = "N", default_value_t = 32)]
    max_maps: usize,
    /// Make no link that signs you in, as when the output goes to a log
    #[arg(long)]
    no_link: bool,
}

impl Serve {
    pub(super) fn run(&self, globals: &Globals) -> Result<io::Result<u8>> {
        let options = &globals.options;
        let roots = Roots::shared(&globals.roots, &self.allow, self.max_maps)?;
        let mut tokens = Tokens::open(options)?;
        let owner = if self.no_link { None } else { Some(tokens.admit_owner(options, io::stdout().is_terminal())?) };
        // `--json` is about the lines below. Each client chooses its own form.
        let mut defaults = options.clone();
        defaults.json = false;
        let server = Listening::new(roots, defaults, tokens, self.settings.clone())?;

        let url = server.url();
        let mcp = format!("{url}/mcp");
        let sign_in = owner.map(|(secret, bearer)| SignIn { link: format!("{url}/#token={secret}"), bearer });
        let text = if options.json {
            let link = sign_in.map(|sign_in| sign_in.link);
            format!("{}\n", json!({"address": server.address(), "url": url, "mcp": mcp, "link": link}))
        } else {
            announcement(&url, &mcp, sign_in)
        };
        let printed = print(&text, 0);
        if printed.is_ok() {
            server.run();
        }
        Ok(printed)
    }
}

/// The link that signs the server's owner in.
struct SignIn {
    link: String,
    bearer: Bearer,
}

fn announcement(url: &str, mcp: &str, sign_in: Option<SignIn>) -> String {
    let Some(SignIn { link, bearer }) = sign_in else {
        return format!("page: {url}\nMCP:  {mcp}\nboth need a token from `lodemap token create`\n");
    };
    let actor = bearer.actor();
    let role = bearer.role();
    let hint = if bearer.is_person() { "" } else { "; to decide there, start it with --role person" };
    format!(
        "page: {link}\n      signs you in as {actor}, a {role}, until the server stops{hint}\n\
         MCP:  {mcp}, with a token from `lodemap token create`\n"
    )
}
