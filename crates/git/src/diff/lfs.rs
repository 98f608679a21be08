//! Files that Git LFS stores. With its filter turned off, git compares each with its pointer, and finds them all edited.

use std::fs::File;
use std::io;
use std::path::Path;

use bstr::ByteSlice;
use sha2::{Digest, Sha256};

use crate::{Blob, Diff, Repository, Version};

impl Repository {
    /// Takes out of the diff the files whose content is the one that their old pointer names.
    pub(crate) fn drop_unchanged_large_files(&self, diff: &mut Diff) {
        if !self.config().is_ok_and(|config| config.iter().any(|(key, _)| key.starts_with("filter.lfs."))) {
            return;
        }
        let edited = diff.files.iter().filter_map(|file| match (&file.old, &file.new, file.aspect) {
            (Some(Version::Blob(blob)), Some(Version::OnDisk), None) => Some((file.path.clone(), blob)),
            _ => None,
        });
        let (paths, blobs): (Vec<_>, Vec<_>) = edited.unzip();
        // If they cannot be read, the files stay changed.
        let contents = Blob::read_all(&blobs).unwrap_or_default();
        let is_unchanged = |path: &str, pointer: &[u8]| {
            let named = pointer.strip_prefix(b"version https://").and_then(|_| named_hash(pointer));
            named.is_some_and(|named| hash_of(&self.on_disk(path)).is_ok_and(|hash| hash.as_bytes() == named))
        };
        let unchanged = paths
            .into_iter()
            .zip(contents)
            .filter(|(path, old)| old.as_ref().is_some_and(|old| is_unchanged(path, old)));
        let unchanged: Vec<_> = unchanged.map(|(path, _)| path).collect();
        diff.files.retain(|file| unchanged.binary_search(&file.path).is_err());
    }
}

fn named_hash(pointer: &[u8]) -> Option<&[u8]> {
    ByteSlice::lines(pointer).find_map(|line| line.strip_prefix(b"oid sha256:"))
}

fn hash_of(path: &Path) -> io::Result<String> {
    // A link or a pipe in the file's place is a change, and is not opened.
    if !path.symlink_metadata()?.is_file() {
        return Err(io::ErrorKind::InvalidInput.into());
    }
    let mut hasher = Sha256::new();
    io::copy(&mut File::open(path)?, &mut hasher)?;
    Ok(format!("{:x}", hasher.finalize()))
}
