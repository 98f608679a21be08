//! The two sides of a diff: the map is the new one, and the old one is parsed from git or from a patch.

use std::collections::BTreeMap;
use std::sync::Arc;

use lodemap_git::{Aspect, Diff, FileChange, Version};
use lodemap_graph::{CodeGraph, FileId, SymbolRef};
use lodemap_index::{Earlier, Former, Map, decode};
use lodemap_languages::{Anatomy, Listing, language_of, may_shape_layout};
use lodemap_model::Language;
use rayon::prelude::*;

use super::diff::into_bytes;
use super::dissected::Side;
use super::other_files::{OtherChange, OtherFile};
use crate::Result;

/// The files that differ.
pub(super) struct Sides {
    /// The old outlines of the source files, without edges.
    pub old: CodeGraph,
    pub sources: BTreeMap<String, Source>,
    /// What each source file and manifest held before, unless it is new.
    pub old_contents: Vec<(String, Option<Vec<u8>>)>,
    pub earlier: Earlier,
    pub other_files: Vec<OtherFile>,
    pub conflicted: Vec<String>,
}

/// A source file, on the sides that have it.
pub(super) struct Source {
    old: Option<Arc<Side>>,
    new: Option<Arc<Side>>,
}

impl Sides {
    pub(super) fn read(map: &Map, diff: Diff) -> Result<Sides> {
        let mut old_contents = Vec::new();
        let mut other_files = Vec::new();
        for file in diff.files.into_iter().filter(|file| is_in_view(map, file)) {
            let mapped = map.graph().file_at(&file.path);
            let is_comparable = file.old != Some(Version::Opaque) && (mapped.is_some() || file.new.is_none());
            let is_code = is_comparable && is_source(map, mapped, &file);
            let is_same = has_same_bytes(map, mapped, &file)?;
            let is_text = !is_code || is_glue(map, mapped, &file);
            if is_text || file.aspect.is_some() {
                let is_unread = is_text && !is_same && file.aspect != Some(Aspect::Submodule);
                other_files.push(OtherFile { path: file.path.clone(), change: change_of(&file), is_unread });
            }
            if is_comparable && (is_code || may_shape_layout(&file.path)) && !is_same {
                old_contents.push((file.path, into_bytes(file.old)));
            }
        }
        let parsed = lodemap_index::pool()?
            .install(|| old_contents.par_iter().map(|(path, old)| parse(map, path, old.as_deref())).collect());
        let parsed: Result<Vec<_>> = parsed;
        let (formers, sources): (Vec<_>, Vec<_>) = parsed?.into_iter().unzip();
        let sources = formers.iter().zip(sources).filter_map(|(former, source)| Some((former.path.clone(), source?)));
        let sources = sources.collect();
        let old = CodeGraph::new(formers.iter().filter_map(without_edges).collect());
        let earlier = map.earlier(formers)?;
        Ok(Sides { old, sources, old_contents, earlier, other_files, conflicted: diff.conflicted })
    }

    pub(super) fn old_text(&self, path: &str) -> &str {
        self.old_side(path).map_or("", |side| &side.text)
    }

    pub(super) fn new_text(&self, path: &str) -> &str {
        self.new_side(path).map_or("", |side| &side.text)
    }

    /// Whether the file had this line before the diff, wherever it stood and however it was indented.
    pub(super) fn had_line(&self, path: &str, line: &str) -> bool {
        !self.sources.contains_key(path) || self.old_text(path).lines().any(|old| old.trim() == line.trim())
    }

    pub(super) fn old_listing(&self, path: &str) -> Option<&Listing> {
        Some(&self.old_side(path)?.dissection.listing)
    }

    pub(super) fn new_listing(&self, path: &str) -> Option<&Listing> {
        Some(&self.new_side(path)?.dissection.listing)
    }

    /// Of a symbol of [`Sides::old`].
    pub(super) fn old_anatomy(&self, symbol: SymbolRef) -> Option<&Anatomy> {
        self.old_side(symbol.path())?.dissection.anatomies.get(symbol.index_in_file())
    }

    /// Of a symbol of the map, in a file of the diff.
    pub(super) fn new_anatomy(&self, symbol: SymbolRef) -> Option<&Anatomy> {
        self.new_side(symbol.path())?.dissection.anatomies.get(symbol.index_in_file())
    }

    fn old_side(&self, path: &str) -> Option<&Side> {
        self.sources.get(path)?.old.as_deref()
    }

    fn new_side(&self, path: &str) -> Option<&Side> {
        self.sources.get(path)?.new.as_deref()
    }
}

/// An untracked file in a place that the map leaves out, such as a virtual environment, is no part of a change.
pub fn is_in_view(map: &Map, file: &FileChange) -> bool {
    let is_skipped = || map.skipped().binary_search_by(|skipped| (*skipped.path).cmp(&file.path)).is_ok();
    file.is_listed || map.graph().file_at(&file.path).is_some() || is_skipped()
}

/// Whether each side that the file has is parsed. A script may gain or lose its `#!`, and a notebook change its kernel.
fn is_source(map: &Map, mapped: Option<FileId>, file: &FileChange) -> bool {
    let was_source = match &file.old {
        Some(Version::Bytes(old)) => language_of(&file.path, &decode(old)).is_some(),
        _ => mapped.is_some() || Language::of_path(&file.path).is_some(),
    };
    was_source && mapped.is_none_or(|mapped| map.graph().file(mapped).outline.language.is_some())
}

/// Whether either side is a script that other programs run by its path.
fn is_glue(map: &Map, mapped: Option<FileId>, file: &FileChange) -> bool {
    let old = if let Some(Version::Bytes(old)) = &file.old { language_of(&file.path, &decode(old)) } else { None };
    old.is_some_and(Language::is_glue) || mapped.is_some_and(|mapped| map.graph().file(mapped).outline.is_text())
}

fn has_same_bytes(map: &Map, mapped: Option<FileId>, file: &FileChange) -> Result<bool> {
    match (mapped, &file.old) {
        (Some(mapped), Some(Version::Bytes(old))) => Ok(*map.bytes(mapped)? == **old),
        _ => Ok(false),
    }
}

fn change_of(file: &FileChange) -> OtherChange {
    match (file.aspect, &file.old, &file.new) {
        (Some(aspect), ..) => aspect.into(),
        (None, None, _) => OtherChange::Added,
        (None, _, None) => OtherChange::Removed,
        (None, Some(_), Some(_)) => OtherChange::Edited,
    }
}

/// A manifest is no source.
fn parse(map: &Map, path: &str, old: Option<&[u8]>) -> Result<(Former, Option<Source>)> {
    let former = |extraction| Former { path: path.to_owned(), bytes: old.map(Arc::from), extraction };
    if Language::of_path(path).is_none() && may_shape_layout(path) {
        return Ok((former(None), None));
    }
    let new = map.graph().file_at(path).map(|file| map.bytes(file)).transpose()?;
    let naming = map.summary(path).map(|summary| summary.test_naming.clone()).unwrap_or_default();
    let read = |bytes: &[u8]| Side::read(path, bytes, &naming);
    let (old, new) = rayon::join(|| old.map(read), || new.map(|bytes| read(&bytes)));
    let extraction = old.as_ref().map(|old| old.dissection.extraction.clone());
    Ok((former(extraction), Some(Source { old, new })))
}

fn without_edges(former: &Former) -> Option<lodemap_graph::File> {
    let outline = Arc::new(former.extraction.as_ref()?.outline.clone());
    Some(lodemap_graph::File { path: former.path.as_str().into(), outline, links: Arc::default() })
}
