//! The files that have been edited since a baseline, as they were and as they are.

use std::collections::BTreeSet;

use lodemap_analysis::change::is_in_view;
use lodemap_analysis::{Error as Failure, Snapshot};
use lodemap_git::{Aspect, Blob, FileChange, Repository, Version};
use lodemap_index::{SkipReason, text_of};
use lodemap_ledger::Baseline;
use lodemap_secrets::masked;
use xxhash_rust::xxh3::xxh3_64;

use super::content::content_hash;
use crate::{Checkout, Edit, Result, headline};

pub struct EditedFile {
    pub path: String,
    /// As it is in the baseline's commit. A side that is missing is none.
    pub old: Option<Content>,
    pub new: Option<Content>,
    pub aspect: Option<Aspect>,
    /// It was already dirty, and its code has not been edited since.
    pub is_older: bool,
}

#[derive(Debug)]
pub enum Content {
    /// It is not masked, and ends its lines with `\n`.
    Text(String),
    /// It has no lines to show.
    Opaque { why: String, digest: Option<u64> },
}

/// The files that git finds changed since a baseline.
pub(super) struct Changed {
    pub(super) own: Vec<FileChange>,
    /// Those that were already dirty, and whose code has not been edited since.
    older: Vec<FileChange>,
}

/// None without a map, or a commit that git can compare with.
pub(super) fn differing_files(checkout: &Checkout<'_>, baseline: &Baseline) -> Option<Vec<FileChange>> {
    let map = checkout.map().ok()?;
    let mut files = checkout.tree.repository()?.since(baseline.commit.as_ref()?).ok()?.files;
    files.retain(|file| is_in_view(map, file) && checkout.admits(&checkout.stored(&file.path)));
    Some(files)
}

pub(super) fn changed_files(checkout: &Checkout<'_>, baseline: &Baseline) -> Result<Option<Changed>> {
    let Some(files) = differing_files(checkout, baseline) else { return Ok(None) };
    let edits = checkout.edits_since(baseline)?;
    let edited: BTreeSet<&str> = edits.iter().map(Edit::path).collect();
    let (own, older) = files.into_iter().partition(|file| {
        let path = checkout.stored(&file.path);
        edited.contains(&*path) || !baseline.was_dirty(&path)
    });
    Ok(Some(Changed { own, older }))
}

/// Hands over one file at a time, and gives a hash of each that it leaves out. It gives none if there is no diff to be had.
///
/// What was already dirty is left out, unless there is nothing else: then the work was entered after its edits.
pub fn for_each_edited_file(
    checkout: &Checkout<'_>,
    baseline: &Baseline,
    mut visit: impl FnMut(EditedFile),
) -> Result<Option<Vec<Option<String>>>> {
    let Some(Changed { own, older }) = changed_files(checkout, baseline)? else {
        checkout.gaps.add("without a map, and a commit in the baseline that git has, there is no diff to show");
        return Ok(None);
    };
    let is_older = own.is_empty();
    let (files, left_out) = if is_older { (older, Vec::new()) } else { (own, older) };
    if !left_out.is_empty() {
        let paths: Vec<_> = left_out.iter().map(|file| file.path.as_str()).collect();
        let paths = headline(&paths.join(", "));
        checkout.gaps.add(format!("left out of the diff, as already dirty with no code edited since: {paths}"));
    }
    let blobs: Vec<&Blob> = files.iter().filter_map(|file| blob_of(file.old.as_ref())).collect();
    let mut contents = Blob::read_all(&blobs).map_err(Failure::from)?.into_iter();

    for file in &files {
        let old = file.old.as_ref().map(|version| match version {
            Version::Blob(_) => stored(contents.next().flatten()),
            _ => opaque("a link or a submodule"),
        });
        let new = file.new.as_ref().map(|_| on_disk(checkout.snapshot()?, file)).transpose()?;
        visit(EditedFile { path: file.path.clone(), old, new, aspect: file.aspect, is_older });
    }
    let modes = lodemap_git::Modes::under(checkout.tree.root());
    Ok(Some(left_out.iter().map(|file| content_hash(&modes, &file.path)).collect()))
}

/// `bytes` is none for a file that was too large to read.
fn stored(bytes: Option<Vec<u8>>) -> Content {
    match bytes.as_deref().map_or(Err(SkipReason::TooLarge), text_of) {
        Ok(text) => Content::Text(text.replace("\r\n", "\n")),
        Err(reason) => opaque(reason),
    }
}

fn on_disk(snapshot: &Snapshot, file: &FileChange) -> Result<Content> {
    let map = snapshot.map();
    let path = map.root().join(&file.path);
    if let Ok(target) = path.read_link() {
        let digest = Some(xxh3_64(target.as_os_str().as_encoded_bytes()));
        return Ok(Content::Opaque { why: format!("a link to {}", masked(&target.to_string_lossy())), digest });
    }
    if file.new == Some(Version::Opaque) {
        let commit =
            Repository::discover(&path).filter(|nested| nested.top() == path).and_then(|nested| nested.head().ok()?);
        return Ok(opaque(commit.map_or("a submodule".into(), |commit| format!("a submodule at commit {commit:.10}"))));
    }
    if let Some(mapped) = map.graph().file_at(&file.path) {
        return Ok(Content::Text(snapshot.source(mapped)?.replace("\r\n", "\n")));
    }
    let why = match map.skipped().binary_search_by(|skipped| (*skipped.path).cmp(&file.path)) {
        Ok(at) => map.skipped()[at].reason.to_string(),
        Err(_) => "left out of the map".into(),
    };
    // What the map leaves out by rule is not read, so its size and date have to tell that it has changed.
    let stamp = || path.metadata().ok().map(|metadata| format!("{} {:?}", metadata.len(), metadata.modified().ok()));
    let digest = map.digest(&file.path).ok().or_else(|| Some(xxh3_64(stamp()?.as_bytes())));
    Ok(Content::Opaque { why, digest })
}

fn opaque(why: impl ToString) -> Content {
    Content::Opaque { why: why.to_string(), digest: None }
}

fn blob_of(version: Option<&Version>) -> Option<&Blob> {
    if let Some(Version::Blob(blob)) = version { Some(blob) } else { None }
}
