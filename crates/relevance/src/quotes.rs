//! Finds runs of words that a task shares with source: error messages, format strings and pasted code.

use std::collections::BTreeMap;

use lodemap_graph::{FileId, SymbolId};
use lodemap_index::{Changed, Map};
use rustc_hash::FxHashMap;

use crate::role::unit;
use crate::task::{Task, Zone};

/// How many runs each symbol shares with the task. The symbols that have a run divide it among them.
#[derive(Default)]
pub(crate) struct Quotes {
    /// Two words of the title.
    pub pairs: BTreeMap<SymbolId, f32>,
    /// Three words of anything but a trace, whose frames say the same more exactly.
    pub triples: BTreeMap<SymbolId, f32>,
}

type Holders = FxHashMap<u64, Vec<SymbolId>>;

impl Quotes {
    pub(crate) fn find(map: &Map, task: &Task, files: &[FileId]) -> Result<Quotes, Changed> {
        let mut wanted = [Holders::default(), Holders::default()];
        for (zone, line) in &task.lines {
            runs(line, |runs, _| {
                let counts = [*zone == Zone::Title, *zone != Zone::Trace];
                for ((holders, run), _) in wanted.iter_mut().zip(runs).zip(counts).filter(|&(_, counts)| counts) {
                    holders.entry(run).or_default();
                }
            });
        }
        for &file in files {
            let mut symbols: Vec<_> = map.graph().symbols_in(file).collect();
            symbols.sort_by_key(|symbol| symbol.extent.start);
            let holder = |at: usize| {
                let last =
                    symbols[symbols.partition_point(|symbol| symbol.extent.range().start <= at).checked_sub(1)?];
                [last].into_iter().chain(last.ancestors()).find(|symbol| symbol.extent.range().contains(&at))
            };
            runs(&map.source(file)?, |runs, at| {
                for holders in wanted.iter_mut().zip(runs).filter_map(|(holders, run)| holders.get_mut(&run)) {
                    holders.extend(holder(at).map(|symbol| unit(map.graph(), symbol.id)));
                }
            });
        }
        let [pairs, triples] = wanted.map(shares);
        Ok(Quotes { pairs, triples })
    }
}

fn shares(holders: Holders) -> BTreeMap<SymbolId, f32> {
    let mut holders: Vec<_> = holders.into_values().collect();
    holders.sort_unstable();
    let mut shares = BTreeMap::new();
    for mut symbols in holders {
        symbols.sort_unstable();
        symbols.dedup();
        symbols.iter().for_each(|&symbol| *shares.entry(symbol).or_default() += 1.0 / symbols.len() as f32);
    }
    shares
}

/// At the end of each word, calls `found` with hashes of the last two and three, whatever their case and punctuation.
fn runs(text: &str, mut found: impl FnMut([u64; 2], usize)) {
    let mut word = 0u64;
    let mut last_word = 0u64;
    let mut last_pair = 0u64;
    for (at, byte) in text.bytes().chain([b' ']).enumerate() {
        if byte.is_ascii_alphabetic() || byte == b'_' || !byte.is_ascii() {
            word = (word ^ u64::from(byte | 0x20)).wrapping_mul(0x0100_0000_01b3);
        } else if word != 0 {
            let pair = last_word.rotate_left(21) ^ word;
            if last_word != 0 {
                found([pair, last_pair.rotate_left(21) ^ word], at - 1);
            }
            (word, last_word, last_pair) = (0, word, pair);
        }
    }
}
