//! `work brief`: the work as a verifier needs it, with what was really edited.

use std::collections::HashMap;
use std::fmt::{self, Display};

use diffy::DiffOptions;
use lodemap_analysis::{Gaps, Source, clip};
use lodemap_answer::{Answer, Page, Quotable, Reply, Rest, Result, Step, Text, Window};
use lodemap_graph::ChangeKind;
use lodemap_ledger::work::Work;
use lodemap_records::work::diff::{EditedFile, for_each_edited_file};
use lodemap_records::{Checkout, Edit, Spot};
use serde::Serialize;

use super::read;
use super::status::Status;
use crate::Context;

const SHOWN: usize = 50;
const MAX_LINE_CHARS: usize = 400;

#[derive(Serialize)]
struct Edited {
    /// The flagged ones first.
    changes: Page<Changed>,
    /// A unified diff against the baseline's commit, by line.
    diff: Page<String>,
}

#[derive(Serialize)]
struct Changed {
    #[serde(flatten)]
    spot: Spot,
    change: &'static str,
    flags: Vec<&'static str>,
}

pub(super) fn run(cx: &Context, id: &str) -> Result<Reply> {
    let Context { sheet, ledger, gaps, .. } = *cx;
    let checkout = &cx.checkout()?;
    let work = &read(ledger, id)?;

    let edits = checkout.edits_since(&work.terms.baseline)?;
    let mut changes: Vec<Changed> = edits.iter().map(|edit| Changed::new(checkout, work, edit)).collect();
    changes.sort_by_key(|change| change.flags.is_empty());

    let mut lines = Vec::new();
    for_each_edited_file(checkout, &work.terms.baseline, &edits, |file| lines.extend(patch(gaps, file)))?;
    let mut window =
        Window::new("lines of the diff", lines.len(), cx.options.offset, sheet.budget(), Rest::Later(Step::again()));
    window.is_source = true;

    let changes = sheet.page("changes", changes, SHOWN, Ok)?;
    let diff = Page::cut(window, lines, |line| Ok(clip(&line, MAX_LINE_CHARS).into_owned()))?;
    let Status { report } = Status::new(sheet, ledger, checkout, work, Edited { changes, diff })?;
    sheet.reply(&Status { report: report.with_breaks(sheet, checkout, work)? })
}

/// The lines of one file's unified diff.
fn patch(gaps: &Gaps, EditedFile { path, old, new }: EditedFile) -> Vec<String> {
    let mut options = DiffOptions::new();
    options.set_original_filename(format!("a/{path}")).set_modified_filename(format!("b/{path}"));
    let patch = options.create_patch(&old, &new).to_string();
    let sides = [old, new].map(|text| Quotable::new(Source::new(path.as_str().into(), text).into()));
    masked(gaps, &patch, sides)
}

/// The sides are compared before they are masked, so that a changed credential still shows as a change.
fn masked(gaps: &Gaps, patch: &str, sides: [Quotable; 2]) -> Vec<String> {
    let mut masks = HashMap::new();
    for side in &sides {
        let lines =
            (1..=side.source().line_count()).map(|number| (side.source().unmasked_line(number), side.line(number)));
        masks.extend(lines.filter(|(plain, shown)| plain != shown));
    }

    let mask = |line: &str| {
        let (sign, text) = line.split_at_checked(1)?;
        let shown = masks.get(text.trim_end_matches('\r')).filter(|_| [" ", "+", "-"].contains(&sign))?;
        gaps.add("credentials in the diff are masked with *");
        Some(format!("{sign}{shown}"))
    };
    patch.lines().map(|line| mask(line).unwrap_or_else(|| line.to_owned())).collect()
}

impl Changed {
    fn new(checkout: &Checkout<'_>, work: &Work, edit: &Edit) -> Changed {
        let is_outside_scope = work.plan.as_ref().is_some_and(|plan| !edit.is_within(&plan.scope));
        let is_rewritten = !matches!(edit.kind, ChangeKind::Removed | ChangeKind::Added | ChangeKind::Imports);
        let was_dirty = work.terms.baseline.dirty.binary_search_by(|path| path.as_str().cmp(edit.path())).is_ok();
        let flags = [
            ("outside_scope", is_outside_scope),
            ("test_removed", edit.is_test && edit.kind == ChangeKind::Removed),
            ("test_changed", edit.is_test && is_rewritten),
            ("already_dirty", was_dirty),
        ];
        let flags = flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect();
        Changed { spot: checkout.spot(&edit.symbol), change: edit.kind.as_str(), flags }
    }
}

impl Display for Changed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.spot, self.change)?;
        self.flags.iter().try_for_each(|flag| write!(f, " [{flag}]"))
    }
}

impl Answer for Edited {
    fn write(&self, out: &mut Text) {
        if self.changes.total() == 0 {
            out.heading("no code has changed since the baseline");
        }
        out.section("changes since the baseline", &self.changes);
        out.section("diff", &self.diff);
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.changes.window, &self.diff.window]
    }
}
