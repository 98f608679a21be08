//! Hashes of stretches of code that formatting does not change.

use std::ops::Range;

use lodemap_model::{CodeHash, Hashes, Span};
use xxhash_rust::xxh3::xxh3_64;

use super::{Group, Mark, Role, Token, Tokens};

/// Some code without the holes in it.
pub(crate) struct Excerpt<'t> {
    tokens: &'t Tokens,
    /// In order.
    pieces: Vec<Piece>,
    /// The places in the file of the words from its start to its end, holes included.
    words: Range<u32>,
}

struct Piece {
    bytes: Range<u32>,
    /// Indexes in the list of tokens.
    tokens: Range<usize>,
    /// Places of words in the file.
    words: Range<u32>,
    /// How many words the pieces before it have.
    words_before: u32,
}

impl Tokens {
    /// `inner` are the extents of the symbols directly inside, in order.
    pub(crate) fn hash(&self, extent: Span, signature: Span, name: Span, inner: &[Span]) -> Hashes {
        let mut holes = inner.to_vec();
        holes.insert(holes.partition_point(|hole| hole.start < name.start), name);
        let whole = self.excerpt(extent, &[name]).hash(name);
        let own = if inner.is_empty() { whole } else { self.excerpt(extent, &holes).hash(name) };
        Hashes { signature: self.excerpt(signature, &[name]).hash_tokens(|_| true), own, whole }
    }

    /// The hash of the tokens that start in these bytes.
    pub(crate) fn hash_of(&self, bytes: Range<u32>) -> u64 {
        self.excerpt(Span { start: bytes.start, end: bytes.end }, &[]).hash_tokens(|_| true)
    }

    /// `holes` are ordered by their starts, and may overlap.
    pub(crate) fn excerpt(&self, span: Span, holes: &[Span]) -> Excerpt<'_> {
        let mut pieces = Vec::with_capacity(holes.len() + 1);
        let mut start = span.start;
        let mut words_before = 0;
        for hole in holes.iter().chain([&Span { start: span.end, end: span.end }]) {
            let bytes = start..hole.start.min(span.end);
            start = start.max(hole.end);
            if !bytes.is_empty() {
                let tokens = self.index_at(bytes.start)..self.index_at(bytes.end);
                let words = self.place_of(tokens.start)..self.place_of(tokens.end);
                let length = words.len() as u32;
                pieces.push(Piece { bytes, tokens, words, words_before });
                words_before += length;
            }
        }
        Excerpt { tokens: self, pieces, words: self.place_at(span.start)..self.place_at(span.end) }
    }

    /// How many words start before a byte.
    pub(crate) fn place_at(&self, byte: u32) -> u32 {
        self.place_of(self.index_at(byte))
    }

    /// For each place between words, how many groups hold the words on both sides of it.
    pub(crate) fn depths(&self) -> Vec<i32> {
        let mut steps = vec![0; self.words as usize + 1];
        for group in &self.groups {
            steps[group.first as usize + 1] += 1;
            steps[group.end as usize] -= 1;
        }
        let add_up = |depth: &mut i32, step: i32| {
            *depth += step;
            Some(*depth)
        };
        steps.into_iter().scan(0, add_up).collect()
    }

    fn index_at(&self, byte: u32) -> usize {
        self.list.partition_point(|token| token.start < byte)
    }

    fn place_of(&self, index: usize) -> u32 {
        self.list.get(index).map_or(self.words, |token| token.place)
    }

    fn marks_in(&self, bytes: Range<u32>) -> impl Iterator<Item = &Mark> {
        let from = self.marks.partition_point(|mark| mark.start < bytes.start);
        self.marks[from..].iter().take_while(move |mark| mark.start < bytes.end)
    }
}

impl Excerpt<'_> {
    /// The marks at `name` count, though it is a hole.
    fn hash(&self, name: Span) -> CodeHash {
        CodeHash { tokens: self.hash_tokens(|_| true), structure: self.hash_structure(name) }
    }

    /// A hash that is not stored, and that says nothing of how many holes there are.
    pub(crate) fn hash_as_written(&self) -> CodeHash {
        let tokens = self.hash_tokens(|token| token.role != Role::Structure);
        CodeHash { tokens, structure: self.hash_structure(Span::default()) }
    }

    /// How many of its words come before this place in the file.
    pub(crate) fn words_before(&self, place: u32) -> u32 {
        let started = self.pieces.partition_point(|piece| piece.words.start <= place);
        let piece = started.checked_sub(1).map(|index| &self.pieces[index]);
        piece.map_or(0, |piece| piece.words_before + place.min(piece.words.end).saturating_sub(piece.words.start))
    }

    fn hash_tokens(&self, counts: impl Fn(&Token) -> bool) -> u64 {
        let mut hashes = Vec::with_capacity(self.pieces.iter().map(|piece| piece.tokens.len()).sum());
        for piece in &self.pieces {
            let tokens = self.tokens.list.get(piece.tokens.clone()).unwrap_or_default();
            hashes.extend(tokens.iter().filter(|token| counts(token)).map(|token| token.hash.to_le_bytes()));
        }
        xxh3_64(hashes.as_flattened())
    }

    fn hash_structure(&self, name: Span) -> u32 {
        let mut numbers: Vec<[u8; 4]> = Vec::new();
        for group in self.groups() {
            numbers.extend([group.first, group.end].map(u32::to_le_bytes));
        }
        let marked = self.pieces.iter().map(|piece| piece.bytes.clone()).chain(std::iter::once(name.start..name.end));
        for mark in marked.flat_map(|bytes| self.tokens.marks_in(bytes)) {
            let place = self.words_before(self.tokens.place_at(mark.start));
            numbers.extend([u32::MAX, place, mark.hash as u32].map(u32::to_le_bytes));
        }
        xxh3_64(numbers.as_flattened()) as u32
    }

    /// The groups within it, counted in its own words.
    fn groups(&self) -> Vec<Group> {
        let all = &self.tokens.groups;
        let length = self.words_before(self.words.end);
        let from = all.partition_point(|group| group.end <= self.words.start);
        let ending_here = all[from..].iter().take_while(|group| group.end <= self.words.end);
        let mut groups: Vec<_> = ending_here
            .filter(|group| group.first >= self.words.start)
            .map(|group| Group { first: self.words_before(group.first), end: self.words_before(group.end) })
            // Whether one node holds all of it depends on what stands around it.
            .filter(|group| (2..length).contains(&group.end.saturating_sub(group.first)))
            .collect();
        groups.dedup();
        groups
    }
}
