//! Keeps the cache within its size, and forgets roots that are gone.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use lodemap_system::private;

/// Held by whoever writes or removes a root's folder.
pub(crate) const LOCK: &str = "lock";
/// Holds the root's path. Its date says when a save of this root last looked over the cache.
const ROOT: &str = "root";

/// Past this, the maps that were used longest ago are removed.
const MAX_CACHE_BYTES: u64 = 4 << 30;
const INTERVAL: Duration = Duration::from_secs(60 * 60);

/// One root's folder.
struct Kept {
    folder: PathBuf,
    bytes: u64,
    used: SystemTime,
}

/// Looks over the cache when a root is new to it, and then once in a while.
pub(crate) fn after_saving(folder: &Path, root: &Path) -> io::Result<()> {
    let age = fs::metadata(folder.join(ROOT)).and_then(|metadata| metadata.modified()).map(|time| time.elapsed());
    if !matches!(age, Ok(Ok(age)) if age < INTERVAL) {
        private::create(&folder.join(ROOT))?.write_all(root.to_str().unwrap_or_default().as_bytes())?;
        tidy(folder, MAX_CACHE_BYTES)?;
    }
    Ok(())
}

/// Removes folders beside `own`, until all of them together fit `max_bytes`.
pub(crate) fn tidy(own: &Path, max_bytes: u64) -> io::Result<()> {
    let folders = fs::read_dir(own.parent().unwrap_or(own))?.flatten();
    let mut all: Vec<Kept> = folders.filter_map(|entry| Kept::at(entry.path())).collect();
    all.sort_by_key(|kept| std::cmp::Reverse((kept.folder == own, kept.used)));
    let mut bytes = 0;
    for kept in all {
        if kept.folder == own
            || (bytes + kept.bytes <= max_bytes && !kept.is_of_a_lost_root())
            || kept.remove().is_err()
        {
            bytes += kept.bytes;
        }
    }
    Ok(())
}

impl Kept {
    fn at(folder: PathBuf) -> Option<Kept> {
        let mut bytes = 0;
        let mut used = SystemTime::UNIX_EPOCH;
        for entry in fs::read_dir(&folder).ok()?.flatten().filter(|entry| entry.file_name() != ROOT) {
            let Ok(file) = entry.metadata() else { continue };
            bytes += file.len();
            used = [file.accessed(), file.modified()].into_iter().flatten().fold(used, SystemTime::max);
        }
        Some(Kept { folder, bytes, used })
    }

    fn is_of_a_lost_root(&self) -> bool {
        let root = fs::read_to_string(self.folder.join(ROOT)).unwrap_or_default();
        !root.is_empty() && matches!(fs::exists(root), Ok(false))
    }

    fn remove(&self) -> io::Result<()> {
        let lock = File::open(self.folder.join(LOCK))?;
        lock.try_lock()?;
        // Some file systems keep a deleted file in its folder for as long as it is open.
        fs::remove_dir_all(&self.folder).or_else(|_| {
            drop(lock);
            fs::remove_dir(&self.folder)
        })
    }
}
