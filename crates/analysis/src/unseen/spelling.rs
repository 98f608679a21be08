//! Which occurrences of a name in some text may be uses of it.
//!
//! A name of several words counts wherever it stands. A plain word such as `title` counts only where it is written as
//! code writes a use, or the list would be mostly chance.

use std::cell::LazyCell;
use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use lodemap_index::text::{TextKind, is_in_word, is_unparsed, text_kind};
use lodemap_languages::{PassageKind, passages};
use lodemap_model::{Language, Outline, Span, SymbolKind};

use super::{Fate, Mention, Origin, Sought};

/// The endings of styles, pictures, translations and records, none of which runs code by name.
const INERT_ENDINGS: [&str; 17] = [
    "css", "scss", "sass", "less", "svg", "po", "pot", "xlf", "lock", "sum", "map", "log", "snap", "patch", "diff",
    "csv", "tsv",
];
const SQL_WORDS: [&str; 8] = ["select ", "insert ", "update ", "delete ", "where ", "join ", "order by ", "table "];
/// How far around a word the rest of a query or a placeholder is looked for.
const CONTEXT_BYTES: usize = 300;

/// What is sought, by name.
pub(crate) struct Names<'s> {
    pub sought: &'s [Sought],
    by_name: HashMap<&'s str, Vec<usize>>,
    finder: AhoCorasick,
}

pub(crate) struct Document<'t> {
    pub path: &'t str,
    pub text: &'t str,
    pub origin: Origin,
    /// `None` unless the map has parsed it.
    pub language: Option<Language>,
    pub(crate) is_partly_read: bool,
}

/// An occurrence that counts if it stands in the right kind of text, which only a parse tells.
pub(crate) struct Spelling {
    pub mention: Mention,
    /// The file spells the name of the symbol's owner too.
    pub(crate) names_owner: bool,
    offset: u32,
    counts_in_code: bool,
    counts_in_string: bool,
}

/// A word, with the text on each side of it.
#[derive(Clone, Copy)]
struct Occurrence<'t> {
    before: &'t str,
    after: &'t str,
}

impl<'s> Names<'s> {
    pub(crate) fn new(sought: &'s [Sought]) -> Names<'s> {
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for (index, sought) in sought.iter().enumerate() {
            by_name.entry(sought.name.as_str()).or_default().push(index);
        }
        let words = by_name.keys().filter(|name| !name.is_empty() && name.chars().all(is_in_word));
        let finder = AhoCorasick::new(words).expect("the names of a map are far below the limit of 2 GiB");
        Names { sought, by_name, finder }
    }

    /// Each word that has a name in it, with its offset, and after a lookup such as `feed__count__gt` its parts.
    fn words_in<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        let mut end = 0;
        let whole = std::iter::from_fn(move || {
            let found = end + self.finder.find(&text[end..])?.start();
            let start = text[..found].trim_end_matches(is_in_word).len();
            end = text.len() - text[found..].trim_start_matches(is_in_word).len();
            Some(&text[start..end])
        });
        let with_parts = whole.flat_map(|word| {
            let is_lookup = word.trim_matches('_').contains("__");
            std::iter::once(word).chain(is_lookup.then(|| word.split("__")).into_iter().flatten())
        });
        with_parts.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
    }
}

/// Whether a file of this name can use code at all. Docs name it, but nothing breaks with them.
pub(crate) fn may_use_names(path: &str) -> bool {
    let name = path.rsplit('/').next().unwrap_or(path).to_ascii_lowercase();
    let is_inert = name.rsplit('.').next().is_some_and(|ending| INERT_ENDINGS.contains(&ending));
    let is_prose = text_kind(path) == Some(TextKind::Prose) && !is_template(path) && !name.ends_with(".mdx");
    !(is_inert || is_prose || name.contains("-lock.") || name.contains(".min."))
}

/// Whether it lies where programs keep the texts that they fill in.
pub fn is_template(path: &str) -> bool {
    path.split('/').rev().skip(1).any(|folder| folder.eq_ignore_ascii_case("templates"))
}

