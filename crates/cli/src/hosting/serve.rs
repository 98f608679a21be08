//! `serve`: starts the HTTP server, and tells its owner where it is.

use std::io::{
    IsTerminal, {self},
};
use std::path::PathBuf;

use lodemap_answer::Result;
use lodemap_server::{Listening, Roots, Settings};
use lodemap_service::Tokens;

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
        let roots = Roots::shared(globals.root.as_deref(), &self.allow, self.max_maps)?;
        let mut tokens = Tokens::open(options)?;
        let owner = (!self.no_link).then(|| tokens.admit_owner(options, io::stdout().is_terminal())).transpose()?;
        // `--json` is about the lines below. Each client chooses its own form.
        let mut defaults = options.clone();
        defaults.json = false;
        let server = Listening::new(roots, defaults, tokens, self.settings.clone())?;
        let (url, mcp) = (server.url(), format!("{}/mcp", server.url()));
        let link = owner.as_ref().map(|(secret, _)| format!("{url}/#token={secret}"));
        let text = match (&link, &owner) {
            _ if options.json => {
                format!("{}\n", serde_json::json!({"address": server.address(), "url": url, "mcp": mcp, "link": link}))
            }
            (Some(link), Some((_, owner))) => format!(
                "page: {link}\n      signs you in as {}, a {}, until the server stops{}\nMCP:  {mcp}, with a token from `lodemap token create`\n",
                owner.actor(),
                owner.role(),
                if owner.is_person() { "" } else { "; to decide there, start it with --role person" },
            ),
            _ => format!("page: {url}\nMCP:  {mcp}\nboth need a token from `lodemap token create`\n"),
        };
        Ok(print(&text, 0).inspect(|_| server.run()))
    }
}
