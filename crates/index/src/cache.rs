//! The map on disk: an immutable base, and a manifest that holds what has changed since.
//!
//! Both appear by a rename and every byte read is checksummed, so nothing is synced: what a crash spoils is rebuilt.

use std::fs::{self, File, TryLockError};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bitcode::{Decode, DecodeOwned, Encode};
use lodemap_git::Folders;
use lodemap_system::private;
use rayon::prelude::*;
use tempfile::NamedTempFile;
use xxhash_rust::xxh3::xxh3_64;

use crate::blob::{Base, BaseHeader, BaseWriter, Blob};
use crate::contents::{Contents, Record};
use crate::listing::Listing;
use crate::read::Skipped;
use crate::stamp::Stamp;
use crate::text::Segment;
use crate::{Map, Stats, tidy};

/// A new base is written when the overlay and what it replaces weigh more than this part of the old one.
const OVERLAY_SHARE: u64 = 8;
/// Records are encoded together, which is quicker to decode, in chunks that fit a core's cache.
const CHUNK_RECORDS: usize = 128;
/// What another build of lodemap wrote for the same root is removed once it is this old.
const OTHER_BUILDS_KEPT: Duration = Duration::from_secs(24 * 60 * 60);

/// Tells this program from every other build, whose extractors or formats may differ.
static BUILD: LazyLock<Option<String>> = LazyLock::new(|| {
    let program = std::env::current_exe().and_then(fs::metadata).ok()?;
    let identity = format!("{} {} {:?}", env!("CARGO_PKG_VERSION"), program.len(), program.modified().ok()?);
    Some(format!("{:016x}", xxh3_64(identity.as_bytes())))
});

pub(crate) struct Cache {
    root: PathBuf,
    folder: PathBuf,
    build: Option<&'static str>,
}

/// The last part of the manifest, after the stats and the listing.
#[derive(Encode, Decode)]
struct Overlay {
    base: BaseHeader,
    /// For each slot of the base, whether its record still holds.
    live: Vec<bool>,
    records: Vec<Record>,
    skipped: Vec<Skipped>,
    segments: Vec<Segment>,
    manifest_problems: Vec<(String, String)>,
}

/// A saved map whose records are yet to be decoded.
pub(crate) struct Saved {
    overlay: Overlay,
    file: File,
}

/// Holds the lock that lets one process at a time write.
pub(crate) struct Writer<'a> {
    cache: &'a Cache,
    build: &'a str,
    _lock: File,
}

impl Cache {
    pub(crate) fn new(cache_dir: &Path, root: &Folders) -> Cache {
        Cache::among(&cache_dir.join("maps"), root)
    }

    fn among(maps: &Path, root: &Folders) -> Cache {
        let mut names = vec![root.as_os_str().as_encoded_bytes()];
        names.extend(root.parts().iter().map(String::as_bytes));
        let key = format!("{:016x}", xxh3_64(&names.join(&0)));
        Cache { root: root.to_path_buf(), folder: maps.join(key), build: BUILD.as_deref() }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// A file beside the map that only this build reads.
    pub(crate) fn file_of_build(&self, ending: &str) -> Option<PathBuf> {
        Some(self.folder.join(format!("{ending}-of-{}.kept", self.build?)))
    }

    pub(crate) fn stats(&self) -> Option<Stats> {
        read_part(&mut File::open(self.manifest(self.build?)).ok()?)
    }

    pub(crate) fn open(&self) -> Option<(Listing, Saved)> {
        let open = || {
            let manifest = &mut File::open(self.manifest(self.build?)).ok()?;
            let (_, listing, overlay): (Stats, _, Overlay) =
                (read_part(manifest)?, read_part(manifest)?, read_part(manifest)?);
            let file = File::open(self.folder.join(&overlay.base.name)).ok()?;
            (file.metadata().ok()?.len() == overlay.base.bytes).then_some((listing, Saved { overlay, file }))
        };
        // A writer may have replaced the base between our opening the two files.
        open().or_else(open)
    }

    /// The latest map of any of these roots, as a start for this one's. The two then share one base on disk.
    pub(crate) fn borrow(&self, roots: &[PathBuf]) -> Option<(Listing, Saved)> {
        let maps = self.folder.parent()?;
        let build = self.build?;
        let saved_at =
            |cache: &Cache| fs::metadata(cache.manifest(build)).and_then(|metadata| metadata.modified()).ok();
        let lender = roots.iter().map(|root| Cache::among(maps, &Folders::whole(root))).max_by_key(saved_at)?;
        let (listing, saved) = lender.open()?;
        let base = &saved.overlay.base.name;
        // Where there are no hard links, saving writes a base of our own.
        self.prepare_folder();
        fs::hard_link(lender.folder.join(base), self.folder.join(base)).ok();
        Some((Listing { surroundings: Stamp::default(), ..listing }, saved))
    }

    pub(crate) fn holds_base_of(&self, contents: &Contents) -> bool {
        contents.base.as_ref().is_some_and(|base| self.folder.join(&base.header.name).exists())
    }

    pub(crate) fn writer(&self) -> io::Result<Writer<'_>> {
        let build = self.build.ok_or_else(|| io::Error::other("the running program's file cannot be found"))?;
        self.prepare_folder();
        let lock = private::lock_file(&self.folder.join(tidy::LOCK));
        let lock = lock.map_err(|error| io::Error::new(error.kind(), format!("{}: {error}", self.folder.display())))?;
        match lock.try_lock() {
            Ok(()) => Ok(Writer { cache: self, build, _lock: lock }),
            Err(TryLockError::WouldBlock) => Err(io::Error::other("another process is writing the cache")),
            Err(TryLockError::Error(error)) => Err(error),
        }
    }

