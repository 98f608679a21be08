//! All that is known of the files, in the form in which it is cached.

use std::sync::{Arc, OnceLock};

use bitcode::{Decode, DecodeOwned, Encode};
use lodemap_languages::Project;
use lodemap_model::facts::Facts;
use lodemap_model::{Dependency, Link, Links, Outline, Summary, TestNaming};
use rustc_hash::FxHashSet;

use crate::blob::{Base, Blob, Damaged};
use crate::read::Skipped;
use crate::recent::Recent;
use crate::text::{self, Documents, Segment, TextFile};

#[derive(Clone, Default)]
pub(crate) struct Contents {
    /// Sorted by path, as is `skipped`.
    pub(crate) records: Vec<Record>,
    pub(crate) skipped: Vec<Skipped>,
    pub(crate) segments: Vec<Segment>,
    /// A copy of the project's problems, which questions report without laying out the project.
    pub(crate) manifest_problems: Vec<(String, String)>,
    pub(crate) base: Option<Arc<Base>>,
    /// Shared with earlier revisions for as long as no summary changes.
    pub(crate) project: Arc<OnceLock<Project>>,
    /// Not cached.
    pub(crate) recent: Recent,
}

/// One file of the map.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) struct Record {
    pub(crate) path: Arc<str>,
    /// Of the bytes on disk.
    pub(crate) hash: u64,
    pub(crate) outline: Arc<Outline>,
    pub(crate) links: Arc<Links>,
    /// Only source files and manifests have one.
    pub(crate) summary: Option<Arc<Summary>>,
    pub(crate) facts: Option<Blob>,
    /// What its code provides to frameworks, and consumes from them.
    pub(crate) wires: Option<Blob>,
    /// What its code uses that is not in the workspace.
    pub(crate) outside: Option<Blob>,
    /// How many of its last links the join of all wires has added.
    pub(crate) wired_links: u32,
    /// That join has added routes or flags to its outline.
    pub(crate) has_wired_symbols: bool,
    /// In how many places the file adds routes that the join could not list.
    pub(crate) blind_routes: u32,
    pub(crate) has_requests: bool,
    /// What resolving the file read. A file with facts but no reads made the resolver panic.
    pub(crate) reads: Option<Reads>,
    /// What surveying its wide barrels read, sorted. It is kept here once, and not with each of their users.
    pub(crate) barrel_reads: Vec<Dependency>,
    pub(crate) documents: Option<Documents>,
    /// The record's place in the base, unless it has changed since.
    pub(crate) slot: Option<u32>,
}

/// What resolving a file read, sorted. Every update asks that of every file, so it stays decoded.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) struct Reads {
    blob: Blob,
    #[bitcode(skip)]
    decoded: Arc<OnceLock<Result<Vec<Dependency>, Damaged>>>,
}

impl Reads {
    pub(crate) fn of(sorted: &Vec<Dependency>) -> Reads {
        Reads { blob: Blob::of(sorted), decoded: Arc::default() }
    }

    pub(crate) fn has_any(&self, changes: &FxHashSet<Dependency>, contents: &Contents) -> Result<bool, Damaged> {
        let reads = self.decoded.get_or_init(|| contents.decode(&self.blob)).as_ref().map_err(|&damaged| damaged)?;
        Ok(match changes.len() < reads.len() / 8 {
            true => changes.iter().any(|change| reads.binary_search(change).is_ok()),
            false => reads.iter().any(|read| changes.contains(read)),
        })
    }
}

impl Contents {
    pub(crate) fn record(&self, path: &str) -> Option<&Record> {
        self.records.binary_search_by(|record| (*record.path).cmp(path)).ok().map(|at| &self.records[at])
    }

    pub(crate) fn skip(&self, path: &str) -> Option<&Skipped> {
        self.skipped.binary_search_by(|skipped| (*skipped.path).cmp(path)).ok().map(|at| &self.skipped[at])
    }

    pub(crate) fn project(&self) -> &Project {
        self.project.get_or_init(|| {
            let summaries = self.records.iter().filter_map(|record| Some((&*record.path, record.summary.as_deref()?)));
            Project::new(&summaries.collect::<Vec<_>>())
        })
    }

    pub(crate) fn decode<T: DecodeOwned>(&self, blob: &Blob) -> Result<T, Damaged> {
        blob.decode(self.base.as_deref())
    }

    pub(crate) fn facts_of(&self, record: Option<&Record>) -> Result<Option<Facts>, Damaged> {
        record.and_then(|record| record.facts.as_ref()).map(|blob| self.decode(blob)).transpose()
    }

    /// What the text index needs to know of each record.
    pub(crate) fn text_files(&self) -> impl Iterator<Item = TextFile> + Clone {
        self.records.iter().map(|record| TextFile {
            symbols: record.outline.written().len(),
            all_symbols: record.outline.symbols.len(),
            documents: record.documents,
        })
    }

    pub(crate) fn drop_unused_segments(&mut self) {
        let live = text::live_documents(self.text_files());
        self.segments.retain(|segment| live.contains_key(&segment.id));
    }

    pub(crate) fn is_damaged(&self) -> bool {
        self.base.as_ref().is_some_and(|base| base.is_damaged())
    }
}

impl Record {
    /// Those that resolving it gave.
    pub(crate) fn own_links(&self) -> &[Link] {
        &self.links.links[..self.links.links.len() - self.wired_links as usize]
    }

    pub(crate) fn blobs(&self) -> impl Iterator<Item = &Blob> {
        [&self.facts, &self.wires, &self.outside]
            .into_iter()
            .flatten()
            .chain(self.reads.as_ref().map(|reads| &reads.blob))
    }

    pub(crate) fn blobs_mut(&mut self) -> impl Iterator<Item = &mut Blob> {
        let reads = self.reads.as_mut().map(|reads| &mut reads.blob);
        [&mut self.facts, &mut self.wires, &mut self.outside].into_iter().flatten().chain(reads)
    }

    pub(crate) fn was_read_under(&self, naming: &TestNaming) -> bool {
        self.summary.as_ref().is_none_or(|summary| summary.test_naming == *naming)
    }

    pub(crate) fn is_unresolved(&self) -> bool {
        self.facts.is_some() && self.reads.is_none()
    }
}
