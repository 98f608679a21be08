//! The sections of the documentation, with the code that each names and what it names that is gone.

use std::collections::BTreeSet;

use super::{DocSection, Gone};
use crate::{Quotes, Reply, Result, Text};
use lodemap_analysis::count;
use lodemap_analysis::target::Target;
use lodemap_surveys::docs::sections_about;

use super::Row;

const NAMED_SYMBOLS: usize = 8;

pub fn reply(quotes: Quotes, scope: &Target) -> Result<Reply> {
    let graph = quotes.snapshot.graph();
    let sections = sections_about(quotes.snapshot.map(), scope)?;

    let named: BTreeSet<_> = sections.iter().flat_map(|section| &section.names).map(|&(symbol, _)| symbol).collect();
    let gone = count(sections.iter().map(|section| section.gone.len()).sum(), "reference");
    let heading = format!(
        "{} naming {}; {gone} to code that is gone",
        count(sections.len(), "section"),
        count(named.len(), "symbol")
    );
    super::reply(quotes.sheet, scope, "sections", heading, sections, |section| Ok(DocSection::new(graph, section)))
}

impl Row for DocSection {
    fn write(&self, out: &mut Text) {
        let mut names: Vec<_> =
            self.symbols.iter().map(|id| id.split_once("::").map_or(&**id, |(_, name)| name)).collect();
        if names.len() > NAMED_SYMBOLS {
            names.splice(NAMED_SYMBOLS.., ["…"]);
        }
        let colon = if names.is_empty() { "" } else { ": " };
        out.row(&self.path, format_args!("{}:{} {}{colon}{}", self.path, self.line, self.title, names.join(", ")));
        for Gone { name, line } in &self.gone {
            out.line(format_args!("  gone, at line {line}: {name}"));
        }
    }
}
