//! A part of the work that was handed to a sub-agent, and what came back.

use serde::{Deserialize, Serialize};

use super::{Receipt, Work};
use crate::contract::Binding;
use crate::words::words;
use crate::{Baseline, Stamp};

/// The content of `work_delegated`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Packet {
    /// The hash of its meaning, by which a result names it.
    pub hash: String,
    pub task: String,
    pub scope: Vec<String>,
    /// The direct dependents and the tests, which may have to follow an edit.
    pub dependents: Vec<String>,
    pub criteria: Vec<String>,
    pub contract: Option<Binding>,
    pub baseline: Baseline,
}

/// The content of `work_debriefed`. It proposes, and moves nothing.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Debrief {
    pub packet: String,
    pub text: String,
    /// Each symbol that was edited since the packet was made.
    pub edits: Vec<(String, Grade)>,
    pub outdated: Vec<Outdated>,
    /// The notes that its findings became.
    pub notes: Vec<String>,
    pub receipt: Option<Receipt>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Delegation {
    pub packet: Packet,
    pub debrief: Option<Debrief>,
    pub updated: Stamp,
}

words! {
    Grade { Unpredicted = "unpredicted", ExpectedDependent = "expected_dependent", InScope = "in_scope" }
}

words! {
    /// Why a packet no longer says what is wanted.
    Outdated { Criteria = "criteria_changed", Contract = "contract_changed", Reissued = "reissued" }
}

impl Work {
    /// The latest with that hash.
    pub fn delegation(&self, hash: &str) -> Option<&Delegation> {
        self.delegations.iter().rfind(|delegation| delegation.packet.hash == hash)
    }

    pub fn outdated(&self, packet: &Packet) -> Vec<Outdated> {
        let contracts = packet.contract.as_ref().zip(self.in_force.as_ref());
        let latest = self.delegations.iter().rfind(|other| other.packet.task == packet.task);
        let reasons = [
            (Outdated::Criteria, packet.criteria != self.criteria),
            (Outdated::Contract, contracts.is_some_and(|(then, now)| !then.is_same(now))),
            (Outdated::Reissued, latest.is_some_and(|latest| latest.packet.hash != packet.hash)),
        ];
        reasons.into_iter().filter_map(|(reason, holds)| holds.then_some(reason)).collect()
    }

    pub(super) fn debriefed(&mut self, debrief: Debrief, by: &Stamp) {
        if let Some(delegation) =
            self.delegations.iter_mut().rfind(|delegation| delegation.packet.hash == debrief.packet)
        {
            // It is the bulk of the record, and has served its purpose.
            delegation.packet.baseline = Baseline::default();
            (delegation.debrief, delegation.updated) = (Some(debrief), by.clone());
        }
    }
}
