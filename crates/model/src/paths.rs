//! The parts of a path from the root.

/// The last segment of a path, which is the name of the file's own symbol.
pub fn file_name(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// The folders around a file, from its own to the root, which is empty. The others end in `/`.
pub fn folders_of(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices('/').map(|(at, _)| &path[..=at]).chain([""])
}
