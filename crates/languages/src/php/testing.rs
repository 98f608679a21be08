//! Running tests with PHPUnit, which before version 10 takes one path a run.

use lodemap_model::{Span, Symbol};

use super::composer::{self, Project};
use super::suites::{self, Suite, USUAL_SUFFIX};
use crate::toolkit::layout::{Arrangement, Sources};
use crate::toolkit::paths;
use crate::toolkit::runner::{CaseNaming, Command, Grain, PathFilter, Runner, TestName};
use crate::toolkit::runner::{as_path, distinct, grouped, signature};

/// The packages that bring a program which takes PHPUnit's options, the most telling first.
const PROGRAMS: [(&str, &str); 3] =
    [("pestphp/pest", "pest"), ("phpunit/phpunit", "phpunit"), ("symfony/phpunit-bridge", "simple-phpunit")];

#[derive(Debug)]
pub(super) struct PhpUnit {
    projects: Vec<Project>,
    suites: Vec<Suite>,
    /// Those that a command must name.
    named_suites: Vec<Suite>,
    /// The scripts that load a project's classes for its tests. Only settings or a command make PHPUnit run one.
    bootstraps: Vec<String>,
}

/// One run of the program.
#[derive(PartialEq)]
struct Run<'r> {
    folder: &'r str,
    /// Its settings, if it would not find them.
    settings: Option<&'r str>,
    /// The file or folder that it is given. `None` for all that its settings list.
    path: Option<&'r str>,
}

impl Runner for PhpUnit {
    fn new(sources: Sources<'_>, _: &Arrangement) -> PhpUnit {
        // The layout has reported the problems.
        let projects = composer::projects(&sources, &mut Vec::new());
        let paths = sources.files.iter().map(|&(path, _)| path);
        let bootstraps = paths.filter(|path| paths::has_name(path, "bootstrap.php")).map(str::to_owned).collect();
        PhpUnit { projects, suites: suites::all(&sources), named_suites: suites::named(&sources), bootstraps }
    }

    fn test_id(&self, test: &TestName) -> Option<String> {
        Some(format!("{}::{}", class_of(test)?, test.name))
    }

    fn commands(&self, tests: &[&TestName], grain: Grain) -> Vec<Command> {
        let runnable = tests.iter().copied().filter(|test| class_of(test).is_some());
        let runs = grouped(runnable, |test| Some(self.run_of(test.path, grain)));
        runs.into_iter().map(|(run, tests)| self.command(&run, &tests, grain)).collect()
    }

    fn built_with(&self, _: &str) -> Option<PathFilter<'_>> {
        None
    }

    fn needs_headers(grain: Grain) -> bool {
        grain == Grain::Test
    }

    /// The docblock and the attributes, and then the declaration on one line.
    fn header(symbol: &Symbol, text: &str) -> String {
        let before = Span { start: symbol.extent.start, end: symbol.signature.start }.of(text);
        format!("{before}\n{}", signature(symbol, text).replace('\n', " "))
    }

    fn case_naming() -> CaseNaming {
        // A namespace need not follow the folders.
        CaseNaming::Target
    }
}

impl PhpUnit {
    fn run_of<'r>(&'r self, path: &'r str, grain: Grain) -> Run<'r> {
        let suite = suites::nearest(&self.suites, path);
        let project = || self.projects_around(path).next().map_or("", |project| &project.folder);
        let folder = suite.map_or_else(project, |suite| &suite.folder);
        // Without its settings, a test may write to the developer's own database.
        let is_meant = |named: &&Suite| suite.is_none() && named.loads(path) && paths::is_within(folder, &named.path);
        let named = self.named_suites.iter().find(is_meant);
        let is_loaded = suite.or(named).is_some_and(|suite| suite.loads(path));
        let path = match grain {
            Grain::Test | Grain::File | Grain::Suite if is_loaded => None,
            Grain::Folder | Grain::Suite if path.ends_with(USUAL_SUFFIX) => Some(paths::split(path).0),
            _ => Some(path),
        };
        Run { folder, settings: named.map(|named| named.path.as_str()), path }
    }

