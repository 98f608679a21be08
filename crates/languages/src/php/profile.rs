//! PHP in the table of languages.

use lodemap_model::Name;

use super::testing::PhpUnit;
use super::{CONSTRUCTOR, checks, composer, layout, read, scaffolding, suites};
use crate::toolkit::paths;
use crate::toolkit::profile::{
    Custom, ExtendedSettings, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts,
};
use crate::toolkit::profile::{is_lone_string, property_of_accessor};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;

/// The classes and functions of PHP and of its usual extensions.
pub(super) const BUILTINS: &str = include_str!("builtins.txt");

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: |_| Vec::new(),
        mends: |_| Vec::new(),
        extractor: read,
        scaffolding: scaffolding::add,
        is_anchored_by_text: false,
        above_banner: &["php_tag"],
    },
    texts: Texts {
        strings: &["string", "encapsed_string", "heredoc_body", "nowdoc_body"],
        string_contents: &["nowdoc_string"],
        prose: &[],
        is_documentation: is_lone_string,
        embed_directive: None,
    },
    showing: Showing {
        function_keyword: Some("function "),
        receiver_start: None,
        bounds_keyword: None,
        base_marks: &[" extends ", " implements "],
        comment_starts: &['/', '#'],
        docstring_prefixes: &[],
        without_markup: |text| text,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |name| name.starts_with("__"),
        run_on_load: &[],
        property_name: property_of_accessor,
        is_default_export: |_, _| false,
        relative_segments: &[],
        root_segment: None,
        silent_stems: &[],
        package_file: None,
        front_files: &[],
        index_files: &[],
        bundle_dialect: None,
    },
    rules: Rules {
        constructors: &[CONSTRUCTOR],
        call_method: Some(Name::of("__invoke")),
        iteration: &[Name::of("getIterator"), Name::of("current")],
        has_packages: true,
        has_namespaces: true,
        ignores_case: true,
        has_mixins: true,
        library: include_str!("library.php.txt"),
        builtins: BUILTINS,
        ..Rules::PLAIN
    },
    checks: Some(&checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 3,
        is_manifest,
        toml_manifest: None,
        extended_settings: Some(ExtendedSettings { by_path: suites::may_be_named, by_text: suites::is_named }),
        configures_build: |_| false,
        anchors_evidence: |_| false,
        lock_files: "composer.lock",
        folder_stems: &[],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &["__construct"],
        loading_words: &[],
        importers: &[],
        folder_stems: &[],
        lookup_words: &["call_user_func", "method_exists(", "getMethod(", "ReflectionMethod("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["PHP_BINARY", "proc_open"],
        test_prefix: None,
        runner: RunnerKind::of::<PhpUnit>(),
        custom: Custom::BySuite,
        tool_settings: &[],
    },
};

/// Symfony's file of routes may give all controllers a prefix.
fn is_manifest(path: &str) -> bool {
    composer::is_manifest(path) || suites::is_manifest(path) || path.ends_with("config/routes.yaml")
}

pub(super) fn is_test_file(path: &str) -> bool {
    let is_suite = |folder| matches!(paths::split(folder).1, "test" | "tests" | "spec" | "Test" | "Tests");
    paths::folders(path).any(is_suite) || ["_test", "Test", "Tests"].iter().any(|end| paths::stem(path).ends_with(end))
}
