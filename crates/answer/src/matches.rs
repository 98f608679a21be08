//! The symbols that match a selector, each with why.

use lodemap_analysis::Brief;
use lodemap_analysis::routes::Route;
use lodemap_graph::CodeGraph;
use lodemap_model::SymbolKind;
use lodemap_selectors::{Guards, Match, Reason, Scene, Selection};
use serde::Serialize;

use crate::link::Link;
use crate::{Answer, Page, Quotes, Reply, Result, Text, Window};

const DEFAULT_LIMIT: usize = 100;

#[derive(Serialize)]
struct Matches {
    selector: String,
    total: usize,
    /// How many of them are only possible.
    possible: usize,
    symbols: Page<Found>,
}

#[derive(Serialize)]
struct Found {
    #[serde(flatten)]
    symbol: Brief,
    confidence: &'static str,
    #[serde(skip)]
    is_certain: bool,
    /// One for each term.
    why: Vec<Why>,
    #[serde(skip_serializing_if = "Option::is_none")]
    route: Option<Guarded>,
    /// The line that makes it match, if one does.
    #[serde(skip)]
    cause: Option<(u32, String)>,
}

#[derive(Serialize)]
struct Guarded {
    #[serde(flatten)]
    route: Route,
    /// Without those that nearly all routes have.
    guards: Vec<String>,
}

#[derive(Serialize)]
struct Why {
    term: String,
    text: String,
    chain: Vec<Step>,
    #[serde(skip)]
    is_telling: bool,
    /// It says what all certain matches lack.
    #[serde(skip)]
    is_lack: bool,
}

#[derive(Serialize)]
struct Step {
    from: String,
    #[serde(flatten)]
    link: Link,
}

/// `shown` are those of the selection's matches that are asked for.
pub fn reply(quotes: Quotes, scene: &Scene, selection: &Selection, shown: Vec<Match>) -> Result<Reply> {
    let Quotes { sheet, snapshot } = quotes;
    let graph = snapshot.graph();
    let guards = Guards::of(scene);
    let possible = shown.iter().filter(|found| !found.is_certain).count();
    let symbols = sheet.page("matches", shown, DEFAULT_LIMIT, |Match { id, is_certain }| {
        let symbol = graph.symbol(id);
        let reasons = selection.reasons(id);
        let mut lines =
            reasons.iter().filter(|reason| !reason.is_negated()).filter_map(|reason| match &reason.chain[..] {
                [only] if only.from() == id => Some(only.site()),
                _ => reason.line,
            });
        let cause =
            lines.find(|&(file, line)| file == symbol.file && (symbol.line + 1..=symbol.end_line).contains(&line));
        let own_guards = (symbol.kind == SymbolKind::Route).then(|| guards.own(symbol)).transpose()?;
        let guarded = |guards: Vec<&str>| Guarded {
            route: Route::of(graph, symbol),
            guards: guards.into_iter().map(str::to_owned).collect(),
        };
        Ok(Found {
            symbol: symbol.into(),
            confidence: if is_certain { "certain" } else { "possible" },
            is_certain,
            why: reasons.iter().map(|reason| Why::of(graph, reason)).collect(),
            route: own_guards.map(guarded),
            cause: cause.map(|(file, line)| quotes.snippet(file, line).map(|source| (line, source))).transpose()?,
        })
    })?;
    sheet.reply(&Matches { selector: selection.selector.to_string(), total: symbols.total(), possible, symbols })
}

impl Why {
    fn of(graph: &CodeGraph, reason: &Reason) -> Why {
        let step = |hop| Step { link: Link::of_hop(graph, hop), from: graph.symbol(hop.from()).to_string() };
        Why {
            term: reason.term().to_owned(),
            text: reason.phrase(graph),
            chain: reason.chain.iter().map(step).collect(),
            is_telling: !reason.chain.is_empty() || !reason.is_certain(),
            is_lack: reason.is_negated() && reason.is_about_code() && reason.is_certain(),
        }
    }
}

impl Answer for Matches {
    fn write(&self, out: &mut Text) {
        let certain = self.total - self.possible;
        let lacks =
            self.symbols.first().into_iter().flat_map(|first| &first.why).filter(|why| why.is_lack && certain > 0);
        let lacks: Vec<_> = lacks.map(|why| why.text.as_str()).collect();
        let mut heading = match certain {
            0 if self.possible == 0 => "no matches".to_owned(),
            0 => "no certain match".to_owned(),
            1 => "1 match".to_owned(),
            _ => format!("{certain} matches"),
        };
        if !lacks.is_empty() {
            heading += &format!(", {} {}", if certain == 1 { "which" } else { "each of which" }, lacks.join(" and "));
        }
        if self.possible > 0 {
            heading += &format!("; {} possible", self.possible);
        }
        out.line(heading);
        self.symbols.iter().for_each(|found| found.write(out));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.symbols.window]
    }
}

impl Found {
    fn write(&self, out: &mut Text) {
        let Found { symbol, is_certain, why, route, cause, .. } = self;
        let mut said: Vec<_> = why.iter().filter(|why| why.is_telling).map(|why| why.text.clone()).collect();
        if let Some(Guarded { guards, .. }) = route.as_ref().filter(|route| said.is_empty() && !route.guards.is_empty())
        {
            said.push(format!("is behind {}", guards.join(", ")));
        }
        let mark = if *is_certain { "" } else { " [possible]" };
        let said = if said.is_empty() { String::new() } else { format!(" {}", said.join(" and ")) };
        match (route, cause) {
            (Some(Guarded { route, .. }), _) => {
                let place = route.handler.as_ref().filter(|_| !route.is_inline).unwrap_or(symbol);
                let handler = if place.id == symbol.id { String::new() } else { format!(" ({})", place.qualified()) };
                out.row(
                    &place.path,
                    format_args!("{}:{} {}{handler}{mark}{said}", place.path, place.line, symbol.name),
                );
            }
            (None, Some((line, source))) => {
                out.site(&symbol.path, *line, symbol.qualified(), format_args!("{mark}{said}: {source}"))
            }
            (None, None) => out.site(&symbol.path, symbol.line, symbol.qualified(), format_args!("{mark}{said}")),
        }
    }
}
