//! What the captures of a query mean. `docs/languages.md` describes those of the languages in outline.

use lodemap_model::{Span, SymbolKind};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Tag {
    Definition(SymbolKind),
    Test,
    Local,
    Base,
    Import(Import),
    Call(Callee),
    Use,
    TypeUse,
    Foreign,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Import {
    /// A path that is first tried from the file's own folder.
    Relative,
    Searched,
    /// All the types of a package.
    Package,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Callee {
    /// Whatever the name means here, members included.
    Any,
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
            "definition.test" => Tag::Test,
            "local" => Tag::Local,
            "base" => Tag::Base,
            "import.relative" => Tag::Import(Import::Relative),
            "import.searched" => Tag::Import(Import::Searched),
            "import.package" => Tag::Import(Import::Package),
            "call" => Tag::Call(Callee::Any),
            "call.own" => Tag::Call(Callee::Own),
            "call.method" => Tag::Call(Callee::Method),
            "call.new" => Tag::Call(Callee::Constructor),
            "use" => Tag::Use,
            "use.type" => Tag::TypeUse,
            "foreign" => Tag::Foreign,
            _ => Tag::Definition(symbol_kind(capture)?),
        })
    }
}

pub(super) fn symbol_kind(capture: &str) -> Option<SymbolKind> {
    Some(match capture.strip_prefix("definition.")? {
        "module" => SymbolKind::Module,
        "class" => SymbolKind::Class,
        "struct" => SymbolKind::Struct,
        "enum" => SymbolKind::Enum,
        "trait" => SymbolKind::Trait,
        "interface" => SymbolKind::Interface,
        "type" => SymbolKind::Type,
        "method" => SymbolKind::Method,
        "function" => SymbolKind::Function,
        "macro" => SymbolKind::Macro,
        "field" => SymbolKind::Field,
        "variant" => SymbolKind::Variant,
        "constant" => SymbolKind::Constant,
        _ => return None,
    })
}
