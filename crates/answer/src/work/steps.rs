//! The steps that work allows next.

use lodemap_ledger::work::{Action, Work};

use crate::Step;

pub fn step(op: &str, id: &str) -> Step {
    Step::new("work").arg("op", op).arg("id", id)
}

/// The request for an action, with the names of the arguments that it needs.
pub fn step_for(action: Action, id: &str) -> Step {
    let step = step(action.as_str(), id);
    match action {
        Action::Plan => step.option("scope", "TARGET"),
        Action::Progress => step.arg("text", "TEXT"),
        Action::Evidence => step.option("command", "CMD").option("exit-code", "N").option("covers", "TARGET"),
        Action::Verify => step.option("result", "RESULT").option("observed", "TEXT"),
        _ => step,
    }
}

/// The operations that the work's state allows. A person's two are one command.
pub(super) fn allowed(work: &Work) -> Vec<&'static str> {
    let is_barred = |action: Action| action.needs_baseline() && work.drift().is_some();
    let actions = Action::ALL.iter().filter(|&&action| work.allows(action) && !is_barred(action));
    actions.map(|&action| if action == Action::Reject { "accept --reject" } else { action.as_str() }).collect()
}

/// The request that brings the plan up to date.
pub(super) fn replan(work: &Work) -> Step {
    match work.plan {
        Some(_) => step("plan", &work.id).why("keeps what it is not given"),
        None => step_for(Action::Plan, &work.id),
    }
}

pub fn enter_step() -> Step {
    Step::new("work").arg("op", "enter").arg("request", "REQUEST").option("criterion", "TEXT")
}
