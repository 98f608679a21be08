//! Files and folders that only their owner can read.
//!
//! On Windows they lie in the user's profile, whose rights they inherit.
//!
//! A failure here is passed over: it shows when the file is opened, and a file of another owner's is theirs to guard.

#![cfg_attr(windows, expect(unused_variables))]

use std::fs::{self, DirBuilder, File, OpenOptions};
use std::io;
use std::path::Path;

/// Creates a folder that is lodemap's alone, or closes the one that is there. So it does with the files directly in it.
pub fn folder(path: &Path) {
    create_folders(path);
    close(path);
    let entries = fs::read_dir(path).into_iter().flatten().flatten();
    entries.filter(|entry| entry.file_type().is_ok_and(|kind| kind.is_file())).for_each(|entry| close(&entry.path()));
}

/// Creates the folders that are missing. One that is there may hold other people's files, and stays as it is.
pub fn create_folders(path: &Path) {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    _ = builder.recursive(true).create(path);
}

/// Like [`File::create`].
pub fn create(path: &Path) -> io::Result<File> {
    options().create(true).truncate(true).open(path)
}

/// Opens a file that is only there to be locked. Windows may refuse to empty one that another process has locked.
pub fn lock_file(path: &Path) -> io::Result<File> {
    options().create(true).open(path)
}

/// Creates an empty file, or closes the one that is there.
///
/// That one is not opened, since to close any descriptor of a file drops the locks that SQLite holds on it.
pub fn file(path: &Path) {
    if options().create_new(true).open(path).is_err() {
        close(path);
    }
}

/// Whether anyone but the owner has a right to what is at `path`.
pub fn is_open(path: &Path) -> bool {
    cfg_select! {
        unix => fs::metadata(path).is_ok_and(|found| std::os::unix::fs::MetadataExt::mode(&found) & 0o077 != 0),
        _ => false,
    }
}

/// Takes all rights from the group and from others.
pub fn close(path: &Path) {
    #[cfg(unix)]
    if let Ok(found) = fs::metadata(path) {
        use std::os::unix::fs::PermissionsExt;
        let mode = found.permissions().mode();
        if mode & 0o077 != 0 && (found.is_file() || found.is_dir()) {
            _ = fs::set_permissions(path, PermissionsExt::from_mode(mode & 0o700));
        }
    }
}

fn options() -> OpenOptions {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    options.write(true);
    options
}
