//! `explore`: one target, seen from a chosen side.

mod outline;
mod overview;
mod path;
mod related;

use std::ops::RangeInclusive;

use lodemap_analysis::Brief;
use lodemap_analysis::relations::Side;
use lodemap_analysis::target::typed_lines;
use lodemap_answer::known::Known;
use lodemap_answer::{Answer, Code, Error, Excerpt, Reply, Result, Step, Text, Window};
use lodemap_graph::SymbolRef;
use lodemap_model::SymbolKind;
use serde::Serialize;

use crate::rule::Ruled;
use crate::{Context, survey};

const LINES_AROUND: u32 = 20;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Explore {
    /// A name (Flask.run, app::Server::new), a path, PATH:LINE or an id
    #[arg(default_value = ".", hide_default_value = true)]
    target: String,
    /// One side only, in full
    #[arg(long, ignore_case = true)]
    view: Option<View>,
    /// Where a path ends
    #[arg(long, value_name = "TARGET", needed_if("view", "path"))]
    to: Option<String>,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum, serde::Deserialize)]
#[serde(rename_all = "kebab-case")]
enum View {
    /// The source alone
    Source,
    /// What a type, file or folder holds
    Outline,
    /// What calls it, from the certain to the possible
    Callers,
    /// What it calls
    Callees,
    /// The subtypes of a type, or the methods that override a method
    Implementations,
    /// Every use, with imports and types in signatures
    References,
    /// The main parts in layers, with what each uses
    Modules,
    /// Files that import each other
    Cycles,
    /// Definitions that nothing is seen to use
    Unused,
    /// Functions with the same structure
    Twins,
    /// Files by churn and centrality
    Hotspots,
    /// Doc sections with the code that they name, and what is gone
    Docs,
    /// The shortest chains by which it depends on the target `to`
    Path,
}

impl Explore {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        let symbol = || cx.symbol(&self.target);
        if matches!(self.view, None | Some(View::Source))
            && self.to.is_none()
            && let Some(typed) = typed_lines(&self.target)
            && let symbol = symbol()?
            && let Some(lines) = stretch(symbol, typed)
        {
            cx.quotes()?.reveal(symbol.file)?;
            return source(cx, symbol, lines);
        }
        match self.view.or(self.to.as_ref().map(|_| View::Path)) {
            None => overview::reply(cx, cx.target(&self.target)?),
            Some(View::Path) => path::reply(cx, &self.target, self.to.as_deref().unwrap_or_default()),
            Some(_) if self.to.is_some() => {
                Err(Error::new(Code::InvalidArgument, "`to` belongs to the view `path`", "leave out one of the two"))
            }
            Some(View::Source) => symbol().and_then(|symbol| source(cx, symbol, cx.snapshot()?.lines_of(symbol)?)),
            Some(View::Outline) => outline::reply(cx, cx.target(&self.target)?),
            Some(View::Callers) => related::reply(cx, symbol()?, Side::Callers),
            Some(View::Callees) => related::reply(cx, symbol()?, Side::Callees),
            Some(View::Implementations) => related::reply(cx, symbol()?, Side::Implementations),
            Some(View::References) => related::reply(cx, symbol()?, Side::References),
            Some(View::Modules) => survey::modules::reply(cx, &cx.target(&self.target)?),
            Some(View::Cycles) => survey::cycles::reply(cx, &cx.target(&self.target)?),
            Some(View::Unused) => survey::unused::reply(cx, &cx.target(&self.target)?),
            Some(View::Twins) => survey::twins::reply(cx, &cx.target(&self.target)?),
            Some(View::Hotspots) => survey::hotspots::reply(cx, &cx.target(&self.target)?),
            Some(View::Docs) => survey::docs::reply(cx, &cx.target(&self.target)?),
        }
    }
}

#[derive(Serialize)]
struct Source {
    symbol: Brief,
    #[serde(flatten)]
    source: Excerpt,
    #[serde(flatten)]
    known: Known,
}

/// The lines to show in place of `symbol`: a range that was typed, or those around a line that is in no definition.
fn stretch(symbol: SymbolRef, (first, last): (u32, Option<u32>)) -> Option<RangeInclusive<u32>> {
    match last {
        Some(last) => Some(first..=last.max(first)),
        None if symbol.kind == SymbolKind::File => {
            Some(first.saturating_sub(LINES_AROUND)..=first.saturating_add(LINES_AROUND))
        }
        None => None,
    }
}

fn source(cx: &Context, symbol: SymbolRef, lines: RangeInclusive<u32>) -> Result<Reply> {
    if symbol.kind == SymbolKind::File {
        cx.quotes()?.reveal(symbol.file)?;
    }
    let source = cx.quotes()?.excerpt_lines(symbol.file, lines.clone(), cx.options.offset, Step::again())?;
    let shown =
        cx.graph()?.symbols_in(symbol.file).filter(|inner| inner.id != symbol.id && lines.contains(&inner.line));
    cx.sheet.reply(&Source { symbol: symbol.into(), source, known: known(cx, [symbol].into_iter().chain(shown))? })
}

impl Answer for Source {
    fn write(&self, out: &mut Text) {
        out.line(&self.symbol);
        self.source.write(out);
        if self.source.window().is_empty() {
            out.line("the file is empty");
        }
        self.known.write(out);
    }

    fn windows(&self) -> Vec<&Window> {
        [self.source.window()].into_iter().chain(self.known.windows()).collect()
    }
}

/// The request for one view of a symbol.
fn view_of(symbol: SymbolRef, view: &str) -> Step {
    Step::new("explore").arg("target", symbol).option("view", view)
}

/// The findings and the notes on some code, of which the first symbol is what was asked about.
fn known<'g>(cx: &Context, symbols: impl Iterator<Item = SymbolRef<'g>>) -> Result<Known> {
    Known::about(cx.sheet, cx.ledger, &cx.checkout()?, symbols)
}
