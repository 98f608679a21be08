//! How each project's tests are started: by which framework, and under VSTest or Microsoft.Testing.Platform.

use rustc_hash::FxHashMap;

use super::path_from;
use crate::c_sharp::projects::Project;
use crate::toolkit::layout::Sources;
use crate::toolkit::paths;
use crate::toolkit::runner::Command;

/// The packages that let VSTest find tests.
const ADAPTERS: &str = "xunit.runner.visualstudio nunit3testadapter mstest.testadapter mstest mstest.sdk";
/// Without it, VSTest passes when it finds no test.
const FAIL_WITHOUT_TESTS: &str = "RunConfiguration.TreatNoTestsAsError=true";

/// A project, as something to run tests in.
#[derive(Debug)]
pub(super) struct Suite {
    pub(super) path: String,
    /// That of the nearest `global.json`, which `dotnet` looks for from where it is run.
    pub(super) folder: String,
    pub(super) framework: Framework,
    pub(super) host: Host,
    pub(super) standing: Standing,
    has_adapter: bool,
    /// The first of several target frameworks.
    target: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Framework {
    Xunit,
    MsTest,
    TUnit,
    /// NUnit, or any that is not known. A filter for NUnit's names fits those of the others too.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Host {
    VsTest,
    /// Microsoft.Testing.Platform, which `global.json` chooses.
    Platform,
    /// The same, behind the command line of VSTest.
    Bridge,
    /// The project is a program that runs its own tests, and `dotnet test` may pass it over.
    Program,
}

/// What a project's files say that it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Standing {
    Tests,
    /// Its tests are there for other projects to inherit.
    Library,
    Unknown,
}

pub(super) fn is_global_settings(path: &str) -> bool {
    paths::has_name(path, "global.json")
}

/// In the order of the projects.
pub(super) fn all(sources: &Sources<'_>, projects: &[Project<'_>], visible: &[Vec<usize>]) -> Vec<Suite> {
    let settings = sources.manifests(is_global_settings).into_iter();
    let settings: FxHashMap<_, _> = settings.map(|(path, json)| (paths::split(path).0, json)).collect();
    let suites = projects.iter().zip(visible).map(|(project, visible)| {
        let (folder, json) = paths::folders(project.path).find_map(|folder| settings.get_key_value(folder)).unzip();
        // A package may come by way of another project.
        let framework = framework_of(project)
            .or_else(|| visible.iter().find_map(|&other| framework_of(&projects[other])))
            .unwrap_or(Framework::Other);
        let host = if json.is_some_and(|json| chooses_platform(json)) { Host::Platform } else { host_of(project) };
        let targets = project.property("TargetFrameworks").into_iter().flat_map(|all| all.split(';'));
        Suite {
            path: project.path.to_owned(),
            folder: folder.copied().unwrap_or_default().to_owned(),
            framework,
            host,
            standing: standing_of(project),
            has_adapter: has_package(project, ADAPTERS),
            target: targets.map(str::trim).find(|target| target.starts_with("net")).map(str::to_owned),
        }
    });
    suites.collect()
}

impl Suite {
    /// Runs the tests that the options of a filter select, or all of them. It fails if there are none.
    pub(super) fn command(&self, filter: Vec<String>) -> Command {
        let project = path_from(&self.folder, &self.path);
        let filter = filter.iter().map(String::as_str);
        let passed_on = (filter.len() > 0).then_some("--").into_iter().chain(filter.clone());
        let mut words = vec!["dotnet"];
        match self.host {
            Host::VsTest => {
                words.extend(["test", &project]);
                // `dotnet test` passes over any other project in silence.
                words.extend((self.standing != Standing::Tests).then_some("-p:IsTestProject=true"));
                words.extend(filter.chain(["--", FAIL_WITHOUT_TESTS]));
            }
            Host::Platform => words.extend(["test", "--project", &project].into_iter().chain(filter)),
            Host::Bridge => words.extend(["test", &project].into_iter().chain(passed_on)),
            Host::Program => {
                words.extend(["run", "--project", &project]);
                words.extend(self.target.iter().flat_map(|target| ["--framework", target]));
                words.extend(passed_on);
            }
        }
        Command::new(&self.folder, &words)
    }

    /// Whether `dotnet test` on a solution is sure to find the project's tests.
    pub(super) fn runs_with_solution(&self) -> bool {
        let is_found = match self.host {
            Host::VsTest => self.has_adapter,
            Host::Platform | Host::Bridge => true,
            Host::Program => false,
        };
        is_found && self.standing == Standing::Tests
    }
}

/// The file may have comments, so it is not parsed.
fn chooses_platform(json: &str) -> bool {
    let code = json.lines().filter(|line| !line.trim_start().starts_with("//"));
    let code: String = code.flat_map(str::split_whitespace).collect();
    code.to_lowercase().contains(r#""runner":"microsoft.testing.platform""#)
}

fn framework_of(project: &Project<'_>) -> Option<Framework> {
    // Other frameworks borrow xUnit's assertions.
    let packages = || project.packages.iter().filter(|package| !package.contains(".assert"));
    let starts = [
        ("nunit", Framework::Other),
        ("tunit", Framework::TUnit),
        ("xunit", Framework::Xunit),
        ("mstest", Framework::MsTest),
    ];
    let found = starts.into_iter().find(|(start, _)| packages().any(|package| package.starts_with(start)));
    found.map(|(_, framework)| framework)
}

/// Where `global.json` does not choose.
fn host_of(project: &Project<'_>) -> Host {
    let has_runner = is_set(project, "EnableMSTestRunner") || is_set(project, "EnableNUnitRunner");
    let lacks_vstest = has_package(project, "tunit tunit.engine")
        || has_package(project, "mstest.sdk") && !is_set(project, "UseVSTest")
        || is_xunit_program(project) && !has_package(project, ADAPTERS);
    if is_set(project, "TestingPlatformDotnetTestSupport") && (has_runner || lacks_vstest || is_xunit_program(project))
    {
        Host::Bridge
    } else if lacks_vstest {
        Host::Program
    } else {
        Host::VsTest
    }
}

fn standing_of(project: &Project<'_>) -> Standing {
    let is_for_tests = has_package(project, "microsoft.net.test.sdk mstest mstest.sdk tunit tunit.engine")
        || is_xunit_program(project)
        || is_set(project, "IsTestProject");
    // A file that several projects import may deny it under a condition, which is not read.
    let is_denied = project.own_property("IsTestProject").is_some_and(|value| value.eq_ignore_ascii_case("false"));
    if is_denied {
        Standing::Library
    } else if is_for_tests {
        Standing::Tests
    } else {
        Standing::Unknown
    }
}

/// From version 3 on, a project of xUnit is a program.
fn is_xunit_program(project: &Project<'_>) -> bool {
    let mut variants = project.packages.iter().filter_map(|package| package.strip_prefix("xunit.v3"));
    variants.any(|variant| variant.is_empty() || variant.starts_with(".mtp") || variant.starts_with(".core"))
}

/// Spaces separate the names.
fn has_package(project: &Project<'_>, names: &str) -> bool {
    names.split(' ').any(|name| project.packages.iter().any(|package| package == name))
}

fn is_set(project: &Project<'_>, property: &str) -> bool {
    project.property(property).is_some_and(|value| value.eq_ignore_ascii_case("true"))
}
