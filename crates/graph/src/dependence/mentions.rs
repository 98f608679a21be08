//! The steps that only mention what they lead to, and mostly do not run it.

use lodemap_model::{Flags, SymbolKind, Via};

use crate::{CodeGraph, Dependence, Edge};

/// So many of a function's uses tell whether templates have it.
const GLANCED_USES: usize = 32;

impl CodeGraph {
    /// Whether the product builds a route's URL by its name.
    pub(crate) fn builds_url(&self, step: &Dependence) -> bool {
        let is_product = || !self.attributes(step.edge.from).flags.has(Flags::TEST_CODE);
        step.edge.via == Via::Key && self.attributes(step.on).kind == SymbolKind::Route && is_product()
    }

    /// Whether it hands a function to the templates, whose own edges lead to it.
    pub(crate) fn offers_to_templates(&self, step: &Dependence) -> bool {
        let is_by_template = |edge: &Edge| edge.via == Via::Key && self.attributes(edge.from).family.is_none();
        matches!(step.edge.via, Via::Value | Via::Callback)
            && self.attributes(step.on).kind.is_function()
            && self.uses(step.on).iter().take(GLANCED_USES).any(is_by_template)
    }
}
