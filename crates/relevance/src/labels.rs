//! Follows a label on the screen, through its key in a translation file, to the code that shows it.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_graph::{File, FileId, SymbolId, SymbolRef};
use lodemap_index::text::word_offsets;
use lodemap_index::{Changed, Map};
use rustc_hash::FxHashMap;

use crate::pointers::raise;
use crate::role::unit;
use crate::task::{Task, Zone};
use crate::{Role, translations};

/// A task that shares this many words in a row with a label quotes it, whatever else the label says.
const SURE_WORDS: usize = 4;
/// The belief in a label of one to four words that has no quotation marks around it. Two words meet by chance.
const UNMARKED: [f32; SURE_WORDS] = [0.0, 0.07, 0.35, 0.8];
/// Below the title, a report names the screens on the way to a fault as well, and has more words that meet by chance.
const BELOW_TITLE: f32 = 0.3;
const QUOTATION_MARKS: [char; 7] = ['"', '\'', '“', '”', '„', '«', '»'];
const MAX_LABELS: usize = 12;
const MAX_KEY_PARTS: usize = 8;
const MAX_ENGLISH_FILES: usize = 40;
/// A key whose words more symbols have is too plain to lead anywhere.
const MAX_HOLDERS: usize = 200;

/// A label that the task quotes.
struct Quoted {
    /// From 0 to 1: that the task means it, and does not only happen to have its words.
    belief: f32,
    /// With the keys of the groups around it, the outermost first.
    key: Vec<String>,
}

/// Where the labels that a task quotes are shown.
#[derive(Default)]
pub(crate) struct Labels {
    /// From 0 to 1, for each symbol that shows one.
    pub beliefs: BTreeMap<SymbolId, f32>,
    /// The lines that spell the keys of those that are likely meant.
    pub lines: Vec<(FileId, u32)>,
}

impl Labels {
    /// `matching` has each file's score by its words.
    pub(crate) fn find(map: &Map, roles: &[Role], task: &Task, matching: &[f32]) -> Result<Labels, Changed> {
        let mut labels = Labels::default();
        for label in quoted(map, task, &files_to_read(map, matching))? {
            let uses = uses(map, roles, &label.key)?;
            let files: BTreeSet<_> = uses.iter().map(|(user, _)| user.file).collect();
            let share = label.belief / (files.len() as f32).sqrt();
            for (user, line) in uses {
                raise(&mut labels.beliefs, unit(map.graph(), user.id), share);
                labels.lines.extend((label.belief >= BELOW_TITLE).then_some((user.file, line)));
            }
        }
        Ok(labels)
    }
}

/// The English translations, and the one that sounds most like the task, which may be in its author's language.
fn files_to_read(map: &Map, matching: &[f32]) -> BTreeSet<FileId> {
    let graph = map.graph();
    let all = graph.derived(|| Translations(graph.files().filter(is_translation).map(|(id, _)| id).collect()));
    let english = all.0.iter().filter(|&&file| translations::is_english(&graph.file(file).path));
    let nearest = all.0.iter().max_by(|a, b| matching[a.index()].total_cmp(&matching[b.index()]));
    english.take(MAX_ENGLISH_FILES).chain(nearest).copied().collect()
}

struct Translations(Vec<FileId>);

fn is_translation((_, file): &(FileId, &File)) -> bool {
    translations::is_translation(&file.path)
}

/// The surest first.
fn quoted(map: &Map, task: &Task, files: &BTreeSet<FileId>) -> Result<Vec<Quoted>, Changed> {
    if files.is_empty() {
        return Ok(Vec::new());
    }
    let runs = runs(task);
    let mut found = Vec::new();
    for &file in files {
        translations::read(&map.source(file)?, |key, label| {
            let label = words(label);
            let of_label = label.windows(label.len().clamp(1, SURE_WORDS));
            if let Some(belief) = of_label.filter_map(|run| runs.get(run).copied()).reduce(f32::max) {
                let innermost = &key[key.len().saturating_sub(MAX_KEY_PARTS)..];
                found.push(Quoted { belief, key: innermost.iter().map(|&part| part.to_owned()).collect() });
            }
        });
    }
    found.sort_by(|a, b| b.belief.total_cmp(&a.belief));
    found.truncate(MAX_LABELS);
    Ok(found)
}

/// The task's runs of words, each with the belief in a label that is or has it.
fn runs(task: &Task) -> FxHashMap<Vec<String>, f32> {
    let mut runs = FxHashMap::default();
    for (zone, line) in task.lines.iter().filter(|(zone, _)| *zone != Zone::Trace) {
        let share = if *zone == Zone::Title { 1.0 } else { BELOW_TITLE };
        let mut add = |words: &[String], length: usize, belief: f32| {
            for run in words.windows(length) {
                let known: &mut f32 = runs.entry(run.to_vec()).or_default();
                *known = known.max(share * belief);
            }
        };
        let all = words(line);
        (2..=SURE_WORDS).for_each(|length| add(&all, length, share * UNMARKED[length - 1]));
        for marked in between_marks(line).map(words) {
            add(&marked, marked.len().clamp(1, SURE_WORDS), 1.0);
        }
    }
    runs
}

fn between_marks(line: &str) -> impl Iterator<Item = &str> {
    let is_apostrophe = |at: usize| {
        line[..at].ends_with(char::is_alphabetic)
            && line[at..].strip_prefix('\'').is_some_and(|rest| rest.starts_with(char::is_alphabetic))
    };
    let mut marks = line.match_indices(QUOTATION_MARKS).filter(move |&(at, _)| !is_apostrophe(at));
    std::iter::from_fn(move || {
        let (start, opening) = marks.next()?;
        let (end, _) = marks.next()?;
        Some(&line[start + opening.len()..end])
    })
}

fn words(text: &str) -> Vec<String> {
    text.split(|c: char| !c.is_alphabetic()).filter(|word| !word.is_empty()).map(str::to_lowercase).collect()
}

/// The symbols and lines of the product that spell most of the key. Code may leave out the outer groups.
fn uses<'m>(map: &'m Map, roles: &[Role], key: &[String]) -> Result<Vec<(SymbolRef<'m>, u32)>, Changed> {
    for outermost in 0..key.len() {
        let spelling = key[outermost..].join(".");
        let mut holders = map.text()?.having_words(&spelling);
        holders.retain(|holder| roles[holder.index()] == Role::Product);
        if holders.len() > MAX_HOLDERS {
            break;
        }
        let mut uses = Vec::new();
        for holder in holders.into_iter().map(|holder| map.graph().symbol(holder)) {
            let source = map.source(holder.file)?;
            if let Some(at) = spelt_at(holder.extent.of(&source), &spelling) {
                let line = source[..holder.extent.range().start + at].matches('\n').count() + 1;
                uses.push((holder, line as u32));
            }
        }
        if !uses.is_empty() {
            return Ok(uses);
        }
    }
    Ok(Vec::new())
}

/// A key of one plain word is any variable's name too, so it counts only as a string.
fn spelt_at(code: &str, key: &str) -> Option<usize> {
    let is_plain = key.chars().all(char::is_lowercase);
    word_offsets(code, key).find(|&at| !is_plain || code[..at].ends_with(['"', '\'', '`']))
}
