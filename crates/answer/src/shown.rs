//! Binding a person's decision to what that person was shown.

use lodemap_ledger::digest;
use serde::Serialize;

use crate::{Code, Error, Step, json_line};

/// It guards against a change, and not against a forger, who could ask for the new one.
const DIGITS: usize = 12;

/// A short word that differs if any of `parts` does.
pub fn fingerprint(parts: &impl Serialize) -> String {
    digest(json_line(parts))[..DIGITS].to_owned()
}

/// The refusal of a decision on a record that has changed, or whose code has. `view` shows it afresh.
pub fn outdated(id: &str, view: Step) -> Error {
    let cause = format!("{id} or its code has changed since it was shown, so nothing was decided");
    Error::new(Code::ChangedSinceShown, cause, "look at it again").with_step(view)
}
