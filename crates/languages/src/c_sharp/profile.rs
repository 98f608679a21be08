//! C# in the table of languages.

use lodemap_model::Name;

use super::testing::{self, Dotnet};
use super::{CONSTRUCTOR, layout, projects, read, scaffolding};
use crate::toolkit::paths;
use crate::toolkit::profile::{
    Custom, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts, without_xml_tags,
};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: |_| Vec::new(),
        mends: |_| Vec::new(),
        extractor: read,
        scaffolding: scaffolding::add,
        is_anchored_by_text: false,
        above_banner: &[],
    },
    texts: Texts {
        strings: &[],
        string_contents: &["verbatim_string_literal"],
        prose: &[],
        is_documentation: |_| false,
        embed_directive: None,
    },
    showing: Showing {
        function_keyword: None,
        receiver_start: None,
        bounds_keyword: Some("where"),
        base_marks: &[" : "],
        comment_starts: &['/'],
        docstring_prefixes: &[],
        without_markup: without_xml_tags,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |name| {
            name.starts_with('~') || name == "this[]" || name.starts_with("operator") || name.ends_with("_operator")
        },
        run_on_load: &[],
        property_name: |_| None,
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
        call_method: Some(Name::of("Invoke")),
        root_class: Some(Name::of("Object")),
        has_packages: true,
        has_namespaces: true,
        is_static: true,
        has_overloads: true,
        keeps_type_arguments: true,
        has_conversions: true,
        has_extensions: true,
        has_properties: true,
        library: include_str!("library.cs.txt"),
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 3,
        is_manifest: |path| projects::is_build_file(path) || testing::is_manifest(path),
        toml_manifest: None,
        extended_settings: None,
        configures_build,
        anchors_evidence: |_| false,
        lock_files: "packages.lock.json",
        folder_stems: &[],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &[],
        loading_words: &[],
        importers: &[],
        folder_stems: &[],
        lookup_words: &["GetMethod("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["Process.Start", "ProcessStartInfo"],
        test_prefix: None,
        runner: RunnerKind::of::<Dotnet>(),
        custom: Custom::BySuite,
        tool_settings: &[],
    },
};

fn configures_build(path: &str) -> bool {
    paths::has_name(path, "nuget.config NuGet.config NuGet.Config packages.config packages.lock.json")
        || paths::has_name(path, "xunit.runner.json testconfig.json Directory.Build.rsp")
        || paths::has_ending(path, "fsproj vbproj runsettings")
}

fn is_test_file(path: &str) -> bool {
    // A project's folder has its dotted name, as `Shop.Tests.Unit` does.
    let is_about_tests = |word: &str| {
        matches!(word, "test" | "tests" | "Test" | "UnitTest" | "IntegrationTest") || word.ends_with("Tests")
    };
    let is_suite = |folder| paths::split(folder).1.split('.').any(is_about_tests);
    paths::folders(path).any(is_suite) || ["Test", "Tests"].iter().any(|ending| paths::stem(path).ends_with(ending))
}
