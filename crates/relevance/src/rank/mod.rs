//! Ranks symbols and files together: each candidate gets the chance that it is the place to work, and a file their sum.

pub(crate) mod precedent;
pub(crate) mod verdict;
mod weighing;

use std::cmp::Ordering;
use std::collections::BTreeSet;

use lodemap_graph::{Edge, FileId, SymbolId};
use lodemap_index::{Changed, Map};
use lodemap_model::{EdgeKind, Flags};

use crate::evidence::{Evidence, strongest};
use crate::query::{Query, Term};
use crate::weights::Feature;
use crate::{Hints, Judgement, Precedent, Task};

const MAX_TESTS: usize = 30;
/// A task that names more than this lists things, and does not point at them.
const MAX_NAMED: usize = 8;

#[derive(Debug)]
pub struct Ranking {
    pub judgement: Judgement,
    /// The likeliest first, as are the files and the tests.
    pub candidates: Vec<Candidate>,
    pub files: Vec<RankedFile>,
    pub tests: Vec<SymbolId>,
    pub precedent: Option<Precedent>,
    /// What the task names beyond doubt.
    pub named: Vec<SymbolId>,
    /// The names in the task's title that nothing in the repository has.
    pub unknown: Vec<String>,
    pub(crate) query: Query,
    pub(crate) cited_lines: Vec<(FileId, u32)>,
}

#[derive(Debug)]
pub struct Candidate {
    pub symbol: SymbolId,
    /// That it is the place to work, if any candidate is.
    pub chance: f32,
    /// The same from 0 to 1, where the best has 1.
    pub matching: f32,
    pub features: Vec<Feature>,
}

#[derive(Debug)]
pub struct RankedFile {
    pub file: FileId,
    /// The sum of its candidates'.
    pub chance: f32,
    /// The same from 0 to 1, where the best has 1.
    pub matching: f32,
}

pub fn rank(map: &Map, task: &Task, hints: &Hints) -> Result<Ranking, Changed> {
    let evidence = Evidence::gather(map, task, hints)?;
    let candidates = weighing::candidates(&evidence, &hints.pinned)?;
    let files = weighing::files(&evidence, &candidates);
    let mut named: Vec<_> = candidates
        .iter()
        .map(|candidate| candidate.symbol)
        .filter(|&symbol| evidence.pointers.is_sure_of(symbol))
        .collect();
    named.truncate(MAX_NAMED);
    Ok(Ranking {
        judgement: Judgement::new(&evidence, task, &candidates, &files)?,
        tests: tests(&evidence, &candidates),
        unknown: unknown_names(task, &evidence.query),
        precedent: precedent::nearest(&evidence, &files),
        candidates,
        files,
        named,
        query: evidence.query,
        cited_lines: [evidence.pointers.lines, evidence.labels.lines].concat(),
    })
}

impl Ranking {
    /// How well some text, such as a record's, matches the task: from 0 to 1.
    pub fn matching(&self, text: &str) -> f32 {
        let mut worths: Vec<f32> = self.query.terms.iter().map(Term::worth).collect();
        worths.sort_by(|a, b| b.total_cmp(a));
        // A record is short, so it is held to the few terms that matter most.
        let enough: f32 = worths.iter().take(6).sum();
        (self.query.worth(text) / enough.max(f32::MIN_POSITIVE)).min(1.0)
    }

    /// For each text, its word that says most of the task among those that the other texts lack.
    pub fn telling_words<'t>(&self, texts: &'t [String]) -> Vec<Option<&'t str>> {
        let words = |text: &'t String| {
            let words: BTreeSet<&str> = text.split(|c: char| !c.is_alphanumeric()).collect();
            let term = |word| Some((self.query.shared_with(word).into_iter().flatten().max_by(by_worth)?, word));
            words.into_iter().filter_map(term).collect::<Vec<_>>()
        };
        let all: Vec<_> = texts.iter().map(words).collect();
        let holders =
            |term: &Term| all.iter().filter(|words| words.iter().any(|(other, _)| other.text == term.text)).count();
        let telling = |words: &Vec<(&Term, &'t str)>| {
            words
                .iter()
                .filter(|(term, _)| holders(term) == 1)
                .max_by(|a, b| by_worth(&a.0, &b.0))
                .map(|&(_, word)| word)
        };
        all.iter().map(telling).collect()
    }
}

impl Candidate {
    /// What speaks for it beyond its words and its place in the graph.
    pub fn reasons(&self) -> Vec<&'static str> {
        let has = |prefix, least| {
            self.features.iter().any(|feature| feature.name.starts_with(prefix) && feature.value >= least)
        };
        let reasons = [
            ("named", 0.5, "named"),
            ("cited", 0.5, "cited"),
            ("frame", 0.1, "in the trace"),
            ("quoted", 1.3, "quoted"),
            ("label", 0.2, "shows the label"),
            ("edited", 1.0, "uncommitted"),
        ];
        reasons.into_iter().filter(|&(prefix, least, _)| has(prefix, least)).map(|(.., reason)| reason).collect()
    }
}

fn by_worth(a: &&Term, b: &&Term) -> Ordering {
    a.worth().total_cmp(&b.worth())
}

/// The tests that sound like the task, with those that lead to the likeliest candidates ahead.
fn tests(evidence: &Evidence, candidates: &[Candidate]) -> Vec<SymbolId> {
    let to_callers = |edge: Edge| match edge.kind {
        EdgeKind::Calls | EdgeKind::References => (0.0, 1.0),
        EdgeKind::Overrides => (1.0, 0.0),
        _ => (0.0, 0.0),
    };
    let seeds: Vec<_> = candidates.iter().take(3).map(|candidate| (candidate.symbol, candidate.chance)).collect();
    let reaching = evidence.graph.spread(&seeds, 4, to_callers);
    let score = |id: SymbolId| evidence.rough[id.index()] + 0.25 * (reaching[id.index()] * 1e3).ln_1p();
    strongest(evidence.graph.ids_flagged(Flags::TEST).map(|test| (test, score(test))), MAX_TESTS)
}

fn unknown_names(task: &Task, query: &Query) -> Vec<String> {
    let in_title = task.mentions.iter().filter(|mention| mention.marked && mention.zone == crate::task::Zone::Title);
    let is_unknown = |name: &&String| query.shared_with(name).into_iter().flatten().any(|term| term.files == 0);
    let mut names: Vec<String> = in_title.flat_map(|mention| &mention.parts).filter(is_unknown).cloned().collect();
    names.sort_unstable();
    names.dedup();
    names
}
