//! The files that git knows and the work tree lacks: those outside a sparse checkout, and those of submodules.

use std::sync::Arc;

use lodemap_git::{Absent, Blob, Repository};
use lodemap_index::{Map, decode};
use rayon::prelude::*;

use super::spelling::{Document, Names, Spelling, may_use_names};
use super::{Origin, Unmapped};
use crate::{Gaps, count};

/// A larger part of a repository is left out of a checkout because it is slow to read.
const MAX_SEARCHED_FILES: usize = 5000;

/// Only what could use code is listed.
pub(crate) fn list(map: &Map, gaps: &Gaps) -> Absent {
    let repository =
        Repository::discover(map.root()).filter(|repository| lodemap_index::may_lack_files(repository.top()));
    let Some(repository) = repository else { return Absent::default() };
    let mut absent = repository.absent().unwrap_or_else(|error| {
        gaps.add(format!("what is not checked out is not known: {error}"));
        Absent::default()
    });
    let is_there = |path: &str| map.graph().file_at(path).is_some() || map.root().join(path).symlink_metadata().is_ok();
    absent.files.retain(|(path, _)| may_use_names(path) && !is_there(path));
    absent
}

pub(crate) fn describe(absent: &Absent) -> Vec<String> {
    let files = absent.files.first().map(|(first, _)| match absent.files.len() {
        1 => format!("{first} is not checked out"),
        all => format!("{first} and {} are not checked out", count(all - 1, "more file")),
    });
    let submodules = absent.submodules.first().map(|first| match absent.submodules.len() {
        1 => format!("the submodule {first} is not checked out"),
        all => format!("the submodule {first} and {} more are not checked out", all - 1),
    });
    files.into_iter().chain(submodules).collect()
}

/// Takes out of `absent` its files, if git has them and they are not too many.
pub(crate) fn read(absent: &mut Absent) -> Vec<Unmapped> {
    let blobs: Vec<&Blob> = absent.files.iter().map(|(_, blob)| blob).collect();
    // A partial clone does not have them.
    let Some(contents) = (blobs.len() <= MAX_SEARCHED_FILES).then(|| Blob::read_all(&blobs).ok()).flatten() else {
        return Vec::new();
    };
    let file = |((path, _), bytes): ((String, Blob), Option<Vec<u8>>)| {
        let text: Arc<str> = decode(&bytes.unwrap_or_default()).into();
        (!text.contains('\0')).then(|| Unmapped { path, origin: Origin::Stored(Arc::clone(&text)), text })
    };
    std::mem::take(&mut absent.files).into_iter().zip(contents).filter_map(file).collect()
}

/// The spellings in the files that git still has, and what could not be read.
pub(crate) fn search(map: &Map, names: &Names<'_>, gaps: &Gaps) -> (Vec<Spelling>, Vec<String>) {
    let mut absent = list(map, gaps);
    let spellings = read(&mut absent).into_par_iter().flat_map_iter(|Unmapped { path, text, origin }| {
        Document { path: &path, text: &text, origin, language: None, is_partly_read: false }.spellings(names)
    });
    (spellings.collect(), describe(&absent))
}
