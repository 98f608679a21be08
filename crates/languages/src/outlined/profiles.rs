//! The languages in outline in the table of languages. Each says only how it differs from [`PLAIN`].

use super::testing::NoRunner;
use super::{CONSTRUCTOR, layout, read, shell, swift, tokens};
use crate::toolkit::paths;
use crate::toolkit::profile::{Custom, Launcher, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;

/// A language of which nothing is known but its query.
pub(crate) const PLAIN: Profile = Profile {
    reading: Reading {
        respellings: |_| Vec::new(),
        mends: |_| Vec::new(),
        extractor: |_, root, _, facts, _| read(&tokens::C_LIKE, root, facts),
        // To require a file runs it, so that is code.
        scaffolding: |_, _| {},
        is_anchored_by_text: false,
        above_banner: &[],
    },
    texts: Texts { strings: &[], string_contents: &[], prose: &[], is_documentation: |_| false, embed_directive: None },
    showing: Showing {
        function_keyword: None,
        receiver_start: None,
        bounds_keyword: None,
        base_marks: &[],
        comment_starts: &['/'],
        docstring_prefixes: &[],
        without_markup: |text| text,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |_| false,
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
    rules: Rules { constructors: &[CONSTRUCTOR], ..Rules::PLAIN },
    checks: None,
    modules: Modules {
        lay_out: |sources, arrangement| layout::lay_out(sources, arrangement, None),
        turn: 3,
        is_manifest: |_| false,
        toml_manifest: None,
        extended_settings: None,
        configures_build: |_| false,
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
        lookup_words: &[],
    },
    testing: Testing {
        is_test_file,
        launch_words: &[],
        test_prefix: None,
        runner: RunnerKind::of::<NoRunner>(),
        custom: Custom::BySuite,
        tool_settings: &[],
    },
};

pub(crate) const SWIFT: Profile = Profile {
    reading: Reading {
        respellings: swift::respellings,
        mends: swift::mends,
        extractor: |path, root, _, facts, _| swift::extract(path, root, facts),
        is_anchored_by_text: true,
        ..PLAIN.reading
    },
    showing: Showing { function_keyword: Some("func "), base_marks: &[": "], ..PLAIN.showing },
    modules: Modules {
        configures_build: |path| {
            paths::has_name(path, "Package.swift Podfile") || paths::has_ending(path, "pbxproj xcconfig podspec")
        },
        lock_files: "Package.resolved Podfile.lock",
        ..PLAIN.modules
    },
    testing: Testing {
        is_test_file: swift::is_test_file,
        tool_settings: &[Launcher { path: "Package.swift", command: "swift test" }],
        ..PLAIN.testing
    },
    ..PLAIN
};

pub(crate) const SHELL: Profile = Profile {
    reading: Reading {
        mends: shell::mends,
        extractor: |_, root, _, facts, _| shell::extract(root, facts),
        is_anchored_by_text: true,
        ..PLAIN.reading
    },
    texts: Texts { strings: &["string", "raw_string", "heredoc_body"], ..PLAIN.texts },
    showing: Showing { function_keyword: Some("function "), comment_starts: &['#'], ..PLAIN.showing },
    ..PLAIN
};

pub(crate) const RUBY: Profile = Profile {
    reading: Reading { extractor: |_, root, _, facts, _| read(&tokens::RUBY, root, facts), ..PLAIN.reading },
    texts: Texts { strings: &["string", "heredoc_body"], ..PLAIN.texts },
    showing: Showing { function_keyword: Some("def "), base_marks: &[" < "], comment_starts: &['#'], ..PLAIN.showing },
    modules: Modules {
        lay_out: |sources, arrangement| layout::lay_out(sources, arrangement, Some(".rb")),
        configures_build: |path| {
            paths::has_name(path, "Gemfile Rakefile .rspec .ruby-version") || paths::has_ending(path, "gemspec")
        },
        lock_files: "Gemfile.lock",
        ..PLAIN.modules
    },
    loading: Loading { lookup_words: &["send("], ..PLAIN.loading },
    testing: Testing { tool_settings: &[Launcher { path: ".rspec", command: "bundle exec rspec" }], ..PLAIN.testing },
    ..PLAIN
};

fn is_test_file(path: &str) -> bool {
    let is_suite = |folder| {
        let name = paths::split(folder).1;
        matches!(name, "test" | "tests" | "spec" | "Test" | "Tests") || name.contains('.') && name.ends_with("Tests")
    };
    let stem = paths::stem(path);
    paths::folders(path).any(is_suite)
        || ["_test", "_unittest", "_spec", "Test", "Tests"].iter().any(|ending| stem.ends_with(ending))
}
