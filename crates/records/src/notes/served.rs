//! A note as it is served: with where it came from, and what has become of its code.

use std::cell::RefCell;
use std::collections::HashMap;

use lodemap_graph::{SymbolId, SymbolRef};
use lodemap_ledger::memory::{Decision, Doubt, Kind, Note, Stakes, State};
use lodemap_model::Freshness;
use serde::Serialize;

use super::shelf::Shelf;
use crate::{Checkout, Near, TrackRecord, evidence, instant};

/// How many of the notes against it, and of the grounds that have given way, a served note names.
const NAMED: usize = 3;

/// Tells what notes are worth in this checkout.
pub struct Judge<'a, 'c> {
    pub(super) checkout: &'a Checkout<'c>,
    pub(super) shelf: &'a Shelf,
    doubts: RefCell<HashMap<String, Option<Doubt>>>,
}

#[derive(Clone, Serialize)]
pub struct Served {
    pub id: String,
    pub state: State,
    pub kind: Kind,
    pub stakes: Stakes,
    /// Null for a note that this reader is not served.
    pub text: Option<String>,
    pub about: Vec<Subject>,
    #[serde(flatten)]
    pub provenance: Provenance,
    pub untrusted: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_until: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub superseded_by: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub contradicted_by: Vec<String>,
    /// The first of the grounds that have given way.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub doubts: Vec<Doubted>,
    pub helpful: usize,
    pub misleading: usize,
    pub shared: bool,
    pub flagged: bool,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub expired: bool,
    #[serde(skip)]
    pub symbols: Vec<SymbolId>,
    #[serde(skip)]
    pub folders: Vec<String>,
    #[serde(skip)]
    pub usefulness: f32,
}

/// What goes with a note wherever it is shown.
#[derive(Clone, Serialize)]
pub struct Provenance {
    pub author: String,
    pub standing: TrackRecord,
    pub date: String,
    pub source: Option<String>,
    /// The worst among its anchors, or `unanchored`.
    pub freshness: &'static str,
    /// `holds` or `revalidation_required`.
    pub support: &'static str,
}

#[derive(Clone, Serialize)]
pub struct Subject {
    /// Where it is now, or else where it was.
    pub id: String,
    pub freshness: Freshness,
}

#[derive(Clone, Serialize)]
pub struct Doubted {
    pub id: String,
    pub reason: Doubt,
}

/// What a note is about, and the symbols among that which are in the map.
struct Subjects {
    about: Vec<Subject>,
    symbols: Vec<SymbolId>,
}

impl<'a, 'c> Judge<'a, 'c> {
    pub fn new(checkout: &'a Checkout<'c>, shelf: &'a Shelf) -> Judge<'a, 'c> {
        Judge { checkout, shelf, doubts: RefCell::default() }
    }

    pub fn serve(&self, note: &Note) -> Served {
        let mut served = self.disclose(note);
        if !note.is_served_to(&self.shelf.web.reader.owner) {
            served.text = None;
            served.provenance.source = None;
        }
        served
    }

    /// With its text, whoever asks.
    pub fn disclose(&self, note: &Note) -> Served {
        let web = &self.shelf.web;
        let terms = &note.terms;
        let Subjects { about, symbols } = self.subjects(note);
        let doubts = web.doubts(note, |id| self.doubt(id));
        let worst = about.iter().map(|subject| subject.freshness).max_by_key(|&freshness| severity(freshness));
        Served {
            id: note.id.clone(),
            state: note.state(),
            kind: terms.kind,
            stakes: terms.stakes,
            text: Some(terms.text.clone()),
            provenance: Provenance {
                author: note.author.actor.clone(),
                standing: self.shelf.track_records.get(&note.author.actor).copied().unwrap_or_default(),
                date: instant(note.author.time),
                source: terms.source.clone(),
                freshness: worst.map_or("unanchored", Freshness::as_str),
                support: if doubts.is_empty() { "holds" } else { "revalidation_required" },
            },
            about,
            untrusted: note.is_tainted(),
            valid_from: terms.valid_from.map(instant),
            valid_until: terms.valid_until.map(instant),
            superseded_by: web.successor(note).map(|successor| successor.id.clone()),
            contradicted_by: web.contradictions(note).iter().take(NAMED).map(|other| other.id.clone()).collect(),
            doubts: doubts.into_iter().take(NAMED).map(|(id, reason)| Doubted { id, reason }).collect(),
            helpful: note.ratings(true),
            misleading: note.ratings(false),
            shared: note.decided(Decision::Share).is_some(),
            flagged: note.is_flagged(),
            expired: web.has_expired(note),
            symbols,
            folders: note.about().folders.clone(),
            usefulness: note.usefulness(),
        }
    }

    fn subjects(&self, note: &Note) -> Subjects {
        let checkout = self.checkout;
        let mut about = Vec::new();
        let mut symbols = Vec::new();
        for anchor in &note.about().anchors {
            let (freshness, found) = checkout.locate(anchor);
            let id = found.map_or_else(|| checkout.shown(&anchor.symbol), |symbol| symbol.to_string());
            about.push(Subject { id, freshness });
            symbols.extend(found.map(|symbol| symbol.id));
        }
        for folder in &note.about().folders {
            about.push(Subject { id: checkout.shown(folder), freshness: checkout.folder(folder) });
        }
        Subjects { about, symbols }
    }

    /// What the code says against a ground.
    fn doubt(&self, id: &str) -> Option<Doubt> {
        let judge = || match (self.shelf.web.get(id), self.shelf.work_with(id)) {
            (Some(note), _) => {
                let is_stale = |subject: &Subject| matches!(subject.freshness, Freshness::Changed | Freshness::Gone);
                self.subjects(note).about.iter().any(is_stale).then_some(Doubt::Stale)
            }
            (_, Some(work)) => evidence::doubt(self.checkout, work, id),
            _ => Some(Doubt::Erased),
        };
        *self.doubts.borrow_mut().entry(id.into()).or_insert_with(judge)
    }
}

fn severity(freshness: Freshness) -> u8 {
    match freshness {
        Freshness::Fresh => 0,
        Freshness::Moved => 1,
        Freshness::Unknown => 2,
        Freshness::Elsewhere => 3,
        Freshness::Changed => 4,
        Freshness::Gone => 5,
    }
}

impl Served {
    /// Whether its code has changed or gone, or its grounds have given way.
    pub fn is_stale(&self) -> bool {
        matches!(self.provenance.freshness, "changed" | "gone") || !self.doubts.is_empty()
    }

    /// How close its code is to what was asked about, from 0 to 1.
    pub fn closeness(&self, near: &Near<'_, '_>) -> f32 {
        near.of_symbols(self.symbols.iter().copied()).max(near.of_folders(&self.folders))
    }

    /// Whether it is about a type, a file or a folder in which a symbol lies.
    pub fn is_around(&self, checkout: &Checkout<'_>, symbol: SymbolRef<'_>) -> bool {
        symbol.ancestors().any(|around| self.symbols.contains(&around.id))
            || self.folders.iter().any(|folder| checkout.stored(symbol.path()).starts_with(folder))
    }
}
