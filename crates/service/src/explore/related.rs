//! The lists of callers, callees, implementations and references.

use std::collections::BTreeMap;

use lodemap_analysis::relations::{Neighbour, Relation, Side, unlisted_calls};
use lodemap_analysis::target::Target;
use lodemap_analysis::unseen::doubt;
use lodemap_analysis::{Brief, count};
use lodemap_answer::{Answer, Page, Quotes, Reply, Rest, Result, Step, Text, Window, unread, with_signature};
use lodemap_graph::SymbolRef;
use lodemap_model::{Confidence, EdgeKind, Flags};
use serde::Serialize;

use super::view_of;

const DEFAULT_LIMIT: usize = 100;
/// A preview in text has room for so many tests and possible neighbours after the others.
const LESSER_ROWS: usize = 3;
/// The uses by one symbol whose text is given.
const QUOTED_SITES: usize = 3;
/// In a preview, the further uses whose line numbers the text form gives.
const NUMBERED_SITES: usize = 12;
/// In a list of its own, one symbol's line numbers take up to about half of the budget.
const BUDGET_PER_NUMBER: usize = 16;

/// One side of a symbol. It serialises as its list.
#[derive(Serialize)]
#[serde(transparent)]
pub(super) struct Section {
    pub(super) rows: Page<Row>,
    #[serde(skip)]
    side: Side,
    #[serde(skip)]
    counts: BTreeMap<Relation, usize>,
    /// Why the list may be incomplete.
    #[serde(skip)]
    doubt: Option<String>,
}

#[derive(Serialize)]
pub(super) struct Row {
    #[serde(flatten)]
    symbol: Brief,
    relation: Relation,
    confidence: &'static str,
    via: &'static str,
    /// The declaration or subtype between the two.
    #[serde(skip_serializing_if = "Option::is_none")]
    through: Option<String>,
    /// A callee's header.
    #[serde(skip_serializing_if = "Option::is_none")]
    signature: Option<String>,
    /// The file that the sites are in.
    site_path: String,
    sites: Vec<Site>,
    /// How many of the sites that are not quoted the text form gives.
    #[serde(skip)]
    numbered: usize,
}

#[derive(Serialize)]
struct Site {
    line: u32,
    #[serde(skip_serializing_if = "Option::is_none")]
    text: Option<String>,
}

#[derive(Serialize)]
struct Related {
    symbol: Brief,
    #[serde(flatten)]
    section: BTreeMap<&'static str, Section>,
    total: usize,
    /// Nothing else in the repository can be on this side, short of reflection.
    complete: bool,
}

pub(super) fn reply(quotes: Quotes, symbol: SymbolRef, side: Side) -> Result<Reply> {
    let sheet = quotes.sheet;
    let numbered = sheet.budget() / BUDGET_PER_NUMBER;
    let row = |neighbour| Ok(Row { numbered, ..Row::new(quotes, side, neighbour, QUOTED_SITES)? });
    let section =
        Section::new(quotes, symbol, side, |neighbours| sheet.page(side.as_str(), neighbours, DEFAULT_LIMIT, row))?;

    let is_cut = |row: &Row| row.sites.iter().filter(|site| site.text.is_none()).count() > numbered;
    if side != Side::Callees && !sheet.form.json && section.rows.iter().any(is_cut) {
        sheet.suggest(Step::again().option("budget", 0).why("every line"));
    }

    // Only for implementations are the files that were not read in full never searched for the name.
    if side != Side::Implementations && !section.denies_users() {
        unread::waive_outside(quotes, &Target::Symbol(symbol));
    }

    let total = section.rows.total();
    let complete = section.doubt.is_none() && !section.counts.contains_key(&Relation::Value);
    let section = BTreeMap::from([(side.as_str(), section)]);
    sheet.reply(&Related { symbol: symbol.into(), section, total, complete })
}

impl Answer for Related {
    fn write(&self, out: &mut Text) {
        out.line(&self.symbol);
        for section in self.section.values() {
            section.write(out);
        }
    }

    fn windows(&self) -> Vec<&Window> {
        self.section.values().map(|section| &section.rows.window).collect()
    }
}

impl Section {
    /// The first few of a side, for an answer that shows several.
    pub(super) fn preview(quotes: Quotes, symbol: SymbolRef, side: Side, limit: usize) -> Result<Section> {
        let rest = Rest::Later(view_of(symbol, side.as_str()));
        let row = |neighbour| Row::new(quotes, side, neighbour, 1);
        let is_main = |neighbour: &Neighbour| {
            let is_test = quotes.snapshot.graph().symbol(neighbour.symbol).flags.has(Flags::TEST_CODE);
            neighbour.relation != Relation::Possible && (!is_test || symbol.flags.has(Flags::TEST_CODE))
        };
        Section::new(quotes, symbol, side, |neighbours| {
            let main = neighbours.iter().rposition(is_main).map_or(0, |last| last + 1);
            let limit = if quotes.sheet.form.json { limit } else { limit.min(main + LESSER_ROWS) };
            quotes.sheet.preview(side.as_str(), neighbours, limit, rest, row)
        })
    }

