//! Which folder is being asked about, and where its cache lives.

mod git_answers;

use std::env;
use std::path::{Path, PathBuf};

use lodemap_answer::{Code, Error, Result};
use lodemap_git::{Folders, History};
use lodemap_index::Index;
use lodemap_records::settings::cache_dir;
use lodemap_system::RealPath;

pub(crate) use git_answers::GitAnswer;

const ROOT_MEND: &str = "start lodemap inside a project, or name the project's folder with -C DIR";

/// A root with its map. Opening one scans nothing.
pub struct Workspace {
    root: Folders,
    cache_dir: PathBuf,
    pub(crate) index: Index,
    head: GitAnswer<Option<String>>,
    scans_all_tracked: GitAnswer<bool>,
    history: GitAnswer<History>,
}

impl Workspace {
    /// Opens `dir`, else the git work tree around the current folder, else the current folder.
    pub fn open(dir: Option<&Path>) -> Result<Workspace> {
        let workspace = Workspace::anywhere(dir)?;
        if is_too_wide(&workspace.root) {
            let message =
                format!("{} is not a project: it would map everything that you have", workspace.root.display());
            return Err(Error::new(Code::InvalidRoot, message, ROOT_MEND));
        }
        Ok(workspace)
    }

    /// Like [`Workspace::open`], but several folders are one map. The folder around them is not read, so it may be any.
    pub fn open_all(dirs: &[PathBuf]) -> Result<Workspace> {
        if dirs.len() < 2 {
            return Workspace::open(dirs.first().map(PathBuf::as_path));
        }
        let checked = |dir: &PathBuf| Ok(Workspace::open(Some(dir))?.root().to_owned());
        let root = Folders::join(&dirs.iter().map(checked).collect::<Result<Vec<_>>>()?).ok_or_else(|| {
            let mend = "give folders that lie apart, on one drive, with names in UTF-8";
            Error::new(Code::InvalidRoot, "these roots cannot be one map", mend)
        })?;
        Ok(Workspace::of(root, cache_dir()?))
    }

    /// Like [`Workspace::open`], for what needs no map and so may run in the home folder.
    pub fn anywhere(dir: Option<&Path>) -> Result<Workspace> {
        let root = match dir {
            Some(dir) => existing_folder(dir)?,
            None => {
                let current = existing_folder(Path::new("."))?;
                let top = current.ancestors().find(|folder| folder.join(".git").exists());
                top.filter(|top| !is_too_wide(top)).unwrap_or(&current).to_owned()
            }
        };
        Ok(Workspace::at(root, cache_dir()?))
    }

    pub(crate) fn at(root: PathBuf, cache_dir: PathBuf) -> Workspace {
        Workspace::of(Folders::whole(&root), cache_dir)
    }

    fn of(root: Folders, cache_dir: PathBuf) -> Workspace {
        let (head, scans_all_tracked, history) = Default::default();
        Workspace { index: Index::of(root.clone(), &cache_dir), root, cache_dir, head, scans_all_tracked, history }
    }

    pub fn folders(&self) -> &Folders {
        &self.root
    }

    /// Absolute, and free of links.
    pub fn root(&self) -> &Path {
        &self.root
    }

    /// The folder of all caches. Deleting it loses nothing.
    pub fn cache_dir(&self) -> &Path {
        &self.cache_dir
    }

    /// The root's own folder in it, which is removed with the map.
    pub fn cache_folder(&self) -> &Path {
        self.index.cache_folder()
    }
}

/// The folder without its links, if it can be read.
pub fn existing_folder(dir: &Path) -> Result<PathBuf> {
    let refuse = |why: &str| Error::new(Code::InvalidRoot, format!("cannot map {}: {why}", dir.display()), ROOT_MEND);
    let folder = dir.real_path().map_err(|error| refuse(&error.to_string()))?;
    folder.read_dir().map_err(|error| refuse(&error.to_string()))?;
    Ok(folder)
}

/// Whether it is the top of the file system, or the home folder.
fn is_too_wide(folder: &Path) -> bool {
    folder.parent().is_none()
        || env::home_dir().and_then(|home| home.real_path().ok()).is_some_and(|home| home == folder)
}
