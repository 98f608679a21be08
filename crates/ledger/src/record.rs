//! Events, and the records that they fold into.

use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::audit::{self, Audit};
use crate::contract::{self, Contract};
use crate::memory::{self, Handoff, Note, Parting};
use crate::rule::{self, Rule};
use crate::token::{self, Token};
use crate::work::{self, Work};
use crate::{Mark, Posting, Sealed, Stamp, Summary, Tenant};

/// The version of every event type so far. Later ones convert these on reading.
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq)]
pub struct Event {
    pub record: String,
    pub change: Change,
}

/// What happened. Each serialises as its stored `type` and `content`.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "type", content = "content")]
pub enum Change {
    /// As the last event of a log: its entries have gone to another workspace's log, and writers should follow.
    #[serde(rename = "workspace_linked")]
    Linked { to: String },
    /// All that have written under a folder's key. It has a log of its own.
    #[serde(rename = "folder_occupied")]
    Occupied { tenants: Vec<Tenant> },
    /// The content of the record's other events is to be removed, and no later one counts.
    #[serde(rename = "erased")]
    Erased {},
    #[serde(rename = "handoff_left")]
    Handoff(Parting),
    #[serde(untagged)]
    Contract(contract::Change),
    #[serde(untagged)]
    Note(memory::Change),
    #[serde(untagged)]
    Audit(audit::Change),
    #[serde(untagged)]
    Work(work::Change),
    #[serde(untagged)]
    Token(token::Change),
    #[serde(untagged)]
    Rule(rule::Change),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Record {
    Audit(Box<Audit>),
    Work(Box<Work>),
    Token(Box<Token>),
    Note(Box<Note>),
    Handoff(Box<Handoff>),
    Contract(Box<Contract>),
    Rule(Box<Rule>),
    Erased(Tombstone),
}

/// All that is left of an erased record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Tombstone {
    pub id: String,
    pub by: Stamp,
}

impl Event {
    pub fn of_work(id: &str, change: work::Change) -> Event {
        Event { record: id.into(), change: Change::Work(change) }
    }

    pub fn of_audit(id: &str, change: audit::Change) -> Event {
        Event { record: id.into(), change: Change::Audit(change) }
    }

    pub fn of_note(id: &str, change: memory::Change) -> Event {
        Event { record: id.into(), change: Change::Note(change) }
    }

    pub(crate) fn seal(&self, salt: String) -> Sealed {
        let mut stored = json!(self.change);
        let kind = stored["type"].as_str().unwrap_or_default().to_owned();
        let records = match &self.change {
            Change::Linked { .. } | Change::Occupied { .. } => Vec::new(),
            Change::Token(_) | Change::Contract(_) | Change::Rule(_) | Change::Erased {} => vec![self.record.clone()],
            Change::Handoff(parting) => [&self.record].into_iter().chain(&parting.work).cloned().collect(),
            Change::Note(change) => [&self.record].into_iter().chain(change.refers_to()).cloned().collect(),
            Change::Audit(change) => [&self.record].into_iter().chain(change.refers_to()).cloned().collect(),
            Change::Work(change) => [&self.record].into_iter().chain(change.refers_to()).cloned().collect(),
        };
        Sealed::new(kind, VERSION, records, salt, stored["content"].take())
    }

    /// The event, unless its content is gone or this version does not know its type.
    pub fn open(sealed: &Sealed) -> Option<Event> {
        let content = sealed.content.as_ref().filter(|_| sealed.version == VERSION)?;
        let stored = || json!({"type": sealed.kind, "content": content});
        let change = match sealed.kind.split_once('_').unwrap_or((&sealed.kind, "")) {
            ("workspace", "linked") => Change::Linked { to: content["to"].as_str()?.to_owned() },
            ("folder", "occupied") => Change::Occupied { tenants: Vec::deserialize(&content["tenants"]).ok()? },
            ("erased", "") => Change::Erased {},
            ("handoff", "left") => Change::Handoff(Parting::deserialize(content).ok()?),
            ("contract", _) => Change::Contract(serde_json::from_value(stored()).ok()?),
            ("note", _) => Change::Note(serde_json::from_value(stored()).ok()?),
            ("audit", _) => Change::Audit(serde_json::from_value(stored()).ok()?),
            ("work", _) => Change::Work(serde_json::from_value(stored()).ok()?),
            ("rule", _) => Change::Rule(serde_json::from_value(stored()).ok()?),
            ("token", _) => Change::Token(serde_json::from_value(stored()).ok()?),
            _ => return None,
        };
        Some(Event { record: sealed.records.first().cloned().unwrap_or_default(), change })
    }
}

