//! The files that a claim is about, and which checkout has them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

use lodemap_git::Repository;
use lodemap_ledger::Baseline;
use lodemap_ledger::work::{Footprint, Work};
use xxhash_rust::xxh3::xxh3_64;

use super::diff::changed_files;
use crate::work_tree::is_executable;
use crate::{Checkout, Result, WorkTree};

/// A claim is stored, so it names no more files than this.
const MAX_FILES: usize = 500;
/// Of a larger file, the start and the size tell it from another.
const HASHED_BYTES: u64 = 1 << 20;

/// Where the edits of claimed work are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    /// With the files that are no longer as they were claimed.
    Here { changed: Vec<String> },
    /// The same root in another worktree.
    Worktree(PathBuf),
    /// In no worktree of this clone, as when its branch has not been fetched.
    Absent,
}

impl Whereabouts {
    pub fn is_here(&self) -> bool {
        matches!(self, Whereabouts::Here { .. })
    }
}

/// How well one root bears a claim out. The greater is the likelier.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// How many files are as they were claimed, and how many are that or else edited.
    same: usize,
    edited: usize,
    has_its_name: bool,
}

/// That of the edits since a baseline. There is none outside a git repository.
pub fn footprint(checkout: &Checkout<'_>, baseline: &Baseline) -> Result<Option<Footprint>> {
    let Some(repository) = checkout.tree.repository() else { return Ok(None) };
    let changed = changed_files(checkout, baseline)?.into_iter().flatten().take(MAX_FILES);
    let files = changed.map(|file| (checkout.stored(&file.path), content_hash(&checkout.tree.root().join(&file.path))));
    Ok(Some(Footprint { worktree: repository.worktree_name(), files: files.collect() }))
}

/// A root that has all the claimed files as they were claimed needs no other, since the work has been merged into it.
pub fn whereabouts(tree: &WorkTree, work: &Work) -> Whereabouts {
    let (Some(footprint), Some(repository)) = (&work.footprint, tree.repository()) else {
        return Whereabouts::Here { changed: Vec::new() };
    };
    let in_root = footprint.files.iter().filter_map(|(path, hash)| Some((path.strip_prefix(tree.prefix())?, hash)));
    let claimed = Claimed { work, footprint, files: in_root.collect() };
    let changed = claimed.changed_in(tree.root());
    let has_its_name = repository.worktree_name() == footprint.worktree;
    if changed.is_empty() && (!claimed.files.is_empty() || footprint.files.is_empty() && has_its_name) {
        return Whereabouts::Here { changed: Vec::new() };
    }

    let here = claimed.fit(tree.root(), repository);
    let others = other_roots(tree.root(), repository).into_iter();
    let best = others.map(|(root, other)| (claimed.fit(&root, &other), root)).max().filter(|(fit, _)| *fit > here);
    let has_some = |fit: &Fit| fit.edited > 0 || footprint.files.is_empty();
    match best {
        Some((fit, root)) if has_some(&fit) => Whereabouts::Worktree(root),
        _ if has_some(&here) => Whereabouts::Here { changed: changed.into_iter().map(str::to_owned).collect() },
        _ => Whereabouts::Absent,
    }
}

struct Claimed<'w> {
    work: &'w Work,
    footprint: &'w Footprint,
    /// Those under the root, by their paths from it.
    files: BTreeMap<&'w str, &'w Option<String>>,
}

impl<'w> Claimed<'w> {
    fn changed_in(&self, root: &Path) -> Vec<&'w str> {
        let differing = self.files.iter().filter(|&(path, &hash)| content_hash_under(root, path) != *hash);
        differing.map(|(&path, _)| path).collect()
    }

    fn fit(&self, root: &Path, repository: &Repository) -> Fit {
        let changed = self.changed_in(root);
        let commit = self.work.terms.baseline.commit.as_ref().filter(|_| !changed.is_empty());
        let diff = commit.and_then(|commit| repository.since(commit).ok()).unwrap_or_default();
        let edited: BTreeSet<&str> = diff.files.iter().map(|file| file.path.as_str()).collect();
        let same = self.files.len() - changed.len();
        Fit {
            same,
            edited: same + changed.iter().filter(|path| edited.contains(*path)).count(),
            has_its_name: repository.worktree_name() == self.footprint.worktree,
        }
    }
}

/// The same part of each other worktree.
fn other_roots(root: &Path, repository: &Repository) -> Vec<(PathBuf, Repository)> {
    let tops = repository.worktrees().unwrap_or_default().into_iter();
    let roots = tops.filter_map(|top| top.join(repository.prefix()).canonicalize().ok()).filter(|other| other != root);
    let found = roots.filter_map(|root| Repository::discover(&root).map(|other| (root, other)));
    found.filter(|(_, other)| other.prefix() == repository.prefix() && repository.has_worktree(other)).collect()
}

/// A stored path is anyone's word, so what it leads to outside the root counts as missing.
fn content_hash_under(root: &Path, path: &str) -> Option<String> {
    let file = root.join(path);
    let is_inside = file.parent()?.canonicalize().is_ok_and(|folder| folder.starts_with(root));
    is_inside.then(|| content_hash(&file)).flatten()
}

/// Of the content and the mode, whatever the line ends. None if nothing is there.
fn content_hash(path: &Path) -> Option<String> {
    let metadata = path.symlink_metadata().ok()?;
    let mut bytes = Vec::new();
    if metadata.is_symlink() {
        bytes = fs::read_link(path).ok()?.into_os_string().into_encoded_bytes();
    } else if metadata.is_file() {
        File::open(path).ok()?.take(HASHED_BYTES).read_to_end(&mut bytes).ok()?;
        bytes.retain(|&byte| byte != b'\r');
    }
    if metadata.is_file() && metadata.len() > HASHED_BYTES {
        bytes.extend(metadata.len().to_le_bytes());
    }
    let mode = if is_executable(path) { "x" } else { "" };
    Some(format!("{:016x}{mode}", xxh3_64(&bytes)))
}
