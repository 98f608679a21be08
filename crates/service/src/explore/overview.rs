//! The default view: a definition's source with the first of all that is around it.

use std::collections::BTreeMap;
use std::iter;
use std::ops::RangeInclusive;

use lodemap_analysis::outline::members;
use lodemap_analysis::relations::Side;
use lodemap_analysis::symbols::holds;
use lodemap_analysis::target::Target;
use lodemap_analysis::{Brief, relations};
use lodemap_answer::known::Known;
use lodemap_answer::{Answer, Excerpt, Page, Quotes, Reply, Rest, Result, Step, Text, Window, flow, unread};
use lodemap_graph::SymbolRef;
use lodemap_model::{Flags, SymbolKind};
use serde::Serialize;

use super::outline::Entry;
use super::related::Section;
use super::{outline, source, view_of};
use crate::Context;

/// A longer type is shown up to its first method, and the methods by their headers.
const MAX_WHOLE_TYPE_LINES: u32 = 60;
/// A longer comment above a definition is given by its first sentence.
const MAX_DOC_LINES: u32 = 12;
const MEMBERS: usize = 60;
const NEIGHBOURS: usize = 10;
const TESTS: usize = 5;

#[derive(Serialize)]
struct Overview {
    symbol: Brief,
    /// The first sentence of a doc comment that `source` leaves out.
    #[serde(skip_serializing_if = "Option::is_none")]
    summary: Option<String>,
    #[serde(flatten)]
    source: Excerpt,
    bases: Vec<Brief>,
    members: Page<Entry>,
    #[serde(flatten)]
    sides: BTreeMap<&'static str, Section>,
    tests: Page<Brief>,
    #[serde(flatten)]
    known: Known,
}

/// How much of a definition's source is shown.
struct Cut {
    lines: RangeInclusive<u32>,
    /// How many of them are passed over as a doc comment that is too long.
    skipped_doc_lines: usize,
}

pub(super) fn reply(cx: &Context, target: Target) -> Result<Reply> {
    let quotes = cx.quotes()?;
    let Quotes { sheet, snapshot } = quotes;
    let graph = snapshot.graph();
    let symbol = match target {
        Target::Symbol(route) if route.kind == SymbolKind::Route => return flow::reply(quotes, route),
        // A file that defines nothing has no outline.
        Target::Symbol(file) if graph.symbols_in(file.file).nth(1).is_none() => {
            return source::reply(cx, file, snapshot.lines_of(file)?);
        }
        Target::Symbol(symbol) if !matches!(symbol.kind, SymbolKind::File | SymbolKind::Module) => symbol,
        container => return outline::reply(cx, container),
    };

    let mut members = if symbol.kind.is_type() { members(graph, symbol) } else { Vec::new() };
    let cut = Cut::choose(quotes, symbol, &members)?;
    let known = Known::about(sheet, cx.ledger, &cx.checkout()?, iter::once(symbol).chain(members.iter().copied()))?;
    members.retain(|&member| !holds(symbol, member) || member.line > *cut.lines.end());
    sheet.reply(&Overview::new(quotes, symbol, cut, members, known)?)
}

impl Cut {
    /// Also suggests the request that gives what is left out.
    fn choose(quotes: Quotes, symbol: SymbolRef, members: &[SymbolRef]) -> Result<Cut> {
        let Quotes { sheet, snapshot } = quotes;
        let (first, mut last) = snapshot.lines_of(symbol)?.into_inner();
        let doc_lines = symbol.start_line - first;
        let has_long_doc = doc_lines > MAX_DOC_LINES;
        if let Some(&method) = members.iter().find(|&&member| holds(symbol, member) && member.kind.is_function())
            && last - first > MAX_WHOLE_TYPE_LINES
        {
            last = (snapshot.lines_of(method)?.start() - 1).max(symbol.line);
            sheet.suggest(view_of(symbol, "source").why("with the bodies of its methods"));
        } else if has_long_doc {
            let why = format!("with its documentation, lines {first}-{}", symbol.start_line - 1);
            sheet.suggest(view_of(symbol, "source").why(why));
        }
        Ok(Cut { lines: first..=last, skipped_doc_lines: if has_long_doc { doc_lines as usize } else { 0 } })
    }
}

impl Overview {
    /// `members` are those that the source does not show.
    fn new(quotes: Quotes, symbol: SymbolRef, cut: Cut, members: Vec<SymbolRef>, known: Known) -> Result<Overview> {
        let Quotes { sheet, snapshot } = quotes;
        let graph = snapshot.graph();
        let mut sides = BTreeMap::new();
        for &side in sides_of(symbol) {
            sides.insert(side.as_str(), Section::preview(quotes, symbol, side, NEIGHBOURS)?);
        }

        if !sides.values().any(Section::denies_users) {
            unread::waive_outside(quotes, &Target::Symbol(symbol));
        }

        let tests = if symbol.flags.has(Flags::TEST) { Vec::new() } else { relations::tests(graph, symbol, TESTS) };
        let all_members = Rest::Among(view_of(symbol, "outline"));
        let all_tests = Rest::Among(Step::new("impact").arg("target", symbol));
        Ok(Overview {
            symbol: symbol.into(),
            summary: if cut.skipped_doc_lines > 0 { Some(quotes.summary(symbol)?) } else { None },
            source: quotes.folded_lines(symbol.file, cut.lines, cut.skipped_doc_lines, view_of(symbol, "source"))?,
            bases: relations::bases(graph, symbol.id).into_iter().map(|id| graph.symbol(id).into()).collect(),
            members: sheet.preview("members", members, MEMBERS, all_members, |member| Entry::new(quotes, member))?,
            sides,
            known,
            tests: sheet.preview("tests", tests, TESTS, all_tests, |id| Ok(graph.symbol(id).into()))?,
        })
    }
}

fn sides_of(symbol: SymbolRef) -> &'static [Side] {
    if symbol.kind.is_function() || symbol.kind == SymbolKind::Macro {
        &[Side::Callers, Side::Implementations, Side::Callees]
    } else {
        &[Side::References, Side::Implementations]
    }
}

impl Answer for Overview {
    fn write(&self, out: &mut Text) {
        match &self.summary {
            Some(summary) => out.line(format_args!("{}  — {summary}", self.symbol)),
            None => out.line(&self.symbol),
        }
        self.source.write(out);
        self.known.write(out);
        out.symbols(if self.sides.contains_key("callers") { "overrides:" } else { "bases:" }, &self.bases);
        if !self.members.is_empty() {
            out.heading("members:");
            outline::write_entries(&self.symbol, &self.members, out);
        }
        for side in [Side::Implementations, Side::Callers, Side::References, Side::Callees] {
            let Some(section) = self.sides.get(side.as_str()) else { continue };
            // That nothing uses it is news too.
            if !section.rows.is_empty() || matches!(side, Side::Callers | Side::References) {
                out.blank();
                section.write(out);
            }
        }
        let is_listed = |test: &Brief| self.sides.values().any(|section| section.lists(test));
        let heading = if self.tests.iter().any(is_listed) { "other tests nearby:" } else { "nearest tests:" };
        out.symbols(heading, self.tests.iter().filter(|test| !is_listed(test)));
    }

    fn windows(&self) -> Vec<&Window> {
        let mut windows = vec![self.source.window(), &self.members.window];
        windows.extend(self.known.windows());
        windows.extend(self.sides.values().map(|section| &section.rows.window));
        windows.push(&self.tests.window);
        windows
    }
}
