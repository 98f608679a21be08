//! Applying edits to a map's contents, with the same result as a clean build.

mod extract;
mod link;
mod namings;
mod wire;

use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use lodemap_languages::Extraction;
use lodemap_model::{Dependency, SymbolKey};

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::blob::Damaged;
use crate::contents::Contents;
use crate::read::{SkipReason, Skipped};
use crate::{Control, Error, Phase, Work, text};
use extract::{Extracted, Outcome};
pub(crate) use link::{Workspace, expired_barrels, link, readers};

/// A file that may have changed. An update takes at most one for each path.
pub(crate) struct Edit {
    pub(crate) path: Arc<str>,
    pub(crate) input: Input,
}

pub(crate) enum Input {
    Disk {
        bytes: u64,
    },
    Supposed(Arc<[u8]>),
    /// The same, with what has been extracted from it already.
    Parsed(Arc<[u8]>, Box<Extraction>),
    Skip(SkipReason),
    Gone,
}

pub(crate) struct Update<'a> {
    pub(crate) root: &'a Path,
    pub(crate) old: &'a Contents,
    /// The files that the old contents have from elsewhere than the disk.
    pub(crate) supposed: &'a BTreeMap<Arc<str>, Arc<[u8]>>,
    pub(crate) control: &'a Control,
    pub(crate) with_text: bool,
}

/// Contents whose facts are up to date, and whose links are not.
pub(crate) struct Unlinked {
    pub(crate) contents: Contents,
    /// What differs for the files that read it.
    pub(crate) changes: FxHashSet<Dependency>,
    /// The files and their parts whose text differs, for what follows a framework through them.
    pub(crate) rewritten: Vec<Dependency>,
    parsed: usize,
}

pub(crate) enum Stop {
    /// The old contents cannot be read, so only a clean build will do.
    Damaged,
    Error(Error),
}

/// Hands the items of one phase to threads in order, with progress and cancellation.
struct Queue<'a, T> {
    items: &'a [T],
    next: AtomicUsize,
    phase: Phase,
    control: &'a Control,
}

