//! Notes: what agents have learnt, who may read it, and whether it still stands.

mod events;
mod handoff;
mod likeness;
mod web;

use serde::{Deserialize, Serialize};

pub use events::{About, Change, Decision, Kind, Stakes, Terms};
pub use handoff::{Handoff, Parting};
pub use likeness::{Wording, nearest_earlier, terms};
pub use web::{Doubt, Reader, Web};

use crate::words::words;
use crate::{Audience, Fate, Key, Posting, RecordKind, Role, Stamp, Summary, Time};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Note {
    pub id: String,
    pub terms: Terms,
    pub author: Stamp,
    /// All that has happened to it since. The rest is read from this, so that it can be read as of any time.
    pub history: Vec<(Change, Stamp)>,
}

words! {
    State { Staged = "staged", Promoted = "promoted", Rejected = "rejected" }
}

impl Note {
    pub(crate) fn new(id: String, terms: Terms, by: &Stamp) -> Note {
        Note { id, terms, author: by.clone(), history: Vec::new() }
    }

    /// Only a person's decision counts, wherever the event came from.
    pub(crate) fn apply(&mut self, change: Change, by: &Stamp) {
        match change {
            Change::Remembered(_) => {}
            Change::Reviewed { .. } if by.role != Role::Person => {}
            change => self.history.push((change, by.clone())),
        }
    }

    /// The note as it was known at `time`, if it was.
    pub fn known_at(mut self, time: Time) -> Option<Note> {
        self.history.retain(|(_, by)| by.time <= time);
        (self.author.time <= time).then_some(self)
    }

    pub fn state(&self) -> State {
        match self.decisions().map(|(decision, _)| decision).rfind(|&decision| decision != Decision::Flag) {
            None => State::Staged,
            Some(Decision::Reject) => State::Rejected,
            Some(_) => State::Promoted,
        }
    }

    pub fn is_tainted(&self) -> bool {
        self.terms.untrusted && self.state() != State::Promoted
    }

    /// Whether a person has flagged it, or found it misleading, since the last decision.
    pub fn is_flagged(&self) -> bool {
        let flags = |(change, by): &(Change, Stamp)| match change {
            Change::Reviewed { decision, .. } => Some(*decision == Decision::Flag),
            Change::Rated { helpful: false, .. } if by.role == Role::Person => Some(true),
            _ => None,
        };
        self.history.iter().rev().find_map(flags).unwrap_or(false)
    }

    /// When that was last decided, unless the note has been rejected since.
    pub fn decided(&self, decision: Decision) -> Option<Time> {
        let (last, time) = self.decisions().rfind(|&(made, _)| made == decision || made == Decision::Reject)?;
        (last == decision).then_some(time)
    }

    pub fn audience(&self) -> Audience {
        match self.state() {
            State::Promoted => Audience::Everyone,
            State::Rejected => Audience::Nobody,
            State::Staged if self.terms.untrusted => Audience::Reviewers,
            State::Staged => Audience::Owner(self.author.owner().into()),
        }
    }

    pub fn is_served_to(&self, owner: &str) -> bool {
        Audience::of(owner).contains(&self.audience())
    }

    pub fn about(&self) -> &About {
        self.confirmation().map_or(&self.terms.about, |(about, _, _)| about)
    }

    pub fn depends_on(&self) -> &[String] {
        self.confirmation().map_or(&self.terms.depends_on, |(_, depends_on, _)| depends_on)
    }

    /// All that it has rested on at any time.
    pub fn all_grounds(&self) -> impl Iterator<Item = &String> {
        self.terms.depends_on.iter().chain(self.history.iter().flat_map(|(change, _)| change.refers_to()))
    }

    /// The last time that it was anchored anew.
    pub fn confirmation(&self) -> Option<(&About, &[String], &Stamp)> {
        self.history.iter().rev().find_map(|(change, by)| match change {
            Change::Confirmed { about, depends_on, .. } => Some((about, &depends_on[..], by)),
            _ => None,
        })
    }

    pub fn valid_from(&self) -> Time {
        // What had ended before it was recorded, and has no start, is taken to have always been so.
        let has_ended = self.terms.valid_until.is_some_and(|until| until <= self.author.time);
        self.terms.valid_from.unwrap_or(if has_ended { Time::MIN } else { self.author.time })
    }

    pub fn is_valid_at(&self, time: Time) -> bool {
        self.valid_from() <= time && self.terms.valid_until.is_none_or(|until| time < until)
    }

    /// How often it was found helpful, or misleading.
    pub fn ratings(&self, as_helpful: bool) -> usize {
        let counts = |change: &Change| matches!(change, Change::Rated { helpful, .. } if *helpful == as_helpful);
        self.history.iter().filter(|(change, _)| counts(change)).count()
    }

    /// From 0 to 1, and a half without feedback. To mislead weighs twice as much as to help.
    pub fn usefulness(&self) -> f32 {
        let helpful = self.ratings(true) as f32;
        let misleading = self.ratings(false) as f32;
        (1.0 + helpful) / (2.0 + helpful + 2.0 * misleading)
    }

    /// What it is worth whatever the question, from 0 to 1.
    pub fn merit(&self) -> f32 {
        let reviewed = f32::from(self.state() == State::Promoted);
        0.25 * reviewed + 0.25 * self.terms.stakes.weight() + 0.5 * self.usefulness()
    }

    /// A summary is shown to anyone, so it has none of the text. It is open while it waits for a person.
    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Note,
            state: self.state().to_string(),
            open: self.state() == State::Staged || self.is_flagged(),
            title: String::new(),
            name: None,
            scope: Vec::new(),
            claim: None,
            updated: self.history.last().map_or(&self.author, |(_, by)| by).clone(),
        }
    }

    pub(crate) fn posting(&self) -> Posting {
        let About { anchors, folders } = self.about();
        let mut keys = vec![Key::Note];
        keys.extend(self.decided(Decision::Charter).map(|_| Key::Charter));
        if self.terms.kind == Kind::Procedure && self.state() == State::Promoted {
            keys.push(Key::Procedure);
        }
        keys.extend(self.fates().into_iter().map(|fate| Key::Fate { actor: self.author.actor.clone(), fate }));
        keys.extend(anchors.iter().flat_map(Key::of_anchor));
        keys.extend(folders.iter().cloned().map(Key::Target));
        keys.extend(self.terms.supersedes.iter().chain(&self.terms.contradicts).cloned().map(Key::Against));
        keys.extend(terms(&self.terms.text).into_iter().map(Key::Term));
        Posting { keys, audience: self.audience(), rank: (self.merit() * 100.0) as u8, time: self.author.time }
    }

    /// What others have made of it. An author who warns of their own note is not held to account for that.
    fn fates(&self) -> Vec<Fate> {
        let mut fates = match self.state() {
            State::Staged => Vec::new(),
            State::Promoted => vec![Fate::Promoted],
            State::Rejected => vec![Fate::Rejected],
        };
        let mut by_others = self.history.iter().filter(|(_, by)| by.actor != self.author.actor);
        if by_others.any(|(change, _)| matches!(change, Change::Rated { helpful: false, .. })) {
            fates.push(Fate::Misleading);
        }
        fates
    }

    fn decisions(&self) -> impl DoubleEndedIterator<Item = (Decision, Time)> {
        let decision = |(change, by): &(Change, Stamp)| match change {
            Change::Reviewed { decision, .. } => Some((*decision, by.time)),
            _ => None,
        };
        self.history.iter().filter_map(decision)
    }
}
