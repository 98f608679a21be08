//! Whether the ranking can be acted on.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_index::Changed;
use lodemap_index::text::{Field, tokenize};

use crate::evidence::Evidence;
use crate::query::Term;
use crate::weights::{Feature, limit, log_odds};
use crate::{Candidate, RankedFile, Role, Task};

/// What a name counts for in each zone of the task.
const NAME_WEIGHTS: [f32; 4] = [2.0, 1.0, 0.5, 0.5];
const MAX_NAMES: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verdict {
    Act,
    Reverify,
    Abstain,
}

#[derive(Debug)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The chance that the task is about this repository, and that a file to change is among the first three.
    pub confidence: f32,
    pub features: Vec<Feature>,
}

impl Judgement {
    pub(crate) fn new(
        evidence: &Evidence,
        task: &Task,
        candidates: &[Candidate],
        files: &[RankedFile],
    ) -> Result<Judgement, Changed> {
        let lead = |count| logit(files.iter().take(count).map(|file| file.chance).sum());
        let topic = topic_features(evidence, task, candidates)?;
        let on_topic = if candidates.is_empty() { 0.0 } else { chance(&topic) };
        let right =
            evidence.weights.apply([("right.bias", 1.0), ("right.first", lead(1)), ("right.first_three", lead(3))]);
        let confidence = on_topic * chance(&right);
        // The words of a trace may be mostly a runtime's, but its frame here is still a lead.
        let leads_here = topic.iter().any(|feature| feature.name == "topic.place" && feature.value >= 1.0);
        let verdict = if on_topic < limit("limit.abstain") && !leads_here {
            Verdict::Abstain
        } else if confidence < limit("limit.act") {
            Verdict::Reverify
        } else {
            Verdict::Act
        };
        Ok(Judgement { verdict, confidence, features: [topic, right].concat() })
    }
}

impl Verdict {
    pub fn as_str(self) -> &'static str {
        match self {
            Verdict::Act => "act",
            Verdict::Reverify => "reverify",
            Verdict::Abstain => "abstain",
        }
    }
}

fn topic_features(evidence: &Evidence, task: &Task, candidates: &[Candidate]) -> Result<Vec<Feature>, Changed> {
    let Evidence { query, matches, pointers, .. } = evidence;
    let total = |worth: fn(&Term) -> f32| query.said().map(worth).sum::<f32>().max(f32::MIN_POSITIVE);
    let (defined, unknown) = compound_names(evidence, task)?;
    let features = candidates.iter().flat_map(|candidate| &candidate.features);
    let best =
        |name| features.clone().filter(|feature| feature.name == name).map(|feature| feature.value).fold(0.0, f32::max);
    let unknown_words = total(|term| if term.files == 0 { term.weight } else { 0.0 }) / total(|term| term.weight);
    let size = (evidence.graph.symbol_count() as f32).ln_1p();
    Ok(evidence.weights.apply([
        ("topic.bias", 1.0),
        ("topic.words", (matches.best_file.0 / total(Term::worth)).min(1.0)),
        ("topic.title_words", (matches.best_file.1 / total(|term| term.title_weight * term.rarity)).min(1.0)),
        ("topic.defined_names", defined.ln_1p()),
        ("topic.unknown_names", unknown.ln_1p()),
        ("topic.package", f32::from(names_a_package(evidence, task)?)),
        ("topic.path", best("path_in_task")),
        (
            "topic.place",
            best("frame")
                .max(best("cited"))
                .max(best("label"))
                .max(pointers.files.values().copied().fold(0.0, f32::max)),
        ),
        ("topic.named", best("named_in_title").powi(2)),
        ("topic.member", f32::from(pointers.has_member)),
        ("topic.phrase", best("title_phrase")),
        ("topic.quoted", best("quoted")),
        ("topic.unknown_words", unknown_words),
        ("topic.size", size),
        ("topic.unknown_size", unknown_words * size),
        ("topic.terms", (query.said().count() as f32).ln_1p()),
    ]))
}

/// Of the names such as `snake_case` that the task takes for granted: those that are defined here, and those that no file has.
fn compound_names(evidence: &Evidence, task: &Task) -> Result<(f32, f32), Changed> {
    let own: BTreeSet<_> =
        task.mentions.iter().filter(|mention| mention.defined).flat_map(|mention| &mention.parts).collect();
    let mut names = BTreeMap::<String, f32>::new();
    for mention in task.mentions.iter().filter(|mention| mention.marked).take(MAX_NAMES) {
        for name in mention.parts.iter().filter(|name| !own.contains(name)) {
            if let [_, .., whole] = &tokenize(name)[..] {
                let weight = names.entry(whole.clone()).or_default();
                *weight = weight.max(NAME_WEIGHTS[mention.zone as usize]);
            }
        }
    }
    let index = evidence.map.text()?;
    let is_defined = |name: &str| !index.postings(Field::Name, name).is_empty();
    let is_unknown = |name: &str| evidence.query.term(name).is_some_and(|term| term.files == 0);
    let weigh =
        |counts: &dyn Fn(&str) -> bool| names.iter().filter(|(name, _)| counts(name)).map(|(_, weight)| weight).sum();
    Ok((weigh(&is_defined), weigh(&is_unknown)))
}

/// Whether the task has the name of one of the product's packages or top modules.
fn names_a_package(evidence: &Evidence, task: &Task) -> Result<bool, Changed> {
    let words: BTreeSet<_> = task.mentions.iter().map(|mention| mention.parts[0].to_lowercase()).collect();
    let graph = evidence.graph;
    let manifest = graph.file_at("Cargo.toml").map(|file| evidence.map.source(file)).transpose()?.unwrap_or_default();
    let package = manifest.lines().find_map(|line| line.strip_prefix("name = \"")?.split(['"', '-', '_']).next());
    let product =
        graph.files().filter(|&(file, _)| evidence.roles[graph.file_symbol(file).id.index()] == Role::Product);
    let tops = product.filter_map(|(_, file)| Some(file.path.trim_start_matches("src/").split_once('/')?.0));
    Ok(package.into_iter().chain(tops).any(|name| words.contains(name)))
}

fn chance(features: &[Feature]) -> f32 {
    1.0 / (1.0 + (-log_odds(features)).exp())
}

fn logit(chance: f32) -> f32 {
    let chance = chance.clamp(0.01, 0.99);
    (chance / (1.0 - chance)).ln()
}
