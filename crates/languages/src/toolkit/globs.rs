//! A set of the workspace's paths, given by globs.

use globset::{GlobBuilder, GlobMatcher};
use lodemap_model::Summary;

#[derive(Debug, Default)]
pub(crate) struct Globs {
    included: Vec<Glob>,
    excluded: Vec<Glob>,
}

#[derive(Debug)]
struct Glob {
    /// A folder with its slash, or nothing for the root.
    start: String,
    /// `None` for one that is not understood.
    rest: Option<GlobMatcher>,
}

impl Globs {
    /// A glob that is not understood stands for all of its folder.
    pub(crate) fn include(&mut self, folder: &str, glob: &str) {
        self.included.push(Glob::new(folder, glob));
    }

    pub(crate) fn exclude(&mut self, folder: &str, glob: &str) {
        self.excluded.extend(Some(Glob::new(folder, glob)).filter(|glob| glob.rest.is_some()));
    }

    pub(crate) fn has(&self, path: &str) -> bool {
        self.included.iter().any(|glob| glob.fits(path)) && !self.excluded.iter().any(|glob| glob.fits(path))
    }

    /// Those of `files`, which are sorted by path, that it has.
    pub(crate) fn among<'f>(&self, files: &[(&'f str, &Summary)]) -> Vec<&'f str> {
        let mut found = Vec::new();
        for Glob { start, .. } in &self.included {
            let from_start = files[files.partition_point(|(path, _)| *path < start.as_str())..].iter();
            let below = from_start.map(|&(path, _)| path).take_while(|path| path.starts_with(start));
            found.extend(below.filter(|path| self.has(path)));
        }
        found.sort_unstable();
        found.dedup();
        found
    }
}

impl Glob {
    /// A longer one is no pattern that a person wrote, and would be slow to match.
    const MAX_BYTES: usize = 200;

    fn new(folder: &str, glob: &str) -> Glob {
        // Brackets are those of an extended glob, such as `!(index).ts`.
        let is_plain = glob.len() <= Glob::MAX_BYTES && !glob.contains('(');
        let build = || GlobBuilder::new(glob).literal_separator(true).empty_alternates(true).build().ok();
        let start = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        Glob { start, rest: is_plain.then(build).flatten().map(|glob| glob.compile_matcher()) }
    }

    fn fits(&self, path: &str) -> bool {
        path.strip_prefix(&self.start).is_some_and(|rest| self.rest.as_ref().is_none_or(|glob| glob.is_match(rest)))
    }
}
