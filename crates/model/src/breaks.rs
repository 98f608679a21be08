//! What a compiler would refuse, or what would fail when it runs.

use serde::Serialize;

use crate::{Name, SymbolKey};

/// Code that does not fit, whether or not an edit caused that.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fault {
    pub kind: BreakKind,
    pub proof: Proof,
    /// It rests on type inference, and not on declarations alone.
    pub is_inferred: bool,
    /// The innermost symbol around it.
    pub from: SymbolKey,
    pub line: u32,
    /// The name that the line spells.
    pub name: Name,
    /// The definition that the code does not fit.
    pub target: Option<Misfit>,
    /// The symbol that must change, if that is not the code on the line.
    pub culprit: Option<SymbolKey>,
    /// What the target takes or requires, or the type that it wants.
    pub wanted: Side,
    /// What the code gives in its place.
    pub given: Side,
}

/// What it takes to be sure of a fault. Ordered from the surest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Proof {
    /// The facts show it.
    Shown,
    /// That nothing in the workspace has the name, since the value may be of another type than it seems.
    NameIsNew,
    /// That the same code fitted before its target changed, which rules out what the map cannot see.
    FittedBefore,
    /// That no library has the name, which holds if it meant something of the workspace before the diff.
    NotForeign,
    /// Nothing can make it sure.
    Lacking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Misfit {
    pub key: SymbolKey,
    pub name: Name,
    pub file: SymbolKey,
}

/// One side of a fault: names, or only their number.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Side {
    pub terms: Vec<Term>,
    pub count: usize,
}

/// A parameter, a member or a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub name: Name,
    /// A file that spells the name.
    pub file: SymbolKey,
    pub form: Form,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Plain,
    Optional,
    Rest,
    Reference,
}

/// The kinds of break. Their names are part of the public interface.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum BreakKind {
    TooFewArguments,
    TooManyArguments,
    UnknownKeyword,
    MissingKeyword,
    NoOverload,
    ResultCount,
    NotAwaited,
    MissingMember,
    OverridesNothing,
    OverrideMismatch,
    MissingField,
    UnknownField,
    MissingVariant,
    TypeMismatch,
    FunctionMismatch,
    PropertyMisuse,
    Duplicate,
    NotVisible,
    UnknownName,
    UnknownMember,
    UnknownImport,
    UnknownPackage,
    UnknownRoute,
    /// It builds and runs, but a person's rule forbids it.
    Rule,
}

impl FromIterator<Term> for Side {
    fn from_iter<T: IntoIterator<Item = Term>>(terms: T) -> Side {
        let terms = Vec::from_iter(terms);
        Side { count: terms.len(), terms }
    }
}

impl Side {
    pub fn of_count(count: usize) -> Side {
        Side { terms: Vec::new(), count }
    }
}

impl BreakKind {
    /// Whether the arguments of a call do not fit.
    pub fn is_of_arguments(self) -> bool {
        use BreakKind::{MissingKeyword, NoOverload, TooFewArguments, TooManyArguments, UnknownKeyword};
        matches!(self, TooFewArguments | TooManyArguments | UnknownKeyword | MissingKeyword | NoOverload)
    }

    /// Whether the code names what does not exist.
    pub fn is_of_a_name(self) -> bool {
        use BreakKind::{UnknownField, UnknownImport, UnknownMember, UnknownName, UnknownPackage};
        matches!(self, UnknownName | UnknownMember | UnknownField | UnknownImport | UnknownPackage)
    }

    pub fn as_str(self) -> &'static str {
        match self {
            BreakKind::TooFewArguments => "too_few_arguments",
            BreakKind::TooManyArguments => "too_many_arguments",
            BreakKind::UnknownKeyword => "unknown_keyword",
            BreakKind::MissingKeyword => "missing_keyword",
            BreakKind::NoOverload => "no_overload",
            BreakKind::ResultCount => "result_count",
            BreakKind::NotAwaited => "not_awaited",
            BreakKind::MissingMember => "missing_member",
            BreakKind::OverridesNothing => "overrides_nothing",
            BreakKind::OverrideMismatch => "override_mismatch",
            BreakKind::MissingField => "missing_field",
            BreakKind::UnknownField => "unknown_field",
            BreakKind::MissingVariant => "missing_variant",
            BreakKind::TypeMismatch => "type_mismatch",
            BreakKind::FunctionMismatch => "function_mismatch",
            BreakKind::PropertyMisuse => "property_misuse",
            BreakKind::Duplicate => "duplicate",
            BreakKind::NotVisible => "not_visible",
            BreakKind::UnknownName => "unknown_name",
            BreakKind::UnknownMember => "unknown_member",
            BreakKind::UnknownImport => "unknown_import",
            BreakKind::UnknownPackage => "unknown_package",
            BreakKind::UnknownRoute => "unknown_route",
            BreakKind::Rule => "rule",
        }
    }
}
