//! Linux's one ordered queue for all watched folders.

use std::mem::MaybeUninit;
use std::os::fd::OwnedFd;
use std::path::Path;

use rustix::fs::inotify::{self, CreateFlags, ReadFlags, WatchFlags};
use rustix::io::Errno;

use super::{Event, Unwatchable};

/// The file systems that only this kernel writes, as `statfs` numbers them: ext4, XFS, Btrfs, ZFS, F2FS, bcachefs,
/// tmpfs and overlays. On a network mount, or in a folder shared with a host, a change may raise no event.
const LOCAL: [u32; 8] = [0xef53, 0x5846_5342, 0x9123_683e, 0x2fc1_2fc1, 0xf2f5_2010, 0xca45_1a4e, 0x0102_1994, 0x794c_7630];
/// Past this many events, a scan is quicker. It also keeps a busy writer from holding up a question.
const MAX_EVENTS: usize = 20_000;

const CHANGES: WatchFlags = WatchFlags::ALL_EVENTS.difference(WatchFlags::ACCESS.union(WatchFlags::OPEN).union(WatchFlags::CLOSE_NOWRITE));

pub(super) struct Queue(OwnedFd);

impl Queue {
    pub(super) fn new() -> Result<Queue, Unwatchable> {
        inotify::init(CreateFlags::NONBLOCK | CreateFlags::CLOEXEC).map(Queue).map_err(|_| Unwatchable)
    }

    /// The folder's watch, which is the same as long as the folder is. `None` if it is no folder that can be read.
    pub(super) fn watch(&self, folder: &Path) -> Result<Option<i32>, Unwatchable> {
        match inotify::add_watch(&self.0, folder, CHANGES | WatchFlags::ONLYDIR | WatchFlags::DONT_FOLLOW) {
            Ok(watch) if rustix::fs::statfs(folder).is_ok_and(|system| LOCAL.contains(&(system.f_type as u32))) => Ok(Some(watch)),
            Err(Errno::NOTDIR | Errno::NOENT | Errno::ACCESS) => Ok(None),
            _ => Err(Unwatchable),
        }
    }

    pub(super) fn unwatch(&self, watch: i32) {
        // The watch of a deleted folder is gone already.
        inotify::remove_watch(&self.0, watch).ok();
    }

    /// The table of the mounts that this process sees.
    pub(super) fn mounts(&self) -> Result<Vec<u8>, Unwatchable> {
        std::fs::read("/proc/self/mountinfo").map_err(|_| Unwatchable)
    }

    /// Empties the queue. `None` if it overflowed, or something happened to a watched folder itself.
    pub(super) fn drain(&self) -> Option<Vec<Event>> {
        let mut buffer = [MaybeUninit::uninit(); 8192];
        let mut reader = inotify::Reader::new(&self.0, &mut buffer);
        let mut events = Vec::new();
        while events.len() < MAX_EVENTS {
            let event = match reader.next() {
                Err(Errno::AGAIN) => return events.into_iter().collect(),
                event => event.ok()?,
            };
            let name = event.file_name().and_then(|name| name.to_str().ok()).map(str::to_owned);
            events.push(name.map(|name| Event { watch: event.wd(), name, is_creation: event.events().contains(ReadFlags::CREATE) }));
        }
        None
    }
}
