//! How much each step of a chain counts against a test's running the code at its end.

use lodemap_model::{EdgeKind, Flags, SymbolKind, Via};

use crate::{CodeGraph, Dependence, Route};

/// Logarithms of odds, in hundredths. The analysis crate's `selection/weights.txt` has the numbers, and says what each
/// is paid for.
#[derive(Clone, Debug)]
pub struct Costs {
    pub call: u32,
    pub call_in_test: u32,
    pub top_level: u32,
    pub callback: u32,
    pub code_as_value: u32,
    pub data: u32,
    pub inherits: u32,
    pub overrides_declaration: u32,
    pub class_as_type: u32,
    pub other_type: u32,
    pub top_level_value: u32,
    pub called_back: u32,
    pub offered: u32,
    pub text_in_test: u32,
    pub fixture: u32,
    pub guard: u32,
    pub possible_edge: u32,
    pub breadth: f32,

    pub url_in_test: u32,
    pub url_in_product: u32,
    pub url_in_template: u32,

    pub dispatch: u32,
    pub dispatch_choice: f32,
    pub call_by_name: u32,
    pub use_by_name: u32,
    pub function_by_name: u32,
    pub name_choice: f32,

    pub holds: u32,
    pub lookup: u32,
    pub suite: u32,
    pub family: u32,
    pub load: u32,
    pub unseen_caller: u32,
    pub only_tested: u32,
    pub registry: u32,
    pub unknown_url: u32,
    pub pervasive: u32,

    pub far_from_type: u32,
    pub without_type: u32,
}

impl Costs {
    /// `None` if the step runs nothing.
    pub(crate) fn of_step(&self, graph: &CodeGraph, step: &Dependence) -> Option<u32> {
        let for_choices = |per_doubling: f32| (per_doubling * (step.choices.max(1) as f32).log2()) as u32;
        Some(match step.route {
            Route::Edge => self.of_edge(graph, step)? + self.of_doubt(graph, step),
            _ if step.is_nominal() => return None,
            Route::Dispatch => self.dispatch + for_choices(self.dispatch_choice),
            Route::Name if graph.attributes(step.on).around == SymbolKind::File => {
                self.function_by_name + for_choices(self.name_choice)
            }
            Route::Name if step.edge.kind == EdgeKind::Calls => self.call_by_name + for_choices(self.name_choice),
            Route::Name => self.use_by_name + for_choices(self.name_choice),
            Route::Holds => self.holds,
            Route::Lookup => self.lookup,
            Route::Suite => self.suite,
            Route::Family => self.family,
            Route::CalledBack => self.called_back,
            Route::Load => self.load,
            Route::Registry => self.registry,
            Route::Unclaimed if graph.uses(step.on).is_empty() => self.unseen_caller,
            Route::Unclaimed => self.only_tested,
            Route::UnknownUrl => self.unknown_url,
            Route::Pervasive => self.pervasive,
        })
    }

    fn of_edge(&self, graph: &CodeGraph, step: &Dependence) -> Option<u32> {
        let used = graph.attributes(step.on);
        let user = graph.attributes(step.edge.from);
        let is_top_level = user.kind == SymbolKind::File && user.family.is_some();
        Some(match (step.edge.kind, step.edge.via) {
            (EdgeKind::Imports, _) => return None,
            (EdgeKind::Overrides, _) if used.flags.has(Flags::DECLARATION) => self.overrides_declaration,
            (EdgeKind::Overrides, _) => return None,
            (_, Via::Key) if used.kind == SymbolKind::Route => match user.family {
                None => self.url_in_template,
                Some(_) if user.flags.has(Flags::TEST_CODE) => self.url_in_test,
                Some(_) => self.url_in_product,
            },
            (_, Via::Type) if used.kind == SymbolKind::Class => self.class_as_type,
            (_, Via::Type) => self.other_type,
            _ if graph.offers_to_templates(step) => self.offered,
            (_, Via::Value) if is_top_level => self.top_level_value,
            _ if is_top_level => self.top_level,
            (_, Via::Callback) if user.kind.is_type() => self.called_back,
            (_, Via::Text) if user.flags.has(Flags::TEST_CODE) && used.kind.is_function() => self.text_in_test,
            (_, Via::Fixture) => self.fixture,
            (_, Via::Guard) => self.guard,
            (EdgeKind::Inherits | EdgeKind::Implements, _) => self.inherits,
            (_, Via::Callback) => self.callback,
            (_, Via::Value) if used.kind.is_function() || used.kind.is_type() => self.code_as_value,
            (_, Via::Value | Via::Text) => self.data,
            _ if user.flags.has(Flags::TEST_CODE) => self.call_in_test,
            _ => self.call,
        })
    }

    /// More for an edge that is a guess, and for a call in a long function, which has more branches that pass it by.
    fn of_doubt(&self, graph: &CodeGraph, step: &Dependence) -> u32 {
        if step.edge.kind != EdgeKind::Calls {
            return 0;
        }
        let user = graph.attributes(step.edge.from);
        let is_product = user.kind.is_function() && !user.flags.has(Flags::TEST_CODE);
        let lines = if is_product { step.edge.line.saturating_sub(graph.line_of(step.edge.from)).max(1) } else { 1 };
        let guess = if step.edge.confidence.is_asserted() { 0 } else { self.possible_edge };
        guess + (self.breadth * lines.ilog2() as f32) as u32
    }

    /// What a test pays for the type that its chain needs, given the cost of its chain to that type, if it has one.
    pub(crate) fn of_building(&self, chain_to_type: Option<u32>) -> u32 {
        chain_to_type.map_or(self.without_type, |cost| cost.min(self.far_from_type))
    }
}
