//! The parts of the text index. Each is written once and stored as one blob, so the index needs no files of its own.

use std::sync::{Arc, OnceLock};

use bitcode::{Decode, Encode};
use rustc_hash::FxHashMap;

use super::PerField;
use super::dictionary::Dictionary;
use crate::blob::{Base, Blob, Damaged};

/// Every edit leaves a small segment. Past this many, the smaller half are merged.
const MAX_SMALL_SEGMENTS: usize = 12;
const SMALL_SEGMENT_DOCUMENTS: u32 = 4000;

#[derive(Clone, Encode, Decode)]
pub(crate) struct Segment {
    pub(crate) id: u32,
    /// The number of documents, live or not.
    pub(super) size: u32,
    pub(crate) blob: Blob,
    /// Shared by the revisions that hold the segment.
    #[bitcode(skip)]
    opened: Arc<OnceLock<Result<Arc<OpenSegment>, Damaged>>>,
}

/// Where a file's symbols are, one document each, in the order of its outline.
#[derive(Clone, Copy, Debug, Encode, Decode)]
pub(crate) struct Documents {
    pub(crate) segment: u32,
    pub(super) first: u32,
}

/// A file of the map, as far as the text index knows it.
#[derive(Clone, Copy)]
pub(crate) struct TextFile {
    /// How many of its symbols have text.
    pub(crate) symbols: usize,
    pub(crate) all_symbols: usize,
    /// `None` if it is not in the index.
    pub(crate) documents: Option<Documents>,
}

/// What a segment's blob holds.
#[derive(Encode, Decode)]
pub(super) struct OpenSegment {
    pub(super) fields: PerField<Dictionary>,
    /// For each document, how many terms each field has.
    pub(super) lengths: Vec<PerField<u32>>,
}

/// The segments whose live files the next update should index again, so that they can be dropped.
pub(crate) fn retiring(segments: &[Segment], files: impl Iterator<Item = TextFile>) -> Vec<u32> {
    let live = live_documents(files);
    let mut small: Vec<_> = segments.iter().filter(|segment| segment.size < SMALL_SEGMENT_DOCUMENTS).collect();
    small.sort_by_key(|segment| segment.size);
    small.truncate(if small.len() > MAX_SMALL_SEGMENTS { MAX_SMALL_SEGMENTS / 2 } else { 0 });
    let mostly_dead =
        segments.iter().filter(|segment| live.get(&segment.id).is_none_or(|&live| live < segment.size / 2));
    mostly_dead.chain(small).map(|segment| segment.id).collect()
}

/// By the id of a segment, how many of its documents belong to a file.
pub(crate) fn live_documents(files: impl Iterator<Item = TextFile>) -> FxHashMap<u32, u32> {
    let mut live = FxHashMap::default();
    for file in files {
        if let Some(documents) = file.documents {
            *live.entry(documents.segment).or_default() += file.symbols as u32;
        }
    }
    live
}

impl Segment {
    pub(super) fn new(id: u32, contents: &OpenSegment) -> Segment {
        Segment { id, size: contents.lengths.len() as u32, blob: Blob::of(contents), opened: Arc::default() }
    }

    pub(super) fn open(&self, base: Option<&Base>) -> Result<Arc<OpenSegment>, Damaged> {
        self.opened.get_or_init(|| self.blob.decode(base).map(Arc::new)).clone()
    }
}
