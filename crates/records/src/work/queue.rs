//! The list of work, with what waits for a person first.

use std::fmt::{self, Display};

use lodemap_ledger::work::Assurance;
use lodemap_ledger::{RecordKind, Role, Summary};
use lodemap_store::{Error, View};
use serde::Serialize;

use crate::{Listed, TrackRecord};

/// Whoever claimed some work.
#[derive(Clone, Serialize)]
pub struct Claimant {
    pub actor: String,
    pub standing: TrackRecord,
}

#[derive(Serialize)]
pub struct Queued {
    #[serde(flatten)]
    pub work: Listed,
    /// Null, as the claimant is, unless a claim stands or was rejected.
    assurance: Option<Assurance>,
    claimant: Option<Claimant>,
    /// Whether a person has yet to accept or reject it.
    pub waits: bool,
    #[serde(skip)]
    pub is_open: bool,
}

/// What waits comes first, by its claimant's standing. The rest has the open work first, each from the latest.
///
/// Verified work waits for nobody but a person, and piles up where none accepts it. So it goes before the open work
/// only for a person.
pub fn queue(view: &View<'_>, reader: Role) -> Result<Vec<Queued>, Error> {
    let all = view.list(RecordKind::Work, usize::MAX)?;
    let standings = TrackRecord::of_each(view, all.iter().filter_map(|work| Some(&work.claim.as_ref()?.actor)))?;
    let queued = |work: Summary| {
        let claim = work.claim.as_ref();
        let assurance = claim.map(|claim| claim.assurance);
        Queued {
            assurance,
            claimant: claim.map(|claim| Claimant { actor: claim.actor.clone(), standing: standings[&claim.actor] }),
            waits: assurance.is_some_and(|assurance| !matches!(assurance, Assurance::Accepted | Assurance::Rejected)),
            is_open: work.open,
            work: work.into(),
        }
    };
    let (mut first, rest): (Vec<_>, Vec<_>) =
        all.into_iter().map(queued).partition(|queued| queued.waits && (queued.is_open || reader == Role::Person));
    let reliability =
        |queued: &Queued| queued.claimant.as_ref().map_or(0.0, |claimant| claimant.standing.reliability());
    first.sort_by(|a, b| b.is_open.cmp(&a.is_open).then(reliability(b).total_cmp(&reliability(a))));
    first.extend(rest);
    Ok(first)
}

impl Display for Claimant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "claimed by {}{}", self.actor, self.standing)
    }
}

impl Display for Queued {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Listed { id, state, title, updated } = &self.work;
        write!(f, "{id} {state}")?;
        if let Some(assurance) = self.assurance.filter(|&assurance| assurance != Assurance::Unverified) {
            write!(f, ", {assurance}")?;
        }
        write!(f, ": {title} ({updated})")?;
        self.claimant.iter().filter(|_| self.waits).try_for_each(|claimant| write!(f, ", {claimant}"))
    }
}
