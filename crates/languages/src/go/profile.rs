//! Go in the table of languages.

use lodemap_model::facts::Namespace;

use super::testing::GoTest;
use super::{layout, read, scaffolding};
use crate::toolkit::paths;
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
    texts: Texts {
        strings: &[],
        string_contents: &[],
        prose: &[],
        is_documentation: |_| false,
        embed_directive: Some("//go:embed "),
    },
    showing: Showing {
        function_keyword: Some("func "),
        receiver_start: Some("func ("),
        bounds_keyword: None,
        base_marks: &[],
        comment_starts: &['/'],
        docstring_prefixes: &[],
        without_markup: |text| text,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |_| false,
        run_on_load: &["init"],
        property_name: |_| None,
        is_default_export: |_, _| false,
        relative_segments: &[],
        root_segment: None,
        silent_stems: &[],
        package_file: None,
        front_files: &["doc.go"],
        index_files: &[],
        bundle_dialect: None,
    },
    rules: Rules {
        types: Namespace::Value,
        packages_in_scope: true,
        has_packages: true,
        is_static: true,
        has_method_sets: true,
        library: include_str!("library.go.txt"),
        builtins: "any append bool byte cap clear close comparable complex complex128 complex64 copy delete error float32 \
        float64 imag int int16 int32 int64 int8 len make max min new panic print println real recover rune string uint \
        uint16 uint32 uint64 uint8 uintptr",
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 1,
        is_manifest: |path| paths::has_name(path, "go.mod go.work"),
        toml_manifest: None,
        extended_settings: None,
        configures_build: |path| paths::has_name(path, "go.sum"),
        anchors_evidence: |name| paths::has_name(name, "go.mod go.sum go.work"),
        lock_files: "go.sum go.work.sum",
        folder_stems: &[],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &[],
        loading_words: &[],
        importers: &[],
        folder_stems: &[],
        lookup_words: &["MethodByName("],
    },
    testing: Testing {
        is_test_file: |path| path.ends_with("_test.go"),
        launch_words: &["exec.Command"],
        test_prefix: None,
        runner: RunnerKind::of::<GoTest>(),
        custom: Custom::BySuite,
        tool_settings: &[],
    },
};
