//! Running JavaScript's tests: a command for each runner and configuration, with the files and a pattern of the titles.

mod commands;
mod globs;
mod imports;
mod scopes;
mod scripts;
mod tools;

use lodemap_model::Symbol;
use rustc_hash::FxHashMap;
use serde_json::Value;

pub(super) use scopes::{PROJECT_KEYS, ROOT_KEYS, is_scope_key};
pub(super) use scripts::launches;
pub(super) use tools::{Tool, is_for_vite};

use super::runner_settings;
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, as_path, grouped, signature};
use commands::{Run, Wanted};
use imports::Imports;
use scopes::Scope;
use scripts::Launch;

#[derive(Debug)]
pub(super) struct NodeRunners {
    /// By the folder of its `package.json`.
    packages: FxHashMap<String, Package>,
    /// By the path of the file that configures a runner.
    scopes: FxHashMap<String, Scope>,
    /// By folder, the configurations that a runner finds there by itself: the runner, and the path.
    usual: FxHashMap<String, Vec<(Tool, String)>>,
    imports: Imports,
}

#[derive(Debug)]
struct Package {
    /// Those of its `test` script come first.
    launches: Vec<Launch>,
    dependencies: Vec<Tool>,
}

impl Runner for NodeRunners {
    fn new(sources: Sources<'_>, arrangement: &Arrangement) -> NodeRunners {
        let imports = Imports::new(&sources, &arrangement.layout);
        let mut runners = NodeRunners {
            packages: FxHashMap::default(),
            scopes: FxHashMap::default(),
            usual: FxHashMap::default(),
            imports,
        };
        for &(path, summary) in sources.workspace {
            let (folder, name) = paths::split(path);
            let json = || parse(summary.manifest.as_deref().unwrap_or_default());
            if name == "package.json" {
                let manifest = json();
                runners.packages.insert(folder.to_owned(), Package::new(&manifest));
                if manifest["jest"].is_object() {
                    let settings = runner_settings::of_json(&manifest["jest"]);
                    runners.add_scope(path, Scope::new(folder, settings.scope), Some(Tool::Jest));
                }
            } else if let Some(tool) = Tool::configured_by(name) {
                let settings = match name.ends_with(".json") {
                    true => runner_settings::of_json(&json()),
                    false => summary.runner.clone().unwrap_or_default(),
                };
                runners.add_scope(path, Scope::new(folder, settings.scope), tool.finds(name).then_some(tool));
            }
        }
        runners
    }

    /// These runners take files, and a title only as a pattern for all of them.
    fn test_id(&self, test: &TestName) -> Option<String> {
        Some(as_path(test.path))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let mut runs: FxHashMap<&str, Option<Run>> = FxHashMap::default();
        let mut wanted = Vec::new();
        for &test in tests {
            for path in self.imports.entries(test.path) {
                runs.entry(path).or_insert_with(|| self.run(path, grain));
                wanted.push(Wanted { path, test });
            }
        }
        let groups = grouped(wanted.into_iter(), |wanted| runs[wanted.path]);
        groups.iter().map(|(run, wanted)| run.command(wanted)).collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(grain: Grain) -> bool {
        grain == Grain::Test
    }

    fn header(symbol: &Symbol, text: &str) -> String {
        signature(symbol, text)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Title
    }
}

impl NodeRunners {
    fn add_scope(&mut self, path: &str, scope: Scope, found_by: Option<Tool>) {
        self.scopes.insert(path.to_owned(), scope);
        if let Some(tool) = found_by {
            self.usual.entry(paths::split(path).0.to_owned()).or_default().push((tool, path.to_owned()));
        }
    }

    /// How a file is best run. `None` if its runner is unknown.
    fn run<'r>(&'r self, path: &'r str, grain: Grain) -> Option<Run<'r>> {
        let tools = self.tools(path);
        let runs = tools.iter().flat_map(|&tool| {
            let folder = self.home(path, tool);
            let package = self.packages.get(folder);
            let launches = package.into_iter().flat_map(|package| &package.launches);
            let launches = launches.filter(move |launch| launch.tool == tool).chain([Launch::bare(tool)]);
            launches.map(move |launch| Run { folder, launch, grain, is_taken: self.takes(folder, launch, path) })
        });
        // Of those that fit alike, the first.
        let run = runs.min_by_key(|run| (!run.is_taken, !run.launch.is_meant_for(paths::below(run.folder, path))))?;
        Some(Run { grain: grain.min(run.reach(path)), ..run })
    }

