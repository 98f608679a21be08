//! Fetching some notes together with all that decides whether they stand.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_ledger::memory::{Note, Reader, Web};
use lodemap_ledger::work::Work;
use lodemap_ledger::{Audience, Key, Record, Time};
use lodemap_store::{Error, View, now};

use crate::{Access, Log, Result, TrackRecord};

/// The ids of the notes that were asked for, each with how well its words match, from 0 to 1.
pub type Picked = BTreeMap<String, f32>;

pub struct Shelf {
    pub web: Web,
    pub picked: Picked,
    /// The work that holds the evidence that notes depend on.
    pub works: Vec<Work>,
    /// The time of the last entry. Age is counted from it, so that the same ledger gives the same order.
    pub latest: Time,
    /// Those of the notes' authors, in this workspace.
    pub track_records: BTreeMap<String, TrackRecord>,
}

/// What to fetch.
#[derive(Default)]
pub struct Order {
    pub valid_at: Option<Time>,
    pub known_at: Option<Time>,
    /// A note as a write is about to leave it.
    pub written: Option<Note>,
    /// The answer can do without the ledger.
    pub is_optional: bool,
}

#[derive(Default)]
struct Fetched {
    picked: Picked,
    records: Vec<Record>,
    latest: Time,
    track_records: BTreeMap<String, TrackRecord>,
}

impl Order {
    /// `pick` chooses among the notes of a log that are served to the given audiences.
    pub fn fetch(
        self,
        access: &Access<'_>,
        pick: impl Fn(&View<'_>, &[Audience]) -> Result<Picked, Error>,
    ) -> Result<Shelf> {
        let owner = if self.is_optional { access.owner().unwrap_or_default() } else { access.owner()? };
        let mut audiences = Audience::of(&owner).to_vec();
        // What is rejected now may have been served then.
        if self.known_at.is_some() {
            audiences.push(Audience::Nobody);
        }

        let fetch = |log, also: Vec<String>| {
            let read = |view: &View<'_>| {
                let picked = pick(view, &audiences)?;
                let records = related(view, picked.keys().chain(&also).cloned().collect())?;
                let notes = records.iter().filter_map(|record| match record {
                    Record::Note(note) => Some(&**note),
                    _ => None,
                });
                let authors = notes.chain(&self.written).map(|note| &note.author.actor);
                let track_records = TrackRecord::of_each(view, authors.filter(|_| log == Log::Own))?;
                Ok(Fetched { picked, records, latest: view.timeline.latest, track_records })
            };
            if self.is_optional { Ok(access.glance_log(log, read)) } else { access.read_log(log, read) }
        };
        // Where a shared note was written, its original stands for it.
        let shared = fetch(Log::Shared, Vec::new())?;
        let written = self.written.iter().flat_map(|note| note.depends_on().iter().chain([&note.id]));
        let own = fetch(Log::Own, shared.picked.keys().chain(written).cloned().collect())?;

        let latest = own.latest.max(shared.latest).max(self.written.as_ref().map_or(0, |note| note.author.time));
        // The store's clock can be ahead of this one.
        let valid_at = self.valid_at.or(self.known_at).unwrap_or(now().max(latest));
        let reader = Reader { owner, valid_at, known_at: self.known_at.unwrap_or(Time::MAX) };
        let written = self.written.map(|note| Record::Note(note.into()));
        let records = written.into_iter().chain(own.records).chain(shared.records);
        Ok(Shelf {
            picked: shared.picked.into_iter().chain(own.picked).collect(),
            latest,
            track_records: own.track_records,
            ..Shelf::of(reader, records)
        })
    }
}

impl Shelf {
    /// For a decision, which must rest on the view that it is given.
    pub fn within(view: &View<'_>, owner: &str, now: Time, ids: Vec<String>) -> Result<Shelf> {
        Ok(Shelf::of(Reader { owner: owner.into(), valid_at: now, known_at: Time::MAX }, related(view, ids)?))
    }

    /// All notes that the caller is served.
    pub fn served(access: &Access<'_>) -> Result<Shelf> {
        Order::default().fetch(access, |view, audiences| under(view, &Key::Note, audiences, usize::MAX))
    }

    /// What decides whether one note stands.
    pub fn around(access: &Access<'_>, note: &Note) -> Result<Shelf> {
        Order { written: Some(note.clone()), ..Order::default() }.fetch(access, |_, _| Ok(Picked::new()))
    }

    fn of(reader: Reader, records: impl IntoIterator<Item = Record>) -> Shelf {
        let mut shelf = Shelf {
            web: Web::new(reader),
            picked: Picked::new(),
            works: Vec::new(),
            latest: 0,
            track_records: BTreeMap::new(),
        };
        for record in records {
            match record {
                Record::Note(note) => shelf.web.add(*note),
                Record::Work(work) => shelf.works.push(*work),
                _ => {}
            }
        }
        shelf
    }

    /// Those that were picked, whoever may read them.
    pub fn all(&self) -> impl Iterator<Item = &Note> {
        self.picked.keys().filter_map(|id| self.web.get(id))
    }

    pub fn current(&self) -> impl Iterator<Item = &Note> {
        self.all().filter(|note| self.web.is_current(note))
    }

    pub(crate) fn work_with(&self, evidence: &str) -> Option<&Work> {
        self.works.iter().find(|work| work.evidence.iter().any(|exhibit| exhibit.evidence.id == evidence))
    }
}

/// The best `limit` notes under a key.
pub fn under(view: &View<'_>, key: &Key, audiences: &[Audience], limit: usize) -> Result<Picked, Error> {
    Ok(unmatched(view.holders(key, audiences, limit)?))
}

/// Notes that are picked for something other than their words.
pub(super) fn unmatched(ids: Vec<String>) -> Picked {
    ids.into_iter().map(|id| (id, 0.0)).collect()
}

/// The notes with these ids, their grounds, and the notes against any of them.
fn related(view: &View<'_>, mut ids: Vec<String>) -> Result<Vec<Record>, Error> {
    let mut seen = BTreeSet::new();
    let mut records = Vec::new();
    while let Some(id) = ids.pop() {
        if !seen.insert(id.clone()) {
            continue;
        }
        let Some(record) = view.record(&id)? else {
            // A ground may be a piece of evidence, which is part of some work.
            ids.extend(view.all_holders(&Key::Part(id))?);
            continue;
        };
        if let Record::Note(note) = &record {
            ids.extend(note.all_grounds().cloned());
            ids.extend(view.all_holders(&Key::Against(id))?);
        }
        records.push(record);
    }
    Ok(records)
}
