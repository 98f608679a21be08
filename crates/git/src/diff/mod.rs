//! Which files differ between two states of the tree. Contents are read only on request.

mod hidden;
mod lfs;

use std::path::Path;

use crate::status::{Entry, Mode, Status, Statuses};
use crate::{Blob, Error, Repository};

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Diff {
    /// By path. A renamed file is one removal and one addition.
    pub files: Vec<FileChange>,
    /// The files in which the new state differs from the work tree; `None` for one that it lacks.
    pub overlay: Vec<(String, Option<Version>)>,
    /// Files with an unresolved merge conflict.
    pub conflicted: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct FileChange {
    pub path: String,
    /// `None` for a file that is added.
    pub old: Option<Version>,
    /// `None` for a file that is removed.
    pub new: Option<Version>,
    /// Whether git or a patch lists it. Any other file only lies in the work tree.
    pub is_listed: bool,
    pub aspect: Option<Aspect>,
}

/// What has changed about a path beside its content, which may be the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Aspect {
    MadeExecutable,
    NoLongerExecutable,
    /// It has left the index, and is still in the work tree.
    NoLongerTracked,
    /// A submodule or nested repository, whose changed files are in the diff too.
    Submodule,
    /// One whose files could not be compared.
    UnreadSubmodule,
}

/// Where one version of a file is.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Version {
    /// In the work tree.
    OnDisk,
    Blob(Blob),
    /// Read already, or made by a patch.
    Bytes(Vec<u8>),
    /// A link, a submodule or the result of a binary patch.
    Opaque,
}

impl Repository {
    /// From HEAD to the work tree, untracked files included.
    pub fn uncommitted(&self) -> Result<Diff, Error> {
        self.to_work_tree(None)
    }

    /// The same for some paths alone, which spares git a look at every other file.
    pub fn uncommitted_among(&self, paths: &[String]) -> Result<Diff, Error> {
        if paths.is_empty() {
            return Ok(Diff::default());
        }
        // Git does not answer for a path inside another repository.
        let mut folders = paths.iter().flat_map(|path| path.match_indices('/').map(|(at, _)| &path[..at]));
        if folders.any(|folder| self.on_disk(folder).join(".git").exists()) {
            return self.uncommitted();
        }
        let only = Some(paths.iter().map(|path| format!("{}{path}", self.prefix)).collect());
        Repository { top: self.top.clone(), prefix: self.prefix.clone(), only, config: self.config.clone() }
            .uncommitted()
    }

    /// From HEAD to the index.
    pub fn staged(&self) -> Result<Diff, Error> {
        let mut diff = Diff::default();
        for (path, status) in self.statuses()?.into_iter().filter(|(path, _)| !path.ends_with('/')) {
            if status.is_conflicted {
                return Err(Error::Unmerged(path));
            }
            let new = status.index.as_ref().map(|entry| self.version(entry));
            if status.is_unstaged {
                diff.overlay.push((path.clone(), new.clone()));
            }
            if status.base != status.index {
                let aspect = aspect(status.base.as_ref(), status.index.map(|entry| entry.mode));
                let old = status.base.map(|entry| self.version(&entry));
                diff.files.push(FileChange { path, old, new, is_listed: true, aspect });
            }
        }
        Ok(diff)
    }

    /// From the merge base of `reference` and HEAD to the work tree.
    pub fn since(&self, reference: &str) -> Result<Diff, Error> {
        let head = self.head()?.ok_or(Error::NoCommits)?;
        let commit = self.commit(reference)?.ok_or_else(|| Error::UnknownRef(reference.to_owned()))?;
        let Some(base) = self.line(&["merge-base", &commit, &head])? else {
            let error = if self.is_shallow()? { Error::Shallow } else { Error::Unrelated };
            return Err(error(reference.to_owned()));
        };
        self.to_work_tree(Some(&base))
    }

