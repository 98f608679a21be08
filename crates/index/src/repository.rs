//! What git's own files say about which files count.

use std::collections::BTreeSet;
use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use lodemap_git::{Repository, pointer};
use lodemap_system::RealPath;

/// Git follows no more.
const MAX_SYMBOLIC_REFS: usize = 6;

/// The git folders of one work tree, found without starting git, which would cost more than the whole scan.
pub(crate) struct GitFolders {
    own: PathBuf,
    /// Shared by all worktrees of the repository.
    pub(crate) common: PathBuf,
}

impl GitFolders {
    /// Those of the work tree that starts at `top`.
    pub(crate) fn at(top: &Path) -> Option<GitFolders> {
        let marker = top.join(".git");
        let own = if marker.is_dir() { marker } else { top.join(pointer(&marker)?.strip_prefix("gitdir: ")?) };
        let common = own.join(pointer(&own.join("commondir")).unwrap_or_default()).real_path().ok()?;
        Some(GitFolders { own, common })
    }

    /// The files that say what the work tree tracks and ignores, but for those that its settings name.
    pub(crate) fn rule_files(&self) -> [PathBuf; 4] {
        let exclude = self.common.join("info/exclude");
        [exclude, self.own.join("index"), self.common.join("config"), self.own.join("config.worktree")]
    }

    pub(crate) fn head_file(&self) -> PathBuf {
        self.own.join("HEAD")
    }
}

/// The files outside the walk that decide what it finds, as far as they are known without asking git.
pub(crate) fn surroundings(root: &Path) -> Vec<PathBuf> {
    let mut paths = lodemap_git::user_settings();
    // Variables can hold settings too. They name no file, but a stamp of paths covers their spelling.
    let variables = env::vars_os().filter(|(name, _)| name.as_encoded_bytes().starts_with(b"GIT_CONFIG_"));
    let variables = BTreeSet::from_iter(variables.map(|(name, value)| [name, value].join(OsStr::new("="))));
    paths.extend(variables.into_iter().map(PathBuf::from));
    if let Some(repository) = Repository::discover(root) {
        let top = repository.top();
        paths.extend(
            root.ancestors().take_while(|folder| folder.starts_with(top)).map(|folder| folder.join(".gitignore")),
        );
        paths.extend(GitFolders::at(top).into_iter().flat_map(|folders| folders.rule_files()));
    }
    paths
}

/// The files that say which commit is checked out, and how far back its history goes.
pub(crate) fn head_files(root: &Path) -> Vec<PathBuf> {
    let Some(folders) = Repository::discover(root).and_then(|repository| GitFolders::at(repository.top())) else {
        return Vec::new();
    };
    let GitFolders { own, common } = &folders;
    let branch = |file: &PathBuf| Some(common.join(pointer(file)?.strip_prefix("ref: ")?));
    let refs = std::iter::successors(Some(folders.head_file()), branch).take(MAX_SYMBOLIC_REFS);
    refs.chain([common.join("packed-refs"), common.join("shallow")])
        .chain([own, common].map(|git| git.join("reftable/tables.list")))
        .collect()
}

/// Whether the work tree that starts at `top` may be sparse, or have submodules. This starts no process.
pub fn may_lack_files(top: &Path) -> bool {
    let is_sparse = || GitFolders::at(top).is_some_and(|folders| folders.own.join("info/sparse-checkout").exists());
    top.join(".gitmodules").exists() || is_sparse()
}

/// The same folder in the repository's other worktrees.
pub(crate) fn sibling_roots(root: &Path) -> Vec<PathBuf> {
    let Some(repository) = Repository::discover(root) else { return Vec::new() };
    let has_worktrees =
        GitFolders::at(repository.top()).is_some_and(|folders| folders.common.join("worktrees").exists());
    let tops = has_worktrees.then(|| repository.worktrees().ok()).flatten().unwrap_or_default();
    tops.iter()
        .filter_map(|top| top.join(repository.prefix()).real_path().ok())
        .filter(|sibling| sibling != root)
        .collect()
}
