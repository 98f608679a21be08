//! Inverting one thread's files into segments.
//!
//! Terms are counted by their numbers in a [`Vocabulary`], which takes one lookup for each word.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use lodemap_model::{Outline, Span};

use super::dictionary::Dictionary;
use super::documents::{bodies, is_indexed, without_pictures};
use super::segment::OpenSegment;
use super::tokenizer::Vocabulary;
use super::{Documents, Field, PerField, Segment};

/// A writer starts a new segment after this many, which bounds its memory.
const MAX_POSTINGS: usize = 1 << 21;
/// Files are inverted in batches, or the vocabulary and the parser would keep evicting each other from the CPU's cache.
const BATCH_BYTES: usize = 2 << 20;

pub(crate) struct SegmentWriter<'a> {
    next_id: &'a AtomicU32,
    current: Option<Draft>,
    finished: Vec<Segment>,
}

#[derive(Default)]
struct Draft {
    id: u32,
    /// The number of documents, with those that wait.
    size: u32,
    /// Each file's path, outline and part of `waiting_text`.
    waiting: Vec<(Arc<str>, Arc<Outline>, Span)>,
    waiting_text: String,
    vocabulary: Vocabulary,
    fields: PerField<Postings>,
    lengths: Vec<PerField<u32>>,
}

/// One field's postings, in the order of documents.
#[derive(Default)]
struct Postings {
    /// A term's number, and how often the document holds it.
    counts: Vec<(u32, u32)>,
    /// For each finished document, where its counts end.
    ends: Vec<u32>,
    /// For each term, where its latest count ends.
    latest: Vec<u32>,
}

impl<'a> SegmentWriter<'a> {
    pub(crate) fn new(next_id: &'a AtomicU32) -> SegmentWriter<'a> {
        SegmentWriter { next_id, current: None, finished: Vec::new() }
    }

    /// Adds a document for each symbol, unless the file is of a kind that is not indexed.
    pub(crate) fn add(&mut self, path: &Arc<str>, text: &str, outline: &Arc<Outline>) -> Option<Documents> {
        if !is_indexed(path, text, outline) {
            return None;
        }
        self.finished.extend(self.current.take_if(|draft| draft.is_full()).map(Draft::finish));
        let start = || Draft { id: self.next_id.fetch_add(1, Ordering::Relaxed), ..Draft::default() };
        let draft = self.current.get_or_insert_with(start);
        let documents = Documents { segment: draft.id, first: draft.size };
        draft.size += outline.written().len() as u32;
        let start = draft.waiting_text.len();
        draft.waiting_text.push_str(text);
        draft.waiting.push((Arc::clone(path), Arc::clone(outline), Span::from(start..start + text.len())));
        if draft.waiting_text.len() > BATCH_BYTES {
            draft.invert_waiting();
        }
        Some(documents)
    }

    pub(crate) fn finish(mut self) -> Vec<Segment> {
        self.finished.extend(self.current.map(Draft::finish));
        self.finished
    }
}

impl Draft {
    fn is_full(&self) -> bool {
        self.fields.iter().map(|field| field.counts.len()).sum::<usize>() > MAX_POSTINGS
    }

    fn invert_waiting(&mut self) {
        let mut texts = mem::take(&mut self.waiting_text);
        for (path, outline, span) in mem::take(&mut self.waiting) {
            self.invert(&path, span.of(&texts), &outline);
        }
        texts.clear();
        self.waiting_text = texts;
    }

    fn invert(&mut self, path: &str, text: &str, outline: &Outline) {
        let mut bodies = bodies(outline).into_iter().peekable();
        for (at, symbol) in outline.written().iter().enumerate() {
            let title = if at == 0 { (Field::Path, path) } else { (Field::Name, outline.name(symbol)) };
            let body = std::iter::from_fn(|| bodies.next_if(|(owner, _)| *owner == at));
            let body = body.flat_map(|(_, span)| without_pictures(path, span.of(text))).map(|text| (Field::Body, text));
            self.add_document([title, (Field::Doc, symbol.doc.of(text))].into_iter().chain(body));
        }
    }

    fn add_document<'t>(&mut self, texts: impl Iterator<Item = (Field, &'t str)>) {
        let mut lengths = PerField::default();
        for (field, text) in texts {
            let postings = &mut self.fields[field as usize];
            let length = &mut lengths[field as usize];
            let start = postings.ends.last().copied().unwrap_or(0);
            self.vocabulary.scan(text, |term| {
                postings.count(term, start);
                *length += 1;
            });
        }
        self.fields.iter_mut().for_each(|postings| postings.ends.push(postings.counts.len() as u32));
        self.lengths.push(lengths);
    }

    fn finish(mut self) -> Segment {
        self.invert_waiting();
        let terms = self.vocabulary.into_sorted();
        let fields = self.fields.map(|postings| postings.into_dictionary(&terms));
        Segment::new(self.id, &OpenSegment { fields, lengths: self.lengths })
    }
}

impl Postings {
    /// Counts one occurrence in the document whose counts begin at `start`.
    fn count(&mut self, term: u32, start: u32) {
        if self.latest.len() <= term as usize {
            self.latest.resize((term as usize + 1).next_power_of_two(), 0);
        }
        let latest = &mut self.latest[term as usize];
        if *latest > start {
            self.counts[*latest as usize - 1].1 += 1;
        } else {
            self.counts.push((term, 1));
            *latest = self.counts.len() as u32;
        }
    }

    /// `terms` are in order, each with its number.
    fn into_dictionary(self, terms: &[(String, u32)]) -> Dictionary {
        let (starts, documents) = self.by_term(terms.len());
        let mut dictionary = Dictionary::default();
        for (term, number) in terms {
            let documents = &documents[starts[*number as usize] as usize..starts[*number as usize + 1] as usize];
            if !documents.is_empty() {
                dictionary.push(term, documents);
            }
        }
        dictionary
    }

    /// A counting sort. Gives where each term's documents start, and the documents with their counts.
    fn by_term(&self, terms: usize) -> (Vec<u32>, Vec<(u32, u32)>) {
        let mut starts = vec![0; terms + 1];
        self.counts.iter().for_each(|&(term, _)| starts[term as usize + 1] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let (mut next, mut documents, mut start) = (starts.clone(), vec![(0, 0); self.counts.len()], 0);
        for (document, &end) in (0..).zip(&self.ends) {
            for &(term, count) in &self.counts[start..end as usize] {
                documents[next[term as usize] as usize] = (document, count);
                next[term as usize] += 1;
            }
            start = end as usize;
        }
        (starts, documents)
    }
}
