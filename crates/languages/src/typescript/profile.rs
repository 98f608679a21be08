//! TypeScript and JavaScript in the table of languages.

use lodemap_model::Name;
use lodemap_model::facts::{Binding, Namespace};

use super::manifests::{is_json, is_manifest, may_be_extended};
use super::suites::is_test_file;
use super::testing::NodeRunners;
use super::{CONSTRUCTOR, layout, read, respelling, scaffolding};
use crate::profile::{ExtendedSettings, Extractor, Loading, Modules, Profile, Reading, Testing, Texts};
use crate::runner::RunnerKind;
use crate::strings::is_lone_string;
use crate::{Rules, paths};

pub(crate) static PROFILE: Profile = Profile {
    reading: Reading {
        respellings: respelling::of,
        extractor: Extractor::Own(read),
        scaffolding: scaffolding::add,
        above_banner: &[],
    },
    texts: Texts {
        strings: &["string", "template_string"],
        string_contents: &[],
        prose: &["jsx_text"],
        is_documentation: is_lone_string,
        embed_directive: None,
    },
    rules: Rules {
        types: Namespace::Type,
        constructors: &[CONSTRUCTOR],
        call_method: Some(Binding::SIGNATURE),
        descriptor_method: None,
        iteration: &[Name::of("_item")],
        deref_target: None,
        root_class: Some(Name::of("Object")),
        function_class: Some(Name::of("Function")),
        packages_in_scope: false,
        has_packages: false,
        is_static: false,
        has_traits: false,
        has_overloads: false,
        has_method_sets: false,
        library: include_str!("library.ts.txt"),
        builtins: include_str!("builtins.txt"),
    },
    modules: Modules {
        lay_out: layout::lay_out,
        turn: 0,
        is_manifest,
        toml_manifest: None,
        extended_settings: Some(ExtendedSettings { by_path: is_json, by_text: may_be_extended }),
        configures_build,
        folder_stems: &["index"],
    },
    loading: Loading {
        imports_run_code: false,
        initialisers: &[],
        loading_words: &["import(`", "require(`"],
        folder_stems: &["index"],
        lookup_words: &["this[", "Reflect.get("],
    },
    testing: Testing {
        is_test_file,
        launch_words: &["spawnSync", "execSync", "execFile", "execa"],
        runner: RunnerKind::of::<NodeRunners>(),
    },
};

const BUILD_FILES: &str = "pnpm-workspace.yaml npm-shrinkwrap.json bun.lockb deno.json .babelrc .swcrc .mocharc.json \
    .mocharc.yml .mocharc.js .mocharc.cjs .nvmrc";
/// Each reads `TOOL.config.js` or the like.
const BUILD_TOOLS: [&str; 8] = ["jest", "vitest", "vite", "babel", "webpack", "rollup", "playwright", "cypress"];

fn configures_build(path: &str) -> bool {
    let (_, name) = paths::split(path);
    paths::has_name(path, BUILD_FILES)
        || name.split_once(".config.").is_some_and(|(tool, _)| BUILD_TOOLS.contains(&tool))
}
