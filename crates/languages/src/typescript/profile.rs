//! TypeScript and JavaScript in the table of languages.

use lodemap_model::facts::Binding;
use lodemap_model::{Language, Name};

use super::manifests::{is_json, is_manifest, may_be_extended};
use super::modules::is_default_export;
use super::suites::is_test_file;
use super::testing::{NodeRunners, Tool};
use super::{CONSTRUCTOR, layout, read, respelling, scaffolding};
use crate::toolkit::paths;
use crate::toolkit::profile::{
    Custom, ExtendedSettings, Loading, Modules, Naming, Profile, Reading, Showing, Testing, Texts, is_lone_string,
};
use crate::toolkit::rules::Rules;
use crate::toolkit::runner::RunnerKind;

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: respelling::of,
        mends: respelling::mends,
        extractor: read,
        scaffolding: scaffolding::add,
        is_anchored_by_text: false,
        above_banner: &[],
    },
    texts: Texts {
        strings: &["string", "template_string"],
        string_contents: &[],
        prose: &["jsx_text"],
        is_documentation: is_lone_string,
        embed_directive: None,
    },
    showing: Showing {
        function_keyword: Some("function "),
        receiver_start: None,
        bounds_keyword: None,
        base_marks: &[" extends ", " implements "],
        comment_starts: &['/'],
        docstring_prefixes: &[],
        without_markup: |text| text,
    },
    naming: Naming {
        has_prototypes: false,
        is_special: |name| name == "constructor",
        run_on_load: &[],
        property_name: |_| None,
        is_default_export,
        relative_segments: &[],
        root_segment: None,
        silent_stems: &[],
        package_file: None,
        front_files: &[],
        index_files: &["index.ts", "index.js"],
        bundle_dialect: Some(Language::JavaScript),
    },
    rules: Rules {
        constructors: &[CONSTRUCTOR],
        call_method: Some(Binding::SIGNATURE),
        iteration: &[Name::of("_item")],
        root_class: Some(Name::of("Object")),
        function_class: Some(Name::of("Function")),
        library: include_str!("library.ts.txt"),
        builtins: include_str!("builtins.txt"),
        ..Rules::PLAIN
    },
    checks: Some(&super::checks::CHECKS),
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 0,
        is_manifest,
        toml_manifest: None,
        extended_settings: Some(ExtendedSettings { by_path: is_json, by_text: may_be_extended }),
        configures_build,
        anchors_evidence: |name| paths::has_name(name, "package.json package-lock.json pnpm-lock.yaml tsconfig.json"),
        lock_files: "package-lock.json npm-shrinkwrap.json pnpm-lock.yaml yarn.lock bun.lock bun.lockb",
        folder_stems: &["index"],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &[],
        loading_words: &["import(`", "require(`"],
        importers: &["import", "require"],
        folder_stems: &["index"],
        lookup_words: &["this[", "Reflect.get("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["spawnSync", "execSync", "execFile", "execa"],
        test_prefix: None,
        runner: RunnerKind::of::<NodeRunners>(),
        custom: Custom::BySuite,
        tool_settings: &[],
    },
};

const BUILD_FILES: &str = "pnpm-workspace.yaml npm-shrinkwrap.json bun.lockb deno.json .babelrc .swcrc .nvmrc";
/// Each reads `TOOL.config.js` or the like.
const BUILD_TOOLS: [&str; 4] = ["babel", "webpack", "rollup", "cypress"];

fn configures_build(path: &str) -> bool {
    let (_, name) = paths::split(path);
    paths::has_name(path, BUILD_FILES)
        || Tool::configured_by(path).is_some()
        || name.split_once(".config.").is_some_and(|(tool, _)| BUILD_TOOLS.contains(&tool))
}
