//! The names by which code imports or loads a file.

use std::sync::LazyLock;

use crate::toolkit::paths::{split, stem};
use crate::toolkit::profile::Profile;

/// The name by which a source file is imported.
pub fn module_name(path: &str) -> &str {
    name_among(path, folder_stems())
}

/// The name by which a source file is loaded, without its package.
pub fn loaded_name(path: &str) -> &str {
    static STEMS: LazyLock<Vec<&str>> =
        LazyLock::new(|| Profile::all().flat_map(|profile| profile.loading.folder_stems).copied().collect());
    name_among(path, &STEMS)
}

/// The stems of the files that some language imports by the name of their folder.
///
/// They count whatever a file's ending, since `index.vue` is imported as `index.ts` is.
pub fn folder_stems() -> &'static [&'static str] {
    static STEMS: LazyLock<Vec<&str>> =
        LazyLock::new(|| Profile::all().flat_map(|profile| profile.modules.folder_stems).copied().collect());
    &STEMS
}

/// The file's stem or, if that is one of `folder_stems`, the name of its folder.
fn name_among<'p>(path: &'p str, folder_stems: &[&str]) -> &'p str {
    let (folder, _) = split(path);
    let stem = stem(path);
    if folder_stems.contains(&stem) { split(folder).1 } else { stem }
}
