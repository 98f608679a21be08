//! The file that keeps one repository's records. All its worktrees share it.

use std::collections::BTreeSet;
use std::fs;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use lodemap_analysis::Snapshot;
use lodemap_analysis::selection::Recorded;
use lodemap_graph::SymbolId;
use lodemap_system::private;
use serde::{Deserialize, Serialize};
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128};

use crate::batch::Batch;
use crate::{Credited, Error, Result};

/// The file is this line, a checksum of the rest, and [`Contents`] in postcard's stable format.
const HEADER: &[u8] = b"lodemap coverage 1\n";

pub struct Shelf {
    path: PathBuf,
}

#[derive(Default, Serialize, Deserialize)]
struct Contents {
    /// The oldest first. A test is in only one.
    batches: Vec<Batch>,
}

impl Contents {
    fn recorded(&self, snapshot: &Snapshot) -> Result<Recorded> {
        let recordings = self.batches.iter().map(|batch| batch.recording(snapshot));
        Ok(Recorded::of(snapshot, recordings.collect::<Result<_>>()?)?)
    }
}

impl Shelf {
    /// The folder of all shelves. Until it is there, no repository need be asked who it is.
    pub fn folder(data_dir: &Path) -> PathBuf {
        data_dir.join("coverage")
    }

    /// `project` is the same in all worktrees of a repository.
    pub fn of(data_dir: &Path, project: &Path) -> Shelf {
        let name = format!("{:032x}", xxh3_128(project.as_os_str().as_encoded_bytes()));
        Shelf { path: Shelf::folder(data_dir).join(name) }
    }

    /// What the records say of this map.
    pub fn recorded(&self, snapshot: &Snapshot) -> Result<Recorded> {
        self.read()?.recorded(snapshot)
    }

    /// Puts the reports' records in the place of those that their tests had: all of them, or none.
    pub fn add(&self, snapshot: &Snapshot, mut reports: Vec<Credited>, commit: Option<&str>) -> Result<()> {
        let _lock = self.lock()?;
        let mut contents = self.read()?;
        let earlier = contents.recorded(snapshot)?;
        // A report that is older than some of its files can only be worse than a record that holds.
        for report in reports.iter_mut().filter(|report| !report.outdated.is_empty()) {
            report.executions.retain(|execution| !execution.tests.iter().all(|&test| earlier.holds(test)));
        }
        let executions = reports.iter().flat_map(|report| &report.executions);
        let tests: BTreeSet<SymbolId> = executions.flat_map(|execution| &execution.tests).copied().collect();
        contents.batches.iter_mut().for_each(|batch| batch.drop_tests(snapshot.graph(), &tests));

        let all_fit = reports.iter().all(|report| report.outdated.is_empty());
        let can_join = match contents.batches.last() {
            Some(latest) if all_fit && !latest.is_empty() => latest.recording(snapshot)?.is_current(snapshot)?,
            _ => false,
        };
        let mut batch = contents.batches.pop_if(|_| can_join).map_or_else(|| Batch::new(snapshot), Ok)?;
        batch.add(snapshot.graph(), &reports, &earlier, commit);
        contents.batches.push(batch);
        contents.batches.retain(|batch| !batch.is_empty());
        self.write(&contents).map_err(|error| self.unwritable(&error))
    }

    /// Whether there were any records.
    pub fn clear(&self) -> Result<bool> {
        if !self.path.exists() {
            return Ok(false);
        }
        let _lock = self.lock()?;
        fs::remove_file(&self.path).map_err(|error| self.unwritable(&error))?;
        Ok(true)
    }

    fn read(&self) -> Result<Contents> {
        let unreadable = |cause: String| Error::Unreadable { path: self.path.clone(), cause };
        let bytes = match fs::read(&self.path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Contents::default()),
            read => read.map_err(|error| unreadable(error.to_string()))?,
        };
        let framed = bytes.strip_prefix(HEADER).and_then(<[u8]>::split_first_chunk);
        let intact = framed.filter(|(checksum, body)| u64::from_le_bytes(**checksum) == xxh3_64(body));
        let contents = intact.and_then(|(_, body)| postcard::from_bytes(body).ok());
        contents.ok_or_else(|| unreadable("it is damaged, or a newer lodemap wrote it".into()))
    }

    /// Readers take no lock, so the file is replaced at once.
    fn write(&self, contents: &Contents) -> io::Result<()> {
        let body = postcard::to_allocvec(contents).map_err(io::Error::other)?;
        let mut file = NamedTempFile::new_in(self.path.parent().unwrap_or(&self.path))?;
        file.write_all(&[HEADER, &xxh3_64(&body).to_le_bytes(), &body].concat())?;
        file.as_file().sync_all()?;
        lodemap_system::replace(file, &self.path)
    }

    fn lock(&self) -> Result<fs::File> {
        private::create_folders(self.path.parent().unwrap_or(&self.path));
        let locked = private::lock_file(&self.path.with_extension("lock")).and_then(|file| file.lock().map(|()| file));
        locked.map_err(|error| self.unwritable(&error))
    }

    fn unwritable(&self, error: &io::Error) -> Error {
        Error::Unwritable { path: self.path.clone(), cause: error.to_string() }
    }
}
