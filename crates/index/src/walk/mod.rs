//! Finding the files that count: those that git would track, without dependencies and build output.

mod parts;
mod work_trees;

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError, mpsc};

use dashmap::DashMap;
use ignore::{DirEntry, WalkBuilder, WalkState};
use lodemap_git::{Folders, Repository};
use lodemap_system::{FileState, RealPath, with_slashes};

use crate::listing::{Listed, Listing};
use crate::read::{MAX_FILE_BYTES, SkipReason};
use crate::repository::{self, GitFolders};
use crate::stamp::{Clock, Stamp};
use crate::{Control, Error};

/// A root with more files is refused.
pub const MAX_FILES: usize = 500_000;

const EXCLUDED_NAMES: [&str; 6] = [".git", ".hg", ".jj", ".svn", "__pycache__", "node_modules"];
/// A folder that holds one of these is a virtual environment or a tool's cache, such as Cargo's `target`.
const EXCLUDING_MARKERS: [&str; 3] = ["pyvenv.cfg", "conda-meta", "CACHEDIR.TAG"];

pub(crate) fn walk(folders: &Folders, cache_dir: &Path, control: &Control) -> Result<Listing, Error> {
    if folders.is_joined() { parts::walk(folders, cache_dir, control) } else { walk_whole(folders, cache_dir, control) }
}

fn walk_whole(root: &Path, cache_dir: &Path, control: &Control) -> Result<Listing, Error> {
    fs::read_dir(root).map_err(|source| Error::Root { root: root.to_owned(), source })?;
    let clock = Clock::now();
    let surroundings = clock.stamp_all(&repository::surroundings(root));
    let repository = Repository::discover(root);
    let walk = Arc::new(Walk {
        root: root.to_owned(),
        cache_dir: cache_dir.to_owned(),
        repository: repository.as_ref().map(Repository::top).and_then(GitFolders::at),
        clock,
        files: DashMap::new(),
        guards: DashMap::new(),
        nested: Mutex::default(),
        count: AtomicUsize::new(0),
    });
    let (_, mut tracked) = rayon::join(|| walk.guard_system_settings(), || walk.all(repository.as_ref(), control));
    if walk.files.is_empty() && repository.is_some_and(|repository| walk.is_ignored_whole(&repository)) {
        // The enclosing repository ignores the whole root, which was asked for all the same.
        tracked.extend(walk.all(None, control));
    }
    control.check()?;
    if walk.count.load(Ordering::Relaxed) > MAX_FILES {
        return Err(Error::TooManyFiles { root: root.to_owned() });
    }
    tracked.iter().for_each(|path| walk.add_tracked(path));

    let mut files: Vec<Listed> = walk.files.iter().map(|file| file.value().clone()).collect();
    files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    let links = files.iter_mut().filter(|file| file.skip == Some(SkipReason::Link));
    links.for_each(|link| walk.follow(link));
    let mut guards: Vec<_> = walk.guards.iter().map(|guard| (guard.key().clone(), *guard.value())).collect();
    guards.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    Ok(Listing { files, guards: Arc::new(guards), surroundings })
}

/// What the walking threads share.
struct Walk {
    root: PathBuf,
    cache_dir: PathBuf,
    repository: Option<GitFolders>,
    clock: Clock,
    files: DashMap<Arc<str>, Listed>,
    guards: DashMap<String, Stamp>,
    /// The tops of the repositories that were met and are yet to be walked, each under its own rules.
    nested: Mutex<Vec<PathBuf>>,
    count: AtomicUsize,
}

impl Walk {
    fn run(self: &Arc<Walk>, mut builder: WalkBuilder, control: &Control) -> Vec<Listed> {
        let (filter, (sender, receiver)) = (Arc::clone(self), mpsc::channel());
        builder.filter_entry(move |entry| filter.admits(entry)).build_parallel().run(|| {
            Box::new(|entry| {
                match entry {
                    Ok(entry) if is_folder(&entry) => {}
                    Ok(entry) => {
                        self.count.fetch_add(1, Ordering::Relaxed);
                        let path = entry.path();
                        let is_link = entry.path_is_symlink();
                        _ = sender.send(if is_link { self.skipped(path, SkipReason::Link) } else { self.file(path) });
                    }
                    Err(error) => self.note_error(&error),
                }
                let stop = control.is_cancelled() || self.count.load(Ordering::Relaxed) > MAX_FILES;
                if stop { WalkState::Quit } else { WalkState::Continue }
            })
        });
        receiver.try_iter().collect()
    }

