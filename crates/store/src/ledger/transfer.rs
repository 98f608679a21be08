//! Whole logs: checking, exporting, importing, copying and joining them.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::io::Write;

use lodemap_ledger::{Author, Change, Damage, Draft, Entry, Event, Head, Sealed, digest};

use super::back_off;
use super::links::link_in;
use crate::log::{Appended, BATCH, Document, Select, decode};
use crate::{Error, Ledger, random};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Merged {
    pub added: usize,
    /// How many entries were there already.
    pub present: usize,
}

/// What a log holds, as far as a merge needs to know.
#[derive(Default)]
struct Holdings {
    head: Head,
    identities: HashSet<String>,
    keys: HashSet<String>,
    /// The records that have an event with content, beside any erasure.
    with_content: BTreeSet<String>,
    erased: BTreeSet<String>,
}

impl Ledger<'_> {
    /// Checks every entry in the store itself, and returns the last.
    pub fn verify(&self) -> Result<Head, Error> {
        // Content may only be missing from a record that an `erased` event names.
        let mut emptied = BTreeMap::new();
        let mut erased = HashSet::new();
        let head = self.scan(&self.readable()?.workspace, Head::default(), |entry| {
            for event in entry.events {
                if event.content.is_none() {
                    emptied.entry(event.record().cloned()).or_insert(entry.seq);
                } else if event.is_erasure() {
                    erased.insert(event.record().cloned());
                }
            }
            Ok(())
        })?;
        emptied.retain(|record, _| !erased.contains(record));
        emptied.into_values().min().map_or(Ok(head), |seq| Err(Damage { seq, fault: "has lost its content" }.into()))
    }

    /// Writes each entry as a line of JSON, and returns the last. A damaged log is written too, to be mended.
    pub fn export(&self, out: &mut dyn Write) -> Result<Head, Error> {
        let workspace = &self.readable()?.workspace;
        let mut head = Head::default();
        loop {
            let entries = self.store.log.read(self.at(workspace), Select::After(head.seq))?;
            let Some(last) = entries.last() else { return Ok(head) };
            head = last.head();
            for entry in &entries {
                let line = serde_json::to_writer(&mut *out, &Document { workspace, entry }).map_err(Into::into);
                line.and_then(|()| out.write_all(b"\n")).map_err(Error::Output)?;
            }
        }
    }

    /// Adds the entries of an export that this log lacks. A damaged export adds nothing.
    pub fn import(&self, export: &str, by: &Author) -> Result<Merged, Error> {
        let mut entries: Vec<Entry> = Vec::new();
        for (index, text) in export.lines().enumerate().filter(|(_, text)| !text.trim().is_empty()) {
            let bad = |cause: String| Error::BadExport { line: index + 1, cause };
            let entry = match decode(serde_json::from_str(text).map_err(|_| bad("it is not JSON".into()))?) {
                Err(Error::Damaged(damage)) => return Err(bad(format!("it {}", damage.fault))),
                entry => entry?,
            };
            entry
                .check(&entries.last().map(Entry::head).unwrap_or_default())
                .map_err(|damage| bad(damage.to_string()))?;
            entries.push(entry);
        }
        self.adopt_former(by)?;
        self.merge(&entries)
    }

    /// Adds this log's entries to a log in another store.
    pub fn copy_to(&self, other: &Ledger<'_>) -> Result<Merged, Error> {
        let mut merged = Merged::default();
        for tail in self.inheritance()?.into_iter().chain(self.unjoined()?).chain([self.follow(&self.key)?]) {
            merged += other.merge(&self.entries(&tail.workspace)?)?;
        }
        Ok(merged)
    }

    /// Makes `key` another name of this workspace, and brings its entries here.
    ///
    /// The link is the last entry of the other log, so a writer either gets in before it and is copied, or follows it.
    pub fn link(&self, key: &str, by: &Author) -> Result<Merged, Error> {
        let mut added = 0;
        for round in 0.. {
            let from = self.follow(key)?.workspace;
            let to = self.follow(&self.key)?.workspace;
            if from == to {
                break;
            }
            let entries = self.entries(&from)?;
            self.finish_erasure(&from, entries.last())?;
            added += self.merge(&entries)?.added;
            // If this log has been linked meanwhile, the entries may have gone elsewhere, even back to where they were.
            if self.follow(&self.key)?.workspace != to {
                continue;
            }
            let head = entries.last().map(Entry::head).unwrap_or_default();
            let draft = Draft { author: by.clone(), key: None, request: String::new() };
            let event = Event { record: String::new(), change: Change::Linked { to } };
            let entry =
                Entry::new(&head, &draft, &random(32), self.store.log.now(self.at(&from))?, &[event], || random(16));
            if self.store.log.append(self.at(&from), &[entry])? == Appended::Taken {
                back_off(round);
            }
        }
        Ok(Merged { added, present: 0 })
    }

    /// The former keys under which records lie that reads do not show until the next write.
    pub fn strays(&self) -> Result<Vec<String>, Error> {
        let shown = self.readable()?.workspace;
        Ok(self.unjoined()?.into_iter().map(|tail| tail.workspace).filter(|key| *key != shown).collect())
    }

    pub(crate) fn adopt_former(&self, by: &Author) -> Result<(), Error> {
        if let Some(inherited) = self.inheritance()? {
            self.merge(&self.entries(&inherited.workspace)?)?;
        }
        self.unjoined()?.iter().try_for_each(|tail| self.link(&tail.workspace, by).map(drop))
    }

    fn merge(&self, entries: &[Entry]) -> Result<Merged, Error> {
        entries.iter().try_for_each(require_known)?;
        let entries: Vec<&Entry> = entries.iter().filter(|entry| link_in(entry).is_none()).collect();
        let mut workspace = String::new();
        let mut holdings = Holdings::default();
        let mut present = None;
        let mut rest = &entries[..];
        for round in 0.. {
            let current = self.follow(&self.key)?.workspace;
            if current != workspace {
                (workspace, holdings, rest) = (current, Holdings::default(), &entries);
            }
            let mut is_linked = false;
            holdings.head = self.scan(&workspace, holdings.head.clone(), |entry| {
                is_linked = link_in(&entry).is_some();
                holdings.add(&entry);
                require_known(&entry)
            })?;
            if is_linked && self.follow(&self.key)?.workspace != workspace {
                continue;
            }
            for record in holdings.with_content.extract_if(.., |record| holdings.erased.contains(record)) {
                self.scrub(&workspace, &record)?;
            }
            let is_held = |entry: &&&Entry| holdings.identities.contains(entry.identity());
            present.get_or_insert_with(|| entries.iter().filter(is_held).count());
            rest = &rest[rest.iter().take_while(is_held).count()..];
            if rest.is_empty() {
                break;
            }
            let batch = holdings.chain(rest.iter().filter(|entry| !is_held(entry)).take(BATCH).copied());
            if self.store.log.append(self.at(&workspace), &batch)? == Appended::Taken {
                // The log may have lost what was read of it, so it is read again from the start.
                workspace.clear();
                back_off(round);
            }
        }
        let present = present.unwrap_or_default();
        Ok(Merged { added: entries.len() - present, present })
    }

    pub(crate) fn entries(&self, workspace: &str) -> Result<Vec<Entry>, Error> {
        let mut entries = Vec::new();
        self.scan(workspace, Head::default(), |entry| {
            entries.push(entry);
            Ok(())
        })?;
        Ok(entries)
    }

    /// Checks and visits each entry after `head`, and returns the last.
    fn scan(
        &self,
        workspace: &str,
        mut head: Head,
        mut visit: impl FnMut(Entry) -> Result<(), Error>,
    ) -> Result<Head, Error> {
        loop {
            let entries = self.store.log.read(self.at(workspace), Select::After(head.seq))?;
            if entries.is_empty() {
                return Ok(head);
            }
            for entry in entries {
                entry.check(&head)?;
                head = entry.head();
                visit(entry)?;
            }
        }
    }
}

