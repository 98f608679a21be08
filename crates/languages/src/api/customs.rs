//! The commands by which the people of a project usually run all its tests.

use lodemap_model::Language;

use crate::python::pytest;
use crate::table::families;
use crate::toolkit::profile::{Custom, Launcher, Profile};

/// Scripts that run a project's tests as it means them to be run. The first that it has counts, whatever its language.
const SCRIPTS: [Launcher; 5] = [
    Launcher { path: "tests/run", command: "tests/run" },
    Launcher { path: "tests/runtests.py", command: "python tests/runtests.py" },
    Launcher { path: "runtests.py", command: "python runtests.py" },
    Launcher { path: "bin/test", command: "bin/test" },
    Launcher { path: "manage.py", command: "python manage.py test" },
];

/// The commands that a project's scripts and settings stand for. `read` gives the text of a file that it `has`.
pub fn customary_commands<E>(
    has: impl Fn(&str) -> bool,
    read: impl Fn(&str) -> Result<String, E>,
    has_tests: impl Fn(Language) -> bool,
) -> Result<Vec<&'static str>, E> {
    // Django's runner would pass over the tests that are written for pytest.
    let mut is_pytest = has("conftest.py");
    for path in pytest::FILES.into_iter().filter(|path| has(path) && has("manage.py")) {
        is_pytest |= pytest::configures(path, &read(path)?);
    }
    let script = SCRIPTS.iter().find(|script| has(script.path) && !(is_pytest && script.path == "manage.py"));
    let mut commands = Vec::from_iter(script.map(|script| script.command));
    let mut tools = Vec::new();
    for family in families() {
        match Profile::of(family).testing.custom {
            Custom::Manifest { path, command } if has(path) => commands.push(command(&read(path)?)),
            Custom::Tool(command) if script.is_none() && has_tests(family) => tools.push(command),
            Custom::BySuite | Custom::Manifest { .. } | Custom::Tool(_) => {}
        }
    }
    commands.extend(tools);
    let settings = Profile::all().flat_map(|profile| profile.testing.tool_settings);
    commands.extend(settings.filter(|file| has(file.path)).map(|file| file.command));
    Ok(commands)
}

/// Whether the [`customary_commands`] take in the tests of this language.
pub fn has_customary_command(language: Language) -> bool {
    !matches!(Profile::of(language).testing.custom, Custom::BySuite)
}
