//! What templates say. They have no symbols and no facts, so only a framework can tell what their names mean.

use bitcode::{Decode, Encode};

use crate::Name;

/// A name in a template that a server renders.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    pub kind: MentionKind,
    pub name: String,
    pub line: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MentionKind {
    /// The path of a template that it extends, includes or imports.
    Template,
    /// A module of tags and filters that it loads.
    Library,
    /// The name in `{% url %}`.
    Route,
    /// The name in `url_for`.
    Endpoint,
    Tag,
    Filter,
    /// A global function or a test.
    Function,
    /// A function in one of Go's pipelines.
    Command,
    /// The name in Go's `define` or `block`.
    Definition,
    /// The name in Go's `template` or `block`.
    Invocation,
    /// `Service/Method`, which a `.proto` file declares.
    Procedure,
}

impl Mention {
    /// A procedure's service, and the names of its method: as it is declared, and with a small first letter.
    pub fn procedure(&self) -> Option<(&str, [Name; 2])> {
        let (service, method) = self.name.split_once('/')?;
        let (first, rest) = method.split_at_checked(1)?;
        Some((service, [Name::of(method), Name::of(&(first.to_lowercase() + rest))]))
    }
}

/// The template of a class. It has no lines, so that most edits leave the file's summary as it was.
#[derive(Clone, Debug, Default, PartialEq, Eq, Encode, Decode)]
pub struct Markup {
    /// The class above which it is written. `None` if it is the whole file.
    pub class: Option<Name>,
    /// The way from an instance of the class to each member that it uses. Sorted, as the other lists are.
    pub members: Vec<Vec<Step>>,
    pub elements: Vec<Name>,
    pub attributes: Vec<Name>,
    /// Each bound attribute, by [`Name::and`] after the name of its element, and after its own.
    pub bindings: Vec<Name>,
    pub pipes: Vec<Name>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Encode, Decode)]
pub enum Step {
    Member(Name),
    Call,
    Item,
    /// What a promise or a stream gives.
    Awaited,
}
