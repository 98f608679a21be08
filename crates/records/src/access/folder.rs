//! Which of the logs under a folder's key is that of the repository that lies there now.
//!
//! The first tenant of a folder has its path as the key, and a later one `PATH#2`, and so on.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::UNIX_EPOCH;

use lodemap_git::Repository;
use lodemap_ledger::{Lineage, Tenant, Time};
use lodemap_store::{Catalog, Ending};
use lodemap_system::{RealPath, birthmark, with_slashes};

use crate::{Result, WorkTree};

/// How many entries are searched for commits, in a log that has no tenant.
const WITNESSES: i64 = 200;

pub(super) struct Folder {
    pub(super) key: String,
    path: PathBuf,
    birth: Option<Birth>,
    kind: Kind,
    /// Of its git folder.
    git_birth: Option<Birth>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Plain,
    /// That of this checkout's repository.
    Own,
    /// A work tree that this checkout is a clone of.
    Origin,
    /// A remote that is bare or gone, which like a URL names whatever is pushed there.
    Bare,
}

/// What a folder keeps when it is moved, and no folder in its place has.
struct Birth {
    mark: String,
    time: Time,
}

/// A checkout's log under a folder's key.
pub(super) struct Tenancy {
    /// The folder's key.
    pub(super) folder: String,
    pub(super) key: String,
    /// As it was last registered.
    pub(super) tenant: Option<Tenant>,
    /// Whether anything has been written under the key.
    pub(super) has_log: bool,
    /// The keys of other repositories that lay in the folder.
    pub(super) predecessors: Vec<String>,
}

impl Folder {
    pub(super) fn plain(path: &Path) -> Folder {
        Folder::new(path, Kind::Plain, None)
    }

    /// That of the main work tree.
    pub(super) fn of(repository: &Repository) -> Folder {
        let marker = repository.top().join(".git");
        let git = if marker.is_dir() { marker } else { repository.common_dir().unwrap_or(marker) };
        Folder::new(&git, Kind::Own, Birth::of(&git))
    }

    pub(super) fn cloned(path: &Path) -> Folder {
        let folder = Folder::plain(&path.real_path().unwrap_or(path.to_owned()));
        let git = folder.path.join(".git");
        Folder { kind: if git.is_dir() { Kind::Origin } else { Kind::Bare }, git_birth: Birth::of(&git), ..folder }
    }

    /// Without a final `.git`, so that `git init` does not change the key.
    fn new(path: &Path, kind: Kind, git_birth: Option<Birth>) -> Folder {
        let path = path.parent().filter(|_| path.ends_with(".git")).unwrap_or(path);
        Folder { key: with_slashes(path), path: path.to_owned(), birth: Birth::of(path), kind, git_birth }
    }

    pub(super) fn tenancy(&self, tree: &WorkTree, store: &Catalog<'_>) -> Result<Tenancy> {
        let tenants = store.tenants(&self.key)?;
        if let Some(tenant) = self.recognise(tree, &tenants) {
            return Ok(Tenancy {
                folder: self.key.clone(),
                key: tenant.key.clone(),
                tenant: Some(tenant.clone()),
                has_log: true,
                predecessors: Vec::new(),
            });
        }

        let mut key = self.key.clone();
        let mut predecessors = Vec::new();
        loop {
            if self.kind == Kind::Bare || !tenants.iter().any(|tenant| tenant.key == key) {
                let ending = store.ending(&key)?;
                if ending.as_ref().map_or(Ok(true), |ending| self.may_have_written(tree, store, &key, ending))? {
                    return Ok(Tenancy {
                        folder: self.key.clone(),
                        key,
                        tenant: None,
                        has_log: ending.is_some(),
                        predecessors,
                    });
                }
            }
            predecessors.push(key);
            key = format!("{}#{}", self.key, predecessors.len() + 1);
        }
    }

    /// Whether this is the very folder that a tenant was, wherever that lay.
    pub(super) fn was(&self, tenant: &Tenant) -> bool {
        is_same(self.birth.as_ref(), tenant.folder.as_ref()) == Some(true) || self.has_git_folder_of(tenant)
    }

    /// The tenant as it is now, if it is this checkout's to register and differs from what is registered.
    pub(super) fn due(&self, tree: &WorkTree, tenancy: &Tenancy) -> Option<Tenant> {
        let before = tenancy.tenant.as_ref();
        let repository = match self.kind {
            Kind::Plain => None,
            Kind::Bare => return None,
            // A clone's commits need not be in the folder, so it only stands in until the folder itself writes.
            Kind::Origin if before.is_some() => return None,
            Kind::Own | Kind::Origin => Some(self.lineage(tree, before.and_then(|tenant| tenant.repository.as_ref()))),
        };
        let tenant = Tenant { key: tenancy.key.clone(), folder: mark(self.birth.as_ref()), repository };
        (before != Some(&tenant)).then_some(tenant)
    }

