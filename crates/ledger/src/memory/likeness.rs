//! How alike the wording of two notes is, without a model.

use std::collections::{BTreeSet, HashMap};

use rust_stemmers::{Algorithm, Stemmer};

use super::Terms;

const FILLER: &str = "a an and are as at be by for from has have how in is it its of on or that the this to was we \
    what when where which why with";
/// The `t` is that of "don't".
const NEGATIONS: [&str; 6] = ["no", "not", "never", "cannot", "without", "t"];
const MAX_WORD_BYTES: usize = 64;
/// From this share of common terms on, two notes say the same.
const SAME: f32 = 0.7;
/// How many earlier notes are compared for each of a note's rarest terms.
const COMPARED: usize = 32;

/// The distinct stems of a text's words, without those that say nothing.
pub fn terms(text: &str) -> BTreeSet<String> {
    let stemmer = Stemmer::create(Algorithm::English);
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric());
    let telling = words.filter(|word| (1..=MAX_WORD_BYTES).contains(&word.len()) && !is_filler(word));
    telling.map(|word| if NEGATIONS.contains(&word) { "not".into() } else { stemmer.stem(word).into() }).collect()
}

fn is_filler(word: &str) -> bool {
    word.len() <= 5 && FILLER.split(' ').any(|filler| filler == word)
}

/// A note, ready to be compared.
pub struct Wording<'a> {
    note: &'a Terms,
    terms: BTreeSet<String>,
}

impl<'a> Wording<'a> {
    pub fn of(note: &'a Terms) -> Wording<'a> {
        Wording { note, terms: terms(&note.text) }
    }

    /// The share of all their terms that both have.
    pub fn likeness(&self, other: &Wording<'_>) -> f32 {
        let shared = self.terms.intersection(&other.terms).count();
        match self.terms.len() + other.terms.len() - shared {
            0 => f32::from(self.note.text == other.note.text),
            all => shared as f32 / all as f32,
        }
    }

    /// A negation or a number turns the meaning, and so does other code.
    pub fn is_duplicate(&self, other: &Wording<'_>) -> bool {
        let turns = |term: &String| term == "not" || term.contains(char::is_numeric);
        let mine = &self.note.about;
        let theirs = &other.note.about;
        self.likeness(other) >= SAME
            && !self.terms.symmetric_difference(&other.terms).any(turns)
            && (mine.is_empty() || theirs.is_empty() || mine.overlaps(theirs))
    }
}

/// For each note, the place of the earlier one that is most like it: a duplicate if there is one.
///
/// Notes that share most of their terms share one of their rarest, so only those are compared.
pub fn nearest_earlier(notes: &[Wording<'_>]) -> Vec<Option<usize>> {
    let mut counts = HashMap::<&str, usize>::new();
    notes.iter().flat_map(|note| &note.terms).for_each(|term| *counts.entry(term).or_default() += 1);
    let mut holders = HashMap::<&str, Vec<usize>>::new();
    let mut nearest = Vec::new();
    for (place, note) in notes.iter().enumerate() {
        let mut rarest: Vec<&str> = note.terms.iter().map(String::as_str).collect();
        rarest.sort_by_key(|term| counts[term]);
        rarest.truncate(rarest.len() / 2 + 1);
        let mut others = BTreeSet::<usize>::new();
        for term in rarest {
            let earlier = holders.entry(term).or_default();
            others.extend(earlier.iter().rev().take(COMPARED));
            earlier.push(place);
        }
        let closeness = |other: usize| f32::from(note.is_duplicate(&notes[other])) + note.likeness(&notes[other]);
        let scored = others.into_iter().map(|other| (closeness(other), other));
        nearest.push(scored.max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, other)| other));
    }
    nearest
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_negation_or_a_number_makes_another_note() {
        let is_duplicate =
            |a: &str, b: &str| Wording::of(&Terms::new(a.into())).is_duplicate(&Wording::of(&Terms::new(b.into())));
        let note = "Rates are cached for 60 seconds in each worker process.";
        assert!(is_duplicate(note, "each worker process caches the rate for 60 seconds"));
        assert!(!is_duplicate(note, "Rates aren't cached for 60 seconds in each worker process."));
        assert!(!is_duplicate(note, "Rates are cached for 90 seconds in each worker process."));
        assert!(!is_duplicate(note, "Each worker process has a queue."));
    }
}
