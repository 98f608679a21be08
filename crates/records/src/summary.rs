//! Records in brief: their ids, their first words, and who wrote them when.

use lodemap_analysis::clip;
use lodemap_ledger::{Stamp, Summary, Time};
use serde::Serialize;

/// Who did something and when, in an answer.
#[derive(Clone, Debug, Serialize)]
pub struct By {
    pub actor: String,
    pub time: String,
}

/// A record in a list.
#[derive(Serialize)]
pub struct Listed {
    id: String,
    state: String,
    title: String,
    #[serde(flatten)]
    updated: By,
}

/// A short random id that is unlike any other in merged logs.
pub fn new_id(letter: char) -> String {
    format!("{letter}-{}", lodemap_store::random(5))
}

pub fn instant(time: Time) -> String {
    jiff::Timestamp::from_second(time / 1000).unwrap_or_default().to_string()
}

/// The start of a text, for a list. The record's own status gives the whole.
pub fn headline(text: &str) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), 120).into_owned()
}

impl From<&Stamp> for By {
    fn from(stamp: &Stamp) -> By {
        By { actor: stamp.actor.clone(), time: instant(stamp.time) }
    }
}

impl std::fmt::Display for By {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}", self.actor, self.time)
    }
}

impl From<Summary> for Listed {
    fn from(summary: Summary) -> Listed {
        Listed {
            updated: By::from(&summary.updated),
            title: headline(&summary.title),
            id: summary.id,
            state: summary.state,
        }
    }
}

impl std::fmt::Display for Listed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{} {}: {} ({})", self.id, self.state, self.title, self.updated)
    }
}
