//! The files that have been edited since a baseline, as they were and as they are.

use std::collections::BTreeSet;

use lodemap_analysis::Error as Failure;
use lodemap_git::{Blob, Version};
use lodemap_index::{MAX_FILE_BYTES, decode};
use lodemap_ledger::Baseline;

use crate::{Checkout, Edit, Result};

/// Both texts end their lines with `\n`, and neither is masked. A side that is missing is empty.
pub struct EditedFile {
    pub path: String,
    /// As it is in the baseline's commit.
    pub old: String,
    pub new: String,
}

/// Hands over one file at a time. One that was already dirty is left out unless one of `edits` is in it.
pub fn for_each_edited_file(
    checkout: &Checkout<'_>,
    baseline: &Baseline,
    edits: &[Edit],
    mut visit: impl FnMut(EditedFile),
) -> Result<()> {
    let (Some(repository), Some(commit), Ok(snapshot)) =
        (checkout.tree.repository(), &baseline.commit, checkout.snapshot())
    else {
        checkout.gaps.add("without a commit in the baseline and a map, there is no diff to show");
        return Ok(());
    };
    let graph = snapshot.graph();

    // If git cannot compare, the list of edits has said so.
    let mut files = repository.since(commit).map(|diff| diff.files).unwrap_or_default();
    let edited: BTreeSet<&str> = edits.iter().map(Edit::path).collect();
    files.retain(|file| {
        let path = checkout.stored(&file.path);
        let is_mapped_or_gone = graph.file_at(&file.path).is_some() || file.new.is_none();
        is_mapped_or_gone && (edited.contains(&*path) || baseline.dirty.binary_search(&path).is_err())
    });

    let blobs: Vec<&Blob> = files.iter().filter_map(|file| blob_of(file.old.as_ref())).collect();
    let mut contents = Blob::read_all(&blobs).map_err(Failure::from)?.into_iter();

    for file in &files {
        let old = blob_of(file.old.as_ref()).and_then(|_| contents.next().flatten());
        let old = old.filter(|bytes| bytes.len() as u64 <= MAX_FILE_BYTES).unwrap_or_default();
        let new = graph.file_at(&file.path).map(|id| snapshot.source(id)).transpose()?;
        visit(EditedFile {
            path: file.path.clone(),
            old: decode(&old).replace("\r\n", "\n"),
            new: new.map(|source| source.replace("\r\n", "\n")).unwrap_or_default(),
        });
    }
    Ok(())
}

fn blob_of(version: Option<&Version>) -> Option<&Blob> {
    if let Some(Version::Blob(blob)) = version { Some(blob) } else { None }
}
