//! Which files a diff changes, from git or from a patch.

use std::path::Path;

use lodemap_git::{Blob, Diff, FileChange, Folders, Repository, Version};
use lodemap_index::{MAX_FILE_BYTES, Map};

use crate::{Error, Result, Snapshot, count};

/// Which two states of the tree to compare.
#[derive(Clone, Copy)]
pub enum Comparison<'a> {
    Uncommitted,
    Staged,
    Since(&'a str),
    Patch(&'a [u8]),
}

impl Comparison<'_> {
    /// The diff, with the content of each blob that will be read.
    pub fn read(self, folders: &Folders) -> Result<Diff> {
        let checkouts = || match folders.checkouts() {
            checkouts if checkouts.is_empty() => Err(Error::NoRepository(folders.to_path_buf())),
            checkouts => Ok(checkouts),
        };
        let diff = match self {
            Comparison::Patch(patch) => Diff::of_patch_in(folders, patch)?,
            Comparison::Uncommitted => checkouts()?.diff(Repository::uncommitted)?,
            Comparison::Staged => checkouts()?.diff(Repository::staged)?,
            Comparison::Since(reference) => checkouts()?.diff(|repository| repository.since(reference))?,
        };
        with_contents(diff)
    }

    /// Names the source files of the map that lie beside the checkouts, where git sees no change.
    pub fn gap(self, map: &Map) -> Option<String> {
        if matches!(self, Comparison::Patch(_)) || map.folders().repository().is_some() {
            return None;
        }
        let checkouts = map.folders().checkouts();
        let files = map.graph().files().map(|(_, file)| file);
        let mut loose = files.filter(|file| file.outline.language.is_some() && !checkouts.hold(&file.path));
        let first = &loose.next()?.path;
        Some(match loose.count() {
            0 => format!("{first} is in no checkout, so a change to it is not seen"),
            more => {
                format!("{first} and {} are in no checkout, so changes to them are not seen", count(more, "more file"))
            }
        })
    }
}

/// What [`Comparison::Uncommitted`] reads, if no file but these can differ.
pub fn uncommitted_among(root: &Path, paths: &[String]) -> Result<Diff> {
    let repository = Repository::discover(root).ok_or_else(|| Error::NoRepository(root.to_owned()))?;
    with_contents(repository.uncommitted_among(paths)?)
}

fn with_contents(mut diff: Diff) -> Result<Diff> {
    let old = diff.files.iter_mut().filter(|file| is_compared(file)).map(|file| &mut file.old);
    let new = diff.overlay.iter_mut().map(|(_, version)| version);
    read_blobs(old.chain(new).flatten())?;
    Ok(diff)
}

/// The map of a diff's new side, if that is not the work tree: git's index, or a patch that is not applied.
pub fn new_side(work_tree: &Snapshot, diff: &mut Diff) -> Result<Option<Snapshot>> {
    if diff.overlay.is_empty() {
        return Ok(None);
    }
    let files = diff.overlay.drain(..).map(|(path, version)| (path, into_bytes(version)));
    Ok(Some(Snapshot::new(work_tree.map().with_files(files)?.into())))
}

/// Puts its bytes in the place of each version that is a blob.
fn read_blobs<'v>(versions: impl Iterator<Item = &'v mut Version>) -> Result<()> {
    let mut blobs = Vec::new();
    let mut places = Vec::new();
    for version in versions {
        if let Version::Blob(blob) = version {
            blobs.push(blob.clone());
            places.push(version);
        }
    }
    let contents = Blob::read_all(&Vec::from_iter(&blobs))?;
    for (place, bytes) in places.into_iter().zip(contents) {
        *place = bytes.filter(|bytes| bytes.len() as u64 <= MAX_FILE_BYTES).map_or(Version::Opaque, Version::Bytes);
    }
    Ok(())
}

pub(super) fn into_bytes(version: Option<Version>) -> Option<Vec<u8>> {
    if let Some(Version::Bytes(bytes)) = version { Some(bytes) } else { None }
}

/// Whether the file's text bears on the graph, or may well be the same.
fn is_compared(file: &FileChange) -> bool {
    lodemap_languages::may_be_source(&file.path)
        || lodemap_languages::may_shape_layout(&file.path)
        || file.aspect.is_some()
}
