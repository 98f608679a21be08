//! All that some code may run or read: impact, the other way round.

use lodemap_model::{EdgeKind, Flags, SymbolKind, Via};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::{CodeGraph, Edge, FileId, OpenSite, SymbolId, SymbolRef};

struct Search<'g> {
    graph: &'g CodeGraph,
    reached: FxHashSet<SymbolId>,
    queue: Vec<SymbolId>,
    /// By type, the members that some use may mean. They count once the type is reached.
    waiting: FxHashMap<SymbolId, FxHashSet<SymbolId>>,
    /// The unresolved uses in the files that have been entered, by their holder.
    open: FxHashMap<SymbolId, Vec<OpenSite>>,
    entered: FxHashSet<FileId>,
}

impl CodeGraph {
    /// The seeds and all that they may reach, in the order of the graph. A file or a type stands for its own text.
    pub fn reach(&self, seeds: &[SymbolId]) -> Vec<SymbolId> {
        let (reached, waiting, open, entered) = Default::default();
        let mut search = Search { graph: self, reached, queue: Vec::new(), waiting, open, entered };
        seeds.iter().for_each(|&seed| search.add(seed));
        while let Some(id) = search.queue.pop() {
            search.visit(self.symbol(id));
        }
        let mut reached = Vec::from_iter(search.reached);
        reached.sort_unstable();
        reached
    }
}

impl Search<'_> {
    fn add(&mut self, id: SymbolId) {
        if self.reached.insert(id) {
            self.queue.push(id);
        }
    }

    fn add_candidate(&mut self, id: SymbolId) {
        match self.graph.type_of_member(id).filter(|holder| !self.reached.contains(holder)) {
            Some(holder) => _ = self.waiting.entry(holder).or_default().insert(id),
            None => self.add(id),
        }
    }

    fn visit(&mut self, symbol: SymbolRef<'_>) {
        let graph = self.graph;
        if self.entered.insert(symbol.file) {
            graph.open_sites_in(symbol.file).for_each(|site| self.open.entry(site.from).or_default().push(site));
        }
        let holders = symbol.parent().map(|parent| parent.id).into_iter().chain(graph.type_of_member(symbol.id));
        let parts = graph.members(symbol.id).filter(|member| {
            let is_data = matches!(member.kind, SymbolKind::Field | SymbolKind::Variant);
            symbol.kind.is_function() || is_data && member.parent().is_some_and(|parent| parent.id == symbol.id)
        });
        let waiting = self.waiting.remove(&symbol.id).unwrap_or_default();
        holders.chain(parts.map(|part| part.id)).chain(waiting).for_each(|id| self.add(id));
        graph.outgoing(symbol.id).for_each(|edge| self.follow(edge));
        for site in self.open.remove(&symbol.id).unwrap_or_default() {
            graph.candidates(site).for_each(|candidate| self.add_candidate(candidate.id));
        }
        match symbol.kind {
            SymbolKind::File if symbol.flags.has(Flags::RUNS_ON_IMPORT) => self.load(symbol.file),
            // What a decorator such as `@app.route` hands to an object, the object may run.
            SymbolKind::Constant => {
                let registered = graph.incoming(symbol.id).filter(|edge| edge.line < graph.symbol(edge.from).line);
                registered.for_each(|edge| self.add(edge.from));
            }
            _ => {}
        }
    }

    fn follow(&mut self, edge: Edge) {
        let graph = self.graph;
        let to = graph.symbol(edge.to);
        match edge.kind {
            EdgeKind::Contains | EdgeKind::Overrides => {}
            EdgeKind::Imports => {
                let file = graph.file_symbol(to.file);
                if file.flags.has(Flags::RUNS_ON_IMPORT) {
                    self.add(file.id);
                }
            }
            _ => {
                self.add(edge.to);
                // To name a type runs none of its subtypes, which count once something makes them.
                if !to.kind.is_type() {
                    graph.below(edge.to).into_iter().for_each(|id| self.add_candidate(id));
                }
                if to.kind == SymbolKind::File && matches!(edge.via, Via::Text | Via::Value) {
                    to.children().filter(|child| child.flags.has(Flags::PUBLIC)).for_each(|child| self.add(child.id));
                }
            }
        }
    }

    /// Importing a file runs its decorators, and the calls in its constants and class bodies.
    fn load(&mut self, file: FileId) {
        let graph = self.graph;
        let is_local = |symbol: &SymbolRef<'_>| symbol.ancestors().any(|around| around.kind.is_function());
        for symbol in graph.symbols_in(file).filter(|symbol| !is_local(symbol)) {
            let runs = |edge: &Edge| {
                edge.via == Via::Decorator
                    || edge.kind == EdgeKind::Calls && (!symbol.kind.is_function() || edge.line <= symbol.line)
            };
            graph.outgoing(symbol.id).filter(runs).for_each(|edge| self.follow(edge));
        }
    }
}
