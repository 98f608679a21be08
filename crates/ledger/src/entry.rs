//! The stored form of the log: entries and their hash chain. `docs/ledger.md` specifies it, and it never changes.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::sealed::canonical;
use crate::{Event, Role, Sealed, Stamp, Time, digest};

/// The version of an entry's envelope. Each event has a version of its own.
pub const FORMAT: u32 = 1;

/// One write. It does not name its workspace, so a log keeps its hashes when it is moved.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Entry {
    pub format: u32,
    pub seq: i64,
    /// The digest of the idempotency key, which is unique in the log.
    pub key: String,
    /// The request's digest under the first event's salt. It tells a retry from a key that is used again.
    pub request: String,
    pub time: Time,
    pub actor: String,
    pub role: Role,
    pub channel: String,
    pub origin: Option<Origin>,
    pub events: Vec<Sealed>,
    /// The hash of the entry before, and empty in the first.
    pub prev: String,
    pub hash: String,
}

/// Where and when an entry was first written, if it has since been copied to another place in a chain, or if its
/// writer's clock was behind the time of the entry before.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Origin {
    pub seq: i64,
    pub time: Time,
    pub hash: String,
}

/// The last entry of a log. The default is that of an empty one.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Head {
    pub seq: i64,
    pub hash: String,
    pub time: Time,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Author {
    /// `OWNER/NAME`.
    pub actor: String,
    pub role: Role,
    /// How the write arrived, such as `cli` or `mcp`.
    pub channel: String,
}

/// What a write is, before anything is decided.
#[derive(Clone, Debug)]
pub struct Draft {
    pub author: Author,
    /// The idempotency key, if the caller gave one.
    pub key: Option<String>,
    /// What was asked, spelt the same way on every retry.
    pub request: String,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("entry {seq} {fault}")]
pub struct Damage {
    pub seq: i64,
    pub fault: &'static str,
}

impl Entry {
    /// The entry after `head`. `key` is a digest, and `salt` gives a new random text each time.
    pub fn new(
        head: &Head,
        draft: &Draft,
        key: &str,
        time: Time,
        events: &[Event],
        salt: impl Fn() -> String,
    ) -> Entry {
        let events: Vec<Sealed> = events.iter().map(|event| event.seal(salt())).collect();
        let Author { actor, role, channel } = draft.author.clone();
        let request = request_digest(&events, &draft.request).unwrap_or_default();
        let mut entry = Entry {
            format: FORMAT,
            seq: head.seq + 1,
            key: key.to_owned(),
            request,
            time,
            actor,
            role,
            channel,
            origin: None,
            events,
            prev: head.hash.clone(),
            hash: String::new(),
        };
        // The chain's times never fall, so without this, one that is dated ahead would hide the clock of all later ones.
        if time < head.time {
            entry.origin = Some(Origin { seq: entry.seq, time, hash: entry.chain_hash() });
        }
        entry.chained(head)
    }

    /// This entry of another log as the one after `head`: unchanged if it already is, else with its origin.
    pub fn copied(self, head: &Head, key: String) -> Entry {
        if self.prev == head.hash && self.key == key {
            return self;
        }
        let origin = self.origin.clone().unwrap_or(Origin { seq: self.seq, time: self.time, hash: self.hash.clone() });
        Entry { origin: Some(origin), key, ..self }.chained(head)
    }

    /// What all copies of an entry have in common: its hash where it was first written.
    pub fn identity(&self) -> &str {
        self.origin.as_ref().map_or(&self.hash, |origin| &origin.hash)
    }

    /// Whether it was first written to another log.
    pub fn is_merged(&self) -> bool {
        let Some(origin) = &self.origin else { return false };
        origin.seq != self.seq || origin.hash != self.hash_with(origin.time, None)
    }

    pub fn head(&self) -> Head {
        Head { seq: self.seq, hash: self.hash.clone(), time: self.time }
    }

    /// With the time that its writer's clock gave.
    pub fn stamp(&self) -> Stamp {
        let time = self.origin.as_ref().map_or(self.time, |origin| origin.time);
        Stamp { actor: self.actor.clone(), role: self.role, time }
    }

    /// Whether `request` is the one that wrote this entry, as far as can still be told.
    pub fn answers(&self, request: &str) -> bool {
        request_digest(&self.events, request).is_none_or(|digest| digest == self.request)
    }

