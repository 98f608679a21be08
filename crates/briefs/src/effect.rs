//! The requests that take an external effect on.

use lodemap_ledger::work::effect::{Effect, Outcome, Step as Move};

use crate::step;
use lodemap_answer::{Sheet, Step};

pub fn suggest(sheet: &Sheet, id: &str, effect: &Effect, action: Move) {
    let mut step = step_for(id, effect, action);
    if action == Move::Observe {
        step = step.why(format!("OUTCOME: {}", Outcome::WORDS.join(" ")));
    }
    sheet.suggest(step);
}

pub(crate) fn step_for(id: &str, effect: &Effect, action: Move) -> Step {
    let step = step("effect", id).arg("key", &effect.intent.key).arg("action", action);
    match action {
        Move::Observe => step.option("outcome", "OUTCOME"),
        Move::Reconcile if effect.outcome == Some(Outcome::Partial) => step.option("outcome", "OUTCOME"),
        _ => step,
    }
}
