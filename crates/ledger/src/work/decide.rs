//! Which steps on a piece of work are allowed, and what a verifier's or a person's word makes of it.

use super::effect::{self, Advance};
use super::{Acceptance, Action, Assurance, Change, Check, Evidence, Hashes, Kind, Outcome, Packet, State, Work};
use crate::words::words;
use crate::{Role, Stamp};

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Refusal {
    #[error("`{action}` is no step for work that is {state}")]
    Illegal { action: Action, state: State },
    #[error(transparent)]
    BaselineDrift(Drift),
    #[error("the work has no effect `{0}`")]
    UnknownEffect(String),
    #[error("`{step}` is no step for effect `{key}`, which is {state}{}", outcome.map(|outcome| format!(" and {outcome}")).unwrap_or_default())]
    IllegalEffect { key: String, step: effect::Step, state: effect::State, outcome: Option<effect::Outcome> },
    #[error("effect `{0}` is required, and not known to have happened")]
    EffectOutstanding(String),
    #[error("the work has no packet `{0}`")]
    UnknownPacket(String),
    #[error("packet {0} has had its debrief")]
    Debriefed(String),
    #[error("{0} work cannot be claimed without a recorded observation")]
    NoObservation(Kind),
    #[error("`{action}` needs the role {needed}, and this actor is a {actual}")]
    WrongRole { action: Action, needed: Role, actual: Role },
    #[error("{0} did this work, and cannot verify it")]
    NotIndependent(String),
    #[error("evidence {id} is {freshness}")]
    Outdated { id: String, freshness: Freshness },
    #[error("no evidence that passed is reusable")]
    Unsupported,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Drift {
    #[error("the plan was made for criteria that have changed since")]
    Criteria,
    #[error("the work is bound to a generation of its contract that is no longer in force")]
    Contract,
}

words! {
    /// What evidence is worth in a checkout.
    Freshness {
        Reusable = "reusable",
        Stale = "stale",
        Unbound = "unbound",
        Inadmissible = "inadmissible",
        Unknown = "unknown",
    }
}

/// What a verifier says, and the edited code that it was said of.
#[derive(Clone, Debug)]
pub struct Verdict {
    pub criterion: Option<String>,
    pub result: Outcome,
    pub observed: String,
    pub code: Hashes,
}

/// What a person says in accepting work, and of which code.
#[derive(Clone, Debug, Default)]
pub struct Approval {
    pub waived: Vec<String>,
    pub reason: Option<String>,
    /// The code is no longer that which a verifier passed.
    pub has_changed: bool,
}

impl Work {
    pub fn allows(&self, action: Action) -> bool {
        let is_repeated = action == Action::Accept && self.assurance == Assurance::Accepted;
        let is_idle =
            action == Action::Debrief && self.delegations.iter().all(|delegation| delegation.debrief.is_some());
        !self.state.after(action).is_empty() && !is_repeated && !is_idle
    }

    /// A worker's step.
    pub fn step(&self, change: Change) -> Result<Change, Refusal> {
        let action = change.action().unwrap_or(Action::Plan);
        match &change {
            Change::Entered(_) | Change::Verified(_) | Change::Accepted(_) | Change::Rejected { .. } => {
                return Err(Refusal::Illegal { action, state: self.state });
            }
            Change::EffectAdvanced(advance) => self.require_effect(advance)?,
            Change::Debriefed(debrief) => _ = self.awaiting(&debrief.packet)?,
            _ => {}
        }
        if !change.is_report() {
            self.require_ready(action)?;
        }
        Ok(change)
    }

    /// A worker's steps in one write, each on the work as those before it have left it.
    pub fn steps(&self, changes: Vec<Change>, by: &Stamp) -> Result<Vec<Change>, Refusal> {
        // The last is the one that was asked for, and so the one that a refusal names.
        changes.last().and_then(Change::action).map_or(Ok(()), |action| self.require(action))?;
        let mut work = self.clone();
        for change in &changes {
            work.apply(work.step(change.clone())?, by);
        }
        Ok(changes)
    }

    /// `freshness` tells what each piece of evidence is worth at this moment.
    pub fn verify(
        &self,
        verdict: Verdict,
        freshness: impl Fn(&Evidence) -> Freshness,
        by: &Stamp,
    ) -> Result<Change, Refusal> {
        self.require_role(Action::Verify, Role::Verifier, by)?;
        if self.workers.contains(&by.actor) {
            return Err(Refusal::NotIndependent(by.actor.clone()));
        }
        let Verdict { criterion, result, observed, code } = verdict;
        if result == Outcome::Pass && self.drift() == Some(Drift::Contract) {
            return Err(Refusal::BaselineDrift(Drift::Contract));
        }
        let evidence = if result == Outcome::Pass { self.support(&freshness)? } else { Vec::new() };
        let is_passed = |candidate: &String| match criterion.as_ref().is_none_or(|checked| checked == candidate) {
            true => result == Outcome::Pass,
            false => self.has_passed(candidate, &freshness),
        };
        let assurance = match self.criteria.iter().filter(|candidate| is_passed(candidate)).count() {
            _ if result == Outcome::Fail => Assurance::Unverified,
            passed if passed == self.criteria.len() && result == Outcome::Pass => Assurance::Verified,
            0 => Assurance::Unverified,
            _ => Assurance::Partial,
        };
        if assurance == Assurance::Verified {
            self.require_effects()?;
        }
        Ok(Change::Verified(Check { criterion, result, observed, evidence, code, assurance }))
    }

    pub fn accept(
        &self,
        Approval { waived, reason, has_changed }: Approval,
        freshness: impl Fn(&Evidence) -> Freshness,
        by: &Stamp,
    ) -> Result<Change, Refusal> {
        self.require_role(Action::Accept, Role::Person, by)?;
        self.require_effects()?;
        let is_settled = |criterion| waived.contains(criterion) || self.has_passed(criterion, &freshness);
        let is_shown = self.assurance == Assurance::Partial && self.criteria.iter().all(is_settled);
        let unverified = has_changed || self.assurance != Assurance::Verified && !is_shown;
        Ok(Change::Accepted(Acceptance { waived, unverified, reason }))
    }

    pub fn reject(&self, reason: Option<String>, by: &Stamp) -> Result<Change, Refusal> {
        self.require_role(Action::Reject, Role::Person, by)?;
        Ok(Change::Rejected { reason })
    }

    /// The evidence that a pass rests on. All that speaks for the work must still hold.
    fn support(&self, freshness: impl Fn(&Evidence) -> Freshness) -> Result<Vec<String>, Refusal> {
        let mut support = Vec::new();
        for evidence in self.current_evidence().filter(|evidence| evidence.passed()) {
            match freshness(evidence) {
                Freshness::Reusable => support.push(evidence.id.clone()),
                Freshness::Unbound | Freshness::Inadmissible => {}
                freshness => return Err(Refusal::Outdated { id: evidence.id.clone(), freshness }),
            }
        }
        if support.is_empty() { Err(Refusal::Unsupported) } else { Ok(support) }
    }

    /// A pass lapses with the evidence that it rested on.
    pub fn has_passed(&self, criterion: &str, freshness: impl Fn(&Evidence) -> Freshness) -> bool {
        self.check_of(criterion).is_some_and(|check| {
            let all = self.evidence.iter().map(|exhibit| &exhibit.evidence);
            let mut support = all.filter(|evidence| check.evidence.contains(&evidence.id));
            check.result == Outcome::Pass && support.all(|evidence| freshness(evidence) == Freshness::Reusable)
        })
    }

    /// The packet with that hash, if its result has not come yet.
    pub fn awaiting(&self, hash: &str) -> Result<&Packet, Refusal> {
        let delegation = self.delegation(hash).ok_or_else(|| Refusal::UnknownPacket(hash.into()))?;
        if delegation.debrief.is_some() { Err(Refusal::Debriefed(hash.into())) } else { Ok(&delegation.packet) }
    }

    fn require_effect(&self, &Advance { ref key, step, .. }: &Advance) -> Result<(), Refusal> {
        match self.effect(key).ok_or_else(|| Refusal::UnknownEffect(key.clone()))? {
            effect if effect.allows(step) => Ok(()),
            effect => {
                Err(Refusal::IllegalEffect { key: key.clone(), step, state: effect.state, outcome: effect.outcome })
            }
        }
    }

    fn require_effects(&self) -> Result<(), Refusal> {
        let outstanding = self.effects.iter().find(|effect| effect.is_outstanding());
        outstanding.map_or(Ok(()), |effect| Err(Refusal::EffectOutstanding(effect.intent.key.clone())))
    }

    /// Whether the state and the baseline allow a step, and a claim of a review has something to show.
    pub fn require_ready(&self, action: Action) -> Result<(), Refusal> {
        self.require(action)?;
        if let Some(drift) = self.drift().filter(|_| action.needs_baseline()) {
            return Err(Refusal::BaselineDrift(drift));
        }
        let is_observation = |evidence: &Evidence| evidence.is_admissible() || !evidence.covers.is_empty();
        if action == Action::Done && self.terms.kind != Kind::Change && !self.current_evidence().any(is_observation) {
            return Err(Refusal::NoObservation(self.terms.kind));
        }
        Ok(())
    }

    fn require(&self, action: Action) -> Result<(), Refusal> {
        if self.allows(action) { Ok(()) } else { Err(Refusal::Illegal { action, state: self.state }) }
    }

    fn require_role(&self, action: Action, needed: Role, by: &Stamp) -> Result<(), Refusal> {
        self.require(action)?;
        if by.role == needed { Ok(()) } else { Err(Refusal::WrongRole { action, needed, actual: by.role }) }
    }
}