impl Document<'_> {
    pub(crate) fn spellings(&self, names: &Names<'_>) -> Vec<Spelling> {
        let lowered = LazyCell::new(|| format!("{}\n{}", self.path, self.text).to_lowercase());
        let mut owners = HashMap::new();
        let mut spellings = Vec::new();
        let (mut line, mut counted) = (1, 0);
        for (offset, word) in names.words_in(self.text) {
            for &index in names.by_name.get(word).into_iter().flatten() {
                let sought = &names.sought[index];
                if sought.is_default_export && self.language.is_some() {
                    continue;
                }
                let names_owner = *owners.entry(&sought.owner).or_insert_with(|| lowered.contains(&sought.owner));
                let occurrence = Occurrence::new(self.text, offset, word);
                let counts_in_code = self.counts_in_code(sought, occurrence, names_owner);
                let counts_in_string = self.language.is_some() && counts_in_string(sought, occurrence, names_owner);
                if counts_in_code || counts_in_string {
                    line += self.text[counted..offset].matches('\n').count() as u32;
                    counted = offset;
                    let mention =
                        Mention { path: self.path.to_owned(), line, origin: self.origin.clone(), sought: index };
                    spellings.push(Spelling {
                        mention,
                        names_owner,
                        offset: offset as u32,
                        counts_in_code,
                        counts_in_string,
                    });
                    break;
                }
            }
        }
        spellings
    }

    /// Outside the strings and comments of a parsed file, and anywhere in another.
    fn counts_in_code(&self, sought: &Sought, occurrence: Occurrence<'_>, names_owner: bool) -> bool {
        let is_kin = Language::of_path(self.path).map(Language::family) == sought.family;
        if self.language.is_some() && !(self.is_partly_read && is_kin) {
            return counts_in_resolved_code(sought, occurrence, names_owner);
        }
        let is_program = is_unparsed(self.path) || Language::of_path(self.path).is_some();
        let is_setting =
            text_kind(self.path) != Some(TextKind::Source) && text_kind(self.path).is_some() && !is_template(self.path);
        match sought.kind {
            _ if sought.is_default_export => occurrence.is_default_import(),
            SymbolKind::File => occurrence.is_path_to(sought),
            _ if sought.fate == Fate::Moved => names_owner,
            _ if sought.has_namesake && sought.fate != Fate::Gone && !names_owner => false,
            _ if sought.is_compound => true,
            _ if is_setting => names_owner && occurrence.is_use(),
            _ if is_program && !sought.is_member => true,
            _ if occurrence.is_tag() => true,
            _ => occurrence.is_use() || self.path.ends_with(".sql") && is_stored(sought),
        }
    }
}

/// The resolver has seen this code. It cannot know a field's name in a query, or in the program at the other end.
fn counts_in_resolved_code(sought: &Sought, occurrence: Occurrence<'_>, names_owner: bool) -> bool {
    let is_meant =
        if sought.has_namesake { sought.is_compound && names_owner } else { sought.is_compound || names_owner };
    let is_key = sought.kind == SymbolKind::Field && occurrence.is_key();
    match sought.fate {
        _ if !(sought.is_member && is_meant) => false,
        Fate::Gone => is_key || !sought.has_namesake && occurrence.before.ends_with('.'),
        Fate::Open => is_key,
        Fate::Moved | Fate::Reshaped | Fate::Kept => false,
    }
}

fn counts_in_string(sought: &Sought, occurrence: Occurrence<'_>, names_owner: bool) -> bool {
    match sought.kind {
        SymbolKind::File => occurrence.is_path_to(sought),
        _ if sought.fate == Fate::Moved => occurrence.follows(&sought.owner),
        // In a message for people, a name breaks nothing.
        _ if !(occurrence.is_use() || is_stored(sought) && occurrence.is_in_query()) => false,
        _ if !sought.has_namesake && (sought.is_compound || is_stored(sought) && occurrence.is_in_query()) => true,
        _ if sought.is_member => {
            let may_go = sought.fate == Fate::Gone || sought.fate == Fate::Open && sought.is_compound;
            names_owner && (may_go || !sought.has_namesake)
        }
        _ => occurrence.follows(&sought.owner) || names_owner && !sought.has_namesake && occurrence.is_quoted(),
    }
}

/// Whether a table or a column may be named after it.
fn is_stored(sought: &Sought) -> bool {
    sought.kind == SymbolKind::Field || sought.kind.is_type()
}

