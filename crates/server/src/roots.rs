//! The roots that a server may answer about, each with one warm map.

use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::{io, path};

use lodemap_answer::{Code, Error, Result, clip};
use lodemap_git::{Folders, Repository};
use lodemap_records::settings::setting;
use lodemap_service::{Workspace, existing_folder};
use lodemap_system::{RealPath, join_here};

/// How many maps stay in memory beside the server's own. The others are loaded from the cache again.
const MAX_WARM: usize = 4;
/// How far below an allowed folder repositories are looked for, when they are listed.
const LISTED_DEPTH: usize = 3;
/// How many roots a refusal offers, and how much of the one that was asked for it quotes.
const MAX_OFFERED: usize = 20;
const MAX_ROOT_CHARS: usize = 400;

pub struct Roots {
    /// A host may start the server in the home folder, which leaves it without a root of its own.
    own: Result<Own>,
    /// Absolute, and with their links, which may come to lead elsewhere.
    allowed: Vec<PathBuf>,
    /// The folders that the client has open. Only a server that was given no folder and is in no checkout takes its word.
    open_in_client: Option<Mutex<Vec<Arc<Workspace>>>>,
    /// The most recently used last.
    warm: Mutex<Vec<Arc<Workspace>>>,
    max_warm: usize,
}

/// The server's own root.
struct Own {
    /// As they were given, with their links.
    paths: Vec<PathBuf>,
    /// Where they led last.
    workspace: Mutex<Arc<Workspace>>,
}

/// Whether the caller may ask about a workspace.
type Covers<'a> = &'a dyn Fn(&Workspace) -> bool;

impl Roots {
    /// Fails if a folder that was given cannot be used. Several `dirs` are one map.
    pub fn new(dirs: &[PathBuf], allowed: &[PathBuf]) -> Result<Roots> {
        let own = match Workspace::open_all(dirs) {
            Err(error) if !dirs.is_empty() => return Err(error),
            own => own.map(|workspace| Own::new(dirs, workspace)),
        };
        let checked = |folder: &PathBuf| existing_folder(folder).map(|real| path::absolute(folder).unwrap_or(real));
        let is_in_checkout = own.as_ref().is_ok_and(|own| Repository::discover(&own.paths[0]).is_some());
        let open_in_client = (dirs.is_empty() && allowed.is_empty() && !is_in_checkout).then(Mutex::default);
        let allowed = allowed.iter().map(checked).collect::<Result<_>>()?;
        Ok(Roots { own, allowed, open_in_client, warm: Mutex::default(), max_warm: MAX_WARM })
    }

    /// The roots of a server for many clients. Given folders to serve, it does not also serve wherever it was started.
    pub fn shared(dirs: &[PathBuf], allowed: &[PathBuf], max_warm: usize) -> Result<Roots> {
        let mut roots = Roots { max_warm, open_in_client: None, ..Roots::new(dirs, allowed)? };
        if allowed.is_empty() {
            roots.own()?;
        } else if setting("LODEMAP_WORKSPACE").is_some() {
            let message =
                "LODEMAP_WORKSPACE would give all the repositories one ledger, and a token for one would cover all";
            return Err(Error::new(Code::InvalidArgument, message, "unset it, or leave out --allow"));
        } else if dirs.is_empty() {
            roots.own = Err(Error::new(Code::WrongWorkspace, "this server has no root of its own", ""));
        }
        Ok(roots)
    }

    pub(crate) fn follows_client(&self) -> bool {
        self.open_in_client.is_some()
    }

    /// Serves these folders from now on, but for those that are no project.
    pub(crate) fn follow(&self, folders: &[PathBuf]) {
        let Some(open) = &self.open_in_client else { return };
        let mut workspaces: Vec<_> = folders.iter().filter_map(|folder| self.open(folder).ok()).collect();
        // Started in one of them, the server is where it was meant to be.
        if self.own().is_ok_and(|own| workspaces.iter().any(|open| own.root().starts_with(open.root()))) {
            workspaces.clear();
        }
        *open.lock().unwrap_or_else(PoisonError::into_inner) = workspaces;
    }

