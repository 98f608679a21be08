//! The plug-ins that pytest loads for each file, whose fixtures and hooks count as those of a `conftest.py` do.

use std::collections::BTreeMap;

use lodemap_model::{Layout, Name, Place, Summary, SymbolKey};
use rustc_hash::FxHashMap;

use super::ini::ini_lines;
use super::pytest::{self, Configuration};
use super::{keyword, plain_string};
use crate::toolkit::layout::{Sources, setting};
use crate::toolkit::paths;
use crate::toolkit::syntax::{Node, children_of};

/// The group of entry points that pytest loads.
const GROUP: &str = "pytest11";

/// What the settings in one folder say.
#[derive(Default)]
struct Settings {
    /// Dotted names of modules.
    plugins: Vec<String>,
    /// The fixtures that each test uses.
    fixtures: Vec<Name>,
}

/// Adds the plug-ins to [`Layout::FIXTURES`], after all that the layout has there.
pub(super) fn lay_out(sources: &Sources<'_>, layout: &mut Layout) {
    let settings = read_settings(sources);
    let named: FxHashMap<_, _> = sources
        .files
        .iter()
        .filter_map(|(path, summary)| Some((SymbolKey::of(path), &summary.runner.as_ref()?.set_ups)))
        .collect();
    if settings.is_empty() && named.is_empty() {
        return;
    }
    let mut steps = Vec::new();
    for &(path, _) in &sources.files {
        let file = SymbolKey::of(path);
        let around = paths::folders(path).filter_map(|folder| settings.get(folder));
        let fixtures = around.clone().flat_map(|settings| &settings.fixtures);
        steps.extend(fixtures.map(|&name| (file, Layout::USED_FIXTURES, Place::of_name(name))));

        let mut loaded = vec![Place::of_file(file)];
        loaded.extend(layout.step(file, Layout::FIXTURES));
        let known = loaded.len();
        let configured = around.flat_map(|settings| &settings.plugins);
        let mut found: Vec<_> = configured.filter_map(|name| module(layout, file, name)).collect();
        let mut done = 0;
        // A plug-in may name others.
        while let Some(&Place { file: namer, .. }) = loaded.get(done) {
            let names = named.get(&namer).copied().into_iter().flatten();
            found.extend(names.filter_map(|name| module(layout, namer, name)));
            for plugin in found.drain(..) {
                if !loaded.contains(&plugin) {
                    loaded.push(plugin);
                }
            }
            done += 1;
        }
        steps.extend(loaded[known..].iter().map(|&plugin| (file, Layout::FIXTURES, plugin)));
    }
    steps.into_iter().for_each(|(from, name, to)| layout.add(from, name, to));
}

/// Notes the plug-ins among the `entry_points` of a `setup.py`.
pub(super) fn read_setup_script(script: Node<'_>, summary: &mut Summary) {
    let tables = script.descendants().filter(|node| node.kind() == "call").map(|call| keyword(call, "entry_points"));
    let is_group = |pair: &Node<'_>| pair.field("key").and_then(plain_string).is_some_and(|key| key.text() == GROUP);
    for entry in tables.flat_map(children_of).filter(is_group).flat_map(Node::descendants).filter_map(plain_string) {
        if let Some((_, target)) = entry.text().split_once('=') {
            summary.runner.get_or_insert_default().set_ups.push(module_of_entry(target));
        }
    }
}

/// What a file gets by importing a dotted name.
fn module(layout: &Layout, file: SymbolKey, dotted: &str) -> Option<Place> {
    let step = |place: Place, name| layout.step(place.key(), Name::of(name)).first().copied();
    layout.step(file, Layout::SEARCH).iter().find_map(|&root| dotted.split('.').try_fold(root, step))
}

/// By folder, and only those that say anything.
fn read_settings<'f>(sources: &Sources<'f>) -> BTreeMap<&'f str, Settings> {
    let mut all = BTreeMap::<_, Settings>::new();
    for (path, text) in sources.manifests(pytest::may_configure) {
        // A file that another one hides counts too, since `-c` may choose it.
        let Some(configuration) = Configuration::of_file(path, text) else { continue };
        let settings = all.entry(paths::split(path).0).or_default();
        settings.plugins.extend(configuration.plugins().map(str::to_owned));
        settings.fixtures.extend(configuration.usefixtures().map(Name::of));
    }
    for (folder, manifest) in &sources.tomls {
        let groups = ["project.entry-points", "tool.poetry.plugins"].into_iter();
        let entries = groups.filter_map(|groups| setting(manifest, groups)?.get(GROUP)?.as_table()).flatten();
        let plugins: Vec<_> = entries.filter_map(|(_, target)| target.as_str()).map(module_of_entry).collect();
        if !plugins.is_empty() {
            for user in users_of(manifest, sources).chain([*folder]) {
                all.entry(user).or_default().plugins.extend(plugins.iter().cloned());
            }
        }
    }
    for (path, text) in sources.manifests(|path| paths::has_name(path, "setup.cfg")) {
        all.entry(paths::split(path).0).or_default().plugins.extend(entry_points_in_ini(text));
    }
    for (path, summary) in sources.files.iter().filter(|(path, _)| paths::has_name(path, "setup.py")) {
        let plugins = summary.runner.iter().flat_map(|runner| &runner.set_ups).cloned();
        all.entry(paths::split(path).0).or_default().plugins.extend(plugins);
    }
    all.retain(|_, settings| !settings.plugins.is_empty() || !settings.fixtures.is_empty());
    all
}

/// The folders of the projects that spell this one's name, and so may have it installed.
fn users_of<'f>(manifest: &toml::Value, sources: &Sources<'f>) -> impl Iterator<Item = &'f str> {
    let name = ["project.name", "tool.poetry.name"].into_iter().find_map(|key| setting(manifest, key)?.as_str());
    let projects = sources.manifests(|path| paths::has_name(path, "pyproject.toml")).into_iter();
    let is_named = move |text: &str| {
        let mut words = text.split(|c: char| !c.is_alphanumeric() && !"-_.".contains(c));
        words.any(|word| Some(word) == name)
    };
    projects.filter(move |(_, text)| is_named(text)).map(|(path, _)| paths::split(path).0)
}

/// The modules of the plug-ins that a `setup.cfg` declares.
fn entry_points_in_ini(text: &str) -> impl Iterator<Item = String> {
    let entries =
        ini_lines(text).into_iter().filter(|line| line.section == "options.entry_points" && line.key == GROUP);
    entries.filter_map(|entry| entry.value.split_once('=')).map(|(_, target)| module_of_entry(target))
}

/// The `a.b` of `a.b:object [extra]`.
fn module_of_entry(target: &str) -> String {
    target.split([':', '[']).next().unwrap_or(target).trim().to_owned()
}
