//! Notes that say the same, and the one that can take their place.

use std::collections::BTreeMap;

use lodemap_ledger::memory::{Note, State, Terms, Wording, nearest_earlier};

use super::shelf::Shelf;

/// Each from its earliest. A note that another workspace shares is not this one's to merge.
pub fn groups<'n>(notes: &[&'n Note]) -> Vec<Vec<&'n Note>> {
    let own: Vec<&Note> =
        notes.iter().copied().filter(|note| note.decided(lodemap_ledger::memory::Decision::Share).is_none()).collect();
    let wordings: Vec<_> = own.iter().map(|note| Wording::of(&note.terms)).collect();
    let (mut firsts, mut groups) = (Vec::new(), BTreeMap::<usize, Vec<&Note>>::new());
    for (place, nearest) in nearest_earlier(&wordings).into_iter().enumerate() {
        // Likeness does not carry over, so a note joins a group only if it also repeats the first.
        let first =
            nearest.map(|other| firsts[other]).filter(|&it: &usize| wordings[place].is_duplicate(&wordings[it]));
        firsts.push(first.unwrap_or(place));
        groups.entry(firsts[place]).or_default().push(own[place]);
    }
    groups.into_values().filter(|group| group.len() > 1).collect()
}

/// The best wording, with the code and the grounds of all. The anchors are kept as they are, so nothing becomes fresh.
pub fn merged(shelf: &Shelf, group: &[&Note]) -> Terms {
    let best = group.iter().max_by_key(|note| (note.state() == State::Promoted, note.terms.text.len()));
    let mut terms = best.map_or_else(|| Terms::new(String::new()), |best| best.terms.clone());
    (terms.supersedes, terms.contradicts) = (group.iter().map(|note| note.id.clone()).collect(), Vec::new());
    (terms.about, terms.depends_on, terms.untrusted) = (Default::default(), Vec::new(), false);
    for note in group.iter().rev() {
        terms.stakes = terms.stakes.min(note.terms.stakes);
        note.about().anchors.iter().for_each(|anchor| terms.about.add_anchor(anchor.clone()));
        note.about().folders.iter().for_each(|folder| terms.about.add_folder(folder.clone()));
        for ground in note.depends_on() {
            let is_circular =
                shelf.web.grounds(std::slice::from_ref(ground)).iter().any(|it| terms.supersedes.contains(it));
            if !is_circular && !terms.depends_on.contains(ground) {
                terms.untrusted |= shelf.web.get(ground).is_some_and(Note::is_tainted);
                terms.depends_on.push(ground.clone());
            }
        }
    }
    terms
}
