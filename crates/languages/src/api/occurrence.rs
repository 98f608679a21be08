//! How a name is written where no parse tells: in a string, a template, a query or a file of settings.

use super::words::{is_in_word, word_offsets};
use crate::toolkit::paths;

const SQL_WORDS: [&str; 8] = ["select ", "insert ", "update ", "delete ", "where ", "join ", "order by ", "table "];
/// How far around a word the rest of a query or a placeholder is looked for.
const CONTEXT_BYTES: usize = 300;

/// A word, with the text on each side of it.
#[derive(Clone, Copy)]
pub struct Occurrence<'t> {
    before: &'t str,
    after: &'t str,
}

impl<'t> Occurrence<'t> {
    pub fn new(text: &'t str, offset: usize, word: &str) -> Occurrence<'t> {
        let end = offset + word.len();
        let before = &text[text.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES))..offset];
        Occurrence { before, after: &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)] }
    }

    /// `a.name`, `a:name`, `name(`, `"name"`, `{{ name }}` or part of a lookup.
    pub fn is_use(self) -> bool {
        let Occurrence { before, after } = self;
        let is_in_braces = before.trim_end_matches(' ').ends_with(['{', '|'])
            && after.trim_start_matches(' ').starts_with(['}', '|', '.', ',', ':']);
        let is_word = !before.ends_with('-') || self.is_quoted();
        (before.ends_with(['.', ':', '#']) || before.ends_with("->") || after.starts_with('('))
            && !after.starts_with('-')
            || is_word && (self.is_quoted() || is_in_braces || self.is_in_lookup())
    }

    /// `a.name`.
    pub fn is_member(self) -> bool {
        self.before.ends_with('.')
    }

    /// What an attribute is given: `#[arg(parser(name))]`, `#[arg(parser = name)]`.
    pub fn is_in_attribute(self) -> bool {
        let is_open = self.before.rfind("#[") > self.before.rfind(")]").max(self.before.rfind("]\n"));
        is_open && self.before.trim_end().ends_with(['(', '=']) && self.after.trim_start().starts_with([')', ','])
    }

    /// The word that a template's tag or action begins with: `{% name a %}`, `{{ name a }}`, `{{#name a}}`, `{{ a | name b }}`.
    pub fn is_tag(self) -> bool {
        let opening = self.before.trim_end_matches([' ', '-', '~', '#']);
        let is_piped = opening.ends_with('|') && opening.rfind("{{") > opening.rfind("}}");
        (is_piped || ["{%", "{{", "<%="].iter().any(|mark| opening.ends_with(mark))) && !self.after.starts_with('-')
    }

    /// All that a string holds, but for the sign of a descending order.
    pub fn is_quoted(self) -> bool {
        let before = self.before.strip_suffix('-').unwrap_or(self.before);
        ['"', '\'', '`'].iter().any(|&quote| before.ends_with(quote) && self.after.starts_with(quote))
    }

    fn is_in_lookup(self) -> bool {
        self.before.ends_with("__") || self.after.starts_with("__")
    }

    /// `name=1` among arguments, or part of a lookup.
    pub fn is_key(self) -> bool {
        self.after.starts_with('=') && !self.after.starts_with("==") || self.is_in_lookup()
    }

    pub fn is_in_query(self) -> bool {
        let before = self.before.to_ascii_lowercase().replace(['\n', '\t'], " ");
        SQL_WORDS.iter().any(|word| before.contains(word))
    }

    /// Whether it continues a path that ends in `owner`: `owner.name`, `owner:name`, `owner/name`.
    pub fn follows(self, owner: &str) -> bool {
        let stem = self.before.trim_end_matches(['.', ':', '/', '#']);
        !owner.is_empty() && stem.len() < self.before.len() && stem.to_lowercase().ends_with(owner)
    }

    /// Whether it ends the path of an import that takes more than the names in its braces.
    pub fn is_default_import(self) -> bool {
        let statement = self.before.rsplit_once("import").or(self.before.rsplit_once("require"));
        let takes_default =
            statement.is_some_and(|(_, rest)| !rest.trim_start().starts_with('{') || rest.contains("default"));
        takes_default && self.before.ends_with('/') && self.after.starts_with(['"', '\'', '.'])
    }

    /// Whether it is the last part of a path to a file in `folder`, or the file's name with its ending.
    pub fn is_path_to(self, folder: &str, ending: &str) -> bool {
        let has_ending = self.after.strip_prefix('.').is_some_and(|rest| rest.starts_with(ending));
        let is_elsewhere = self.before.ends_with('/') && !self.before.ends_with("./") && !folder.is_empty();
        !self.after.starts_with(['-', '/'])
            && (self.follows(folder) || has_ending && !is_elsewhere || self.before.ends_with("./"))
    }
}

/// The names in a query's lookup such as `feed__count__gt`. Any other word has none.
pub fn lookup_parts(word: &str) -> impl Iterator<Item = &str> {
    let is_lookup = word.trim_matches('_').contains("__");
    word.split("__").take_while(move |_| is_lookup)
}

/// Whether all of a file is queries, in which a bare word may be a table or a column.
pub fn is_sql(path: &str) -> bool {
    path.ends_with(".sql")
}

/// A file as other text may spell it: by its name, or by the end of its path.
pub struct FileSpelling<'p> {
    /// Its name up to the first dot, which every spelling has as a word.
    pub stem: &'p str,
    name: &'p str,
    /// Its path after a `/`.
    rooted: String,
}

impl<'p> FileSpelling<'p> {
    pub fn of(path: &'p str) -> FileSpelling<'p> {
        let (_, name) = paths::split(path);
        let stem = name.split('.').next().filter(|stem| !stem.is_empty()).unwrap_or(name);
        FileSpelling { stem, name, rooted: format!("/{path}") }
    }

    /// Where the stem of each spelling starts.
    pub fn offsets_in(&self, text: &str) -> impl Iterator<Item = usize> {
        word_offsets(text, self.stem).filter(|&at| self.fits(&text[..at], &text[at + self.stem.len()..]))
    }

    fn fits(&self, before: &str, after: &str) -> bool {
        let start = before.trim_end_matches(|c: char| c.is_alphanumeric() || "/_-.".contains(c)).len();
        let folders = before[start..].trim_start_matches("./").trim_start_matches("../").trim_start_matches('/');
        let endings = &self.name[self.stem.len()..];
        let has_endings = after.strip_prefix(endings).is_some_and(|rest| !rest.starts_with(is_in_word));
        // Loaders of views and migrations add the ending themselves.
        let ends_a_path = !folders.is_empty() && after.starts_with(['"', '\'', '`']);
        (has_endings || ends_a_path) && self.rooted.ends_with(&format!("/{folders}{}", self.name))
    }
}
