//! Edits that `git status` passes over: after `update-index --assume-unchanged`, or on Windows if size and date are kept.

use std::fs;
use std::io::{Seek, Write};

use crate::status::{Mode, Status, Statuses, Tracked};
use crate::{Blob, Error, Repository};

impl Repository {
    pub(super) fn add_hidden_edits(&self, statuses: &mut Statuses, mut unwatched: Vec<Tracked>) -> Result<(), Error> {
        unwatched.retain(|file| !statuses.contains_key(&file.path) && file.entry.mode != Mode::Link);
        let (present, mut changed): (Vec<_>, Vec<_>) =
            unwatched.into_iter().partition(|file| self.size(file).is_some());
        changed.retain(|file| !file.is_skipped);
        changed.extend(self.with_other_bytes(self.with_other_id(present))?);
        for file in changed {
            let on_disk = self.size(&file).map(|_| file.entry.mode);
            let status = Status { base: Some(file.entry), on_disk, is_tracked: true, ..Status::default() };
            statuses.insert(file.path, status);
        }
        Ok(())
    }

    /// Git hashes a file as it would add it, so the line ends and the encoding of a checkout make no difference.
    fn with_other_id(&self, files: Vec<Tracked>) -> Vec<Tracked> {
        let (listable, mut others): (Vec<_>, Vec<_>) = files.into_iter().partition(|file| !file.path.contains('\n'));
        let ids = if listable.is_empty() { String::new() } else { self.ids_on_disk(&listable).unwrap_or_default() };
        let mut ids = ids.lines();
        others.extend(listable.into_iter().filter(|file| ids.next() != Some(&file.entry.id)));
        others
    }

    fn ids_on_disk(&self, files: &[Tracked]) -> Result<String, Error> {
        // Behind `./`, no name is taken for a quoted one.
        let paths: String = files.iter().map(|file| format!("./{}{}\n", self.prefix, file.path)).collect();
        let mut list = tempfile::tempfile()?;
        list.write_all(paths.as_bytes())?;
        list.rewind()?;
        self.unfiltered_given(&["hash-object", "--stdin-paths"], list.into())
    }

    /// A file that was committed with CRLF gets another id once git converts line ends, although it is the same.
    fn with_other_bytes(&self, files: Vec<Tracked>) -> Result<Vec<Tracked>, Error> {
        let blobs: Vec<_> = files.iter().map(|file| self.blob(file.entry.id.clone())).collect();
        let is_same = |file: &Tracked, stored: &Vec<u8>| {
            self.size(file) == Some(stored.len() as u64)
                && fs::read(self.on_disk(&file.path)).is_ok_and(|now| now == *stored)
        };
        let compared = files.into_iter().zip(Blob::read_all(&Vec::from_iter(&blobs))?);
        let changed = compared.filter(|(file, stored)| !stored.as_ref().is_some_and(|stored| is_same(file, stored)));
        Ok(changed.map(|(file, _)| file).collect())
    }

    /// `None` unless it is a plain file.
    fn size(&self, file: &Tracked) -> Option<u64> {
        let metadata = self.on_disk(&file.path).symlink_metadata().ok()?;
        metadata.is_file().then_some(metadata.len())
    }
}
