//! What a patch would make of the files under a root. Nothing is written, and no repository is needed.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Component, Path};
use std::sync::LazyLock;

use bstr::ByteSlice;
use diffy::patch_set::{FileMode, FileOperation, FilePatch, ParseOptions, PatchSet};
use diffy::{Line, Patch};
use lodemap_system::RealPath;
use regex::bytes::Regex;

use crate::{Aspect, Diff, Error, FileChange, Folders, MAX_CONTENT_BYTES, Repository, Version};

static COLOUR: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\x1b\[[0-9;]*m").expect("it is valid"));

/// One file's part of a patch.
struct Step<'p> {
    from: Option<String>,
    to: Option<String>,
    /// `from` stays.
    copies: bool,
    /// `None` for a binary file.
    hunks: Option<Patch<'p, [u8]>>,
    aspect: Option<Aspect>,
}

/// Files by path; `None` for one that is removed.
type Files = BTreeMap<String, Option<Version>>;

impl Diff {
    /// The change that a unified diff describes, whether or not the work tree already has it. Line ends and colours do not matter.
    ///
    /// A patch that names a file outside the folders is refused.
    pub fn of_patch_in(folders: &Folders, patch: &[u8]) -> Result<Diff, Error> {
        let root: &Path = folders;
        let patch = patch.strip_prefix("\u{feff}".as_bytes()).unwrap_or(patch);
        // A plain patch may hold colours as the content of a file, but starts no line with one.
        let is_painted = patch.lines().any(|line| line.starts_with(b"\x1b["));
        let mut patch = if is_painted { COLOUR.replace_all(patch, b"") } else { patch.into() }.replace("\r\n", "\n");
        if patch.trim_ascii().is_empty() {
            return Ok(Diff::default());
        }
        // A shell's `$(…)` drops the last newline.
        patch.extend((!patch.ends_with(b"\n")).then_some(b'\n'));
        let from_git = patch.lines().any(|line| line.starts_with(b"diff --git "));
        let options = if from_git { ParseOptions::gitdiff() } else { ParseOptions::unidiff() };
        let parts = PatchSet::parse_bytes(&patch, options).collect::<Result<Vec<_>, _>>();
        let hint = if is_painted { "; colours are taken off, but a diff of words cannot be read" } else { "" };
        let parts =
            parts.map_err(|cause| Error::BadPatch(format!("the patch is not a unified diff: {cause}{hint}")))?;
        let steps = within_root(root, steps(root, &parts))?;
        let mut named = steps.iter().flat_map(|step| [&step.from, &step.to]).flatten();
        if let Some(path) = named.find(|path| !folders.holds_really(path)) {
            return Err(Error::BadPatch(format!("the patch names {path}, which lies in none of the roots")));
        }

        let pending = apply(root, &steps).map(|files| Diff::pending(root, &steps, files));
        // Both ways fit where one side of each hunk holds the other. Then the longer side is the evidence.
        if pending.is_ok() && steps.iter().map(Step::growth).sum::<isize>() <= 0 {
            return pending;
        }
        let undo: Vec<_> = steps.iter().rev().map(Step::reverse).collect();
        apply(root, &undo).map(|files| Diff::applied(root, &steps, files)).or(pending)
    }

    fn pending(root: &Path, steps: &[Step<'_>], files: Files) -> Diff {
        let sides = files.iter().map(|(path, new)| (path.clone(), read(root, path), new.clone()));
        Diff { files: changes(steps, sides), overlay: files.into_iter().collect(), conflicted: Vec::new() }
    }

    fn applied(root: &Path, steps: &[Step<'_>], files: Files) -> Diff {
        let sides = files.into_iter().map(|(path, old)| (path.clone(), old, on_disk(root, &path)));
        Diff { files: changes(steps, sides), ..Diff::default() }
    }
}

/// `sides` has each path with its old and its new version.
fn changes(
    steps: &[Step<'_>],
    sides: impl Iterator<Item = (String, Option<Version>, Option<Version>)>,
) -> Vec<FileChange> {
    let aspects: BTreeMap<_, _> = steps.iter().filter_map(|step| step.to.as_ref().zip(step.aspect)).collect();
    let changes = sides.map(|(path, old, new)| FileChange {
        aspect: aspects.get(&path).copied(),
        is_listed: true,
        path,
        old,
        new,
    });
    changes.filter(|file| file.old != file.new || file.old == Some(Version::Opaque) || file.aspect.is_some()).collect()
}

fn steps<'p>(root: &Path, parts: &[FilePatch<'p, [u8]>]) -> Vec<Step<'p>> {
    let unprefixed = parts
        .iter()
        .any(|part| matches!(part.operation(), FileOperation::Modify { original, modified } if original == modified));
    let text = |path: &[u8]| path.to_str_lossy().into_owned();
    // Git marks the sides with one letter, such as `a/` and `b/`.
    let plain = |path: &str| match path.split_once('/') {
        Some((side, rest)) if side.len() == 1 && !unprefixed => rest.to_owned(),
        _ => path.to_owned(),
    };
    let step = |part: &FilePatch<'p, [u8]>| {
        let (from, to) = match part.operation() {
            FileOperation::Create(path) => (None, Some(plain(&text(path)))),
            FileOperation::Delete(path) => (Some(plain(&text(path))), None),
            FileOperation::Rename { from, to } | FileOperation::Copy { from, to } => (Some(text(from)), Some(text(to))),
            FileOperation::Modify { original, modified } => {
                let original = &text(original);
                let modified = &text(modified);
                let path = match (original.split_once('/'), modified.split_once('/')) {
                    (Some((old, path)), Some((new, same))) if old != new && path == same => path,
                    _ if on_disk(root, modified).is_none() => original,
                    _ => modified,
                };
                (Some(path.to_owned()), Some(path.to_owned()))
            }
        };
        let aspect = match (part.old_mode(), part.new_mode()) {
            (Some(FileMode::Regular), Some(FileMode::Executable)) => Some(Aspect::MadeExecutable),
            (Some(FileMode::Executable), Some(FileMode::Regular)) => Some(Aspect::NoLongerExecutable),
            _ => None,
        };
        Step { from, to, copies: part.operation().is_copy(), hunks: part.patch().as_text().cloned(), aspect }
    };
    parts.iter().map(step).collect()
}