    fn command(&self, run: &Run<'_>, tests: &[&TestName], grain: Grain) -> Command {
        let mut command = Command::new(run.folder, &[&self.program(run.folder, tests[0].path)]);
        if let Some(settings) = run.settings {
            command.words.extend(["-c".to_owned(), as_path(paths::below(run.folder, settings))]);
        }
        let has_settings = run.settings.is_some() || suites::nearest(&self.suites, tests[0].path).is_some();
        let bootstrap = ["tests", "test"]
            .map(|folder| format!("{folder}/bootstrap.php"))
            .into_iter()
            .find(|script| self.bootstraps.contains(&paths::join(run.folder, script)));
        command.words.extend(
            bootstrap.filter(|_| !has_settings).into_iter().flat_map(|script| ["--bootstrap".to_owned(), script]),
        );
        // One file is loaded faster than the whole suite.
        let only_file =
            Some(tests[0].path).filter(|&path| grain <= Grain::File && tests.iter().all(|test| test.path == path));
        let path = run.path.or(only_file);
        if grain == Grain::Test || grain == Grain::File && path.is_none() {
            command.words.extend(["--filter".to_owned(), filter(tests, grain)]);
        }
        let relative = path.map(|path| paths::below(run.folder, path));
        command.words.extend(relative.map(|path| if path.is_empty() { ".".to_owned() } else { as_path(path) }));
        command
    }

    /// The one that Composer installs for the nearest project which asks for it, or else the system's.
    fn program(&self, folder: &str, test: &str) -> String {
        let installed = self.projects_around(test).filter(|project| paths::is_within(&project.folder, folder));
        let mut programs = installed.filter_map(|project| {
            let (_, program) =
                PROGRAMS.iter().find(|(package, _)| project.required.iter().any(|own| own == package))?;
            let levels = paths::below(&project.folder, folder).split('/').filter(|name| !name.is_empty()).count();
            // A manifest may not choose a program outside its project.
            let programs = Some(paths::join("", &project.programs)).filter(|path| !path.starts_with(".."));
            let programs = programs.filter(|path| !path.is_empty()).unwrap_or_else(|| "vendor/bin".to_owned());
            Some(as_path(&format!("{}{programs}/{program}", "../".repeat(levels))))
        });
        programs.next().unwrap_or_else(|| "phpunit".to_owned())
    }

    /// The nearest first.
    fn projects_around(&self, path: &str) -> impl Iterator<Item = &Project> {
        paths::folders(path).filter_map(|folder| self.projects.iter().find(|project| project.folder == folder))
    }
}

/// The class in which a test runs. `None` if it only runs in that one's heirs.
fn class_of<'t>(test: &TestName<'t>) -> Option<&'t str> {
    let mut words =
        test.lineage.first().and_then(|header| header.lines().last()).unwrap_or_default().split_whitespace();
    test.scope.last().copied().filter(|_| !words.any(|word| matches!(word, "abstract" | "trait")))
}

/// Such a test is skipped unless the other one runs too.
fn depends_on_another(test: &TestName) -> bool {
    test.headers.first().is_some_and(|header| header.contains("@depends") || header.contains("Depends"))
}

/// A pattern for names such as `Space\Class::test with data set #0`.
fn filter(tests: &[&TestName], grain: Grain) -> String {
    let of_class =
        |(class, tests): (&str, Vec<&TestName>)| match distinct(tests.iter().map(|test| test.name.to_owned())) {
            _ if grain > Grain::Test || tests.iter().any(|test| depends_on_another(test)) => format!("{class}::\\w+"),
            names if names.len() == 1 => format!("{class}::{}", names[0]),
            names => format!("{class}::({})", names.join("|")),
        };
    let classes: Vec<_> = grouped(tests.iter().copied(), class_of).into_iter().map(of_class).collect();
    format!("/\\b({})\\b/", classes.join("|"))
}
