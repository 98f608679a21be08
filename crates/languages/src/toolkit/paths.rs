//! Paths inside a workspace: relative, with `/`, and empty for its root.

use lodemap_model::Language;

/// The folder that holds `path`, and its last segment.
pub(crate) fn split(path: &str) -> (&str, &str) {
    path.rsplit_once('/').unwrap_or(("", path))
}

/// The folders around `path`, from the nearest to the root.
pub(crate) fn folders(path: &str) -> impl Iterator<Item = &str> + Clone {
    std::iter::successors(Some(split(path).0), |folder| (!folder.is_empty()).then(|| split(folder).0))
}

/// `path` as seen from a folder that holds it.
pub(crate) fn below<'p>(folder: &str, path: &'p str) -> &'p str {
    path.strip_prefix(folder).map_or(path, |rest| rest.trim_start_matches('/'))
}

/// Whether `path` is `folder`, or lies in it at any depth.
pub(crate) fn is_within(folder: &str, path: &str) -> bool {
    folder.is_empty() || path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

/// The last segment without its ending.
pub(crate) fn stem(path: &str) -> &str {
    let name = split(path).1;
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// `relative` as seen from `folder`. A path that leaves the root keeps its `..`, so it matches no file.
pub(crate) fn join(folder: &str, relative: &str) -> String {
    let mut segments = Vec::new();
    for segment in folder.split('/').chain(relative.split(['/', '\\'])) {
        match segment {
            "" | "." => {}
            ".." if segments.last().is_some_and(|last| *last != "..") => _ = segments.pop(),
            _ => segments.push(segment),
        }
    }
    segments.join("/")
}

/// Whether the file's name is one of `names`, which spaces separate.
pub(crate) fn has_name(path: &str, names: &str) -> bool {
    let name = split(path).1;
    names.split(' ').any(|known| known == name)
}

/// Whether what follows the last dot of the file's name is one of `endings`, which spaces separate.
pub(crate) fn has_ending(path: &str, endings: &str) -> bool {
    split(path).1.rsplit_once('.').is_some_and(|(_, ending)| endings.split(' ').any(|known| known == ending))
}

pub(crate) fn family_of(path: &str) -> Option<Language> {
    Language::of_path(path).map(Language::family)
}
