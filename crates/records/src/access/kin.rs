//! Logs under other keys that may be a checkout's, as after a folder was moved or a remote changed.
//!
//! A fork or a copy looks the same, and a link cannot be undone, so they are only pointed to.

use std::collections::BTreeSet;
use std::path::Path;

use lodemap_store::Catalog;

use super::Access;
use super::home::Home;
use super::key::Whereabouts;
use crate::Result;

/// How many of a store's logs are looked into, and how many entries of each.
const LOGS: usize = 24;
const ENTRIES: i64 = 8;
const NAMED: usize = 3;

/// A log, and what it shows of the repository that wrote it.
struct Candidate {
    key: String,
    commits: BTreeSet<String>,
    /// It is this folder's, or was a missing folder's of the same name and gives away nothing else.
    has_moved: bool,
}

/// For a checkout that has no records: each log that may be its own, with how to join it.
pub(super) fn all(access: &Access, store: &Catalog<'_>, home: &Home) -> Result<Vec<String>> {
    let Some(found) = access.names()?.found() else { return Ok(Vec::new()) };
    let mut keys = related(access, store, found, home)?;
    for other in &found.others {
        let other = Home::at(access.tree, store, &other.place)?;
        if other.has_records(store)? && !keys.contains(&other.key) {
            keys.push(other.key);
        }
    }
    let mut advice: Vec<String> = keys.iter().take(NAMED).map(|key| advise(access, key)).collect();
    if let Some(key) = home.own.as_ref().and_then(|own| own.predecessors.last()).filter(|key| !keys.contains(key)) {
        let link = (access.spell_link)(key);
        advice.push(format!(
            "the records of another repository that lay in this folder are left out; if it is this one: {link}"
        ));
    }
    Ok(advice)
}

/// For a checkout that has records: the logs of folders that it has left.
pub(super) fn left_behind(access: &Access, store: &Catalog<'_>, home: &Home) -> Result<Vec<String>> {
    let Some(found) = access.names()?.found() else { return Ok(Vec::new()) };
    let keys = related(access, store, found, home)?.into_iter().filter(|key| is_missing_folder(key));
    Ok(keys.take(NAMED).map(|key| advise(access, &key)).collect())
}

fn related(access: &Access, store: &Catalog<'_>, found: &Whereabouts, home: &Home) -> Result<Vec<String>> {
    let own = store.destination(&home.key)?;
    let mut keys = store.workspaces()?;
    keys.retain(|key| *key != own && home.own.as_ref().is_none_or(|tenancy| tenancy.key != *key));
    keys.sort_by_cached_key(|key| (name(key) != name(&home.key), !is_missing_folder(key)));
    let mut candidates = Vec::new();
    for key in keys.into_iter().take(LOGS) {
        candidates.extend(Candidate::read(store, found, key)?);
    }
    let commits = candidates.iter().flat_map(|candidate| &candidate.commits).cloned().collect();
    let present = access.tree.repository().and_then(|git| git.present(&commits).ok()).unwrap_or_default();
    candidates.retain(|candidate| candidate.has_moved || !candidate.commits.is_disjoint(&present));
    Ok(candidates.into_iter().map(|candidate| candidate.key).collect())
}

impl Candidate {
    /// None for a log that has been joined to another, which is looked into in its place.
    fn read(store: &Catalog<'_>, found: &Whereabouts, key: String) -> Result<Option<Candidate>> {
        let Some(ending) = store.ending(&key)?.filter(|ending| !ending.is_linked) else { return Ok(None) };
        let tenants = if Path::new(&key).is_absolute() { store.tenants(folder_of(&key))? } else { Vec::new() };
        let tenant = tenants.into_iter().find(|tenant| tenant.key == key);
        let commits = match &tenant {
            Some(tenant) => tenant.commits().cloned().collect(),
            None => store.commits(&key, &ending, ENTRIES)?,
        };
        let is_namesake = commits.is_empty() && is_missing_folder(&key) && name(&key) == name(&found.folder.key);
        let has_moved = is_namesake || tenant.is_some_and(|tenant| found.folder.was(&tenant));
        Ok(Some(Candidate { key, commits, has_moved }))
    }
}

fn advise(access: &Access, key: &str) -> String {
    format!(
        "records that may be this repository's lie under another key; if they are, and not a fork's, join them for good: {}",
        (access.spell_link)(key)
    )
}

/// Without the number of a later tenant.
fn folder_of(key: &str) -> &str {
    key.rsplit_once('#').filter(|(_, number)| number.parse::<u32>().is_ok()).map_or(key, |(folder, _)| folder)
}

fn is_missing_folder(key: &str) -> bool {
    Path::new(key).is_absolute() && !Path::new(folder_of(key)).exists()
}

fn name(key: &str) -> String {
    folder_of(key).rsplit(['/', '\\']).next().unwrap_or_default().to_lowercase()
}
