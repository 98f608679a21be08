//! The tokens of the HTTP server. Only a token's digest is stored.

use serde::{Deserialize, Serialize};

use crate::{RecordKind, Role, Stamp, Summary};

/// The reserved log that holds a store's tokens.
pub const LOG: &str = "*tokens";

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "content")]
pub enum Change {
    #[serde(rename = "token_issued")]
    Issued { digest: String, grant: Grant },
    #[serde(rename = "token_revoked")]
    Revoked {},
}

/// Who a token's bearer is, and where.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Grant {
    pub actor: String,
    pub role: Role,
    /// Workspace keys, or nothing for every workspace.
    pub repositories: Option<Vec<String>>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Token {
    pub id: String,
    pub digest: String,
    pub grant: Grant,
    pub issued: Stamp,
    pub revoked: Option<Stamp>,
}

impl Token {
    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Token,
            state: if self.revoked.is_some() { "revoked" } else { "active" }.into(),
            open: self.revoked.is_none(),
            title: self.grant.actor.clone(),
            name: None,
            scope: Vec::new(),
            claim: None,
            updated: self.revoked.as_ref().unwrap_or(&self.issued).clone(),
        }
    }
}
