//! What others have made of an actor's claims and notes. It orders what waits for a person, and grants nothing.

use std::collections::BTreeMap;
use std::fmt::{self, Display};

use lodemap_ledger::{Fate, Key};
use lodemap_store::{Error, View};
use serde::Serialize;

/// Each counts pieces of work and notes. Work that was sent back and then verified counts as both.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct TrackRecord {
    verified: usize,
    accepted: usize,
    promoted: usize,
    rejected: usize,
    misleading: usize,
}

impl TrackRecord {
    pub fn of(view: &View<'_>, actor: &str) -> Result<TrackRecord, Error> {
        let count = |fate| view.count_holders(&Key::Fate { actor: actor.into(), fate });
        Ok(TrackRecord {
            verified: count(Fate::Verified)?,
            accepted: count(Fate::Accepted)?,
            promoted: count(Fate::Promoted)?,
            rejected: count(Fate::Rejected)?,
            misleading: count(Fate::Misleading)?,
        })
    }

    /// By actor. Each is looked up once.
    pub fn of_each<'a>(
        view: &View<'_>,
        actors: impl IntoIterator<Item = &'a String>,
    ) -> Result<BTreeMap<String, TrackRecord>, Error> {
        let mut records = BTreeMap::new();
        for actor in actors {
            if !records.contains_key(actor) {
                records.insert(actor.clone(), TrackRecord::of(view, actor)?);
            }
        }
        Ok(records)
    }

    /// From 0 to 1, and a half for a newcomer.
    pub fn reliability(&self) -> f32 {
        let upheld = (self.verified + self.accepted + self.promoted) as f32;
        let faulted = (self.rejected + self.misleading) as f32;
        (1.0 + upheld) / (2.0 + upheld + faulted)
    }
}

/// What follows an actor's name: nothing for a newcomer, or else such as ` [standing: 3 verified, 1 rejected]`.
impl Display for TrackRecord {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counts = [
            (self.verified, Fate::Verified),
            (self.accepted, Fate::Accepted),
            (self.promoted, Fate::Promoted),
            (self.rejected, Fate::Rejected),
            (self.misleading, Fate::Misleading),
        ];
        let met = counts.iter().filter(|(count, _)| *count > 0);
        let parts: Vec<_> = met.map(|(count, fate)| format!("{count} {fate}")).collect();
        if parts.is_empty() { Ok(()) } else { write!(f, " [standing: {}]", parts.join(", ")) }
    }
}
