//! Gives each candidate its chance, and each file the sum of those in it.

use std::collections::{BTreeMap, BTreeSet};

use lodemap_graph::{FileId, SymbolId};
use lodemap_index::Changed;

use super::{Candidate, RankedFile};
use crate::evidence::{Evidence, strongest};
use crate::role::unit;
use crate::weights::{Feature, log_odds};

/// A candidate that is this many times less likely than the best, as a power of e, has the temperature 0.
const COLDEST: f32 = 8.0;
/// In this many of the likeliest files, a function is a candidate without a word of the task.
const FILES_IN_FULL: usize = 8;
const MAX_FUNCTIONS_OF_FILE: usize = 150;

/// The likeliest first.
pub(super) fn candidates(evidence: &Evidence, pinned: &[SymbolId]) -> Result<Vec<Candidate>, Changed> {
    let mut scales = Scales { evidence, of_files: BTreeMap::new(), weighed: BTreeMap::new() };
    scales.add(evidence.candidates(pinned))?;
    for file in scales.likeliest_files() {
        let functions = evidence.graph.symbols_in(file).filter(|symbol| symbol.kind.is_function());
        let outermost = functions.filter(|&function| unit(evidence.graph, function.id) == function.id);
        // Where there are too many, the long ones do most of the work.
        let lengths = outermost.map(|function| (function.id, function.extent.range().len() as f32));
        scales.add(strongest(lengths, MAX_FUNCTIONS_OF_FILE))?;
    }

    let mut weighed = Vec::from_iter(scales.weighed);
    weighed.sort_by(|(_, a), (_, b)| b.log_odds.total_cmp(&a.log_odds));
    let top = weighed.first().map_or(0.0, |(_, best)| best.log_odds);
    let total: f32 = weighed.iter().map(|(_, other)| (other.log_odds - top).exp()).sum();
    let candidate = |(symbol, Weighed { log_odds, features })| Candidate {
        symbol,
        chance: (log_odds - top).exp() / total,
        matching: matching(log_odds - top),
        features,
    };
    Ok(weighed.into_iter().map(candidate).collect())
}

/// The likeliest first.
pub(super) fn files(evidence: &Evidence, candidates: &[Candidate]) -> Vec<RankedFile> {
    let files =
        summed(candidates.iter().map(|candidate| (evidence.graph.symbol(candidate.symbol).file, candidate.chance)));
    let likeliest = files.first().map_or(1.0, |&(_, chance)| chance);
    let ranked =
        |(file, chance): (FileId, f32)| RankedFile { file, chance, matching: matching((chance / likeliest).ln()) };
    files.into_iter().map(ranked).collect()
}

struct Scales<'e> {
    evidence: &'e Evidence<'e>,
    of_files: BTreeMap<FileId, Vec<Feature>>,
    weighed: BTreeMap<SymbolId, Weighed>,
}

struct Weighed {
    log_odds: f32,
    features: Vec<Feature>,
}

impl Scales<'_> {
    fn add(&mut self, symbols: impl IntoIterator<Item = SymbolId>) -> Result<(), Changed> {
        let graph = self.evidence.graph;
        for symbol in symbols.into_iter().map(|id| graph.symbol(id)) {
            if !self.of_files.contains_key(&symbol.file) {
                self.of_files.insert(symbol.file, self.evidence.file_features(graph.file_symbol(symbol.file))?);
            }
            if !self.weighed.contains_key(&symbol.id) {
                let mut features = self.evidence.symbol_features(symbol)?;
                features.extend(&self.of_files[&symbol.file]);
                self.weighed.insert(symbol.id, Weighed { log_odds: log_odds(&features), features });
            }
        }
        Ok(())
    }

    /// By their candidates so far, and by what speaks for them as files, since some have none but themselves.
    fn likeliest_files(&self) -> BTreeSet<FileId> {
        let Evidence { graph, roles, .. } = self.evidence;
        let top = self.weighed.values().map(|weighed| weighed.log_odds).fold(f32::MIN, f32::max);
        let by_candidates =
            summed(self.weighed.iter().map(|(&id, weighed)| (graph.symbol(id).file, (weighed.log_odds - top).exp())));
        let shipped = self.of_files.iter().filter(|&(&file, _)| roles[graph.file_symbol(file).id.index()].is_shipped());
        let as_files = summed(shipped.map(|(&file, features)| (file, log_odds(features))));
        [by_candidates, as_files]
            .iter()
            .flat_map(|files| files.iter().take(FILES_IN_FULL))
            .map(|&(file, _)| file)
            .collect()
    }
}

/// Each file with the sum of its numbers, the greatest first.
fn summed(numbers: impl Iterator<Item = (FileId, f32)>) -> Vec<(FileId, f32)> {
    let mut sums = BTreeMap::<FileId, f32>::new();
    numbers.for_each(|(file, number)| *sums.entry(file).or_default() += number);
    let mut sums = Vec::from_iter(sums);
    sums.sort_by(|(_, sum), (_, other)| other.total_cmp(sum));
    sums
}

fn matching(log_odds_to_best: f32) -> f32 {
    (1.0 + log_odds_to_best / COLDEST).max(0.0)
}
