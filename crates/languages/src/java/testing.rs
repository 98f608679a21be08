//! Running JUnit's tests under Maven or Gradle: one command a build, with the modules and the filters.

use lodemap_model::{Span, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use super::pom::Pom;
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName, as_path, distinct, grouped};

const MAVEN: [&str; 1] = ["pom.xml"];
const GRADLE: [&str; 2] = ["build.gradle", "build.gradle.kts"];
const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];

pub(super) fn is_manifest(path: &str) -> bool {
    [&MAVEN[..], &GRADLE, &GRADLE_SETTINGS, &["mvnw", "gradlew"]]
        .iter()
        .any(|names| names.contains(&paths::split(path).1))
}

#[derive(Debug)]
pub(super) struct Builds {
    manifests: FxHashSet<String>,
    /// The folders of the projects for Android.
    android: FxHashSet<String>,
    /// By folder.
    poms: FxHashMap<String, Pom>,
    /// Each file's package.
    packages: FxHashMap<String, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Tool {
    Maven,
    Gradle,
}

/// Where a file is built.
struct Home<'p> {
    tool: Tool,
    root: &'p str,
    /// From the root.
    module: &'p str,
}

impl Runner for Builds {
    fn new(sources: Sources<'_>, _: &Arrangement) -> Builds {
        let poms = sources.manifests(|path| paths::has_name(path, "pom.xml"));
        let poms = poms.into_iter().map(|(path, xml)| (paths::split(path).0, xml));
        Builds {
            poms: poms.map(|(folder, xml)| (folder.to_owned(), Pom::read(folder, xml))).collect(),
            // A wrapper is read as a script, and so has no text as a manifest.
            manifests: sources
                .workspace
                .iter()
                .map(|&(path, _)| path)
                .filter(|path| is_manifest(path))
                .map(str::to_owned)
                .collect(),
            android: sources
                .manifests(|path| GRADLE.contains(&paths::split(path).1))
                .into_iter()
                .filter(|(_, script)| script.lines().any(|line| line.starts_with("android {")))
                .map(|(path, _)| paths::split(path).0.to_owned())
                .collect(),
            packages: sources.files.iter().map(|&(path, summary)| (path.to_owned(), summary.package.clone())).collect(),
        }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        self.filter(test, Grain::Test).filter(|_| is_concrete(test))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let builds = grouped(tests.iter().copied().filter(|test| is_concrete(test)), |test| {
            let Home { tool, root, .. } = self.home(test.path)?;
            if tool == Tool::Gradle {
                self.gradle_task(test.path)?;
            }
            let is_found = grain != Grain::Suite || tool == Tool::Gradle || self.is_in_maven_suite(test);
            Some((tool, root, if is_found { grain } else { Grain::Folder }))
        });
        let commands = builds.into_iter().map(|((tool, root, grain), tests)| match tool {
            Tool::Maven => self.maven(root, &tests, grain),
            Tool::Gradle => self.gradle(root, &tests, grain),
        });
        commands.collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(_: Grain) -> bool {
        false
    }

    fn header(symbol: &Symbol, text: &str) -> String {
        // From after its comment, so that it has the annotations.
        Span { start: symbol.extent.start.max(symbol.doc.end), end: symbol.signature.end }.of(text).to_owned()
    }

    fn case_naming() -> CaseNaming {
        CaseNaming::Path
    }
}

impl Builds {
    fn filter(&self, test: &TestName, grain: Grain) -> Option<String> {
        let package = self.packages.get(test.path)?;
        let tool = self.home(test.path).map_or(Tool::Maven, |home| home.tool);
        let prefix = if package.is_empty() { String::new() } else { format!("{package}.") };
        Some(match (grain, tool) {
            (Grain::Test, Tool::Maven) => {
                // JUnit 4 has a row's index after the name, and Surefire matches the whole.
                let has_rows = test.lineage.iter().any(|header| header.contains("RunWith") && header.contains("Param"));
                format!("{prefix}{}#{}{}", test.scope.join("$"), test.name, if has_rows { "*" } else { "" })
            }
            // The cases of a parameterised test have more after its name.
            (Grain::Test, Tool::Gradle) => format!("{prefix}{}.{}*", test.scope.join("$"), test.name),
            (Grain::File, _) => format!("{prefix}{}*", test.scope.first()?),
            // Surefire takes a final `.*` for a file's ending.
            (_, Tool::Maven) => format!("{}*", prefix.replace('.', "/")),
            (_, Tool::Gradle) => format!("{prefix}*"),
        })
    }

    fn maven(&self, root: &str, tests: &[&TestName], grain: Grain) -> Command {
        let mut command = Command::new(root, &[if self.has(root, &["mvnw"]) { "./mvnw" } else { "mvn" }, "test"]);
        let poms = tests.iter().flat_map(|test| self.poms_around(test.path));
        command.words.extend(distinct(poms.flat_map(|pom| pom.overrides.iter().cloned())));
        if grain == Grain::Suite {
            return command;
        }
        let modules = distinct(tests.iter().filter_map(|test| Some(as_path(self.home(test.path)?.module))));
        let folders = distinct(tests.iter().flat_map(|test| paths::folders(test.path)).map(str::to_owned));
        let in_profiles = tests.iter().flat_map(|test| self.poms_around(test.path)).flat_map(|pom| &pom.in_profiles);
        let profiles = in_profiles.filter(|(module, _)| folders.contains(module)).map(|(_, id)| format!("-P{id}"));
        command.words.extend(distinct(profiles));
        if !modules.contains(&String::new()) {
            command.words.extend(["-pl".to_owned(), modules.join(","), "-am".to_owned()]);
        }
        // The modules that these need have none of the tests. Surefire has two names for letting that pass.
        if modules != [""] {
            command
                .words
                .extend(["-Dsurefire.failIfNoSpecifiedTests=false", "-DfailIfNoTests=false"].map(str::to_owned));
        }
        command.words.push(format!("-Dtest={}", self.filters(tests, grain).join(",")));
        command
    }

