//! Reading and replacing one of a host's files, in the encoding and with the rights that it had.

use std::io::{ErrorKind, Read, Write};
use std::path::{Path, PathBuf};
use std::{fs, io};

use lodemap_system::RealPath;
use tempfile::NamedTempFile;

use super::host::Scope;

const BOM: &str = "\u{feff}";
/// Claude Code's file grows with use, to some megabytes.
const MAX_BYTES: u64 = 64 << 20;

pub(super) struct File {
    pub(super) path: PathBuf,
    /// As it is on the disk. Nothing if it does not exist.
    stored: Option<String>,
}

impl File {
    /// The error is its cause. A project's file is refused if a link leads out of the project.
    pub(super) fn read(path: &Path, scope: Scope) -> Result<File, String> {
        let nearest = path.ancestors().find(|part| part.symlink_metadata().is_ok()).unwrap_or(path);
        let real = nearest.real_path().map_err(|_| "it is a link that leads nowhere")?;
        if matches!(scope, Scope::Project(root) if !real.starts_with(root)) {
            return Err("a link leads from it out of the project".into());
        }
        Ok(File { path: path.to_owned(), stored: stored(path).map_err(|error| error.to_string())? })
    }

    pub(super) fn exists(&self) -> bool {
        self.stored.is_some()
    }

    /// Without a byte order mark, and with line feeds if all lines end alike.
    pub(super) fn text(&self) -> String {
        let text = self.stored.as_deref().unwrap_or_default().trim_start_matches(BOM);
        if self.is_crlf() { text.replace("\r\n", "\n") } else { text.to_owned() }
    }

    /// Replaces the file in one step, or with `None` removes it, unless it has changed since it was read.
    pub(super) fn replace(&self, text: Option<&str>, scope: Scope) -> io::Result<()> {
        if stored(&self.path)? != self.stored {
            return Err(io::Error::other("another program has just changed it"));
        }
        match text {
            Some(text) => self.write(text),
            // The file behind a link belongs to the user's own collection of settings.
            None if self.path.is_symlink() => self.write(if self.text().contains('{') { "{}\n" } else { "" }),
            None => {
                fs::remove_file(&self.path)?;
                let own = |folder: &&Path| folder.starts_with(scope.folder()) && *folder != scope.folder();
                // Only an empty folder can be removed, so this ends at the first that is in use.
                _ = self.path.ancestors().skip(1).take_while(own).try_for_each(fs::remove_dir);
                Ok(())
            }
        }
    }

    fn write(&self, text: &str) -> io::Result<()> {
        let Some(stored) = &self.stored else {
            if let Some(folder) = self.path.parent() {
                fs::create_dir_all(folder)?;
            }
            return fs::write(&self.path, text);
        };
        let real = self.path.real_path()?;
        let rights = real.metadata()?.permissions();
        if rights.readonly() {
            return Err(io::Error::other("it is read-only"));
        }

        let mut new = NamedTempFile::new_in(real.parent().unwrap_or(&real))?;
        let text = if self.is_crlf() { text.replace('\n', "\r\n") } else { text.to_owned() };
        write!(new, "{}{text}", if stored.starts_with(BOM) { BOM } else { "" })?;
        new.as_file().set_permissions(rights)?;
        new.as_file().sync_all()?;
        lodemap_system::replace(new, &real)
    }

    fn is_crlf(&self) -> bool {
        self.stored.as_ref().is_some_and(|text| text.contains('\n') && !text.replace("\r\n", "").contains('\n'))
    }
}

fn stored(path: &Path) -> io::Result<Option<String>> {
    match path.metadata() {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(None),
        Ok(found) if !found.is_file() => return Err(io::Error::other("it is not a file")),
        Ok(found) if found.len() > MAX_BYTES => return Err(io::Error::other("it is larger than 64 MiB")),
        _ => {}
    }
    let mut bytes = Vec::new();
    fs::File::open(path)?.read_to_end(&mut bytes)?;
    String::from_utf8(bytes).map(Some).map_err(|_| io::Error::other("it is not UTF-8"))
}