    /// The workspace at `root` if that is served. Without one, the server's own, or else the caller's only repository.
    pub fn workspace(&self, root: Option<&str>, covers: Covers) -> Result<Arc<Workspace>> {
        let Some(root) = root else {
            return match self.own() {
                Ok(own) if covers(&own) && self.of_client().is_empty() => Ok(own),
                _ => self.only_repository(covers),
            };
        };
        let own = self.all_own();
        let bases = own.iter().map(|own| own.root()).chain(self.allowed.iter().map(PathBuf::as_path));
        let is_served = |folder: &PathBuf| {
            self.is_allowed(folder) || own.iter().any(|own| is_own(own, folder) || is_worktree(own, folder))
        };
        // A folder that is missing gets the same answer as one that is not served, so nothing is learnt of the disk.
        let folder = bases.filter_map(|base| join_here(base, root)?.real_path().ok()).find(is_served);
        if let Some(folder) = folder {
            let workspace = self.open(&folder)?;
            if covers(&workspace) {
                return Ok(self.keep_warm(workspace));
            }
        }
        let message = format!("this server does not serve {}", clip(root, MAX_ROOT_CHARS));
        Err(Error::new(Code::WrongWorkspace, message, self.mend()))
    }

    /// The server's own root and the repositories under the allowed folders, without their worktrees.
    pub fn repositories(&self, covers: Covers) -> Vec<Arc<Workspace>> {
        let mut folders: Vec<PathBuf> = self.all_own().iter().map(|own| own.root().to_owned()).collect();
        for folder in self.allowed().flat_map(|allowed| repositories_under(&allowed, LISTED_DEPTH)) {
            if !folders.contains(&folder) {
                folders.push(folder);
            }
        }
        folders.iter().filter_map(|folder| self.open(folder).ok()).filter(|workspace| covers(workspace)).collect()
    }

    /// The other worktrees of a repository that the caller can name as its root.
    pub fn worktrees(&self, workspace: &Workspace, covers: Covers) -> Vec<PathBuf> {
        let Some(repository) = workspace.folders().repository() else { return Vec::new() };
        let own = self.own();
        let tops = repository.worktrees().unwrap_or_default().into_iter();
        tops.filter_map(|top| top.join(repository.prefix()).real_path().ok())
            .filter(|folder| folder != workspace.root())
            .filter(|folder| self.is_allowed(folder) || own.as_ref().is_ok_and(|own| is_worktree(own, folder)))
            .filter(|folder| self.open(folder).is_ok_and(|workspace| covers(&workspace)))
            .collect()
    }

    /// Keeps the map that a workspace is about to build, and gives the one that all callers share.
    pub fn keep_warm(&self, workspace: Arc<Workspace>) -> Arc<Workspace> {
        if self.own().is_ok_and(|own| Arc::ptr_eq(&own, &workspace)) {
            return workspace;
        }
        let mut warm = self.warm.lock().unwrap_or_else(PoisonError::into_inner);
        let known = warm.iter().position(|other| other.root() == workspace.root());
        let workspace = known.map_or(workspace, |position| warm.remove(position));
        warm.push(Arc::clone(&workspace));
        if warm.len() > self.max_warm {
            warm.remove(0);
        }
        workspace
    }

    fn only_repository(&self, covers: Covers) -> Result<Arc<Workspace>> {
        let refusal = |message| Error::new(Code::WrongWorkspace, message, "set root to one that is served");
        match (&self.repositories(covers)[..], self.own()) {
            ([only], _) => Ok(self.keep_warm(Arc::clone(only))),
            ([], Err(error)) if error.code != Code::WrongWorkspace => {
                Err(Error::new(error.code, &error.message, self.mend()))
            }
            ([], _) => Err(refusal("the token covers none of the repositories that are served")),
            (several, _) => {
                let names = several.iter().take(MAX_OFFERED).map(|workspace| workspace.root().display().to_string());
                Err(refusal("several repositories are served").with_candidates(names.collect()))
            }
        }
    }

