//! What every kind of record can say of itself: who did something, and its line in a list.

use serde::{Deserialize, Serialize};

use crate::Time;
use crate::words::words;

words! {
    Role { Worker = "worker", Verifier = "verifier", Person = "person" }
}

/// Who did something, and when.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Stamp {
    pub actor: String,
    pub role: Role,
    pub time: Time,
}

words! {
    RecordKind { Audit = "audit", Work = "work", Note = "note", Handoff = "handoff", Contract = "contract", Rule = "rule", Token = "token" }
}

/// A record in one line of a list.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub id: String,
    pub kind: RecordKind,
    pub state: String,
    pub open: bool,
    pub title: String,
    /// What it is looked up by, beside its id.
    pub name: Option<String>,
    /// The targets that it is going to edit.
    pub scope: Vec<String>,
    pub claim: Option<Claim>,
    pub updated: Stamp,
}

/// The last claim of some work, and what has become of it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Claim {
    pub actor: String,
    pub assurance: Assurance,
}

words! {
    Assurance {
        Unverified = "unverified",
        Partial = "partial",
        Verified = "verified",
        Accepted = "accepted",
        Rejected = "rejected",
    }
}

impl Stamp {
    pub fn owner(&self) -> &str {
        self.actor.split('/').next().unwrap_or_default()
    }
}
