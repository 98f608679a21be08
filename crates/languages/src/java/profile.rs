//! Java in the table of languages.

use lodemap_model::Name;

use super::testing::{Builds, is_manifest};
use super::{CONSTRUCTOR, layout, read, scaffolding};
use crate::toolkit::paths;
use crate::toolkit::profile::property_of_accessor;
use crate::toolkit::profile::{Custom, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts};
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
    texts: Texts { strings: &[], string_contents: &[], prose: &[], is_documentation: |_| false, embed_directive: None },
    showing: Showing {
        function_keyword: None,
        receiver_start: None,
        bounds_keyword: None,
        base_marks: &[" extends ", " implements "],
        comment_starts: &['/'],
        docstring_prefixes: &[],
        without_markup: |text| text,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |_| false,
        run_on_load: &[],
        property_name: property_of_accessor,
        is_default_export: |_, _| false,
        relative_segments: &[],
        root_segment: None,
        silent_stems: &[],
        package_file: None,
        front_files: &["package-info.java"],
        index_files: &[],
        bundle_dialect: None,
    },
    rules: Rules {
        constructors: &[CONSTRUCTOR],
        iteration: &[Name::of("iterator"), Name::of("next")],
        root_class: Some(Name::of("Object")),
        has_packages: true,
        is_static: true,
        has_overloads: true,
        library: include_str!("library.java.txt"),
        builtins: include_str!("builtins.txt"),
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: MODULES,
    loading: LOADING,
    testing: TESTING,
};

pub(crate) const MODULES: Modules = Modules {
    lay_out: layout::lay_out,
    turn: 2,
    is_manifest,
    toml_manifest: None,
    extended_settings: None,
    configures_build,
    anchors_evidence: |name| paths::has_name(name, "pom.xml build.gradle build.gradle.kts gradle.lockfile"),
    lock_files: "gradle.lockfile",
    folder_stems: &[],
};

pub(crate) const LOADING: Loading = Loading {
    imports_run_code: false,
    initialisers: &[],
    loading_words: &["forName(", "loadClass("],
    importers: &["forName", "loadClass"],
    folder_stems: &[],
    lookup_words: &["getMethod(", "getDeclaredMethod("],
};

pub(crate) const TESTING: Testing = Testing {
    is_test_file,
    launch_words: &["ProcessBuilder"],
    test_prefix: None,
    runner: RunnerKind::of::<Builds>(),
    custom: Custom::BySuite,
    tool_settings: &[],
};

fn configures_build(path: &str) -> bool {
    paths::has_name(path, "build.xml gradle.properties gradle-wrapper.properties libs.versions.toml")
        || paths::has_ending(path, "gradle sbt")
}

fn is_test_file(path: &str) -> bool {
    let is_suite = |folder| {
        let (parent, name) = paths::split(folder);
        let is_source_set = paths::split(parent).1 == "src" && name.to_lowercase().contains("test");
        is_source_set || (matches!(name, "test" | "tests" | "javatests") && !path.contains("src/main/"))
    };
    paths::folders(path).any(is_suite)
        || ["Test", "Tests"].iter().any(|ending| paths::stem(path).ends_with(ending) && !path.contains("src/main/"))
}
