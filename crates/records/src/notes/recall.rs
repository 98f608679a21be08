//! Finding notes by their code and their words, and ranking them.

use std::collections::BTreeSet;

use lodemap_ledger::memory::{Note, terms};
use lodemap_ledger::{Audience, Key, Time};
use lodemap_store::{Error, View};

use super::served::{Judge, Served};
use super::shelf::{Order, Picked, Shelf, under};
use crate::{Access, Checkout, Near, Result};

/// A note that has this many of a text's rarest terms matches it fully.
const TELLING_TERMS: usize = 6;
/// How much of a task's start is searched for, and the match below which its words count for nothing.
const TASK_BYTES: usize = 400;
const LEAST_MATCH: f32 = 0.25;
/// How many times as many notes are read for a word as for a key of code.
const HOLDERS_PER_WORD: usize = 4;
/// The relevance that a full match gives by itself, of the words or of the code.
const FULL_MATCH: f32 = 0.9;
/// What is left of the score of a note that is stale or contradicted.
const IN_DOUBT: f32 = 0.6;
/// Added to a note's merit, so that one without any still ranks by its relevance.
const BASE_MERIT: f32 = 0.5;

/// How much is read, so that an answer that is not about notes costs the same however many there are.
#[derive(Clone, Copy)]
pub struct Effort {
    per_key: usize,
    by_code: usize,
    by_words: usize,
}

const BRIEFLY: Effort = Effort { per_key: 8, by_code: 24, by_words: 6 };
pub const CLOSELY: Effort = Effort { per_key: 200, by_code: 50, by_words: 20 };

pub const IN_FULL: Effort = Effort { per_key: usize::MAX, by_code: usize::MAX, by_words: usize::MAX };

struct Scored {
    score: f32,
    written: Time,
    note: Served,
}

/// The notes on some code, and those that share rare words with the start of a task, the best first.
///
/// If the store is down, there are none, and a gap says so.
pub fn for_task(access: &Access<'_>, near: &Near<'_, '_>, task: &str) -> Result<Vec<Served>> {
    let pick = |view: &View<'_>, audiences: &[Audience]| match view.holders(&Key::Note, audiences, 1)?[..] {
        [] => Ok(Picked::new()),
        _ => BRIEFLY.pick(view, audiences, &near.keys(), &terms(&task[..task.floor_char_boundary(TASK_BYTES)])),
    };
    let mut shelf = Order { is_optional: true, ..Order::default() }.fetch(access, pick)?;
    for matching in shelf.picked.values_mut().filter(|matching| **matching < LEAST_MATCH) {
        *matching = 0.0;
    }
    Ok(ranked(near.checkout, &shelf, |note| note.closeness(near)))
}

impl Effort {
    pub fn pick(
        self,
        view: &View<'_>,
        audiences: &[Audience],
        keys: &[Key],
        words: &BTreeSet<String>,
    ) -> Result<Picked, Error> {
        let mut picked = Picked::new();
        for key in keys {
            let room = self.per_key.min(self.by_code - picked.len());
            if room == 0 {
                break;
            }
            picked.extend(under(view, key, audiences, room)?);
        }
        picked.extend(self.by_words(view, audiences, words)?);
        Ok(picked)
    }

    fn by_words(
        self,
        view: &View<'_>,
        audiences: &[Audience],
        words: &BTreeSet<String>,
    ) -> Result<Vec<(String, f32)>, Error> {
        let mut scores = Picked::new();
        let mut rarities = Vec::new();
        for word in words {
            let holders =
                view.holders(&Key::Term(word.clone()), audiences, self.per_key.saturating_mul(HOLDERS_PER_WORD))?;
            let rarity = 1.0 / (2.0 + holders.len().max(1) as f32).ln();
            for id in holders {
                *scores.entry(id).or_default() += rarity;
            }
            rarities.push(rarity);
        }

        rarities.sort_by(|a, b| b.total_cmp(a));
        let enough: f32 = rarities.iter().take(TELLING_TERMS).sum();
        let mut scores: Vec<_> = scores.into_iter().collect();
        scores.sort_by(|(_, a), (_, b)| b.total_cmp(a));
        Ok(scores.into_iter().take(self.by_words).map(|(id, score)| (id, (score / enough).min(1.0))).collect())
    }
}

/// The current notes that match or are close, the best first.
pub fn ranked(checkout: &Checkout<'_>, shelf: &Shelf, closeness: impl Fn(&Served) -> f32) -> Vec<Served> {
    let judge = Judge::new(checkout, shelf);
    let score = |note: &Note| {
        let served = judge.serve(note);
        let relevance = 1.0 - (1.0 - FULL_MATCH * shelf.picked[&note.id]) * (1.0 - FULL_MATCH * closeness(&served));
        let standing = if served.is_stale() || !served.contradicted_by.is_empty() { IN_DOUBT } else { 1.0 };
        let score = relevance * standing * youth(note, shelf.latest) * (BASE_MERIT + note.merit());
        Scored { score, written: note.author.time, note: served }
    };

    let mut scored: Vec<_> = shelf.current().map(score).filter(|scored| scored.score > 0.0).collect();
    scored.sort_by(|a, b| b.score.total_cmp(&a.score).then(b.written.cmp(&a.written)));
    scored.into_iter().map(|scored| scored.note).collect()
}

/// How much a note's age lowers its rank: by a fifth at most, and half of that after half a year.
fn youth(note: &Note, latest: Time) -> f32 {
    const HALF_LIFE: f32 = 180.0 * 86_400_000.0;
    let since = note.confirmation().map_or(&note.author, |(_, _, by)| by).time;
    let age = latest.saturating_sub(since).max(0) as f32;
    0.8 + 0.2 * (-age / HALF_LIFE).exp2()
}
