//! Which occurrences of a name in some text may be uses of it.
//!
//! A name of several words counts wherever it stands. A plain word such as `title` counts only where it is written as
//! code writes a use, or the list would be mostly chance.

use std::cell::LazyCell;
use std::collections::HashMap;

use aho_corasick::AhoCorasick;
use lodemap_index::text::{Format, TextKind, format_of, is_in_word, text_kind};
use lodemap_languages::{Occurrence, PassageKind, Passages, is_sql, lookup_parts};
use lodemap_model::{Language, Outline, SymbolKind, file_name};

use super::{Fate, Mention, Origin, Sought};
use crate::paths::is_template;

/// The endings of styles, pictures, translations and records, none of which runs code by name.
const INERT_ENDINGS: [&str; 17] = [
    "css", "scss", "sass", "less", "svg", "po", "pot", "xlf", "lock", "sum", "map", "log", "snap", "patch", "diff",
    "csv", "tsv",
];

/// What is sought, by name.
pub(super) struct Names<'s> {
    pub sought: &'s [Sought],
    by_name: HashMap<&'s str, Vec<usize>>,
    finder: AhoCorasick,
}

pub(super) struct Document<'t> {
    pub path: &'t str,
    pub text: &'t str,
    pub origin: Origin,
    /// `None` unless the map has parsed it.
    pub language: Option<Language>,
    pub(super) is_partly_read: bool,
}

/// An occurrence that counts if it stands in the right kind of text, which only a parse tells.
pub(super) struct Spelling {
    pub mention: Mention,
    /// The file spells the name of the symbol's owner too.
    pub(super) names_owner: bool,
    offset: u32,
    counts_in_code: bool,
    counts_in_string: bool,
}

impl<'s> Names<'s> {
    pub(super) fn new(sought: &'s [Sought]) -> Names<'s> {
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
        let with_parts = whole.flat_map(|word| std::iter::once(word).chain(lookup_parts(word)));
        with_parts.map(move |word| (word.as_ptr().addr() - text.as_ptr().addr(), word))
    }
}

/// Whether a file of this name can use code at all. Docs name it, but nothing breaks with them.
pub(crate) fn may_use_names(path: &str) -> bool {
    let name = file_name(path).to_ascii_lowercase();
    let is_inert = name.rsplit('.').next().is_some_and(|ending| INERT_ENDINGS.contains(&ending));
    let is_log = name.starts_with("changelog") && format_of(path).is_none();
    let is_prose = text_kind(path) == Some(TextKind::Prose) && !is_template(path) && !name.ends_with(".mdx");
    !(is_inert || is_prose || is_log || name.contains("-lock.") || name.contains(".min."))
}

impl Document<'_> {
    pub(super) fn spellings(&self, names: &Names<'_>) -> Vec<Spelling> {
        let lowered = LazyCell::new(|| format!("{}\n{}", self.path, self.text).to_lowercase());
        let mut owners = HashMap::new();
        let mut spellings = Vec::new();
        let mut line = 1;
        let mut counted_to = 0;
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
                    line += self.text[counted_to..offset].matches('\n').count() as u32;
                    counted_to = offset;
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
        let is_kin = self.language.map(Language::family) == sought.family;
        if self.language.is_some() && !(self.is_partly_read && is_kin) {
            return counts_in_resolved_code(sought, occurrence, names_owner, is_kin);
        }
        let is_program = format_of(self.path) == Some(Format::Program);
        let is_setting =
            text_kind(self.path) != Some(TextKind::Source) && text_kind(self.path).is_some() && !is_template(self.path);
        match sought.kind {
            _ if sought.is_default_export => occurrence.is_default_import(),
            SymbolKind::File => is_path_to(sought, occurrence),
            _ if sought.fate == Fate::Moved => names_owner,
            _ if sought.has_namesake && sought.fate != Fate::Gone && !names_owner => false,
            _ if sought.is_compound => true,
            _ if is_setting => names_owner && occurrence.is_use() && !sought.is_property,
            _ if is_program && !sought.is_member => true,
            _ if occurrence.is_tag() => true,
            _ => occurrence.is_use() || is_sql(self.path) && is_stored(sought),
        }
    }
}

/// The resolver has seen this code, and has found no use on the line. But it passes over attributes, takes a value that
/// comes from a library for the library's, and cannot know a field's name in a query or in another program.
fn counts_in_resolved_code(sought: &Sought, occurrence: Occurrence<'_>, names_owner: bool, is_kin: bool) -> bool {
    let is_meant =
        if sought.has_namesake { sought.is_compound && names_owner } else { sought.is_compound || names_owner };
    let is_key = sought.kind == SymbolKind::Field && occurrence.is_key();
    match sought.fate {
        _ if !is_meant => false,
        Fate::Moved | Fate::Kept => false,
        _ if sought.kind.is_function() && sought.is_compound && !sought.is_member => {
            is_kin && (occurrence.is_member() || occurrence.is_in_attribute())
        }
        // For a method that has known users, such a line is more likely a use of a library's.
        Fate::Open if sought.is_unused && sought.is_compound && !sought.is_property => is_kin && occurrence.is_member(),
        Fate::Gone => sought.is_member && (is_key || occurrence.is_member()),
        Fate::Open => is_key,
        Fate::Reshaped => false,
    }
}

fn counts_in_string(sought: &Sought, occurrence: Occurrence<'_>, names_owner: bool) -> bool {
    match sought.kind {
        SymbolKind::File => is_path_to(sought, occurrence),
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

fn is_path_to(file: &Sought, occurrence: Occurrence<'_>) -> bool {
    let ending = file.target.rsplit_once('.').map_or("", |(_, ending)| ending);
    occurrence.is_path_to(&file.owner, ending)
}

/// Whether a table or a column may be named after it.
fn is_stored(sought: &Sought) -> bool {
    sought.kind == SymbolKind::Field || sought.kind.is_type()
}

/// Keeps those of one parsed file's spellings that stand in the kind of text in which they count.
pub(super) fn sift(text: &str, outline: &Outline, mut spellings: Vec<Spelling>) -> Vec<Spelling> {
    let Some(passages) = Passages::of(outline, text) else { return spellings };
    spellings.retain(|spelling| match passages.kind_at(spelling.offset) {
        Some(PassageKind::Prose) => false,
        Some(PassageKind::String) => spelling.counts_in_string,
        None => spelling.counts_in_code,
    });
    spellings
}
