//! The view of an application's routes.

use crate::{Quotes, Reply, Result, Text};
use lodemap_analysis::count;
use lodemap_analysis::routes::{Route, within};
use lodemap_analysis::target::Target;
use lodemap_wiring::RouteName;

use super::Row;

pub fn reply(quotes: Quotes, scope: &Target) -> Result<Reply> {
    let graph = quotes.snapshot.graph();
    let routes = within(graph, scope);
    if graph.routes().next().is_none() {
        quotes.sheet.gaps.add("if this is a web application, its framework is not known");
    }
    if let places @ 1.. = quotes.snapshot.map().blind_routes() {
        quotes
            .sheet
            .gaps
            .add(format!("routes are added in {} that could not be worked out", count(places, "more place")));
    }
    let heading = match routes.iter().filter(|route| !RouteName::of(route.name()).is_whole()).count() {
        0 => count(routes.len(), "route"),
        partial => format!("{}; in {partial}, … stands for what could not be worked out", count(routes.len(), "route")),
    };
    super::reply(quotes.sheet, scope, "routes", heading, routes, |route| Ok(Route::of(graph, route)))
}

impl Row for Route {
    fn write(&self, out: &mut Text) {
        match &self.handler {
            Some(handler) if !self.is_inline => out.line(format_args!("{}  {handler}", self.name())),
            Some(_) => out.line(format_args!("{}  {}:{}", self.name(), self.path, self.line)),
            None => out.line(format_args!("{}  {}:{} [handler not in the map]", self.name(), self.path, self.line)),
        }
    }
}
