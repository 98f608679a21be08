//! Who writes. That comes from how the process was started, or from a token, and never from a tool's arguments.

use lodemap_ledger::{Author, Role};

use crate::settings::{MAX_NAME_BYTES, checked, setting, stored_setting};
use crate::{Error, Result};

/// What the caller has said of itself. The environment fills in the rest only at a write, so that a wrong variable
/// does not stop a question about the map.
pub struct Identity {
    pub actor: Option<String>,
    pub role: Option<Role>,
    /// The actor's name if none is given.
    pub default_name: &'static str,
    /// How the request arrived.
    pub channel: &'static str,
}

impl Identity {
    pub fn author(&self) -> Result<Author> {
        let given = match &self.actor {
            Some(actor) => actor.clone(),
            None => stored_setting("LODEMAP_ACTOR")?.unwrap_or(self.default_name.into()),
        };
        let given = checked("actor", &given, MAX_NAME_BYTES)?;
        let actor = if given.contains('/') { given.to_owned() } else { format!("{}/{given}", system_user()) };
        let parts: Vec<&str> = actor.split('/').map(str::trim).collect();
        if parts.len() != 2 || parts.iter().any(|part| part.is_empty() || part.contains(char::is_control)) {
            return Err(Error::BadActor(given.to_owned()));
        }
        let role = given_role(self.role)?.unwrap_or(Role::Worker);
        // One spelling for one actor, since who verifies must differ from who worked.
        Ok(Author { actor: parts.join("/").to_lowercase(), role, channel: self.channel.into() })
    }
}

/// The role that was given, or else the one that the environment names.
pub fn given_role(given: Option<Role>) -> Result<Option<Role>> {
    if given.is_some() {
        return Ok(given);
    }
    let named = setting("LODEMAP_ROLE").map(|role| role.parse::<Role>());
    named.transpose().map_err(|cause| Error::BadRole(cause.to_string()))
}

/// From the system, not the environment: an MCP host drops variables, and its agent has the same owner as the shell.
fn system_user() -> String {
    whoami::username().unwrap_or("user".into()).replace('/', "-")
}
