//! The program that a host is told to start, which has to be there long after `setup` has ended.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use lodemap_answer::{Code, Error, Result};
use lodemap_records::settings::data_dir;
use lodemap_system::{RealPath, private};
use tempfile::NamedTempFile;

use super::host::{NAME, Scope};

/// What npm puts on the `PATH`. It starts the binary of the platform's package.
const LAUNCHER: &str = "lodemap/bin/lodemap.js";

pub(super) struct Program {
    /// A bare name or an absolute path.
    pub(super) command: PathBuf,
    /// The running program, if `command` is to be a copy of it.
    pub(super) original: Option<PathBuf>,
}

impl Program {
    /// A project's settings are shared, so they name no path if they need not. An editor may not have the shell's `PATH`.
    pub(super) fn for_scope(scope: Scope) -> Result<Program> {
        let this = env::current_exe().and_then(|this| this.real_path()).map_err(|error| {
            Error::new(Code::Internal, format!("lodemap cannot find its own file: {error}"), "install it again")
        })?;
        if is_in_cache(&this) {
            return Ok(Program { command: kept_copy()?, original: Some(this) });
        }
        let listed = on_path(NAME).filter(|listed| !is_listed_for_now(listed));
        let real = listed.as_ref().and_then(|listed| listed.real_path().ok());
        let is_this = real.as_ref() == Some(&this);
        let command = match (scope, listed) {
            (Scope::Project(_), _) if is_this || real.is_some_and(|real| launches(&real, &this)) => NAME.into(),
            // A package manager's link outlasts the version that it leads to.
            (Scope::User(_), Some(listed)) if is_this => listed,
            _ => this,
        };
        Ok(Program { command, original: None })
    }
}

/// Where `setup` keeps a program that a package manager is going to delete.
pub(super) fn kept_copy() -> Result<PathBuf> {
    Ok(data_dir()?.join("bin").join(NAME).with_extension(env::consts::EXE_EXTENSION))
}

/// The file that a host would run for a bare name.
pub(super) fn on_path(name: &str) -> Option<PathBuf> {
    let name = format!("{}{}", name.trim_end_matches(".exe"), env::consts::EXE_SUFFIX);
    env::split_paths(&env::var_os("PATH")?)
        .map(|folder| folder.join(&name))
        .find(|path| path.is_absolute() && path.is_file())
}

pub(super) fn is_copy(original: &Path, copy: &Path) -> bool {
    fs::read(copy).is_ok_and(|copy| fs::read(original).is_ok_and(|original| original == copy))
}

pub(super) fn copy(original: &Path, copy: &Path) -> io::Result<()> {
    let folder = copy.parent().unwrap_or(copy);
    private::create_folders(folder);
    let mut source = File::open(original)?;
    let metadata = source.metadata()?;
    let mut draft = NamedTempFile::new_in(folder)?;
    io::copy(&mut source, &mut draft)?;
    draft.as_file().set_permissions(metadata.permissions())?;
    // A build is known by its size and date, and the two should share their maps.
    draft.as_file().set_modified(metadata.modified()?)?;
    if cfg!(windows) {
        // A program that is running can be moved there, but not replaced.
        _ = fs::rename(copy, copy.with_extension("old"));
    }
    lodemap_system::replace(draft, copy)
}

/// Whether `npx`, `uvx` or one of their like has fetched it.
fn is_in_cache(program: &Path) -> bool {
    let is_of_node = program
        .iter()
        .filter_map(|name| name.to_str())
        .any(|name| matches!(name, "_npx" | "dlx") || ["bunx-", "dlx-"].iter().any(|start| name.starts_with(start)));
    // uv and pipx tag their caches. uv also tags the environments that are to last, so only what is around one counts.
    let mut around = python_environment(program).into_iter().flat_map(|environment| environment.ancestors().skip(1));
    (is_of_node && packages_around(program).is_some()) || around.any(|folder| folder.join("CACHEDIR.TAG").exists())
}

/// Whether its folder is on the `PATH` only while an environment is active, or while npm runs a command.
fn is_listed_for_now(listed: &Path) -> bool {
    python_environment(listed).is_some() || packages_around(listed).is_some()
}

fn launches(launcher: &Path, program: &Path) -> bool {
    launcher.ends_with(LAUNCHER) && packages_around(launcher).is_some_and(|packages| program.starts_with(packages))
}

fn python_environment(program: &Path) -> Option<&Path> {
    program.ancestors().nth(2).filter(|folder| folder.join("pyvenv.cfg").exists())
}

/// The outermost `node_modules`.
fn packages_around(path: &Path) -> Option<&Path> {
    path.ancestors().filter(|folder| folder.ends_with("node_modules")).last()
}
