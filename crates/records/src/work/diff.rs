//! The files that have been edited since a baseline, as they were and as they are.

use std::collections::BTreeSet;

use lodemap_analysis::change::is_in_view;
use lodemap_analysis::{Error as Failure, Snapshot, count};
use lodemap_git::{Aspect, Blob, FileChange, Version};
use lodemap_index::{SkipReason, text_of};
use lodemap_ledger::Baseline;
use xxhash_rust::xxh3::xxh3_64;

use crate::{Checkout, Edit, Result};

pub struct EditedFile {
    pub path: String,
    /// As it is in the baseline's commit. A side that is missing is none.
    pub old: Option<Content>,
    pub new: Option<Content>,
    pub aspect: Option<Aspect>,
}

#[derive(Debug)]
pub enum Content {
    /// It is not masked, and ends its lines with `\n`.
    Text(String),
    /// It has no lines to show.
    Opaque { why: String, digest: Option<u64> },
}

/// Every file that git finds changed. One that was already dirty is left out unless its code has been edited since.
///
/// There are none without a commit in the baseline and a map.
pub(crate) fn changed_files(checkout: &Checkout<'_>, baseline: &Baseline) -> Result<Option<Vec<FileChange>>> {
    let (Some(repository), Some(commit), Ok(map)) = (checkout.tree.repository(), &baseline.commit, checkout.map())
    else {
        return Ok(None);
    };
    let edits = checkout.edits_since(baseline)?;
    let edited: BTreeSet<&str> = edits.iter().map(Edit::path).collect();
    let is_of_the_work = |file: &FileChange| {
        let path = checkout.stored(&file.path);
        edited.contains(&*path) || baseline.dirty.binary_search(&path).is_err()
    };

    // If git cannot compare, the list of edits has said so.
    let files = repository.since(commit).map(|diff| diff.files).unwrap_or_default();
    let (own, older): (Vec<_>, Vec<_>) =
        files.into_iter().filter(|file| is_in_view(map, file)).partition(is_of_the_work);
    if !older.is_empty() {
        let files = count(older.len(), "file");
        checkout.gaps.add_minor(format!("left out as uncommitted at the start, with no code edited since: {files}"));
    }
    Ok(Some(own))
}

/// Hands over one of those at a time.
pub fn for_each_edited_file(
    checkout: &Checkout<'_>,
    baseline: &Baseline,
    mut visit: impl FnMut(EditedFile),
) -> Result<()> {
    let Some(files) = changed_files(checkout, baseline)? else {
        checkout.gaps.add("without a commit in the baseline and a map, there is no diff to show");
        return Ok(());
    };
    let blobs: Vec<&Blob> = files.iter().filter_map(|file| blob_of(file.old.as_ref())).collect();
    let mut contents = Blob::read_all(&blobs).map_err(Failure::from)?.into_iter();

    for file in &files {
        let old = file.old.as_ref().map(|version| match version {
            Version::Blob(_) => stored(contents.next().flatten()),
            _ => opaque("a link or a submodule"),
        });
        let new = file.new.as_ref().map(|_| on_disk(checkout.snapshot()?, file)).transpose()?;
        visit(EditedFile { path: file.path.clone(), old, new, aspect: file.aspect });
    }
    Ok(())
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
        return Ok(opaque(format_args!("a link to {}", target.display())));
    }
    if let Some(mapped) = map.graph().file_at(&file.path) {
        return Ok(Content::Text(snapshot.source(mapped)?.replace("\r\n", "\n")));
    }
    let why = match map.skipped().binary_search_by(|skipped| (*skipped.path).cmp(&file.path)) {
        Ok(at) => map.skipped()[at].reason.to_string(),
        Err(_) if path.is_dir() => "a submodule".into(),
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
