//! Notes that say the same, and the one that can take their place.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::slice;

use lodemap_ledger::memory::{About, Decision, Note, State, Terms, Wording, nearest_earlier};

use super::shelf::Shelf;

/// From this likeness on, a note may contradict another whatever code they are about.
const RELATED_WORDING: f32 = 0.5;

/// The current notes that a new one may repeat or contradict.
pub struct Similar<'s> {
    pub duplicates: Vec<&'s Note>,
    /// The others on the same code or in like words, from the latest.
    pub related: Vec<&'s Note>,
}

impl<'s> Similar<'s> {
    pub fn to(note: &Note, shelf: &'s Shelf) -> Similar<'s> {
        let wording = Wording::of(&note.terms);
        let others = shelf.current().filter(|other| other.id != note.id);
        let (duplicates, mut related): (Vec<_>, Vec<_>) =
            others.partition(|other| wording.is_duplicate(&Wording::of(&other.terms)));
        related.retain(|other| {
            other.about().overlaps(note.about()) || wording.likeness(&Wording::of(&other.terms)) >= RELATED_WORDING
        });
        related.sort_by_key(|other| Reverse(other.author.time));
        Similar { duplicates, related }
    }
}

/// Each from its earliest. A note that another workspace shares is not this one's to merge.
pub fn groups<'n>(notes: &[&'n Note]) -> Vec<Vec<&'n Note>> {
    let own: Vec<&Note> = notes.iter().copied().filter(|note| note.decided(Decision::Share).is_none()).collect();
    let wordings: Vec<_> = own.iter().map(|note| Wording::of(&note.terms)).collect();

    // For each note, the place of the first in its group.
    let mut firsts = Vec::<usize>::new();
    let mut groups = BTreeMap::<usize, Vec<&Note>>::new();
    for (place, nearest) in nearest_earlier(&wordings).into_iter().enumerate() {
        // Likeness does not carry over, so a note joins a group only if it also repeats the first.
        let first = nearest.map(|other| firsts[other]).filter(|&first| wordings[place].is_duplicate(&wordings[first]));
        firsts.push(first.unwrap_or(place));
        groups.entry(firsts[place]).or_default().push(own[place]);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// The best wording, with the code and the grounds of all. The anchors are kept as they are, so nothing becomes fresh.
pub fn merged(shelf: &Shelf, group: &[&Note]) -> Terms {
    let best = group.iter().max_by_key(|note| (note.state() == State::Promoted, note.terms.text.len()));
    let mut terms = Terms {
        supersedes: group.iter().map(|note| note.id.clone()).collect(),
        contradicts: Vec::new(),
        about: About::default(),
        depends_on: Vec::new(),
        untrusted: false,
        ..best.map_or_else(|| Terms::new(String::new()), |best| best.terms.clone())
    };

    for note in group.iter().rev() {
        terms.stakes = terms.stakes.min(note.terms.stakes);
        for anchor in &note.about().anchors {
            terms.about.add_anchor(anchor.clone());
        }
        for folder in &note.about().folders {
            terms.about.add_folder(folder.clone());
        }
        for ground in note.depends_on() {
            let is_circular = shelf.web.grounds(slice::from_ref(ground)).iter().any(|id| terms.supersedes.contains(id));
            if !is_circular && !terms.depends_on.contains(ground) {
                terms.untrusted |= shelf.web.get(ground).is_some_and(Note::is_tainted);
                terms.depends_on.push(ground.clone());
            }
        }
    }
    terms
}
