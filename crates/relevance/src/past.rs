//! What earlier commits say of each file: how lately and how often it changed, and with which words.

use std::hash::Hash;

use lodemap_graph::{CodeGraph, FileId};
use lodemap_index::text::tokenize;
use rustc_hash::FxHashMap;

use crate::query::Query;
use crate::search::rarity;

/// The age, in commits, at which one counts half for what changes lately, and for what changes at all.
const LATELY: f32 = 5.0;
const HALF_LIFE: f32 = 1000.0;
/// What a word of the title counts for, beyond its weight in the task.
const TITLE_SHARE: f32 = 0.25;
/// A subject of more words than this has some of a task's by chance.
const USUAL_WORDS: f32 = 7.0;
/// A lift is reckoned as if this many like commits more had changed just what any commit does.
const PRIOR_COMMITS: f32 = 0.5;

/// A commit that is about a few files.
#[derive(Debug)]
pub struct Commit<'h> {
    pub id: &'h str,
    pub subject: &'h str,
    /// Those that are still there.
    pub files: Vec<FileId>,
    /// How many it changed in all.
    pub size: usize,
    pub adds_files: bool,
}

/// The commits, the newest first, as they sound beside one task.
pub(crate) struct Past<'h> {
    pub subjects: Vec<Subject<'h>>,
    /// For each of the query's terms, how much it says of a subject. It is 0 if none has it.
    pub rarities: Vec<f32>,
    pub files: Vec<Record>,
}

pub(crate) struct Subject<'h> {
    pub commit: &'h Commit<'h>,
    /// The places in the query of the terms that it has.
    pub terms: Vec<usize>,
    pub words: usize,
}

/// A file's part in the commits. Without any history, it is all 0.
#[derive(Clone, Copy, Default)]
pub(crate) struct Record {
    pub lately: f32,
    pub often: f32,
    /// The logarithm of how many times nearer its last commit is than the oldest that is known.
    pub freshness: f32,
    /// The commits that sound like the task, where the one that sounds most so counts 1.
    pub alike: f32,
    /// The log of how many times likelier those are than any other to change its folder, and a file of its ending.
    pub folder_lift: f32,
    pub ending_lift: f32,
}

impl<'h> Past<'h> {
    pub(crate) fn new(graph: &CodeGraph, query: &Query, commits: &'h [Commit<'h>]) -> Past<'h> {
        let subjects = subjects(query, commits);
        let mut holders = vec![0; query.terms.len()];
        subjects.iter().flat_map(|subject| &subject.terms).for_each(|&term| holders[term] += 1);
        let in_subjects = |holders| if holders > 0 { rarity(holders, commits.len()) } else { 0.0 };
        let rarities: Vec<_> = holders.into_iter().map(in_subjects).collect();
        let likeness = likeness(query, &subjects, &rarities);

        let mut files = vec![Record::default(); graph.files().len()];
        for (age, (commit, likeness)) in commits.iter().zip(&likeness).enumerate() {
            let share = (commit.size as f32).sqrt().recip();
            for file in &commit.files {
                let record = &mut files[file.index()];
                record.lately += share / (1.0 + age as f32 / LATELY);
                record.often += share * faded(age);
                record.freshness = record.freshness.max((commits.len() as f32 / (age + 1) as f32).ln());
                record.alike += share * likeness.powi(3);
            }
        }
        if !commits.is_empty() {
            let folders = lifts(graph, commits, &likeness, |path| path.rsplit_once('/').map(|(folder, _)| folder));
            let endings = lifts(graph, commits, &likeness, |path| path.rsplit(['/', '.']).next());
            for (record, (folder, ending)) in files.iter_mut().zip(folders.into_iter().zip(endings)) {
                record.folder_lift = folder;
                record.ending_lift = ending;
            }
        }
        Past { subjects, rarities, files }
    }
}

/// What a commit still counts for at its age.
pub(crate) fn faded(age: usize) -> f32 {
    0.5f32.powf(age as f32 / HALF_LIFE)
}

fn subjects<'h>(query: &Query, commits: &'h [Commit<'h>]) -> Vec<Subject<'h>> {
    // Stemming is what takes the time, and subjects repeat their words.
    let mut known = FxHashMap::<&str, Vec<usize>>::default();
    let places = |word: &str| tokenize(word).iter().filter_map(|term| query.place(term)).collect();
    let read = |commit: &'h Commit| {
        let mut subject = Subject { commit, terms: Vec::new(), words: 0 };
        let words = commit.subject.split(|c: char| !c.is_alphanumeric() && c != '_');
        for word in words.filter(|word| word.starts_with(char::is_alphabetic)) {
            subject.terms.extend(known.entry(word).or_insert_with(|| places(word)).iter());
            subject.words += 1;
        }
        subject.terms.sort_unstable();
        subject.terms.dedup();
        subject
    };
    commits.iter().map(read).collect()
}

/// How much each subject sounds like the task, as a share of the one that does most.
fn likeness(query: &Query, subjects: &[Subject], rarities: &[f32]) -> Vec<f32> {
    let worth = |&at: &usize| (query.terms[at].weight + TITLE_SHARE * query.terms[at].title_weight) * rarities[at];
    let score = |subject: &Subject| {
        subject.terms.iter().map(worth).sum::<f32>() / (0.7 + 0.3 * subject.words as f32 / USUAL_WORDS)
    };
    let scores: Vec<f32> = subjects.iter().map(score).collect();
    let best = scores.iter().copied().fold(f32::MIN_POSITIVE, f32::max);
    scores.into_iter().map(|score| score / best).collect()
}

/// For each file, the lift of the group that its path puts it in.
fn lifts<'g, K: Eq + Hash>(
    graph: &'g CodeGraph,
    commits: &[Commit],
    likeness: &[f32],
    group_of: impl Fn(&'g str) -> K,
) -> Vec<f32> {
    let mut numbers = FxHashMap::default();
    let number = |(_, file): (_, &'g lodemap_graph::File)| {
        let next = numbers.len();
        *numbers.entry(group_of(&file.path)).or_insert(next)
    };
    let groups: Vec<usize> = graph.files().map(number).collect();

    let mut by_any = vec![0.1; numbers.len()];
    let mut by_alike = vec![0.0; numbers.len()];
    let mut changed = Vec::new();
    for (age, (commit, likeness)) in commits.iter().zip(likeness).enumerate() {
        changed.clear();
        changed.extend(commit.files.iter().map(|file| groups[file.index()]));
        changed.sort_unstable();
        changed.dedup();
        let share = faded(age).sqrt() / changed.len() as f32;
        for &group in &changed {
            by_any[group] += share;
            by_alike[group] += share * likeness.powi(2);
        }
    }
    let any: f32 = by_any.iter().sum();
    let alike: f32 = by_alike.iter().sum();
    let lift = |group: usize| ((by_alike[group] * any / by_any[group] + PRIOR_COMMITS) / (alike + PRIOR_COMMITS)).ln();
    groups.into_iter().map(lift).collect()
}
