//! Namespaces, which a file's own text decides, Composer's projects, and the files that others include.

use std::borrow::Cow;

use lodemap_model::{Layout, Name, Place, Summary, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::composer::{self, Project};
use super::includes::FROM_HERE;
use super::profile::is_test_file;
use super::suites;
use crate::toolkit::layout::{Arrangement, Sources, add_contributions, folder_place, namespace_place};
use crate::toolkit::paths;

pub(super) fn lay_out(sources: &Sources<'_>, arrangement: &mut Arrangement) {
    if sources.files.is_empty() {
        return;
    }
    let projects = composer::projects(sources, &mut arrangement.problems);
    let by_folder: FxHashMap<_, _> = projects.iter().map(|project| (project.folder.as_str(), project)).collect();
    let home = |path| paths::folders(path).find_map(|folder| by_folder.get(folder).copied());
    let homes: Vec<_> = sources.files.iter().map(|&(path, _)| home(path)).collect();
    let layout = &mut arrangement.layout;
    let summaries = without_shadowed(sources, &homes);
    let files = sources.files.iter().zip(&summaries).map(|(&(path, _), summary)| (path, &**summary)).collect();
    add_contributions(layout, &Sources { files, tomls: Vec::new(), ..*sources });
    add_namespaces_in_any_case(layout, sources);
    for project in &projects {
        for other in visible(project, &projects) {
            layout.add(place(project).key(), Layout::VISIBLE, place(other));
        }
    }
    let file_at = |path: &str| {
        let index = sources.files.binary_search_by_key(&path, |&(path, _)| path).ok()?;
        Some(Place::of_file(SymbolKey::of(sources.files[index].0)))
    };
    let suites = suites::all(sources);
    for (&(path, summary), home) in sources.files.iter().zip(homes) {
        let file = SymbolKey::of(path);
        home.into_iter().for_each(|project| layout.add(file, Layout::ROOT, place(project)));
        for import in &summary.imports {
            let starts = paths::folders(path).take(if import.starts_with(FROM_HERE) { 1 } else { usize::MAX });
            let included = starts.filter_map(|start| file_at(&paths::join(start, import)));
            included.take(1).for_each(|included| layout.add(file, Layout::import(import), included));
        }
        if is_test_file(path) {
            let bootstrap = suites::nearest(&suites, path).and_then(|suite| suite.bootstrap.as_ref());
            let loaded = home.into_iter().flat_map(|project| &project.files).chain(bootstrap);
            loaded.filter_map(|path| file_at(path)).for_each(|loaded| layout.add(file, Layout::FIXTURES, loaded));
        }
    }
}

fn add_namespaces_in_any_case(layout: &mut Layout, sources: &Sources<'_>) {
    let all = folder_place("<PHP namespaces in any case>");
    let mut seen = FxHashSet::default();
    for &(path, summary) in &sources.files {
        layout.add(SymbolKey::of(path), Layout::SEARCH, all);
        for added in summary.contributions.iter().filter(|added| seen.insert(&added.package)) {
            layout.add(all.key(), Name::in_any_case(&added.package), namespace_place(sources.family, &added.package));
        }
    }
}

fn place(project: &Project) -> Place {
    folder_place(&format!("<Composer project {}>", project.folder))
}

/// A project sees those around it and in it, and those that it requires at any remove.
fn visible<'p>(project: &'p Project, projects: &'p [Project]) -> Vec<&'p Project> {
    let is_nested = |other: &&Project| {
        paths::is_within(&other.folder, &project.folder) || paths::is_within(&project.folder, &other.folder)
    };
    let (mut seen, mut unseen): (Vec<_>, Vec<_>) = projects.iter().partition(is_nested);
    let mut waiting = vec![project];
    while let Some(user) = waiting.pop() {
        let required: Vec<_> = unseen.extract_if(.., |other| user.required.contains(&other.name)).collect();
        seen.extend(&required);
        waiting.extend(required);
    }
    seen
}

/// The summaries without what a file declares in vain, because its project's autoloader finds that name elsewhere.
fn without_shadowed<'f>(sources: &Sources<'f>, homes: &[Option<&Project>]) -> Vec<Cow<'f, Summary>> {
    let mut autoloaded: FxHashSet<(&str, &str, Name)> = FxHashSet::default();
    let mut others = Vec::new();
    for (index, (&(path, summary), home)) in sources.files.iter().zip(homes).enumerate() {
        let Some(project) = home else { continue };
        for (position, added) in summary.contributions.iter().enumerate().filter(|(_, added)| !added.names.is_empty()) {
            let keys = added.names.iter().map(|&name| (project.folder.as_str(), added.package.as_str(), name));
            match project.autoloads(path, &added.package) {
                true => autoloaded.extend(keys),
                false => others.extend(keys.map(|key| (index, position, key))),
            }
        }
    }
    let mut summaries: Vec<_> = sources.files.iter().map(|&(_, summary)| Cow::Borrowed(summary)).collect();
    for (index, position, (_, _, name)) in others.into_iter().filter(|(_, _, key)| autoloaded.contains(key)) {
        summaries[index].to_mut().contributions[position].names.retain(|&own| own != name);
    }
    summaries
}
