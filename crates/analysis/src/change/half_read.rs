//! Files that do not parse. Their outlines lack or misplace what follows the error, which is no change to that code.

use std::collections::{BTreeMap, HashSet};

use lodemap_graph::{ChangeKind, CodeGraph, SymbolChange};
use lodemap_languages::{Trace, Traces};
use lodemap_model::{Problem, SymbolKey, SymbolKind};

use super::sides::Sides;

#[derive(Default)]
pub(super) struct HalfRead {
    /// The files whose changes are not known for sure, each with the cause.
    pub files: BTreeMap<String, String>,
    /// Old symbols that are still in the text, though not in the outline.
    pub hidden: HashSet<SymbolKey>,
    /// Those of them whose text is the same.
    pub untouched: HashSet<SymbolKey>,
}

/// A file of which a side does not parse.
struct Broken<'s> {
    before: Traces<'s>,
    now: Traces<'s>,
    problem: Problem,
}

impl HalfRead {
    /// Takes out of `changes` what only follows from a syntax error.
    pub(super) fn correct(graph: &CodeGraph, sides: &Sides, changes: &mut Vec<SymbolChange>) -> HalfRead {
        let mut half_read = HalfRead::default();
        let problem = |graph: &CodeGraph, path| graph.file(graph.file_at(path)?).outline.problems.first().copied();
        let mut broken = BTreeMap::new();
        for path in sides.sources.keys() {
            let (before, now) = (problem(&sides.old, path), problem(graph, path));
            if let Some(now) = now.filter(|_| before.is_none()) {
                half_read.files.insert(path.clone(), now.to_string());
            }
            if let Some(problem) = now.or(before) {
                let before = Traces::of(sides.old_text(path));
                let now = Traces::of(sides.new_text(path));
                broken.insert(path.as_str(), Broken { before, now, problem });
            }
        }
        changes.retain_mut(|change| {
            let old = change.old.map(|id| sides.old.symbol(id));
            let new = change.new.map(|id| graph.symbol(id));
            let Some(symbol) = old.or(new).filter(|symbol| symbol.kind != SymbolKind::File) else { return true };
            if change.kind == ChangeKind::Layout {
                return true;
            }
            let Some(Broken { before, now, problem }) = broken.get(symbol.path()) else { return true };
            let of_old = old.map_or(Trace::Whole, |old| before.trace(&old, old.name(), now));
            let is_in_file = new.is_none_or(|new| new.path() == symbol.path());
            let of_new = new.filter(|_| is_in_file).map_or(Trace::Whole, |new| now.trace(&new, new.name(), before));
            let is_untouched = is_in_file && of_old == Trace::Whole && of_new == Trace::Whole;
            let is_hidden = change.kind.can_dangle() && of_old != Trace::Nothing;
            if is_hidden {
                half_read.hidden.insert(symbol.key);
                if is_untouched {
                    half_read.untouched.insert(symbol.key);
                }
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
