//! A map's figures, small enough to head its cache.

use std::collections::BTreeMap;
use std::time::SystemTime;

use bitcode::{Decode, Encode};
use lodemap_graph::CallTotals;
use lodemap_model::Language;
use lodemap_system::since_epoch;

use super::Map;
use crate::text::is_unparsed;

#[derive(Clone, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Stats {
    pub revision: String,
    /// Seconds since the Unix epoch.
    pub built_at: u64,
    pub files: usize,
    /// How many of the files are in each language that is parsed.
    pub languages: BTreeMap<Language, usize>,
    /// How many are programs in any other language.
    pub unparsed: usize,
    /// Files count as symbols.
    pub symbols: usize,
    pub edges: usize,
    pub skipped: usize,
    pub problems: usize,
    calls: [usize; 4],
}

impl Stats {
    pub fn calls(&self) -> CallTotals {
        let [internal, foreign, indirect, unresolved] = self.calls;
        CallTotals { internal, foreign, indirect, unresolved }
    }
}

impl Map {
    pub fn stats(&self) -> Stats {
        self.stats.get_or_init(|| self.count()).clone()
    }

    fn count(&self) -> Stats {
        let graph = self.graph();
        let mut languages = BTreeMap::new();
        for language in graph.files().filter_map(|(_, file)| file.outline.language) {
            *languages.entry(language.without_dialect()).or_default() += 1;
        }
        let links: usize = graph.files().map(|(_, file)| file.links.links.len()).sum();
        let CallTotals { internal, foreign, indirect, unresolved } = graph.call_totals();
        Stats {
            revision: self.revision().to_owned(),
            built_at: since_epoch(SystemTime::now()).as_secs(),
            files: graph.files().len(),
            languages,
            unparsed: graph.files().filter(|(_, file)| is_unparsed(&file.path)).count(),
            symbols: graph.symbol_count(),
            // Every symbol but a file has a `contains` edge from its parent.
            edges: links + graph.symbol_count() - graph.files().len(),
            skipped: self.skipped().len(),
            problems: self.problems().len(),
            calls: [internal, foreign, indirect, unresolved],
        }
    }
}
