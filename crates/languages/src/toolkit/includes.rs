//! The file that an include means, without any knowledge of the build.

use lodemap_model::Summary;
use rustc_hash::FxHashMap;

use super::layout::RELATIVE;
use super::paths;

/// The folders that are on the search path by convention.
const ROOTS: [&str; 5] = ["", "include", "inc", "lib", "src"];
/// An include that more files fit as well means none of them.
const MAX_CANDIDATES: usize = 4;

/// The files that includes may mean. Every list is sorted by path.
pub(crate) struct Includable<'f> {
    implied_ending: Option<&'static str>,
    by_stem: FxHashMap<&'f str, Vec<&'f str>>,
    /// Those that the search path may give for a path, by that and by whether its include is a relative one.
    searched: FxHashMap<(String, bool), Vec<&'f str>>,
}

impl<'f> Includable<'f> {
    /// An import from a file with the `implied_ending` may leave that ending out.
    pub(crate) fn new(files: &[(&'f str, &Summary)], implied_ending: Option<&'static str>) -> Includable<'f> {
        let mut by_stem: FxHashMap<_, Vec<_>> = FxHashMap::default();
        files.iter().for_each(|&(path, _)| by_stem.entry(paths::stem(path)).or_default().push(path));
        Includable { implied_ending, by_stem, searched: FxHashMap::default() }
    }

    /// The files that an import from `path` may mean, which are all as near to it.
    pub(crate) fn candidates(&mut self, path: &str, import: &str) -> Vec<&'f str> {
        let Some(namesakes) = self.by_stem.get(paths::stem(import)) else { return Vec::new() };
        let is_relative = import.starts_with(RELATIVE);
        let has_ending = paths::split(import).1.contains('.');
        let implied = self.implied_ending.filter(|ending| !has_ending && path.ends_with(ending));
        let wanted = format!("{import}{}", implied.unwrap_or_default());
        if is_relative && let Ok(at) = namesakes.binary_search(&paths::join(paths::split(path).0, &wanted).as_str()) {
            return vec![namesakes[at]];
        }
        let wanted = paths::join("", &wanted);
        let fits = |file: &&str| {
            let root = file.strip_suffix(&wanted).filter(|root| root.is_empty() || root.ends_with('/'));
            root.is_some_and(|root| is_relative || ROOTS.contains(&paths::split(root.trim_end_matches('/')).1))
        };
        let candidates = self.searched.entry((wanted.clone(), is_relative));
        nearest(path, candidates.or_insert_with(|| namesakes.iter().copied().filter(fits).collect()))
    }
}

/// The other files that share the most folders with `path`. They are its neighbours in sorted order.
fn nearest<'f>(path: &str, sorted: &[&'f str]) -> Vec<&'f str> {
    let (before, after) = sorted.split_at(sorted.partition_point(|file| *file < path));
    let after = after.iter().filter(|file| **file != path).take(MAX_CANDIDATES + 1);
    let neighbours = before.iter().rev().take(MAX_CANDIDATES + 1).chain(after).copied();
    let nearness = |file: &str| file.split('/').zip(path.split('/')).take_while(|(a, b)| a == b).count();
    let best = neighbours.clone().map(nearness).max();
    let nearest: Vec<_> = neighbours.filter(|file| Some(nearness(file)) == best).collect();
    if nearest.len() > MAX_CANDIDATES { Vec::new() } else { nearest }
}