impl Holdings {
    fn add(&mut self, entry: &Entry) {
        self.identities.insert(entry.identity().to_owned());
        self.keys.insert(entry.key.clone());
        for event in entry.events.iter().filter(|event| event.content.is_some()) {
            let records = if event.is_erasure() { &mut self.erased } else { &mut self.with_content };
            records.extend(event.record().cloned());
        }
    }

    /// Copies of `entries` that follow the head, up to the first erasure, which must be carried out before the rest.
    fn chain<'a>(&self, entries: impl Iterator<Item = &'a Entry>) -> Vec<Entry> {
        let mut head = self.head.clone();
        let mut copies = Vec::new();
        for entry in entries {
            // Two people can have chosen one idempotency key for different writes.
            let key = if self.keys.contains(&entry.key) { digest(&head.hash) } else { entry.key.clone() };
            let mut copy = entry.clone().copied(&head, key);
            let is_erased = |event: &&mut Sealed| event.record().is_some_and(|record| self.erased.contains(record));
            copy.events.iter_mut().filter(is_erased).for_each(Sealed::scrub);
            head = copy.head();
            copies.push(copy);
            if entry.events.iter().any(Sealed::is_erasure) {
                break;
            }
        }
        copies
    }
}

impl std::ops::AddAssign for Merged {
    fn add_assign(&mut self, other: Merged) {
        (self.added, self.present) = (self.added + other.added, self.present + other.present);
    }
}

/// A newer event may have a rule for merging that this version would break.
fn require_known(entry: &Entry) -> Result<(), Error> {
    let is_known = entry.events.iter().all(|event| event.content.is_none() || Event::open(event).is_some());
    if is_known { Ok(()) } else { Err(Error::Newer { seq: entry.seq }) }
}
