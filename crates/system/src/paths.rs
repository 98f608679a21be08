//! One spelling for each path.

use std::io;
use std::path::{Component, MAIN_SEPARATOR, Path, PathBuf, Prefix};

/// Whether the system's usual disks take names in any letter case.
pub const IGNORES_CASE: bool = cfg!(any(windows, target_os = "macos"));

pub trait RealPath {
    /// The absolute path without links, in the letter case that it has on the disk.
    ///
    /// [`Path::canonicalize`] starts it with `\\?\` on Windows, which git refuses and no typed path has.
    fn real_path(&self) -> io::Result<PathBuf>;
}

impl RealPath for Path {
    #[expect(clippy::disallowed_methods)]
    fn real_path(&self) -> io::Result<PathBuf> {
        self.canonicalize().map(without_verbatim_prefix)
    }
}

/// `base.join(given)`, unless that names another host or a device. Windows logs in to a host just to look at `\\host\a`.
pub fn join_here(base: &Path, given: impl AsRef<Path>) -> Option<PathBuf> {
    let path = without_verbatim_prefix(base.join(given));
    let Some(start @ Component::Prefix(prefix)) = path.components().next() else { return Some(path) };
    let is_here = matches!(prefix.kind(), Prefix::Disk(_)) || base.components().next() == Some(start);
    is_here.then_some(path)
}

/// Where `given` leads from `root`, through any links, if that exists and is under `root`.
pub fn real_path_under(root: &Path, given: impl AsRef<Path>) -> Option<PathBuf> {
    join_here(root, given)?.real_path().ok().filter(|real| real.starts_with(root))
}

/// A path as answers and git spell it.
pub fn with_slashes(path: &Path) -> String {
    path.to_string_lossy().replace(MAIN_SEPARATOR, "/")
}

/// Long paths lose it too, so that a file's path always starts with its folder's. The standard library puts it back.
fn without_verbatim_prefix(path: PathBuf) -> PathBuf {
    let mut components = path.components();
    let Some(Component::Prefix(prefix)) = components.next() else { return path };
    let start = match prefix.kind() {
        Prefix::VerbatimDisk(drive) => format!("{}:", char::from(drive)),
        Prefix::VerbatimUNC(server, share) => format!(r"\\{}\{}", server.display(), share.display()),
        _ => return path,
    };
    let mut plain = PathBuf::from(start);
    plain.extend(components);
    plain
}