    /// The root takes a walk of the whole history, so it is only looked for when that may be another.
    fn lineage(&self, tree: &WorkTree, before: Option<&Lineage>) -> Lineage {
        let Lineage { root, head, .. } = before.cloned().unwrap_or_default();
        let git = tree.repository();
        let has_continued = head.as_ref().is_some_and(|head| {
            Some(head) == tree.head() || git.is_some_and(|git| git.descends_from(head).unwrap_or(false))
        });
        let new_root = if has_continued { None } else { git.and_then(|git| git.root_commit().ok()?) };
        Lineage { folder: mark(self.git_birth.as_ref()), root: new_root.or(root), head: tree.head().cloned().or(head) }
    }

    /// The checkout's own git folder is the surest sign, and costs no question to git. A clone may have outlived the
    /// repository in its origin's folder, so there its own commits come first.
    fn recognise<'t>(&self, tree: &WorkTree, tenants: &'t [Tenant]) -> Option<&'t Tenant> {
        let by_birth = || tenants.iter().find(|tenant| self.has_git_folder_of(tenant));
        let by_commits = || tenants.iter().find(|tenant| self.has_any(tree, &tenant.commits().cloned().collect()));
        let for_want_of_doubt = || tenants.iter().find(|tenant| self.may_be(tenant));
        match self.kind {
            Kind::Plain => for_want_of_doubt(),
            Kind::Own => by_birth().or_else(by_commits).or_else(for_want_of_doubt),
            Kind::Origin => by_commits().or_else(by_birth).or_else(for_want_of_doubt),
            Kind::Bare => by_commits(),
        }
    }

    fn has_git_folder_of(&self, tenant: &Tenant) -> bool {
        let theirs = tenant.repository.as_ref().and_then(|lineage| lineage.folder.as_ref());
        is_same(self.git_birth.as_ref(), theirs) == Some(true)
    }

    /// Whether nothing tells this folder from a tenant whose commits it does not have.
    fn may_be(&self, tenant: &Tenant) -> bool {
        match (&tenant.repository, self.kind) {
            // A plain folder has nothing but its path that outlasts a backup, or a container.
            (None, Kind::Plain) => true,
            // `git init` was run in it, or its git folder was removed.
            (None, _) | (Some(_), Kind::Plain) => is_same(self.birth.as_ref(), tenant.folder.as_ref()) != Some(false),
            (Some(lineage), _) => {
                tenant.commits().next().is_none() && is_same(self.git_birth.as_ref(), lineage.folder.as_ref()).is_none()
            }
        }
    }

    /// Judges a log that has no tenant, as the first release left it, by what its entries give away.
    fn may_have_written(&self, tree: &WorkTree, store: &Catalog<'_>, key: &str, ending: &Ending) -> Result<bool> {
        let birth = if self.kind == Kind::Plain { &self.birth } else { &self.git_birth };
        let was_there = birth.as_ref().map(|birth| birth.time <= ending.time);
        if self.kind == Kind::Bare || was_there == Some(true) {
            return Ok(true);
        }
        let mut commits = store.commits(key, ending, WITNESSES)?;
        if ending.is_linked {
            let joined = store.destination(key)?;
            if let Some(ending) = store.ending(&joined)? {
                commits.extend(store.commits(&joined, &ending, WITNESSES)?);
            }
        }
        if !commits.is_empty() {
            return Ok(self.has_any(tree, &commits));
        }
        // A link was left by a repository that has since gained a remote or moved, so a later one must prove its claim.
        Ok(was_there.is_none() || !(ending.is_linked || self.is_all_newer(tree, ending.time)))
    }

    /// Whether neither the folder nor the history existed at `time`. A restored backup has an older history.
    fn is_all_newer(&self, tree: &WorkTree, time: Time) -> bool {
        let founded = || tree.repository()?.founded().ok()?;
        self.birth.as_ref().is_some_and(|birth| birth.time > time)
            && founded().is_some_and(|seconds| seconds.saturating_mul(1000) > time)
    }

    /// If git cannot say, it is taken to. A shallow clone lacks most commits, so it goes by its origin's.
    fn has_any(&self, tree: &WorkTree, commits: &BTreeSet<String>) -> bool {
        let has_any = |git: &Repository| git.present(commits).map_or(true, |present| !present.is_empty());
        let Some(own) = tree.repository().filter(|_| self.kind != Kind::Plain) else { return false };
        let goes_by_origin = || self.kind == Kind::Origin && own.is_shallow().unwrap_or(false);
        has_any(own) || goes_by_origin() && Repository::discover(&self.path).is_some_and(|origin| has_any(&origin))
    }
}

impl Birth {
    fn of(folder: &Path) -> Option<Birth> {
        let metadata = folder.metadata().ok()?;
        // File systems that were made from an image give zero.
        let created = metadata.created().ok()?.duration_since(UNIX_EPOCH).ok().filter(|since| !since.is_zero())?;
        Some(Birth { mark: birthmark(folder, created).ok()?, time: created.as_millis().try_into().ok()? })
    }
}

fn mark(birth: Option<&Birth>) -> Option<String> {
    birth.map(|birth| birth.mark.clone())
}

/// None if either is not known.
fn is_same(birth: Option<&Birth>, mark: Option<&String>) -> Option<bool> {
    Some(birth?.mark == *mark?)
}
