//! The folders that one map holds.

use std::ops::Deref;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lodemap_system::RealPath;

/// A root, whole or in parts. As a path, it is the root.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Folders {
    root: PathBuf,
    /// The way from the root to each part, ending in `/`. Sorted, and empty if the root is whole.
    parts: Vec<String>,
}

impl Folders {
    pub fn whole(root: &Path) -> Folders {
        Folders { root: root.to_owned(), parts: Vec::new() }
    }

    /// Just these folders, under the nearest one that holds them all. They are absolute, and free of links.
    ///
    /// `None` if they cannot be told apart by paths from there, as when one holds another or they are on two drives.
    pub fn join(folders: &[PathBuf]) -> Option<Folders> {
        let mut folders = Vec::from_iter(folders);
        folders.sort();
        folders.dedup();
        if let [only] = folders[..] {
            return Some(Folders::whole(only));
        }
        if folders.windows(2).any(|pair| pair[1].starts_with(pair[0])) {
            return None;
        }
        let root = folders.first()?.ancestors().find(|around| folders.iter().all(|part| part.starts_with(around)))?;
        let way = |part: &&PathBuf| Some(part.strip_prefix(root).ok()?.to_str()?.replace(MAIN_SEPARATOR, "/") + "/");
        Some(Folders { root: root.to_owned(), parts: folders.iter().map(way).collect::<Option<_>>()? })
    }

    /// Whether the rest of the root is left out.
    pub fn is_joined(&self) -> bool {
        !self.parts.is_empty()
    }

    /// The way from the root to each part, ending in `/`. A whole root has none.
    pub fn parts(&self) -> &[String] {
        &self.parts
    }

    /// The folder of each part.
    pub fn part_folders(&self) -> impl Iterator<Item = PathBuf> {
        self.parts.iter().map(|part| self.root.join(part.trim_end_matches('/')))
    }

    /// Whether a path from the root is among them, by its spelling.
    pub fn holds(&self, path: &str) -> bool {
        !self.is_joined() || self.parts.iter().any(|part| Path::new(path).starts_with(part))
    }

    /// Whether a path from the root is among them, and no link on its way leads to the rest of the root.
    pub(crate) fn holds_really(&self, path: &str) -> bool {
        let is_in_part = || {
            let real = self.root.join(path).ancestors().find_map(|place| place.real_path().ok());
            real.is_some_and(|real| self.part_folders().any(|part| real.starts_with(part)))
        };
        !self.is_joined() || (self.holds(path) && is_in_part())
    }
}

impl Deref for Folders {
    type Target = Path;

    fn deref(&self) -> &Path {
        &self.root
    }
}
