//! One file's part of a unified diff. What has no lines to show is said in a line that starts with a backslash.

use std::collections::HashMap;

use lodemap_analysis::{Gaps, Source, count};
use lodemap_answer::Quotable;
use lodemap_git::Aspect;
use lodemap_records::work::diff::{Content, EditedFile};

const MAX_LINE_CHARS: usize = 400;
/// The lines of diffy's own header, which would quote an odd name.
const HEADER_LINES: usize = 2;

/// `is_beside` says that the file is no part of the claim.
pub(crate) fn lines(gaps: &Gaps, file: &EditedFile, is_beside: bool) -> Vec<String> {
    let path = &file.path;
    let mut lines = vec![format!("--- a/{path}"), format!("+++ b/{path}")];
    let hunks = hunks(gaps, file);
    let mut remarks = remarks(file, !hunks.is_empty());
    remarks.extend(file.is_older.then(|| "already so when the work was entered".into()));
    remarks.extend(is_beside.then(|| "not among the claimed files".into()));
    lines.extend(remarks.into_iter().map(|remark| format!("\\ {remark}")));
    lines.extend(hunks);
    lines
}

/// A line within the limit, which says what it leaves out.
pub(crate) fn cut(gaps: &Gaps, line: String) -> String {
    let Some((end, _)) = line.char_indices().nth(MAX_LINE_CHARS) else { return line };
    gaps.add("long lines of the diff are cut; with a budget of 0 they are whole");
    format!("{}… [cut: {}]", &line[..end], count(line[end..].chars().count(), "more character"))
}

/// Where one side has no lines, those of the other stand alone.
fn hunks(gaps: &Gaps, EditedFile { path, old, new, .. }: &EditedFile) -> Vec<String> {
    let [old_text, new_text] = match [old, new] {
        [_, Some(Content::Opaque { .. })] => return Vec::new(),
        sides => sides.map(|side| if let Some(Content::Text(text)) = side { text.as_str() } else { "" }),
    };
    let patch = diffy::create_patch(old_text, new_text).to_string();
    let sides = [old_text, new_text].map(|text| Quotable::new(Source::new(path.as_str().into(), text.into()).into()));
    masked(gaps, &patch, sides).into_iter().skip(HEADER_LINES).collect()
}

fn remarks(EditedFile { old, new, aspect, .. }: &EditedFile, has_hunks: bool) -> Vec<String> {
    let content = match (old, new) {
        (None, Some(Content::Opaque { why, .. })) => Some(format!("added, and not shown: {why}")),
        (Some(_), Some(Content::Opaque { why, .. })) => Some(format!("changed, and not shown: {why}")),
        (Some(Content::Opaque { why, .. }), None) => Some(format!("removed, and not shown: {why}")),
        (Some(Content::Opaque { why, .. }), Some(_)) => Some(format!("what it replaces is not shown: {why}")),
        (None, _) => Some(if has_hunks { "added" } else { "added, and empty" }.into()),
        (_, None) => Some("removed".into()),
        _ if has_hunks || aspect.is_some() => None,
        _ => Some("only its line ends or its encoding have changed".into()),
    };
    let aspect = aspect.and_then(|aspect| match aspect {
        Aspect::MadeExecutable => Some("its mode has changed: made executable"),
        Aspect::NoLongerExecutable => Some("its mode has changed: no longer executable"),
        Aspect::NoLongerTracked => Some("git no longer tracks it"),
        Aspect::Submodule | Aspect::UnreadSubmodule => None,
    });
    content.into_iter().chain(aspect.map(str::to_owned)).collect()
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
