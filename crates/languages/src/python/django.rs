//! Django's test runner, which `manage.py` starts, as does the `tests/runtests.py` of Django itself.

use rustc_hash::FxHashSet;

use crate::toolkit::paths;
use crate::toolkit::runner::{Command, Grain, TestName, as_path};

const OWN_SCRIPT: &str = "tests/runtests.py";

/// A script that runs the tests below its folder.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Script<'p>(pub(super) &'p str);

pub(super) fn is_script(path: &str) -> bool {
    path == OWN_SCRIPT || paths::split(path).1 == "manage.py"
}

impl<'p> Script<'p> {
    pub(super) fn folder(self) -> &'p str {
        paths::split(self.0).0
    }

    pub(super) fn command(self) -> Command {
        match self.0 {
            OWN_SCRIPT => Command::new("", &["python", OWN_SCRIPT]),
            _ => Command::new(self.folder(), &["python", "manage.py", "test"]),
        }
    }

    /// The coarsest grain at which the runner finds a file. It looks for `test*.py`, and only into `packages`.
    pub(super) fn reach(self, path: &str, packages: &FxHashSet<String>) -> Grain {
        let mut way = paths::folders(path).take_while(|&folder| folder != self.folder());
        let is_found = paths::split(path).1.starts_with("test") && way.all(|folder| packages.contains(folder));
        if is_found { Grain::Suite } else { Grain::File }
    }

    pub(super) fn label(self, test: &TestName, grain: Grain) -> String {
        let inside = paths::below(self.folder(), test.path);
        let (folder, _) = paths::split(inside);
        if grain >= Grain::Folder && !folder.is_empty() {
            // By its dotted name, a package whose `__init__.py` has tests would stand for those alone.
            return if self.0 == OWN_SCRIPT {
                as_path(&folder.replace('/', "."))
            } else {
                as_path(&format!("{folder}/"))
            };
        }
        let module = inside.trim_end_matches(".py").trim_end_matches("/__init__");
        let names = test.scope.iter().chain([&test.name]).filter(|_| grain == Grain::Test).copied();
        as_path(&module.split('/').chain(names).collect::<Vec<_>>().join("."))
    }
}
