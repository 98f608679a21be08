//! Why a symbol matches one term.

use lodemap_analysis::symbols::short;
use lodemap_graph::{CodeGraph, FileId, SymbolId};
use lodemap_model::OutsideKind;

use crate::Hop;
use crate::syntax::{Relation, Term, Test};

pub struct Reason<'s> {
    pub(crate) term: &'s Term,
    pub(crate) subject: SymbolId,
    /// What shows the term. For one with `not-`, what may disprove it.
    pub chain: Vec<Hop>,
    /// The line that has the term's text.
    pub line: Option<(FileId, u32)>,
    /// `None` if it is certain.
    pub(crate) doubt: Option<Doubt>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Doubt {
    /// The chain has a step that is only possible.
    Chain,
    /// The chain ends where the map does not see all calls.
    Blind,
    /// It is not known where the route is mounted.
    Unmounted,
    /// The route's handler is a library's, or could not be worked out.
    Unhandled,
}

impl Reason<'_> {
    /// As it was typed.
    pub fn term(&self) -> &str {
        &self.term.written
    }

    pub fn is_certain(&self) -> bool {
        self.doubt.is_none()
    }

    /// Whether it says more than its term does.
    pub fn is_telling(&self) -> bool {
        !self.chain.is_empty() || self.line.is_some() || self.doubt.is_some()
    }

    /// Whether it is about what a symbol's code does, and not only about which symbols are meant.
    pub fn is_about_code(&self) -> bool {
        self.term.is_about_code()
    }

    pub fn is_negated(&self) -> bool {
        self.term.is_negated
    }

    /// What is said of the subject, such as `reaches helper → subprocess.run`.
    pub fn phrase(&self, graph: &CodeGraph) -> String {
        let values = self.term.values();
        let Some(relation) = self.term.relation() else {
            return match self.term.test {
                Test::Text(_) if self.is_negated() => format!("lacks the text {values}"),
                Test::Text(_) => format!("has the text {values}"),
                _ => format!("is {}{values}", if self.is_negated() { "not " } else { "" }),
            };
        };
        let [holds, may_hold, fails] = verbs(relation);
        let way = self.way(graph);
        match (self.doubt, self.is_negated()) {
            (None, false) if self.chain.is_empty() => format!("{holds} {values}"),
            (None, false) => format!("{holds} {way}"),
            (None, true) => format!("{fails} {values}"),
            (Some(Doubt::Chain), _) => format!("{may_hold} {way}"),
            (Some(Doubt::Unmounted), _) => "may have more guards, since it is not known where it is mounted".to_owned(),
            (Some(Doubt::Unhandled), _) => format!("{may_hold} {values}: its handler is not in the map"),
            (Some(Doubt::Blind), _) => format!("{may_hold} {values}: {}", self.blind_spot(graph)),
        }
    }

    /// The names along the chain, without the subject's.
    pub(crate) fn way(&self, graph: &CodeGraph) -> String {
        let Some(first) = self.chain.first() else { return String::new() };
        let start = (first.from() != self.subject).then(|| short(graph.symbol(first.from())));
        let others = self.chain.iter().filter(|hop| hop.to() != Some(self.subject));
        start.into_iter().chain(others.map(|hop| hop.end(graph))).collect::<Vec<_>>().join(" → ")
    }

    fn blind_spot(&self, graph: &CodeGraph) -> String {
        match self.chain.last() {
            Some(Hop::Outside(call)) => {
                let callee = if call.kind == OutsideKind::ParameterCall { "a parameter" } else { "a computed value" };
                format!("{}:{} calls {callee}", graph.file(call.file).path, call.line)
            }
            last => {
                format!("{} was only partly read", graph.symbol(last.and_then(Hop::to).unwrap_or(self.subject)).path())
            }
        }
    }
}

/// For where a term holds, where it may, and where it does not.
fn verbs(relation: Relation) -> [&'static str; 3] {
    match relation {
        Relation::Name => ["is named", "may be named", "is not named"],
        Relation::In => ["is in", "may be in", "is not in"],
        Relation::Decorator => ["is decorated by", "may be decorated by", "is not decorated by"],
        Relation::Implements => ["implements", "may implement", "does not implement"],
        Relation::Calls => ["calls", "may call", "does not call"],
        Relation::Reaches => ["reaches", "may reach", "does not reach"],
        Relation::ReachedBy => ["is reached by", "may be reached by", "is not reached by"],
    }
}
