//! Chooses the earlier commit that did the most like thing.

use lodemap_graph::FileId;
use rustc_hash::FxHashMap;

use super::RankedFile;
use crate::Role;
use crate::evidence::Evidence;
use crate::past::{Commit, Subject, faded};

/// The stems by which a title asks for another of something. What it needs is a commit that added files.
const ADDING_WORDS: [&str; 6] = ["add", "anoth", "creat", "implement", "new", "support"];
/// One shared word is a topic, and no likeness.
const LEAST_SHARED_TERMS: usize = 2;
const LEAST_LIKENESS: f32 = 0.5;
/// The least chance that a commit's files hold the place to work. One that added its like need not have any.
const LEAST_AGREEMENT: f32 = 0.15;

#[derive(Debug)]
pub struct Precedent {
    pub commit: String,
    pub subject: String,
    /// Those that are still there, the likeliest first.
    pub files: Vec<FileId>,
    /// The task asks for another of what it added.
    pub is_pattern: bool,
}

pub(super) fn nearest(evidence: &Evidence, files: &[RankedFile]) -> Option<Precedent> {
    let Evidence { query, past, .. } = evidence;
    let chances: FxHashMap<_, _> = files.iter().map(|ranked| (ranked.file, ranked.chance)).collect();
    let chance = |file: &FileId| chances.get(file).copied().unwrap_or(0.0);
    let is_in_title = |at: &usize| query.terms[*at].title_weight > 0.0 && !query.terms[*at].is_joined;
    // What no subject says, such as the name of the new thing, is not held against any.
    let known: f32 = (0..query.terms.len()).filter(is_in_title).map(|at| past.rarities[at]).sum();
    let asks_to_add = query.title_says(&ADDING_WORDS) > 0;
    let is_pattern = |commit: &Commit| asks_to_add && commit.adds_files;

    let score = |(age, subject): (usize, &Subject)| {
        let shared = subject.terms.iter().copied().filter(is_in_title);
        let count = shared.clone().count();
        if count < LEAST_SHARED_TERMS || subject.commit.files.is_empty() {
            return None;
        }
        let of_task = shared.map(|at| past.rarities[at]).sum::<f32>() / known;
        let of_subject = (count as f32 / subject.words as f32).min(1.0);
        let likeness = of_task * of_subject.powf(0.25);
        let agreement: f32 = subject.commit.files.iter().map(chance).sum();
        let added_its_like = is_pattern(subject.commit);
        let support = if added_its_like { 1.0 + agreement / 4.0 } else { 0.5 + agreement / 2.0 };
        (likeness >= LEAST_LIKENESS && (added_its_like || agreement >= LEAST_AGREEMENT))
            .then(|| (likeness * support * faded(age).powf(0.25), age))
    };
    let (_, age) = past.subjects.iter().enumerate().filter_map(score).max_by(|a, b| a.0.total_cmp(&b.0))?;

    let commit = past.subjects[age].commit;
    let mut files = commit.files.clone();
    // Thirty translations would otherwise bury the code.
    let is_aside = |file: &FileId| evidence.roles[evidence.graph.file_symbol(*file).id.index()] == Role::Aside;
    files.sort_by(|a, b| is_aside(a).cmp(&is_aside(b)).then(chance(b).total_cmp(&chance(a))));
    Some(Precedent {
        commit: commit.id.to_owned(),
        subject: commit.subject.to_owned(),
        files,
        is_pattern: is_pattern(commit),
    })
}
