//! The options that every request has.

use lodemap_answer::{Channel, DEFAULT_BUDGET, Form, Result};
use lodemap_ledger::Role;
use lodemap_records::access::{Identity, given_role};

use crate::choice::one_of;

/// The heading in help texts of the options that every command takes.
pub const GLOBAL: &str = "Options of every command";
/// How the requests of the page are said to have arrived.
pub const PAGE: &str = "page";

// A doc comment here would become the description of whichever command takes these.
#[derive(Clone, Debug, clap::Args)]
pub struct Options {
    /// Answer in JSON
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub json: bool,
    /// Most bytes to answer with (0: no bound)
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "BYTES", default_value_t = DEFAULT_BUDGET)]
    pub budget: usize,
    /// Most items in a list (0: all)
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "N")]
    pub limit: Option<usize>,
    /// Items or lines to skip
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "N", default_value_t = 0, hide_default_value = true)]
    pub offset: usize,
    /// The roots as the caller gave them, if it did. A request to a server has at most one.
    #[arg(skip)]
    pub named_roots: Vec<String>,
    #[command(flatten)]
    pub(crate) caller: Caller,
    /// Make a write to the ledger happen once, however often it is sent
    #[arg(long, global = true, help_heading = GLOBAL, value_name = "KEY")]
    pub idempotency_key: Option<String>,
}

// The variables are read at a write, so that a wrong one does not stop a question about the map.
#[derive(Clone, Debug, clap::Args)]
pub(crate) struct Caller {
    /// Who writes to the ledger, as NAME or OWNER/NAME [env: LODEMAP_ACTOR]
    #[arg(long, global = true, help_heading = GLOBAL)]
    pub(crate) actor: Option<String>,
    /// The actor's role [env: LODEMAP_ROLE] [default: worker]
    #[arg(long, global = true, help_heading = GLOBAL, ignore_case = true, value_parser = one_of::<Role>(Role::WORDS))]
    pub(crate) role: Option<Role>,
    /// How the request arrived, if that was over HTTP.
    #[arg(skip)]
    pub(crate) channel: Option<&'static str>,
}

impl Options {
    pub fn form(&self, channel: Channel) -> Form {
        let Options { json, budget, limit, offset, .. } = *self;
        let is_for_page = self.caller.channel == Some(PAGE);
        Form { channel, is_for_page, json, budget, limit, offset, named_roots: self.named_roots.clone(), request: None }
    }
}

impl Caller {
    pub(crate) fn given_role(&self) -> Result<Option<Role>> {
        Ok(given_role(self.role)?)
    }

    pub(crate) fn identity(&self, channel: Channel) -> Identity {
        let (channel_name, default_name) = match channel {
            Channel::Cli => ("cli", "cli"),
            Channel::Mcp => ("mcp", "agent"),
        };
        let channel = self.channel.unwrap_or(channel_name);
        Identity { actor: self.actor.clone(), role: self.role, default_name, channel }
    }
}
