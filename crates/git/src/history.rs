//! Which files the latest commits changed, and which of them tend to change together.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Repository};

/// How far back history is read.
pub const MAX_COMMITS: usize = 1000;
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
    pub subject: String,
    /// The files that it changed under the root, by the names that they have at HEAD.
    pub files: Vec<String>,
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
    /// The latest [`MAX_COMMITS`] commits. Git's listing is kept in the file `cache` for as long as HEAD stays.
    pub fn history(&self, cache: Option<&Path>) -> Result<History, Error> {
        let Some(head) = self.head()? else { return Ok(History::default()) };
        // The stamp comes last, so a file that was cut short does not match.
        let stamp = format!("\0\0{head} {MAX_COMMITS}");
        let kept = cache.and_then(|file| fs::read_to_string(file).ok());
        if let Some(listing) = kept.as_deref().and_then(|kept| kept.strip_suffix(&stamp)) {
            return Ok(self.parse_log(listing));
        }
        let listing = self.log(&head)?;
        // A shallow clone can gain history under the same HEAD.
        if let Some(file) = cache
            && !self.is_shallow()?
        {
            // Without a cache the answer is only slower.
            _ = replace(file, &format!("{listing}{stamp}"));
        }
        Ok(self.parse_log(&listing))
    }

    fn log(&self, head: &str) -> Result<String, Error> {
        // A partial clone lacks the contents by which an edited file is known under its new name.
        let partial = self.config()?.iter().any(|(key, _)| key.ends_with(".promisor"));
        let renames = if partial { "-M100%" } else { "-M" };
        let count = format!("--max-count={MAX_COMMITS}");
        let plain = ["--no-ext-diff", "--no-textconv", "--no-color", "--encoding=UTF-8", "-O/dev/null"];
        let listing = ["--no-merges", "--name-status", "-z", "--format=%x01%s", "-l100"];
        self.text(&[&["log", &count, renames], &plain[..], &listing, &[head, "--"]].concat())
    }

    fn parse_log(&self, listing: &str) -> History {
        let mut commits: Vec<(&str, Vec<&str>)> = Vec::new();
        let mut current_names = HashMap::new();
        let mut fields = listing.split('\0');
        while let Some(field) = fields.next() {
            let field = field.trim_start_matches('\n');
            if let Some(subject) = field.strip_prefix('\x01') {
                commits.push((subject, Vec::new()));
                continue;
            }
            let old_name = field.starts_with('R').then(|| fields.next()).flatten();
            let (Some(name), Some((_, files))) = (fields.next(), commits.last_mut()) else { break };
            let current = current_names.get(name).copied().unwrap_or(name);
            current_names.extend(old_name.map(|old_name| (old_name, current)));
            files.push(current);
        }
        let commits = commits.into_iter().map(|(subject, files)| Commit {
            subject: subject.to_owned(),
            sweeping: files.len() > MAX_FOCUSED_FILES,
            files: files.into_iter().filter_map(|path| self.in_root(path)).map(str::to_owned).collect(),
        });
        History { commits: commits.filter(|commit| !commit.files.is_empty()).collect() }
    }
}

/// Puts a file in place by a rename. Like any temporary file, only its owner can read it.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    draft.persist(file)?;
    Ok(())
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

    /// The commits that are not sweeping.
    pub fn focused(&self) -> impl Iterator<Item = &Commit> {
        self.commits.iter().filter(|commit| !commit.sweeping)
    }
}