    /// A map tells as much as the source does, so it is its owner's alone.
    fn prepare_folder(&self) {
        private::folder(&self.folder);
        let Some(maps) = self.folder.parent().filter(|maps| private::is_open(maps)) else { return };
        let folders = fs::read_dir(maps).into_iter().flatten().flatten().map(|entry| entry.path());
        folders.filter(|folder| folder.join(tidy::LOCK).exists()).for_each(|folder| private::folder(&folder));
        private::close(maps);
    }

    fn manifest(&self, build: &str) -> PathBuf {
        self.folder.join(format!("{build}.manifest"))
    }
}

impl Overlay {
    fn of(contents: &Contents) -> Option<Overlay> {
        let base = contents.base.as_ref()?.header.clone();
        let mut live = vec![false; base.chunks.len() * CHUNK_RECORDS];
        contents.records.iter().filter_map(|record| record.slot).for_each(|slot| live[slot as usize] = true);
        Some(Overlay {
            base,
            live,
            records: contents.records.iter().filter(|record| record.slot.is_none()).cloned().collect(),
            skipped: contents.skipped.clone(),
            segments: contents.segments.clone(),
            manifest_problems: contents.manifest_problems.clone(),
        })
    }
}

impl Saved {
    pub(crate) fn load(self) -> Option<Contents> {
        let Overlay { base, live, records: changed, skipped, segments, manifest_problems } = self.overlay;
        let base = Base::new(base, self.file);
        let chunks = base.header.chunks.par_iter().map_init(bitcode::Buffer::new, |buffer, &chunk| {
            buffer.decode::<Vec<Record>>(&base.read(chunk).ok()?).ok()
        });
        let chunks: Vec<_> = chunks.collect::<Option<_>>()?;
        let mut records = Vec::with_capacity(live.len() + changed.len());
        records.extend(chunks.into_iter().flatten().zip(live).filter_map(|(record, live)| live.then_some(record)));
        records.extend(changed);
        records.sort_by(|a, b| a.path.cmp(&b.path));
        Some(Contents {
            records,
            skipped,
            segments,
            manifest_problems,
            base: Some(Arc::new(base)),
            ..Contents::default()
        })
    }
}