    fn admits(&self, entry: &DirEntry) -> bool {
        let path = entry.path();
        if has_excluded_name(path) || path == self.cache_dir {
            return false;
        }
        if entry.file_name().to_str().is_none_or(|name| name.contains(char::is_control)) {
            self.skip(path, SkipReason::Name);
            return false;
        }
        !is_folder(entry) || self.enters(path)
    }

    fn enters(&self, folder: &Path) -> bool {
        if folder.ends_with("target") && folder.with_file_name("Cargo.toml").exists() {
            return false;
        }
        self.guard(folder);
        if EXCLUDING_MARKERS.iter().any(|marker| folder.join(marker).exists()) {
            return false;
        }
        let nested = GitFolders::at(folder);
        if nested.as_ref().zip(self.repository.as_ref()).is_some_and(|(nested, own)| nested.common == own.common) {
            return false;
        }
        if !self.has_sound_rules(folder) {
            self.skip(folder, SkipReason::IgnoreFile);
            return false;
        }
        let Some(nested) = nested else { return true };
        nested.rule_files().iter().for_each(|file| self.guard(file));
        if !nested.head_file().exists() {
            return true;
        }
        self.nested.lock().unwrap_or_else(PoisonError::into_inner).push(folder.to_owned());
        false
    }

    /// Whether the folder's `.gitignore`, if it has one, is safe to read: a pipe or a link to a device would never end.
    fn has_sound_rules(&self, folder: &Path) -> bool {
        let rules = folder.join(".gitignore");
        let Ok(metadata) = fs::metadata(&rules) else { return true };
        self.guard(&rules);
        metadata.is_dir() || (metadata.is_file() && metadata.len() <= MAX_FILE_BYTES && self.inside(&rules).is_some())
    }

    fn file(&self, path: &Path) -> Listed {
        match FileState::of(path) {
            Ok(state) if state.metadata.is_file() => Listed::new(self.relative(path).into(), &state, self.clock),
            Ok(_) => self.skipped(path, SkipReason::Special),
            Err(_) => self.skipped(path, SkipReason::Unreadable),
        }
    }

    fn add_tracked(&self, path: &Path) {
        let folders = || path.ancestors().take_while(|folder| folder.starts_with(&self.root) && *folder != self.root);
        if folders().any(has_excluded_name) || path.to_string_lossy().contains(char::is_control) {
            return;
        }
        folders().skip(1).for_each(|folder| self.guard(folder));
        if path.is_file() && self.inside(path).is_some_and(|real| real == path) {
            self.keep([self.file(path)]);
        }
    }

    /// A link counts if it leads to a file that does.
    fn follow(&self, link: &mut Listed) {
        let path = self.root.join(&*link.path);
        let target = self.inside(&path).map(|target| self.relative(&target));
        let counts = target.and_then(|target| self.files.get(&*target)).is_some_and(|target| target.skip.is_none());
        if counts {
            *link = self.file(&path);
        }
    }

    fn note_error(&self, error: &ignore::Error) {
        match error {
            ignore::Error::WithDepth { err, .. } => self.note_error(err),
            ignore::Error::WithPath { path, err } if err.is_io() && path.starts_with(&self.root) => {
                self.skip(path, SkipReason::Unreadable);
            }
            // Like git, the walk passes over a rule that it cannot read.
            _ => {}
        }
    }

    fn skipped(&self, path: &Path, reason: SkipReason) -> Listed {
        let path = self.relative(path).replace(char::is_control, "\u{fffd}").into();
        Listed { path, stamp: Stamp::ABSENT, bytes: 0, skip: Some(reason) }
    }

    fn skip(&self, path: &Path, reason: SkipReason) {
        self.count.fetch_add(1, Ordering::Relaxed);
        self.keep([self.skipped(path, reason)]);
    }

    fn keep(&self, files: impl IntoIterator<Item = Listed>) {
        for file in files {
            self.files.insert(Arc::clone(&file.path), file);
        }
    }

    fn guard(&self, path: &Path) {
        self.guards.insert(self.relative(path), self.clock.stamp_at(path));
    }

    /// Where `path` leads through any links, if that is under the root.
    fn inside(&self, path: &Path) -> Option<PathBuf> {
        path.real_path().ok().filter(|real| real.starts_with(&self.root))
    }

    fn relative(&self, path: &Path) -> String {
        with_slashes(path.strip_prefix(&self.root).unwrap_or(path))
    }
}

fn is_folder(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|kind| kind.is_dir())
}

fn has_excluded_name(path: &Path) -> bool {
    path.file_name().is_some_and(|name| EXCLUDED_NAMES.iter().any(|excluded| name == *excluded))
}
