//! Dangling references in code that the map does not hold: the script of an Astro component, or a file that is not checked out.
//!
//! Only the files that spell a lost name or a changed module are resolved, once beside each side of the diff.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use lodemap_graph::CodeGraph;
use lodemap_index::Map;
use lodemap_languages::{astro_script, module_name};
use lodemap_model::{Language, Name, OpenKind};

use super::Change;
use crate::Result;
use crate::symbols::spelling_of;
use crate::unseen::{self, Absent, Origin, Unmapped};

/// A line that led to `target` before the change, and leads nowhere now.
pub struct Stranded {
    pub path: String,
    pub line: u32,
    pub origin: Origin,
    pub target: String,
}

/// A file as the map would parse it.
struct Guest {
    file: Unmapped,
    path: String,
    text: String,
}

pub(super) fn dangling(map: &Map, change: &Change, absent: &Absent) -> Result<Vec<Stranded>> {
    if !change.may_strand {
        return Ok(Vec::new());
    }
    let modules = change.old_contents.iter().map(|(path, _)| module_name(path));
    let words: BTreeSet<_> = modules.chain(change.sought.iter().map(|sought| sought.name.as_str())).collect();
    let guests: Vec<_> = unseen::unmapped_code(map, &words, absent)?.into_iter().filter_map(Guest::of).collect();
    if guests.is_empty() {
        return Ok(Vec::new());
    }
    let files = || guests.iter().map(|guest| (guest.path.clone(), Some(guest.text.clone().into_bytes())));
    let before = map.with_files(files().chain(change.old_contents.iter().cloned()))?;
    let after = map.with_files(files())?;
    let mut stranded = Vec::new();
    for Guest { file, path, .. } in &guests {
        for (line, target) in broken_lines(before.graph(), after.graph(), path) {
            stranded.push(Stranded { path: file.path.clone(), line, origin: file.origin.clone(), target });
        }
    }
    Ok(stranded)
}

impl Guest {
    fn of(file: Unmapped) -> Option<Guest> {
        let (path, text) = match Language::of_path(&file.path) {
            Some(_) => (file.path.clone(), file.text.to_string()),
            None => (format!("{}.ts", file.path), astro_script(&file.text)?),
        };
        Some(Guest { file, path, text })
    }
}

/// Each line of a file with a name that its module or scope now lacks, and the id to which it led.
fn broken_lines(before: &CodeGraph, after: &CodeGraph, path: &str) -> BTreeMap<u32, String> {
    let (Some(old), Some(new)) = (before.file_at(path), after.file_at(path)) else { return BTreeMap::new() };
    let were_open: HashSet<_> = before.open_sites_in(old).map(|site| (site.line, site.name)).collect();
    let mut missing = BTreeMap::<u32, Vec<Name>>::new();
    for site in after.open_sites_in(new).filter(|site| !were_open.contains(&(site.line, site.name))) {
        if matches!(site.kind, OpenKind::MissingCall | OpenKind::MissingUse) {
            missing.entry(site.line).or_default().push(site.name);
        }
    }
    let kept: HashSet<_> = after.file(new).links.links.iter().map(|link| (link.line, link.to)).collect();
    let links = before.file(old).links.links.iter();
    let mut broken = BTreeMap::new();
    for link in links.filter(|link| link.confidence.is_asserted() && !kept.contains(&(link.line, link.to))) {
        let Some((names, target)) = missing.get(&link.line).zip(before.with_key(link.to)) else { continue };
        let target = before.symbol(target);
        // What a barrel exports under an alias has another name than its target.
        if names.contains(&Name::of(spelling_of(target))) || !broken.contains_key(&link.line) {
            broken.insert(link.line, target.to_string());
        }
    }
    broken
}
