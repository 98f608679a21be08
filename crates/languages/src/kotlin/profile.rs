//! Kotlin in the table of languages.

use lodemap_model::Name;

use super::{CONSTRUCTOR, mends, read, scaffolding};
use crate::java;
use crate::toolkit::profile::{Naming, Profile, Reading, Showing, Texts};
use crate::toolkit::rules::Rules;

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: mends::respellings,
        mends: mends::of,
        extractor: read,
        scaffolding: scaffolding::add,
        is_anchored_by_text: true,
        above_banner: &["file_annotation"],
    },
    texts: Texts { strings: &[], string_contents: &[], prose: &[], is_documentation: |_| false, embed_directive: None },
    showing: Showing {
        function_keyword: Some("fun "),
        receiver_start: None,
        bounds_keyword: Some("where"),
        base_marks: &[" : "],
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
    rules: Rules {
        constructors: &[CONSTRUCTOR],
        call_method: Some(Name::of("invoke")),
        iteration: &[Name::of("iterator"), Name::of("next")],
        root_class: Some(Name::of("Object")),
        has_packages: true,
        is_static: true,
        has_overloads: true,
        keeps_type_arguments: true,
        has_conversions: true,
        has_extensions: true,
        has_properties: true,
        has_receivers: true,
        library: include_str!("library.kt.txt"),
        builtins: include_str!("builtins.txt"),
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: java::MODULES,
    loading: java::LOADING,
    testing: java::TESTING,
};
