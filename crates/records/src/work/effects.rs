//! External effects in brief, and those that someone has still to act on.

use std::fmt::{self, Display};

use lodemap_ledger::work::effect::{Effect, Outcome, State, Step as Move};
use lodemap_ledger::work::{Action, Work};
use lodemap_ledger::{Key, Record};
use lodemap_store::{Error as StoreError, View};
use serde::Serialize;

use crate::{By, headline};

#[derive(Serialize)]
pub struct EffectSummary {
    work: String,
    key: String,
    text: String,
    required: bool,
    state: State,
    outcome: Option<Outcome>,
    observed: Option<String>,
    attempts: u32,
    #[serde(flatten)]
    by: By,
}

/// The effects of all work that someone has still to act on, the unknown first.
pub fn unsettled(view: &View<'_>) -> Result<Vec<EffectSummary>, StoreError> {
    let mut effects = Vec::new();
    for id in view.all_holders(&Key::Unsettled)? {
        if let Some(Record::Work(work)) = view.record(&id)? {
            effects.extend(work.unsettled_effects().map(|effect| EffectSummary::new(&work, effect)));
        }
    }
    effects.sort_by_key(|effect| !effect.is_unknown());
    Ok(effects)
}

/// The steps that an effect may take next.
pub fn allowed(work: &Work, effect: &Effect) -> Vec<Move> {
    let may_act = work.allows(Action::Effect) && work.drift().is_none();
    Move::ALL.iter().copied().filter(|&action| effect.allows(action) && (may_act || action.is_report())).collect()
}

impl EffectSummary {
    pub fn new(work: &Work, effect: &Effect) -> EffectSummary {
        EffectSummary {
            work: work.id.clone(),
            key: effect.intent.key.clone(),
            text: headline(&effect.intent.text),
            required: effect.intent.required,
            state: effect.state,
            outcome: effect.outcome,
            observed: effect.observed.as_deref().map(headline),
            attempts: effect.attempts,
            by: By::from(&effect.updated),
        }
    }

    pub fn is_unknown(&self) -> bool {
        self.outcome == Some(Outcome::Unknown)
    }

    pub fn head(&self) -> String {
        let outcome = self.outcome.map(|outcome| format!(", outcome {outcome}")).unwrap_or_default();
        let optional = if self.required { "" } else { "optional " };
        format!("{optional}effect {} of {} {}{outcome}: {}", self.key, self.work, self.state, self.text)
    }
}

impl Display for EffectSummary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.head())?;
        if let Some(seen) = &self.observed {
            write!(f, "; seen: {seen}")?;
        }
        write!(f, " ({})", self.by)?;
        if self.is_unknown() {
            f.write_str(". It may have happened: look before anything is sent again")?;
        }
        Ok(())
    }
}
