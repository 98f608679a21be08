//! A file's content and mode in one word, for files that no map need hold.

use std::fs::{self, File};
use std::io::Read;

use lodemap_git::Modes;
use lodemap_system::{RealPath, join_here};
use xxhash_rust::xxh3::xxh3_64;

/// Of a larger file, the start and the size tell it from another.
const HASHED_BYTES: u64 = 4 << 20;

/// None if nothing is there. Line ends do not count, since checkouts differ in them.
///
/// A stored path is anyone's word, so what it leads to outside the root counts as missing.
pub(super) fn content_hash(modes: &Modes, stored: &str) -> Option<String> {
    let root = modes.root();
    let path = join_here(root, stored)?;
    if !path.parent()?.real_path().is_ok_and(|folder| folder.starts_with(root)) {
        return None;
    }
    let metadata = path.symlink_metadata().ok()?;
    let mut bytes = Vec::new();
    if metadata.is_symlink() {
        bytes = fs::read_link(&path).ok()?.into_os_string().into_encoded_bytes();
    } else if metadata.is_file() {
        File::open(&path).ok()?.take(HASHED_BYTES).read_to_end(&mut bytes).ok()?;
        bytes.retain(|&byte| byte != b'\r');
        bytes.extend((metadata.len() > HASHED_BYTES).then(|| metadata.len().to_le_bytes()).into_iter().flatten());
    }
    let mode = if modes.is_executable(stored) { "x" } else { "" };
    Some(format!("{:016x}{mode}", xxh3_64(&bytes)))
}
