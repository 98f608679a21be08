//! Which files are executable, so that a hash which holds that is the same on every system.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use crate::Repository;

pub struct Modes {
    root: PathBuf,
    /// Windows has no such bit, so there git's index is believed, as git itself does.
    in_index: OnceLock<HashSet<String>>,
}

impl Modes {
    pub fn under(root: &Path) -> Modes {
        Modes { root: root.to_owned(), in_index: OnceLock::new() }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_executable(&self, path: &str) -> bool {
        if !cfg!(windows) {
            return lodemap_system::has_executable_bit(&self.root.join(path));
        }
        let ask_git = || Repository::discover(&self.root).and_then(|git| git.executables().ok()).unwrap_or_default();
        self.in_index.get_or_init(ask_git).contains(path)
    }
}

impl Repository {
    fn executables(&self) -> Result<HashSet<String>, crate::Error> {
        let listing = self.text(&["ls-files", "-z", "--stage", "--", self.root_pathspec()])?;
        let executables = listing.split('\0').filter(|record| record.starts_with("100755 "));
        Ok(executables.filter_map(|record| self.in_root(record.split_once('\t')?.1)).map(str::to_owned).collect())
    }
}
