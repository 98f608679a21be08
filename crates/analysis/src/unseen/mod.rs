//! What may use a name though the map has no edge for it: text that is not resolved, and files that are not here.

mod absent;
mod certainty;
mod computed;
mod name;
mod spelling;

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use lodemap_graph::{CodeGraph, FileId};
use lodemap_index::Map;
use lodemap_index::text::{Field, tokenize};
use lodemap_languages::is_astro;
use lodemap_model::{Language, Name};
use lodemap_relevance::Role;
use rayon::prelude::*;

pub use absent::Absent;
pub use certainty::doubt;
pub(crate) use certainty::{doubt_about, former_doubt, own_doubt, path_doubt};
use computed::may_have_computed_name;
pub use computed::{FAMILY, affixes};
pub use name::{Fate, Sought};
pub(crate) use spelling::may_use_names;
use spelling::{Document, Names, Spelling};

use crate::symbols::spelling_of;
use crate::{Result, count};

/// Telling strings from comments takes a parse, so no more source files than this are searched.
const MAX_PARSED_FILES: usize = 200;

/// A line that spells a name which the map does not resolve there.
#[derive(Clone, Debug)]
pub struct Mention {
    pub path: String,
    pub line: u32,
    pub origin: Origin,
    /// The index of what was sought.
    pub sought: usize,
}

#[derive(Clone, Debug)]
pub enum Origin {
    Mapped(FileId),
    /// The text of a file that is not checked out.
    Stored(Arc<str>),
}

/// A file whose code is not in the map.
#[derive(Clone)]
pub(crate) struct Unmapped {
    pub path: String,
    pub text: Arc<str>,
    pub origin: Origin,
}

#[derive(Debug, Default)]
pub(crate) struct Unseen {
    /// The likeliest first.
    pub mentions: Vec<Mention>,
    /// What could not even be searched, each as a clause: `the submodule x is not checked out`.
    pub(crate) unread: Vec<String>,
}

/// Looks only at the files of the map that are not parsed, so it costs no parse.
pub(crate) fn glance(map: &Map, sought: &[Sought], absent: &Absent) -> Result<Unseen> {
    if sought.is_empty() {
        return Ok(Unseen::default());
    }
    let names = Names::new(sought);
    let mut files = candidates(map, sought)?;
    files.retain(|&file| map.graph().file(file).outline.is_text());
    let spellings = in_files(map, &files, &names)?.into_iter().flatten().collect();
    Ok(Unseen { mentions: ranked(map.graph(), sought, spellings), unread: absent.describe() })
}

/// Also looks into the strings of source files, and into the files that are not checked out.
pub(crate) fn search(map: &Map, sought: &[Sought], absent: &Absent) -> Result<Unseen> {
    if sought.is_empty() {
        return Ok(Unseen::default());
    }
    let names = Names::new(sought);
    let mut by_file = in_files(map, &candidates(map, sought)?, &names)?;
    let stored = in_stored_files(absent.files().unwrap_or_default(), &names);
    let mut unread = absent.describe_unread();

    by_file.retain(|spellings| !spellings.is_empty());
    by_file.sort_by_cached_key(|spellings| spellings.iter().map(|spelling| rank(map.graph(), spelling)).min());
    let is_parsed =
        |mention: &Mention| matches!(mention.origin, Origin::Mapped(file) if !map.graph().file(file).outline.is_text());
    let (mut parsed, plain): (Vec<_>, Vec<_>) =
        by_file.into_iter().partition(|spellings| is_parsed(&spellings[0].mention));
    if parsed.len() > MAX_PARSED_FILES {
        let rest = count(parsed.split_off(MAX_PARSED_FILES).len(), "more source file");
        unread.push(format!("{rest} with the same words were not searched"));
    }
    let sift = |spellings: Vec<Spelling>| match spellings[0].mention.origin {
        Origin::Mapped(file) => Ok(spelling::sift(&map.source(file)?, &map.graph().file(file).outline, spellings)),
        Origin::Stored(_) => Ok(spellings),
    };
    let parsed: Vec<_> = lodemap_index::pool()?.install(|| parsed.into_par_iter().map(sift).collect::<Result<_>>())?;
    let spellings = plain.into_iter().chain(parsed).flatten().chain(stored).collect();
    Ok(Unseen { mentions: ranked(map.graph(), sought, spellings), unread })
}

/// The components of Astro, and the source files that are not checked out, which have one of these words.
pub(crate) fn unmapped_code(map: &Map, words: &BTreeSet<&str>, absent: &Absent) -> Result<Vec<Unmapped>> {
    let mut files = Vec::new();
    for (id, file) in map.graph().files().filter(|(_, file)| is_astro(&file.path)) {
        files.push(Unmapped { path: file.path.to_string(), text: map.source(id)?.into(), origin: Origin::Mapped(id) });
    }
    files.extend(absent.files_where(|path| is_astro(path) || Language::of_path(path).is_some()));
    let has_a_word =
        |text: &str| text.split(|c: char| !c.is_alphanumeric() && !"_-".contains(c)).any(|word| words.contains(word));
    files.retain(|file| has_a_word(&file.text));
    Ok(files)
}

