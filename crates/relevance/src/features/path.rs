//! What the task says of a file's path.

use lodemap_index::Changed;
use lodemap_index::text::{Field, tokenize};
use lodemap_languages::folder_stems;

use crate::evidence::Evidence;
use crate::search::rarity;
use crate::weights::Feature;

/// A router that goes by folders gives these names to the files in each.
const ROUTED_STEMS: [&str; 6] = ["+layout", "+page", "+server", "layout", "page", "route"];
/// What a word counts for that only starts or ends as the task's does.
const NEARLY: f32 = 0.6;
/// The rarity of a word that few paths have.
const RARE: f32 = 5.0;

impl Evidence<'_> {
    pub(super) fn path_features(&self, path: &str) -> Result<Vec<Feature>, Changed> {
        let index = self.map.text()?;
        let rarity = |term: &str| rarity(index.postings(Field::Path, term).len(), self.graph.files().len());
        let in_title = |term: &str| self.query.term(term).map_or(0.0, |term| term.title_weight);

        let path = without_folder_stems(path.rsplit_once('.').map_or(path, |(path, _)| path));
        let mut terms = tokenize(path.split_once('/').map_or(path, |(_, below_top)| below_top));
        terms.dedup();
        let in_task: f32 = terms.iter().map(|term| self.query.loose_weight(term)).sum();

        let (folders, stem) = folders_and_stem(path);
        let stem = parts(stem);
        let rarities: Vec<f32> = stem.iter().map(|part| rarity(part)).collect();
        let said: f32 = self.said_parts(&stem).iter().zip(&rarities).map(|(said, rarity)| said * rarity).sum();
        let mut folders = tokenize(folders);
        folders.retain(|term| in_title(term) > 0.0 && !stem.contains(term));
        folders.sort_unstable();
        folders.dedup();
        let whole = tokenize(path);
        let in_scope = self.scope.iter().filter(|term| whole.contains(term)).count();
        Ok(self.weights.apply([
            ("path_in_task", in_task / terms.len().max(1) as f32),
            ("path_share", self.share_of_title(path)),
            ("stem_in_task", said / rarities.iter().sum::<f32>().max(f32::MIN_POSITIVE)),
            ("folder_in_title", folders.iter().map(|term| in_title(term) * rarity(term)).sum::<f32>() / RARE),
            ("in_scope", in_scope as f32 / self.scope.len().max(1) as f32),
        ]))
    }

    /// How far the task says each part of a name. It may run two together, as "Opencage" does of `OpenCageGeocoder`.
    fn said_parts(&self, parts: &[String]) -> Vec<f32> {
        let is_near = |part: &str, word: &str| {
            part.len() >= 3
                && word.len() >= 4
                && (word.starts_with(part) || part.starts_with(word) || part.ends_with(word))
        };
        let alone = |part: &String| match self.query.term(part) {
            Some(_) => 1.0,
            None => NEARLY * f32::from(self.query.said().any(|term| is_near(part, &term.text))),
        };
        let mut said: Vec<f32> = parts.iter().map(alone).collect();
        for (at, pair) in parts.windows(2).enumerate() {
            if tokenize(&pair.concat()).iter().any(|joined| self.query.term(joined).is_some()) {
                said[at..at + 2].fill(1.0);
            }
        }
        said
    }
}

/// The terms of a name, without those that join them.
fn parts(name: &str) -> Vec<String> {
    let of_word = |word| {
        let mut terms = tokenize(word);
        terms.truncate(terms.len().saturating_sub(1).max(1));
        terms
    };
    name.split(|c: char| !c.is_alphanumeric()).flat_map(of_word).collect()
}

/// The last name of a path that says something is its stem.
fn folders_and_stem(path: &str) -> (&str, &str) {
    match path.rsplit_once('/') {
        Some((folders, stem)) if ROUTED_STEMS.contains(&stem) => folders.rsplit_once('/').unwrap_or(("", folders)),
        split => split.unwrap_or(("", path)),
    }
}

/// A path that has no ending, less the last segments that only stand for their folder.
fn without_folder_stems(mut path: &str) -> &str {
    for stem in folder_stems() {
        while let Some(folder) = path.strip_suffix(stem).and_then(|rest| rest.strip_suffix('/')) {
            path = folder;
        }
    }
    path
}
