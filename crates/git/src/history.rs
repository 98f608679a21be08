//! Which files the latest commits changed, and which of them tend to change together.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use crate::{Error, Repository, log};

/// What changes together, and how much, is told from this many. Older habits say little of today's code.
const RECENT_COMMITS: usize = 1000;
/// With fewer commits, what changed together is chance.
pub const MIN_COMMITS: usize = 20;
/// A commit of more files is a reformatting, a move or an import, and says nothing of any two of them.
const MAX_FOCUSED_FILES: usize = 30;
/// Up to this many files, a commit counts in full.
const FULL_WEIGHT_FILES: usize = 8;
const MIN_TOGETHER: usize = 3;
const MIN_STRENGTH: f32 = 0.4;

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct History {
    /// The newest first, without merges and without those that changed nothing under the root.
    pub commits: Vec<Commit>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Commit {
    pub id: String,
    pub subject: String,
    /// The files that it changed under the root, by the names that they have at HEAD.
    pub files: Vec<String>,
    pub adds_files: bool,
    /// It changed too many files to be about any of them.
    pub sweeping: bool,
}

/// A file that usually changes when another does.
#[derive(Clone, Debug, PartialEq)]
pub struct CoChange<'h> {
    pub path: &'h str,
    /// The commits that changed both.
    pub together: usize,
    /// The commits that changed the other. Sweeping commits are in neither count.
    pub of: usize,
    /// `together / of`, where a commit of many files counts for less.
    pub strength: f32,
}

impl Repository {
    /// The latest [`log::MAX_COMMITS`] commits. Git's listing of them is kept in the file `cache`.
    pub fn history(&self, cache: Option<&Path>) -> Result<History, Error> {
        let Some(head) = self.head()? else { return Ok(History::default()) };
        let listing = self.listing(&head, cache)?;
        let mut current_names = HashMap::new();
        let mut commits = Vec::new();
        for logged in log::parse(&listing) {
            let mut files = Vec::new();
            let mut adds_files = false;
            for change in &logged.changes {
                let current = current_names.get(change.path).copied().unwrap_or(change.path);
                current_names.extend(change.renamed_from.map(|old_name| (old_name, current)));
                files.extend(self.in_root(current).map(str::to_owned));
                adds_files |= change.is_new;
            }
            if !files.is_empty() {
                commits.push(Commit {
                    id: logged.id.to_owned(),
                    subject: logged.subject.to_owned(),
                    files,
                    adds_files,
                    sweeping: logged.changes.len() > MAX_FOCUSED_FILES,
                });
            }
        }
        Ok(History { commits })
    }
}

impl History {
    /// Whether there is enough of it to predict from.
    pub fn is_enough(&self) -> bool {
        self.focused().count() >= MIN_COMMITS
    }

    /// The files that usually change when `path` does, the likeliest first. Some may no longer exist.
    pub fn changed_with(&self, path: &str) -> Vec<CoChange<'_>> {
        let commits: Vec<_> = self.focused().filter(|commit| commit.files.iter().any(|file| file == path)).collect();
        let mut partners = BTreeMap::<&str, (usize, f32)>::new();
        for commit in &commits {
            let weight = (FULL_WEIGHT_FILES as f32 / commit.files.len() as f32).min(1.0);
            for file in commit.files.iter().filter(|&file| file != path) {
                let (together, weights) = partners.entry(file).or_default();
                *together += 1;
                *weights += weight;
            }
        }
        let of = commits.len();
        let all = partners.into_iter().map(|(path, (together, weights))| CoChange {
            path,
            together,
            of,
            strength: weights / of as f32,
        });
        let mut usual: Vec<_> =
            all.filter(|partner| partner.together >= MIN_TOGETHER && partner.strength >= MIN_STRENGTH).collect();
        usual.sort_by(|a, b| b.strength.total_cmp(&a.strength));
        usual
    }

    pub fn recent(&self) -> &[Commit] {
        &self.commits[..self.commits.len().min(RECENT_COMMITS)]
    }

    /// The recent commits that are not sweeping.
    pub fn focused(&self) -> impl Iterator<Item = &Commit> + Clone {
        self.recent().iter().filter(|commit| !commit.sweeping)
    }
}
