//! Running Rust tests with `cargo test`: a command for each package and build, with the targets that they need.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use lodemap_model::Symbol;
use rustc_hash::FxHashMap;
use toml::Value;

use super::cargo::{Package, entry_of, texts};
use super::gates::{Gates, Setup, Switch};
use super::headers::{self, Attribute, split_condition};
use crate::toolkit::builds::{Condition, builds};
use crate::toolkit::layout::{Arrangement, CompiledModule, Sources, TargetKind, setting};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, distinct, grouped};

/// The suites of more members than this are run by one command for the workspace.
const MAX_PACKAGES: usize = 8;

/// A test's path has `r#` before each of these, in the editions that have the keyword.
const KEYWORDS: &str = "abstract as become box break const continue do else enum extern false final fn for if impl in \
    let loop macro match mod move mut override priv pub ref return static struct trait true type typeof unsafe unsized \
    use virtual where while yield";
/// The keywords that editions have added, from that of 2021.
const LATER_KEYWORDS: [&str; 3] = ["async await dyn try", "async await dyn try gen", ""];

/// The attributes that leave a test its name. Any other may make it a module of cases.
const KEEPING_ATTRIBUTES: [&str; 13] = [
    "allow",
    "cfg",
    "cfg_attr",
    "deny",
    "doc",
    "expect",
    "ignore",
    "serial",
    "should_panic",
    "skip",
    "test",
    "traced_test",
    "warn",
];

#[derive(Debug)]
pub(super) struct Cargo {
    /// By folder.
    manifests: BTreeMap<String, Value>,
    /// The folders of the packages that have a build script.
    scripted: BTreeSet<String>,
    /// By path.
    modules: Arc<FxHashMap<String, CompiledModule>>,
}

/// A test, and where Cargo compiles it.
#[derive(Clone, Copy)]
struct Test<'t> {
    name: &'t TestName<'t>,
    module: &'t CompiledModule,
    package: Setup<'t>,
}

/// Tests of one package that one command runs.
struct Run<'t> {
    tests: Vec<Test<'t>>,
    on: BTreeSet<Switch>,
    grain: Grain,
}

impl Runner for Cargo {
    fn new(sources: Sources<'_>, arrangement: &Arrangement) -> Cargo {
        let manifests = sources.tomls.into_iter().map(|(folder, manifest)| (folder.to_owned(), manifest)).collect();
        let targets = sources.files.iter().filter_map(|(path, _)| Some(&arrangement.compiled.get(*path)?.target));
        let scripts = targets.filter(|target| target.kind == TargetKind::BuildScript);
        let scripted = scripts.map(|script| script.folder.clone()).collect();
        Cargo { manifests, scripted, modules: Arc::clone(&arrangement.compiled) }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        self.compiled(test)?.filters(Grain::Test).next()
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let runs: Vec<_> = self.by_package(tests).into_iter().flat_map(|tests| runs(tests, grain)).collect();
        let can_share = |run: &Run| {
            run.grain == Grain::Suite
                && run.on.iter().all(Gates::is_harmless)
                // Another member may turn on the feature that a test must be without.
                && !run.tests.iter().flat_map(Test::conditions).any(|condition| condition.contains("not(feature"))
                && self.is_member(&run.tests[0].module.target.folder)
        };
        let is_wide = runs.iter().filter(|run| can_share(run)).count() > MAX_PACKAGES;
        // A package's second build has features that rule out those of its first.
        let mut packages = BTreeSet::new();
        let (shared, others): (Vec<_>, Vec<_>) = runs
            .iter()
            .partition(|run| is_wide && can_share(run) && packages.insert(&run.tests[0].module.target.folder));
        let whole = is_wide.then(|| workspace_command(&shared));
        whole.into_iter().chain(others.iter().map(|run| self.package_command(run))).collect()
    }

    fn built_with(&self, path: &str) -> Option<PathFilter<'_>> {
        let users = self.users(self.package_of(path)?);
        Some(Box::new(move |test| self.package_of(test).is_none_or(|package| users.contains(package))))
    }

    fn needs_headers(_: Grain) -> bool {
        true
    }

    fn header(symbol: &Symbol, text: &str) -> String {
        headers::of(symbol, text)
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Target
    }
}

impl Cargo {
    fn compiled<'t>(&'t self, name: &'t TestName<'t>) -> Option<Test<'t>> {
        let module = self.modules.get(name.path)?;
        let folder = &module.target.folder;
        let package = Setup { manifest: self.manifests.get(folder)?, has_build_script: self.scripted.contains(folder) };
        Some(Test { name, module, package })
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

    fn package_command(&self, run: &Run) -> Command {
        let &Run { ref tests, ref on, grain } = run;
        let package = &tests[0].module.target;
        // Cargo and rustup read their settings from the folder in which they are run.
        let folder = if self.is_member(&package.folder) { "" } else { &package.folder };
        let mut command = Command::new(folder, &["cargo", "test"]);
        command.words.extend(option("-p", &package.package));
        command.words.extend(on.iter().filter_map(Switch::flag).map(str::to_owned));
        command.words.extend(features_option(on.iter().filter_map(Switch::feature).map(str::to_owned)));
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
        let filters = distinct(tests.iter().flat_map(|test| test.filters(grain)));
        if grain != Grain::Folder && !filters.contains(&String::new()) {
            command.words.push("--".to_owned());
            if tests.iter().any(|test| test.is_ignored(on)) {
                command.words.push("--include-ignored".to_owned());
            }
            if grain == Grain::Test && tests.iter().all(Test::is_plain) {
                command.words.push("--exact".to_owned());
            }
            command.words.extend(filters);
        }
        command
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
}

