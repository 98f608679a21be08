//! Checksummed byte strings that are read only when needed.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, BufWriter, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use bitcode::{Decode, DecodeOwned, Encode};
use xxhash_rust::xxh3::xxh3_64;

#[derive(Clone, Debug, Encode, Decode)]
pub(crate) enum Blob {
    /// Made since the base was written.
    Inline(Arc<Vec<u8>>),
    InBase(Extent),
}

#[derive(Clone, Copy, Debug, Encode, Decode)]
pub(crate) struct Extent {
    offset: u64,
    length: u32,
    checksum: u64,
}

/// The cache does not hold what was written to it.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Damaged;

/// What the manifest says of the base.
#[derive(Clone, Debug, Encode, Decode)]
pub(crate) struct BaseHeader {
    pub(crate) name: String,
    pub(crate) bytes: u64,
    /// The lists of records.
    pub(crate) chunks: Vec<Extent>,
    /// The sum of the weights of all that was written.
    pub(crate) weight: u64,
}

/// An immutable file of blobs. It is held open, so it stays readable after another process has replaced it.
pub(crate) struct Base {
    pub(crate) header: BaseHeader,
    file: File,
    damaged: AtomicBool,
}

pub(crate) struct BaseWriter<'f> {
    file: BufWriter<&'f File>,
    offset: u64,
}

impl Blob {
    pub(crate) fn of(value: &impl Encode) -> Blob {
        Blob::Inline(Arc::new(bitcode::encode(value)))
    }

    pub(crate) fn read(&self, base: Option<&Base>) -> Result<Cow<'_, [u8]>, Damaged> {
        match self {
            Blob::Inline(bytes) => Ok(Cow::Borrowed(bytes)),
            Blob::InBase(extent) => base.ok_or(Damaged)?.read(*extent).map(Cow::Owned),
        }
    }

    pub(crate) fn len(&self) -> u64 {
        match self {
            Blob::Inline(bytes) => bytes.len() as u64,
            Blob::InBase(extent) => extent.length.into(),
        }
    }

    pub(crate) fn inline_len(&self) -> u64 {
        if matches!(self, Blob::Inline(_)) { self.len() } else { 0 }
    }

    pub(crate) fn decode<T: DecodeOwned>(&self, base: Option<&Base>) -> Result<T, Damaged> {
        bitcode::decode(&self.read(base)?).map_err(|_| Damaged)
    }
}

impl Base {
    pub(crate) fn new(header: BaseHeader, file: File) -> Base {
        Base { header, file, damaged: AtomicBool::new(false) }
    }

    pub(crate) fn read(&self, extent: Extent) -> Result<Vec<u8>, Damaged> {
        let intact = self.read_unchecked(extent).ok().filter(|bytes| xxh3_64(bytes) == extent.checksum);
        self.damaged.fetch_or(intact.is_none(), Ordering::Relaxed);
        intact.ok_or(Damaged)
    }

    /// Whether a read has failed.
    pub(crate) fn is_damaged(&self) -> bool {
        self.damaged.load(Ordering::Relaxed)
    }

    fn read_unchecked(&self, extent: Extent) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; extent.length as usize];
        lodemap_system::read_exact_at(&self.file, &mut bytes, extent.offset)?;
        Ok(bytes)
    }
}

impl<'f> BaseWriter<'f> {
    pub(crate) fn new(file: &'f File) -> BaseWriter<'f> {
        BaseWriter { file: BufWriter::with_capacity(1 << 18, file), offset: 0 }
    }

    pub(crate) fn append(&mut self, bytes: &[u8]) -> io::Result<Extent> {
        let length = bytes.len().try_into().map_err(io::Error::other)?;
        let extent = Extent { offset: self.offset, length, checksum: xxh3_64(bytes) };
        self.file.write_all(bytes)?;
        self.offset += u64::from(length);
        Ok(extent)
    }

    /// Returns the size of the file.
    pub(crate) fn finish(mut self) -> io::Result<u64> {
        self.file.flush().map(|()| self.offset)
    }
}

impl From<Damaged> for io::Error {
    fn from(_: Damaged) -> io::Error {
        io::Error::new(io::ErrorKind::InvalidData, "the cache is damaged")
    }
}
