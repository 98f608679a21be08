//! The fitted weights, which `benches/fit.py` writes.

use std::sync::LazyLock;

use rustc_hash::FxHashMap;

/// A measurement by its name in `weights.txt`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Feature {
    pub name: &'static str,
    pub value: f32,
    /// What it adds to the log of the odds.
    pub effect: f32,
}

/// Each weight for a short task and for a long one. A line with one number has it for both.
static TABLE: LazyLock<FxHashMap<&str, [f32; 2]>> = LazyLock::new(|| {
    let entry = |line: &'static str| {
        let mut words = line.split('#').next()?.split_whitespace();
        let name = words.next()?;
        let short = words.next()?.parse().ok()?;
        let long = words.next().map_or(Ok(short), str::parse).ok()?;
        Some((name, [short, long]))
    };
    include_str!("../weights.txt").lines().filter_map(entry).collect()
});

/// The weights for one task. A report of a page has many words of any long function by chance, and a line has not.
#[derive(Clone, Copy)]
pub(crate) struct Weights {
    /// From 0 for a short task to 1 for a long one.
    length: f32,
}

impl Weights {
    pub(crate) fn for_task(terms: usize) -> Weights {
        let short = limit("limit.short").ln_1p();
        let long = limit("limit.long").ln_1p();
        Weights { length: (((terms as f32).ln_1p() - short) / (long - short)).clamp(0.0, 1.0) }
    }

    pub(crate) fn apply<const N: usize>(self, values: [(&'static str, f32); N]) -> Vec<Feature> {
        let feature = |(name, value)| {
            let [short, long] = row(name);
            Feature { name, value, effect: value * (short + self.length * (long - short)) }
        };
        values.into_iter().map(feature).collect()
    }
}

pub(crate) fn limit(name: &str) -> f32 {
    row(name)[0]
}

pub(crate) fn log_odds(features: &[Feature]) -> f32 {
    features.iter().map(|feature| feature.effect).sum()
}

fn row(name: &str) -> [f32; 2] {
    TABLE.get(name).copied().unwrap_or_default()
}
