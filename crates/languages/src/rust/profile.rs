//! Rust in the table of languages.

use lodemap_model::Name;

use super::testing::Cargo;
use super::{layout, read, scaffolding};
use crate::toolkit::parser::{Mend, Respelling};
use crate::toolkit::paths;
use crate::toolkit::profile::{Custom, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;
use crate::toolkit::syntax::Node;

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: str_macros,
        mends: safe_items,
        extractor: read,
        scaffolding: scaffolding::add,
        is_anchored_by_text: false,
        above_banner: &[],
    },
    texts: Texts {
        strings: &[],
        string_contents: &[],
        prose: &[],
        is_documentation: is_doc_attribute,
        embed_directive: None,
    },
    showing: Showing {
        function_keyword: Some("fn "),
        receiver_start: None,
        bounds_keyword: Some("where"),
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
        relative_segments: &["self", "super"],
        root_segment: Some("crate"),
        silent_stems: &["mod", "lib"],
        package_file: Some("mod.rs"),
        front_files: &["mod.rs", "lib.rs", "src/lib.rs", "main.rs", "src/main.rs"],
        index_files: &[],
        bundle_dialect: None,
    },
    rules: Rules {
        deref_target: Some(Name::of("Target")),
        packages_in_scope: true,
        is_static: true,
        has_traits: true,
        library: include_str!("library.rsi"),
        builtins: "AsMut AsRef AsyncFn AsyncFnMut AsyncFnOnce Box Clone Copy Default DoubleEndedIterator Drop Eq Err \
        ExactSizeIterator Extend Fn FnMut FnOnce From FromIterator Future Into IntoFuture IntoIterator Iterator None \
        Ok Option Ord PartialEq PartialOrd Result Send Sized Some String Sync ToOwned ToString TryFrom TryInto Unpin \
        Vec align_of align_of_val drop size_of size_of_val",
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 5,
        is_manifest: |path| paths::has_name(path, "Cargo.toml"),
        toml_manifest: Some("Cargo.toml"),
        extended_settings: None,
        configures_build: |path| paths::has_name(path, "rust-toolchain.toml") || path.ends_with(".cargo/config.toml"),
        anchors_evidence: |name| paths::has_name(name, "Cargo.toml build.rs rust-toolchain rust-toolchain.toml"),
        lock_files: "Cargo.lock",
        folder_stems: &["mod"],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &[],
        loading_words: &[],
        importers: &[],
        folder_stems: &[],
        // Rust looks nothing up by name. These stay because stored evidence rests on what they found.
        lookup_words: &["send(", "GetMethod(", "call_user_func", "dlsym("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["CARGO_BIN_EXE", "cargo_bin"],
        test_prefix: None,
        runner: RunnerKind::of::<Cargo>(),
        custom: Custom::Manifest { path: "Cargo.toml", command: cargo_test },
        tool_settings: &[],
    },
};

/// The grammar takes the name of a macro `str!` for the type.
fn str_macros(text: &str) -> Vec<Respelling> {
    text.match_indices("str!").map(|(at, _)| (at, "S")).collect()
}

/// The `safe` before a function or a static in an `unsafe extern` block, and the `unsafe` of that block and its statics.
fn safe_items(text: &str) -> Vec<Mend> {
    let qualifiers = [("safe", " fn "), ("safe", " static "), ("unsafe", " static "), ("unsafe", " extern ")];
    let found = qualifiers.into_iter().flat_map(|(word, item)| {
        let is_meant = move |at: &usize| text[at + word.len()..].starts_with(item) && !text[..*at].ends_with("un");
        text.match_indices(word).map(|(at, _)| at).filter(is_meant).map(move |at| Mend::blank(at..at + word.len()))
    });
    found.collect()
}

/// As in `#![doc = include_str!("../README.md")]`.
fn is_doc_attribute(node: Node<'_>) -> bool {
    matches!(node.kind(), "attribute_item" | "inner_attribute_item") && node.text().contains("doc =")
}

fn is_test_file(path: &str) -> bool {
    let stem = paths::stem(path);
    let in_test_folder = paths::folders(path).any(|folder| paths::split(folder).1 == "tests");
    in_test_folder || matches!(stem, "tests" | "test") || stem.ends_with("_tests")
}

fn cargo_test(manifest: &str) -> &'static str {
    if manifest.contains("[workspace]") { "cargo test --workspace" } else { "cargo test" }
}
