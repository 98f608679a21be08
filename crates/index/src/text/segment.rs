//! tantivy segments, each stored as one blob, so that the index needs no files or locks of its own.

use std::sync::{Arc, OnceLock};

use bitcode::{Decode, Encode};
use rustc_hash::FxHashMap;
use tantivy::directory::RamDirectory;
use tantivy::index::SegmentComponent;
use tantivy::postings::InvertedIndexSerializer;
use tantivy::schema::{self, IndexRecordOption, Schema, TextFieldIndexing, TextOptions};
use tantivy::store::Compressor;
use tantivy::{Directory, IndexSettings, InvertedIndexReader, SegmentReader, Term};

use super::{Field, PerField};
use crate::Error;
use crate::blob::{Base, Blob, Damaged};

/// Every edit leaves a small segment. Past this many, the smaller half are merged.
const MAX_SMALL_SEGMENTS: usize = 12;
const SMALL_SEGMENT_DOCUMENTS: u32 = 4000;

/// The files that we fill, and those that stay empty but that a reader opens.
const INVERTED: [SegmentComponent; 3] =
    [SegmentComponent::Terms, SegmentComponent::Postings, SegmentComponent::Positions];
const EMPTY: [SegmentComponent; 3] =
    [SegmentComponent::Store, SegmentComponent::FastFields, SegmentComponent::FieldNorms];
/// About the least that a tantivy writer accepts.
const EMPTY_WRITER_BYTES: usize = 1 << 16;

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
    /// How many it has.
    /// Those that have text.
    pub(crate) symbols: usize,
    pub(crate) all_symbols: usize,
    /// `None` if it is not in the index.
    pub(crate) documents: Option<Documents>,
}

/// What a segment's blob holds.
#[derive(Encode, Decode)]
struct Packed {
    /// In the order of `INVERTED` and `EMPTY`.
    files: Vec<Vec<u8>>,
    /// tantivy only keeps lengths rounded to a byte.
    lengths: Vec<PerField<u32>>,
}

/// The one segment of a new index.
struct InMemory {
    directory: RamDirectory,
    segment: tantivy::Segment,
}

pub(super) struct OpenSegment {
    fields: Vec<Arc<InvertedIndexReader>>,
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
    /// Makes a segment of the postings that `fill` writes, with a document for each of `lengths`.
    pub(super) fn new(
        id: u32,
        lengths: Vec<PerField<u32>>,
        fill: impl FnOnce(&mut InvertedIndexSerializer) -> std::io::Result<()>,
    ) -> tantivy::Result<Segment> {
        let filled = InMemory::new(schema())?;
        let empty = InMemory::new(Schema::builder().build())?;
        let mut serializer = InvertedIndexSerializer::open(&filled.segment)?;
        fill(&mut serializer)?;
        serializer.close()?;
        tantivy::indexer::SegmentWriter::for_segment(EMPTY_WRITER_BYTES, empty.segment.clone())?.finalize()?;
        let files = INVERTED.map(|part| filled.read(part)).into_iter().chain(EMPTY.map(|part| empty.read(part)));
        let packed = Packed { files: files.collect::<Result<_, _>>()?, lengths };
        Ok(Segment { id, size: packed.lengths.len() as u32, blob: Blob::of(&packed), opened: Arc::default() })
    }

    pub(super) fn open(&self, base: Option<&Base>) -> Result<Arc<OpenSegment>, Damaged> {
        self.opened.get_or_init(|| self.unpack(base).map(Arc::new)).clone()
    }

    fn unpack(&self, base: Option<&Base>) -> Result<OpenSegment, Damaged> {
        let Packed { files, lengths } = self.blob.decode(base)?;
        let open = || -> tantivy::Result<_> {
            let InMemory { directory, segment } = InMemory::new(schema())?;
            for (component, bytes) in INVERTED.into_iter().chain(EMPTY).zip(files) {
                directory.atomic_write(&segment.relative_path(component), &bytes)?;
            }
            let reader = SegmentReader::open(&segment)?;
            Field::ALL.iter().map(|field| reader.inverted_index(field.handle())).collect()
        };
        Ok(OpenSegment { fields: open().map_err(|_| Damaged)?, lengths })
    }
}

impl OpenSegment {
    /// Calls `visit` with each document that holds the term, and how often it does.
    pub(super) fn postings(&self, field: Field, term: &str, mut visit: impl FnMut(u32, u32)) {
        let term = Term::from_field_text(field.handle(), term);
        // Reading from memory cannot fail.
        let found = self.fields[field as usize].read_block_postings(&term, IndexRecordOption::WithFreqs);
        let Ok(Some(mut blocks)) = found else { return };
        while !blocks.docs().is_empty() {
            blocks.docs().iter().zip(blocks.freqs()).for_each(|(&document, &count)| visit(document, count));
            blocks.advance();
        }
    }
}

impl InMemory {
    fn new(schema: Schema) -> tantivy::Result<InMemory> {
        let settings = IndexSettings {
            docstore_compression: Compressor::None,
            docstore_compress_dedicated_thread: false,
            ..IndexSettings::default()
        };
        let directory = RamDirectory::create();
        let segment = tantivy::Index::create(directory.clone(), schema, settings)?.new_segment();
        Ok(InMemory { directory, segment })
    }

    fn read(&self, component: SegmentComponent) -> tantivy::Result<Vec<u8>> {
        Ok(self.directory.atomic_read(&self.segment.relative_path(component))?)
    }
}

fn schema() -> Schema {
    let indexing = TextFieldIndexing::default().set_fieldnorms(false).set_index_option(IndexRecordOption::WithFreqs);
    let mut schema = Schema::builder();
    for field in Field::ALL {
        schema.add_text_field(&format!("{field:?}"), TextOptions::default().set_indexing_options(indexing.clone()));
    }
    schema.build()
}

impl Field {
    pub(super) fn handle(self) -> schema::Field {
        schema::Field::from_field_id(self as u32)
    }
}

impl From<tantivy::TantivyError> for Error {
    fn from(error: tantivy::TantivyError) -> Error {
        Error::Failed(error.to_string())
    }
}
