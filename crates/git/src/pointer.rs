//! The small files in which git says where something else is, such as `HEAD` or the `.git` of a worktree.

use std::fs;
use std::path::Path;

/// No such file is longer.
const MAX_BYTES: u64 = 4096;

/// What it says, without the line's end. `None` for anything but a small regular file.
pub fn pointer(file: &Path) -> Option<String> {
    fs::metadata(file).ok().filter(|metadata| metadata.is_file() && metadata.len() <= MAX_BYTES)?;
    Some(fs::read_to_string(file).ok()?.trim_end().to_owned())
}
