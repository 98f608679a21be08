//! The stories of requests, from their clients to the tables.

use lodemap_analysis::flow::{self, Flow, routes_through};
use lodemap_analysis::routes::Route;
use lodemap_analysis::{Brief, count};
use lodemap_graph::{CodeGraph, SymbolRef};
use lodemap_model::Confidence;
use serde::Serialize;

use crate::{Answer, Page, Quotes, Reply, Result, Step, Text, Window};

const STORIES: usize = 3;
/// Of one story, the text has so many clients and so many calls.
const CLIENTS: usize = 6;
const CALLS: usize = 14;

#[derive(Serialize)]
struct Flows {
    target: String,
    flows: Page<Story>,
}

#[derive(Serialize)]
struct Story {
    route: Route,
    clients: Vec<Client>,
    /// How many tests request it.
    tests: usize,
    guards: Vec<Brief>,
    calls: Vec<Call>,
    tables: Vec<Table>,
}

#[derive(Serialize)]
struct Client {
    #[serde(flatten)]
    symbol: Brief,
    /// That of the request.
    site_line: u32,
    confidence: Confidence,
}

#[derive(Serialize)]
struct Call {
    #[serde(flatten)]
    symbol: Brief,
    depth: usize,
    caller: String,
    /// The caller names a declaration, of which this is the one implementation.
    indirect: bool,
}

#[derive(Serialize)]
struct Table {
    #[serde(flatten)]
    symbol: Brief,
    /// The first step that uses it.
    user: String,
}

pub fn reply(Quotes { sheet, snapshot }: Quotes<'_>, symbol: SymbolRef<'_>) -> Result<Reply> {
    let graph = snapshot.graph();
    let routes = routes_through(graph, symbol);
    if routes.is_empty() {
        sheet.gaps.add("routes and URLs that are only known when the program runs are not in the map");
        sheet.suggest(Step::new("explore").option("view", "routes").why("those that are"));
    }
    let flows = sheet.page("flows", routes, STORIES, |route| Ok(Story::of(graph, route)))?;
    sheet.reply(&Flows { target: symbol.to_string(), flows })
}

impl Story {
    fn of(graph: &CodeGraph, route: SymbolRef<'_>) -> Story {
        let Flow { clients, tests, guards, steps, tables } = Flow::of(graph, route);
        let brief = |id| Brief::from(graph.symbol(id));
        let client = |edge: lodemap_graph::Edge| Client {
            symbol: brief(edge.from),
            site_line: edge.line,
            confidence: edge.confidence,
        };
        let call = |flow::Call { depth, callee, caller, is_indirect }| Call {
            symbol: brief(callee),
            depth,
            caller: graph.symbol(caller).to_string(),
            indirect: is_indirect,
        };
        let table = |(id, user)| Table { symbol: brief(id), user: graph.symbol(user).to_string() };
        Story {
            route: Route::of(graph, route),
            clients: clients.into_iter().map(client).collect(),
            tests,
            guards: guards.into_iter().map(brief).collect(),
            calls: steps.into_iter().map(call).collect(),
            tables: tables.into_iter().map(table).collect(),
        }
    }

    fn write(&self, out: &mut Text) {
        let Story { route, clients, tests, guards, calls, tables } = self;
        out.heading(format_args!("{}  {}:{}", route.name(), route.path, route.line));
        for Client { symbol, site_line, confidence } in clients.iter().take(CLIENTS) {
            let doubt = if confidence.is_asserted() { "" } else { " [possible]" };
            out.line(format!("client   {}:{site_line} {}{doubt}", symbol.path, symbol.qualified()).trim_end());
        }
        if clients.len() > CLIENTS {
            out.line(format_args!("         and {} more", clients.len() - CLIENTS));
        }
        guards.iter().for_each(|guard| out.line(format_args!("guard    {guard}")));
        match &route.handler {
            Some(_) if route.is_inline => out.line("handler  written where the route is"),
            Some(handler) => out.line(format_args!("handler  {handler}")),
            None => out.line("handler  not in the map"),
        }
        // The deepest calls are the first to give way.
        let fits = |depth: &usize| calls.iter().filter(|call| call.depth <= *depth).count() <= CALLS;
        let deepest = calls.iter().map(|call| call.depth).filter(fits).max().unwrap_or(1);
        let shown: Vec<_> = calls.iter().filter(|call| call.depth <= deepest).take(CALLS).collect();
        shown.iter().for_each(|call| out.line(format_args!("calls    {}{}", "  ".repeat(call.depth - 1), call.symbol)));
        if calls.len() > shown.len() {
            out.line(format_args!("         and {} more", calls.len() - shown.len()));
        }
        tables.iter().for_each(|table| out.line(format_args!("table    {}", table.symbol)));
        if *tests > 0 {
            out.line(format_args!("requested by {}", count(*tests, "test")));
        }
    }
}

impl Answer for Flows {
    fn write(&self, out: &mut Text) {
        if self.flows.total() == 0 {
            out.line(format_args!("no route is seen to run {}, or to be requested by it", self.target));
        }
        self.flows.iter().for_each(|story| story.write(out));
    }

    fn windows(&self) -> Vec<&Window> {
        vec![&self.flows.window]
    }
}
