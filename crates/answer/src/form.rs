//! The form in which a caller wants an answer.

use crate::{Channel, Step};

pub const DEFAULT_BUDGET: usize = 8192;

#[derive(Clone, Debug)]
pub struct Form {
    pub channel: Channel,
    /// The page asks as MCP does. But a person reads it, and it has room for links and for lines of the diff.
    pub is_for_page: bool,
    pub json: bool,
    /// The most bytes. 0 is no bound.
    pub budget: usize,
    /// The most items in a list, if the caller chose that. 0 is all.
    pub limit: Option<usize>,
    pub offset: usize,
    /// The roots as the caller gave them, if it did.
    pub named_roots: Vec<String>,
    /// The request, if it is one of several in a call. "The same" would then stand for them all.
    pub request: Option<Step>,
}

impl Form {
    /// The channel in whose words the reader is told of a step.
    pub(crate) fn spelling(&self) -> Channel {
        if self.is_for_page { Channel::Cli } else { self.channel }
    }

    /// Whether it is text with no limit or offset, so that the answer may choose which items to list.
    pub fn is_default_text(&self) -> bool {
        matches!(self, Form { json: false, limit: None, offset: 0, .. })
    }
}
