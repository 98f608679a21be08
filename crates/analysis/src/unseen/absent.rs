//! The files that git knows and the work tree lacks: those outside a sparse checkout, and those of submodules.

use std::cell::OnceCell;
use std::sync::Arc;

use lodemap_git::Blob;
use lodemap_index::{Map, decode};

use super::spelling::may_use_names;
use super::{Origin, Unmapped};
use crate::{Gaps, count};

/// A larger part of a repository is left out of a checkout because it is slow to read.
const MAX_SEARCHED_FILES: usize = 5000;

/// Those of them that could use code. Git is asked when they are first needed, and only once.
pub struct Absent<'a> {
    map: &'a Map,
    gaps: &'a Gaps,
    listed: OnceCell<lodemap_git::Absent>,
    read: OnceCell<Option<Vec<Unmapped>>>,
}

impl<'a> Absent<'a> {
    pub fn new(map: &'a Map, gaps: &'a Gaps) -> Absent<'a> {
        Absent { map, gaps, listed: OnceCell::new(), read: OnceCell::new() }
    }

    /// The parts of the repository that the work tree lacks, each as a clause.
    pub fn describe(&self) -> Vec<String> {
        self.describe_files().into_iter().chain(self.describe_submodules()).collect()
    }

    /// The same for the parts that [`Absent::files`] does not give.
    pub(super) fn describe_unread(&self) -> Vec<String> {
        if self.files().is_some() { Vec::from_iter(self.describe_submodules()) } else { self.describe() }
    }

    /// All the files, if git has them and they are not too many.
    pub(super) fn files(&self) -> Option<&[Unmapped]> {
        self.read.get_or_init(|| read(self.listed().files.iter().collect())).as_deref()
    }

    /// Some of the files, which may be few enough to read where all are not.
    pub(super) fn files_where(&self, is_wanted: impl Fn(&str) -> bool) -> Vec<Unmapped> {
        if let Some(Some(files)) = self.read.get() {
            return files.iter().filter(|file| is_wanted(&file.path)).cloned().collect();
        }
        read(self.listed().files.iter().filter(|(path, _)| is_wanted(path)).collect()).unwrap_or_default()
    }

    fn listed(&self) -> &lodemap_git::Absent {
        self.listed.get_or_init(|| list(self.map, self.gaps))
    }

    fn describe_files(&self) -> Option<String> {
        match &self.listed().files[..] {
            [] => None,
            [(only, _)] => Some(format!("{only} is not checked out")),
            [(first, _), rest @ ..] => {
                Some(format!("{first} and {} are not checked out", count(rest.len(), "more file")))
            }
        }
    }

    fn describe_submodules(&self) -> Option<String> {
        match &self.listed().submodules[..] {
            [] => None,
            [only] => Some(format!("the submodule {only} is not checked out")),
            [first, rest @ ..] => Some(format!("the submodule {first} and {} more are not checked out", rest.len())),
        }
    }
}

fn list(map: &Map, gaps: &Gaps) -> lodemap_git::Absent {
    let mut absent = map.folders().checkouts().absent(lodemap_index::may_lack_files).unwrap_or_else(|error| {
        gaps.add(format!("what is not checked out is not known: {error}"));
        lodemap_git::Absent::default()
    });
    let is_there = |path: &str| map.graph().file_at(path).is_some() || map.root().join(path).symlink_metadata().is_ok();
    absent.files.retain(|(path, _)| may_use_names(path) && !is_there(path));
    absent
}

/// Those of the files that are text.
fn read(files: Vec<&(String, Blob)>) -> Option<Vec<Unmapped>> {
    if files.len() > MAX_SEARCHED_FILES {
        return None;
    }
    let blobs: Vec<&Blob> = files.iter().map(|(_, blob)| blob).collect();
    // A partial clone does not have them.
    let contents = Blob::read_all(&blobs).ok()?;
    let mut texts = Vec::new();
    for ((path, _), bytes) in files.into_iter().zip(contents) {
        let text: Arc<str> = decode(&bytes.unwrap_or_default()).into();
        if !text.contains('\0') {
            texts.push(Unmapped { path: path.clone(), origin: Origin::Stored(Arc::clone(&text)), text });
        }
    }
    Some(texts)
}