    /// From `base`, or else from HEAD.
    fn to_work_tree(&self, base: Option<&str>) -> Result<Diff, Error> {
        let (statuses, tracked_apart) = std::thread::scope(|scope| {
            let listing = scope.spawn(|| self.tracked_apart());
            let statuses = base.map_or_else(|| self.statuses(), |base| self.statuses_since(base));
            (statuses, listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
        });
        let mut statuses = statuses?;
        let mut diff = Diff::default();
        let (submodules, unwatched) =
            tracked_apart?.into_iter().partition(|tracked| tracked.entry.mode == Mode::Submodule);
        self.add_hidden_edits(&mut statuses, unwatched)?;
        for submodule in submodules {
            let status = statuses.remove(&submodule.path);
            self.add_submodule(&mut diff, submodule.path, status);
        }
        self.add_files(&mut diff, statuses);
        diff.files.sort_by(|a, b| a.path.cmp(&b.path));
        self.drop_unchanged_large_files(&mut diff);
        Ok(diff)
    }

    fn add_files(&self, diff: &mut Diff, statuses: Statuses) {
        for (path, status) in statuses {
            if let Some(folder) = path.strip_suffix('/') {
                // With a file as its `.git`, it is another worktree, which has a diff of its own.
                if self.on_disk(folder).join(".git").is_dir() {
                    self.add_submodule(diff, folder.to_owned(), None);
                }
                continue;
            }
            diff.conflicted.extend(status.is_conflicted.then(|| path.clone()));
            // Once it is ignored as well, git no longer says that it is there.
            let is_left = status.base.is_some() && !status.is_tracked && is_file(&self.on_disk(&path));
            let aspect =
                if is_left { Some(Aspect::NoLongerTracked) } else { aspect(status.base.as_ref(), status.on_disk) };
            let old = status.base.map(|entry| self.version(&entry));
            let new = (status.on_disk.is_some() || is_left).then_some(Version::OnDisk);
            if old.is_some() || new.is_some() {
                diff.files.push(FileChange { is_listed: status.is_tracked || old.is_some(), path, old, new, aspect });
            }
        }
    }

    /// Adds the files that differ from the commit that was recorded for it. `status` is `None` if that is checked out.
    fn add_submodule(&self, diff: &mut Diff, path: String, status: Option<Status>) {
        let recorded = status.as_ref().and_then(|status| status.base.as_ref());
        let is_new = status.is_some() && recorded.is_none_or(|entry| entry.mode != Mode::Submodule);
        let nested = self.nested(&path);
        if nested.is_none() && status.is_none() {
            return;
        }
        let compare = |nested: Repository| nested.to_work_tree(recorded.map(|entry| entry.id.as_str())).ok();
        let aspect = match nested.filter(|_| !is_new).and_then(compare) {
            Some(inner) if inner.files.is_empty() && status.is_none() => return,
            Some(inner) => {
                let outer = |inner: String| format!("{path}/{inner}");
                diff.conflicted.extend(inner.conflicted.into_iter().map(outer));
                diff.files.extend(inner.files.into_iter().map(|file| FileChange { path: outer(file.path), ..file }));
                Aspect::Submodule
            }
            None => Aspect::UnreadSubmodule,
        };
        let old = (!is_new).then_some(Version::Opaque);
        diff.files.push(FileChange { path, old, new: Some(Version::Opaque), is_listed: true, aspect: Some(aspect) });
    }

    fn version(&self, entry: &Entry) -> Version {
        match entry.mode {
            Mode::Plain | Mode::Executable => Version::Blob(self.blob(entry.id.clone())),
            Mode::Link | Mode::Submodule => Version::Opaque,
        }
    }
}

fn aspect(old: Option<&Entry>, new: Option<Mode>) -> Option<Aspect> {
    match (old.map(|entry| entry.mode), new) {
        (Some(Mode::Plain), Some(Mode::Executable)) => Some(Aspect::MadeExecutable),
        (Some(Mode::Executable), Some(Mode::Plain)) => Some(Aspect::NoLongerExecutable),
        (Some(Mode::Submodule), _) | (_, Some(Mode::Submodule)) => Some(Aspect::UnreadSubmodule),
        _ => None,
    }
}

/// Whether a file has this very name, where the file system may ignore letter case.
fn is_file(path: &Path) -> bool {
    let is_listed = |folder: &Path| {
        folder.read_dir().into_iter().flatten().flatten().any(|entry| Some(&*entry.file_name()) == path.file_name())
    };
    path.symlink_metadata().is_ok_and(|metadata| metadata.is_file()) && path.parent().is_some_and(is_listed)
}