    /// The runners that a file may be written for, the likeliest first.
    fn tools(&self, path: &str) -> Vec<Tool> {
        if let Some(imported) = self.imports.tool(path) {
            return Vec::from_iter(imported);
        }
        let in_folder = |folder: &str| {
            let package = self.packages.get(folder);
            let launches = package.into_iter().flat_map(|package| &package.launches);
            let configured = self.usual.get(folder).into_iter().flatten().filter(|(_, path)| !is_for_vite(path));
            let mut tools: Vec<_> =
                launches.map(|launch| launch.tool).chain(configured.map(|&(tool, _)| tool)).collect();
            tools.retain(|tool| tool.has_globals());
            if tools.is_empty() {
                tools.extend(package.and_then(|package| package.dependencies.iter().find(|tool| tool.has_globals())));
            }
            tools
        };
        paths::folders(path).map(in_folder).find(|tools| !tools.is_empty()).unwrap_or_default()
    }

    /// The nearest folder that sets the runner up, or else that depends on it, or else that is a package.
    fn home<'p>(&self, path: &'p str, tool: Tool) -> &'p str {
        let nearest = |fits: &dyn Fn(&str) -> bool| paths::folders(path).find(|folder| fits(folder));
        let has = |folder: &str, fits: &dyn Fn(&Package) -> bool| self.packages.get(folder).is_some_and(fits);
        let is_launched =
            |folder: &str| has(folder, &|package| package.launches.iter().any(|launch| launch.tool == tool));
        // A script that names a configuration is run in its package, wherever that file lies.
        let is_named_by_script = |folder: &str| {
            paths::folders(folder).any(|home| {
                let names_it = |stated: &String| paths::split(&paths::join(home, stated)).0 == folder;
                has(home, &|package| package.launches.iter().flat_map(|launch| &launch.configuration).any(names_it))
            })
        };
        let is_configured = |folder: &str| self.usual_scope(folder, tool).is_some() && !is_named_by_script(folder);
        nearest(&|folder| is_launched(folder) || is_configured(folder))
            .or_else(|| nearest(&|folder| has(folder, &|package| package.dependencies.contains(&tool))))
            .or_else(|| nearest(&|folder| self.packages.contains_key(folder)))
            .unwrap_or_default()
    }

    fn usual_scope(&self, folder: &str, tool: Tool) -> Option<&Scope> {
        let own = self.usual.get(folder)?.iter().filter(|(found_by, _)| *found_by == tool);
        let (_, path) = own.min_by_key(|(_, path)| is_for_vite(path))?;
        self.scopes.get(path)
    }

    /// Whether the launch's configuration has the file among its tests, as far as it can be read.
    fn takes(&self, folder: &str, launch: &Launch, path: &str) -> bool {
        let scope = match &launch.configuration {
            Some(stated) => self.scopes.get(&paths::join(folder, stated)),
            None => self.usual_scope(folder, launch.tool),
        };
        match scope {
            _ if matches!(launch.tool, Tool::Mocha | Tool::Node) => true,
            Some(scope) => scope.takes(launch.tool, folder, path),
            None => launch.tool.takes_usually(paths::below(folder, path)),
        }
    }
}

impl Package {
    fn new(manifest: &Value) -> Package {
        let needs =
            |module: &str| ["devDependencies", "dependencies"].iter().any(|list| manifest[list].get(module).is_some());
        let dependencies = tools::MODULES.iter().filter(|(module, _)| needs(module)).map(|&(_, tool)| tool);
        Package { launches: launches(&manifest["scripts"]), dependencies: dependencies.collect() }
    }
}

fn parse(json: &str) -> Value {
    jsonc_parser::parse_to_serde_value(json, &Default::default()).unwrap_or(Value::Null)
}
