//! Keeps credentials out of the log. All text of a new event is screened, so a field that is added later is too.

use std::borrow::Cow;

use lodemap_secrets::{MASK, masked, without_keys};
use serde_json::Value;

use crate::{Event, Sealed, digest};

/// The fields that hold ids and paths, which must go on naming what they name, whatever they look like.
const IDS: &[&str] = &[
    "about",
    "anchor",
    "anchors",
    "baseline",
    "claimed",
    "code",
    "covers",
    "dependents",
    "edits",
    "footing",
    "footprint",
    "from",
    "grant",
    "inputs",
    "repair",
    "scope",
    "strayed",
    "symbol",
    "symbols",
    "tenants",
];

/// Enough to tell apart the few keys that differ only in their credential.
const FINGERPRINT_DIGITS: usize = 6;

impl Event {
    /// The event with [`MASK`] for each credential in its texts.
    pub fn screened(self) -> Event {
        let mut sealed = self.seal(String::new());
        let mut has_changed = false;
        for texts in texts(&mut sealed) {
            has_changed |= mask(texts);
        }
        let reopened = has_changed.then(|| Event::open(&sealed)).flatten();
        reopened.unwrap_or(self)
    }

    /// Whether a credential was taken out of it.
    pub fn is_masked(&self) -> bool {
        let mut sealed = self.seal(String::new());
        let has_mask = |value: &Value| value.as_str().is_some_and(|text| text.contains(MASK));
        // A contract's text and an effect's key are masked before they become an event.
        let came_masked =
            sealed.content.as_ref().is_some_and(|content| has_mask(&content["text"]) || has_mask(&content["key"]));
        came_masked || texts(&mut sealed).iter().any(|texts| texts.iter().any(has_mask))
    }
}

/// An effect's key as it is stored. Keys that differ stay different.
pub fn screened_key(key: &str) -> Cow<'_, str> {
    match without_keys(key) {
        Cow::Owned(masked) => Cow::Owned(format!("{masked}#{}", &digest(key)[..FINGERPRINT_DIGITS])),
        plain => plain,
    }
}

/// Whether a field is left as it is: an id, or a text that must go on matching another.
fn is_exempt(kind: &str, field: &str) -> bool {
    match (kind, field) {
        // Its hash and its clauses' spans are made from the text, which is masked before that.
        ("contract_promoted", _) | ("workspace_linked", _) => true,
        // These repeat what the work has stored, perhaps before there was any screening.
        ("work_progressed", "finished") | ("work_verified", "criterion") | ("work_accepted", "waived") => true,
        ("work_delegated", "criteria") | ("work_effect_intended" | "work_effect_advanced", "key") => true,
        _ => IDS.contains(&field),
    }
}

/// Each list in the event, and each other value as a list of one.
fn texts(sealed: &mut Sealed) -> Vec<&mut [Value]> {
    let mut found = Vec::new();
    let mut pending = Vec::from_iter(&mut sealed.content);
    while let Some(value) = pending.pop() {
        let is_flat = value.as_array().is_some_and(|items| items.iter().all(Value::is_string));
        match value {
            Value::Object(fields) => {
                let screened = fields.iter_mut().filter(|(field, _)| !is_exempt(&sealed.kind, field));
                pending.extend(screened.map(|(_, value)| value));
            }
            Value::Array(items) => {
                if is_flat {
                    found.push(&mut items[..]);
                } else {
                    pending.extend(items);
                }
            }
            other => found.push(std::slice::from_mut(other)),
        }
    }
    found
}

/// Criteria and steps are known by their texts, so two that masking would make one are numbered.
fn mask(list: &mut [Value]) -> bool {
    let mut has_changed = false;
    for place in 0..list.len() {
        let Some(Cow::Owned(text)) = list[place].as_str().map(masked) else { continue };
        let is_taken = list.iter().any(|other| *other == text);
        list[place] = Value::String(if is_taken { format!("{text} ({})", place + 1) } else { text });
        has_changed = true;
    }
    has_changed
}