    fn open(&self, folder: &Path) -> Result<Arc<Workspace>> {
        match self.own() {
            Ok(own) if own.root() == folder => Ok(own),
            _ => Workspace::open(Some(folder)).map(Arc::new),
        }
    }

    fn own(&self) -> Result<Arc<Workspace>> {
        self.own.as_ref().map_err(Error::clone)?.workspace()
    }

    /// The client's roots, or else the server's own.
    fn all_own(&self) -> Vec<Arc<Workspace>> {
        let of_client = self.of_client();
        if of_client.is_empty() { Vec::from_iter(self.own()) } else { of_client }
    }

    fn of_client(&self) -> Vec<Arc<Workspace>> {
        let open = self.open_in_client.as_ref();
        open.map_or_else(Vec::new, |open| open.lock().unwrap_or_else(PoisonError::into_inner).clone())
    }

    /// Where the allowed folders are now.
    fn allowed(&self) -> impl Iterator<Item = PathBuf> {
        self.allowed.iter().filter_map(|folder| folder.real_path().ok())
    }

    fn is_allowed(&self, folder: &Path) -> bool {
        self.allowed().any(|allowed| folder.starts_with(allowed)) && folder.join(".git").exists()
    }

    fn mend(&self) -> String {
        let own = self.all_own().into_iter().map(|own| match own.folders().parts() {
            [] => format!("{} or one of its git worktrees", own.root().display()),
            parts => parts.join(" or "),
        });
        let allowed = self.allowed().map(|folder| format!("a repository under {}", folder.display()));
        let restart = "start the server with -C DIR or --allow DIR";
        match own.chain(allowed).collect::<Vec<_>>().join(", or ") {
            served if served.is_empty() => format!("open a folder in the editor, or {restart}"),
            served => format!("set root to {served}; for another, {restart}"),
        }
    }
}

impl Own {
    fn new(given: &[PathBuf], workspace: Workspace) -> Own {
        let absolute = |dir: &PathBuf| path::absolute(dir).unwrap_or_else(|_| dir.clone());
        let paths =
            if given.is_empty() { vec![workspace.root().to_owned()] } else { given.iter().map(absolute).collect() };
        Own { paths, workspace: Mutex::new(Arc::new(workspace)) }
    }

    /// The workspace to which the paths lead now.
    fn workspace(&self) -> Result<Arc<Workspace>> {
        let mut workspace = self.workspace.lock().unwrap_or_else(PoisonError::into_inner);
        let leads_elsewhere = match self.paths.iter().map(|path| path.real_path()).collect::<io::Result<Vec<_>>>() {
            Ok(folders) => Folders::join(&folders).as_ref() != Some(workspace.folders()),
            // A root that is gone itself still has its ledger, and its map says what is wrong.
            Err(_) => workspace.root().is_dir(),
        };
        if leads_elsewhere {
            *workspace = Arc::new(Workspace::open_all(&self.paths)?);
        }
        Ok(Arc::clone(&workspace))
    }
}

/// In the order of their paths. Links are not followed, and a linked worktree is no repository of its own.
fn repositories_under(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let git = folder.join(".git");
    if git.is_dir() {
        return vec![folder.to_owned()];
    }
    if git.exists() || depth == 0 {
        return Vec::new();
    }
    let entries = folder.read_dir().into_iter().flatten().flatten();
    let folders = entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_dir()));
    let mut inner: Vec<_> = folders.map(|entry| entry.path()).collect();
    inner.sort();
    inner.iter().flat_map(|folder| repositories_under(folder, depth - 1)).collect()
}

/// Whether `folder` is the workspace's root, or one of the several that it was given.
fn is_own(own: &Workspace, folder: &Path) -> bool {
    own.root() == folder || own.folders().part_folders().any(|part| part == folder)
}

/// Whether `folder` is the same part of another worktree as the workspace is of its own.
fn is_worktree(own: &Workspace, folder: &Path) -> bool {
    let (Some(ours), Some(theirs)) = (own.folders().repository(), Repository::discover(folder)) else {
        return false;
    };
    ours.prefix() == theirs.prefix() && ours.has_worktree(&theirs)
}
