//! Tells the code that registers a route's handler from the code that calls it.

use lodemap_model::{EdgeKind, Flags, Via};
use rustc_hash::FxHashSet;

use crate::{CodeGraph, Dependence, FileId, Route, SymbolId};

pub(crate) struct Handlers {
    all: FxHashSet<SymbolId>,
    /// Each handler, and each class that has one, with each file that declares a route to it.
    declared: FxHashSet<(SymbolId, FileId)>,
    /// Whether any test is seen to make a request. If none is, tests may have a client that is not known.
    pub(crate) are_requested: bool,
}

impl Handlers {
    pub(crate) fn of(graph: &CodeGraph) -> Handlers {
        let mut handlers = Handlers { all: FxHashSet::default(), declared: FxHashSet::default(), are_requested: false };
        for route in graph.routes() {
            let is_by_test = |from| graph.attributes(from).flags.has(Flags::TEST_CODE);
            let mut uses = graph.uses(route.id).iter();
            handlers.are_requested |= uses.any(|edge| edge.via == Via::Request && is_by_test(edge.from));
            for edge in graph.outgoing(route.id).filter(|edge| (edge.kind, edge.via) == (EdgeKind::Calls, Via::Handler))
            {
                handlers.all.insert(edge.to);
                let handler = graph.symbol(edge.to);
                // A decorator registers it, so whatever else in the file takes it as a value means to call it.
                if handler.file == route.file && (handler.start_line..=handler.line).contains(&route.line) {
                    continue;
                }
                let class = handler.parent().filter(|parent| parent.kind.is_type());
                let named = class.map(|class| class.id).into_iter().chain([edge.to]);
                handlers.declared.extend(named.map(|id| (id, route.file)));
            }
        }
        handlers
    }

    /// A handler is run by its routes, and not by all that shares its router or its class.
    pub(crate) fn is_registration(&self, graph: &CodeGraph, step: &Dependence) -> bool {
        match (step.route, step.edge.via) {
            (Route::Registry | Route::Unclaimed | Route::Family | Route::CalledBack, _) => self.all.contains(&step.on),
            // A view's `get` is not what an unresolved `get` in the product means.
            (Route::Name, _) if !graph.attributes(step.edge.from).flags.has(Flags::TEST_CODE) => {
                self.all.contains(&step.on)
            }
            (Route::Edge, Via::Callback) if graph.attributes(step.edge.from).kind.is_type() => {
                self.all.contains(&step.on)
            }
            (Route::Edge, Via::Callback | Via::Value) => {
                self.declared.contains(&(step.on, step.edge.file)) && !self.all.contains(&step.edge.from)
            }
            _ => false,
        }
    }
}
