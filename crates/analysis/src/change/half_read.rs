//! Files that do not parse. Their outlines lack or misplace what follows the error, which is no change to that code.

use std::collections::{BTreeMap, HashSet};

use lodemap_graph::{ChangeKind, CodeGraph, SymbolChange, SymbolRef};
use lodemap_index::text::{is_in_word, word_offsets};
use lodemap_model::{SymbolKey, SymbolKind};

use super::sides::Sides;

/// With more lines that start alike, a header says nothing about any one definition.
const MAX_NAMESAKES: usize = 256;

#[derive(Default)]
pub(crate) struct HalfRead {
    /// The files whose changes are not known for sure, each with the cause.
    pub files: BTreeMap<String, String>,
    /// Old symbols that are still in the text, though not in the outline.
    pub hidden: HashSet<SymbolKey>,
    /// Those of them whose text is the same.
    pub(crate) untouched: HashSet<SymbolKey>,
}

/// One side of a file.
struct Lines<'t> {
    in_order: Vec<&'t str>,
    /// Each without its indentation, and with its index.
    sorted: Vec<(&'t str, usize)>,
}

/// What the other side has of a symbol.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Trace {
    Nothing,
    Header,
    Whole,
}

impl HalfRead {
    /// Takes out of `changes` what only follows from a syntax error.
    pub(crate) fn correct(graph: &CodeGraph, sides: &Sides, changes: &mut Vec<SymbolChange>) -> HalfRead {
        let mut half_read = HalfRead::default();
        let problem = |graph: &CodeGraph, path| graph.file(graph.file_at(path)?).outline.problems.first().copied();
        let mut texts = BTreeMap::new();
        for path in sides.sources.keys() {
            let (before, now) = (problem(&sides.old, path), problem(graph, path));
            if let Some(now) = now.filter(|_| before.is_none()) {
                half_read.files.insert(path.clone(), now.to_string());
            }
            if let Some(problem) = now.or(before) {
                texts
                    .insert(path.as_str(), (Lines::of(sides.old_text(path)), Lines::of(sides.new_text(path)), problem));
            }
        }
        changes.retain_mut(|change| {
            let old = change.old.map(|id| sides.old.symbol(id));
            let new = change.new.map(|id| graph.symbol(id));
            let Some(symbol) = old.or(new).filter(|symbol| symbol.kind != SymbolKind::File) else { return true };
            let Some((before, now, problem)) = texts.get(symbol.path()).filter(|_| change.kind != ChangeKind::Layout)
            else {
                return true;
            };
            let of_old = old.map_or(Trace::Whole, |old| before.trace(old, now));
            let is_in_file = new.is_none_or(|new| new.path() == symbol.path());
            let of_new = new.filter(|_| is_in_file).map_or(Trace::Whole, |new| now.trace(new, before));
            let is_untouched = is_in_file && of_old == Trace::Whole && of_new == Trace::Whole;
            let is_hidden = change.kind.can_dangle() && of_old != Trace::Nothing;
            if is_hidden {
                half_read.hidden.insert(symbol.key);
                half_read.untouched.extend(is_untouched.then_some(symbol.key));
                change.kind = ChangeKind::Body;
            }
            if is_hidden || is_untouched {
                half_read.files.entry(symbol.path().to_owned()).or_insert_with(|| problem.to_string());
            }
            !is_untouched
        });
        half_read
    }
}

impl<'t> Lines<'t> {
    fn of(text: &'t str) -> Lines<'t> {
        let in_order: Vec<_> = text.lines().collect();
        let mut sorted: Vec<_> = in_order.iter().enumerate().map(|(index, line)| (line.trim_start(), index)).collect();
        sorted.sort_unstable();
        Lines { in_order, sorted }
    }

    /// What `other` has of one of this side's symbols.
    fn trace(&self, symbol: SymbolRef, other: &Lines) -> Trace {
        let line = self.in_order.get(symbol.line as usize - 1).map_or("", |line| line.trim_start());
        let Some(start) = word_offsets(line, symbol.name()).next() else { return Trace::Nothing };
        let header = &line[..start + symbol.name().len()];
        let places = other.starting_with(header);
        if places.len() < self.starting_with(header).len() {
            return Trace::Nothing;
        }
        let own = self.in_order.get(symbol.start_line as usize - 1..symbol.end_line as usize).unwrap_or_default();
        let lines_above = (symbol.line - symbol.start_line) as usize;
        let is_there =
            |place: &usize| place.checked_sub(lines_above).is_some_and(|top| other.in_order[top..].starts_with(own));
        if places.iter().any(is_there) { Trace::Whole } else { Trace::Header }
    }

    /// The indexes of the lines that start with these words.
    fn starting_with(&self, words: &str) -> Vec<usize> {
        let from = self.sorted.partition_point(|&(line, _)| line < words);
        let rests = self.sorted[from..].iter().map_while(|&(line, index)| Some((line.strip_prefix(words)?, index)));
        let ends_word = |rest: &str| !rest.starts_with(is_in_word);
        rests.take(MAX_NAMESAKES).filter(|(rest, _)| ends_word(rest)).map(|(_, index)| index).collect()
    }
}
