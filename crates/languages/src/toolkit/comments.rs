//! The comments above a definition, for readers that meet a tree's nodes in the order of the text.

use lodemap_model::Span;

use super::syntax::Node;

#[derive(Default)]
pub(crate) struct Comments {
    /// The comments since the last code.
    run: Span,
    code_end: Option<u32>,
}

impl Comments {
    pub(crate) fn pass_code(&mut self, node: Node<'_>) {
        self.code_end = Some(node.span().end);
    }

    /// Gathers a run of comments that have their lines to themselves.
    pub(crate) fn add(&mut self, node: Node<'_>) {
        let Span { start, end } = node.span();
        if self.code_end.is_none_or(|code_end| Span { start: code_end, end: start }.of(node.source()).contains('\n')) {
            let goes_on = self.before(start, node.source()) == self.run && !self.run.is_empty();
            self.run = Span { start: if goes_on { self.run.start } else { start }, end };
        }
    }

    /// The comments that end on the line above `start`.
    pub(crate) fn before(&self, start: u32, source: &str) -> Span {
        let between = Span { start: self.run.end, end: start }.of(source);
        let is_adjacent =
            self.run.end <= start && between.trim_start().is_empty() && between.matches('\n').count() <= 1;
        if is_adjacent { self.run } else { Span::default() }
    }
}