    fn new(
        quotes: Quotes,
        symbol: SymbolRef,
        side: Side,
        page: impl FnOnce(Vec<Neighbour>) -> Result<Page<Row>>,
    ) -> Result<Section> {
        let Quotes { sheet, snapshot } = quotes;
        let graph = snapshot.graph();
        let neighbours = side.of(graph, symbol);
        let mut counts = BTreeMap::new();
        for neighbour in &neighbours {
            *counts.entry(neighbour.relation).or_default() += 1;
        }

        let doubt = match side {
            Side::Callers | Side::References => doubt(snapshot, symbol, sheet.gaps)?,
            Side::Callees => match unlisted_calls(graph, symbol) {
                0 => None,
                calls => Some(format!("{} on a value of unknown type could go to many places", count(calls, "call"))),
            },
            Side::Implementations => None,
        };
        if let Some(doubt) = &doubt {
            sheet.gaps.add(format!("{} may be missing: {doubt}", side.as_str()));
        }
        Ok(Section { rows: page(neighbours)?, side, counts, doubt })
    }

    /// Whether it says that nothing uses the symbol.
    pub(super) fn denies_users(&self) -> bool {
        matches!(self.side, Side::Callers | Side::References) && self.counts.is_empty() && self.doubt.is_none()
    }

    pub(super) fn lists(&self, symbol: &Brief) -> bool {
        self.rows.iter().any(|row| row.symbol == *symbol)
    }

    pub(super) fn write(&self, out: &mut Text) {
        let side = self.side.as_str();
        if self.counts.is_empty() {
            let verdict = if self.doubt.is_some() { "unknown" } else { "none in this repository" };
            out.line(format_args!("{side}: {verdict}"));
            return;
        }
        let counts: Vec<String> =
            self.counts.iter().map(|(relation, number)| format!("{number} {}", words(*relation))).collect();
        out.line(format_args!("{side}: {}", counts.join(", ")));
        for row in self.rows.iter() {
            row.write(out);
        }
    }
}

fn words(relation: Relation) -> &'static str {
    match relation {
        Relation::Direct => "direct",
        Relation::Implicit => "implicit",
        Relation::Indirect => "indirect",
        Relation::Value => "as a value",
        Relation::Subtype => "by inheritance",
        Relation::Import => "by import",
        Relation::Possible => "possible",
    }
}

impl Row {
    /// Up to `quoted` of its sites come with their text.
    fn new(quotes: Quotes, side: Side, neighbour: Neighbour, quoted: usize) -> Result<Row> {
        let graph = quotes.snapshot.graph();
        let Neighbour { symbol, relation, edges } = neighbour;
        let symbol = graph.symbol(symbol);
        let first = edges[0];
        let quoted = match first.kind {
            _ if side == Side::Callees => 0,
            EdgeKind::Overrides => 0,
            _ if symbol.flags.has(Flags::TEST_CODE) => 1,
            _ => quoted,
        };
        let sites = edges.iter().enumerate().map(|(index, edge)| {
            let text = if index < quoted { Some(quotes.snippet(edge.file, edge.line)?) } else { None };
            Ok(Site { line: edge.line, text })
        });
        Ok(Row {
            symbol: symbol.into(),
            relation,
            confidence: edges.iter().map(|edge| edge.confidence).fold(Confidence::Possible, Ord::min).as_str(),
            via: first.via.as_str(),
            through: (relation == Relation::Indirect).then(|| graph.symbol(first.to).to_string()),
            signature: if side == Side::Callees { Some(quotes.signature(symbol)?) } else { None },
            site_path: graph.file(first.file).path.to_string(),
            sites: sites.collect::<Result<_>>()?,
            numbered: NUMBERED_SITES,
        })
    }

    fn write(&self, out: &mut Text) {
        let tag = self.tag();
        let path = &self.site_path;
        let quoted: Vec<(u32, &str)> =
            self.sites.iter().map_while(|site| Some((site.line, site.text.as_deref()?))).collect();
        if quoted.is_empty() {
            let signature = self.signature.as_deref().unwrap_or_default();
            out.row(&self.symbol.path, format_args!("{}{tag}", with_signature(&self.symbol, signature)));
        }
        for (index, (line, text)) in quoted.iter().enumerate() {
            let is_last = index + 1 == quoted.len();
            let rest = if is_last { also(&self.sites[quoted.len()..], self.numbered) } else { String::new() };
            if index == 0 {
                out.site(path, *line, self.symbol.qualified(), format_args!("{tag}: {text}{rest}"));
            } else {
                out.row(path, format_args!("{path}:{line}: {text}{rest}"));
            }
        }
    }

    fn tag(&self) -> String {
        match (self.relation, &self.through) {
            (_, Some(id)) => format!(" [through {}]", id.split_once("::").map_or(&**id, |(_, name)| name)),
            (Relation::Implicit | Relation::Value, _) => format!(" [{}]", self.via),
            (Relation::Possible, _) => " [possible]".to_owned(),
            _ => String::new(),
        }
    }
}

/// The lines of sites whose text is not given.
fn also(sites: &[Site], most: usize) -> String {
    let numbers: Vec<String> = sites.iter().take(most).map(|site| site.line.to_string()).collect();
    match sites.len() - numbers.len() {
        _ if sites.is_empty() => String::new(),
        0 => format!("  (also {})", numbers.join(", ")),
        rest => format!("  (also {} and {rest} more)", numbers.join(", ")),
    }
}
