//! The folder that a request is about, and what git says of it.

use std::cell::OnceCell;
use std::path::Path;

use lodemap_analysis::target::Target;
use lodemap_git::{Folders, Repository};

use crate::{Error, Result};

/// It serves one request and asks git each thing once, since a question starts a process, which costs more than a write.
pub struct WorkTree {
    root: Folders,
    repository: OnceCell<Option<Repository>>,
    head: OnceCell<Option<String>>,
}

impl WorkTree {
    pub fn new(root: &Path) -> WorkTree {
        WorkTree::of(Folders::whole(root))
    }

    pub fn of(root: Folders) -> WorkTree {
        WorkTree { root, repository: OnceCell::new(), head: OnceCell::new() }
    }

    /// Refuses several roots. A record's paths start at one repository, and its log is that repository's.
    pub fn require_one_root(&self) -> Result<()> {
        match self.root.part_folders().next() {
            Some(first) => Err(Error::SeveralRoots { first }),
            None => Ok(()),
        }
    }

    pub fn root(&self) -> &Path {
        &self.root
    }

    pub fn repository(&self) -> Option<&Repository> {
        self.repository.get_or_init(|| Repository::discover(&self.root)).as_ref()
    }

    /// The commit that is checked out.
    pub fn head(&self) -> Option<&String> {
        self.head.get_or_init(|| self.repository()?.head().ok()?).as_ref()
    }

    /// Whether the repository has more than one. It looks at the disk, since to ask git would take longer than most answers.
    pub fn has_worktrees(&self) -> bool {
        let git = self.root.join(".git");
        git.is_file() || git.join("worktrees").is_dir()
    }

    /// The form in which the ledger stores a target.
    pub fn stored_target(&self, target: &Target<'_>) -> String {
        match target {
            Target::Symbol(symbol) => format!("{}{symbol}", self.prefix()),
            Target::Folder(folder) => format!("{}{folder}", self.prefix()),
        }
    }

    /// The way from the top of the repository to the root: empty, or ending in `/`.
    pub fn prefix(&self) -> &str {
        self.repository().map_or("", Repository::prefix)
    }
}
