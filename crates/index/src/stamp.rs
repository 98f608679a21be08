//! Telling that a file or folder is unchanged without reading it.

use std::hash::{Hash, Hasher};
use std::path::Path;
use std::time::{Duration, SystemTime};

use bitcode::{Decode, Encode};
use lodemap_system::{FileState, since_epoch};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

/// Two changes this close together may get the same time: file systems read a clock that ticks coarsely.
const TICK: Duration = Duration::from_millis(25);
/// The same where times are whole seconds. FAT counts in twos.
const COARSE_TICK: Duration = Duration::from_millis(2025);
/// A write through a memory map changes the times only if its page is clean, and Linux leaves a page dirty for about
/// half a minute.
const WRITEBACK: Duration = Duration::from_secs(60);

/// A hash of size, times and inode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub(crate) struct Stamp(u64);

/// The moment at which a scan began.
#[derive(Clone, Copy)]
pub(crate) struct Clock(Duration);

impl Stamp {
    /// The last change was so recent that the next might leave the same stamp.
    pub(crate) const UNSURE: Stamp = Stamp(0);
    pub(crate) const ABSENT: Stamp = Stamp(1);

    /// Whether what was stamped is certain not to have changed between the two stamps.
    pub(crate) fn proves_same(self, other: Stamp) -> bool {
        self == other && self != Stamp::UNSURE
    }
}

impl Clock {
    pub(crate) fn now() -> Clock {
        Clock(since_epoch(SystemTime::now()))
    }

    pub(crate) fn stamp(self, &FileState { ref metadata, changed, identity }: &FileState) -> Stamp {
        let tick = if changed.subsec_nanos() == 0 { COARSE_TICK } else { TICK };
        if changed.saturating_add(tick) >= self.0 {
            return Stamp::UNSURE;
        }
        let modified = metadata.modified().map_or(0, |time| since_epoch(time).as_nanos() as u64);
        let parts = [metadata.len(), modified, changed.as_nanos() as u64, identity];
        Stamp(xxh3_64(parts.map(u64::to_le_bytes).as_flattened()))
    }

    /// The stamp of a file that had `known`. One that is seen to change may go on changing through a memory map.
    pub(crate) fn restamp(self, state: &FileState, known: Stamp) -> Stamp {
        let stamp = self.stamp(state);
        let may_be_dirty = state.changed.saturating_add(WRITEBACK) >= self.0;
        if may_be_dirty && stamp != known { Stamp::UNSURE } else { stamp }
    }

    pub(crate) fn stamp_at(self, path: &Path) -> Stamp {
        FileState::of(path).map_or(Stamp::ABSENT, |state| self.stamp(&state))
    }

    /// One stamp for a list of paths and what is at each.
    pub(crate) fn stamp_all(self, paths: &[impl AsRef<Path>]) -> Stamp {
        let mut hasher = Xxh3Default::new();
        for path in paths {
            match self.stamp_at(path.as_ref()) {
                Stamp::UNSURE => return Stamp::UNSURE,
                Stamp(stamp) => (path.as_ref(), stamp).hash(&mut hasher),
            }
        }
        Stamp(hasher.finish())
    }
}
