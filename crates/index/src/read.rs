//! From a file on disk to its text, or to the reason why it has none.

use std::borrow::Cow;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use bitcode::{Decode, Encode};

/// A larger file is skipped.
pub const MAX_FILE_BYTES: u64 = 4 << 20;
/// Like git, we look no further for the NUL that makes a file binary.
const BINARY_PROBE_BYTES: usize = 8000;
/// A file is minified if it is at least this long and its lines are, on average, longer than the next limit.
const MIN_MINIFIED_BYTES: usize = 16 << 10;
const MAX_MEAN_LINE_BYTES: usize = 1000;

/// A file or folder that is not in the map, although no rule ignores it.
#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Skipped {
    pub path: Arc<str>,
    pub reason: SkipReason,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum SkipReason {
    Binary,
    Minified,
    TooLarge,
    Unreadable,
    Link,
    Special,
    Name,
    IgnoreFile,
    Crashed,
}

/// UTF-8, or UTF-16 if a byte-order mark says so. Invalid bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let (text, ..) = encoding_rs::UTF_8.decode(bytes);
    // Python also takes a bare CR as the end of a line, and tree-sitter does not.
    if text.contains('\n') { text } else { text.replace('\r', "\n").into() }
}

pub(crate) fn read_bytes(path: &Path) -> Result<Vec<u8>, SkipReason> {
    let read = || -> io::Result<Option<Vec<u8>>> {
        let file = File::open(path)?;
        let size = file.metadata()?.len();
        if size > MAX_FILE_BYTES {
            return Ok(None);
        }
        let mut bytes = Vec::with_capacity(size as usize + 1);
        file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)?;
        Ok(Some(bytes))
    };
    read().map_err(|_| SkipReason::Unreadable)?.ok_or(SkipReason::TooLarge)
}

/// The text of a file that the map would hold, or why it would not.
pub fn text_of(bytes: &[u8]) -> Result<Cow<'_, str>, SkipReason> {
    if bytes.len() as u64 > MAX_FILE_BYTES {
        return Err(SkipReason::TooLarge);
    }
    if decode(&bytes[..bytes.len().min(BINARY_PROBE_BYTES)]).contains('\0') {
        return Err(SkipReason::Binary);
    }
    let text = decode(bytes);
    let has_long_lines = || text.bytes().filter(|&byte| byte == b'\n').nth(text.len() / MAX_MEAN_LINE_BYTES).is_none();
    let is_minified = text.len() >= MIN_MINIFIED_BYTES && has_long_lines() && !lodemap_languages::is_notebook(&text);
    if is_minified { Err(SkipReason::Minified) } else { Ok(text) }
}

impl SkipReason {
    pub fn as_str(self) -> &'static str {
        match self {
            SkipReason::Binary => "binary",
            SkipReason::Minified => "minified",
            SkipReason::TooLarge => "too_large",
            SkipReason::Unreadable => "unreadable",
            SkipReason::Link => "link",
            SkipReason::Special => "special",
            SkipReason::Name => "name",
            SkipReason::IgnoreFile => "ignore_file",
            SkipReason::Crashed => "crashed",
        }
    }
}

impl fmt::Display for SkipReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            SkipReason::Binary | SkipReason::Minified | SkipReason::Unreadable => f.write_str(self.as_str()),
            SkipReason::TooLarge => write!(f, "larger than {} MiB", MAX_FILE_BYTES >> 20),
            SkipReason::Link => f.write_str("a link that leads to no file of the map"),
            SkipReason::Special => f.write_str("not a regular file"),
            SkipReason::Name => f.write_str("its name is not printable UTF-8"),
            SkipReason::IgnoreFile => {
                f.write_str("its .gitignore is not a regular file under the root, or is too large")
            }
            SkipReason::Crashed => f.write_str("a bug in lodemap stopped its parsing"),
        }
    }
}
