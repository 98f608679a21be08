//! What a request's selectors mean.

use lodemap_analysis::target::Target;
use lodemap_answer::{Code, Error, Result};
use lodemap_selectors::{Scene, Selection, Selector};

use super::Context;
use crate::input::checked;

const MAX_SELECTOR_BYTES: usize = 4096;

/// Reads a selector, which needs no map.
pub(crate) fn selector(typed: &str) -> Result<Selector> {
    Ok(Selector::parse(checked("selector", typed, MAX_SELECTOR_BYTES)?)?)
}

impl Context<'_> {
    /// Hands `answer` the matches of a selector. Its gaps become the answer's.
    pub(crate) fn selecting<T>(&self, typed: &str, answer: impl FnOnce(&Scene, Selection) -> Result<T>) -> Result<T> {
        let selector = selector(typed)?;
        let checkout = self.checkout()?;
        let scene = checkout.scene([&selector])?;
        let selection = selector.select(&scene)?;
        selection.gaps.iter().for_each(|gap| self.gaps.add(gap));
        answer(&scene, selection)
    }

    /// An error has no gaps, and without them this one would be an all-clear.
    pub(crate) fn no_match(&self, code: Code) -> Error {
        let gaps = self.gaps.to_vec().into_iter().map(|gap| format!("gap: {gap}"));
        Error::new(code, "no symbol matches the selector", "widen it, if you expected some")
            .with_candidates(gaps.collect())
    }

    /// The targets that were typed or, with a selector, its matches within them. It must have some.
    pub(crate) fn targets_where(&self, typed: &[String], selector: Option<&String>) -> Result<Vec<Target<'_>>> {
        let Some(selector) = selector else { return self.targets(typed) };
        let ids = self.selecting(selector, |_, mut selection| {
            selection.keep_within(&self.targets(typed)?);
            Ok(selection.ids())
        })?;
        if ids.is_empty() {
            return Err(self.no_match(Code::NoMatch));
        }
        let graph = self.graph()?;
        Ok(ids.into_iter().map(|id| Target::Symbol(graph.symbol(id))).collect())
    }
}