/// Git writes paths from the top of the work tree; other tools write them from where they ran.
fn within_root<'p>(root: &Path, mut steps: Vec<Step<'p>>) -> Result<Vec<Step<'p>>, Error> {
    let stays = |path: &str| Path::new(path).components().all(|component| matches!(component, Component::Normal(_)));
    for path in steps.iter_mut().flat_map(|step| [&mut step.from, &mut step.to]).flatten() {
        *path = path.trim_start_matches("./").to_owned();
        if !stays(path) {
            return Err(Error::BadPatch(format!("the patch names {path}, which lies outside the root")));
        }
    }
    let Some(repository) = Repository::discover(root) else { return Ok(steps) };
    let inside = |path: &Option<String>| Some(repository.in_root(path.as_ref()?)?.to_owned());
    if steps.iter().any(|step| inside(&step.from).or(inside(&step.to)).is_some()) {
        steps.retain_mut(|step| {
            (step.from, step.to) = (inside(&step.from), inside(&step.to));
            step.from.is_some() || step.to.is_some()
        });
    }
    Ok(steps)
}

fn apply(root: &Path, steps: &[Step<'_>]) -> Result<Files, Error> {
    let mut files = Files::new();
    for step in steps {
        let current = |path: &String| files.get(path).cloned().unwrap_or_else(|| read(root, path));
        let misfit = |path: &str, why: &str| Error::BadPatch(format!("the patch does not apply to {path}: {why}"));
        let before = match &step.from {
            Some(path) => current(path).ok_or_else(|| misfit(path, "there is no such file"))?,
            None => Version::Bytes(Vec::new()),
        };
        if let Some(path) = step.to.as_ref().filter(|&to| step.from.as_ref() != Some(to) && current(to).is_some()) {
            return Err(misfit(path, "the file exists already"));
        }
        let path = step.from.as_deref().or(step.to.as_deref()).unwrap_or_default();
        let after = match (&before, &step.hunks) {
            (Version::Bytes(bytes), Some(hunks)) => {
                Version::Bytes(diffy::apply_bytes(bytes, hunks).map_err(|cause| misfit(path, &cause.to_string()))?)
            }
            _ => Version::Opaque,
        };
        files.extend(step.from.clone().filter(|_| !step.copies).map(|path| (path, None)));
        files.extend(step.to.clone().map(|path| (path, Some(after))));
    }
    Ok(files)
}

impl Step<'_> {
    fn reverse(&self) -> Step<'_> {
        let to = self.from.clone().filter(|_| !self.copies);
        Step { from: self.to.clone(), to, copies: false, hunks: self.hunks.as_ref().map(Patch::reverse), aspect: None }
    }

    /// Lines added, less lines removed.
    fn growth(&self) -> isize {
        let lines = self.hunks.iter().flat_map(Patch::hunks).flat_map(|hunk| hunk.lines());
        lines.map(|line| matches!(line, Line::Insert(_)) as isize - matches!(line, Line::Delete(_)) as isize).sum()
    }
}

fn on_disk(root: &Path, path: &str) -> Option<Version> {
    root.join(path).symlink_metadata().is_ok().then_some(Version::OnDisk)
}

fn read(root: &Path, path: &str) -> Option<Version> {
    let file = root.join(path);
    let metadata = file.symlink_metadata().ok()?;
    let inside = file.real_path().is_ok_and(|real| root.real_path().is_ok_and(|root| real.starts_with(root)));
    let bytes = (inside && metadata.is_file() && metadata.len() <= MAX_CONTENT_BYTES).then(|| fs::read(file).ok());
    Some(bytes.flatten().map_or(Version::Opaque, |bytes| Version::Bytes(bytes.replace("\r\n", "\n"))))
}