/// The files that have all the words of a name, and those that the text index does not hold.
fn candidates(map: &Map, sought: &[Sought]) -> Result<Vec<FileId>> {
    let graph = map.graph();
    let index = map.text()?;
    let mut files = BTreeSet::new();
    let mut holders = HashMap::<String, BTreeSet<FileId>>::new();
    for sought in sought {
        let mut terms = tokenize(&sought.name);
        // The last of several terms is all of them joined, which a longer name such as `count__gt` lacks.
        terms.truncate(terms.len().saturating_sub(1).max(1));
        for term in &terms {
            let look_up =
                || index.postings(Field::Body, term).into_iter().map(|(id, _)| graph.symbol(id).file).collect();
            holders.entry(term.clone()).or_insert_with(look_up);
        }
        let rarest = terms.iter().map(|term| &holders[term]).min_by_key(|files| files.len());
        files.extend(rarest.into_iter().flatten().filter(|file| terms.iter().all(|term| holders[term].contains(file))));
    }
    let is_unindexed = |&file: &FileId| index.length(graph.file_symbol(file).id, Field::Path) == 0;
    files.extend(graph.files().map(|(file, _)| file).filter(is_unindexed));
    Ok(files.into_iter().filter(|&file| may_use_names(&graph.file(file).path)).collect())
}

/// For each file, its spellings on lines where the map has no use of that name.
fn in_files(map: &Map, files: &[FileId], names: &Names<'_>) -> Result<Vec<Vec<Spelling>>> {
    let graph = map.graph();
    let in_file = |&file: &FileId| {
        let mapped = graph.file(file);
        let text = map.source(file)?;
        let is_partly_read = !mapped.outline.problems.is_empty();
        let language = mapped.outline.language.filter(|language| !language.is_glue());
        let document =
            Document { path: &mapped.path, text: &text, origin: Origin::Mapped(file), language, is_partly_read };
        let mut spellings = document.spellings(names);
        if mapped.outline.language.is_some() && !spellings.is_empty() {
            let explained = explained_lines(graph, file);
            let name = |spelling: &Spelling| Name::of(&names.sought[spelling.mention.sought].name);
            spellings.retain(|spelling| {
                explained.get(&spelling.mention.line).is_none_or(|known| !known.contains(&name(spelling)))
            });
        }
        Ok(spellings)
    };
    files.par_iter().map(in_file).collect()
}

fn in_stored_files(files: &[Unmapped], names: &Names<'_>) -> Vec<Spelling> {
    let in_file = |Unmapped { path, text, origin }: &Unmapped| {
        Document { path, text, origin: origin.clone(), language: None, is_partly_read: false }.spellings(names)
    };
    files.par_iter().flat_map_iter(in_file).collect()
}

/// By line, the names that a file defines there, is known to use, or is matched to by name.
pub(super) fn explained_lines(graph: &CodeGraph, file: FileId) -> HashMap<u32, Vec<Name>> {
    let mut lines = HashMap::<u32, Vec<Name>>::new();
    for link in &graph.file(file).links.links {
        let name = graph.with_key(link.to).map(|id| Name::of(spelling_of(graph.symbol(id))));
        lines.entry(link.line).or_default().extend(name);
    }
    for site in graph.open_sites_in(file).filter(|&site| graph.candidates(site).next().is_some()) {
        lines.entry(site.line).or_default().push(site.name);
    }
    for symbol in graph.symbols_in(file) {
        lines.entry(symbol.line).or_default().push(Name::of(symbol.name()));
    }
    lines
}

fn ranked(graph: &CodeGraph, sought: &[Sought], mut spellings: Vec<Spelling>) -> Vec<Mention> {
    spellings
        .sort_by_cached_key(|spelling| (rank(graph, spelling), spelling.mention.path.clone(), spelling.mention.line));
    let mut mentions: Vec<_> = spellings.into_iter().map(|spelling| spelling.mention).collect();
    // A line is listed once, for a name whose uses may break if it has one.
    let may_break = |mention: &Mention| sought[mention.sought].fate.may_break_uses();
    let line_of = |mention: &Mention| (mention.path.clone(), mention.line);
    let breaking: BTreeSet<_> = mentions.iter().filter(|mention| may_break(mention)).map(line_of).collect();
    let mut listed = BTreeSet::new();
    mentions.retain(|mention| {
        (may_break(mention) || !breaking.contains(&line_of(mention))) && listed.insert(line_of(mention))
    });
    mentions
}

/// Lower is likelier: the product before its tests, and a file that also names the owner before others.
fn rank(graph: &CodeGraph, spelling: &Spelling) -> u8 {
    let is_test = match spelling.mention.origin {
        Origin::Mapped(file) => Role::of(graph.file_symbol(file)) == Role::Test,
        Origin::Stored(_) => false,
    };
    2 * u8::from(is_test) + u8::from(!spelling.names_owner)
}
