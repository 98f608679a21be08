//! The files that may differ from HEAD, so that git need not look at the others again.
//!
//! A file that git found unchanged stays so for as long as its stamp, HEAD and git's index stay.

use std::collections::BTreeSet;
use std::fs::File;
use std::path::PathBuf;

use bitcode::{Decode, Encode};

use crate::cache::{read_part, write_part};
use crate::listing::Listing;
use crate::stamp::{Clock, Stamp};
use crate::{Index, repository};

/// With more, git is quicker to look at all files than to match each against the list.
const MAX_SUSPECTS: usize = 100;

pub struct Suspects<'i> {
    index: &'i Index,
    /// Of git's own files, before git is asked.
    git: Stamp,
    kept: Option<Kept>,
}

/// HEAD, the index and the settings of the repository around the root, at one moment.
#[derive(Clone, Copy)]
pub struct GitState(Stamp);

#[derive(Encode, Decode)]
struct Kept {
    git: Stamp,
    /// As it was before git looked at all files.
    listing: Listing,
    /// What git then found changed, and what has been written since. Sorted.
    paths: Vec<String>,
}

impl Index {
    /// Scans nothing.
    pub fn suspects(&self) -> Suspects<'_> {
        let GitState(git) = self.git_state();
        let kept = self.suspects_file().and_then(|path| read_part::<Kept>(&mut File::open(path).ok()?));
        Suspects { index: self, git, kept: kept.filter(|kept| kept.git.proves_same(git)) }
    }

    /// This starts no process.
    pub fn git_state(&self) -> GitState {
        let files = [repository::surroundings(&self.root), repository::head_files(&self.root)].concat();
        GitState(Clock::now().stamp_all(&files))
    }

    fn suspects_file(&self) -> Option<PathBuf> {
        self.cache.file_of_build("suspects")
    }
}

impl GitState {
    pub fn proves_same(self, other: GitState) -> bool {
        self.0.proves_same(other.0)
    }
}

impl Suspects<'_> {
    /// Those that are known without a scan. `None` if any file may differ.
    pub fn known(&self) -> Option<&[String]> {
        self.kept.as_ref().map(|kept| &kept.paths[..])
    }

    /// Adds the files that the last refresh found written, added or gone. Returns whether that changes anything.
    pub fn update(&mut self) -> bool {
        let Some((mut kept, now)) = self.kept.take().zip(self.index.last_listing()) else { return true };
        let written = now.edits_since(&kept.listing, &[]).into_iter().map(|edit| edit.path.to_string());
        let paths: BTreeSet<_> = written.chain(kept.paths.iter().cloned()).collect();
        let has_grown = paths.len() > kept.paths.len();
        if paths.len() <= MAX_SUSPECTS {
            kept.paths = Vec::from_iter(paths);
            if has_grown {
                self.save(&kept);
            }
            self.kept = Some(kept);
        }
        has_grown
    }

    /// Keeps what `ask_git`, which looks at all files, finds changed. A refresh must have come first.
    pub fn renew<T, E>(
        &self,
        ask_git: impl FnOnce() -> Result<T, E>,
        changed: impl FnOnce(&T) -> Vec<String>,
    ) -> Result<T, E> {
        let listing = self.index.last_listing();
        let answer = ask_git()?;
        let paths = Vec::from_iter(BTreeSet::from_iter(changed(&answer)));
        if let Some(listing) = listing.filter(|_| paths.len() <= MAX_SUSPECTS) {
            self.save(&Kept { git: self.git, listing: (*listing).clone(), paths });
        }
        Ok(answer)
    }

    /// A file that is lost or half written only costs the next question a look at all files.
    fn save(&self, kept: &Kept) {
        if let Some(mut file) = self.index.suspects_file().and_then(|path| lodemap_system::private::create(&path).ok())
        {
            _ = write_part(&mut file, kept);
        }
    }
}
