//! Which files are executable, so that a hash which holds that is the same on every system.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use crate::Repository;

pub struct Modes {
    root: PathBuf,
    /// Windows has no such bit, so there git's index is believed, as git itself does.
    in_index: Option<HashSet<String>>,
}

impl Modes {
    pub fn under(root: &Path) -> Modes {
        let in_index = || Repository::discover(root).and_then(|git| git.executables().ok()).unwrap_or_default();
        Modes { root: root.to_owned(), in_index: cfg!(windows).then(in_index) }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn is_executable(&self, path: &str) -> bool {
        match &self.in_index {
            Some(executables) => executables.contains(path),
            None => lodemap_system::has_executable_bit(&self.root.join(path)),
        }
    }
}

impl Repository {
    fn executables(&self) -> Result<HashSet<String>, crate::Error> {
        let listing = self.text(&["ls-files", "-z", "--stage", "--", self.root_pathspec()])?;
        let executables = listing.split('\0').filter(|record| record.starts_with("100755 "));
        Ok(executables.filter_map(|record| self.in_root(record.split_once('\t')?.1)).map(str::to_owned).collect())
    }
}