impl Record {
    /// One step of the fold. It refuses nothing, because a merged log holds events that were decided apart.
    pub fn fold(record: Option<Record>, event: Event, by: &Stamp) -> Option<Record> {
        match (record, event.change) {
            (None, Change::Audit(audit::Change::Started(terms))) => {
                Some(Record::Audit(Box::new(Audit::new(event.record, terms, by))))
            }
            (Some(Record::Audit(mut audit)), Change::Audit(change)) => {
                audit.apply(change, by);
                Some(Record::Audit(audit))
            }
            (None, Change::Work(work::Change::Entered(terms))) => {
                Some(Record::Work(Box::new(Work::new(event.record, terms, by))))
            }
            (Some(Record::Work(mut work)), Change::Work(change)) => {
                work.apply(change, by);
                Some(Record::Work(work))
            }
            (None, Change::Token(token::Change::Issued { digest, grant })) => Some(Record::Token(Box::new(Token {
                id: event.record,
                digest,
                grant,
                issued: by.clone(),
                revoked: None,
            }))),
            (Some(Record::Token(mut token)), Change::Token(token::Change::Revoked {})) => {
                token.revoked.get_or_insert(by.clone());
                Some(Record::Token(token))
            }
            (None, Change::Note(memory::Change::Remembered(terms))) => {
                Some(Record::Note(Box::new(Note::new(event.record, terms, by))))
            }
            (Some(Record::Note(mut note)), Change::Note(change)) => {
                note.apply(change, by);
                Some(Record::Note(note))
            }
            (None, Change::Handoff(parting)) => {
                Some(Record::Handoff(Box::new(Handoff { id: event.record, parting, by: by.clone() })))
            }
            (None, Change::Contract(contract::Change::Promoted(generation))) => {
                Some(Record::Contract(Box::new(Contract::new(event.record, generation, by))))
            }
            (Some(Record::Contract(mut contract)), Change::Contract(change)) => {
                contract.apply(change, by);
                Some(Record::Contract(contract))
            }
            (None, Change::Rule(rule::Change::Added(terms))) => {
                Some(Record::Rule(Box::new(Rule { id: event.record, terms, added: by.clone(), removed: None })))
            }
            (Some(Record::Rule(mut rule)), Change::Rule(rule::Change::Removed {})) => {
                rule.removed.get_or_insert(by.clone());
                Some(Record::Rule(rule))
            }
            (record @ Some(Record::Erased(_)), _) => record,
            (_, Change::Erased {}) => Some(Record::Erased(Tombstone { id: event.record, by: by.clone() })),
            (record, _) => record,
        }
    }

    /// An erased record is in no list.
    pub fn summary(&self) -> Option<Summary> {
        Some(match self {
            Record::Audit(audit) => audit.summary(),
            Record::Work(work) => work.summary(),
            Record::Token(token) => token.summary(),
            Record::Note(note) => note.summary(),
            Record::Handoff(handoff) => handoff.summary(),
            Record::Contract(contract) => contract.summary(),
            Record::Rule(rule) => rule.summary(),
            Record::Erased(_) => return None,
        })
    }

    pub fn posting(&self) -> Option<Posting> {
        match self {
            Record::Audit(audit) => Some(audit.posting()),
            Record::Work(work) => Some(work.posting()),
            Record::Note(note) => Some(note.posting()),
            Record::Handoff(handoff) => Some(handoff.posting()),
            _ => None,
        }
    }

    pub fn marks(&self) -> Vec<Mark> {
        match self {
            Record::Audit(audit) => audit.marks(),
            _ => Vec::new(),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use serde::de::DeserializeOwned;
    use serde_json::Value;

    use super::*;

    /// serde names an enum's tags only when it meets another.
    fn tags<T: DeserializeOwned>() -> Vec<String> {
        let refusal = serde_json::from_value::<T>(json!({"type": "?"})).err().unwrap().to_string();
        refusal.split('`').skip(3).step_by(2).map(String::from).collect()
    }

    #[test]
    fn the_kept_ledger_has_every_type_of_event_and_loses_no_field_on_reading() {
        let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/../../fixtures/ledger");
        let kept = ["format-1", "folders", "rules", "claims"]
            .map(|name| std::fs::read_to_string(format!("{folder}/{name}.jsonl")).unwrap());
        let mut found = BTreeSet::new();
        for line in kept.concat().lines() {
            let entry: Value = serde_json::from_str(line).unwrap();
            for sealed in Vec::<Sealed>::deserialize(&entry["events"]).unwrap() {
                let Some(salt) = sealed.salt.clone() else { continue };
                assert_eq!(Event::open(&sealed).unwrap().seal(salt), sealed);
                found.insert(sealed.kind);
            }
        }
        let all = [
            ["workspace_linked", "folder_occupied", "erased", "handoff_left"].map(String::from).into(),
            tags::<audit::Change>(),
            tags::<contract::Change>(),
            tags::<memory::Change>(),
            tags::<rule::Change>(),
            tags::<token::Change>(),
            tags::<work::Change>(),
        ];
        assert_eq!(found, all.into_iter().flatten().collect());
    }
}
