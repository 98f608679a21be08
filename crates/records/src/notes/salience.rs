//! The order in which notes deserve a person's attention. It needs no model, and shows its parts.

use std::f32::consts::E;
use std::fmt::{self, Display};

use lodemap_ledger::memory::{Note, State, Wording, nearest_earlier};
use lodemap_ledger::{Key, Role};
use serde::Serialize;

use super::served::{Judge, Served};
use super::shelf::{Order, unmatched};
use crate::{Access, Checkout, Result};

/// The weight of each part in the total.
const STAKES: f32 = 0.35;
const NOVELTY: f32 = 0.2;
const SOURCE: f32 = 0.1;
const STANDING: f32 = 0.2;
const CENTRALITY: f32 = 0.15;

/// Each part is from 0 to 1.
#[derive(Serialize)]
pub struct Salience {
    total: f32,
    stakes: f32,
    /// How unlike every earlier note it is.
    novelty: f32,
    /// How well it is vouched for.
    source: f32,
    /// How its author's earlier claims and notes have fared.
    standing: f32,
    /// How much other code leans on its code.
    centrality: f32,
}

#[derive(Serialize)]
pub struct Queued {
    #[serde(flatten)]
    pub note: Served,
    pub salience: Salience,
}

/// What waits for a person, by salience, with the flagged first and the superseded last.
pub fn waiting(access: &Access<'_>, checkout: &Checkout<'_>) -> Result<Vec<Queued>> {
    let shelf = Order::default().fetch(access, |view, _| Ok(unmatched(view.all_holders(&Key::Note)?)))?;
    Ok(queue(&Judge::new(checkout, &shelf)))
}

fn queue(judge: &Judge<'_, '_>) -> Vec<Queued> {
    let mut notes: Vec<&Note> = judge.shelf.all().collect();
    notes.sort_by_key(|note| (note.state() == State::Staged, note.author.time));
    let wordings: Vec<_> = notes.iter().map(|note| Wording::of(&note.terms)).collect();
    let ranks = judge.checkout.graph().map(|graph| graph.centrality()).unwrap_or_default();
    let greatest = ranks.iter().copied().fold(E, f32::max).ln();

    let mut queue = Vec::new();
    for ((note, wording), nearest) in notes.iter().zip(&wordings).zip(nearest_earlier(&wordings)) {
        if note.summary().open {
            let served = judge.disclose(note);
            let centrality = served.symbols.iter().map(|id| ranks[id.index()].ln() / greatest).fold(0.0, f32::max);
            let novelty = 1.0 - nearest.map_or(0.0, |other| wording.likeness(&wordings[other]));
            let salience = Salience::new(note, &served, novelty, centrality);
            queue.push(Queued { note: served, salience });
        }
    }

    let group = |queued: &Queued| (!queued.note.flagged, queued.note.superseded_by.is_some());
    queue.sort_by(|a, b| group(a).cmp(&group(b)).then(b.salience.total.total_cmp(&a.salience.total)));
    queue
}

/// Outside text comes last, so that whoever writes it cannot crowd the queue's head.
fn source(note: &Note) -> f32 {
    match note.author.role {
        _ if note.terms.untrusted => 0.1,
        Role::Person | Role::Verifier => 1.0,
        Role::Worker if note.terms.source.is_some() || !note.depends_on().is_empty() => 0.7,
        Role::Worker => 0.4,
    }
}

impl Salience {
    fn new(note: &Note, served: &Served, novelty: f32, centrality: f32) -> Salience {
        let stakes = note.terms.stakes.weight();
        let source = source(note);
        // Nobody's good name speaks for outside text.
        let standing = if note.terms.untrusted { 0.0 } else { served.provenance.standing.reliability() };
        let total =
            STAKES * stakes + NOVELTY * novelty + SOURCE * source + STANDING * standing + CENTRALITY * centrality;
        let [total, stakes, novelty, source, standing, centrality] =
            [total, stakes, novelty, source, standing, centrality].map(|part| (part * 100.0).round() / 100.0);
        Salience { total, stakes, novelty, source, standing, centrality }
    }
}

impl Display for Salience {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Salience { total, stakes, novelty, source, standing, centrality } = self;
        write!(f, "salience {total}: stakes {stakes}, novelty {novelty}, source {source}, ")?;
        write!(f, "standing {standing}, centrality {centrality}")
    }
}
