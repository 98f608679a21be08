//! Which log a workspace's key leads to, once keys have been joined.

use lodemap_ledger::{Change, Entry, Event};

use crate::log::Select;
use crate::{Error, Ledger};

/// A log and its last entry.
pub(crate) struct Tail {
    pub(crate) workspace: String,
    pub(crate) last: Option<Entry>,
}

impl Ledger<'_> {
    /// The log that reads use: this key's or, until the first write joins them, that of a former key.
    pub(crate) fn readable(&self) -> Result<Tail, Error> {
        let tail = self.follow(&self.key)?;
        if tail.last.is_some() {
            return Ok(tail);
        }
        Ok(self.inheritance()?.into_iter().chain(self.unjoined()?).next().unwrap_or(tail))
    }

    /// The inherited log, as long as this one is nothing but a start of it.
    pub(crate) fn inheritance(&self) -> Result<Option<Tail>, Error> {
        let Some(key) = &self.inherited else { return Ok(None) };
        let inherited = self.follow(key)?;
        let Some(end) = &inherited.last else { return Ok(None) };
        let Some(own) = self.follow(&self.key)?.last else { return Ok(Some(inherited)) };
        if own.identity() == end.identity() {
            return Ok(None);
        }
        let original = self.store.log.read(self.at(&inherited.workspace), Select::Key(&own.key))?.pop();
        Ok(original.is_some_and(|original| original.identity() == own.identity()).then_some(inherited))
    }

    /// The logs of former keys that have not been linked to another.
    pub(crate) fn unjoined(&self) -> Result<Vec<Tail>, Error> {
        let mut tails = self.former.iter().map(|key| self.tail(key)).collect::<Result<Vec<_>, _>>()?;
        tails.retain(|tail| tail.last.is_some() && tail.link().is_none());
        Ok(tails)
    }

    /// The log at the end of a key's links. Two links made at once can form a ring, whose least key is then the log.
    pub(crate) fn follow(&self, key: &str) -> Result<Tail, Error> {
        let mut tail = self.tail(key)?;
        let mut passed = Vec::new();
        while let Some(next) = tail.link() {
            passed.push(tail.workspace);
            if let Some(start) = passed.iter().position(|key| *key == next) {
                return self.tail(passed[start..].iter().min().unwrap_or(&next));
            }
            tail = self.tail(&next)?;
        }
        Ok(tail)
    }

    pub(crate) fn tail(&self, workspace: &str) -> Result<Tail, Error> {
        Ok(Tail { last: self.store.log.read(self.at(workspace), Select::Last)?.pop(), workspace: workspace.to_owned() })
    }
}

impl Tail {
    /// The workspace that this log has been joined to.
    fn link(&self) -> Option<String> {
        self.last.as_ref().and_then(link_in)
    }
}

pub(crate) fn link_in(entry: &Entry) -> Option<String> {
    match Event::open(entry.events.first().filter(|event| event.records.is_empty())?)?.change {
        Change::Linked { to } => Some(to),
        _ => None,
    }
}
