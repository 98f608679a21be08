//! What a diff breaks, each at its line of the diff and with the edit that caused it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use diffy::DiffOptions;
use lodemap_analysis::change::{Change, Changed};
use lodemap_analysis::check::{Defect, defects};
use lodemap_analysis::{Source, clip};
use lodemap_graph::ChangeKind;
use lodemap_index::decode;
use serde::Serialize;

use crate::quotes::MAX_SOURCE_LINE_CHARS;
use crate::{Page, Quotable, Quotes, Result};

const LINES_AROUND: u32 = 2;
/// Of the lines that an edit removes or adds in one place, so many are shown.
const EDITED_LINES: u32 = 8;

#[derive(Serialize)]
pub(super) struct Break {
    #[serde(flatten)]
    defect: Defect,
    /// Empty for a file that is not checked out.
    lines: Vec<Line>,
    cause: Option<Cause>,
}

/// The edit of what the broken line uses.
#[derive(Serialize)]
struct Cause {
    #[serde(flatten)]
    changed: Changed,
    lines: Vec<Line>,
}

#[derive(Serialize)]
struct Line {
    /// As in a patch, or `…` for removed lines that are left out.
    sign: char,
    /// On the old side if it is removed.
    line: u32,
    text: String,
}

struct FileDiff {
    old: Rc<Quotable>,
    new: Rc<Quotable>,
    edits: Vec<Edit>,
}

/// The numbers of the lines that went, and of those that came in their place.
struct Edit {
    old: Range<u32>,
    new: Range<u32>,
}

/// The certain first, as `--format breaks` has them.
pub(super) fn of(quotes: Quotes<'_>, change: &Change) -> Result<Page<Break>> {
    let mut diffs = HashMap::new();
    let mut diff_of = |path: &str| -> Result<Rc<FileDiff>> {
        Ok(match diffs.entry(path.to_owned()) {
            Entry::Occupied(known) => Rc::clone(known.get()),
            Entry::Vacant(place) => Rc::clone(place.insert(FileDiff::of(quotes, change, path)?.into())),
        })
    };
    quotes.sheet.page("breaks", defects(quotes.snapshot, change, quotes.sheet.gaps)?, 0, |defect| {
        let lines = diff_of(&defect.path)?.lines(defect.line.saturating_sub(LINES_AROUND)..=defect.line + LINES_AROUND);
        let cause = match changed_for(change, &defect) {
            Some(changed) => {
                Some(Cause { lines: diff_of(&changed.symbol.path)?.edit_of(changed), changed: changed.clone() })
            }
            None => None,
        };
        Ok(Break { defect, lines, cause })
    })
}

/// The change of a defect's target, else of the nearest thing around that, else of a part of it.
fn changed_for<'c>(change: &'c Change, defect: &Defect) -> Option<&'c Changed> {
    let holds = |outer: &str, inner: &str| {
        inner.strip_prefix(outer).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', ':']))
    };
    let old_id = |changed: &'c Changed| changed.was.as_deref().unwrap_or(&changed.symbol.id);
    let others = || change.symbols.iter().filter(|changed| changed.symbol.id != defect.id && !defect.is_of_rule());
    let reshaped = || others().filter(|changed| changed.change.alters_interface());
    let around = others().filter(|changed| old_id(changed) == defect.target || changed.symbol.id == defect.target);
    let outer = reshaped().filter(|changed| holds(old_id(changed), &defect.target));
    let mut parts = reshaped().filter(|changed| holds(&defect.target, old_id(changed)));
    let only_part = parts.next().filter(|_| parts.next().is_none());
    around.chain(outer).max_by_key(|changed| old_id(changed).len()).or(only_part)
}

impl FileDiff {
    fn of(quotes: Quotes<'_>, change: &Change, path: &str) -> Result<FileDiff> {
        let side = |text: &str| Rc::new(Quotable::new(Source::new(path.into(), text.to_owned()).into()));
        let new = quotes.snapshot.graph().file_at(path).map_or_else(|| Ok(side("")), |file| quotes.file(file))?;
        let Some((_, bytes)) = change.old_contents.iter().find(|(edited, _)| edited == path) else {
            return Ok(FileDiff { old: Rc::clone(&new), new, edits: Vec::new() });
        };
        let old = side(&decode(bytes.as_deref().unwrap_or_default()));
        // A patch gives an empty range by the line before it.
        let numbers = |range: diffy::HunkRange| {
            let start = (range.start() + usize::from(range.is_empty())) as u32;
            start..start + range.len() as u32
        };
        // Git may have converted the line breaks of one side.
        let [before, after] = [&old, &new].map(|side| side.source().replace("\r\n", "\n"));
        let patch = DiffOptions::new().set_context_len(0).create_patch(&before, &after);
        let edit = |hunk: &diffy::Hunk<str>| Edit { old: numbers(hunk.old_range()), new: numbers(hunk.new_range()) };
        Ok(FileDiff { edits: patch.hunks().iter().map(edit).collect(), old, new })
    }

    /// Some lines of the new side, each after those that were removed before it.
    fn lines(&self, numbers: RangeInclusive<u32>) -> Vec<Line> {
        let line = |sign, side: &Quotable, line| Line {
            sign,
            line,
            text: clip(side.line(line), MAX_SOURCE_LINE_CHARS).into_owned(),
        };
        let mut lines = Vec::new();
        for number in numbers {
            for Edit { old, .. } in self.edits.iter().filter(|edit| edit.new.start == number) {
                lines.extend(old.clone().take(EDITED_LINES as usize).map(|removed| line('-', &self.old, removed)));
                if let Some(first) = old.clone().nth(EDITED_LINES as usize) {
                    lines.push(Line { sign: '…', line: first, text: format!("{} more removed", old.end - first) });
                }
            }
            if (1..=self.new.source().line_count()).contains(&number) {
                let is_added = self.edits.iter().any(|edit| edit.new.contains(&number));
                lines.push(line(if is_added { '+' } else { ' ' }, &self.new, number));
            }
        }
        lines
    }

    /// The first edit of a symbol, from its header on if there is one there.
    fn edit_of(&self, Changed { symbol, change, .. }: &Changed) -> Vec<Line> {
        let touching = |first: u32| {
            self.edits.iter().find(|edit| {
                let lines = if *change == ChangeKind::Removed { &edit.old } else { &edit.new };
                lines.start <= symbol.end_line + u32::from(lines.is_empty()) && lines.end > first
            })
        };
        let Some(Edit { new, .. }) = touching(symbol.line).or_else(|| touching(symbol.start_line)) else {
            return Vec::new();
        };
        let first = if *change == ChangeKind::Removed { new.start } else { new.start.max(symbol.start_line) };
        self.lines(first.saturating_sub(1)..=new.end.min(first + EDITED_LINES))
    }
}
