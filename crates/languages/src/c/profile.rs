//! C and C++ in the table of languages.

use lodemap_model::Name;

use super::testing::CTest;
use super::{CONSTRUCTOR, cmake, compilations, layout, read, respellings};
use crate::toolkit::paths;
use crate::toolkit::profile::{
    Custom, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts, without_xml_tags,
};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;

pub(crate) static CPP_PROFILE: Profile = SHARED;

/// The grammar of C has no classes to export.
pub(crate) static C_PROFILE: Profile =
    Profile { reading: Reading { respellings: |_| Vec::new(), ..SHARED.reading }, ..SHARED };

const SHARED: Profile = Profile {
    reading: Reading {
        respellings: respellings::of,
        mends: |_| Vec::new(),
        extractor: read,
        // To include a file runs it, so that is code.
        scaffolding: |_, _| {},
        is_anchored_by_text: false,
        // Flex writes some directives there.
        above_banner: &["preproc_call", "preproc_def"],
    },
    texts: Texts { strings: &[], string_contents: &[], prose: &[], is_documentation: |_| false, embed_directive: None },
    showing: Showing {
        function_keyword: None,
        receiver_start: None,
        bounds_keyword: None,
        base_marks: &[" : "],
        comment_starts: &['/'],
        docstring_prefixes: &[],
        without_markup: without_xml_tags,
    },
    naming: Naming {
        has_prototypes: true,
        is_special: |name| name.starts_with('~') || name.starts_with("operator"),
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
        call_method: Some(Name::of("operator()")),
        iteration: &[Name::of("begin"), Name::of("operator*")],
        has_packages: true,
        has_namespaces: true,
        has_includes: true,
        is_static: true,
        has_overloads: true,
        keeps_type_arguments: true,
        has_conversions: true,
        library: include_str!("library.cc.txt"),
        builtins: include_str!("builtins.txt"),
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 3,
        is_manifest: |path| cmake::is_list(path) || compilations::is_database(path),
        toml_manifest: None,
        extended_settings: None,
        configures_build,
        anchors_evidence: |_| false,
        lock_files: "",
        folder_stems: &[],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &[],
        loading_words: &[],
        importers: &[],
        folder_stems: &[],
        lookup_words: &["dlsym(", "GetProcAddress("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["popen(", "execv", "posix_spawn"],
        test_prefix: None,
        runner: RunnerKind::of::<CTest>(),
        custom: Custom::BySuite,
        tool_settings: &[],
    },
};

fn configures_build(path: &str) -> bool {
    const FILES: &str = "Makefile.am Makefile.in configure configure.ac CMakePresets.json meson.build meson.options \
        meson_options.txt SConstruct SConscript conanfile.txt conanfile.py vcpkg.json";
    paths::has_name(path, FILES) || paths::has_ending(path, "cmake vcxproj")
}

fn is_test_file(path: &str) -> bool {
    let is_suite = |folder| {
        let name = paths::split(folder).1;
        matches!(name, "test" | "tests" | "unittest" | "unittests" | "spec" | "Test" | "Tests")
            || name.ends_with(".Tests")
    };
    let stem = paths::stem(path);
    paths::folders(path).any(is_suite)
        || stem.starts_with("test_")
        || ["_test", "_tests", "_unittest", "_spec", "Test", "Tests"].iter().any(|ending| stem.ends_with(ending))
}
