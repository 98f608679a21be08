//! `explore`: a target or several, seen from a chosen side.

mod outline;
mod overview;
mod related;
mod source;

use clap::ValueEnum;
use lodemap_analysis::relations::Side;
use lodemap_analysis::target::{Target, covered, typed_lines};
use lodemap_answer::{Code, Error, Quotes, Reply, Result, Step, chains, flow, path, survey};
use lodemap_graph::SymbolRef;
use lodemap_selectors::chains::{Sink, between};
use lodemap_selectors::{Match, Selector};

use crate::constraint::Ruled;
use crate::context::selecting::selector;
use crate::{Context, activity};

const MAX_TARGETS: usize = 20;

#[derive(Debug, clap::Args, serde::Deserialize)]
pub struct Explore {
    /// One or several, each a name (Flask.run, app::Server::new), a path, PATH:LINE or an id
    target: Vec<String>,
    /// One side only, in full
    #[arg(long, ignore_case = true)]
    view: Option<View>,
    /// Where a path ends. Either end may be a selector, as in find's where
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
    /// An application's routes, with their handlers
    Routes,
    /// A request's way from its client through the route to the tables
    Flow,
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
    /// The shortest chains by which it depends on `to`
    Path,
}

impl Explore {
    pub(crate) fn run(&self, cx: &Context) -> Result<Reply> {
        if self.to.is_some() && !matches!(self.view(), Some(View::Path)) {
            let mend = "leave out one of the two";
            return Err(Error::new(Code::InvalidArgument, "`to` belongs to the view `path`", mend));
        }
        match &self.target[..] {
            [] => self.reply(cx, "."),
            [target] => self.reply(cx, target),
            targets if targets.len() > MAX_TARGETS => {
                let message = format!("there are more than {MAX_TARGETS} targets");
                Err(Error::new(Code::InputTooLong, message, "ask about the others in another call"))
            }
            targets => {
                let answer = |target: &str, form| cx.part(form, |cx| self.reply(cx, target));
                cx.sheet.reply_to_each(targets, |target| self.request_for(target), answer)
            }
        }
    }

    fn reply(&self, cx: &Context, target: &str) -> Result<Reply> {
        if matches!(self.view, None | Some(View::Source))
            && self.to.is_none()
            && let Some((first, last)) = typed_lines(target)
            && let symbol = cx.symbol(target)?
            && let Some(lines) = source::stretch(symbol, first, last)
        {
            cx.quotes()?.reveal(symbol.file)?;
            return source::reply(cx, symbol, lines);
        }

        // The target comes first, so that one that is too long is refused before a map is built.
        let related = |side| {
            let symbol = cx.symbol(target)?;
            related::reply(cx.quotes()?, symbol, side)
        };
        let survey = |reply: fn(Quotes, &Target) -> Result<Reply>| {
            let scope = cx.target(target)?;
            reply(cx.quotes()?, &scope)
        };
        let end = self.to.as_deref().unwrap_or_default();
        match self.view() {
            None => overview::reply(cx, cx.target(target)?),
            Some(View::Path) if [target, end].into_iter().any(Selector::is_meant_by) => {
                between_selectors(cx, target, end)
            }
            Some(View::Path) => {
                let quotes = cx.quotes()?;
                let from = cx.target(target)?;
                let to = cx.target(end)?;
                path::reply(quotes, &from, &to)
            }
            Some(View::Source) => {
                let symbol = cx.symbol(target)?;
                source::reply(cx, symbol, cx.snapshot()?.lines_of(symbol)?)
            }
            Some(View::Outline) => outline::reply(cx, cx.target(target)?),
            Some(View::Callers) => related(Side::Callers),
            Some(View::Callees) => related(Side::Callees),
            Some(View::Implementations) => related(Side::Implementations),
            Some(View::References) => related(Side::References),
            Some(View::Routes) => survey(survey::routes::reply),
            Some(View::Flow) => {
                let symbol = cx.symbol(target)?;
                flow::reply(cx.quotes()?, symbol)
            }
            Some(View::Modules) => survey(survey::modules::reply),
            Some(View::Cycles) => survey(survey::cycles::reply),
            Some(View::Unused) => survey(survey::unused::reply),
            Some(View::Twins) => survey(survey::twins::reply),
            Some(View::Docs) => survey(survey::docs::reply),
            Some(View::Hotspots) => {
                let scope = cx.target(target)?;
                let activity = activity::whole(cx)?;
                survey::hotspots::reply(cx.sheet, cx.graph()?, &activity, &scope)
            }
        }
    }

    /// This request, with one target.
    fn request_for(&self, target: &str) -> Step {
        let mut step = Step::new("explore").arg("target", target);
        if let Some(view) = self.view.and_then(|view| view.to_possible_value()) {
            step = step.option("view", view.get_name());
        }
        if let Some(to) = &self.to {
            step = step.option("to", to);
        }
        step
    }

    /// `to` alone asks for a path.
    fn view(&self) -> Option<View> {
        if self.view.is_none() && self.to.is_some() { Some(View::Path) } else { self.view }
    }
}

/// The chains of calls between two ends, of which one or both are selectors.
fn between_selectors(cx: &Context, from: &str, to: &str) -> Result<Reply> {
    let [source, sink] = [from, to].map(|end| Selector::is_meant_by(end).then(|| selector(end)).transpose());
    let (source, sink) = (source?, sink?);
    let checkout = cx.checkout()?;
    let covers = |typed| Ok::<_, Error>(covered(cx.graph()?, &cx.target(typed)?).into_iter());
    let scene = checkout.scene(source.iter().chain(&sink))?;
    let (sources, source_gaps) = match &source {
        Some(selector) => selector.select(&scene).map(|selection| (selection.matches, selection.gaps))?,
        None => (covers(from)?.map(|id| Match { id, is_certain: true }).collect(), Vec::new()),
    };
    let (sinks, sink_gaps) = match &sink {
        Some(selector) => Sink::all(selector, &scene)?,
        None => (covers(to)?.map(Sink::at).collect(), Vec::new()),
    };
    source_gaps.into_iter().chain(sink_gaps).for_each(|gap| cx.gaps.add(gap));
    for (end, _) in [(from, sources.len()), (to, sinks.len())].into_iter().filter(|&(_, matches)| matches == 0) {
        cx.gaps.add(format!("no symbol matches {end}"));
    }
    chains::reply(cx.quotes()?, from, to, between(&scene, &sources, sinks))
}

/// The request for one view of a symbol.
fn view_of(symbol: SymbolRef, view: &str) -> Step {
    Step::new("explore").arg("target", symbol).option("view", view)
}
