//! Running Rust tests with `cargo test`: one command a package, with the targets and features that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use toml::Value;

use super::cargo::Package;
use crate::toolkit::layout::{Arrangement, CompiledModule, Sources, Target, TargetKind, setting};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, distinct, is_concrete};

/// The suites of more members than this are run by one command for the workspace.
const MAX_PACKAGES: usize = 8;

#[derive(Debug)]
pub(super) struct Cargo {
    /// By folder.
    manifests: BTreeMap<String, Value>,
    /// By path.
    modules: Arc<FxHashMap<String, CompiledModule>>,
}

/// A test, and where Cargo compiles it.
#[derive(Clone, Copy)]
struct Test<'t> {
    name: &'t TestName<'t>,
    module: &'t CompiledModule,
}

impl Runner for Cargo {
    fn new(sources: Sources<'_>, arrangement: &Arrangement) -> Cargo {
        let manifests = sources.tomls.into_iter().map(|(folder, manifest)| (folder.to_owned(), manifest)).collect();
        Cargo { manifests, modules: Arc::clone(&arrangement.compiled) }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        Some(self.compiled(test)?.filter(Grain::Test))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let packages = self.by_package(tests);
        let is_member = |tests: &Vec<Test>| self.is_member(&tests[0].module.target.folder);
        let is_wide = grain == Grain::Suite && packages.iter().filter(|tests| is_member(tests)).count() > MAX_PACKAGES;
        let (members, others): (Vec<_>, Vec<_>) = packages.into_iter().partition(|tests| is_wide && is_member(tests));
        let whole = is_wide.then(|| self.workspace_command(&members.concat()));
        whole.into_iter().chain(others.iter().map(|tests| self.package_command(tests, grain))).collect()
    }

    fn built_with(&self, path: &str) -> Option<PathFilter<'_>> {
        let users = self.users(self.package_of(path)?);
        Some(Box::new(move |test| self.package_of(test).is_none_or(|package| users.contains(package))))
    }

    fn needs_headers(_: Grain) -> bool {
        true
    }

    fn is_file_header(line: &str) -> bool {
        line.starts_with("#![")
    }

    fn is_collected(_: &str, lineage: &[String]) -> bool {
        is_concrete(lineage)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Target
    }
}

