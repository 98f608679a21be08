//! Text to terms, alike for code and for questions about it.

use std::sync::LazyLock;

use lodemap_languages::is_in_word;
use lodemap_model::Span;
use rust_stemmers::{Algorithm, Stemmer};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64;

/// A longer word is encoded data.
const MAX_WORD_BYTES: usize = 120;

/// The terms of `text` in order, with repeats.
///
/// Each identifier is split at underscores, changes of case and digits, and its parts are lowered and stemmed.
/// If it has several parts, they are followed by one more term: all of them joined, so `get_user` meets `getUser`.
pub fn tokenize(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    pieces(text, |piece| terms.push(piece.term()));
    terms
}

/// Numbers the terms of much text. It splits each distinct word once, and stems each distinct part once.
#[derive(Default)]
pub(super) struct Vocabulary {
    /// By the hash of a run, where its terms are in `numbers`.
    runs: FxHashMap<u64, Span>,
    numbers: Vec<u32>,
    /// By the hash of a piece.
    stems: FxHashMap<u64, u32>,
    terms: FxHashMap<String, u32>,
}

/// Lower-case text that makes one term.
#[derive(Clone, Copy)]
enum Piece<'a> {
    ToStem(&'a str),
    AsItIs(&'a str),
}

impl Vocabulary {
    /// Calls `visit` with the number of each term that [`tokenize`] would give. Numbers count up from 0.
    pub(super) fn scan(&mut self, text: &str, mut visit: impl FnMut(u32)) {
        for run in runs(text) {
            let key = xxh3_64(run.as_bytes());
            let span = self.runs.get(&key).copied().unwrap_or_else(|| self.learn(key, run));
            self.numbers[span.range()].iter().copied().for_each(&mut visit);
        }
    }

    /// Each term with its number, in the order of a term dictionary.
    pub(super) fn into_sorted(self) -> Vec<(String, u32)> {
        let mut terms = Vec::from_iter(self.terms);
        terms.sort_unstable();
        terms
    }

    #[cold]
    fn learn(&mut self, key: u64, run: &str) -> Span {
        let start = self.numbers.len();
        pieces(run, |piece| {
            let next = self.terms.len() as u32;
            let mut number = || *self.terms.entry(piece.term()).or_insert(next);
            self.numbers.push(match piece {
                Piece::ToStem(text) => *self.stems.entry(xxh3_64(text.as_bytes())).or_insert_with(number),
                Piece::AsItIs(_) => number(),
            });
        });
        *self.runs.entry(key).or_insert(Span::from(start..self.numbers.len()))
    }
}

impl Piece<'_> {
    fn term(self) -> String {
        match self {
            Piece::ToStem(text) => Stemmer::create(Algorithm::English).stem(text).into_owned(),
            Piece::AsItIs(text) => text.to_owned(),
        }
    }
}

/// Cuts text where ASCII alone shows that no word goes on, which needs no decoding.
fn runs(text: &str) -> impl Iterator<Item = &str> {
    static IN_WORD: LazyLock<[bool; 256]> =
        LazyLock::new(|| std::array::from_fn(|byte| byte >= 0x80 || is_in_word(char::from(byte as u8))));
    let in_word = &*IN_WORD;
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = &rest[rest.bytes().position(|byte| in_word[usize::from(byte)])?..];
        let run;
        (run, rest) = rest.split_at(rest.bytes().position(|byte| !in_word[usize::from(byte)]).unwrap_or(rest.len()));
        Some(run)
    })
}

fn pieces(text: &str, mut emit: impl FnMut(Piece)) {
    let mut whole = String::with_capacity(MAX_WORD_BYTES);
    for word in text.split(|c| !is_in_word(c)).filter(|word| word.len() <= MAX_WORD_BYTES) {
        whole.clear();
        let mut count = 0;
        for part in word.split(['_']).flat_map(parts) {
            let start = whole.len();
            whole.push_str(&part.to_lowercase());
            emit(Piece::ToStem(&whole[start..]));
            count += 1;
        }
        match count {
            0 | 1 => {}
            // Prose may write two parts as one word, as in `querysets`.
            2 => emit(Piece::ToStem(&whole)),
            _ => emit(Piece::AsItIs(&whole)),
        }
    }
}

/// Splits `parseHTTPResponse2` into `parse`, `HTTP`, `Response` and `2`.
fn parts(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let mut pairs = rest.chars().zip(rest.char_indices().skip(1));
        let boundary = pairs.find(|&(before, (at, letter))| {
            let after = &rest[at + letter.len_utf8()..];
            // The plural of an acronym, as in `URLs`, is one part.
            let starts_word = after.starts_with(char::is_lowercase) && !is_plural_ending(after);
            before.is_numeric() != letter.is_numeric()
                || letter.is_uppercase() && (!before.is_uppercase() || starts_word)
        });
        let part;
        (part, rest) = rest.split_at(boundary.map_or(rest.len(), |(_, (at, _))| at));
        (!part.is_empty()).then_some(part)
    })
}

fn is_plural_ending(text: &str) -> bool {
    text.strip_prefix('s').is_some_and(|rest| !rest.starts_with(char::is_lowercase))
}
