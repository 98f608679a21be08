//! Reading records from a projection that has been checked against the log's tail.

use lodemap_ledger::{Damage, Entry, Head, Time, is_ahead};

use super::links::Tail;
use crate::log::Select;
use crate::projection::{Advance, Projection};
use crate::{Error, Ledger, Store, View, lock};

impl Ledger<'_> {
    /// Reads the records as of the log's present tail.
    pub fn read<T>(&self, mut read: impl FnMut(&View<'_>) -> Result<T, Error>) -> Result<T, Error> {
        let mut once = || {
            let tail = self.readable()?;
            let now = self.clock_for(&tail)?;
            self.view(tail, now, &mut read)
        };
        once().or_else(|error| if matches!(error, Error::Projection(_)) { once() } else { Err(error) })
    }

    /// This machine's clock will do, unless the log seems to be ahead of it. Then either may be wrong.
    fn clock_for(&self, tail: &Tail) -> Result<Time, Error> {
        let local = crate::now();
        match &tail.last {
            Some(last) if is_ahead(last.time, local) => self.store.log.now(self.at(&tail.workspace)),
            _ => Ok(local),
        }
    }

    /// Brings the projection up to `tail` or beyond, and reads it.
    pub(crate) fn view<T>(
        &self,
        tail: Tail,
        now: Time,
        mut read: impl FnMut(&View<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let log = tail.workspace.as_str();
        let mut last = tail.last;
        // Only once, since a process with another clock may share the cache.
        let mut is_refolded = false;
        while let Some(entry) = &last {
            let if_current = |view: &View<'_>| {
                let is_current = view.head == entry.head() && (is_refolded || view.timeline.holds(&view.head, now));
                if is_current { read(view).map(Ok) } else { Ok(Err(view.head.clone())) }
            };
            match self.store.project(|projection| projection.view(log, if_current)?)? {
                Ok(value) => return Ok(value),
                Err(head) if head == entry.head() => {
                    self.refold(log, now)?;
                    is_refolded = true;
                }
                Err(head) if head.seq < entry.seq => self.catch_up(log, &head, entry, now)?,
                // Another process has seen further, or else the store has lost what the projection has.
                Err(head) => {
                    last = self.tail(log)?.last;
                    if last.as_ref().is_none_or(|last| last.seq <= head.seq && last.head() != head) {
                        self.store.project(|projection| projection.forget(log))?;
                    }
                }
            }
        }
        read(&View::empty(log))
    }

    fn catch_up(&self, log: &str, head: &Head, last: &Entry, now: Time) -> Result<(), Error> {
        let mut entries = match last.seq - head.seq {
            1 => vec![last.clone()],
            _ => self.store.log.read(self.at(log), Select::After(head.seq))?,
        };
        entries.retain(|entry| entry.seq <= last.seq);
        let first = entries.first().ok_or(Damage { seq: head.seq + 1, fault: "is missing" })?;
        let has_forked = head.seq > 0 && first.prev != head.hash;
        if has_forked && self.is_replaced(log, head)? {
            return self.store.project(|projection| projection.forget(log));
        }
        let advance = self.store.project(|projection| {
            let advance = projection.advance(log, head, &entries, now)?;
            if entries.last().is_some_and(|entry| entry.seq == last.seq) {
                projection.purge();
            }
            Ok(advance)
        })?;
        if advance == Advance::NeedsRefold { self.refold(log, now) } else { Ok(()) }
    }

    fn refold(&self, log: &str, now: Time) -> Result<(), Error> {
        let entries = self.entries(log)?;
        self.store.project(|projection| {
            projection.refold(log, &entries, now)?;
            projection.purge();
            Ok(())
        })
    }

    /// Whether the store has another entry in the place of `head`, as after a failover or a restore.
    fn is_replaced(&self, log: &str, head: &Head) -> Result<bool, Error> {
        let entries = self.store.log.read(self.at(log), Select::After(head.seq - 1))?;
        Ok(entries.first().is_none_or(|entry| entry.hash != head.hash))
    }
}

impl Store {
    /// Runs `work` on the projection. If that fails, the next use starts from a new one.
    fn project<T>(&self, work: impl FnOnce(&mut Projection) -> Result<T, Error>) -> Result<T, Error> {
        let mut slot = lock(&self.projection);
        let mut projection = slot.take().map_or_else(|| Projection::open(&self.cache), Ok)?;
        let result = work(&mut projection);
        match result {
            Err(Error::Projection(_)) => Projection::discard(&self.cache),
            _ => *slot = Some(projection),
        }
        result
    }
}