    /// Checks that this entry is whole, and follows `head`.
    pub fn check(&self, head: &Head) -> Result<(), Damage> {
        let fault = if self.seq != head.seq + 1 {
            return Err(Damage { seq: head.seq + 1, fault: "is missing" });
        } else if self.hash != self.chain_hash() {
            "does not match its hash"
        } else if self.prev != head.hash || self.time < head.time {
            "does not follow the entry before it"
        } else if !self.events.iter().all(Sealed::is_intact) {
            "has content that does not match its digest"
        } else {
            return Ok(());
        };
        Err(Damage { seq: self.seq, fault })
    }

    fn chained(mut self, head: &Head) -> Entry {
        (self.seq, self.time, self.prev) = (head.seq + 1, self.time.max(head.time), head.hash.clone());
        self.hash = self.chain_hash();
        self
    }

    fn chain_hash(&self) -> String {
        self.hash_with(self.time, self.origin.as_ref())
    }

    fn hash_with(&self, time: Time, origin: Option<&Origin>) -> String {
        let header = |event: &Sealed| json!({"type": event.kind, "version": event.version, "records": event.records, "digest": event.digest});
        let Entry { format, seq, key, request, actor, role, channel, events, prev, time: _, origin: _, hash: _ } = self;
        let events: Vec<Value> = events.iter().map(header).collect();
        digest(canonical(json!({
            "format": format, "seq": seq, "key": key, "request": request, "time": time, "actor": actor,
            "role": role, "channel": channel, "origin": origin, "events": events, "prev": prev,
        })))
    }
}

fn request_digest(events: &[Sealed], request: &str) -> Option<String> {
    Some(digest(format!("{}{request}", events.first()?.salt.as_ref()?)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Change, audit};

    fn entry(head: &Head) -> Entry {
        let author = Author { actor: "ada/cli".into(), role: Role::Worker, channel: "cli".into() };
        let draft = Draft { author, key: None, request: "abandon".into() };
        let change = audit::Change::Abandoned { reason: Some("überholt".into()) };
        let event = Event { record: "a-1".into(), change: Change::Audit(change) };
        Entry::new(head, &draft, "key", 1_700_000_000_000, &[event], || "salt".into())
    }

    /// The values were computed apart from this code, by the rules in `docs/ledger.md`.
    #[test]
    fn the_hashes_are_pinned() {
        let entry = entry(&Head::default());
        assert_eq!(entry.events[0].digest, "f6f4439918060c0c09ec5cd55190346a5b701b3f091a644ca8078e730d7be3bd");
        assert_eq!(entry.hash, "b723744f42fba4be3929b313b1e7654f352ed3fed67bdbe136d46585d09a1067");
    }

    #[test]
    fn the_chain_holds_without_the_content() {
        let mut entry = entry(&Head::default());
        entry.events[0].scrub();
        assert_eq!((&entry.events[0].salt, &entry.events[0].content), (&None, &None));
        assert_eq!(entry.check(&Head::default()), Ok(()));
    }

    #[test]
    fn every_alteration_is_found() {
        let first = entry(&Head::default()).head();
        type Alteration = fn(&mut Entry);
        let alterations: [(Alteration, &str); 6] = [
            (|entry| entry.actor.push('x'), "entry 2 does not match its hash"),
            (|entry| entry.events[0].records.clear(), "entry 2 does not match its hash"),
            (|entry| entry.events.clear(), "entry 2 does not match its hash"),
            (|entry| entry.seq = 3, "entry 2 is missing"),
            (|entry| entry.events[0].content = Some(json!({})), "entry 2 has content that does not match its digest"),
            (|entry| entry.events[0].salt = None, "entry 2 has content that does not match its digest"),
        ];
        for (alter, expected) in alterations {
            let mut second = entry(&first);
            alter(&mut second);
            assert_eq!(second.check(&first).unwrap_err().to_string(), expected);
        }
        let other = Head { hash: "other".into(), ..first.clone() };
        assert_eq!(entry(&first).check(&other).unwrap_err().fault, "does not follow the entry before it");
    }

    #[test]
    fn a_copy_keeps_its_identity_and_its_time() {
        let original = entry(&Head::default());
        let later = Head { seq: 7, hash: "h".into(), time: original.time + 5 };
        let copy = original.clone().copied(&later, "key".into());
        assert_eq!(copy.check(&later), Ok(()));
        let again = copy.copied(&Head::default(), "key".into());
        assert_eq!((again.identity(), again.stamp()), (original.hash.as_str(), original.stamp()));
    }
}
