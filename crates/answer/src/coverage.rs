//! How much recorded coverage there is, and how old it is.

use std::fmt::{self, Display};

use lodemap_analysis::ago;
use lodemap_analysis::selection::Recorded;
use lodemap_records::instant;
use serde::Serialize;

use crate::count;

/// How many characters of a commit's id are shown.
const COMMIT_CHARS: usize = 7;

#[derive(Serialize)]
pub struct Records {
    /// How many tests have a record.
    tests: usize,
    /// How many of those records still hold, and so can rule their tests out.
    pub holding: usize,
    /// These three are of the oldest.
    time: String,
    age_seconds: i64,
    commit: Option<String>,
}

impl Records {
    /// `None` if no test has a record.
    pub fn of(recorded: &Recorded) -> Option<Records> {
        let oldest = recorded.oldest().filter(|_| recorded.tests() > 0)?;
        Some(Records {
            tests: recorded.tests(),
            holding: recorded.holding(),
            time: instant(oldest.time),
            age_seconds: (lodemap_store::now().saturating_sub(oldest.time) / 1000).max(0),
            commit: oldest.commit.clone(),
        })
    }
}

impl Display for Records {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "coverage of {}, recorded {}", count(self.tests, "test"), ago(self.age_seconds))?;
        match &self.commit {
            Some(commit) => write!(f, " at {}", commit.get(..COMMIT_CHARS).unwrap_or(commit)),
            None => Ok(()),
        }
    }
}
