//! Running the tests of each checkout in its own folder, by its own settings.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, PoisonError};

use lodemap_index::Map;
use lodemap_languages::{Command, Grain, Project, TestName};

/// Each checkout as it would be laid out alone, by the way to it.
#[derive(Default)]
struct Projects(Mutex<BTreeMap<String, Arc<Project>>>);

/// The commands that each checkout would give as a root of its own, to be run from the map's root.
pub(super) fn test_commands(map: &Map, tests: Vec<TestName>, grain: Grain) -> Vec<Command> {
    let checkouts = map.folders().checkouts();
    let ways = || checkouts.iter().map(|checkout| &checkout.way).chain(map.folders().parts());
    let mut by_way = BTreeMap::<&str, Vec<_>>::new();
    for test in tests {
        let way = ways().find(|way| test.path.starts_with(way.as_str())).map_or("", String::as_str);
        by_way.entry(way).or_default().push(TestName { path: &test.path[way.len()..], ..test });
    }
    let mut commands = Vec::new();
    for (way, tests) in by_way {
        if way.is_empty() {
            commands.extend(map.project().test_commands(&tests, grain));
        } else {
            commands.extend(project(map, way).test_commands(&tests, grain).into_iter().map(|inner| inner.below(way)));
        }
    }
    commands
}

fn project(map: &Map, way: &str) -> Arc<Project> {
    let lay_out = || {
        let paths = map.graph().files().map(|(_, file)| &*file.path);
        let summaries = paths.filter_map(|path| Some((path.strip_prefix(way)?, map.summary(path)?)));
        Arc::new(Project::new(&summaries.collect::<Vec<_>>()))
    };
    let projects = map.derived(Projects::default);
    let mut projects = projects.0.lock().unwrap_or_else(PoisonError::into_inner);
    Arc::clone(projects.entry(way.to_owned()).or_insert_with(lay_out))
}
