//! The code and the mend for each step that work refuses.

use lodemap_ledger::work::effect::Step as Move;
use lodemap_ledger::work::{Action, Drift, Refusal, State, Work};
use lodemap_records::work::effects;

use crate::steps::{allowed, enter_step, replan, step};
use crate::{effect, step_for};
use lodemap_answer::{Code, Error};

/// How many keys or packets a refusal lists.
const LISTED: usize = 12;

pub fn refused(work: &Work, refusal: Refusal) -> Error {
    let error = |code, mend: &str| Error::new(code, refusal.to_string(), mend);
    match &refusal {
        Refusal::Illegal { state: State::Cancelled, .. } => {
            error(Code::IllegalStep, "no step is left; enter it again").with_step(enter_step())
        }
        Refusal::Illegal { .. } => {
            error(Code::IllegalStep, &format!("the legal steps are {}", allowed(work).join(", ")))
        }
        Refusal::BaselineDrift(_) if work.state == State::DoneClaimed => {
            error(Code::BaselineDrift, "withdraw the claim, and make the plan again")
                .with_step(step("resume", &work.id))
        }
        Refusal::BaselineDrift(Drift::Criteria) => {
            error(Code::BaselineDrift, "read the criteria, and make the plan again").with_step(replan(work))
        }
        Refusal::BaselineDrift(Drift::Contract) => {
            error(Code::BaselineDrift, "read what has changed, and bind the work to the one in force")
                .with_step(replan(work))
        }
        Refusal::UnknownEffect(key) => error(Code::UnknownEffect, "record the intent first")
            .with_candidates(work.effects.iter().rev().take(LISTED).map(|effect| effect.intent.key.clone()).collect())
            .with_step(step("effect", &work.id).arg("key", key).arg("action", Move::Intend).arg("text", "TEXT")),
        Refusal::IllegalEffect { key, .. } => {
            let mend = match work.effect(key) {
                Some(effect) if effect.is_unknown() => "it may have happened, so look, and say what you find",
                Some(effect) if effects::allowed(work, effect).is_empty() => "no step is left",
                _ => "the legal steps are",
            };
            with_effect_steps(error(Code::IllegalStep, mend), work, key)
        }
        Refusal::EffectOutstanding(key) => {
            with_effect_steps(error(Code::EffectOutstanding, "see it through first"), work, key)
        }
        Refusal::UnknownPacket(_) => {
            let open = work.delegations.iter().rev().filter(|delegation| delegation.debrief.is_none()).take(LISTED);
            error(Code::UnknownPacket, "give the hash that `delegate` returned")
                .with_candidates(open.map(|delegation| delegation.packet.hash.clone()).collect())
        }
        Refusal::Debriefed(_) => error(Code::IllegalStep, "delegate the task again for another result")
            .with_step(step("delegate", &work.id).arg("task", "TASK")),
        Refusal::NoObservation(_) => error(Code::EvidenceRequired, "record what you saw")
            .with_step(step("evidence", &work.id).option("text", "TEXT").option("covers", "TARGET"))
            .with_step(step("evidence", &work.id).option("audit", "ID")),
        Refusal::WrongRole { needed, .. } => {
            error(Code::WrongRole, &format!("leave it to a process that was started with --role {needed}"))
        }
        Refusal::NotIndependent(_) => error(Code::NotIndependent, "leave it to another actor with the role verifier"),
        Refusal::Outdated { .. } => {
            error(Code::EvidenceStale, "run it again and record that").with_step(step_for(Action::Evidence, &work.id))
        }
        Refusal::Unsupported => {
            error(Code::EvidenceRequired, "run a check and record it, or give the result `unverifiable`")
                .with_step(step_for(Action::Evidence, &work.id))
        }
    }
}

fn with_effect_steps(error: Error, work: &Work, key: &str) -> Error {
    let Some(effect) = work.effect(key) else { return error };
    effects::allowed(work, effect)
        .into_iter()
        .fold(error, |error, action| error.with_step(effect::step_for(&work.id, effect, action)))
}
