//! The strings in source text, and the ways in which code gets from a string to other code.

use lodemap_model::{Language, Span};

use super::code::code_of;
use super::extract::parse;
use super::words::word_offsets;
use crate::toolkit::profile::Profile;
use crate::toolkit::syntax::Node;

const QUOTES: [char; 3] = ['"', '\'', '`'];

/// The bytes at which a file's code gets at other code in ways that no edge shows.
#[derive(Default)]
pub struct Indirections {
    /// It starts a program as a process.
    pub launches: Vec<u32>,
    /// It loads a module whose name it is given.
    pub loads: Vec<u32>,
    /// It looks a function up by its name.
    pub lookups: Vec<u32>,
}

/// The functions that a string may stand for, in code that has one of the [`lookup_words`].
pub enum LookedUp<'s> {
    Name(&'s str),
    /// As in `"visit_" + kind`, or `f"visit_{kind}"`.
    Prefix(&'s str),
}

impl Indirections {
    pub fn of(language: Language, text: &str) -> Indirections {
        let Profile { loading, testing, .. } = Profile::of(language);
        let offsets =
            |words: &[&str]| words.iter().flat_map(|word| text.match_indices(word)).map(|(at, _)| at as u32).collect();
        Indirections {
            launches: offsets(testing.launch_words),
            loads: offsets(loading.loading_words),
            lookups: offsets(loading.lookup_words),
        }
    }
}

impl<'s> LookedUp<'s> {
    /// All that a function with this text may look up. Nothing if it has none of the [`lookup_words`].
    pub fn in_function(language: Language, text: &'s str) -> Vec<LookedUp<'s>> {
        if !lookup_words(language).iter().any(|word| text.contains(word)) {
            return Vec::new();
        }
        text.split(QUOTES).filter_map(LookedUp::by).collect()
    }

    pub fn by(string: &'s str) -> Option<LookedUp<'s>> {
        let start = string.split(['{', '%', '$', '#']).next()?;
        if !start.contains(char::is_alphabetic) || !start.chars().all(|c| c.is_alphanumeric() || c == '_') {
            return None;
        }
        let is_prefix = start.len() < string.len() || start.ends_with('_') && !start.ends_with("__");
        Some(if is_prefix { LookedUp::Prefix(start) } else { LookedUp::Name(start) })
    }
}

/// The functions that load the module whose name they are given.
pub fn importers(language: Language) -> &'static [&'static str] {
    Profile::of(language).loading.importers
}

/// Whether code calls one of the [`importers`] with a name of which it spells no start.
pub fn imports_unknown_module(language: Language, code: &str) -> bool {
    let is_unknown = |arguments: &str| {
        let name = arguments.trim_start();
        let after_word = name.trim_start_matches(|c: char| c.is_alphanumeric() || c == '_');
        let is_variable = after_word.len() < name.len() && !after_word.starts_with(QUOTES);
        is_variable || after_word.strip_prefix(QUOTES).is_some_and(|text| text.starts_with(['{', '$', '%']))
    };
    importers(language).iter().any(|importer| {
        word_offsets(code, importer).any(|at| code[at + importer.len()..].strip_prefix('(').is_some_and(is_unknown))
    })
}

/// What stands between the quotes of each string that is no documentation, or nothing if none of them `matters`.
///
/// Of a file that cannot be parsed, it is every stretch between two quotes.
pub fn strings(path: &str, text: &str, matters: impl Fn(Span) -> bool) -> Vec<Span> {
    // Parsing costs far more than splitting at quotes, so it only serves to rule out comments and documentation.
    let stretches = between_quotes(text);
    let mut directives = Profile::all().filter_map(|profile| profile.texts.embed_directive);
    let may_embed = directives.any(|directive| text.contains(directive.trim_end()));
    if !may_embed && !stretches.iter().copied().any(matters) {
        return Vec::new();
    }
    parsed_strings(path, text).unwrap_or(stretches)
}

fn between_quotes(text: &str) -> Vec<Span> {
    let quotes: Vec<_> = text.match_indices(QUOTES).map(|(at, _)| at).collect();
    quotes.windows(2).map(|pair| Span::from(pair[0] + 1..pair[1])).filter(|span| !span.is_empty()).collect()
}

fn parsed_strings(path: &str, text: &str) -> Option<Vec<Span>> {
    // A template or a magic has strings that are in no tree.
    let language = code_of(path, text).filter(|code| code.masked.is_none() && !code.is_decoded())?.language;
    // A script needs no quotes to name a file.
    if language.is_glue() {
        return None;
    }
    let texts = &Profile::of(language).texts;
    let syntax = parse(language, text, text)?;
    let mut strings = Vec::new();
    let mut read_to = 0;
    for node in syntax.root().descendants().filter(|node| node.is_named()) {
        let span = node.span();
        if span.start < read_to {
            continue;
        }
        if (texts.is_documentation)(node) {
            read_to = span.end;
        } else if let Some(directive) = texts.embed_directive
            && node.is_comment()
            && node.text().starts_with(directive)
        {
            strings.push(Span { start: span.start + directive.len() as u32, ..span });
        } else if texts.is_string(node) {
            strings.push(content(node));
            read_to = span.end;
        }
    }
    Some(strings)
}

/// Words by which code looks a function up by its name.
pub fn lookup_words(language: Language) -> &'static [&'static str] {
    Profile::of(language).loading.lookup_words
}

/// Without the prefix and the quotes.
fn content(string: Node<'_>) -> Span {
    let opened = string.text().trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "#@$".contains(c));
    if !opened.starts_with(QUOTES) {
        return string.span();
    }
    let rest = opened.trim_start_matches(QUOTES);
    let start = string.span().end - rest.len() as u32;
    Span { start, end: start + rest.trim_end_matches('#').trim_end_matches(QUOTES).len() as u32 }
}
