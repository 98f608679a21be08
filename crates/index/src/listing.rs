//! The state of the disk as a scan saw it, and what changed between two scans.

use std::path::Path;
use std::sync::Arc;

use bitcode::{Decode, Encode};
use lodemap_system::FileState;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::read::{SkipReason, Skipped};
use crate::repository;
use crate::stamp::{Clock, Stamp};
use crate::update::{Edit, Input};

#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Listing {
    /// Sorted by path.
    pub(crate) files: Vec<Listed>,
    /// Folders and ignore files. While they stand, a walk would find the same files.
    pub(crate) guards: Arc<Vec<(String, Stamp)>>,
    /// The same for the repository and the user's settings around the root.
    pub(crate) surroundings: Stamp,
}

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Listed {
    pub(crate) path: Arc<str>,
    pub(crate) stamp: Stamp,
    pub(crate) bytes: u64,
    /// Set if the walk could tell that the file is not to be read.
    pub(crate) skip: Option<SkipReason>,
}

/// What a file of a listing is like now.
pub(crate) struct Restamped {
    pub(crate) place: usize,
    pub(crate) stamp: Stamp,
    pub(crate) bytes: u64,
}

impl Listed {
    pub(crate) fn new(path: Arc<str>, state: &FileState, clock: Clock) -> Listed {
        Listed { path, stamp: clock.stamp(state), bytes: state.metadata.len(), skip: None }
    }
}

impl Listing {
    /// The same files with their present stamps, or `None` if only a walk can tell which files there are.
    pub(crate) fn restamped(&self, root: &Path) -> Option<Listing> {
        let clock = Clock::now();
        let way = shortest_way_to(root);
        let stands = |(path, stamp): &(String, Stamp)| stamp.proves_same(clock.stamp_at(&way.join(path)));
        let surroundings = clock.stamp_all(&repository::surroundings(root));
        if !surroundings.proves_same(self.surroundings) || !self.guards.par_iter().all(stands) {
            return None;
        }
        Some(self.with(self.doubtful_files(root, clock)?))
    }

    /// The files that their stamps do not prove to be the same. `None` if one is no file any more.
    pub(crate) fn doubtful_files(&self, root: &Path, clock: Clock) -> Option<Vec<Restamped>> {
        let readable = self.files.par_iter().enumerate().filter(|(_, file)| file.skip.is_none());
        let way = shortest_way_to(root);
        let restamped = readable.map(|(place, file)| {
            let state = FileState::of(&way.join(&*file.path)).ok().filter(|state| state.metadata.is_file())?;
            Some(Restamped { place, stamp: clock.restamp(&state, file.stamp), bytes: state.metadata.len() })
        });
        let is_same = |now: &Restamped| now.stamp.proves_same(self.files[now.place].stamp);
        restamped.filter(|now| !now.as_ref().is_some_and(is_same)).collect()
    }

    pub(crate) fn with(&self, restamped: Vec<Restamped>) -> Listing {
        let mut listing = self.clone();
        for Restamped { place, stamp, bytes } in restamped {
            listing.files[place].stamp = stamp;
            listing.files[place].bytes = bytes;
        }
        listing
    }

    /// An edit for each file that may differ from the one in `old`, of which `skipped` were left out.
    pub(crate) fn edits_since(&self, old: &Listing, skipped: &[Skipped]) -> Vec<Edit> {
        // A read can fail for a passing reason, such as too many open files.
        let unreadable = skipped.iter().filter(|file| file.reason == SkipReason::Unreadable);
        let unreadable: FxHashSet<_> = unreadable.map(|file| &file.path).collect();
        let gone = |file: &Listed| Edit { path: Arc::clone(&file.path), input: Input::Gone };
        let mut edits = Vec::new();
        let mut known = old.files.iter().peekable();
        for file in &self.files {
            edits.extend(std::iter::from_fn(|| known.next_if(|old| old.path < file.path)).map(gone));
            let old = known.next_if(|old| old.path == file.path);
            let is_same = old.is_some_and(|old| old.stamp.proves_same(file.stamp) && old.skip == file.skip);
            if !is_same || unreadable.contains(&file.path) {
                let input = file.skip.map_or(Input::Disk { bytes: file.bytes }, Input::Skip);
                edits.push(Edit { path: Arc::clone(&file.path), input });
            }
        }
        edits.extend(known.map(gone));
        edits
    }
}

/// Most of the time of a stamp goes to following its path, and most processes start in the root.
fn shortest_way_to(root: &Path) -> &Path {
    let here = Path::new(".");
    let identity = |folder| FileState::of(folder).ok().map(|state| (state.identity, state.changed));
    let is_here = std::env::current_dir().is_ok_and(|current| current == root) && identity(here) == identity(root);
    if is_here { here } else { root }
}
