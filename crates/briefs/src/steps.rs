//! The steps that work allows next.

use lodemap_ledger::work::{Action, State, Work};

use lodemap_answer::{Sheet, Step};

pub fn step(op: &str, id: &str) -> Step {
    Step::new("work").arg("op", op).arg("id", id)
}

/// The request for an action, with the names of the arguments that it needs.
pub fn step_for(action: Action, id: &str) -> Step {
    let step = step(action.as_str(), id);
    match action {
        Action::Plan => step.option("scope", "TARGET"),
        Action::Progress => step.arg("text", "TEXT"),
        Action::Evidence | Action::Done => {
            step.option("command", "CMD").option("exit-code", "N").option("covers", "TARGET")
        }
        Action::Verify => step.option("result", "RESULT").option("observed", "TEXT"),
        _ => step,
    }
}

/// The operations that the work's state allows. A person's two are one command.
pub(crate) fn allowed(work: &Work) -> Vec<&'static str> {
    let is_barred = |action: Action| action.needs_baseline() && work.drift().is_some();
    let actions = Action::ALL.iter().filter(|&&action| work.allows(action) && !is_barred(action));
    actions.map(|&action| if action == Action::Reject { "accept --reject" } else { action.as_str() }).collect()
}

/// The request that brings the plan up to date.
pub(crate) fn replan(work: &Work) -> Step {
    match work.plan {
        Some(_) => step("plan", &work.id).why("keeps what it is not given"),
        None => step("plan", &work.id).why("needs no scope"),
    }
}

/// An effect that may have happened comes before any verification.
pub fn suggest_brief(sheet: &Sheet, work: &Work) {
    if work.state == State::DoneClaimed && !work.effects.iter().any(|effect| effect.is_unknown()) {
        sheet.suggest(step("brief", &work.id).why("for another actor, who verifies it"));
    }
}

/// It has the choices for its result.
pub(crate) fn verify_step(work: &Work) -> Step {
    step_for(Action::Verify, &work.id).why("by another actor, with the role verifier; RESULT: pass fail unverifiable")
}

pub fn enter_step() -> Step {
    Step::new("work").arg("op", "enter").arg("request", "REQUEST").option("criterion", "TEXT")
}
