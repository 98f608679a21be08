//! A contract's working copy, which decides nothing.

use std::fmt::Display;
use std::fs::File;
use std::path::{MAIN_SEPARATOR, Path};

use lodemap_answer::{Code, Error, Result};
use lodemap_ledger::contract::Generation;
use lodemap_records::WorkTree;
use lodemap_records::contracts::MAX_FILE_BYTES;
use lodemap_system::RealPath;

use crate::input::{encoding, read_bytes};

/// The generation that a file would be. A relative path starts at the current folder, or else at the root.
pub(super) fn read(tree: &WorkTree, given: &Path) -> Result<Generation> {
    let root = tree.root();
    let inside = |path: &Path| Some(path.real_path().ok()?.strip_prefix(root).ok()?.to_owned());
    let path = inside(given).or_else(|| inside(&root.join(given)));
    let path = path.ok_or_else(|| invalid(given, "there is no such file in the root"))?;
    let name = path.to_str().ok_or_else(|| invalid(given, "its name is not valid UTF-8"))?;
    let stored = format!("{}{}", tree.prefix(), name.replace(MAIN_SEPARATOR, "/"));

    let text = encoding::exact("specification", &bytes(&root.join(&path), given)?)
        .map_err(|fault| fault.reported_as(|cause| invalid(given, cause)))?;
    if text.contains('\0') {
        return Err(invalid(given, "it is not text"));
    }
    let generation = Generation::new(stored, &text);
    if generation.clauses.is_empty() { Err(invalid(given, "it has no clause")) } else { Ok(generation) }
}

fn bytes(path: &Path, given: &Path) -> Result<Vec<u8>> {
    if !path.is_file() {
        return Err(invalid(given, "it is no file"));
    }
    read_bytes(File::open(path), "specification", MAX_FILE_BYTES, |cause| invalid(given, cause))
}

fn invalid(given: &Path, cause: impl Display) -> Error {
    Error::new(Code::InvalidContract, format!("{}: {cause}", given.display()), "name a Markdown file in the root")
}