impl Cargo {
    fn compiled<'t>(&'t self, name: &'t TestName<'t>) -> Option<Test<'t>> {
        Some(Test { name, module: self.modules.get(name.path)? })
    }

    fn package_of(&self, path: &str) -> Option<&str> {
        Some(&self.modules.get(path)?.target.package)
    }

    /// The tests that Cargo can run, with the packages in the order of their first tests.
    fn by_package<'t>(&'t self, tests: &[&'t TestName<'t>]) -> Vec<Vec<Test<'t>>> {
        let mut packages: Vec<Vec<Test>> = Vec::new();
        let mut places = BTreeMap::new();
        let compiled = tests.iter().filter_map(|test| self.compiled(test));
        for test in compiled.filter(|test| test.module.target.kind != TargetKind::BuildScript) {
            let place = *places.entry(&test.module.target.folder).or_insert(packages.len());
            if place == packages.len() {
                packages.push(Vec::new());
            }
            packages[place].push(test);
        }
        packages
    }

    fn workspace_command(&self, tests: &[Test]) -> Command {
        let features = tests
            .iter()
            .flat_map(|test| self.features(test).map(|feature| format!("{}/{feature}", test.module.target.package)));
        let mut command = Command::new("", &["cargo", "test", "--workspace"]);
        command.words.extend(features_option(features));
        command
    }

    fn package_command(&self, tests: &[Test], grain: Grain) -> Command {
        let package = &tests[0].module.target;
        let mut command = Command::new("", &["cargo", "test"]);
        command.words.extend(if self.is_member(&package.folder) {
            option("-p", &package.package)
        } else {
            option("--manifest-path", &paths::join(&package.folder, "Cargo.toml"))
        });
        command.words.extend(features_option(tests.iter().flat_map(|test| self.features(test)).map(str::to_owned)));
        if grain == Grain::Suite {
            return command;
        }
        let targets: BTreeSet<_> =
            tests.iter().map(|test| (test.module.target.kind, &test.module.target.name)).collect();
        command.words.extend(targets.into_iter().flat_map(|(kind, name)| match kind {
            TargetKind::Lib | TargetKind::BuildScript => vec!["--lib".to_owned()],
            TargetKind::Bin => option("--bin", name),
            TargetKind::Test => option("--test", name),
            TargetKind::Example => option("--example", name),
            TargetKind::Bench => option("--bench", name),
        }));
        let filters = distinct(tests.iter().map(|test| test.filter(grain)));
        if grain != Grain::Folder && !filters.contains(&String::new()) {
            command.words.push("--".to_owned());
            if grain == Grain::Test && tests.iter().all(|test| is_plain(test.name)) {
                command.words.push("--exact".to_owned());
            }
            command.words.extend(filters);
        }
        command
    }

    fn features<'a>(&'a self, test: &Test<'a>) -> impl Iterator<Item = &'a str> {
        gates(test.name).chain(self.required_features(&test.module.target))
    }

    /// The package and those that depend on it, at any remove.
    fn users<'c>(&'c self, package: &'c str) -> BTreeSet<&'c str> {
        let mut direct_users = BTreeMap::<_, Vec<_>>::new();
        for (folder, manifest) in &self.manifests {
            let Some(user) = Package::new(folder, manifest) else { continue };
            for dependency in user.dependencies(self.workspace_around(folder)) {
                direct_users.entry(dependency.package).or_default().push(user.name);
            }
        }
        let mut users = BTreeSet::from([package]);
        let mut queue = vec![package];
        while let Some(used) = queue.pop() {
            queue.extend(direct_users.get(used).into_iter().flatten().filter(|&&user| users.insert(user)));
        }
        users
    }

    /// The folder and the manifest of the nearest workspace.
    fn workspace_around<'c>(&'c self, folder: &'c str) -> Option<(&'c str, &'c Value)> {
        let around = [folder].into_iter().chain(paths::folders(folder));
        let mut manifests = around.filter_map(|folder| Some((folder, self.manifests.get(folder)?)));
        manifests.find(|(_, manifest)| manifest.get("workspace").is_some())
    }

    /// Whether `cargo -p` finds the package from the root. If in doubt, it does not.
    fn is_member(&self, folder: &str) -> bool {
        let lists = |key: &str, entry: &str| {
            self.manifests.get("").is_some_and(|root| texts(setting(root, key)).any(|listed| listed == entry))
        };
        let by_glob = lists("workspace.members", &paths::join(paths::split(folder).0, "*"));
        folder.is_empty() || lists("workspace.members", folder) || (by_glob && !lists("workspace.exclude", folder))
    }

    fn required_features(&self, target: &Target) -> impl Iterator<Item = &str> {
        let tables =
            ["bin", "test", "example", "bench"].map(|table| self.manifests.get(&target.folder)?.get(table)?.as_array());
        let entries = tables.into_iter().flatten().flatten().filter(|_| target.kind != TargetKind::Lib);
        let own = entries.filter(|entry| entry.get("name").and_then(Value::as_str) == Some(&target.name));
        own.flat_map(|entry| texts(entry.get("required-features")))
    }
}

impl Test<'_> {
    /// The test's path in its crate or, for a whole file, the start of the paths in it.
    fn filter(&self, grain: Grain) -> String {
        let TestName { scope, name, .. } = self.name;
        let inside = if grain == Grain::Test { [&scope[..], &[name]].concat() } else { vec![""] };
        self.module.path.iter().map(String::as_str).chain(inside).collect::<Vec<_>>().join("::")
    }
}

/// Whether it is one test of its own name. A macro may make it a module of several cases.
fn is_plain(test: &TestName) -> bool {
    test.headers.first().is_some_and(|text| ["#[test]", "::test]", "::test("].iter().any(|mark| text.contains(mark)))
}

/// The features without which the test is not compiled, so that a run would pass with no test at all.
fn gates<'t>(test: &'t TestName) -> impl Iterator<Item = &'t str> {
    let conditions = test.headers.iter().flat_map(|text| text.split("[cfg(").skip(1));
    let conditions = conditions.filter_map(|rest| rest.split(")]").next()?.split("not(").next());
    conditions
        .flat_map(|condition| condition.split("feature").skip(1))
        .filter_map(|rest| rest.trim_start().strip_prefix('=')?.split('"').nth(1))
}

fn features_option(features: impl Iterator<Item = String>) -> Vec<String> {
    let features: Vec<_> = features.collect::<BTreeSet<_>>().into_iter().collect();
    if features.is_empty() { Vec::new() } else { option("--features", &features.join(",")) }
}

/// A value that looks like an option is joined to its own.
fn option(name: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') { vec![format!("{name}={value}")] } else { vec![name.to_owned(), value.to_owned()] }
}

fn texts(list: Option<&Value>) -> impl Iterator<Item = &str> {
    list.and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str)
}
