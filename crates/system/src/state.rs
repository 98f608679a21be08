//! What the file system says of a file, without reading it.

use std::fs::Metadata;
use std::io;
use std::path::Path;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

/// Times that one write sets may be this far apart.
const SAME_WRITE: Duration = Duration::from_millis(20);

pub struct FileState {
    pub metadata: Metadata,
    /// Since the epoch. Archives and `cp -p` set the time of modification, but not this one.
    pub changed: Duration,
    /// The inode. On Windows, where that takes another call, the time of creation stands for it.
    pub identity: u64,
}

impl FileState {
    /// That of the file or folder to which `path` leads.
    pub fn of(path: &Path) -> io::Result<FileState> {
        cfg_select! {
            windows => {
                let (metadata, changed) = crate::windows::metadata_and_change_time(path)?;
                // FAT keeps no time of change, and does not date a folder when its entries change: that may be any time.
                let is_undated = changed.is_zero() && metadata.is_dir();
                let changed = if is_undated { Duration::MAX } else { changed.max(since_epoch(metadata.modified()?)) };
                let identity = std::os::windows::fs::MetadataExt::creation_time(&metadata);
                Ok(FileState { metadata, changed, identity })
            }
            _ => {
                use std::os::unix::fs::MetadataExt;
                let metadata = path.metadata()?;
                let changed = Duration::new(metadata.ctime().max(0) as u64, metadata.ctime_nsec() as u32);
                Ok(FileState { identity: metadata.ino(), metadata, changed })
            }
        }
    }

    /// Whether it was changed later than its other times admit.
    fn is_backdated(&self) -> bool {
        let admitted = [self.metadata.modified(), self.metadata.created()].into_iter().flatten().max();
        admitted.is_some_and(|admitted| self.changed > since_epoch(admitted) + SAME_WRITE)
    }
}

/// Tells a folder from any that had its path before, and stays the same if it is moved. Ledgers store it.
pub fn birthmark(folder: &Path, created: Duration) -> io::Result<String> {
    cfg_select! {
        // A new folder can inherit the time of creation of one that just had its name, but NTFS gives no number twice. FAT does.
        windows => {
            let number = winapi_util::file::information(winapi_util::Handle::from_path_any(folder)?)?.file_index();
            let is_fat = FileState::of(folder)?.changed == Duration::MAX;
            Ok(if is_fat { format!("{number}@{}", created.as_nanos()) } else { number.to_string() })
        }
        _ => Ok(format!("{}@{}", FileState::of(folder)?.identity, created.as_nanos())),
    }
}

/// Whether it is a plain file that its owner may run. Windows has no such bit.
pub fn has_executable_bit(path: &Path) -> bool {
    path.symlink_metadata().is_ok_and(|metadata| {
        let mode = cfg_select! {
            windows => 0,
            _ => std::os::unix::fs::MetadataExt::mode(&metadata),
        };
        metadata.is_file() && mode & 0o100 != 0
    })
}

/// On Windows, git knows no time of change, so it passes over an edit that keeps a file's size and date.
pub fn git_may_miss_edit(top: &Path, path: &str) -> bool {
    cfg!(windows) && FileState::of(&top.join(path)).is_ok_and(|state| state.is_backdated())
}

pub fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}
