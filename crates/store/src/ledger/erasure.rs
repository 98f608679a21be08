//! Removing a record's content from the store. The `erased` event comes first, so an interrupted removal is known.

use std::time::Duration;

use lodemap_ledger::{Author, Change, Draft, Entry, Event, Record, Stamp};

use crate::log::At;
use crate::{Decision, Error, Ledger, Store, View, projection};

/// The embedded store reads and writes its whole file.
const PATIENCE: Duration = Duration::from_secs(60);

impl Store {
    /// Erases a record from each log that has a copy, and from what other stores have left in the cache.
    pub fn erase_copies(&self, record: &str, by: &Author) -> Result<(), Error> {
        if !self.is_absent() {
            for workspace in self.log.holders(slowly(""), record)? {
                self.ledger(workspace, Vec::new()).erase_here(record, by)?;
            }
        }
        projection::evict_from_others(&self.cache, record);
        Ok(())
    }
}

impl Ledger<'_> {
    /// Erases a record from this log, and from any other in the store that has a copy. It can be repeated.
    pub fn erase(&self, record: &str, by: &Author) -> Result<(), Error> {
        self.erase_here(record, by)?;
        self.store.erase_copies(record, by)
    }

    fn erase_here(&self, record: &str, by: &Author) -> Result<(), Error> {
        let draft = Draft { author: by.clone(), key: None, request: String::new() };
        let erase = |view: &View<'_>, _: &Stamp| {
            let is_there = !matches!(view.record(record)?, None | Some(Record::Erased(_)));
            let events = is_there.then(|| Event { record: record.into(), change: Change::Erased {} });
            Ok::<_, Error>(Decision { record: record.into(), events: events.into_iter().collect() })
        };
        if self.write(&draft, erase, |written| Ok(written.record))?.is_some() {
            self.scrub(&self.follow(&self.key)?.workspace, record)?;
        }
        Ok(())
    }

    /// Whoever would append to an erasure first carries it out, so only a log's last entry can be an unfinished one.
    pub(crate) fn finish_erasure(&self, workspace: &str, last: Option<&Entry>) -> Result<(), Error> {
        let erasures = last.iter().flat_map(|entry| &entry.events).filter(|event| event.is_erasure());
        erasures.filter_map(|event| event.record()).try_for_each(|record| self.scrub(workspace, record))
    }

    /// Removes the content of an erased record from a log, from those that were linked to it, and from the projection.
    pub(crate) fn scrub(&self, workspace: &str, record: &str) -> Result<(), Error> {
        for holder in self.store.log.holders(slowly(workspace), record)? {
            if holder == workspace || self.follow(&holder)?.workspace == workspace {
                self.store.log.scrub(slowly(&holder), record)?;
            }
        }
        self.store.log.compact(slowly(workspace))?;
        self.read(|_| Ok(()))
    }
}

fn slowly(workspace: &str) -> At<'_> {
    At { workspace, patience: PATIENCE, deadline: None }
}
