//! Targets that are paths.

use std::path::{Component, Path, PathBuf};

use lodemap_graph::CodeGraph;
use lodemap_system::{RealPath, join_here};

use super::{Miss, Target, Targets};

impl<'g> Targets<'g> {
    /// The file or folder at exactly this path, from the root or from the current folder.
    pub(super) fn exact_place(&self, text: &str) -> Option<Target<'g>> {
        let graph = self.map.graph();
        self.readings(text).into_iter().find_map(|path| {
            if let Some(file) = graph.file_at(&path) {
                return Some(Target::Symbol(graph.file_symbol(file)));
            }
            let prefix = if path.is_empty() { path } else { path + "/" };
            let is_folder = prefix.is_empty() || graph.files().any(|(_, file)| file.path.starts_with(&prefix));
            is_folder.then_some(Target::Folder(prefix))
        })
    }

    /// The place at this path, else those whose paths end in it, else the same in any letter case.
    pub(super) fn places(&self, text: &str) -> Vec<Target<'g>> {
        if let Some(place) = self.exact_place(text) {
            return vec![place];
        }
        let Some(path) = self.readings(text).into_iter().min_by_key(String::len) else { return Vec::new() };
        let graph = self.map.graph();
        let exact = ending_in(graph, &path, str::eq);
        if !exact.is_empty() {
            return exact;
        }
        let mut found = ending_in(graph, &path, str::eq_ignore_ascii_case);
        let is_whole = |place: &Target| place.to_string().trim_end_matches('/').len() == path.len();
        if found.iter().any(is_whole) {
            found.retain(is_whole);
        }
        found
    }

    /// Why the map lacks a path that may well exist.
    pub(super) fn unmapped(&self, text: &str) -> Option<Miss> {
        let root = self.map.root();
        let readings = self.readings(text);
        if readings.is_empty() {
            return Some(Miss::OutsideRoot { path: text.to_owned(), root: root.to_owned() });
        }
        let is_there = |path: &str| self.map.folders().holds(path) && root.join(path).symlink_metadata().is_ok();
        let is_unmapped = |path: &String| self.exact_place(path).is_none() && is_there(path);
        let path = readings.into_iter().find(is_unmapped)?;
        let skipped = self.map.skipped().iter().find(|skipped| *skipped.path == *path);
        Some(Miss::Unmapped { path, skipped: skipped.map(|skipped| skipped.reason) })
    }

    /// The paths from the root that `text` may stand for, the likeliest first. None leaves the root.
    fn readings(&self, text: &str) -> Vec<String> {
        let root = self.map.root();
        let text =
            native(text.strip_prefix("file://").or(text.strip_prefix(r"\\?\")).unwrap_or(text).replace('\\', "/"));
        let path = Path::new(&text);
        let current = self.current_folder.as_ref().filter(|folder| folder.starts_with(root));
        let Some(from_root) = join_here(root, path) else { return Vec::new() };
        let mut readings = vec![from_root];
        if path.is_absolute() {
            // The root is free of links and in the disk's letter case, and the path may not be.
            readings.extend(path.real_path());
        } else if let Some(current) = current {
            let is_explicit = matches!(path.components().next(), Some(Component::CurDir | Component::ParentDir));
            readings.insert(usize::from(!is_explicit), current.join(path));
        }
        readings.iter().filter_map(|path| relative(root, path)).collect()
    }
}

/// On Windows, a URI spells `C:/shop` as `/C:/shop` or `/c%3A/shop`, and Git Bash as `/c/shop`.
fn native(path: String) -> String {
    let Some((drive, rest)) = path.strip_prefix('/').and_then(|path| path.split_once('/')) else { return path };
    let letter = drive.trim_end_matches(':').trim_end_matches("%3A");
    let is_drive = cfg!(windows) && matches!(letter.as_bytes(), [letter] if letter.is_ascii_alphabetic());
    if is_drive { format!("{letter}:/{rest}") } else { path }
}

fn relative(root: &Path, path: &Path) -> Option<String> {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(component),
        }
    }
    let parts: Vec<_> = plain.strip_prefix(root).ok()?.iter().map(|part| part.to_string_lossy()).collect();
    Some(parts.join("/"))
}

/// The files and folders whose last components are `tail`.
fn ending_in<'g>(graph: &'g CodeGraph, tail: &str, same: fn(&str, &str) -> bool) -> Vec<Target<'g>> {
    let ends_in_tail = |path: &str| {
        let split = path.len().checked_sub(tail.len()).and_then(|at| path.split_at_checked(at));
        split.is_some_and(|(head, end)| (head.is_empty() || head.ends_with('/')) && same(end, tail))
    };
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for (id, file) in graph.files() {
        if ends_in_tail(&file.path) {
            files.push(Target::Symbol(graph.file_symbol(id)));
        }
        let slashes = file.path.match_indices('/').map(|(at, _)| at);
        folders.extend(slashes.filter(|&at| ends_in_tail(&file.path[..at])).map(|at| &file.path[..=at]));
    }
    folders.sort_unstable();
    folders.dedup();
    files.extend(folders.into_iter().map(|prefix| Target::Folder(prefix.to_owned())));
    files
}
