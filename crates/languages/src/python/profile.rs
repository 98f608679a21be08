//! Python in the table of languages.

use lodemap_model::Name;
use lodemap_model::facts::Namespace;

use super::layout::is_test_file;
use super::testing::PythonRunner;
use super::{layout, read, roots, scaffolding};
use crate::toolkit::paths;
use crate::toolkit::profile::{
    Custom, Launcher, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts, is_lone_string,
};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: |_| Vec::new(),
        mends: super::mends::of,
        extractor: read,
        scaffolding: scaffolding::add,
        is_anchored_by_text: false,
        above_banner: &[],
    },
    texts: Texts {
        strings: &["string"],
        string_contents: &[],
        prose: &[],
        is_documentation: is_lone_string,
        embed_directive: None,
    },
    showing: Showing {
        function_keyword: Some("def "),
        receiver_start: None,
        bounds_keyword: None,
        base_marks: &["("],
        comment_starts: &['#'],
        docstring_prefixes: &['r', 'R', 'u', 'U'],
        without_markup: |text| text,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |name| name.starts_with("__") && name.ends_with("__"),
        run_on_load: &[],
        property_name: |_| None,
        is_default_export: |_, _| false,
        relative_segments: &[],
        root_segment: None,
        silent_stems: &["__init__"],
        package_file: Some("__init__.py"),
        front_files: &["__init__.py"],
        index_files: &[],
        bundle_dialect: None,
    },
    rules: Rules {
        types: Namespace::Value,
        constructors: &[Name::of("__init__"), Name::of("__new__")],
        call_method: Some(Name::of("__call__")),
        descriptor_method: Some(Name::of("__get__")),
        iteration: &[Name::of("__iter__"), Name::of("__next__")],
        library: include_str!("library.pyi"),
        builtins: include_str!("builtins.txt"),
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 4,
        is_manifest: |path| paths::has_name(path, "pyproject.toml") || roots::is_settings(path),
        toml_manifest: Some("pyproject.toml"),
        extended_settings: None,
        configures_build,
        anchors_evidence,
        lock_files: "poetry.lock uv.lock pdm.lock Pipfile.lock pixi.lock pylock.toml",
        folder_stems: &["__init__"],
    },
    loading: Loading {
        imports_run_code: true,
        initialisers: &["__init__", "__new__"],
        loading_words: &["import_module(", "__import__(", "entry_points(", "run_module("],
        importers: &["import_module", "__import__", "import_string", "run_module"],
        folder_stems: &["__init__", "__main__"],
        lookup_words: &["getattr(", "globals()", "methodcaller("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["subprocess"],
        test_prefix: Some("test_"),
        runner: RunnerKind::of::<PythonRunner>(),
        custom: Custom::Tool("pytest"),
        tool_settings: &[Launcher { path: "tox.ini", command: "tox" }],
    },
};

fn configures_build(path: &str) -> bool {
    let (folder, name) = paths::split(path);
    let is_list_in_folder = paths::split(folder).1 == "requirements" && paths::has_ending(path, "txt in");
    is_requirements(name) || is_list_in_folder || paths::has_name(path, "noxfile.py constraints.txt environment.yml")
}

fn anchors_evidence(name: &str) -> bool {
    is_requirements(name)
        || paths::has_name(name, "pyproject.toml setup.py setup.cfg tox.ini pytest.ini Pipfile .python-version")
}

fn is_requirements(name: &str) -> bool {
    name.starts_with("requirements") && name.ends_with(".txt")
}
