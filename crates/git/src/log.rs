//! Git's listing of the latest commits, and the file that keeps it. A new HEAD costs only the commits that it adds.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::Path;

use crate::{Error, Repository};

/// How far back history is read.
pub const MAX_COMMITS: usize = 4000;
/// Starts each commit in a listing.
const MARK: char = '\x01';
/// Starts the stamp that ends the file, so a file that was cut short has none.
const STAMP: &str = "\0\0listed up to ";

/// One commit of a listing.
pub(crate) struct Logged<'l> {
    pub id: &'l str,
    pub subject: &'l str,
    pub changes: Vec<Change<'l>>,
    /// Its part of the listing.
    text: &'l str,
}

/// Paths are relative to the top of the work tree.
pub(crate) struct Change<'l> {
    pub path: &'l str,
    pub renamed_from: Option<&'l str>,
    pub is_new: bool,
}

impl Repository {
    /// The latest [`MAX_COMMITS`] commits up to `head` that are no merges, for [`parse`] to read.
    pub(crate) fn listing(&self, head: &str, cache: Option<&Path>) -> Result<String, Error> {
        let stamp = format!("{head} {MAX_COMMITS}");
        let kept = cache.and_then(|file| fs::read_to_string(file).ok()).unwrap_or_default();
        let (kept, kept_stamp) = kept.rsplit_once(STAMP).unwrap_or_default();
        if kept_stamp == stamp {
            return Ok(kept.to_owned());
        }

        let ids = self.text(&["rev-list", "--no-merges", &format!("--max-count={MAX_COMMITS}"), head, "--"])?;
        let mut texts: HashMap<_, _> = parse(kept).map(|commit| (commit.id, commit.text)).collect();
        let missing: Vec<_> = ids.lines().filter(|id| !texts.contains_key(id)).collect();
        let added = self.log(&missing)?;
        texts.extend(parse(&added).map(|commit| (commit.id, commit.text)));
        let listing: String = ids.lines().filter_map(|id| texts.get(id).copied()).collect();

        // A shallow clone can gain history under the same HEAD, and a parent for its oldest commit.
        if let Some(file) = cache
            && !self.is_shallow()?
        {
            // Without a cache the answer is only slower.
            _ = replace(file, &format!("{listing}{STAMP}{stamp}"));
        }
        Ok(listing)
    }

    fn log(&self, ids: &[&str]) -> Result<String, Error> {
        if ids.is_empty() {
            return Ok(String::new());
        }
        let plain = ["--no-ext-diff", "--no-textconv", "--no-color", "--encoding=UTF-8", "-O/dev/null"];
        let listing = ["--name-status", "-z", "--format=%x01%H %s", "-l100"];
        let log = |renames| {
            let arguments = [&["log", "--no-walk=unsorted", "--stdin", renames], &plain[..], &listing].concat();
            self.text_given(&arguments, &(ids.join("\n") + "\n"))
        };
        // A clone may lack the contents by which an edited file is known under its new name.
        log("-M").or_else(|_| log("-M100%"))
    }
}

pub(crate) fn parse(mut listing: &str) -> impl Iterator<Item = Logged<'_>> {
    std::iter::from_fn(move || {
        let start = listing;
        let (id, subject) = field(&mut listing)?.strip_prefix(MARK)?.split_once(' ')?;
        let mut changes = Vec::new();
        while !listing.is_empty() && !listing.starts_with(MARK) {
            let status = field(&mut listing)?.trim_start_matches('\n');
            let renamed_from = if status.starts_with('R') { field(&mut listing) } else { None };
            changes.push(Change { path: field(&mut listing)?, renamed_from, is_new: status == "A" });
        }
        Some(Logged { id, subject, changes, text: &start[..start.len() - listing.len()] })
    })
}

/// Takes the next field off the listing.
fn field<'l>(listing: &mut &'l str) -> Option<&'l str> {
    let (field, rest) = listing.split_once('\0')?;
    *listing = rest;
    Some(field)
}

/// Puts a file in place by a rename. Like any temporary file, only its owner can read it.
fn replace(file: &Path, text: &str) -> io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    draft.write_all(text.as_bytes())?;
    lodemap_system::replace(draft, file)
}
