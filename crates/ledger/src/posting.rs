//! What records are looked up by, beside their ids.

use std::fmt;

use lodemap_model::{Anchor, AnchorHash};

use crate::Time;
use crate::words::words;

/// Under each key, records come by `rank` and then from the latest.
#[derive(Clone, Debug, PartialEq)]
pub struct Posting {
    pub keys: Vec<Key>,
    pub audience: Audience,
    pub rank: u8,
    pub time: Time,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// Every note.
    Note,
    Charter,
    /// The notes about a stored id or folder.
    Target(String),
    /// The notes about a symbol that had this hash.
    Hash(String),
    Term(String),
    /// The notes that supersede or contradict this one.
    Against(String),
    /// The record that holds a part with this id, such as a piece of evidence.
    Part(String),
    /// The work that has an external effect under this idempotency key.
    Effect(String),
    /// The work that has effects which are not settled.
    Unsettled,
    /// The audits with a finding that rests on code in this file.
    Inspected(String),
    /// The procedures that a person has promoted.
    Procedure,
    /// The handoffs on this work.
    Handoff(String),
    /// An actor's work and notes that have met this fate.
    Fate {
        actor: String,
        fate: Fate,
    },
}

words! {
    /// What others have made of a claim or a note. Work that is `accepted` here was not verified first.
    Fate {
        Verified = "verified",
        Accepted = "accepted",
        Promoted = "promoted",
        Rejected = "rejected",
        Misleading = "misleading",
    }
}

/// Who is served a record.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Audience {
    Everyone,
    Owner(String),
    Reviewers,
    Nobody,
}

impl Posting {
    pub(crate) fn public(keys: Vec<Key>, time: Time) -> Posting {
        Posting { keys, audience: Audience::Everyone, rank: 0, time }
    }
}

impl Key {
    /// By its id, and by its hash in case it moves.
    pub fn of_symbol(id: String, hash: &AnchorHash) -> [Key; 2] {
        [Key::Target(id), Key::Hash(hash.index_key())]
    }

    pub fn of_anchor(anchor: &Anchor) -> [Key; 2] {
        Key::of_symbol(anchor.symbol.clone(), &anchor.hash)
    }
}

impl Audience {
    /// Those that an owner's actors belong to.
    pub fn of(owner: &str) -> [Audience; 2] {
        [Audience::Everyone, Audience::Owner(owner.into())]
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Key::Note => f.write_str("note"),
            Key::Charter => f.write_str("charter"),
            Key::Target(target) => write!(f, "@{target}"),
            Key::Hash(hash) => write!(f, "#{hash}"),
            Key::Term(term) => write!(f, "'{term}"),
            Key::Against(id) => write!(f, "!{id}"),
            Key::Part(id) => write!(f, "+{id}"),
            Key::Effect(key) => write!(f, ">{key}"),
            Key::Unsettled => f.write_str("unsettled"),
            Key::Inspected(path) => write!(f, "~{path}"),
            Key::Procedure => f.write_str("procedure"),
            Key::Handoff(work) => write!(f, "<{work}"),
            Key::Fate { actor, fate } => write!(f, "={fate} {actor}"),
        }
    }
}

impl fmt::Display for Audience {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Audience::Everyone => f.write_str("*"),
            Audience::Owner(owner) => write!(f, "@{owner}"),
            Audience::Reviewers => f.write_str("?"),
            Audience::Nobody => f.write_str("-"),
        }
    }
}