/// Keeps those of one parsed file's spellings that stand in the kind of text in which they count.
pub(crate) fn sift(text: &str, outline: &Outline, mut spellings: Vec<Spelling>) -> Vec<Spelling> {
    let Some(language) = outline.language else { return spellings };
    let passages = passages(language, text);
    let mut docs: Vec<Span> = outline.symbols.iter().map(|symbol| symbol.doc).filter(|doc| !doc.is_empty()).collect();
    docs.sort_by_key(|doc| doc.end);
    spellings.retain(|&Spelling { offset, counts_in_code, counts_in_string, .. }| {
        let doc = docs.get(docs.partition_point(|doc| doc.end <= offset));
        let passage = passages.get(passages.partition_point(|passage| passage.span.end <= offset));
        match passage.filter(|passage| passage.span.start <= offset).map(|passage| passage.kind) {
            _ if doc.is_some_and(|doc| doc.start <= offset) => false,
            Some(PassageKind::Prose) => false,
            Some(PassageKind::String) => counts_in_string,
            None => counts_in_code,
        }
    });
    spellings
}

impl<'t> Occurrence<'t> {
    fn new(text: &'t str, offset: usize, word: &str) -> Occurrence<'t> {
        let end = offset + word.len();
        let before = &text[text.floor_char_boundary(offset.saturating_sub(CONTEXT_BYTES))..offset];
        Occurrence { before, after: &text[end..text.floor_char_boundary(end + CONTEXT_BYTES)] }
    }

    /// `a.name`, `a:name`, `name(`, `"name"`, `{{ name }}` or part of a lookup.
    fn is_use(self) -> bool {
        let Occurrence { before, after } = self;
        let is_in_braces = before.trim_end_matches(' ').ends_with(['{', '|'])
            && after.trim_start_matches(' ').starts_with(['}', '|', '.', ',', ':']);
        let is_word = !before.ends_with('-') || self.is_quoted();
        (before.ends_with(['.', ':', '#']) || before.ends_with("->") || after.starts_with('('))
            && !after.starts_with('-')
            || is_word && (self.is_quoted() || is_in_braces || self.is_in_lookup())
    }

    /// The word that a template's tag or action begins with: `{% name a %}`, `{{ name a }}`, `{{#name a}}`, `{{ a | name b }}`.
    fn is_tag(self) -> bool {
        let opening = self.before.trim_end_matches([' ', '-', '~', '#']);
        let is_piped = opening.ends_with('|') && opening.rfind("{{") > opening.rfind("}}");
        (is_piped || ["{%", "{{", "<%="].iter().any(|mark| opening.ends_with(mark))) && !self.after.starts_with('-')
    }

    /// All that a string holds, but for the sign of a descending order.
    fn is_quoted(self) -> bool {
        let before = self.before.strip_suffix('-').unwrap_or(self.before);
        ['"', '\'', '`'].iter().any(|&quote| before.ends_with(quote) && self.after.starts_with(quote))
    }

    fn is_in_lookup(self) -> bool {
        self.before.ends_with("__") || self.after.starts_with("__")
    }

    /// `name=1` among arguments, or part of a lookup.
    fn is_key(self) -> bool {
        self.after.starts_with('=') && !self.after.starts_with("==") || self.is_in_lookup()
    }

    fn is_in_query(self) -> bool {
        let before = self.before.to_ascii_lowercase().replace(['\n', '\t'], " ");
        SQL_WORDS.iter().any(|word| before.contains(word))
    }

    /// Whether it continues a path that ends in `owner`: `owner.name`, `owner:name`, `owner/name`.
    fn follows(self, owner: &str) -> bool {
        let stem = self.before.trim_end_matches(['.', ':', '/', '#']);
        !owner.is_empty() && stem.len() < self.before.len() && stem.to_lowercase().ends_with(owner)
    }

    /// Whether it ends the path of an import that takes more than the names in its braces.
    fn is_default_import(self) -> bool {
        let statement = self.before.rsplit_once("import").or(self.before.rsplit_once("require"));
        let takes_default =
            statement.is_some_and(|(_, rest)| !rest.trim_start().starts_with('{') || rest.contains("default"));
        takes_default && self.before.ends_with('/') && self.after.starts_with(['"', '\'', '.'])
    }

    /// Whether it is the last part of a path to the file, or the file's name with its ending.
    fn is_path_to(self, file: &Sought) -> bool {
        let ending = file.target.rsplit_once('.').map_or("", |(_, ending)| ending);
        let has_ending = self.after.strip_prefix('.').is_some_and(|rest| rest.starts_with(ending));
        let is_elsewhere = self.before.ends_with('/') && !self.before.ends_with("./") && !file.owner.is_empty();
        !self.after.starts_with(['-', '/'])
            && (self.follows(&file.owner) || has_ending && !is_elsewhere || self.before.ends_with("./"))
    }
}
