//! Namespaces, which a file's own text decides, and projects, which say whose code each file can use.

use lodemap_model::facts::Binding;
use lodemap_model::{Layout, Name, Place, SymbolKey};
use rustc_hash::{FxHashMap, FxHashSet};

use super::projects::{self, Project};
use super::shared_set_up;
use crate::toolkit::layout::{Arrangement, Sources, add_contributions, folder_place, namespace_place};
use crate::toolkit::paths;

/// What a file publishes if it lets another assembly see the `internal` members of its own.
pub(super) const HAS_FRIENDS: Name = Name::of("<has friends>");

/// What the SDKs for libraries and for the web import unasked. A workspace may add its extensions to any of them.
const IMPLICIT_USINGS: &str = "System System.Collections.Generic System.IO System.Linq System.Net.Http \
    System.Net.Http.Json System.Threading System.Threading.Tasks Microsoft.AspNetCore.Builder \
    Microsoft.AspNetCore.Hosting Microsoft.AspNetCore.Http Microsoft.AspNetCore.Routing \
    Microsoft.Extensions.Configuration Microsoft.Extensions.DependencyInjection Microsoft.Extensions.Hosting \
    Microsoft.Extensions.Logging";

pub(super) fn lay_out(sources: &Sources<'_>, arrangement: &mut Arrangement) {
    if sources.files.is_empty() {
        return;
    }
    let projects = projects::all(sources, &mut arrangement.problems);
    let layout = &mut arrangement.layout;
    add_contributions(layout, sources);
    shared_set_up::lay_out(sources, layout, || (holders(sources, &projects), visible(&projects)));
    for (project, visible) in projects.iter().zip(visible(&projects)) {
        let key = place(project).key();
        visible.into_iter().for_each(|other| layout.add(key, Layout::VISIBLE, place(&projects[other])));
        for using in project.usings.iter().map(String::as_str).chain(IMPLICIT_USINGS.split_whitespace()) {
            layout.add(key, Layout::PROJECT_IMPORTS, namespace_place(sources.family, using));
        }
        if project.has_unread_usings {
            layout.add(key, Layout::PROJECT_IMPORTS, Place::of_name(Binding::GLOB));
        }
        if project.has_friends {
            layout.add(key, Layout::FRIENDS, place(project));
        }
    }
    for (&(path, summary), holders) in sources.files.iter().zip(holders(sources, &projects)) {
        let file = SymbolKey::of(path);
        let holders: Vec<_> = holders.into_iter().map(|index| place(&projects[index])).collect();
        for &project in &holders {
            layout.add(file, Layout::ROOT, project);
            if summary.published.contains(&HAS_FRIENDS) {
                layout.add(project.key(), Layout::FRIENDS, project);
            }
        }
        if let Some(scope) = summary.project_imports {
            let keys = holders.iter().map(|project| project.key()).chain(holders.is_empty().then_some(Layout::GLOBAL));
            keys.for_each(|project| layout.add(project, Layout::PROJECT_IMPORTS, Place { file, scope }));
        }
    }
}

fn place(project: &Project<'_>) -> Place {
    folder_place(project.path)
}

/// For each file, the projects that compile it: those of the nearest folder, and then any that name it.
pub(super) fn holders(sources: &Sources<'_>, projects: &[Project<'_>]) -> Vec<Vec<usize>> {
    let mut by_folder: FxHashMap<&str, Vec<usize>> = FxHashMap::default();
    for (index, project) in projects.iter().enumerate() {
        by_folder.entry(paths::split(project.path).0).or_default().push(index);
    }
    let nearest = |path| paths::folders(path).find_map(|folder| by_folder.get(folder)).cloned().unwrap_or_default();
    let mut holders: Vec<_> = sources.files.iter().map(|&(path, _)| nearest(path)).collect();
    for (index, project) in projects.iter().enumerate() {
        for pattern in &project.compiled {
            // Taking in too much only lets a name be found that the compiler would refuse.
            let start = pattern.split('*').next().unwrap_or_default();
            let from = sources.files.partition_point(|&(path, _)| path < start);
            let count = sources.files[from..].partition_point(|&(path, _)| path.starts_with(start));
            holders[from..][..count].iter_mut().filter(|all| !all.contains(&index)).for_each(|all| all.push(index));
        }
    }
    holders
}

/// For each project, itself and those that it refers to at any remove.
pub(super) fn visible(projects: &[Project<'_>]) -> Vec<Vec<usize>> {
    let mut by_name: FxHashMap<String, Vec<usize>> = FxHashMap::default();
    for (index, project) in projects.iter().enumerate() {
        by_name.entry(paths::stem(project.path).to_lowercase()).or_default().push(index);
    }
    // A path with a variable, or a package that the workspace builds, is known by its name.
    let meant = |reference: &String| -> Vec<usize> {
        let name = paths::stem(reference).rsplit(')').next().unwrap_or_default().to_lowercase();
        match projects.binary_search_by(|project| project.path.cmp(reference)) {
            Ok(index) => vec![index],
            Err(_) if reference.contains('*') || name.is_empty() => (0..projects.len()).collect(),
            Err(_) => by_name.get(&name).cloned().unwrap_or_default(),
        }
    };
    let direct: Vec<Vec<_>> = projects.iter().map(|it| it.references.iter().flat_map(meant).collect()).collect();
    let closure = |start: usize| {
        let mut seen = FxHashSet::from_iter([start]);
        let mut all = vec![start];
        let mut next = 0;
        while let Some(&index) = all.get(next) {
            all.extend(direct[index].iter().filter(|&&other| seen.insert(other)));
            next += 1;
        }
        all
    };
    (0..projects.len()).map(closure).collect()
}
