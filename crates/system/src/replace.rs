//! Putting a new file in the place of one that others may be reading.

use std::path::Path;
use std::time::{Duration, Instant};
use std::{fs, io, thread};

use tempfile::NamedTempFile;

/// On Windows, editors and virus scanners hold a file for a moment in a way that forbids replacing it.
const PATIENCE: Duration = Duration::from_secs(1);
const PAUSE: Duration = Duration::from_millis(5);
const ACCESS_DENIED: i32 = 5;
const SHARING_VIOLATION: i32 = 32;

/// Renames `draft` to `path` in one step, or removes it.
///
/// Unlike [`NamedTempFile::persist`], [`fs::rename`] replaces a file that is open on Windows.
pub fn replace(draft: NamedTempFile, path: &Path) -> io::Result<()> {
    let draft = draft.into_temp_path().keep()?;
    let deadline = Instant::now() + PATIENCE;
    loop {
        match fs::rename(&draft, path) {
            Err(error) if is_held(&error) && Instant::now() < deadline => thread::sleep(PAUSE),
            Err(error) => {
                _ = fs::remove_file(&draft);
                return Err(error);
            }
            Ok(()) => return Ok(()),
        }
    }
}

fn is_held(error: &io::Error) -> bool {
    cfg!(windows) && matches!(error.raw_os_error(), Some(ACCESS_DENIED | SHARING_VIOLATION))
}
