//! One revision of a workspace, whole and immutable.

mod faults;
mod sites;
mod stats;

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::hash::{Hash, Hasher};
use std::path::Path;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use lodemap_git::Folders;
use lodemap_graph::{CodeGraph, File, FileId, Memo};
use lodemap_languages::Project;
use lodemap_model::{OutsideUses, Summary};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::Control;
use crate::contents::Contents;
use crate::read::{Skipped, decode, read_bytes};
use crate::text::TextIndex;
use crate::update::{Edit, Input, Update};

pub use faults::{Earlier, Faults, Former};
pub use stats::Stats;

pub struct Map {
    root: Folders,
    revision: String,
    graph: CodeGraph,
    pub(crate) contents: Contents,
    text: OnceLock<Option<TextIndex>>,
    stats: OnceLock<Stats>,
    problems: OnceLock<Vec<(String, String)>>,
    derived: Memo,
    /// The contents that [`Map::with_files`] put in place of the disk's.
    supposed: BTreeMap<Arc<str>, Arc<[u8]>>,
    /// The files that were read and found to differ. After a write through a memory map, no stamp may say so.
    pub(crate) disproved: Mutex<BTreeSet<Arc<str>>>,
}

/// What the map describes is no longer there to be read. A refresh gives a map that can answer.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Changed {
    #[error("{0} has changed since it was indexed")]
    File(String),
    #[error("the cache has changed since it was written")]
    Cache,
}

impl Map {
    /// Shares what it can with an `earlier` revision.
    pub(crate) fn new(root: &Folders, contents: Contents, earlier: Option<&Map>) -> Map {
        let mut hasher = Xxh3Default::new();
        let files = contents.records.iter().map(|record| {
            (&record.path, record.hash).hash(&mut hasher);
            File { path: record.path.clone(), outline: record.outline.clone(), links: record.links.clone() }
        });
        let graph = match earlier {
            Some(earlier) => earlier.graph.revised(files.collect()),
            None => CodeGraph::new(files.collect()),
        };
        Map {
            root: root.clone(),
            graph,
            revision: format!("{:010x}", hasher.finish() >> 24),
            contents,
            text: OnceLock::new(),
            stats: OnceLock::new(),
            problems: OnceLock::new(),
            derived: Memo::default(),
            supposed: BTreeMap::new(),
            disproved: Mutex::default(),
        }
    }

    pub fn folders(&self) -> &Folders {
        &self.root
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    /// A short hash of the paths and contents of all files in the map.
    pub fn revision(&self) -> &str {
        &self.revision
    }

    pub fn graph(&self) -> &CodeGraph {
        &self.graph
    }

    pub fn project(&self) -> &Project {
        self.contents.project()
    }

    /// What laying out the workspace knows of a source file or a manifest.
    pub fn summary(&self, path: &str) -> Option<&Summary> {
        self.contents.record(path)?.summary.as_deref()
    }

    /// The text of each file that declares packages.
    pub fn manifests(&self) -> impl Iterator<Item = &str> {
        self.contents.records.iter().filter_map(|record| record.summary.as_ref()?.manifest.as_deref())
    }

    /// Read from the cache at each call.
    pub fn outside_uses(&self, file: FileId) -> Result<OutsideUses, Changed> {
        let blob = self.contents.records[file.index()].outside.as_ref();
        blob.map_or_else(|| Ok(OutsideUses::default()), |blob| self.contents.decode(blob).map_err(|_| Changed::Cache))
    }

    /// Whether any code requests a URL.
    pub fn has_requests(&self) -> bool {
        self.contents.records.iter().any(|record| record.has_requests)
    }

    /// In how many places the code adds routes that the map lacks, such as a library's.
    pub fn blind_routes(&self) -> usize {
        self.contents.records.iter().map(|record| record.blind_routes as usize).sum()
    }

    /// Sorted by path.
    pub fn skipped(&self) -> &[Skipped] {
        &self.contents.skipped
    }

    /// The path and the cause for each file that is in the map but may be incomplete there, sorted.
    pub fn problems(&self) -> &[(String, String)] {
        self.problems.get_or_init(|| self.list_problems())
    }

    fn list_problems(&self) -> Vec<(String, String)> {
        let mut problems = self.contents.manifest_problems.clone();
        for record in &self.contents.records {
            let causes = (record.outline.problems.first().map(ToString::to_string).into_iter())
                .chain(record.links.limited.then(|| "type inference reached its work limit".to_owned()))
                .chain(record.is_unresolved().then(|| "a bug in lodemap stopped its resolution".to_owned()));
            problems.extend(causes.map(|cause| (record.path.to_string(), cause)));
        }
        problems.sort();
        problems
    }

    /// The decoded text that the file's spans point into.
    pub fn source(&self, file: FileId) -> Result<String, Changed> {
        Ok(decode(&self.bytes(file)?).into_owned())
    }

    /// The file's content as it was mapped.
    pub fn bytes(&self, file: FileId) -> Result<Cow<'_, [u8]>, Changed> {
        let record = &self.contents.records[file.index()];
        let supposed = self.supposed.get(&record.path).map(|bytes| &**bytes);
        if let Some(bytes) = supposed.or_else(|| self.contents.recent.get(record.hash)) {
            return Ok(bytes.into());
        }
        match read_bytes(&self.root.join(&*record.path)) {
            Ok(bytes) if xxh3_64(&bytes) == record.hash => Ok(bytes.into()),
            _ => {
                self.disproved.lock().unwrap_or_else(PoisonError::into_inner).insert(Arc::clone(&record.path));
                Err(Changed::File(record.path.to_string()))
            }
        }
    }

    /// The text index, which is loaded on first use.
    pub fn text(&self) -> Result<&TextIndex, Changed> {
        let Contents { segments, base, .. } = &self.contents;
        let open = || TextIndex::open(segments, self.contents.text_files(), base.as_deref()).ok();
        self.text.get_or_init(open).as_ref().ok_or(Changed::Cache)
    }

    /// Keeps a value that follows from this revision alone.
    pub fn derived<T: Send + Sync + 'static>(&self, make: impl FnOnce() -> T) -> Arc<T> {
        self.derived.get_or(make)
    }

    /// The update that leads to a supposed map.
    fn update<'a>(&'a self, control: &'a Control) -> Update<'a> {
        Update { root: &self.root, old: &self.contents, supposed: &self.supposed, control, with_text: false }
    }

    /// The map as it would be if each path held the given bytes, or with `None` did not exist.
    ///
    /// Nothing is saved, and the changed files are not in its text index.
    pub fn with_files(&self, changes: impl IntoIterator<Item = (String, Option<Vec<u8>>)>) -> Result<Map, Changed> {
        let changes: BTreeMap<Arc<str>, Option<Arc<[u8]>>> =
            changes.into_iter().map(|(path, bytes)| (path.into(), bytes.map(Arc::from))).collect();
        let edits = changes
            .clone()
            .into_iter()
            .map(|(path, bytes)| Edit { path, input: bytes.map_or(Input::Gone, Input::Supposed) });
        let control = Control::default();
        let update = self.update(&control);
        let pool = crate::pool().map_err(|_| Changed::Cache)?;
        let (updated, _) = pool.install(|| update.apply(edits.collect())).map_err(|_| Changed::Cache)?;
        let mut supposed = self.supposed.clone();
        supposed.extend(changes.into_iter().filter_map(|(path, bytes)| Some((path, bytes?))));
        Ok(Map { supposed, ..Map::new(&self.root, updated.unwrap_or_else(|| self.contents.clone()), Some(self)) })
    }
}
