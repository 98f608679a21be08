//! Where a diff may break something that is not in the list.

use std::collections::HashSet;

use lodemap_index::text::is_unparsed;
use lodemap_languages::word_offsets;
use lodemap_model::{Depth, Language};

use super::Defect;
use crate::change::{Change, OtherChange};
use crate::lacks::incomplete_files;
use crate::unseen::{self, Absent, Mention, Unseen};
use crate::{Gaps, Result, Snapshot, count};

/// How many places of one kind are named.
const NAMED: usize = 3;

/// Adds a gap for what was not read or resolved, as far as it bears on this diff.
pub fn blind_spots(snapshot: &Snapshot, change: &Change, defects: &[Defect], gaps: &Gaps) -> Result<()> {
    add_some(gaps, partly_read(snapshot, change)?, "more file", "not read in full");
    add_some(gaps, unchecked(change), "more changed file", "not checked");

    let map = snapshot.map();
    let Unseen { mut mentions, unread } = unseen::glance(map, &change.sought, &Absent::new(map, gaps))?;
    let listed: HashSet<_> = defects.iter().map(|defect| (defect.path.as_str(), defect.line)).collect();
    mentions.retain(|mention| !listed.contains(&(mention.path.as_str(), mention.line)));
    let spelt = |Mention { path, line, sought, .. }: Mention| {
        format!("{path}:{line} spells {}, and is not resolved", change.sought[sought].name)
    };
    add_some(gaps, mentions.into_iter().map(spelt).collect(), "more mention", "not resolved");
    unread.into_iter().for_each(|clause| gaps.add(clause));
    Ok(())
}

fn add_some(gaps: &Gaps, clauses: Vec<String>, others: &str, state: &str) {
    let rest = clauses.len().saturating_sub(NAMED);
    clauses.into_iter().take(NAMED).for_each(|clause| gaps.add(clause));
    if rest > 0 {
        gaps.add(format!("{} {state}", count(rest, others)));
    }
}

/// The incomplete files that are in the diff, or that may use a name which it alters.
fn partly_read(snapshot: &Snapshot, change: &Change) -> Result<Vec<String>> {
    let mut clauses = change.half_read.clone();
    for (path, cause) in incomplete_files(snapshot.map()).iter() {
        let is_said = change.half_read.iter().any(|clause| clause.starts_with(&format!("{path} ")));
        if !is_said && (change.paths.contains(path) || may_use_altered_name(snapshot, change, path)?) {
            clauses.push(format!("{path} was not read in full: {cause}"));
        }
    }
    Ok(clauses)
}

fn may_use_altered_name(snapshot: &Snapshot, change: &Change, path: &str) -> Result<bool> {
    let file = snapshot.graph().file_at(path);
    let language = file.and_then(|file| snapshot.graph().file(file).outline.language).or(Language::of_path(path));
    if change.sought.is_empty() || language.is_none_or(Language::is_glue) {
        return Ok(false);
    }
    let Some(file) = file else { return Ok(true) };
    let source = snapshot.source(file)?;
    Ok(change.sought.iter().any(|sought| word_offsets(&source, &sought.name).next().is_some()))
}

/// The changed code whose uses are not resolved.
fn unchecked(change: &Change) -> Vec<String> {
    let is_outlined = |language: Language| language.depth() == Depth::Outline && !language.is_glue();
    let programs =
        change.paths.iter().filter(|path| Language::of_path(path).is_some_and(is_outlined) || is_unparsed(path));
    let submodules = change.other_files.iter().filter(|file| file.is_unread && file.change == OtherChange::Submodule);
    programs
        .map(|path| format!("{path} is in a language that is not checked"))
        .chain(submodules.map(|file| format!("the files of the submodule {} were not compared", file.path)))
        .collect()
}
