//! The files that a claim is about, and which checkout has them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use lodemap_git::{Modes, Repository};
use lodemap_ledger::Baseline;
use lodemap_ledger::work::{Footprint, Work};
use lodemap_system::RealPath;

use super::content::content_hash;
use super::diff::changed_files;
use crate::{Checkout, Result, WorkTree};

/// A claim is stored, so it names no more files than this.
const MAX_FILES: usize = 500;

/// Where the edits of claimed work are.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Whereabouts {
    Here(Presence),
    /// In another worktree, or in part above this root.
    Root(PathBuf),
    /// In no worktree of this clone, as when its branch has not been fetched.
    Absent,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Presence {
    /// The files that are no longer as they were claimed.
    pub changed: Vec<String>,
    /// That is all of them, and it was claimed elsewhere. It may have been merged and edited, or never have arrived.
    pub is_doubtful: bool,
}

/// How well one root bears a claim out. The greater is the likelier.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// How many of the claimed edits it has exactly.
    same: usize,
    /// The claim was made there, and its files are still edited.
    is_origin: bool,
}

struct Claimed<'w> {
    footprint: &'w Footprint,
    /// The baseline's.
    commit: Option<&'w String>,
    /// By their paths from the root.
    files: BTreeMap<&'w str, &'w Option<String>>,
}

/// That of the edits since a baseline. There is none outside a git repository.
pub fn footprint(checkout: &Checkout<'_>, baseline: &Baseline) -> Result<Option<Footprint>> {
    let Some(repository) = checkout.tree.repository() else { return Ok(None) };
    let changed = changed_files(checkout, baseline)?.into_iter().flat_map(|changed| changed.own).take(MAX_FILES);
    let modes = Modes::under(checkout.tree.root());
    let files = changed.map(|file| (checkout.stored(&file.path), content_hash(&modes, &file.path)));
    Ok(Some(Footprint { worktree: repository.worktree_name(), files: files.collect() }))
}

pub fn whereabouts(tree: &WorkTree, work: &Work) -> Whereabouts {
    let (Some(footprint), Some(repository)) = (&work.footprint, tree.repository()) else {
        return Whereabouts::Here(Presence::default());
    };
    let claimed = Claimed::under(tree, work, footprint);
    if claimed.files.len() < footprint.files.len() {
        return Whereabouts::Root(repository.top().to_owned());
    }
    let changed: Vec<_> = claimed.changed_in(tree.root()).into_iter().map(str::to_owned).collect();
    // A file can be missing without anyone having removed it, so removals alone do not show that work was merged.
    let has_content = claimed.files.values().any(|hash| hash.is_some());
    if changed.is_empty() && (has_content || claimed.names(repository)) {
        return Whereabouts::Here(Presence::default());
    }

    let here = claimed.fit(tree.root(), repository);
    let others = other_roots(tree.root(), repository).into_iter();
    let best = others.map(|(root, other)| (claimed.fit(&root, &other), root)).max();
    match best.filter(|(fit, _)| *fit > here) {
        Some((_, root)) => Whereabouts::Root(root),
        None if here.same > 0 || here.is_origin || claimed.files.is_empty() => {
            Whereabouts::Here(Presence { changed, is_doubtful: false })
        }
        None if claimed.is_committed_over(repository) => Whereabouts::Here(Presence { changed, is_doubtful: true }),
        None => Whereabouts::Absent,
    }
}

/// The claimed files under the root that are no longer as they were claimed.
pub(super) fn changed_files_of(tree: &WorkTree, work: &Work) -> Vec<String> {
    let changed =
        work.footprint.iter().flat_map(|footprint| Claimed::under(tree, work, footprint).changed_in(tree.root()));
    changed.map(str::to_owned).collect()
}

/// The stored paths of all the files that a claim is about, unless it names only the first.
pub(super) fn all_files(work: &Work) -> Option<BTreeSet<String>> {
    let files = &work.footprint.as_ref()?.files;
    (files.len() < MAX_FILES).then(|| files.keys().cloned().collect())
}

impl Whereabouts {
    pub fn presence(&self) -> Option<&Presence> {
        if let Whereabouts::Here(presence) = self { Some(presence) } else { None }
    }

    pub fn is_here(&self) -> bool {
        self.presence().is_some()
    }
}

impl<'w> Claimed<'w> {
    fn under(tree: &WorkTree, work: &'w Work, footprint: &'w Footprint) -> Claimed<'w> {
        let files = footprint.files.iter().filter_map(|(path, hash)| Some((path.strip_prefix(tree.prefix())?, hash)));
        Claimed { footprint, commit: work.terms.baseline.commit.as_ref(), files: files.collect() }
    }

    fn names(&self, repository: &Repository) -> bool {
        repository.worktree_name() == self.footprint.worktree
    }

    fn changed_in(&self, root: &Path) -> Vec<&'w str> {
        let modes = Modes::under(root);
        let differing = self.files.iter().filter(|&(path, &hash)| content_hash(&modes, path) != *hash);
        differing.map(|(&path, _)| path).collect()
    }

    fn fit(&self, root: &Path, repository: &Repository) -> Fit {
        let changed = self.changed_in(root);
        let diff = self.commit.and_then(|commit| repository.since(commit).ok()).unwrap_or_default();
        let edited: BTreeSet<&str> = diff.files.iter().map(|file| file.path.as_str()).collect();
        let unchanged = self.files.iter().filter(|(path, _)| !changed.contains(path));
        let is_edited = self.files.is_empty() || self.files.keys().any(|path| edited.contains(path));
        Fit {
            same: unchanged.filter(|(path, hash)| hash.is_some() || edited.contains(*path)).count(),
            is_origin: is_edited && self.names(repository),
        }
    }

    /// Whether commits since the baseline have changed every claimed file, as a merge of the work would have.
    fn is_committed_over(&self, repository: &Repository) -> bool {
        let committed = self.commit.and_then(|commit| repository.committed_since(commit).ok()).unwrap_or_default();
        self.files.keys().all(|path| committed.iter().any(|committed| committed == path))
    }
}

/// The same part of each other worktree.
fn other_roots(root: &Path, repository: &Repository) -> Vec<(PathBuf, Repository)> {
    let tops = repository.worktrees().unwrap_or_default().into_iter();
    let roots = tops.filter_map(|top| top.join(repository.prefix()).real_path().ok()).filter(|other| other != root);
    let found = roots.filter_map(|root| Repository::discover(&root).map(|other| (root, other)));
    found.filter(|(_, other)| other.prefix() == repository.prefix() && repository.has_worktree(other)).collect()
}
