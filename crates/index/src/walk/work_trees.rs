//! Walking each repository under the root by its own rules, for which git is asked.

use std::fs;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, PoisonError};

use ignore::WalkBuilder;
use ignore::gitignore::gitconfig_excludes_path;
use lodemap_git::{IgnoreSettings, Repository};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Walk;
use crate::Control;
use crate::read::MAX_FILE_BYTES;
use crate::repository::GitFolders;
use crate::stamp::Stamp;

/// A guard under this name never stands.
const UNANSWERED: &str = ".git/unanswered";

impl Walk {
    /// Walks the root and the repositories in it. Returns the files that are tracked although a rule ignores them.
    ///
    /// Within a repository, rules reach from its top down to the next repository; outside one, from the root down.
    pub(super) fn all(self: &Arc<Walk>, enclosing: Option<&Repository>, control: &Control) -> Vec<PathBuf> {
        self.guard(&self.root);
        let mut tracked = Vec::new();
        match enclosing {
            Some(repository) => tracked = self.work_tree(&self.root, repository, &[], control),
            None => {
                let mut builder = self.builder(&self.root, &Repository::at(&self.root));
                builder.parents(false).require_git(false);
                self.keep(self.run(builder, control));
            }
        }
        let nested_tree = |top: &PathBuf| {
            let around = top.ancestors().skip(1).take_while(|folder| folder.starts_with(&self.root));
            let around: Vec<&Path> = around.filter(|_| enclosing.is_none()).collect();
            self.work_tree(top, &Repository::at(top), &around, control)
        };
        loop {
            let nested = std::mem::take(&mut *self.nested.lock().unwrap_or_else(PoisonError::into_inner));
            if nested.is_empty() {
                return tracked;
            }
            tracked.par_extend(nested.par_iter().flat_map(nested_tree));
        }
    }

    /// Walks one repository from `start`, also under the rules of the folders `around` it, the nearest first.
    fn work_tree(
        self: &Arc<Walk>,
        start: &Path,
        repository: &Repository,
        around: &[&Path],
        control: &Control,
    ) -> Vec<PathBuf> {
        let walk = || {
            let mut builder = self.builder(start, repository);
            for folder in around.iter().rev().filter(|folder| self.has_sound_rules(folder)) {
                builder.current_dir(folder).add_ignore(folder.join(".gitignore"));
            }
            self.run(builder, control)
        };
        let (tracked, mut found) = rayon::join(|| self.answer(repository.tracked()), walk);
        // Without a git that can answer, the rules alone decide.
        let Some(tracked) = tracked.filter(|_| !has_piped_rules(start)) else {
            self.keep(found);
            return Vec::new();
        };
        let prefix_bytes = self.relative(start).len() + usize::from(start != self.root);
        let tracked: FxHashSet<&str> = tracked.iter().map(String::as_str).collect();
        let paths = found.iter().filter_map(|file| file.path.get(prefix_bytes..));
        let untracked: Vec<&str> = paths.filter(|path| !tracked.contains(path)).collect();
        let has_all_tracked = found.len() - untracked.len() == tracked.len();

        // The walker reads most rules as git does, but not all, so git has the last word on what it does not track.
        let ignored = FxHashSet::from_iter(self.answer(repository.ignored(&untracked)).unwrap_or_default());
        let is_ignored_root = !found.is_empty()
            && tracked.is_empty()
            && ignored.len() == found.len()
            && self.is_ignored_whole(repository);
        found.retain(|file| {
            is_ignored_root || !file.path.get(prefix_bytes..).is_some_and(|path| ignored.contains(path))
        });
        self.keep(found);
        let missed = if has_all_tracked { None } else { self.answer(repository.tracked_but_ignored()) };
        missed.into_iter().flatten().map(|path| start.join(path)).collect()
    }

    /// A walker with the rules that git's settings add. Whatever could change those is guarded.
    fn builder(&self, start: &Path, repository: &Repository) -> WalkBuilder {
        let guess = || IgnoreSettings { excludes_file: gitconfig_excludes_path(), ..IgnoreSettings::default() };
        let settings = self.answer(repository.ignore_settings()).unwrap_or_else(guess);
        let head =
            GitFolders::at(repository.top()).filter(|_| settings.follows_branch).map(|folders| folders.head_file());
        let named = settings.excludes_file.iter().chain(&settings.included).chain(&head);
        named.filter(|path| !path.is_dir()).for_each(|file| self.guard(file));

        let mut builder = WalkBuilder::new(start);
        builder.hidden(false).ignore(false).git_global(false).git_ignore(self.has_sound_rules(&self.root));
        let is_sound = |file: &PathBuf| {
            fs::metadata(file).is_ok_and(|metadata| metadata.is_file() && metadata.len() <= MAX_FILE_BYTES)
        };
        if let Some(file) = settings.excludes_file.filter(is_sound) {
            builder.current_dir(repository.top()).add_ignore(file);
        }
        builder
    }

    /// Whether the root lies below the top of its repository, which would ignore a file of any name in it.
    pub(super) fn is_ignored_whole(&self, repository: &Repository) -> bool {
        !repository.prefix().is_empty()
            && !has_piped_rules(&self.root)
            && self.answer(repository.ignored(&["any-name"])).is_none_or(|ignored| !ignored.is_empty())
    }

    /// What git said. If it could not be started this once, the listing holds only until the next question.
    fn answer<T>(&self, outcome: Result<T, lodemap_git::Error>) -> Option<T> {
        if matches!(&outcome, Err(lodemap_git::Error::Unavailable(cause)) if cause.kind() != ErrorKind::NotFound) {
            self.guards.insert(UNANSWERED.to_owned(), Stamp::default());
        }
        outcome.ok()
    }

    pub(super) fn guard_system_settings(&self) {
        static FILE: OnceLock<Option<PathBuf>> = OnceLock::new();
        let file = FILE.get_or_init(|| Repository::at(&self.root).system_settings());
        self.guard(file.as_deref().unwrap_or(Path::new("/etc/gitconfig")));
    }
}

/// Git would wait for ever on such a `.gitignore`.
fn has_piped_rules(folder: &Path) -> bool {
    fs::symlink_metadata(folder.join(".gitignore"))
        .is_ok_and(|entry| !(entry.is_file() || entry.is_dir() || entry.is_symlink()))
}
