//! The repositories of one map, asked as if they were one.

use std::env;
use std::path::Path;

use lodemap_system::RealPath;

use crate::{Absent, Diff, Error, FileChange, Folders, History, Repository, pointer};

/// How far below a folder that is in no repository they are looked for, which allows for `HOST/OWNER/NAME`.
const MAX_DEPTH: usize = 3;

/// The repository around the root or around each of its parts, or else those that lie in them.
#[derive(Debug)]
pub struct Checkouts(Vec<Checkout>);

#[derive(Debug)]
pub struct Checkout {
    /// The way from the root to it: empty, or ending in `/`.
    pub way: String,
    pub repository: Repository,
}

impl Folders {
    /// The repository around a whole root, unless that is a folder of checkouts.
    pub fn repository(&self) -> Option<Repository> {
        if self.is_joined() { None } else { around(self) }
    }

    /// This starts no process, and follows no link.
    pub fn checkouts(&self) -> Checkouts {
        let of = |folder: &Path, way: &str| match around(folder) {
            Some(repository) => vec![Checkout { way: way.to_owned(), repository }],
            None => inside(folder, way, MAX_DEPTH),
        };
        if !self.is_joined() {
            return Checkouts(of(self, ""));
        }
        Checkouts(self.part_folders().zip(self.parts()).flat_map(|(folder, way)| of(&folder, way)).collect())
    }
}

impl Checkouts {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn iter(&self) -> impl Iterator<Item = &Checkout> {
        self.0.iter()
    }

    /// Whether one of them would report a change to the file at a path from the root.
    pub fn hold(&self, path: &str) -> bool {
        self.iter().any(|checkout| path.starts_with(&checkout.way))
    }

    /// The commit that each has checked out.
    pub fn heads(&self) -> Vec<String> {
        self.iter().filter_map(|checkout| checkout.repository.head().ok()?).collect()
    }

    /// The diffs of all, with paths from the root. One that fails is not passed over, since it may hold a change.
    pub fn diff(&self, compare: impl Fn(&Repository) -> Result<Diff, Error>) -> Result<Diff, Error> {
        let mut joined = Diff::default();
        for checkout in self.iter() {
            let Diff { files, overlay, conflicted } = checkout.ask(&compare)?;
            joined.files.extend(files.into_iter().map(|file| FileChange { path: checkout.path(&file.path), ..file }));
            joined.overlay.extend(overlay.into_iter().map(|(path, version)| (checkout.path(&path), version)));
            joined.conflicted.extend(conflicted.iter().map(|path| checkout.path(path)));
        }
        joined.files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(joined)
    }

    /// As [`Repository::history`]. The listings of several are kept in files beside `cache`.
    pub fn history(&self, cache: &Path) -> Result<History, Error> {
        let mut commits = Vec::new();
        for (number, checkout) in self.iter().enumerate() {
            let cache = if number == 0 { cache.to_owned() } else { cache.with_extension(number.to_string()) };
            let history = checkout.ask(|repository| repository.history(Some(&cache)))?;
            for (age, mut commit) in history.commits.into_iter().enumerate() {
                commit.files.iter_mut().for_each(|path| path.insert_str(0, &checkout.way));
                commits.push((age, commit));
            }
        }
        // The listings have no dates, so the checkouts take turns.
        commits.sort_by_key(|(age, _)| *age);
        Ok(History { commits: commits.into_iter().map(|(_, commit)| commit).collect() })
    }

    /// As [`Repository::absent`], for those whose top passes a test that starts no process.
    pub fn absent(&self, may_lack_files: impl Fn(&Path) -> bool) -> Result<Absent, Error> {
        let mut joined = Absent::default();
        for checkout in self.iter().filter(|checkout| may_lack_files(checkout.repository.top())) {
            let Absent { files, submodules } = checkout.ask(Repository::absent)?;
            joined.files.extend(files.into_iter().map(|(path, blob)| (checkout.path(&path), blob)));
            joined.submodules.extend(submodules.iter().map(|path| checkout.path(path)));
        }
        Ok(joined)
    }
}

impl Checkout {
    fn ask<T>(&self, question: impl FnOnce(&Repository) -> Result<T, Error>) -> Result<T, Error> {
        question(&self.repository).map_err(|cause| match self.way.strip_suffix('/') {
            Some(folder) => Error::InCheckout { folder: folder.to_owned(), cause: Box::new(cause) },
            None => cause,
        })
    }

    fn path(&self, inner: &str) -> String {
        format!("{}{inner}", self.way)
    }
}

/// A repository of dotfiles lies around every folder at home, and would hide the changes of the checkouts in one.
fn around(folder: &Path) -> Option<Repository> {
    let repository = Repository::discover(folder)?;
    let is_home = |top: &Path| env::home_dir().and_then(|home| home.real_path().ok()).is_some_and(|home| home == top);
    let is_dotfiles = !repository.prefix().is_empty() && is_home(repository.top());
    if is_dotfiles && !inside(folder, "", MAX_DEPTH).is_empty() { None } else { Some(repository) }
}

/// The outermost work trees below a folder, in the order of their names.
fn inside(folder: &Path, way: &str, depth: usize) -> Vec<Checkout> {
    if depth == 0 {
        return Vec::new();
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut names: Vec<String> = folders.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    // What package managers clone is not the user's work.
    names.retain(|name| !name.starts_with('.') && name != "node_modules" && !name.contains(char::is_control));
    names.sort();
    let mut found = Vec::new();
    for name in names {
        let top = folder.join(&name);
        let way = format!("{way}{name}/");
        let repository = Repository::at(&top);
        if owns_git_folder(&top) && !repository.is_placeholder() {
            found.push(Checkout { way, repository });
        } else {
            found.extend(inside(&top, &way, depth - 1));
        }
    }
    found
}

/// A `.git` that is a file or a link can name any repository, so it counts only if that names it back, as a worktree's does.
fn owns_git_folder(top: &Path) -> bool {
    let marker = top.join(".git");
    let follow = |file: &Path, key: &str| {
        let text = pointer(file).filter(|_| !file.is_symlink())?;
        file.with_file_name(text.strip_prefix(key)?).real_path().ok()
    };
    let back = || follow(&follow(&marker, "gitdir: ")?.join("gitdir"), "");
    marker.symlink_metadata().is_ok_and(|found| found.is_dir())
        || back().is_some_and(|back| Some(back) == marker.real_path().ok())
}
