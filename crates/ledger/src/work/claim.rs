//! A claim that work is finished: who made it, and what was claimed where.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Action, Assurance, Claim, Line, State, Work};
use crate::Fate;

/// The files that a claim is about. Every checkout has the work, and only these tell which of them has its edits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Footprint {
    /// Git's name for the linked worktree, or none for the main one.
    pub worktree: Option<String>,
    /// The first of the edited files, each with the hash of its content, or none if it is removed.
    pub files: BTreeMap<String, Option<String>>,
}

impl Work {
    /// The last claim, unless the work has been reopened or given up since.
    pub fn claimed(&self) -> Option<&Line> {
        let stands = matches!(self.state, State::DoneClaimed | State::Closed);
        self.last_done().filter(|_| stands)
    }

    /// The one that stands, or that a person has rejected.
    pub(super) fn last_claim(&self) -> Option<Claim> {
        let line = if self.assurance == Assurance::Rejected { self.last_done() } else { self.claimed() }?;
        Some(Claim { actor: line.by.actor.clone(), assurance: self.assurance })
    }

    fn last_done(&self) -> Option<&Line> {
        self.journal.iter().rfind(|line| line.action == Action::Done)
    }

    /// What has become of each actor's results.
    pub(super) fn fates(&self) -> impl Iterator<Item = (&String, Fate)> {
        self.efforts.iter().filter_map(|effort| {
            let fate = match self.assurance {
                _ if effort.reworked => Fate::Rejected,
                _ if self.is_verified() => Fate::Verified,
                Assurance::Accepted => Fate::Accepted,
                _ => return None,
            };
            Some((&effort.actor, fate))
        })
    }
}