impl<'t> Test<'t> {
    /// The test's path in its crate or, for a whole file, the start of the paths in it, as each edition spells it.
    fn filters(self, grain: Grain) -> impl Iterator<Item = String> {
        let TestName { scope, name, .. } = self.name;
        let inside = if grain == Grain::Test { [&scope[..], &[name]].concat() } else { vec![""] };
        let path: Vec<_> = self.module.path.iter().map(String::as_str).chain(inside).collect();
        LATER_KEYWORDS.into_iter().map(move |later| {
            let spell = |segment: &&str| {
                let word = segment.trim_start_matches("r#");
                let is_keyword = KEYWORDS.split_whitespace().chain(later.split_whitespace()).any(|known| known == word);
                if is_keyword { format!("r#{word}") } else { word.to_owned() }
            };
            path.iter().map(spell).collect::<Vec<_>>().join("::")
        })
    }

    fn attributes(&self) -> impl Iterator<Item = Attribute<'t>> {
        self.name.headers.iter().take(1).flat_map(|header| headers::attributes(header))
    }

    /// Whether it is one test of its own name.
    fn is_plain(&self) -> bool {
        // As in `#[test_log::test(rstest)]`, one macro may be told to apply another.
        let applies_cases = |arguments: &str| arguments.contains("rstest") || arguments.contains("test_case");
        self.attributes().any(|attribute| attribute.name == "test")
            && self
                .attributes()
                .all(|Attribute { name, arguments }| KEEPING_ATTRIBUTES.contains(&name) && !applies_cases(arguments))
    }

    fn is_ignored(&self, on: &BTreeSet<Switch>) -> bool {
        self.attributes().any(|attribute| match attribute.name {
            "ignore" => true,
            "cfg_attr" => {
                let (condition, applied) = split_condition(attribute.arguments);
                applied.contains("ignore") && Gates::new(self.package, &[condition]).holds(on)
            }
            "test_case" => attribute.arguments.contains("=> ignore") || attribute.arguments.contains("=> inconclusive"),
            _ => false,
        })
    }

    /// Those without which it is not compiled, so that a run would pass with no test at all.
    fn conditions(&self) -> Vec<String> {
        let attributes = self.name.headers.iter().flat_map(|header| headers::attributes(header));
        let own = attributes.filter(|attribute| attribute.name == "cfg").map(|attribute| attribute.arguments);
        let written = self.module.conditions.iter().map(String::as_str).chain(own);
        let required = texts(self.target_setting("required-features")).map(|feature| format!("feature=\"{feature}\""));
        distinct(written.map(|arguments| split_condition(arguments).0).chain(required))
    }

    /// The coarsest grain at which it runs, and not much that should not.
    fn reach(&self, on: &BTreeSet<Switch>) -> Grain {
        let is_tested_usually = !matches!(self.module.target.kind, TargetKind::Example | TargetKind::Bench);
        if self.is_ignored(on) {
            Grain::Test
        } else if self.target_setting("test").and_then(Value::as_bool).unwrap_or(is_tested_usually) {
            Grain::Suite
        } else {
            Grain::Folder
        }
    }

    fn target_setting(&self, key: &str) -> Option<&'t Value> {
        entry_of(self.package.manifest, &self.module.target)?.get(key)
    }
}

/// The runs that the tests of one package need.
fn runs(tests: Vec<Test<'_>>, grain: Grain) -> Vec<Run<'_>> {
    let by_conditions = grouped(tests.into_iter(), |test| Some(test.conditions()));
    let gated = by_conditions.into_iter().map(|(conditions, tests)| (Gates::new(tests[0].package, &conditions), tests));
    let mut runs = Vec::new();
    for build in builds(gated) {
        let by_grain = grouped(build.tests.into_iter(), |test| Some(grain.min(test.reach(&build.on))));
        runs.extend(by_grain.into_iter().map(|(grain, tests)| Run { tests, on: build.on.clone(), grain }));
    }
    runs
}

fn workspace_command(runs: &[&Run]) -> Command {
    let features = runs.iter().flat_map(|run| {
        let package = &run.tests[0].module.target.package;
        let qualified = move |feature: &str| {
            if feature.contains('/') { feature.to_owned() } else { format!("{package}/{feature}") }
        };
        run.on.iter().filter_map(Switch::feature).map(qualified)
    });
    let mut command = Command::new("", &["cargo", "test", "--workspace"]);
    command.words.extend(features_option(features));
    command
}

fn features_option(features: impl Iterator<Item = String>) -> Vec<String> {
    let features: Vec<_> = features.collect::<BTreeSet<_>>().into_iter().collect();
    if features.is_empty() { Vec::new() } else { option("--features", &features.join(",")) }
}

/// A value that looks like an option is joined to its own.
fn option(name: &str, value: &str) -> Vec<String> {
    if value.starts_with('-') { vec![format!("{name}={value}")] } else { vec![name.to_owned(), value.to_owned()] }
}
