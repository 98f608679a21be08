//! The table of all that differs by language.
//!
//! Neither the match nor the structs have a default, so a new language fails to compile until it is complete.

use lodemap_model::{Language, Symbol};

use crate::anatomy::Scaffolding;
use crate::builder::Builder;
use crate::grammar::{Parser, Respelling};
use crate::project::Sources;
use crate::runner::RunnerKind;
use crate::syntax::Node;
use crate::tokens::Tokens;
use crate::{Project, Rules, go, java, outlined, python, rust, typescript};

pub(crate) struct Profile {
    pub(crate) reading: Reading,
    pub(crate) texts: Texts,
    pub(crate) rules: Rules,
    pub(crate) modules: Modules,
    pub(crate) loading: Loading,
    pub(crate) testing: Testing,
}

/// How a file becomes facts.
pub(crate) struct Reading {
    /// Mends for sound code that the grammar rejects.
    pub(crate) respellings: fn(&str) -> Vec<Respelling>,
    pub(crate) extractor: Extractor,
    /// Finds the statements of a file that run nothing by themselves.
    pub(crate) scaffolding: fn(Node<'_>, &mut Scaffolding),
    /// The kinds of node that a generator may write above the comment in which it names itself.
    pub(crate) above_banner: &'static [&'static str],
}

pub(crate) enum Extractor {
    /// Reads a file's tree into facts, completes the file's own symbol, and returns its tokens.
    Own(fn(&str, Node<'_>, &mut Parser<'_>, &mut Builder, &mut Symbol) -> Tokens),
    /// The reader of all languages in outline, which follows the language's query.
    Outlined(outlined::Dialect),
}

/// Which nodes hold text and no code. The kinds that all grammars name alike are not listed.
pub(crate) struct Texts {
    /// The kinds of a whole string, beside `*string_literal`.
    pub(crate) strings: &'static [&'static str],
    /// The kinds of what a string holds, beside `*_content` and `*_fragment`.
    pub(crate) string_contents: &'static [&'static str],
    /// The kinds of text for a reader, beside comments.
    pub(crate) prose: &'static [&'static str],
    /// Whether the strings in a node only document the code.
    pub(crate) is_documentation: fn(Node<'_>) -> bool,
    /// How a comment starts whose rest names files to compile in.
    pub(crate) embed_directive: Option<&'static str>,
}

/// How files form modules and packages. The dialects of a family go by its first language.
pub(crate) struct Modules {
    /// Adds the family's files to the project's layout, and reports the manifests that it cannot read.
    pub(crate) lay_out: fn(&Sources<'_>, &mut Project),
    /// Families are laid out from the lowest turn to the highest.
    pub(crate) turn: u8,
    /// Whether the file at a path declares packages.
    pub(crate) is_manifest: fn(&str) -> bool,
    /// The name of the manifest that is parsed once, as [`Sources::tomls`], for both the layout and the runner.
    pub(crate) toml_manifest: Option<&'static str>,
    /// The files that a manifest may take in under any name.
    pub(crate) extended_settings: Option<ExtendedSettings>,
    /// Whether a file that is no manifest says how the code is built or tested, or with which dependencies.
    pub(crate) configures_build: fn(&str) -> bool,
    /// The stems of the files that are imported by the name of their folder.
    pub(crate) folder_stems: &'static [&'static str],
}

/// Settings that only their text tells from data.
pub(crate) struct ExtendedSettings {
    /// Whether a file at this path may be some.
    pub(crate) by_path: fn(&str) -> bool,
    /// Whether a file with this path and text looks like some.
    pub(crate) by_text: fn(&str, &str) -> bool,
}

/// The ways in which code comes to run without a call that names it.
pub(crate) struct Loading {
    /// Whether importing a file runs its decorators, and the calls in its constants and class bodies.
    pub(crate) imports_run_code: bool,
    /// The methods that whatever holds a class may run, by calling it as a value.
    pub(crate) initialisers: &'static [&'static str],
    /// Words by which code loads a module whose name it is given.
    pub(crate) loading_words: &'static [&'static str],
    /// The stems of the files that are loaded by the name of their folder.
    pub(crate) folder_stems: &'static [&'static str],
    /// Words by which code looks a function up by its name.
    pub(crate) lookup_words: &'static [&'static str],
}

pub(crate) struct Testing {
    pub(crate) is_test_file: fn(&str) -> bool,
    /// Words by which test code starts a program of the workspace as a process, which no edge shows.
    pub(crate) launch_words: &'static [&'static str],
    pub(crate) runner: RunnerKind,
}

impl Profile {
    pub(crate) fn of(language: Language) -> &'static Profile {
        match language {
            Language::Python => &python::PROFILE,
            Language::Rust => &rust::PROFILE,
            Language::TypeScript | Language::Tsx | Language::JavaScript => &typescript::PROFILE,
            Language::Go => &go::PROFILE,
            Language::Java => &java::PROFILE,
            Language::C => &outlined::profiles::C,
            Language::Cpp | Language::Header => &outlined::profiles::CPP,
            Language::CSharp => &outlined::profiles::C_SHARP,
            Language::Ruby => &outlined::profiles::RUBY,
            Language::Php => &outlined::profiles::PHP,
        }
    }

    /// One for each family, for what is asked of a file whatever its language.
    pub(crate) fn all() -> impl Iterator<Item = &'static Profile> {
        families().map(Profile::of)
    }
}

/// The first language of each family.
pub(crate) fn families() -> impl Iterator<Item = Language> {
    Language::ALL.into_iter().filter(|&language| language.family() == language)
}

pub(crate) fn family_of(path: &str) -> Option<Language> {
    Language::of_path(path).map(Language::family)
}
