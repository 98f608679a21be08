//! The events of a piece of work, as they are stored.

use std::collections::BTreeMap;

use lodemap_model::AnchorHash;
use serde::{Deserialize, Serialize};

use super::effect::{Advance, Intent};
use super::{Action, Debrief, Footprint, Packet, Receipt};
use crate::Baseline;
use crate::contract::Binding;
use crate::summary::Assurance;
use crate::words::words;

/// Symbols and files by id, each with the hash of its own tokens.
pub type Hashes = Vec<(String, AnchorHash)>;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", content = "content")]
pub enum Change {
    #[serde(rename = "work_entered")]
    Entered(Terms),
    /// These take the place of all criteria.
    #[serde(rename = "work_amended")]
    Amended { criteria: Vec<String>, reason: Option<String> },
    #[serde(rename = "work_planned")]
    Planned {
        scope: Vec<String>,
        steps: Vec<String>,
        /// The generation that was in force, to which the work is bound from here on.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        contract: Option<Binding>,
    },
    /// `finished` are steps of the plan.
    #[serde(rename = "work_progressed")]
    Progressed { text: String, finished: Vec<String> },
    #[serde(rename = "work_evidenced")]
    Evidenced(Evidence),
    #[serde(rename = "work_paused")]
    Paused { reason: Option<String> },
    #[serde(rename = "work_blocked")]
    Blocked { reason: Option<String> },
    #[serde(rename = "work_resumed")]
    Resumed { reason: Option<String> },
    #[serde(rename = "work_cancelled")]
    Cancelled { reason: Option<String> },
    #[serde(rename = "work_claimed")]
    Claimed {
        text: Option<String>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        receipt: Option<Receipt>,
        #[serde(default, skip_serializing_if = "Option::is_none")]
        footprint: Option<Footprint>,
    },
    #[serde(rename = "work_delegated")]
    Delegated(Packet),
    #[serde(rename = "work_debriefed")]
    Debriefed(Debrief),
    #[serde(rename = "work_effect_intended")]
    EffectIntended(Intent),
    #[serde(rename = "work_effect_advanced")]
    EffectAdvanced(Advance),
    #[serde(rename = "work_verified")]
    Verified(Check),
    #[serde(rename = "work_accepted")]
    Accepted(Acceptance),
    #[serde(rename = "work_rejected")]
    Rejected { reason: Option<String> },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Terms {
    pub request: String,
    pub kind: Kind,
    pub criteria: Vec<String>,
    pub baseline: Baseline,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub contract: Option<Binding>,
}

/// What someone observed. Its freshness is found on reading.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Evidence {
    /// Random, so that merged logs agree on it.
    pub id: String,
    pub command: Option<String>,
    pub exit_code: Option<i32>,
    pub junit: Option<TestRun>,
    /// The digest of the command's output, as it was given.
    pub digest: Option<String>,
    pub audit: Option<String>,
    pub text: Option<String>,
    /// The targets, as ids and folders.
    pub covers: Vec<String>,
    /// The targets that were given, if the JUnit report bore out only part of them.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub claimed: Vec<String>,
    /// The covered symbols, all that they reach, and the manifests and lock files.
    pub anchors: Hashes,
    /// So much is reached that `anchors` has whole files in place of their symbols.
    pub by_file: bool,
    pub commit: Option<String>,
    /// The first release stored none, and anchored only what the graph's edges reach.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inputs: Option<Inputs>,
}

/// The data and the build files that covered code may read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Inputs {
    /// The hash of each file's bytes, by its path.
    pub hashes: BTreeMap<String, String>,
    /// If it is set, there are so many that `hashes` has folders in their place, at most this many levels down.
    pub depth: Option<u32>,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TestRun {
    pub passed: u32,
    pub failed: u32,
    pub skipped: u32,
    /// The names of the first that failed.
    pub failures: Vec<String>,
}

/// A verifier's word on the whole, or on one criterion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    pub criterion: Option<String>,
    pub result: Outcome,
    pub observed: String,
    /// The evidence that was reusable at that moment.
    pub evidence: Vec<String>,
    /// The code that had been edited since the baseline.
    pub code: Hashes,
    /// What the work had come to, with this check.
    pub assurance: Assurance,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Acceptance {
    pub waived: Vec<String>,
    /// Something that was not waived had not been verified.
    pub unverified: bool,
    pub reason: Option<String>,
}

words! {
    Kind { Change = "change", Review = "review", Audit = "audit" }
}

words! {
    Outcome { Pass = "pass", Fail = "fail", Unverifiable = "unverifiable" }
}

impl Change {
    pub(super) fn action(&self) -> Option<Action> {
        Some(match self {
            Change::Entered(_) => return None,
            Change::Amended { .. } => Action::Amend,
            Change::Planned { .. } => Action::Plan,
            Change::Progressed { .. } => Action::Progress,
            Change::Evidenced(_) => Action::Evidence,
            Change::Paused { .. } => Action::Pause,
            Change::Blocked { .. } => Action::Block,
            Change::Resumed { .. } => Action::Resume,
            Change::Cancelled { .. } => Action::Cancel,
            Change::Claimed { .. } => Action::Done,
            Change::Delegated(_) => Action::Delegate,
            Change::Debriefed(_) => Action::Debrief,
            Change::EffectIntended(_) | Change::EffectAdvanced(_) => Action::Effect,
            Change::Verified(_) => Action::Verify,
            Change::Accepted(_) => Action::Accept,
            Change::Rejected { .. } => Action::Reject,
        })
    }

    /// Whether it only tells what became of an effect.
    pub(super) fn is_report(&self) -> bool {
        matches!(self, Change::EffectAdvanced(advance) if advance.step.is_report())
    }

    pub(crate) fn refers_to(&self) -> Option<&String> {
        if let Change::Evidenced(evidence) = self { evidence.audit.as_ref() } else { None }
    }
}

impl Evidence {
    /// Whether it is more than prose.
    pub fn is_admissible(&self) -> bool {
        self.command.is_some() || self.junit.is_some() || self.audit.is_some()
    }

    /// Whether what was observed speaks for the work. A run of no tests does not.
    pub fn passed(&self) -> bool {
        let tests_passed = self.junit.as_ref().is_none_or(|run| run.failed == 0 && run.passed > 0);
        self.is_admissible() && self.exit_code.is_none_or(|code| code == 0) && tests_passed
    }

    /// Whether it takes the place of `earlier`: the same command again, or a pass that covers all that an earlier pass did.
    pub(super) fn supersedes(&self, earlier: &Evidence) -> bool {
        let includes = |wide: &[String], narrow: &[String]| {
            narrow.iter().all(|target| wide.iter().any(|covered| crate::lies_in(target, covered)))
        };
        let is_rerun = self.command.is_some() && self.command == earlier.command;
        // Two reports on the same targets may list different tests, once one has been renamed or is skipped.
        let is_reported_again = self.junit.is_some() && !earlier.claimed.is_empty() && self.command == earlier.command;
        let is_given_as_much = includes(self.given(), earlier.given());
        let is_wider = !earlier.covers.is_empty() && includes(&self.covers, &earlier.covers);
        is_rerun && (is_wider || is_given_as_much || earlier.covers.is_empty() || !self.passed())
            || (is_wider || is_reported_again && is_given_as_much) && self.passed() && earlier.passed()
    }

    fn given(&self) -> &[String] {
        if self.claimed.is_empty() { &self.covers } else { &self.claimed }
    }
}
