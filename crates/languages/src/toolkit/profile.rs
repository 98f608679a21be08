//! All that differs by language.
//!
//! The structs have no default, so a new resolved language fails to compile until it is complete. One that is read in
//! outline starts from `PLAIN`.

use lodemap_model::{Language, Symbol};

use super::builder::Builder;
use super::checks::Checks;
use super::layout::{Arrangement, Sources};
use super::parser::{Mend, Parser, Respelling};
use super::rules::Rules;
use super::runner::RunnerKind;
use super::scaffolding::Scaffolding;
use super::syntax::Node;
use super::tokens::Tokens;

pub(crate) struct Profile {
    pub(crate) reading: Reading,
    pub(crate) texts: Texts,
    pub(crate) showing: Showing,
    pub(crate) naming: Naming,
    pub(crate) rules: Rules,
    /// `None` for a language in outline.
    pub(crate) checks: Option<&'static Checks>,
    pub(crate) modules: Modules,
    pub(crate) loading: Loading,
    pub(crate) testing: Testing,
}

/// How a file becomes facts.
pub(crate) struct Reading {
    /// Mends for sound code that the grammar rejects.
    pub(crate) respellings: fn(&str) -> Vec<Respelling>,
    /// Bolder ones, which are tried only on the lines of a syntax error.
    pub(crate) mends: fn(&str) -> Vec<Mend>,
    pub(crate) extractor: Extractor,
    /// Finds the statements of a file that run nothing by themselves.
    pub(crate) scaffolding: fn(Node<'_>, &mut Scaffolding),
    /// The first release did not parse the language, so stored anchors hold the hash of a file's text.
    pub(crate) is_anchored_by_text: bool,
    /// The kinds of node that a generator may write above the comment in which it names itself.
    pub(crate) above_banner: &'static [&'static str],
}

/// Reads the tree of the file at a path into facts, completes the file's own symbol, and returns its tokens.
pub(crate) type Extractor = fn(&str, Node<'_>, &mut Parser<'_>, &mut Builder, &mut Symbol) -> Tokens;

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

/// How headers and documentation are written, for whoever shortens them.
pub(crate) struct Showing {
    /// What stands before a function's name, with the space after it.
    pub(crate) function_keyword: Option<&'static str>,
    /// How a method's header starts if a receiver in brackets comes before its name.
    pub(crate) receiver_start: Option<&'static str>,
    /// The word that starts the bounds at the end of a header.
    pub(crate) bounds_keyword: Option<&'static str>,
    /// What the header of a class has only if it names a base.
    pub(crate) base_marks: &'static [&'static str],
    /// The characters that a line of a comment starts with.
    pub(crate) comment_starts: &'static [char],
    /// The letters that may stand before the quotes of a docstring.
    pub(crate) docstring_prefixes: &'static [char],
    /// Takes the markup out of a paragraph of documentation.
    pub(crate) without_markup: fn(String) -> String,
}

/// What the names of symbols and files mean.
pub(crate) struct Naming {
    /// Whether a function may be declared in one place and defined in another.
    pub(crate) has_prototypes: bool,
    /// Whether syntax calls what has this name, so that no use spells it.
    pub(crate) is_special: fn(&str) -> bool,
    /// The functions that run when their package is loaded.
    pub(crate) run_on_load: &'static [&'static str],
    /// The name by which other languages read a method as a property.
    pub(crate) property_name: fn(&str) -> Option<String>,
    /// Whether the importers of a module with this text may call its definition of this name whatever they like.
    pub(crate) is_default_export: fn(&str, &str) -> bool,
    /// The first segments of a qualified name that start from where it is written.
    pub(crate) relative_segments: &'static [&'static str],
    /// The first segment of a qualified name that starts at the root of its own package.
    pub(crate) root_segment: Option<&'static str>,
    /// The stems of the files that add no segment to a qualified name.
    pub(crate) silent_stems: &'static [&'static str],
    /// The file that heads a package, and seldom holds much.
    pub(crate) package_file: Option<&'static str>,
    /// The paths from a folder to the files whose doc comment speaks for it, the likeliest first.
    pub(crate) front_files: &'static [&'static str],
    /// Those that do so only if no language has a front file there.
    pub(crate) index_files: &'static [&'static str],
    /// The dialect in which bundles are shipped, so that a minified file is no source of the workspace.
    pub(crate) bundle_dialect: Option<Language>,
}

/// How files form modules and packages. The dialects of a family go by its first language.
pub(crate) struct Modules {
    /// Adds the family's files to the project's layout, and reports the manifests that it cannot read.
    pub(crate) lay_out: fn(&Sources<'_>, &mut Arrangement),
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
    /// Whether evidence is anchored to a file of this name. The ledger stores those anchors, so the set cannot change.
    pub(crate) anchors_evidence: fn(&str) -> bool,
    /// The names of the files that lock the versions of dependencies, with spaces between them.
    pub(crate) lock_files: &'static str,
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
    /// The functions that load the module whose name is their first argument.
    pub(crate) importers: &'static [&'static str],
    /// The stems of the files that are loaded by the name of their folder.
    pub(crate) folder_stems: &'static [&'static str],
    /// Words by which code looks a function up by its name.
    pub(crate) lookup_words: &'static [&'static str],
}

pub(crate) struct Testing {
    pub(crate) is_test_file: fn(&str) -> bool,
    /// Words by which test code starts a program of the workspace as a process, which no edge shows.
    pub(crate) launch_words: &'static [&'static str],
    /// How the name of a function starts that is meant as a test, wherever it stands.
    pub(crate) test_prefix: Option<&'static str>,
    pub(crate) runner: RunnerKind,
    pub(crate) custom: Custom,
    /// Files at the root that say that a tool runs the tests.
    pub(crate) tool_settings: &'static [Launcher],
}

/// A file whose presence says that a command runs the tests.
pub(crate) struct Launcher {
    pub(crate) path: &'static str,
    pub(crate) command: &'static str,
}

/// How all the tests of a language are usually run.
pub(crate) enum Custom {
    /// By the commands that its runner gives for whole suites.
    BySuite,
    /// By a command that follows from the text of a manifest at the root.
    Manifest { path: &'static str, command: fn(&str) -> &'static str },
    /// By this command, unless the project has a script.
    Tool(&'static str),
}

impl Texts {
    /// Whether a node is a whole string.
    pub(crate) fn is_string(&self, node: Node<'_>) -> bool {
        node.is_named() && (self.strings.contains(&node.kind()) || node.kind().ends_with("string_literal"))
    }
}

/// A statement of nothing but a string, as a docstring is.
pub(crate) fn is_lone_string(node: Node<'_>) -> bool {
    node.kind() == "expression_statement" && node.children().all(|child| child.kind() == "string")
}

/// The summary of a doc comment in XML, with its references as plain names.
pub(crate) fn without_xml_tags(text: String) -> String {
    let Some(summary) = text.strip_prefix("<summary>") else { return text };
    let summary = summary.split("</summary>").next().unwrap_or(summary);
    summary.trim().replace("<see cref=\"", "").replace("\"/>", "").replace("\" />", "")
}

/// Templates and Kotlin call `getTotal()` as `total`.
pub(crate) fn property_of_accessor(method: &str) -> Option<String> {
    let mut letters = ["get", "set", "is"].iter().find_map(|prefix| method.strip_prefix(prefix))?.chars();
    let initial = letters.next().filter(|initial| initial.is_uppercase())?;
    Some(initial.to_lowercase().chain(letters).collect())
}
