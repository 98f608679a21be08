//! What git says of each path in a commit, the index and the work tree.

use std::borrow::Cow;
use std::collections::BTreeMap;

use lodemap_system::{IGNORES_CASE, RealPath, git_may_miss_edit, with_slashes};

use crate::{Error, Repository};

const ABSENT: &str = "000000";
const EXECUTABLE: &str = "100755";
const SUBMODULE: &str = "160000";

/// A path's entry in a commit or in the index.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    pub(crate) mode: Mode,
    pub(crate) id: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mode {
    Plain,
    Executable,
    Link,
    Submodule,
}

/// A path that is not the same everywhere.
#[derive(Default)]
pub(crate) struct Status {
    /// In the commit that is compared.
    pub(crate) base: Option<Entry>,
    pub(crate) index: Option<Entry>,
    pub(crate) on_disk: Option<Mode>,
    pub(crate) is_tracked: bool,
    pub(crate) is_unstaged: bool,
    pub(crate) is_conflicted: bool,
}

/// By path from the root. That of a nested repository which is not tracked ends in `/`.
pub(crate) type Statuses = BTreeMap<String, Status>;

/// A path in the index.
pub(crate) struct Tracked {
    pub(crate) path: String,
    pub(crate) entry: Entry,
    /// A sparse checkout leaves it out.
    pub(crate) is_skipped: bool,
}

impl Repository {
    /// Against HEAD.
    pub(crate) fn statuses(&self) -> Result<Statuses, Error> {
        // To look inside a submodule, git would start another git there, under the submodule's configuration.
        let arguments = ["status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=dirty"];
        let listing =
            self.unfiltered(&self.with_pathspecs(&arguments).iter().map(String::as_str).collect::<Vec<_>>())?;
        let mut statuses = Statuses::new();
        for (path, status) in listing.split('\0').filter_map(parse_status) {
            let path = self.as_on_disk(path, status.on_disk);
            let Some(path) = self.in_root(&path).filter(|path| !path.is_empty()) else { continue };
            // After `git rm --cached`, a path is listed as removed and then as untracked.
            let base = statuses.remove(path).and_then(|earlier| earlier.base).or(status.base);
            statuses.insert(path.to_owned(), Status { base, ..status });
        }
        Ok(statuses)
    }

    /// Against another commit than HEAD.
    pub(crate) fn statuses_since(&self, base: &str) -> Result<Statuses, Error> {
        let mut statuses = self.statuses()?;
        let committed =
            self.text(&["diff-tree", "-r", "-z", "--no-renames", "--ignore-submodules=none", base, "HEAD", "--"])?;
        let mut fields = committed.split('\0');
        while let (Some(record), Some(path)) = (fields.next(), fields.next()) {
            let record: Vec<_> = record.trim_start_matches(':').split(' ').collect();
            let &[old_mode, new_mode, old, _, _] = &record[..] else { continue };
            let on_disk = Mode::of(new_mode);
            if let Some(path) = self.in_root(&self.as_on_disk(path, on_disk)) {
                let clean = || Status { on_disk, is_tracked: on_disk.is_some(), ..Status::default() };
                statuses.entry(path.to_owned()).or_insert_with(clean).base = entry(old_mode, old);
            }
        }
        Ok(statuses)
    }

    /// The submodules under the root, and the files in which `git status` would not see an edit.
    pub(crate) fn tracked_apart(&self) -> Result<Vec<Tracked>, Error> {
        let arguments = self.with_pathspecs(&["ls-files", "-z", "--stage", "-v"]);
        let listing = self.text(&arguments.iter().map(String::as_str).collect::<Vec<_>>())?;
        let tracked = |record: &str| {
            let (tag, rest) = record.split_once(' ')?;
            // A small letter marks a file that is assumed to be unchanged.
            let is_skipped = matches!(tag, "S" | "s");
            let (mode, rest) = rest.split_once(' ')?;
            let (id, rest) = rest.split_once(' ')?;
            let (_, path) = rest.split_once('\t')?;
            if !(mode == SUBMODULE || is_skipped || tag == "h" || git_may_miss_edit(&self.top, path)) {
                return None;
            }
            let entry = entry(mode, id)?;
            let path = self.as_on_disk(path, (!is_skipped).then_some(entry.mode));
            Some(Tracked { path: self.in_root(&path)?.to_owned(), entry, is_skipped })
        };
        Ok(listing.split('\0').filter_map(tracked).collect())
    }

    /// A command for the paths that are compared. Git's index may have them in another letter case than the disk.
    fn with_pathspecs(&self, arguments: &[&str]) -> Vec<String> {
        let paths =
            self.only.as_deref().map_or(vec![self.root_pathspec()], |paths| paths.iter().map(String::as_str).collect());
        let magic = if IGNORES_CASE { ":(literal,icase)" } else { ":(literal)" };
        let words = ["--no-literal-pathspecs"].iter().chain(arguments).chain(&["--"]).map(ToString::to_string);
        words.chain(paths.iter().map(|path| format!("{magic}{path}"))).collect()
    }

    /// A path from the top in the letter case that the map has. `mode` is `None` if git finds nothing there.
    fn as_on_disk<'p>(&self, path: &'p str, mode: Option<Mode>) -> Cow<'p, str> {
        if !IGNORES_CASE || mode.is_none() {
            return path.into();
        }
        let real = self.top.join(path).real_path().ok();
        let spelt = real.and_then(|real| real.strip_prefix(&self.top).ok().map(with_slashes));
        spelt.filter(|spelt| spelt.to_lowercase() == path.to_lowercase()).map_or(path.into(), Cow::Owned)
    }

    pub(crate) fn root_pathspec(&self) -> &str {
        if self.prefix.is_empty() { "." } else { &self.prefix }
    }
}

impl Mode {
    fn of(mode: &str) -> Option<Mode> {
        match mode {
            ABSENT => None,
            EXECUTABLE => Some(Mode::Executable),
            SUBMODULE => Some(Mode::Submodule),
            _ if mode.starts_with("100") => Some(Mode::Plain),
            _ => Some(Mode::Link),
        }
    }
}

fn parse_status(record: &str) -> Option<(&str, Status)> {
    let (kind, rest) = record.split_once(' ')?;
    let fields = |count| rest.splitn(count, ' ').collect::<Vec<_>>();
    match (kind, &fields(if kind == "u" { 10 } else { 8 })[..]) {
        ("?", _) => Some((rest, Status { on_disk: Some(Mode::Plain), is_unstaged: true, ..Status::default() })),
        ("1", &[letters, _, head_mode, index_mode, disk_mode, head, index, path]) => {
            let status = Status {
                base: entry(head_mode, head),
                index: entry(index_mode, index),
                on_disk: Mode::of(disk_mode),
                is_tracked: !letters.starts_with('D'),
                is_unstaged: !letters.ends_with('.'),
                is_conflicted: false,
            };
            Some((path, status))
        }
        ("u", &[_, _, _, our_mode, _, disk_mode, _, ours, _, path]) => {
            let base = entry(our_mode, ours);
            let on_disk = Mode::of(disk_mode);
            Some((path, Status { base, on_disk, is_tracked: true, is_conflicted: true, ..Status::default() }))
        }
        _ => None,
    }
}

fn entry(mode: &str, id: &str) -> Option<Entry> {
    Some(Entry { mode: Mode::of(mode)?, id: id.to_owned() })
}
