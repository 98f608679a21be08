//! The files that a string spells: in full, by their folder, or by a pattern.

use std::sync::Arc;

use lodemap_graph::FileId;
use lodemap_index::Map;
use lodemap_index::text::is_in_word;
use lodemap_model::folders_of;

use super::role::Role;
use super::tree::{Entry, Tree, folder_of};

/// A longer string with spaces in it is no file's name.
const MAX_SPACED_BYTES: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Spelt {
    File(Arc<str>),
    Source(FileId),
    /// The folder `name` in `base`. Both end in `/`, unless `base` is the root.
    Folder {
        base: String,
        name: String,
    },
    /// The files directly in a folder whose names end so.
    Ending {
        folder: String,
        ending: String,
    },
}

/// Reads the strings of the file at `from`.
pub(super) struct Speller<'a> {
    pub tree: &'a Tree,
    pub from: &'a str,
}

impl Speller<'_> {
    pub(super) fn spelt_by(&self, string: &str) -> Vec<Spelt> {
        let words = string.split(|c: char| c.is_whitespace() || "\"'`,;:=()<>|".contains(c));
        let paths = words.filter(|word| word.len() < string.len() && word.contains(['/', '.']));
        let mut spelt = Vec::new();
        // To mention a document in a sentence is not to read it.
        for path in paths {
            spelt.extend(self.path(path).into_iter().filter(|spelt| !spelt.is_document()));
        }
        if string.len() <= MAX_SPACED_BYTES || !string.contains(char::is_whitespace) {
            spelt.extend(self.path(string));
        }
        spelt
    }

    fn path(&self, path: &str) -> Vec<Spelt> {
        let segments: Vec<_> = path.split(['/', '\\']).filter(|segment| !segment.is_empty()).collect();
        let is_open = |segment: &&str| matches!(*segment, "." | "..") || is_pattern(segment);
        let mut spelt = Vec::new();
        for fixed in segments.split(is_open).filter(|fixed| !fixed.is_empty()).map(|fixed| fixed.join("/")) {
            spelt.extend(self.files(&fixed));
            let name = fixed + "/";
            let bases = folders_of(self.from).filter(|base| !self.tree.under(&format!("{base}{name}")).is_empty());
            spelt.extend(bases.map(|base| Spelt::Folder { base: base.into(), name: name.clone() }));
        }
        // A bare ending is joined to some name, as in `name + ".csv"`.
        let is_ending = path.strip_prefix('.').is_some_and(is_word);
        let pattern = segments.last().filter(|last| is_ending || is_pattern(last) && segments.iter().all(is_open));
        if let Some((_, ending)) =
            pattern.and_then(|pattern| pattern.rsplit_once('.')).filter(|(_, ending)| is_word(ending))
        {
            let ending = |folder: &str| Spelt::Ending { folder: folder.into(), ending: format!(".{ending}") };
            spelt.extend(folders_of(self.from).map(ending));
        }
        spelt
    }

    /// Data may be looked for anywhere. Source files have many namesakes, and one that is near is the one meant.
    fn files(&self, spelt: &str) -> Vec<Spelt> {
        let found = self.tree.ending_as(spelt);
        let is_near = |file: &Entry| file.path.strip_suffix(spelt).is_some_and(|base| self.from.starts_with(base));
        let sources = found.iter().filter(|file| found.len() == 1 || is_near(file)).filter_map(|file| file.source);
        let data = found.iter().filter(|file| file.may_be_read()).map(|file| Spelt::File(file.path.clone()));
        data.chain(sources.map(Spelt::Source)).collect()
    }
}

impl Spelt {
    /// The files that it stands for, other than code.
    pub(super) fn data(&self, tree: &Tree, map: &Map) -> Vec<Arc<str>> {
        let (base, folder, ending) = match self {
            Spelt::File(path) => return vec![path.clone()],
            Spelt::Source(_) => return Vec::new(),
            Spelt::Folder { base, name } => (base, format!("{base}{name}"), None),
            Spelt::Ending { folder, ending } => (folder, folder.clone(), Some(ending)),
        };
        let fits = |path: &str| ending.is_none_or(|ending| path.ends_with(ending) && folder_of(path) == folder);
        let is_read = |file: &&Entry| match Role::of(&file.path[base.len()..]) {
            Role::Prose => ending.is_none() && !tree.has_code(&folder),
            Role::Output => ending.is_some(),
            role => file.is_data(role, map),
        };
        let files = tree.under(&folder).iter().filter(|file| file.may_be_read() && fits(&file.path));
        files.filter(is_read).map(|file| file.path.clone()).collect()
    }

    fn is_document(&self) -> bool {
        matches!(self, Spelt::File(path) if matches!(Role::of(path), Role::Prose | Role::Output | Role::Aside))
    }
}

/// Whether it has a wildcard or a placeholder.
fn is_pattern(segment: &str) -> bool {
    segment.contains(['*', '?', '{', '}', '%', '$'])
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_in_word)
}
