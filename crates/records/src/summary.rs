//! Records in brief: their ids, their first words, and who wrote them when.

use std::fmt::{self, Display};

use jiff::Timestamp;
use lodemap_analysis::clip;
use lodemap_ledger::{Stamp, Summary, Time};
use lodemap_store::random;
use serde::Serialize;

const ID_BYTES: usize = 5;
const MAX_HEADLINE_CHARS: usize = 120;

/// Who did something and when, in an answer.
#[derive(Clone, Debug, Serialize)]
pub struct By {
    pub actor: String,
    pub time: String,
}

/// A record in a list.
#[derive(Serialize)]
pub struct Listed {
    pub id: String,
    pub(crate) state: String,
    pub(crate) title: String,
    #[serde(flatten)]
    pub(crate) updated: By,
}

/// A short random id that is unlike any other in merged logs.
pub fn new_id(letter: char) -> String {
    format!("{letter}-{}", random(ID_BYTES))
}

pub fn instant(time: Time) -> String {
    Timestamp::from_second(time / 1000).unwrap_or_default().to_string()
}

/// The start of a text, for a list. The record's own status gives the whole.
pub fn headline(text: &str) -> String {
    clip(&text.split_whitespace().collect::<Vec<_>>().join(" "), MAX_HEADLINE_CHARS).into_owned()
}

impl From<&Stamp> for By {
    fn from(stamp: &Stamp) -> By {
        By { actor: stamp.actor.clone(), time: instant(stamp.time) }
    }
}

impl Display for By {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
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

impl Display for Listed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {} ({})", self.id, self.state, self.title, self.updated)
    }
}
