//! An affected symbol, with how it depends on the one before.

use std::fmt;

use lodemap_analysis::Brief;
use lodemap_analysis::symbols::is_public;
use lodemap_graph::{CodeGraph, HUB_DEPENDENTS, Reached};
use lodemap_model::{Confidence, Flags, Language};
use serde::Serialize;

use crate::Text;
use crate::link::Link;
use crate::text::TOP_LEVEL;

#[derive(Debug, Serialize)]
pub(super) struct Affected {
    #[serde(flatten)]
    pub(super) symbol: Brief,
    pub(super) depth: u32,
    /// That of the weakest step from the change.
    confidence: Confidence,
    /// `None` if it uses something that the graph does not hold: a removed symbol, a file that is not code.
    edge: Option<Link>,
    /// It is far away, or only a hub or weak steps lead to it.
    pub(super) remote: bool,
    public: bool,
    entry_point: bool,
    test_code: bool,
    /// How many symbols outside the tests use it directly.
    dependents: usize,
}

impl Affected {
    pub(super) fn new(graph: &CodeGraph, reached: Reached) -> Affected {
        let symbol = graph.symbol(reached.id);
        Affected {
            symbol: symbol.into(),
            depth: reached.depth,
            confidence: reached.confidence,
            edge: reached.step.map(|step| Link::new(graph, step)),
            remote: reached.is_remote(),
            public: is_public(symbol),
            entry_point: symbol.flags.has(Flags::ENTRY_POINT),
            test_code: symbol.flags.has(Flags::TEST_CODE),
            dependents: graph.fan_in(reached.id),
        }
    }

    /// Its row in a digest, which does not say what is public.
    pub(super) fn write_row(&self, out: &mut Text) {
        out.site(&self.symbol.path, self.line(), self.owner(), format_args!(" {}{}", self.phrase(), self.marks(false)));
    }

    /// That of the use, if there is one in the symbol's file.
    fn line(&self) -> u32 {
        self.edge.as_ref().filter(|edge| edge.path == self.symbol.path).map_or(self.symbol.line, |edge| edge.line)
    }

    fn owner(&self) -> &str {
        match self.symbol.qualified() {
            "" if Language::of_path(&self.symbol.path).is_some() => TOP_LEVEL,
            name => name,
        }
    }

    fn phrase(&self) -> &str {
        self.edge.as_ref().map_or("uses what changed", |edge| &edge.phrase)
    }

    fn marks(&self, is_public: bool) -> String {
        let hub = format!("hub of {}", self.dependents);
        let marks = [
            (!self.confidence.is_asserted(), "possible"),
            (self.entry_point, "entry point"),
            (is_public, "public"),
            (self.dependents > HUB_DEPENDENTS, &hub),
        ];
        let marks: Vec<_> = marks.into_iter().filter_map(|(holds, mark)| holds.then_some(mark)).collect();
        if marks.is_empty() { String::new() } else { format!(" [{}]", marks.join(", ")) }
    }
}

impl fmt::Display for Affected {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let place = format!("{}:{} {}", self.symbol.path, self.line(), self.owner());
        write!(f, "{} {}{}", place.trim_end(), self.phrase(), self.marks(self.public))
    }
}
