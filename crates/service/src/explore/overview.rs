//! The default view: a definition's source with the first of all that is around it.

use std::collections::BTreeMap;

use lodemap_analysis::outline::members;
use lodemap_analysis::relations::Side;
use lodemap_analysis::symbols::holds;
use lodemap_analysis::target::Target;
use lodemap_analysis::{Brief, relations};
use lodemap_answer::known::Known;
use lodemap_answer::{Answer, Excerpt, Page, Reply, Rest, Result, Step, Text, Window};
use lodemap_graph::SymbolRef;
use lodemap_model::{Flags, SymbolKind};
use serde::Serialize;

use super::outline::Entry;
use super::related::Section;
use super::{outline, view_of};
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

pub(super) fn reply(cx: &Context, target: Target) -> Result<Reply> {
    let graph = cx.graph()?;
    match target {
        Target::Symbol(file) if graph.symbols_in(file.file).nth(1).is_none() => {
            super::source(cx, file, cx.snapshot()?.lines_of(file)?)
        }
        Target::Symbol(symbol) if !matches!(symbol.kind, SymbolKind::File | SymbolKind::Module) => {
            cx.sheet.reply(&Overview::new(cx, symbol)?)
        }
        container => outline::reply(cx, container),
    }
}

impl Overview {
    fn new(cx: &Context, symbol: SymbolRef) -> Result<Overview> {
        let graph = cx.graph()?;
        let mut members = if symbol.kind.is_type() { members(graph, symbol) } else { Vec::new() };
        let (first, mut last) = cx.snapshot()?.lines_of(symbol)?.into_inner();
        let has_long_doc = symbol.start_line - first > MAX_DOC_LINES;
        let passed = if has_long_doc { (symbol.start_line - first) as usize } else { 0 };
        let is_inside = |member: &SymbolRef| holds(symbol, *member);
        if let Some(&method) = members.iter().find(|member| is_inside(member) && member.kind.is_function())
            && last - first > MAX_WHOLE_TYPE_LINES
        {
            last = (cx.snapshot()?.lines_of(method)?.start() - 1).max(symbol.line);
            cx.sheet.suggest(view_of(symbol, "source").why("with the bodies of its methods"));
        } else if has_long_doc {
            cx.sheet.suggest(view_of(symbol, "source").why("with its documentation"));
        }
        let known = super::known(cx, [symbol].into_iter().chain(members.iter().copied()))?;
        members.retain(|member| !is_inside(member) || member.line > last);

        let mut sides = BTreeMap::new();
        let is_callable = symbol.kind.is_function() || symbol.kind == SymbolKind::Macro;
        let users = if is_callable { Side::Callers } else { Side::References };
        for side in [users, Side::Implementations].into_iter().chain(is_callable.then_some(Side::Callees)) {
            sides.insert(side.as_str(), Section::preview(cx, symbol, side, NEIGHBOURS)?);
        }
        let tests = if symbol.flags.has(Flags::TEST) { Vec::new() } else { relations::tests(graph, symbol, TESTS) };
        let all_members = Rest::Among(view_of(symbol, "outline"));
        let all_tests = Rest::Among(Step::new("impact").arg("target", symbol));
        Ok(Overview {
            symbol: symbol.into(),
            summary: has_long_doc.then(|| cx.quotes()?.summary(symbol)).transpose()?,
            source: cx.quotes()?.excerpt_lines(symbol.file, first..=last, passed, view_of(symbol, "source"))?,
            bases: relations::bases(graph, symbol.id).into_iter().map(|id| graph.symbol(id).into()).collect(),
            members: cx.sheet.preview("members", members, MEMBERS, all_members, |member| Entry::new(cx, member))?,
            sides,
            known,
            tests: cx.sheet.preview("tests", tests, TESTS, all_tests, |id| Ok(graph.symbol(id).into()))?,
        })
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
        if !self.bases.is_empty() {
            out.heading(if self.sides.contains_key("callers") { "overrides:" } else { "bases:" });
            self.bases.iter().for_each(|base| out.line(base));
        }
        if !self.members.is_empty() {
            out.heading("members:");
            outline::write_entries(&self.symbol, &self.members, out);
        }
        for side in [Side::Implementations, Side::Callers, Side::References, Side::Callees] {
            let is_news =
                |section: &&Section| !section.rows.is_empty() || matches!(side, Side::Callers | Side::References);
            if let Some(section) = self.sides.get(side.as_str()).filter(is_news) {
                out.blank();
                section.write(out);
            }
        }
        if !self.tests.is_empty() {
            out.heading("nearest tests:");
            self.tests.iter().for_each(|test| out.line(test));
        }
    }

    fn windows(&self) -> Vec<&Window> {
        let sides = self.sides.values().map(|section| &section.rows.window);
        [self.source.window(), &self.members.window]
            .into_iter()
            .chain(self.known.windows())
            .chain(sides)
            .chain([&self.tests.window])
            .collect()
    }
}
