//! Where an agent stopped. It claims nothing about the code, so it needs no review.

use serde::{Deserialize, Serialize};

use crate::{Key, Posting, RecordKind, Stamp, Summary};

/// The content of `handoff_left`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Parting {
    pub text: String,
    pub reason: Option<String>,
    /// What remains to be done.
    pub left: Vec<String>,
    pub work: Option<String>,
    pub commit: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Handoff {
    pub id: String,
    pub parting: Parting,
    pub by: Stamp,
}

impl Parting {
    /// All that it says, a line for each part.
    pub fn prose(&self) -> String {
        let mut lines = vec![self.text.clone()];
        lines.extend(self.reason.iter().map(|reason| format!("why: {reason}")));
        lines.extend(self.left.iter().map(|task| format!("left: {task}")));
        lines.join("\n")
    }
}

impl Handoff {
    pub(crate) fn posting(&self) -> Posting {
        Posting::public(self.parting.work.iter().cloned().map(Key::Handoff).collect(), self.by.time)
    }

    pub fn summary(&self) -> Summary {
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Handoff,
            state: "recorded".into(),
            open: false,
            title: self.parting.text.clone(),
            name: None,
            scope: Vec::new(),
            claim: None,
            updated: self.by.clone(),
        }
    }
}
