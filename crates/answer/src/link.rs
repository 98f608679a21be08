//! One step of a chain of dependence, in words.

use std::fmt;

use lodemap_analysis::symbols::short;
use lodemap_graph::{CodeGraph, Dependence, Edge, Route};
use lodemap_model::{Confidence, EdgeKind, OutsideKind, Via};
use lodemap_selectors::{Hop, Sighting};
use serde::Serialize;

/// One step of a chain. It displays as what its user does: `calls Cart.total`.
#[derive(Debug, Serialize)]
pub struct Link {
    kind: EdgeKind,
    via: &'static str,
    to: String,
    pub path: String,
    pub line: u32,
    pub confidence: Confidence,
    #[serde(skip)]
    pub(crate) phrase: String,
}

impl Link {
    pub fn new(graph: &CodeGraph, step: Dependence) -> Link {
        let edge = step.edge;
        let name = short(graph.symbol(step.on));
        let verb = verb(edge);
        let (via, phrase) = match step.route {
            Route::Edge => (edge.via.as_str(), format!("{verb} {name}")),
            Route::Dispatch => ("dispatch", format!("{verb} {name} through {}", short(graph.symbol(edge.to)))),
            Route::Name => ("name", format!("{verb} something named like {name}")),
            Route::Holds => ("definition", format!("holds {name}")),
            Route::Registry => ("registry", format!("registers {name}")),
            Route::Family | Route::Unclaimed | Route::CalledBack => {
                ("reflection", format!("may have a caller by name for {name}"))
            }
            Route::UnknownUrl => ("unknown_url", format!("may request {name}")),
            Route::Pervasive => ("pervasive", format!("may come to use {name}")),
            Route::Suite => ("suite", format!("runs in {name}")),
            Route::Load => ("load", format!("loads with {name}")),
            Route::Lookup => ("lookup", format!("names the module of {name}")),
        };
        let to = graph.symbol(step.on).to_string();
        let path = graph.file(edge.file).path.to_string();
        Link { kind: edge.kind, via, to, path, line: edge.line, confidence: step.confidence(), phrase }
    }

    /// What it leads to, without a path.
    pub(crate) fn end(&self) -> &str {
        self.to.split_once("::").map_or(&self.to, |(_, name)| name)
    }

    /// Its `to` is a dotted name if it leads out of the workspace.
    pub(crate) fn of_hop(graph: &CodeGraph, hop: &Hop) -> Link {
        let Sighting { file, line, name, kind, is_certain, .. } = match hop {
            Hop::Inside(step) => return Link::new(graph, *step),
            Hop::Outside(sighting) => sighting,
        };
        let (kind, verb) = match kind {
            OutsideKind::Call => (EdgeKind::Calls, "calls"),
            OutsideKind::ComputedCall => (EdgeKind::Calls, "calls a computed value"),
            OutsideKind::ParameterCall => (EdgeKind::Calls, "calls a parameter"),
            OutsideKind::Guard => (EdgeKind::Calls, "is guarded by"),
            OutsideKind::Decorator => (EdgeKind::References, "is decorated by"),
            OutsideKind::Value => (EdgeKind::References, "uses"),
            OutsideKind::Type => (EdgeKind::References, "names"),
            OutsideKind::Base => (EdgeKind::Inherits, "inherits"),
            OutsideKind::Import => (EdgeKind::Imports, "imports"),
        };
        let confidence = if *is_certain { Confidence::Exact } else { Confidence::Possible };
        let (path, phrase) = (graph.file(*file).path.to_string(), format!("{verb} {name}"));
        Link { kind, via: "outside", to: name.to_string(), path, line: *line, confidence, phrase }
    }
}

fn verb(edge: Edge) -> &'static str {
    match (edge.kind, edge.via) {
        (EdgeKind::References, Via::Direct | Via::Value | Via::Property | Via::Macro) => "uses",
        (EdgeKind::References, Via::Type | Via::Text) => "names",
        (_, Via::Constructor) => "builds",
        (_, Via::Decorator) => "is decorated by",
        (_, Via::Operator) => "implicitly calls",
        (_, Via::Fixture) => "is set up by",
        (_, Via::Effect) => "loads",
        (_, Via::Callback) => "may be called back at",
        (_, Via::Handler) => "is answered by",
        (_, Via::Guard) => "is guarded by",
        (_, Via::Request) => "requests",
        (EdgeKind::Calls, Via::Key) => "has its framework call",
        (_, Via::Key) => "names",
        (kind, _) => kind.as_str(),
    }
}

impl fmt::Display for Link {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.phrase)
    }
}
