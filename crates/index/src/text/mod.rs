//! The text index: which symbols hold a term, and how often.
//!
//! It gives raw counts over live symbols, so that no score depends on the history of edits.

mod dictionary;
mod documents;
mod segment;
mod tokenizer;
mod writer;

use std::collections::BTreeSet;
use std::sync::Arc;

use lodemap_graph::SymbolId;

use crate::blob::{Base, Damaged};

pub use documents::{Format, TextKind, format_of, is_unparsed, text_kind};
pub use lodemap_languages::{is_in_word, word_offsets};
use segment::OpenSegment;
pub(crate) use segment::{Documents, Segment, TextFile, live_documents, retiring};
pub use tokenizer::tokenize;
pub(crate) use writer::SegmentWriter;

/// The parts of a symbol's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Field {
    /// The unqualified name. A file has none.
    Name,
    /// The whole path. Only a file has one.
    Path,
    /// The doc comment or docstring.
    Doc,
    /// The definition, header included, without its doc and the symbols inside it.
    Body,
}

/// A number for each field, indexed by `Field as usize`.
type PerField<T> = [T; Field::ALL.len()];

pub struct TextIndex {
    /// Each segment, with the live symbol behind each of its documents.
    segments: Vec<(Arc<OpenSegment>, Vec<Option<SymbolId>>)>,
    lengths: Vec<PerField<u32>>,
    documents: usize,
}

impl Field {
    pub const ALL: [Field; 4] = [Field::Name, Field::Path, Field::Doc, Field::Body];
}

impl TextIndex {
    /// `files` are all those of the map, in its order. `base` holds the segments that are not in memory.
    pub(crate) fn open(
        stored: &[Segment],
        files: impl Iterator<Item = TextFile> + Clone,
        base: Option<&Base>,
    ) -> Result<TextIndex, Damaged> {
        let segments = stored.iter().map(|segment| Ok((segment.open(base)?, vec![None; segment.size as usize])));
        let mut segments: Vec<_> = segments.collect::<Result<_, Damaged>>()?;
        let mut lengths = Vec::with_capacity(files.clone().map(|file| file.all_symbols).sum());
        let mut documents = 0;
        for file in files {
            let first = lengths.len();
            let count = file.symbols;
            if let Some(place) = file.documents {
                let at = stored.iter().position(|segment| segment.id == place.segment).ok_or(Damaged)?;
                let (segment, symbols) = &mut segments[at];
                let range = place.first as usize..place.first as usize + count;
                symbols[range.clone()].iter_mut().zip(first as u32..).for_each(|(slot, id)| *slot = Some(SymbolId(id)));
                lengths.extend_from_slice(&segment.lengths[range]);
                documents += count;
            }
            lengths.resize(first + file.all_symbols, PerField::default());
        }
        Ok(TextIndex { segments, lengths, documents })
    }

    /// The symbols whose `field` holds `term`, in order, each with how often. Terms come from [`tokenize`].
    pub fn postings(&self, field: Field, term: &str) -> Vec<(SymbolId, u32)> {
        let mut postings = Vec::from_iter(self.unordered_postings(field, term));
        // Each file's symbols are already in order, which a merge sort makes use of.
        postings.sort();
        postings
    }

    /// The same in an order that depends on the history of edits.
    pub fn unordered_postings(&self, field: Field, term: &str) -> impl Iterator<Item = (SymbolId, u32)> {
        self.segments.iter().flat_map(move |(segment, symbols)| {
            let found = segment.fields[field as usize].postings(term);
            found.filter_map(|(document, count)| Some((symbols[document as usize]?, count)))
        })
    }

    /// The symbols whose own text has all the words of `text`, in any order.
    pub fn having_words(&self, text: &str) -> BTreeSet<SymbolId> {
        let holders = |term: String| self.postings(Field::Body, &term).into_iter().map(|(id, _)| id).collect();
        tokenize(text).into_iter().map(holders).reduce(|a: BTreeSet<_>, b| &a & &b).unwrap_or_default()
    }

    /// The number of terms in a symbol's field: 0 if its file is not in the index.
    pub fn length(&self, symbol: SymbolId, field: Field) -> u32 {
        self.lengths[symbol.index()][field as usize]
    }

    /// How many symbols are in the index, files included.
    pub fn documents(&self) -> usize {
        self.documents
    }
}