    /// Whether Surefire runs the test when it is given none.
    fn is_in_maven_suite(&self, test: &TestName) -> bool {
        let class = test.scope.first().copied().unwrap_or_default();
        let is_usual =
            class.starts_with("Test") || ["Test", "Tests", "TestCase"].iter().any(|end| class.ends_with(end));
        // It leaves nested classes out, but JUnit 5 finds those that are `@Nested` through the outer one.
        let is_reached = test.scope.len() == 1 || test.lineage.first().is_some_and(|header| header.contains("@Nested"));
        is_usual && is_reached && !self.poms_around(test.path).any(|pom| pom.chooses_tests)
    }

    fn poms_around<'b>(&'b self, path: &'b str) -> impl Iterator<Item = &'b Pom> {
        paths::folders(path).filter_map(|folder| self.poms.get(folder))
    }

    fn gradle(&self, root: &str, tests: &[&TestName], grain: Grain) -> Command {
        let mut command = Command::new(root, &[if self.has(root, &["gradlew"]) { "./gradlew" } else { "gradle" }]);
        if grain == Grain::Suite {
            let tasks = tests.iter().filter_map(|test| self.gradle_task(test.path));
            command
                .words
                .extend(distinct(tasks.map(|task| if task.ends_with(":test") { "test".to_owned() } else { task })));
            return command;
        }
        for (task, tests) in grouped(tests.iter().copied(), |test| self.gradle_task(test.path)) {
            command.words.push(task);
            // There it only stands for the tasks of all variants, and takes no filter.
            if self.is_for_android(tests[0].path) {
                continue;
            }
            command
                .words
                .extend(self.filters(&tests, grain).into_iter().flat_map(|filter| ["--tests".to_owned(), filter]));
        }
        command
    }

    /// By convention, a project is named after its folders, and a task after its source set.
    fn gradle_task(&self, path: &str) -> Option<String> {
        let Home { root, module, .. } = self.home(path)?;
        let in_module = paths::below(module, paths::below(root, path));
        let task = match in_module.splitn(4, '/').collect::<Vec<_>>()[..] {
            ["src", source_set, ..] if self.is_for_android(path) => {
                // Its other tests need a device.
                source_set.starts_with("test").then_some("test")?
            }
            // Only the tasks of targets run what Kotlin's platforms share.
            ["src", "commonTest", "kotlin", _] => "jvmTest",
            ["src", source_set, "java" | "kotlin", _] => source_set,
            _ => "test",
        };
        let names = module.split('/').filter(|folder| !folder.is_empty()).chain([task]);
        Some(names.flat_map(|name| [":", name]).collect())
    }

    fn is_for_android(&self, path: &str) -> bool {
        self.home(path).is_some_and(|home| self.android.contains(&paths::join(home.root, home.module)))
    }

    fn filters(&self, tests: &[&TestName], grain: Grain) -> Vec<String> {
        distinct(tests.iter().filter_map(|test| self.filter(test, grain)))
    }

    fn home<'p>(&self, path: &'p str) -> Option<Home<'p>> {
        let folders = paths::folders(path);
        let is_build =
            |folder: &&str| [&MAVEN[..], &GRADLE, &GRADLE_SETTINGS].iter().any(|names| self.has(folder, names));
        let nearest = folders.clone().find(is_build)?;
        if self.has(nearest, &MAVEN) {
            let lists = |folder: &str, module: &str| {
                self.poms.get(folder).is_some_and(|pom| pom.modules.iter().any(|listed| listed == module))
            };
            let root = folders.fold(nearest, |root, folder| if lists(folder, root) { folder } else { root });
            return Some(Home { tool: Tool::Maven, root, module: paths::below(root, nearest) });
        }
        let root = folders.clone().find(|folder| self.has(folder, &GRADLE_SETTINGS)).unwrap_or(nearest);
        // A project that the root's script configures has no script of its own.
        let module = path
            .split_once("/src/")
            .map(|(module, _)| module)
            .filter(|module| module.len() > nearest.len() && !path.starts_with(&paths::join(nearest, "src")));
        Some(Home { tool: Tool::Gradle, root, module: paths::below(root, module.unwrap_or(nearest)) })
    }

    fn has(&self, folder: &str, names: &[&str]) -> bool {
        names.iter().any(|name| self.manifests.contains(&paths::join(folder, name)))
    }
}

fn is_concrete(test: &TestName) -> bool {
    // The arguments of an annotation and a comment may have any word.
    let after_annotations = test.lineage.first().and_then(|header| header.rsplit(')').next()).unwrap_or_default();
    let code = after_annotations.lines().filter_map(|line| line.split(['/', '*']).next());
    !code.flat_map(str::split_whitespace).any(|word| word == "abstract")
}
