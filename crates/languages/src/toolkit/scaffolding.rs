//! The imports and blocks that a language finds in a file, so that a diff can tell them from code that runs.

use lodemap_model::Span;

use super::syntax::Node;

/// One name that an import binds.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Import {
    /// `*` if it binds all that a module has.
    pub name: String,
    /// All that the statement says of it, conditions included. It is only fit for comparing, and findings store its hash.
    pub origin: String,
}

/// The statements of a file that run nothing by themselves.
#[derive(Default)]
pub(crate) struct Scaffolding {
    pub(crate) imports: Vec<(Span, Vec<Import>)>,
    /// Those that are no symbols, and exist to hold some.
    pub(crate) blocks: Vec<Span>,
}

impl Import {
    pub(crate) fn new(name: &str, origin: &[&str]) -> Import {
        let origin = origin.iter().map(|part| part.replace(|c: char| c.is_whitespace() || "\"'".contains(c), ""));
        Import { name: name.to_owned(), origin: origin.collect::<Vec<_>>().join(" ") }
    }
}

impl Scaffolding {
    pub(crate) fn add_import(&mut self, statement: Node<'_>, names: impl IntoIterator<Item = Import>) {
        self.imports.push((statement.span(), names.into_iter().collect()));
    }
}
