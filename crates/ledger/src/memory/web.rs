//! Notes with all that they rest on and all that speaks against them, as one reader finds them at one time.

use std::collections::{BTreeMap, BTreeSet};

use super::{Note, State, Terms};
use crate::words::words;
use crate::{Role, Stamp, Time};

#[derive(Clone, Debug)]
pub struct Reader {
    pub owner: String,
    /// The time that is asked about.
    pub valid_at: Time,
    /// What was recorded later is left out.
    pub known_at: Time,
}

pub struct Web {
    pub reader: Reader,
    notes: BTreeMap<String, Note>,
    /// By a note's id, those that supersede or contradict it.
    against: BTreeMap<String, Vec<String>>,
}

words! {
    /// Why something can no longer be built on.
    Doubt {
        Superseded = "superseded",
        Contradicted = "contradicted",
        Rejected = "rejected",
        Expired = "expired",
        Stale = "stale",
        Erased = "erased",
    }
}

impl Web {
    pub fn new(reader: Reader) -> Web {
        Web { reader, notes: BTreeMap::new(), against: BTreeMap::new() }
    }

    pub fn add(&mut self, note: Note) {
        let Some(note) = note.known_at(self.reader.known_at).filter(|note| !self.notes.contains_key(&note.id)) else {
            return;
        };
        for other in note.terms.supersedes.iter().chain(&note.terms.contradicts) {
            self.against.entry(other.clone()).or_default().push(note.id.clone());
        }
        self.notes.insert(note.id.clone(), note);
    }

    /// Adds a note that the reader is about to store.
    pub fn suppose(&mut self, id: String, terms: Terms) {
        let by = Stamp { actor: self.reader.owner.clone(), role: Role::Worker, time: self.reader.valid_at };
        self.add(Note::new(id, terms, &by));
    }

    pub fn get(&self, id: &str) -> Option<&Note> {
        self.notes.get(id)
    }

    /// The note, if the reader may read it.
    pub fn served(&self, id: &str) -> Option<&Note> {
        self.get(id).filter(|note| note.is_served_to(&self.reader.owner))
    }

    /// Whether it is served, true at the time asked about, and not superseded.
    pub fn is_current(&self, note: &Note) -> bool {
        let is_served = note.is_served_to(&self.reader.owner);
        is_served && note.is_valid_at(self.reader.valid_at) && self.successor(note).is_none()
    }

    pub fn has_expired(&self, note: &Note) -> bool {
        note.terms.valid_until.is_some_and(|until| until <= self.reader.valid_at)
    }

    /// A successor counts only for those who may read it, so no staged or tainted note can silence another's.
    pub fn successor(&self, note: &Note) -> Option<&Note> {
        let succeeds =
            |other: &&Note| other.terms.supersedes.contains(&note.id) && other.valid_from() <= self.reader.valid_at;
        self.opponents(note).filter(succeeds).max_by_key(|other| other.author.time)
    }

    /// The last of the line of its successors, or the note itself.
    pub fn heir<'w>(&'w self, note: &'w Note) -> &'w Note {
        std::iter::successors(Some(note), |note| self.successor(note)).take(self.notes.len()).last().unwrap_or(note)
    }

    pub fn contradictions(&self, note: &Note) -> Vec<&Note> {
        let contradicts = |other: &&Note| other.terms.contradicts.contains(&note.id) && self.is_current(other);
        self.opponents(note).filter(contradicts).collect()
    }

    /// Each record that `depends_on` leads to, in any number of steps, the nearest first.
    pub fn grounds<'w>(&'w self, depends_on: &'w [String]) -> Vec<&'w String> {
        let mut seen = BTreeSet::new();
        let mut grounds: Vec<&String> = depends_on.iter().filter(|id| seen.insert(*id)).collect();
        let mut next = 0;
        while let Some(id) = grounds.get(next) {
            grounds.extend(self.get(id).into_iter().flat_map(Note::depends_on).filter(|id| seen.insert(*id)));
            next += 1;
        }
        grounds
    }

    /// The grounds that have given way. `outside` judges by the code: a note by its anchors, and any other id.
    pub fn doubts(&self, note: &Note, outside: impl Fn(&str) -> Option<Doubt>) -> Vec<(String, Doubt)> {
        let doubt = |id: &String| self.get(id).and_then(|ground| self.doubt(ground)).or_else(|| outside(id));
        self.grounds(note.depends_on()).into_iter().filter_map(|id| Some((id.clone(), doubt(id)?))).collect()
    }

    fn doubt(&self, note: &Note) -> Option<Doubt> {
        let doubts = [
            (note.state() == State::Rejected, Doubt::Rejected),
            (self.successor(note).is_some(), Doubt::Superseded),
            (!self.contradictions(note).is_empty(), Doubt::Contradicted),
            (self.has_expired(note), Doubt::Expired),
        ];
        doubts.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt))
    }

    fn opponents(&self, note: &Note) -> impl Iterator<Item = &Note> {
        self.against.get(&note.id).into_iter().flatten().filter_map(|id| self.served(id))
    }
}