impl Update<'_> {
    /// The new contents, or `None` if the edits change nothing.
    pub(crate) fn apply(&self, edits: Vec<Edit>) -> Result<(Option<Contents>, Work), Stop> {
        let Some(Unlinked { mut contents, mut changes, rewritten, parsed }) = self.read(edits)? else {
            return Ok((None, Work::default()));
        };
        changes.extend(rewritten);
        let resolved = link(&mut contents, changes, self.control)?;
        Ok((Some(contents), Work { parsed, resolved, ..Work::default() }))
    }

    /// The first phase alone. `None` if the edits change nothing.
    pub(crate) fn read(&self, mut edits: Vec<Edit>) -> Result<Option<Unlinked>, Stop> {
        if edits.is_empty() {
            return Ok(None);
        }
        let retiring =
            if self.with_text { text::retiring(&self.old.segments, self.old.text_files()) } else { Vec::new() };
        let namings = self.test_namings(&edits);
        self.add_renamed(&mut edits, &namings);
        self.add_rereads(&mut edits, &retiring);
        let Extracted { outcomes, segments, recent } = self.extract(edits, &retiring, &namings)?;
        if outcomes.is_empty() {
            return Ok(None);
        }

        let (mut changes, rewritten) = self.changed_facts(&outcomes)?;
        let keeps_layout = outcomes.iter().all(|(path, outcome)| {
            self.old.record(path).and_then(|old| old.summary.as_ref())
                == outcome.record().and_then(|new| new.summary.as_ref())
        });
        let parsed = outcomes.iter().filter(|(_, outcome)| matches!(outcome, Outcome::New(_))).count();
        let mut new = self.merge(outcomes);
        new.segments.extend(segments);
        new.recent.add(recent);
        new.drop_unused_segments();
        if !keeps_layout {
            new.project = Arc::default();
            if !self.old.records.is_empty() {
                let (old, new) = rayon::join(|| self.old.project(), || new.project());
                changes.extend(old.layout.changes(&new.layout));
            }
            new.manifest_problems = new.project().problems.clone();
        }
        Ok(Some(Unlinked { contents: new, changes, rewritten, parsed }))
    }

    /// The files in retiring segments are read again, for their text alone.
    fn add_rereads(&self, edits: &mut Vec<Edit>, retiring: &[u32]) {
        let edited: FxHashSet<_> = edits.iter().map(|edit| Arc::clone(&edit.path)).collect();
        let moving = self
            .old
            .records
            .iter()
            .filter(|record| record.documents.is_some_and(|documents| retiring.contains(&documents.segment)));
        edits.extend(moving.filter(|record| !edited.contains(&record.path)).map(|record| Edit {
            path: Arc::clone(&record.path),
            input: Input::Disk { bytes: record.outline.symbols[0].extent.end.into() },
        }));
    }

    /// The `changes` and the `rewritten` of [`Unlinked`].
    fn changed_facts(
        &self,
        outcomes: &[(Arc<str>, Outcome)],
    ) -> Result<(FxHashSet<Dependency>, Vec<Dependency>), Damaged> {
        if self.old.records.is_empty() {
            return Ok(Default::default());
        }
        let changed = outcomes.par_iter().filter(|(_, outcome)| !matches!(outcome, Outcome::Moved(_)));
        let of_files = changed.map(|(path, outcome)| {
            let (old, new) = (self.old.facts_of(self.old.record(path))?, self.old.facts_of(outcome.record())?);
            let mut rewritten = lodemap_resolve::rewritten(old.as_ref(), new.as_ref());
            rewritten.push(Dependency::text(SymbolKey::of(path)));
            Ok((lodemap_resolve::changes(old.as_ref(), new.as_ref()), rewritten))
        });
        let (changes, rewritten): (Vec<_>, Vec<_>) = of_files.collect::<Result<_, _>>()?;
        Ok((changes.into_iter().flatten().collect(), rewritten.concat()))
    }

    /// The old contents with the outcomes in place.
    fn merge(&self, outcomes: Vec<(Arc<str>, Outcome)>) -> Contents {
        let replaced: FxHashSet<&str> = outcomes.iter().map(|(path, _)| &**path).collect();
        let mut new = self.old.clone();
        let rewritten = outcomes.iter().filter(|(_, outcome)| !matches!(outcome, Outcome::Moved(_)));
        rewritten.filter_map(|(path, _)| self.old.record(path)).for_each(|old| new.recent.forget(old.hash));
        new.records.retain(|record| !replaced.contains(&*record.path));
        new.skipped.retain(|skipped| !replaced.contains(&*skipped.path));
        for (path, outcome) in outcomes {
            match outcome {
                Outcome::New(record) | Outcome::Moved(record) => new.records.push(record),
                Outcome::Skipped(reason) => new.skipped.push(Skipped { path, reason }),
                Outcome::Gone => {}
            }
        }
        new.records.sort_by(|a, b| a.path.cmp(&b.path));
        new.skipped.sort_by(|a, b| a.path.cmp(&b.path));
        new
    }
}

impl<'a, T> Queue<'a, T> {
    fn new(items: &'a [T], phase: Phase, control: &'a Control) -> Queue<'a, T> {
        Queue { items, next: AtomicUsize::new(0), phase, control }
    }

    fn take(&self) -> Result<Option<&'a T>, Error> {
        self.control.check()?;
        let at = self.next.fetch_add(1, Ordering::Relaxed);
        Ok(self.items.get(at).inspect(|_| self.control.report(self.phase, at + 1, self.items.len())))
    }
}

impl Stop {
    pub(crate) fn into_error(self) -> Error {
        match self {
            Stop::Damaged => Error::Failed("a new map could not be read back".to_owned()),
            Stop::Error(error) => error,
        }
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Stop {
        Stop::Error(error)
    }
}

impl From<Damaged> for Stop {
    fn from(_: Damaged) -> Stop {
        Stop::Damaged
    }
}
