//! Work that outlasts its agent. Its state says how far it got, and its assurance what was really shown.

mod claim;
mod decide;
mod delegation;
pub mod effect;
mod events;
mod fold;
mod receipt;
mod states;
#[cfg(test)]
mod tests;

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

pub use claim::Footprint;
pub use decide::{Approval, Drift, Freshness, Refusal, Verdict};
pub use delegation::{Debrief, Delegation, Grade, Outdated, Packet};
use effect::Effect;
pub use events::{Acceptance, Change, Check, Evidence, Hashes, Inputs, Kind, Outcome, Terms, TestRun};
pub use receipt::{Effort, Receipt};
pub use states::{Action, State};

use crate::contract::Binding;
pub use crate::summary::{Assurance, Claim};
use crate::{Key, Posting, RecordKind, Role, Stamp, Summary};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Work {
    pub id: String,
    pub terms: Terms,
    /// As last amended.
    pub criteria: Vec<String>,
    pub state: State,
    pub assurance: Assurance,
    pub plan: Option<Plan>,
    pub evidence: Vec<Exhibit>,
    /// Those on the present claim.
    pub checks: Vec<(Check, Stamp)>,
    pub acceptance: Option<(Acceptance, Stamp)>,
    /// That of the present claim, if it was made in a git repository. The first release stored none.
    pub footprint: Option<Footprint>,
    /// All that was said and decided, in order.
    pub journal: Vec<Line>,
    /// The actors who did the work, and so cannot verify it.
    pub workers: BTreeSet<String>,
    pub contract: Option<Binding>,
    /// What has become of that contract. It is another record's, so whoever reads the work fills it in.
    #[serde(skip)]
    pub in_force: Option<Binding>,
    pub delegations: Vec<Delegation>,
    pub effects: Vec<Effect>,
    pub efforts: Vec<Effort>,
    pub entered: Stamp,
    pub updated: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Plan {
    pub scope: Vec<String>,
    /// Each with whether it is finished.
    pub steps: Vec<(String, bool)>,
    /// The criteria that it was made for.
    pub criteria: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Exhibit {
    pub evidence: Evidence,
    pub superseded: bool,
    pub by: Stamp,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Line {
    pub action: Action,
    pub text: Option<String>,
    pub by: Stamp,
}

/// What two spellings of one request have in common: their words and signs, in lower case.
pub fn request_key(request: &str) -> String {
    let request = lodemap_secrets::masked(request);
    let words: Vec<&str> = request.split_whitespace().collect();
    crate::digest(words.join(" ").trim_end_matches(['.', '!', '?']).to_lowercase())
}

impl Work {
    pub(crate) fn new(id: String, terms: Terms, by: &Stamp) -> Work {
        Work {
            id,
            criteria: terms.criteria.clone(),
            contract: terms.contract.clone(),
            in_force: None,
            delegations: Vec::new(),
            effects: Vec::new(),
            efforts: Vec::new(),
            terms,
            state: State::Planned,
            assurance: Assurance::Unverified,
            plan: None,
            evidence: Vec::new(),
            checks: Vec::new(),
            acceptance: None,
            footprint: None,
            journal: Vec::new(),
            workers: (by.role == Role::Worker).then(|| by.actor.clone()).into_iter().collect(),
            entered: by.clone(),
            updated: by.clone(),
        }
    }

    /// What has changed since the work was last planned.
    pub fn drift(&self) -> Option<Drift> {
        match self.contract.as_ref().zip(self.in_force.as_ref()) {
            Some((bound, in_force)) if !bound.is_same(in_force) => Some(Drift::Contract),
            _ => self.plan.as_ref().filter(|plan| plan.criteria != self.criteria).map(|_| Drift::Criteria),
        }
    }

    pub fn effect(&self, key: &str) -> Option<&Effect> {
        self.effects.iter().find(|effect| effect.intent.key == key)
    }

    pub fn unsettled_effects(&self) -> impl Iterator<Item = &Effect> {
        self.effects.iter().filter(|effect| effect.is_unsettled(self.state.is_open()))
    }

    /// Whether a verifier passed it. A person's acceptance alone is not that.
    pub fn is_verified(&self) -> bool {
        self.checks.last().is_some_and(|(check, _)| check.assurance == Assurance::Verified)
            || self.acceptance.as_ref().is_some_and(|(acceptance, _)| !acceptance.unverified)
    }

    /// The last check on the present claim that found something to pass.
    pub fn last_pass(&self) -> Option<&Check> {
        self.checks.iter().map(|(check, _)| check).rfind(|check| !check.evidence.is_empty())
    }

    pub fn current_evidence(&self) -> impl Iterator<Item = &Evidence> + Clone {
        self.evidence.iter().filter(|exhibit| !exhibit.superseded).map(|exhibit| &exhibit.evidence)
    }

    /// The last check that speaks of a criterion.
    pub fn check_of(&self, criterion: &str) -> Option<&Check> {
        self.checks
            .iter()
            .map(|(check, _)| check)
            .rfind(|check| check.criterion.as_ref().is_none_or(|checked| checked == criterion))
    }

    pub(crate) fn posting(&self) -> Posting {
        let parts = self.evidence.iter().map(|exhibit| Key::Part(exhibit.evidence.id.clone()));
        let effects = self.effects.iter().map(|effect| Key::Effect(effect.intent.key.clone()));
        let unsettled = self.unsettled_effects().next().map(|_| Key::Unsettled);
        let fates = self.fates().map(|(actor, fate)| Key::Fate { actor: actor.clone(), fate });
        Posting::public(parts.chain(effects).chain(unsettled).chain(fates).collect(), self.entered.time)
    }

    pub fn summary(&self) -> Summary {
        let covered = || self.current_evidence().flat_map(|evidence| evidence.covers.clone()).collect::<BTreeSet<_>>();
        Summary {
            id: self.id.clone(),
            kind: RecordKind::Work,
            state: self.state.to_string(),
            open: self.state.is_open(),
            title: self.terms.request.clone(),
            name: (self.state != State::Cancelled).then(|| request_key(&self.terms.request)),
            scope: self.plan.as_ref().map_or_else(|| covered().into_iter().collect(), |plan| plan.scope.clone()),
            claim: self.last_claim(),
            updated: self.updated.clone(),
        }
    }
}
