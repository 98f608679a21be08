//! What each event makes of a piece of work.

use super::effect::{self, Advance, Effect};
use super::{
    Acceptance, Action, Assurance, Change, Check, Delegation, Effort, Evidence, Exhibit, Line, Outcome, Plan, Receipt,
    State, Work,
};
use crate::{Role, Stamp};

impl Work {
    /// In a merged log, an event can meet a state that does not allow it. It is then kept, and moves nothing.
    pub(crate) fn apply(&mut self, change: Change, by: &Stamp) {
        let Some(action) = change.action() else { return };
        if self.makes_a_worker(&change, by) {
            self.workers.insert(by.actor.clone());
        }
        if let [end, ..] = self.state.after(action) {
            self.advance(&change, *end, by);
        }
        self.journal.extend(Line::of(&change, by));
        self.keep(change, by);
        self.updated = by.clone();
    }

    /// A verifier may run the checks of a claim again, and stay independent.
    fn makes_a_worker(&self, change: &Change, by: &Stamp) -> bool {
        match change.action() {
            Some(Action::Evidence) => self.state != State::DoneClaimed || by.role == Role::Worker,
            Some(Action::Plan | Action::Progress | Action::Done | Action::Delegate | Action::Debrief) => true,
            _ => matches!(change, Change::EffectAdvanced(Advance { step: effect::Step::Dispatch, .. })),
        }
    }

    fn keep(&mut self, change: Change, by: &Stamp) {
        match change {
            Change::Evidenced(evidence) => self.exhibit(evidence, by),
            Change::Claimed { receipt, .. } => self.add_effort(receipt, by),
            Change::Delegated(packet) => {
                self.delegations.push(Delegation { packet, debrief: None, updated: by.clone() });
            }
            Change::Debriefed(debrief) => {
                self.add_effort(debrief.receipt.clone(), by);
                self.debriefed(debrief, by);
            }
            Change::EffectIntended(intent) if self.effect(&intent.key).is_none() => {
                self.effects.push(Effect::new(intent, by));
            }
            Change::EffectAdvanced(advance) => {
                if let Some(effect) = self.effects.iter_mut().find(|effect| effect.intent.key == advance.key) {
                    effect.apply(advance, by);
                }
            }
            Change::Planned { scope, steps, contract } => {
                self.contract = contract.or(self.contract.take());
                let earlier = self.plan.take().map(|plan| plan.steps).unwrap_or_default();
                let steps = steps.into_iter().map(|step| (step.clone(), earlier.contains(&(step, true)))).collect();
                // Without a scope, it only binds the work to the contract in force.
                self.plan = (!scope.is_empty()).then(|| Plan { scope, steps, criteria: self.criteria.clone() });
            }
            Change::Progressed { finished, .. } => {
                let steps = self.plan.iter_mut().flat_map(|plan| &mut plan.steps);
                steps.for_each(|(step, is_done)| *is_done |= finished.contains(step));
            }
            _ => {}
        }
    }

    fn advance(&mut self, change: &Change, end: State, by: &Stamp) {
        self.state = end;
        if matches!(change, Change::Rejected { .. } | Change::Verified(Check { result: Outcome::Fail, .. })) {
            self.efforts.iter_mut().for_each(|effort| effort.reworked = true);
        }
        match change {
            Change::Amended { criteria, .. } => self.criteria = criteria.clone(),
            Change::Claimed { footprint, .. } => {
                self.assurance = Assurance::Unverified;
                self.footprint = footprint.clone();
            }
            Change::Verified(check) if check.result != Outcome::Fail => {
                self.state = if check.assurance == Assurance::Verified { State::Closed } else { State::DoneClaimed };
                self.assurance = check.assurance;
                self.checks.push((check.clone(), by.clone()));
            }
            Change::Accepted(acceptance) => {
                (self.assurance, self.acceptance) = (Assurance::Accepted, Some((acceptance.clone(), by.clone())));
            }
            Change::Rejected { .. } => self.assurance = Assurance::Rejected,
            _ => {}
        }
        // What was shown was shown of a claim, and goes with it.
        if self.state == State::Active {
            self.checks.clear();
            self.acceptance = None;
            self.footprint = None;
            if self.assurance != Assurance::Rejected {
                self.assurance = Assurance::Unverified;
            }
        }
    }

    fn add_effort(&mut self, receipt: Option<Receipt>, by: &Stamp) {
        self.efforts.push(Effort { actor: by.actor.clone(), receipt: receipt.unwrap_or_default(), reworked: false });
    }

    fn exhibit(&mut self, evidence: Evidence, by: &Stamp) {
        for earlier in self.evidence.iter_mut().filter(|earlier| evidence.supersedes(&earlier.evidence)) {
            earlier.superseded = true;
            // Anchors are the bulk of a record, and only a check can still ask about these.
            if !self.checks.iter().any(|(check, _)| check.evidence.contains(&earlier.evidence.id)) {
                earlier.evidence.anchors = Vec::new();
                earlier.evidence.inputs = None;
            }
        }
        self.evidence.push(Exhibit { evidence, superseded: false, by: by.clone() });
    }
}

impl Line {
    /// Evidence, delegations and intents have lists of their own.
    fn of(change: &Change, by: &Stamp) -> Option<Line> {
        let text = match change {
            Change::Entered(_)
            | Change::Evidenced(_)
            | Change::Delegated(_)
            | Change::Debriefed(_)
            | Change::EffectIntended(_) => return None,
            Change::Planned { .. } => None,
            Change::Progressed { text, .. } => Some(text.clone()),
            Change::EffectAdvanced(Advance { key, step, outcome, text }) => {
                let said = outcome.iter().map(ToString::to_string).chain(text.clone());
                Some(said.fold(format!("{step} {key}"), |line, part| format!("{line}: {part}")))
            }
            Change::Verified(Check { criterion: None, result, observed, .. }) => Some(format!("{result}: {observed}")),
            Change::Verified(Check { criterion: Some(criterion), result, observed, .. }) => {
                Some(format!("{result} on \"{criterion}\": {observed}"))
            }
            Change::Claimed { text: reason, .. }
            | Change::Accepted(Acceptance { reason, .. })
            | Change::Amended { reason, .. }
            | Change::Paused { reason }
            | Change::Blocked { reason }
            | Change::Resumed { reason }
            | Change::Cancelled { reason }
            | Change::Rejected { reason } => reason.clone(),
        };
        Some(Line { action: change.action()?, text, by: by.clone() })
    }
}
