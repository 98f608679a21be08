//! The first phase of an update: each edited file is read, parsed and tokenized by itself, on all cores.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::panic::catch_unwind;
use std::sync::Arc;
use std::sync::atomic::AtomicU32;

use lodemap_languages::{Extraction, TestNamings};
use lodemap_model::{Summary, TestNaming};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_64;

use super::{Edit, Input, Queue, Update};
use crate::blob::Blob;
use crate::contents::Record;
use crate::read::{SkipReason, read_bytes, text_of};
use crate::recent::Recent;
use crate::text::{Segment, SegmentWriter};
use crate::{Error, Phase};

/// Each worker leaves a segment of the text index behind, so it should have this much to read.
const MIN_WORKER_BYTES: u64 = 32 << 10;

#[derive(Default)]
pub(super) struct Extracted {
    /// Only for the files in which something changed.
    pub(super) outcomes: Vec<(Arc<str>, Outcome)>,
    pub(super) segments: Vec<Segment>,
    pub(super) recent: Recent,
}

pub(super) enum Outcome {
    New(Record),
    /// The same content, with its text in a new segment.
    Moved(Record),
    Skipped(SkipReason),
    Gone,
}

impl Update<'_> {
    pub(super) fn extract(
        &self,
        mut edits: Vec<Edit>,
        retiring: &[u32],
        namings: &TestNamings,
    ) -> Result<Extracted, Error> {
        // With the largest first, no thread is left to finish a long file alone.
        edits.sort_by_key(|edit| Reverse(edit.input.bytes()));
        let bytes: u64 = edits.iter().map(|edit| edit.input.bytes()).sum();
        let workers = rayon::current_num_threads().min(1 + (bytes / MIN_WORKER_BYTES) as usize);
        let queue = Queue::new(&edits, Phase::Parsing, self.control);
        let next_segment = AtomicU32::new(self.old.segments.iter().map(|segment| segment.id + 1).max().unwrap_or(0));
        let work = |_| {
            let mut text = SegmentWriter::new(&next_segment);
            let mut outcomes = Vec::new();
            let mut recent = Recent::default();
            while let Some(edit) = queue.take()? {
                let outcome = self.outcome(edit, &namings.of(&edit.path), retiring, &mut text, &mut recent)?;
                outcomes.extend(outcome.map(|outcome| (Arc::clone(&edit.path), outcome)));
            }
            Ok(Extracted { outcomes, segments: text.finish(), recent })
        };
        (0..workers).into_par_iter().with_max_len(1).map(work).try_reduce(Extracted::default, |mut all, more| {
            all.outcomes.extend(more.outcomes);
            all.segments.extend(more.segments);
            all.recent.add(more.recent);
            Ok(all)
        })
    }

    fn outcome(
        &self,
        edit: &Edit,
        naming: &TestNaming,
        retiring: &[u32],
        writer: &mut SegmentWriter,
        recent: &mut Recent,
    ) -> Result<Option<Outcome>, Error> {
        let path = &edit.path;
        let old = self.old.record(&edit.path);
        let skip = |reason| {
            Ok(self.old.skip(path).is_none_or(|skipped| skipped.reason != reason).then_some(Outcome::Skipped(reason)))
        };
        let bytes = match &edit.input {
            Input::Disk { .. } => read_bytes(&self.root.join(&**path)).map(Cow::Owned),
            Input::Supposed(bytes) | Input::Parsed(bytes, _) => Ok(Cow::Borrowed(&**bytes)),
            Input::Skip(reason) => Err(*reason),
            Input::Gone => return Ok(Some(Outcome::Gone)),
        };
        let (bytes, text) =
            match bytes.as_deref().map_err(|reason| *reason).and_then(|bytes| Ok((bytes, text_of(bytes)?))) {
                Ok(read) => read,
                Err(reason) => return skip(reason),
            };
        let hash = xxh3_64(bytes);
        if let Some(old) = old.filter(|old| old.hash == hash && old.was_read_under(naming)) {
            if !old.documents.is_some_and(|documents| retiring.contains(&documents.segment)) {
                return Ok(None);
            }
            let documents = writer.add(path, &text, &old.outline);
            return Ok(Some(Outcome::Moved(Record { documents, slot: None, ..old.clone() })));
        }
        let extract = || match &edit.input {
            Input::Parsed(_, extraction) if extraction.summary.test_naming == *naming => (**extraction).clone(),
            _ => lodemap_languages::extract_with(path, &text, bytes, naming),
        };
        let Ok(Extraction { outline, summary, facts }) = catch_unwind(extract) else {
            return skip(SkipReason::Crashed);
        };
        if !self.old.records.is_empty() {
            recent.add(Recent::of(hash, bytes));
        }
        // A source file gets its wires when it is resolved.
        let mentions = if facts.is_none() { lodemap_languages::mentions(path, &text) } else { Vec::new() };
        let wires = lodemap_wiring::mention_wires(path, &mentions);
        let outline = Arc::new(outline);
        let record = Record {
            path: Arc::clone(path),
            hash,
            documents: if self.with_text { writer.add(path, &text, &outline) } else { None },
            summary: (outline.language.is_some() || summary != Summary::default()).then(|| Arc::new(summary)),
            outline,
            links: Arc::default(),
            facts: facts.as_ref().map(Blob::of),
            wires: (!wires.is_empty()).then(|| Blob::of(&wires)),
            outside: None,
            wired_links: 0,
            has_wired_symbols: false,
            blind_routes: 0,
            has_requests: false,
            reads: None,
            barrel_reads: old.map(|old| old.barrel_reads.clone()).unwrap_or_default(),
            slot: None,
        };
        Ok(Some(Outcome::New(record)))
    }
}

impl Outcome {
    pub(super) fn record(&self) -> Option<&Record> {
        match self {
            Outcome::New(record) | Outcome::Moved(record) => Some(record),
            Outcome::Skipped(_) | Outcome::Gone => None,
        }
    }
}

impl Input {
    fn bytes(&self) -> u64 {
        match self {
            Input::Disk { bytes } => *bytes,
            Input::Supposed(bytes) | Input::Parsed(bytes, _) => bytes.len() as u64,
            Input::Skip(_) | Input::Gone => 0,
        }
    }
}
