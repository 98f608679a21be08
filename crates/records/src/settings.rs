//! What the environment chooses, and the check of any name or text that is given.

use std::env;
use std::path::{self, PathBuf};

use etcetera::BaseStrategy;

use crate::{Error, Result};

pub const MAX_NAME_BYTES: usize = 256;

/// `given` without the space around it, unless it is empty or too long.
pub fn checked<'t>(name: &str, given: &'t str, max_bytes: usize) -> Result<&'t str> {
    match given.trim() {
        _ if given.len() > max_bytes => Err(Error::TooLong { name: name.to_owned(), max_bytes }),
        "" => Err(Error::Empty { name: name.to_owned() }),
        text => Ok(text),
    }
}

pub fn setting(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|value| !value.is_empty())
}

/// A variable whose value is written to the ledger, and so must arrive unchanged.
pub(crate) fn stored_setting(variable: &'static str) -> Result<Option<String>> {
    if env::var_os(variable).is_some_and(|value| value.to_str().is_none()) {
        return Err(Error::NotUtf8 { variable });
    }
    Ok(setting(variable))
}

/// The folder of all caches.
pub fn cache_dir() -> Result<PathBuf> {
    user_folder("LODEMAP_CACHE_DIR", |base| base.cache_dir())
}

/// The folder of the embedded store.
pub fn data_dir() -> Result<PathBuf> {
    user_folder("LODEMAP_DATA_DIR", |base| base.data_dir())
}

fn user_folder(variable: &'static str, standard: fn(&dyn BaseStrategy) -> PathBuf) -> Result<PathBuf> {
    let chosen = env::var_os(variable).and_then(|folder| path::absolute(folder).ok());
    chosen
        .or_else(|| Some(standard(&etcetera::choose_base_strategy().ok()?).join("lodemap")))
        .ok_or(Error::NoHome { variable })
}
