//! What the store can say of a key's own log without folding it, by which a checkout finds out whose log that is.

use std::collections::BTreeSet;

use lodemap_ledger::{Author, Change, Draft, Entry, Event, Tenant, Time};
use serde_json::Value;

use crate::ledger::links::link_in;
use crate::log::Select;
use crate::{Error, Ledger, Store, random};

/// The start of the key of a log whose last entry lists a folder's tenants. Versions that lack it never read there.
const TENANTS: &str = "*folder:";

pub struct Catalog<'a> {
    ledger: Ledger<'a>,
}

/// A log's last entry.
pub struct Ending {
    pub seq: i64,
    pub time: Time,
    /// Whether the log has been joined to another.
    pub is_linked: bool,
}

impl Store {
    pub fn catalog(&self) -> Catalog<'_> {
        Catalog { ledger: self.ledger(String::new(), Vec::new()) }
    }
}

impl Catalog<'_> {
    /// Waits no longer than [`Ledger::impatient`].
    pub fn impatient(self) -> Self {
        Catalog { ledger: self.ledger.impatient() }
    }

    /// The key of every workspace in the store that has a log.
    pub fn workspaces(&self) -> Result<Vec<String>, Error> {
        let mut keys = self.ledger.store.log.workspaces(self.ledger.at(""))?;
        keys.retain(|key| !key.starts_with('*'));
        Ok(keys)
    }

    /// None if nothing was ever written under `key`.
    pub fn ending(&self, key: &str) -> Result<Option<Ending>, Error> {
        let ending =
            |last: Entry| Ending { seq: last.seq, time: last.stamp().time, is_linked: link_in(&last).is_some() };
        Ok(self.ledger.tail(key)?.last.map(ending))
    }

    /// The key of the log that `key` names.
    pub fn destination(&self, key: &str) -> Result<String, Error> {
        Ok(self.ledger.follow(key)?.workspace)
    }

    /// The commits that the last `count` entries under `key` were written at.
    pub fn commits(&self, key: &str, ending: &Ending, count: i64) -> Result<BTreeSet<String>, Error> {
        let mut commits = BTreeSet::new();
        let mut seq = (ending.seq - count).max(0);
        while seq < ending.seq {
            let entries = self.ledger.store.log.read(self.ledger.at(key), Select::After(seq))?;
            seq = entries.last().map_or(ending.seq, |last| last.seq);
            let contents = entries.iter().flat_map(|entry| &entry.events).filter_map(|event| event.content.as_ref());
            commits.extend(commits_in(contents.collect()));
        }
        Ok(commits)
    }

    /// Those that have written under a folder's key.
    pub fn tenants(&self, folder: &str) -> Result<Vec<Tenant>, Error> {
        tenants_in(self.ledger.tail(&format!("{TENANTS}{folder}"))?.last.as_ref())
    }

    /// Adds a tenant, or replaces the one with its key. If another writer is first, it is left to the next write.
    pub fn register(&self, folder: &str, tenant: Tenant, by: &Author) -> Result<(), Error> {
        let tail = self.ledger.tail(&format!("{TENANTS}{folder}"))?;
        let mut tenants = tenants_in(tail.last.as_ref())?;
        tenants.retain(|other| other.key != tenant.key);
        tenants.push(tenant);
        let at = self.ledger.at(&tail.workspace);
        let head = tail.last.as_ref().map(Entry::head).unwrap_or_default();
        let draft = Draft { author: by.clone(), key: None, request: String::new() };
        let event = Event { record: String::new(), change: Change::Occupied { tenants } };
        let entry = Entry::new(&head, &draft, &random(32), self.ledger.store.log.now(at)?, &[event], || random(16));
        self.ledger.store.log.append(at, &[entry]).map(drop)
    }
}

fn tenants_in(last: Option<&Entry>) -> Result<Vec<Tenant>, Error> {
    let Some(last) = last else { return Ok(Vec::new()) };
    match last.events.first().and_then(Event::open).map(|event| event.change) {
        Some(Change::Occupied { tenants }) => Ok(tenants),
        _ => Err(Error::Newer { seq: last.seq }),
    }
}

/// Anchors, baselines, evidence and handoffs all name theirs `commit`.
fn commits_in(mut values: Vec<&Value>) -> Vec<String> {
    let mut commits = Vec::new();
    while let Some(value) = values.pop() {
        commits.extend(value["commit"].as_str().map(str::to_owned));
        values.extend(value.as_object().into_iter().flat_map(|fields| fields.values()));
        values.extend(value.as_array().into_iter().flatten());
    }
    commits
}
