//! What the captures of an outline language's query mean. `docs/languages.md` describes each.

use lodemap_model::{Span, SymbolKind};

use crate::grammar::symbol_kind;
use crate::syntax::Node;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Definition(SymbolKind),
    /// A prototype, whose definition is elsewhere.
    Declaration,
    Test,
    /// Text before a definition that belongs to it, such as `template <…>`.
    Prefix,
    Local,
    Base,
    Package,
    Namespace,
    /// Makes the members of a namespace visible for the rest of the block.
    NamespaceImport,
    Import(Import),
    Call(Callee),
    Use,
    TypeUse,
    MemberUse,
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Import {
    /// A path that is first tried from the file's own folder.
    Relative,
    Searched,
    /// All the types of a package.
    Package,
    /// One type of a package.
    Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// Whatever the name means here, members included.
    Any,
    Free,
    Own,
    Method,
    Constructor,
}

/// What the query says of the node at `index`.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    pub(crate) index: u32,
    pub(crate) tag: Tag,
    pub(crate) name: Span,
}

impl Tag {
    pub(crate) fn of(capture: &str) -> Option<Tag> {
        Some(match capture {
            "declaration.function" => Tag::Declaration,
            "definition.test" => Tag::Test,
            "prefix" => Tag::Prefix,
            "local" => Tag::Local,
            "base" => Tag::Base,
            "package" => Tag::Package,
            "namespace" => Tag::Namespace,
            "import.namespace" => Tag::NamespaceImport,
            "import.relative" => Tag::Import(Import::Relative),
            "import.searched" => Tag::Import(Import::Searched),
            "import.package" => Tag::Import(Import::Package),
            "import.name" => Tag::Import(Import::Name),
            "call" => Tag::Call(Callee::Any),
            "call.free" => Tag::Call(Callee::Free),
            "call.own" => Tag::Call(Callee::Own),
            "call.method" => Tag::Call(Callee::Method),
            "call.new" => Tag::Call(Callee::Constructor),
            "use" => Tag::Use,
            "use.type" => Tag::TypeUse,
            "use.member" => Tag::MemberUse,
            "foreign" => Tag::Foreign,
            _ => Tag::Definition(symbol_kind(capture)?),
        })
    }
}

/// A captured name without what is around it, as `run` is in `*Server::run(int port)`.
#[derive(Clone, Copy)]
pub(super) struct Named<'t> {
    pub(super) word: Node<'t>,
    /// What stands right before it, as `Server` does.
    pub(super) owner: Option<Node<'t>>,
    pub(super) parameters: Option<Node<'t>>,
}

impl<'t> Named<'t> {
    pub(super) fn within(captured: Node<'t>) -> Named<'t> {
        let mut named = Named { word: captured, owner: None, parameters: None };
        while let Some(inner) = inner(named.word) {
            let owner = ["scope", "qualifier", "prefix"].iter().find_map(|field| named.word.field(field));
            named.owner = owner.map(|owner| Named::within(owner).word).or(named.owner);
            named.parameters = named.word.field("parameters").or(named.parameters);
            named.word = inner;
        }
        named
    }

    pub(super) fn span(self) -> Span {
        let Span { start, end } = self.word.unquoted();
        // A Ruby symbol names a field.
        Span { start: start + u32::from(self.word.text().starts_with(':') && start < end), end }
    }

    pub(super) fn text(self) -> &'t str {
        self.span().of(self.word.source())
    }
}

fn inner(node: Node<'_>) -> Option<Node<'_>> {
    let word = node.text().trim_start_matches('~').trim_end_matches(['=', '?', '!']);
    let is_whole = word.chars().all(|c| c.is_alphanumeric() || c == '_')
        || word.starts_with(['"', '\''])
        || node.kind() == "operator_cast";
    let last = || {
        node.children().filter(|child| !child.kind().contains("argument") && !child.kind().contains("attribute")).last()
    };
    if is_whole { None } else { node.field("declarator").or_else(|| node.field("name")).or_else(last) }
}
