//! `work brief`: the work as a verifier needs it, with what was really edited.

use std::collections::{BTreeSet, HashMap};

use lodemap_analysis::{Gaps, Source, clip};
use lodemap_answer::{Answer, Page, Quotable, Reply, Rest, Result, Step, Text, Window};
use lodemap_git::{Blob, Version};
use lodemap_graph::ChangeKind;
use lodemap_index::decode;
use lodemap_ledger::work::Work;
use lodemap_records::{Checkout, Edit, Spot};
use serde::Serialize;

use super::Status;
use crate::Context;

const SHOWN: usize = 50;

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

pub(super) fn reply(cx: &Context, checkout: &Checkout<'_>, work: &Work) -> Result<Reply> {
    let edits = checkout.edits_since(&work.terms.baseline)?;
    let mut changes: Vec<Changed> = edits.iter().map(|edit| Changed::new(checkout, work, edit)).collect();
    changes.sort_by_key(|change| change.flags.is_empty());
    let lines = patch(cx.gaps, checkout, work, &edits)?;
    let mut window =
        Window::new("lines of the diff", lines.len(), cx.options.offset, cx.sheet.budget(), Rest::Later(Step::again()));
    window.is_source = true;
    let changes = cx.sheet.page("changes", changes, SHOWN, Ok)?;
    let diff = Page::cut(window, lines, |line| Ok(clip(&line, 400).into_owned()))?;
    cx.sheet.reply(&Status::new(cx, checkout, work, Edited { changes, diff })?)
}

/// A file that was already dirty is left out unless it has been edited since.
fn patch(gaps: &Gaps, checkout: &Checkout<'_>, work: &Work, edits: &[Edit]) -> Result<Vec<String>> {
    let baseline = &work.terms.baseline;
    let (Some(repository), Some(commit), Ok(snapshot)) =
        (checkout.tree.repository(), &baseline.commit, checkout.snapshot())
    else {
        gaps.add("without a commit in the baseline and a map, there is no diff to show");
        return Ok(Vec::new());
    };
    let graph = snapshot.graph();
    // If git cannot compare, the list of edits has said so.
    let mut files = repository.since(commit).map(|diff| diff.files).unwrap_or_default();
    let edited: BTreeSet<&str> = edits.iter().map(Edit::path).collect();
    files.retain(|file| {
        let path = checkout.stored(&file.path);
        (graph.file_at(&file.path).is_some() || file.new.is_none())
            && (edited.contains(&*path) || baseline.dirty.binary_search(&path).is_err())
    });
    let stored: Vec<&Blob> = files
        .iter()
        .filter_map(|file| if let Some(Version::Blob(blob)) = &file.old { Some(blob) } else { None })
        .collect();
    let (mut blobs, mut lines) = (Blob::read_all(&stored)?.into_iter(), Vec::new());
    for file in &files {
        let old = if matches!(file.old, Some(Version::Blob(_))) { blobs.next().flatten() } else { None };
        let old = old.filter(|bytes| bytes.len() as u64 <= lodemap_index::MAX_FILE_BYTES).unwrap_or_default();
        let new = graph.file_at(&file.path).map(|id| snapshot.source(id)).transpose()?;
        let [old, new] =
            [&*decode(&old), new.as_ref().map_or("", |source| source)].map(|text| text.replace("\r\n", "\n"));
        let mut options = diffy::DiffOptions::new();
        options.set_original_filename(format!("a/{}", file.path)).set_modified_filename(format!("b/{}", file.path));
        let patch = options.create_patch(&old, &new).to_string();
        lines.extend(masked(
            gaps,
            &patch,
            [old, new].map(|text| Quotable::new(Source::new(file.path.as_str().into(), text).into())),
        ));
    }
    Ok(lines)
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
        let flags = [
            ("outside_scope", work.plan.as_ref().is_some_and(|plan| !edit.is_within(&plan.scope))),
            ("test_removed", edit.is_test && edit.kind == ChangeKind::Removed),
            (
                "test_changed",
                edit.is_test && !matches!(edit.kind, ChangeKind::Removed | ChangeKind::Added | ChangeKind::Imports),
            ),
            (
                "already_dirty",
                work.terms.baseline.dirty.binary_search_by(|path| path.as_str().cmp(edit.path())).is_ok(),
            ),
        ];
        let flags = flags.into_iter().filter_map(|(flag, holds)| holds.then_some(flag)).collect();
        Changed { spot: checkout.spot(&edit.symbol), change: edit.kind.as_str(), flags }
    }
}

impl std::fmt::Display for Changed {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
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