impl Writer<'_> {
    /// Moves all of `contents` into a new base, if it has none or has drifted far from it.
    pub(crate) fn compact_if_due(&self, contents: &mut Contents) -> io::Result<()> {
        let (in_base, outside) = weights(contents);
        let is_close = |base: &Arc<Base>| {
            outside + base.header.weight.saturating_sub(in_base) <= base.header.weight / OVERLAY_SHARE
        };
        if !(contents.base.as_ref().is_some_and(is_close) && self.cache.holds_base_of(contents)) {
            *contents = self.compacted(contents.clone())?;
        }
        Ok(())
    }

    /// Makes `map` the one that the next process finds.
    pub(crate) fn publish(&self, map: &Map, listing: &Listing) -> io::Result<()> {
        let rebased = (!self.cache.holds_base_of(&map.contents)).then(|| self.compacted(map.contents.clone()));
        let rebased = rebased.transpose()?;
        let contents = rebased.as_ref().unwrap_or(&map.contents);
        let overlay = Overlay::of(contents).ok_or(io::ErrorKind::NotFound)?;
        let mut manifest = self.new_file(".new")?;
        write_part(&mut manifest, &map.stats())?;
        write_part(&mut manifest, listing)?;
        write_part(&mut manifest, &overlay)?;
        lodemap_system::replace(manifest, &self.cache.manifest(self.build))?;
        self.sweep(&overlay.base.name)?;
        tidy::after_saving(&self.cache.folder, &self.cache.root)
    }

    fn compacted(&self, mut contents: Contents) -> io::Result<Contents> {
        let file = self.new_file(".base")?;
        let mut writer = BaseWriter::new(file.as_file());
        let of_records = contents.records.iter_mut().flat_map(Record::blobs_mut);
        for blob in of_records.chain(contents.segments.iter_mut().map(|segment| &mut segment.blob)) {
            *blob = Blob::InBase(writer.append(&blob.read(contents.base.as_deref())?)?);
        }
        contents.records.iter_mut().zip(0..).for_each(|(record, slot)| record.slot = Some(slot));
        let mut chunks = Vec::new();
        for batch in contents.records.chunks(CHUNK_RECORDS * rayon::current_num_threads() * 4) {
            for chunk in batch.par_chunks(CHUNK_RECORDS).map(bitcode::encode).collect::<Vec<_>>() {
                chunks.push(writer.append(&chunk)?);
            }
        }
        let bytes = writer.finish()?;
        let (file, path) = file.keep()?;
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let header = BaseHeader { name, bytes, chunks, weight: weights(&contents).0 };
        Ok(Contents { base: Some(Arc::new(Base::new(header, file))), ..contents })
    }

    /// A file that only its owner can read, and that is removed unless it is kept.
    fn new_file(&self, suffix: &str) -> io::Result<NamedTempFile> {
        tempfile::Builder::new().prefix(self.build).rand_bytes(12).suffix(suffix).tempfile_in(&self.cache.folder)
    }

    /// Removes earlier bases, what killed writers left, and the maps of builds that are no longer used.
    fn sweep(&self, base: &str) -> io::Result<()> {
        for entry in fs::read_dir(&self.cache.folder)?.flatten() {
            let name = entry.file_name().to_string_lossy().into_owned();
            let age = || entry.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_needed = !name.contains('.') || name == base || entry.path() == self.cache.manifest(self.build);
            if !is_needed && (name.starts_with(self.build) || age().is_some_and(|age| age > OTHER_BUILDS_KEPT)) {
                // Where an open file cannot be removed, a later sweep gets it.
                fs::remove_file(entry.path()).ok();
            }
        }
        Ok(())
    }
}

/// Roughly the bytes of `contents` that lie in the base, and those that do not.
fn weights(contents: &Contents) -> (u64, u64) {
    let of_records = contents.records.iter().flat_map(Record::blobs);
    let blobs = of_records.chain(contents.segments.iter().map(|segment| &segment.blob));
    let records = contents.records.iter().map(|record| {
        let weight = (size_of_val(&*record.outline.symbols) + size_of_val(&*record.links.links)) as u64;
        (weight, if record.slot.is_none() { weight } else { 0 })
    });
    let parts = blobs.map(|blob| (blob.len(), blob.inline_len())).chain(records);
    parts.fold((0, 0), |(in_base, outside), (all, new)| (in_base + all - new, outside + new))
}

pub(crate) fn write_part(file: &mut impl Write, value: &impl Encode) -> io::Result<()> {
    let bytes = bitcode::encode(value);
    file.write_all([bytes.len() as u64, xxh3_64(&bytes)].map(u64::to_le_bytes).as_flattened())?;
    file.write_all(&bytes)
}

pub(crate) fn read_part<T: DecodeOwned>(file: &mut File) -> Option<T> {
    let mut header = [[0; 8]; 2];
    file.read_exact(header.as_flattened_mut()).ok()?;
    let [length, checksum] = header.map(u64::from_le_bytes);
    let mut bytes = vec![0; length.min(file.metadata().ok()?.len()) as usize];
    file.read_exact(&mut bytes).ok()?;
    if xxh3_64(&bytes) != checksum {
        return None;
    }
    bitcode::decode(&bytes).ok()
}
