//! A task as weighted terms.

use std::collections::BTreeMap;

use lodemap_index::text::tokenize;

use crate::task::{Task, Zone};

/// Each term costs a pass over its postings, and those beyond the weightiest change nothing.
const MAX_TERMS: usize = 256;

/// English function words, and the words of any bug report or commit message.
const STOP_WORDS: &str = "a about above actual after again also am an and any anyone are as at be because been \
    before behavior behaviour being below between both bug but by can cannot could currently describe description \
    did didn do does doesn doing don each either etc even example expected few following for from further had has \
    have having he hello here hi how however i if in instead into is isn issue it its just like ll may maybe me might \
    more most much must my need nice no nor not now of on once one only or other our out over own please problem \
    re really reproduce s same see seem she should since so some something such t than thank that the their them then \
    there these they think this those though through to too under until up us use ve very via want was way we well \
    were what when where whether which while who why will with without won work would you your \
    already always against avoid broken bugfix cause correct correctly due ensure ever every feat fix fixes hotfix \
    improve incorrect incorrectly longer make minor never possible potential prevent previously proper properly \
    refactor regression still whose wrong";

/// What a word counts for in each [`Zone`].
const ZONE_WEIGHTS: [f32; 4] = [1.0, 1.0, 0.4, 0.5];
/// The count at which a term has half of the greatest weight.
const SATURATION: f32 = 3.0;
/// What two or three neighbouring words count for as one name, such as "primary key" as `primary_key`.
const JOINED_SHARE: f32 = 0.5;

/// Sorted by their text.
#[derive(Debug)]
pub(crate) struct Query {
    pub terms: Vec<Term>,
}

#[derive(Debug)]
pub(crate) struct Term {
    pub text: String,
    /// How much the task makes of it, from 0 to 1.
    pub weight: f32,
    /// The same for the title alone.
    pub title_weight: f32,
    /// The task does not say it, but words that make it up.
    pub is_joined: bool,
    /// How many files hold it, and how much that says of each. The search fills these in.
    pub files: usize,
    pub rarity: f32,
}

impl Query {
    pub(crate) fn new(task: &Task) -> Query {
        let mut terms = weighted(task.lines.iter().map(|(zone, line)| (*zone, tokenize(line))), false);
        let stop_words = tokenize(STOP_WORDS);
        let says_little =
            |Term { text, .. }: &Term| stop_words.contains(text) || text.len() < 2 || text.parse::<u8>().is_ok();
        if !terms.iter().all(says_little) {
            terms.retain(|term| !says_little(term));
        }
        terms.truncate(MAX_TERMS);
        let prose = task.lines.iter().filter(|(zone, _)| matches!(zone, Zone::Title | Zone::Prose));
        terms.extend(weighted(prose.map(|(zone, line)| (*zone, joined_words(line))), true).into_iter().take(MAX_TERMS));
        terms.sort_by(|a, b| a.text.cmp(&b.text));
        terms.dedup_by(|joined, said| joined.text == said.text);
        Query { terms }
    }

    /// The terms that the task says itself.
    pub(crate) fn said(&self) -> impl Iterator<Item = &Term> {
        self.terms.iter().filter(|term| !term.is_joined)
    }

    pub(crate) fn term(&self, text: &str) -> Option<&Term> {
        self.place(text).map(|index| &self.terms[index])
    }

    pub(crate) fn place(&self, text: &str) -> Option<usize> {
        self.terms.binary_search_by(|term| term.text.as_str().cmp(text)).ok()
    }

    /// How many of these stems the title has.
    pub(crate) fn title_says(&self, stems: &[&str]) -> usize {
        stems.iter().filter_map(|stem| self.term(stem)).filter(|term| term.title_weight > 0.0).count()
    }

    /// The weight of a term of a path, which may be a word cut short (`dim`) or two run together (`staticfil`).
    pub(crate) fn loose_weight(&self, text: &str) -> f32 {
        let weight = |text| self.term(text).map_or(0.0, |term| term.weight);
        let from = self.terms.partition_point(|term| term.text.as_str() <= text);
        let longer = self.terms[from..].iter().take_while(|term| text.len() >= 3 && term.text.starts_with(text));
        let cut_short = longer.filter(|term| !term.is_joined).map(|term| 0.7 * term.weight).fold(0.0, f32::max);
        let splits = (0..text.len()).filter_map(|at| text.split_at_checked(at));
        let part = |part: &str| {
            if part.len() >= 4 { self.term(part).map_or(0.0, |term| term.weight) * part.len() as f32 } else { 0.0 }
        };
        let (head, tail) = splits.fold((0f32, 0f32), |(best_head, best_tail), (head, tail)| {
            (best_head.max(part(head)), best_tail.max(part(tail)))
        });
        weight(text).max(cut_short).max((head + tail) / text.len().max(1) as f32)
    }

    /// For each distinct term of `text`, the query's own if it has it.
    pub(crate) fn shared_with(&self, text: &str) -> Vec<Option<&Term>> {
        let mut terms = tokenize(text);
        terms.sort_unstable();
        terms.dedup();
        terms.iter().map(|text| self.term(text)).collect()
    }

    /// How much of the task `text` says.
    pub(crate) fn worth(&self, text: &str) -> f32 {
        self.shared_with(text).into_iter().flatten().map(Term::worth).sum()
    }
}

impl Term {
    pub(crate) fn worth(&self) -> f32 {
        self.weight * self.rarity
    }
}

/// The distinct terms of some lines, the weightiest first.
fn weighted(lines: impl Iterator<Item = (Zone, Vec<String>)>, is_joined: bool) -> Vec<Term> {
    let mut counts = BTreeMap::<String, (f32, bool)>::new();
    for (zone, terms) in lines {
        for term in terms {
            let (count, in_title) = counts.entry(term).or_default();
            *count += ZONE_WEIGHTS[zone as usize];
            *in_title |= zone == Zone::Title;
        }
    }
    let share = if is_joined { JOINED_SHARE } else { 1.0 };
    let term = |(text, (count, in_title)): (String, (f32, bool))| {
        let weight = share * count / (count + SATURATION);
        let title_weight = share * f32::from(in_title);
        Term { text, weight, title_weight, is_joined, files: 0, rarity: 0.0 }
    };
    let mut terms: Vec<Term> = counts.into_iter().map(term).collect();
    terms.sort_by(|a, b| b.weight.total_cmp(&a.weight));
    terms
}

fn joined_words(line: &str) -> Vec<String> {
    let words: Vec<&str> =
        line.split([' ', '-', '.']).map(|word| word.trim_matches(|c: char| !c.is_alphanumeric())).collect();
    let runs = words.windows(2).chain(words.windows(3));
    let plain = runs.filter(|run| run.iter().all(|word| word.len() > 1 && word.chars().all(char::is_alphabetic)));
    plain.filter_map(|run| tokenize(&run.join("_")).pop()).collect()
}
