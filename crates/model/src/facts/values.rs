//! What the code says of values beside their types: strings, lists, objects, closures and decorators.
//!
//! An expression of which something is written here is a copy of the one that gives its type. So type inference reads
//! none of this, and only what follows frameworks does.

use bitcode::{Decode, Encode};

use super::{DefId, ExprId, List};
use crate::Span;

#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Values {
    /// What every [`Written::Text`] points into.
    pub texts: String,
    /// Sorted.
    pub written: Vec<(ExprId, Written)>,
    pub bodies: Vec<Body>,
    /// Each decorator, annotation or attribute, sorted by what it stands on.
    pub marks: Vec<(DefId, ExprId)>,
    /// What each variable is assigned, sorted by variable and then in source order. A class has here, each with its
    /// label, what its constructor gives to fields whose types are written.
    pub held: Vec<(DefId, ExprId)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub enum Written {
    /// A string that is short enough to be a path or a name.
    Text(Span),
    Flag(bool),
    /// Strings or lists, one after the other.
    Joined(List),
    Items(List),
    /// Labelled values. One with the label [`super::Binding::REST`] passes on its own.
    Fields(List),
    /// The index of its body.
    Closure(u32),
    /// The value behind a declared type, or a parameter's default.
    Same(ExprId),
}

/// The code of a function or a closure.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Encode, Decode)]
pub struct Body {
    /// `None` for a closure.
    pub def: Option<DefId>,
    /// The innermost symbol around its code.
    pub owner: DefId,
    /// Labelled expressions, each of which stands for one parameter and for nothing else.
    pub params: List,
    pub result: ExprId,
    /// Its range of the file's sites.
    pub sites: List,
    pub first_line: u32,
    pub last_line: u32,
}

impl Values {
    /// The label of the parameter that is given the value which a method is called on.
    pub const RECEIVER: crate::Name = crate::Name::of("<receiver>");

    pub fn of(&self, id: ExprId) -> Option<Written> {
        self.written.binary_search_by_key(&id, |&(id, _)| id).ok().map(|at| self.written[at].1)
    }

    pub fn marks_of(&self, def: DefId) -> &[(DefId, ExprId)] {
        entries_of(&self.marks, def)
    }

    pub fn held_by(&self, def: DefId) -> &[(DefId, ExprId)] {
        entries_of(&self.held, def)
    }

    /// The bodies of closures are sorted before those of definitions.
    pub fn body_of(&self, def: DefId) -> Option<&Body> {
        self.bodies.binary_search_by_key(&Some(def), |body| body.def).ok().map(|at| &self.bodies[at])
    }
}

fn entries_of(sorted: &[(DefId, ExprId)], def: DefId) -> &[(DefId, ExprId)] {
    &sorted[sorted.partition_point(|entry| entry.0 < def)..sorted.partition_point(|entry| entry.0 <= def)]
}
